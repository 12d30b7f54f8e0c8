"""A proof in a few lines, and what was tried where there is none."""

from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.numbers.atoms import has_vectors
from certiform.verify.prover.numbers.presentation import tidied

MAX_LINES = 10
MAX_CHARACTERS = 300


def outline(search: Backtracking, fact: Fact) -> tuple[ProvedStep, ...]:
    """The main steps, each after those that it rests on. A long proof keeps its last ones."""
    noted = dict.fromkeys(search.notes[each] for each in derivation(fact) if each in search.notes)
    lines = [ProvedStep(_short(s.text), _tidy(s.formula), s.assuming) for s in noted][-MAX_LINES:]
    accounts = search.blank.state.accounts
    lines = [*(line for each in derivation(fact) for line in accounts.get(each, ())), *lines]
    return tuple(lines or [ProvedStep("algebra", fact.formula)])


def remaining(search: Backtracking) -> str:
    """The methods that were tried, and the goal at which the likeliest ones stopped."""
    tried = ", ".join(["z3", *search.tried])
    if limit := search.blank.state.limit:
        return f"tried {tried}; {limit}, which is past the limit"
    if search.stuck is None:
        return f"tried {tried}"
    where = ", ".join(map(text, search.stuck.assuming))
    goal = _short(text(_tidy(search.stuck.formula))) + (f" where {_short(where)}" if where else "")
    return f"tried {tried}; this remains: {goal}"


def _tidy(formula: Term) -> Term:
    return tidied(formula) if has_vectors(formula) else formula


def _short(line: str) -> str:
    return line if len(line) <= MAX_CHARACTERS else line[: MAX_CHARACTERS - 3] + "..."
