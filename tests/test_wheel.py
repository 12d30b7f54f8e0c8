import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_wheel_certifies_from_a_folder_with_its_own_theory(tmp_path):
    builders = pytest.importorskip("hatchling.builders.wheel")
    [wheel] = builders.WheelBuilder(str(ROOT)).build(directory=str(tmp_path))
    site, project = tmp_path / "site", tmp_path / "project"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(site)
    assert (site / "theory" / "ledger.json").is_file()
    (project / "figures").mkdir(parents=True)
    for name in "theory.py", "figures/__init__.py":
        (project / name).write_text("raise SystemExit('the wrong module')")
    done = subprocess.run(
        [sys.executable, "-m", "certiform", "certify", "specgd.lemma1"],
        cwd=project,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.split()[:2]) == (0, ["proved", "specgd.lemma1"])


def test_help_imports_nothing_heavy():
    script = "import sys, certiform.cli; print(*{'numpy', 'sympy', 'z3'} & sys.modules.keys())"
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.strip()) == (0, "")
