"""A theorem's proof as a worker gets it: each line that it may rest on, with its premises."""

from dataclasses import dataclass

from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import Premise, Problem


@dataclass(frozen=True)
class Link:
    line: str
    """Such as "line 43"."""
    problem: Problem | None = None
    flaw: str = ""
    """Why it has no problem, as the rest of a sentence about its line."""
    sources: tuple[tuple[int, ...], ...] = ()
    """For each premise, the links that state it. A given has none."""
    needs: tuple[int, ...] = ()
    """For a conclusion: the links of its proof and the results that this cites, in order."""
    cases: tuple[tuple[Premise, ...], ...] = ((),)
    """Further premises, of which it may have one set. A proof's lines serve each conclusion."""


@dataclass(frozen=True)
class Argument:
    links: tuple[Link, ...]
    """The theorem's conclusions come first."""
    conditions: tuple[Term, ...]
    """Those under which each conclusion is stated."""
    omitted: tuple[str, ...]
    """A sentence for each hypothesis that the statement leaves out."""
    may_refute: bool
    """Whether the statement has all that the paper supposes of its names."""
