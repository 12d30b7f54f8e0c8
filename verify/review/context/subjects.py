"""Finds what a phrase is said of: "a convex cost f", or "f is smooth and convex"."""

import re

from certiform.verify.language.tex.tokens import spelt
from certiform.verify.review.context.formulas import Formula
from certiform.verify.review.context.sentences import Sentence, words

_ADJECTIVES = (
    r"(?:F - |(?:and|,) (?=[a-z]|F - )(?!let |an? |the |its |their )|(?:closed|proper|compact"
    r"|bounded|convex|smooth|strongly|lipschitz|continuous(?:ly)?|differentiable|twice|non ?empty"
    r"|real|valued|symmetric|positive|definite|semi ?definite|random|fixed|constant|lower"
    r"|semi ?continuous) )*"
)
_NOUNS = (
    r"(?P<nouns>(?:(?:function|objective|loss|losse|cost|map|mapping|set|subset|domain|region"
    r"|matrix|matrice|vector|eigenvector|variable|number|constant|scalar|integer|sequence"
    r"|parameter|gradient|estimator|estimate|component|regulari[sz]er|hypothesis|class|step|size"
    r"|weight)s? )*)"
)
_PHRASE = re.compile(_ADJECTIVES + _NOUNS)
_BEFORE_NAMES = re.compile(
    rf"{_ADJECTIVES}{_NOUNS}(?P<s>[FSR] (?:(?:, |and |, and )[FS] (?!is |be |are |- ))*)(?!- )"
)
_VERB = words(
    r"(?:(?P<s>[FSR] (?:(?:, |and |, and )[FSR] )*)(?:\( [^()]*\) )?(?:, )?"
    r"(?P<relative>which |that )?(?:also |always )?)?(?P<verb>is|are|be|being|ha(?:s|ve)"
    r"|satisf(?:y|ies)|denotes?|stands? for|attains|admits|takes) ",
    "(?:by|write|use|and) (?P<t>F )(?:for |to denote |(?=the |an? ))",
    "(?:sample|draw|pick|choose) (?P<u>[FS] )",
)
_PLURAL = ("are", "be", "have", "satisfy", "denote")
_SAME_SUBJECT = ("and ", "which ", "that ", " it ", "whose gradient ", "to ")
_OBJECT = words(
    "(?:of|on|over|in|at|to|onto|from|than|by|for|under|between|around) "
    rf"(?:an? |the |its |some |each |all )?{_ADJECTIVES}{_NOUNS}$"
)
"""The text up to what is the object of a preposition."""
_NEAR = re.compile(r"(?:(?!with |whose |and )[a-z]\w* |, |F - ){0,6}")
_QUALIFIED = words(
    r"(?:(?!continuously|globally|additionally|jointly|uniformly)\w+ly|non|quasi|log|pseudo|star"
    r"|exp|point|restricted|piecewise|wise|block|coordinate|semi|almost|bi|less|more|relative"
    r"|generali[sz]ed|local|approximate|-|sub|stochastic|bregman|h?ö?o?lder|order) $"
)
_RESTRICTED = words(
    r"(?:[a-z]\w* )?(?:\( )?(?:with respect to|wrt|relative to|in|on|over|along|around|near) "
    r"(?!(?:the )?euclidean|the sense|addition|particular|which|assumption)(?:the )?(?P<f>[FS] )?"
)
_EVERYWHERE = re.compile(r"(?:\\math\w+|\\bf|\\mbox|[{ ])*R[ }]*(?:\^.*)?|.*(?:\||Vert) ?_\{?2\}?")
"""The whole space, or Euclid's norm."""
_SET = words("(?:sub)?sets? |domain |region |compact |cone |polytope |ball |body ")


def subjects_of(sentence: Sentence, found: re.Match[str], is_noun: bool = False) -> list[Formula]:
    """The formulas that it stands before, or else those of which a verb says it."""
    if after := _BEFORE_NAMES.match(sentence.text, found.end()):
        between = sentence.text[found.end() : after.start("s")]
        is_next_clause = re.search(r"(?:,|\band) ", between) and (is_noun or not after["nouns"])
        if not is_next_clause:
            named = sentence.formulas_in(sentence.span(after, "s"))
            return named if re.search("(?:[^s]s|ces) $", found[0] + between) else named[:1]
    return predicated(sentence, found, is_noun)


def predicated(sentence: Sentence, found: re.Match[str], is_noun: bool = False) -> list[Formula]:
    text, start = sentence.text, found.start()
    verbs = [*_VERB.finditer(text, 0, start)]
    if not verbs or _OBJECT.search(text[verbs[-1].end() : start]):
        return []
    for verb in reversed(verbs):
        named = sentence.formulas_in(x for each in "stu" for x in sentence.span(verb, each))
        is_object = verb["s"] and _OBJECT.search(text, 0, verb.start())
        if named and not (is_object and verb["relative"]):
            is_far = is_noun and not _NEAR.fullmatch(text, verb.end(), start)
            return [] if is_object or is_far else named if verb["verb"] in _PLURAL else named[-1:]
        if not named and not text.endswith(_SAME_SUBJECT, 0, verb.start()):
            break
    return []


def is_qualified(sentence: Sentence, found: re.Match[str]) -> bool:
    """As "locally smooth" and "non-convex" are."""
    return bool(_QUALIFIED.search(sentence.text[: found.start()]))


def is_restricted(sentence: Sentence, found: re.Match[str]) -> bool:
    """As "convex in x" and "smooth with respect to a norm" are."""
    text = sentence.text
    if text.startswith("of the hessian ", found.end()):
        return True
    rests = (each.match(text, found.end()) for each in (_PHRASE, _BEFORE_NAMES))
    for end in (found.end(), *(each.end() for each in rests if each)):
        place = _RESTRICTED.match(text, end)
        if place and not _SET.search(text, found.end(), place.end()):
            where = sentence.formulas_in(sentence.span(place, "f"))
            return not (where and _EVERYWHERE.fullmatch(spelt(where[0].tokens)))
    return False


def is_set(sentence: Sentence, found: re.Match[str], subject: Formula) -> bool:
    """Whether a noun or a sign says that it is one."""
    at = next(x for x, each in sentence.formulas.items() if each is subject)
    phrase = _PHRASE.match(sentence.text, found.end())
    nouns = f"{sentence.words[at - 1] if at else ''} {phrase[0] if phrase else ''}"
    return bool(_SET.search(nouns)) or any("subset" in each.text for each in subject.tokens)
