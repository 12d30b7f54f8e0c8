"""The installed package, in a project with modules named like ours."""

import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import pytest

CLAIMS = """
[[claim]]
id = "square"
claim = "x^2 >= 0"

[[claim]]
id = "strict"
claim = "x^2 > 0"

[[claim]]
id = "left-out"
claim = "x < x"
"""
OWN_TEST = """
import figures, theory, verify
from certiform import InputError

def test_the_names_stay_ours():
    assert figures.OURS and theory.OURS and verify.OURS and issubclass(InputError, Exception)
"""


@pytest.fixture
def python():
    Path("figures").mkdir()
    for name in "theory.py", "verify.py", "figures/__init__.py":
        Path(name).write_text("OURS = True")
    Path("my.claims.toml").write_text(CLAIMS)
    Path("test_own.py").write_text(OWN_TEST)
    return lambda words: subprocess.run(
        [sys.executable, *words.split()], capture_output=True, text=True
    )


def test_the_module_certifies(python):
    done = python("-m certiform certify specgd.lemma1")
    assert done.returncode == 0 and {"proved", "specgd.lemma1"} <= set(done.stdout.split())


def test_the_pytest_plugin(python):
    selected = "test_own.py my.claims.toml::square my.claims.toml::strict"
    done = python(f"-m pytest -q --strict-config -o certiform_timeout=30 {selected}")
    assert "1 failed, 2 passed" in done.stdout and "x = 0" in done.stdout
    assert "certiform_timeout" not in done.stdout


def test_the_plugin_takes_a_paper(python):
    done = python("-m pytest -q -o certiform_tex=marked.tex -o certiform_cache=false -k marked.tex")
    assert "1 failed, 5 passed" in done.stdout


def test_type_checkers_can_read_the_package():
    installed = {str(file) for file in files("certiform")}
    assert {"certiform/py.typed", "certiform/verify/checking/api.py"} <= installed
    assert {name.split("/")[0] for name in installed if name.endswith(".py")} == {"certiform"}


def test_the_plugin_can_be_turned_off():
    Path("my.claims.toml").write_text(CLAIMS)
    assert pytest.main(["--collect-only", "my.claims.toml"]) == pytest.ExitCode.OK
    assert (
        pytest.main(["--collect-only", "-p", "no:certiform"]) == pytest.ExitCode.NO_TESTS_COLLECTED
    )


def test_the_code_that_ran_is_the_wheels():
    installed = {file.locate().resolve() for file in files("certiform")}
    modules = [each for name, each in sys.modules.items() if name.split(".")[0] == "certiform"]
    loaded = {Path(each.__file__).resolve() for each in modules if getattr(each, "__file__", None)}
    assert loaded and loaded <= installed
    assert all(path.is_relative_to(Path(sys.prefix).resolve()) for path in loaded)
