"""All the mathematics that the kernel takes on trust, beyond logic, algebra and the operators.

Each fact holds for all values of its variables. A property test checks each.
"""

from collections.abc import Mapping
from typing import NamedTuple

from certiform.verify.kernel.building import (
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
    ge,
    gt,
    implies,
    le,
    log,
    lt,
    mul,
    ne,
    power,
    sub,
    variable,
)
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
}
