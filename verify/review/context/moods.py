"""What a sentence does with each of its words: suppose, define, assert, want or deny.

The patterns are searched in `Sentence.text`, where F, S, R and D stand for formulas.
"""

import re
from typing import Literal, NamedTuple

from certiform.verify.review.context.sentences import Sentence, words

Mood = Literal[
    "plain", "suppose", "let", "define", "choose", "with", "where", "when", "each", "infer",
    "reason", "recall", "want",
]  # fmt: skip
SUPPOSING: tuple[Mood, ...] = ("suppose", "let", "define", "choose", "with", "where", "when")

_OPENING = r"(?:^|(?<=[,;:(] )|(?<=and )|(?<=then )|(?<=now )|(?<=next )|(?<=first ))"
_VERB = rf"(?:{_OPENING}|(?<=we )|(?<=us )|(?<=also )|(?<=to )|(?<=can )|(?<=by ))"
_CUES: dict[str, str] = {
    "neutral": "if and only if |only if |as (?:follows|well|before|above|in|desired|claimed) |"
    r"(?:can|may) (?:be )?(?:re)?writ\w+ |let (?:us|s) |lets |with (?:respect|equality|high) |"
    r"with (?:\w+ )?probability |(?:even|as) (?:if|when) |in the sense that |"
    r"(?:sufficient|necessary) conditions? |step size choice ",
    "want": r"(?:want|wish|need|aim|going|remains?|suffices?|sufficient|enough|like|goal is|left|"
    r"have|order|seek|try) to (?:\w+ly )?(?:show|prove|verify|check|establish|ensure|have|guarantee) |"  # noqa: E501
    r"(?:will|shall|now|first|next|must|we) (?:show|prove|verify|establish|claim) |"
    r"to (?:show|prove|ensure|guarantee) |(?:we|to) (?:\w+ )?(?:require|need|want) |requires |"
    r"requiring |it (?:suffices|is (?:enough|sufficient)) (?:that|if) |equivalent to |"
    r"(?:reduces|amounts|boils down) to (?:show|prov)ing ",
    "suppose": r"suppos(?:e|ed|ing) |assume[sd]? |impose |(?:are|is) (?:always )?taken to |"
    r"(?:induct\w+) (?:hypothesis|assumption) (?:is |states )?(?:that |: )",
    "let": rf"let |{_VERB}(?:fix|consider) ",
    "define": r"defin(?:e|es|ed|ing) (?:by )?|denot(?:e|es|ed|ing) (?:by )?|abbreviat\w+ |shorthand |"  # noqa: E501
    rf"{_VERB}(?:write|writing|introduce|introducing) ",
    "choose": rf"{_VERB}(?:set|setting|choose|choosing|take|taking|pick|picking|select|selecting|"
    r"put|putting|letting|substitut\w+|plug\w*|insert\w*|replac\w+) |(?:the|this) choice (?:of )?",
    "where": r"where |^here |in which (?!case)",
    "when": r"if |when(?:ever)? |provided |as long as |so long as |assuming |under |once |"
    r"in (?:the )?(?:\w+ )?case (?:of |that |where |when |(?=[SR]))|conditioned on |"
    r"on the event (?:that |(?=[FSR]))|^given |^for (?=an? |(?:\w+ ){0,3}[FSR] )",
    "with": "with (?!D )|using (?:an? |the )?(?:constant |fixed )?(?=step|learning)",
    "recall": r"recall\w* |(?:well|is) known that ",
    "reason": rf"since |because |due to |thanks to |owing to |in view of |the fact that |"
    rf"us(?:ed|es|ing) |we use |appl(?:y|ying|ied) |{_OPENING}(?:by |from |as (?=[FSR] )|combining |summing )",  # noqa: E501
    "then": "then ",
    "infer": r"hence |thus |therefore |consequently |impl(?:y|ies|ying) |giv(?:es|ing) |"
    r"yield(?:s|ing)? |shows? |it follows |obtain\w* |get |conclude |deduce |arrive |leads? to |"
    r"becomes |we (?:\w+ )?(?:find|see|know) |(?:not(?:e|ing|ice)|observ(?:e|ing)) (?:\w+ )?that |"
    r"in particular |in which case |results in |simplifies |rearrang\w+ |so (?!that)|clearly ",
    "weak": r"so that |(?:we|one) (?:\w+ )?(?:have|has) |(?:it|there) holds |the following holds ",
    "verb": r"satisf(?:y|ies) |converges? |guarantees? |achieves? |ensures? |attains? |enjoys? |"
    r"obeys? |generates? |produces? |returns? |outputs? |has |is |are |plays ",
    "stop": "[,;:)] |D |that ",
}
_CUE = words("|".join(f"(?P<{name}>{pattern})" for name, pattern in _CUES.items()))
_GOES_ON = words("and |or |where |with |ie |such |which |for |satisfying ")
_ENDS_CONDITION = words("then |, (?:we|it|one|there) ")
_STATES = words("[RS] |is |are |be |holds? ")
_GIVES_REASON = words(
    r"(?:(?![RSD] )\S+ ){0,9}?(?:used?|uses|follows?|holds|due|because|since|comes|appl\w+|"
    r"(?:in)?equalit\w+|line|estimate|(?:first|second|third|last|final) step) "
)
_MORE = r"(?:(?:, )?and (?:for )?(?:all |any |every |each )?(?:(?!that|[FSRD] )\w+ ){0,2}[FS] |"
_MORE += r", [FS] (?=, |and |$))*(?! ?(?:is|are|be|has) )"
_SUCH = r"(?:(?:such that|with|satisfying) [SR] (?:and [SR] (?=, |we |it ))?|in F )?"
_WORDS = r"(?:(?!of |and |we |the |that |is )[a-z]\w* |F - ){0,4}"
_EACH = words(
    rf"(?:(?:for|at|in|over|on|given) (?:all|any|every|each|(?:an )?arbitrary) {_WORDS}[FSR] |"
    rf"(?:for|at|in) (?:the )?(?:round|iteration|step|time|epoch|integer)s? (?!F )[SR] |for [SR] )"
    rf"{_MORE}{_SUCH}"
)
SOME = words(
    rf"(?:there (?:exists?|is|are) |for (?:some|a known|a certain|a suitable) ){_WORDS}[FS] {_MORE}"
)

_HARMLESS = words(
    r"(?:but )?(?:not necessarily|possibly|potentially|maybe|need not be) (?:non )?\w+ |"
    r"without (?:any )?loss of generality |not only |(?:equal|than) or (?:equal )?|"
    r"(?:, )?or (?:, )?equivalently |unless (?:stated|specified|noted) otherwise |"
    r"unless otherwise \w+ |(?:may|can) assume |with(?:out)? replacement "
)
_CLAUSE = r"(?:(?!then |but |where |hence |thus |so |we |[,;:()] )\S+ )*"
_DOUBTS = words(
    # A denied supposition, an example and a case of equality last to the end of the sentence.
    r"(?:not|never|without|no|dont|nor|than|instead of) (?:\w+ ){0,2}(?:assum|suppos|requir)\w* .*|"
    r"(?:for (?:example|instance)|eg|such as) [^)]*|(?:with equality|equality (?:holds|is|if)) .*|"
    r"(?:is|are) (?:tight|attained|achieved) (?:if|when|for|at|by) .*|.*(?:if and only if|only if|iff) .*|"  # noqa: E501
    rf"{_CLAUSE}(?:not|no|never|neither|nor|cannot|\w+nt(?<=snt)|dont|fails?|false|violat\w+|unless|"
    rf"without|except|whether|may|might|could|would|often|typically|usually|sometimes|roughly|"
    rf"approximately|ideally|even (?:if|when|though)) {_CLAUSE}"
)
_ALTERNATIVE = words(r"(?:either|or|respectively|resp) ")
_OTHERS = words(
    r"(?:C|al|authors|they|(?:prior|previous|existing|earlier|related|recent) \w+) (?:\w+ ){0,2}?"
    r"(?:show|prove|assum|consider|stud|analy[sz]|propos|requir|use|establish|obtain|derive)\w* "
)


class Moods(NamedTuple):
    of: list[Mood]
    """Of each word."""
    doubted: set[int]
    """The words that are denied, hedged, alternatives, examples, or about other work."""
    quantifiers: list[range]
    harmless: set[int]


def moods_of(sentence: Sentence, start: Mood = "plain", has_iff: bool = False) -> Moods:
    """In a definition, which `has_iff`, an "if and only if" is an "if"."""
    quantifiers = [sentence.span(each) for each in _EACH.finditer(sentence.text)]
    inside = {x for each in quantifiers for x in each}
    found = _moods(sentence, start, inside)
    harmless = {x for each in _HARMLESS.finditer(sentence.text) for x in sentence.span(each)}
    doubted = _doubted(sentence, found, harmless, has_iff)
    return Moods(
        ["each" if at in inside else x for at, x in enumerate(found)],
        doubted,
        quantifiers,
        harmless,
    )


def _moods(sentence: Sentence, start: Mood, quantified: set[int]) -> list[Mood]:
    found: list[Mood] = []
    mood = outer = start
    since = 0  # The first word of what the mood is about.
    for cue in _CUE.finditer(sentence.text):
        span, name = sentence.span(cue), cue.lastgroup
        found += [mood] * (span.start - len(found))
        if span.start in quantified or name == "neutral":
            continue
        before = (
            x
            for at, x in enumerate(sentence.words[: span.start])
            if at >= since and at not in quantified
        )
        has_stated = bool(_STATES.search("".join(f"{x} " for x in before)))
        after: Mood = "infer" if outer == "plain" else outer
        previous = sentence.words[span.start - 1] if span.start else ""
        new = mood
        if name == "stop":
            new = _after_stop(sentence, cue, mood, outer, has_stated)
            since = span.stop if cue[0] == "that " else since
        elif name == "then":
            new = after if mood == "when" or (start == "suppose" and span.start) else "infer"
        elif name == "weak":
            is_inside = mood in SUPPOSING and (not has_stated or previous == "and")
            is_inside &= mood in ("suppose", "let", "choose") or previous in ("if", "when")
            is_kept = is_inside or mood in ("want", "recall")
            new = (
                mood
                if is_kept
                else "suppose"
                if start == "suppose" and "so" not in cue[0]
                else "infer"
            )
        elif name == "verb":
            is_over = mood == "with" or (mood in ("when", "where") and previous == ",")
            new = outer if is_over else mood
        elif name == "with":
            if mood in ("plain", "infer", "reason"):
                new = "where" if {"D", "R"} & {*sentence.words[: span.start][-2:]} else "with"
        elif name == "where" and _GIVES_REASON.match(sentence.text, cue.end()):
            new = "reason"
        elif (name == "want" and (start == "suppose" or _is_restated(sentence, cue, span))) or (
            name in ("reason", "recall", "define", "choose")
            and _is_aside(sentence, cue, mood, start)
        ):
            pass
        else:
            new = name  # type: ignore[assignment]
        if new != mood:
            outer = (
                mood
                if new in ("when", "with", "where") and mood not in ("when", "with", "where")
                else outer
            )
            mood, since = new, span.stop
    return found + [mood] * (len(sentence.words) - len(found))


def _after_stop(
    sentence: Sentence, cue: re.Match[str], mood: Mood, outer: Mood, has_stated: bool
) -> Mood:
    """A condition ends at its comma, unless a list goes on. So does what was supposed before D."""
    text, sign, end = sentence.text, cue[0][0], cue.end()
    after: Mood = "infer" if outer == "plain" and has_stated else outer
    if sign == "D":
        is_result = text.endswith((", ", "R ", "S "), 0, cue.start()) and has_stated
        if mood == "with":
            return mood if re.search(r"(?:size|rate|parameter)s? $", text[: cue.start()]) else outer
        return "infer" if is_result and mood in SUPPOSING and outer != "suppose" else mood
    if mood not in ("when", "with", "where") or sign == "t":
        return mood
    if sign == ")":
        opened = text.rfind("( ", 0, end)
        return (
            outer
            if _CUE.match(text, opened + 2) and re.match("if|wh|wi|pro|ass", text[opened + 2 :])
            else mood
        )
    is_list = text[end : end + 1] in "FSR" and _ENDS_CONDITION.search(text, end)
    if sign == "," and (is_list or _GOES_ON.match(text, end) or mood == "where"):
        is_new_clause = (
            mood == "with" and text.startswith("and ", end) and text[end + 4] not in "SR"
        )
        return outer if is_new_clause else mood
    return (
        mood
        if sign == ":" and mood == "when" and "following" in text[:end] and not has_stated
        else after
    )


def _is_restated(sentence: Sentence, cue: re.Match[str], span: range) -> bool:
    """As in "we get D, which is equivalent to D"."""
    return "equivalent" in cue[0] and "D" in sentence.words[: span.start][-5:]


def _is_aside(sentence: Sentence, cue: re.Match[str], mood: Mood, start: Mood) -> bool:
    """As in "suppose that f, defined in (1), is convex": the supposition goes on."""
    is_passive = cue[0].endswith(("ed ", "ed by ", "using ", "uses ")) or cue[0] in ("by ", "from ")
    is_told = sentence.text[cue.end() : cue.end() + 4].startswith(("R", "D", "as R", "as D"))
    return mood in ("suppose", "let", "when") and is_passive and not (is_told and "defin" in cue[0])


def _doubted(sentence: Sentence, moods: list[Mood], harmless: set[int], has_iff: bool) -> set[int]:
    kept = ["_" * len(x) if at in harmless else x for at, x in enumerate(sentence.words)]
    text = "".join(f"{each} " for each in kept)
    if has_iff:
        text = re.sub("if and only if |iff ", lambda x: re.sub(r"\w", "_", x[0]), text)
    found = {x for each in _DOUBTS.finditer(text) for x in sentence.span(each)}
    if _OTHERS.search(text) and not {"we", "our"} & {*kept}:
        found |= {*range(len(kept))}
    for each in _ALTERNATIVE.finditer(text):  # They reach as far as their mood.
        low = high = sentence.span(each).start
        while low and moods[low - 1] == moods[high] and kept[low] not in ("(", ";", "either"):
            low -= 1
        while high + 1 < len(kept) and moods[high + 1] == moods[low] and kept[high] not in ");":
            high += 1
        found |= {*range(low, high + 1)}
    return found
