"""The phrases that state a hypothesis, as `Node("property", at, args, text)`.

| Of | `text` and `args` |
|---|---|
| A function | convex(f), concave(f), strongly_convex(f, mu), smooth(f, L), lipschitz(f, G), \
differentiable(f), bounded_below(f), lower_bound(c, f), \
minimum(fstar, f[, C]), infimum(fstar, f[, C]) |
| An operator | monotone(A), strongly_monotone(A, mu), lipschitz(A, L) |
| A point | minimiser(x, f[, C]), subgradient(g, f, x), gradient(g, f, x) |
| A set | convex_set(C), diameter(C, D), projection(P[, C]), finite(H), nonempty(H) |
| A number | positive(x), nonnegative(x), nonzero(x), step_size(eta), counter(k), \
complex(z), generic(C), \
values_in(X, low, high), increasing(a), decreasing(a) (neither is strict) |
| Chance | random(X), iid(X), independent_of_past(X), unbiased(g[, target]), uniform(i, n), \
variance(g, bound), mean(X, mu), step_mean(E), conditional on the past |
| A matrix | symmetric(A), psd(A), pd(A), invertible(A), orthogonal(A), eigenvalues(A, lambda), \
orthonormal(v), \
eigenbasis(A, lambda, v, n) |

The f of minimiser, minimum and infimum is the objective that was last named, if the phrase names
none. adaptive(a) says that a sequence has a definition which cannot be read, and so may be
random. `unknown:<words>` is a hypothesis that no row covers, with the names that it is about. A row
whose name is a kind gives `Node("kind", at, (name,), word)`, and `inside` gives a membership.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.review.context import subjects
from certiform.verify.review.context.formulas import DOT, Formula, Head, head_of, member_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.parsing.links import expression, parsed

KINDS = ("real", "integer", "vector", "matrix", "function", "set")

_WITH = (
    r"(?:(?:[a-z]\w* ){0,2}?(?:, )?with (?:an? |the )?(?:[a-z]\w* ){0,2}?"
    "(?:constant|parameter|modulus|coefficient) <q>)?"
)
_LIPSCHITZ = "(?:globally )?(?:<p>- )?lipschitz (?:continuous )?"
_GRADIENT = "(?:gradient|derivative)s? "
_POINT = "(?:global |unique )*(?:minimi[sz]ers?|(?:minimum|optimal) point|optimum|solution) "
_OF = r"(?:of (?:the \w+ )?<f>|(?:of|to) (?:\w+ ){0,2}(?:\( )?L (?:\) )?)?(?:(?:over|on|in) <c>)?"
_DRAWN = "(?:sampled |drawn |chosen |picked |selected |distributed )"
_TABLE = {
    # The first row that matches takes its words. The name is followed by the places of the
    # arguments: <s> is the subject, which the sentence tells if the row does not, and <q> is a
    # second place for <p>. One with a question mark may be missing.
    "smooth s p": (
        rf"{_GRADIENT}of (?:[a-z]\w* ){{0,3}}<s>(?:is|are) {_LIPSCHITZ}{_WITH}",
        f"{_GRADIENT}(?:that |which )?(?:is|are) {_LIPSCHITZ}{_WITH}",
        f"{_LIPSCHITZ}{_GRADIENT}(?!F ){_WITH}",
        f"(?:<p>- )?(?:gradient lipschitz|(?:lipschitz |strongly )?smooth) {_WITH}",
    ),
    "lipschitz s p": (f"{_LIPSCHITZ}(?!constant|hessian|condition|continuity){_WITH}",),
    "strongly_convex s p": (f"(?:<p>- )?strongly convex {_WITH}",),
    "convex s": (
        "(?:strictly )?convex (?!combination|hull|conjugate|optimi|analysis|case|setting)",
    ),
    "strongly_monotone s p": (f"<p>- strongly monotone {_WITH}",),
    "monotone s": ("(?:maximal(?:ly)? |strongly )?monotone (?=operator|map|and |, |$)",),
    "concave s": ("(?:strictly |strongly )?concave ",),
    "differentiable s": ("(?:twice )?(?:continuously )?differentiable ",),
    "lower_bound p s": ("(?:bounded (?:from )?below|lower bounded) by <p>",),
    "lower_bound s f": ("lower bound (?:on|of|for) <f>",),
    "bounded_below s": ("bounded (?:from )?below |lower bounded ",),
    "minimum s f c?": ("(?:optimal|minimum|minimal) (?:function |objective )?value (?:of <f>)?",),
    "infimum s f c?": ("infimum (?:of <f>)?",),
    "minimiser s f c?": (
        f"{_POINT}<s>{_OF}",
        f"{_POINT}{_OF}",
        r"(?:<f>)?attain\w* (?:its|a|the) (?:global )?minimum at (?:a point |some )?<s>",
        "<s>minimi[sz]es? <f>(?:(?:over|on|in) <c>)?",
    ),
    "subgradient s f x": ("subgradient of <f>at (?:the point )?<x>",),
    "gradient s f x": ("gradient of <f>at (?:the point )?<x>",),
    "diameter s p": (
        "diameter of <s>is (?:at most |bounded by )?<p>",
        "diameter (?:at most |bounded by |no more than )?<p>",
    ),
    "diameter c s": ("diameter of <c>",),
    "projection s c?": ("projection (?:operator )?(?:on(?:to)? (?:the set )?<c>)?(?!of )",),
    "inside s c": (
        "<s>(?:belongs? to|lies? in|is in|be in) <c>",
        r"point <s>(?=(?:of|in) (?:an? |the )(?:(?!set )[a-z]\w* |, ){0,5}set <c>)",
    ),
    "finite s": ("finite (?=(?:, |and |non ?empty |hypothesis )*(?:class|set|family))",),
    "nonempty s": ("non ?empty ",),
    "psd s": ("positive semi ?definite |psd ",),
    "pd s": ("positive definite ",),
    "symmetric s": ("symmetric (?=matri|positive|and |, |$)",),
    "invertible s": ("invertible |non ?singular ",),
    "orthogonal s": ("orthogonal (?=matri)",),
    "eigenbasis s p v": (
        "eigenvalues <p>(?:and|with) (?:corresponding )?orthonormal eigenvectors <v>",
    ),
    "orthonormal s": ("orthonormal ",),
    "eigenvalues s p": ("eigenvalues <p>",),
    "positive s": ("(?:strictly )?positive (?!part|semi|definite|orthant)",),
    "nonnegative s": ("non ?negative (?!orthant|definite)",),
    "nonzero s": ("non ?zero ",),
    "increasing s": ("non ?decreasing |(?:strictly |monotonically )?increasing ",),
    "decreasing s": ("non ?increasing |(?:strictly |monotonically )?decreasing ",),
    "step_size s": ("step ?(?:size|length)s? |learning rates? ",),
    "counter s": ("(?:iteration|round|epoch|time step) <s>",),
    "values_in s i": ("(?:values|valued) in (?:the interval )?<i>",),
    "unbiased s p?": (
        r"unbiased (?:(?:stochastic )?(?:estimat\w+|gradient|approximation) (?:of|for) <p>)?",
    ),
    "uniform s n": (
        f"(?:<s>)?(?:(?:is |are |be )?{_DRAWN})?(?:independently (?:and )?)?uniform(?:ly)? "
        f"{_DRAWN}?(?:at random )?(?:from|in|on|over) (?:the set )?<n>",
    ),
    "independent_of_past s": (
        r"independent(?:ly)? of (?:the past|the history|everything|all previous \w+) ",
    ),
    "iid s": ("iid |independent and identically distributed ",),
    "variance s p": ("(?:bounded )?variance (?:is )?(?:at most|bounded by) <p>",),
    "mean s p": ("(?:(?<=with )|(?<=and ))mean <p>",),
    "step_mean s": ("expectation (?:conditional|conditioned|given) |conditional expectation ",),
    "random s": (
        "random (?=variable|vector|matri|index|sample|noise)|stochastic (?=gradients? F )",
        "<s>(?:be|is|denotes?) the first (?=(?:time|iteration|index|step|F|S) )",
        "stopping time |(?:rademacher|bernoulli|gaussian) (?=variable|vector|noise|F |$)",
        r"(?:draws?|samples) (?:an? |the )?(?:index |example |point )?<s>",
        "(?:drawn|sampled|chosen|initiali[sz]ed) (?:at random|randomly) ",
        r"random (?:\w+ )?(?=(?:compress|quanti[sz]|sketch|operator|map|function)\w* )",
        r"(?:compress|quanti[sz]|sparsif)(?:[eo]rs?|ier|\w+ (?:operator|map)s?) ",
    ),
    "complex s": ("complex (?=number|scalar|eigenvalue|root|vector|matri|valued|$)",),
    "generic s": (
        r"constants? (?:\w+ ){0,4}(?:chang|var|differ)\w+ (?:from (?:one )?line|between lines) ",
        "generic constants? ",
    ),
    "integer s": ("integers? |natural numbers? ",),
    "function s": ("(?<=be a )function (?=and |, |with |such |$)",),
    "real s": ("real numbers? |reals |scalars? ",),
    "vector s": ("vectors? (?!space|norm|field|valued)",),
    "matrix s": (
        "matri(?:x|ces) (?!norm|valued)|linear (?:operator|map)s? (?!from |on |between )",
        "(?:hessian|jacobian|preconditioner)s? (?=and |, |of |at |$)",
    ),
}
_ROWS = [
    (words(re.sub(r"<(\w)>", r"(?P<\1>[FSR] )", pattern)), form.split())
    for form, patterns in _TABLE.items()
    for pattern in patterns
]
_WEAKER = {"smooth": "differentiable", "strongly_convex": "convex"}
"""What is left of a phrase whose constant is not named."""
_OTHER_PROBLEM = words(
    r"(?:of|to) (?:an? |the )(?:regulari|penali|dual|variational|sub|prox|perturb|smoothed|linear)"
)
_NOUNS = (*KINDS, "step_size", "minimum", "infimum", "minimiser", "gradient", "subgradient")
_OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz")
_OF_VALUES = (*KINDS, "unbiased", "random", "positive", "nonnegative", "nonzero", "inside")
"""These are said of f(x). The others, if they are said of f(x), are meant of f."""
_UNQUALIFIED = (*KINDS, "step_size", "counter", "uniform", "iid", "random", "unbiased", "inside")
"""A word before one of these does not weaken it."""


@dataclass
class Setting:
    """What the text so far has told, and phrases lean on."""

    sets: set[str] = field(default_factory=set)
    objective: Node | None = None
    domain: Node | None = None
    """The set over which it is minimised."""
    is_constrained: bool = False
    """Whether there is a convex set or a projection, so that a "solution" may not be global."""
    is_other_problem: bool = False
    """Whether the problem is a maximum, or is of a sum that has no name."""

    def learn(self, node: Node) -> None:
        first = node.args[0] if node.args else node
        if node.op == "inside" and node.args[1].op == "name":
            self.sets.add(node.args[1].text)
        elif (node.op, node.text) == ("kind", "set"):
            self.sets.add(first.text)
        elif node.op == "property" and node.text in ("convex_set", "projection"):
            self.is_constrained = True
        elif (node.op, node.text) == ("property", "minimiser") and node.args[2:]:
            self.domain = node.args[2]
        elif node.op == "maps" or (node.op == "property" and node.text in _OF_FUNCTIONS):
            self.objective = self.objective or (first if first.op == "name" else None)


def phrases_in(sentence: Sentence, setting: Setting) -> Iterator[tuple[range, Node]]:
    taken: set[int] = set()
    for pattern, (word, *slots) in _ROWS:
        for found in pattern.finditer(sentence.text):
            own = {at for at in sentence.span(found) if at not in sentence.formulas}
            if own & taken or (word not in _UNQUALIFIED and subjects.is_qualified(sentence, found)):
                continue
            is_local = word in _OF_FUNCTIONS and subjects.is_restricted(sentence, found)
            nodes = [] if is_local else [*_Phrase(sentence, found, setting).nodes(word, slots)]
            taken |= own if nodes or word in _WEAKER else set()
            for node in nodes:
                setting.learn(node)
                yield sentence.span(found), node


@dataclass
class _Phrase:
    sentence: Sentence
    found: re.Match[str]
    setting: Setting

    def _at(self, slot: str) -> list[Formula]:
        return self.sentence.formulas_in(self.sentence.span(self.found, slot))

    def nodes(self, word: str, slots: Sequence[str]) -> Iterator[Node]:
        is_noun = word in _NOUNS
        for formula in self._at("s") or subjects.subjects_of(self.sentence, self.found, is_noun):
            sides = [x.args[1] for x in formula.parts if x.text == "=" and word == "iid"]
            for subject in [
                member_of(x) for x in sides if member_of(x) is not x
            ] or formula.subjects:
                yield from filter(None, [self._node(word, slots, subject, formula)])

    def _node(
        self, word: str, slots: Sequence[str], subject: Node, formula: Formula
    ) -> Node | None:
        if word == "lipschitz" and (subject.op, subject.text) == ("call", "grad"):
            word, subject = "smooth", _function_of(subject)
        head = head_of(subject)
        if word == "counter" and (subject.op != "name" or formula.letter == "R"):
            return None
        if not head or (word in _OF_FUNCTIONS and head.parameters[1:] and not _is_open(head)):
            return None  # It may be meant of either argument.
        if len(head.parameters) == 1 and word not in _OF_VALUES:
            subject = subject.args[0]
        is_set = head.stem in self.setting.sets or subjects.is_set(
            self.sentence, self.found, formula
        )
        word = "convex_set" if word == "convex" and is_set else word
        arguments: list[Node] = []
        for slot in slots:
            values = [subject] if slot == "s" else self._values(word, slot, formula)
            if values is None:
                return None
            if not values and not slot.endswith("?"):
                return (
                    Node("property", subject.at, (subject,), _WEAKER[word])
                    if word in _WEAKER
                    else None
                )
            arguments += values
        if word == "inside":
            return Node(word, subject.at, tuple(arguments))
        return Node("kind" if word in KINDS else "property", subject.at, tuple(arguments), word)

    def _values(self, word: str, slot: str, subject: Formula) -> list[Node] | None:
        """None if it is there but cannot be read, or if it matters and is not known."""
        setting = self.setting
        given = self._at(slot[0]) or (self._at("q") if slot[0] == "p" else [])
        if given and slot in ("i", "n"):
            return _ends(given[0], is_range=slot == "n") or None
        if given and slot == "v":  # The members of a list, and their number.
            lists = (x for x in expression(given[0].tokens) if x.text == "list")
            return next(([x.args[2], x.args[1].args[-1].args[1]] for x in lists), None)
        if given:
            values = given[0].subjects[:1]
            head = head_of(values[0]) if values and slot == "f" else None
            return [values[0].args[0]] if head and head.parameters else values or None
        if slot == "f":
            is_other = _OTHER_PROBLEM.match(self.sentence.text, self.found.end())
            is_known = not (is_other or setting.is_other_problem)
            return [setting.objective] if setting.objective and is_known else None
        if slot == "c?" and word != "projection":
            sets = [*(x.args[1] for x in subject.parts if x.op == "inside"), setting.domain]
            return [*filter(None, sets)][:1] or (None if setting.is_constrained else [])
        return []


def _function_of(gradient: Node) -> Node:
    """The gradient of f(x, z) is that of f(., z)."""
    function, *arguments = gradient.args
    if not arguments[1:]:
        return function
    own = Node("opaque", gradient.at, text=DOT), *(each.bare for each in arguments[1:])
    return Node("mul", gradient.at, (function, Node("list", gradient.at, own, follows="closely")))


def _is_open(head: Head) -> bool:
    return head.parameters[0].text == DOT


def _ends(formula: Formula, is_range: bool) -> list[Node]:
    """Those of an interval, or the n of {1, ..., n}."""
    first = formula.tokens[0]
    links = parsed([first.saying("z"), first.saying(r"\in"), *formula.tokens])
    parts = [x for each in links if each.formula for x in conjuncts(each.formula)]
    orders = (x for x in parts if x.op == "relation" and x.text != "=")
    bounds = [x.args if x.text[0] == "<" else x.args[::-1] for x in orders]
    lows, highs = [x for x, y in bounds if y.text == "z"], [y for x, y in bounds if x.text == "z"]
    is_whole = any((each.op, each.text) == ("kind", "integer") for each in parts)
    if len(lows) != 1 or len(highs) != 1 or is_whole != is_range:
        return []
    return highs * (lows[0].text == "1") if is_range else [*lows, *highs]
