"""Quantifiers over values, extrema and families: read, refused, read back and exported."""

import tomllib

import pytest

from certiform import Claim
from certiform.verify.checking.readback.reading import read_back
from certiform.verify.errors import InputError
from certiform.verify.kernel.normal import normal
from certiform.verify.language.files.export import exported
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text
from certiform.verify.review.scanning.scan import scan

KINDS = dict.fromkeys("uvx", "vector") | {"s": "real", "m": "integer", "X": "random"}
KINDS |= {"f": "differentiable", "h": "convex family", "C": "convex_set", "g": "any_function"}
MEAN = "for all u': f(u') = Sum(h[j](u'), (j, 1, m))/m"
MEAN += " and grad(f, u') = 1/m*Sum(grad(h[j], u'), (j, 1, m))"


def hypothesis(formula, variables=KINDS):
    return Claim("c >= 0", [formula], variables=variables).statement.hypotheses[0]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("for all u, v: f(u) >= f(v)", "for all u: for all v: f(u) >= f(v)"),
        ("for all s > 0: c <= s", "for all s > 0: c <= s"),
        ("for all s >= 0: c <= s", "for all s >= 0: c <= s"),
        ("for all 0 < s <= 1: c <= s", "for all s: if 0 < s and s <= 1 then c <= s"),
        ("for all u in C: f(u) >= c", "for all u: if u in C then f(u) >= c"),
        ("c = inf(f) + sup(-s^2, s)", "c = inf(f) + sup(-s^2, s)"),
        ("x = argmin(h[m + 1])", "x = argmin(h[m + 1])"),
        ("f = Sum(h[j], (j, 1, m))/m", MEAN),
        (r"f = \frac{\sum_{j=1}^m h_j}{m}", MEAN),
        (r"f(u) \ge c \quad \forall u", "for all u: f(u) >= c"),
        (r"\forall u \in C: f(u) \ge c", "for all u: if u in C then f(u) >= c"),
        (r"c \le s, \forall s \in (0, 1]", "for all s: if 0 < s and s <= 1 then c <= s"),
        (r"c = \inf_u f(u) + \inf h_1", "c = inf(f) + inf(h[1])"),
        (r"x = \arg\min_u \{f(u) + \|u\|^2\}", "x = argmin(f(u) + ||u||^2, u)"),
        (r"x = \operatorname*{arg\,min}_u f(u)", "x = argmin(f)"),
        (r"c = \sup_{r \in \mathbb R} (r - r^2)", "c = sup(r - r^2, r)"),
        (r"c = \|\nabla h_{m+1}(x)\|", "c = ||grad(h[m + 1], x)||"),
    ],
)
def test_it_is_read_and_read_back_and_exported(typed, shown):
    claim = Claim("c >= 0", [typed], variables=KINDS)
    assert text(claim.statement.hypotheses[0]) == shown
    assert not read_back(claim.statement).problem
    [table] = tomllib.loads(exported(claim))["claim"]
    again = Claim(**table).statement
    assert {*map(normal, again.hypotheses)} == {*map(normal, claim.statement.hypotheses)}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("for all y: y^2 >= c", "y may be real"),
        ("for all s = 1..m: s >= c", "ranges over integers"),
        ("for all X: X >= c", "X is random"),
        ("for all s: a_s >= s", "the same for every s"),
        ("c = inf(y^2, y)", "needs a name for a real"),
        ("c = inf(m^2, m)", "needs a name for a real"),
        ("h(x) = c", "needs an index"),
        ("h[1] > c", "needs an argument"),
        ("f = h[1]*h[2]", "a sum of multiples"),
        ("f = h[1]*(h[2]*h[3])", "a sum of multiples"),
        ("f = h[1] + 1", "a sum of multiples"),
        ("grad(g, x) = 0", "may have no gradient"),
        (r"c = \inf_u f(u) + \|u\|", "how far"),
        (r"c = \inf_{s > 0} s", "a whole space only"),
        (r"c = \inf_{u \in C} f(u)", "a whole space only"),
        (r"c = \sup_n 1/n", "needs a name for a real"),
        (r"x = \arg\max_u f(u)", r"only .arg.min"),
        (r"\forall y \in \mathbb R, s > 0: y^2 + s \ge c", "its own"),
    ],
)
def test_what_is_unclear_is_refused(typed, cause):
    with pytest.raises(InputError, match=cause):
        hypothesis(typed)


def test_the_set_of_a_for_all_gives_the_kind():
    formula = hypothesis(r"\forall y \in \mathbb R^d: f(y) \ge c", {"f": "convex"})
    assert (formula.op, text(formula.args[0].shape[0])) == ("every", "d")


def test_a_family_may_share_its_letter_with_a_function():
    kinds = {"f": "convex", "f_j": "convex family"}
    assert text(hypothesis(r"f(x) \le f_i(x)", kinds)) == "f(x) <= f_j[i](x)"


def test_a_function_takes_matrices_where_it_is_given_one():
    kinds = {"A": "matrix(p, q)", "f": "convex", "h": "convex family"}
    statement = Claim(
        "dot(grad(f, A), A) >= inf(f)", ["f = h[1] + h[2]"], variables=kinds
    ).statement
    shown, problem = read_back(statement)
    assert not problem and "families of convex h on matrices of size (p, q)" in shown.kinds
    assert latex(statement.conclusion).endswith(r"\ge \inf f")


def test_scan_suggests_the_weakest_kind_of_function(tmp_path):
    suggested = {
        r"f(x) - f(y) \le \|x - y\|": 'f = "differentiable"',
        r"\|\nabla f(x)\|^2 \le f(x) - \inf f": 'f = "differentiable"',
        r"\ell(w) \le \|w\|^2": 'ell = "any_function"',
        r"\sum_{i=1}^n \nabla h_i(x) = 0": 'h = "differentiable family"',
        r"\Gamma(x + 1) = x\Gamma(x)": "",
        r"\|F(x)\| \le \|x\|": "",
    }
    (path := tmp_path / "paper.tex").write_text("\n".join(rf"\[ {x} \]" for x in suggested))
    comments = ["".join(each.comment).partition("{ ")[2].removesuffix(" }") for each in scan(path)]
    assert comments == [*suggested.values()]


STEPS = {"recurrence": ["y(0) = 1", "y(t + 1) = y(t) - s"]}


@pytest.mark.parametrize(
    ("claim", "rest"),
    [
        ("for all 0 < s < 1: y(1) > 0", STEPS),
        ("inf(y(1) + s^2, s) = y(1)", STEPS),
        ("sup(c - s^2, s) = c", {"given": ["c = s^2"]}),
        ("for all s > 0: norm(grad(p, u) - grad(p, v)) <= s*norm(u - v)", {}),
    ],
)
def test_what_depends_on_a_bound_name_is_not_held_fixed(claim, rest):
    with pytest.raises(InputError, match="depends on s, but would not change"):
        Claim(claim, variables=KINDS | {"p": "smooth(s)"}, **rest).statement  # noqa: B018


def test_a_name_may_be_bound_and_free_if_nothing_hides_it():
    assert Claim("y(1) = 1 - s + inf(s^2, s)", variables=KINDS, **STEPS).statement
    assert Claim("f(x) = inf(f(x), x)", ["grad(f, x) = 0"], variables=KINDS).statement
