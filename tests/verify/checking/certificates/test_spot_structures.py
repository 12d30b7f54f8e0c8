"""The spot check on products, series, matrices and classes of functions."""

from fractions import Fraction
from random import Random

import pytest

from certiform.verify.checking.certificates.spot import classes, draws
from certiform.verify.checking.certificates.spot.check import SpotCheck, spot_check
from certiform.verify.checking.certificates.spot.example import at_example
from certiform.verify.checking.certificates.spot.meaning import Budget, Cell
from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    eq,
    ge,
    gt,
    le,
    lt,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.classes import CLASSES, FACTS
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term

q, L = variable("q"), variable("L")
i, n, d = (variable(name, "integer") for name in "ind")
F, A, TWO = Term("map", d, value="f"), Term("matrix", d, d, value="A"), number(2)
u, v = (Term("matrix", d, ONE, value=name) for name in "uv")
ORIGIN, SMALL, ROOMY = Term("zeros", d, ONE), lt(Term("abs", q), ONE), ge(d, ONE)


def x(index):
    return Term("matrix", d, ONE, index, value="x")


def r(index):
    return Term("function", index, value="r")


def series(body):
    return Term("series", i, ZERO, body)


def step(point, length):
    return Term("matrix_add", point, Term("scale", mul(MINUS_ONE, length), Term("grad", F, point)))


def descends(length):
    return le(Term("value", F, step(u, div(number(length), L))), Term("value", F, u))


NEIGHBOURS = {
    "product": (
        [ge(n)],
        eq(Term("product", i, ONE, n, i), Term("factorial", n)),
        eq(Term("product", i, ZERO, n, i), Term("factorial", n)),
    ),
    "extremes": (
        [ge(n)],
        le(Term("range_min", i, ZERO, n, r(i)), Term("range_max", i, ZERO, n, r(i))),
        le(Term("range_min", i, ONE, n, r(i)), Term("range_max", i, ONE, n, r(i))),
    ),
    "series": (
        [SMALL],
        eq(series(mul(i, power(q, i))), div(q, power(sub(ONE, q), 2))),
        eq(series(mul(i, power(q, i))), div(ONE, power(sub(ONE, q), 2))),
    ),
    "divergence": (
        [],
        eq(series(add(div(q, power(TWO, i)), power(q, i), mul(MINUS_ONE, power(q, i)))), add(q, q)),
        ge(power(series(power(q, i)), 2)),
    ),
    "inverse": (
        [Term("psd", A)],
        ge(Term("trace", Term("inverse", Term("matrix_add", A, Term("identity", d))))),
        ge(Term("trace", Term("inverse", A))),
    ),
    "entry": ([ROOMY, Term("psd", A)], ge(Term("entry", A, d, d)), ge(Term("entry", A, ONE, d))),
    "powers": (
        [ge(n)],
        eq(Term("matrix_power", A, n), Term("matrix_product", i, ONE, n, A)),
        eq(Term("matrix_power", A, n), Term("matrix_sum", i, ONE, n, A)),
    ),
    "descent": ([ROOMY, Term("smooth", F, L)], descends(2), descends(3)),
    "minimum": (
        [ROOMY, Term("convex", F), eq(Term("grad", F, v), ORIGIN)],
        ge(Term("value", F, u), Term("value", F, v)),
        eq(Term("value", F, u), mul(div(ONE, TWO), Term("dot", u, Term("grad", F, u)))),
    ),
    "projection": (
        [ROOMY, Term("convex_set", F), Term("inside", F, v)],
        eq(Term("proj", F, v), v),
        eq(Term("proj", F, u), u),
    ),
}


@pytest.mark.parametrize(("hypotheses", "true", "false"), NEIGHBOURS.values(), ids=NEIGHBOURS)
def test_a_true_claim_passes_and_its_false_neighbour_fails(hypotheses, true, false):
    passed = spot_check(Statement("s", tuple(hypotheses), true))
    assert (passed.failure, passed.points >= 5) == ("", True)
    assert spot_check(Statement("s", tuple(hypotheses), false)).failure


@pytest.mark.parametrize("name", FACTS)
def test_drawn_members_obey_their_class(name):
    condition, conclusion = TEXTBOOK[name].formula.args
    passed = spot_check(Statement(name, conjuncts(condition), conclusion))
    assert (passed.failure, passed.points >= 5) == ("", True)


def test_it_knows_every_class_and_draws_kinks():
    assert set(classes.CLASSES) == {op for op, kind in CLASSES.items() if kind.forms}
    cell, convex = Cell("f", "map", shape=(2,)), classes.bounds("convex", [])
    drawn = [draws.member(Random(seed), cell, convex) for seed in range(9)]
    assert any(member.kink for member in drawn)


def test_a_series_that_is_not_geometric_is_not_counted():
    basel = lt(series(power(add(i, ONE), -2)), TWO)
    assert spot_check(Statement("s", (), basel)) == SpotCheck(0)


def test_a_long_entry_does_not_spoil_a_singular_value():
    first = Term("unit", TWO, ONE)
    long = Term("scale", number(Fraction(2515933593, 1779033703)), first)
    assert spot_check(Statement("s", (), eq(Term("svd_power", long, ZERO), first))) == SpotCheck(1)


def test_a_first_value_may_be_free():
    descent = (Recurrence(x(n), (x(ZERO),), step(x(n), div(ONE, L))),)
    hypotheses = ROOMY, ge(n), Term("smooth_convex", F, L)
    sides = Term("value", F, x(n)), Term("value", F, x(ZERO))
    assert spot_check(Statement("s", hypotheses, le(*sides), descent)).points >= 5
    assert "x(0) = " in spot_check(Statement("s", hypotheses, ge(*sides), descent)).failure


KINK = Samples("convex", (), ((((0,),), ((1,),), 0), (((0,),), ((-1,),), 0)))


@pytest.mark.parametrize(
    ("formula", "given", "truth"),
    [
        (eq(add(r(ZERO), r(TWO)), number(9)), Listed(0, (5,), power(INDEX, 2)), "true"),
        (eq(Term("function", ONE, ZERO, value="r")), (Listed(0, (0,), 1),), "true"),
        (eq(x(TWO), u), Listed(0, (((1,),),), ((-1,),)), "true"),
        (eq(Term("prox", F, ONE, u), ORIGIN), KINK, "true"),
        (eq(Term("prox", F, ZERO, u), ORIGIN), KINK, "undefined"),
        (Term("smooth", F, ONE), Affine(((-1,),), ((3,),)), "true"),
        (Term("convex", F), Affine(((-1,),), ((3,),)), "unknown"),
        (gt(Term("value", F, u)), Affine(((1,),), ((Fraction(1, 2),),)), "false"),
        (eq(Term("proj", F, u), ORIGIN), Hull((((1,),), ((0,),))), "true"),
    ],
)
def test_it_reads_each_kind_of_value(formula, given, truth):
    example = {"d": 1, "u": ((-1,),)} | dict.fromkeys("rxf", given)
    assert (
        at_example(Statement("s", (), formula), example, Budget(5000)).truth(formula, {}) == truth
    )


@pytest.mark.parametrize(
    "given",
    [
        *(3, (), Term("value", F, u), Hull(()), Affine(1, ()), Listed(0, (), 0)),
        *(Samples("smooth", (1,), KINK.rows), Samples("smooth", (), ()), Samples("x", (), ((),))),
    ],
)
def test_a_senseless_example_is_passed_over(given):
    statement = Statement("s", (Term("smooth", F, L),), descends(1))
    passed = spot_check(statement, {"d": 1, "L": 1, "u": u, "f": given})
    assert (passed.failure, passed.points >= 5) == ("", True)
