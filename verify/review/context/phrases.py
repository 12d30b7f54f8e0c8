"""The phrases that state a hypothesis, as `Node("property", at, args, text)`.

| Of | `text` and `args` |
|---|---|
| A function | convex(f), concave(f), strongly_convex(f, mu), smooth(f, L), lipschitz(f, G), \
differentiable(f), bounded_below(f), lower_bound(c, f), minimum(fstar, f), infimum(fstar, f) |
| A point | minimiser(x, f[, C]), subgradient(g, f, x), gradient(g, f, x) |
| A set | convex_set(C), diameter(C, D), projection(P[, C]), finite(H), nonempty(H) |
| A number | positive(x), nonnegative(x), nonzero(x), step_size(eta), counter(k), \
values_in(X, low, high), increasing(a), decreasing(a) (neither is strict) |
| Chance | random(X), iid(X), independent_of_past(X), unbiased(g[, target]), uniform(i, n), \
variance(g, bound), mean(X, mu), step_mean(E), conditional on the past |
| A matrix | symmetric(A), psd(A), pd(A), invertible(A), orthogonal(A), eigenvalues(A, lambda), \
orthonormal(v) |

The f of minimiser, minimum and infimum is the objective that was last named, if the phrase names
none. `unknown:<words>` is a hypothesis that no row covers, with the names that it is about. A row
whose name is a kind gives `Node("kind", at, (name,), word)`.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula, head_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.parsing.links import parsed

KINDS = ("real", "integer", "vector", "matrix", "function", "set")

_WITH = r"(?:(?:[a-z]\w* ){0,2}?(?:, )?with (?:an? |the )?(?:[a-z]\w* ){0,2}?"
_WITH += r"(?:constant|parameter|modulus|coefficient) <q>)?"
_LIPSCHITZ = "(?:globally )?(?:<p>- )?lipschitz (?:continuous )?"
_GRADIENT = "(?:gradient|derivative)s? "
_POINT = r"(?:minimi[sz]ers?|minimum point|optimal (?:solution|point)|optimum|solution) "
_OVER = "(?:(?:over|on|in) <c>)?"
_SIZE = r"(?:step ?(?:size|length)s?|learning rates?) "
_TABLE = [
    # The first row that matches takes its words. <s> is the subject, which the sentence tells if
    # the row does not; <p> and <q> are two places for one parameter.
    (rf"{_GRADIENT}of (?:[a-z]\w* ){{0,3}}<s>(?:is|are) {_LIPSCHITZ}{_WITH}", "smooth s p"),
    (rf"{_GRADIENT}(?:is |are |that is |which is ){_LIPSCHITZ}{_WITH}", "smooth s p"),
    (rf"{_LIPSCHITZ}{_GRADIENT}{_WITH}", "smooth s p"),
    (rf"(?:<p>- )?(?:gradient lipschitz|(?:lipschitz |strongly )?smooth) {_WITH}", "smooth s p"),
    (rf"{_LIPSCHITZ}(?!constant|hessian|condition|continuity){_WITH}", "lipschitz s p"),
    (rf"(?:<p>- )?strongly convex {_WITH}", "strongly_convex s p"),
    (r"(?:strictly )?convex (?!combination|hull|conjugate|optimi|analysis|case|setting)", "convex s"),  # noqa: E501
    (r"(?:strictly |strongly )?concave ", "concave s"),
    (r"(?:twice )?(?:continuously )?differentiable ", "differentiable s"),
    (r"(?:bounded (?:from )?below|lower bounded) by <p>", "lower_bound p s"),
    (r"lower bound (?:on|of|for) <f>", "lower_bound s f"),
    (r"bounded (?:from )?below |lower bounded ", "bounded_below s"),
    (r"(?:optimal|minimum|minimal) (?:function |objective )?value (?:of <f>)?", "minimum s f"),
    (r"infimum (?:of <f>)?", "infimum s f"),
    (rf"(?:global |unique )*{_POINT}(?:of (?:the \w+ )?<f>|(?:of|to) (?:\w+ ){{0,2}}(?:\( )?L (?:\) )?)?{_OVER}", "minimiser s f c"),  # noqa: E501
    (rf"(?:global |unique )*{_POINT}<s>(?:of <f>)?{_OVER}", "minimiser s f c"),
    (rf"<s>minimi[sz]es? <f>{_OVER}", "minimiser s f c"),
    (r"subgradient of <f>at (?:the point )?<x>", "subgradient s f x"),
    (r"(?<!stochastic )gradient of <f>at (?:the point )?<x>", "gradient s f x"),
    (r"diameter (?:of )?(?:at most |bounded by |no more than )?<p>(?!is )", "diameter s p"),
    (r"diameter of <s>is (?:at most |bounded by )?<p>", "diameter s p"),
    (r"diameter of <c>", "diameter c s"),
    (r"(?:euclidean |orthogonal )?projection (?:operator )?(?:(?:onto|on) (?:the set )?<c>)?(?!of )", "projection s c"),  # noqa: E501
    (r"finite (?=(?:, |and |non ?empty |hypothesis )*(?:class|set|family))", "finite s"),
    (r"non ?empty ", "nonempty s"),
    (r"positive semi ?definite |psd ", "psd s"),
    (r"positive definite ", "pd s"),
    (r"symmetric (?=matri|positive|and |, |$)", "symmetric s"),
    (r"invertible |non ?singular ", "invertible s"),
    (r"orthogonal (?=matri)", "orthogonal s"),
    (r"orthonormal ", "orthonormal s"),
    (r"eigenvalues <p>", "eigenvalues s p"),
    (r"(?:strictly )?positive (?!part|semi|orthant)", "positive s"),
    (r"non ?negative (?!orthant)", "nonnegative s"),
    (r"non ?zero ", "nonzero s"),
    (r"non ?decreasing |(?:strictly |monotonically )?increasing ", "increasing s"),
    (r"non ?increasing |(?:strictly |monotonically )?decreasing ", "decreasing s"),
    (rf"{_SIZE}", "step_size s"),
    (r"(?:iteration|round|epoch|time step) (?=[FS] )", "counter s"),
    (r"(?:values|valued) in (?:the interval )?<i>", "values_in s i"),
    (r"unbiased (?:(?:stochastic )?(?:estimat\w+|gradient|approximation) (?:of|for) <p>)?", "unbiased s p"),  # noqa: E501
    (r"(?:<s>)?(?:(?:is |are |be )?(?:sampled|drawn|chosen|picked|selected) )?(?:independently (?:and )?)?"  # noqa: E501
     r"(?:uniformly|uniform) (?:distributed |sampled |chosen |drawn )?(?:at random )?(?:from|in|on|over) (?:the set )?<n>", "uniform s n"),  # noqa: E501
    (r"independent(?:ly)? of (?:the past|the history|everything|all previous \w+) ", "independent_of_past s"),  # noqa: E501
    (r"iid |independent and identically distributed ", "iid s"),
    (r"(?:bounded )?variance (?:is )?(?:at most|bounded by) <p>", "variance s p"),
    (r"(?:(?<=with )|(?<=and ))mean <p>", "mean s p"),
    (r"expectation (?:conditional|conditioned|given) |conditional expectation ", "step_mean s"),
    (r"random (?=variable|vector|matri|index|sample|noise)|stochastic (?=(?:sub)?gradient)", "random s"),  # noqa: E501
    (r"(?:integers?|natural numbers?) ", "integer s"),
    (r"(?:real numbers?|reals|scalars?) ", "real s"),
    (r"vectors? (?!space|norm|field|valued)", "vector s"),
    (r"matri(?:x|ces) (?!norm|valued)", "matrix s"),
]  # fmt: skip
_ROWS = [(words(re.sub(r"<(\w)>", r"(?P<\1>[FSR] )", x)), y.split()) for x, y in _TABLE]
_WEAKER = {"smooth": "differentiable", "strongly_convex": "convex"}
"""What is left of a phrase whose constant is not named."""
_OPTIONAL = {"minimiser": "c", "projection": "c", "unbiased": "p"}
_ATTRIBUTES = ("step_size", "counter", "minimum", "infimum", "minimiser")
"""These are nouns, which may stand directly before their subject in any clause."""

_NAMES = r"(?P<s>[FSR] (?:(?:, |and |, and )[FSR] )*)"
_ADJECTIVES = (
    r"(?:F - |(?:and|,) (?=[a-z]|F - )(?!let|an? |the |its |their )|(?:closed|proper|compact|bounded|"  # noqa: E501
    r"convex|smooth|strongly|lipschitz|continuous(?:ly)?|differentiable|twice|non ?empty|real|valued|"  # noqa: E501
    r"symmetric|positive|definite|semi ?definite|random|fixed|constant|lower|semi ?continuous) )*"
)
_NOUN = r"(?:(?:function|objective|loss|losse|cost|map|mapping|set|subset|domain|region|matrix|"
_NOUN += r"matrice|vector|eigenvector|variable|number|constant|scalar|integer|sequence|parameter|"
_NOUN += (
    r"gradient|estimator|estimate|component|regulari[sz]er|hypothesis|class|step|size|weight)s? )*"
)
_BEFORE_NAME = re.compile(rf"{_ADJECTIVES}{_NOUN}{_NAMES}(?!- )")
_COPULA = words(
    rf"(?:{_NAMES}(?:\( [^()]*\) )?(?:, )?(?:which |that )?(?:also |always )?)?"
    r"(?P<verb>is|are|be|being|ha(?:s|ve)|satisf(?:y|ies)|denotes?|stands? for|attains|admits|takes) |"  # noqa: E501
    r"(?:by|write|use|and) (?P<t>F )(?=for |the |an? |to denote )|(?:sample|draw|pick|choose) (?P<u>[FS] )"  # noqa: E501
)
_PREPOSITION = "(?:of|on|over|in|at|to|onto|from|than|by|for|under|between|around) "
_OBJECT = re.compile(
    rf"(?<![^ ]){_PREPOSITION}(?:an? |the |its |some |each |all )?{_ADJECTIVES}{_NOUN}$"
)
_QUALIFIED = re.compile(
    r"(?<![^ ])(?:(?!continuously|globally|everywhere|additionally|jointly|necessarily|uniformly)\w+ly|"  # noqa: E501
    r"non|quasi|log|pseudo|star|exp|point|restricted|piecewise|wise|block|coordinate|semi|almost|"
    r"bi|less|more|relative|generali[sz]ed|local|approximate|-|sub|stochastic|bregman) $"
)
_RESTRICTED = re.compile(
    r"(?:[a-z]\w* )?(?:\( )?(?:with respect to|wrt|relative to|in|on|over|along|around|near|under) "
    r"(?!(?:the )?euclidean|the sense|addition|particular|which|assumption)(?:the )?(?P<f>[FS] )?"
)
_EVERYWHERE = re.compile(
    r"(?:\\math\w+|\\bf)? ?\{? ?(?:\\bf )?R ?\}*(?:\^.*)?|.*(?:\||Vert) ?_ ?\{?2\}?"
)
_OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz")
_SET = words(r"(?:sub)?sets? |domain |region |compact |cone |polytope |ball |body ")


class Phrase(NamedTuple):
    span: range
    nodes: list[Node]


def phrases_in(
    sentence: Sentence, objective: Node | None, sets: Collection[str]
) -> Iterator[Phrase]:
    taken: set[int] = set()
    for pattern, (word, *slots) in _ROWS:
        for found in pattern.finditer(sentence.text):
            own = {x for x in sentence.span(found) if x not in sentence.formulas}
            if own & taken or _is_narrowed(sentence, found, word):
                continue
            is_told = "s" in pattern.groupindex and found["s"]
            subjects = (
                formulas_at(sentence, found, "s") if is_told else subjects_of(sentence, found, word)
            )
            nodes = [
                node
                for formula in subjects
                for subject in formula.subjects
                for node in _node(word, slots, subject, formula, sentence, found, objective, sets)
            ]
            if nodes or word in (
                "smooth",
                "strongly_convex",
                "pd",
                "psd",
                "increasing",
                "decreasing",
            ):
                taken |= own
            if nodes:
                yield Phrase(sentence.span(found), nodes)


def _is_narrowed(sentence: Sentence, found: re.Match[str], word: str) -> bool:
    """As "locally smooth" and "convex in x" are."""
    if word in KINDS or word in ("step_size", "counter", "uniform", "iid", "random", "unbiased"):
        return sentence.text.endswith("non ", 0, found.start())
    if _QUALIFIED.search(sentence.text[max(found.start() - 20, 0) : found.start()]):
        return True
    rest = _BEFORE_NAME.match(sentence.text, found.end())
    ends = [found.end(), re.compile(_ADJECTIVES + _NOUN).match(sentence.text, found.end()).end()]  # type: ignore[union-attr]
    for end in [*ends, *([rest.end()] if rest else [])] if word in _OF_FUNCTIONS else ():
        if (place := _RESTRICTED.match(sentence.text, end)) and not _SET.search(
            sentence.text, found.end(), place.end()
        ):
            where = formulas_at(sentence, place, "f")
            return not (where and _EVERYWHERE.fullmatch(spelt(where[0].tokens)))
    return False


def formulas_at(sentence: Sentence, found: re.Match[str], name: str) -> list[Formula]:
    span = sentence.span(found, name) if name in found.re.groupindex else ()
    return [sentence.formulas[x] for x in span if x in sentence.formulas]


def subjects_of(sentence: Sentence, found: re.Match[str], word: str = "") -> list[Formula]:
    """The formulas that it stands before, or else those of which it is said."""
    text = sentence.text
    verbs = [*_COPULA.finditer(text, 0, found.start())]
    is_noun = word in _ATTRIBUTES or word in KINDS
    after = _BEFORE_NAME.match(text, found.end())
    if after and not (
        word == "smooth" and "gradient" in found[0] and after.start("s") == found.end()
    ):
        between = text[found.end() : after.start("s")]
        is_next_clause = re.search("(?:,|and) ", between) and not re.search(
            f"(?:{_NOUN})(?<=\\w\\w\\w )(?<!and )$", between
        )
        if not is_next_clause and not (is_noun and "," in between):
            named = formulas_at(sentence, after, "s")
            return named if re.search("(?:[^s]s|ces) $", found[0] + between) else named[:1]
    if _OBJECT.search(text, verbs[-1].end() if verbs else 0, found.start()):
        return []
    for verb in reversed(verbs):
        if named := [x for each in "stu" for x in formulas_at(sentence, verb, each)]:
            is_object = verb["s"] and re.search(
                rf"(?<![^ ]){_PREPOSITION}(?:the )?{_NOUN}$", text[: verb.start()]
            )
            is_distant = is_noun and not re.fullmatch(
                r"(?:[a-z]\w* |, |F - ){0,6}", text[verb.end() : found.start()]
            )
            if is_object and re.search(r"(?:which|that) \w+ $", verb[0]):
                continue
            if (
                is_object
                or is_distant
                or (is_noun and re.search("(?:with|whose|and) ", text[verb.end() : found.start()]))
            ):
                return []
            return (
                named if verb["verb"] in ("are", "be", "have", "satisfy", "denote") else named[-1:]
            )
        if not text.endswith(
            ("and ", "which ", "that ", " it ", "whose gradient ", "to "), 0, verb.start()
        ):
            return []
    return []


def _node(
    word: str, slots: Sequence[str], subject: Node, formula: Formula, sentence: Sentence,
    found: re.Match[str], objective: Node | None, sets: Collection[str],
) -> Iterator[Node]:  # fmt: skip
    if word == "lipschitz" and subject.op == "call" and subject.text == "grad":
        word, subject = "smooth", subject.args[0]
    if not (head := head_of(subject)):
        return
    if head.parameters[1:] and word in _OF_FUNCTIONS:
        return  # It may be meant of one argument alone.
    subject = (
        subject.args[0]
        if head.parameters
        and word not in KINDS
        and word not in ("unbiased", "random", "positive", "nonnegative", "nonzero")
        else subject
    )
    if word == "convex" and (head.stem in sets or _is_set(formula, sentence, found)):
        word = "convex_set"
    arguments: list[Node] = []
    for slot in slots:
        given = formulas_at(sentence, found, slot) or (
            formulas_at(sentence, found, "q") if slot == "p" else []
        )
        values = [subject] if slot == "s" else _values(slot, given[0]) if given else []
        if slot == "f" and not given and objective:
            values = [objective]
        if slot == "f" and values and (named := head_of(values[0])) and named.parameters:
            values = [values[0].args[0]]
        if not values and (given or slot != _OPTIONAL.get(word)):
            if word in _WEAKER and not given:
                yield Node("property", subject.at, (subject,), _WEAKER[word])
            return
        arguments += values
    yield Node("kind" if word in KINDS else "property", subject.at, tuple(arguments), word)


def _is_set(formula: Formula, sentence: Sentence, found: re.Match[str]) -> bool:
    noun = re.compile(_ADJECTIVES).match(sentence.text, found.end())
    at = next(x for x, each in sentence.formulas.items() if each is formula)
    is_named = _SET.match(sentence.text, noun.end() if noun else 0) or _SET.match(
        f"{sentence.words[at - 1]} "
    )
    return bool(is_named) or any("subset" in each.text for each in formula.tokens)


def _values(slot: str, formula: Formula) -> list[Node]:
    """The ends of an interval, the n of {1, ..., n}, or the formula's one subject."""
    if slot not in "in":
        return (
            formula.subjects[:1]
            if slot == "p" and formula.rows
            else formula.subjects * (len(formula.subjects) == 1)
        )
    first = formula.tokens[0]
    member: list[Token] = [first.saying("z"), first.saying(r"\in"), *formula.tokens]
    parts = [x for each in parsed(member) if each.formula for x in conjuncts(each.formula)]
    bounds = [
        x.args if x.text[0] == "<" else x.args[::-1]
        for x in parts
        if x.op == "relation" and x.text != "="
    ]
    lows, highs = [x for x, y in bounds if y.text == "z"], [y for x, y in bounds if x.text == "z"]
    is_range = any(each.op == "kind" and each.text == "integer" for each in parts)
    if len(lows) != 1 or len(highs) != 1 or is_range != (slot == "n"):
        return []
    return [*lows, *highs] if slot == "i" else highs * (lows[0].text == "1")
