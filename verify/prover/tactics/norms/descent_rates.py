"""The descent lemma at every step of a method, for the tactics that add steps up."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel.building import ONE, add, all_of, div, dual, ge, le, mul, number, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import less, norm_in
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.spectral_laws import ratio
from certiform.verify.prover.tactics.norms import duality
from certiform.verify.prover.tactics.norms.decomposition import as_multiple
from certiform.verify.prover.tactics.norms.lengths import directed
from certiform.verify.prover.tactics.norms.smoothness import Smooth, smooth_functions

_TWO = number(2)


def at_every_step(goal: Goal) -> Iterator[Move]:
    """A method that steps along a steepest direction descends by the dual norm of its gradient.

    Before: Sum(norm(grad(f, x(t)), nuc), (t, 0, n - 1)) <= ..., for x(t + 1) = x(t) - eta*polar(g)
    After: the same, given for all t: f(x(t + 1)) <= f(x(t)) - eta*norm(g, nuc) + L*eta^2/2
    """
    scope = goal.scope
    for recurrence in scope.recurrences:
        head = recurrence.head
        if not head.shape or len(head.indices) != 1 or head.symbol not in goal.f.free:
            continue
        for smooth in smooth_functions(scope):
            is_fit = smooth.function.point_shape == head.shape and not smooth.function.indices
            if is_fit and (step := _one_step(smooth, recurrence)):
                run = partial(_knowing_it, goal, recurrence, step)
                yield Move("the descent lemma at each step", run, CLOSING)


def _one_step(smooth: Smooth, recurrence: Recurrence) -> Term | None:
    """With a direction that is not the gradient's own, their distance costs twice its norm."""
    here, slope = recurrence.head, smooth.grad(recurrence.head)
    weight, word = as_multiple(less(recurrence.step, here)) or (ONE, here)
    if (found := directed(word)) is None:
        return None
    aim, norm = found
    if (stretch := ONE if norm == smooth.norm else ratio(smooth.norm, norm, here.shape)) is None:
        return None
    gain = norm_in(slope, dual(norm))
    change = [mul(weight, gain), div(mul(smooth.bound, stretch, power(weight, 2)), _TWO)]
    if normal(aim) != normal(slope):
        change.append(mul(number(-2), weight, norm_in(less(slope, aim), dual(norm))))
    later = substitute(here, {recurrence.counter: add(recurrence.counter, ONE)})
    return all_of(le(smooth.value(later), add(smooth.value(here), *change)), ge(gain))


def _knowing_it(goal: Goal, recurrence: Recurrence, step: Term) -> Fact:
    scope = goal.scope
    t = scope.fresh("t", "integer", goal.f, step)
    begun = ge(t, number(recurrence.start + len(recurrence.initial) - 1))
    inner, wanted = scope.assuming(begun), substitute(step, {recurrence.counter: t})
    shown = (memoised.discharge(begun, duality.prove(inner, each)) for each in wanted.args)
    steps = [memoised.generalise(t, each) for each in shown]
    return _as_free(scope, recurrence).knowing(*steps).prove(goal.written)


def _as_free(scope: Scope, recurrence: Recurrence) -> Scope:
    """Where only the descent lemma is known of the method and of its function."""
    others = (each for each in scope.recurrences if each != recurrence)
    classes = (each.membership for each in smooth_functions(scope))
    signs = [
        each.lipschitz(*[Term("zeros", *each.function.point_shape)] * 2)
        for each in smooth_functions(scope)
    ]
    positive = [memoised.linearly(each.formula.args[0], [each]) for each in signs]
    return scope.with_recurrences(others).forgetting(classes).knowing(*filter(None, positive))
