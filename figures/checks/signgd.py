"""SignGD against SpecGD, in several bases."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, mark_witness, zero_line
from certiform.figures.checks.instances import gaps, last_early_step
from certiform.figures.style import GREEN, line, markers
from certiform.theory.specgd.model import alpha, c, d, diagonal_loss, eta, k, m, p, t, v, w
from certiform.theory.specgd.proposition2 import specgd_entry
from certiform.theory.specgd.signgd import ALIGNED, DOMINATES
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import simulate_dense
from certiform.verify.dynamics.means import axis_means, hadamard_means, random_means
from certiform.verify.dynamics.population import DataModel
from certiform.verify.dynamics.run import Floats
from certiform.verify.optimizers.steepest import SignGD

DIMS = 2 ** np.arange(1, 10)
_POINT = DOMINATES.point
_PRIORS, _NOISE, _STEP_SIZE = np.array(_POINT[p], float), float(_POINT[v]), float(_POINT[eta])
_LAST = last_early_step(_POINT)
_BASES = {
    "axes": (axis_means, {"marker": "^", "label": "SignGD, axes"}),
    "hadamard": (hadamard_means, {"markerfacecolor": GREEN, "label": "SignGD, Hadamard"}),
    "random": (
        lambda classes, dim: random_means(classes, dim, np.random.default_rng(0)),
        {"marker": "x", "label": "SignGD, random"},
    ),
}


def _specgd_loss(step_sizes: Floats | float, steps: Floats | int) -> Floats:
    """The rarer class's loss without the ½, by Proposition 2."""
    loss = diagonal_loss(w(c), _POINT[m]).subs(k, _POINT[k]).doit()
    entries = numeric(specgd_entry(alpha(c), t), p(c), v, eta, t)
    return numeric(loss, w(1), w(2), v)(
        *(entries(prior, _NOISE, step_sizes, steps) for prior in _PRIORS), _NOISE
    )


def paint(losses: Axes, slack: Axes) -> None:
    steps, dim, middle = np.arange(_LAST + 1.0), int(_POINT[d]), _LAST // 2
    specgd = line("specgd", label="SpecGD, formula", gid="specgd formula")
    longer = line("signgd", label="Formula at step η√d", linestyle="--")
    losses.plot(steps, _specgd_loss(_STEP_SIZE, steps), **specgd)
    losses.plot(steps, _specgd_loss(_STEP_SIZE * dim**0.5, steps), **longer, gid="longer formula")
    predicted = _specgd_loss(_STEP_SIZE * DIMS**0.5, middle) - _specgd_loss(_STEP_SIZE, middle)
    slack.plot(DIMS, predicted, **longer, gid="longer slack")
    for name, (means, changes) in _BASES.items():
        look, rule = markers("signgd", **changes), SignGD(_STEP_SIZE)
        model = DataModel(_PRIORS, means(len(_PRIORS), dim), _NOISE)
        loss = 2 * simulate_dense(model, rule, _LAST).class_loss[:, -1]
        losses.plot(steps, loss, **look, gid=f"{name} loss")
        if name == "hadamard":
            mark_witness(losses, _POINT[t], loss[_POINT[t]])
        models = (DataModel(_PRIORS, means(len(_PRIORS), size), _NOISE) for size in DIMS)
        slack.plot(
            DIMS, [gaps(x, rule, middle)[0][-1] for x in models], **look, gid=f"{name} slack"
        )
    zero_line(slack)
    losses.set(xlabel=f"Step t, up to t*, at d = {dim}", ylabel="Minority loss")
    slack.set(xscale="log", xticks=DIMS[1::2], ylabel="SignGD − SpecGD")
    slack.set(xlabel=f"Dimension d, at t = {middle}")


CHECK = Check(
    name="signgd-basis",
    title="SpecGD against SignGD at an equal step size: the outcome depends on the basis",
    caption="The witness's priors, noise and step size, with the class means along the axes, "
    "along Hadamard vectors, or at random. Losses are without the ½. Below zero, SignGD wins.",
    claims=(DOMINATES.id, ALIGNED.id),
    paint=paint,
    heights=(1.7, 1.6),
)
