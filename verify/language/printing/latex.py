"""Terms as LaTeX, in the subset that amsmath, MathJax and KaTeX share."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.layout import HALF, Binding, Piece, Printer, rational_text
from certiform.verify.language.printing.renaming import unambiguous

_SIGNS = {
    "lt": "<",
    "le": r"\le",
    "eq": "=",
    "matrix_eq": "=",
    "ne": r"\ne",
    "ge": r"\ge",
    "gt": ">",
}
_DERIVATIVE = r"\frac{\mathrm{d}}{\mathrm{d} <0>} \left[ <2> \right]"
_STATISTICS = {"mean": r"\mathbb{E}", "probability": r"\mathbb{P}", "variance": r"\mathrm{Var}"}
_EXTREMA = {"inf": r"\inf", "sup": r"\sup", "argmin": r"\arg\min"}
_FORMS = {
    Binding.QUANTIFIED: {
        "implies": r"<0 or> \;\Rightarrow\; <1 or>",
        "almost_surely": r"<0 or> \;\text{ a.s.}",
        "forall": r"\forall\, <0> :\; <1>",
        "for_range": r"\forall\, <0> = <1>, \ldots, <2> :\; <3>",
    },
    Binding.RELATION: {
        "not": r"\neg <0 atom>",
        "inside": r"<1> \in <0>",
        "integrable": r"\mathbb{E}\left\| <0> \right\| < \infty",
        "independent": r"<0> \perp\!\!\!\perp <1>",
        "gaussian": r"<0> \sim \mathcal{N}\left( <1>, <2> \right)",
        "psd": r"<0> \succeq 0",
        "pd": r"<0> \succ 0",
        **{op: f"<0> {x} <1>" for op, x in _SIGNS.items()},
    },
    Binding.OPERATOR: {
        "sum": r"\sum_{<0> = <1>}^{<2>} <3 operator>",
        "series": r"\sum_{<0> = <1>}^{\infty} <2 operator>",
        "product": r"\prod_{<0> = <1>}^{<2>} <3 operator>",
        "range_min": r"\min_{<1> \le <0> \le <2>} <3 operator>",
        "range_max": r"\max_{<1> \le <0> \le <2>} <3 operator>",
        **{op: x + r"_{<0>} <1 operator>" for op, x in _EXTREMA.items()},
        **{f"{op}_of": x + " <0>" for op, x in _EXTREMA.items()},
        "derivative": _DERIVATIVE,
        "derivative_at": _DERIVATIVE + "_{<0> = <1>}",
    },
    Binding.POWER: {
        "sqrt": r"\sqrt{<0>}",
        "pow": "<0 atom>^{<1>}",
        "bracketed_power": r"<0 atom>^{1 \cdot <1>}",
        "inverse": "<0 atom>^{-1}",
        "matrix_root": "<0 atom>^{1/2}",
        "eig": r"\lambda_{<1>}\left( <0> \right)",
        "eig_max": r"\lambda_{\max}\left( <0> \right)",
        "eig_min": r"\lambda_{\min}\left( <0> \right)",
        "sv": r"\sigma_{<1>}\left( <0> \right)",
        **{
            form + suffix: rf"{word}{script}\left[ <0> \right]"
            for form, word in _STATISTICS.items()
            for suffix, script in (("", ""), ("_at", "_{<1>}"), ("_given", "_{<1>}"))
        },
        "value": r"<0>\left( <1> \right)",
        "grad": r"\nabla <0>\left( <1> \right)",
        "prox": r"\mathrm{prox}_{<1 product> \, <0>}\left( <2> \right)",
        "proj": r"\mathrm{proj}_{<0>}\left( <1> \right)",
        "entry": r"\left[ <0> \right]_{<1>, <2>}",
        "vector_entry": r"\left[ <0> \right]_{<1>}",
        "factorial": "<0 atom>!",
        "svd_power": "<0 atom>^{[<1>]}",
        "transpose": r"<0 atom>^{\top}",
        "norm2": r"\left\| <0> \right\|^{2}",
        "diag": r"\mathrm{diag}_{<0> : <1 product> \times <2 product>}\left( <3> \right)",
        "square_diag": r"\mathrm{diag}_{<0> : <1 product>}\left( <3> \right)",
    },
    Binding.ATOM: {
        "true": r"\text{true}",
        "false": r"\text{false}",
        "pi": r"\pi",
        "family": "{<0>}_{<1>}",
        "binomial": r"\binom{<0>}{<1>}",
        "mod": r"\left( <0 power> \bmod <1 power> \right)",
        "norm": r"\left\| <0> \right\|",
        "weighted_norm": r"\left\| <0> \right\|_{<1>}",
        "dot": r"\left\langle <0>, <1> \right\rangle",
        "abs": r"\left| <0> \right|",
        "floor": r"\left\lfloor <0> \right\rfloor",
        "ceil": r"\left\lceil <0> \right\rceil",
        "identity": r"\mathbf{I}_{<0>}",
        "zeros": r"\mathbf{0}",
        "unit": r"\mathbf{e}_{<1>}",
    },
}
_NORM_WORDS = {word: rf"\mathrm{{{word}}}" for word in ("op", "nuc")}
_NORM_WORDS |= {"oo": r"\infty", "max": r"\max", "euclid": "F", "dual": "{{{}}}^{{*}}"}
_COMMANDS = re.compile("exp|log|min|max|(arc)?(sin|cos|tan)|(sin|cos|tan)h")
"""The functions that LaTeX itself knows."""
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_GREEK = {
    spelling: f"\\{name}"
    for name, letter in zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", strict=True)
    for spelling in (name, letter)
}
_ESCAPED = {"\\": " ", "{": "(", "}": ")", "_": r"}\_\text{", "^": r"}\wedge\text{"}
_ESCAPED |= {sign: rf"}}{sign}\text{{" for sign in "<>|"}
"""Inside \\text."""
_LOWERED_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def latex(term: Term) -> str:
    """A term, for math mode. It holds no dollar sign, and no command that a name spelt out."""
    return _Latex(term).show(unambiguous(term)).text


def name_latex(name: str) -> str:
    """Such as `\\Sigma_{\\mathrm{xy}}` for Sigma_xy."""
    stem = name.rstrip("'")
    primes = "'" * (len(name) - len(stem))
    parts = re.fullmatch(r"([^_]+)_([^_]+)|([^_]+?)([₀-₉]+)", stem)
    if parts is None:
        return _word(stem, "mathit") + primes if stem else _word(name, "mathit")
    base, lowered = filter(None, parts.groups())
    subscript = _word(lowered.translate(_LOWERED_DIGITS), "mathrm")
    return f"{_word(base, 'mathit')}{primes}_{{{subscript}}}"


def _word(word: str, font: str) -> str:
    if word in _GREEK:
        return _GREEK[word]
    if re.fullmatch("[A-Za-z]" if font == "mathit" else "[A-Za-z]|[0-9]+", word):
        return word
    return _spelt(word, font if word.isascii() and word.replace("_", "").isalnum() else "text")


def _spelt(word: str, font: str) -> str:
    pieces = re.findall("_|[^_]+", "".join(map(_character, word)))
    return "{" + "".join(r"\_" if x == "_" else f"\\{font}{{{x}}}" for x in pieces) + "}"


def _character(character: str) -> str:
    """What could be markup is shown by its code point."""
    if character.isalnum() or character in "_'" or unicodedata.combining(character):
        return character
    return f"(U+{ord(character):04X})"


class _Latex(Printer):
    forms, brackets, connective = _FORMS, r"\left( {} \right)", r" \;\text{{ {} }}\; "
    norm_words = _NORM_WORDS

    def __init__(self, whole: Term) -> None:
        self._names = Counter(map(name_latex, {name for name, _ in whole.free}))

    def name(self, name: str) -> str:
        """Names that would look alike, such as eta and η, are shown as they are spelt."""
        shown = name_latex(name)
        if not is_name(name):
            return rf"\text{{“}}{shown}\text{{”}}"
        return shown if self._names[shown] < 2 else _spelt(name, "text")

    def words(self, words: str) -> str:
        kept = (_ESCAPED.get(c) or (c if c in " ()[]+-*/=,.:;!" else _character(c)) for c in words)
        return rf"\text{{{''.join(kept)}}}" if words else ""

    def member(self, name: str, indices: str) -> str:
        """Indices are subscripts, unless the name has one or the result is another's name."""
        lowered = f"{name}_{{{indices}}}"
        clashes = "_" in name or lowered in self._names
        return name + self.brackets.format(indices) if clashes else lowered

    def call(self, function: str, arguments: str) -> Piece:
        function = re.sub("^a(?=(sin|cos|tan)$)", "arc", function).replace("_", r"\_")
        head = f"\\{function}" if _COMMANDS.fullmatch(function) else rf"\mathrm{{{function}}}"
        return Piece(head + self.brackets.format(arguments), Binding.POWER)

    def with_norm(self, op: str, operands: str, norm: str) -> Piece:
        if op != "norm_in":
            return super().with_norm(op, operands, norm)
        return Piece(rf"\left\| {operands} \right\|_{{{norm}}}", Binding.ATOM)

    def product(self, factors: Sequence[Term]) -> Piece:
        """Only the last factor may be an operator, which takes in all that follows it."""
        if len(factors) == 1:
            return self.show(factors[0])
        shown, level = "", Binding.PRODUCT
        for position, (part, binding) in enumerate(map(self.show, factors), 1):
            if binding < (Binding.OPERATOR if position == len(factors) else Binding.PRODUCT):
                part, binding = self.brackets.format(part), Binding.ATOM
            gap = r" \cdot " if re.match(r"\d|\\frac", part) else r" \, "
            shown, level = shown + gap + part if shown else part, min(level, binding)
        return Piece(shown, level)

    def fraction(self, above: Sequence[Term], below: Sequence[Term]) -> str:
        return rf"\frac{{{self.product(above).text}}}{{{self.product(below).text}}}"

    def show(self, term: Term) -> Piece:
        """With what plain text lacks: a table of cases, a chain a ≤ b < c, a slanted exponent."""
        match term.op, term.args:
            case "ite", _:
                return Piece(self._cases(term), Binding.OPERATOR)
            case "and", (Term(op="lt" | "le") as left, Term(op="lt" | "le") as right) if (
                left.args[1] == right.args[0]
            ):
                chain = f"{self.listed(left)} {_SIGNS[right.op]} {self.listed(right.args[1])}"
                return Piece(chain, Binding.RELATION)
            case "moment", (left, right):
                product = self.product([left, Term("transpose", right)]).text
                return Piece(rf"\mathbb{{E}}\left[ {product} \right]", Binding.POWER)
            case "pow", (base, Term(op="number") as power) if power.value > 0 and power != HALF:
                exponent = rational_text(power.value)
                return Piece(f"{self.at(Binding.ATOM, base)}^{{{exponent}}}", Binding.POWER)
            case "svd_power", (base, Term(op="number") as power) if power.value:
                exponent = rational_text(power.value)
                return Piece(f"{self.at(Binding.ATOM, base)}^{{[{exponent}]}}", Binding.POWER)
        return super().show(term)

    def _cases(self, term: Term) -> str:
        rows = []
        while term.op == "ite":
            condition, value, term = term.args
            rows.append(rf"{self.listed(value)} & \text{{if }} {self.at(Binding.OR, condition)}")
        rows.append(rf"{self.listed(term)} & \text{{otherwise}}")
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
