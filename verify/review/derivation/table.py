"""The methods that `derive` tries on a goal, and the sources of facts about its terms."""

from collections.abc import Callable
from typing import NamedTuple

from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.review.derivation import compound, ground
from certiform.verify.review.derivation.means import methods as means
from certiform.verify.review.derivation.scopes import Source
from certiform.verify.review.derivation.sums import methods as sums
from certiform.verify.review.derivation.sums import standard


class Method(NamedTuple):
    prove: Callable[[Scope, Term], Fact | None]
    """It may also fail by raising `RefusedError`."""
    triggers: tuple[str, ...] = ()
    """Operators, of which the goal must have one, if there are any."""
    share: float = 0.6
    """Of the time that is left."""


SOURCES: tuple[Source, ...] = (Source(standard.facts, ("sum",)),)

METHODS: tuple[Method, ...] = (
    Method(means.at_a_typical_outcome, ("almost_surely",), 1),
    Method(means.through_sums, ("sum", "matrix_sum"), 0.8),
    Method(sums.with_ranges, (*FOLDS, "power", "matrix_power", "exp"), 0.8),
    Method(means.by_laws_of_means, share=0.8),
    Method(ground.from_premises),
    Method(compound.by_cases, ("abs", "min", "max")),
    Method(compound.by_extremum, ("inf", "sup")),
    Method(sums.behind_names, share=0.8),
    Method(compound.by_the_prover, ("psd", "pd", "eig", "sv", "inverse", "trace", "derivative")),
)
"""In the order in which they are tried."""
