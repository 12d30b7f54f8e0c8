"""Points whose sequences never end: what a proof confirms of them, and what it must not."""

from fractions import Fraction

import pytest

from certiform.verify.kernel.building import number, power
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.tactics.table import TACTICS
from certiform.verify.prover.witnesses.confirm import Confirmation

HALF = Fraction(1, 2)
HALVING = power(number(HALF), INDEX)
SHRINKS = "for all t >= 0: a(t + 1) <= q*a(t)"
GRONWALL = "for all t >= 0: a(t) <= 1 + q*Sum(a(i), (i, 0, t))"


def is_witness(claim, point):
    try:
        return bool(Confirmation(Backtracking(TACTICS, State()).blank, claim.statement).of(point))
    except RefusedError:
        return False


@pytest.mark.parametrize(
    ("given", "a", "confirmed"),
    [
        (SHRINKS, Listed(0, (4, 1), 0), True),
        (SHRINKS, Listed(0, (4,), HALVING), True),
        (SHRINKS, Listed(0, (4, 1), HALF), False),
        (SHRINKS, Listed(0, (4, 3), 0), False),
        (GRONWALL, Listed(0, (2, 4), 1), True),
        (GRONWALL, Listed(0, (2, 4), power(number(3), INDEX)), False),
        ("for all t: a(t) >= 0", Listed(0, (4,), power(INDEX, 2)), True),
        ("for all t: a(t) >= 0", Listed(0, (4,), INDEX), False),
    ],
)
def test_a_hypothesis_must_hold_however_the_sequence_goes_on(written, given, a, confirmed):
    assert is_witness(written("a(0) <= 1", given), {"a": a, "q": HALF}) is confirmed


@pytest.mark.parametrize(("rest", "confirmed"), [(INDEX, True), (HALVING, False)])
def test_a_conclusion_about_all_indices_fails_at_one(written, rest, confirmed):
    claim = written("for all t >= 0: a(t) <= 7")
    assert is_witness(claim, {"a": Listed(0, (), rest)}) is confirmed


@pytest.mark.parametrize(("curvature", "confirmed"), [(1, True), (3, False)])
def test_a_recurrence_of_vectors_that_comes_to_rest(written, curvature, confirmed):
    claim = written(
        "f(x(0)) <= f(x(1))",
        "for all t >= 0: norm(grad(f, x(t))) <= 3*q",
        kinds={"f": "convex", "x": "vector(1) sequence"},
        recurrence=["x(k + 1) = x(k) - grad(f, x(k))"],
    )
    start = Listed(0, (((1,),),), ((0,),))
    point = {"q": 1, "x": start, "f": Affine(((curvature,),), ((0,),))}
    assert is_witness(claim, point) is confirmed
