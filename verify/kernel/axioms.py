"""All the mathematics that the kernel takes on trust, beyond logic, algebra and the operators.

Each fact holds for all values of its variables. A property test checks each.

They take for granted that every matrix has an SVD, by which `polar` and `svd_power` are defined. A
claim that assumes a decomposition is proved for every such decomposition. That a list can be
sorted, and that orthonormal columns extend to a basis, are textbook facts too.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.kernel import classes, gaussians, norms, probability
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    PI,
    ZERO,
    add,
    all_of,
    any_of,
    between,
    eq,
    exp,
    for_each,
    from_on,
    ge,
    gt,
    implies,
    joined,
    le,
    log,
    lt,
    mul,
    ne,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term


class Axiom(NamedTuple):
    text: str
    formula: Term


x, y = variable("x"), variable("y")
i, j, m, n, r = (variable(name, "integer") for name in "ijmnr")
U, V = Term("matrix", m, r, value="U"), Term("matrix", n, r, value="V")
Q = Term("matrix", n, n, value="Q")


def f(index: Term) -> Term:
    return Term("function", index, value="f")


def g(index: Term) -> Term:
    return Term("function", index, value="g")


def _factorial(count: Term) -> Term:
    return Term("factorial", count)


def _sum(summand: Term, last: Term = n) -> Term:
    return Term("sum", i, m, last, summand)


def _diag(entry: Term) -> Term:
    return Term("diag", i, m, n, entry)


def _inner(left: Term, *right: Term) -> Term:
    return Term("matrix_mul", Term("transpose", left), *right)


def _svd(values: Term) -> Term:
    return Term("matrix_mul", U, Term("diag", i, r, r, values), Term("transpose", V))


def _is_orthogonal(square: Term) -> Term:
    sides = square, Term("transpose", square)
    return all_of(*(eq(_inner(each, each), Term("identity", square.shape[0])) for each in sides))


def _sorted(place: Term) -> Term:
    """The entry at (place, place) of PᵀDP, where P sorts the diagonal matrix D of f."""
    unit = Term("unit", n, place)
    return Term("trace", _inner(unit, Term("transpose", _P), _D, _P, unit))


_D = Term("diag", i, n, n, f(i))
_P, _basis = Term("sorting", _D), Term("completion", U)
_next = add(n, ONE)
_choices = Term("binomial", n, m)
_e_i, _e_j = Term("unit", n, i), Term("unit", n, j)
_orthonormal = all_of(*(eq(_inner(each, each), Term("identity", r)) for each in (U, V)))

_square, _member = Term("identity", n), Term("matrix", r, j, i, value="A")
_factor, _root = Term("matrix", r, r, i, value="A"), Term("svd_power", Q, number(Fraction(1, 2)))
_negative_part = Term("matrix_add", _square, Term("scale", MINUS_ONE, Term("svd_power", Q, ZERO)))
"""W = I − polar(Q). For a symmetric Q, tr(WᵀQW) is four times the negative eigenvalues' sum."""
_other, _limit = Term("matrix", n, n, value="R"), Term("series", i, m, f(i))


def _one_more(op: str, body: Term, begun: Term) -> Term:
    """Once `begun`, an operator over a range takes its next value on the right."""
    so_far = Term(op, i, m, n, body)
    longer = joined(so_far, [so_far, substitute(body, {i: _next})])
    return implies(begun, eq(Term(op, i, m, _next, body), longer))


def _of_none(op: str, body: Term) -> Term:
    empty = Term(op, i, m, n, body)
    return implies(lt(n, m), eq(empty, joined(empty, ())))


def _converges(summand: Term) -> Term:
    return Term("converges", i, m, summand)


TEXTBOOK: Mapping[str, Axiom] = {
    "exp-of-sum": Axiom("exp turns sums into products", eq(exp(add(x, y)), mul(exp(x), exp(y)))),
    "exp-positive": Axiom("exp is positive", gt(exp(x))),
    "exp-tangent": Axiom(
        "exp lies above its tangent at 0",
        all_of(ge(exp(x), add(x, ONE)), implies(ne(x), gt(exp(x), add(x, ONE)))),
    ),
    "exp-of-log": Axiom("exp undoes log", implies(gt(x), eq(exp(log(x)), x))),
    "power-step": Axiom(
        "a power, one factor on", implies(ge(n), eq(power(x, _next), mul(x, power(x, n))))
    ),
    "power-by-exp": Axiom(
        "a power of a positive number", implies(gt(x), eq(power(x, y), exp(mul(y, log(x)))))
    ),
    "power-of-zero": Axiom("a positive power of 0", implies(gt(y), eq(power(ZERO, y)))),
    "sin-of-pi": Axiom("pi is a zero of sin", eq(Term("sin", PI))),
    "tan-quotient": Axiom(
        "tan is sin over cos",
        implies(ne(Term("cos", x)), eq(mul(Term("tan", x), Term("cos", x)), Term("sin", x))),
    ),
    "factorial-step": Axiom(
        "a factorial, one factor on",
        implies(ge(n), eq(_factorial(_next), mul(_next, _factorial(n)))),
    ),
    "binomial-quotient": Axiom(
        "a binomial coefficient is a quotient of factorials",
        implies(
            between(ZERO, m, n),
            eq(mul(_choices, _factorial(m), _factorial(sub(n, m))), _factorial(n)),
        ),
    ),
    "binomial-outside": Axiom(
        "there is no way to choose fewer than none or more than all",
        implies(any_of(lt(m), gt(m, n)), eq(_choices)),
    ),
    "sum-step": Axiom(
        "a sum, one term on",
        implies(ge(_next, m), eq(_sum(f(i), _next), add(f(_next), _sum(f(i))))),
    ),
    "sum-empty": Axiom("an empty sum is 0", implies(lt(n, m), eq(_sum(f(i))))),
    "sum-termwise": Axiom(
        "inequalities add", implies(for_each(i, m, n, le(f(i), g(i))), le(_sum(f(i)), _sum(g(i))))
    ),
    "sum-exceeds-term": Axiom(
        "a sum of terms that are not negative is at least each of them",
        implies(all_of(for_each(i, m, n, ge(f(i))), between(m, j, n)), le(f(j), _sum(f(i)))),
    ),
    "diagonal-entries": Axiom(
        "diagonal matrices with equal entries are equal",
        implies(for_each(i, ONE, m, eq(f(i), g(i))), eq(_diag(f(i)), _diag(g(i)))),
    ),
    "unit-length": Axiom(
        "a standard basis vector has length 1",
        implies(between(ONE, j, n), eq(_inner(_e_j, _e_j), Term("identity", ONE))),
    ),
    "trace-entries": Axiom(
        "a trace is the sum of the diagonal entries",
        eq(Term("trace", Q), Term("sum", i, ONE, n, Term("trace", _inner(_e_i, Q, _e_i)))),
    ),
    "diagonal-sign": Axiom(
        "the signs of a diagonal matrix's entries",
        eq(Term("entry_sign", _diag(f(i))), _diag(Term("sign", f(i)))),
    ),
    "polar-factor": Axiom(
        "the polar factor of U·D·Vᵀ is U·sign(D)·Vᵀ",
        implies(_orthonormal, eq(Term("svd_power", _svd(f(i)), ZERO), _svd(Term("sign", f(i))))),
    ),
    "svd-power": Axiom(
        "a power of a matrix acts on its positive singular values",
        implies(
            all_of(_orthonormal, for_each(i, ONE, r, gt(f(i)))),
            eq(Term("svd_power", _svd(f(i)), y), _svd(power(f(i), y))),
        ),
    ),
    "basis-completion": Axiom(
        "orthonormal columns extend to an orthonormal basis",
        implies(
            eq(_inner(U, U), Term("identity", r)),
            all_of(
                eq(Term("matrix_mul", _basis, Term("diag", i, m, r, ONE)), U),
                _is_orthogonal(_basis),
                implies(ge(r, ONE), le(r, m)),
            ),
        ),
    ),
    "sorting": Axiom(
        "a permutation sorts a diagonal from the largest down, and keeps its lower bounds",
        all_of(
            eq(Term("diag", j, n, n, _sorted(j)), _inner(_P, _D, _P)),
            _is_orthogonal(_P),
            for_each(j, ONE, sub(n, ONE), ge(_sorted(j), _sorted(add(j, ONE)))),
            implies(for_each(i, ONE, n, gt(f(i), x)), for_each(j, ONE, n, gt(_sorted(j), x))),
        ),
    ),
    "product-step": Axiom("a product, one factor on", _one_more("product", f(i), ge(_next, m))),
    "product-empty": Axiom("an empty product is 1", _of_none("product", f(i))),
    "min-step": Axiom("a least value, one term on", _one_more("range_min", f(i), ge(n, m))),
    "max-step": Axiom("a greatest value, one term on", _one_more("range_max", f(i), ge(n, m))),
    "matrix-sum-step": Axiom(
        "a sum of matrices, one term on", _one_more("matrix_sum", _member, ge(_next, m))
    ),
    "matrix-sum-empty": Axiom("an empty sum of matrices is 0", _of_none("matrix_sum", _member)),
    "matrix-product-step": Axiom(
        "a product of matrices, one factor on", _one_more("matrix_product", _factor, ge(_next, m))
    ),
    "matrix-product-empty": Axiom(
        "an empty product of matrices is the identity", _of_none("matrix_product", _factor)
    ),
    "series-bounded": Axiom(
        "a series with no negative term converges if its partial sums are bounded",
        implies(from_on(n, m, all_of(ge(f(n)), le(_sum(f(i)), x))), _converges(f(i))),
    ),
    "series-difference": Axiom(
        "the difference of two convergent series converges",
        implies(all_of(_converges(f(i)), _converges(g(i))), _converges(sub(f(i), g(i)))),
    ),
    "series-limit": Axiom(
        "a limit keeps each bound that the partial sums keep from some point on",
        implies(
            all_of(_converges(f(i)), from_on(n, r, le(mul(y, _sum(f(i))), x))),
            le(mul(y, _limit), x),
        ),
    ),
    "norm-positive": Axiom(
        "a squared norm is positive, unless the matrix is 0",
        all_of(ge(Term("norm2", U)), implies(eq(Term("norm2", U)), eq(U, Term("zeros", m, r)))),
    ),
    "inverse": Axiom(
        "a matrix times its inverse, or pseudo-inverse, times itself is itself",
        eq(Term("matrix_mul", Q, Term("inverse", Q), Q), Q),
    ),
    "one-sided-inverse": Axiom(
        "a square matrix's right inverse is a left inverse",
        implies(
            eq(Term("matrix_mul", Q, _other), _square), eq(Term("matrix_mul", _other, Q), _square)
        ),
    ),
    "psd-root": Axiom(
        "a positive semidefinite matrix has a symmetric square root",
        implies(
            Term("psd", Q),
            all_of(eq(Term("matrix_mul", _root, _root), Q), eq(Term("transpose", _root), _root)),
        ),
    ),
    "psd-test": Axiom(
        "a symmetric matrix with no negative eigenvalue is positive semidefinite",
        implies(
            all_of(
                eq(Term("transpose", Q), Q),
                ge(Term("trace", _inner(_negative_part, Q, _negative_part))),
            ),
            Term("psd", Q),
        ),
    ),
    **{name: Axiom(*fact) for name, fact in classes.FACTS.items()},
    **{name: Axiom(*fact) for name, fact in norms.FACTS.items()},
    **{name: Axiom(*fact) for name, fact in probability.FACTS.items()},
    **{name: Axiom(*fact) for name, fact in gaussians.FACTS.items()},
}
