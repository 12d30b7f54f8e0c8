"""The tactics that a search may use: when each applies, in which order, and how it has fared."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from inspect import cleandoc
from typing import NamedTuple, cast

from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Technique
from certiform.verify.prover.engine.timing import off_the_clock

PACKAGE = "certiform.verify.prover.tactics"
MAX_TECHNIQUES = 4
"""How many techniques may be used inside one another. Each multiplies the subgoals."""


class Nesting(NamedTuple):
    """For a tactic whose subgoals look like its goal, so that no sample would end the search."""

    technique: Technique
    inside: tuple[Technique, ...] = ()
    """The techniques whose subgoals it takes from the first round on."""
    seconds: float = 3.0
    """The most that a move may take in the first round."""

    def first_round(self, path: tuple[Technique, ...]) -> int | None:
        """It waits a round inside one other technique, and is never used inside two."""
        others = [each for each in path if each not in self.inside]
        is_barred = self.technique in others or Technique.ABSTRACTION in path
        return None if is_barred or len(others) > 1 or len(path) >= MAX_TECHNIQUES else len(others)


@dataclass(frozen=True)
class Tactic:
    rank: int
    """Tactics are tried from the lowest rank up, and those of one rank in the table's order."""
    name: str
    """Its function, below `tactics/`. The module is loaded when the tactic is first triggered."""
    label: str
    """What a user is told was tried."""
    applies: Callable[[Goal], bool]
    triggers: tuple[str, ...]
    """The goal or a known fact must have one of these `operators`. With none, any goal will do."""
    needed_by: str
    """The id of a claim in `benchmarks/claims/` that stays undecided without this tactic."""
    nesting: Nesting | None = None

    @cached_property
    def moves(self) -> Callable[[Goal], Iterator[Move]]:
        module, _, function = self.name.rpartition(".")
        with off_the_clock():
            loaded = import_module(f"{PACKAGE}.{module}")
        return cast("Callable[[Goal], Iterator[Move]]", getattr(loaded, function))

    @property
    def description(self) -> str:
        """Its method, and a goal before and after: the docstring of its function."""
        return cleandoc(self.moves.__doc__ or "")


class Registry:
    def __init__(self, tactics: Iterable[Tactic]) -> None:
        self.tactics = sorted(tactics, key=lambda tactic: tactic.rank)
        self.attempts: Counter[str] = Counter()
        """By name, how many moves of each tactic this process has run."""
        self.successes: Counter[str] = Counter()
        """How many of those proved their goal."""

    def only(self, keeps: Callable[[Tactic], bool]) -> "Registry":
        return Registry(filter(keeps, self.tactics))

    def triggered(self, goal: Goal) -> Iterator[Tactic]:
        """Lazily, since telling whether a later tactic applies may take samples."""
        for tactic in self.tactics:
            is_triggered = not tactic.triggers or not goal.operators.isdisjoint(tactic.triggers)
            if is_triggered and tactic.applies(goal):
                yield tactic
