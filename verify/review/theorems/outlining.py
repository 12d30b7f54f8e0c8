"""Collects the lines that a theorem's proof has, cites, or may use without saying so."""

from collections.abc import Iterator
from dataclasses import replace

from certiform.verify.kernel.classes import MAPS
from certiform.verify.kernel.kinds import membership
from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.outcomes import almost_surely
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import GIVEN, Entry, Passage
from certiform.verify.review.premises import Premises
from certiform.verify.review.problems import Premise
from certiform.verify.review.theorems.abbreviations import WrittenOut
from certiform.verify.review.theorems.arguments import Link
from certiform.verify.review.theorems.stating import Stated, flaw, line_of

MAX_LINKS = 400
"""The time limit ends a proof long before it has used so many."""


class Outlining:
    def __init__(
        self,
        paper: Paper,
        theorem: Passage,
        meanings: WrittenOut,
        stated: Stated,
    ) -> None:
        self._paper, self._theorem, self._meanings = paper, theorem, meanings
        self._premises, self._omitted = Premises(paper, meanings), stated.omitted
        self._classes = [x for x in stated.statement.hypotheses if membership(x)]
        self._entries: list[Entry] = []

    def links(self) -> tuple[Link, ...]:
        """The theorem's conclusions come first."""
        self._entries = [*self._theorem.conclusions]
        # Each link adds the entries that it refers to, so the list grows while it is read.
        return tuple(self._link(at, entry) for at, entry in enumerate(self._entries))

    def _place(self, entry: Entry) -> int:
        if entry not in self._entries:
            self._entries.append(entry)
        return self._entries.index(entry)

    def _link(self, at: int, entry: Entry) -> Link:
        line = line_of(entry.at, self._theorem)
        if at >= MAX_LINKS:
            return Link(line, flaw=f"is past the limit of {MAX_LINKS} lines for one theorem")
        needs = tuple(map(self._place, dict.fromkeys(self._needs(entry))))
        if cause := flaw(entry, self._meanings):
            return Link(line, flaw=cause, needs=needs)
        problem, sources = self._premises.posed(entry)
        own = [*map(almost_surely, self._meanings.of(entry).conditions)]
        near = Term("and", problem.goal, *(each.formula for each in problem.premises)).free
        classes = [x for x in self._classes if any(y in near for y in x.free if y[1] == "map")]
        standing = (*map(almost_surely, self._meanings.provisos), *classes)
        premises = [Premise(each, "assumption") for each in standing]
        places = [tuple[int, ...]()] * len(premises)
        for premise, entries in zip(problem.premises, sources, strict=True):
            is_condition = entries == (entry,) and premise.formula in own
            is_given = is_condition or premise.role == "kind"
            is_usable = is_given or not any(x is entry or x in self._omitted for x in entries)
            if entries[0] in self._meanings.givens and self._is_a_class(premise):
                continue
            if is_usable and not has_op(premise.formula, *OPAQUE):
                premises.append(premise)
                claims = () if is_given else filter(self._is_claim, entries)
                places.append(tuple(map(self._place, claims)))
        problem = replace(problem, premises=tuple(premises))
        return Link(line, problem, "", tuple(places), needs, self._cases(entry))

    def _cases(self, entry: Entry) -> tuple[tuple[Premise, ...], ...]:
        """The conditions of each of a statement's conclusions, if they differ."""
        conclusions = entry.passage.conclusions if entry in entry.passage.proof else ()
        cases = dict.fromkeys(self._meanings.of(each).conditions for each in conclusions)
        said = (
            tuple(Premise(almost_surely(x), "assumption") for x in each if not has_op(x, *OPAQUE))
            for each in cases
        )
        return tuple(said) if len(cases) > 1 else ((),)

    def _is_a_class(self, premise: Premise) -> bool:
        """The statement has these in its own form, with smooth and convex as one."""
        body = premise.formula
        while body.op in ("forall", "implies"):
            body = body.args[1]
        is_told = body.op in MAPS and any(body.args[0].symbol in x.free for x in self._classes)
        return is_told and body.op != "differentiable"

    def _is_claim(self, entry: Entry) -> bool:
        """A quoted fact is one. So is what a proof displays or defines, but an abbreviation."""
        is_in_a_proof = entry.passage.kind == "statement" and entry in entry.passage.proof
        if is_in_a_proof and (entry.link or entry.role == "definition"):
            return entry not in self._meanings.abbreviations
        return entry.role not in GIVEN or entry.is_conclusion or entry in self._meanings.restated

    def _needs(self, entry: Entry) -> Iterator[Entry]:
        """Before each line of a conclusion's proof, the results that it cites. Then any others."""
        passage = entry.passage
        for each in passage.proof if entry.is_conclusion else ():
            cited = (x for label in each.cites for x in self._paper.labelled(label))
            yield from (x for x in cited if x.passage is not passage and self._is_claim(x))
            is_abbreviation = each in self._meanings.abbreviations
            is_unread = self._meanings.of(each).formula is None and not is_abbreviation
            if each.link and (is_unread or self._is_claim(each)):
                yield each
        for lemma in self._paper.cited_by(passage) if entry.is_conclusion else ():
            yield from lemma.conclusions
