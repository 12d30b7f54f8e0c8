"""Claims and their proofs, as frozen data. A proof only proposes steps: the kernel checks them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from certiform.theory.notation import Expr, Formula
from certiform.verify.language.hints import Diagonal as Diagonal
from certiform.verify.language.hints import Reason as Reason
from certiform.verify.language.hints import Rewrite as Rewrite
from certiform.verify.language.hints import Rising as Rising
from certiform.verify.language.hints import Step as Step
from certiform.verify.language.hints import Summed as Summed
from certiform.verify.language.hints import TextbookFact as TextbookFact
from certiform.verify.language.hints import Use as Use


@dataclass(frozen=True)
class Citation:
    authors: str
    title: str
    place: str = ""
    original: bool = True
    """False for a result that builds on this place, and is not the paper's own."""

    def at(self, place: str) -> "Citation":
        return Citation(self.authors, self.title, place)

    def beyond(self, place: str) -> "Citation":
        return Citation(self.authors, self.title, place, original=False)

    def __str__(self) -> str:
        return f"{self.authors}, “{self.title}”, {self.place}"


@dataclass(frozen=True)
class Recursion:
    """Defines `head`, such as w(c, t): it is `first` at t = 0, and w(c, t + 1) is `step`."""

    head: Expr
    first: Expr
    step: Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim:
    """A statement and what is expected of it. Its verdict is computed, never declared."""

    id: str
    title: str
    citation: Citation
    recursions: tuple[Recursion, ...] = ()
    hypotheses: tuple[Formula, ...] = ()
    conclusion: Formula
    proof: tuple[Reason, ...] = ()
    point: Mapping[Expr, Any] = field(default_factory=dict)
    """Values that satisfy the hypotheses: an example, or the witness against a false claim.

    A function's value lists it at 1, 2, ...; a matrix's lists its rows.
    """
    expect: str = "proved"
    repair: str | None = None
    """For a false claim, the id of the nearest true one."""
    note: str = ""
