"""Every claim, in reading order."""

from certiform.theory.claim import Claim
from certiform.theory.direction import (
    coordinates,
    crossover,
    generalisation,
    min_norm,
    orthogonal,
    random_data,
    sgd,
    toy,
)
from certiform.theory.specgd import (
    cycle,
    decoupling,
    early_phase,
    flow_balanced,
    flow_steps,
    gap_bounds,
    general,
    gradient_descent,
    lemma1,
    losses,
    ngd,
    optimizers,
    proposition2,
    sharp,
    sharp_minority,
    signgd,
    theorem3,
    theorem3_flow,
    window,
)

CLAIMS: tuple[Claim, ...] = (
    *lemma1.CLAIMS,
    *losses.CLAIMS,
    *decoupling.CLAIMS,
    *gradient_descent.CLAIMS,
    *proposition2.CLAIMS,
    *early_phase.CLAIMS,
    *window.CLAIMS,
    *theorem3.CLAIMS,
    *flow_steps.CLAIMS,
    *flow_balanced.CLAIMS,
    *theorem3_flow.CLAIMS,
    *optimizers.CLAIMS,
    *gap_bounds.CLAIMS,
    *general.CLAIMS,
    *sharp.CLAIMS,
    *sharp_minority.CLAIMS,
    *ngd.CLAIMS,
    *signgd.CLAIMS,
    *cycle.CLAIMS,
    *min_norm.CLAIMS,
    *toy.CLAIMS,
    *crossover.CLAIMS,
    *coordinates.CLAIMS,
    *sgd.CLAIMS,
    *orthogonal.CLAIMS,
    *generalisation.CLAIMS,
    *random_data.CLAIMS,
)

MISPRINTS = ("specgd.eq14.printed", "specgd.eq17.printed", "specgd.adam-is-signgd.printed")
"""The errata that are slips of notation. They may be faults of the text's extraction."""
