"""Lines with expectations follow from premises as a paper has them, and slips in them do not."""

import pytest

from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.problems import Premise, Problem
from tests.reading import read_claim

GENEROUS, BRIEF = 20, 0.1
KINDS = {
    **dict.fromkeys("XYZ", "random"),
    **dict.fromkeys("knK", "integer"),
    **dict.fromkeys(["u", "w", "z"], "vector"),
    **dict.fromkeys(["x", "g", "m", "e"], "random vector sequence"),
    "V": "random vector",
    "y": "random vector(n) sequence",
    "R": "random integer",
    "d": "random sequence",
    "r": "sequence",
    "i": "random integer sequence",
    "f": "smooth(L)",
    "c": "convex",
    "h_j": "smooth_convex(L) family",
}
STEPS = "for all t >= 0: "
RUN = (
    "k >= 0",
    "eta > 0",
    "x(0) = E(V)",
    STEPS + "x(t + 1) = x(t) - eta*g(t)",
    STEPS + "known(x(t), t)",
    STEPS + "known(g(t), t + 1)",
)
UNBIASED = STEPS + "E_t(g(t)) = grad(f, x(t))"
VARIANCE = STEPS + "E_t(norm(g(t) - grad(f, x(t)))^2) <= s^2"
SGD = *RUN, UNBIASED, VARIANCE
SLOPE = "norm(grad(f, x(k)))^2"
DESCENT = "f(x(k + 1)) <= f(x(k)) - eta*dot(grad(f, x(k)), g(k)) + L*eta^2/2*norm(g(k))^2"
ONE_STEP = STEPS + "E_t(f(x(t + 1))) <= f(x(t)) - eta/2*norm(grad(f, x(t)))^2 + b"
UNIFORM = (
    *RUN[:-1],
    "n >= 1",
    STEPS + "for all j = 1..n: P_t(i(t) = j) = 1/n",
    STEPS + "g(t) = grad(h_{i(t)}, x(t))",
    "for all w: grad(f, w) = Sum(grad(h_j, w), (j, 1, n))/n",
)
NOISE = (
    *RUN,
    STEPS + "g(t) = grad(f, x(t)) + e(t)",
    STEPS + "independent(e(t), past(t))",
    STEPS + "E(e(t)) = 0*u",
    STEPS + "E(norm(e(t))^2) <= s^2",
)
ORACLE = (
    *RUN[:-1],
    STEPS + "g(t) = grad(h_{i(t)}, x(t))",
    STEPS + "independent(i(t), past(t))",
    STEPS + "for all w: E_t(grad(h_{i(t)}, w)) = grad(f, w)",
    STEPS + "for all w: E_t(norm(grad(h_{i(t)}, w))^2) <= rho*norm(grad(f, w))^2",
)

# Each is a line, a slip in it, and the premises.
LINES = {
    "no mean": (
        "norm(x(k + 1) - x(k))^2 = eta^2*norm(g(k))^2",
        ("eta^2", "eta"),
        *SGD,
    ),
    "linearity": (
        "E_k(norm(x(k + 1) - u)^2) = norm(x(k) - u)^2 - 2*eta*dot(grad(f, x(k)), x(k) - u)"
        " + eta^2*E_k(norm(g(k))^2)",
        ("2*eta", "eta"),
        *SGD,
    ),
    "the line above": (
        f"E_k(f(x(k + 1))) <= f(x(k)) - eta*{SLOPE} + L*eta^2/2*E_k(norm(g(k))^2)",
        ("- eta", "- 2*eta"),
        DESCENT,
        *SGD,
    ),
    "smoothness under the mean": (
        f"E_k(f(x(k + 1))) <= f(x(k)) - eta*(1 - L*eta/2)*{SLOPE} + L*eta^2*s^2/2",
        ("s^2/2", "s^2/4"),
        *SGD,
    ),
    "bias and variance": (f"E_k(norm(g(k))^2) <= {SLOPE} + s^2", ("+ s^2", ""), *SGD),
    "full expectation": (
        f"E(f(x(k + 1))) <= E(f(x(k))) - eta/2*E({SLOPE}) + b",
        ("eta/2", "eta"),
        ONE_STEP,
        *SGD,
    ),
    "a name for a mean": (
        f"r(k + 1) <= r(k) - eta/2*E({SLOPE}) + b",
        ("r(k + 1)", "r(k + 2)"),
        STEPS + "r(t) = E(f(x(t))) - a",
        ONE_STEP,
        *SGD,
    ),
    "a name under a mean": (
        "E_k(d(k + 1)) = d(k) - 2*eta*dot(grad(f, x(k)), x(k)) + eta^2*E_k(norm(g(k))^2)",
        ("= d(k)", "= d(k + 1)"),
        STEPS + "d(t) = norm(x(t))^2",
        *SGD,
    ),
    "the tower": (f"E(dot(g(k), grad(f, x(k)))) = E({SLOPE})", ("g(k)", "g(k + 1)"), *SGD),
    "what is not yet known": (
        "E_k(dot(g(k), x(k))) = dot(grad(f, x(k)), x(k))",
        ("x(k)", "x(k + 1)"),
        *SGD,
    ),
    "a constant start": ("E(f(x(0))) = f(E(V))", ("x(0)", "x(1)"), *SGD),
    "a lower bound": ("E(f(x(K))) >= a", (">=", "<="), "for all w: f(w) >= a", *SGD),
    "a dropped square": ("b - E(norm(x(K) - u)^2) <= b", ("b - ", "b + "), *SGD),
    "Young": (
        "E_k(norm(g(k) + m(k))^2) <= 2*E_k(norm(g(k))^2) + 2*E_k(norm(m(k))^2)",
        ("<= 2*", "<= "),
        *SGD,
    ),
    "Young and a bound": (
        "E_k(norm(g(k) + m(k))^2) <= 2*a + 2*b",
        ("2*a", "a"),
        STEPS + "E_t(norm(g(t))^2) <= a",
        STEPS + "E_t(norm(m(t))^2) <= b",
        *SGD,
    ),
    "variance": ("E(norm(V - E(V))^2) = E(norm(V)^2) - norm(E(V))^2", (") - norm", ") + norm")),
    "Jensen for a square": (f"{SLOPE} <= E_k(norm(g(k))^2)", ("<=", ">="), *SGD),
    "Jensen for a number": ("E(X)^2 <= E(X^2)", ("<=", ">=")),
    "Jensen for a root": ("E(norm(V)) <= sqrt(E(norm(V)^2))", ("<=", ">=")),
    "Jensen for a norm": ("norm(E(V)) <= E(norm(V))", ("<=", ">=")),
    "Jensen for exp": ("exp(E(X)) <= E(exp(X))", ("<=", ">=")),
    "Jensen for a convex function": ("c(E(V)) <= E(c(V))", ("<=", ">=")),
    "through a sum": (
        "E(Sum(eta*d(t) + b, (t, 1, K))) = Sum(eta*E(d(t)) + b, (t, 1, K))",
        ("eta*E", "E"),
    ),
    "names in a sum": (
        "Sum(r(t), (t, 0, K)) = E(Sum(f(x(t)) - a, (t, 0, K)))",
        ("- a", "+ a"),
        STEPS + "r(t) = E(f(x(t))) - a",
    ),
    "a sampled gradient": ("E_k(g(k)) = grad(f, x(k))", ("x(k)", "x(k + 1)"), *UNIFORM),
    "a sampled square": (
        "E_k(norm(g(k) - u)^2) = Sum(norm(grad(h_j, x(k)))^2, (j, 1, n))/n"
        " - 2*dot(grad(f, x(k)), u) + norm(u)^2",
        ("/n", ""),
        *UNIFORM,
    ),
    "a lemma on the average": (
        "E_k(norm(g(k))^2) <= 2*L*f(x(k))",
        ("2*L", "L"),
        "for all w: Sum(norm(grad(h_j, w))^2, (j, 1, n))/n <= 2*L*f(w)",
        *UNIFORM,
    ),
    "independent noise": (f"E_k(norm(g(k))^2) <= {SLOPE} + s^2", ("+ s^2", ""), *NOISE),
    "independent factors": ("E(X*Y) = E(X)*E(Y)", ("Y", "Z"), "independent(X, Y)"),
    "an oracle at an iterate": (
        "E_k(norm(x(k + 1))^2) <= norm(x(k))^2 - 2*eta*dot(grad(f, x(k)), x(k))"
        f" + eta^2*rho*{SLOPE}",
        ("rho*", ""),
        *ORACLE,
    ),
    "momentum": (
        f"E_k(dot(grad(f, x(k)), m(k + 1))) = b*dot(grad(f, x(k)), m(k)) + (1 - b)*{SLOPE}",
        ("(1 - b)", "b"),
        STEPS + "m(t + 1) = b*m(t) + (1 - b)*g(t)",
        STEPS + "known(m(t), t)",
        *SGD,
    ),
    "a moving average of the noise": (
        "E(norm(b*m(k) + g(k) - grad(f, x(k)))^2) <= b^2*E(norm(m(k))^2) + s^2",
        ("b^2", "b^3"),
        STEPS + "known(m(t), t)",
        *SGD,
    ),
    "a random step size": (
        f"E_k(d(k)*dot(g(k), grad(f, x(k)))) = d(k)*{SLOPE}",
        ("d(k)", "d(k + 1)"),
        STEPS + "known(d(t), t)",
        *SGD,
    ),
    "a known factor in the full mean": (
        "E(d(k)^2*norm(g(k) - grad(f, x(k)))^2) <= s^2*E(d(k)^2)",
        ("d(k)", "d(k + 1)"),
        STEPS + "known(d(t), t)",
        *SGD,
    ),
    "two steps": (
        "E_k(dot(g(k + 1) - grad(f, x(k + 1)), g(k))) = 0",
        ("), g(k)))", "), g(k + 1)))"),
        *SGD,
    ),
    "a martingale": (
        "E(Sum(dot(g(t) - grad(f, x(t)), x(t) - u), (t, 0, K))) = 0",
        ("x(t) - u", "g(t)"),
        *SGD,
    ),
    "a sum of noises": (
        "E(norm(Sum(g(t) - grad(f, x(t)), (t, 0, K)))^2) <= (K + 1)*s^2",
        ("(K + 1)", "K"),
        "K >= 0",
        *SGD,
    ),
    "the variance of a sum": (
        "E(norm(Sum(e(t), (t, 1, n))/n)^2) = Sum(E(norm(e(t))^2), (t, 1, n))/n^2",
        ("/n^2", "/n"),
        "n >= 1",
        *NOISE,
    ),
    "a batch": (
        "E_k(norm(Sum(m(j) - x(k), (j, 1, n))/n)^2) <= s^2/n",
        ("s^2/n", "s^2/n^2"),
        "n >= 1",
        "known(x(k), k)",
        "for all j: E_k(m(j)) = x(k)",
        "for all j: E_k(norm(m(j) - x(k))^2) <= s^2",
        "for all j: for all l: if j != l then E_k(dot(m(j), m(l))) = dot(E_k(m(j)), E_k(m(l)))",
    ),
    "a sum grouped otherwise": (
        "E(norm(Sum(m(j), (j, 1, n))/n - u)^2) = E(norm(Sum(m(j) - u, (j, 1, n))/n)^2)",
        ("m(j) - u", "m(j) + u"),
        "n >= 1",
    ),
    "a bound at every point": (
        "E_k(c(x(k))) <= c(u) + dot(m(k), x(k) - u)",
        ("x(k) - u", "u - x(k)"),
        STEPS + "for all w: c(w) >= c(x(t)) + dot(m(t), w - x(t))",
        *RUN,
    ),
    "an average of gradients": (
        "E(Sum(g(t), (t, 1, n))/n) = Sum(E(grad(f, x(t))), (t, 1, n))/n",
        ("x(t)", "x(t + 1)"),
        *SGD,
    ),
    "a random output": (
        "E(norm(grad(f, x(R)))^2) = Sum(E(norm(grad(f, x(t)))^2), (t, 0, K - 1))/K",
        ("/K", ""),
        "K >= 1",
        "for all j = 0..K - 1: P_K(R = j) = 1/K",
        *SGD,
    ),
    "a sampled coordinate": (
        "E_k(y(k)[i(k)]^2) = norm(y(k))^2/n",
        ("/n", ""),
        STEPS + "known(y(t), t)",
        *UNIFORM,
    ),
    "a coordinate drawn by its weight": (
        "E_k(f(x(k + 1))) <= f(x(k)) - Sum(y(k)[j]^2, (j, 1, n))/(2*a)",
        ("2*a", "a"),
        STEPS + "f(x(t + 1)) <= f(x(t)) - y(t)[i(t)]^2/(2*r(i(t)))",
        STEPS + "for all j = 1..n: P_t(i(t) = j) = r(j)/a",
        "a = Sum(r(j), (j, 1, n))",
        "for all j = 1..n: r(j) > 0",
        "a > 0",
        STEPS + "known(y(t), t)",
        *RUN[:1],
        RUN[4],
    ),
    "importance sampling": (
        "E_k(grad(h_{i(k)}, x(k))/(n*r(i(k)))) = grad(f, x(k))",
        ("n*r", "r"),
        STEPS + "for all j = 1..n: P_t(i(t) = j) = r(j)",
        "Sum(r(j), (j, 1, n)) = 1",
        "for all j = 1..n: r(j) > 0",
        *UNIFORM[:-3],
        UNIFORM[-1],
    ),
    "a class at the sampled index": (
        "E_k(norm(g(k) - grad(h_{i(k)}, u))^2) <= L^2*norm(x(k) - u)^2",
        ("L^2", "L"),
        *UNIFORM,
    ),
    "the least of some means": (
        "E(min(d(t), (t, 0, K))) <= min(E(d(t)), (t, 0, K))",
        ("<=", ">="),
        "K >= 0",
    ),
    "Cauchy-Schwarz": ("E(X*Y) <= sqrt(E(X^2))*sqrt(E(Y^2))", ("<=", ">=")),
    "a union": (
        "P(max(d(t), (t, 1, n)) > a) <= Sum(P(d(t) > a), (t, 1, n))",
        ("d(t) > a), (t, 1", "d(t) > a), (t, 2"),
        "n >= 1",
    ),
    "a union as an event": (
        "P(not (for all t = 1..n: not d(t) > a)) <= Sum(P(d(t) > a), (t, 1, n))",
        ("(t, 1, n)", "(t, 2, n)"),
    ),
    "a maximum as a union": (
        "P(max(d(t), (t, 1, n)) > a) = P(not (for all t = 1..n: not d(t) > a))",
        ("t = 1..n", "t = 2..n"),
        "n >= 1",
    ),
    "the same event": ("P(X - a >= b) = P(X >= a + b)", ("a + b", "a - b")),
    "Chernoff": ("P(X >= a) <= E(exp(b*X))*exp(-b*a)", ("-b*a", "-2*b*a"), "b > 0"),
    "a probability": ("P(X > a) <= 1", ("1", "1/2")),
    "a complement": ("P(X > a) = 1 - P(X <= a)", ("<=", "<")),
    "two events": ("P(X + Y > 2*a) <= P(X > a) + P(Y > a)", ("2*a", "a")),
    "Markov": ("P(X >= a) <= E(X)/a", ("/a", "/(2*a)"), "X >= 0", "a > 0"),
    "Chebyshev": ("P(abs(X - E(X)) >= a) <= Var(X)/a^2", ("/a^2", "/a"), "a > 0"),
}


def problem_of(line, *given):
    statement = read_claim(line, KINDS, given=given).statement
    classes = (each for each in statement.conditions if each.args and each.args[0].op == "map")
    families = (
        x for x in statement.conditions if x.op == "forall" and x.args[1].op == "smooth_convex"
    )
    formulas = dict.fromkeys([*statement.hypotheses, *classes, *families])
    return Problem(statement.conclusion, tuple(Premise(each, "assumption") for each in formulas))


def asserted(formula):
    if formula.op in ("forall", "every", "implies", "almost_surely"):
        return asserted(formula.args[1])
    return formula.op


@pytest.mark.parametrize("name", LINES)
def test_a_line_follows_from_its_premises_and_from_means_that_exist(name):
    line, _, *given = LINES[name]
    problem = problem_of(line, *given)
    fact = derive(problem, GENEROUS)
    assert fact and fact.formula == problem.goal
    premises = {x for each in problem.premises for x in (each.formula, *conjuncts(each.formula))}
    granted = fact.assumptions - premises - {*conjuncts(Domain({}).defined(problem.goal))}
    assert set(map(asserted, granted)) <= {"integrable", "ne"}


@pytest.mark.parametrize("name", LINES)
def test_a_slip_does_not_follow(name):
    line, (old, new), *given = LINES[name]
    assert old in line
    assert derive(problem_of(line.replace(old, new), *given), BRIEF) is None
