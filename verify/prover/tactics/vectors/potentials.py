"""Quantities along a run of a method whose changes may add up to a goal."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import ONE, ZERO, add, conjuncts, mul, number, sub, variable
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS, SIGNS
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.numbers.atoms import (
    coefficients,
    constant_gap,
    depends,
    has_matrices,
    has_op,
    is_power,
    replaced,
)
from certiform.verify.prover.numbers.words import matrix_sub, zeros
from certiform.verify.prover.squares.interpolation import is_anchor


@dataclass(frozen=True)
class Run:
    """An arbitrary index in a range."""

    index: Term
    first: Term
    last: Term

    def at(self, term: Term, place: Term) -> Term:
        return substitute(term, {self.index: place})

    def total(self, body: Term) -> Term:
        return Term("sum", self.index, self.first, self.last, body)


def given(scope: Scope, index: Term) -> Iterator[Term]:
    """From each "for all" that compares a step with the next: what it has at both, as written."""
    for fact in scope.universals:
        j, body = fact.formula.args
        for part in conjuncts(body.args[1] if body.op == "implies" else body):
            if part.op in SIGNS and has_matrices(part):
                found = _repeated(substitute(sub(*part.args), {j: index}), index)
                yield from {found} - {ZERO}


def _repeated(gap: Term, index: Term) -> Term:
    names = {leaf: variable(f"#{at}") for at, leaf in enumerate(dict.fromkeys(_leaves(gap)))}
    linear, seen = replaced(gap, names), {normal(leaf) for leaf in names}
    parts = []
    for leaf, name in names.items():
        if depends(leaf, index) and normal(substitute(leaf, {index: sub(index, ONE)})) in seen:
            same = (x for x in names if x.op == leaf.op == "value" and x.args[0] == leaf.args[0])
            floor = next((each for each in same if is_anchor(each.args[1])), ZERO)
            parts += [mul(slope, sub(leaf, floor)) for slope in coefficients(linear, name)[1:2]]
    potential = add(*parts)
    ahead = (constant_gap(each.indices[-1], index) for each in _members(potential))
    shift = max((each for each in ahead if each is not None), default=0)
    return substitute(potential, {index: sub(index, number(shift))})


def _leaves(term: Term) -> Iterator[Term]:
    if any(arg.shape for arg in term.args):
        yield term
    else:
        for arg in term.args:
            yield from _leaves(arg)


def _members(term: Term) -> list[Term]:
    return sorted(each for each in named_values(term) if each.shape and each.indices)


def simple(scope: Scope, goal: Term, index: Term) -> tuple[list[Term], list[Term]]:
    """The squared distances, and the gaps in value, from each iterate to each fixed vector."""
    moving = {r.head.symbol: r.head for r in scope.recurrences if r.head.shape}
    for fact in scope.universals:
        for equation in (each for each in fact.formula.subterms() if each.op == "matrix_eq"):
            moving |= {
                each.symbol: each for each in equation.args[:1] if each.indices and each.symbol
            }
    runs = [
        head.with_args(*head.sizes, index) for head in moving.values() if len(head.indices) == 1
    ]
    facts = [formula for formula in scope.known if formula.op != "forall"]
    starts = {part for r in scope.recurrences for value in r.initial for part in value.subterms()}
    fixed = sorted(x for x in named_values(goal, *facts) - starts if x.shape and not x.indices)
    distances = [
        Term("norm2", matrix_sub(x, u))
        for x in runs
        for u in [each for each in fixed if each.shape == x.shape] or [zeros(x)]
    ]
    values = sorted({each for f in (goal, *facts) for each in f.subterms() if each.op == "value"})
    gaps = []
    for function, x in product(dict.fromkeys(each.args[0] for each in values), runs):
        floors = [each for each in values if each.args[0] == function and is_anchor(each.args[1])]
        gaps += [sub(Term("value", function, x), floor) for floor in floors or [ZERO]]
    return distances, gaps


def own(goal: Term, end: Term, index: Term) -> list[Term]:
    """What the goal says of the members at the `end`, as a quantity at any index."""

    def is_late(atom: Term) -> bool:
        if not has_matrices(atom):
            return not depends(atom, end)
        return not has_op(atom, *BINDERS) and all(depends(each, end) for each in _members(atom))

    found = {
        monomial: coefficient
        for monomial, coefficient in expanded(goal).items()
        if all(is_late(atom) for atom, _ in monomial)
    }
    late = poly.to_term(found)
    return [substitute(late, {end: index})] if depends(late, end) else []


def is_rate(atom: Term, counter: Term) -> bool:
    """Whether an atom is like q^n or exp(−n·a)."""
    is_exponential = atom.op == "exp" or (is_power(atom) and not depends(atom.args[0], counter))
    return is_exponential and depends(atom, counter)


def rates(goal: Term, counter: Term) -> list[Term]:
    """The products of such atoms that multiply vectors in a goal."""
    found = (
        poly.to_term({rate: Fraction(1)})
        for monomial in expanded(goal)
        if (rate := tuple(factor for factor in monomial if is_rate(factor[0], counter)))
    )
    return list(dict.fromkeys(found))
