"""The commands, output and samples in the pages on a user's own claims are real."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from certiform.verify.checking.checker import Checker, claims_in

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "draft.tex"


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    found = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
    assert found
    return found


@pytest.mark.parametrize("page", ["tutorial.md", "../README.md"])
def test_the_commands_print_what_is_shown(page, cli, capsys, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLE.parent, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    for session in "".join(blocks(page, "console")).split("$ ")[1:]:
        command, shown = session.split("\n", 1)
        program, *arguments = shlex.split(command)
        if program == "pytest":
            pytest.main(arguments)
            printed = capsys.readouterr().out
        else:
            done = cli(*arguments)
            printed = done.stdout + done.stderr
        matches = doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS)
        assert matches, f"$ {command}\n{printed}"


def test_the_tutorial_quotes_the_example():
    for block in blocks("tutorial.md", "latex"):
        assert block in EXAMPLE.read_text("utf-8")


@pytest.mark.parametrize("page", ["tutorial.md", "claims-files.md"])
def test_the_python_sessions(page):
    session = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page, page, 0)
    assert doctest.DocTestRunner(verbose=False).run(session).failed == 0


def test_the_references_claims_are_proved(tmp_path):
    claims = [*blocks("claims-files.md", "toml"), *blocks("formulas.md", "toml")]
    (tmp_path / "a.toml").write_text("\n".join(claims), "utf-8")
    assert {
        result.verdict for result in list(Checker().results(claims_in(tmp_path / "a.toml")))
    } == {"proved"}


def test_the_other_examples_are_as_expected(tmp_path):
    (tmp_path / "a.tex").write_text("\n".join(blocks("latex.md", "latex")), "utf-8")
    for path in tmp_path / "a.tex", EXAMPLE.with_name("quadratics.claims.toml"):
        assert {result.as_expected for result in list(Checker().results(claims_in(path)))} == {True}


def test_the_certificate_that_is_shown_is_valid(cli, tmp_path):
    (tmp_path / "a.json").write_text(blocks("certificates.md", "json")[0])
    done = cli("recheck", tmp_path / "a.json")
    assert done.returncode == 0
    assert "claim (1 - x)^2 <= 1" in done.stdout
