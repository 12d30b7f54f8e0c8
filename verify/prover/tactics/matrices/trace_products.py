"""Comparisons with products of traces, by Cauchy and Schwarz's inequality and ‖AB‖ ≤ ‖A‖·‖B‖."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel.building import TRUE
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws import matrix_laws
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.matrix_laws import V
from certiform.verify.prover.laws.vector_laws import U, W, cauchy_schwarz, norm_positive
from certiform.verify.prover.numbers import words
from certiform.verify.prover.tactics.algebra.abstraction import by_names
from certiform.verify.prover.tactics.matrices.rewrite_system import System
from certiform.verify.prover.tactics.matrices.word_basis import Vector, Vectors, pairs

MAX_BOUNDS = 24


def by_products(system: System, space: Vectors, vectors: Sequence[Vector], new: int) -> Fact:
    """The system's goal. A bound is used if it has at most so many `new` traces."""
    chosen: dict[Term, Fact] = {}
    for bound in _bounds(system, vectors):
        system.rules.check_time()
        formula = system.reduced(bound.formula)
        if formula != TRUE and len(set(words.traces(formula)) - space.wanted) <= new:
            chosen.setdefault(formula, bound)
    while new > 1 and (lonely := _lonely(list(chosen), space.wanted)):
        chosen = {f: bound for f, bound in chosen.items() if lonely.isdisjoint(words.traces(f))}
    facts = [system.follows(*pair) for pair in list(chosen.items())[:MAX_BOUNDS]]
    goal, scope = system.reduced(system.goal), system.numbers
    return system.follows(system.goal, by_names(scope, goal, [*scope.about(goal), *facts]))


def _lonely(formulas: Sequence[Term], wanted: set[Term]) -> set[Term]:
    """The new traces that are in only one formula, besides the one that gives their sign."""
    found = [atom for f in formulas if (own := words.traces(f))[1:] for atom in own]
    return {atom for atom in words.traces(*formulas) if found.count(atom) < 2} - wanted


def _bounds(system: System, vectors: Sequence[Vector]) -> Iterator[Fact]:
    written = [
        t for formula in system.formulas for t in formula.subterms() if t.free <= formula.free
    ]
    for term in written:
        if term.op == "dot":
            yield at(cauchy_schwarz(), dict(zip((U, W), term.args, strict=True)))
        elif term.op == "norm2":
            yield norm_positive(term.args[0])
            yield from _splits(words.letters(term.args[0]))
    for vector in vectors:
        yield norm_positive(vector.term)
    for vector in vectors:
        yield from _splits(vector.word)
    for one, other in pairs(vectors):
        yield at(cauchy_schwarz(), {U: one.term, W: other.term})


def _splits(factors: tuple[Term, ...]) -> Iterator[Fact]:
    for cut in range(1, len(factors)):
        halves = {U: words.times(*factors[:cut]), V: words.times(*factors[cut:])}
        yield from map(norm_positive, halves.values())
        yield at(matrix_laws.submultiplicative(), halves)
