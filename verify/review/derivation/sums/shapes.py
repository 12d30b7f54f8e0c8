"""Looks at terms as the paper wrote them, since the normal form takes a squared norm apart."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, ZERO, add, between, mul, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.outcomes import body_of, is_random, mean
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import constant_gap, depends, has_op, written_gap
from certiform.verify.prover.numbers.indices import places

_UNKNOWN = "function", "matrix", "map", "opaque", "opaque_matrix", "random_integer"


class Span(NamedTuple):
    first: Term
    last: Term

    @property
    def length(self) -> Term:
        return normal(add(sub(self.last, self.first), ONE))

    def holds(self, index: Term) -> Term:
        return between(self.first, index, self.last)

    def total(self, index: Term, body: Term) -> Term:
        return Term("matrix_sum" if body.shape else "sum", index, *self, body)


def span_of(fold: Term) -> Span:
    return Span(normal(fold.args[1]), normal(fold.args[2]))


def member(fold: Term, index: Term) -> Term:
    """The body of a sum, or of the like, at an index."""
    return put(fold.args[3], fold.args[0], index)


def put(term: Term, index: Term, value: Term) -> Term:
    """The term at a value of an index, with k + 1 - 1 written as k."""
    return _with_plain_indices(substitute(term, {index: value}))


@lru_cache(maxsize=20_000)
def _with_plain_indices(term: Term) -> Term:
    if term.sort == "integer" and term.op == "add":
        return normal(term)
    return term if term.op == "zeros" else term.with_args(*map(_with_plain_indices, term.args))


def excess(goal: Term) -> tuple[str, Term] | None:
    """A comparison of numbers as `term` ≥ 0, > 0 or = 0."""
    if goal.op == "eq":
        return "eq", sub(*goal.args)
    gap = written_gap(goal)
    return ("gt" if goal.op in ("gt", "lt") else "ge", gap) if gap else None


def is_unknown(term: Term) -> bool:
    """Whether it is more than a formula in the parameters and the indices."""
    return has_op(term, *_UNKNOWN)


@lru_cache(maxsize=20_000)
def names(term: Term) -> frozenset[str]:
    """Of its sequences, vectors, functions and opaque terms."""
    return frozenset(part.value for part in term.subterms() if part.op in _UNKNOWN)


@lru_cache(maxsize=20_000)
def closed_parts(term: Term) -> tuple[Term, ...]:
    """The subterms that use no variable bound inside the term, parents first."""
    inner = (part for arg in term.args for part in closed_parts(arg))
    bound = term.args[0].symbol if term.op in BINDERS else None
    return tuple(dict.fromkeys((term, *(part for part in inner if bound not in part.free))))


def parts_with(term: Term, *ops: str) -> list[Term]:
    return [part for part in closed_parts(term) if part.op in ops] if has_op(term, *ops) else []


def outermost(term: Term) -> set[Term]:
    """The parts that are under no binder, and in the point of no function."""
    inner = () if term.op in (*BINDERS, "value", "grad") else map(outermost, term.args)
    return {term}.union(*inner)


def exchanged(term: Term, table: Mapping[Term, Term]) -> Term:
    """With other terms for some of its closed parts."""
    if term in table:
        return table[term]
    if term.op in BINDERS:
        table = {old: new for old, new in table.items() if term.args[0].symbol not in old.free}
    return term.with_args(*(exchanged(arg, table) for arg in term.args)) if table else term


def linear_in(term: Term, is_wanted: Callable[[Term], object]) -> tuple[Term, dict[Term, Term]]:
    """A number as a rest, plus each wanted term times its coefficient."""
    if term.op == "add":
        rests, found = [], dict[Term, Term]()
        for rest, parts in (linear_in(arg, is_wanted) for arg in term.args):
            rests += [rest] * (rest != ZERO)
            found |= {x: add(found[x], c) if x in found else c for x, c in parts.items()}
        return add(*rests), found
    if term.op != "mul":
        return (ZERO, {term: ONE}) if is_wanted(term) else (term, {})
    for at in reversed(range(len(term.args))):
        others = term.args[:at] + term.args[at + 1 :]
        rest, parts = linear_in(term.args[at], is_wanted)
        if parts:
            scaled = {x: mul(*others, *[c] * (c != ONE)) for x, c in parts.items()}
            return ZERO if rest == ZERO else mul(*others, rest), scaled
    return term, {}


def linear_sums(goal: Term) -> dict[Term, Term]:
    """The sums that a comparison adds, each with its coefficient."""
    found = excess(goal)
    return linear_in(found[1], lambda x: x.op == "sum")[1] if found else {}


def unscaled(term: Term, index: Term | None = None) -> tuple[Term, Term]:
    """The factor of a vector or of a sum, as far as it is free of the index; and the rest."""
    if term.op == "scale" and not (index and depends(term.args[0], index)):
        factor, rest = unscaled(term.args[1], index)
        return term.args[0] if factor == ONE else mul(term.args[0], factor), rest
    if term.op == "mul":
        rest, sums = linear_in(term, lambda x: x.op == "sum")
        if rest == ZERO and len(sums) == 1:
            [(total, factor)] = sums.items()
            return factor, total
    return ONE, term


def summands(term: Term) -> Iterator[Term]:
    """The terms of a number, with its brackets around unknowns multiplied out."""
    rest, parts = linear_in(term, is_unknown)
    yield from (mul(coefficient, atom) for atom, coefficient in parts.items())
    yield from _spread(rest)


def _spread(term: Term) -> list[Term]:
    if term.op == "add":
        return [part for arg in term.args for part in _spread(arg)]
    if term.op == "mul":
        return [mul(*term.args[:-1], part) for part in _spread(term.args[-1])]
    return [term] * (term != ZERO)


@lru_cache(maxsize=20_000)
def averaged(term: Term) -> Term:
    """The mean of a number, by linearity and the tower property. It is only a guess."""
    if term.op in ("mean", "conditional"):
        return averaged(body_of(term.args[0]))
    if term.op == "sum":
        return term.with_args(*term.args[:3], averaged(term.args[3]))
    if term.op == "add" or (term.op == "mul" and sum(map(is_random, term.args)) <= 1):
        return term.with_args(*map(averaged, term.args))
    return mean(term) if is_random(term) else term


def inside_mean(atom: Term) -> Term:
    return body_of(atom.args[0]) if atom.op == "mean" else atom


def at_index(term: Term, place: Term, index: Term, reach: int = 0) -> Term:
    """With an index for a place, wherever a sequence or a power looks within reach of it."""

    def moved(other: Term) -> Term:
        gap = constant_gap(other, place) if other.sort == "integer" else None
        return other if gap is None or abs(gap) > reach else normal(add(index, number(gap)))

    if term.op in ("function", "matrix", "map"):
        return term.with_args(*term.sizes, *map(moved, term.indices))
    args = [at_index(arg, place, index, reach) for arg in term.args]
    ends = {"opaque": range(len(args)), "pow": [1], "sum": [2], "product": [2]}.get(term.op, ())
    return term.with_args(
        *(moved(x) if at in ends and place.free else x for at, x in enumerate(args))
    )


def steps_of(term: Term, of_ranges: bool = True) -> list[Term]:
    """The integers at which a term looks at its sequences, and perhaps where its ranges end."""
    found = (x.at for x in places(term) if of_ranges or x.family[0] not in FOLDS)
    return sorted({x for x in found if x.sort == "integer"})
