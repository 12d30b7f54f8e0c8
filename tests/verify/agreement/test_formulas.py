from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from certiform import formulas
from certiform.theory.notation import held
from certiform.theory.specgd.gradient_descent import flow_entry, gd_entry, lambda_i, sigma_i
from certiform.theory.specgd.model import alpha, c, eta, m, p, t, total, v
from certiform.verify.agreement import formulas as evaluation
from certiform.verify.agreement.formulas import ACCURACY, numeric
from certiform.verify.agreement.rounding import as_typed, extended
from certiform.verify.numerals import read_float

x, y = sympy.symbols("x y", real=True)


@pytest.mark.parametrize("entry", [gd_entry, flow_entry])
def test_a_tiny_step_keeps_its_relative_accuracy(entry):
    formula = numeric(entry(sigma_i, lambda_i, t), sigma_i, lambda_i, eta, t)
    steps = np.array([0, 1, 3, 1000])
    np.testing.assert_allclose(formula(0.5, 1, 1e-17, steps), 0.5e-17 * steps, rtol=1e-13)


@given(st.integers(-30, 0), st.integers(1, 30), st.integers(0, 200))
def test_gd_matches_rational_arithmetic_at_every_scale(power, digits, steps):
    rate = digits * Fraction(10) ** power / 10
    formula = numeric(gd_entry(sigma_i, lambda_i, t), sigma_i, lambda_i, eta, t)
    expected = float(1 - (1 - rate) ** steps)
    assert formula(1, 1, rate, steps) == pytest.approx(expected, rel=ACCURACY, abs=0)


@pytest.mark.filterwarnings("error")
def test_only_the_chosen_branch_counts():
    formula = numeric(sympy.Piecewise((0, sympy.Eq(x, 0)), (1 / x, True)), x)
    assert formula(0.0) == 0
    assert formula([0, 4, -2]).tolist() == [0, 0.25, -0.5]


def test_a_constant_has_a_value_at_each_point():
    assert numeric(sympy.Rational(5, 4), x)(np.arange(4)).tolist() == [1.25] * 4
    assert numeric(x, x, y)([1, 2], [[0], [0], [0]]).shape == (3, 2)
    assert numeric(3)() == 3


@pytest.mark.parametrize("name", ["lambda", "beta", "gamma", "N", "S", "E", "I", "η′", "a b"])
def test_any_name_is_a_variable(name):
    symbol = sympy.Symbol(name)
    assert numeric(symbol**2 + 1, symbol)(3) == 10


def test_function_values_sums_and_held_parts():
    assert numeric(held(alpha(m)) * 2, p(m), v)(0.25, 0.25) == 1
    assert numeric(v * total(p(c) ** 2), total(p(c) ** 2), v)(3, 2) == 6


def test_jumps_follow_the_decimals_as_typed():
    assert numeric(sympy.ceiling(x / y), x, y)([0.3, 2.1, 0.31], [0.1, 0.3, 0.1]).tolist() == [
        3,
        7,
        4,
    ]
    assert numeric(sympy.floor(x / y), x, y)(1 / 9, 1 / 90) == 10
    assert numeric(sympy.Mod(x, y), x, y)([0.3, -1], [0.1, 2]).tolist() == [0, 1]
    assert numeric(x + y <= sympy.Rational(3, 10), x, y)(0.1, [0.2, 0.21]).tolist() == [1, 0]


def test_undefined_values_are_nan_and_overflow_cancels():
    assert np.isnan(numeric(1 / x + sympy.log(y), x, y)([0, 1, np.nan], [1, -1, 1])).all()
    assert numeric(held(x**t) / y**t, x, y, t)(6, 3, 1000) == pytest.approx(2.0**1000)


def test_a_missing_symbol_is_named():
    with pytest.raises(ValueError, match="also depends on y"):
        numeric(x + y, x)


COUNT = 3000
SPREAD = np.linspace(0.001, 0.5, COUNT)
EPOCHS = {"lambda_1": 4, "lambda_next": 1.5, "lambda_n": 1, "b": 10, "R": 3}
HARD = [
    ("specgd_entry", {"sigma": 0.05, "lambda_": 0.45, "eta": 1 / 90, "t": np.arange(COUNT)}),
    ("specgd_entry", {"sigma": [[0.1], [0.3]], "lambda_": 1, "eta": 0.1, "t": np.arange(COUNT)}),
    ("gd_entry", {"sigma": 0.05, "lambda_": 0.45, "eta": 1e-4, "t": np.arange(COUNT)}),
    ("cycle_multiplier", {"alpha": SPREAD, "eta": 1 / 90}),
    ("small_rate_epochs", EPOCHS | {"eta_2": 1e-9, "epsilon": SPREAD}),
    ("small_rate_epochs", EPOCHS | {"eta_2": SPREAD / 50, "epsilon": 0.01}),
    ("small_rate_epochs", EPOCHS | {"eta_2": 0.1, "epsilon": SPREAD - 0.3}),
]


@pytest.mark.parametrize(("name", "arguments"), HARD)
def test_a_large_array_has_each_points_own_value_with_few_done_exactly(
    name, arguments, monkeypatch
):
    formula, calls, rigorous = getattr(formulas, name), [], evaluation._rigorous
    monkeypatch.setattr(evaluation, "_rigorous", lambda *x: calls.append(x) or rigorous(*x))
    values = formula(**arguments).ravel()
    if np.finfo(np.longdouble).eps < np.finfo(float).eps:
        assert len(calls) < COUNT / 20
    columns = dict(zip(arguments, np.broadcast_arrays(*arguments.values()), strict=True))
    for at in [*range(20), *range(0, len(values), 97)]:
        alone = formula(**{key: column.flat[at] for key, column in columns.items()})
        assert values[at] == pytest.approx(alone, rel=2 * ACCURACY, abs=0, nan_ok=True)


def test_an_undefined_condition_decides_nothing_that_another_one_does():
    formula = numeric(sympy.Or(sympy.log(x) > 0, x <= y - sympy.Rational(3, 10)), x, y)
    assert formula(np.full(50, -0.2), 0.1).tolist() == [1] * 50


FRACTIONS = st.fractions(-2000, 2000, max_denominator=2 * 10**6).map(float)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(
    st.lists(
        FRACTIONS | st.floats(-1e30, 1e30) | st.decimals(0, 1, places=12).map(float), min_size=20
    )
)
def test_an_array_is_read_as_each_of_its_floats_is(values):
    expected = np.array([extended(read_float(value)) for value in values])
    assert (abs(as_typed(np.array(values)) - expected) <= 2 * np.spacing(abs(expected))).all()
