"""Puts the terms of a claim's formulas together as its statement."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from certiform.verify.kernel.building import TRUE, ZERO, all_of
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.hypotheses import implied
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.noise import Definitions
from certiform.verify.language.elaborate.processes import Process
from certiform.verify.language.elaborate.recurrences import from_the_start, recurrences_of
from certiform.verify.language.places import located

Placed = Mapping[str, Sequence[tuple[str, Term]]]
"""Under recurrence, closed_form, given and claim: each formula, with where it was typed."""


class Symbolic(NamedTuple):
    """What comes from sympy beside the formulas."""

    assumed: Sequence[Term] = ()
    """By its symbols."""
    recursions: Sequence[Recurrence] = ()
    is_published: bool = False
    """Then its symbols are a paper's: they are meant as they are, and bring no hypotheses."""


class Assembled(NamedTuple):
    statement: Statement
    closed_forms: Sequence[Term]
    process: Process | None
    """Reads the steps as it has read the statement."""


def assembled(
    claim_id: str, placed: Placed, names: Names, members: Mapping[str, Term], symbolic: Symbolic
) -> Assembled:
    """`members` has the hypothesis that puts each function, map and set in its class."""
    read = {key: [term for _, term in formulas] for key, formulas in placed.items()}
    (conclusion,) = read["claim"]
    stated = Term("and", *read["given"], conclusion, *read["closed_form"])
    with located("recurrence"):
        free = _may_start_anywhere(names, stated) if read["recurrence"] else ()
        recurrences = *symbolic.recursions, *recurrences_of(read["recurrence"], free)
    with located("closed_form"):
        first = [from_the_start(each, recurrences) for each in read["closed_form"]]
    process, assumed = None, symbolic.assumed
    if names.has_random:
        with located("given"):
            definitions = Definitions(names, read["given"])
        with located("recurrence"):
            recurrences = (process := Process(names, recurrences, definitions)).recurrences
        read |= _with_outcomes(placed, process, members)
        (conclusion,), first = read["claim"], [*map(process.read, first)]
        assumed = [*map(process.read, assumed)]
    if first:
        # A closed form is claimed too, so that a wrong one is refuted and not merely unused.
        conclusion = all_of(*first, conclusion)
    given = [*assumed, *(each for each in read["given"] if each != TRUE)]
    formulas = [*given, conclusion, *read["recurrence"]]
    if process:
        equations = [x for each in recurrences for x in each.equations]
        given += [*process.adapted([*given, conclusion, *equations], given)]
    relevant = [
        x for x in names.meanings if not (symbolic.is_published and names.evidence(x) == "symbol")
    ]
    if names.context.defaults is not None:
        used = {name for formula in formulas for name, _ in formula.free}
        relevant = [name for name in relevant if name in used]
    given += implied(names, relevant, members, formulas, given)
    with located("recurrence" if recurrences else "claim"):
        statement = Statement(claim_id, tuple(given), conclusion, recurrences)
    return Assembled(statement, first, process)


def _may_start_anywhere(names: Names, stated: Term) -> set[str]:
    """A sequence that has a kind beyond its recurrence, or whose value at 0 is spoken of."""
    own = ("recurrence", "symbol")
    told = {x for x in names.meanings if names.evidence(x) not in own or names.shape(x)}
    return told | {term.value for term in stated.subterms() if term.indices == (ZERO,)}


def _with_outcomes(
    placed: Placed, process: Process, members: Mapping[str, Term]
) -> dict[str, list[Term]]:
    """Without the equations that define names from a noise, which are written out instead."""
    read: dict[str, list[Term]] = {"given": [], "claim": []}
    for key, formulas in placed.items():
        for place, term in formulas:
            with located(place):
                if key == "recurrence":
                    process.definitions.check_recurrence(term)
                if key == "claim" or (key == "given" and term not in process.definitions.equations):
                    read[key].append(process.read(term))
    with located("given"):
        read["given"] += [each for each in process.conditions() if each not in read["given"]]
    for name, member in members.items():
        with located(f"the kind of {name}"):
            process.refuse(member, "a parameter")
    return read
