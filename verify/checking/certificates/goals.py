"""Everything that z3 was believed about in a proof, as SMT-LIB text for another solver."""

from typing import TypedDict

from certiform.verify.kernel.obligations import arithmetic_query, satisfiability_query
from certiform.verify.kernel.rules import Judgement
from certiform.verify.kernel.smtlib import Query, Reading
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.derivation import derivation

_LOGICS: dict[Reading, str] = {"linear": "QF_LIRA", "real": "QF_NRA", "full": "QF_NIRA"}


class Goal(TypedDict):
    about: str
    answer: str
    """What z3 said: `unsat` of a step's negation, or `sat` of the hypotheses."""
    scripts: list[str]
    """Readings that only lose knowledge, and the full one last."""


def goals(judgement: Judgement) -> list[Goal]:
    """A step that only repeats its premises asks nothing of a solver, and is no goal."""
    found = []
    for fact in derivation(judgement.fact, judgement.point_fact):
        if fact.rule == "arithmetic":
            goal, *premises = fact.arguments
            query = arithmetic_query(goal, *([each.formula for each in part] for part in premises))
            if query is not None:
                found.append(Goal(about=text(goal)[:200], answer="unsat", scripts=_scripts(query)))
    if judgement.verdict == "proved" and judgement.point is None:
        scripts = _scripts(satisfiability_query(judgement.statement))[-1:]
        found.append(Goal(about="the hypotheses can hold", answer="sat", scripts=scripts))
    return found


def _scripts(query: Query) -> list[str]:
    count = 1 if query.is_linear else 2 if query.is_real else 3
    return [f"(set-logic {_LOGICS[each]})\n{query.text(each)}" for each in list(_LOGICS)[:count]]
