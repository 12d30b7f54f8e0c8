"""A ledger that spells a noise out as weighted outcomes still guards its claims."""

import tomllib
from pathlib import Path

from certiform.verify.checking.ledger.changes import changes
from certiform.verify.checking.ledger.entries import Entry, load
from certiform.verify.language.claims import Claim

SAMPLES = Path(__file__).with_name("samples")
LEDGER = SAMPLES / "noise.claims.ledger.json"
TYPED = (SAMPLES / "noise.claims.toml").read_text()


def entries(typed):
    claims = (Claim(**keys) for keys in tomllib.loads(typed)["claim"])
    return {x.id: Entry.of(x.statement, x.expect, x.expect, ()) for x in claims}


def test_the_same_claims_match():
    assert "weights of outcomes" in LEDGER.read_text()
    assert changes(load(LEDGER), entries(TYPED)) == []


def test_a_noise_that_loses_its_mean_is_seen():
    found = changes(load(LEDGER), entries(TYPED.replace('v = "noise"', 'v = "random vector"')))
    assert {each.claim for each in found} == {"two", "uncorrelated", "correlated"}
