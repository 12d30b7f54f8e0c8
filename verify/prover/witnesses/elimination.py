"""Works out quantifiers over reals: exactly if the body is quadratic, and otherwise roughly."""

from fractions import Fraction

from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    all_of,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS, OVER_VALUES
from certiform.verify.kernel.quadratics import excess
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.numbers.atoms import coefficients, has_op, size
from certiform.verify.prover.tactics.functions.points import stationary_points

_TRIED = tuple(number(Fraction(x)) for x in ("0", "1", "-1", "1/20", "-1/20", "20", "-20"))
"""The values that stand for all, beside the stationary ones, in a body that is not quadratic."""
MAX_SIZE = 600
"""Of a body, in nodes. Each quantifier that is worked out multiplies the next one's."""
_UNDEFINED = div(ONE, ZERO)


def eliminated(term: Term) -> Term:
    """A term about numbers, with its quantifiers over reals worked out, the innermost first."""
    if not has_op(term, *OVER_VALUES):
        return term
    term = term.with_args(*map(eliminated, term.args))
    if term.op in OVER_VALUES and size(term) > MAX_SIZE:
        raise RefusedError("the conditions have grown too large")
    if term.op == "every":
        return _always(*term.args)
    if term.op == "sup":
        return neg(_lowest(term.args[0], neg(term.args[1]), "inf"))
    return _lowest(term.args[0], term.args[1], term.op) if term.op in OVER_VALUES else term


def squared(formula: Term, unknowns: frozenset[Symbol | None] = frozenset()) -> Term:
    """Under a "for all", with each comparison of lengths as one of their squares."""
    if formula.op == "every":
        u, body = formula.args
        return formula.with_args(u, squared(body, unknowns | {u.symbol}))
    if formula.op == "and":
        return all_of(*(squared(each, unknowns) for each in formula.args))
    if formula.op not in COMPARISONS or not unknowns:
        return formula
    return Term(
        {"le": "ge", "lt": "gt"}.get(formula.op, formula.op), excess(formula, unknowns), ZERO
    )


def _quadratic(term: Term, u: Term) -> list[Term] | None:
    """The coefficients, from the constant up."""
    parts = [*coefficients(normal(term), u), ZERO, ZERO]
    return None if parts[5:] or any(u.symbol in each.free for each in parts) else parts[:3]


def _always(u: Term, body: Term) -> Term:
    if u.symbol not in body.free:
        return body
    if body.op == "and":
        return all_of(*(_always(u, each) for each in body.args))
    is_comparison = body.op in COMPARISONS and body.op != "ne"
    if is_comparison and (parts := _quadratic(excess(body, frozenset([u.symbol])), u)):
        c, b, a = parts
        if body.op == "eq":
            return all_of(*(eq(each) for each in parts if each != ZERO))
        sign = gt if body.op in ("lt", "gt") else ge
        flat = eq(b) if a == ZERO else le(power(b, 2), mul(number(4), a, c))
        return all_of(ge(a), sign(c), flat)
    tried = (*_TRIED, *stationary_points(u, body))
    cases = (implies(Domain({}).defined(x), substitute(body, {u: x})) for x in tried)
    return all_of(*(x for x in cases if x.op != "implies" or normal(x.args[0]) != FALSE))


def _lowest(u: Term, body: Term, op: str) -> Term:
    if (parts := _quadratic(body, u)) is None:
        if op == "argmin":
            raise RefusedError("no formula gives the minimiser")
        points = (x for x in stationary_points(u, body) if Domain({}).defined(x) == TRUE)
        tried = (*_TRIED, *points)
        return Term("min", *(substitute(body, {u: each}) for each in tried))
    c, b, a = parts
    vertex = neg(div(b, mul(number(2), a)))
    if op == "argmin":
        return Term("ite", gt(a), vertex, _UNDEFINED)
    otherwise = Term("ite", all_of(eq(a), eq(b)), c, _UNDEFINED)
    return Term("ite", gt(a), sub(c, mul(a, power(vertex, 2))), otherwise)
