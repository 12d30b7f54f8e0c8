"""Lemma 1's spectra against those of sampled moments."""

import numpy as np
from matplotlib.axes import Axes

from certiform.figures.checks.check import Check, dots
from certiform.figures.checks.instances import rotated_model
from certiform.figures.style import BLACK, GREY
from certiform.theory.specgd.lemma1 import LEMMA_1, POPULATION_MOMENTS, eigenvalue
from certiform.theory.specgd.model import c, k, sigma, v
from certiform.verify.agreement.formulas import numeric
from certiform.verify.dynamics.sampling import draw

PRIORS = (0.1, 0.4, 0.05, 0.25, 0.2)
NOISE = 0.15
COUNTS = np.array([100, 300, 1_000, 3_000, 10_000, 30_000, 100_000])


def paint(spectra: Axes, errors: Axes) -> None:
    model, generator = rotated_model(PRIORS, NOISE), np.random.default_rng(0)
    dim, classes = model.means.shape
    singular_values = np.sort(PRIORS)[::-1]
    padded = np.pad(singular_values, (0, dim - classes))
    eigenvalues = numeric(eigenvalue, sigma(c), c, k, v)(padded, range(1, dim + 1), classes, NOISE)
    samples = [draw(model, count, generator) for count in COUNTS]
    views = (
        ("second", "E[xxᵀ]", BLACK, "o", eigenvalues, [x.second_moment() for x in samples]),
        ("cross", "E[yxᵀ]", GREY, "s", singular_values, [x.cross_moment() for x in samples]),
    )
    for name, label, color, marker, exact, moments in views:
        sampled = np.linalg.svdvals([moment.value for moment in moments])
        places, look = np.arange(1, len(exact) + 1), dots(color, marker)
        spectra.plot(places, exact, color=color, label=f"{label}, Lemma 1", gid=f"{name} formula")
        spectra.plot(places, sampled[-1], **look, label=f"{label}, sampled", gid=f"{name} sampled")
        errors.plot(COUNTS, np.abs(sampled - exact).max(axis=1), **look, gid=f"{name} residual")
    errors.plot(COUNTS, COUNTS**-0.5, ":", color=BLACK, label="1/√n")
    spectra.set(xlabel="Index c", ylabel="Singular value", ylim=(0, None))
    errors.set(xlabel="Samples n", ylabel="Largest residual", xscale="log", yscale="log")


CHECK = Check(
    name="lemma1",
    title="Lemma 1: sampled moments have the stated spectra",
    caption=f"Unsorted priors, random orthonormal means and noise variance {NOISE}. Above, "
    f"{COUNTS[-1]:,} samples. Below, the largest error in a singular value falls like 1/√n.",
    claims=(LEMMA_1.id, POPULATION_MOMENTS.id),
    paint=paint,
    heights=(1.7, 1.3),
)
