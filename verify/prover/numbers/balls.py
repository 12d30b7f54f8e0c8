"""Fast values of terms in ball arithmetic. They guide the search, and never decide a verdict."""

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import partial, reduce

from flint import arb, ctx, fmpq

from certiform.verify.kernel.numbers import Number, exact
from certiform.verify.kernel.operators import COMPARISONS, OPERATORS, SMOOTH
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.language.evaluating import ON_BALLS, Truth, WithLogic

PRECISION = 400
NEGLIGIBLE = arb(2) ** -300
NAN = arb("nan")
MAX_TERMS = 300
"""A longer sum is estimated by quadrature."""
MAX_OUTER_TERMS = 45
MAX_STEPS = 3_000
SERIES_TERMS = 60
MAX_PANELS = 60
FAR = 10**95
_SOME_STEPS = (*range(12), 20, 40)

Values = dict[Symbol | None, arb | tuple[Recurrence, dict[tuple[int, ...], list[arb]]]]
"""A ball for each variable's symbol; a recurrence, and its values so far, for each sequence's."""

_GAUSS = [(0.0, 128 / 225)] + [
    (
        side * math.sqrt(5 - 2 * pair * math.sqrt(10 / 7)) / 3,
        (322 + 13 * pair * math.sqrt(70)) / 900,
    )
    for pair in (1, -1)
    for side in (1, -1)
]
"""The nodes and weights of Gauss's five-point rule."""
_SMOOTH = ("number", "variable", "add", "mul", "pow", "pi", *SMOOTH)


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
    found: Truth = compiled(formula)(values)
    is_known = found is not Truth.UNDEFINED if trusting else found in (Truth.TRUE, Truth.FALSE)
    return found.holds if is_known else None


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


def _compare(op: str, left: arb, right: arb) -> Truth:
    side = sign(gap := left - right)
    return Truth.UNDEFINED if side is None else Truth.of(op, side, side == 0 and not gap.is_zero())


def _number(constant: Fraction) -> arb:
    with ctx.workprec(PRECISION):
        return arb(exact(constant))


def _named(term: Term) -> Callable[[Values], arb]:
    if term.op == "function":
        return partial(_member, term)
    symbol = term.symbol
    return lambda values: values.get(symbol, NAN)


class _Balls(WithLogic[Values]):
    def points(
        self, index: Term, first: Term, last: Term, point: Values
    ) -> Iterable[Values] | None:
        low, high = whole(value(first, point)), whole(value(last, point))
        if low is None or high is None:
            return None
        places = [*range(low, high)[:MAX_TERMS], high] if low <= high else []
        return ({**point, index.symbol: arb(at)} for at in places)

    def undefined(self) -> arb:
        return NAN

    def other(self, term: Term) -> Callable[[Values], arb]:
        if term.op == "implies":
            return compiled(Term("or", Term("not", term.args[0]), term.args[1]))
        if term.op in _ITERATED:
            return partial(_ITERATED[term.op], term)
        return lambda _: Truth.UNDEFINED if term.sort == "boolean" else NAN


_OPERATIONS: dict[str, Callable[..., arb]] = {
    **ON_BALLS,
    **{op: partial(_compare, op) for op in COMPARISONS},
    "sign": arb.sgn,
    "floor": _floor,
    "ceil": lambda x: -_floor(-x),
    "mod": lambda a, b: a - b * _floor(a / b),
}
compiled = _Balls(_number, _named, _OPERATIONS).compiled


def _sum(term: Term, values: Values) -> Number:
    first, last = (whole(value(end, values)) for end in term.args[1:3])
    if first is None or last is None:
        return NAN
    summand = _as_function(term, values)
    ops = {each.op for each in term.args[3].subterms()}
    if last - first < (MAX_OUTER_TERMS if "sum" in ops else MAX_TERMS):
        return sum(map(summand, range(first, last + 1)), arb(0))
    if ops.difference(_SMOOTH):
        return NAN
    half = fmpq(last - first, 2)
    return _half_sum(lambda k: summand(first + k), half) + _half_sum(
        lambda k: summand(last - k), half
    )


def _folded(term: Term, values: Values) -> Number:
    """A product or an extreme."""
    first, last = (whole(value(end, values)) for end in term.args[1:3])
    if first is None or last is None or last - first > MAX_TERMS:
        return NAN
    terms = map(_as_function(term, values), range(first, last + 1))
    if term.op == "product":
        return math.prod(terms, start=arb(1))
    return reduce(ON_BALLS[OPERATORS[term.op].folds], terms) if first <= last else NAN


def _as_function(binder: Term, values: Values) -> Callable[[Number], Number]:
    inner, index, body = dict(values), binder.args[0].symbol, compiled(binder.args[-1])

    def at(place: Number) -> Number:
        inner[index] = arb(place)
        return body(inner)

    return at


def _for_all(formula: Term, values: Values) -> Truth:
    """A "for all" with no end is tried at some indices on each side of its bound."""
    index, body = formula.args
    bounds = body.args[0].args if body.op == "implies" else ()
    ends = (whole(value(end, values)) for end in bounds if end.sort == "integer" and end != index)
    start, at = next(filter(None, ends), 0), _as_function(formula, values)
    return Truth(min(at(start + side * step) for step in _SOME_STEPS for side in (1, -1)))


def _series(term: Term, values: Values) -> Number:
    """The first terms, and an estimate of the others from how fast they fall."""
    if (first := whole(value(term.args[1], values))) is None:
        return NAN
    at, total = _as_function(term, values), arb(0)
    for count in range(SERIES_TERMS):
        total += (last := at(first + count))
        if count % 20 == 19 and abs(last) + abs(at(first + count + 1)) <= abs(total) * 1e-14:
            return total + total * arb(0, 1e-12)
    if _converges(term, values) is not Truth.TRUE:
        return NAN
    near = first + SERIES_TERMS
    for _ in range(MAX_PANELS):
        width = 4 * ((near - first) // 8)
        pairs = [at(near + k) + at(near + k + 1) for k in (0, width // 2, width)]
        low, middle, high = pairs
        panel = (low + 4 * middle + high) * width / 12 + (low - high) / 2
        total += panel + (low - 2 * middle + high) * width * arb(0, 0.02) + panel * arb(0, 0.002)
        near += width
        if abs(panel) < abs(total) * 1e-4 and abs(high) < abs(low):
            return total + panel * arb(0, 12)
    return NAN


def _converges(term: Term, values: Values) -> Truth:
    """From whether n times the n-th term falls, far out."""
    if (first := whole(value(term.args[1], values))) is None:
        return Truth.UNDEFINED
    at = _as_function(term, values)
    near, far = (abs(at(first + n)) * n for n in (FAR // 10**20, FAR))
    if not (near.is_finite() and far.is_finite()):
        return Truth.UNDEFINED
    if far <= near / 100:
        return Truth.TRUE
    keeps_sign = at(first + FAR) * at(first + FAR + 1) > 0
    return Truth.FALSE if far > near * 0.99 and keeps_sign else Truth.UNDEFINED


_ITERATED: dict[str, Callable[[Term, Values], Number]] = {
    "sum": _sum,
    "forall": _for_all,
    "series": _series,
    "converges": _converges,
    **dict.fromkeys(("product", "range_min", "range_max"), _folded),
}


def member_name(name: str, indices: Iterable[int]) -> str:
    """The name of the variable that stands for a free value of a sequence, such as a(3)."""
    return f"{name}({', '.join(map(str, indices))})"


def _half_sum(f: Callable[[Number], Number], end: Number) -> Number:
    """f(0) + f(1) + ... up to `end`: the first terms, then an integral. Its error is guessed."""
    edge = MAX_TERMS // 3
    a, b, c, d = map(f, range(edge - 2, edge + 2))
    total = sum(map(f, range(edge)), (c - b) / 24)
    error, near = abs(d - 3 * c + 3 * b - a) / 20, fmpq(2 * edge - 1, 2)
    while near < end:
        far = min(near * 3 / 2, end)
        heights = {node: f((near + far + arb(node) * (far - near)) / 2) for node, _ in _GAUSS}
        mean = sum(heights[node] * weight for node, weight in _GAUSS) / 2
        bend = abs(1 - heights[0.0] / mean).min(1) if abs(mean) > 0 else arb(1)
        total += mean * (far - near)
        error += abs(mean) * (far - near) * (4 * bend**5 + 1e-14)
        near = far
    return total + error * arb(0, 1)


def _member(term: Term, values: Values) -> Number:
    indices = [n for index in term.indices if (n := whole(value(index, values))) is not None]
    if len(indices) < len(term.indices):
        return NAN
    given = values.get((member_name(term.value, indices), "real"))
    if given is not None or term.symbol not in values:
        return NAN if given is None else given
    recurrence, memory = values[term.symbol]
    known = memory.setdefault(tuple(indices[:-1]), [])
    if not 0 <= (position := indices[-1] - recurrence.start) <= MAX_STEPS:
        return NAN
    while len(known) <= position:
        at = (*indices[:-1], recurrence.start + len(known) - 1)
        scope = {i.symbol: arb(j) for i, j in zip(recurrence.head.indices, at, strict=True)}
        formula = (*recurrence.initial, recurrence.step)[min(len(known), len(recurrence.initial))]
        if len(known) < len(recurrence.initial) and formula in recurrence.free_values:
            known.append(values.get((member_name(term.value, [at[-1] + 1]), "real"), NAN))
        else:
            known.append(value(formula, {**values, **scope}))
    return known[position]
