"""Certificates of earlier runs. Nothing in an entry is believed: the kernel replays it."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path

import z3

from certiform.verify.checking.certificates.proofs import replay, written
from certiform.verify.checking.certificates.tables import Reader, Writer, checksum, typed
from certiform.verify.checking.tasks import Task
from certiform.verify.errors import InputError
from certiform.verify.files import write_text
from certiform.verify.kernel.rules import Judgement, RefusedError
from certiform.verify.language.hints import digest
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import one_line
from certiform.verify.prover.decide import Attempt
from certiform.verify.prover.witnesses import explanation

SHELF_BYTES = 16_000_000
SHELF_ENTRIES = 1_000
"""The entries are spread over 16 folders, so that keeping to the limits takes a look at one."""
_OURS = re.compile(r"[0-9a-f]{64}\.json|\.[0-9a-f]{64}\.json\.\w+\.partial")
_DAMAGE = OSError, RefusedError, LookupError, TypeError, ValueError, RecursionError


def recall(task: Task, lemmas: Mapping[str, Judgement]) -> Attempt | None:
    """The earlier attempt, if its certificate proves this very statement from these lemmas."""
    path = _path(task)
    with suppress(*_DAMAGE):
        if not (path and path.is_file() and path.stat().st_size <= SHELF_BYTES):
            return None
        stored, entry = json.loads(path.read_bytes())
        table, detail = Reader(entry["terms"]), typed(entry["detail"], str)
        steps = tuple(
            ProvedStep(typed(text, str), table.term(formula), table.terms(assuming))
            for text, formula, assuming in entry["steps"]
        )
        # A sentence that starts like this cannot pass for a verdict or a witness.
        if stored != checksum([path.name, entry]) or detail[:4] not in ("", "the "):
            return None
        judgement = replay(entry["proof"], lemmas, task.seconds)
        if judgement.statement != task.statement:
            return None
        with suppress(OSError):
            path.touch()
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
    with suppress(OSError, InputError):
        write_text(path, json.dumps([checksum([path.name, entry]), entry], separators=(",", ":")))
        _trim(path.parent)


def _trim(shelf: Path) -> None:
    """Keep the entries that were used last. Files with other names are not ours."""
    files = [(each.stat(), each) for each in os.scandir(shelf) if _OURS.fullmatch(each.name)]
    size = 0
    for count, (stat, file) in enumerate(sorted(files, key=lambda pair: -pair[0].st_mtime_ns), 1):
        size += stat.st_size
        if count > SHELF_ENTRIES or size > SHELF_BYTES:
            Path(file).unlink(missing_ok=True)


def _path(task: Task) -> Path | None:
    """Named by all that the prover is given, so that a run shows what a fresh one would."""
    if task.cache is None:
        return None
    table = Writer()
    point = [[name, table.value(value)] for name, value in task.point.items()]
    given = table.statement(task.statement), point, table.rows, [*task.lemmas.items()]
    key = checksum([_version(), *given, digest(task.hints), task.seconds])
    return task.cache / key[0] / f"{key}.json"


@cache
def _version() -> str:
    """Of the code that finds a proof."""
    root, folders = Path(__file__).parents[1], ("kernel", "language", "prover", "checking")
    files = sorted(file for folder in folders for file in (root / folder).rglob("*.py"))
    return f"{z3.get_version_string()} {sha256(b''.join(map(Path.read_bytes, files))).hexdigest()}"
