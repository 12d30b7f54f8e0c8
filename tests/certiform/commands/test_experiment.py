import json

import pytest

from certiform.verify.experiments.catalogue import EXPERIMENTS

SMOKE = ("--preset", "smoke", "--jobs", 1)


@pytest.fixture(autouse=True)
def no_images(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CERTIFORM_DATA", str(tmp_path_factory.mktemp("empty")))


@pytest.fixture
def no_drawing(monkeypatch):
    """Rendering takes longer than a smoke run, and tests/figures covers it."""
    monkeypatch.setattr("certiform.figures.ownership.render", lambda figure, kind: b"")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_smoke_runs_without_data_and_reports_what_it_saves(cli, no_drawing, tmp_path, name):
    done = cli("experiment", name, *SMOKE, "--out", tmp_path, "--set", "measurements=3", "--json")
    assert done.returncode == 0
    printed, experiment = json.loads(done.stdout), EXPERIMENTS[name]
    files = printed.pop("files")
    assert sorted(files) == sorted(map(str, tmp_path.iterdir()))
    assert printed == json.loads((tmp_path / f"{name}.json").read_text())
    assert printed["settings"] == experiment.settings("smoke", {"measurements": 3}).values()
    assert {run["optimizer"] for run in printed["runs"]} == set(experiment.all_optimizers)
    for run in printed["runs"]:
        assert (run["seed"], run["status"]) == (0, "finished")
        assert {len(run["metrics"][metric]) for metric in experiment.metrics} == {4}
        assert run["metrics"]["step"][-1] == run["steps"]
    assert ("generated images" in done.stderr) == bool(experiment.dataset)
    assert "100%" in done.stderr


def test_the_summary_sets_claims_beside_measurements_and_names_divergence(cli, tmp_path):
    out = tmp_path / "[bold]"
    arguments = ("experiment", "regression", "--jobs", 1, "--seeds", 1, "--set", "dim=500")
    arguments += ("--set", "small_steps=100", "--out", out)
    done = cli(*arguments)
    assert "Not reproduced (0 of 1 seed): For GD" in done.stdout
    assert (out / "regression.png").read_bytes().startswith(b"\x89PNG")
    assert (out / "regression.pdf").read_bytes().startswith(b"%PDF")
    diverging = (*arguments, "--set", "small_step_size=1e308", "--optimizers", "gd-small")
    assert cli(*diverging).returncode == 2
    done = cli(*diverging, "--overwrite")
    assert (done.returncode, "gd-small, seed 0: diverged" in done.stdout) == (0, True)


def test_a_dry_run_and_the_list_of_settings_write_nothing(cli, tmp_path):
    arguments = ("experiment", "barcoded-mnist", *SMOKE, "--out", tmp_path, "--optimizers", "gd")
    estimate = json.loads(cli(*arguments, "--dry-run", "--json").stdout)["estimate"]
    assert [(cost["optimizer"], cost["steps"]) for cost in estimate["costs"]] == [("gd", 20)]
    assert "GB of memory" in cli(*arguments, "--dry-run").stdout
    assert "Length of a barcode" in cli(*arguments, "--show-settings").stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["cifar"], "no experiment 'cifar'"),
        (["linear", "--preset", "huge"], "smoke, quick, paper"),
        (["linear", "--device", "cuda:1"], "use cpu or cuda"),
        (["linear", "--seeds", "0"], "seeds"),
        (["linear", "--optimizers", "adam"], "ngd, specgd, signgd"),
        (["linear", "--optimizers", ","], "ngd, specgd, signgd"),
        (["linear", "--set", "step=3"], "Did you mean steps"),
        (["linear", "--set", "samples=3", "--jobs", "1"], "all 20 classes"),
        (["linear", "--jobs", "2", "--scheduler", "x"], "not both"),
        (["regression", "--jobs", "1", "--set", "dim=1e8", "--set", "samples=1e7"], "more memory"),
        (["barcoded-mnist", "--set", "bits=15"], "do not fit"),
        (["colored-mnist"], "train-images-idx3-ubyte"),
        (["colored-mnist", "--preset", "smoke", "--data-dir", "no-such-folder"], "no-such-folder"),
    ],
)
def test_bad_input_gets_one_message(cli, tmp_path, arguments, message):
    done = cli("experiment", *arguments, "--out", tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("Error:")) == (2, "", 1)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


def test_an_output_folder_that_is_a_file_is_refused(cli, tmp_path):
    (tmp_path / "file").write_text("mine")
    done = cli("experiment", "linear", *SMOKE, "--out", tmp_path / "file")
    assert (done.returncode, (tmp_path / "file").read_text()) == (2, "mine")
