"""Which formulas of a statement its words assume. When in doubt, a formula is not assumed."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

Formula = TypeVar("Formula")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LASTING = _words("let suppose assume fix consider")
"""What these introduce holds in the sentences that follow, too."""
_ASSUMING = _LASTING | _words("for if when whenever where given with provided assuming")
_CONCLUDING = _words(
    "$$ then hence thus therefore have has implies so holds hold follows get obtain satisfies "
    "converges moreover furthermore"
)
_SPOILING = _words(
    "equality equal tight attained only iff unless except even otherwise not no never neither "
    "nor cannot fails false without there exist exists some probability example instance "
    "particular either or respectively resp"
)
"""What follows one of these, up to the conclusion, is no hypothesis of the whole statement."""
_RETROACTIVE = _words("or only fails false not respectively resp")
"""These put in doubt what precedes them in their clause, too."""
_CONTRASTING = _words("otherwise else conversely instead whereas while")


class Hypotheses(NamedTuple, Generic[Formula]):
    lasting: list[Formula]
    of_sentence: list[tuple[int, list[Formula]]]
    """How many of the lasting ones hold in it, and its own."""
    of_proof: list[Formula]
    """Those that all of the statement's conclusions rest on."""


def hypotheses(sentences: Sequence[Sequence[str | Formula]]) -> Hypotheses[Formula]:
    lasting: list[Formula] = []
    of_sentence: list[tuple[int, list[Formula]]] = []
    concluding: list[tuple[int, list[Formula]]] = []
    has_cases = False
    for parts in sentences:
        words = [each for each in parts if isinstance(each, str)]
        own, concludes = _assumed(parts)
        has_cases |= bool(concluding and (_LASTING | _CONTRASTING).intersection(words))
        is_split = words.count("if") > 1 or words.count("$$") > 1
        if concludes and (is_split or ";" in words or _CONTRASTING.intersection(words)):
            # Each clause may have conditions of its own.
            own, _ = _assumed(parts[: _first_clause(parts)])
        of_sentence.append((0 if has_cases else len(lasting), own))
        if concludes:
            concluding.append(of_sentence[-1])
        elif _LASTING.intersection(words) and not has_cases:
            lasting += own
    count, own = concluding[0] if concluding else (len(lasting), [])
    is_shared = not has_cases and not concluding[1:]
    return Hypotheses(lasting, of_sentence, [] if has_cases else lasting[:count] + own * is_shared)


def _first_clause(parts: Sequence[str | Formula]) -> int:
    """The length of the opening "Let ...", which all the clauses share."""
    ends = (at for at, x in enumerate(parts) if x in (";", "if", r"\item") or x in _CONCLUDING)
    return next(ends, 0) if parts[0] in _LASTING else 0


def _assumed(parts: Sequence[str | Formula]) -> tuple[list[Formula], bool]:
    """The hypotheses of a sentence, and whether it also concludes something."""
    found: list[Formula] = []
    clause: list[Formula] = []
    opening, concludes, is_spoilt = "", False, False
    before_comma: int | None = None
    last_display = max((at for at, part in enumerate(parts) if part == "$$"), default=0)
    for at, part in enumerate(parts):
        if not isinstance(part, str):
            clause += [part] if opening and not is_spoilt else []
            concludes = concludes or not opening
        elif part in _CONCLUDING and not (opening in _LASTING and part in ("has", "satisfies")):
            found += clause[:before_comma] if part in ("holds", "hold") else clause
            clause, opening, before_comma = [], "", None
            is_spoilt = is_spoilt and part not in ("then", "$$")
            concludes = concludes or part not in ("moreover", "furthermore")
        elif part in _SPOILING:
            clause, is_spoilt = [] if part in _RETROACTIVE else clause, True
        elif part in _ASSUMING and not opening:
            opening = part
            # In "Then A for B, and [display]", B is a condition of A alone.
            is_spoilt |= concludes and at < last_display and not isinstance(parts[at - 1], str)
        elif part == "," and opening and opening not in _LASTING and not concludes:
            before_comma = len(clause) if before_comma is None else before_comma
    if concludes and opening == "with":  # "Then A, with B" claims B too.
        clause = []
    # In "If A, B." the conclusion is not announced.
    return found + clause[:before_comma], concludes or before_comma is not None
