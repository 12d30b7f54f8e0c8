"""The methods for a goal with chance in it, and the order of their ways."""

from collections.abc import Callable, Iterable
from functools import partial

from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, visible
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import draws, events
from certiform.verify.review.derivation.means.lines import COMPARISONS, Line
from certiform.verify.review.derivation.means.opening import AsWritten, Expanded
from certiform.verify.review.derivation.means.rewriting import SUMS
from certiform.verify.review.derivation.typical import closed, typical

SHARE, GUESS_SHARE = 0.7, 0.4
"""Of the time that is left: for a way to derive a line, and for one that is tried out of turn."""
_Way = Callable[[], Fact | None]


def at_a_typical_outcome(scope: Scope, goal: Term) -> Fact | None:
    """What holds almost surely is shown at one outcome, where the premises hold too."""
    if goal.op != "almost_surely":
        return None
    inner, claim = typical(scope), body_of(goal)
    if any(has_op(fact.formula, "random_integer") for fact in inner.stated):
        opener = Expanded(inner, claim)
        inner = inner.knowing(*draws.in_range(opener.conditions, opener.sight(claim)))
    return closed(inner, inner.prove(claim))


def by_laws_of_means(scope: Scope, goal: Term) -> Fact | None:
    """Opens the goal's means, and takes those of what holds at each outcome.

    Before: E_t(‖x(t) - η·g(t)‖²) <= b
    After: ‖x(t)‖² - 2η·⟨x(t), ∇f(x(t))⟩ + η²·E_t(‖g(t)‖²) <= b
    """
    if not (plain := _as_written(scope, goal)):
        return None
    if fact := _first_of(scope, [plain.from_means]):
        return fact
    opener = _expanded(typical(scope), goal)
    line = Line(opener, goal)
    # A random term that stands bare is often what is left of a mean, so no outcome obeys the line.
    guesses: list[_Way] = []
    guesses += [partial(line.pointwise, events.by_solver)] if has_op(goal, "ite") else []
    guesses += [] if line.is_bare else [partial(line.pointwise, ground.from_premises)]
    others: list[_Way] = [line.from_classes, plain.by_transitivity, line.stepwise]
    others += [partial(line.pointwise, Scope.prove), line.from_all]
    others += [line.by_other_methods] if _is_drawn(opener, goal) else []
    return (
        _first_of(scope, [line.from_means, plain.as_numbers])
        or _first_of(scope, guesses, GUESS_SHARE)
        or _first_of(scope, others)
    )


def through_sums(scope: Scope, goal: Term) -> Fact | None:
    """A mean goes inside a sum, or becomes one, before the methods for sums see the goal.

    Before: E(sum(c·d(t), t, 1, T)) <= b
    After: sum(c·E(d(t)), t, 1, T) <= b
    """
    if not (plain := _as_written(scope, goal)):
        return None
    opener = _expanded(typical(scope), goal)
    bodies = [body_of(x.args[0]) for x in visible(goal) if x.op in MEANS]
    is_drawn = _is_drawn(opener, goal)
    if not is_drawn and has_op(goal, "conditional") and "random_integer" in scope.operators:
        return plain.by_transitivity()  # The sum may be that over the draw in the line above.
    if not is_drawn and not any(has_op(opener.unfolded(x).term, *SUMS) for x in bodies):
        return None
    line = Line(opener, goal)
    is_in_sight = is_drawn or any(has_op(x, *SUMS) for x in bodies)
    others = [plain.by_other_methods, line.by_other_methods] if is_in_sight else []
    return _first_of(scope, [line.from_means, line.by_congruence, *others])


def _as_written(scope: Scope, goal: Term) -> Line | None:
    """A comparison with means, or with names for them."""
    if goal.op not in COMPARISONS or goal in scope.asked:
        return None
    if not any(has_op(each, *MEANS) for each in (goal, *(f.formula for f in scope.stated))):
        return None
    opener = AsWritten(typical(scope), goal)
    return Line(opener, goal) if has_op(opener.unfolded(goal).term, *MEANS) else None


def _expanded(scope: Scope, goal: Term) -> Expanded:
    """Where it is known what the laws of the goal's draws say of them."""
    opener = Expanded(scope, goal)
    sources = draws.in_range, draws.at_iterates
    facts = [fact for each in sources for fact in each(opener.conditions, opener.sight(goal))]
    return Expanded(scope.knowing(*facts), goal) if facts else opener


def _is_drawn(opener: Expanded, goal: Term) -> bool:
    """Whether it has a sampled index or an event."""
    return any(each.op in ("random_integer", "ite") for each in opener.sight(goal))


def _first_of(scope: Scope, ways: Iterable[_Way], share: float = SHARE) -> Fact | None:
    return next(filter(None, (scopes.within(scope, share, way) for way in ways)), None)
