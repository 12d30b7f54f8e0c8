import pytest

from certiform.verify.kernel.normal import normal
from certiform.verify.prover.tactics.analysis import taylor_bounds


@pytest.mark.parametrize("op", taylor_bounds.ESTIMATES)
def test_every_bound_in_the_table_is_derived_and_assumes_nothing(op):
    for estimate in taylor_bounds.ESTIMATES[op]:
        fact = taylor_bounds.law(op, estimate)
        assert not fact.assumptions
        assert estimate.value in fact.formula.subterms()
        assert normal(fact.formula).free
