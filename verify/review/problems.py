"""One line of a paper as the kernel's terms, and what may become of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from certiform.verify.kernel.terms import Term

SUSPECT_WEIGHT = 0.5
"""Below this a failure is more likely a hypothesis that was missed than a slip."""


class Premise(NamedTuple):
    formula: Term
    """No outcome is free in it. One that holds at every step is "for all k: if .. then .."."""
    role: Literal["kind", "assumption", "definition", "claim"]
    """A definition's left side is what it defines. A kind says what a name is, as that T counts."""
    is_cited: bool = False


@dataclass(frozen=True)
class Problem:
    goal: Term
    """A comparison, or an equation or order of matrices; `almost_surely` one, if it is random."""
    premises: tuple[Premise, ...]
    """The likeliest first."""
    before: Term | None = None
    after: Term | None = None
    """The links of its chain that share its left side, and its right side."""


@dataclass(frozen=True)
class Suspicion:
    witness: Mapping[str, str] = field(default_factory=dict)
    """Each term's value at a point where the premises hold and the line does not, as text."""
    failure: str = ""
    """What the line comes to there, such as "3/2 <= 1/2"."""
    repaired: Term | None = None
    """The goal after one small edit, which the kernel has derived."""
    repair: str = ""
    """That edit, as in "write 2*eta for eta"."""
    weight: float = 0.0
    """From 0 to 1: how likely it is a slip, and no hypothesis that was missed."""


@dataclass(frozen=True)
class Judged:
    used: tuple[int, ...] | None = None
    """If it follows: the places of the premises that its proof assumes."""
    granted: tuple[Term, ...] = ()
    suspicion: Suspicion | None = None
    has_failed: bool = False
    """Whether it fails at a point where its premises hold."""
    contradicting: tuple[int, ...] = ()
    """The premises that gave it only because they cannot hold together."""
    timed_out: bool = False
