import pytest

from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.derivation import derivation


@pytest.mark.parametrize(
    "given", [("x > 1", "x < 0"), ("n > 0", "n < 1"), ("x > 0", "exp(x) < 1 + x")]
)
def test_contradictory_hypotheses_are_vacuous(settle, given):
    assert settle("x > n", *given).verdict == "vacuous"


def test_a_proof_is_outlined(settle):
    result = settle("log(1 + x) >= 2*x/(2 + x)", "x >= 0")
    assert result.steps[-1].text.startswith("the sign of a derivative")
    assert "from x = 0" in result.steps[-1].text


def test_an_undecided_claim_says_what_was_tried_and_what_remains(settle):
    result = settle("n^3 + k^3 != m^3", "n >= 1", "k >= 1", seconds=1.5)
    assert result.verdict == "undecided"
    assert "no counterexample among" in result.detail
    assert "tried z3" in result.detail
    assert "this remains: " in result.detail


def test_no_time_gives_no_verdict(settle):
    assert settle("exp(x) >= 1 + x + x^3/6", "x >= 0", seconds=0).verdict == "undecided"


def test_hypotheses_with_no_known_solution_are_not_taken_for_satisfiable(settle):
    result = settle("x > 0", "x*exp(x) = 1")
    assert result.verdict == "undecided"
    assert "no point is found that satisfies the hypotheses" in result.detail


def test_a_lemma_is_cited_at_the_terms_of_the_goal(settle):
    lemma = settle("log(1 + x) >= 2*x/(2 + x)", "x >= 0", name="pade").judgement
    claim = "log(1 + a*b) + log(1 + b) >= 2*a*b/(2 + a*b) + 2*b/(2 + b)"
    result = settle(claim, "a > 0", "b > 0", lemmas=[lemma])
    assert result.verdict == "proved"
    assert any(fact.arguments == (lemma,) for fact in derivation(result.judgement.fact))


def test_a_lemma_is_not_cited_outside_its_hypotheses(settle):
    lemma = settle("log(1 + x) >= 2*x/(2 + x)", "x >= 0").judgement
    assert settle("log(1 + x) >= 2*x/(2 + x)", "x > -1", lemmas=[lemma]).verdict == "refuted"


def test_a_refuted_claim_is_no_lemma(settle):
    refuted = settle("x > 0").judgement
    assert settle("x >= 0", lemmas=[refuted]).verdict == "refuted"


def test_a_false_step_is_named_and_does_not_hide_the_verdict(settle):
    steps = ["log(x) <= x - 1", "x > 7", "exp(x) >= 1 + x"]
    result = settle("log(x) + 2 <= exp(x)", "x > 0", steps=steps)
    assert result.verdict == "proved"
    assert result.detail.startswith("the step x > 7 is not proved")
    given = [text(step.formula) for step in result.steps if step.text == "a given step"]
    assert given == [steps[0], steps[2]]


def test_a_false_step_proves_nothing(settle):
    assert settle("x > 6", "x > 0", steps=["x > 7"]).verdict == "refuted"
