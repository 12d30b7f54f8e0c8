"""What `ledger --update` may write, and where."""

import json
from itertools import permutations
from pathlib import Path

import pytest

from certiform.verify.checking.provers import Prover
from certiform.verify.checking.workers import WorkerError

FILES = {
    "paper.tex": "% certiform: check\n\\[ x^2 \\ge 0 \\label{a} \\]",
    "paper.toml": 'claim = [{ id = "a", claim = "x^4 >= 0" }, { id = "b", claim = "x = x" }]',
}
UNREAD = "% certiform: check\n\\[ a \\le \\int_0^1 g \\le \\undefined{3} \\label{a} \\]"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("order", list(permutations(FILES)))
@pytest.mark.parametrize("at_once", [False, True])
def test_files_of_one_stem_keep_a_ledger_each(cli, order, at_once):
    for name in FILES if at_once else ():
        Path(name).write_text(FILES[name])
    for name in order:
        Path(name).write_text(FILES[name])
        assert cli("ledger", name, "--update").returncode == 0
    for name in order:
        assert [cli("ledger", each).returncode for each in FILES] == [0, 0]
        Path(name).write_text(FILES[name].replace("0", "-1"))
        assert [cli("ledger", name, *more).returncode for more in ([], ["--update"])] == [1, 0]
    assert [cli("ledger", each).returncode for each in FILES] == [0, 0]


def test_an_unmarked_paper_does_not_move_the_ledger(cli):
    Path("paper.tex").write_text("No marks.")
    Path("paper.toml").write_text(FILES["paper.toml"])
    assert (
        json.loads(cli("ledger", "paper.toml", "--update", "--json").stdout)["ledger"]
        == "paper.ledger.json"
    )


def test_a_crash_is_never_recorded(cli, monkeypatch):
    def crash(*_):
        raise WorkerError("the solver's process crashed")

    Path("paper.toml").write_text(FILES["paper.toml"])
    cli("ledger", "paper.toml", "--update")
    before = Path("paper.ledger.json").read_bytes()
    monkeypatch.setattr(Prover, "ask", crash)
    done = cli("ledger", "paper.toml", "--update", "--json")
    assert (done.returncode, json.loads(done.stdout)["crashed"]) == (1, ["a", "b"])
    assert "Nothing was written" in done.stderr and Path("paper.ledger.json").read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new"), [("a ", "b "), ("^1", "^2"), ("{3}", "{4}"), (r"g \le", "g <")]
)
def test_an_edit_of_an_unread_link_is_a_change_but_its_spacing_is_not(cli, old, new):
    (paper := Path("paper.tex")).write_text(UNREAD)
    cli("ledger", paper, "--update")
    paper.write_text(UNREAD.replace(r" \le ", "\n  \\le\n"))
    assert cli("ledger", paper).returncode == 0
    paper.write_text(UNREAD.replace(old, new))
    done = cli("ledger", paper)
    assert done.returncode == 1 and "its conclusion changed" in done.stdout


def test_an_unread_link_that_was_recorded_without_its_latex_matches_and_is_completed(cli):
    (paper := Path("paper.tex")).write_text(UNREAD)
    cli("ledger", paper, "--update")
    whole = (ledger := Path("paper.ledger.json")).read_text()
    stored = json.loads(whole)
    for entry in stored["claims"].values():
        entry["conclusion"] = []
    ledger.write_text(json.dumps(stored))
    assert [cli("ledger", paper, *more).returncode for more in ([], ["--update"])] == [0, 0]
    assert ledger.read_text() == whole
