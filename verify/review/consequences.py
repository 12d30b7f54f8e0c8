"""Weighs each finding against the others, so that a slip is reported once, where it is typed."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.terms import Term
from certiform.verify.review.entries import Entry
from certiform.verify.review.findings import Finding
from certiform.verify.review.premises import Mended
from certiform.verify.review.slips.edits import is_equation
from certiform.verify.review.statuses import Statuses

AROUND, FEW_SETTLED, MANY_FAILED = 4, 2, 3
"""So many links on each side of a suspect show whether the passage has been understood."""
MAX_DISCUSSED = 25
"""So many entries after a definition, the running text may still be discussing its property."""


class Consequences:
    def __init__(self, statuses: Statuses, found: Mapping[Entry, Finding]) -> None:
        """`found` may be changed from outside, as links are judged again."""
        self._statuses, self._found = statuses, found
        self._before, self._after = statuses.premises.before, statuses.premises.after
        self._links = [each for each in statuses.paper.entries if each.link]
        self._places = {each: at for at, each in enumerate(self._links)}

    def remarks(self) -> list[Entry]:
        """Those in use that read like a hypothesis, as "since f is convex" in a proof does."""
        used = (x for each in self._found.values() for x, _ in each.premises if x.role == "remark")
        return [each for each in dict.fromkeys(used) if self._is_like_a_hypothesis(each)]

    def _is_like_a_hypothesis(self, remark: Entry) -> bool:
        formula = self._statuses.meanings.of(remark).formula
        if formula is None or remark.passage.kind != "statement":
            return False
        is_plain = not any(each.op in OPAQUE for each in formula.subterms())
        is_numeric = is_plain and all(kind in ("real", "integer") for _, kind in formula.free)
        return is_numeric or formula.op in CLASSES

    def of_remark(self, finding: Finding) -> Finding:
        """It is never a suspect. No point is sought for a class, so one fails unless it follows."""
        formula = self._statuses.meanings.of(finding.entry).formula
        is_unproved = bool(formula and formula.op in CLASSES) and finding.status != "follows"
        return Finding(finding.entry, "open", has_failed=finding.has_failed or is_unproved)

    def retries(self) -> dict[Entry, Mended]:
        """The links to judge again, each in a paper that is changed a little."""
        found = self._found
        retries = {entry: mended for entry, mended in self._discussions() if entry in found}
        retries |= {x: {failed: None} for x in found if (failed := self._failed_premise(x))}
        suspects = [x for x in self._statuses.paper.entries if x in found and found[x].weight]
        repairs = {x: repaired for x in suspects if (repaired := found[x].repaired)}
        for entry in suspects:
            used = {x for each in self._statuses.premises.posed(entry).sources for x in each}
            mended = [self._mended(x, repairs[x]) for x in repairs if x in used and x is not entry]
            if mended:
                retries[entry] = {x: y for each in mended for x, y in each.items()}
        return retries

    def retried(self, again: Finding, mended: Mended) -> Finding:
        """What is supposed or mended for a second try can make nothing follow."""
        first = self._found[again.entry]
        if first.status == "open":
            return again if again.status == "suspect" and again.repaired else first
        if again.status != "follows":
            return first
        if first.status == "follows":
            return again
        causes = [each.entry for each in again.premises if each.entry in mended]
        return self._mended_by(first.entry, next(iter(causes or mended)))

    def final(self, entry: Entry) -> Finding:
        if (finding := self._found.get(entry)) is None:
            return self._statuses.unjudged(entry)
        if self._is_typed_above(entry):
            return self._mended_by(entry, self._before[entry])
        if (after := self._after.get(entry)) and self._is_typed_above(after):
            return self._taken_over(finding, self._found[after])
        if failed := self._failed_premise(entry):
            what = "the remark on line" if failed.role == "remark" else "line"
            reason = f"it needs {what} {failed.at.line}, which the premises there do not give"
            return replace(self._statuses.unjudged(entry), reason=reason)
        if self._is_a_blind_guess(finding):
            reason = "it fails, but so do the links around it: a hypothesis seems to be missing"
            return replace(self._statuses.unjudged(entry), reason=reason, has_failed=True)
        doubts = [*self._doubts(finding)] if finding.status == "follows" else []
        return replace(finding, reason="; ".join(dict.fromkeys(doubts))) if doubts else finding

    def _is_a_blind_guess(self, finding: Finding) -> bool:
        """Whether it is a suspect inequality with no derived repair, where little is understood."""
        formula = self._statuses.meanings.of(finding.entry).formula
        if finding.status != "suspect" or finding.repaired or not formula or is_equation(formula):
            return False
        at = self._places[finding.entry]
        near = self._links[max(at - AROUND, 0) : at + AROUND + 1]
        others = [self._found.get(x) or self._statuses.unjudged(x) for x in near]
        settled = sum(each.status in ("follows", "given") for each in others)
        failed = sum(each.status == "open" and each.has_failed for each in others)
        return settled < FEW_SETTLED and failed >= MANY_FAILED

    def _doubts(self, finding: Finding) -> Iterator[str]:
        for entry, _ in finding.premises:
            if entry in self._found and self._found[entry].status == "suspect":
                yield f"line {entry.at.line} is a suspect"
            elif entry.role == "remark":
                yield f"the remark on line {entry.at.line} is taken as stated"

    def _discussions(self) -> Iterator[tuple[Entry, Mended]]:
        """A link that fails in the text after a definition may be meant under its property."""
        entries, read = self._statuses.paper.entries, self._statuses.meanings.of
        for at, entry in enumerate(entries):
            finding = self._found.get(entry)
            is_open = finding and finding.status == "open" and finding.has_failed
            if is_open and entry.link and entry.passage.kind == "text":
                near = entries[max(at - MAX_DISCUSSED, 0) : at]
                stated = (x for x in near if x.passage.kind == "definition" and x.link)
                if supposed := {x: read(x).formula for x in stated if x.role == "assumption"}:
                    yield entry, supposed

    def _failed_premise(self, entry: Entry) -> Entry | None:
        """A remark that is not given, or the link before: a slip in its side would prove itself."""
        finding, before = self._found[entry], self._before.get(entry)
        used = [each for each, _ in finding.premises] if finding.status == "follows" else []
        doubted = (each for each in used if each is before or each.role == "remark")
        return next(filter(self._has_failed, doubted), None)

    def _has_failed(self, entry: Entry) -> bool:
        return entry in self._found and self._found[entry].has_failed

    def _is_typed_above(self, entry: Entry) -> bool:
        """Whether its repair is of its left side alone, with which the link before fails too."""
        finding, before = self._found.get(entry), self._before.get(entry)
        own = self._statuses.meanings.of(entry).formula
        if not (finding and finding.repaired and own and before and self._has_failed(before)):
            return False
        is_left = (finding.repaired.op, finding.repaired.args[1:]) == (own.op, own.args[1:])
        return is_left and self._found[before].status == "open"

    def _taken_over(self, finding: Finding, suspect: Finding) -> Finding:
        return replace(
            finding,
            status="suspect",
            witness=suspect.witness,
            repair=suspect.repair.replace("on the left", "on the right", 1),
            reason=suspect.reason.replace("it ", "the next link ", 1),
            weight=suspect.weight,
        )

    def _mended(self, entry: Entry, repaired: Term) -> dict[Entry, Term]:
        """A side is typed once, so its repair is that of the next link too."""
        mended, after = {entry: repaired}, self._after.get(entry)
        own, following = (x and self._statuses.meanings.of(x).formula for x in (entry, after))
        if after and own and following and own.args[1:] == following.args[:1]:
            mended[after] = following.with_args(repaired.args[-1], *following.args[1:])
        return mended

    def _mended_by(self, entry: Entry, suspect: Entry) -> Finding:
        reason = f"it follows once the suspect on line {suspect.at.line} is mended"
        return replace(self._statuses.unjudged(entry), reason=reason, has_failed=False)
