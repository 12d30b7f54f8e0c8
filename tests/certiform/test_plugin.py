"""Which files pytest collects, and its settings."""

from pathlib import Path

import pytest

PAPER = "% certiform: check\n\\[ x^2 \\ge 0 \\]"
NAMED = ["build/paper.tex", "docs/lemmas.toml", "tests/one.claims.toml"]


@pytest.fixture
def collected(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for path in map(Path, NAMED):
        path.parent.mkdir()
        path.write_text(PAPER if path.suffix == ".tex" else 'claim = [{id = "a", claim = "x = x"}]')

    def run(settings, *arguments):
        (tmp_path / "pytest.ini").write_text(
            f"[pytest]\ncertiform_tex = {' '.join(NAMED)}\n{settings}"
        )
        pytest.main(["--collect-only", "-q", *arguments])
        return sorted(x.partition("::")[0] for x in capsys.readouterr().out.split() if "::" in x)

    return run


@pytest.mark.parametrize("settings", ["", "testpaths = tests", "norecursedirs = docs tests"])
@pytest.mark.parametrize("arguments", [[], ["."]])
def test_each_named_file_is_collected_once_wherever_it_lies(collected, settings, arguments):
    assert collected(settings, *arguments) == NAMED


def test_the_command_line_can_leave_them_out(collected, monkeypatch):
    assert collected("", "tests") == collected("", "-k", "one.claims") == NAMED[2:]
    assert collected("", "--ignore=build") == collected("", "--ignore-glob=b*d") == NAMED[1:]
    monkeypatch.chdir("docs")
    assert collected("") == NAMED[1:2]


@pytest.mark.parametrize(
    ("table", "setting", "printed"),
    [
        ("tool.pytest", "certiform_timeout = 30", "1 passed"),
        ("tool.pytest", "certiform_timeout = 30.5\ncertiform_cache = false", "1 passed"),
        ("tool.pytest.ini_options", "certiform_timeout = 30", "1 passed"),
        ("tool.pytest.ini_options", "certiform_timeout = '30'", "1 passed"),
        ("tool.pytest", "certiform_timeout = 0", "a positive number of seconds"),
        ("tool.pytest", "certiform_timeout = 'long'", "certiform_timeout must be a number"),
        ("tool.pytest.ini_options", "certiform_cache = 'maybe'", "must be true or false"),
        ("tool.pytest", "certiform_tex = 'paper.tex'", "must be a list"),
    ],
)
def test_settings_in_pyproject(collected, capsys, table, setting, printed):
    if table == "tool.pytest" and pytest.version_tuple < (9,):
        pytest.skip("This pytest does not read that table.")
    Path("pyproject.toml").write_text(f"[{table}]\n{setting}")
    assert pytest.main([]) != pytest.ExitCode.INTERNAL_ERROR
    assert printed in "".join(capsys.readouterr())
