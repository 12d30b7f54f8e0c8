"""Reviews a paper, with its links side by side in workers."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from certiform.verify.checking.pool import side_by_side, team_size
from certiform.verify.checking.provers import Settings
from certiform.verify.checking.reviewing import memory
from certiform.verify.checking.workers import Worker, WorkerError
from certiform.verify.files import cache_folder
from certiform.verify.kernel.terms import MalformedError
from certiform.verify.review.consequences import Consequences
from certiform.verify.review.context.paper import read
from certiform.verify.review.entries import Entry
from certiform.verify.review.findings import Finding, Review
from certiform.verify.review.premises import Mended
from certiform.verify.review.sources import located
from certiform.verify.review.statuses import Statuses

SERVICE = "certiform.verify.checking.reviewing.service"
Progress = Callable[[int, int], None]
"""Is told how many of how many links are done."""


def review(
    path: Path, settings: Settings, main: str | None = None, progress: Progress | None = None
) -> Review:
    """After Ctrl-C it has what was done by then."""
    with located(path, main) as found, reviewers(settings) as team:
        paper = read(found.main, found.root)
        run = Run(Statuses(paper), team, settings, progress)
        links, is_whole = [each for each in paper.entries if each.link], False
        with suppress(KeyboardInterrupt):
            run.judge(links)
            is_whole = True
    findings = [*map(run.consequences.final, links)]
    return Review(found.main, findings, paper.warnings, found.is_unpacked, not is_whole)


@contextmanager
def reviewers(settings: Settings) -> Iterator[list[Worker]]:
    """They load while the paper is read."""
    team = [Worker(SERVICE) for _ in range(team_size(settings.jobs))]
    try:
        for worker in team:
            worker.start()
        yield team
    finally:
        for worker in team:
            worker.close()


class Run:
    def __init__(
        self,
        statuses: Statuses,
        team: Sequence[Worker],
        settings: Settings,
        progress: Progress | None = None,
    ) -> None:
        self._statuses, self._team, self._progress = statuses, team, progress
        self._seconds = settings.seconds
        self._folder = cache_folder() / "proofs" if settings.cache else None
        self._found: dict[Entry, Finding] = {}
        self.consequences = Consequences(statuses, self._found)
        self._lock = threading.Lock()

    def judge(self, entries: Iterable[Entry]) -> None:
        """Then a few again, beside the failures found, so that one slip is reported once."""
        claims = [*filter(self._statuses.is_claim, entries)]

        def first(worker: Worker, entry: Entry) -> None:
            self._found[entry] = self._judged(worker, entry, {})
            if self._progress:
                self._progress(len(self._found), len(claims))

        self._each(claims, first)

        def remark(worker: Worker, entry: Entry) -> None:
            self._found[entry] = self.consequences.of_remark(self._judged(worker, entry, {}))

        self._each(self.consequences.remarks(), remark)
        retries = self.consequences.retries()

        def second(worker: Worker, entry: Entry) -> None:
            again = self._judged(worker, entry, retries[entry])
            self._found[entry] = self.consequences.retried(again, retries[entry])

        self._each([*retries], second)

    def _each(self, entries: Sequence[Entry], work: Callable[[Worker, Entry], None]) -> None:
        with closing(side_by_side(self._team, entries, work)) as answers:
            for _ in answers:
                pass

    def _judged(self, worker: Worker, entry: Entry, mended: Mended) -> Finding:
        try:
            with self._lock:
                posed = self._statuses.premises.posed(entry, mended)
            judged = memory.judged(worker, posed.problem, self._seconds, self._folder)
        except (WorkerError, MalformedError, RecursionError) as error:
            if worker.closed:
                raise
            return self._statuses.unjudged(entry, str(error))
        with self._lock:
            return self._statuses.finding(entry, posed, judged)
