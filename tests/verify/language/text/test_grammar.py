from fractions import Fraction

import pytest

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import add, mul, number, variable
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.terms import Term
from certiform.verify.language.text.cursor import MAX_NESTING
from certiform.verify.language.text.tokens import MAX_LENGTH
from tests.reading import parse_formula

VARIABLES = {"x": "real", "y": "real", "mu": "real", "n": "integer"}
x, y = variable("x"), variable("y")


def parse(text):
    return parse_formula(text, VARIABLES)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("x**2 == y", "x^2 = y"),
        ("Eq(x, y)", "x = y"),
        ("Ne(x, y) and x ≠ 1", "x != y and x != 1"),
        ("0 < x <= 1", "0 < x and x <= 1"),
        ("0 < x != 1", "0 < x and x != 1"),
        ("−x ≤ y – 1 ≥ 2×x·y÷3", "-x <= y - 1 >= 2*x*y/3"),
        ("x²*y⁻¹ > √x", "x^2*y^(-1) > sqrt(x)"),
        ("x^-y^2 > -2^2", "x^(-(y^2)) > -(2^2)"),
        ("ln(x) > Abs(y)", "log(x) > abs(y)"),
        ("||x| - |y|| <= ⌊x⌋ + ⌈y⌉", "abs(abs(x) - abs(y)) <= floor(x) + ceiling(y)"),
        ("Max(x, Min(y, 1, 2)) > 0", "max(x, min(y, 1, 2)) > 0"),
        ("log(x, 2) > log10(y)", "log2(x) > log(y, 10)"),
        ("[x + 1]*y > Rational(1, 3)", "(x + 1)*y > 1/3"),
        ("1e-6 < .5 < 2. < 1_000 < 1.5E+3", "1/1000000 < 1/2 < 2 < 1000 < 1500"),
        ("(x > 0) & (y > 0) | ~(x = y)", "Or(And(x > 0, y > 0), Not(x = y))"),
        ("x > 0 ∧ y > 0 ∨ ¬ x = y", "(x > 0 and y > 0) or (not (x = y))"),
        ("x > 0 => y > 0 => x > y", "if x > 0 then Implies(y > 0, x > y)"),
        ("Piecewise((0, x = 0), (1/x, True)) > 0", "(0 if x = 0 else 1/x) > 0"),
        ("n % 2 = 0", "Mod(n, 2) = 0"),
        ("\u00a0x\t<=\n y\u200b ", "x <= y"),
    ],
)
def test_spellings_agree(typed, plain):
    assert parse(typed) == parse(plain)


def test_nothing_is_simplified():
    inverse = Term("pow", x, number(-1))
    assert parse("x/x = x - x") == Term("eq", mul(x, inverse), add(x, mul(number(-1), x)))


def test_literal_exponents_are_numbers():
    left, right = parse("x^(-3) = y^(-1/3)").args
    assert (left.args[1], right.args[1]) == (number(-3), number(Fraction(-1, 3)))


@pytest.mark.parametrize(
    ("text", "at", "truth"),
    [
        ("0.1 + 0.2 == 0.3", 0, Truth.TRUE),
        ("(x^2 - 1)/(x - 1) == x + 1", 1, Truth.UNDEFINED),
        ("floor(log(2^41 - 1)/log(2)) == 41", 0, Truth.FALSE),
        ("1 - (1 - x) > 0", Fraction(1, 10**38), Truth.TRUE),
        ("x^(-3) == 0", 0, Truth.UNDEFINED),
        ("0*(1/0) = 0", 0, Truth.UNDEFINED),
        ("Piecewise((0, x = 0), (1/x, True)) = 0", 0, Truth.TRUE),
        ("Piecewise((1, x > 0), (2, x > -5), (3, True)) = 1", 1, Truth.TRUE),
        ("Sum(Sum(i*j, (j, 1, i)), (i, 1, 3)) = 25", 0, Truth.TRUE),
        ("Sum(x, (x, 1, 3)) + x = 13/2", Fraction(1, 2), Truth.TRUE),
        ("1.17520 < sinh(x) < 1.17521 and 1.54308 < cosh(x) < 1.54309", 1, Truth.TRUE),
        ("0.76159 < tanh(x) < 0.7616 and 1.71828 < expm1(x) < 1.71829", 1, Truth.TRUE),
        ("0.69314 < log1p(x) < 0.69315 and 2.99 < log2(8*x) < 3.01", 1, Truth.TRUE),
    ],
)
def test_meaning(text, at, truth):
    assert decide(parse(text), {"x": at}) is truth


@pytest.mark.parametrize("name", ["lambda", "beta", "gamma", "N", "S", "E", "I", "η", "x₀", "t'"])
def test_any_name_is_a_plain_variable(name):
    expected = Term("gt", variable(name), number(0))
    assert parse_formula(f"{name} > 0", {}, implicit=True) == expected
    assert parse_formula(f"{name} > 0", {name: "real"}) == expected


def test_only_names_that_look_alike_are_merged():
    assert len(parse_formula("\u00b5 = \u03bc", {}, implicit=True).free) == 1
    assert len(parse_formula("ℓ = l", dict.fromkeys("ℓl", "real")).free) == 2


@pytest.mark.parametrize("name", ["e", "oo"])
def test_a_name_that_may_be_a_constant_must_be_declared(name):
    with pytest.raises(InputError, match="not declared"):
        parse_formula(f"{name} > 2", {}, implicit=True)
    assert parse_formula(f"{name} > 2", {name: "real"}).free == {(name, "real")}


@pytest.mark.parametrize(
    ("text", "column", "advice"),
    [
        ("2x > 0", 2, "2*x"),
        ("1 < exp(2x)", 10, "2*x"),
        ("y > 0 and 2x > 0", 12, "2*x"),
        ("(x + 1)(x - 1) > 0", 8, "(...)*(...)"),
        ("x(1 - x) > 0", 1, "x*(...)"),
        ("xy > 0", 1, "x*y"),
        ("1 < muu", 5, "Did you mean mu?"),
        ("μ > 0", 1, "Did you mean mu?"),
        ("sqr(x) > 0", 1, "Did you mean sqrt?"),
        ("log x > 0", 5, "log(...)"),
        ("e^x > 0", 1, "exp(x)"),
        ("erf(x) <= 1", 1, "erf is not supported"),
        ("x + * y > 0", 5, "'*'"),
        ("x <= ", 5, "ends"),
        ("", 1, "ends"),
        ("2*(x + 1 > 0", 13, "column 3"),
        ("x) > 0", 2, "')'"),
        ("x + 1", 1, "comparison"),
        ("(x > 0) + 1 > 0", 1, "number"),
        ("x => 0", 3, ">="),
        ("x =< 0", 3, "<="),
        ("0 < x, y < 1", 6, "'and'"),
        ("x != y != 1", 8, "ambiguous"),
        ("√x² = x", 1, "sqrt"),
        ("n! > 0", 2, "factorial(n)"),
        ("max(x) > 0", 1, "arguments"),
        ("Sum(1/i, i) > 0", 1, "(i, 1, n)"),
        ("Sum(1/i, (i, 1, x)) > 0", 17, 'x = "integer"'),
        ("Sum(1/i, (i, 1, n)) > i", 23, "i is not declared"),
        ("Piecewise((1, x > 0)) > 0", 1, "True"),
        ("__import__('os') > 0", 12, "no meaning"),
    ],
)
def test_a_mistake_is_placed_and_explained(text, column, advice):
    with pytest.raises(InputError) as caught:
        parse(text)
    problem, _, caret = str(caught.value).splitlines()
    assert f"column {column}: " in problem
    assert caret.index("^") - 1 == column
    assert advice in problem


PAST_THE_LIMITS = {
    "tower": "9^9^9^9 > 0",
    "tower-in-exponent": "x^9^9^9 > 0",
    "wrapped-tower": "9^max(floor(9^9), 1) > 0",
    "tiny": "(1/9)^9^9 > 0",
    "exp-tower": "exp(exp(exp(10))) > 0",
    "exponent": "1e999999999 > 0",
    "digits": "1" * 5000 + " > 0",
    "superscript": "x" + "²" * 5000 + " > 0",
    "length": "x + " * MAX_LENGTH + "x > 0",
    "brackets": "(" * 4000 + "x" + ")" * 4000 + " > 0",
    "signs": "-" * 9000 + "x > 0",
    "powers": "x^" * 4000 + "x > 0",
    "negations": "not " * 2000 + "x > 0",
    "remainders": "x%" * 4000 + "x > 0",
    "pieces": "Piecewise(" + "(1,x>0)," * 1200 + "(1,True)) > 0",
    "doubling": "tanh(" * 30 + "x" + ")" * 30 + " > 0",
}


@pytest.mark.parametrize("text", PAST_THE_LIMITS.values(), ids=PAST_THE_LIMITS)
def test_limits(text):
    with pytest.raises(InputError, match=r"at most|too large|too deeply") as caught:
        parse(text)
    assert len(str(caught.value)) < 400


def test_what_is_inside_the_limits_is_read():
    assert parse("abs(" * MAX_NESTING + "x" + ")" * MAX_NESTING + " >= 0").op == "ge"
    assert len(parse("x+" * 2000 + "x > 0").args[0].args) == 2001
    assert parse("(1 - 1/10^6)^(10^6) > 0^0 - 2^1000").op == "gt"
