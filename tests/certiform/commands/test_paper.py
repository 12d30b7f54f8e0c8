"""Each command, on a .tex file."""

import json
from pathlib import Path

import pytest

PAPER = r"""\newcommand{\eps}{\varepsilon}
% certiform: given = ['\eps > 0']
\begin{align}\label{eq:a}
  \eps &< 2\eps \\
       &\le \eps^2 \\
       &\le L/2\eps
\end{align}
% certiform: check
\[ x^2 \ge 0 \]
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    (path := Path("paper.tex")).write_text(PAPER)
    return path


def test_check_names_each_line(cli, paper):
    done = cli("check", paper, "--json", "--jobs", 1)
    claims = json.loads(done.stdout)["claims"]
    assert done.returncode == 1
    assert [(x["id"], x["verdict"], x["file"], x["line"], x["read_as"]) for x in claims] == [
        ("eq:a.1", "proved", "paper.tex", 4, "epsilon < 2*epsilon"),
        ("eq:a.2", "refuted", "paper.tex", 5, "2*epsilon <= epsilon^2"),
        ("eq:a.3", "unread", "paper.tex", 6, None),
        ("paper.tex:9", "proved", "paper.tex", 9, "x^2 >= 0"),
    ]
    assert paper.read_text() == PAPER


def test_a_failure_is_an_annotation_under_github_actions(cli, paper, monkeypatch):
    assert "::error" not in cli("check", paper, "--jobs", 1).stdout
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd().parent))
    lines = cli("check", paper, "--jobs", 1).stdout.splitlines()
    refuted, unread = (line for line in lines if line.startswith("::"))
    assert refuted.startswith(f"::error file={Path.cwd().name}/paper.tex,line=5,")
    assert r"%0Awitness: \varepsilon = " in refuted
    assert ",line=6," in unread
    assert "2 proved, 1 refuted, 1 unread: 2 NOT as expected." in lines


def test_the_ledger_follows_the_meaning_and_not_the_typing(cli, paper):
    assert cli("ledger", paper, "--update", "--jobs", 1).returncode == 0
    reflowed = "\n\n" + PAPER.replace(r"\eps", r"\tol").replace("&< 2", "\n&<\n 2")
    paper.write_text(reflowed)
    assert cli("ledger", paper, "--jobs", 1).returncode == 0
    paper.write_text(reflowed.replace(r"\ge 0", r"\ge -1"))
    (change,) = json.loads(cli("ledger", paper, "--json", "--jobs", 1).stdout)["changes"]
    assert (change["claim"], change["new"]) == ("paper.tex:13", ["x^2 >= -1"])


def test_explain_report_and_recheck(cli, paper):
    explained = cli("explain", paper, "eq:a", "--jobs", 1).stdout
    assert all(f"paper.tex:{line}" in explained for line in (4, 5, 6))
    assert explained.count("Conclusion") == 2
    assert cli("report", paper, "--out", "out", "--jobs", 1).returncode == 1
    report = Path("out/report.html").read_text()
    assert all(each in report for each in ("paper.tex:5", "unread", "how far this / reaches"))
    rechecked = json.loads(cli("recheck", paper, "--json", "--jobs", 1).stdout)
    assert (len(rechecked["claims"]), rechecked["rejected"]) == (3, 0)
    assert "eq:a.3 is unread, but EXPECTED proved." in rechecked["problems"]


def test_scan_proves_nothing(cli, paper):
    done = cli("scan", paper, "--json")
    assert done.returncode == 0
    assert [(x["line"], x["read"]) for x in json.loads(done.stdout)["displays"]] == [
        (3, False),
        (9, True),
    ]
    assert "Read 1 of 2 displays in full, and 3 of 4 links." in cli("scan", paper).stdout


def test_scan_keeps_an_iterate_from_one_display_to_the_next(cli, paper):
    paper.write_text(r"\[ b^{t+1} \le 2 b^t \] \[ b^{t+1} \le c^t \]")
    displays = json.loads(cli("scan", paper, "--json").stdout)["displays"]
    assert [x["read_as"] for x in displays] == ["b(t + 1) <= 2*b(t)", "b(t + 1) <= c^t"]
    assert 'b = "sequence"' in displays[1]["comment"]


def test_pytest_collects_the_files_that_the_setting_names(paper, capsys):
    Path("tests").mkdir()
    Path("unnamed.tex").write_text(PAPER)
    Path("pytest.ini").write_text("[pytest]\ntestpaths = tests\ncertiform_tex = paper.tex")
    assert pytest.main(["-q"]) == pytest.ExitCode.TESTS_FAILED
    printed = capsys.readouterr().out
    assert "2 failed, 2 passed" in printed
    assert "paper.tex:5" in printed
    assert pytest.main(["-o", "certiform_tex=papre.tex"]) == pytest.ExitCode.USAGE_ERROR
