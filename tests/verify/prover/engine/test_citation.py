"""A cited lemma that matches the goal closes it with no search."""

from dataclasses import replace

import pytest

from certiform import Claim
from certiform.verify.checking.catalogue import find
from certiform.verify.kernel.building import le, number, variable
from certiform.verify.prover.decide import decide
from certiform.verify.prover.tactics.table import TACTICS

GENEROUS = 20
KINDS = dict.fromkeys("ab", "sequence") | dict.fromkeys("nm", "integer")
KINDS |= dict.fromkeys("qrxy", "real") | {"A": "matrix(n, n)", "B": "matrix(m, m)"}
RENAMED = {
    "numbers": (
        ("x*y <= exp(x) + y*log(y) - y", "y > 0"),
        ("q*(r + 1) <= exp(q) + (r + 1)*log(r + 1) - (r + 1)", "r > 0"),
    ),
    "a sequence": (
        ("a(n) <= q^n*a(0)", "n >= 0", "q > 0", "for all t >= 0: a(t + 1) <= q*a(t)"),
        ("b(m) <= r^m*b(0)", "m >= 3", "r > 1", "for all s >= 0: b(s + 1) <= r*b(s)"),
    ),
    "a matrix": (("norm(A*A)^2 <= norm(A)^4",), ("norm(B*B)^2 <= norm(B)^4",)),
}


def statement(name, claim, *given):
    return Claim(claim, id=name, given=given, variables=KINDS).statement


def cite(goal, lemma, point=None):
    """The attempt, and the tactics that it took for more than a sign."""
    before = TACTICS.attempts.copy()
    attempt = decide(goal, GENEROUS, lemmas={lemma.statement.id: lemma}, point=point)
    return attempt, {name for name in TACTICS.attempts - before if "solver" not in name}


@pytest.mark.parametrize("kind", RENAMED)
def test_a_lemma_is_cited_at_other_names(kind):
    general, special = RENAMED[kind]
    lemma = decide(statement("lemma", *general), GENEROUS).judgement
    attempt, searched = cite(statement("goal", *special), lemma)
    assert attempt.verdict == "proved"
    assert searched <= {"logic.alternatives"}


def test_a_lemma_is_not_cited_without_its_hypotheses():
    (claim, *given), _ = RENAMED["a sequence"]
    lemma = decide(statement("lemma", claim, *given), GENEROUS).judgement
    attempt, _ = cite(statement("goal", claim, given[0], given[2]), lemma)
    assert attempt.verdict == "refuted"


def proved(claim, done):
    if claim.id not in done:
        lemmas = {each.id: proved(each, done) for each in claim.lemmas}
        hints, point = claim.hints, claim.example
        done[claim.id] = decide(
            claim.statement, GENEROUS, hints=hints, lemmas=lemmas, point=point
        ).judgement
    return done[claim.id]


def test_a_theorem_about_recurrences_gives_itself_with_one_more_hypothesis():
    lemma = proved(find("specgd.thm3.minority"), {})
    hypotheses = (*lemma.statement.hypotheses, le(variable("k", "integer"), number(100)))
    attempt, searched = cite(
        replace(lemma.statement, id="mine", hypotheses=hypotheses), lemma, lemma.point
    )
    assert attempt.verdict == "proved"
    assert "induction.direct" not in searched
