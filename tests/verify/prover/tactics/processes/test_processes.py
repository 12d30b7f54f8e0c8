"""Goals about random variables. Only the goal is tried, so the hypotheses need no example."""

from pathlib import Path

import pytest

from certiform import Claim
from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.probability import t
from certiform.verify.language.files.claims_file import read
from certiform.verify.prover.decide import decide
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import FAILURES, State
from certiform.verify.prover.laws import expectation_laws, moment_laws, sampling_laws
from certiform.verify.prover.tactics.table import TACTICS

EXAMPLE = Path(__file__).parents[5] / "examples" / "stochastic.claims.toml"
GENEROUS, BRIEF = 60, 0.4
KINDS = {
    **dict.fromkeys("XY", "random"),
    **dict.fromkeys("nkm", "integer"),
    **dict.fromkeys("uc", "vector"),
    "Z": "random sequence",
    "w": "random vector",
    "g": "random vector sequence",
    "x": "vector sequence",
    "i": "random integer",
    "h": "smooth_convex(L) family",
    "f": "smooth(L)",
}
SGD = ["x(t + 1) = x(t) - eta*g(t)"]
UNBIASED = "for all t >= 0: E_t(g(t)) = grad(f, x(t))"
VARIANCE = "for all t >= 0: E_t(norm(g(t) - grad(f, x(t)))^2) <= s^2"
SQUARES = "integrable(X^2)", "integrable(Y^2)"
UNIFORM = "m >= 1", "for all j = 1..m: P(i = j) = 1/m"


def is_proved(claim, *given, seconds=GENEROUS):
    recurrence = SGD * ("x(" in claim)
    statement = Claim(claim, given, variables=KINDS, recurrence=recurrence).statement
    state = State(timing.now() + seconds)
    scope = Backtracking(TACTICS, state).blank.with_recurrences(statement.recurrences)
    try:
        with state.within(1):
            fact = scope.assuming(all_of(*statement.conditions)).prove(statement.goal)
    except FAILURES:
        return False
    return fact.formula == statement.goal and fact.assumptions <= set(statement.assumptions)


@pytest.mark.parametrize(
    "case",
    [
        ("integrable(X*Y)", *SQUARES),
        ("integrable(X^3)", "integrable(X^4)"),
        ("integrable(X*Y)", "integrable(X)", "abs(Y) <= 2"),
        ("integrable(X*Y)", "integrable(X)", "integrable(Y)", "independent(X, Y)"),
        ("integrable(exp(X) + log(X))", "1 <= X <= 2"),
        ("integrable(max(Z(t), (t, 1, n)))", "n >= 1", "for all t = 1..n: integrable(Z(t))"),
        ("integrable(f(x(n)))", "n >= 0", UNBIASED, VARIANCE),
        ("integrable(norm(grad(h[i], u))^2)", *UNIFORM),
        ("known(grad(f, x(n)), n)", "n >= 0"),
        ("E_k(X*Y) = Y*E_k(X)", *SQUARES, "known(Y, k)"),
        ("E_k(E_{k+1}(X)) = E_k(X)", "integrable(X)"),
        ("E_k(X)^2 <= E_k(X^2)", "integrable(X^2)"),
        ("E(X*Y)^2 <= E(X^2)*E(Y^2)", *SQUARES),
        ("Var(X) <= 1/4", "0 <= X <= 1"),
        ("X = 1", "E((X - 1)^2) <= 0"),
        ("a <= 0", "X >= a", "E(X) = 0"),
        ("a >= 0", "w[1] + a >= 0", "E(w) = 0"),
        ("a <= 1", "for all t >= 0: Z(t) >= a", "E(Z(3)) = 1"),
        ("E(log(X)) <= log(E(X))", "1 <= X <= 2"),
        ("norm(E(w)) <= E(norm(w))", "integrable(w)"),
        ("E(grad(h[i], u)) = Sum(grad(h[j], u), (j, 1, m))/m", *UNIFORM),
        ("E(norm(u - w)^2) <= norm(u - c)^2 + s^2", "E(w) = c", "E(norm(w - c)^2) <= s^2"),
    ],
    ids=lambda case: case[0],
)
def test_it_is_proved(case):
    assert is_proved(*case)


@pytest.mark.parametrize(
    "case",
    [
        ("integrable(X*Y)", "integrable(X)", "integrable(Y)"),
        ("integrable(1/X)", "0 < X <= 1"),
        ("integrable(f(x(n)))", "n >= 0", UNBIASED),
        ("known(x(n + 1), n)", "n >= 0"),
        ("E_k(X*Y) = Y*E_k(X)", *SQUARES),
        ("a <= 0", "X >= a", "E(Y) = 0"),
        ("a < 0", "X >= a", "E(X) = 0"),
        ("E(X*Y) = E(X)*E(Y)", *SQUARES),
        ("E(norm(u - w)^2) <= norm(u - c)^2 + s^2", "E(norm(w - c)^2) <= s^2"),
    ],
    ids=lambda case: case[0],
)
def test_without_its_hypothesis_it_is_not(case):
    assert not is_proved(*case, seconds=BRIEF)


@pytest.mark.parametrize("of_matrices", [False, True])
def test_the_laws_assume_nothing(of_matrices):
    laws = [
        expectation_laws.mean_of_sum(of_matrices),
        moment_laws.conditional_jensen(of_matrices),
        moment_laws.cauchy_schwarz(of_matrices),
        moment_laws.over_a_range("matrix_sum" if of_matrices else "sum", 2),
        sampling_laws.sampled(of_matrices, None),
        sampling_laws.sampled(of_matrices, t),
        sampling_laws.independent_product(of_matrices),
    ]
    assert all(law.formula.op == "implies" and not law.assumptions for law in laws)


@pytest.mark.parametrize("claim", read(EXAMPLE), ids=lambda claim: claim.id)
def test_the_example_on_random_processes(claim):
    assert decide(claim.statement, GENEROUS, hints=claim.hints).verdict == claim.expect
