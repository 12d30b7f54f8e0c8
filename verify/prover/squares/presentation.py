"""Puts the terms of a certificate as a person would write them."""

from certiform.verify.kernel.building import ONE, div, mul, number, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.function_field import Quotient
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.squares.linear_forms import key_of


def legible(quotient: Quotient) -> Term:
    """In factors."""
    (above, over), (below, under) = quotient.top.factor(), quotient.bottom.factor()
    top, bottom = (
        [power(quotient.field.term(base), int(exponent)) for base, exponent in factors]
        for factors in (over, under)
    )
    term = mul(*([] if above == below else [number(rational(above / below))]), *top)
    return div(term, mul(*bottom)) if bottom else term


def tidied(term: Term) -> Term:
    """With no factor 1, no vector 0 in a sum, and no trace for an inner product."""
    if term.op == "trace" and len(key := key_of(((term, 1),))) == 2:
        u, v = map(tidied, key)
        return Term("norm2", u) if u == v else Term("dot", u, v)
    if term.symbol:
        return term.with_args(*term.sizes, *map(normal, term.indices))
    args = [tidied(arg) for arg in term.args]
    match term.op:
        case "scale" if args[0] == ONE:
            return args[1]
        case "mul":
            return mul(*(arg for arg in args if arg != ONE))
        case "matrix_add":
            args = [arg for arg in args if arg.op != "zeros"] or args[:1]
            return term.with_args(*args) if args[1:] else args[0]
    return term.with_args(*args)
