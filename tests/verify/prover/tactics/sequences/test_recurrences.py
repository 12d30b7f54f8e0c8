import pytest

DESCENT = ["x(0) = a", "x(n + 1) = x(n) - g*x(n)"]
FIBONACCI = ["F(0) = 0", "F(1) = 1", "F(n + 2) = F(n + 1) + F(n)"]
HEAVY_BALL = ["x(0) = 2", "x(1) = a + b", "x(n + 2) = (a + b)*x(n + 1) - a*b*x(n)"]
HERON = ["x(0) = 2", "x(n + 1) = x(n)/2 + 1/x(n)"]
COUPLED = ["x(0) = 1", "y(0) = 0", "x(n + 1) = x(n) - g*y(n)", "y(n + 1) = y(n) + g*x(n)"]


@pytest.mark.parametrize(
    ("recurrence", "claim", "given"),
    [
        (DESCENT, "x(n) = (1 - g)^n*a", []),
        (DESCENT, "x(n)^2 <= a^2*exp(-2*g*n)", ["0 <= g <= 1"]),
        (HEAVY_BALL, "x(n) = a^n + b^n", []),
        (FIBONACCI, "F(n) <= (7/4)^n", []),
        (FIBONACCI, "F(40) = 102334155", []),
        (HERON, "x(n + 1) <= x(n)", []),
        (COUPLED, "x(n)^2 + y(n)^2 = (1 + g^2)^n", []),
    ],
)
def test_closed_forms_and_bounds_are_proved(settle, recurrence, claim, given):
    result = settle(claim, "n >= 0", *given, recurrence=recurrence)
    assert result.verdict == "proved", result.detail


def test_a_second_order_recurrence_takes_two_values_at_a_time(settle):
    result = settle("x(n) = a^n + b^n", "n >= 0", recurrence=HEAVY_BALL)
    assert result.steps[-1].text == "induction: on n, from 0, 2 values at a time"


def test_a_closed_form_serves_the_claim(settle):
    given = "n >= 0", "0 <= g <= 1", "a >= 0"
    closed_form = ["x(n) = (1 - g)^n*a"]
    result = settle("x(n) <= a*exp(-g*n)", *given, recurrence=DESCENT, closed_form=closed_form)
    assert result.verdict == "proved"
    assert result.steps[0].text == "a given step"


def test_a_closed_form_that_is_off_by_one_is_refuted(settle):
    result = settle("x(n) = (1 - g)^(n + 1)*a", "n >= 0", recurrence=DESCENT)
    a, g, n = (result.judgement.point[name] for name in "agn")
    assert (1 - g) ** n * a != (1 - g) ** (n + 1) * a


def test_a_member_before_the_start_is_undefined(settle):
    result = settle("F(n) >= 0", recurrence=FIBONACCI)
    assert result.judgement.point == {"n": -1}
    assert "starts at 0" in result.detail
