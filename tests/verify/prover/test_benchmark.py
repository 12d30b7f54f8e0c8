from pathlib import Path

import pytest

from certiform.verify.language.files.claims_file import read
from certiform.verify.prover.decide import decide

FOLDER = Path(__file__).parents[3] / "benchmarks" / "claims"


@pytest.mark.parametrize("claim", read(FOLDER / "benchmark.toml"), ids=lambda claim: claim.id)
def test_a_claim_of_the_benchmark_gets_its_verdict(claim):
    result = decide(claim.statement, 60)
    assert result.verdict == claim.expect, result.detail
    assert result.steps if claim.expect == "proved" else result.detail


def test_the_fresh_claims_repeat_none_of_the_benchmark():
    old, fresh = (
        {(each.statement.hypotheses, each.statement.conclusion) for each in read(FOLDER / name)}
        for name in ("benchmark.toml", "fresh.toml")
    )
    assert len(fresh) >= 100
    assert not old & fresh
