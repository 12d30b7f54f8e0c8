"""Witnesses with sequences, functions and sets: what the kernel accepts, and what it must not."""

from fractions import Fraction

import pytest

from certiform.verify.checking.certificates.tables import Reader, Writer
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    eq,
    from_on,
    ge,
    gt,
    implies,
    le,
    mul,
    number,
    power,
    variable,
)
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import definitions
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term

d, k, q = variable("d", "integer"), variable("k", "integer"), variable("q")
F, TWO, HALF = Term("map", d, value="f"), number(2), Fraction(1, 2)
u, v = (Term("matrix", d, ONE, value=name) for name in "uv")
A = Term("matrix", d, d, value="A")
KINK = Samples("convex", (), ((((0,),), ((1,),), 0), (((0,),), ((-1,),), 0)))


def r(index):
    return Term("function", index, value="r")


def x(index):
    return Term("matrix", d, ONE, index, value="x")


def minus(left, right):
    return Term("matrix_add", left, Term("scale", MINUS_ONE, right))


@pytest.mark.parametrize(
    ("member", "given", "is_known"),
    [
        (Term("smooth", F, ONE), Affine(((-1,),), ((3,),)), True),
        (Term("convex", F), Affine(((-1,),), ((3,),)), False),
        (Term("smooth_convex", F, ONE), Affine(((2,),), ((0,),)), False),
        (Term("quadratic", F, ONE, TWO), Affine(((2,),), ((0,),)), True),
        (Term("quadratic", F, ONE, TWO), Affine(((2,),), ((1,),)), False),
        (Term("quadratic", F, TWO, ONE), Affine(((2,),), ((0,),)), False),
        (Term("convex", F), KINK, True),
        (Term("smooth", F, ONE), KINK, False),
        (Term("smooth", F, ONE), Samples("smooth", (1,), KINK.rows), False),
        (Term("smooth", F, ONE), Samples("smooth", (2,), ()), False),
        (Term("monotone_lipschitz", F, ONE), Samples("monotone_lipschitz", (1,), ()), False),
        (Term("convex_set", F), Hull(()), False),
    ],
)
def test_membership_of_a_class(member, given, is_known):
    assert decide(member, {"d": 1, "f": given}) is (Truth.TRUE if is_known else Truth.UNKNOWN)


@pytest.mark.parametrize(("value", "truth"), [(HALF, Truth.TRUE), (7, Truth.UNKNOWN)])
def test_equal_curvatures_still_fix_the_values(value, truth):
    rows = (((0,),), ((0,),), 0), (((1,),), ((1,),), value)
    point = {"d": 1, "f": Samples("smooth_strongly_convex", (1, 1), rows)}
    assert decide(Term("smooth_strongly_convex", F, ONE, ONE), point) is truth


@pytest.mark.parametrize(("step", "truth"), [(1, "true"), (0, "undefined"), (2, "unknown")])
def test_a_prox_brings_its_own_subgradient(step, truth):
    at_kink = eq(Term("prox", F, q, u), Term("zeros", d, ONE))
    assert decide(at_kink, {"d": 1, "f": KINK, "u": ((-1,),), "q": step}).value == truth


def test_a_recurrence_starts_where_the_point_says():
    descent = Recurrence(x(k), (x(ZERO),), minus(x(k), Term("grad", F, x(k))))
    shrinks = le(Term("norm2", x(TWO)), Term("norm2", x(ZERO)))
    statement = Statement("s", (Term("convex", F),), shrinks, (descent,))
    start = {"d": 1, "x": Listed(0, (((1,),),), ((0,),))}
    assert rules.refute(statement, start | {"f": Affine(((3,),), ((0,),))}).verdict == "refuted"
    with pytest.raises(RefusedError):
        rules.refute(statement, start | {"f": Affine(((2,),), ((0,),))})
    with pytest.raises(MalformedError):
        Statement("s", (), shrinks, (Recurrence(x(k), (x(ONE),), x(k)),))


def test_a_hypothesis_on_all_later_terms_needs_a_proof_of_how_they_go_on():
    always = from_on(k, ONE, ge(r(k)))
    statement = Statement("s", (always,), ge(r(ZERO)))
    point = {"r": Listed(0, (-1,), power(INDEX, 2))}
    [goes_on] = definitions(statement, point)
    there = rules.specialise(rules.assume(goes_on), k)
    fact = rules.generalise(k, rules.arithmetic(implies(ge(k, ONE), ge(r(k))), [there]))
    assert rules.refute(statement, point, fact).verdict == "refuted"
    for other, proof in [
        (point, None),
        (point, rules.assume(always)),
        ({"r": Listed(0, (-1,), INDEX)}, fact),
        ({"r": Listed(0, (1,), power(INDEX, 2))}, fact),
        ({"r": Listed(0, (-1,), add(r(INDEX), ONE))}, fact),
    ]:
        with pytest.raises(RefusedError):
            rules.refute(statement, other, proof)


def test_a_sequence_of_vectors_goes_on_as_a_formula_of_its_index_and_size_alone():
    def along_an_axis(length, size=d):
        return Listed(0, (), Term("scale", length, Term("unit", size, ONE)))

    statement = Statement("s", (), gt(Term("norm2", x(k))))
    [goes_on] = definitions(statement, {"d": 2, "x": along_an_axis(INDEX)})
    assert goes_on.args[1].args[1] == eq(x(INDEX), along_an_axis(INDEX).rest)
    for rest in along_an_axis(Term("norm2", x(INDEX))), along_an_axis(k), along_an_axis(ONE, TWO):
        with pytest.raises(MalformedError):
            definitions(statement, {"d": 2, "k": 1, "x": rest})
    clashing = Statement("s", (), gt(Term("norm2", Term("matrix", INDEX, ONE, k, value="x"))))
    with pytest.raises(MalformedError):
        definitions(clashing, {"t": 2, "x": along_an_axis(INDEX, INDEX)})


def test_no_name_is_defined_by_itself():
    impossible = gt(q, q)
    fact = rules.arithmetic(impossible, [rules.assume(eq(q, add(q, ONE)))])
    with pytest.raises(RefusedError):
        rules.refute(Statement("s", (impossible,), gt(ZERO, ONE)), {"q": add(q, ONE)}, fact)


@pytest.mark.parametrize(
    ("rows", "psd", "inverse"),
    [
        (((2, 1), (1, 1)), "true", "true"),
        (((0, 1), (1, 0)), "false", "true"),
        (((1, 1), (1, 1)), "true", "undefined"),
        (((1, 1), (0, 1)), "false", "true"),
    ],
)
def test_definiteness_and_inverses(rows, psd, inverse):
    point = {"d": 2, "A": rows}
    assert decide(Term("psd", A), point).value == psd
    inverts = eq(Term("matrix_mul", Term("inverse", A), A), Term("identity", d))
    assert decide(inverts, point).value == inverse


def test_a_number_inside_a_product_comes_out():
    outer = Term("moment", u, v)
    assert normal(Term("norm2", outer)) == normal(mul(Term("norm2", u), Term("norm2", v)))
    assert normal(Term("matrix_mul", outer, u)) == normal(Term("scale", Term("dot", u, v), u))


@pytest.mark.parametrize(
    "value", [KINK, Affine(((1,),), ((HALF,),)), Hull((((1,),),)), Listed(-1, (1, HALF), INDEX)]
)
def test_a_certificate_keeps_each_kind_of_value(value):
    writer = Writer()
    written = writer.value(value)
    assert Reader(writer.rows).value(written) == value


def test_a_hypothesis_does_not_hold_by_an_undefined_step():
    inverts = Recurrence(r(k), (ONE,), power(q, -1))
    statement = Statement("true", (ge(r(ONE)),), gt(q), (inverts,))
    step = rules.specialise(rules.assume(statement.equations[-1]), ZERO)
    fact = rules.arithmetic(all_of(*statement.conditions), [step, rules.assume(eq(q))])
    with pytest.raises(RefusedError):
        rules.refute(statement, {"q": 0}, fact)
