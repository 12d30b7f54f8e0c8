"""Lines as papers have them: right, with a slip, and with a hypothesis that was missed."""

import pytest

from certiform import Claim
from certiform.verify.review.problems import Premise, Problem
from certiform.verify.review.slips.search import fails, suspicion

SECONDS = 20.0
VECTORS = dict.fromkeys(("x", "y", "u", "xs"), "vector")
SGD = (
    {"f": "smooth(L)", "g": "random vector sequence", "x": "vector sequence", "k": "integer"},
    [
        "k >= 0",
        "eta > 0",
        "rho >= 1",
        "for all t >= 0: E_t(g(t)) = grad(f, x(t))",
        "for all t >= 0: E_t(norm(g(t))^2) <= rho*norm(grad(f, x(t)))^2",
    ],
    ["x(t + 1) = x(t) - eta*g(t)"],
)
GD = (
    {"f": "smooth_convex(L)", "x": "vector sequence", "n": "integer", "u": "vector"},
    ["n >= 1", "for all u: f(u) >= fstar"],
    ["x(t + 1) = x(t) - grad(f, x(t))/L"],
)
SAMPLING = (
    {"h": "smooth(L) family", "i": "random integer sequence", "x": "vector", "k": "integer"},
    ["k >= 0", "m >= 1", "for all t >= 0: for all j = 1..m: P_t(i(t) = j) = 1/m"],
)
PROJECTED = {**VECTORS, "C": "convex_set"}, ["u in C"]
PROXIMAL = {**VECTORS, "h": "convex"}, ["t > 0", "y = prox(h, t, x)"]
PRECONDITIONED = {"D": "matrix(d, d)", "d": "integer"}, ["a > 0", "psd(D - a*I(d))"]
POSITIVE = None, ["L > 0", "eta > 0", "0 < c < 1"]
MEMBERS = {"a": "sequence", "n": "integer"}, ["n >= 1", "for all t >= 0: a(t) >= 0"]

# A line with a gap, what belongs there, a slip for it, and the setting.
LINES = [
    ("norm(x - eta*y)^2 = norm(x)^2 {}*eta*dot(x, y) + eta^2*norm(y)^2", "- 2", "+ 2", (VECTORS,)),
    ("norm(x - eta*y)^2 = norm(x)^2 - {}eta*dot(x, y) + eta^2*norm(y)^2", "2*", "", (VECTORS,)),
    ("norm(x - eta*y)^2 = norm(x)^2 - 2*eta*dot(x, y) + {}*norm(y)^2", "eta^2", "eta", (VECTORS,)),
    ("(4*L{} + eta)^2 - eta^2 = 16*L^2*(1 - c)^2 + 8*L*eta*(1 - c)", "*(1 - c)", "", POSITIVE),
    ("min(2*c/(L*c), eta) = {}(2/L, eta)", "min", "max", POSITIVE),
    ("Sum(a(t) - a(t + 1), (t, 0, n - 1)) = a(0) - a({})", "n", "n - 1", MEMBERS),
    ("1/sqrt(1 + c) {} 1/sqrt(2)", ">=", "<=", POSITIVE),
    ("abs(dot(x, y)) <= norm(x, {})*norm(y, oo)", "1", "oo", (VECTORS,)),
    ("f(x(n + 1)) <= f(x(n)) - norm(grad(f, x(n)))^2/({}L)", "2*", "", GD),
    ("norm(grad(f, x(n)))^2 <= {}L*(f(x(n)) - fstar)", "2*", "", GD),
    ("E_k(f(x(k + 1))) <= f(x(k)) - eta*(1 - {}L*eta/2)*norm(grad(f, x(k)))^2", "rho*", "", SGD),
    ("E_k(h[i(k)](x)) = Sum(h[j](x), (j, 1, m)){}", "/m", "", SAMPLING),
    ("norm(proj(C, x) - u)^2 {} norm(x - u)^2", "<=", ">=", PROJECTED),
    ("h(y) <= h(u) {} dot(x - y, y - u)/t", "+", "-", PROXIMAL),
    ("psd({})", "I(d)/a - inv(D)", "inv(D) - I(d)/a", PRECONDITIONED),
]


def posed(line, variables=None, given=(), recurrence=()):
    statement = Claim(line, given, variables=variables, recurrence=recurrence).statement
    definitions = (Premise(each, "definition") for each in statement.equations)
    assumptions = (Premise(each, "assumption") for each in statement.hypotheses)
    return Problem(statement.conclusion, (*definitions, *assumptions))


def suspected(problem):
    found = fails(problem, SECONDS)
    assert found
    return suspicion(problem, found, 2.0)


def weight(problem):
    return found.weight if (found := suspected(problem)) else 0.0


@pytest.mark.parametrize(("line", "right", "wrong", "setting"), LINES)
def test_a_true_line_does_not_fail_and_its_slip_does(line, right, wrong, setting):
    assert fails(posed(line.format(right), *setting), SECONDS) is None
    assert fails(posed(line.format(wrong), *setting), SECONDS)
