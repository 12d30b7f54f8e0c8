"""A proof counts only with a point that satisfies the hypotheses, so ordinary ones must get one."""

from fractions import Fraction

import pytest

from certiform import Claim
from certiform.verify.kernel.members import Affine
from certiform.verify.prover.decide import decide
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook
from certiform.verify.prover.witnesses.samplers import table

KINDS = {
    **dict.fromkeys(("x", "g"), "vector sequence"),
    **dict.fromkeys(("u", "v"), "vector"),
    **dict.fromkeys(("eta", "a"), "sequence"),
    **dict.fromkeys(("h", "G", "L", "q"), "real"),
    **dict.fromkeys(("n", "d"), "integer"),
    "f": "smooth_convex(L)",
    "F": "monotone_lipschitz(L)",
    "H": "matrix(d, d) sequence",
    "A": "matrix(d, d)",
}
MOVING = "for all t >= 1: norm(g(t)) > 0"
UPDATE = "for all t >= 1: x(t + 1) = x(t) - eta(t)*g(t)"
DESCENT = "x(k + 1) = x(k) - h*grad(f, x(k))"


def settled(claim, *given, seconds=60, **formulas):
    text = " ".join([claim, *given, *formulas.get("recurrence", ()), "L"])
    used = set("".join(c if c.isalnum() else " " for c in text).split())
    used |= {"d"} if used & {"A", "H"} else set()
    variables = {name: kind for name, kind in KINDS.items() if name in used}
    return decide(Claim(claim, given, variables=variables, **formulas).statement, seconds)


def test_a_member_has_what_every_member_has():
    assert settled("norm(g(1)) > 0", MOVING).verdict == "proved"


@pytest.mark.parametrize(
    "given",
    [
        (MOVING, UPDATE, "for all t >= 1: eta(t) = 1/t"),
        (MOVING, "h > 0", "for all t >= 1: x(t + 1) = x(t) - h*g(t)/norm(g(t))"),
        (UPDATE, "for all t >= 1: 0 < eta(t + 1) < eta(t)", "for all t >= 1: norm(g(t)) <= G"),
        (
            "0 < h < 1/L",
            "grad(f, u) = 0",
            "for all t >= 0: f(x(t)) > f(u)",
            f"for all k >= 0: {DESCENT}",
        ),
        ("d >= 2", "for all t >= 1: H(t)^T*H(t) = I(d)"),
        ("n >= 100", "h = 1/sqrt(n)", "for all t = 1..n: h <= norm(g(t)) <= G"),
        ("q*exp(q) > 3", "norm(u) = 1", "psd(A - I(d))", "for all t >= 1: a(t + 1) > a(t)"),
    ],
    ids=["harmonic", "normalised", "falling", "never optimal", "orthogonal", "long", "unrelated"],
)
def test_standing_assumptions_have_an_example(given):
    judgement = settled("q^2 >= 0", *given).judgement
    assert judgement.verdict == "proved"
    assert set(judgement.point) == set(judgement.statement.heads)


def test_a_recurrence_need_not_come_to_rest():
    given = "0 < h < 1/L", "for all t >= 0: norm(grad(f, x(t))) > 0"
    assert settled("h > 0", *given, recurrence=[DESCENT]).verdict == "proved"


def test_hypotheses_that_hold_only_for_a_while_have_no_example():
    drifting = "for all t >= 1: dot(u, g(t)) >= 1", "for all t >= 1: x(t + 1) = x(t) + g(t)"
    attempt = settled("q^2 >= 0", *drifting, "for all t >= 1: norm(x(t)) <= G", seconds=1.5)
    assert attempt.verdict in ("undecided", "vacuous")


def test_a_recursion_with_no_closed_form_is_sent_to_the_recurrences():
    step = "a(k + 1) = a(k)^2 + 1"
    attempt = settled("q^2 >= 0", "a(0) = 1", f"for all k >= 0: {step}", seconds=1)
    assert attempt.detail.endswith("under `recurrence`")
    assert settled("q^2 >= 0", recurrence=["a(0) = 1", step]).verdict == "proved"


def test_a_witness_also_satisfies_the_hypotheses_that_share_no_name_with_the_claim():
    judgement = settled("q^2 >= q", MOVING, "h > 2").judgement
    assert judgement.verdict == "refuted"
    assert 0 < judgement.point["q"] < 1
    assert judgement.point["h"] > 2


def test_a_contradiction_among_those_gives_no_witness():
    assert settled("q^2 >= q", "h > 2", "h^2 < 1").verdict == "vacuous"


def test_a_map_that_no_interpolation_theorem_gives_is_found_in_coordinates():
    judgement = settled("norm(u - h*F(u) - v) <= norm(u - v)", "0 < h < 1/L", "F(v) = 0").judgement
    assert judgement.verdict == "refuted"
    assert isinstance(judgement.point["F"], Affine)


def test_a_new_sampler_needs_only_an_entry_in_the_table(monkeypatch):
    class Guessing:
        takes_quantifiers = False

        def sampler(self, statement, scope):
            return self

        def applies(self, statement):
            return "q" in statement.heads

        def candidates(self, effort):
            for q in Fraction(2), Fraction(617, 1234567):
                yield Candidate(Sample({}), lambda _: Outlook.FAILS, lambda _, q=q: [{"q": q}])

    monkeypatch.setattr(table, "SAMPLERS", (Guessing(),))
    assert settled("q^2 >= q").judgement.point == {"q": Fraction(617, 1234567)}
