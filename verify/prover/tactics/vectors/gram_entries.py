"""Gives z3 the inner products of a few vectors, for a goal that is not linear in them."""

from itertools import combinations

from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.vector_laws import U, W, cauchy_schwarz, norm_positive
from certiform.verify.prover.numbers.atoms import relation
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.squares.setting import gathered
from certiform.verify.prover.tactics.vectors.relevance import with_instances

MAX_VECTORS = 3
SOLVER_SECONDS = 0.3


def by_entries(scope: Scope, formula: Term) -> Fact:
    """With the facts in sight, and for a few vectors Cauchy and Schwarz's inequality for each pair.

    For two vectors that is all there is.
    """
    scope = with_instances(scope, formula)
    facts = [each.fact for each in gathered(scope, [formula], None)[0]]
    equations = tuple(fact for fact in facts if fact.formula.op == "matrix_eq")
    known = [*scope.about(formula), *(fact for fact in facts if relation(fact.formula))]
    simple = normal(formula, tuple(fact.formula for fact in equations))
    keys = (inner_factors(each) for each in simple.subterms() if each.free <= simple.free)
    vectors = sorted({vector for key in keys if key for vector in key})
    if not 0 < len(vectors) <= MAX_VECTORS:
        raise RefusedError("there are too many vectors for the solver")
    known += map(norm_positive, vectors)
    pairs = (pair for pair in combinations(vectors, 2) if pair[0].shape == pair[1].shape)
    known += [at(cauchy_schwarz(), {U: u, W: w}) for u, w in pairs]
    seconds = min(SOLVER_SECONDS * (1 + scope.state.effort), scope.state.seconds_left())
    return memoised.algebraically(formula, tuple(dict.fromkeys(known)), equations, seconds)
