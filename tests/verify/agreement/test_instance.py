import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import MatrixSymbol, Mod, Piecewise, Rational, Sum, ceiling, exp, floor, log, sign, sqrt

from certiform.theory.notation import each, eq, functions, held, integers, polar, reals
from certiform.theory.notation import given as if_
from certiform.verify.agreement.instance import Instance, Measured, NoValueError, Truth
from certiform.verify.kernel.evaluation import decide
from certiform.verify.language.sympy.exact import from_sympy

x, y = reals("x y")
i, n = integers("i n")
f = functions("f")
A, B = MatrixSymbol("A", 2, 2), MatrixSymbol("B", 2, 2)


def truth(formula, **values):
    return Instance(values).truth(from_sympy(formula))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (eq(x + y, Rational(3, 10)), Truth.TRUE_AT_A_TIE),
        (x + y > Rational(3, 10), Truth.FALSE_AT_A_TIE),
        (eq(x + y, Rational(3, 10) + Rational(1, 10**12)), Truth.FALSE),
        (eq(ceiling((x + y) / x), 3), Truth.TRUE_AT_A_TIE),
        (eq(sign(x + y - Rational(3, 10)), 0), Truth.TRUE_AT_A_TIE),
        (1 / (x + y - Rational(3, 10)) > 0, Truth.UNDEFINED),
        (log(x - y) < 0, Truth.UNDEFINED),
        (if_(x > y, log(x - y) < 0), Truth.TRUE),
        (if_(eq(2 * x, y), x > y), Truth.FALSE),
    ],
    ids=str,
)
def test_rounding_is_a_tie_and_more_is_not(formula, expected):
    assert truth(formula, x=0.1, y=0.2) is expected


def test_a_measured_error_is_carried_through():
    formula = eq(100 * x, 1)
    assert truth(formula, x=Measured(0.0101, 2e-4)).holds
    assert truth(formula, x=Measured(0.0101, 5e-5)).fails


def test_matrices_are_compared_within_their_errors():
    rank_one = np.array([[3.0, 4], [6, 8]])
    assert truth(eq(polar(A), B), A=rank_one, B=rank_one / np.sqrt(125)).holds
    assert truth(eq(polar(A), B), A=rank_one, B=rank_one / np.sqrt(125) + 1e-11).fails


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        (each((i, 1, n), f(i) > 0), {"n": 3, "f": [1.0, 2.0]}),
        (x > 0, {"x": np.nan}),
        (x > 0, {}),
        (eq(A, B), {"A": np.eye(2), "B": np.full((2, 2), np.nan)}),
        (eq(A, B), {"A": np.eye(2), "B": np.eye(3)}),
    ],
)
def test_a_missing_value_is_never_a_pass(formula, values):
    with pytest.raises(NoValueError):
        truth(formula, **values)


EXPRESSIONS = (
    x / y,
    x**n,
    sqrt(held(x)) + exp(y),
    Mod(x, y) - floor(y),
    Sum(x * i**2, (i, 1, n)),
    Piecewise((x, x < y), (1 / x, True)),
)


@given(*[st.integers(-8, 8)] * 3, *[st.sampled_from(EXPRESSIONS)] * 2)
def test_it_agrees_with_exact_evaluation(a, b, count, left, right):
    formula = from_sympy(held(left) <= held(right))
    exact = decide(formula, {"x": from_sympy(Rational(a, 4)), "y": b, "n": count}).value
    found = Instance({"x": a / 4, "y": float(b), "n": count}).truth(formula)
    named = "undefined" if found is Truth.UNDEFINED else "true" if found.holds else "false"
    assert exact in (named, "unknown")
