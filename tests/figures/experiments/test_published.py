import shlex
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.experiment_gallery import PAGE, barcoded_pilot, with_tables
from certiform.figures import style
from certiform.figures.experiments.findings import Comparison
from certiform.figures.experiments.panels import look
from certiform.figures.experiments.published import CURVES, TITLES, VARIATIONS, published
from certiform.verify.experiments.catalogue import EXPERIMENTS
from certiform.verify.experiments.plan import make_plan
from certiform.verify.experiments.runner import run_plan
from certiform.verify.experiments.settings import parse_overrides

PUBLISHED = {result.name: result for result in published(TITLES | VARIATIONS)}
each = pytest.mark.parametrize("result", PUBLISHED.values(), ids=PUBLISHED)


def test_every_file_of_curves_is_published():
    assert {path.stem for path in CURVES.iterdir()} == set(PUBLISHED)


def test_every_experiment_is_published_over_three_seeds_or_more():
    repeated = {result.results.setup.experiment for result in published() if result.seeds >= 3}
    assert repeated == set(EXPERIMENTS)


def test_the_results_page_has_the_numbers_of_the_curves():
    page = PAGE.read_text(encoding="utf-8")
    assert with_tables(page) == page
    assert all(item.rule in page for result in PUBLISHED.values() for item in result.findings)


@each
def test_a_published_result_is_whole_and_on_real_images(result):
    setup, runs = result.results.setup, result.results.runs
    experiment = EXPERIMENTS[setup.experiment]
    names = experiment.usual_optimizers(result.results.preset)
    wanted = {(name, seed) for name in names for seed in range(result.seeds)}
    assert {(run.optimizer, run.seed) for run in runs} == wanted
    assert all(run.status == "finished" and run.metrics["step"][-1] == run.steps for run in runs)
    assert (setup.data or {}).get("name") == experiment.dataset
    assert {len(finding.holds) for finding in result.findings} == {result.seeds}


@each
def test_its_command_gives_its_settings(result):
    _, _, name, _, preset, _, seeds, *changes = shlex.split(result.command)
    settings = EXPERIMENTS[name].settings(preset, parse_overrides(changes[1::2]))
    setup = result.results.setup
    assert replace(setup, settings=settings.values()).continues(setup)
    assert int(seeds) == result.seeds


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_main_result_is_todays_quick_preset(name):
    result = PUBLISHED[name]
    assert result.command == f"certiform experiment {name} --preset quick --seeds {result.seeds}"


def test_a_result_from_a_gpu_says_so_in_its_command():
    result = PUBLISHED["linear"]
    runs = [replace(run, device="cpu+cuda") for run in result.results.runs]
    moved = replace(result, results=result.results.with_runs(runs))
    assert moved.command == f"{result.command} --device cuda"


def test_the_reduced_gd_ends_at_the_full_sizes_majority_loss():
    reduced, full = (
        Comparison(results, ["gd"]).final("majority_loss")["gd"].mean()
        for results in (PUBLISHED["barcoded-mnist"].results, barcoded_pilot().results)
    )
    assert reduced == pytest.approx(full, rel=0.02)


@pytest.mark.parametrize(("name", "optimizer"), [("linear", "ngd"), ("regression", "sgd-moderate")])
def test_the_code_still_gives_the_published_curves(tmp_path, name, optimizer):
    (fresh,) = run_plan(make_plan(name, seeds=1, optimizers=[optimizer]), tmp_path).runs
    stored = next(run for run in PUBLISHED[name].results.runs if run.optimizer == optimizer)
    for metric, values in fresh.metrics.items():
        assert values[:30] == pytest.approx(stored.metrics[metric][:30], rel=1e-3), metric


@pytest.mark.parametrize(
    ("name", "panel", "metric"),
    [
        ("linear", 2, "worst_class_accuracy"),
        ("colored-mnist", 2, "minority_accuracy"),
        ("barcoded-mnist", 2, "minority_loss"),
        ("regression", 0, "over_largest"),
        ("fashion-mnist", 1, "test_accuracy"),
    ],
)
def test_a_panel_shows_the_mean_and_range_over_seeds(name, panel, metric):
    figure = PUBLISHED[name].draw()
    assert figure.get_figwidth() == style.PAGE_WIDTH
    axes = figure.axes[panel]
    for optimizer, line, band in zip(
        EXPERIMENTS[name].all_optimizers, axes.lines, axes.collections, strict=False
    ):
        runs = [run for run in PUBLISHED[name].results.runs if run.optimizer == optimizer]
        values = np.array([run.metrics[metric] for run in runs])
        values = values[:, 1:] if name in ("linear", "colored-mnist") else values  # No step 0.
        np.testing.assert_allclose(line.get_ydata(), values.mean(axis=0))
        heights = band.get_paths()[0].vertices[:, 1]
        assert (heights.min(), heights.max()) == (values.min(), values.max())
        assert line.get_color() == look(optimizer)["color"]
    assert len(axes.collections) == len(EXPERIMENTS[name].all_optimizers)
