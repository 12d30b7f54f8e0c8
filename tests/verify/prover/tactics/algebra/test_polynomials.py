"""Certificates for tight polynomial inequalities, each beside a neighbour that is false."""

import pytest

from certiform.verify.kernel.building import all_of
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.numbers.atoms import relation
from certiform.verify.prover.tactics.algebra import positivity
from certiform.verify.prover.tactics.table import TACTICS

POSITIVE = "x > 0", "y > 0", "z > 0"
TIGHT = [
    ("x^3 + y^3 + z^3 + {}*x*y*z >= x*y*(x + y) + y*z*(y + z) + z*x*(z + x)", 3, POSITIVE),
    ("x^3 + y^3 + z^3 + {}*x*y*z >= 1/4", "15/4", (*POSITIVE, "x + y + z = 1")),
    ("{}*(x^2 + y^2 + z^2) >= x + y + z", 1, (*POSITIVE, "x*y*z = 1")),
    ("{}*(x^4 + y^4 + z^4) >= x*y*z*(x + y + z)", 1, ()),
    ("x*y + y*z + z*x <= {}", 1, ("x^2 + y^2 + z^2 <= 1",)),
]


@pytest.mark.parametrize(("claim", "constant", "given"), TIGHT)
def test_the_best_constant_has_a_certificate_and_a_smaller_one_has_none(
    written, claim, constant, given
):
    def certified(value):
        statement = written(claim.format(f"({value})"), *given).statement
        scope = Backtracking(TACTICS, State()).blank.assuming(all_of(*statement.conditions))
        return positivity.prove(scope, relation(statement.conclusion).f), statement

    fact, statement = certified(constant)
    assert fact.assumptions <= set(statement.conditions)
    with pytest.raises(RefusedError):
        certified(f"{constant} - 1/1000")
