"""A hypothesis that is not needed loses no proof, and one that is needed is not lost."""

import pytest

from certiform import Claim
from certiform.verify.prover.decide import decide

GENEROUS = 30
KINDS = dict.fromkeys("abz", "sequence") | {"n": "integer", "u": "vector", "f": "smooth_convex(L)"}
KINDS |= dict.fromkeys("Lxy", "real")
TRUE = {
    "a telescoping identity": (
        "Sum(b(t)*(a(t) - a(t + 1)) + a(t + 1)*(b(t) - b(t + 1)), (t, 1, n))"
        " = a(1)*b(1) - a(n + 1)*b(n + 1)",
        "n >= 1",
    ),
    "a bound on numbers": ("x*y <= exp(x) + y*log(y) - y", "y > 0"),
}
UNNEEDED = {
    "recursions": (
        "for all t >= 1: a(t + 1) <= a(t) - x^2*b(t)^2",
        "for all t >= 1: 0 <= b(t + 1) <= b(t)",
        "for all t >= 1: a(t) >= Sum(b(j), (j, 1, t))",
    ),
    "another sequence": ("for all t >= 1: z(t + 1) >= z(t) + a(t)^2*x^2",),
    "a function": ("L > 0", "norm(grad(f, u))^2 <= L*(1 + x^2 + n^2)"),
}


def attempt(claim, *given):
    return decide(Claim(claim, given=given, variables=KINDS).statement, GENEROUS)


@pytest.mark.parametrize("unneeded", UNNEEDED)
@pytest.mark.parametrize("name", TRUE)
def test_a_proof_is_found_beside_hypotheses_that_it_does_not_need(name, unneeded):
    assert attempt(*TRUE[name], *UNNEEDED[unneeded]).verdict == "proved"


def test_a_hypothesis_that_only_a_number_links_to_the_goal_is_used():
    given = "n >= 1", "for all t >= 1: a(t) <= x", "x <= b(1)", "for all t >= 1: b(t) <= 2"
    assert attempt("a(n) <= 2", *given).verdict == "proved"
