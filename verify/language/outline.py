"""A proof as people read it."""

from dataclasses import dataclass

from certiform.verify.kernel.terms import Term


@dataclass(frozen=True)
class ProvedStep:
    """A line of a proof, for people. The kernel's derivation is the proof itself."""

    text: str
    formula: Term
    assuming: tuple[Term, ...] = ()
    """What is assumed at this point, beyond the claim's hypotheses."""
