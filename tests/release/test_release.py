import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
ROOT = HERE.parents[1]


def run(*arguments, **keys):
    done = subprocess.run(arguments, capture_output=True, text=True, **keys)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install_wheel(folder):
    """The `bin` of a new environment, with our wheel and this one's libraries."""
    source, wheels, environment = (folder / name for name in ("source", "wheels", "environment"))
    # A copy, since a backend may build in the tree, and reuse what an earlier build left there.
    litter = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "tests")
    shutil.copytree(ROOT, source, ignore=litter)
    pip = sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"
    offline = "--no-index", "--no-deps", "--no-cache-dir"
    run(*pip, "wheel", *offline, "--no-build-isolation", "--wheel-dir", wheels, source)
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    run(*pip, "--python", python, "install", *offline, "--no-compile", *wheels.iterdir())
    # Python does not read the .pth files of a folder added so: an editable install stays out.
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    return environment / "bin"


def test_the_released_program_and_files_work_with_an_installed_wheel(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("PYTHON", "PYTEST", "CERTIFORM_DATA")):
            monkeypatch.delenv(name)
    scripts = install_wheel(tmp_path)
    project = shutil.copytree(HERE / "program", tmp_path / "project")
    shutil.copytree(HERE / "stored", project / "stored")
    run(scripts / "python", "-m", "pytest", "-q", "--tb=short", cwd=project)


def test_help_imports_nothing_heavy():
    command = sys.executable, "-X", "importtime", "-m", "certiform", "--help"
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported and not imported & {"numpy", "sympy", "z3"}
