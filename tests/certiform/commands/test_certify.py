import json
from dataclasses import replace

import pytest

from certiform.theory import catalogue
from certiform.theory.direction import toy
from certiform.theory.specgd import model, optimizers
from certiform.verify.checking.headlines import in_short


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
    assert done.returncode == 1
    assert done.stdout.endswith(f"- {wishful.id} is false, but EXPECTED proved.\n")


def test_each_paper_heads_its_claims_and_the_answer_comes_last(cli):
    shown = cli("certify", "direction.toy.gd", "specgd.prop2.printed", "specgd.gap.m").stdout
    first, second, footnote, counts, *answer = (part.splitlines() for part in shown.split("\n\n"))
    assert (first[0], second[0]) == (model.PAPER.paper, toy.PAPER.paper)
    assert [line.split()[1] for line in first if line.endswith("†")] == ["specgd.gap.minority"]
    assert footnote[0].startswith("† Not the paper's own")
    assert counts == ["2 proved, 1 refuted: all as expected."]
    (_, printed), (_, factors) = answer
    assert printed.startswith("- Proposition 2 as printed") and printed.endswith(" is false.")
    assert "for GD" in factors and factors.endswith(" is proved.")


def test_a_prefix_with_no_main_result_gets_no_answer(cli):
    shown = cli("certify", "specgd.gd-flow.distance").stdout
    assert shown.endswith("\n\n1 proved: all as expected.\n") and "†" not in shown


@pytest.mark.parametrize(
    ("change", "ending"),
    [
        ({"claim": toy.eta > 0}, "is false, but EXPECTED proved."),
        ({"given": (toy.k >= 0, toy.k < 0)}, "is vacuous, but EXPECTED proved."),
    ],
)
def test_the_answer_follows_the_verdict(cli, monkeypatch, change, ending):
    monkeypatch.setattr(catalogue, "CLAIMS", (replace(toy.GD, steps=(), **change),))
    shown = cli("certify").stdout
    assert f"1 − η a step, {ending}" in shown and "is proved" not in shown


def test_a_misprint_that_is_not_refuted_is_not_called_one(certify):
    refuted = certify(optimizers.ADAM_PRINTED)
    assert f"text's extraction: {refuted.id}." in "".join(in_short([refuted]))
    assert list(in_short([replace(refuted, report=None)])) == [
        "",
        "Not as expected:",
        f"- {refuted.id} is undecided, but EXPECTED refuted.",
    ]


@pytest.mark.parametrize("command", ["certify", "explain"])
def test_an_unknown_id_gets_one_message_with_a_suggestion(cli, command):
    done = cli(command, "specgd.lema1")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "specgd.lemma1" in done.stderr


def test_explain_gives_the_statement_the_steps_and_the_trusted_facts(cli):
    shown = cli("explain", "specgd.prop2").stdout
    for part in "Proposition 2", "eta > 0", "W_spec(t) =", "1. count the steps", "polar-factor":
        assert part in shown
