"""Claims that quantify over reals and vectors, from their text to a certificate that replays."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from certiform import Claim
from certiform.verify.checking.certificates.proofs import replay, written
from certiform.verify.checking.certificates.spot.witness import check_witness
from certiform.verify.language.printing.points import stated_text
from certiform.verify.prover.decide import decide

GENEROUS = 30
KINDS = dict.fromkeys("uvxy", "vector") | {"s": "real", "m": "integer", "h": "convex family"}
LIPSCHITZ = "for all u, v: norm(grad(f, u) - grad(f, v)) <= L*norm(u - v)"
MEAN = "m >= 1", "f = Sum(h[j], (j, 1, m))/m"


def judged(claim, given=(), f="convex"):
    statement = Claim(claim, given, variables=KINDS | {"f": f}).statement
    attempt = decide(statement, GENEROUS)
    assert attempt.judgement, attempt.detail
    [proof] = written(attempt.judgement).values()
    assert replay(proof, {}, GENEROUS).verdict == attempt.verdict
    return attempt.judgement


@pytest.mark.parametrize(
    ("claim", "given", "f"),
    [
        ("a <= b", ["for all s > 0: a <= b + s"], "convex"),
        ("x = 0", ["for all u: dot(x, u) <= 0"], "convex"),
        ("inf(exp(s) - s, s) = 1", [], "convex"),
        ("norm(grad(f, x))^2 <= 2*L*(f(x) - inf(f))", ["for all u: f(u) >= c"], "smooth(L)"),
        ("f(x) - inf(f) >= mu/2*norm(x - argmin(f))^2", ["mu > 0"], "strongly_convex(mu)"),
        ("argmin(f(u) + norm(u - x)^2/2, u) = prox(f, 1, x)", [], "convex"),
        ("inf(f(u) + norm(u - x)^2, u) <= f(x)", [], "convex"),
        (
            "inf(f) >= Sum(inf(h[j]), (j, 1, m))/m",
            [*MEAN, "for all j = 1..m: for all u: h[j](u) >= c"],
            "convex",
        ),
        ("grad(f, x) = 0", ["for all u: f(x) <= f(u)"], "differentiable"),
        ("f(x - grad(f, x)/L) <= f(x)", ["L > 0", LIPSCHITZ], "differentiable"),
        ("f(y) >= f(x) + Sum(dot(grad(h[j], x), y - x), (j, 1, m))/m", MEAN, "convex"),
    ],
)
def test_it_is_proved(claim, given, f):
    assert judged(claim, given, f).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "f", "shown"),
    [
        ("for all s > 0: log(s) < s - 1", [], "convex", "s = 1"),
        ("inf(f) <= f(x)", [], "smooth(L)", "H = "),
        ("f(argmin(f)) <= f(x)", ["for all u: f(u) >= c"], "smooth_convex(L)", "H = [[0]]"),
        ("grad(h[1], x) = 0", [*MEAN, "grad(f, x) = 0"], "convex", "h[1](x) = "),
        ("f(y) >= f(x) + dot(grad(f, x), y - x)", ["for all u: f(u) >= 0"], "smooth(L)", "cos(x)"),
        # At a kink, a minimiser's `grad` need not be 0.
        ("grad(f, x) = 0", ["for all u: f(x) <= f(u)"], "convex", "abs(x)"),
        (
            "f(x) = f(y)",
            ["for all u: f(u) >= 0 and norm(grad(f, u)) <= 1"],
            "smooth_convex(L)",
            "abs(x) - 1/2",
        ),
    ],
)
def test_it_is_refuted_and_the_other_evaluator_does_not_object(claim, given, f, shown):
    found = judged(claim, given, f)
    assert found.verdict == "refuted"
    assert shown in stated_text(found.point, found.statement)
    assert check_witness(found.statement, found.point).standing != "contradicted"


@pytest.mark.parametrize("seed", range(12))
def test_a_random_claim_about_an_extremum_agrees_with_a_grid(seed):
    random, grid = Random(seed), np.arange(-400, 401) / 8
    a, b = random.choice([-2, -1, 0, 1, 1, 2, 2]), random.randint(-3, 3)
    op, nudge = random.choice(["inf", "sup", "argmin", "for all"]), random.choice([0, 0, 1, -1])
    values = (a * grid**2 + b * grid) * (-1 if op == "sup" else 1)
    exists = min(values) < min(values[[0, -1]]) or (op != "argmin" and not values.any())
    best = {"argmin": grid[values.argmin()], "sup": -min(values)}.get(op, min(values))
    bound, body = Fraction(best) + Fraction(nudge, 10**6), f"({a})*s^2 + ({b})*s"
    claim = f"for all s: {body} >= {bound}" if op == "for all" else f"{op}({body}, s) >= {bound}"
    assert judged(claim).verdict == ("proved" if exists and nudge <= 0 else "refuted")
