"""Turns what became of a link into its status, with the reason in words."""

from collections.abc import Iterable

from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import GIVEN, Entry
from certiform.verify.review.findings import Cited, Finding
from certiform.verify.review.meaning.meanings import Meanings
from certiform.verify.review.premises import Posed, Premises
from certiform.verify.review.problems import SUSPECT_WEIGHT, Judged, Problem

MAX_NAMED, MAX_NAME = 4, 40
"""Of the terms that a reason names, and of the length of each."""


class Statuses:
    def __init__(self, paper: Paper) -> None:
        self.paper, self.meanings = paper, Meanings(paper)
        self.premises = Premises(paper, self.meanings)

    def is_claim(self, entry: Entry) -> bool:
        """Whether there is anything to judge."""
        return entry.role not in GIVEN and self.meanings.of(entry).formula is not None

    def unjudged(self, entry: Entry, why: str = "the review was interrupted") -> Finding:
        read = self.meanings.of(entry)
        if read.formula is None:
            return Finding(entry, "unread", reason=read.problem or entry.problem)
        if entry.role in GIVEN:
            kind = "an assumption" if entry.role == "assumption" else "a definition or an update"
            return Finding(entry, "given", read.read_as, reason=kind)
        return Finding(entry, "open", read.read_as, reason=f"not judged: {why}")

    def finding(self, entry: Entry, posed: Posed, judged: Judged) -> Finding:
        read_as, found = self.meanings.of(entry).read_as, judged.suspicion
        if judged.used is not None:
            granted = [*dict.fromkeys(text(tidied(each)) for each in judged.granted)]
            return Finding(entry, "follows", read_as, self._cited(posed, judged.used), granted)
        if judged.contradicting:
            reason = "its premises contradict each other"
            cited = self._cited(posed, judged.contradicting)
            return Finding(entry, "open", read_as, cited, reason=reason)
        if found and found.weight >= SUSPECT_WEIGHT:
            return Finding(
                entry,
                "suspect",
                read_as,
                witness=found.witness,
                repair=found.repair,
                reason=f"it says {found.failure}" if found.failure else "it fails",
                repaired=found.repaired and _bare(found.repaired),
                weight=found.weight,
                has_failed=True,
            )
        reason = _why_open(posed.problem, judged)
        return Finding(entry, "open", read_as, reason=reason, has_failed=judged.has_failed)

    def _cited(self, posed: Posed, places: Iterable[int]) -> list[Cited]:
        """A chain that was used from end to end is listed link by link."""
        cited: list[Cited] = []
        for at in places:
            entries, formula = posed.sources[at], posed.problem.premises[at].formula
            if entries[1:]:
                cited += [Cited(each, self.meanings.of(each).read_as) for each in entries]
            else:
                cited.append(Cited(entries[0], text(formula)))
        return [*dict.fromkeys(cited)]


def _bare(formula: Term) -> Term:
    return body_of(formula) if formula.op == "almost_surely" else formula


def _why_open(problem: Problem, judged: Judged) -> str:
    told = [x.formula for x in problem.premises if x.role != "kind"]
    unsaid = problem.goal.free - Term("and", *told).free
    unknown = sorted(name for name, kind in unsaid if kind not in ("integer", "outcome"))
    opaque = [x for x in problem.goal.subterms() if x.op in OPAQUE]
    notes = [f"nothing is said of {_listed(unknown)}"] * bool(unknown)
    notes += [f"it may rest on what {_listed(map(text, opaque))} means"] * bool(opaque)
    if judged.has_failed:
        start = "the premises that were found do not give it"
        notes = notes or ["a hypothesis or an earlier result seems to be missing"]
    elif judged.timed_out:
        start = "no proof was found in the time"
        notes = notes or ["a step may be left out, or --timeout too short"]
    else:
        start = "no proof was found"
        notes = notes or ["a step or a known result may be left out"]
    return "; ".join([start, *notes])


def _listed(names: Iterable[str]) -> str:
    short = (x if len(x) <= MAX_NAME else f"{x[:MAX_NAME]}…" for x in dict.fromkeys(names))
    return ", ".join([*short][:MAX_NAMED])
