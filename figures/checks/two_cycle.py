"""A close-up of SpecGD's 2-cycle, against Proposition 2 as printed and as repaired."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots, mark_witness, zero_line
from certiform.figures.style import BLACK, GREY, line, markers
from certiform.theory.specgd.model import c, eta, lam, sigma, t
from certiform.theory.specgd.proposition2 import (
    ERROR,
    PRINTED,
    PROPOSITION_2,
    printed_entry,
    specgd_entry,
)
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.dense import iterate
from certiform.verify.dynamics.population import Moments
from certiform.verify.optimizers.steepest import SpecGD

STEPS = 10


def paint(entries: Axes, residuals: Axes) -> None:
    point, steps = PRINTED.point, np.arange(STEPS + 1)
    step_size, witness = float(point[eta]), int(point[t])
    moments = Moments.rotated(point[sigma], point[lam], np.random.default_rng(0))
    simulated = iterate(moments, SpecGD(step_size), STEPS).diagonal[:, -1]
    printed, repaired = (
        numeric(entry(sigma(c) / lam(c), t), sigma(c), lam(c), eta, t)(
            point[sigma][-1], point[lam][-1], step_size, steps
        )
        for entry in (printed_entry, specgd_entry)
    )
    entries.plot(steps, printed, "--", color=BLACK, label="As printed", gid="printed")
    entries.plot(steps, repaired, **line("specgd", label="Repaired", gid="repaired"))
    entries.plot(steps, simulated, **markers("specgd", label="SpecGD, simulated", gid="simulated"))
    mark_witness(entries, witness, simulated[witness])
    entries.set(ylabel="Second component", ymargin=0.08)

    residuals.axhspan(-1, 1, color=GREY, alpha=0.12, linewidth=0, label="Proved limit, ±η")
    zero_line(residuals)
    for name, formula, look in (
        ("printed", printed, dots(BLACK, "x")),
        ("repaired", repaired, markers("specgd", marker="+", markersize=5)),
    ):
        look |= {"label": f"Simulated − {name}", "gid": f"{name} residual"}
        residuals.plot(steps, (simulated - formula) / step_size, **look)
    residuals.set(xlabel="Step t", ylabel="Residual / η")


CHECK = Check(
    name="two-cycle",
    title="Proposition 2: SpecGD cycles around the value at which the printed formula stops",
    caption="The witness's spectra and step size, with random U and V and a real SVD.",
    claims=(PRINTED.id, PROPOSITION_2.id, ERROR.id),
    paint=paint,
)
