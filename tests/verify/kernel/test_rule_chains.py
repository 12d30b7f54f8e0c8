"""Random chains of all the kernel's rules, each result held against an independent evaluator.

For a longer run, set CERTIFORM_CHAINS to the number of chains.
"""

import inspect
import os

import pytest

from certiform.verify.kernel import normal, rules, substitution
from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.operators import OPERATORS
from tests.verify.kernel.chain_moves import run_chains
from tests.verify.kernel.chain_oracle import UnsoundError

CHAINS = 150
SEEDS = range(max(CHAINS, int(os.environ.get("CERTIFORM_CHAINS", "0"))))


@pytest.fixture(scope="module")
def tally():
    """Raises at the first false result."""
    return run_chains(SEEDS)


def test_every_rule_gives_results_that_hold(tally):
    makers = {
        name
        for name, function in inspect.getmembers(rules, inspect.isfunction)
        if not name.startswith("_") and "_SEAL" in inspect.unwrap(function).__code__.co_names
    }
    assert {rule for rule, count in tally.tested.items() if count >= 5} == makers


def test_every_operator_is_in_a_result_that_was_evaluated(tally):
    assert tally.operators == set(OPERATORS)


def test_most_moves_are_accepted_and_most_results_are_evaluated(tally):
    assert 0 < tally.refused < tally.moves / 4
    assert tally.tested.total() > tally.made.total() * 3 / 4


FAULTS = {
    "every derivative is the formal one": (normal, "exists", lambda term: TRUE),
    "substitution captures": (substitution, "apart", lambda binder, taken=(): binder),
    "any variable is arbitrary": (rules, "_arbitrary", lambda *_: None),
    "any premise will do": (rules, "_shows", lambda *_: None),
}


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_the_chains_find_a_fault_that_is_put_in(monkeypatch, fault):
    monkeypatch.setattr(*fault)
    normal._normaliser.cache_clear()
    try:
        with pytest.raises(UnsoundError):
            run_chains(range(4 * CHAINS))
    finally:
        normal._normaliser.cache_clear()
