"""What a tactic is given, and what it proposes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from certiform.verify.kernel.building import ZERO
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import opaque_atoms, operators, relation

CLOSING, ORDINARY, SIMPLIFYING, COMMITTING = 0, 1, 4, 100
"""The weights of a move that costs later moves nothing, of most moves, of one that loses nothing,
and of one after which no other is worth trying."""


@dataclass(frozen=True)
class Goal:
    """To show that `f op 0`, where `op` is ge, gt, eq or ne; or that the formula `f` "holds"."""

    scope: Scope
    op: str
    f: Term
    source: Term | None = None
    """The formula before it was put in normal form."""

    @classmethod
    def of(cls, scope: Scope, formula: Term) -> "Goal":
        op, f = relation(formula) or ("holds", formula)
        return cls(scope, op, f, formula)

    @cached_property
    def formula(self) -> Term:
        return self.like(self.f) if self.is_comparison else self.f

    @property
    def written(self) -> Term:
        """With its norms and inner products, which the normal form expands."""
        return self.source or self.formula

    @cached_property
    def operators(self) -> frozenset[str]:
        """Those of the goal and of what is known."""
        return self.scope.operators.union(operators(self.f), operators(self.written))

    @property
    def is_comparison(self) -> bool:
        return self.op != "holds"

    @property
    def is_inequality(self) -> bool:
        return self.op in ("ge", "gt")

    @property
    def is_algebraic(self) -> bool:
        """Whether exp, log, sums and the like occur in constants only."""
        return not any(atom.free for atom in opaque_atoms(self.f))

    @cached_property
    def has_samples(self) -> bool:
        """A free sequence, a matrix or a "for all", here or among the facts, leaves it none."""
        return self.is_comparison and self.scope.can_sample(self.f)

    @cached_property
    def holds_at_samples(self) -> bool:
        return self.has_samples and self.scope.suggests(self.formula)

    def like(self, other: Term) -> Term:
        """The same comparison with zero, of another term."""
        return Term(self.op, other, ZERO)

    def by_cases(self, *cases: Term) -> Fact:
        return self.scope.by_cases(self.formula, dict.fromkeys(cases, Scope.prove))


class Move(NamedTuple):
    """One way to go on from a goal. Only `run` may call the kernel."""

    text: str
    """Its line in the outline of a proof. A move with none is routine."""
    run: Callable[[], Fact]
    weight: int = ORDINARY
    """How far its failure counts against the moves after it."""
