"""What a tactic is given, and what it proposes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from certiform.verify.kernel.building import ZERO
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Method, Scope
from certiform.verify.prover.numbers.atoms import opaque_atoms

CLOSING, ORDINARY, SIMPLIFYING = 0, 1, 4
"""The weights of a move that leaves no subgoal, of most moves, and of one that loses nothing."""


@dataclass(frozen=True)
class Goal:
    """To show that `f op 0`, where `op` is ge, gt, eq or ne."""

    scope: Scope
    op: str
    f: Term

    @cached_property
    def formula(self) -> Term:
        return self.like(self.f)

    @property
    def is_inequality(self) -> bool:
        return self.op in ("ge", "gt")

    @property
    def is_algebraic(self) -> bool:
        """Whether exp, log, sums and the like occur in constants only."""
        return not any(atom.free for atom in opaque_atoms(self.f))

    def like(self, other: Term) -> Term:
        """The same comparison with zero, of another term."""
        return Term(self.op, other, ZERO)

    def by_cases(self, *cases: Term) -> Fact:
        return self.scope.by_cases(self.formula, dict.fromkeys(cases, Scope.prove))


class Move(NamedTuple):
    """One way to go on from a goal. Only `run` may call the kernel."""

    text: str
    run: Callable[[], Fact]
    weight: int = ORDINARY
    """How far its failure counts against the moves after it."""


Tactic = Callable[[Goal], Iterator[Move]]


class Tactics(NamedTuple):
    """Some tactics, in the order in which their moves are tried."""

    quick: Sequence[Tactic]
    """They settle a goal faster than samples can be drawn."""
    guided: Sequence[Tactic]
    """For a goal that holds at the samples."""
    unguided: Sequence[Tactic] = ()
    """For a goal that has no samples, because of a free sequence, a matrix or a "for all"."""
    convergence: Method | None = None
    """For the goal that a series converges, or that it does not."""
