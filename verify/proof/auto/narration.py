"""A proof in a few lines, and what was tried where there is none."""

from verify.proof.auto.prover import Prover
from verify.proof.derivation import derivation
from verify.proof.kernel import Fact
from verify.proof.printing import text
from verify.proof.results import ProvedStep

MAX_LINES = 10
MAX_CHARACTERS = 300


def outline(prover: Prover, fact: Fact, told: list[ProvedStep]) -> tuple[ProvedStep, ...]:
    """The main steps, each after those that it rests on. A long proof keeps its last ones."""
    noted = dict.fromkeys(prover.notes[each] for each in derivation(fact) if each in prover.notes)
    lines = [ProvedStep(_short(s.text), s.formula, s.assuming) for s in noted][-MAX_LINES:]
    return (*told, *(lines or [ProvedStep("algebra", fact.formula)]))


def remaining(prover: Prover) -> str:
    """The methods that were tried, and the goal at which the likeliest ones stopped."""
    tried = ", ".join(["z3", *prover.tried])
    if prover.stuck is None:
        return f"tried {tried}"
    where = ", ".join(map(text, prover.stuck.assuming))
    goal = _short(text(prover.stuck.formula)) + (f" where {_short(where)}" if where else "")
    return f"tried {tried}; this remains: {goal}"


def _short(line: str) -> str:
    return line if len(line) <= MAX_CHARACTERS else line[: MAX_CHARACTERS - 3] + "..."
