import doctest
import subprocess
import sys
from pathlib import Path

import pytest

import certiform
from certiform.theory.catalogue import CLAIMS
from certiform.verify.checking import catalogue


@pytest.mark.parametrize("name", ["Claim", "InputError", "Outcome", "prove"])
def test_the_example_in_the_docstring_runs(name):
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(getattr(certiform, name), name, globs={}):
        runner.run(example)
    assert runner.tries and not runner.failures


def test_the_page_on_python_runs():
    page = Path(__file__).parents[2] / "docs" / "python.md"
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert outcome.attempted and not outcome.failed


def test_the_catalogue_maps_ids_to_claims():
    assert list(certiform.catalogue.items()) == [(claim.id, claim) for claim in CLAIMS]
    assert len(certiform.catalogue) == len(repr(certiform.catalogue).splitlines()) == len(CLAIMS)
    assert repr(certiform.catalogue["specgd.prop2"]).startswith("<Claim specgd.prop2: Proposition")
    failed, attempted = doctest.testmod(catalogue)
    assert attempted and not failed


@pytest.mark.parametrize(
    ("unknown", "remedy"),
    [
        ("specgd.lema1", "mean specgd.lemma1"),
        ("thm3.minor", "mean specgd.thm3.minority or"),
        (None, "lists them"),
    ],
)
def test_an_unknown_id_gets_the_nearest(unknown, remedy):
    assert unknown not in certiform.catalogue and certiform.catalogue.get(unknown) is None
    with pytest.raises(certiform.InputError, match=f"^No claim has the id .*{remedy}"):
        certiform.catalogue[unknown]


def test_an_easy_claim_loads_nothing_heavy_in_the_parent_or_the_worker():
    program = "import certiform; assert certiform.prove('x^2 + 1 >= x', cache=False)"
    start = f"import os; os.environ['PYTHONPROFILEIMPORTTIME'] = '1'; {program}"
    command = [sys.executable, "-X", "importtime", "-c", start]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[-1].strip() for line in log.splitlines()}
    assert "z3" in imported and not imported & {"sympy", "numpy", "scipy", "certiform.theory"}
