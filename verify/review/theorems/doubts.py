"""Where the paper may mean more by a theorem's names than was read."""

from collections.abc import Iterable

from certiform.verify.review.closure import GIVEN
from certiform.verify.review.context.formulas import is_kind, names_in
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import Entry, Passage


def is_self_contained(paper: Paper, theorem: Passage) -> bool:
    """Whether a counterexample counts: its names are all introduced, and by what is in force."""
    claimed = names_in(filter(None, (each.formula for each in theorem.conclusions)))
    in_force = {x for each in theorem.conclusions for x in paper.givens_in_force(each)}
    elsewhere = (
        each
        for each in paper.entries
        if each.role in GIVEN and each.passage.kind != "statement" and each not in in_force
        if not (each.is_conclusion or is_kind(each.formula))
    )
    return claimed <= _introduced(paper, theorem) and claimed.isdisjoint(_names(elsewhere))


def doubtful_product(paper: Paper, theorem: Passage) -> tuple[Entry, list[str]] | None:
    """Capital letters of which nothing is said may be matrices, and those do not commute."""
    introduced = _introduced(paper, theorem)
    for entry in theorem.conclusions:
        for node in entry.formula.walk() if entry.formula else ():
            names = {x.text for x in node.args if x.op == "name"} - introduced
            capitals = sorted(each for each in names if len(each) == 1 and each.isupper())
            if node.op == "mul" and capitals[1:]:
                return entry, capitals
    return None


def _introduced(paper: Paper, theorem: Passage) -> set[str]:
    """The names that a given or a quantifier of the statement speaks of."""
    conclusions = theorem.conclusions
    in_force = (x for each in conclusions for x in paper.givens_in_force(each))
    quantified = (x for each in conclusions for x in (*each.conditions, *each.arbitrary))
    return _names(x for x in in_force if x not in theorem.proof) | names_in(quantified)


def _names(entries: Iterable[Entry]) -> set[str]:
    return names_in(filter(None, (each.formula for each in entries)))
