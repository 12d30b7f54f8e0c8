"""Formal derivatives, and conditions under which they are true derivatives.

In `d/dt[f]`, f cannot be piecewise, and a hypothesis cannot hold a derivative. t may occur in sums
and products of matrices and under a differentiable function, but not under `inv`, `polar` or
`grad`.
"""

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    for_each,
    mul,
    stated,
)
from certiform.verify.kernel.operators import OPERATORS, SMOOTH
from certiform.verify.kernel.substitution import apart, substitute
from certiform.verify.kernel.terms import MalformedError, Term

_MULTILINEAR = ("mul", "scale", "matrix_mul", "dot", "moment", "trace", "transpose")
"""Linear in each argument, so the product rule gives their derivative."""


def differentiate(term: Term, x: Term) -> Term:
    """The formal derivative, which is the true one only where `term` is `smooth`.

    Only sums and products, of matrices too, powers, smooth functions and the point at which a
    function of vectors is taken may depend on `x`.
    """
    if x.free.isdisjoint(term.free):
        return Term("zeros", *term.shape) if term.shape else ZERO
    args = term.args
    match term.op:
        case "variable":
            return ONE
        case "add" | "matrix_add":
            return _total(term, [differentiate(arg, x) for arg in args if x.free <= arg.free])
        case op if op in _MULTILINEAR:
            varied = (
                term.with_args(*args[:at], differentiate(arg, x), *args[at + 1 :])
                for at, arg in enumerate(args)
                if x.free <= arg.free
            )
            return _total(term, [*varied])
        case "entry" if x.free.isdisjoint(args[1].free | args[2].free):
            return term.with_args(differentiate(args[0], x), *args[1:])
        case "value" if x.free.isdisjoint(args[0].free):
            return Term("dot", Term("grad", *args), differentiate(args[1], x))
        case "norm2":
            return differentiate(Term("dot", *args, *args), x)
        case op if op in SMOOTH:
            return mul(stated(OPERATORS[op].slope, term), differentiate(args[0], x))
        case "pow" if x.free <= args[1].free:
            return mul(term, differentiate(mul(args[1], Term("log", args[0])), x))
        case "pow":
            lowered = Term("pow", args[0], add(args[1], MINUS_ONE))
            return mul(args[1], lowered, differentiate(args[0], x))
        case "sum" | "matrix_sum" if x.free.isdisjoint(args[1].free | args[2].free):
            return term.with_args(*args[:3], differentiate(args[3], x))
        case "derivative":
            return differentiate(expand_derivative(term), x)
    raise MalformedError(f"{term.op} cannot be differentiated")


def _total(like: Term, parts: list[Term]) -> Term:
    return Term("matrix_add", *parts) if like.shape and parts[1:] else add(*parts)


def expand_derivative(term: Term) -> Term:
    """The formal derivative at its point: the value of a `derivative` term where it `exists`."""
    x, point, body = term.args
    return substitute(differentiate(body, x), {x: point})


def exists(term: Term) -> Term:
    """The body of a `derivative` term is `smooth` at its point."""
    x, point, body = term.args
    return substitute(smooth(body, x), {x: point})


def has_derivative(term: Term) -> bool:
    return any(part.op == "derivative" for part in term.subterms())


def smooth(term: Term, x: Term) -> Term:
    """A condition that is enough, not needed, for `differentiate` to give the derivative."""
    return _regular(term, x, closed=False)


def continuous(term: Term, x: Term) -> Term:
    """A condition such that `term` is continuous in `x` on any interval where it holds."""
    return _regular(term, x, closed=True)


def _regular(term: Term, x: Term, closed: bool) -> Term:
    if x.free.isdisjoint(term.free):
        return TRUE
    args = term.args
    match term.op:
        case op if op in ("variable", "add", "matrix_add", "norm2", *_MULTILINEAR):
            own = TRUE
        case "entry" if x.free.isdisjoint(args[1].free | args[2].free):
            own = TRUE
        case op if op in SMOOTH:
            operator = OPERATORS[op]
            own = stated(operator.domain if closed else operator.smooth or operator.domain, term)
        case "value" if x.free.isdisjoint(args[0].free):
            own = Term("differentiable", args[0])
        case "pow":
            own = _regular_power(args[0], args[1], x, closed)
        case "sum" | "matrix_sum" if x.free.isdisjoint(args[1].free | args[2].free):
            index, first, last, body = apart(term).args
            return for_each(index, first, last, _regular(body, x, closed))
        case "derivative":
            y, point, body = args
            parts = point, substitute(body, {y: point}), expand_derivative(term)
            return all_of(exists(term), *(_regular(part, x, closed) for part in parts))
        case _:
            raise MalformedError(f"{term.op} cannot be differentiated")
    return all_of(*(_regular(arg, x, closed) for arg in args), own)


def _regular_power(base: Term, exponent: Term, x: Term, closed: bool) -> Term:
    positive = Term("gt", base, ZERO)
    if x.free <= exponent.free:
        return positive
    if exponent.sort == "integer":
        if exponent.op == "number":
            return TRUE if exponent.value >= 0 else Term("ne", base, ZERO)
        return any_of(Term("ne", base, ZERO), Term("ge", exponent, ZERO))
    if closed:
        return any_of(positive, all_of(Term("ge", base, ZERO), Term("gt", exponent, ZERO)))
    return positive
