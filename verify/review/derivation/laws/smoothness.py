"""Reads a Lipschitz condition on the gradient as the class that it defines."""

from certiform.verify.kernel.building import ONE, all_of, dual, gt, implies, mul, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.norms import EUCLIDEAN, norm_in
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.vector_laws import norm
from certiform.verify.prover.numbers.atoms import replaced, written_gap
from certiform.verify.prover.numbers.words import matrix_sub


def as_a_class(formula: Term) -> Term | None:
    """From "for all u, v: ‖∇f(u) − ∇f(v)‖* ≤ L·‖u − v‖": f is L-smooth. A family stays one."""
    if formula.op not in ("forall", "every", "implies"):
        return None
    first, rest = formula.args
    if formula.op == "every" == rest.op and (found := _between(first, *rest.args)):
        return found
    return (inner := as_a_class(rest)) and formula.with_args(first, inner)


def _between(u: Term, v: Term, bound: Term) -> Term | None:
    slope = next((x for x in bound.subterms() if x.op == "grad" and x.args[1] == u), None)
    if not slope or u.shape != v.shape or u == v or not (gap := written_gap(bound)):
        return None
    f, (larger, _) = slope.args[0], gap.args
    own = next((x.args[1] for x in larger.subterms() if x.op == "norm_in"), EUCLIDEAN)
    for length in (_length(matrix_sub(*ends), own) for ends in ((u, v), (v, u))):
        constant = replaced(
            larger, {x: ONE for x in larger.subterms() if normal(x) == normal(length)}
        )
        turns = (matrix_sub(*(Term("grad", f, x) for x in ends)) for ends in ((u, v), (v, u)))
        wanted = {normal(sub(mul(constant, length), _length(turn, dual(own)))) for turn in turns}
        if normal(gap) in wanted and {u.symbol, v.symbol}.isdisjoint(constant.free | f.free):
            constant = normal(constant)
            member = (
                Term("smooth", f, constant)
                if own == EUCLIDEAN
                else Term("smooth_in", f, constant, own)
            )
            return implies(all_of(gt(constant), Term("differentiable", f)), member)
    return None


def _length(vector: Term, own: Term) -> Term:
    return norm(vector) if own == EUCLIDEAN else norm_in(vector, own)
