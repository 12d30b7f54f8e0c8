"""Claims and their proofs, as frozen data. A proof only proposes steps: the kernel checks them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from certiform.theory.notation import Expr, Formula

Reason = Any
"""A `Step`, `Claim`, `TextbookFact`, `Use`, `Rewrite`, `Summed`, `Diagonal` or `Rising`; or a
formula, which must follow from the hypotheses."""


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
class TextbookFact:
    """Cites a fact that the kernel takes on trust. Only the name counts: the kernel states it."""

    name: str
    text: str = ""
    formula: Formula = None


@dataclass(frozen=True)
class Recursion:
    """Defines `head`, such as w(c, t): it is `first` at t = 0, and w(c, t + 1) is `step`."""

    head: Expr
    first: Expr
    step: Expr


@dataclass(frozen=True, eq=False)
class Step:
    """A formula, and the reasons for it.

    It is proved where it is used, so it may rely on what is assumed there: the range of an index,
    or an induction hypothesis.
    """

    text: str
    formula: Formula
    by: tuple[Reason, ...] = ()
    _: KW_ONLY
    induction: bool = False
    """Prove `always(t, ...)` by induction. The reasons serve the step, and `base` the base."""
    base: tuple[Reason, ...] = ()
    general: bool = False
    """Prove it from no hypotheses, so that `Use` may put anything in for its variables."""


@dataclass(frozen=True, eq=False)
class Use:
    """An instance of a claim, a textbook fact or a general step, or a case of a "for all".

    The hypotheses of the instance must follow from the reasons listed before it.
    """

    source: Reason
    where: Mapping[Expr, Expr]


@dataclass(frozen=True, eq=False)
class Rewrite:
    """Rewrite with these equations, left to right. Matrix equations always rewrite."""

    source: Reason


@dataclass(frozen=True, eq=False)
class Summed:
    """The sum of `each(span, a <= b)`, or of `each(span, eq(a, b))`, over its span."""

    source: Reason


@dataclass(frozen=True, eq=False)
class Diagonal:
    """`each((i, 1, k), eq(a, b))` as an equation of diagonal matrices with k rows."""

    source: Reason
    columns: Expr = None


@dataclass(frozen=True, eq=False)
class Rising:
    """f(low) <= f(high), because the derivative of f in x is not negative between them."""

    f: Expr
    x: Expr
    low: Expr
    high: Expr
    by: tuple[Reason, ...] = ()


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
