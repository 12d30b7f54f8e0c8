"""Replays proofs with no search, gives their goals to cvc5, and tests the statements at points."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from certiform.verify.checking.certificates import document
from certiform.verify.checking.certificates.goals import Goal
from certiform.verify.checking.certificates.opinions import SecondSolver
from certiform.verify.checking.certificates.spot.check import SpotCheck, spot_check
from certiform.verify.checking.certificates.tables import Proof, Reader, checksum
from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import (
    REPLAY_SECONDS,
    TIMEOUT_FLAG,
    Prover,
    Settings,
    provers,
)
from certiform.verify.checking.results import proofs_of
from certiform.verify.checking.workers import TimeLimitError, WorkerError
from certiform.verify.language.claims import MAX_ID
from certiform.verify.language.files.paper import is_paper
from certiform.verify.language.printing.points import stated_text
from certiform.verify.language.printing.shown import show
from certiform.verify.language.printing.text import one_line, text


@dataclass(frozen=True)
class Rechecked:
    id: str
    verdict: str
    """The kernel's verdict on replay, or `rejected`."""
    detail: str = ""
    confirmed: int = 0
    unconfirmed: tuple[str, ...] = ()
    disputed: tuple[str, ...] = ()
    statement: tuple[str, ...] = ()
    points: int | None = None
    """At how many points a proved or vacuous statement was tested."""

    @property
    def goals(self) -> int:
        return self.confirmed + len(self.unconfirmed) + len(self.disputed)


@dataclass(frozen=True)
class Recheck:
    claims: Sequence[Rechecked]
    problems: Sequence[str] = ()
    """What is wrong beyond the single proofs."""

    @property
    def totals(self) -> dict[str, int]:
        return {
            "goals": sum(claim.goals for claim in self.claims),
            "confirmed": sum(claim.confirmed for claim in self.claims),
            "disagreements": sum(len(claim.disputed) for claim in self.claims),
            "rejected": sum(claim.verdict == "rejected" for claim in self.claims),
        }

    @property
    def points(self) -> int:
        return sum(claim.points or 0 for claim in self.claims)

    @property
    def untested(self) -> list[str]:
        return [claim.id for claim in self.claims if claim.points == 0]

    @property
    def passed(self) -> bool:
        return not (self.problems or self.totals["disagreements"] or self.totals["rejected"])

    def to_json(self) -> dict[str, Any]:
        claims = [
            {
                "id": claim.id,
                "verdict": claim.verdict,
                "goals": claim.goals,
                "confirmed": claim.confirmed,
                "disagreements": len(claim.disputed),
                "detail": claim.detail,
                "points": claim.points,
            }
            for claim in self.claims
        ]
        spots = {"points": self.points, "untested": self.untested}
        return {"claims": claims, **self.totals, **spots, "problems": list(self.problems)}

    def lines(self) -> Iterator[str]:
        width = max((len(claim.id) for claim in self.claims), default=0)
        for claim in self.claims:
            count = f"{claim.confirmed} of {claim.goals} goals confirmed" if claim.goals else ""
            if claim.points is not None:
                tested = f"tested at {claim.points} point{'' if claim.points == 1 else 's'}"
                count = f"{count}, {tested}" if count else tested
            yield f"{claim.verdict:<9} {claim.id:<{width}}  {count}".rstrip()
            notes = [*claim.statement, *filter(None, [claim.detail])]
            notes += [f"cvc5 DISAGREES on: {goal}" for goal in claim.disputed]
            notes += [f"cvc5 gave no answer on: {goal}" for goal in claim.unconfirmed]
            yield from (f"{'':12}{one_line(note)}" for note in notes)
        goals, confirmed, disagreements, rejected = self.totals.values()
        share = f" ({1000 * confirmed // goals / 10:g}%)" if goals else ""
        yield ""
        yield from self.problems
        yield f"Proofs: {len(self.claims) - rejected} replayed, {rejected} rejected."
        yield (
            f"Arithmetic goals: cvc5 confirmed {confirmed} of {goals}{share}, "
            f"and disagreed on {disagreements}."
        )
        if counts := [claim.points for claim in self.claims if claim.points is not None]:
            reached = f"{len(counts) - len(self.untested)} of {len(counts)}"
            yield f"Statements tested at points: {reached}, at {self.points} in all."
        if self.untested:
            yield f"Tested at no point: {', '.join(self.untested)}."


def recheck(path: Path | None, settings: Settings, seconds: float = REPLAY_SECONDS) -> Recheck:
    """A certificate, a claims file or, with no path, the catalogue. `seconds` is for a replay."""
    with SecondSolver() as solver:
        if path and not is_paper(path) and document.is_certificate(path):
            proofs, intact = document.load(path)
            problems = (
                [] if intact else ["REJECTED: the certificate was altered since it was saved."]
            )
            claims = recheck_proofs(proofs, solver, seconds)
            return Recheck(claims, problems)
        results = list(Checker(settings).results(claims_in(path)))
        claims = recheck_proofs(proofs_of(results), solver, max(seconds, REPLAY_SECONDS))
        surprises = [
            f"{result.id} is {result.verdict}, but EXPECTED {result.expected}."
            for result in results
            if not result.as_expected
        ]
        return Recheck([replace(claim, statement=()) for claim in claims], surprises)


def recheck_proofs(
    proofs: Iterable[Proof], solver: SecondSolver, seconds: float
) -> list[Rechecked]:
    """cvc5 works on one proof's goals while the kernel replays the next."""
    pool = ThreadPoolExecutor(1)
    try:
        with provers(1) as (prover,):
            replayed = _replayed(proofs, seconds, prover)
            waiting = [pool.submit(_with_opinions, *each, solver) for each in replayed]
        return [each.result() for each in waiting]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Closing the solver ends the rest.


def _replayed(
    proofs: Iterable[Proof], seconds: float, prover: Prover
) -> Iterator[tuple[Rechecked, list[Goal]]]:
    lemmas: dict[str, Proof] = {}
    for position, proof in enumerate(proofs, 1):
        key = checksum(proof)
        try:
            prover.restore(lemmas)
            reply = prover.replay(key, proof, list(lemmas), seconds, goals=True)
        except WorkerError as error:
            remedy = (
                f"; raise the limit with {TIMEOUT_FLAG}"
                if isinstance(error, TimeLimitError)
                else ""
            )
            reply = {"rejected": f"the replay did not finish: {error}{remedy}"}
        fields = proof.get("statement")
        name = fields.get("id") if isinstance(fields, dict) else None
        name = one_line(name[:MAX_ID]) if isinstance(name, str) else f"proof {position}"
        if "rejected" in reply:
            yield Rechecked(name, "rejected", reply["rejected"]), []
            continue
        spots = None if proof["verdict"] == "refuted" else _spot_checked(proof)
        if spots and spots.failure:
            detail = f"the kernel accepted this proof, but {spots.failure}"
            yield Rechecked(name, "rejected", detail, statement=tuple(_shown(proof))), []
            continue
        if proof["verdict"] == "proved":
            lemmas[key] = proof
        shown, points = tuple(_shown(proof)), spots.points if spots else None
        yield Rechecked(name, proof["verdict"], statement=shown, points=points), reply["goals"]


def _spot_checked(proof: Proof) -> SpotCheck:
    table = Reader(proof["terms"])
    statement, example = table.statement(proof["statement"]), proof["point"]
    if proof["verdict"] == "vacuous":
        return spot_check(statement, vacuous=True)
    return spot_check(statement, table.point(example))


def _with_opinions(claim: Rechecked, goals: list[Goal], solver: SecondSolver) -> Rechecked:
    opinions: dict[str, list[str]] = {"confirmed": [], "unconfirmed": [], "disputed": []}
    for goal in {goal["scripts"][-1]: goal for goal in goals}.values():
        opinions[solver.opinion(goal)].append(goal["about"])
    confirmed, unconfirmed, disputed = map(tuple, opinions.values())
    return replace(claim, confirmed=len(confirmed), unconfirmed=unconfirmed, disputed=disputed)


def _shown(proof: Proof) -> Iterator[str]:
    """What the kernel judged, printed from the same terms."""
    table = Reader(proof["terms"])
    shown = show(statement := table.statement(proof["statement"]))
    yield from filter(None, [shown.kinds])
    yield from (f"where {text(definition)}" for definition in shown.definitions)
    yield from (f"given {text(hypothesis)}" for hypothesis in shown.hypotheses)
    yield f"claim {text(shown.conclusion)}"
    if proof["verdict"] == "refuted" and (point := table.point(proof["point"])):
        yield f"witness: {stated_text(point, statement)}"
