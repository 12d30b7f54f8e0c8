"""How the claims differ from their ledger, and which other claims that touches."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from certiform.verify.checking.ledger.entries import Entry, Ledger

_LISTS = {
    "variables": "its variables changed",
    "definitions": "a definition changed",
    "hypotheses": "its hypotheses changed",
    "conclusion": "its conclusion changed",
    "uses": "what it rests on changed",
}
_PLACE = re.compile(r"(.*\.(?:tex|ltx)):([0-9]+)(?:\.([0-9]+))?", re.IGNORECASE)


@dataclass(frozen=True)
class Change:
    claim: str
    change: str
    old: tuple[str, ...]
    new: tuple[str, ...]
    downstream: tuple[str, ...]
    """The claims that rest on this one, directly or not."""

    def lines(self) -> Iterator[str]:
        yield f"{self.claim}: {self.change}"
        yield from (f"  old: {line}" for line in self.old)
        yield from (f"  new: {line}" for line in self.new)
        if self.downstream:
            yield f"  downstream: {', '.join(self.downstream)}"


def changes(recorded: Ledger, current: Ledger) -> list[Change]:
    """The order of the claims, and of a claim's hypotheses, is no change."""
    return [
        Change(claim_id, *difference, _downstream(claim_id, recorded, current))
        for claim_id in sorted({*recorded, *current})
        for difference in _differences(recorded.get(claim_id), current.get(claim_id))
    ]


def followed(recorded: Ledger, current: Ledger) -> Ledger:
    """A display with no label is known by its line, which moves. This gives it its new id.

    It is the one in its file that says the same, or else the next that is left over.
    """
    old, new = (sorted(filter(_PLACE.fullmatch, ids), key=_place) for ids in (recorded, current))
    moves: dict[str, str] = {}
    for must_agree in True, False:
        for name in (each for each in old if each not in moves):
            file, *_ = _place(name)
            fitting = (x for x in new if not must_agree or current[x] == recorded[name])
            if found := next((x for x in fitting if x.startswith(f"{file}:")), None):
                moves[name] = found
                new.remove(found)
    taken = {*moves.values()}
    return {
        moves.get(name, f"{name} (before)" if name in taken else name): entry
        for name, entry in recorded.items()
    }


def _place(claim_id: str) -> tuple[str, int, int]:
    found = _PLACE.fullmatch(claim_id)
    return (found[1], int(found[2]), int(found[3] or 0)) if found else (claim_id, 0, 0)


def _differences(
    old: Entry | None, new: Entry | None
) -> Iterator[tuple[str, tuple[str, ...], tuple[str, ...]]]:
    if old and not new:
        what = "expected refutation" if old.expected == "refuted" else "claim"
        yield f"this {what} disappeared", old.conclusion, ()
    elif new and not old:
        yield "it is not in the ledger", (), new.conclusion
    elif old and new:
        for name, change in _LISTS.items():
            before, after = getattr(old, name), getattr(new, name)
            gone = tuple(line for line in before if line not in after)
            added = tuple(line for line in after if line not in before)
            if name == "hypotheses" and bool(gone) != bool(added):
                change = f"a hypothesis was {'added' if added else 'dropped'}"
            if gone or added:
                yield change, gone, added
        if old.verdict != new.verdict:
            yield "its verdict moved", (old.verdict,), (new.verdict,)
        if old.expected != new.expected:
            yield "its expected verdict changed", (old.expected,), (new.expected,)


def _downstream(claim_id: str, *ledgers: Ledger) -> tuple[str, ...]:
    found, waiting = set[str](), [claim_id]
    while waiting:
        used = waiting.pop()
        users = {name for ledger in ledgers for name, each in ledger.items() if used in each.uses}
        waiting += users - found
        found |= users
    return tuple(sorted(found - {claim_id}))
