"""The order of a double sum, the place of an extreme, and the sign under an absolute value."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ONE, add, eq, mul, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.range_laws import EXTREMES, parts_of
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    all_atoms,
    atoms,
    coefficients,
    constant_gap,
    depends,
    has_op,
)
from certiform.verify.prover.tactics.algebra import pieces
from certiform.verify.prover.tactics.induction import along
from certiform.verify.prover.tactics.sequences.grounding import quickly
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


def double_sums(goal: Goal) -> Iterator[Move]:
    for atom in (each for each in atoms(goal.f) if each.op == "sum"):
        i = goal.scope.fresh("i", "integer", goal.f)
        body = normal(substitute(atom.args[3], {atom.args[0]: i}))
        for inner in (each for each in atoms(body) if each.op == "sum"):
            parts, (_, first, last, _) = coefficients(body, inner), inner.args
            fits = not depends(last, i) or constant_gap(last, i) is not None
            if len(parts) == 2 and fits and not depends(first, i):
                run = partial(_swapped, goal, atom, i, parts[-1], inner)
                yield Move(f"the other order: in {text(atom)}", run, CLOSING)


def _swapped(goal: Goal, atom: Term, i: Term, weight: Term, inner: Term) -> Fact:
    """By induction on the outer upper end. The inner range is fixed, or ends near i."""
    scope, (index, first, last, body) = goal.scope, atom.args
    j, m = (scope.fresh(name, "integer", goal.f, i) for name in "jm")
    _, begins, ends, _ = inner.args
    term = mul(weight, substitute(inner.args[3], {inner.args[0]: j}))
    start = sub(add(j, i), ends) if depends(ends, i) else first
    turned = Term(
        "sum", j, begins, substitute(ends, {i: m}), Term("sum", i, normal(start), m, term)
    )
    before = sub(first, ONE)
    wanted = eq(Term("sum", index, first, m, body), sub(turned, substitute(turned, {m: before})))
    shown = along(scope, m, normal(before), last, wanted, 1, quickly)
    return scope.by_rewriting(goal.formula, [scope.apply(memoised.specialise(shown, last), {})])
