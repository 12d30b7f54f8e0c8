"""Ball arithmetic: on constants, and on bounded boxes where the goal is not tight."""

from collections.abc import Iterator
from fractions import Fraction

from flint import arb

from certiform.verify.kernel import rules
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    constant_gap,
    has_op,
    is_power,
    replaced,
)

MAX_CUTS = 20
LONGEST_SUM = 20_000
LONGEST_OUTER_SUM = 100

Ends = tuple[Fraction, Fraction]


def constants(goal: Goal) -> Iterator[Move]:
    """Ball arithmetic compares constants. A tie is left to algebra, since no ball can show one.

    Before: exp(1)*log(2) < 2
    After: nothing
    """
    if not goal.f.free and balls.sign(balls.value(goal.f, {})) != 0 and not has_long_sum(goal.f):
        yield Move("", lambda: goal.scope.apply(rules.ball(goal.formula, {}), {}), CLOSING)


def has_long_sum(term: Term, longest: int = LONGEST_SUM) -> bool:
    """Whether a sum would take long to add up exactly. Powers make its fractions grow fast."""
    for atom in (each for each in all_atoms(term) if each.op == "sum"):
        _, first, last, body = atom.args
        limit = balls.MAX_TERMS if any(map(is_power, all_atoms(body))) else longest
        if (constant_gap(last, first) or 0) > (LONGEST_OUTER_SUM if has_op(body, "sum") else limit):
            return True
    return False


def is_roomy(f: Term, box: dict[Term, Ends], pieces: int) -> bool:
    """Whether so many balls show that f is positive on a box."""
    waiting = [(0, [(arb(exact(low)), arb(exact(high))) for low, high in box.values()])]
    for _ in range(pieces):
        cuts, sides = waiting.pop()
        values = {x.symbol: low.union(high) for x, (low, high) in zip(box, sides, strict=True)}
        if not balls.value(f, values) > 0:
            if cuts > MAX_CUTS * len(box):
                return False
            low, high = sides[axis := cuts % len(box)]
            for half in (low, (low + high) / 2), ((low + high) / 2, high):
                waiting.append((cuts + 1, [*sides[:axis], half, *sides[axis + 1 :]]))
        if not waiting:
            return True
    return False


def on_box(box: dict[Term, Ends], pieces: int, scope: Scope, formula: Term) -> Fact:
    """The kernel's balls are rounded otherwise than those of `is_roomy`, so it gets more pieces."""
    reals = {x: x if x.sort == "real" else scope.fresh(x.value[0], "real", formula) for x in box}
    law = rules.ball(replaced(formula, reals), {reals[x]: box[x] for x in box}, 3 * pieces)
    return restated(formula, scope.apply(law, {t: x for x, t in reals.items()}))


def interval(scope: Scope, x: Term) -> tuple[Term | None, Term | None]:
    """The tightest constant bounds that the facts state."""
    ends: dict[bool, dict[Fraction, Term]] = {False: {}, True: {}}
    for end, is_upper, *_ in scope.limits(x):
        if not end.free and balls.is_moderate(balls.value(end, {})):
            ends[is_upper][position(end)] = end
    lows, highs = ends[False], ends[True]
    return lows[max(lows)] if lows else None, highs[min(highs)] if highs else None


def position(constant: Term) -> Fraction:
    """A constant's value, exactly if it is rational."""
    if constant.op == "number":
        return Fraction(constant.value)
    return balls.approximation(balls.value(constant, {}))


def outer_ends(low: Term, high: Term) -> Ends:
    """Rational ends that contain an interval."""

    def beyond(end: Term, side: int) -> Fraction:
        at = position(end)
        margins = (at + side * abs(at) / 10**digits for digits in (9, 8))
        return at if end.op == "number" else balls.simplest(*sorted(margins))

    return beyond(low, -1), beyond(high, 1)
