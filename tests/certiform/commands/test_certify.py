import json
from dataclasses import replace

import pytest

from certiform.theory import catalogue
from certiform.theory.specgd import optimizers


def test_json(cli):
    done = cli("certify", "specgd.prop2", "direction.toy.gd", "--json")
    document = json.loads(done.stdout)
    claims = {claim["id"]: claim for claim in document["claims"]}
    assert (done.returncode, document["format"]) == (0, 1)
    assert claims["direction.toy.gd"]["witness"] is None
    assert claims["specgd.prop2"]["seconds"] > 0
    printed = claims["specgd.prop2.printed"]
    assert (printed["verdict"], printed["expected"]) == ("refuted", "refuted")
    assert printed["witness"]["sigma"] == ["3/4", "1/4"]


def test_the_table_gives_the_witness_and_the_repair(cli):
    shown = cli("certify", "specgd.thm3.minority.printed").stdout
    assert "p = [19/20, 1/20]" in shown
    assert "repair: specgd.thm3.minority" in shown


def test_an_unexpected_verdict_exits_1(cli, monkeypatch):
    wishful = replace(optimizers.ADAM_PRINTED, expect="proved")
    monkeypatch.setattr(catalogue, "CLAIMS", (wishful,))
    done = cli("certify")
    assert (done.returncode, done.stdout.split()[0]) == (1, "refuted")


@pytest.mark.parametrize("command", ["certify", "explain"])
def test_an_unknown_id_gets_one_message_with_a_suggestion(cli, command):
    done = cli(command, "specgd.lema1")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "specgd.lemma1" in done.stderr


def test_explain_gives_the_statement_the_steps_and_the_trusted_facts(cli):
    shown = cli("explain", "specgd.prop2").stdout
    for part in "Proposition 2", "eta > 0", "W_spec(t) =", "1. count the steps", "polar-factor":
        assert part in shown
