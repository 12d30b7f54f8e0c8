"""Gives z3 the inner products of a few vectors, for a goal that is not linear in them."""

from itertools import combinations

from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.vector_laws import U, W, cauchy_schwarz, norm_positive
from certiform.verify.prover.squares.linear_forms import key_of

MAX_VECTORS = 3
SOLVER_SECONDS = 0.3


def by_entries(scope: Scope, formula: Term) -> Fact:
    """With Cauchy and Schwarz's inequality for each pair. For two vectors that is all there is."""
    traces = (each for each in normal(formula).subterms() if each.op == "trace")
    keys = (key_of(((each, 1),)) for each in traces if each.free <= formula.free)
    vectors = sorted({vector for key in keys if len(key) == 2 for vector in key})
    if not 0 < len(vectors) <= MAX_VECTORS:
        raise RefusedError("there are too many vectors for the solver")
    known = [*map(norm_positive, vectors), *scope.about(formula)]
    for u, w in combinations(vectors, 2):
        if u.shape == w.shape:
            known.append(at(cauchy_schwarz(), {U: u, W: w}))
    seconds = min(SOLVER_SECONDS * (1 + scope.state.effort), scope.state.seconds_left())
    return memoised.algebraically(formula, tuple(known), (), seconds)
