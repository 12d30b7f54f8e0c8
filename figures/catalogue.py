"""Every proof-check figure, in reading order.

To add one, make a `Check` in `figures/checks/`, with the ids of the claims that it illustrates, and
list it here. Give each series a `gid`, by which `tests/figures/test_checks.py` reads its data back.
Then redraw the gallery with `python benchmarks/figures_and_report.py --gallery`.
"""

from certiform.figures.checks import (
    components,
    deep,
    flow,
    general_bounds,
    groups,
    lemma1,
    min_norm,
    newton_schulz,
    orthogonal,
    random_data,
    region,
    scaled,
    sharp,
    signgd,
    stability,
    theorem3,
    toy,
    two_cycle,
)
from certiform.figures.checks.check import Check

CHECKS: tuple[Check, ...] = (
    lemma1.CHECK,
    components.CHECK,
    flow.CHECK,
    two_cycle.CHECK,
    region.CHECK,
    theorem3.MINORITY,
    theorem3.BALANCED,
    general_bounds.CHECK,
    sharp.CHECK,
    signgd.CHECK,
    stability.CHECK,
    newton_schulz.CHECK,
    scaled.CHECK,
    deep.CHECK,
    groups.CHECK,
    min_norm.CHECK,
    toy.FACTORS,
    toy.PATHS,
    toy.LASTING,
    orthogonal.CHECK,
    random_data.CHECK,
)
