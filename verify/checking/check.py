"""Verdicts for a user's claims, each under a hard limit on the prover's CPU time."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from certiform.verify.checking.certificates.tables import Writer
from certiform.verify.checking.prover import PROVER, SECONDS, TIMEOUT_FLAG, Prover, checked_seconds
from certiform.verify.checking.workers import TimeLimitError, WorkerError
from certiform.verify.errors import InputError
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.claims import Claim
from certiform.verify.language.claims_file import read
from certiform.verify.language.names import suggestion

if TYPE_CHECKING:
    from certiform.verify.checking.reported import Reported
    from certiform.verify.checking.results import Result

SEARCH_SHARE = 0.9
"""The search is asked to stop this early, so that it can still say what it tried."""


def check_file(path: Path | str, seconds: float = SECONDS) -> "list[Result]":
    """A result for each claim of a file, in order. A mistake in the file is an `InputError`."""
    return list(Paper(read(path), seconds))


class Paper:
    """Claims that may use earlier ones. Each is decided once, when it is first needed."""

    def __init__(
        self,
        claims: Sequence[Claim],
        seconds: float = SECONDS,
        prover: Prover = PROVER,
        setting: str = TIMEOUT_FLAG,
    ) -> None:
        self.claims = {claim.id: claim for claim in claims}
        self._seconds, self._prover = checked_seconds(seconds), prover
        self._setting = setting
        self._results: dict[str, Reported] = {}

    def __iter__(self) -> "Iterator[Reported]":
        return map(self.result, self.claims)

    def result(self, claim_id: str) -> "Reported":
        if claim_id not in self.claims:
            guess = suggestion(claim_id, self.claims)
            raise InputError(f"No claim in the file has the id {claim_id[:80]!r}.{guess}")
        needed = {claim_id}
        for claim in reversed(self.claims.values()):
            if claim.id in needed and claim.id not in self._results:
                needed.update(each.statement.id for each in claim.lemmas)
        for claim in self.claims.values():
            if claim.id in needed and claim.id not in self._results:
                used = [self._results[each.statement.id] for each in claim.lemmas]
                self._results[claim.id] = check_claim(
                    claim, used, self._seconds, self._prover, self._setting
                )
        return self._results[claim_id]


def check_claim(
    claim: Claim,
    used: "Sequence[Reported]",
    seconds: float,
    prover: Prover = PROVER,
    setting: str = TIMEOUT_FLAG,
) -> "Reported":
    """Of the claims that it uses, only the proved ones are given to the prover.

    `setting` is how the user raises the limit, for a claim that runs out of time.
    """
    with prover.lock:
        prover.worker.start()
        from certiform.verify.checking.reported import Reported

        lemmas = [each.proofs for each in used if each.verdict == "proved"]
        start = time.perf_counter()
        try:
            prover.restore({key: proof for proofs in lemmas for key, proof in proofs.items()})
            prover.worker.wait()
            start = time.perf_counter()
            reply = prover.worker.ask(_request(claim, lemmas, seconds), seconds)
            result = Reported.of(claim.statement, reply)
        except TimeLimitError as error:
            result = Reported(statement=claim.statement, detail=str(error), timed_out=True)
        except WorkerError as error:
            result = Reported(statement=claim.statement, detail=str(error))
        except MalformedError as error:
            result = Reported(statement=claim.statement, detail=f"in its proof, {error}")
    lines = [result.detail]
    if result.verdict == "undecided":
        lost = (each for each in used if each.verdict != "proved")
        lines += [f"it cannot use {each.id}, which is {each.verdict}" for each in lost]
    if result.timed_out:
        lines.append(f"it ran out of time: raise the time limit of {seconds:g} s with {setting}")
    return replace(
        result,
        seconds=time.perf_counter() - start,
        detail="\n".join(filter(None, lines)),
        expected=claim.expect,
        title=claim.title,
        note=claim.note,
        repair=claim.repair,
        warnings=claim.reading.warnings,
    )


def _request(claim: Claim, lemmas: Sequence[Mapping[str, object]], seconds: float) -> object:
    table = Writer()
    return {
        "task": "decide",
        "statement": table.statement(claim.statement),
        "steps": table.terms(claim.reading.steps),
        "terms": table.rows,
        "lemmas": [list(proofs)[-1] for proofs in lemmas],
        "seconds": SEARCH_SHARE * seconds,
    }
