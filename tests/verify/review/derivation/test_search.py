"""Lines of textbook proofs follow, from the premises that they need, and their slips do not."""

import re
import tomllib
from pathlib import Path

import pytest

from certiform import Claim
from certiform.verify.kernel.terms import Term
from certiform.verify.review.derivation.laws.smoothness import as_a_class
from certiform.verify.review.derivation.search import contradictory, derive
from certiform.verify.review.problems import Premise, Problem

SECONDS = 20
KINDS = {
    **dict.fromkeys(("u", "v", "w", "y", "z", "xs"), "vector(n)"),
    **dict.fromkeys(("x", "g", "m", "e"), "vector(n) sequence"),
    **dict.fromkeys(("eta", "delta", "gam", "al"), "sequence"),
    **dict.fromkeys(("k", "K"), "integer"),
    **dict.fromkeys(("f", "h", "F"), "differentiable"),
    "C": "convex_set",
    "A": "matrix(n, n)",
}
DESCENT = "for all t >= 0: x(t + 1) = x(t) - a*grad(f, x(t))"
CONVEX = {"f": "convex"}
LINES = {
    name: (each["line"], each.get("given", []), each.get("kinds", {}))
    for name, each in tomllib.loads(Path(__file__).with_name("lines.toml").read_text()).items()
}
IDLE = ["q > 0", "q < 1", "norm(e(0)) <= q", "for all t >= 0: e(t + 1) = q*e(t) + m(t)"]


def problem_of(line, given, kinds):
    names = set(re.findall(r"\w+", " ".join([line, *given])))
    variables = {name: kind for name, kind in (KINDS | kinds).items() if name in names}
    statement = Claim(line, given=given, variables=variables).reading.statement
    formulas = (part for each in statement.hypotheses for part in classes_apart(each))
    return Problem(statement.conclusion, tuple(Premise(each, "claim") for each in formulas))


def classes_apart(formula):
    """A paper says in two phrases that a function is smooth, and that it is convex."""
    if formula.op not in ("smooth_convex", "smooth_strongly_convex"):
        return [formula]
    f, *modulus, bound = formula.args
    return [Term("smooth", f, bound), Term(formula.op.removeprefix("smooth_"), f, *modulus)]


def version(line, which):
    return re.sub(r"\[(.*?)\|(.*?)\]", rf"\{which}", line)


@pytest.mark.parametrize("name", LINES)
def test_a_line_follows_with_no_idle_premise(name):
    line, given, kinds = LINES[name]
    problem = problem_of(version(line, 1), [*IDLE, *given], kinds)
    fact = derive(problem, SECONDS)
    assert fact.formula == problem.goal
    assert not any(name in "qem" for each in fact.assumptions for name, _ in each.free)
    assert not contradictory(sorted(fact.assumptions), SECONDS, fact)


@pytest.mark.parametrize("name", LINES)
def test_its_slip_does_not(name):
    line, given, kinds = LINES[name]
    assert derive(problem_of(version(line, 2), given, kinds), 0.15) is None


@pytest.mark.parametrize(
    ("line", "given", "kinds"),
    [
        ("a <= 0", ["L > 0", "a < 1/L", "a > 2/L"], {}),
        ("c = 2*c", ["c = 1", "c = 2"], {}),
        ("L*a = 2", ["L > 0", "a = 1/L", "a = 2/L"], {}),
        ("b/a*a = b", ["a = 0", "a != 0"], {}),
        ("eta(k) <= -1", ["k >= 1", "for all t >= 1: eta(t) = 1/t", "eta(k) > 1"], {}),
        ("k < 0", ["for all t >= 1: eta(t) > 0", "for all t >= 0: eta(t) = -t"], {}),
        ("norm(u)^2 <= -1", ["for all w: norm(w)^2 <= -1"], {}),
        ("norm(u) < 0", ["norm(u) > 0", "u = v", "u = v + u"], {}),
        ("f(u) < f(v)", ["f(u) < f(v) + dot(grad(f, v), u - v)"], CONVEX),
    ],
)
def test_premises_that_cannot_hold_together_are_found(line, given, kinds):
    problem = problem_of(line, given, kinds)
    formulas = [premise.formula for premise in problem.premises]
    assert contradictory(formulas, SECONDS, derive(problem, SECONDS))


def test_a_denominator_is_granted_only_where_no_premise_gives_it():
    granted, shown = (problem_of("a*b/a = b", given, {}) for given in ([], ["a > 0"]))
    assert [each.op for each in derive(granted, SECONDS).assumptions] == ["ne"]
    assert derive(shown, SECONDS).assumptions == {shown.premises[0].formula}


def test_a_rule_is_not_used_outside_its_range():
    assert (
        derive(problem_of("x(k) = x(k - 1) - a*grad(f, x(k - 1))", ["k >= 0", DESCENT], {}), 1)
        is None
    )


@pytest.mark.parametrize(
    ("left", "right", "kind"),
    [
        ("", "2*L*norm(z - w)", "smooth"),
        (", 1", "L*norm(w - z, inf)", "smooth_in"),
        (", 1", "L*norm(w - z)", None),
        ("", "L*norm(w - z)^2", None),
        ("", "L*norm(w)*norm(w - z)", None),
        ("", "L*norm(w - z) + 1", None),
    ],
)
def test_only_a_lipschitz_gradient_is_read_as_smoothness(left, right, kind):
    bound = f"for all w: for all z: norm(grad(f, w) - grad(f, z){left}) <= {right}"
    found = as_a_class(problem_of("L > 0", [bound], {}).premises[0].formula)
    assert (found and found.args[1].op) == kind
