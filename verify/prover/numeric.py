"""Fast values of terms in ball arithmetic. They guide the search, and never decide a verdict."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from flint import arb, ctx, fmpq
from numpy.polynomial.legendre import leggauss

from certiform.verify.kernel.building import range_of
from certiform.verify.kernel.numbers import Number, exact
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.formulas import has_op

PRECISION = 400
NEGLIGIBLE = arb(2) ** -300
NAN = arb("nan")
MAX_TERMS = 300
"""A longer sum is estimated by quadrature."""
MAX_OUTER_TERMS = 45
MAX_STEPS = 3_000

Values = dict[Any, Any]
"""A ball for each variable's symbol; a recurrence, and its values so far, for each sequence's."""
_Function = Callable[[Values], Number]

TRUE_SIGNS = {"lt": (-1,), "le": (-1, 0), "eq": (0,), "ne": (-1, 1), "ge": (0, 1), "gt": (1,)}
_GAUSS = [(float(node), float(weight)) for node, weight in zip(*leggauss(5), strict=True)]
_SMOOTH = ("number", "variable", "add", "mul", "pow", "exp", "log")
_OPERATIONS: dict[str, Callable[..., Number]] = {
    "exp": arb.exp,
    "log": arb.log,
    "abs": abs,
    "sign": arb.sgn,
    "floor": lambda x: _floor(x),
    "ceil": lambda x: -_floor(-x),
    "pow": lambda base, exponent: base**exponent,
    "mod": lambda a, b: a - b * _floor(a / b),
    "min": lambda *xs: reduce(arb.min, xs),
    "max": lambda *xs: reduce(arb.max, xs),
}


def values_of(point: dict[Term, Number], recurrences: Iterable[Recurrence] = ()) -> Values:
    values: Values = {x.symbol: arb(given) for x, given in point.items()}
    values.update((each.head.symbol, (each, {})) for each in recurrences)
    return values


def value(term: Term, values: Values) -> Number:
    """A ball, which is not finite where the term is undefined or out of reach."""
    return compiled(term)(values)


def sign(ball: Number) -> int | None:
    """0 also for a ball around 0 that is all but a point."""
    if ball > 0:
        return 1
    if ball < 0:
        return -1
    return 0 if abs(ball) < NEGLIGIBLE else None


def truth(formula: Term, values: Values, trusting: bool = True) -> bool | None:
    """None if in doubt. Unless `trusting`, a tie that is not exact is in doubt."""
    args = formula.args
    if formula.op in COMPARISONS:
        gap = compiled(args[0])(values) - compiled(args[1])(values)
        side = sign(gap)
        if side is None or (side == 0 and not trusting and not gap.is_zero()):
            return None
        return side in TRUE_SIGNS[formula.op]
    match formula.op:
        case "and" | "or":
            return _joined((truth(arg, values, trusting) for arg in args), formula.op == "or")
        case "not":
            inner = truth(args[0], values, trusting)
            return None if inner is None else not inner
        case "implies":
            return truth(Term("or", Term("not", args[0]), args[1]), values, trusting)
        case "forall" if found := range_of(formula):
            first, last = (whole(value(end, values)) for end in found[:2])
            if first is not None and last is not None:
                indices = [*range(first, last + 1)[:MAX_TERMS], *[last] * (last >= first)]
                scopes = ({**values, args[0].symbol: arb(index)} for index in indices)
                return _joined((truth(found[2], each, trusting) for each in scopes), False)
    return None


def whole(ball: Number) -> int | None:
    found = ball.unique_fmpz() if abs(ball) < 1e100 else None
    return None if found is None else int(found)


def approximation(ball: Number) -> Fraction:
    """The middle of a finite ball of moderate size."""
    mantissa, exponent = map(int, ball.mid().man_exp())
    return Fraction(mantissa) * Fraction(2) ** exponent


def is_moderate(ball: Number) -> bool:
    """Whether a ball is narrow, and its digits would not fill pages."""
    size = abs(ball)
    return bool(ball.is_zero() or (1e-250 < size < 1e250 and ball.rad() < size * 1e-70))


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a closed interval."""
    if low <= 0:
        return Fraction(0) if high >= 0 else -simplest(-high, -low)
    top, bottom, old_top, old_bottom = 1, 0, 0, 1
    while math.ceil(low) > high:
        digit = math.floor(low)
        top, bottom, old_top, old_bottom = (
            digit * top + old_top,
            digit * bottom + old_bottom,
            top,
            bottom,
        )
        low, high = 1 / (high - digit), 1 / (low - digit)
    return Fraction(math.ceil(low) * top + old_top, math.ceil(low) * bottom + old_bottom)


def _floor(ball: Number) -> Number:
    """A ball that is all but a whole number counts as that number."""
    nearest = (ball + 0.5).floor()
    return nearest if sign(ball - nearest) == 0 else ball.floor()


def _joined(truths: Iterable[bool | None], decisive: bool) -> bool | None:
    result: bool | None = not decisive
    for each in truths:
        if each is decisive:
            return decisive
        result = None if each is None else result
    return result


@lru_cache(maxsize=100_000)
def compiled(term: Term) -> _Function:
    """The term as a function of the values."""
    match term.op:
        case "number":
            with ctx.workprec(PRECISION):
                constant = arb(exact(term.value))
            return lambda _: constant
        case "variable":
            symbol = term.symbol
            return lambda values: values.get(symbol, NAN)
        case "function":
            return lambda values: _member(term, values)
        case "sum":
            return lambda values: _sum(term, values)
        case "ite":
            return lambda values: _branch(term, values)
        case "add" | "mul":
            return _chain(term)
    if term.op not in _OPERATIONS:
        return lambda _: NAN
    operation, parts = _OPERATIONS[term.op], [compiled(arg) for arg in term.args]
    return lambda values: operation(*[part(values) for part in parts])


def _chain(term: Term) -> _Function:
    first, *rest = map(compiled, term.args)

    def total(values: Values) -> Number:
        result = first(values)
        for part in rest:
            result += part(values)
        return result

    def product(values: Values) -> Number:
        result = first(values)
        for part in rest:
            result *= part(values)
        return result

    return total if term.op == "add" else product


def _branch(term: Term, values: Values) -> Number:
    taken = truth(term.args[0], values)
    return NAN if taken is None else value(term.args[1 if taken else 2], values)


def _sum(term: Term, values: Values) -> Number:
    first, last = (whole(value(end, values)) for end in term.args[1:3])
    if first is None or last is None:
        return NAN
    inner, index, body = dict(values), term.args[0].symbol, compiled(term.args[3])

    def summand(at: Number) -> Number:
        inner[index] = arb(at)
        return body(inner)

    if last - first < (MAX_OUTER_TERMS if has_op(term.args[3], "sum") else MAX_TERMS):
        return sum(map(summand, range(first, last + 1)), arb(0))
    if any(each.op not in _SMOOTH for each in term.args[3].subterms()):
        return NAN
    half = fmpq(last - first, 2)
    return _half_sum(lambda k: summand(first + k), half) + _half_sum(
        lambda k: summand(last - k), half
    )


def _half_sum(f: Callable[[Number], Number], end: Number) -> Number:
    """f(0) + f(1) + ... up to `end`: the first terms, then an integral. Its error is guessed."""
    edge = MAX_TERMS // 3
    a, b, c, d = map(f, range(edge - 2, edge + 2))
    total = sum(map(f, range(edge)), (c - b) / 24)
    error, near = abs(d - 3 * c + 3 * b - a) / 20, fmpq(2 * edge - 1, 2)
    while near < end:
        far = min(near * 3 / 2, end)
        heights = [f((near + far + arb(node) * (far - near)) / 2) for node, _ in _GAUSS]
        mean = sum(height * weight for height, (_, weight) in zip(heights, _GAUSS, strict=True)) / 2
        bend = abs(1 - heights[2] / mean).min(1) if abs(mean) > 0 else arb(1)
        total += mean * (far - near)
        error += abs(mean) * (far - near) * (4 * bend**5 + 1e-14)
        near = far
    return total + error * arb(0, 1)


def _member(term: Term, values: Values) -> Number:
    indices = [whole(value(index, values)) for index in term.indices]
    if term.symbol not in values or None in indices:
        return NAN
    recurrence, memory = values[term.symbol]
    known = memory.setdefault(tuple(indices[:-1]), [])
    if not 0 <= (position := indices[-1] - recurrence.start) <= MAX_STEPS:
        return NAN
    while len(known) <= position:
        at = (*indices[:-1], recurrence.start + len(known) - 1)
        scope = {i.symbol: arb(n) for i, n in zip(recurrence.head.indices, at, strict=True)}
        formula = (*recurrence.initial, recurrence.step)[min(len(known), len(recurrence.initial))]
        known.append(value(formula, {**values, **scope}))
    return known[position]
