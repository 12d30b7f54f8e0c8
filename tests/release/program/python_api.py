"""docs/python.md, and docs/claims-files.md and docs/tutorial.md from Python."""

from dataclasses import replace
from fractions import Fraction

import pytest
from sympy import Eq, Function, Ne, Sum, Symbol, log, sqrt, symbols

from certiform import Claim, InputError, Outcome, catalogue, formulas, optimizers, prove, simulate

x, n = Symbol("x", positive=True), Symbol("n", integer=True, nonnegative=True)


def test_a_proof(certiform):
    outcome = prove(Claim(log(x) <= x - 1, id="tangent"))
    assert isinstance(outcome, Outcome) and outcome and outcome.as_expected
    assert (outcome.verdict, repr(outcome)) == ("proved", "proved    tangent")
    assert "tangent" in outcome.explain() and "proved" in outcome._repr_html_()
    outcome.save(path="tangent.json")
    assert certiform("recheck tangent.json --json")["claims"][0]["verdict"] == "proved"


def test_a_refutation():
    outcome = prove("n^2 > n", given="n >= 1", variables={"n": "integer"})
    assert (outcome.verdict, outcome.witness) == ("refuted", {"n": Fraction(1)})
    assert not outcome and not outcome.as_expected and "left side" in outcome.detail
    assert prove(claim="x > 0", timeout=30, expect="refuted").as_expected
    assert prove("x = 7", ["x > 1", "x < 0"]).verdict == "vacuous"


def test_every_key_of_a_claim():
    square, positive = Claim("a^2 >= 0", id="square"), prove("2*a > 0", "a > 0", id="positive")
    keys = {
        "claim": "s(n) >= a",
        "given": ["a > 0", "n >= 0"],
        "id": "counting",
        "variables": {"a": "real", "n": "integer"},
        "uses": [square, positive],
        "steps": ["2*n >= 0"],
        "recurrence": ["s(0) = a", "s(n + 1) = s(n) + 2"],
        "closed_form": "s(n) = a + 2*n",
        "expect": "proved",
        "title": "Counting in twos",
    }
    claim = Claim(**keys)
    assert (claim.id, claim.title, claim.expect) == ("counting", "Counting in twos", "proved")
    assert prove(claim) and "Counting in twos" in prove(**keys).explain()
    assert prove(Claim("a^3 > 0", "a > 0"))


def test_how_sympy_is_read():
    (a, b), y, s = symbols("a b", positive=True), Symbol("y"), Function("s")
    i = Symbol("i", integer=True)
    assert prove(Claim(sqrt(a * b) <= (a + b) / 2, id="means"))
    assert prove(y**2 >= 0) and prove(Ne(y, 1), y < 0) and prove(Eq(10 * y, 1), Eq(y, 0.1))
    assert prove(Eq(Sum(i, (i, 3, n)), 0), n <= 1)
    assert prove(s(n) >= 1, recurrence=[Eq(s(0), 1), Eq(s(n + 1), 2 * s(n))])


@pytest.mark.parametrize(
    ("assumption", "conclusion"),
    {
        "integer": "y^2 >= y",
        "negative": "y < 0",
        "nonnegative": "y >= 0",
        "nonpositive": "y <= 0",
        "zero": "y = 0",
        "nonzero": "y != 0",
        "even": "y != 1",
        "odd": "y != 0",
    }.items(),
)
def test_assumptions_are_hypotheses(assumption, conclusion):
    y, z = Symbol("y", **{assumption: True}), Symbol("z")
    assert prove(conclusion, Eq(z, y, evaluate=False))


@pytest.mark.parametrize(
    "formula",
    [
        "0.1 + 1e-6*1_000 = 101/1000 and 6 ÷ 2 × [3 − 1] == 6 and 2**3 = 8 and 2^-1 = 1/2",
        "Eq(1, 1) & Ne(1, 2) ∧ 1 ≠ 2 ∧ (1 ≤ 0 ∨ 1 ≥ 0) & (1 < 0 | ~(1 < 0)) & ¬(1 < 0)",
        "x > 1 => (0 if x = 0 else 1/x) < 1",
        "expm1(x) = exp(x) - 1 and cosh(x) + sinh(x) = exp(x) and tanh(0) = 0",
        "ln(1) = 0 and log(3, 2) = log2(3) and log10(10) = 1",
        "Max(x, 0) <= Abs(x) and floor(x) <= ceil(x)",
        "lambda^2 + x₀^2 + t'^2 + E^2 + I^2 + N^2 + S^2 + beta^2 + gamma^2 + μ^2 >= 0",
    ],
)
def test_the_formula_language(formula):
    assert prove(formula)


@pytest.mark.parametrize("claim", ["x^2 + 1 >= 2x", True, Symbol("p", prime=True) > 5])
def test_bad_input(claim):
    with pytest.raises(InputError):
        prove(claim)


def test_the_catalogue():
    printed = catalogue["specgd.prop2.printed"]
    outcome = prove(printed, jobs=1, cache=False)
    assert (outcome.verdict, printed.repair) == ("refuted", "specgd.prop2")
    assert not outcome.timed_out and not outcome.warnings
    toy = catalogue["direction.toy.moderate-rate"]
    assert prove(replace(toy, given=toy.given[:2])).verdict == "refuted"


def test_simulate_and_the_formulas():
    rules = ["gd", optimizers.Muon(0.01, nesterov=True)]
    runs = simulate(priors=[950, 50], noise_var=0.4, steps=10, step_size=1 / 90, optimizers=rules)
    assert runs["muon"].diagonal[10] == pytest.approx([0.1, 0.1]) and not runs["gd"].diverged
    losses = formulas.class_loss(runs["gd"].diagonal, v=0.4)
    assert losses == pytest.approx(2 * runs["gd"].class_loss)
    bound = formulas.theorem3_minority_bound
    assert bound(p=0.2, eta=0.1, t=[1, 2]) == pytest.approx([0.1, 0.2])
    assert str(bound.expr.diff(bound.symbols["t"])) == "5*eta*(1 - p)/4"
    assert bound.claim.id == "specgd.thm3.minority"
