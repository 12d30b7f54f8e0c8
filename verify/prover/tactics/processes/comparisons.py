"""The ways in, for a comparison or an equation that has means or follows from some."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from certiform.verify.kernel.building import ZERO, ge, le, neg, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES, LimitError
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws.expectation_laws import surely
from certiform.verify.prover.numbers.atoms import (
    depends,
    has_matrices,
    has_op,
    relation,
)
from certiform.verify.prover.numbers.indices import counters, is_recursive
from certiform.verify.prover.squares.gram_proof import nonnegative
from certiform.verify.prover.tactics import induction
from certiform.verify.prover.tactics.functions.extrema import characterised
from certiform.verify.prover.tactics.processes.abstraction import pointwise
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    all_clauses,
    has_chance,
    head,
    in_sight,
    is_random_name,
    said,
    visible,
)
from certiform.verify.prover.tactics.processes.linearity import averaged, mean_of, stripped
from certiform.verify.prover.tactics.processes.moments import evident_means, expanded_means
from certiform.verify.prover.tactics.processes.one_step import OneStep
from certiform.verify.prover.tactics.processes.premises import hypotheses_at
from certiform.verify.prover.tactics.processes.recurrences import recurrence_of
from certiform.verify.prover.tactics.sequences.termwise import termwise
from certiform.verify.prover.tactics.vectors.norms import readied

GIVEN_SECONDS, GUESS_SECONDS = 3.0, 0.7
"""For the tactics on sequences, where the steps are given; and for a move that may be idle."""
_AVERAGING = variable("#averaging")
"""Marks a scope that is taking the means of its hypotheses, so that its subgoals do not."""


def claimed(goal: Goal) -> Term:
    """The goal at `OUTCOME`."""
    return body_of(goal.written) if goal.written.op == "almost_surely" else goal.written


def by_extrema(goal: Goal) -> Iterator[Move]:
    """An infimum beside some means becomes a lower bound, as it does anywhere else.

    Before: E(f(x)) >= inf(f)
    After: E(f(x)) >= z, given for all u: f(u) >= z
    """
    yield from characterised(goal)


def by_given_steps(goal: Goal) -> Iterator[Move]:
    """Where a recursion between means is known, they are ordinary sequences.

    Before: E(norm(x(n))^2) <= q^n*c, given E(norm(x(t + 1))^2) <= q*E(norm(x(t))^2)
    After: a(n) <= q^n*c, given a(t + 1) <= q*a(t)
    """
    scope, formula = goal.scope, claimed(goal)
    steps = (each.formula for each in all_clauses(scope) if each.formula.op == "forall")
    if any(has_op(f, "mean") and is_recursive(*f.args[::-1]) for f in steps) and not scope.counters:
        run = partial(_as_numbers, scope, formula, True)
        yield Move("", partial(scope.briefly, run, GIVEN_SECONDS), CLOSING)


def _as_numbers(scope: Scope, formula: Term, numbers_only: bool = False) -> Fact:
    known = scope.knowing(*evident_means(scope, formula))
    return pointwise(known, formula, numbers_only)


def in_the_mean(goal: Goal) -> Iterator[Move]:
    """Performance estimation, with the means of inner products for its Gram matrix.

    Before: E(norm(x - g)^2) <= norm(x - m)^2 + s^2, given E(g) = m and E(norm(g - m)^2) <= s^2
    After: the mean of norm(x - g)^2 <= norm(x - m)^2 + norm(g - m)^2 - 2*dot(x - m, g - m)
    """
    found = relation(claimed(goal))
    if found and found.op in ("ge", "eq") and _has_means(found.f):
        facts = (each.formula for each in goal.scope.stated)
        if has_matrices(found.f) or any(has_chance(f) and has_matrices(f) for f in facts):
            line = "sum of squares: the mean of weighted inequalities is the goal"
            yield Move(line, partial(_by_squares, goal.scope, claimed(goal)), CLOSING)


def _has_means(term: Term) -> bool:
    return any(each.op in MEANS for each in in_sight(term))


def _sides(formula: Term) -> list[Term]:
    op, term = relation(formula) or ("", ZERO)
    return [term, normal(neg(term))] if op == "eq" else [term]


def _step(scope: Scope, term: Term) -> Term | None:
    """The earliest step that a random term has a mean at."""
    steps = sorted({x.args[1] for x in in_sight(term) if x.op == "conditional" and is_random(term)})
    return next((s for s in steps if all(plainly(scope, le(s, other)) for other in steps)), None)


def _by_squares(scope: Scope, formula: Term) -> Fact:
    sides = _sides(formula)
    if is_random(formula) and _step(scope, sides[0]) is None:
        raise RefusedError("no mean is taken of the whole")
    try:
        shown = [OneStep(scope, [each], _step(scope, each)).nonnegative() for each in sides]
    except LimitError as error:
        scope.state.limit = str(error)
        raise
    return surely(formula, *shown)


def by_linearity(goal: Goal) -> Iterator[Move]:
    """With each mean opened, the goal follows by linear reasoning.

    Before: Var(X + Y) = Var(X) + Var(Y), given independent(X, Y)
    After: the same in E(X), E(Y), E(X^2) and E(Y^2), with E(X*Y) = E(X)*E(Y)
    """
    if _has_means(formula := claimed(goal)):
        line = "linearity: open the means, and take out what is known"
        yield Move(line, partial(_opened, goal.scope, formula), CLOSING)


def _opened(scope: Scope, formula: Term) -> Fact:
    equations, facts = expanded_means(scope, formula)
    return surely(formula, *facts, rewriting=equations)


def by_moments(goal: Goal) -> Iterator[Move]:
    """With each mean opened, the rest is a goal about numbers or matrices: the moments.

    Before: E(X*Y) <= sqrt(E(X^2)*E(Y^2))
    After: c <= sqrt(a*b), given c^2 <= a*b
    """
    if _has_means(formula := claimed(goal)):
        run = partial(_by_moments, goal.scope, formula)
        line = "linearity: open the means, and compare the moments"
        yield Move(line, partial(goal.scope.briefly, run, 2 * GUESS_SECONDS), CLOSING)


def _by_moments(scope: Scope, formula: Term) -> Fact:
    equations, facts = expanded_means(scope, formula)
    rules = tuple(said(each) for each in equations)
    simpler = [surely(normal(said(each), rules), each, rewriting=equations) for each in facts]
    general = (f for f in all_clauses(scope) if not has_chance(f.formula))
    plain, wanted = replace(scope, stated=(*general, *simpler)), normal(formula, rules)
    if (
        (found := relation(wanted))
        and found.op == "ge"
        and has_matrices(wanted)
        and not is_random(wanted)
    ):
        with suppress(*FAILURES), np.errstate(all="ignore"):
            own = {each for each in in_sight(wanted) if each.op in MEANS}
            linear = [
                f for f in simpler if {x for x in in_sight(f.formula) if x.op in MEANS} <= own
            ]
            linear = [each for each in linear if each.formula.op != "almost_surely"]
            inner = readied(replace(scope, stated=tuple(linear), recurrences=()), found.f)
            return surely(formula, nonnegative(inner, found.f), rewriting=equations)
    return surely(formula, pointwise(plain, wanted), rewriting=equations)


def by_averaged_hypotheses(goal: Goal) -> Iterator[Move]:
    """What holds almost surely holds in the mean, which may bound a number that is not random.

    Before: c <= 0, given E(X) = 0 and almost surely X >= c
    After: the same, given E(X) >= c
    """
    scope = goal.scope
    heads = [head(each.formula) for each in all_clauses(scope)]
    bears = any(f.op == "almost_surely" and f.free & goal.f.free for f in heads)
    if bears and any(has_op(f, *MEANS) for f in heads) and _AVERAGING not in scope.asked:
        run = partial(_averaging, replace(scope, asked=scope.asked | {_AVERAGING}), goal.written)
        line = "take the mean of what holds almost surely"
        yield Move(line, partial(scope.briefly, run, 2 * GUESS_SECONDS), CLOSING)


def _averaging(scope: Scope, formula: Term) -> Fact:
    means = []
    for fact in hypotheses_at(scope, [formula])[0]:
        if fact.formula.op == "almost_surely" and said(fact).op in ("eq", "le", "lt", "ge", "gt"):
            with suppress(*FAILURES):
                means.append(mean_of(scope, fact))
    if not means:
        raise RefusedError("no almost sure comparison has a mean")
    return _by_moments(scope.knowing(*means), formula)


def by_monotonicity(goal: Goal) -> Iterator[Move]:
    """An inequality that holds at each outcome holds in the mean.

    Before: E(X) <= E(exp(X)) - 1
    After: almost surely X <= exp(X) - 1
    """
    scope, found = goal.scope, relation(claimed(goal))
    if found and found.op in ("ge", "eq"):
        step = _step(scope, found.f)
        if stripped(scope, found.f, step)[0] != found.f and (step or not is_random(found.f)):
            run = partial(_at_each_outcome, scope, claimed(goal), step)
            line = "take the mean of what holds at each outcome"
            yield Move(line, partial(scope.briefly, run, GUESS_SECONDS), CLOSING)


def _at_each_outcome(scope: Scope, formula: Term, step: Term | None) -> Fact:
    shown = []
    for term in _sides(formula):
        bare, means = stripped(scope, term, step)
        shown.append(averaged(scope, term, means, step, pointwise(scope, ge(bare))))
    return surely(formula, *shown)


def by_induction(goal: Goal) -> Iterator[Move]:
    """Induction on how far the means look along a process.

    Before: E(norm(x(n))^2) <= q^n*c
    After: E(norm(x(m + 1))^2) <= q^(m + 1)*c, given E(norm(x(m))^2) <= q^m*c
    """
    scope, seen = goal.scope, visible(goal.f)
    ends = [x.args[2] for x in seen if x.op in FOLDS and has_chance(x)]
    steps = (each.formula for each in all_clauses(scope) if each.formula.op == "forall")
    tied = {name for f in steps if is_recursive(*f.args[::-1]) for name in f.free}
    members = (x for x in seen if is_random_name(x) and x.indices[1:])
    ends += [x.indices[-1] for x in members if recurrence_of(scope, x) or x.symbol in tied]
    for n in counters(goal.f):
        if any(depends(end, n) for end in ends):
            yield from induction.moves(goal, n, weight=CLOSING)


def by_terms(goal: Goal) -> Iterator[Move]:
    """Sums of means compare as their terms do.

    Before: Sum(E(X(i))^2, (i, 1, n)) <= Sum(E(X(i)^2), (i, 1, n))
    After: E(X(i))^2 <= E(X(i)^2), given 1 <= i <= n
    """
    if goal.is_comparison:
        yield from termwise(goal)


def as_numbers(goal: Goal) -> Iterator[Move]:
    """The means are unknown numbers, and those of a sequence are a sequence.

    Before: min(E(X(t)), (t, 1, n)) <= Sum(E(X(t)), (t, 1, n))/n
    After: min(a(t), (t, 1, n)) <= Sum(a(t), (t, 1, n))/n
    """
    if has_op(goal.written, *MEANS) and goal.f.op != "almost_surely":
        yield Move("", partial(_as_numbers, goal.scope, goal.written), COMMITTING)
