from fractions import Fraction

import pytest

from certiform.verify.language.printing.text import text
from certiform.verify.prover.witnesses import confirm


def test_a_witness_is_shrunk_and_shows_both_sides(settle):
    result = settle("x*y <= x + y + 3", "x > 0", "y > 0")
    assert all(each.denominator <= 2 and each <= 100 for each in result.judgement.point.values())
    x, y = result.judgement.point["x"], result.judgement.point["y"]
    assert result.detail == f"the left side is {x * y} and the right side is {x + y + 3}"


def test_a_narrow_failure_is_found(settle):
    result = settle("exp(-10^12*(x - 7/13)^2) <= 1/2")
    assert result.judgement.point == {"x": Fraction(7, 13)}


def test_an_isolated_integer_is_found(settle):
    result = settle("abs(sqrt(2)*n - floor(sqrt(2)*n + 1/2)) >= 1/1000", "1 <= n <= 500")
    assert result.judgement.point == {"n": 408}


@pytest.mark.parametrize(
    ("claim", "witness"),
    [("1/(x^2 - 2)^2 > 0", "sqrt(2)"), ("log(x) < x/exp(1)", "exp(1)")],
)
def test_a_failure_at_one_irrational_point_is_confirmed_by_a_proof(settle, claim, witness):
    result = settle(claim, "x > 0")
    assert text(result.judgement.point["x"]) == witness
    assert result.judgement.point_fact is not None


def test_a_sum_too_long_to_add_up_is_bounded_instead(settle):
    result = settle("Sum(1/i, (i, 1, n)) <= 25", "n >= 1")
    assert result.judgement.point["n"] > 4 * 10**10
    assert result.detail.startswith("the left side is about 2")
    assert any(step.text.startswith("a bound on a sum") for step in result.steps)


def test_a_long_sum_whose_terms_may_be_undefined_is_not_added_up_either(settle, monkeypatch):
    evaluated = []
    monkeypatch.setattr(confirm, "unsettled", lambda *arguments: evaluated.append(arguments))
    result = settle("Sum(1/i^2, (i, 1, n)) <= 1.6449", "n >= 1")
    assert result.verdict == "refuted"
    assert result.judgement.point["n"] > 29_000
    assert not evaluated


def test_a_witness_satisfies_an_equation_among_the_hypotheses(settle):
    result = settle("a*b <= 1/5", "a + b = 1")
    assert sum(result.judgement.point.values()) == 1
