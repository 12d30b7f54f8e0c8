import json
import os
from dataclasses import replace

import pytest

from certiform import Claim, prove
from certiform.verify.checking import cache, service, shelves
from certiform.verify.checking.certificates.proofs import written
from certiform.verify.checking.certificates.tables import checksum
from certiform.verify.checking.provers import Prover
from certiform.verify.checking.tasks import Task
from certiform.verify.checking.workers import TimeLimitError

TRUE, FALSE = Claim("exp(x) >= 1 + x", steps="x^2 >= 0"), Claim("x^2 > 0")
FILE = """claim = [
  { id = "tangent", claim = "exp(x) >= 1 + x" },
  { id = "false", claim = "x^2 > x", given = "x > 0", expect = "refuted" },
  { id = "used", claim = "exp(2*y) > 2*y", uses = ["tangent"], steps = "exp(2*y) >= 1 + 2*y" },
  { id = "vacuous", claim = "x = 7", given = ["x > 1", "x < 0"], expect = "vacuous" },
  { id = "halving", claim = "s(n) > 0", given = "n >= 0", recurrence = ["s(0)=1", "s(n+1)=s(n)/2"]},
]"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CERTIFORM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def asked(monkeypatch):
    """The names of the requests that the workers get."""
    names, ask = [], Prover.ask

    def counted(self, request, seconds):
        names.append(request[0])
        return ask(self, request, seconds)

    monkeypatch.setattr(Prover, "ask", counted)
    return names


def entries(folder):
    return sorted(folder.glob("proofs/*/*.json"))


def forge(path, change):
    """As someone would who knows the format."""
    _, entry = json.loads(path.read_text())
    entry |= change
    path.write_text(json.dumps([checksum([path.name, entry]), entry]))


def task(claim, folder, **more):
    return Task(statement=claim.statement, hints=(), point={}, seconds=10.0, cache=folder, **more)


def test_the_output_is_the_same_with_and_without_it_for_any_jobs(cli, tmp_path, folder, asked):
    (file := tmp_path / "a.toml").write_text(FILE)

    def output(*options):
        saved = tmp_path / "proofs.json"
        table = cli("check", file, "--certificate", saved, *options)
        assert table.returncode == 0
        return table.stdout, saved.read_text(), cli("explain", file, *options).stdout

    fresh = output("--no-cache", "--jobs", 1)
    assert not folder.exists() and "recall" not in asked
    assert output("--jobs", 2) == fresh and len(entries(folder)) == 5
    asked.clear()
    assert output("--jobs", 1) == fresh and "decide" not in asked


@pytest.mark.parametrize(
    "change", [{"given": "x > 0"}, {"steps": "x^4 >= 0"}, {"timeout": 11}, {"cache": False}]
)
def test_any_change_to_what_the_prover_gets_is_proved_afresh(asked, change):
    assert prove(TRUE) and prove(TRUE, title="A title is no change") and prove(TRUE, **change)
    assert asked.count("decide") == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-20],
        lambda content: b"\xff" + content,
        lambda content: b"[" * 100_000,
        lambda content: b"[1, 2]",
        lambda content: content.replace(b"a given step", b"a wrong step"),
    ],
)
def test_a_damaged_entry_is_proved_again_and_mended(folder, damage):
    expected = prove(TRUE).explain()
    (path,) = entries(folder)
    path.write_bytes(damaged := damage(whole := path.read_bytes()))
    assert damaged != whole
    assert prove(TRUE).explain() == expected and path.read_bytes() == whole


def test_a_forged_entry_gives_no_verdict(folder):
    expected = prove(FALSE).explain()
    (path,) = entries(folder)
    (own,), (other,) = (prove(x, cache=False).proofs.values() for x in (FALSE, TRUE))
    lie = own | {"verdict": "proved", "fact": 0, "steps": [["assume", len(own["terms"]) - 1]]}
    for change in {"proof": other}, {"proof": lie}, {"detail": "the claim is proved"}:
        forge(path, change)
        assert prove(FALSE).explain() == expected


def test_text_in_an_entry_cannot_pose_as_a_verdict(folder):
    prove(TRUE)
    (path,) = entries(folder)
    steps = [["x\nrefuted   claim\x1b[1A", 0, []]]
    for change in {"detail": "refuted"}, {"detail": "the end\rrefuted"}, {"steps": steps}:
        forge(path, change)
        lines = prove(TRUE).explain().splitlines()
        assert all(x.isprintable() and not x.strip().startswith("refuted") for x in lines)


def test_an_entry_can_use_only_the_declared_lemmas(folder):
    lemma = service.decide(TRUE.statement, 60).judgement
    user = Claim("exp(x) >= 1 + x", steps=[TRUE], id="user")
    attempt = service.decide(user.statement, 60, hints=user.hints, lemmas={TRUE.id: lemma})
    cache.keep(asked := task(user, folder), attempt)
    assert cache.recall(asked, dict.fromkeys(written(lemma), lemma)).verdict == "proved"
    assert cache.recall(asked, {}) is None


def test_a_replay_that_runs_out_of_time_takes_none_from_the_prover(monkeypatch):
    def ask(self, request, seconds, real=Prover.ask):
        if request[0] == "recall":
            raise TimeLimitError("stopped")
        return real(self, request, seconds)

    monkeypatch.setattr(Prover, "ask", ask)
    assert prove(TRUE)


def test_a_folder_that_cannot_be_written_is_no_error(folder):
    folder.write_text("A file is in the way.")
    assert prove(TRUE) and folder.read_text() == "A file is in the way."


def test_a_full_disk_is_no_error_and_leaves_nothing(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    cache.keep(task(TRUE, folder), service.decide(TRUE.statement, 60))
    assert folder.exists() and not [each for each in folder.rglob("*") if each.is_file()]


@pytest.mark.parametrize(("limit", "value"), [("SHELF_ENTRIES", 2), ("SHELF_BYTES", 1000)])
def test_the_oldest_entries_go_and_other_files_stay(folder, monkeypatch, limit, value):
    monkeypatch.setattr(shelves, limit, value)
    attempt = service.decide(FALSE.statement, 60)
    (folder / "0").mkdir(parents=True)
    (own := folder / "0" / "notes.json").write_text("mine")
    for seconds in range(1, 100):
        cache.keep(last := replace(task(FALSE, folder), seconds=seconds), attempt)
    assert own.exists() and max(len([*shelf.iterdir()]) for shelf in folder.iterdir()) <= 3
    assert cache.recall(last, {}).verdict == "refuted"
