from dataclasses import replace
from pathlib import Path

import pytest

from certiform.verify.checking import provers
from certiform.verify.checking.checker import Checker
from certiform.verify.checking.provers import Settings
from certiform.verify.errors import InputError
from certiform.verify.kernel import rules
from certiform.verify.language.files.claims_file import read

SAMPLE = Path(__file__).parents[1] / "language" / "samples" / "format1.toml"

FAULTY_SERVICE = """
import os
from certiform.verify.checking import service

real = service.decide

def decide(statement, seconds, *, lemmas, **more):
    if statement.id == "hangs":
        while True: pass
    if statement.id == "crashes":
        os.abort()
    if statement.id == "raises":
        raise OverflowError("too much")
    if statement.id == "borrows":
        return service.Attempt(judgement=lemmas["true"])
    if statement.id == "counts":
        os.write(1, b"noise")
        return service.Attempt(detail=f"got {[each.statement.id for each in lemmas.values()]}")
    return real(statement, seconds, lemmas=lemmas, **more)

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


@pytest.fixture(scope="module", params=[1, 2], ids="jobs={}".format)
def trouble(tmp_path_factory, request):
    folder = tmp_path_factory.mktemp("trouble")
    (folder / "faulty_service.py").write_text(FAULTY_SERVICE)
    (folder / "claims.toml").write_text(TROUBLE)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setattr(provers, "SERVICE", "faulty_service")
        patch.setattr(provers, "_IDLE", team := [])
        checker = Checker(Settings(2, request.param, cache=False))
        results = {each.id: each for each in checker.results(read(folder / "claims.toml"))}
    for prover in team:
        prover.close()
    return results


def test_the_sample_gets_its_verdicts():
    square, drafted, repaired, _, impossible = results = list(Checker().results(read(SAMPLE)))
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
    assert [each.id for each in trouble.values() if each.timed_out] == ["hangs", "counts"]


def test_only_proved_claims_are_used_and_they_outlive_the_worker(trouble):
    assert trouble["counts"].detail.splitlines() == [
        "got ['true']",
        "it cannot use false, which is refuted",
        "it cannot use hangs, which is undecided",
        "it ran out of time: raise the time limit of 2 s with --timeout SECONDS",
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
        Settings(seconds)
