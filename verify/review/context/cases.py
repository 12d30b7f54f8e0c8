"""How long what a proof supposes lasts: a case, an induction hypothesis, or an "if".

Each is a condition of the lines under it. So those lines stay true, and in force, after it ends.
"""

from collections.abc import Sequence
from typing import Literal

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.cues import EVENT
from certiform.verify.review.context.formulas import has_mean, unknown
from certiform.verify.review.context.induction import UNSTATED
from certiform.verify.review.context.moods import Mood
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence, words

Reach = Literal["if", "supposed", "case", "proof"]
"""An "if" ends at the argument's next turn, and a supposition at the next one or with its case."""

_HEADER = words(r"^(?:\( )?(?:sub)?case ")
_OTHERWISE = words("^(?:otherwise |else |if not |in the (?:other|opposite|remaining) case )")
_TURNS = words(
    "^(?:(?:conversely|similarly|however|but|and) (?:, )?)?"
    r"(?:if |when |for [SR] |now |next |finally |on the other hand |in the (?:\w+ )?case )",
    "^it remains ",
)
_CLOSES = words(
    r"(?:both|either|all|each|any|two|three|these|every|combin\w+) (?:of )?(?:the )?cases? ",
    "general case |^in general ",
    r"by induction (?!hypoth|assum)|the induction (?:is|and|$)|(?:base|induct\w+) (?:case|step) ",
)
_ENDS = words(
    r"(?<!for )(?<!of )(?<!by )(?<!for a )(?<!to )contradict\w+ |absurd |impossible ",
    r"complet\w+ th[ei]s? (?:\w+ )?(?:case|induction) ",
)
_SETTLED = words(r"trivial\w* |nothing to |done |obvious\w* |immediate\w* |clear\w* ")
_RESUMES = words("^(?:then |in th(?:is|at) case |(?:on|under|conditioned on) th(?:is|at) event )")
_GENERAL = words(r"without (?:any )?loss |wlog |(?:may|can) (?:\w+ )?assume |from now on ")


class Cases:
    def __init__(self, is_proof: bool) -> None:
        self._is_proof = is_proof
        self._open: dict[Reach, list[Node]] = {}
        self._pending: list[Node] = []
        """The conditions of the sentence before, which "in this case" takes up."""
        self._latest: list[Node] = []
        """Those that an "otherwise" denies."""
        self._events: set[Node] = set()
        """The conditions that hold at some outcomes only."""
        self._is_header = False
        self._depth = 0
        """Of the list in whose item the latest supposition stands."""

    @property
    def is_supposing(self) -> bool:
        return "supposed" in self._open

    def opening(self, sentence: Sentence) -> Mood | None:
        """Ends what the sentence ends. It gives the mood in which the heading of a case starts."""
        is_header, is_other = sentence.has(_HEADER), sentence.has(_OTHERWISE)
        is_next_item = self._depth and (sentence.opens == "item" or sentence.depth < self._depth)
        is_paragraph = sentence.opens == "paragraph"
        is_closed = _CLOSES.search(sentence.text.partition("D ")[0])
        if is_header or is_next_item or is_closed or (is_paragraph and not self._is_proof):
            self._close("if", "supposed", "case")
        elif is_other or is_paragraph or sentence.has(_TURNS):
            self._close("if")
        if is_other:
            self._open["supposed"] = [self._denial(sentence)]
        elif self._pending and sentence.has(_RESUMES):
            self._open["if"] = self._pending
        self._is_header = is_header or (self._is_header and sentence.text[:1] in "SR")
        return "when" if self._is_header and (sentence.formulas or sentence.words[3:]) else None

    def _denial(self, sentence: Sentence) -> Node:
        at = sentence.tokens[0]
        if len(self._latest) == 1 and self._latest[0].op == "relation":
            self._open = {x: y for x, y in self._open.items() if y != self._latest}
            return Node("not", at, (self._latest[0],))
        return unknown(f"the other case, at line {at.line}", at)

    def conditions(
        self, reading: Reading, supposed: Sequence[Said], claims: Sequence[Said]
    ) -> list[Node]:
        """Those that hold in the sentence, whose own suppositions may last beyond it."""
        sentence, own = reading.sentence, [*(x.condition for x in supposed), *reading.chance]
        own += reading.partly
        self._events.update(own if sentence.has(EVENT) else reading.chance)
        reach = self._reach(reading, supposed, claims) if own else None
        self._pending = own if not (reach or sentence.has(_SETTLED)) else []
        if reach:
            self._open[reach] = [*(self._open.get(reach, []) if reach == "proof" else []), *own]
            self._depth, self._is_header = sentence.depth, False
        self._latest = own or self._latest
        found = [*dict.fromkeys([*(x for each in self._open.values() for x in each), *own])]
        if sentence.has(_ENDS) or _CLOSES.search(sentence.text.partition("D ")[2]):
            self._close("if", "supposed" if "supposed" in self._open else "case")
        return found

    def lasting(self, conditions: Sequence[Node], said: Said, reading: Reading) -> list[Node]:
        """A mean is over all outcomes, so an event of an earlier sentence is no condition of it."""
        is_apart = has_mean(said.entry.formula) and not reading.chance
        return [each for each in conditions if not (is_apart and each in self._events)]

    def _reach(
        self, reading: Reading, supposed: Sequence[Said], claims: Sequence[Said]
    ) -> Reach | None:
        moods = {each.mood for each in supposed}
        if self._is_header:
            return "case"
        if self._is_proof and (moods == {"let"} or reading.sentence.has(_GENERAL)):
            return "proof"
        if self._is_proof and "suppose" in moods:
            is_vague = all(x.is_unknown and UNSTATED not in x.condition.text for x in supposed)
            return "if" if is_vague else "supposed"
        leads = any(x.entry.link and all(y.at < x.at for y in supposed) for x in claims)
        is_choice = self._is_proof and moods & {"choose", "with"}
        return "if" if (leads or is_choice) and not reading.sentence.has(_SETTLED) else None

    def _close(self, *reaches: Reach) -> None:
        self._open = {x: y for x, y in self._open.items() if x not in reaches}
        self._depth = 0 if "case" in reaches else self._depth
