"""Norms and spectra: short ways to write them, and their textbook facts.

A term of the sort `norm` gives each shape of matrix a norm, and to that norm and its dual a Borel
choice of `steepest`. An empty matrix has the norm 0. The triangle inequality, homogeneity and every
comparison of two norms are derived from these facts.

For the norms 1 and `nuc`, `steepest` is the mean over the entries or singular values that tie for
the largest. For a named norm it is 0 at 0.

Every norm is positive off 0 and obeys Hölder's inequality, which `steepest` attains. The normal
form takes a dual's dual for the norm. For the max and operator norms the textbook has their unit
balls, and that `sign` and `polar` are their `steepest`. Of spectra it has the polar decomposition,
the unique `psd` root, and that eigenvalues are ordered, add up to the trace, scale and shift with
the matrix and respect Loewner's order. Weyl's inequalities are derived.
"""

from collections.abc import Mapping
from fractions import Fraction

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    dual,
    eq,
    for_each,
    ge,
    implies,
    le,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.terms import Term

N = classes.N
EUCLIDEAN, MAX, OPERATOR = map(Term, ("euclidean", "max_norm", "operator_norm"))
SUM, NUCLEAR = Term("dual", MAX), Term("dual", OPERATOR)

x, y = variable("x"), variable("y")
i, j, m, n, r = (variable(name, "integer") for name in "ijmnr")
U, V = (Term("matrix", m, r, value=name) for name in "UV")
Q, R = (Term("matrix", n, n, value=name) for name in "QR")


def norm_in(matrix: Term, norm: Term) -> Term:
    return Term("norm_in", matrix, norm)


def steepest(matrix: Term, norm: Term) -> Term:
    return Term("steepest", matrix, norm)


def eig(matrix: Term, place: Term) -> Term:
    return Term("eig", matrix, place)


def less(left: Term, right: Term) -> Term:
    """A difference of matrices. A number stands for that multiple of the identity."""
    identity = Term("identity", (left.shape or right.shape)[0])
    left, right = (each if each.shape else Term("scale", each, identity) for each in (left, right))
    return Term("matrix_add", left, Term("scale", MINUS_ONE, right))


def gram(matrix: Term) -> Term:
    return Term("matrix_mul", Term("transpose", matrix), matrix)


def symmetric(matrix: Term) -> Term:
    return eq(Term("transpose", matrix), matrix)


def _exactly_when(one: Term, other: Term) -> Term:
    return all_of(implies(one, other), implies(other, one))


def _each_entry(formula: Term) -> Term:
    return for_each(i, ONE, m, for_each(j, ONE, r, formula))


_entry, _polar = Term("entry", U, i, j), Term("svd_power", U, ZERO)
_root = Term("svd_power", Q, number(Fraction(1, 2)))
_length, _exists = power(Term("norm2", U), Fraction(1, 2)), between(ONE, j, n)

FACTS: Mapping[str, tuple[str, Term]] = {
    "norm-definite": (
        "a norm is positive, unless the matrix is 0",
        all_of(ge(norm_in(U, N)), _exactly_when(eq(norm_in(U, N)), eq(U, Term("zeros", m, r)))),
    ),
    "holder": (
        "Hölder's inequality, for a norm and its dual",
        le(Term("abs", Term("dot", U, V)), mul(norm_in(U, dual(N)), norm_in(V, N))),
    ),
    "steepest": (
        "the steepest direction lies in the unit ball, and attains the dual norm",
        all_of(
            le(norm_in(steepest(U, N), N), ONE),
            eq(Term("dot", U, steepest(U, N)), norm_in(U, dual(N))),
        ),
    ),
    "euclidean-norm": (
        "Euclid's norm, whose steepest direction is the unit vector",
        all_of(
            eq(norm_in(U, EUCLIDEAN), _length),
            eq(steepest(U, EUCLIDEAN), Term("scale", div(ONE, _length), U)),
        ),
    ),
    "max-norm": (
        "the max norm is the least bound on the entries, and its steepest direction is the sign",
        all_of(
            _exactly_when(
                le(norm_in(U, MAX), x), all_of(ge(x), _each_entry(le(Term("abs", _entry), x)))
            ),
            eq(steepest(U, MAX), Term("entry_sign", U)),
            _each_entry(eq(Term("entry", Term("entry_sign", U), i, j), Term("sign", _entry))),
        ),
    ),
    "operator-norm": (
        "the operator norm is the least bound on the stretch, and its steepest direction is polar",
        all_of(
            _exactly_when(
                le(norm_in(U, OPERATOR), x), all_of(ge(x), Term("psd", less(mul(x, x), gram(U))))
            ),
            eq(steepest(U, OPERATOR), _polar),
        ),
    ),
    "polar-decomposition": (
        "a matrix is its polar factor, a partial isometry, times a positive semidefinite one",
        all_of(
            eq(Term("matrix_mul", _polar, gram(_polar)), _polar),
            eq(Term("matrix_mul", _polar, Term("transpose", _polar), U), U),
            eq(Term("matrix_mul", U, gram(_polar)), U),
            Term("psd", Term("matrix_mul", Term("transpose", _polar), U)),
        ),
    ),
    "positive-root": (
        "the square root of a matrix is its only positive semidefinite one",
        all_of(
            implies(Term("psd", Q), Term("psd", _root)),
            implies(all_of(Term("psd", R), eq(Term("matrix_mul", R, R), Q)), eq(_root, R)),
        ),
    ),
    "singular-values": (
        "a matrix and its transpose have the same singular values, whose sum is the nuclear norm",
        all_of(
            for_each(
                j, ONE, Term("min", m, r), eq(Term("sv", Term("transpose", U), j), Term("sv", U, j))
            ),
            eq(norm_in(U, NUCLEAR), Term("sum", j, ONE, Term("min", m, r), Term("sv", U, j))),
        ),
    ),
    "eig-extremes": (
        "the first and the last eigenvalue are the best bounds in Loewner's order",
        implies(
            all_of(symmetric(Q), ge(n, ONE)),
            all_of(
                _exactly_when(le(eig(Q, ONE), x), Term("psd", less(x, Q))),
                _exactly_when(ge(eig(Q, n), x), Term("psd", less(Q, x))),
            ),
        ),
    ),
    "eig-order": (
        "eigenvalues are in falling order, and add up to the trace",
        implies(
            symmetric(Q),
            all_of(
                implies(all_of(between(ONE, m, j), le(j, n)), le(eig(Q, j), eig(Q, m))),
                eq(Term("trace", Q), Term("sum", i, ONE, n, eig(Q, i))),
                eq(Term("norm2", Q), Term("sum", i, ONE, n, power(eig(Q, i), 2))),
            ),
        ),
    ),
    "eig-affine": (
        "eigenvalues scale and shift with the matrix, and a negative factor reverses their order",
        implies(
            all_of(symmetric(Q), _exists),
            all_of(
                *(
                    implies(sign, eq(eig(less(Term("scale", y, Q), x), j), sub(mul(y, value), x)))
                    for sign, value in ((ge(y), eig(Q, j)), (le(y), eig(Q, sub(add(n, ONE), j))))
                )
            ),
        ),
    ),
    "eig-monotone": (
        "eigenvalues respect Loewner's order",
        implies(all_of(symmetric(Q), _exists, Term("psd", less(R, Q))), le(eig(Q, j), eig(R, j))),
    ),
}
"""By name: each in words, and as a formula."""
