"""The mutation run: which mutants there are, running them in parallel, and the summary."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from functools import cache
from hashlib import sha256
from itertools import chain, groupby

from certiform.theory.claim import Claim
from certiform.verify.checking.catalogue import find, select
from certiform.verify.checking.pool import side_by_side, team_size
from certiform.verify.checking.provers import SECONDS
from certiform.verify.checking.workers import Worker, WorkerError
from certiform.verify.errors import InputError
from certiform.verify.mutation.alterations import KINDS, Alteration, alterations
from certiform.verify.mutation.faults import Fault, faults
from certiform.verify.mutation.mutants import OUTCOMES, Mutant, judge

PER_KIND = 1
"""How many changes of each kind a claim gets; twice as many if they are to a closed form."""
CLAIM_SECONDS = 3600.0
"""For all the mutants of one claim. Each attempt at a proof has its own limit."""
_FEW = 30

Job = tuple[str, str]
"""A claim's id, and a change."""


def plan(prefixes: Sequence[str] = (), sample: int | None = None, seed: int = 0) -> list[Job]:
    """The mutants of the proved claims with these prefixes, or a sample that `seed` chooses."""
    if sample is not None and sample < 1:
        raise InputError("The sample must have at least one mutant.")
    claims = [claim for claim in select(prefixes) if claim.expect == "proved"]
    if not claims:
        raise InputError(
            "Only proved claims are mutated, and none is among these. "
            "`certiform certify` names the repair of each refuted one."
        )
    jobs = [(claim.id, change) for claim in claims for change in _changes(claim)]
    chosen = set(sorted(jobs, key=lambda job: _rank(seed, *job))[:sample])
    return [job for job in jobs if job in chosen]


def run(jobs: Sequence[Job], workers: int | None = None) -> Generator[Mutant, None, None]:
    """Each job's mutant, in order. A process proves a claim once, so it takes all of its jobs."""
    size = 1 if workers is None and len(jobs) < _FEW else team_size(workers)
    if size == 1:
        yield from map(_judged, jobs)
        return
    batches = [tuple(batch) for _, batch in groupby(jobs, key=lambda job: job[0])]
    team = [Worker(__name__) for _ in batches[:size]]
    try:
        with closing(side_by_side(team, batches, _ask)) as answers:
            yield from chain.from_iterable(answers)
    except WorkerError as error:
        raise InputError(f"A worker was lost, perhaps for lack of memory: {error}.") from error
    finally:
        for worker in team:
            worker.close()


def _ask(worker: Worker, batch: Sequence[Job]) -> list[Mutant]:
    return list(worker.ask(batch, CLAIM_SECONDS))


def summary(mutants: Sequence[Mutant]) -> Iterator[str]:
    """The mutants that are not plainly false, then the counts."""
    doubtful = [each for each in mutants if each.outcome == "caught" and not each.counterexample]
    sections = {
        "Still true, and proved again": [each for each in mutants if each.outcome == "still-true"],
        "The proof is refused, but no counterexample is known, so perhaps true": [
            each for each in doubtful if each.proof == "refused"
        ],
        f"The proof runs out of certify's {SECONDS:g} s, and no counterexample is known": [
            each for each in doubtful if each.proof == "timed-out"
        ],
        "SURVIVED": [each for each in mutants if each.outcome == "survived"],
    }
    for title, members in sections.items():
        if not members:
            continue
        yield title
        for mutant in members:
            yield f"  {mutant.claim}  {mutant.change}"
            if mutant.alarm:
                yield f"      {mutant.alarm}"
        yield ""
    catchers = Counter(tuple(each.caught_by) for each in mutants if each.outcome == "caught")
    yield (
        f"Caught by both the proof and the simulation: {catchers['proof', 'simulation']}; "
        f"by the proof alone: {catchers['proof',]}; "
        f"faults of the simulator: {catchers['simulation',]}."
    )
    counts = Counter(mutant.outcome for mutant in mutants)
    yield f"{len(mutants)} mutants: {', '.join(f'{counts[each]} {each}' for each in OUTCOMES)}."


def _rank(*key: object) -> bytes:
    """A shuffle that is the same in every Python, and that one more mutant hardly disturbs."""
    return sha256(repr(key).encode()).digest()


@cache
def _changes(claim: Claim) -> dict[str, Alteration | Fault]:
    shuffled = sorted(alterations(claim.statement), key=lambda each: _rank(claim.id, each.change))
    chosen: list[Alteration | Fault] = []
    for kind in KINDS:
        of_kind = [each for each in shuffled if each.kind == kind]
        chosen += [each for each in of_kind if each.in_equation][: 2 * PER_KIND]
        chosen += [each for each in of_kind if not each.in_equation][:PER_KIND]
    chosen += [fault for fault in faults() if fault.claim == claim.id]
    return {each.change: each for each in chosen}


def _judged(job: Job) -> Mutant:
    claim = find(job[0])
    return judge(claim, _changes(claim)[job[1]])


def handle(jobs: Sequence[Job]) -> list[Mutant]:
    """What runs in a worker process."""
    return [_judged(job) for job in jobs]
