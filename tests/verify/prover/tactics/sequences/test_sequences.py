"""Claims about sequences, sums, products and series: one for each method, and its false twin."""

from dataclasses import replace
from fractions import Fraction

import pytest

from certiform.verify.checking.catalogue import find
from certiform.verify.prover.decide import decide

GENEROUS = 60
WEIGHTS = "n >= 1", "for all i = 1..n: w(i) > 0", "Sum(w(i), (i, 1, n)) = 1"
FALLS = "n >= 1", "for all t >= 0: a(t) >= 0", "for all t >= 0: a(t + 1) <= a(t) - b(t)"
TWINS = {
    "induction": (
        "a(n) <= q^n*a(0) + {}/(1 - q)",
        ("1", "0.9"),
        ("n >= 0", "0 <= q < 1", "for all t >= 1: a(t) <= q*a(t - 1) + 1"),
    ),
    "telescoping": ("min(b(t), (t, 0, n - 1)) <= a(0)/(n + {})", ("0", "1"), FALLS),
    "terms that use the end": (
        "Sum(a(j)*Product(1 - a(i), (i, j + 1, n)), (j, 1, n)) = 1 - Product(1 - a(i), (i, {}, n))",
        ("1", "2"),
        ("n >= 1",),
    ),
    "cauchy-schwarz": (
        "Sum(w(i)*a(i), (i, 1, n))^2 <= {}*Sum(w(i)*a(i)^2, (i, 1, n))",
        ("1", "0.99"),
        WEIGHTS,
    ),
    "jensen": (
        "Sum(w(i)*exp(a(i)), (i, 1, n)) >= {}*exp(Sum(w(i)*a(i), (i, 1, n)))",
        ("1", "1.01"),
        WEIGHTS,
    ),
    "no negative term": (
        "Sum(q^j*(1 - q)^(n - j), (j, 1, n - 1)) >= 0",
        (),
        ("0 <= q <= 1", "n >= 2"),
    ),
    "a geometric series": ("Sum(j*q^j, (j, 1, oo)) = {}/(1 - q)^2", ("q", "1"), ("0 < q < 1",)),
    "partial sums": (
        "Sum(b(t), (t, 0, oo)) <= a(0)",
        (),
        (*FALLS, "for all t >= 0: b(t) >= 0"),
    ),
}


@pytest.mark.parametrize("method", TWINS)
def test_a_method_proves_a_claim_and_the_search_refutes_its_twin(written, method):
    claim, fillings, given = TWINS[method]
    for filling, verdict in zip(fillings or ("",), ("proved", "refuted"), strict=False):
        assert decide(written(claim.format(filling), *given).statement, GENEROUS).verdict == verdict


def test_a_series_that_diverges_is_undefined(written):
    result = decide(written("Sum(q^j, (j, 0, oo)) >= 1", "0 <= q <= 1").statement, GENEROUS)
    assert (result.verdict, result.judgement.point) == ("refuted", {"q": 1})


def test_a_recurrence_starts_anywhere(written):
    claim = written("abs(a(n)) <= 9", "n >= 0", recurrence=["a(k + 1) = a(k)/2"])
    assert abs(decide(claim.statement, GENEROUS).judgement.point["a"].values[0]) > 9


def test_no_proof_stands_on_hypotheses_that_no_sequence_keeps_for_ever(written):
    claim = written("a(1) <= a(0)", "for all t >= 0: 0 <= a(t + 1) <= a(t) - 1")
    assert decide(claim.statement, 0.7).verdict != "proved"


def test_theorem_3_without_its_window_has_a_small_witness():
    statement = find("specgd.thm3.minority").statement
    *setting, _, _ = statement.hypotheses
    point = decide(replace(statement, hypotheses=tuple(setting)), GENEROUS).judgement.point
    assert point["k"] <= 3
    assert all(Fraction(prior).denominator <= 100 for prior in point["p"].values)
