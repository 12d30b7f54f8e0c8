"""The laws of sin, cos and their inverses, derived from their slopes when first needed."""

from fractions import Fraction
from functools import cache

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    PI,
    TRUE,
    ZERO,
    add,
    all_of,
    between,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    log,
    lt,
    mul,
    ne,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.obligations import monotone_condition
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws import deriving
from certiform.verify.prover.laws.deriving import A, B, K, N, X, Y, at, inductive, of, prove
from certiform.verify.prover.numbers.atoms import sqrt

WAVES, ARCS = ("sin", "cos"), ("asin", "acos", "atan")
CIRCULAR = (*WAVES, "tan", *ARCS)
_T = variable("t")


def sin(angle: Term) -> Term:
    return Term("sin", angle)


def cos(angle: Term) -> Term:
    return Term("cos", angle)


def pi_times(top: int, bottom: int = 1) -> Term:
    return mul(number(Fraction(top, bottom)), PI)


def _inside(low: Term, x: Term, high: Term) -> Term:
    return all_of(lt(low, x), lt(x, high))


@cache
def _constant(f: Term, start: Term = ZERO, domain: Term = TRUE) -> Fact:
    """A term in x whose slope is 0 has its value at `start` throughout an interval."""
    ends = all_of(*(substitute(domain, {X: end}) for end in (A, B)))
    known, orders = [rules.assume(each) for each in conjuncts(ends)], []
    for g in (substitute(each, {X: _T}) for each in (f, neg(f))):
        condition = prove(monotone_condition(g, _T, A, B, False), by=known)
        rising = rules.discharge(ends, rules.monotone(g, _T, A, B, False, condition))
        orders += [at(rising, {A: a, B: b}) for a, b in ((start, X), (X, start))]
    return prove(implies(domain, eq(f, substitute(f, {X: start}))), by=orders)


@cache
def pythagoras() -> Fact:
    square = add(power(sin(X), 2), power(cos(X), 2))
    return prove(eq(power(sin(X), 2), sub(ONE, power(cos(X), 2))), by=[_constant(square)])


@cache
def of_sum(op: str) -> Fact:
    """The sine or the cosine of x + y."""

    def expansion(x: Term, y: Term) -> Term:
        if op == "sin":
            return add(mul(sin(x), cos(y)), mul(cos(x), sin(y)))
        return sub(mul(cos(x), cos(y)), mul(sin(x), sin(y)))

    steady = of(_constant(expansion(X, sub(Y, X))), X, add(X, Y))
    return prove(eq(Term(op, add(X, Y)), expansion(X, Y)), by=[steady])


def _sums(x: Term, y: Term) -> list[Fact]:
    return [of(of_sum(op), x, y) for op in WAVES]


@cache
def of_opposite(op: str) -> Fact:
    value = neg(sin(X)) if op == "sin" else cos(X)
    return prove(eq(Term(op, neg(X)), value), by=[*_sums(X, neg(X)), pythagoras()])


_HALF = number(Fraction(1, 2))
_HALF_ROOT_2, _HALF_ROOT_3 = (mul(_HALF, sqrt(number(each))) for each in (2, 3))
PARTS_OF_PI = {
    1: {"sin": ZERO, "cos": MINUS_ONE},
    2: {"sin": ONE, "cos": ZERO},
    3: {"sin": _HALF_ROOT_3, "cos": _HALF},
    4: {"sin": _HALF_ROOT_2, "cos": _HALF_ROOT_2},
    6: {"sin": _HALF, "cos": _HALF_ROOT_3},
}


@cache
def at_part_of_pi(parts: int) -> Fact:
    """The sine and the cosine of pi/parts, from those of twice or three times that."""
    angle = pi_times(1, parts)
    if parts == 1:
        by = [rules.textbook("sin-of-pi"), rules.ball(lt(cos(angle)), {})]
    else:
        by = [rules.ball(gt(sin(angle)), {}), *_sums(angle, angle)]
        by += _sums(angle, add(angle, angle)) if parts == 3 else []
        by.append(at_part_of_pi(1 if parts == 3 else parts // 2))
    values = all_of(*(eq(Term(op, angle), value) for op, value in PARTS_OF_PI[parts].items()))
    return prove(values, by=[*by, of(pythagoras(), angle)])


@cache
def _shifted(op: str, parts: int) -> Fact:
    """The sine or the cosine of x + pi, or of x + pi/2."""
    law = of(of_sum(op), X, pi_times(1, parts))
    values = {("sin", 1): neg(sin(X)), ("cos", 1): neg(cos(X))}
    values |= {("sin", 2): cos(X), ("cos", 2): neg(sin(X))}
    return prove(
        eq(law.formula.args[0], values[op, parts]),
        by=[law],
        rewriting=deriving.parts(at_part_of_pi(parts)),
    )


@cache
def at_whole_turns() -> Fact:
    """For an integer n, sin(n·pi) = 0."""
    law = inductive(eq(sin(mul(K, PI))), ZERO, ge(N), by=[of(_shifted("sin", 1), mul(K, PI))])
    by = law, at(law, {N: neg(N)}), of(of_opposite("sin"), mul(N, PI))
    return prove(eq(sin(mul(N, PI))), by=by)


@cache
def pi_bounds() -> Fact:
    ends = (number(Fraction(each, 10**14)) for each in (314159265358979, 314159265358980))
    return rules.ball(between(next(ends), PI, next(ends)), {})


@cache
def _sine_signs() -> Fact:
    """sin rises from 0, has room in the middle, and is symmetric about pi/2."""
    rising = rules.enclose(gt(cos(_T)), {_T: (Fraction(0), Fraction(1))}, 1)
    near = rules.assume(le(X, ONE))
    condition = prove(monotone_condition(sin(_T), _T, ZERO, X, True), by=[rising, near])
    start = rules.discharge(near.formula, rules.monotone(sin(_T), _T, ZERO, X, True, condition))
    middle = rules.enclose(gt(sin(X)), {X: (Fraction(1), Fraction(3))}, 20)
    by = [start, middle, of(start, sub(PI, X)), pi_bounds(), rules.textbook("sin-of-pi")]
    by += [of(_shifted("sin", 1), neg(X)), of_opposite("sin")]
    return prove(_positive_between(sin(X), ZERO, PI), by=by)


def _positive_between(value: Term, low: Term, high: Term) -> Term:
    return all_of(
        implies(_inside(low, X, high), gt(value)), implies(between(low, X, high), ge(value))
    )


@cache
def signs(op: str) -> Fact:
    """The bounds of sin or cos, and its sign on the half turns around 0."""
    value = Term(op, X)
    if op == "sin":
        stretches = [(value, ZERO, PI), (neg(value), neg(PI), ZERO)]
        by = [_sine_signs(), of(_sine_signs(), neg(X)), of_opposite("sin")]
    else:
        stretches = [
            (value, pi_times(-1, 2), pi_times(1, 2)),
            (neg(value), pi_times(1, 2), pi_times(3, 2)),
            (neg(value), pi_times(-3, 2), pi_times(-1, 2)),
        ]
        behind = sub(X, pi_times(1, 2))
        by = [of(signs("sin"), each) for each in (add(X, pi_times(1, 2)), behind)]
        by += [_shifted("sin", 2), of(_shifted("cos", 2), behind)]
    by.append(rules.enclose(between(MINUS_ONE, value, ONE), {}, 1))
    parts = (_positive_between(*each) for each in stretches)
    return prove(all_of(between(MINUS_ONE, value, ONE), *parts), by=by)


_STRETCHES = {"sin": (pi_times(-1, 2), pi_times(1, 2)), "cos": (ZERO, PI), "atan": None}
ORDERED = tuple(_STRETCHES)


@cache
def order(op: str) -> Fact:
    """Where sin or atan rises, or cos falls: how its values at x and y compare."""
    stretch = _STRETCHES[op]
    inside = all_of(*(between(stretch[0], end, stretch[1]) for end in (X, Y) if stretch))
    rising = neg(cos(_T)) if op == "cos" else Term(op, _T)
    by = [*map(rules.assume, conjuncts(inside)), *(of(signs(each), _T) for each in WAVES)]
    condition = prove(monotone_condition(rising, _T, X, Y, True), by=by)
    law = rules.discharge(inside, rules.monotone(rising, _T, X, Y, True, condition))
    mirrored = of(law, Y, X)
    return prove(all_of(law.formula, mirrored.formula), by=[law, mirrored])


@cache
def angle_is_zero() -> Fact:
    conditions = all_of(eq(sin(X)), lt(neg(PI), X), lt(X, PI))
    return prove(implies(conditions, eq(X)), by=[signs("sin")])


@cache
def tan_as_quotient() -> Fact:
    law = implies(ne(cos(X)), eq(Term("tan", X), div(sin(X), cos(X))))
    return prove(law, by=[rules.textbook("tan-quotient")])


_LEG, _HYPOTENUSE = sqrt(sub(ONE, power(X, 2))), sqrt(add(ONE, power(X, 2)))
_TRIANGLES = {
    "asin": {"sin": X, "cos": _LEG},
    "acos": {"sin": _LEG, "cos": X},
    "atan": {"sin": div(X, _HYPOTENUSE), "cos": div(ONE, _HYPOTENUSE)},
}


def _domain(arc: str) -> Term:
    return TRUE if arc == "atan" else between(MINUS_ONE, X, ONE)


@cache
def of_arc(op: str, arc: str) -> Fact:
    """The sine or the cosine of asin(x), acos(x) or atan(x): two unit vectors have product 1."""
    angle, sides, domain = Term(arc, X), _TRIANGLES[arc], _domain(arc)
    inner = add(*(mul(Term(wave, angle), side) for wave, side in sides.items()))
    steady = _constant(inner, ONE if arc == "acos" else ZERO, domain)
    unit = prove(implies(domain, eq(add(*(power(s, 2) for s in sides.values())), ONE)))
    gap = sub(Term(op, angle), sides[op])
    other = next(sub(Term(wave, angle), side) for wave, side in sides.items() if wave != op)
    close = implies(domain, eq(add(power(gap, 2), power(other, 2))))
    shown = prove(close, by=[steady, unit, of(pythagoras(), angle)])
    squares = prove(implies(eq(add(power(X, 2), power(Y, 2))), eq(X)))
    law = implies(domain, eq(Term(op, angle), sides[op]))
    return prove(law, by=[shown, of(squares, gap, other)])


@cache
def arc_range(arc: str) -> Fact:
    """The values that asin, acos or atan takes, and its sign."""
    angle, quarter = Term(arc, X), pi_times(1, 2)
    ends = (-1, 4) if arc == "acos" else (-2, 2)
    rough = rules.enclose(between(number(min(ends)), angle, number(max(ends))), {}, 1)
    if arc == "acos":
        parts = [between(ZERO, angle, PI)]
        by = [of(_shifted("sin", 1), sub(angle, PI))]
        by.append(of(signs("sin"), sub(angle, PI)))

    else:
        parts = [(_inside if arc == "atan" else between)(neg(quarter), angle, quarter)]
        parts += [implies(op(X), op(angle)) for op in (lt, eq, gt)]
        by = []
    by += [rough, pi_bounds()]
    by += [law for op in WAVES for law in (of_arc(op, arc), of(signs(op), angle))]
    return prove(implies(_domain(arc), all_of(*parts)), by=by)


@cache
def asinh_as_log() -> Fact:
    sides = Term("asinh", X), log(add(X, _HYPOTENUSE))
    return prove(eq(*sides), by=[_constant(sub(*sides))])


def basics(atom: Term) -> tuple[Fact, ...]:
    """What a solver should know of the value of a circular function."""
    if atom.op in ARCS:
        laws = [arc_range(atom.op)]
    elif atom.op in WAVES:
        laws = [signs(atom.op), pythagoras()]
    else:
        laws = [*map(signs, WAVES), pythagoras(), rules.textbook("tan-quotient")]
    return pi_bounds(), *(of(law, atom.args[0]) for law in laws)
