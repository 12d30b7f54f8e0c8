"""Which statements are about matrices. The rest of this package is loaded only for those."""

from functools import lru_cache

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import has_op


@lru_cache(maxsize=1_000)
def is_about_matrices(term: Term) -> bool:
    """Whether it has more than inner products, of vectors or of noises' outcomes."""
    wide = [each for each in term.subterms() if each.shape and ONE not in each.shape]
    if has_op(term, "moment"):
        wide = [each for each in wide if each.op == "matrix" and each.shape[0] == each.shape[1]]
    return bool(wide) or has_op(term, "entry", "psd", "inverse")


def by_matrix_laws(scope: Scope, formula: Term) -> Fact:
    with off_the_clock():
        from certiform.verify.prover.tactics.matrices import matrix_goals
    return matrix_goals.prove(scope, formula)
