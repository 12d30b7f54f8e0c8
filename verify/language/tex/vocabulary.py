"""The commands that the reader knows: what each stands for, or why it is refused."""

from certiform.verify.language.spelling import CAPITAL_GREEK, SMALL_GREEK
from certiform.verify.language.syntax import BY_DEFINITION


def commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


LETTERS = {
    **{f"\\{name}": name for name in (*SMALL_GREEK, *CAPITAL_GREEK, "ell", "hbar")},
    **{rf"\var{name}": name for name in ("epsilon", *CAPITAL_GREEK)},
}
ACCENTS = {
    **{each: each[1:] for each in commands("hat tilde bar check breve dot ddot vec")},
    r"\widehat": "hat",
    r"\widetilde": "tilde",
    r"\overline": "bar",
    r"\underline": "under",
    r"\mathcal": "cal",
    r"\mathscr": "scr",
    r"\mathfrak": "frak",
    r"\mathsf": "sf",
    r"\mathtt": "tt",
}
"""What each adds to a letter's name."""
MARKS = {"*": "star", r"\star": "star", "+": "plus", "-": "minus", r"\dagger": "dagger"}
"""Scripts that make another name."""

FUNCTIONS = {
    **{each: each[1:] for each in commands("exp log sin cos tan sinh cosh tanh sign trace polar")},
    **{rf"\arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "sinh")},
    r"\ln": "log",
}
RANGED = {r"\sum": "Sum", r"\prod": "Product", r"\max": "max", r"\min": "min"}
EXPECTATION, PROBABILITY, INDEPENDENT = r"\mathbb{E}", r"\Pr", r"\Perp"
INDICATOR = r"\mathbb{1}"
STATISTICS = {
    EXPECTATION: "E",
    **dict.fromkeys((PROBABILITY, r"\mathbb{P}"), "P"),
    **dict.fromkeys((r"\Var", r"\mathbb{V}"), "Var"),
}
EXTREMA = (r"\inf", r"\sup", r"\arg", r"\argmin")
PREFIXES = (*FUNCTIONS, *RANGED, *EXTREMA, *STATISTICS, INDICATOR, r"\nabla", r"\prox", r"\proj")
"""The commands that act on what follows them."""
OPERATOR_NAMES = {
    **{each[1:]: each for each in EXTREMA},
    **{each[1:]: each for each in (*FUNCTIONS, r"\max", r"\min", r"\prox", r"\proj")},
    **dict.fromkeys(("tr", "Tr", "Trace"), r"\trace"),
    **dict.fromkeys(("asinh", "arsinh"), r"\arcsinh"),
    **dict.fromkeys(("Pr", "Prob"), PROBABILITY),
    "Var": r"\Var",
    "sgn": r"\sign",
    "Prox": r"\prox",
    "Proj": r"\proj",
}
"""By the word in \\operatorname."""
NOT_STANDARD = frozenset(commands("trace sign polar prox proj arcsinh Var"))
"""The reader's own spellings. In a source they are macros, whose meaning is not known."""

ORDERS = {"<": "<", r"\le": "<=", r"\ge": ">=", ">": ">"}
COMPARISONS = {**ORDERS, "=": "=", r"\ne": "!="}
DEFINITIONS = (":=", "=:", BY_DEFINITION)
ARROWS = (r"\implies", r"\impliedby", r"\iff")
_HIDDEN = "hides a constant or an error. State a bound with <, \\le or =."
REFUSED_RELATIONS = {
    **dict.fromkeys(commands("approx lesssim gtrsim simeq asymp ll gg propto cong"), _HIDDEN),
    **dict.fromkeys(commands("lessapprox gtrapprox sim"), _HIDDEN),
    **dict.fromkeys(commands("to rightarrow longrightarrow mapsto"), "is a limit or a map."),
    **dict.fromkeys(commands("gets leftarrow"), "is an assignment. Index the values, with =."),
    **dict.fromkeys(commands("subset subseteq supset supseteq notin ni"), "is about sets."),
    r"\equiv": "has several meanings. Write = or :=.",
    **dict.fromkeys((r"\perp", INDEPENDENT), "stands between two random variables."),
}
RELATIONS = frozenset(
    {*COMPARISONS, *DEFINITIONS, *REFUSED_RELATIONS, *commands("succ prec succeq preceq in")}
)
PRODUCTS = (r"\cdot", r"\times", "*")
SIGNS = ("+", "-")
OPERATORS = (*SIGNS, *PRODUCTS, "/")
LOGIC = (*ARROWS, r"\land", r"\lor")
VERBS = RELATIONS | set(LOGIC)
GAP = r"\quad"
BLANKS = ("&", GAP)
STOPS = (",", ".", ";")
REMARK = r"\tag"
"""What stays of a tag, or of the text between two rows."""
CAPTION = r"\caption"
"""Follows what a brace spans, and holds what is written at the brace."""
FOR_ALL, AND = r"\forall", r"\and"
"""These stand for words too, such as "if" and "and"."""
WORDS_IN = (r"\text", r"\mathrm", r"\operatorname")
"""The tokens that hold upright words."""
REFUSED = {
    **REFUSED_RELATIONS,
    r"\dots": r"leaves terms to be guessed. Write \sum_{i=1}^n or \prod_{i=1}^n.",
    **dict.fromkeys(commands("pm mp"), "is two formulas. State each."),
    **dict.fromkeys(commands("int iint oint"), "is an integral, which is not supported."),
    **dict.fromkeys(commands("lim limsup liminf"), "is a limit, which is not supported."),
    **dict.fromkeys(commands("odot otimes oplus circ det"), "is not supported."),
    **dict.fromkeys(commands("wedge vee"), r"has two meanings. Write \min, \max, \land or \lor."),
    **dict.fromkeys(commands("bmod pmod mod"), "is not supported. Use the text form mod(a, b)."),
    r"\mid": r"is read only in \mathbb{E}[...]. For an absolute value, write \lvert x \rvert.",
    r"\partial": r"is not supported. Write \nabla f(x), or \frac{d}{dx}(...).",
    r"\infty": "is no number. Only a sum may run to it.",
    r"\exists": "is not supported. Give the value.",
    r"\lg": r"has no agreed base. Write \log_2 or \log_{10}.",
    r"\%": "is not supported. Write 5 per cent as 0.05.",
    **dict.fromkeys(commands("over choose"), r"needs braces around it, as in {a \over b}."),
    r"\not": r"is read only in \not=. Write the opposite relation.",
    r"\top": "belongs in a superscript.",
    "$": "ends the formula early. Give one formula, and put words in \\text{...}.",
}

_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq ≤ ⩽",
    r"\ge": r"\geq \geqslant \geqq ≥ ⩾",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    ":": r"\colon \vcentcolon",
    ":=": r"\coloneqq \coloneq \triangleq \doteq",
    "=:": r"\eqqcolon",
    r"\succeq": r"\succcurlyeq ⪰",
    r"\preceq": r"\preccurlyeq ⪯",
    r"\implies": r"\Rightarrow \Longrightarrow ⇒",
    r"\impliedby": r"\Leftarrow \Longleftarrow",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\dots": r"\ldots \cdots \vdots \ddots \dotsc \dotsb \dotsm \dotso …",
    r"\top": r"\intercal ⊤",
    r"\cdot": r"\cdotp · ⋅",
    r"\times": "×",
    r"\in": "∈",
    r"\perp": "⊥",
    INDEPENDENT: r"\upmodels ⫫",
    r"\forall": "∀",
    r"\infty": "∞",
    r"\nabla": "∇",
    r"\langle": "⟨",
    r"\rangle": "⟩",
    r"\left": r"\mleft \bigl \Bigl \biggl \Biggl",
    r"\right": r"\mright \bigr \Bigr \biggr \Biggr",
    r"\\": r"\cr \newline",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "|": r"\vert",
    r"\|": r"\Vert \parallel ‖",
    "*": r"\ast",
    "/": r"\div \slash",
    "-": "−",
    "^": r"\sp",
    "_": r"\sb",
    r"\begin{cases}": r"\begin{dcases}",
    r"\end{cases}": r"\end{dcases}",
    GAP: r"\qquad \hfill",
}
ALIASES = {each: usual for usual, others in _SPELLINGS.items() for each in others.split()}
BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    **{rf"\l{name}": rf"\r{name}" for name in ("vert", "Vert", "angle", "floor", "ceil")},
}
ROUND = ("(", "[", r"\{")
"""The brackets that only group."""

UNPRINTED = frozenset(
    commands(
        "! big Big bigg Bigg bigm Bigm middle displaystyle textstyle scriptstyle scriptscriptstyle "
        "IEEEnonumber IEEEyesnumber "
        "limits nolimits nonumber notag qedhere qed blacksquare square Box allowbreak displaybreak "
        "nobreak relax protect xspace par tiny scriptsize footnotesize small normalsize large "
        "Large strut mathstrut negthinspace negmedspace negthickspace boldmath begingroup endgroup "
        # These only set the spacing or the position of their argument, which stays.
        "mathop mathrel mathbin mathord mathopen mathclose mathinner mathnormal ensuremath boxed "
        "smash lefteqn mathclap mathllap mathrlap shoveleft shoveright MoveEqLeft"
    )
)
WITH_ARGUMENT = frozenset(
    commands("label vspace phantom hphantom vphantom color textcolor noalign stepcounter")
)
"""Each goes with its first argument."""
TEXTS = frozenset(commands("text textrm textup textnormal textit textbf textsf textsc mbox hbox"))
UPRIGHT = frozenset(commands("mathrm mathit mathsf mathtt operatorname"))
BOLD = frozenset(commands("mathbf boldsymbol bm pmb"))
SWITCHES = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}

INNER_DISPLAYS = frozenset({"aligned", "alignedat", "split", "gathered", "multlined"})

_FUNCTION_WORDS = "log exp sqrt sin cos tan min max"
FUNCTION_WORDS = _FUNCTION_WORDS.split()
_OTHER_WORDS = (
    "ln abs sum Sum norm sign sgn floor ceil mod det diag rank trace Tr Pr Var Cov KL poly sup inf "
    "lim argmin argmax span dim vec and or not if iff then else for all where when with otherwise "
    "since by as st subject true false True False oo"
)
WORDS = frozenset({*FUNCTION_WORDS, *_OTHER_WORDS.split(), *LETTERS.values()})
"""None of these is taken for the name of a variable, when it is upright."""
_NOUNS = "new old opt avg loss Loss regret Regret gap err error cost bias OPT SNR MSE"
NO_PRODUCTS = (WORDS | set(_NOUNS.split())) - {"by", "as", "st", "Pr", "Tr", "KL"}
"""In italics, these are more likely a word than a product of letters."""
