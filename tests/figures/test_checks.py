"""What each figure shows, read back from the plotted data."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import same_color
from matplotlib.text import Text
from numpy.testing import assert_allclose

from certiform.figures.catalogue import CHECKS
from certiform.figures.checks import scaled, two_cycle
from certiform.figures.style import COLUMN_WIDTH, OPTIMIZERS, styled
from certiform.theory.catalogue import CLAIMS

NAMED = {check.name: check for check in CHECKS}


@cache
def drawn(name):
    return NAMED[name].draw()


class Plotted:
    def __init__(self, name, figure=None):
        self.figure = figure or drawn(name)

    def artists(self, gid):
        found = [x for axes in self.figure.axes for x in axes.get_children() if x.get_gid() == gid]
        assert found, gid
        return found

    def xy(self, gid):
        return np.array(self.artists(gid)[0].get_xydata()).T

    def y(self, gid):
        return self.xy(gid)[1]

    def markers_lie_on_lines(self, series, tolerance):
        pairs = zip(*(self.artists(f"{series} {x}") for x in ("simulated", "formula")), strict=True)
        for points, curve in pairs:
            assert points.get_linestyle() == "None" != curve.get_linestyle()
            x, y = points.get_xydata().T
            assert_allclose(y, np.interp(x, *curve.get_xydata().T), rtol=tolerance, atol=1e-13)


@pytest.mark.parametrize("name", NAMED)
def test_a_figure_is_fit_for_a_column(name):
    figure = drawn(name)
    assert set(NAMED[name].claims) <= {claim.id for claim in CLAIMS}
    assert figure.get_figwidth() == COLUMN_WIDTH
    assert figure.get_suptitle().replace("\n", " ") == NAMED[name].title
    with styled():
        figure.draw_without_rendering()
    texts = [*figure.texts, *figure.legends[0].get_texts()]
    for axes in figure.axes:
        texts += axes.texts
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            ticks = zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=True)
            shown = {value: label for value, label in ticks if low <= value <= high}
            assert len({label.get_text() for label in shown.values()}) == len(shown)
            texts += [axis.label, *shown.values()]
    boxes = [(x.get_text(), x.get_window_extent()) for x in texts if x.get_text()]
    page = figure.bbox.padded(1)
    assert [x for x, box in boxes if not (page.contains(*box.p0) and page.contains(*box.p1))] == []
    assert [(a[0], b[0]) for a, b in combinations(boxes, 2) if a[1].overlaps(b[1])] == []
    assert min(text.get_fontsize() for text in figure.findobj(Text)) >= 7
    for curve in (curve for axes in figure.axes for curve in axes.lines):
        if look := OPTIMIZERS.get((curve.get_gid() or "").partition(" ")[0]):
            assert same_color(curve.get_color(), look.color)


def test_sampled_spectra_approach_lemma_1():
    plot = Plotted("lemma1")
    assert_allclose(plot.y("second formula"), [0.55, 0.4, 0.35, 0.25, 0.2, 0.15, 0.15])
    for moment in ("second", "cross"):
        assert_allclose(plot.y(f"{moment} sampled"), plot.y(f"{moment} formula"), atol=0.006)
        counts, errors = plot.xy(f"{moment} residual")
        assert -0.7 < np.polyfit(np.log(counts), np.log(errors), 1)[0] < -0.3


@pytest.mark.parametrize("name", ["gd", "specgd"])
def test_components_follow_the_closed_forms(name):
    plot = Plotted("components")
    plot.markers_lie_on_lines(name, 1e-10)
    assert plot.y(f"{name} residual").max() < 1e-12


def test_the_two_cycle_misses_the_printed_value():
    plot = Plotted("two-cycle")
    assert_allclose(plot.y("simulated")[:6], [0, 0.2, 0.4, 0.6, 0.4, 0.6])
    assert_allclose(plot.y("printed")[3:], 0.5)
    assert_allclose(abs(plot.y("printed residual")[3:]), 0.5)
    assert_allclose(plot.y("repaired residual"), 0, atol=1e-12)
    assert_allclose(plot.xy("witness").ravel(), [3, 0.6])


def test_a_wrong_formula_moves_the_line_and_not_the_markers(monkeypatch):
    monkeypatch.setattr(two_cycle, "specgd_entry", two_cycle.printed_entry)
    wrong = Plotted("two-cycle", two_cycle.CHECK.draw())
    assert_allclose(wrong.y("simulated"), Plotted("two-cycle").y("simulated"))
    assert abs(wrong.y("repaired residual")).max() > 0.4


def test_gd_nears_its_flow_in_proportion_to_the_step_size():
    plot = Plotted("flow-distance")
    step_sizes, distances = plot.xy("simulated")
    assert_allclose(distances, plot.y("formula"), atol=1e-9)
    assert (distances < plot.y("bound")).all()
    assert np.polyfit(np.log(step_sizes), np.log(distances), 1)[0] == pytest.approx(1, abs=0.05)


def test_the_minority_bound_depends_on_the_convention():
    plot = Plotted("theorem3-minority")
    assert_allclose(plot.xy("witness").ravel(), [1, 37681 / 3600000])
    assert_allclose(plot.y("bound"), np.arange(1, 11) * 19 / 1440)
    assert (
        (plot.y("gap with") < plot.y("bound")) & (plot.y("bound") < plot.y("gap without"))
    ).all()
    assert plot.y("slack with").max() < 0 < plot.y("slack without").min()


def test_the_balanced_bound_holds_under_both():
    plot = Plotted("theorem3-balanced")
    assert_allclose(plot.y("gap without"), 2 * plot.y("gap with"))
    assert (plot.y("gap with") > plot.y("bound")).all() and plot.y("slack with").min() > 0


def test_the_window_has_slack_and_misses_the_experiment():
    plot = Plotted("theorem3-region")
    (squares,) = plot.artists("slack")
    priors, noises = squares.get_offsets().T
    assert len(priors) > 50 and ((7 * priors <= noises) & (noises <= (1 - priors) / 20)).all()
    assert squares.get_array().min() > 100 * (392 / 225 / (5 / 4) - 1)
    prior, noise = plot.xy("experiment").ravel()
    lowest, highest = (np.interp(prior, *plot.xy(end)) for end in ("lowest", "highest"))
    assert noise < highest < lowest


@pytest.mark.parametrize("view", ["minority", "balanced"])
def test_the_general_bounds_hold_for_the_papers_priors(view):
    plot = Plotted("general-bounds")
    for name, most in (("gd", 1), ("ngd", 50)):
        assert (plot.y(f"{name} {view} gap") > plot.y(f"{name} {view} bound")).all()
        slack = plot.y(f"{name} {view} slack")
        assert 0 < slack.min() < slack.max() < most


@pytest.mark.parametrize(
    ("view", "classes", "infimum"),
    [("minority", 15, 4717517 / 2696640), ("balanced", 5, 649723 / 453600)],
)
def test_the_sharp_constants_are_attained(view, classes, infimum):
    plot = Plotted("sharp-constants")
    sizes, constants = plot.xy(f"{view} constant")
    assert_allclose([sizes[constants.argmin()], constants.min()], [classes, infimum], rtol=1e-12)
    assert_allclose(plot.xy(f"{view} witness").ravel(), [classes, infimum])
    assert_allclose(plot.y(f"{view} slack"), constants - infimum, atol=1e-12)
    assert (plot.y(f"{view} bound") <= constants).all()


def test_signgd_ties_wins_or_loses_by_the_basis():
    plot = Plotted("signgd-basis")
    assert_allclose(plot.xy("witness").ravel(), [1, 1076 / 1125])
    assert_allclose(plot.y("axes loss"), plot.y("specgd formula"))
    assert_allclose(plot.y("axes slack"), 0, atol=1e-12)
    assert_allclose(plot.y("hadamard slack"), plot.y("longer slack"), atol=1e-12)
    assert plot.y("hadamard slack").min() < 0 < plot.y("hadamard slack").max()


def test_runs_leave_the_cycle_where_and_when_predicted():
    plot = Plotted("cycle-stability")
    for series, unstable in (("departed", True), ("stayed", False)):
        f, alpha = plot.xy(series)
        size = abs(1 - alpha * (1 - alpha) / (f * (1 - f)))
        assert len(f) > 15 and ((size > 1) if unstable else (size < 1.2)).all()
    assert abs(plot.y("residual")).max() < 35


@pytest.mark.parametrize("name", ["gd", "sgd"])
def test_both_methods_reach_the_nearest_solution(name):
    plot = Plotted("min-norm")
    assert_allclose(plot.y(f"{name} end"), plot.y("limit"), atol=1e-9)
    assert plot.y(f"{name} distance")[0] > 1 and plot.y(f"{name} drift").max() < 1e-12


def test_the_toys_factors_and_regimes():
    plot = Plotted("toy-factors")
    for series in ("gd 1", "gd 2", "sgd 1", "sgd 2"):
        plot.markers_lie_on_lines(series, 1e-10)
    for regime, ends in (("small", (0, 1 / 8)), ("moderate", (1 / 4, 2 / 5))):
        assert_allclose(plot.artists(regime)[0].get_bbox().intervalx, ends)


def test_figure_1_shows_the_two_directions():
    plot = Plotted("toy-paths")
    for series in ("gd small", "sgd small", "gd moderate", "sgd moderate"):
        path = plot.xy(f"{series} simulated")
        assert_allclose(path, plot.xy(f"{series} formula"), atol=1e-13)
        assert abs(path[:, -1]).argmax() == (series != "sgd moderate")


def test_the_crossover_comes_within_an_epoch_of_the_formula():
    plot = Plotted("toy-crossover")
    plot.markers_lie_on_lines("6", 1e-9)
    counts, late = plot.xy("residual")
    assert_allclose(late, -counts * np.log(8 / 3) / np.log(19 / 16) % 1)


@pytest.mark.parametrize(
    ("series", "low", "high"), [("thm1", 3.6, 4), ("thm2", 1, 1.1), ("thm3", 1, 1.1)]
)
def test_the_quotient_is_in_range_where_a_theorem_applies(series, low, high):
    plot = Plotted("orthogonal")
    plot.markers_lie_on_lines(series, 1e-8)
    assert_allclose(plot.artists(f"{series} range")[0].get_bbox().intervaly, (low, high))
    assert low <= plot.y(f"{series} edge")[0] <= high


@pytest.mark.parametrize("series", ["thm1", "thm2", "thm3", "thm4"])
def test_success_rates_rise_with_the_dimension(series):
    plot = Plotted("random-data")
    assert plot.y(f"{series} rate")[0] < plot.y(f"{series} rate")[-1]
    assert plot.y(f"{series} slack")[0] < 0 < plot.y(f"{series} slack")[-1]


@pytest.mark.parametrize(("part", "longest"), [("minority", 10), ("balanced", 4)])
def test_the_gaps_for_scaled_means_lie_above_their_bounds(part, longest):
    plot = Plotted("scaled-means")
    (norms, bound), (every_norm, gap) = (plot.xy(f"gd {part} {x}") for x in ("bound", "gap"))
    assert_allclose(norms, every_norm[every_norm <= longest])
    assert (bound > 0).all() and (gap[: len(norms)] >= bound).all()
    assert_allclose(plot.y(f"gd {part} slack"), gap[: len(norms)] - bound)
    assert gap[0] == pytest.approx(bound[0], rel=0.05)


def test_the_scaled_figure_stays_inside_the_hypotheses():
    eigenvalues = np.outer(scaled.NORMS**2, scaled.PRIORS) + scaled.NOISE
    targets = np.outer(scaled.NORMS, scaled.PRIORS) / eigenvalues
    assert scaled.STEP_SIZE * eigenvalues.max() <= 1
    assert scaled.STEP_SIZE * scaled.STEP <= targets.min()


@pytest.mark.parametrize("depth", [2, 3, 5])
def test_deep_entries_follow_the_power_until_the_rarest_class_is_fitted(depth):
    plot = Plotted("deep")
    steps, formula = plot.xy(f"{depth} formula")
    simulated = plot.y(f"{depth} simulated").reshape(-1, 3)
    assert_allclose(formula, (0.1 + 0.03 * steps) ** depth)
    assert_allclose(simulated[: len(steps)], np.outer(formula, np.ones(3)), atol=1e-12)
    assert formula[-1] <= 1 / 3 < simulated[len(steps)].min()
    assert np.ptp(simulated[-1]) > 0.05


def test_newton_schulz_slows_the_classes_below_one_in_five_hundred():
    plot = Plotted("newton-schulz")
    shares, first = plot.xy("muon simulated")
    common, rare = shares >= 1 / 500, shares <= 1 / 1000
    assert plot.y("muon residual").max() < 1e-11
    assert_allclose(plot.y("muon exact"), 1)
    for rates in (first, plot.y("muon later")):
        assert rates[common].min() > 0.68 and rates.max() < 1.21
    assert first[rare].max() < 0.5 and (first <= 485 * shares).all()
    assert plot.y("muon later").min() < 0.01


def test_specgd_ignores_the_spurious_direction_with_two_outputs_and_not_with_one():
    plot = Plotted("groups")
    assert_allclose(plot.y("specgd one output"), plot.y("ngd one output"), atol=1e-12)
    assert (plot.y("specgd one output")[1:] > 0).all()
    for name in "gd", "specgd":
        plot.markers_lie_on_lines(name, 1e-10)
    assert (plot.y("gd simulated")[1:] > 0).all()
