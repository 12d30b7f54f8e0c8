"""Derivatives through vectors and matrices."""

from fractions import Fraction

import pytest

from certiform import Claim, prove
from certiform.verify.checking.certificates.spot.example import at_example
from certiform.verify.checking.certificates.spot.meaning import Budget
from certiform.verify.kernel.building import variable
from certiform.verify.kernel.calculus import differentiate, smooth
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.terms import MalformedError

KINDS = {"B": "matrix(n, n)", "C": "matrix(n, n)", "u": "vector(n)", "f": "convex"}
POINT = {
    "n": 2,
    "s": Fraction(2, 3),
    "B": ((1, 2), (-1, 3)),
    "C": ((0, 5), (2, 1)),
    "u": ((1,), (-4,)),
}


@pytest.mark.parametrize(
    "body",
    [
        "trace((B - s*C)^T*(B - s^2*C)*(s*B))",
        "norm((B + s*C)*u/s)^2",
        "dot(s*u, (B + s^3*C)*u)",
        "((s*B + C)*(C - s*B))[2, 1]",
        "trace(moment(s*B, C + s*B)*C)",
        "Sum(s^i*B*u + u, (i, 1, 3))[2]^2",
        "d/ds[norm(u - s^2*B*u)^2]",
    ],
)
def test_the_formal_derivative_is_what_power_series_give(body):
    statement = Claim(f"d/ds[{body}] = 0", variables=KINDS).statement
    slope = statement.conclusion.args[0]
    independent = at_example(statement, POINT, Budget(100_000)).value(slope, {})
    assert Evaluator(POINT).value(slope) == independent != 0


@pytest.mark.parametrize(
    "body",
    [
        "trace(inv(s*B))",
        "u[floor(s)]",
        "norm(grad(f, s*u))^2",
        "trace(polar(s*B))",
        "norm(sign(s*u))^2",
    ],
)
@pytest.mark.parametrize("operation", [differentiate, smooth])
def test_what_may_jump_is_not_differentiated(body, operation):
    term = Claim(f"{body} = 0", variables=KINDS).statement.conclusion.args[0]
    with pytest.raises(MalformedError):
        operation(term, variable("s"))


def test_a_line_search_is_differentiated():
    slope = "d/ds[trace((B - s*C)^T*(B - s*C))]"
    assert prove(f"{slope} = 2*s*norm(C)^2 - 2*dot(B, C)", variables=KINDS)
    assert not prove("d/ds[norm(s*u)] = norm(u)", variables=KINDS, timeout=1)
