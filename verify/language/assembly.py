"""Puts a claim's formulas together as a statement, once it is known what each name is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from certiform.verify.kernel.building import TRUE, ZERO, all_of, conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.declared import implied
from certiform.verify.language.elaborate.recurrences import from_the_start, recurrences_of
from certiform.verify.language.kinds import MAPS
from certiform.verify.language.names import Names
from certiform.verify.language.noise import Noise
from certiform.verify.language.parser import parse_arguments, parse_formula
from certiform.verify.language.places import located

_Placed = Mapping[str, Sequence[tuple[str, Term]]]
"""By key, each formula with its place."""


def assembled(
    claim_id: str,
    written: Mapping[str, Sequence[str | Term]],
    names: Names,
    assumed: Sequence[Term],
    recursions: Sequence[Recurrence],
) -> tuple[Statement, list[Term], list[Term]]:
    """The statement, the closed forms and the steps."""
    placed = {key: [*_parsed(key, formulas, names)] for key, formulas in written.items()}
    words = {name: kind.word for name, kind in names.kinds.items()}
    noise = Noise(words) if "noise" in words.values() else None
    read = {key: [term for _, term in formulas] for key, formulas in placed.items()}
    if noise:
        read = _with_noise(placed, noise, names)
    (conclusion,) = read["claim"]
    stated = Term("and", *read["given"], conclusion, *read["closed_form"])
    mentioned = {term.value for term in stated.subterms() if term.indices == (ZERO,)}
    with located("recurrence"):
        recurrences = *recursions, *recurrences_of(read["recurrence"], {*words, *mentioned})
    with located("closed_form"):
        first = [from_the_start(each, recurrences) for each in read["closed_form"]]
    if first:
        # A closed form is claimed too, so that a wrong one is refuted and not merely unused.
        conclusion = all_of(*first, conclusion)
    given = [*assumed, *(each for each in read["given"] if each != TRUE)]
    if noise:
        with located("given"):
            starts = {each.head.symbol: each.start for each in recurrences if each.head.symbol}
            given += [each for each in noise.conditions(Domain(starts)) if each not in given]
    given += implied(names, [*given, conclusion, *read["recurrence"]], given)
    with located("recurrence" if recurrences else "claim"):
        return Statement(claim_id, tuple(given), conclusion, recurrences), first, read["step"]


def _parsed(key: str, formulas: Sequence[str | Term], names: Names) -> Iterator[tuple[str, Term]]:
    names = replace(names, bound=names.counters) if key == "recurrence" else names
    for position, formula in enumerate(formulas, 1):
        place = f"{key} {position}" if formulas[1:] else key
        if isinstance(formula, Term):
            yield place, formula
            continue
        with located(place):
            term = parse_formula(formula, names)
        yield from ((place, each) for each in (conjuncts(term) if key == "given" else [term]))


def _with_noise(placed: _Placed, noise: Noise, names: Names) -> dict[str, list[Term]]:
    """Without the equations that define random variables, which are written out instead."""
    with located("given"):
        definitions = noise.define([term for _, term in placed["given"]])
    read: dict[str, list[Term]] = {key: [] for key in placed}
    for key, formulas in placed.items():
        for place, term in formulas:
            with located(place):
                if key == "recurrence":
                    noise.refuse(term, "a recurrence")
                if key != "given" or term not in definitions:
                    read[key].append(noise.read(term))
    for name, kind in names.kinds.items():
        if kind.word in MAPS and kind.arguments:
            with located(f"the kind of {name}"):
                for parameter in parse_arguments(kind.arguments, names):
                    noise.refuse(parameter, "a parameter")
    return read
