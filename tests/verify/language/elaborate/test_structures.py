"""Sequences, vectors, matrices, classes of functions and noise, from the text to the statement."""

import re
from fractions import Fraction

import pytest
import sympy

from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, variable
from certiform.verify.kernel.draws import Drawn, Finite
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.kinds import kinds_text
from certiform.verify.language.printing.points import explicit, plain_value, point_text
from certiform.verify.language.printing.shown import show
from certiform.verify.language.printing.text import recurrence_text, text
from certiform.verify.prover.witnesses.explanation import describe_failure

KINDS = {
    **dict.fromkeys("nmk", "integer"),
    **dict.fromkeys(("x", "y", "x1", "x2"), "vector"),
    **dict.fromkeys("uv", "vector(n)"),
    "A": "matrix(n, n)",
    "B": "matrix(m, n)",
    "a": "sequence",
    "z": "vector sequence",
    "f": "smooth(L)",
    "h": "convex",
    "F": "monotone",
    "C": "convex_set",
    "w": "noise",
}


def read(formula, given=(), **keys):
    return Claim(formula, given, **{"variables": KINDS, **keys}).statement


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("u^T*A*u >= 0", "tr(u^T*A*u) >= 0"),
        ("u^T*v*u = A*u^T*v*v", "tr(u^T*v)*u = tr(u^T*v)*A*v"),
        ("uᵀ*v = <u, v>", "tr(u^T*v) = dot(u, v)"),
        ("<x,y>=<y,x>", "dot(x, y) = dot(y, x)"),
        ("z_k[1] = z_0[2]", "z(k)[1] = z(0)[2]"),
        ("<x,y>=0", "dot(x, y) = 0"),
        ("||x - y/2||^2 >= ‖x‖", "||x - 1/2*y||^2 >= ||x||"),
        ("| ||x|| - ||y|| | >= 0", "abs(||x|| - ||y||) >= 0"),
        ("A^-2 = A^T^2*A^k", "inv(A)^2 = (A^T)^2*A^k"),
        ("(B*u)[m] = B[1, n] + z[k][1]", "(B*u)[m] = B[1, n] + z(k)[1]"),
        ("x != 0 or f(0) > 0", "not (x = 0) or f(0) > 0"),
        ("x in C and y not in C", "x in C and not (y in C)"),
        ("F(prox(h, g, x)) = proj(C, 0)", "F(prox(h, g, x)) = proj(C, 0)"),
        ("a_k + a[k] = a_{k-1} + a_0", "a(k) + a(k) = a(k - 1) + a(0)"),
        ("g > 0 and for all i: a(i) > 0 or g > 1", "g > 0 and (for all i: a(i) > 0 or g > 1)"),
        ("for all i = 0..9: a(i) > 0", "for all i = 0..9: a(i) > 0"),
        ("∀ i, k >= 1: a(i) > k", "for all i >= 1: for all k >= 1: a(i) > k"),
        ("Sum(<z(i), x>, (i, 0, oo)) > 0", "Sum(dot(z(i), x), (i, 0, oo)) > 0"),
        ("max(a(i), (i, 1, n)) > max(a(1), (n))", "max(a(i), (i, 1, n)) > max(a(1), n)"),
        ("d/dt[t^2] = d/ds[s^2 at s = t]", "d/dt[t^2] = d/ds[s^2 at s = t]"),
        ("||B*e(1)|| > tr(moment(u, v))", "||B*e(1)|| > tr(E[u*v^T])"),
        ("x + b = x", "x + b = x"),
        ("A^-T = I", "inv(A)^T = I(n)"),
    ],
)
def test_what_is_read(typed, shown):
    kinds = {name: kind for name, kind in KINDS.items() if kind != "noise"}
    assert text(read(typed, variables=kinds).conclusion) == shown


@pytest.mark.parametrize(
    ("formula", "column", "advice"),
    [
        ("x + 1 = x", 5, "a vector of size dim and a number cannot be added"),
        ("A + 1 = A", 5, "I(n)"),
        ("x = u", 3, "declared alike"),
        ("x*y = 0", 1, "dot(x, y)"),
        ("A*B = 0", 1, "a n x n matrix cannot multiply a m x n matrix"),
        ("x^2 > 0", 2, "norm(x)^2"),
        ("A^g = A", 2, "must be an integer"),
        ("A^-k*A^k = I(n)", 2, "inv(A)^k"),
        ("x[0] = 1", 1, "count from 1"),
        ("g=<L", 2, "<="),
        ("(u^T*v)^T > 0", 8, "a transpose or a power"),
        ("1/x = x", 2, "inv(A) or norm(x)"),
        ("A >= 0", 3, "psd(B - A)"),
        ("exp(x) > 0", 5, "a number is needed"),
        ("|x| > 0", 1, "||x||"),
        ("trace(B) > 0", 1, "square"),
        ("A[1] > 0", 1, "A[i, j]"),
        ("x(1) = y", 1, "vector sequence"),
        ("Sum(x_i, (i, 1, n)) = y", 5, "vector sequence"),
        ("f(x) > f(u)", 8, "f takes vectors of size dim"),
        ("f > 0", 1, "f(x)"),
        ("grad(F, x) = 0", 6, "needs a function"),
        ("g in [0, 1]", 6, "0 <= x <= 1"),
        ("a(y0) > 0", 3, "must be an integer"),
        ("for all x = 1..2: x = y", 9, "ranges over integers"),
        ("for all eps > 0: g < eps", 9, "eps may be real"),
        ("for all i = 1..i: a(i) > 0", 1, "its own index"),
        ("Product(a(i), (i, 1, oo)) > 0", 1, "only a sum"),
        ("d/dn[n^2] > 0", 1, "real variable"),
        ("||e(1)|| = 1", 3, "unit(j, n)"),
    ],
)
def test_a_mismatch_has_a_place_and_a_fix(formula, column, advice):
    with pytest.raises(InputError, match=f"column {column}: .*{re.escape(advice)}"):
        read(formula)


@pytest.mark.parametrize(
    ("kind", "advice"),
    [
        ("vectr", "Did you mean vector?"),
        ("matrix", '"matrix(m, n)"'),
        ("matrix(3)", '"matrix(m, n)"'),
        ("vector(0)", "from 1 to 1,000"),
        ("vector(1/2)", "must be an integer"),
        ("smooth", '"smooth(L)"'),
        ("smooth(mu, L)", '"smooth(L)"'),
        ("convex sequence", "cannot be such a sequence"),
    ],
)
def test_a_bad_kind_gets_advice(kind, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        read("g > 0", variables={"q": kind})


def test_kinds_bring_their_hypotheses_once():
    def given(*arguments, **kinds):
        return [*map(text, read(*arguments, variables=kinds).hypotheses)]

    assert given("f(x) > 0", x="vector(n)", f="smooth_strongly_convex(mu, 2*L)") == [
        *("smooth_strongly_convex(f, mu, 2*L)", "2*L > 0", "0 <= mu", "mu <= 2*L", "n >= 1")
    ]
    assert given("F(x) = x", ["0 < b", "n >= 2"], x="vector(n)", F="cocoercive(b)") == [
        *("0 < b", "n >= 2", "cocoercive(F, b)")
    ]
    assert given("L > 0", f="smooth(L)", x="vector") == ["L > 0"]
    assert given("g > 0", f="smooth(L)", x="vector") == []
    assert given("norm(x) > Sum(1, (dim, 1, 2))", x="vector") == ["dim' >= 1"]


def test_the_kinds_in_words():
    statement = read("E(f(x + w)) + a(k) > norm(z(k)) + norm(A*u) and y in C")
    assert kinds_text(statement) == (
        "for all real L, integers k, n, n x n matrices A, sequences a, vectors u of size n, "
        "random vectors w, vectors x, y, sequences of vectors z, closed convex sets C, "
        "L-smooth f, "
        "in any dimension dim"
    )
    assert "outcome" not in " ".join(map(text, show(statement).hypotheses))


@pytest.mark.parametrize(
    ("recurrence", "equations"),
    [
        (["x(k + 1) = x(k)/2"], "x(0) = x(0); x(k + 1) = 1/2*x(k)"),
        (["x_{k+1} = -x_k"], "x(0) = x(0); x(k + 1) = -x(k)"),
        (["a(k) = a(k - 2)"], "a(0) = a(0); a(1) = a(1); a(k + 1) = a(k - 1)"),
        (["a(-1) = a(0)", "a(k + 1) = a(k - 1)"], "a(-1) = a(0); a(0) = a(0); a(k + 1) = a(k - 1)"),
        (
            ["x(k + 1) = y(k + 1)", "y(k + 1) = x(k)", "y(0) = x(0)", "x(0) = x1"],
            "y(0) = x1; y(k + 1) = x(k); x(0) = x1; x(k + 1) = y(k + 1)",
        ),
        (
            ["y(k) = 2*x(k)", "x(k + 1) = y(k)"],
            "x(0) = x(0); x(k + 1) = y(k); y(0) = 2*x(0); y(k + 1) = 2*x(k + 1)",
        ),
        (
            ["x(-1) = x1", "x(0) = x2", "y(k) = x(k) - x(k - 1)", "x(k + 1) = y(k)"],
            "x(-1) = x1; x(0) = x2; x(k + 1) = y(k); y(0) = x2 - x1; y(k + 1) = x(k + 1) - x(k)",
        ),
        (["b(0) = 0", "b(k + 1) = b(k) + a(2*k)"], "b(0) = 0; b(k + 1) = b(k) + a(2*k)"),
    ],
)
def test_recurrences(recurrence, equations):
    found = read("g > 0", recurrence=recurrence).recurrences
    assert "; ".join(line for each in found for line in recurrence_text(each)) == equations


@pytest.mark.parametrize(
    ("recurrence", "advice"),
    [
        (["x(k + 1) = x(k) - grad(h, x(k + 1))"], "prox"),
        (["x(k + 1) = y(k + 1)", "y(k + 1) = x(k + 1)"], "implicit"),
        (["x(k + 1) = y(k)", "y(1) = 0", "y(k + 1) = x(k)"], '"x(1) = x(1)"'),
        (["x(0) = y(0)", "y(0) = x(0)", "x(k + 1) = y(k)", "y(k + 1) = x(k)"], "each other"),
        (["x(k + 1) = x(k) + w"], "the same draw at every step"),
        (["a(0) = m", "a(k + 1) = 0", "b(m, 0) = a(0)", "b(m, k + 1) = 0"], "Rename one"),
        (["b(k + 1) = b(k)"], "To start anywhere"),
    ],
)
def test_a_recurrence_that_defines_nothing_gets_advice(recurrence, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        read("g > 0", recurrence=recurrence)


def test_what_equations_define_from_noise_is_written_out():
    statement = read("E(norm(x2)^2) >= 0", ["x2 = x1/g", "x + w = x1"])
    assert text(statement.conclusion) == "E(||1/g*(x + w)||^2) >= 0"
    assert {"g != 0", "E(w) = 0"} <= {*map(text, statement.hypotheses)}
    later = read("E(norm(x2)) >= 0", ["x2 = x1 + w", "x1 = y(k) + w"], recurrence="y(k + 1) = 0")
    assert text(later.conclusion) == "E(||y(k) + w + w||) >= 0"
    assert "k >= 0" in map(text, later.hypotheses)
    doubling = ["r0 = w[1]", *(f"r{at + 1} = r{at}*r{at}" for at in range(60))]
    with pytest.raises(InputError, match="20,000 operations"):
        read("g > 0", doubling)
    captured = read("E(Sum(norm(x1), (k, 1, n))) >= 0", "x1 = k*w")
    assert ("k", "integer") in captured.symbols


def test_a_noise_is_a_random_vector_with_mean_0_and_second_moments():
    formula, spelt = "E(f(x + w)) > norm(w)", ["E(w) = 0", "integrable(norm(w)^2)"]
    short, full = read(formula), read(formula, spelt, variables=KINDS | {"w": "random vector"})
    assert (short.conclusion, {*short.hypotheses}) == (full.conclusion, {*full.hypotheses})


@pytest.mark.parametrize(
    ("formula", "keys", "advice"),
    [
        ("E(norm(w)) > 0", {"given": ["L = w[1]"]}, "a parameter cannot be random"),
        ("g > 0", {"recurrence": "y(k + 1) = y(k) - w"}, "the same draw at every step"),
        ("known(w, 0)", {}, "known needs something random"),
        ("P_k(w[1] > 0) > 0", {}, "needs something random"),
    ],
)
def test_a_noise_is_one_draw(formula, keys, advice):
    with pytest.raises(InputError, match=advice):
        read(formula, **keys)


def column(*entries):
    return tuple((each,) for each in entries)


HALF = Fraction(1, 2)
COIN, TOSS = (
    Finite((Fraction(1), Fraction(-1)), (HALF, HALF)),
    Term("function", OUTCOME, ZERO, value="coin"),
)
FIRST = Term("unit", variable("dim", "integer"), ONE)
THEOREM = "Taylor, Hendrickx and Glineur's interpolation theorem"


@pytest.mark.parametrize(
    ("formula", "point", "shown", "as_json"),
    [
        (
            "a(0) > a(5)",
            {"a": Listed(0, (1, HALF), INDEX)},
            "a(0) = 1, a(1) = 1/2, otherwise a(t) = t",
            {"start": 0, "values": ["1", "1/2"], "otherwise": "t"},
        ),
        ("a(0) > 4", {"a": 3}, "always a(t) = 3", {"start": 0, "values": [], "otherwise": "3"}),
        (
            "h(x) > 5",
            {"dim": 1, "x": column(1), "h": Samples("convex", (), [(column(1), column(2), 3)])},
            f"dim = 1, x = (1); h has value 3 and gradient (2) at (1) (it exists by {THEOREM})",
            {
                "class": "convex",
                "parameters": [],
                "points": [{"at": [["1"]], "gradient": [["2"]], "value": "3"}],
                "theorem": THEOREM,
            },
        ),
        (
            "F(x) = 0",
            {"dim": 2, "x": column(1, 0), "F": Affine(((0, 1), (-1, 0)), column(0, 0))},
            "dim = 2, x = (1, 0); F(x) = H*x + b with H = [[0, 1], [-1, 0]], b = (0, 0)",
            {"H": [["0", "1"], ["-1", "0"]], "b": [["0"], ["0"]]},
        ),
        (
            "x in C",
            {"dim": 1, "x": column(2), "C": Hull([column(0), column(1)])},
            "dim = 1, x = (2); C is the convex hull of (0), (1)",
            {"hull": [[["0"]], [["1"]]]},
        ),
        (
            "E(norm(w)^2) = 0",
            {"dim": 1, "coin": COIN, "w": Drawn(Term("scale", TOSS, FIRST))},
            "dim = 1; w = (1) with probability 1/2, (-1) with probability 1/2",
            {"outcomes": [{"probability": "1/2", "value": [[x]]} for x in ("1", "-1")]},
        ),
    ],
)
def test_a_witness_is_small_and_explicit(formula, point, shown, as_json):
    statement = read(formula)
    found = explicit(rules.refute(statement, point).point, statement)
    assert sorted(re.split("[;,] ", point_text(found))) == sorted(re.split("[;,] ", shown))
    assert plain_value(found[[*point][-1]]) == as_json


@pytest.mark.parametrize(
    ("formula", "point", "failure"),
    [
        ("for all t >= 1: a(t) < 3", {"a": Listed(0, (), INDEX)}, "at t = 3, the left side is 3"),
        ("for all t >= 1: a(t) < 999", {"a": Listed(0, (), INDEX)}, "by a proof"),
        ("psd(A^2)", {"n": 2, "A": ((1, 1), (0, 1))}, "[[1, 2], [0, 1]] is not symmetric"),
    ],
)
def test_what_fails_at_a_witness(formula, point, failure):
    assert failure in describe_failure(read(formula), point)


def test_a_witness_gives_only_the_free_values_of_a_recurrence():
    statement = read("x(1) = x(0)", recurrence="x(k + 1) = -x(k)")
    assert kinds_text(statement) == "for all vectors x(0), in any dimension dim"
    assert point_text(explicit({"dim": 1, "x": column(3)}, statement)) == "dim = 1; x(0) = (3)"


def test_sympys_matrices_sequences_and_products():
    n, i = sympy.symbols("n i", integer=True)
    A, u = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("u", n, 1)
    a, b, f = sympy.IndexedBase("a"), sympy.Function("b"), sympy.Function("f", real=True)
    for formula, shown in [
        (sympy.Eq(A.I * A.T * u, A**2 * u), "inv(A)*A^T*u = A^2*u"),
        (A[0, i] >= sympy.Trace(A), "A[1, i + 1] >= tr(A)"),
        (sympy.Product(a[i], (i, 1, n)) >= b(n), "Product(a(i), (i, 1, n)) >= b(n)"),
        (sympy.Sum(a[i], (i, 0, sympy.oo)) > f(A * u), "Sum(a(i), (i, 0, oo)) > f(A*u)"),
    ]:
        statement = read(formula, "u != 0", variables={"f": "convex", "u": "vector(n)"})
        assert text(statement.conclusion) == shown
        assert "n >= 1" in map(text, statement.hypotheses)
    even = sympy.MatrixSymbol("M", sympy.Symbol("m", even=True), 1)
    statement = read(even[0, 0] > 0, "norm(M) = 1", variables={})
    assert [*map(text, statement.hypotheses)] == ["mod(m, 2) = 0", "||M|| = 1", "m >= 1"]
    for refused in sympy.IndexedBase("c", positive=True)[i] > n, f(u) > 0:
        with pytest.raises(InputError, match=r"no assumption|needs a class"):
            read(refused, variables={})
