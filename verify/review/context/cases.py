"""How long what a proof supposes lasts: a case, an induction hypothesis, or an "if".

Each is a condition of the lines under it. So those lines stay true, and in force, after it ends.
"""

from collections.abc import Sequence
from typing import Literal

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.formulas import unknown
from certiform.verify.review.context.moods import Mood
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence, words

Reach = Literal["if", "supposed", "case", "proof"]

_HEADER = words(r"^(?:\( )?(?:sub)?case (?:\w+ |\( \w+ \) )?(?:\) )?(?:: |\( |$)?")
_OTHERWISE = words(
    r"^(?:otherwise |else |if not |in the (?:other|opposite|remaining|second) case )"
)
_TURNS = words(
    r"^(?:(?:now|next|finally|conversely|similarly|however|but|and) (?:, )?)?(?:if |when |for [SR] |now |"  # noqa: E501
    r"next |finally |on the other hand |in the (?:\w+ )?case |it remains )"
)
_CLOSES = words(
    r"(?:both|either|all|each|any|two|three|these|every) (?:of the )?cases? |(?:combining|together) the cases |"  # noqa: E501
    r"by induction (?!hypoth|assum)|the induction (?:is|and|$)|(?:base|induct\w+) (?:case|step) "
)
_ENDS = words(
    r"contradict\w+ |absurd |impossible |complet\w+ (?:the|this) (?:\w+ )?(?:case|induction) "
)
_SETTLED = words(r"trivial\w* |nothing to |done |obvious\w* |immediate\w* |clear\w* ")
_RESUMES = words(
    r"^(?:then |in (?:this|that) case |(?:on|under|conditioned on) (?:this|that) event )"
)
_GENERAL = words(
    r"without (?:any )?loss |wlog |(?:may|can) (?:\w+ )?assume |from now on |henceforth "
)


class Cases:
    def __init__(self) -> None:
        self._open: dict[Reach, list[Node]] = {}
        self._pending: list[Node] = []
        """The condition of the sentence before, which "in this case" takes up."""
        self._latest: list[Node] = []
        self._is_header = False
        self._depth = 0

    def opening(self, sentence: Sentence, is_proof: bool) -> Mood | None:
        """Ends what the sentence ends. The heading of a case starts in the mood of supposing."""
        text, was_header = sentence.text, self._is_header
        header, is_other = _HEADER.match(text), _OTHERWISE.match(text)
        is_next_item = 0 < self._depth and (
            sentence.opens == "item" or sentence.depth < self._depth
        )
        self._is_header = bool(header) or (was_header and text[0] in "SR")
        if (
            header
            or is_next_item
            or _CLOSES.search(text)
            or (is_other and "if" not in self._open and not self._pending)
        ):
            self._close("if", "supposed", "case")
        elif is_other or _TURNS.match(text) or sentence.opens == "paragraph":
            self._close("if")
        if sentence.opens == "paragraph" and not is_proof:
            self._close("case")
        if is_other:
            only = self._latest[0] if len(self._latest) == 1 else None
            at = sentence.tokens[0]
            self._open["supposed"] = [
                Node("not", at, (only,))
                if only and only.op == "relation"
                else unknown(f"otherwise {at.offset}", at)
            ]
        elif self._pending and _RESUMES.match(text):
            self._open["if"] = self._pending
        if self._is_header and not sentence.formulas:
            self._open["case"] = (
                [unknown(sentence.said(range(len(sentence.words))), sentence.tokens[0])]
                if sentence.words[3:]
                else []
            )
            return None
        return "when" if self._is_header else None

    def conditions(
        self, reading: Reading, supposed: Sequence[Said], asserted: Sequence[Said], is_proof: bool
    ) -> list[Node]:
        """Those that hold in the sentence, whose own suppositions may last beyond it."""
        text, self._pending = reading.sentence.text, []
        own = [each.condition for each in supposed] + reading.chance
        is_lasting = any(each.mood in ("suppose", "let", "choose", "with") for each in supposed)
        leads = any(x.entry.link and all(y.at < x.at for y in supposed) for x in asserted)
        if own and (self._is_header or (is_lasting and is_proof)):
            is_general = _GENERAL.search(text) or all(each.mood == "let" for each in supposed)
            reach: Reach = "case" if self._is_header else "proof" if is_general else "supposed"
            if reach == "supposed" and all(each.mood != "suppose" for each in supposed):
                reach = "if"
            self._open[reach] = [*(self._open.get(reach, []) if reach == "proof" else []), *own]
            self._depth, self._is_header = reading.sentence.depth, False
        elif own and leads and not _SETTLED.search(text):
            self._open["if"] = own
        elif own and not _SETTLED.search(text):
            self._pending = own
        self._latest = own or self._latest
        found = [x for each in self._open.values() for x in each]
        if _ENDS.search(text):
            self._close("if", "supposed" if "supposed" in self._open else "case")
        return [*{id(each): each for each in (*found, *own)}.values()]

    def _close(self, *reaches: Reach) -> None:
        self._open = {x: y for x, y in self._open.items() if x not in reaches}
        self._depth = self._depth if "case" not in reaches else 0
