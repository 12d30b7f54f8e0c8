"""A structured claim keeps its meaning as it is read, and is shown as what was judged."""

import pytest
import sympy

from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.members import Samples
from certiform.verify.kernel.points import INDEX
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.points import plain_value, point_text, stated_text
from certiform.verify.language.printing.shown import show
from certiform.verify.language.printing.text import text

SQUARE = {"A": "matrix(n, n)", "u": "vector(n)"}


@pytest.mark.parametrize(
    ("first", "value"), [("Sum(x(0), (i, 1, 3))", 30), ("d/da[a*x(0)]", 10), ("x(1 - 1)", 10)]
)
def test_a_first_value_is_not_captured_by_the_one_that_uses_it(first, value):
    recurrence = ["x(0) = i*a", "x(n + 1) = x(n)", f"y(0) = {first}", "y(n + 1) = y(n)"]
    read = Claim(f"y(0) = {value}", variables={"i": "integer"}, recurrence=recurrence).statement
    assert decide(read.conclusion, {"i": 5, "a": 2}, read.recurrences) is Truth.TRUE


def test_a_noise_has_mean_zero_even_if_no_formula_takes_a_mean():
    statement = Claim("c >= 0", "r = sqrt(w + c)", variables={"w": "noise(1)"}).statement
    assert "E(w) = 0" in map(text, statement.hypotheses)
    with pytest.raises(rules.RefusedError):
        rules.refute(statement, {"c": -1, "w": ((1,),)})


@pytest.mark.parametrize(
    ("formula", "kinds", "fix"),
    [
        ("A^T*u = T*u", {**SQUARE, "T": "integer"}, "A^(T)"),
        ("norm(x) <= dim", {"x": "vector"}, "vector(dim)"),
        ("u_1^2 <= norm(u)^2", SQUARE, "nothing to do with u"),
        ("a_kp1 <= a_k", {"a": "sequence"}, "nothing to do with a"),
        ("a_ij <= a(1, 2)", {"a": "sequence"}, "nothing to do with a"),
    ],
)
def test_a_doubtful_reading_is_refused(formula, kinds, fix):
    with pytest.raises(InputError) as refusal:
        _ = Claim(formula, variables=kinds).statement
    assert fix in str(refusal.value)


@pytest.mark.parametrize(
    ("formula", "kinds"),
    [
        ("A^T*u = u", SQUARE),
        ("u^T*A^(T)*u > 0", {**SQUARE, "T": "integer"}),
        ("norm(x) <= dim", {"x": "vector(dim)"}),
        ("a_min <= a_k", {"a": "sequence"}),
        ("I*A = A", SQUARE),
    ],
)
def test_a_plain_reading_is_not(formula, kinds):
    assert Claim(formula, variables=kinds).statement.conclusion.sort == "boolean"


def test_the_kinds_give_every_class_and_the_norm():
    kinds = {**SQUARE, "f": "smooth(L)"}
    shown = show(Claim("f(u) > norm(A)", "convex(f)", variables=kinds).statement)
    assert shown.kinds.endswith(
        "convex and L-smooth f on vectors of size n; a matrix's norm is Frobenius's"
    )
    assert "Frobenius" not in show(Claim("norm(u^T*A) > 0", variables=kinds).statement).kinds


@pytest.mark.parametrize(
    ("formula", "kinds", "shown"),
    [
        ("𝔼(w[1]) = E(1)", {"w": "noise", "E": "sequence"}, "E(w[1]) = E_seq(1)"),
        ("Sign(u) = sign(u)", {**SQUARE, "sign": "monotone"}, "sign(u) = sign_map(u)"),
    ],
)
def test_a_name_is_not_shown_as_an_operator(formula, kinds, shown):
    assert text(show(Claim(formula, variables=kinds).statement).conclusion) == shown


def test_sympy_that_has_no_reading_is_refused():
    n, t = sympy.Symbol("n", integer=True), sympy.Symbol("t")
    A = sympy.MatrixSymbol("A", n, n)
    for formula, advice in [
        (A[-1, 0] > 0, "from the end"),
        (sympy.Eq(A**-n, A), "inv"),
        (sympy.Derivative(t**3, (t, n)) > 0, "not supported"),
    ]:
        with pytest.raises(InputError, match=advice):
            _ = Claim(formula).statement


def test_samples_are_shown_as_the_kernel_takes_them():
    rows = [(((0,),), ((1,),), 0), (((0,),), ((2,),), 0)]
    function, image = Samples("convex", (), rows), Samples("monotone", (), rows)
    assert "gradient (1) at (0), value 0 and subgradient (2)" in point_text({"f": function})
    assert "subgradient" in plain_value(function)["points"][-1]
    assert point_text({"F": image}) == (
        "F takes (0) to (1) (it exists by Debrunner and Flor's extension theorem)"
    )
    assert "Kirszbraun" in plain_value(Samples("cocoercive", (1,), rows[:1]))["theorem"]


def test_a_constant_sequence_is_not_shown_as_a_formula_of_its_index():
    statement = Claim("a(5) > t", variables={"a": "sequence", "t": "integer"}).statement
    point = rules.refute(statement, {"t": 1, "a": INDEX}).point
    assert stated_text(point, statement) == "t = 1, a = t"
