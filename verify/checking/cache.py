"""Certificates of earlier runs. Nothing in an entry is believed: the kernel replays it.

It is replayed against the claim's own statement, and only the claims that it declares. The outline
of steps that `explain` shows is stored under a checksum, and is not replayed. `undecided` and
`checked` are never stored. A claim is proved afresh when its statement, id, steps, lemmas or time
limit change (for a theorem, also a line of its proof), or certiform or z3 does.

A replay skips the search but not the algebra, since to store z3's answers would be to believe the
entry. So it gains least on written proofs. At most 16,000 entries are kept, and a full or read-only
folder is no error.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from certiform.verify.checking import shelves
from certiform.verify.checking.certificates.proofs import replay, written
from certiform.verify.checking.certificates.tables import Reader, Writer, typed
from certiform.verify.checking.tasks import Task
from certiform.verify.kernel.rules import Judgement, RefusedError
from certiform.verify.language.hints import digest
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import one_line
from certiform.verify.prover.decide import Attempt
from certiform.verify.prover.witnesses import explanation

_DAMAGE = RefusedError, LookupError, TypeError, ValueError, RecursionError


def recall(task: Task, lemmas: Mapping[str, Judgement]) -> Attempt | None:
    """The earlier attempt, if its certificate proves this very statement from these lemmas."""
    with suppress(*_DAMAGE):
        if (entry := shelves.stored(_path(task))) is None:
            return None
        table, detail = Reader(entry["terms"]), typed(entry["detail"], str)
        steps = tuple(
            ProvedStep(typed(text, str), table.term(formula), table.terms(assuming))
            for text, formula, assuming in entry["steps"]
        )
        # A sentence that starts like this cannot pass for a verdict or a witness.
        if detail[:4] not in ("", "the "):
            return None
        judgement = replay(entry["proof"], lemmas, task.seconds)
        if judgement.statement != task.statement:
            return None
        return Attempt(judgement=judgement, steps=steps, detail=detail)
    return None


def as_shown(attempt: Attempt) -> Attempt:
    """The same from the cache as from the prover: text on one line, and a witness's true values."""
    judgement, detail = attempt.judgement, attempt.detail
    if judgement:
        detail = explanation.failure(judgement) if judgement.verdict == "refuted" else detail
        detail = one_line(detail)
    steps = tuple(replace(step, text=one_line(step.text)) for step in attempt.steps)
    return replace(attempt, steps=steps, detail=detail)


def keep(task: Task, attempt: Attempt) -> None:
    """Store a decided claim, unless the folder is full or cannot be written."""
    if not (attempt.judgement and (path := _path(task))):
        return
    table = Writer()
    entry = {
        "proof": next(reversed(written(attempt.judgement).values())),
        "detail": "" if attempt.verdict == "refuted" else attempt.detail,
        "steps": [[s.text, table.term(s.formula), table.terms(s.assuming)] for s in attempt.steps],
        "terms": table.rows,
    }
    shelves.store(path, entry)


def _path(task: Task) -> Path | None:
    """Named by all that the prover is given, so that a run shows what a fresh one would."""
    if task.cache is None:
        return None
    table = Writer()
    point = [[name, table.value(value)] for name, value in task.point.items()]
    given = table.statement(task.statement), point, table.rows, [*task.lemmas.items()]
    return shelves.place(task.cache, [*given, digest((*task.hints, task.argument)), task.seconds])
