"""The kind of each name in each passage, and the one symbol and size that it has in all of them."""

from bisect import bisect
from collections import ChainMap, Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, number, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.ranks import (
    MATRIX,
    NUMBER,
    ROW,
    VECTOR,
    Known,
    Rank,
    Ranks,
    declared,
    rank_of_kind,
)
from certiform.verify.review.meaning.trees import Name, Stated, Tree, UnreadError, shown

_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Kinds(NamedTuple):
    ranks: Known
    declared: Mapping[Name, Tree]
    """In the passage itself."""
    sizes: MutableMapping[Name, Tree]
    """The declaration that gives a name its sizes."""
    variant: int = 0
    """Sets the vectors and matrices of one passage apart from those of the same names elsewhere."""

    def choices(self, trees: Sequence[Tree]) -> Iterator["Kinds"]:
        """These, and then others for a formula that uses a letter otherwise than its passage.

        A vector's size may be a slip of the pen, or another than elsewhere in the paper.
        A matrix stays one, and so does whatever the passage declares.
        """
        yield self
        told = {x: shown(y.args[1]) for x, y in self.sizes.items() if not y.args[2:]}
        for usual, _ in Counter(told.values()).most_common(1) if len({*told.values()}) > 1 else ():
            yield self._replace(
                sizes={x: y for x, y in self.sizes.items() if told.get(x, usual) == usual}
            )
        sized = {name: kind for name, kind in self.declared.items() if kind.args[1:]}
        yield self._replace(sizes=sized, variant=id(self.declared))
        own = declared(trees)
        kept = {x: y for x, y in self.ranks.items() if y is MATRIX or x in self.declared}
        for elsewhere in self.ranks, {}:
            ranks = Ranks(trees, kept | _ranks(own), _numbers(self.ranks))
            ranks.gather({})
            ranks.complete(elsewhere)
            demoted = {x for x in ranks.names if self.ranks.get(x, NUMBER) is not NUMBER}
            demoted -= {x for x, rank in ranks.known.items() if rank is not NUMBER} | own.keys()
            is_mixed = any(ranks.known.get(x, NUMBER) is not NUMBER for x in ranks.names)
            if demoted.isdisjoint(_by_entries(trees, is_mixed)):
                yield Kinds(ranks.known, own, ChainMap(own, self.sizes))


def _by_entries(trees: Sequence[Tree], is_mixed: bool) -> Iterator[Name]:
    """The names that stand where a vector would mean something else than a number does."""
    for each in (x for tree in trees for x in tree.walk()):
        if each.op == "mul" and each.text:
            yield from (x.name for x in each.args)
        elif is_mixed and each.op in ("over", "pow", "call"):
            yield from each.names("norm")


def inferred(stated: Mapping[Entry, Stated]) -> dict[Passage, Kinds]:
    passages = defaultdict[Passage, list[Tree]](list)
    for entry, each_stated in stated.items():
        passages[entry.passage] += each_stated.trees
    own_kinds = {passage: declared(each) for passage, each in passages.items()}
    around: dict[Name, Tree] = {}
    found, ranks = defaultdict[Name, list[tuple[int, Rank]]](list), {}
    anywhere = {
        x: y for kinds in reversed(own_kinds.values()) for x, y in kinds.items() if y.args[1:]
    }
    numbers = {x for each in own_kinds.values() for x in _numbers(_ranks(each))}
    sizes = {}
    for at, (passage, each) in enumerate(passages.items()):
        own = own_kinds[passage]
        ranks[passage] = it = Ranks(each, _ranks(own), numbers)
        near = {name: around[name] for name in it.names if name in around}
        it.gather(_ranks(near))
        told = (anywhere, near, own)
        sizes[passage] = {x: y[x] for y in told for x in it.names if x in y and y[x].args[1:]}
        around |= own if passage.kind != "statement" else {}
        for name, rank in it.known.items():
            found[name].append((at, rank))
    for is_last in False, True:
        for at, it in enumerate(ranks.values()):
            missing = [name for name in it.names if name not in it.known]
            nearest = {x: _nearest(found[x], at) for x in missing if found[x]}
            it.complete(nearest) if is_last else it.gather(nearest)
            for name in (x for x in missing if x in it.known and not found[x]):
                found[name].append((at, it.known[name]))
    return {x: Kinds(it.known, own_kinds[x], sizes[x]) for x, it in ranks.items()}


def _nearest(found: Sequence[tuple[int, Rank]], at: int) -> Rank:
    """Of the two that surround a passage, a vector or a matrix is the safer."""
    place = bisect(found, at, key=lambda each: each[0])
    beside = [rank for _, rank in found[max(place - 1, 0) : place + 1]]
    return next((rank for rank in beside if rank is not NUMBER), NUMBER)


def _ranks(kinds: Mapping[Name, Tree]) -> dict[Name, Rank]:
    return {name: rank_of_kind(kind) or NUMBER for name, kind in kinds.items()}


def _numbers(ranks: Known) -> list[Name]:
    return [name for name, rank in ranks.items() if rank is NUMBER]


class ResizedError(Exception):
    """Two sizes have been found to be one, so a term that was being built is out of date."""


class Symbols:
    """Two things never share a symbol, and one thing keeps its symbol throughout the paper."""

    def __init__(self, uses: Iterable[tuple[Name, str]]) -> None:
        """Of the names that have one text and one space, the most used is spelt plainly."""
        counted = Counter(uses)
        ranked = sorted(counted, key=lambda use: counted[use] * (1 + bool(use[0].scripts)))
        self._favourites = {(name.text, space): name for name, space in ranked}
        self._spelt: dict[Hashable, str] = {}
        self._taken: set[tuple[str, str]] = set()
        self._sizes: dict[Hashable, Term] = {}
        self._parents: dict[Term, Term] = {}
        self._unknown: dict[Term, int] = {}
        """The sizes that the paper does not name, each with its age."""

    def spelling(self, name: Name, space: str, variant: Hashable = ()) -> str:
        """Its own text, unless another thing of this `space` of the kernel has taken that."""
        key = name, space, variant
        if key not in self._spelt:
            font = name.unbound.font.replace(" ", "_")
            choices = [name.text, f"{name.text}_{font}"]
            if self._favourites.get((name.text, space), name) != name:
                del choices[0]
            choices += (name.text + str(x).translate(_LOWERED) for x in range(2, 100))
            choices.append(f"{name.text}_{len(self._taken)}")
            self._spelt[key] = next(x for x in choices if (x, space) not in self._taken)
            self._taken.add((self._spelt[key], space))
        return self._spelt[key]

    def shape(
        self, owner: Hashable, label: str, rank: Rank, told: Sequence[Term] = ()
    ) -> tuple[Term, Term]:
        """Of the vector or matrix `owner`, which may have been `told` its sizes."""
        words = ("rows", "columns") if rank is MATRIX else ("dim",)
        sizes = told or [self.size((owner, word), f"{word}_{label}") for word in words]
        return (ONE, sizes[0]) if rank is ROW else (sizes[0], ONE if rank is VECTOR else sizes[1])

    def size(self, owner: Hashable, label: str) -> Term:
        if owner not in self._sizes:
            spelt = self.spelling(Name(label if label.isidentifier() else "dim"), "variable", owner)
            self._sizes[owner] = variable(spelt, "integer")
            self._unknown[self._sizes[owner]] = len(self._unknown)
        size = self._sizes[owner]
        while size in self._parents:
            size = self._parents[size]
        self._sizes[owner] = size
        return size

    def told(self, kind: Tree | None, rank: Rank) -> tuple[Term, ...]:
        """The sizes in a declaration, if they are plain."""
        sizes = kind.args[1:] if kind and rank_of_kind(kind) is rank else ()
        if len(sizes) != 1 + (rank is MATRIX) or any(x.text == "1" for x in sizes):
            return ()
        if not all(x.text.isdecimal() or (x.is_variable and x.name.is_whole) for x in sizes):
            return ()
        return tuple(
            variable(self.spelling(x.name, "variable"), "integer")
            if x.is_variable
            else number(int(x.text))
            for x in sizes
        )

    def unite(self, ones: Sequence[Term], others: Sequence[Term]) -> None:
        """Sizes that the paper names differently stay different, and none is ever taken for 1."""
        for one, other in (x for x in zip(ones, others, strict=True) if x[0] != x[1]):
            kept, lost = sorted((one, other), key=lambda size: self._unknown.get(size, -1))
            if kept == ONE or lost not in self._unknown:
                raise UnreadError(f"the sizes {text(one)} and {text(other)} would have to agree")
            self._parents[lost] = kept
            raise ResizedError

    def is_current(self, term: Term) -> bool:
        return not any(variable(x, y) in self._parents for x, y in term.free if y == "integer")
