import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from certiform.verify.checking import shelves
from certiform.verify.checking.workers import Worker

EXAMPLE = Path(__file__).parents[3] / "examples" / "sgd.tex"
SLIP = 43
KEYS = "file line column status read_as premises granted witness repair reason"
SMALL = r"""\documentclass{article}
\begin{document}
Let $0 < \mu \le L$. Then
\begin{align}
  \frac{L - \mu}{L + \mu} &= 1 - \frac{\mu}{L + \mu} \\
                          &\le 1 - \frac{\mu}{2L}.
\end{align}
\[ \mu \approx L \]
\end{document}
"""


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CERTIFORM_CACHE", str(tmp_path / "cache"))
    (path := Path("small.tex")).write_text(SMALL)
    return path


def statuses(cli, *arguments):
    return [x["status"] for x in json.loads(cli("review", *arguments, "--json").stdout)["links"]]


def test_the_example_has_one_suspect_and_the_rest_follows(cli):
    done = cli("review", EXAMPLE, "--json")
    links = json.loads(done.stdout)["links"]
    assert done.returncode == 1 and all([*each] == KEYS.split() for each in links)
    [suspect] = (each for each in links if each["status"] == "suspect")
    assert (suspect["file"], suspect["line"]) == ("sgd.tex", SLIP)
    assert "eta^2" in suspect["repair"] and "eta" in suspect["witness"]
    others = [each["status"] for each in links if each["line"] not in (SLIP, SLIP + 1)]
    assert others == ["given"] * 3 + ["follows"] * 9
    [after] = (each for each in links if each["line"] == SLIP + 1)
    assert after["status"] == "open" and f"line {SLIP}" in after["reason"]
    [descent] = (each for each in links if each["line"] == 35)
    assert descent["premises"] == [{"file": "sgd.tex", "line": 19, "formula": "smooth(f, L)"}]


def test_a_suspect_is_one_line_for_an_editor(cli, small, monkeypatch):
    done = cli("review", small)
    first, summary = done.stdout.splitlines()
    assert first.startswith("small.tex:5:28: suspect: ") and "2*mu" in first
    assert summary == "3 links: 1 suspect, 1 follows, 0 given, 0 open, 1 unread."
    assert len(cli("review", small, "--all").stdout.splitlines()) == 4
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert "::error file=small.tex,line=5,col=28" in cli("review", small).stdout


def test_with_no_suspect_it_exits_0_and_changes_no_file(cli, small):
    small.write_text(mended := SMALL.replace(r"1 - \frac{\mu}{L +", r"1 - \frac{2\mu}{L +"))
    assert cli("review", small, "--no-cache").returncode == 0
    assert small.read_text() == mended and os.listdir() == ["small.tex"]


def test_an_archive_names_its_files_from_the_main_one(cli, small):
    Path("src/parts").mkdir(parents=True)
    start, body = SMALL.removesuffix("\\end{document}\n").split("\\begin{document}")
    Path("src/main.tex").write_text(start + r"\begin{document}\input{parts/a}\end{document}")
    Path("src/parts/a.tex").write_text(body)
    done = cli("review", shutil.make_archive("paper", "gztar", ".", "src"))
    assert done.stdout.startswith("parts/a.tex:4:28: suspect: ")


def test_a_second_run_only_replays_and_a_forged_entry_gives_no_verdict(cli, small, monkeypatch):
    first, asked, ask = statuses(cli, small), [], Worker.ask
    monkeypatch.setattr(Worker, "ask", lambda *given: asked.append(given[1]) or ask(*given))
    assert statuses(cli, small) == first
    assert [proof is not None for _, _, proof, _ in asked] == [True]
    [(problem, _, proof, _)] = asked
    small.write_text(SMALL.replace(r"Let $0 < \mu \le L$. Then", "Then"))
    assert shelves.stored(shelves.place(Path("cache/proofs"), problem.goal.digest.hex())) == proof
    assert "follows" not in statuses(cli, small)


def test_the_page_never_replaces_a_file_of_the_user(cli, small):
    assert cli("review", small, "--out", "out").returncode == 1
    assert cli("review", small, "--out", "out").returncode == 1
    (page := Path("out/review.html")).write_text("mine")
    done = cli("review", small, "--out", "out")
    assert done.returncode == 2 and "--overwrite" in done.stderr and page.read_text() == "mine"


@pytest.mark.skipif(os.name != "posix", reason="it sends a signal")
def test_ctrl_c_prints_what_is_done(small):
    rows = (rf"\[ (a + b)^{{{n}}} + e^{{a b}} \ge \sin({n} a) \cosh(b) - 9 \]" for n in range(400))
    small.write_text(SMALL.replace(r"\[ \mu \approx L \]", "\n".join(rows)))
    command = [sys.executable, "-m", "certiform", "review", small, "--json", "--jobs", "1"]
    with subprocess.Popen(command, stdout=-1, stderr=-1, text=True) as process:
        assert process.stderr.readline().startswith("review: ")
        process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130 and found["interrupted"] and len(found["links"]) == 402
    assert found["links"][0]["status"] == "suspect"
    assert "interrupted" in found["links"][-1]["reason"]
