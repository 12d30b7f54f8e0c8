"""One claim for each method that the benchmark does not reach."""

import pytest

from certiform.verify.kernel.normal import normal
from certiform.verify.prover.tactics.analysis import taylor_bounds

TRUE = {
    "limit at infinity": ["log(1 + 1/x) > 2/(2*x + 1)", "x > 0"],
    "limit of an exponential": ["1/(1 + exp(x)) <= log(1 + exp(-x))"],
    "concavity": ["log(a + y) >= (1 - a)*log(y) + a*log(1 + y)", "0 < a < 1", "y > 0"],
    "multiple of a hypothesis": ["x >= a*log(x)", "a >= 1", "x > 0", "x >= 2*a*log(a)"],
    "hypothesis with a logarithm": ["(1 - u)^n <= r", "0 < u < 1", "0 < r < 1", "n >= log(1/r)/u"],
    "one argument": ["log(x/y) <= x/y - 1", "x > 0", "y > 0"],
    "implied range": ["exp(x) <= 1 + x + x^2", "x^2 <= 1"],
    "implication": ["Implies(exp(x) <= 2, x <= 1)"],
    "disjunction": ["x <= 0 or log(x) < x"],
    "piecewise": ["Piecewise((x*log(x), x > 0), (0, True)) >= -1/exp(1)"],
    "integral bound": ["Sum(1/i^2, (i, 1, n)) <= 2", "n >= 1"],
    "empty sum": ["Sum(1/i, (i, 1, n)) = 0", "n <= 0"],
    "nested sum": ["Sum(Sum(j, (j, 1, i)), (i, 1, n)) = n*(n + 1)*(n + 2)/6", "n >= 1"],
    "moving lower end": [
        "Sum(1/i, (i, n + 1, 2*n)) = Sum(1/i, (i, 1, 2*n)) - Sum(1/i, (i, 1, n))",
        "n >= 1",
    ],
    "negative base": ["(-2)^(2*n) >= 1", "n >= 0"],
    "periodic floors": ["floor(x) + floor(x + 1/2) = floor(2*x)"],
    "remainders": ["mod(n^2 + n, 2) = 0"],
    "floor in an exponent": ["2^ceiling(log(x)/log(2)) < 2*x", "x >= 1"],
    "exact tie of constants": ["ceiling(log(1000)/log(10)) = 3"],
    "irrational example": ["x^4 = 4", "x^2 = 2"],
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(settle, name):
    result = settle(*TRUE[name])
    assert result.verdict == "proved", result.detail


@pytest.mark.parametrize("op", taylor_bounds.ESTIMATES)
def test_every_bound_in_the_table_is_derived_and_assumes_nothing(op):
    for estimate in taylor_bounds.ESTIMATES[op]:
        fact = taylor_bounds.law(op, estimate)
        assert not fact.assumptions
        assert estimate.value in fact.formula.subterms()
        assert normal(fact.formula).free
