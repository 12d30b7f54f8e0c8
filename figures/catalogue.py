"""Every proof-check figure, in reading order."""

from certiform.figures.checks import (
    components,
    deep,
    flow,
    general_bounds,
    lemma1,
    min_norm,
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
    scaled.CHECK,
    deep.CHECK,
    min_norm.CHECK,
    toy.FACTORS,
    toy.PATHS,
    toy.LASTING,
    orthogonal.CHECK,
    random_data.CHECK,
)
