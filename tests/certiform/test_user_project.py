"""Each way in, from a folder that has its own theory.py, verify.py and figures/."""

import os
import subprocess
import sys

import pytest

CLAIMS = """
claim = [
  { id = "true", claim = "x^2 >= 0" },
  { id = "false", claim = "x^2 > 0" },
  { id = "known-false", claim = "x^2 > 0", expect = "refuted" },
]
"""
OWN_MODULES = "import theory, verify, figures; assert theory.MINE and verify.MINE and figures.MINE"


@pytest.fixture
def python(tmp_path):
    (tmp_path / "figures").mkdir()
    for name in "theory.py", "verify.py", "figures/__init__.py":
        (tmp_path / name).write_text("MINE = True")
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def run(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_python_m(python):
    done = python("-m", "certiform", "prove", "x^2 >= 0")
    assert (done.returncode, done.stdout.split()[0], done.stderr) == (0, "proved", "")


def test_the_api_leaves_the_users_modules_alone(python):
    script = f"""
import sys, theory, certiform
assert not {{"sympy", "z3", "numpy"}} & sys.modules.keys()
outcome = certiform.prove("x^2 >= 0")
{OWN_MODULES}
assert outcome._repr_html_() and outcome.explain()
print(outcome.verdict)
"""
    done = python("-W", "error", "-c", script)
    assert (done.stdout, done.stderr) == ("proved\n", "")


def test_the_plugin_makes_one_test_a_claim(python, tmp_path):
    (tmp_path / "paper.claims.toml").write_text(CLAIMS)
    (tmp_path / "typo.claims.toml").write_text(CLAIMS.replace("expect", "expct"))
    (tmp_path / "other.toml").write_text(CLAIMS)
    (tmp_path / "test_own.py").write_text(f"def test_own():\n    {OWN_MODULES}")
    options = "-p certiform.plugin -v --continue-on-collection-errors -o certiform_timeout=30"
    output = python("-m", "pytest", *options.split()).stdout
    for line in "::true PASSED", "::false FAILED", "::known-false PASSED", "test_own PASSED":
        assert line in output
    assert "1 failed, 3 passed, 1 error" in output
    assert "witness: x = 0" in output
    assert "Did you mean expect?" in output


def test_the_plugin_can_do_without_the_cache(python, tmp_path):
    (tmp_path / "paper.claims.toml").write_text(CLAIMS)
    run = (
        "import os, sys, pytest; os.environ['CERTIFORM_CACHE'] = 'kept'; pytest.main(sys.argv[1:])"
    )
    for cached in False, True:
        done = python("-c", run, "-p", "certiform.plugin", "-o", f"certiform_cache={cached}")
        assert "2 passed" in done.stdout and (tmp_path / "kept").exists() == cached


def test_the_plugin_loads_nothing_where_there_is_no_claims_file(python, tmp_path):
    (tmp_path / "test_own.py").write_text("""
import sys
def test_modules():
    assert "certiform.plugin" in sys.modules
    assert not {"certiform.verify", "certiform.theory", "sympy", "z3"} & sys.modules.keys()
""")
    assert "1 passed" in python("-m", "pytest", "-p", "certiform.plugin").stdout


def test_the_plugin_is_installed(request):
    assert request.config.pluginmanager.get_plugin("certiform").__name__ == "certiform.plugin"
