"""Replays proofs with no search, gives their goals to cvc5, and tests the statements at points.

A proof can use only accepted proofs before it in the file. cvc5 replaces only the trust in z3: the
kernel, Arb and the textbook facts are the same in both runs. The points are there to show a fault
in those. Rounding never rejects a proof, and a statement that was tested at no point is named and
fails nothing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from certiform.verify.checking.certificates import document
from certiform.verify.checking.certificates.goals import Goal
from certiform.verify.checking.certificates.opinions import SecondSolver
from certiform.verify.checking.certificates.spot.check import spot_check
from certiform.verify.checking.certificates.spot.witness import (
    Standing,
    WitnessCheck,
    check_witness,
    window_for,
)
from certiform.verify.checking.certificates.tables import Proof, Reader, checksum
from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import (
    REPLAY_SECONDS,
    TIMEOUT_FLAG,
    Prover,
    Settings,
    provers,
)
from certiform.verify.checking.readback.reading import read_back
from certiform.verify.checking.results import proofs_of
from certiform.verify.checking.workers import TimeLimitError, WorkerError
from certiform.verify.kernel.draws import Auxiliary, Geometric, Normal
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.claims import MAX_ID
from certiform.verify.language.files.paper import is_paper
from certiform.verify.language.printing.points import stated_text
from certiform.verify.language.printing.renaming import renamed
from certiform.verify.language.printing.shown import Shown
from certiform.verify.language.printing.text import one_line

_ACCEPTED = "the kernel accepted this proof, but"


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
    witness: Standing | None = None
    """What the independent evaluator makes of a refutation's."""

    @property
    def goals(self) -> int:
        return self.confirmed + len(self.unconfirmed) + len(self.disputed)

    @property
    def checks(self) -> Iterator[str]:
        if self.goals:
            yield f"{self.confirmed} of {self.goals} goals confirmed"
        if self.points is not None:
            yield f"tested at {self.points} point{'' if self.points == 1 else 's'}"
        if self.witness:
            yield f"witness {self.witness}"


@dataclass(frozen=True)
class Recheck:
    claims: Sequence[Rechecked]
    problems: Sequence[str] = ()
    """What is wrong beyond the single proofs."""
    unproved: Mapping[str, str] = field(default_factory=dict)
    """The verdict of each claim of a file that has no proof to replay, by id."""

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
                "witness": claim.witness,
            }
            for claim in self.claims
        ]
        spots = {"points": self.points, "untested": self.untested}
        others = {"unproved": list(self.unproved), "problems": list(self.problems)}
        return {"claims": claims, **self.totals, **spots, **others}

    def lines(self) -> Iterator[str]:
        width = max((len(claim.id) for claim in self.claims), default=0)
        for claim in self.claims:
            yield f"{claim.verdict:<9} {claim.id:<{width}}  {', '.join(claim.checks)}".rstrip()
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
        if standings := Counter(claim.witness for claim in self.claims if claim.witness):
            counted = ", ".join(f"{standings[each]} {each}" for each in sorted(standings))
            yield f"Witnesses evaluated independently: {counted}."
        if self.unproved:
            listed = ", ".join(f"{name} ({verdict})" for name, verdict in self.unproved.items())
            yield f"No proof, so not rechecked: {listed}."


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
        unproved = {result.id: result.verdict for result in results if not result.proofs}
        return Recheck([replace(claim, statement=()) for claim in claims], surprises, unproved)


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
        claim = _examined(name, proof)
        if claim.verdict == "proved":
            lemmas[key] = proof
        yield claim, [] if claim.verdict == "rejected" else reply["goals"]


def _examined(name: str, proof: Proof) -> Rechecked:
    """Of a proof that the kernel has accepted: its statement is read back, and then evaluated."""
    table, verdict = Reader(proof["terms"]), proof["verdict"]
    statement, point = table.statement(proof["statement"]), table.point(proof["point"]) or {}
    shown, problem = read_back(statement)
    if problem:
        return Rechecked(name, "rejected", problem)
    lines = tuple(_lines(shown))
    if verdict == "refuted":
        point = {
            name: value
            for name, value in point.items()
            if name in statement.heads or isinstance(value, Auxiliary)
        }
        try:
            lines += (f"witness: {stated_text(point, statement, shown.names)}",)
        except (TypeError, ValueError, LookupError):  # The kernel looks only at what it needs.
            return Rechecked(name, "rejected", "the witness is malformed")
        checked = check_witness(statement, point)
        detail = _reservation(checked, shown, statement, point)
        if checked.standing == "contradicted":
            return Rechecked(name, "rejected", f"{_ACCEPTED} {detail}", statement=lines)
        return Rechecked(name, verdict, detail, statement=lines, witness=checked.standing)
    is_vacuous = verdict == "vacuous"
    spots = spot_check(statement, None if is_vacuous else point, is_vacuous)
    if spots.failure:
        return Rechecked(name, "rejected", f"{_ACCEPTED} {spots.failure}", statement=lines)
    return Rechecked(name, verdict, statement=lines, points=spots.points)


def _reservation(checked: WitnessCheck, shown: Shown, statement: Statement, point: Point) -> str:
    if checked.formula is None:
        return ""
    formula = shown.text(renamed(checked.formula, shown.names))
    if checked.standing == "contradicted":
        is_given = checked.formula in statement.hypotheses
        return f"at the witness {f'{formula} fails' if is_given else 'the claim holds'}"
    if checked.standing == "partly confirmed":
        window = window_for(point)
        extent = f"to 30 digits, or for indices from {window[0]} to {window[-1]}"
        if any(isinstance(value, Normal | Geometric) for value in point.values()):
            extent += ", or with a finite draw in place of one that is not"
        return f"the independent evaluator agrees only {extent}, on: {formula}"
    return f"the independent evaluator cannot tell at the witness whether: {formula}"


def _with_opinions(claim: Rechecked, goals: list[Goal], solver: SecondSolver) -> Rechecked:
    opinions: dict[str, list[str]] = {"confirmed": [], "unconfirmed": [], "disputed": []}
    for goal in {goal["scripts"][-1]: goal for goal in goals}.values():
        opinions[solver.opinion(goal)].append(goal["about"])
    confirmed, unconfirmed, disputed = map(tuple, opinions.values())
    return replace(claim, confirmed=len(confirmed), unconfirmed=unconfirmed, disputed=disputed)


def _lines(shown: Shown) -> Iterator[str]:
    yield from filter(None, [shown.kinds])
    yield from (f"where {shown.text(definition)}" for definition in shown.definitions)
    yield from (f"given {shown.text(hypothesis)}" for hypothesis in shown.hypotheses)
    yield f"claim {shown.text(shown.conclusion)}"
