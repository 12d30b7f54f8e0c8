"""Witnesses and examples about chance: found, shown, saved and checked again."""

from pathlib import Path

import pytest

from certiform.verify.checking import recheck
from certiform.verify.checking.certificates.opinions import SecondSolver
from certiform.verify.checking.certificates.proofs import written
from certiform.verify.kernel.building import FALSE
from certiform.verify.kernel.draws import Law
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.files.claims_file import read
from certiform.verify.language.printing.points import explicit, plain_value, stated_text
from certiform.verify.prover.decide import decide
from tests.reading import read_claim

FILE = Path(__file__).parents[4] / "benchmarks" / "claims" / "stochastic-fresh.toml"
SECONDS = 60


@pytest.fixture(scope="module")
def claims():
    return {claim.id: claim for claim in read(FILE)}


@pytest.fixture(scope="module")
def solver():
    with SecondSolver() as running:
        yield running


@pytest.mark.parametrize(
    ("name", "standing"),
    [
        ("uncorrelated-is-independent", "confirmed"),
        ("hoeffding-without-independence", "confirmed"),
        ("a-mean-gives-a-variance", "partly confirmed"),
        ("gaussian-noise-adds-no-distance", "partly confirmed"),
        ("finite-sum-sgd-converges-linearly", "partly confirmed"),
    ],
)
def test_a_witness_is_found_saved_and_checked_again(claims, solver, name, standing):
    attempt = decide(claims[name].statement, SECONDS)
    [again] = recheck.recheck_proofs(written(attempt.judgement).values(), solver, SECONDS)
    assert (again.verdict, again.witness) == ("refuted", standing)


@pytest.mark.parametrize("name", ["sgd-noise-term-halved", "adagrad-norm-descends-on-average"])
def test_a_rate_is_refuted_with_noise_at_every_step(claims, name):
    point = decide(claims[name].statement, SECONDS).judgement.point
    assert "always g(t) = grad(f, x(t)) + " in stated_text(point, claims[name].statement)


@pytest.mark.parametrize(
    "name",
    ["exact-variance-of-a-walk", "sampling-among-several", "isotropic-gaussian-in-high-dimension"],
)
def test_an_example_has_noise_where_the_hypotheses_need_it(claims, name):
    given = claims[name].statement
    attempt = decide(Statement(name, given.hypotheses, FALSE, given.recurrences), SECONDS)
    assert attempt.verdict == "refuted"
    assert any(isinstance(value, Law) for value in attempt.judgement.point.values())


def test_a_saved_witness_with_other_weights_is_rejected(claims, solver):
    [proof] = written(decide(claims["clipping-is-unbiased"].statement, SECONDS).judgement).values()
    proof["point"]["z"]["weights"] = ["1/2", "1/2"]
    assert recheck.recheck_proofs([proof], solver, SECONDS)[0].verdict == "rejected"


def test_a_witness_is_shown_as_formulas_in_draws():
    kinds = {"g": "random sequence", "x": "sequence"}
    given = ["for all t >= 0: E_t(g(t)) = 0 and abs(g(t)) <= 1", "x(0) = 0"]
    step = ["x(t + 1) = x(t) + g(t)"]
    statement = read_claim("E(x(2)^2) <= 1", kinds, given=given, recurrence=step).statement
    attempt = decide(statement, SECONDS)
    point = attempt.judgement.point
    assert stated_text(point, statement).split("; ") == [
        "x(0) = 0",
        "z(t) is drawn afresh at each step t: -1 or 1, with probability 1/2 each",
        "always g(t) = z(t)",
    ]
    assert attempt.detail == "the left side is 2 and the right side is 1"
    outcomes = [{"probability": "1/2", "value": value} for value in ("-1", "1")]
    assert {name: plain_value(x) for name, x in explicit(point, statement).items()} == {
        "x(0)": "0",
        "z": {"draws": "finite", "outcomes": outcomes},
        "g": {"start": 0, "values": [], "otherwise": "z(t)"},
    }


@pytest.mark.parametrize(
    ("claim", "detail"),
    [
        ("known(g(0), 0)", "known(g(0), 0) does not hold"),
        ("E(g(0)^2) >= 0", "the mean of g(0)^2 does not exist"),
        ("for all t >= 0: P(g(t) = 0) >= t - 1", "at t = "),
        ("g(0) = E(g(0))", "with positive probability, the left side is "),
    ],
)
def test_a_failure_is_told_in_the_terms_of_the_claim(claim, detail):
    statement = read_claim(claim, {"g": "random sequence"}, given=["E(g(0)) = 0"]).statement
    assert decide(statement, SECONDS).detail.startswith(detail)
