"""A goal in one variable near a point where it is tight or undefined, and far out.

Each move settles a window beside one such point, and leaves the rest to interval arithmetic.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from flint import arb

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import add, div, eq, ge, gt, le, mul, number
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.numbers import exact
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Method, Scope, restated
from certiform.verify.prover.laws import trigonometry
from certiform.verify.prover.laws.deriving import X
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    all_atoms,
    atoms,
    branches,
    coefficients,
    has_op,
    relation,
    root_degree,
    variables,
)
from certiform.verify.prover.numbers.constant_recognition import closed_forms
from certiform.verify.prover.numbers.rational_functions import factored, linear, tidy
from certiform.verify.prover.tactics.algebra import factoring, pieces, roots
from certiform.verify.prover.tactics.algebra.substitution import by_substitution
from certiform.verify.prover.tactics.analysis.boxes import interval, position
from certiform.verify.prover.tactics.analysis.exp_log_form import canonical
from certiform.verify.prover.tactics.analysis.interval_arithmetic import FAR, is_enclosed, problems
from certiform.verify.prover.tactics.analysis.isolation import Form
from certiform.verify.prover.tactics.analysis.monotone import from_anchor, is_defined_at

MAX_HALVINGS = 40
_SHARES = (Fraction(1, 10**6), Fraction(1, 100), *(Fraction(k, 12) for k in range(1, 13)))
_TAIL = tuple(Fraction(5, 4) ** k for k in (*range(20), 30, 40, 60))


class _Way(NamedTuple):
    text: str
    needs: tuple[Term, ...]
    """What must hold throughout the window."""
    prove: Method


def windows(goal: Goal) -> Iterator[Move]:
    """Slopes settle a window beside a tight point, a pole or infinity; intervals do the rest.

    Before: sin(x) >= x - x^3/6, given x >= 0
    After: cos(x) >= 1 - x^2/2, given 0 <= x <= 1; and the goal, given x >= 1
    """
    found = variables(goal.f)
    if not goal.is_inequality or [x.sort for x in found] != ["real"] or not is_enclosed(goal.f):
        return
    [x] = found
    low, high = interval(goal.scope, x)
    ends = [(end, side, far) for end, side, far in ((low, 1, high), (high, -1, low)) if end]
    for end, side, far in ends:
        if _sign_at(goal.f, x, end) == 0:
            yield from _beside(goal, x, end, side, far)
            return
    if not (obstacle := next(problems(goal)).obstacle()):
        return
    place = next((end for end in obstacle[x] if end is not None), Fraction(0))
    if abs(place) > FAR and (high if place > 0 else low) is None:
        yield from _far_out(goal, x, 1 if place > 0 else -1, low if place > 0 else high)
        return
    for point in _points_near(place, [end for end, _, _ in ends]):
        if not _sign_at(goal.f, x, point):
            for end, side, far in ends:
                if end == point:
                    yield from _beside(goal, x, end, side, far)
                    return
            at = position(point)
            if all(side * (at - position(end)) > 0 for end, side, _ in ends):
                run = partial(goal.by_cases, le(x, point), ge(x, point))
                yield Move(f"cases: each side of {text(x)} = {text(point)}", run, SIMPLIFYING)
            return


def _sign_at(term: Term, x: Term, point: Term) -> int | None:
    return balls.sign(balls.value(term, {x.symbol: balls.value(point, {})}))


def _points_near(place: Fraction, ends: list[Term]) -> Iterator[Term]:
    """Constants with short names, the nearest first."""
    turns = place / Fraction(math.pi)
    for error in (Fraction(1, 10**digits) for digits in (12, 6, 2)):
        yield from (end for end in ends if abs(position(end) - place) < error)
        yield number(balls.simplest(place - error, place + error))
        if share := balls.simplest(turns - error, turns + error):
            yield trigonometry.pi_times(*share.as_integer_ratio())
        yield from closed_forms(place) if place else ()


def _holds_at(needs: tuple[Term, ...], x: Term, places: list[Fraction]) -> bool:
    points = ({x.symbol: arb(exact(place))} for place in places)
    return all(balls.truth(need, point, trusting=False) for point in points for need in needs)


def _beside(goal: Goal, x: Term, end: Term, side: int, far: Term | None) -> Iterator[Move]:
    start = position(end)
    room = None if far is None else abs(position(far) - start)
    widest = max(abs(start), Fraction(1))
    widest = widest if room is None else min(room, widest)
    for way in _ways(goal, x, end, side, start + side * widest / 10**9):
        for width in (widest / 2**k for k in range(MAX_HALVINGS)):
            if _holds_at(way.needs, x, [start + side * width * share for share in _SHARES]):
                run = partial(way.prove, goal.scope, goal.formula)
                if width != room:
                    cut = balls.simplest(*sorted(start + side * width * k / 4 for k in (3, 4)))
                    run = partial(_cut, goal, x, cut, side, way.prove)
                yield Move(way.text, run, 2)
                break


def _cut(goal: Goal, x: Term, cut: Fraction, side: int, prove: Method) -> Fact:
    """`prove` is for what lies before the cut, as seen by one who walks to that side."""
    before, after = (le, ge) if side > 0 else (ge, le)
    cases = {before(x, number(cut)): prove, after(x, number(cut)): Scope.prove}
    return goal.scope.by_cases(goal.formula, cases)


def _ways(goal: Goal, x: Term, end: Term, side: int, nearby: Fraction) -> Iterator[_Way]:
    moving = [atom for atom in all_atoms(goal.f) if atom.free]
    for atom in moving:
        if atom.op in PIECEWISE:
            for condition, value in branches(atom).items():
                if _holds_at((condition,), x, [nearby]):
                    yield _Way("", (condition,), partial(pieces.replace, atom, condition, value))
                    return
        if atom.op == "tan" and _sign_at(trigonometry.cos(atom.args[0]), x, end) == 0:
            yield _Way("", (), partial(_without_tan, atom))
            return
    radicands = [atom.args[0] for atom in moving if root_degree(atom)]
    if radicands[1:] or any(_sign_at(each, x, end) is None for each in radicands):
        yield from (_Way(move.text, (), partial(_by, canonical)) for move in canonical(goal))
    form = Form(goal.f, (), x)
    description = f"the sign of a derivative: from {text(x)} = {text(end)}"
    rising = gt(mul(number(side), form.slope))
    by_slope = _Way(description, (rising,), partial(from_anchor, form, end, side))
    if _sign_at(goal.f, x, end) == 0 and _sign_at(form.slope, x, end) == side:
        yield by_slope
        return

    def steady(*terms: Term) -> tuple[Term, ...]:
        """Each keeps the sign that it has next to the end."""
        sides = (1 if _holds_at((gt(term),), x, [nearby]) else -1 for term in terms)
        return tuple(gt(mul(number(s), term)) for s, term in zip(sides, terms, strict=True))

    powers = factored(goal.f).powers
    if [k for base, k in powers if base.free] != [1]:
        yield _Way("", steady(*(base for base, _ in powers)), partial(_by, factoring.steps))
        return
    for atom in (each for each in atoms(goal.f) if root_degree(each) == 2 and each.free):
        parts = coefficients(goal.f, atom)
        if len(parts) == 2 and _sign_at(atom.args[0], x, end) == 0:
            yield _Way("squaring", steady(*parts), partial(_by, partial(roots.squared, root=atom)))
            break
    if is_defined_at(goal.scope, form, end):
        yield by_slope


def _by(tactic: Callable[[Goal], Iterator[Move]], scope: Scope, formula: Term) -> Fact:
    if (found := relation(formula)) and (move := next(tactic(Goal(scope, *found)), None)):
        return restated(formula, move.run())
    raise RefusedError("the tactic has no move")


def _without_tan(atom: Term, scope: Scope, formula: Term) -> Fact:
    equation = scope.apply(trigonometry.tan_as_quotient(), {X: atom.args[0]})
    return scope.by_rewriting(formula, [equation])


def _far_out(goal: Goal, x: Term, side: int, near: Term | None) -> Iterator[Move]:
    """Where terms that grow compete. Powers of x become powers of 1/x; exp outgrows by slopes."""
    start = Fraction(0) if near is None else side * position(near)
    if not has_op(goal.f, "exp"):
        cut = max(math.ceil(start), 1)
        prove = partial(_inverted, x, Fraction(side * cut))
        run = partial(_cut, goal, x, Fraction(side * cut), -side, prove)
        if cut == start:
            run = partial(prove, goal.scope, goal.formula)
        yield Move(f"a change of variable: t = 1/{text(x)}", run, 2)
    form, shares = Form(goal.f, (), x), _shares(goal.f, x, side)
    is_steep = any(a.op == "exp" and a.free and not linear(a.args[0], x) for a in atoms(goal.f))
    needs = shares if is_steep else (gt(mul(number(side), form.slope)),)
    for step in (1, 4, 16, 64, 1000) if shares[1:] or not is_steep else ():
        edge = Fraction(side * (max(math.ceil(start), 0) + step))
        if _holds_at(needs, x, [edge * k for k in _TAIL]):
            rising = partial(from_anchor, form, number(edge), side)
            run = partial(
                _cut, goal, x, edge, -side, partial(_by_parts, shares) if is_steep else rising
            )
            yield Move(f"growth: beyond {text(x)} = {edge}", run, 2)
            return


def _shares(f: Term, x: Term, side: int) -> tuple[Term, ...]:
    """That each term is outweighed by an equal share of the one that grows fastest."""
    far = {x.symbol: arb(exact(side * FAR))}
    terms = [poly.to_term({monomial: weight}) for monomial, weight in expanded(f).items()]
    top = max(terms, key=lambda term: balls.value(term, far).mid())
    return tuple(gt(add(div(top, number(len(terms) - 1)), term)) for term in terms if term != top)


def _by_parts(parts: tuple[Term, ...], scope: Scope, formula: Term) -> Fact:
    return restated(formula, *map(scope.prove, parts))


def _inverted(x: Term, cut: Fraction, scope: Scope, formula: Term) -> Fact:
    t, unit = scope.fresh("t", "real", formula), number(1 if cut > 0 else -1)
    bounds = gt(t), le(t, number(1 / abs(cut)))
    return by_substitution(scope, formula, eq(x, tidy(div(unit, t))), t, div(unit, x), *bounds)
