"""What passes between the parent and a worker that proves."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from certiform.verify.checking.certificates.tables import Proof
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import Hint
from certiform.verify.language.outline import ProvedStep

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point
    from certiform.verify.review.theorems.arguments import Argument


@dataclass(frozen=True, kw_only=True)
class Task:
    statement: Statement
    hints: tuple[Hint[Term], ...]
    point: "Point"
    argument: "Argument | None" = None
    """For a paper's theorem, the proof that must be followed."""
    lemmas: Mapping[str, str] = field(default_factory=dict)
    """The checksum of the proof of each claim that may be used, by its id."""
    known: frozenset[str] = frozenset()
    """The checksums of the proofs that the parent has, which need not be sent back."""
    seconds: float
    cache: Path | None


@dataclass(frozen=True, kw_only=True)
class Report:
    """What a worker's kernel judged. It is no `Judgement`, so no proof can rest on it."""

    statement: Statement
    verdict: str
    point: "Point | None"
    uses: tuple[str, ...]
    textbook: tuple[str, ...]
    checksums: tuple[str, ...]
    """Of the proofs that this one uses, and its own last."""
    proofs: Mapping[str, Proof] = field(repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Answer:
    report: Report | None = None
    steps: tuple[ProvedStep, ...] = ()
    evidence: str = ""
    """The extent of the checks that passed, for a claim that has no judgement."""
    detail: str = ""
    """What fails at the witness; or what was tried, and which goal remains."""
    timed_out: bool = False
    """Whether it is undecided because time ran out, so that a higher limit might decide it."""
    crashed: bool = False
    """Whether it is undecided because a worker failed, so that another run might decide it."""
