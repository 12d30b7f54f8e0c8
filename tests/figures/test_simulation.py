from fractions import Fraction

import pytest
from numpy.testing import assert_allclose

from certiform.figures.simulation import draw
from certiform.figures.style import render
from certiform.verify.agreement.applicability import Applicability
from certiform.verify.dynamics.problem import Problem


def plotted(step_size, steps, optimizers):
    priors = (Fraction(1, 20), Fraction(19, 20))
    problem = Problem(priors, Fraction(2, 5), Fraction(step_size), steps, 2)
    figure = draw(Applicability(problem), optimizers)
    return figure, {x.get_gid(): x.get_xydata().T for axes in figure.axes for x in axes.lines}


def test_the_gaps_stop_at_the_horizon_and_keep_their_guarantees():
    _, series = plotted("1/90", 1000, ["gd", "ngd", "specgd"])
    assert series["gd minority loss"][0, -1] == 1000
    assert_allclose(series["gd minority gap"][:, 1], [1, 37681 / 3600000])
    for name in ("gd minority", "gd balanced", "ngd minority", "ngd balanced"):
        steps, gaps = series[f"{name} gap"]
        assert steps[-1] == 10 and (gaps[1:] > series[f"{name} bound"][1, 1:]).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("step_size", "steps"), [(3, 5000), (10**300, 3), (3, 0)])
def test_a_diverging_or_empty_run_is_still_drawn(step_size, steps):
    figure, series = plotted(step_size, steps, ["gd", "specgd"])
    assert render(figure, "png") and "gd minority gap" not in series
    assert "GD, diverged" in [text.get_text() for text in figure.legends[0].get_texts()]
    assert figure.axes[0].get_ylim()[1] <= 1e6
