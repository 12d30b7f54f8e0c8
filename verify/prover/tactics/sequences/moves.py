"""The order of the tactics on sequences, and how deep they may be used inside one another."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move, Tactic
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.range_laws import SCALAR_FOLDS
from certiform.verify.prover.numbers.atoms import all_atoms
from certiform.verify.prover.tactics.means import classical
from certiform.verify.prover.tactics.sequences import (
    rearranging,
    sequence_induction,
    strengthening,
    telescoping,
    termwise,
)
from certiform.verify.prover.tactics.sequences.grounding import ground
from certiform.verify.prover.tactics.sequences.indices import indexed
from certiform.verify.prover.tactics.sequences.instantiation import universals

SHARE = 0.6
"""The most of the remaining time that one move may take."""
GLANCE, LONGEST = 0.5, 3.0
"""The most seconds that a move may take in the first round. Each round triples them."""
MAX_DEPTH = 4
_NO_MOVES = {"unaided", "bounds"}


class Way(NamedTuple):
    name: str
    tactic: Tactic
    inside: tuple[str, ...] = ()
    """The ways whose subgoals it takes from the first round on. It takes others a round later."""
    seconds: float = LONGEST


_WAYS = (
    Way("extremes", rearranging.extremes, ("termwise", "telescoping", "cases")),
    Way(
        "termwise",
        termwise.termwise,
        ("termwise", "telescoping", "extremes", "order", "cases"),
        1.2,
    ),
    Way("comparing", classical.moves, ("extremes", "cases"), 1.2),
    Way("induction", strengthening.through_a_sum),
    Way("induction", sequence_induction.direct),
    Way("telescoping", telescoping.moves),
    Way("induction", strengthening.with_a_potential),
    Way("order", rearranging.double_sums),
    Way("cases", rearranging.cases, ("cases",)),
    Way("induction", sequence_induction.with_two_first_values),
)


def on_ranges(goal: Goal) -> Iterator[Move]:
    """For a goal with samples: its products and extremes, and sums whose terms use their end."""
    folds = (atom for atom in all_atoms(goal.f) if atom.op in SCALAR_FOLDS and atom.free)
    ours = (a.op != "sum" or a.args[2].free & a.args[3].free for a in folds)
    if "numbers" not in goal.scope.methods and any(ours):
        yield _from_what_is_in_sight(goal)
        yield from _moves(goal)


def in_written_steps(tactic: Tactic) -> Tactic:
    """A light tactic, for a goal that the ways above have not been set to work on."""
    return lambda goal: iter(()) if goal.scope.methods else tactic(goal)


def in_sight(goal: Goal) -> Iterator[Move]:
    if indexed(goal.f) or goal.scope.universals or goal.scope.methods:
        yield _from_what_is_in_sight(goal)


def _from_what_is_in_sight(goal: Goal) -> Move:
    """That is only a guess for a goal that looks along a sequence, or is one term of a sum."""
    methods, run = goal.scope.methods, partial(_grounded, goal)
    is_guess = "termwise" in methods or (
        set(methods) <= _NO_MOVES and sequence_induction.counters(goal.f)
    )
    return Move("", partial(_briefly, goal.scope, run, 0, GLANCE if is_guess else LONGEST), CLOSING)


def structure(goal: Goal) -> Iterator[Move]:
    scope = goal.scope
    if set(scope.methods) <= {"unaided"} and universals(scope):
        yield Move("", partial(_with_simple_bounds, goal), CLOSING)
    elif indexed(goal.f) or any(indexed(fact.formula) for fact in scope.facts):
        yield from _moves(goal)


def _moves(goal: Goal) -> Iterator[Move]:
    scope = goal.scope
    used = [each for each in scope.methods if each not in _NO_MOVES]
    ways = _WAYS if len(used) < MAX_DEPTH and "numbers" not in used else ()
    for name, tactic, inside, seconds in ways:
        outer = [each for each in used if each not in inside]
        if name not in outer and len(outer) <= 1:
            with suppress(*FAILURES):
                for move in tactic(replace(goal, scope=scope.using(name))):
                    yield move._replace(run=partial(_briefly, scope, move.run, len(outer), seconds))


def _grounded(goal: Goal) -> Fact:
    scope = goal.scope
    try:
        return ground(scope, goal.formula)
    except RefusedError:
        if not scope.state.effort:
            raise
    return ground(scope, goal.formula, wide=True)


def _with_simple_bounds(goal: Goal) -> Fact:
    scope = goal.scope
    return (
        scope.knowing(*sequence_induction.simple_bounds(scope)).using("bounds").prove(goal.formula)
    )


def _briefly(scope: Scope, run: Callable[[], Fact], effort: int, seconds: float = LONGEST) -> Fact:
    if scope.state.effort < effort:
        raise RefusedError("the move is left for later")
    share = SHARE if set(scope.methods) <= _NO_MOVES else 0.9
    left = scope.state.seconds_left()
    with scope.state.within(0, at_least=min(share * left, seconds * 3**scope.state.effort)):
        return run()
