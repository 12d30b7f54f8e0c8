"""What runs in a worker that reviews: a line is judged, or its remembered proof replayed."""

from contextlib import suppress
from typing import Any

from certiform.verify.checking.certificates.proofs import replayed_steps, written_steps
from certiform.verify.checking.certificates.tables import Proof, Reader, Writer, typed
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.review.judging import accepted, judge
from certiform.verify.review.problems import Judged, Problem


def handle(request: tuple[Problem, float, Any, bool]) -> tuple[Judged | None, Proof | None]:
    """With a proof, only that is tried. Otherwise the one that is found is returned, if wanted."""
    problem, seconds, proof, is_wanted = request
    if proof is not None:
        return _replayed(problem, seconds, proof), None
    judged, fact = judge(problem, seconds)
    return judged, _written(fact) if fact and is_wanted else None


def _replayed(problem: Problem, seconds: float, proof: Any) -> Judged | None:
    with suppress(RefusedError, LookupError, TypeError, ValueError, RecursionError):
        facts = replayed_steps(Reader(proof["terms"]), typed(proof["steps"], list), {}, seconds)
        judged = accepted(problem, facts[-1], seconds)
        return judged if judged and judged.used is not None else None
    return None


def _written(fact: Fact) -> Proof:
    table = Writer()
    steps, _ = written_steps(table, [fact], lambda lemma: lemma.statement.id)
    return {"terms": table.rows, "steps": steps}
