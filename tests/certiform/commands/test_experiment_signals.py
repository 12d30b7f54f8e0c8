"""Signals to parallel runs. The workers wait where the signal is due, so no timing matters."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")

ARGUMENTS = [
    "experiment",
    "colored-mnist",
    "--preset",
    "smoke",
    "--optimizers",
    "shampoo",
    "--seeds",
    "2",
]

SCRIPT = """
import pathlib, signal, time
from certiform.cli import main
from certiform.verify.experiments import checkpoints, job, runner

class Waiting(checkpoints.Checkpoints):
    def save(self, run, results, arrays):
        job.SAVE_SPACING = 0
        if results.runs[0].steps == {step}:
            super().save(run, results, arrays)
            pathlib.Path("waiting-{step}-" + run).touch()
            time.sleep(600)

runner.Checkpoints = Waiting
# A shell's background job, which these tests may be, starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""

CTRL_C_ON_LOADING = """
import os, signal, sys

if "--process-name" in sys.orig_argv:
    open(f"signalled-{os.getpid()}", "w").close()
    os.kill(os.getpid(), signal.SIGINT)
"""
"""On a busy machine, Ctrl-C can find a worker still loading. As `sitecustomize`, it always does."""


@pytest.fixture(autouse=True)
def empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CERTIFORM_DATA", str(tmp_path))


def ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)


def stopped(folder, step, stop):
    """The exit status and messages, after `stop` once both runs have saved this step."""
    command = [sys.executable, "-c", SCRIPT.format(step=step), *ARGUMENTS]
    command += ["--jobs", "2", "--checkpoint-every", "0", "--out", "cut"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    try:
        while len(list(folder.glob(f"waiting-{step}-*"))) < 2:
            assert process.poll() is None, process.communicate(timeout=120)
            time.sleep(0.02)
        stop(process)
        # The pipe closes only when the workers have ended too.
        _, errors = process.communicate(timeout=120)
    except BaseException:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        raise
    return process.returncode, errors


def test_parallel_runs_survive_ctrl_c_and_then_kill_9_bit_for_bit(cli, monkeypatch, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(CTRL_C_ON_LOADING)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    code, errors = stopped(tmp_path, 13, ctrl_c)
    assert (code, "Interrupted" in errors, "Traceback" in errors) == (130, True, False), errors
    assert len(list(tmp_path.glob("signalled-*"))) == 2
    code, errors = stopped(tmp_path, 27, subprocess.Popen.kill)
    assert (code, "Resuming shampoo-0, shampoo-1" in errors) == (-signal.SIGKILL, True), errors

    monkeypatch.setattr("certiform.figures.ownership.render", lambda figure, kind: b"")
    cut, whole = (cli(*ARGUMENTS, "--jobs", 1, "--out", out, "--json") for out in ("cut", "whole"))
    assert "Resuming shampoo-0, shampoo-1" in cut.stderr

    def curves(done):
        return [run["metrics"] for run in json.loads(done.stdout)["runs"]]

    assert curves(cut) == curves(whole)
