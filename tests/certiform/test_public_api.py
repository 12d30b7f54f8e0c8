import doctest
import subprocess
import sys

import pytest

import certiform


@pytest.mark.parametrize("name", ["Claim", "InputError", "Outcome", "prove"])
def test_the_example_in_the_docstring_runs(name):
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(getattr(certiform, name), name, globs={}):
        runner.run(example)
    assert runner.tries and not runner.failures


def test_an_easy_claim_loads_nothing_heavy_in_the_parent_or_the_worker():
    program = "import certiform; assert certiform.prove('x^2 + 1 >= x', cache=False)"
    start = f"import os; os.environ['PYTHONPROFILEIMPORTTIME'] = '1'; {program}"
    command = [sys.executable, "-X", "importtime", "-c", start]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[-1].strip() for line in log.splitlines()}
    assert "z3" in imported and not imported & {"sympy", "numpy", "scipy", "certiform.theory"}
