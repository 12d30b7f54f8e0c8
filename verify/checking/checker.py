"""The one way from claims to results. Each claim has a hard limit on the prover's CPU time."""

import threading
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import TYPE_CHECKING

from certiform.verify.checking.certificates.tables import Proof
from certiform.verify.checking.pool import side_by_side, team_size
from certiform.verify.checking.provers import Prover, Settings, provers
from certiform.verify.checking.readback.reading import faithful, read_back
from certiform.verify.checking.results import Result
from certiform.verify.checking.tasks import Answer, Task
from certiform.verify.checking.workers import TimeLimitError, WorkerError
from certiform.verify.errors import InputError
from certiform.verify.files import cache_folder
from certiform.verify.language.claims import Claim, Decided
from certiform.verify.language.origin import Origin
from certiform.verify.language.printing.text import one_line

if TYPE_CHECKING:
    from certiform.verify.language.tex.source.document import Document
    from certiform.verify.review.theorems.claims import Theorems

_TRIALS = threading.Lock()
"""They run in this process, whose precision for ball arithmetic all threads share."""


def claims_in(file: Path | None) -> Sequence[Claim]:
    """Those of a claims file or a .tex file or, with none, of the catalogue."""
    if file is None:
        from certiform.verify.checking.catalogue import select

        return select()
    from certiform.verify.language.files import claims_file, paper

    if paper.is_paper(file):
        return paper.read(file, published, _theorems)
    return claims_file.read(file, published)


def _theorems(document: "Document") -> "Theorems":
    from certiform.verify.review.theorems.claims import Theorems

    return Theorems(document, lambda statement: read_back(statement).problem)


def published() -> Mapping[str, Claim]:
    from certiform.verify.checking.catalogue import CATALOGUE

    return CATALOGUE


class Checker:
    """Decides each claim once, after the claims that it uses."""

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._results: dict[Claim, Result] = {}
        self._replay_seconds: dict[str, float] = {}
        """For each proof, what it took: replaying it takes no longer."""

    def result(self, claim: Claim) -> Result:
        (result,) = self.results([claim])
        return result

    def results(self, claims: Sequence[Claim]) -> Generator[Result, None, None]:
        """In order, as they come. A mistake in a claim is an `InputError` before any is tried."""
        uses = self._undecided(claims)
        tasks = {claim: self._task(claim) for claim in uses}
        families, owners = _families(uses), dict[Claim, Prover]()

        def choose(prover: Prover, waiting: Sequence[Claim]) -> Claim | None:
            """Claims that share lemmas stay with one worker, until another has nothing else."""
            costs = {}
            for claim in (each for each in waiting if self._results.keys() >= uses[each]):
                missing = _proofs(self._lemmas(claim)).keys() - prover.held
                is_foreign = owners.get(families[claim], prover) is not prover
                costs[claim] = is_foreign, sum(self._replay_seconds.get(x, 0) for x in missing)
                if not (is_foreign or missing):
                    break
            if chosen := min(costs, key=costs.__getitem__, default=None):
                owners.setdefault(families[chosen], prover)
            return chosen

        def work(prover: Prover, claim: Claim) -> None:
            result = self._decided(prover, claim, tasks[claim])
            if not prover.closed:
                self._results[claim] = result

        with (
            provers(min(team_size(self._settings.jobs), len(tasks))) as team,
            closing(side_by_side(team, list(tasks), work, choose)) as progress,
        ):
            for claim in claims:
                while claim not in self._results:
                    next(progress)
                yield self._results[claim]
            list(progress)  # A worker that has not yet reported would be taken for a busy one.

    def finished(self, claims: Sequence[Claim]) -> list[Result]:
        """What there is of their results, after an interruption."""
        return [self._results[claim] for claim in claims if claim in self._results]

    def _undecided(self, claims: Sequence[Claim]) -> dict[Claim, set[Claim]]:
        """The claims and all that they need, each with the claims that it uses."""
        uses: dict[Claim, set[Claim]] = {}
        waiting = list(reversed(claims))
        while waiting:
            if (claim := waiting.pop()) not in uses and claim not in self._results:
                lemmas = [each for each in claim.lemmas if isinstance(each, Claim)]
                uses[claim] = set(lemmas)
                waiting += reversed(lemmas)
        try:
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            raise InputError(f"The use of {error.args[1][0].id} is circular.") from None
        return uses

    def _task(self, claim: Claim) -> Task:
        return Task(
            statement=claim.statement,
            hints=claim.hints,
            point=claim.example,
            argument=claim._argument,
            seconds=self._settings.seconds,
            cache=cache_folder() / "proofs" if self._settings.cache else None,
        )

    def _lemmas(self, claim: Claim) -> list[Decided]:
        return [self._results[each] if isinstance(each, Claim) else each for each in claim.lemmas]

    def _decided(self, prover: Prover, claim: Claim, task: Task) -> Result:
        lemmas = self._lemmas(claim)
        proofs = _proofs(lemmas)
        task = replace(task, lemmas=_by_id(lemmas), known=frozenset(proofs))
        start = time.perf_counter()
        try:
            if (answer := _without_prover(claim)) is None:
                prover.restore(proofs)
                start = time.perf_counter()
                answer = _ask(prover, task, proofs)
        except WorkerError as error:
            is_late = isinstance(error, TimeLimitError)
            answer = Answer(detail=str(error), timed_out=is_late, crashed=not is_late)
        seconds = time.perf_counter() - start
        if report := answer.report:
            prover.held.add(report.checksums[-1])
            self._replay_seconds[report.checksums[-1]] = seconds
            proofs |= report.proofs
            report = replace(report, proofs={key: proofs[key] for key in report.checksums})
        result = Result(
            **{**vars(answer), "report": report},
            statement=task.statement,
            expected=claim.expect,
            seconds=seconds,
            title=one_line(claim.title),
            citation=claim.citation,
            note=claim.note,
            repair=claim.repair,
            origin=_origin(claim),
        )
        return self._with_reasons(result, lemmas) if result.verdict == "undecided" else result

    def _with_reasons(self, result: Result, lemmas: Sequence[Decided]) -> Result:
        lost = [each for each in lemmas if each.verdict != "proved"]
        lines = [result.detail, *(f"it cannot use {x.id}, which is {x.verdict}" for x in lost)]
        if timed_out := result.timed_out or any(each.timed_out for each in lost):
            limit = f"{self._settings.seconds:g} s with {self._settings.timeout_setting}"
            lines.append(f"it ran out of time: raise the time limit of {limit}")
        crashed = any(isinstance(each, Result) and each.crashed for each in (result, *lost))
        detail = "\n".join(filter(None, lines))
        return replace(result, detail=detail, timed_out=timed_out, crashed=crashed)


def _ask(prover: Prover, task: Task, proofs: Mapping[str, Proof]) -> Answer:
    """The cache has a time limit of its own, so that a bad entry takes none from the prover."""
    answer: Answer | None = None
    if task.cache:
        with suppress(WorkerError):
            answer = prover.ask(("recall", task), task.seconds)
        prover.restore(proofs)
    try:
        return answer or prover.ask(("decide", task), task.seconds)
    except TimeLimitError:
        if task.argument is None:
            raise
    prover.wait()  # A theorem's first gap is still worth telling.
    followed: Answer = prover.ask(("follow", task), task.seconds)
    return followed


def _without_prover(claim: Claim) -> Answer | None:
    if claim.origin and claim.origin.problem:
        return Answer(detail=claim.origin.problem)
    if problem := read_back(claim.statement).problem:
        return Answer(detail=problem)
    if claim.citation is None:
        return None
    from certiform.verify.checking.catalogue import evidence

    with _TRIALS:
        return evidence(claim.statement)


def _origin(claim: Claim) -> Origin | None:
    origin = claim.origin
    if origin and origin.read_as and not origin.problem:
        return faithful(origin, read_back(claim.statement).shown, claim.statement)
    return origin


def _proofs(lemmas: Sequence[Decided]) -> dict[str, Proof]:
    proved = (each for each in lemmas if each.verdict == "proved")
    return {key: proof for each in proved for key, proof in each.proofs.items()}


def _by_id(lemmas: Sequence[Decided]) -> dict[str, str]:
    """The checksums of those that are proved. In Python, several may have one id."""
    checksums: dict[str, str] = {}
    for position, each in enumerate(lemmas):
        if each.verdict == "proved":
            name = f"{each.id}\n{position}" if each.id in checksums else each.id
            checksums[name] = [*each.proofs][-1]
    return checksums


def _families(uses: Mapping[Claim, set[Claim]]) -> dict[Claim, Claim]:
    """For each claim, one that stands for all the claims that are linked to it by use."""
    members: dict[Claim, list[Claim]] = {}
    for claim, lemmas in uses.items():
        family = members.setdefault(claim, [claim])
        for lemma in lemmas:
            if (other := members.setdefault(lemma, [lemma])) is not family:
                other += family
                members.update(dict.fromkeys(family, other))
                family = other
    return {claim: family[0] for claim, family in members.items()}
