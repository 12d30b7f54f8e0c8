"""The registry's records: each tactic is described, and serves the claim that it names.

That the claim stays undecided without it takes minutes to show: `benchmarks/tactics.py --ablate`.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from certiform import Claim
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.prover.decide import decide
from certiform.verify.prover.tactics.table import TACTICS

GENEROUS = 30
POWERS, SORTS = ("root", "reciprocal", "power"), ("real", "integer", "outcome")
FOLDER = Path(__file__).parents[4] / "benchmarks" / "claims"
FILES = (tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(FOLDER.glob("*.toml")))
CLAIMS = {table["id"]: table for each in FILES for table in each["claim"]}
each_tactic = pytest.mark.parametrize("tactic", TACTICS.tactics, ids=lambda tactic: tactic.name)


def test_no_two_tactics_share_a_name():
    assert len({tactic.name for tactic in TACTICS.tactics}) == len(TACTICS.tactics)


@each_tactic
def test_a_tactic_is_described_and_its_triggers_exist(tactic):
    method, before, after = tactic.description.partition("\n\nBefore: ")
    assert method and before and "\nAfter: " in after
    assert set(tactic.triggers) <= {*OPERATORS, *POWERS, *SORTS}


@pytest.mark.parametrize("name", sorted({tactic.needed_by for tactic in TACTICS.tactics}))
def test_a_claim_is_decided_by_the_tactics_that_name_it(name):
    table = CLAIMS[name]
    keys = "claim", "given", "variables", "steps", "recurrence", "closed_form"
    claim = Claim(**{key: table[key] for key in keys if key in table})
    before = TACTICS.successes.copy()
    assert decide(claim.statement, GENEROUS, hints=claim.hints).verdict == table.get(
        "expect", "proved"
    )
    naming = {tactic.name for tactic in TACTICS.tactics if tactic.needed_by == name}
    assert naming <= set(TACTICS.successes - before)


def test_an_easy_claim_loads_only_the_tactic_that_proves_it():
    code = """
import sys
from certiform import Claim
from certiform.verify.prover.decide import decide
from certiform.verify.prover.tactics.table import TACTICS
assert decide(Claim("x^2 + y^2 >= x*y").statement, 60).verdict == "proved"
print(*(tactic.name for tactic in TACTICS.tactics if "moves" in vars(tactic)))
"""
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["algebra.solver.small_goals"]
