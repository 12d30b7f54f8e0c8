"""The order of a double sum, the place of an extreme, and the sign under an absolute value."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import eq
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.range_laws import EXTREMES, parts_of
from certiform.verify.prover.numbers.atoms import PIECEWISE, all_atoms, has_op
from certiform.verify.prover.tactics.algebra import pieces
from certiform.verify.prover.tactics.summing import by_terms


def extremes(goal: Goal) -> Iterator[Move]:
    if found := [atom for atom in all_atoms(goal.f) if atom.op in EXTREMES]:
        description = f"the index of an extreme: {text(found[0])}"
        yield Move(description, partial(_attained, found, goal.scope, goal.formula), CLOSING)


def _attained(found: list[Term], scope: Scope, formula: Term) -> Fact:
    """If the formula failed, no term could be the extreme."""
    if not found:
        return scope.prove(formula)
    (extreme, *others), denial = found, Term("not", formula)

    def differs(inner: Scope, apart: Term) -> Fact:
        same = eq(*apart.args)
        shown = memoised.discharge(same, _attained(others, inner.assuming(same), formula))
        return restated(apart, shown, memoised.assume(denial))

    absurd = by_terms(scope, range_laws.attained(extreme.op), parts_of(extreme), differs)
    return restated(formula, memoised.discharge(denial, absurd))


def cases(goal: Goal) -> Iterator[Move]:
    """On an absolute value or the like that holds a sum."""
    found = [atom for atom in all_atoms(goal.f) if atom.op in PIECEWISE]
    if any(has_op(atom, "sum") for atom in found):
        yield from (move._replace(weight=CLOSING) for move in pieces.pieces(goal))
