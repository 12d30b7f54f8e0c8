"""The indices at which a formula looks at its sequences, and what is plain about them."""

from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel.building import conjuncts, mul, number, range_of, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.numbers.atoms import coefficients, depends, relation, variables


class Place(NamedTuple):
    """An index of a sequence, or the upper end of a sum or the like."""

    family: tuple[object, object]
    """A symbol and a position among its indices; or an operator and the sequences in its body."""
    at: Term


class Pattern(NamedTuple):
    """A place whose index is `sign` times a variable, plus `offset`."""

    family: tuple[object, object]
    sign: int
    offset: Term


class Range(NamedTuple):
    """A "for all" over the integers from `first` to `last`. A missing end is no limit."""

    counter: Term
    first: Term | None
    last: Term | None
    body: Term


@lru_cache(maxsize=50_000)
def places(term: Term) -> frozenset[Place]:
    """Those that use no bound variable."""
    inner = frozenset[Place]().union(*map(places, term.args))
    if term.op in BINDERS:
        inner = frozenset(each for each in inner if not depends(each.at, term.args[0]))
    if term.op in FOLDS:
        return inner | {Place((term.op, indexed(term.args[3])), normal(term.args[2]))}
    own = enumerate(term.indices if term.symbol else ())
    return inner.union(Place((term.symbol, at), normal(index)) for at, index in own)


@lru_cache(maxsize=50_000)
def indexed(term: Term) -> frozenset[Symbol]:
    """The sequences that a term uses, of numbers or of matrices."""
    own = [term.symbol] if term.symbol and term.indices else []
    return frozenset(own).union(*map(indexed, term.args))


@lru_cache(maxsize=20_000)
def patterns(term: Term, index: Term) -> frozenset[Pattern]:
    found = set()
    for family, at in places(term):
        offset, *slope = coefficients(at, index)
        if [each.value for each in slope] in ([1], [-1]) and not depends(offset, index):
            found.add(Pattern(family, int(slope[0].value), offset))
    return frozenset(found)


def shifts(term: Term, index: Term) -> list[int]:
    """In order, each number k for which a term looks at `index` + k."""
    found = (each.offset for each in patterns(term, index) if each.sign == 1)
    return sorted({int(offset.value) for offset in found if offset.op == "number"})


def is_recursive(term: Term, index: Term) -> bool:
    """Whether it ties a sequence's value to others of its values."""
    own = patterns(term, index)
    families = [each.family for each in own]
    summed = (indexed(each) for each in term.subterms() if each.op in FOLDS)
    again = any((symbol, 0) in families for symbols in summed for symbol in symbols)
    return again or len(shifts(term, index)) > 1 or len(set(families)) < len(families)


@lru_cache(maxsize=5_000)
def range_in(formula: Term) -> Range:
    """The range of a "for all", as far as its condition is made of bounds on the index."""
    index, body = formula.args
    if found := range_of(formula):
        return Range(index, *found)
    ends: dict[int, Term] = {}
    for part in conjuncts(body.args[0]) if body.op == "implies" else ():
        op, f = relation(part) or ("", part)
        offset, *slope = coefficients(f, index) if op in ("ge", "gt") else [f]
        side = int(slope[0].value) if [each.value for each in slope] in ([1], [-1]) else 0
        if not side or side in ends or offset.sort != "integer" or depends(offset, index):
            return Range(index, None, None, body)
        least = sub(number(1 if op == "gt" else 0), offset)
        ends[side] = normal(mul(number(side), least))
    return Range(index, ends.get(1), ends.get(-1), body.args[1] if ends else body)


def counters(term: Term) -> list[Term]:
    """The integers that say how far a term looks along its sequences, sums and products."""
    term = normal(term)
    sizes = {x for each in term.subterms() for size in each.shape for x in variables(size)}
    whole = (n for n in variables(term) if n.sort == "integer" and n not in sizes)
    return [n for n in whole if any(depends(place.at, n) for place in places(term))]
