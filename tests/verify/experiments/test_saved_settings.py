"""Folders from other versions go on under their own settings. See `other_presets/README.md`."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from certiform.verify.errors import InputError
from certiform.verify.experiments import plan as planning
from certiform.verify.experiments.images import generate
from certiform.verify.experiments.plan import make_plan
from certiform.verify.experiments.results import read_results
from certiform.verify.experiments.runner import run_plan

STORED = Path(__file__).with_name("other_presets")
SMALL = {
    "barcoded-mnist": {"steps": 4, "conv1_channels": 1, "conv2_channels": 1, "measurements": 2},
    "colored-mnist": {"samples": 64, "test_samples": 20, "width": 2, "image_size": 4, "epochs": 4},
}
each = pytest.mark.parametrize("name", SMALL)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(planning, "find_images", lambda *_, smoke: generate())

    def run(name, folder, changes=None, notes=None, overwrite=False, **choices):
        if not (tmp_path / folder).exists():
            shutil.copytree(STORED / folder, tmp_path / folder)
        plan = make_plan(name, "quick", SMALL[name] | (changes or {}), **{"seeds": 1} | choices)
        note = ([] if notes is None else notes).append
        return run_plan(plan, tmp_path / folder, workers=1, overwrite=overwrite, note=note)

    return run


@each
def test_finished_results_open_and_stay_as_they_are(run, tmp_path, name):
    notes, file = [], Path("finished", f"{name}.json")
    assert run(name, "finished", notes=notes) == read_results(STORED / file)
    assert (tmp_path / file).read_bytes() == (STORED / file).read_bytes()
    assert any("under its saved settings" in note for note in notes)


@each
def test_checkpoints_alone_resume_to_the_releases_curves(run, name):
    notes, expected = [], read_results(STORED / "finished" / f"{name}.json")
    results = run(name, "interrupted", notes=notes)
    assert any(note.startswith("Resuming adam-0") for note in notes)
    assert expected.setup.settings.items() <= results.setup.settings.items()
    for found, stored in zip(results.runs, expected.runs, strict=True):
        assert found.metrics["train_loss"] == pytest.approx(stored.metrics["train_loss"], rel=1e-3)
    assert run(name, "interrupted") == results


def test_new_optimisers_and_seeds_join_them(run):
    before = run("colored-mnist", "finished")
    after = run("colored-mnist", "finished", optimizers=["sgd", "muon"], seeds=2)
    assert [each for each in after.runs if each in before.runs] == list(before.runs)
    assert (len(after.runs), after.setup.settings["sgd_step_size"]) == (6, 0.1)
    with pytest.raises(InputError, match="other settings"):
        run("colored-mnist", "finished", {"muon_step_size": 0.5})


@each
def test_another_request_is_refused_and_overwriting_takes_todays_preset(run, name):
    with pytest.raises(InputError, match="other settings"):
        run(name, "finished", {"momentum": 0.5})
    fresh = run(name, "finished", overwrite=True, optimizers=["adam"])
    assert fresh.setup == make_plan(name, "quick", SMALL[name]).setup


def test_only_the_later_settings_may_be_missing(run):
    setup = run("colored-mnist", "finished").setup
    settings = {name: value for name, value in setup.settings.items() if name != "width"}
    assert not setup.continues(replace(setup, settings=settings))


def test_a_checkpoint_that_names_no_preset_is_not_resumed_as_another(run, tmp_path):
    shutil.copytree(STORED / "interrupted", tmp_path / "old")
    with pytest.raises(InputError, match="other settings"):
        run_plan(make_plan("barcoded-mnist", "paper"), tmp_path / "old")


def test_muon_resumes_with_the_step_that_it_began_with(run):
    tall = {"width": 64, "image_size": 2}
    (stored,) = read_results(STORED / "tall" / "whole" / "colored-mnist.json").runs
    expected = pytest.approx(stored.metrics["train_loss"], rel=1e-3)
    for overwrite in False, True:
        keys = {"optimizers": ["muon"], "overwrite": overwrite}
        (found,) = run("colored-mnist", "tall/interrupted", tall, **keys).runs
        assert (found.metrics["train_loss"] == expected) != overwrite
