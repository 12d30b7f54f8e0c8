"""Gives z3 the inner products of a few vectors, for a goal that is not linear in them."""

from functools import cache
from itertools import combinations

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import ONE, add, le, mul, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import inference
from certiform.verify.prover.squares.linear_forms import key_of

MAX_VECTORS = 3
SOLVER_SECONDS = 0.3

_U = axioms.U
_W = Term("matrix", *_U.shape, value="W")


def by_entries(scope: Scope, formula: Term) -> Fact:
    """With Cauchy and Schwarz's inequality for each pair. For two vectors that is all there is."""
    traces = (each for each in normal(formula).subterms() if each.op == "trace")
    keys = (key_of(((each, 1),)) for each in traces if each.free <= formula.free)
    vectors = sorted({vector for key in keys if len(key) == 2 for vector in key})
    if not 0 < len(vectors) <= MAX_VECTORS:
        raise RefusedError("there are too many vectors for the solver")
    known = [*map(inference.norm_positive, vectors), *scope.about(formula)]
    for u, w in combinations(vectors, 2):
        if u.shape == w.shape:
            known.append(inference.about_vectors(_cauchy_schwarz(), {_U: u, _W: w}))
    seconds = min(SOLVER_SECONDS * (1 + scope.state.effort), scope.state.seconds_left())
    return memoised.algebraically(formula, tuple(known), (), seconds)


@cache
def _cauchy_schwarz() -> Fact:
    a, b, c = Term("norm2", _U), Term("norm2", _W), Term("dot", _U, _W)
    mixed = (
        inference.minus(Term("scale", x, _U), Term("scale", y, _W))
        for x, y in ((b, c), (c, add(a, ONE)))
    )
    return rules.arithmetic(
        le(power(c, 2), mul(a, b)), [*map(inference.norm_positive, (_U, _W, *mixed))]
    )
