"""Notation that a paper means otherwise is refused. What has one sensible reading is read."""

import json
import re
from fractions import Fraction

import pytest
from sympy import Eq, Sum, Symbol, symbols

from certiform.verify.checking.api import Claim, prove
from certiform.verify.errors import InputError
from certiform.verify.language.files.claims_file import read
from tests.reading import read_claim

HALVING = ["x(0) = x_0", "x(n + 1) = x(n)/2"]
i, j, n = symbols("i j n", integer=True)
x = Symbol("x")


def typed(formula, real=(), variables=(), **lists):
    kinds = {"n": "integer", **dict.fromkeys(real, "real"), **dict(variables)}
    return read_claim(formula, kinds, **lists)


def from_file(tmp_path, lines):
    path = tmp_path / "paper.claims.toml"
    path.write_text(f'[[claim]]\nid = "a"\n{lines}\n', encoding="utf-8")
    (claim,) = read(path)
    return claim.reading


@pytest.mark.parametrize(
    ("formula", "meant", "kinds"),
    [
        ("Sum(a_i, (i, 1, n)) >= a_1 + a_n", "Sum(a(i), (i, 1, n)) >= a(1) + a(n)", "a:sequence"),
        ("Sum(aᵢ*a_{i}, (i, 1, n)) > b_1", "Sum(a(i)*a(i), (i, 1, n)) > b_1", "a:sequence"),
        ("for all i, j: a_ij = a_{j,i}", "for all i: for all j: a(i, j) = a(j, i)", "a:sequence"),
        ("x_t >= x_{t+1} + x_min", "x(t) >= x(t + 1) + x_min", "x:sequence t:integer"),
        ("||x + y|| <= ‖x‖ + ||y||_2", "norm(x + y) <= norm(x) + norm(y)", "x:vector y:vector"),
        ("|||x|| - 1| >= 0", "abs(norm(x) - 1) >= 0", "x:vector"),
        ("||x - g*y|| <= g", "norm(x - g*y) <= g", "x:vector y:vector"),
        ("<x, y> = 0 => x = y", "dot(x, y) = 0 => x = y", "x:vector y:vector"),
        ("x^T*y = yᵀ*x", "x^T*y = y^T*x", "x:vector y:vector"),
        ("||x - eta*g|| >= 0", "norm(x - eta*g) >= 0", "x:vector g:vector"),
        ("Sum(w_it, (i, 1, n)) > 0", "Sum(w(i, t), (i, 1, n)) > 0", "w:sequence t:integer"),
        ("Sum(x_{2i}, (i, 1, m)) > 0", "Sum(x(2*i), (i, 1, m)) > 0", "x:sequence m:integer"),
        ("||x_{n+1} - x_n|| > 0", "norm(x(n + 1) - x(n)) > 0", "x:vector_sequence"),
    ],
)
def test_notation_says_what_a_name_is_where_it_leaves_no_choice(formula, meant, kinds):
    variables = dict(each.replace("_", " ").split(":") for each in kinds.split())
    assert typed(formula).statement == typed(meant, variables=variables).statement


@pytest.mark.parametrize("name", ["a_i", "aᵢ"])
def test_a_declared_subscript_is_part_of_a_name(name):
    assert (name, "real") in typed(f"Sum({name}, (i, 1, n)) >= 0", [name]).statement.symbols


@pytest.mark.parametrize("name", ["x_2i", "a_i_1", "x_ip1", "ai", "w_gi"])
def test_a_subscript_that_is_partly_bound_is_refused_unless_it_is_declared(name):
    formula = f"Sum({name}, (i, 1, n))^2 >= n*Sum({name}^2, (i, 1, n))"
    with pytest.raises(InputError, match=r"same in every term of the sum over i|depends on i"):
        typed(formula)
    with pytest.raises(InputError, match="same in every term of the sum over i"):
        prove(Sum(Symbol(name, real=True), (i, 1, n)) >= 0)
    assert (name, "real") in typed(formula, [name]).statement.symbols


def test_the_index_of_a_recurrence_is_bound():
    recurrence = ["x(0) = 1", "x(n + 1) = (1 - eta_n)*x(n)"]
    assert ("eta", "function") in typed("x(n) > 0", recurrence=recurrence).statement.symbols
    assert ("c_n", "real") in typed("x(n) > c_n", recurrence=HALVING).statement.symbols
    assert ("eta_n", "real") in typed(
        "x(n) > 0", ["eta_n"], recurrence=recurrence
    ).statement.symbols
    plain = typed("x(n) > 0", recurrence=HALVING).statement
    assert typed("x_n > 0", recurrence=HALVING).statement == plain
    assert ("x_0", "real") in typed("x(n) <= x_0", recurrence=HALVING).statement.symbols
    with pytest.raises(InputError, match=r"Write x\(1\)"):
        typed("x_1 <= x_0", recurrence=HALVING)


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("x_{t+1} <= x", "a sequence and a value too"),
        ("x_(t+1) <= x_t", 'x = "sequence"'),
        ("xₜ₊₁ <= xₜ", "x_{t+1}"),
        ("x_t+1 >= x_t", "put in the spaces"),
        ("x_k^2 <= q*x_k-1^2", "put in the spaces"),
        ("r(t+1) <= q*r(t)", 'r = "sequence"'),
        ("r[t+1] <= q*r[t]", 'r = "sequence"'),
        ("t(t+1) >= 0", "t*(...)"),
        ("x <= O(sqrt(n))", "hides a constant"),
        ("E[x^2] >= 0", 'X = "random"'),
        ("||x - g*y|| >= 0", "Declare g, y"),
        ("||x + 1|| >= 0", "cannot be added"),
        ("||x|| >= x", "only numbers are ordered"),
        ("||x||_1 >= 0", "write another norm as"),
        ("2²^3 = 256", "power of a power"),
        ("2² ** 3 = 256", "power of a power"),
        ("x²⁻¹ > 0", "power of a power"),
        ("x² ³ > 0", "power of a power"),
        ("0 < \varepsilon", r"\varepsilon has lost"),
        ("0 < \alpha", r"\alpha has lost"),
        ("(A*x)^T*y > 0", "a matrix or a number"),
        ("x > 0 and x^T*y = y*x^T", "transpose"),
        ("x'*x >= 0", "transpose"),
        ("x* - x <= 0", "star"),
        ("(x*-x)^2 >= 0", "star"),
        ("x^+ - x <= 0", "x_plus"),
        ("x^1/2 <= x", "root"),
        ("Sum(y^(i), (i, 1, n)) > 0", "an iterate"),
        ("max(x, 1,000) < 5", "comma"),
        ("x <= 5% + y", "remainder"),
        ("x = 1 +- y", "two signs"),
        ("dy/dx > 0", "derivative"),
        ("a^2 + b^2 >= 2*ab", "a*b"),
        ("mu <= μ", "one variable or two"),
        ("x_0 = x₀", "one variable or two"),
        ("ε = ϵ", "one variable or two"),
        ("x < infty", "constant"),
        ("𝑒^x > 0", "constant"),
        ("E^x >= 1 + x", "exp(x)"),
        ("Sum(i, (i, 1, n)) >= i", "stands outside it"),
        ("for all x: x^2 >= x", "may be real"),
        ("for all m >= 1: m^2 >= m", "may be real"),
        ("for all x: c_x >= x", "may be real"),
        ("for all x: abs(floor(x)) >= x", "may be real"),
        ("d/dx[y] = 0", "may depend on x"),
        ("x_t+1/x_t >= 2", "x_t + 1"),
    ],
)
def test_refusals_give_advice_that_fits(formula, advice):
    with pytest.raises(InputError, match=re.escape(advice)):
        typed(formula)


@pytest.mark.parametrize(
    "formula",
    [
        "Sum(beta_1^i*x_min*x_init*a_n*eta_t, (i, 1, n)) >= 0",
        "eta_t + 1 > eta_t",
        "eta_t+1 > 0",
        "||a| - |b|| <= |a - b|",
        "||a|*|b|| >= |||a| - 1| - |b||",
        "(2²)^3 = x²³ + 2^x²",
        "x*-1 <= x^2/2 + 7%-2 + max(1,0)",
        "Delta >= δ + L - l",
        "x > 0 and\ny > 0",
        "r_n <= q^n*r_0",
        "mu <= m*u",
        "for all i = 1..n: i > 0",
        "for all n >= 1: n > 0",
    ],
)
def test_plain_notation_needs_no_declaration(formula):
    assert {sort for _, sort in typed(formula).statement.symbols} <= {"real", "integer"}


def test_declared_numbers_keep_their_reading():
    assert typed("q^T*y > 0", ["q", "T"]).statement == typed("q^(T)*y > 0").statement
    claim = typed("||x|| >= 0", ["x"])
    assert claim.statement == typed("abs(abs(x)) >= 0").statement


@pytest.mark.parametrize(
    "command", ["nu", "nu_1", "theta", "beta", "rho", "frac", "eta", "tau", "alpha", "upsilon"]
)
def test_latex_in_double_quotes_gets_advice(tmp_path, command):
    with pytest.raises(InputError, match="single quotes"):
        from_file(tmp_path, f'claim = "0 < \\{command}"')


def test_a_real_line_break_is_no_lost_backslash(tmp_path):
    claim = from_file(tmp_path, 'claim = """0 <\nu +\tu"""\n[claim.variables]\nu = "real"')
    assert claim.statement.conclusion == typed("0 < u + u").statement.conclusion


def test_a_symbol_is_the_variable_that_a_string_names():
    assert prove("\u00b5 > 0", given=Symbol("\u00b5") > 1)
    with pytest.raises(InputError, match="one variable or two"):
        prove("eta > 0", given=Symbol(r"\eta") > 1)


@pytest.mark.parametrize("name", ["a - b", "2", "x^3 + y"])
def test_a_symbol_named_like_a_formula_is_shown_in_quotes(name):
    assert f'"{name}"' in repr(prove(Symbol(name) > x))


@pytest.mark.parametrize("name", ["a_{i}", r"\eta_{i,j}", "a_{2i+1}", "x_{t+1}", "x_t-1"])
def test_an_index_in_a_symbols_latex_is_refused_unless_it_is_declared(name):
    formula = Sum(Symbol(name), (i, 1, 2)) >= 0
    with pytest.raises(InputError, match="one number"):
        prove(formula)
    assert prove(formula, variables={name: "real"}).verdict == "refuted"


def test_a_step_reaches_only_so_far():
    with pytest.raises(InputError, match="at most 10,000"):
        typed("x(n) > 0", recurrence=["x(0) = 1", "x(n + 1e5000) = x(n)"])


def test_a_sum_captures_no_other_symbol_of_the_same_name():
    other = Symbol("i", integer=True, positive=True)
    for total in (
        Sum(1, (j, 1, other), (i, 1, 3)),
        Sum(other, (i, 1, 3)),
        Sum(i, (other, 1, 2), (i, 1, 2)),
    ):
        with pytest.raises(InputError, match="different symbols"):
            prove(Eq(total, 6, evaluate=False))


def test_a_claim_keeps_the_arguments_that_it_was_given():
    generator = (each for each in [x > 0])
    claim = Claim(x**3 > 0, given=generator)
    assert [prove(claim).verdict, prove(claim).verdict] == ["proved", "proved"]
    with pytest.raises(InputError, match="used up"):
        prove(x**3 > 0, given=generator)
    given, variables = ["k > 0"], {"k": "integer"}
    claim = Claim("k >= 1", given, variables=variables)
    given.clear()
    variables.clear()
    assert prove(claim)


def test_numbers_of_more_than_4300_digits(tmp_path):
    outcome = prove("x > 1e-5000", given="x > 0")
    assert outcome.verdict == "refuted"
    assert 0 < outcome.witness["x"] <= Fraction(1, 10**5000)
    assert "witness" in outcome.explain()
    assert "witness" in outcome._repr_html_()
    assert json.dumps(outcome.to_json())
    outcome.save(tmp_path / "tiny.json")
    assert prove("k < 1e5000", variables={"k": "integer"}).verdict == "refuted"
    assert prove("x > 1e-5000", given="x > 1e-4999").explain()


def test_a_greek_letter_joined_to_a_name_of_the_latex_may_be_a_product():
    with pytest.raises(InputError, match="may be one variable or a product"):
        _ = Claim(r"\eta L \le 1", given="ηL <= 1").statement


def test_a_sequence_does_not_change_with_a_bound_name_that_is_its_parameter():
    recurrence, kinds = ["x(0) = 0", "x(n + 1) = x(n) + m"], {"m": "integer"}
    with pytest.raises(InputError, match="would not change with the m"):
        typed("for all m = 1..3: x(1) > 0", variables=kinds, recurrence=recurrence)
