"""Adds the steps of a random process up, with the mean of a potential falling at each."""

from collections.abc import Iterator, Sequence
from functools import partial

from certiform.verify.kernel.building import ONE, ZERO, add, eq, le, mul, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.outcomes import is_random, mean
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.laws.expectation_laws import minus, nothing, square
from certiform.verify.prover.numbers.atoms import atoms, branches, depends, has_matrices
from certiform.verify.prover.squares.interpolation import Known
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.squares.setting import Row
from certiform.verify.prover.tactics.processes.hypotheses import has_chance, visible
from certiform.verify.prover.tactics.processes.one_step import OneStep
from certiform.verify.prover.tactics.processes.premises import least_of
from certiform.verify.prover.tactics.vectors.potentials import Run
from certiform.verify.prover.tactics.vectors.run_sums import Summing
from certiform.verify.prover.tactics.vectors.runs import normalised_by

SHIFTS = (0, 1), (-1, 0), (0, 0), (1, 1), (1, 2)
"""An average with linear weights has a potential (i + j)·(i + k) times a squared distance."""


def telescoping(goal: Goal) -> Iterator[Move]:
    """The means of distances and of values telescope, and each step is a goal about a few points.

    Before: Sum(E(norm(grad(f, x(t)))^2), (t, 0, n - 1)) <= 2*(f(x(0)) - fstar)/eta + n*L*eta*s^2
    After: E(norm(grad(f, x(i)))^2) <= 2*(E(f(x(i))) - E(f(x(i + 1))))/eta + L*eta*s^2
    """
    scope, term = goal.scope, goal.f
    if goal.op != "ge" or not has_matrices(term):
        return
    for fact in scope.facts:
        if found := least_of(fact):
            line = f"cases: which of its values {text(found[0])} takes"
            yield Move(line, partial(_by_cases, goal, fact, *found), CLOSING)
            return
    i = scope.fresh("i", "integer", term)
    folds = (x for x in term.subterms() if x.op in FOLDS and x.free <= term.free and has_chance(x))
    for first, last in dict.fromkeys(each.args[1:3] for each in folds):
        run = Run(i, first, last)
        if shown(scope, le(first, last)):
            for chosen in _potentials(scope, term, run):
                line = f"telescoping: add up the changes in {', '.join(map(text, chosen))}"
                yield Move(line, partial(_by_potentials, scope, term, run, chosen), CLOSING)


def _by_cases(goal: Goal, fact: Fact, name: Term, least: Term) -> Fact:
    def prove(value: Term, scope: Scope, formula: Term) -> Fact:
        equation = restated(eq(name, value), *scope.facts)
        return scope.forgetting([fact]).knowing(equation).prove(formula)

    cases = {case: partial(prove, value) for case, value in branches(least).items()}
    return goal.scope.by_cases(goal.formula, cases)


def _potentials(scope: Scope, term: Term, run: Run) -> Iterator[list[Term]]:
    """The kind that the goal starts from; both kinds; and a distance that grows with the index."""
    own = [r for r in scope.recurrences if is_random(r.head) and len(r.head.indices) == 2]
    lag = ONE if any(normal(sub(run.first, ONE)).value == r.start for r in own) else ZERO
    moving = [
        substitute(r.head, {r.counter: normal(sub(run.index, lag))}) for r in own if r.head.shape
    ]
    seen = sorted(visible(term))
    starts = {
        part for r in own for value in r.initial for part in named_values(value) if part.shape
    }
    facts = (each for each in scope.known if each.op != "forall")
    fixed = sorted(x for x in named_values(term, *facts) - starts if x.shape and not x.indices)
    distances = [
        mean(square(minus(x, u)))
        for x in moving
        for u in [each for each in fixed if each.shape == x.shape] or [nothing(x)]
    ]
    functions = dict.fromkeys(x.args[0] for x in seen if x.op in ("value", "grad"))
    values = [
        mean(Term("value", f, x))
        for f in functions
        for x in moving
        if not f.indices and f.point_shape == x.shape
    ]
    from_a_value = any(x.op == "value" and not starts.isdisjoint(x.subterms()) for x in seen)
    choices = [values if from_a_value else distances, distances + values]
    sums = (x for x in seen if x.op == "sum" and has_chance(x))
    if any(depends(a, x.args[0]) and not has_chance(a) for x in sums for a in atoms(x.args[3])):
        i = run.index
        for j, k in SHIFTS:
            choices.append([mul(add(i, number(j)), add(i, number(k)), x) for x in distances])
    yield from map(list, dict.fromkeys(tuple(each) for each in choices if each))


def _by_potentials(scope: Scope, term: Term, run: Run, chosen: list[Term]) -> Fact:
    if (share := normalised_by(term, run)) != ONE:
        scope = scope.knowing(scope.prove(Term("gt", run.total(share), ZERO)))
    summing = _OfMeans(scope, run, share)
    facts = [Known(summing.telescoped(x), f"the sum of the changes in {text(x)}") for x in chosen]
    return summing.prove(term, facts)


class _OfMeans(Summing):
    def _at_index(self, inner: Scope, share: Term) -> Fact:
        return OneStep(inner, [share], None, self._run.index).nonnegative()

    def _weights(self, inner: Scope, share: Term, rows: Sequence[Row]) -> list[Term]:
        terms = [share, *(row.term for row in rows)]
        return OneStep(inner, terms, None, self._run.index).weights(rows)[: len(rows)]
