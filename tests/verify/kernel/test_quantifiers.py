"""Quantifiers over reals and vectors, extrema, families, and functions that are formulas."""

from fractions import Fraction
from random import Random

import numpy as np
import pytest

from certiform import Claim
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, add, eq, ge, mul, number, variable
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.formulas import ARGUMENT, Formula
from certiform.verify.kernel.members import Affine, Samples
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import definitions
from certiform.verify.kernel.points import Listed
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

n, m = variable("n", "integer"), variable("m", "integer")
U, V = (Term("matrix", n, ONE, value=name) for name in "UV")
KINDS = dict.fromkeys("uvx", "vector(d)") | {"s": "real", "d": "integer", "f": "smooth(9)"}
KINDS |= {"h": "convex family"}
SQUARE, LINE = Affine([[2]], [[0]]), Affine([[0]], [[1]])


def truth(formula, **point):
    return decide(Claim(formula, variables=KINDS).statement.conclusion, {"d": 1, "dim": 1, **point})


def test_a_bound_vector_is_not_captured_and_its_size_is_replaced():
    formula = Term("every", U, eq(Term("dot", U, V)))
    assert normal(substitute(formula, {V: U})) != normal(Term("every", U, eq(Term("norm2", U))))
    assert substitute(formula, {n: m}).free == {m.symbol, V.symbol}


@pytest.mark.parametrize(
    "body",
    [
        ge(Term("norm2", Term("matrix", m, ONE, value="U"))),
        ge(Term("norm2", Term("matrix", n, ONE, m, value="U"))),
        Term("forall", n, ge(Term("norm2", U))),
    ],
)
def test_a_bound_vector_has_one_meaning(body):
    with pytest.raises(MalformedError, match="two meanings"):
        Term("every", U, body)


def test_only_an_arbitrary_vector_is_generalised():
    with pytest.raises(RefusedError, match="not arbitrary"):
        rules.generalise(U, rules.assume(eq(U, V)))
    assert rules.generalise(U, rules.assume(ge(n))).formula.op == "every"


@pytest.mark.parametrize(
    ("formula", "f", "expected"),
    [
        ("for all u: f(u) >= 0", SQUARE, Truth.TRUE),
        ("for all u: f(u) > 0", SQUARE, Truth.FALSE),
        ("for all u: f(u) >= -10^9", LINE, Truth.FALSE),
        ("for all u, v: norm(grad(f, u) - grad(f, v)) <= 2*norm(u - v)", SQUARE, Truth.TRUE),
        ("for all u, v: norm(grad(f, u) - grad(f, v)) <= -2*norm(u - v)", SQUARE, Truth.FALSE),
        ("for all u: f(u)^2 <= 10^9", SQUARE, Truth.UNKNOWN),
        ("for all s: s^3 = s", SQUARE, Truth.UNKNOWN),
        ("for all s: s/s = 1", SQUARE, Truth.UNKNOWN),
        ("inf(f) = 0 and argmin(f) = 0", SQUARE, Truth.TRUE),
        ("inf(f) <= 0", LINE, Truth.UNDEFINED),
        ("sup(f) >= 0", SQUARE, Truth.UNDEFINED),
        ("argmin(f) = 0", Affine([[0]], [[0]]), Truth.UNDEFINED),
    ],
)
def test_evaluation_is_certain_or_says_that_it_is_not(formula, f, expected):
    assert truth(formula, f=f) is expected


def test_interpolated_data_need_not_obey_a_for_all_elsewhere():
    data = Samples("smooth", [9], [([[x]], [[2 * x]], x * x) for x in range(-2, 3)])
    assert truth("for all u: f(u) >= 0", f=data) is Truth.UNKNOWN
    assert truth("inf(f) = 0", f=data) is Truth.UNKNOWN


def test_the_least_value_of_a_quadratic_is_numpys():
    random = Random(0)
    for _ in range(60):
        root = np.array([[random.randint(-1, 1) for _ in range(3)] for _ in range(3)])
        H = root.T @ np.diag([random.choice([-1, 0, 1, 1, 1, 1]) for _ in range(3)]) @ root
        b = np.array([random.randint(-1, 1) for _ in range(3)])
        place = -np.linalg.pinv(H) @ b
        is_bounded = min(np.linalg.eigvalsh(H)) > -1e-9 and np.allclose(H @ place, -b)
        least = Fraction(b @ place / 2).limit_denominator(1000)
        found = truth("inf(f) = s", dim=3, s=least, f=Affine(H.tolist(), [[x] for x in b.tolist()]))
        assert found is (Truth.TRUE if is_bounded else Truth.UNDEFINED)


def test_every_member_of_a_family_must_be_of_its_class():
    statement = Claim("h[1](x) < 0", variables=KINDS).statement
    concave, point = Affine([[-1]], [[0]]), {"d": 1, "x": [[1]]}
    assert rules.refute(statement, point | {"h": Listed(1, [SQUARE], LINE)}).verdict == "refuted"
    for family in Listed(1, [SQUARE], concave), Listed(1, [SQUARE, concave], LINE):
        with pytest.raises(RefusedError):
            rules.refute(statement, point | {"h": family})


@pytest.mark.parametrize(
    ("value", "slope", "is_member"),
    [
        (mul(ARGUMENT, ARGUMENT), mul(number(2), ARGUMENT), True),
        (mul(ARGUMENT, ARGUMENT), ARGUMENT, False),
        (mul(number(5), ARGUMENT, ARGUMENT), mul(number(10), ARGUMENT), False),
        (mul(number(-5), ARGUMENT, ARGUMENT), mul(number(-10), ARGUMENT), False),
    ],
)
def test_both_tests_of_a_formulas_class_agree_with_it(value, slope, is_member):
    statement = Claim("f(x) < 0", variables=KINDS).statement
    point = {"d": 1, "x": [[1]], "f": Formula(value, slope)}
    tests = [x.args[0] for x in definitions(statement, point) if x.op == "implies"]
    assert [decide(each, point) is Truth.TRUE for each in tests] == [is_member] * 2
    with pytest.raises(RefusedError):
        rules.refute(statement, point)  # Its class takes a proof.


@pytest.mark.parametrize(("size", "value"), [(2, ARGUMENT), (1, add(ARGUMENT, variable("s")))])
def test_a_formula_is_in_the_one_entry_of_its_argument(size, value):
    point = {"d": size, "x": [[1]] * size, "s": 1, "f": Formula(value, ZERO)}
    with pytest.raises(MalformedError):
        definitions(Claim("f(x) < s", variables=KINDS).statement, point)
