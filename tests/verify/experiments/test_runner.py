"""Checkpoints, the results file, and where jobs run."""

import json
import shutil
import socket
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from certiform.verify.errors import InputError
from certiform.verify.experiments import parallel, plan
from certiform.verify.experiments.checkpoints import Checkpoints, Position
from certiform.verify.experiments.estimate import estimate
from certiform.verify.experiments.images import generate
from certiform.verify.experiments.job import Job
from certiform.verify.experiments.plan import make_plan
from certiform.verify.experiments.progress import summarize
from certiform.verify.experiments.results import read_results
from certiform.verify.experiments.runner import run_plan

SAMPLES = Path(__file__).parent / "format1"
TINY = {"steps": 12, "classes": 3, "dim": 4, "samples": 9, "test_per_class": 2, "measurements": 4}


@pytest.fixture(autouse=True)
def generated_images(monkeypatch):
    monkeypatch.setattr(plan, "find_images", lambda *_, **__: generate())


def tiny(seeds=1, optimizers=None, **changes):
    return make_plan("linear", "smoke", TINY | changes, seeds=seeds, optimizers=optimizers)


def outcome(results):
    return [replace(run, seconds=0) for run in results.runs]


def interrupt(monkeypatch, request, out, after):
    """Press Ctrl-C just after a checkpoint at this step."""
    save = Checkpoints.save

    def save_once(self, name, results, arrays):
        if results.runs[0].steps == after:
            save(self, name, results, arrays)
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "save", save_once)
        patch.setattr("certiform.verify.experiments.job.SAVE_SPACING", 0)
        run_plan(request, out, workers=1, checkpoint_seconds=0)


@pytest.mark.parametrize(
    ("name", "optimizer", "after"),
    [
        ("linear", "specgd", 7),
        ("colored-mnist", "sgd", 11),
        ("colored-mnist", "adam", 11),
        ("colored-mnist", "shampoo", 13),
        ("barcoded-mnist", "shampoo", 3),
        ("regression", "sgd-moderate", 411),
        ("fashion-mnist", "sgd-moderate", 9),
    ],
)
def test_an_interrupted_run_resumes_bit_for_bit(monkeypatch, tmp_path, name, optimizer, after):
    request = make_plan(name, "smoke", optimizers=[optimizer])
    whole = run_plan(request, tmp_path / "whole")
    interrupt(monkeypatch, request, tmp_path / "cut", after)

    taken, advance = [], request.experiment.start.advance
    monkeypatch.setattr(
        request.experiment.start,
        "advance",
        lambda run, step: advance(run, step) or taken.append(step),
    )
    resumed = run_plan(request, tmp_path / "cut")
    assert taken[0] == after
    assert outcome(resumed) == outcome(whole)
    assert [path.name for path in (tmp_path / "cut").iterdir()] == [f"{name}.json"]


def test_a_checkpoint_with_other_settings_is_refused_and_kept(monkeypatch, tmp_path):
    interrupt(monkeypatch, tiny(), tmp_path, after=5)
    checkpoint = tmp_path / "linear.checkpoints" / "ngd-0.npz"
    before = checkpoint.read_bytes()
    with pytest.raises(InputError, match=r"ngd-0.npz was made with .*noise was 0.1, not 0.2"):
        run_plan(tiny(noise=0.2), tmp_path)
    assert checkpoint.read_bytes() == before
    fresh = run_plan(tiny(noise=0.2), tmp_path / "fresh", workers=1)
    assert outcome(run_plan(tiny(noise=0.2), tmp_path, workers=1, overwrite=True)) == outcome(fresh)


def test_overwriting_keeps_the_old_runs_until_there_is_something_new(tmp_path):
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    with pytest.raises(InputError, match="all 3 classes"):
        run_plan(tiny(samples=2), tmp_path, workers=1, overwrite=True)
    for name in "linear.json", "linear.checkpoints/signgd-0.npz":
        assert (tmp_path / name).read_bytes() == (SAMPLES / name).read_bytes()
    assert len(run_plan(tiny(optimizers=["ngd"]), tmp_path, overwrite=True).runs) == 1
    assert [path.name for path in tmp_path.iterdir()] == ["linear.json"]


def test_a_folder_resumes_under_its_saved_settings_but_not_as_another_preset(monkeypatch, tmp_path):
    interrupt(monkeypatch, tiny(noise=0.2), tmp_path, after=5)
    with pytest.raises(InputError, match="other settings"):
        run_plan(make_plan("linear", "quick"), tmp_path)
    notes = []
    resumed = run_plan(make_plan("linear", "smoke"), tmp_path, workers=1, note=notes.append)
    assert outcome(resumed) == outcome(run_plan(tiny(noise=0.2), tmp_path / "whole", workers=1))
    assert "noise was 0.2, not 0.1" in notes[0]


def test_results_on_other_images_are_refused(monkeypatch, tmp_path):
    run_plan(make_plan("colored-mnist", "smoke", optimizers=["sgd"]), tmp_path)
    monkeypatch.setattr(plan, "find_images", lambda *_, **__: generate(train=601))
    with pytest.raises(InputError, match="other images"):
        run_plan(make_plan("colored-mnist", "smoke"), tmp_path)


def _pickled(path):
    np.savez(path, header=np.array([{}], dtype=object))


def _flipped(path):
    content = bytearray(path.read_bytes())
    content[content.rindex(b"NUMPY") + 140] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-30]),
        lambda path: path.rename(path.with_name("specgd-0.npz")),
        _pickled,
        _flipped,
    ],
    ids=["empty", "cut", "renamed", "pickled", "flipped"],
)
def test_a_damaged_checkpoint_is_named(monkeypatch, tmp_path, damage):
    interrupt(monkeypatch, tiny(), tmp_path, after=5)
    damage(tmp_path / "linear.checkpoints" / "ngd-0.npz")
    with pytest.raises(InputError, match=r"-0\.npz.*Delete it"):
        run_plan(tiny(), tmp_path, workers=1)


def test_finished_runs_are_kept_and_added_to_but_never_replaced(tmp_path):
    path = tmp_path / "linear.json"
    first = run_plan(tiny(), tmp_path, workers=1)
    more = run_plan(tiny(seeds=2), tmp_path, workers=1)
    assert more.runs[:3] == first.runs
    assert more.runs[3].metrics != more.runs[0].metrics
    before = path.read_bytes()
    assert run_plan(tiny(optimizers=["ngd"]), tmp_path) == more == read_results(path)
    with pytest.raises(InputError, match="steps was 12, not 13"):
        run_plan(tiny(steps=13), tmp_path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:-9], "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: '{"mine": 1}', "field `format`"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade"),
        (lambda text: text.replace('"format": 1', '"format": 1, "my notes": 1'), "my notes"),
        (lambda text: text.replace('"train_loss":[', '"train_loss":[1,'), "train_loss"),
        (lambda text: text.replace('"train_loss"', '"loss"'), "has no train_loss"),
        (lambda text: text.replace('"seed"', '"device":"\\u001b[2J","seed"'), "device"),
        (lambda text: text.replace('"ngd"', '"muon"'), "unknown optimiser"),
        (lambda text: text.replace('"ngd"', '"specgd"'), "listed twice"),
    ],
)
def test_results_that_cannot_be_read_are_left_alone(tmp_path, edit, message):
    path, text = tmp_path / "linear.json", edit((SAMPLES / "linear.json").read_text())
    path.write_text(text)
    with pytest.raises(InputError, match=message):
        run_plan(tiny(), tmp_path)
    assert path.read_text() == text


def test_a_folder_of_format_1_can_be_finished(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "old")
    notes = []
    finished = run_plan(tiny(), tmp_path / "old", workers=1, note=notes.append)
    assert "2 of the 3 runs" in notes[0]
    assert "Resuming signgd-0" in notes[1]
    for old, new in zip(finished.runs, run_plan(tiny(), tmp_path, workers=1).runs, strict=True):
        assert old.metrics["train_loss"] == pytest.approx(new.metrics["train_loss"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "setting", "diverging"),
    [
        ("linear", "signgd_step_size", {"signgd"}),
        ("colored-mnist", "shampoo_step_size", {"shampoo"}),
        ("regression", "small_step_size", {"gd-small", "sgd-small"}),
    ],
)
def test_a_run_that_diverges_gets_that_status_and_the_others_go_on(
    tmp_path, name, setting, diverging
):
    results = run_plan(make_plan(name, "smoke", {setting: 1e308}), tmp_path, workers=1)
    assert {run.optimizer for run in results.runs if run.status == "diverged"} == diverging
    assert any(run.status == "finished" for run in results.runs)
    assert "NaN" not in json.dumps(results.fields())


def test_a_command_stops_when_another_takes_its_folder_over(monkeypatch, tmp_path):
    monkeypatch.setattr(Checkpoints, "report", lambda self, *_: self.claim())
    with pytest.raises(InputError, match="another command has taken over"):
        run_plan(tiny(), tmp_path, workers=1, checkpoint_seconds=0)
    assert not (tmp_path / "linear.json").exists()


def test_blas_is_limited_during_a_run_and_restored_after_it(monkeypatch, tmp_path):
    def threads():
        return {library["num_threads"] for library in threadpool_info()}

    request, seen, before = tiny(optimizers=["ngd"], steps=1), [], threads()
    monkeypatch.setattr(request.experiment.start, "advance", lambda *_: seen.append(threads()))
    run_plan(request, tmp_path)
    assert seen == [{1} if before else set()]
    assert threads() == before
    monkeypatch.setattr(parallel.joblib, "cpu_count", lambda: 12)
    assert [parallel.local_workers(None, each) for each in (1, 4, 16)] == [8, 3, 1]


def test_dask_gives_the_same_results(tmp_path):
    distributed = pytest.importorskip("distributed")
    request = make_plan("colored-mnist", "smoke", seeds=2)
    with distributed.LocalCluster(
        host="127.0.0.1",
        protocol="tcp://",
        processes=False,
        n_workers=1,
        threads_per_worker=2,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        sent = run_plan(request, tmp_path / "dask", scheduler=cluster.scheduler_address)
        assert sum(worker.state.executed_count for worker in cluster.workers.values()) == 12
    assert outcome(sent) == outcome(run_plan(request, tmp_path / "here", workers=1))


@pytest.mark.parametrize("form", ["tcp://127.0.0.1:{}", "post://127.0.0.1:{}", "127.0.0.1"])
def test_a_scheduler_that_is_not_there_costs_no_results(monkeypatch, tmp_path, form):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.1)
    shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True)
    with socket.socket() as silent, pytest.raises(InputError, match="Cannot reach"):
        silent.bind(("127.0.0.1", 0))
        run_plan(tiny(), tmp_path, scheduler=form.format(silent.getsockname()[1]), overwrite=True)
    assert read_results(tmp_path / "linear.json") == read_results(SAMPLES / "linear.json")


def test_without_dask_the_message_names_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\[dask\]"):
        run_plan(tiny(), tmp_path, scheduler="tcp://127.0.0.1:1")


def test_the_time_left_counts_waiting_jobs_by_their_optimiser():
    names = [("sgd", 0), ("shampoo", 0), ("sgd", 1), ("shampoo", 1)]
    jobs = [Job(None, "", None, None, name, seed, None, "", 0) for name, seed in names]
    assert summarize(jobs, {}, set(), 2).seconds_left is None
    positions = {"sgd-0": Position(100, 100, 0.1), "shampoo-0": Position(50, 100, 1.0)}
    progress = summarize(jobs, positions, {"sgd-0"}, workers=1)
    assert (progress.finished, progress.share, progress.seconds_left) == (1, 1.5 / 4, 50 + 10 + 100)
    assert summarize(jobs, positions, {"sgd-0"}, workers=4).seconds_left == 100


def test_an_estimate_scales_measured_steps_up_to_the_plan(monkeypatch):
    request = tiny(seeds=2, steps=1000, test_per_class=5000, dim=100)
    monkeypatch.setattr(request.experiment.start, "time_step", lambda *_: 2.0)
    monkeypatch.setattr(request.experiment.start, "time_measurement", lambda *_: 100.0)
    cost = estimate(request, workers=2)
    assert cost.seconds == pytest.approx(3 * (1000 * 2 + 5 * 100), rel=0.01)
    test_inputs = 3 * 5000 * 100 * 8
    assert test_inputs < cost.costs[0].memory_bytes - 10**8 < 5 * test_inputs
    assert cost.memory_bytes == pytest.approx(2 * cost.costs[0].memory_bytes, rel=0.01)
