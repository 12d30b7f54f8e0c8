"""Puts a term with vectors as a person would write it."""

from certiform.verify.kernel.building import ONE, mul
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.terms import Term


def tidied(term: Term) -> Term:
    """With no factor 1, no vector 0 in a sum, and no trace for an inner product."""
    if len(pair := inner_factors(term)) == 2:
        u, v = map(tidied, pair)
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


def inner_factors(atom: Term) -> tuple[Term, ...]:
    """The two vectors, in order, of a normal form that is their inner product; or nothing."""
    if atom.op == "trace" and (word := atom.args[0]).op == "matrix_mul":
        turned = [factor.args[0] for factor in word.args if factor.op == "transpose"]
        upright = [factor for factor in word.args if factor.op != "transpose"]
        if len(turned) == len(upright) == 1:
            return tuple(sorted([*turned, *upright]))
    return ()
