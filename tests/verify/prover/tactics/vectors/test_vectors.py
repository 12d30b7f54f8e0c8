"""Claims about vectors and classes of functions: on a few points, with noise, and for all n."""

from pathlib import Path

import pytest

from certiform.verify.kernel import rules
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.language.claims import Claim
from certiform.verify.language.files.claims_file import read
from certiform.verify.language.printing.text import text
from certiform.verify.prover.decide import decide
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.squares.interpolation import MAX_POINTS

EXAMPLE = Path(__file__).parents[5] / "examples" / "convex.claims.toml"
SECONDS = 60
SMOOTH, STRONG = "smooth_convex(L)", "smooth_strongly_convex(mu, L)"
MINIMISER, STEP = "grad(f, u) = 0", "y = x - g*grad(f, x)"
DESCENT = "z(k + 1) = z(k) - g*grad(f, z(k))"


def written(claim, *given, recurrence=(), **kinds):
    """x, y and u are vectors, z is a sequence of them, and n is an integer."""
    usual = dict.fromkeys("xyu", "vector") | {"z": "vector sequence", "n": "integer"}
    return Claim(claim, given, variables=usual | kinds, recurrence=recurrence)


def settled(claim):
    return decide(claim.statement, SECONDS, hints=claim.hints)


TRUE = {
    "triangle": written("norm(x + y) <= norm(x) + norm(y)"),
    "cauchy-schwarz": written("dot(x, y)^2 <= norm(x)^2*norm(y)^2"),
    "strict": written("norm(x - y)^2 > 0", "x != y"),
    "equation": written("x = y", "mu > 0", "grad(f, x) = grad(f, y)", f="strongly_convex(mu)"),
    "tight, down to mu = L": written(
        "norm(y - u)^2 <= max((1 - g*mu)^2, (1 - g*L)^2)*norm(x - u)^2",
        *("g > 0", STEP, MINIMISER),
        f=STRONG,
    ),
    "tight, with a root": written(
        "f(y) - f(u) <= L/(2 + 4*sqrt(2))*norm(x - u)^2",
        *("g = sqrt(2)/L", STEP, MINIMISER),
        f=SMOOTH,
    ),
    "implicit step": written(
        "norm(y - u) <= norm(x - u)", "y + F(y) = x", "F(u) = 0", F="monotone"
    ),
    "prox": written("f(prox(f, g, x)) <= f(x)", "g > 0", f="convex"),
    "projection": written("(x + y)/2 in C", "x in C", "y in C", C="convex_set"),
    "quadratic": written("f(x + y) = f(x) + f(y) + dot(grad(f, x), y)", f="quadratic(mu, L)"),
    "cocoercive": written("norm(F(x) - F(y))^2 <= norm(x - y)^2/b^2", F="cocoercive(b)"),
    "noise": written("E(norm(x + w)^2) = norm(x)^2 + E(norm(w)^2)", w="noise"),
    "contraction": written(
        "norm(z(n) - u) <= q^n*norm(z(0) - u)",
        *("n >= 0", "T(u) = u"),
        recurrence="z(k + 1) = T(z(k))",
        T="lipschitz(q)",
    ),
    "least gradient": written(
        "min(norm(grad(f, z(i)))^2, (i, 0, n - 1)) <= 2*L*(f(z(0)) - f(z(n)))/n",
        *("n >= 1", "g = 1/L"),
        recurrence=DESCENT,
        f="smooth(L)",
    ),
}

FALSE = {
    "only past a boundary": (
        written("f(y) <= f(x) - g/2*norm(grad(f, x))^2", "0 <= g <= 1.01/L", STEP, f="smooth(L)"),
        Samples | Affine,
    ),
    "a rotation": (
        written(
            "norm(x - g*f(x) - u) <= norm(x - u)",
            "0 < g < 1/L",
            "f(u) = 0",
            f="monotone_lipschitz(L)",
        ),
        Affine,
    ),
    "an irrational step": (
        written(
            "f(y) - f(u) <= L/20*norm(x - u)^2", "y = x - sqrt(2)/L*grad(f, x)", MINIMISER, f=SMOOTH
        ),
        Affine,
    ),
    "a set": (written("x + y in f", "x in f", "y in f", f="convex_set"), Hull),
    "an undefined prox": (written("f(prox(f, g, x)) <= f(x)", f="convex"), Samples),
    "noise": (written("E(f(x + w)) <= f(x)", f=SMOOTH, w="noise"), Affine),
    "from the third step on": (
        written(
            "f(z(n)) - f(u) <= L*norm(z(0) - u)^2/(5*n)",
            *("n >= 1", "g = 1/L", MINIMISER),
            recurrence=DESCENT,
            f=SMOOTH,
        ),
        Samples,
    ),
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    assert settled(TRUE[name]).verdict == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_gets_a_member_of_the_class(name):
    claim, kind = FALSE[name]
    judgement = settled(claim).judgement
    assert judgement.verdict == "refuted"
    assert isinstance(judgement.point["f"], kind)


@pytest.mark.parametrize("claim", read(EXAMPLE), ids=lambda claim: claim.id)
def test_the_example_on_convex_functions(claim):
    attempt = settled(claim)
    assert attempt.verdict == claim.expect
    assert "not proved" not in attempt.detail


def test_contradictory_hypotheses_prove_nothing():
    claim = written("norm(x) <= 1", "norm(x)^2 + norm(y)^2 < dot(x, y)")
    assert settled(claim).verdict == "vacuous"


def test_the_steps_name_each_inequality_and_its_weight():
    claim = written(
        "f(y) - f(u) <= norm(x - u)^2/(4*g)", "g > 0", "y = x - g*grad(f, y)", f="convex"
    )
    attempt = settled(claim)
    lines = {step.text: text(step.formula) for step in attempt.steps}
    [(weight, inequality)] = [pair for pair in lines.items() if "class" in pair[0]]
    assert weight.startswith("take ")
    assert inequality == "f(u) - f(y) - dot(grad(f, y), u - y) >= 0"
    assert "||" in lines["what is left is a sum of squares"]


def test_a_proof_replays_with_no_search():
    fact = settled(TRUE["prox"]).judgement.fact
    for step in derivation(fact):
        assert getattr(rules, step.rule)(*step.arguments).formula == step.formula


def test_too_many_points_are_named_as_the_cause():
    total = " + ".join(f"f({k}*x)" for k in range(-MAX_POINTS, MAX_POINTS + 1))
    claim = written(f"{total} >= {2 * MAX_POINTS + 1}*f(0*x)", f="convex")
    attempt = decide(claim.statement, 1)
    assert attempt.verdict == "undecided"
    assert f"f is used at more than {MAX_POINTS} points" in attempt.detail
