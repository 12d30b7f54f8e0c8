"""Judges a line once. A proof is kept under its goal, and is replayed, never believed.

What did not follow is kept under the whole problem, since another premise might settle it.
"""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from certiform.verify.checking import shelves
from certiform.verify.checking.certificates.tables import Reader, Writer, typed
from certiform.verify.checking.workers import TimeLimitError, Worker, WorkerError
from certiform.verify.kernel.terms import Term
from certiform.verify.review.problems import Judged, Problem, Suspicion

SPARE_SECONDS = 2.0
"""A worker is killed this long after a line's limit. Its first lines also load the methods."""


def judged(worker: Worker, problem: Problem, seconds: float, folder: Path | None) -> Judged:
    """Raises `WorkerError` if the worker fails, and then nothing is remembered."""
    premises = [(_key(x.formula), x.role, x.is_cited) for x in problem.premises]
    whole = [*map(_key, (problem.goal, problem.before, problem.after)), premises, seconds]
    unsettled, proved = (folder and shelves.place(folder, x) for x in (whole, _key(problem.goal)))
    with suppress(LookupError, TypeError, ValueError):
        if (entry := shelves.stored(unsettled)) is not None:
            return _read(entry, problem)
    limit = 1.5 * seconds + SPARE_SECONDS
    if proof := shelves.stored(proved):
        with suppress(WorkerError):
            if replayed := worker.ask((problem, seconds, proof, False), limit)[0]:
                return replayed  # type: ignore[no-any-return]
    try:
        found, proof = worker.ask((problem, seconds, None, bool(folder)), limit)
    except TimeLimitError:
        found, proof = Judged(timed_out=True), None
    if proved and found.used is not None:
        shelves.store(proved, proof)
    elif unsettled:
        shelves.store(unsettled, _written(found))
    return typed(found, Judged)


def _key(term: Term | None) -> str:
    return term.digest.hex() if term else ""


def _written(found: Judged) -> dict[str, Any]:
    table, suspicion = Writer(), None
    if found.suspicion:
        repaired = found.suspicion.repaired
        suspicion = asdict(replace(found.suspicion, repaired=None))
        suspicion |= {"repaired": repaired and table.term(repaired)}
        suspicion |= {"witness": [*found.suspicion.witness.items()]}
    fields = {name: getattr(found, name) for name in ("has_failed", "contradicting", "timed_out")}
    return {**fields, "suspicion": suspicion, "terms": table.rows}


def _read(entry: Any, problem: Problem) -> Judged:
    """No entry can make a line follow."""
    suspicion = None
    if fields := entry["suspicion"]:
        row = fields["repaired"]
        suspicion = Suspicion(
            {typed(name, str): typed(value, str) for name, value in fields["witness"]},
            typed(fields["failure"], str),
            None if row is None else Reader(entry["terms"]).term(row),
            typed(fields["repair"], str),
            float(fields["weight"]),
        )
    return Judged(
        suspicion=suspicion,
        has_failed=bool(entry["has_failed"]),
        contradicting=tuple(range(len(problem.premises))[at] for at in entry["contradicting"]),
        timed_out=bool(entry["timed_out"]),
    )
