"""Claims with circular functions, factorials, tight points, poles and tails."""

import pytest

from certiform.verify.language.printing.points import point_text

TRUE = {
    "an identity": ("cos(3*x) = 4*cos(x)^3 - 3*cos(x)",),
    "special angles": ("sin(5*pi/6) + tan(-pi/4) + cos(x + pi) + cos(x) = -1/2",),
    "whole turns": ("sin(n*pi) = 0",),
    "Machin's formula": ("4*atan(1/5) - atan(1/239) = pi/4",),
    "two arcs": ("asin(x) + acos(x) = pi/2", "-1 <= x <= 1"),
    "asinh": ("sinh(asinh(x)) = x",),
    "tight at both ends": ("sin(x) >= 2*x/pi", "0 <= x <= pi/2"),
    "tight to third order": ("sin(x) > x - x^3/6", "x > 0"),
    "tight inside": ("1 - cos(x) <= x^2/2",),
    "a pole": ("tan(x) > x", "0 < x < pi/2"),
    "the edge of a domain": ("acos(x)/pi >= 0.878*(1 - x)/2", "-1 <= x <= 1"),
    "a tail": ("x*sin(1/x) > 0.84", "x >= 1"),
    "a curved region": ("cos(x) + cos(y) > 1.5", "x^2 + y^2 <= 1"),
    "a root by an equation": ("atan(x) >= x/s", "x >= 0", "s > 0", "s^2 = 1 + x^2"),
    "two variables": ("abs(sin(x) - sin(y)) <= abs(x - y)",),
    "a schedule": ("Sum(1 + cos(pi*i/n), (i, 0, n - 1)) = n + 1", "n >= 1"),
    "a falling schedule": ("cos(pi*(k + 1)/n) <= cos(pi*k/n)", "0 <= k < n"),
    "a derivative": ("d/dx[x*atan(x) - log(1 + x^2)/2] = atan(x)",),
    "a factorial": ("factorial(n + 1) >= 2^n", "n >= 0"),
    "Pascal's rule": ("binomial(n + 1, k + 1) = binomial(n, k) + binomial(n, k + 1)", "n >= 0"),
}
FALSE = {
    "a narrow hypothesis": ("x > 100", "tan(x) > 10^7", "x > 0"),
    "a narrow dip": ("acos(x)/pi >= 0.8786*(1 - x)/2", "-1 <= x <= 1"),
    "a pole": ("tan(x)^2 >= 0", "0 <= x <= 2"),
    "outside the domain": ("asin(x) <= 2",),
    "a tie": ("sin(x) < 1", "0 <= x <= 2"),
    "a negative count": ("factorial(n) >= 1",),
    "a tiny constant": ("x > 1e-5000", "x > 0"),
    "a huge constant": ("x < 0", "x > 1e5000"),
}


@pytest.mark.parametrize("formulas", TRUE.values(), ids=TRUE)
def test_proved(settle, formulas):
    result = settle(*formulas, seconds=20)
    assert result.verdict == "proved", result.detail


@pytest.mark.parametrize("formulas", FALSE.values(), ids=FALSE)
def test_refuted_with_a_short_witness(settle, formulas):
    result = settle(*formulas, seconds=20)
    assert result.verdict == "refuted", result.detail
    assert len(point_text(result.judgement.point)) < 40


def test_a_conserved_quantity_bounds_a_recurrence(settle):
    recurrence = ["T(0) = 1", "T(1) = a", "T(k) = 2*a*T(k - 1) - T(k - 2)"]
    result = settle("abs(T(k)) <= 1", "-1 <= a <= 1", "k >= 0", recurrence=recurrence, seconds=5)
    assert result.verdict == "proved", result.detail


def test_a_witness_shrinks_along_its_equations(settle):
    given = "y = x*z/(1 - z^3)", "w = y + x/sqrt(z)", "0 < z < 1"
    result = settle("w <= 3*x or x <= 0", *given)
    assert result.verdict == "refuted"
    assert len(point_text(result.judgement.point)) < 80
