"""What a sentence does with each of its words: suppose, define, assert, want or deny."""

import re
from typing import Literal, NamedTuple, cast

from certiform.verify.review.context import cues
from certiform.verify.review.context.formulas import is_equation
from certiform.verify.review.context.sentences import Sentence, words

Mood = Literal[
    "plain", "suppose", "let", "define", "choose", "with", "where", "when", "for", "each",
    "infer", "reason", "recall", "want",
]  # fmt: skip
CONDITIONAL: tuple[Mood, ...] = ("when", "for")
SUPPOSING: tuple[Mood, ...] = ("suppose", "let", "define", "choose", "with", "where", *CONDITIONAL)
_NESTED = ("with", "where", *CONDITIONAL)
"""When one of these ends, the mood before it comes back."""

_STATES = frozenset(("R", "S", "is", "are", "be", "hold", "holds"))
_GOES_ON = words("and |or |where |with |ie |such |which |for |satisfying ")
_ENSURES = words("(?:ensures|guarantees) (?:that )?D ")
_ENDS_CONDITION = words("then |, (?:we|it|one|there) ")


class Moods(NamedTuple):
    of: list[Mood]
    """Of each word."""
    doubted: set[int]
    """The words that are denied, hedged, alternatives, examples, or about other work."""
    quantifiers: list[range]
    harmless: set[int]


def moods_of(sentence: Sentence, start: Mood = "plain", has_iff: bool = False) -> Moods:
    """In a definition, which `has_iff`, an "if and only if" is an "if"."""
    quantifiers = sentence.spans(cues.EACH)
    quantified = {x for each in quantifiers for x in each}
    found = _Machine(sentence, start, quantified).run()
    harmless = {x for each in sentence.spans(cues.HARMLESS) for x in each}
    moods: list[Mood] = ["each" if at in quantified else x for at, x in enumerate(found)]
    return Moods(moods, _doubted(sentence, found, harmless, has_iff), quantifiers, harmless)


class _Machine:
    """Goes from cue to cue."""

    def __init__(self, sentence: Sentence, start: Mood, quantified: set[int]) -> None:
        self._sentence, self._start, self._quantified = sentence, start, quantified
        self._mood = self._outer = start
        self._has_stated = False
        """Whether the mood has had a relation or a verb since its cue, or since a "that"."""

    def run(self) -> list[Mood]:
        sentence, found = self._sentence, list[Mood]()
        for cue in cues.CUE.finditer(sentence.text):
            at = sentence.span(cue).start
            passed = (x for x in range(len(found), at) if x not in self._quantified)
            self._has_stated |= any(sentence.words[x] in _STATES for x in passed)
            found += [self._mood] * (at - len(found))
            mood = self._mood if at in self._quantified else self._next(cue, at)
            if mood in _NESTED and self._mood not in _NESTED:
                self._outer = self._mood
            self._has_stated &= mood == self._mood and cue[0] != "that "
            self._mood = mood
        return found + [self._mood] * (len(sentence.words) - len(found))

    @property
    def _consequent(self) -> Mood:
        return "infer" if self._outer == "plain" else self._outer

    def _next(self, cue: re.Match[str], at: int) -> Mood:
        mood, before = self._mood, ["", "", *self._sentence.words[:at]]
        is_assumption = self._start == "suppose"
        match cue.lastgroup:
            case "neutral":
                return mood
            case "stop":
                return self._display(before) if cue[0] == "D " else self._stop(cue, at)
            case "then":
                return (
                    self._consequent if mood in CONDITIONAL or (is_assumption and at) else "infer"
                )
            case "weak" if mood == "want" or self._is_within(before[-1]):
                return mood
            case "weak":
                return "suppose" if is_assumption and cue[0] != "so that " else "infer"
            case "verb":
                if mood == "choose" and _ENSURES.match(cue.string, cue.start()):
                    return "infer"
                is_over = mood == "with" or (mood in _NESTED and before[-1] == ",")
                return self._outer if is_over else mood
            case "with" if mood not in ("plain", "infer", "reason"):
                return mood
            case "with" if {"D", "R"} & {*before[-2:]}:
                return "where"
            case "where" if cues.GIVES_REASON.match(cue.string, cue.end()):
                return "reason"
            case "want" if is_assumption or ("equivalent" in cue[0] and "D" in before[-5:]):
                return mood
            case "reason" if mood in ("suppose", "let", *CONDITIONAL) and before[-1] != ",":
                return "reason" if cue[0] in ("since ", "because ") else mood
        return cast(Mood, cue.lastgroup)

    def _is_within(self, previous: str) -> bool:
        """As the "we have" is in "suppose that for all x we have D"."""
        if self._mood in CONDITIONAL:
            return previous in ("if", "when", "and")
        is_open = not self._has_stated or previous == "and"
        return is_open and self._mood in ("suppose", "let", "choose", "recall")

    def _display(self, before: list[str]) -> Mood:
        """One that directly follows what was supposed is its result."""
        if self._mood == "with":
            return (
                "with" if re.fullmatch(r"\w*(?:size|rate|parameter)s?", before[-1]) else self._outer
            )
        told = (x for at, x in enumerate(before[2:]) if at not in self._quantified and x != ",")
        if [*told][-1:] == ["and"]:  # As in "let A and, for all k, D".
            return self._mood
        is_over = self._has_stated or (self._mood == "choose" and before[-1] == ",")
        stops = (",", "R", "S", ":") if self._mood == "choose" else (",", "R", "S")
        is_result = before[-1] in stops and is_over and self._outer != "suppose"
        return "infer" if is_result and self._mood in SUPPOSING else self._mood

    def _stop(self, cue: re.Match[str], at: int) -> Mood:
        """A condition ends at its comma, unless a list goes on, and at the end of its brackets."""
        mood, text, end, sign = self._mood, cue.string, cue.end(), cue[0].strip()
        if sign == ";" and mood == "let" and text.startswith(("the ", "it "), end):
            return self._start
        if mood not in _NESTED or sign == "that":
            return mood
        if sign == ")":
            first = cues.CUE.match(text, text.rfind("( ", 0, end) + 2)
            return self._outer if first and first.lastgroup in _NESTED else mood
        if sign == "," and self._goes_on(text, end, at + 1):
            return mood
        if sign == ":" and not self._has_stated and "following" in text[:end]:
            return mood
        return self._consequent if mood == "when" and self._has_stated else self._outer

    def _goes_on(self, text: str, end: int, at: int) -> bool:
        formula = self._sentence.formulas.get(at)
        if self._mood == "with" and formula:
            return not formula.display and any(map(is_equation, formula.parts))
        if self._mood == "with" and text.startswith("and ", end):
            return at + 1 in self._sentence.formulas
        is_list = formula and not formula.display and _ENDS_CONDITION.search(text, end)
        return bool(self._mood == "where" or is_list or _GOES_ON.match(text, end))


def _doubted(sentence: Sentence, moods: list[Mood], harmless: set[int], has_iff: bool) -> set[int]:
    kept = ["_" * len(x) if at in harmless else x for at, x in enumerate(sentence.words)]
    text = "".join(f"{each} " for each in kept)
    if has_iff:
        text = re.sub("if and only if |iff ", lambda x: re.sub(r"\w", "_", x[0]), text)
    if sentence.is_alternative or (cues.OTHER_WORK.search(text) and not {"we", "our"} & {*kept}):
        return {*range(len(kept))}
    denied, hedged = (
        {at for pattern in each for x in pattern.finditer(text) for at in sentence.span(x)}
        for each in (cues.DENIED, cues.HEDGED)
    )
    found = denied | {x for x in hedged if kept[x] != "D" or moods[x] in SUPPOSING}
    for each in cues.ALTERNATIVE.finditer(text):  # They reach as far as their mood.
        low = high = at = sentence.span(each).start
        while low and moods[low - 1] == moods[at] and kept[low] not in ("(", ";", "either"):
            low -= 1
        while high + 1 < len(kept) and moods[high + 1] == moods[at] and kept[high] not in ");":
            high += 1
        found |= {*range(low, high + 1)}
    return found
