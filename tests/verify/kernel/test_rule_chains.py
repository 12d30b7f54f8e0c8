"""Random chains of all the kernel's rules, each result held against an independent evaluator.

For a longer run, set CERTIFORM_CHAINS to the number of chains.
"""

import inspect
import os

import pytest

from certiform.verify.kernel import (
    matrices,
    matrix_algebra,
    members,
    normal,
    probability,
    realisation,
    rules,
    substitution,
)
from certiform.verify.kernel.building import TRUE, all_of, joined, number
from certiform.verify.kernel.evaluation import Truth
from certiform.verify.kernel.operators import OPAQUE, OPERATORS
from certiform.verify.kernel.realisation import Realisation
from tests.verify.kernel import chain_chance
from tests.verify.kernel.chain_moves import run_chains
from tests.verify.kernel.chain_oracle import UnsoundError

CHAINS = 150
SELDOM_ACCEPTED = "enclose", "refute_in_class"
SEEDS = range(max(CHAINS, int(os.environ.get("CERTIFORM_CHAINS", "0"))))


@pytest.fixture(scope="module")
def tally():
    """Raises at the first false result."""
    tally = run_chains(SEEDS[::6], chain_chance.MOVES, run_chains(SEEDS))
    return run_chains(SEEDS[::10], SELDOM_ACCEPTED, tally)


def test_every_rule_gives_results_that_hold(tally):
    makers = {
        name
        for name, function in inspect.getmembers(rules, inspect.isfunction)
        if not name.startswith("_") and "_SEAL" in inspect.unwrap(function).__code__.co_names
    }
    assert {rule for rule, count in tally.tested.items() if count >= 5} == makers


def test_every_operator_is_in_a_result_that_was_evaluated(tally):
    assert tally.operators == set(OPERATORS) - set(OPAQUE)  # No point gives those a value.


def test_most_moves_are_accepted_and_most_results_are_evaluated(tally):
    assert 0 < tally.refused < tally.moves / 4
    assert tally.tested.total() > tally.made.total() * 3 / 4


def test_every_kind_of_value_is_in_a_witness(tally):
    assert set(tally.witnesses) >= {"list", "Listed", "Samples", "Affine", "Drawn", "by proof"}


def backwards(fold, parts):
    return joined(fold, parts[::-1])


def open_hypotheses(statement, point, refuting):
    return all_of(*statement.conditions)


FAULTS = {
    "every derivative is the formal one": (
        normal,
        "exists",
        lambda term: TRUE,
        ["normalise", "instance"],
    ),
    "substitution captures": (
        substitution,
        "apart",
        lambda binder, taken=(): binder,
        ["normalise", "instance"],
    ),
    "any variable is arbitrary": (rules, "_arbitrary", lambda *_: None, ["assume", "generalise"]),
    "any premise will do": (rules, "_shows", lambda *_: None, ["assume", "detach"]),
    "later factors go on the left": (normal, "joined", backwards, ["normalise_square"]),
    "every square part is a number": (matrix_algebra, "ONE", number(2), ["normalise_square"]),
    "a matrix is its own inverse": (matrices.OPERATIONS, "inverse", lambda x: x, ["refute_value"]),
    "every matrix is semidefinite": (
        matrices,
        "is_psd",
        lambda *_, **__: True,
        ["refute_in_class"],
    ),
    "any data interpolate": (members.Samples, "check", lambda *_: None, ["refute_in_class"]),
    "anything holds at a point": (rules, "decide", lambda *_: Truth.TRUE, ["refute_listed"]),
    "every step is defined": (rules, "unsettled", open_hypotheses, ["refute_defined"]),
    "any outcome is typical": (rules, "_arbitrary", lambda *_: None, ["almost_everywhere"]),
    "every part is known": (probability, "_of_pieces", lambda *_: TRUE, ["composed", "freeze"]),
    "every draw is known": (Realisation, "_is_known", lambda *_: True, ["refute_chance"]),
    "a range ends with its listed cases": (
        realisation,
        "from_on",
        lambda *_: TRUE,
        ["refute_process"],
    ),
}
"""What to change, to what, and the moves to try."""


@pytest.mark.parametrize(("owner", "name", "fault", "moves"), FAULTS.values(), ids=FAULTS)
def test_the_chains_find_a_fault_that_is_put_in(monkeypatch, owner, name, fault, moves):
    (monkeypatch.setitem if isinstance(owner, dict) else monkeypatch.setattr)(owner, name, fault)
    normal._normaliser.cache_clear()
    try:
        with pytest.raises(UnsoundError):
            run_chains(range(CHAINS), moves)
    finally:
        normal._normaliser.cache_clear()
