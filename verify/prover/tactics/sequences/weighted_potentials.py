"""A potential whose coefficients are themselves a sequence, as in Nesterov's estimate sequences."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import MINUS_ONE, ONE, add, conjuncts, neg, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.numbers.atoms import atoms, depends, written_gap
from certiform.verify.prover.numbers.indices import indexed, range_in
from certiform.verify.prover.tactics.sequences.recursion_bounds import with_simple_bounds
from certiform.verify.prover.tactics.sequences.telescoping import (
    MAX_RANGES,
    Recursion,
    from_step,
    ranges,
)
from certiform.verify.prover.tactics.summing import telescoped


def weighted_potential(goal: Goal) -> Iterator[Move]:
    """A step that bounds such a potential by the one before is added up as it is written.

    Before: A(n)*d(n) <= r(0), given for all j: A(j + 1)*d(j + 1) + r(j + 1) <= A(j)*d(j) + r(j)
    After: the same, given A(n)*d(n) + r(n) <= A(0)*d(0) + r(0)
    """
    for fact in goal.scope.universals if goal.is_inequality else ():
        index, _, _, body = range_in(fact.formula)
        for gap in filter(None, map(written_gap, conjuncts(body))):
            potential = _potential(gap, index)
            if _is_weighted(potential) and indexed(potential) & indexed(goal.f):
                recursion = Recursion(fact, index, normal(gap))
                own = [each.args[1:3] for each in atoms(goal.f) if each.op == "sum"]
                spans = sorted(ranges(goal, recursion), key=lambda span: span not in own)
                for first, last in spans[:MAX_RANGES]:
                    run = partial(_added_up, goal, recursion, potential, first, last)
                    yield Move(f"telescoping: the potential {text(potential)}", run, CLOSING)


def _added_up(goal: Goal, recursion: Recursion, potential: Term, first: Term, last: Term) -> Fact:
    scope, (fact, index, gap) = goal.scope, recursion
    cost = normal(sub(sub(potential, substitute(potential, {index: add(index, ONE)})), gap))
    whole = telescoped(scope, index, first, last, potential, cost, partial(from_step, recursion))
    return with_simple_bounds(scope.forgetting([fact])).knowing(whole).prove(goal.written)


def _potential(gap: Term, index: Term) -> Term:
    """The summands that are also subtracted one step on."""
    parts = [each for each in _summands(gap) if depends(each, index)]
    taken = {normal(neg(each)) for each in parts}
    return add(*(x for x in parts if normal(substitute(x, {index: add(index, ONE)})) in taken))


def _summands(term: Term) -> list[Term]:
    """As written, with no product expanded."""
    if term.op == "add":
        return [part for arg in term.args for part in _summands(arg)]
    if term.op == "mul" and term.args[0] == MINUS_ONE and len(term.args) == 2:
        return [neg(part) for part in _summands(term.args[1])]
    return [term]


def _is_weighted(potential: Term) -> bool:
    """Whether members of two sequences are multiplied in it."""
    factors = ({indexed(atom) for atom, _ in each if indexed(atom)} for each in expanded(potential))
    return any(len(each) > 1 for each in factors)
