"""`check` on several files, and where it says that a failure is."""

import json
import re
import shlex
from pathlib import Path

import pytest

HOOKS = Path(__file__).parents[3] / ".pre-commit-hooks.yaml"
FILES = {
    "paper/main.tex": r"\documentclass{article}\usepackage{mine}\input{macros}"
    "\n\\begin{document}\\input{parts/one}\\end{document}",
    "paper/mine.sty": r"\newcommand{\two}{2}",
    "paper/macros.tex": r"\newcommand{\sq}[1]{#1^\two}",
    "paper/parts/one.tex": "% certiform: check\n\\[ \\sq{x} \\ge 0 \\label{a} \\]",
    "notes.tex": r"No marks: \[ 1 = 2 \]",
    "my.claims.toml": '[[claim]]\nid = "a"\nclaim = "x^2 > 0"',
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, content in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def verdicts(done):
    found = json.loads(done.stdout)
    assert found["format"] == 1
    return [(each["file"], each["verdict"]) for each in found["claims"]]


def test_each_claim_is_checked_once_and_with_its_documents_macros(cli):
    files = [name for name in reversed(FILES) if not name.endswith(".sty")]
    done = cli("check", *files, "./my.claims.toml", "--json")
    assert verdicts(done) == [("my.claims.toml", "refuted"), ("paper/parts/one.tex", "proved")]
    assert done.returncode == 1 and done.stderr.startswith("notes.tex has no marked display")


def test_files_with_no_claim_at_all_are_bad_input(cli):
    done = cli("check", "notes.tex", "paper/macros.tex")
    assert (done.returncode, done.stdout) == (2, "") and "no marked display" in done.stderr


def test_files_that_input_each_other_are_not_both_dropped(cli):
    Path("a.tex").write_text(r"\input{b}")
    Path("b.tex").write_text(r"\input{a}")
    done = cli("check", "a.tex", "b.tex", "paper/main.tex")
    assert done.returncode == 2 and "circular" in done.stderr


@pytest.mark.parametrize("changed", [name for name in FILES if name.startswith("paper/")])
def test_the_hook_checks_the_document_that_reads_a_changed_file(cli, changed):
    hook = dict(re.findall(r"(?m)^ +(entry|files): (.*)", HOOKS.read_text()))
    assert re.search(hook["files"], changed)
    _, *command = shlex.split(hook["entry"])
    assert verdicts(cli(*command, changed, "--json")) == [("paper/parts/one.tex", "proved")]


def test_the_hook_passes_if_no_claim_is_affected(cli):
    done = cli("check", "--changed", "notes.tex", "--json")
    assert (done.returncode, verdicts(done), done.stderr) == (0, [], "")
    assert cli("check", "--changed", "notes.tex").returncode == 0


def test_each_failure_starts_with_its_file_line_and_column(cli):
    Path("paper/mine.sty").write_text(r"\newcommand{\two}{3}")
    lines = cli("check", "my.claims.toml", "paper/main.tex").stdout.splitlines()
    assert [lines[at - 1] for at, line in enumerate(lines) if line.startswith("refuted")] == [
        "my.claims.toml:3:9: a is refuted, but expected proved",
        "paper/parts/one.tex:2:11: a is refuted, but expected proved",
    ]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("my.claims.toml", FILES["my.claims.toml"], "file=my.claims.toml,line=3,col=9,"),
        ("my.claims.toml", "[[claim]]\nid = a", "file=my.claims.toml,line=2,col=6,"),
        ("my.claims.toml", '[[claim]]\nid = "a"', "file=my.claims.toml,"),
        ("bad.tex", "\n% certiform: gven = 'x > 0'\n\\[ x > 0 \\]", "file=bad.tex,line=2,"),
    ],
)
def test_a_failure_or_bad_input_is_one_annotation(cli, capsys, monkeypatch, name, content, place):
    Path(name).write_text(content)
    monkeypatch.setenv("CI", "true")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    done = cli("check", name)
    pytest.main([name])
    for printed in done.stdout + done.stderr, capsys.readouterr().out:
        (annotation,) = (line for line in printed.splitlines() if "::error" in line)
        assert annotation.startswith(f"::error {place}")
