"""A goal in one variable, cut into stretches where it is monotone or ball arithmetic is enough."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from certiform.verify.kernel.building import (
    TRUE,
    all_of,
    div,
    eq,
    exp,
    ge,
    gt,
    le,
    log,
    mul,
    number,
)
from certiform.verify.kernel.numbers import Number, exact
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import all_atoms, is_iterated, minus, variables
from certiform.verify.prover.numbers.constant_recognition import closed_forms
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.algebra.factoring import by_multiple
from certiform.verify.prover.tactics.algebra.substitution import by_substitution
from certiform.verify.prover.tactics.analysis.boxes import (
    interval,
    is_roomy,
    on_box,
    outer_ends,
    position,
)
from certiform.verify.prover.tactics.analysis.isolation import Form, forms
from certiform.verify.prover.tactics.analysis.monotone import anchors, from_anchor, is_defined_at

MAX_TURNS = 6
MAX_FORMS = 4
TRIAL_PIECES = 30
_SCALES = sorted(
    {Fraction(10) ** k for k in (-30, -20, -15, *range(-12, 13), 15, 20, 30)}
    | {
        Fraction(10) ** k * Fraction(m, 8)
        for k in range(-2, 3)
        for m in (11, 15, 19, 25, 33, 45, 61)
    }
)


class _Stretch(NamedTuple):
    low: Term | None
    high: Term | None
    side: int
    """1 where g rises, -1 where it falls, and 0 around a turning point."""


def intervals(goal: Goal) -> Iterator[Move]:
    """Monotonicity in one variable, on each stretch between the zeros of the derivative.

    Before: exp(x) >= 1 + x
    After: exp(x) - 1 >= 0, given x >= 0; and exp(x) - 1 <= 0, given x <= 0
    """
    found = variables(goal.f)
    if not goal.is_inequality or is_iterated(goal.f) or [x.sort for x in found] != ["real"]:
        return
    low, high = interval(goal.scope, found[0])
    plans: list[tuple[int, Move]] = []
    for form in forms(goal, found[0])[:MAX_FORMS]:
        with suppress(ArithmeticError):
            if plans and form.hardness[0] > plans[0][0]:
                yield plans.pop(0)[1]
            stretches = _stretches(goal.scope, form, low, high)
            step = Move(_described(form, stretches), partial(_run, goal, form, stretches))
            if all(_anchor(each) is not None for each in stretches if each.side):
                yield step
            else:
                plans.append((form.hardness[0], step))
    yield from (step for _, step in plans[:1])


def _anchor(stretch: _Stretch) -> Term | None:
    return stretch.low if stretch.side > 0 else stretch.high


def _described(form: Form, stretches: list[_Stretch]) -> str:
    name = text(form.x)
    starts = dict.fromkeys(text(a) for each in stretches if each.side and (a := _anchor(each)))
    where = f", from {name} = {' and '.join(starts)}" if starts else ""
    how = ", with ball arithmetic near its zeros" * any(not each.side for each in stretches)
    return f"the sign of a derivative: of {text(form.g)}{where}{how}"


def grid(low: Term | None, high: Term | None) -> list[Fraction]:
    """Points inside an interval, at all scales from its ends and from zero."""
    first, last = (None if end is None else position(end) for end in (low, high))
    points = {side * scale for scale in _SCALES for side in (1, -1) if scale > 1e-13}
    if first is not None and last is not None:
        shares = [s for s in _SCALES if s < 0.01] + [Fraction(k, 61) for k in range(1, 31)]
        points.update(
            p for s in shares for p in (first + s * (last - first), last - s * (last - first))
        )
    elif first is not None or last is not None:
        points.update(first + s if first is not None else (last or 0) - s for s in _SCALES)
    return sorted(p for p in points if (first is None or first < p) and (last is None or p < last))


def value_at(term: Term, x: Term, point: Fraction) -> Number:
    return balls.value(term, {x.symbol: arb(exact(point))})


def _stretches(scope: Scope, form: Form, low: Term | None, high: Term | None) -> list[_Stretch]:
    """Raises `ArithmeticError` if this form does not suit."""
    x, points = form.x, grid(low, high)
    slopes = [(p, side) for p in points if (side := balls.sign(value_at(form.slope, x, p)))]
    changes = [(a, b, side) for (a, side), (b, other) in pairwise(slopes) if side != other]
    if len(changes) > MAX_TURNS or any(value_at(form.g, x, point) < 0 for point in points):
        raise ArithmeticError("the form is not positive, or turns too often")
    if not slopes:
        return [_Stretch(low, high, 1 if low is not None else -1)]
    turns = [_turning_point(scope, form, *change) for change in changes]
    places = [points[0], *(place for place, _ in turns), points[-1]]
    stretches, start, side = [], low, slopes[0][1]
    for index, (place, closed) in enumerate(turns):
        if closed is not None:
            left = right = closed
        else:
            room = min(place - places[index], places[index + 2] - place, abs(place) + 2)
            left, right = map(number, _window(form, place, room / 2))
        stretches.append(_Stretch(start, left, side))
        if left != right:
            stretches.append(_Stretch(left, right, 0))
        start, side = right, -side
    stretches.append(_Stretch(start, high, side))
    starts = (_anchor(stretch) for stretch in stretches if stretch.side)
    if not all(each is None or is_defined_at(scope, form, each) for each in starts):
        raise ArithmeticError("the form has no value at its lowest point")
    return stretches


def _turning_point(
    scope: Scope, form: Form, low: Fraction, high: Fraction, side: int
) -> tuple[Fraction, Term | None]:
    """Where the slope changes sign; and a closed form of that, if it is needed or helps."""
    for _ in range(110):
        middle = (low + high) / 2
        if not (found := balls.sign(value_at(form.slope, form.x, middle))):
            break
        low, high = (middle, high) if found == side else (low, middle)
    margin = min(high - low, (abs(middle) + 1) / 10**25)
    guesses = [number(balls.simplest(middle - margin, middle + margin)), *anchors(scope, form)]
    for guess in (each for each in (*guesses, *closed_forms(middle)) if not each.free):
        values = {form.x.symbol: balls.value(guess, {})}
        if abs(values[form.x.symbol] - exact(middle)) < exact(margin * 2):
            tight = balls.sign(balls.value(form.g, values)) == 0
            if balls.sign(balls.value(form.slope, values)) == 0 and (tight or not form.hardness[0]):
                return middle, guess
    return middle, None


def _window(form: Form, place: Fraction, radius: Fraction) -> tuple[Fraction, Fraction]:
    """An interval around a point on which ball arithmetic is quick."""
    for _ in range(40 if value_at(form.g, form.x, place) > 0 else 0):
        left = balls.simplest(place - radius, place - radius / 2)
        right = balls.simplest(place + radius / 2, place + radius)
        if is_roomy(form.g, {form.x: (left, right)}, TRIAL_PIECES):
            return left, right
        radius /= 4
    raise ArithmeticError("a minimum is too close to zero")


def _run(goal: Goal, form: Form, stretches: list[_Stretch]) -> Fact:
    cases: dict[Term, Method] = {}
    for index, stretch in enumerate(stretches):
        limits = [ge(form.x, stretch.low)] if index and stretch.low else []
        limits += [le(form.x, stretch.high)] if index + 1 < len(stretches) and stretch.high else []
        cases[all_of(*limits)] = partial(_on_stretch, form, stretch)
    scope, formula = goal.scope, goal.like(form.g)
    shown = cases[TRUE](scope, formula) if TRUE in cases else scope.by_cases(formula, cases)
    return by_multiple(goal, shown, form.g, form.ratio)


def _on_stretch(form: Form, stretch: _Stretch, scope: Scope, formula: Term) -> Fact:
    x, (low, high, side) = form.x, stretch
    if low is not None and high is not None:
        box = {x: outer_ends(low, high)}
        if not side or (form.hardness[0] and is_roomy(form.g, box, 4 * TRIAL_PIECES)):
            return on_box(box, 4 * TRIAL_PIECES, scope, formula)
    if (anchor := _anchor(stretch)) is not None:
        return from_anchor(form, anchor, side, scope, formula)
    return _towards_infinity(form, stretch, scope, formula)


def _towards_infinity(form: Form, stretch: _Stretch, scope: Scope, formula: Term) -> Fact:
    """g falls to a limit. With t = 1/|x| or t = exp(-|x|), that may be its value at t = 0."""
    x, (low, high, side) = form.x, stretch
    near, sign = (low, 1) if side < 0 else (high, -1)
    if near is None or sign * position(near) <= 0:
        mark = number(sign)
        before = _Stretch(low, mark, side) if side < 0 else _Stretch(mark, high, side)
        after = _Stretch(mark, None, side) if side < 0 else _Stretch(None, mark, side)
        inner, outer = (le, ge) if side < 0 else (ge, le)
        cases = {outer(x, mark): after, inner(x, mark): before}
        return scope.by_cases(formula, {c: partial(_on_stretch, form, s) for c, s in cases.items()})
    t, unit = scope.fresh("t", "real", formula), number(sign)
    if any(atom.op == "exp" and atom.free for atom in all_atoms(form.g)):
        back, bound = exp(minus(mul(unit, x))), exp(minus(mul(unit, near)))
        definition = eq(x, minus(mul(unit, log(t))))
        return by_substitution(scope, formula, definition, t, back, gt(t), le(t, bound))
    bounds = gt(t), le(t, tidy(div(unit, near)))
    return by_substitution(scope, formula, eq(x, div(unit, t)), t, div(unit, x), *bounds)
