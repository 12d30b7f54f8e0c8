"""Lines as papers have them: right, with a slip, and with a hypothesis that was missed."""

from dataclasses import replace
from itertools import pairwise

import pytest

from certiform import Claim
from certiform.verify.kernel.building import eq, le, mul, number, sub, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import SUSPECT_WEIGHT, Premise, Problem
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
    ("E_k(norm(x(k + 1) - x(k))^2) <= {}eta^2*norm(grad(f, x(k)))^2", "rho*", "", SGD),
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
    return suspicion(problem, found, 4.0)


def weight(problem):
    return found.weight if (found := suspected(problem)) else 0.0


@pytest.mark.parametrize(("line", "right", "wrong", "setting"), LINES)
def test_a_true_line_does_not_fail_and_its_slip_does(line, right, wrong, setting):
    assert fails(posed(line.format(right), *setting), SECONDS) is None
    assert fails(posed(line.format(wrong), *setting), SECONDS)


@pytest.mark.parametrize(("line", "right", "wrong", "setting"), LINES)
def test_a_slip_is_suspect(line, right, wrong, setting):
    assert weight(posed(line.format(wrong), *setting)) >= SUSPECT_WEIGHT


@pytest.mark.parametrize(
    ("place", "repair"),
    [
        (1, "on the right, write -2*eta*dot(x, y) for -eta*dot(x, y)"),
        (3, "on the left, write 4*L*(1 - c) for 4*L"),
        (4, "on the right, write min(2/L, eta) for max(2/L, eta)"),
        (6, "reverse the inequality"),
    ],
)
def test_the_repair_undoes_the_slip_and_is_derived(place, repair):
    line, _, wrong, setting = LINES[place]
    problem = posed(line.format(wrong), *setting)
    found = suspected(problem)
    assert found.repair == repair
    assert fails(replace(problem, goal=found.repaired), SECONDS) is None


def test_the_witness_meets_the_premises_and_gives_what_the_line_comes_to():
    found = suspected(posed("(a + b)^2 = a^2 + a*b + b^2", None, ["a > b", "b > 1"]))
    a, b = (float(found.witness[name]) for name in "ab")
    left, right = map(float, found.failure.split(" = "))
    assert a > b > 1
    assert (left, right) == pytest.approx(((a + b) ** 2, a**2 + a * b + b**2), rel=1e-3)


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("norm(x)^2 + a <= rho*norm(x)^2 + a", ["rho > 0"]),  # rho >= 1
        ("max(0, p + q - 1) <= r^2", []),  # what r is
        ("a - eta*b <= a", ["eta > 0"]),  # b >= 0
        ("eta*(1 - L*eta/2) = 1/(2*L)", ["L > 0"]),  # eta = 1/L
        ("dot(x, y) + a = dot(x, u) + a", []),  # y = u
        ("dot(x, y)*a <= G*norm(y)*a", ["G > 0"]),  # a >= 0 and norm(x) <= G
    ],
)
def test_a_missed_hypothesis_is_not_suspect(line, given):
    used = {name: kind for name, kind in VECTORS.items() if name in line}
    assert weight(posed(line, used, given)) < SUSPECT_WEIGHT


@pytest.mark.parametrize("given", ["eta > 0", "0 < eta < 2/L"])
def test_a_missed_bound_on_the_step_is_not_suspect_between_links_that_hold(given):
    sides = "-eta*a + L*eta^2*a/2", "-eta*(1 - L*eta/2)*a", "-eta/2*a", "-eta*a/2"
    before, problem, after = (
        posed(f"{left} {sign} {right}", None, [given, "L > 0", "a >= 0"])
        for (left, right), sign in zip(pairwise(sides), ("=", "<=", "="), strict=True)
    )
    assert weight(replace(problem, before=before.goal, after=after.goal)) < SUSPECT_WEIGHT


def test_a_definition_that_comes_back_to_itself_ends():
    given = ["for all u: f(u) = f(2*u) + f(3*u)"]
    assert (
        fails(posed("f(x) < f(x)", {"f": "any_function", "x": "vector", "u": "vector"}, given), 1.0)
        is None
    )


def test_a_false_line_above_does_not_hide_a_slip():
    problem = posed("(a + b)^2 = a^2 + a*b + b^2")
    above = Premise(posed("(a - b)^2 = a^2 + b^2").goal, "claim")
    assert weight(replace(problem, premises=(above,))) >= SUSPECT_WEIGHT


def test_premises_that_cannot_be_met_leave_no_witness():
    assert fails(posed("a <= 1", None, ["a <= b", "b <= c", "c + 1 <= a"]), SECONDS) is None


def test_a_premise_about_other_names_is_left_alone():
    assert fails(posed("a <= 1", None, ["b^2 < 0"]), SECONDS)


def test_the_next_link_tells_which_side_to_mend():
    problem = posed("a*(b + c) = 2*(a*b + a*c)")
    after = posed("2*(a*b + a*c) = a*c + a*b").goal
    assert weight(replace(problem, after=after)) > weight(problem)
    kept = posed("2*(a*b + a*c) = 2*a*c + 2*a*b").goal
    assert suspected(replace(problem, after=kept)).repair.startswith("on the left")


def test_an_opaque_term_may_stand_by_but_is_never_the_cause():
    x, one, two = variable("x"), number(1), number(2)

    def gamma(at):
        return Term("opaque", at, value="Gamma")

    assert weight(Problem(eq(gamma(x), mul(sub(x, one), gamma(sub(x, one)))), ())) < SUSPECT_WEIGHT
    assert weight(Problem(le(mul(number(-1), gamma(x)), number(0)), ())) < SUSPECT_WEIGHT
    expanded = sub(mul(x, gamma(x)), gamma(x))
    assert weight(Problem(eq(mul(sub(x, two), gamma(x)), expanded), ())) >= SUSPECT_WEIGHT


def test_a_rewriting_that_no_one_edit_mends_is_suspect_without_a_repair():
    problem = posed("(a + b)^3 = a^3 + 7*a^2*b + 5*a*b^2 + b^3")
    found = suspected(replace(problem, before=posed("c = (a + b)^3").goal))
    assert found.weight >= SUSPECT_WEIGHT
    assert found.repaired is None
