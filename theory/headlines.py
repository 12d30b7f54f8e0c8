"""The papers' main results, in the words of a short answer. What became of each is computed."""

from certiform.theory.claim import Claim
from certiform.theory.direction import toy
from certiform.theory.specgd import assumption1, proposition2, theorem3

HEADLINES: dict[Claim, str] = {
    assumption1.EXISTS: "Lemma 1, that the data model's moments are jointly diagonalisable,",
    proposition2.PRINTED: "Proposition 2 as printed, where each of SpecGD's entries stops at σ/λ,",
    proposition2.PROPOSITION_2: "Proposition 2 repaired, where an entry that overshoots cycles "
    "around σ/λ,",
    theorem3.PRINTED: "Theorem 3's minority bound as printed, for the loss with its ½,",
    theorem3.MINORITY: "Theorem 3's minority bound without the ½, which the appendix drops,",
    theorem3.BALANCED: "Theorem 3's balanced bound",
    toy.GD: "The toy example for GD, with the factors 1 − ηκ and 1 − η a step,",
    toy.SGD: "The toy example for SGD, with the factors 1 − 2ηκ and 1 − 2η an epoch,",
}
"""Each is the subject of a sentence that its verdict ends."""
