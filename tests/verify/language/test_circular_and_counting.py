"""sin, its relatives, pi, factorial and binomial mean the same to every reader and evaluator."""

from fractions import Fraction

import pytest
import sympy
from flint import arb, fmpq
from pytest import approx

from certiform import Claim, InputError
from certiform.verify.agreement.formulas import numeric
from certiform.verify.agreement.instance import Instance
from certiform.verify.checking.certificates.spot.meaning import Budget, Meaning
from certiform.verify.kernel.building import PI, variable
from certiform.verify.kernel.evaluation import Evaluator, Truth, decide
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.prover.numbers import balls as search
from tests.reading import parse_formula

x, n = sympy.Symbol("x", real=True), sympy.Symbol("n", integer=True)
SORTS = {"x": "real", "n": "integer"}
SMOOTH = [getattr(sympy, f)(x) for f in ("sin", "cos", "tan", "asin", "acos", "atan", "asinh")]


def spot(term, **values):
    return Meaning(lambda cell: values[cell.name], Budget(1000)).value(term, {})


@pytest.mark.parametrize(
    "call", [*SMOOTH, sympy.pi * x, sympy.factorial(n), sympy.binomial(n, 3)], ids=str
)
def test_all_agree_with_sympy(call):
    term, point = from_sympy(call), {"x": Fraction(-3, 5), "n": 7}
    expected = approx(float(call.subs({x: -0.6, n: 7})))
    assert text(parse_formula(f"{text(term)} > 0", SORTS).args[0]) == text(term)
    assert normal(parse_formula(f"{call} > 0", SORTS).args[0]) is normal(term)
    assert float(Evaluator(point).value(term)) == expected
    assert float(spot(term, x=fmpq(-3, 5), n=fmpq(7))) == expected
    values = {("x", "real"): arb(-0.6), ("n", "integer"): arb(7)}
    assert float(search.value(term, values)) == expected
    assert float(Instance({"x": -0.6, "n": 7}).value(term)) == expected
    assert numeric(call, x, n)(-0.6, 7) == expected


@pytest.mark.parametrize("call", SMOOTH, ids=str)
def test_slopes_agree_with_sympy(call):
    slope = Term("derivative", variable("x"), variable("x"), from_sympy(call))
    expected = approx(float(call.diff(x).subs(x, -0.6)))
    assert float(Evaluator({"x": Fraction(-3, 5)}).value(slope)) == expected
    assert float(spot(slope, x=fmpq(-3, 5))) == expected


@pytest.mark.parametrize(
    ("formula", "truth"),
    [
        ("asin(1) > 1.57 and acos(-1) > 3.14 and acos(1) = 0", Truth.TRUE),
        ("asin(1.000001) > 0", Truth.UNDEFINED),
        ("arccos(-2) > 0", Truth.UNDEFINED),
        ("tan(pi/2) > 0", Truth.UNKNOWN),
        ("factorial(0) = 1 and factorial(20) = 2432902008176640000", Truth.TRUE),
        ("factorial(-1) = 0", Truth.UNDEFINED),
        ("binomial(3, 4) = 0 and binomial(3, -1) = 0 and binomial(0, 0) = 1", Truth.TRUE),
        ("binomial(-1, 2) = 1", Truth.UNDEFINED),
        ("2^19992 < binomial(20000, 10000) < 2^19993", Truth.TRUE),
    ],
)
def test_edges(formula, truth):
    assert decide(parse_formula(formula, {}), {}) is truth


@pytest.mark.parametrize("name", ["pi", "π"])
def test_pi_is_the_constant_unless_it_is_declared(name):
    assert parse_formula(f"{name} > 2", {}, implicit=True).args[0] is PI
    assert parse_formula(f"{name} > 2", {name: "real"}).free == {(name, "real")}


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (Claim(sympy.Symbol("pi") < sympy.pi), "both as the constant and as a name"),
        (Claim("π < pi", variables={"π": "real"}), "both as the constant and as a name"),
        (Claim("asinh > 0"), "asinh is a function"),
        (Claim("factorial(x) > 0"), "Declare .*x.*integer"),
        (Claim("factorial(10^9) > 0"), "too large"),
        (Claim("factorial(10^200) > 0"), "too large"),
    ],
)
def test_refusals(claim, message):
    with pytest.raises(InputError, match=message):
        claim.statement  # noqa: B018


def test_latex():
    term = parse_formula("binomial(n, 2)*factorial(n + 1) > asin(pi)", SORTS)
    shown = r"\binom{n}{2} \, \left( n + 1 \right)! > \arcsin\left( \pi \right)"
    assert latex(term) == shown
