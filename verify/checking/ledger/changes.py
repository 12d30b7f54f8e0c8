"""How the claims differ from their ledger, and which other claims that touches."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from certiform.verify.checking.ledger.entries import Entry, Ledger
from certiform.verify.language.origin import UNREAD

MAX_REPEATS = 10
"""How many claims a change may list that another has listed. All would be n² on a chain."""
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
    abridged: bool
    """Whether `downstream` leaves out some claims, which another change lists."""

    def lines(self) -> Iterator[str]:
        yield f"{self.claim}: {self.change}"
        yield from (f"  old: {line}" for line in self.old)
        yield from (f"  new: {line}" for line in self.new)
        if self.downstream:
            yield f"  downstream: {', '.join(self.downstream)}{', ...' * self.abridged}"


def changes(recorded: Ledger, current: Ledger) -> list[Change]:
    """The order of the claims, and of a claim's hypotheses, is no change."""
    uses = defaultdict[str, set[str]](set)
    for name, entry in (*recorded.items(), *current.items()):
        uses[name].update(entry.uses)
    users = defaultdict[str, list[str]](list)
    for name in sorted(uses):
        for used in uses[name]:
            users[used].append(name)
    found = {name: [*_differences(recorded.get(name), current.get(name))] for name in sorted(uses)}
    listed = set[str]()
    reach = {
        name: _downstream(name, users, listed)
        for name in _upstream_first(uses, users)
        if found[name]
    }
    return [Change(name, *each, *reach[name]) for name in found for each in found[name]]


def followed(recorded: Ledger, current: Ledger) -> Ledger:
    """A display with no label is known by its line, which moves. This gives it its new id.

    It is the one in its file that says the same, or else the next that is left over.
    """
    old, new = (sorted(filter(_PLACE.fullmatch, ids), key=_place) for ids in (recorded, current))
    moves: dict[str, str] = {}
    for must_agree in True, False:
        free, taken = defaultdict[object, deque[str]](deque), {*moves.values()}
        for name in (each for each in new if each not in taken):
            free[_place(name)[0], must_agree and current[name]].append(name)
        for name in (each for each in old if each not in moves):
            if fitting := free[_place(name)[0], must_agree and recorded[name]]:
                moves[name] = fitting.popleft()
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
            if name == "conclusion" and not before and new.verdict == UNREAD:
                continue  # An unread link may have been recorded without its LaTeX.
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


def _upstream_first(uses: Mapping[str, set[str]], users: Mapping[str, list[str]]) -> list[str]:
    """The old and the new uses together can form a circle. Its claims come last."""
    waiting = {name: len(used & uses.keys()) for name, used in uses.items()}
    order = sorted(name for name, count in waiting.items() if not count)
    for name in order:
        for user in users[name]:
            waiting[user] -= 1
            if not waiting[user]:
                order.append(user)
    return [*order, *sorted(name for name, count in waiting.items() if count)]


def _downstream(
    claim_id: str, users: Mapping[str, list[str]], listed: set[str]
) -> tuple[tuple[str, ...], bool]:
    """What rests on it, and whether any of that is left out. It all joins the `listed`."""
    found, waiting, repeats = {claim_id}, deque([claim_id]), 0
    while waiting:
        used = waiting.popleft()
        for user in users[used]:
            if used in listed and repeats > MAX_REPEATS:
                break  # Then all of its users are listed too.
            if user not in found:
                repeats += user in listed
                if user not in listed or repeats <= MAX_REPEATS:
                    found.add(user)
                    waiting.append(user)
    listed |= found
    return tuple(sorted(found - {claim_id})), repeats > MAX_REPEATS
