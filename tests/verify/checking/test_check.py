from dataclasses import replace
from pathlib import Path

import pytest

from certiform.verify.checking.check import Paper, check_file
from certiform.verify.checking.prover import Prover
from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.language.claims_file import read

SAMPLE = Path(__file__).parents[1] / "language" / "samples" / "format1.toml"

FAULTY_SERVICE = """
import os
from certiform.verify.checking.results import Result
from certiform.verify.checking import service

real = service.decide

def decide(statement, seconds, *, lemmas, steps):
    if statement.id == "hangs":
        while True: pass
    if statement.id == "crashes":
        os.abort()
    if statement.id == "raises":
        raise OverflowError("too much")
    if statement.id == "borrows":
        return Result(statement=lemmas[0].statement, judgement=lemmas[0])
    if statement.id == "counts":
        os.write(1, b'{"answer": "noise"}\\n')
        return Result(statement=statement, detail=f"got {[each.statement.id for each in lemmas]}")
    return real(statement, seconds, lemmas=lemmas, steps=steps)

service.decide, handle = decide, service.handle
"""
TROUBLE = """
claim = [
  { id = "true", claim = "x^2 >= 0" },
  { id = "false", claim = "x^2 > 0" },
  { id = "hangs", claim = "x^2 >= 0" },
  { id = "crashes", claim = "x^2 >= 0" },
  { id = "raises", claim = "x^2 >= 0" },
  { id = "counts", claim = "x^2 >= 0", uses = ["true", "false", "hangs"] },
  { id = "borrows", claim = "x^2 < 0", uses = ["true"] },
  { id = "last", claim = "x^2 + 1 > 0" },
]
"""


@pytest.fixture(scope="module")
def trouble(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trouble")
    (folder / "faulty_service.py").write_text(FAULTY_SERVICE)
    (folder / "claims.toml").write_text(TROUBLE)
    prover = Prover("faulty_service")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        results = {each.id: each for each in Paper(read(folder / "claims.toml"), 2, prover)}
    prover.worker.stop()
    return results


def test_the_sample_gets_its_verdicts():
    square, drafted, repaired, _, impossible = results = check_file(SAMPLE)
    assert [each.as_expected for each in results] == [True] * 5
    assert (square.verdict, square.witness, impossible.verdict) == ("proved", None, "vacuous")
    assert 2 < drafted.witness["η"] * drafted.witness["L"] <= 3
    assert (drafted.repair, drafted.title) == ("repaired", "A step that is too long")
    assert repaired.steps


def test_a_failure_costs_only_its_own_claim(trouble):
    assert [trouble[each].verdict for each in ("true", "false", "last")] == [
        "proved",
        "refuted",
        "proved",
    ]
    reasons = {"hangs": "time limit of 2 s", "crashes": "crashed", "raises": "OverflowError"}
    for claim_id, reason in reasons.items():
        assert trouble[claim_id].verdict == "undecided"
        assert reason in trouble[claim_id].detail
    assert [each.id for each in trouble.values() if each.timed_out] == ["hangs"]


def test_only_proved_claims_are_used_and_they_outlive_the_worker(trouble):
    assert trouble["counts"].detail.splitlines() == [
        "got ['true']",
        "it cannot use false, which is refuted",
        "it cannot use hangs, which is undecided",
    ]


def test_a_verdict_belongs_to_its_statement(trouble):
    assert trouble["borrows"].verdict == "undecided"
    moved = replace(trouble["true"], statement=trouble["false"].statement)
    assert (moved.verdict, moved.proofs) == ("undecided", {})


def test_no_proof_can_rest_on_a_report(trouble):
    with pytest.raises(rules.RefusedError):
        rules.lemma(trouble["true"].report)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_the_timeout_must_be_positive(seconds):
    with pytest.raises(InputError, match="timeout"):
        check_file(SAMPLE, seconds)
