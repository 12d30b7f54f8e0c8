"""What becomes of one mutant: an altered statement, or a fault in the simulator."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal

from sympy import Eq

from certiform.theory.claim import Claim, Rewrite, listed
from certiform.verify.agreement.checks import CHECKS
from certiform.verify.agreement.comparison import contradicts, disagreement, outside, seeded
from certiform.verify.agreement.simulator import SIMULATOR, Simulator
from certiform.verify.checking.provers import SECONDS
from certiform.verify.kernel import clock, rules
from certiform.verify.kernel.rules import Judgement
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.reading import read_point
from certiform.verify.mutation.alterations import Alteration, counters
from certiform.verify.mutation.faults import Fault
from certiform.verify.prover.decide import Attempt, attempt_proof

QUICK_SECONDS = 0.5
"""What a mutant that is known to be false gets, beyond the time that its claim took."""
OUTCOMES = ("caught", "still-true", "survived")
Proof = Literal["proved", "refused", "timed-out"]


@dataclass(frozen=True, kw_only=True)
class Mutant:
    """What each check, by itself, made of a change. The outcome follows from that."""

    claim: str
    change: str
    kind: str
    closed_form: bool = False
    proof: Proof | None = None
    """None for a fault in the simulator, which no proof reads."""
    contradicted: bool = False
    """By the simulator."""
    refuted: bool = False
    """By the kernel, at the claim's own example, or at that example's first few steps."""
    broken: str = ""
    """Why the claim fails its checks even unaltered, if it does."""

    @property
    def outcome(self) -> str:
        return "survived" if self.alarm else "still-true" if self.proof == "proved" else "caught"

    @property
    def alarm(self) -> str:
        """Why this mutant survived, or nothing."""
        if self.broken:
            return f"the claim fails before it is altered: {self.broken}"
        if self.proof == "proved":
            return (
                "SOUNDNESS ALARM: it is proved, and has a counterexample"
                if self.counterexample
                else ""
            )
        if self.contradicted:
            return ""
        if self.proof is None:
            return "the simulator's fault goes unnoticed"
        wrong = self.closed_form and self.refuted
        return "a closed form is wrong, and yet the simulator agrees with it" if wrong else ""

    @property
    def counterexample(self) -> bool:
        return self.contradicted or self.refuted

    @property
    def caught_by(self) -> list[str]:
        """A proof that runs out of time leaves `undecided`, which fails `certify` too."""
        checks = {"proof": self.proof in ("refused", "timed-out"), "simulation": self.contradicted}
        return [name for name, caught in checks.items() if caught]

    def to_json(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "change": self.change,
            "outcome": self.outcome,
            "kind": self.kind,
            "closed_form": self.closed_form,
            "caught_by": self.caught_by,
            "proof": self.proof,
            "counterexample": self.counterexample,
            "detail": self.alarm,
        }


def judge(claim: Claim, change: Alteration | Fault) -> Mutant:
    """Give a change to the proof and to the simulation, each alone."""
    broken = _objection(claim, SIMULATOR)
    if isinstance(change, Fault):
        noticed = bool(_objection(claim, change.simulator))
        return Mutant(
            claim=claim.id,
            change=change.change,
            kind="simulator",
            contradicted=noticed,
            broken=broken,
        )
    original, seconds = _unaltered(claim)
    if original.verdict != "proved":
        broken = f"it is {original.verdict}"
    statement, contradicted = change.statement, not broken and is_contradicted(change)
    refuted = _refuted(claim, statement)
    # One that may be true gets the catalogue's own time limit, and then the claim as a lemma.
    proof = _prove(
        claim, statement, seconds + QUICK_SECONDS if contradicted or refuted else SECONDS
    )
    if not (contradicted or refuted or change.dropped or proof == "proved"):
        again = _prove(_from_original(claim), statement, QUICK_SECONDS)
        proof = "proved" if again == "proved" else proof
    return Mutant(
        claim=claim.id,
        change=change.change,
        kind=change.kind,
        closed_form=change.in_equation,
        proof=proof,
        contradicted=contradicted,
        refuted=refuted,
        broken=broken,
    )


def is_contradicted(change: Alteration) -> bool:
    """By the simulator alone: inside the hypotheses or, if one is dropped, outside it."""
    family = CHECKS[change.statement.id].family
    instances = outside(family, change.dropped) if change.dropped else seeded(family)
    return any(contradicts(change.statement, instance) for instance in instances)


@cache
def _objection(claim: Claim, simulator: Simulator) -> str:
    """The first thing that the claim's check finds wrong with a simulator."""
    if claim.id not in CHECKS:
        return "it has no check against the simulator"
    statement, instances = claim.statement, seeded(CHECKS[claim.id].family, simulator)
    return next(filter(None, (disagreement(statement, each) for each in instances)), "")


def _refuted(claim: Claim, statement: Statement) -> bool:
    example = read_point(claim.point, statement)
    moved = [{**example, name: at} for name in counters(statement) & {*example} for at in range(5)]
    for point in example, *moved:
        with suppress(rules.RefusedError):
            return bool(rules.refute(statement, point))
    return False


def _from_original(claim: Claim) -> Claim:
    """With a proof that cites the claim, and puts in the constants that its hypotheses fix."""
    fixed = (each for each in listed(claim.given) if isinstance(each, Eq) and each.lhs.is_Symbol)
    rewrites = (Rewrite(each) for each in fixed if each.rhs.is_number)
    return replace(claim, steps=(claim, *rewrites))


def _prove(claim: Claim, statement: Statement, seconds: float) -> Proof:
    attempt = _attempt(claim, statement, seconds)
    if attempt.verdict == "proved":
        return "proved"
    return "timed-out" if attempt.timed_out else "refused"


def _attempt(claim: Claim, statement: Statement, seconds: float) -> Attempt:
    """The claim's own proof, on any statement. It runs here, beside the simulator."""
    lemmas, point = _lemmas(claim), read_point(claim.point, statement)
    return attempt_proof(statement, seconds, hints=claim.hints, lemmas=lemmas, point=point)


def _lemmas(claim: Claim) -> dict[str, Judgement]:
    used = {each.id: _unaltered(each) for each in claim.lemmas if isinstance(each, Claim)}
    return {name: found.judgement for name, (found, _) in used.items() if found.judgement}


@cache
def _unaltered(claim: Claim) -> tuple[Attempt, float]:
    """With its CPU time, apart from that of its lemmas."""
    _lemmas(claim)
    start = clock.now()
    return _attempt(claim, claim.statement, SECONDS), clock.now() - start
