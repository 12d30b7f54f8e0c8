"""The independent evaluator, on each kind of witness."""

from fractions import Fraction

import pytest

from certiform import Claim
from certiform.verify.checking.certificates.spot.witness import check_witness
from certiform.verify.kernel.building import ONE, number, power, variable
from certiform.verify.kernel.draws import Drawn, Finite
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.terms import Term

KINDS = {
    "n": "integer",
    "a": "sequence",
    "u": "vector(1)",
    "A": "matrix(2, 2)",
    "g": "vector(d) sequence",
    "f": "convex",
    "F": "monotone",
    "C": "convex_set",
}
ROOT = power(number(2), Fraction(1, 2))
KINK = Samples("convex", (), [(((0,),), ((1,),), 0), (((1,),), ((2,),), 1)])
FALLING = Samples("convex", (), [(((0,),), ((1,),), 0), (((1,),), ((2,),), -5)])
GROWING = Listed(0, (), Term("scale", INDEX, Term("unit", variable("d", "integer"), ONE)))
U = {"u": ((1,),)}
COIN = {
    "coin": Finite((Fraction(1), Fraction(-1)), (Fraction(1, 2),) * 2),
    "w": Drawn(Term("scale", Term("function", OUTCOME, ONE, value="coin"), Term("identity", ONE))),
}


@pytest.mark.parametrize(
    ("claim", "given", "witness", "standing"),
    [
        ("x^2 > x", "x > 0", {"x": Fraction(1, 2)}, "confirmed"),
        ("1/x > 0", "x >= 0", {"x": 0}, "confirmed"),
        ("x^2 > x", "x > 0", {"x": 2}, "contradicted"),
        ("x > 1", "1/x > 0", {"x": 0}, "contradicted"),
        ("x > 2", "x > 1", {"x": ROOT}, "confirmed"),
        ("x > 2", "x^2 = 2", {"x": ROOT}, "partly confirmed"),
        ("1/(x^2 - 2) > 0", (), {"x": ROOT}, "not confirmed"),
        ("exp(x) <= 1 + x", (), {"x": Fraction(1, 10**200)}, "confirmed"),
        ("Sum(1/i, (i, 1, n)) < 9", (), {"n": 5000}, "confirmed"),
        ("Sum(1/i, (i, 1, n)) < 9", (), {"n": 10**12}, "not confirmed"),
        ("for all t >= 0: a(t) < 20", (), {"a": Listed(0, (), INDEX)}, "confirmed"),
        ("a(0) > 0", "for all t >= 0: a(t) >= 0", {"a": Listed(0, (0,), 1)}, "partly confirmed"),
        ("a(0) > 0", "for all t >= 0: a(t) >= 0", {"a": Listed(0, (0,), -1)}, "contradicted"),
        ("norm(g(3)) < 3", (), {"g": GROWING, "d": 2}, "confirmed"),
        ("psd(A)", "A = A^T", {"A": ((1, 2), (2, 1))}, "confirmed"),
        ("f(u) <= f(0)", (), {"f": KINK, **U}, "confirmed"),
        ("f(u) >= f(0)", (), {"f": FALLING, **U}, "not confirmed"),
        ("F(u) = u", (), {"F": Affine(((2,),), ((0,),)), **U}, "confirmed"),
        ("proj(C, u) = u", (), {"C": Hull([((0,),)]), **U}, "confirmed"),
        ("E(norm(w)^2) = 0", (), COIN, "confirmed"),
        ("E(norm(w)^2) = 0", (), COIN | {"w": ((1,),)}, "contradicted"),
    ],
)
def test_a_witness_is_confirmed_only_for_certain(claim, given, witness, standing):
    kinds = KINDS | ({"w": "noise(1)"} if "w" in witness else {})
    checked = check_witness(Claim(claim, given, variables=kinds).statement, witness)
    assert (checked.standing, checked.formula is None) == (standing, standing == "confirmed")
