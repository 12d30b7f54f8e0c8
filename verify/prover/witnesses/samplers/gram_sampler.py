"""Points with vectors, whose inner products a semidefinite program chooses.

The steps are unrolled, and the hypotheses and the failure of the conclusion are split into cases.

A witness gives a function by its values and gradients at a few points, which an interpolation
theorem extends, or is affine. A false rate is unrolled.

An integer is tried up to 9 past its bound, and at most at 40. A witness with irrational points is
out of reach, unless it is affine.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain, islice, product

import numpy as np

from certiform.verify.kernel.building import FALSE, TRUE, all_of, gt, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import opposite, variables
from certiform.verify.prover.numbers.indices import range_in
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.witnesses.candidate import Candidate, evaluated_outlook
from certiform.verify.prover.witnesses.samplers.gram_points import Case
from certiform.verify.prover.witnesses.unroll import first_cases, integer_values, written_out

COUNTINGS = 3, 7, 9, 14, 20, 30, 40
"""For each effort: at how many values of the counters a witness is sought."""
MAX_STEPS = 8
"""How far past its bound a counter may be."""
MAX_COUNT = 40
"""A program for more steps than this would be too large."""
MAX_CASES = 12
PARAMETER_VALUES = 6


class GramSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._scope = statement, scope
        allowed = integer_values(statement, _counters(statement), MAX_STEPS)
        self._countings = [
            {x: number(k) for x, k in each.items()}
            for each in allowed
            if all(k <= MAX_COUNT for k in each.values())
        ]
        self._cases: dict[int, list[Case]] = {}

    def candidates(self, effort: int) -> Iterator[Candidate]:
        roomy = partial(Case.roomy, count=PARAMETER_VALUES * (1 + effort), turn=effort)
        for at, counts in enumerate(self._countings[: COUNTINGS[effort]]):
            if at not in self._cases:
                self._cases[at] = list(self._failures(counts))
            for case in self._cases[at]:
                for way in Case.at_zero, roomy:
                    self._scope.state.seconds_left()
                    with suppress(*FAILURES, np.linalg.LinAlgError), np.errstate(all="ignore"):
                        yield from map(self._candidate, way(case))

    def _candidate(self, point: Point) -> Candidate:
        """Its numbers are as short as they can be already."""
        outlook = evaluated_outlook(self._statement, point)
        return Candidate(Sample({}), lambda _: outlook, lambda _: [point])

    def _failures(self, counts: Mapping[Term, Term]) -> Iterator[Case]:
        """Ways for the hypotheses to hold, and the conclusion to be false or undefined."""
        statement, formulas = self._statement, list[Term]()
        with suppress(*FAILURES):
            given = written_out(substitute(all_of(*statement.conditions), counts), _geometric)
            failing = opposite(first_cases(statement.domain.holds(statement.conclusion), 1))
            scope = self._scope.assuming(given)
            for part in islice(
                _cases(written_out(substitute(failing, counts), _geometric)), MAX_CASES
            ):
                if not (is_plain(normal(part)) and shown(scope, opposite(part))):
                    formulas += islice(_cases(all_of(given, part)), MAX_CASES)
        for formula in formulas:
            with suppress(*FAILURES, np.linalg.LinAlgError), np.errstate(all="ignore"):
                yield Case(statement, self._scope, counts, formula)


def _counters(statement: Statement) -> list[Term]:
    """The integers in an index, in the ends of a range or in an exponent."""
    places: list[Term] = []
    for term in Term("and", *statement.hypotheses, statement.conclusion).subterms():
        if term.op == "forall":
            places += filter(None, range_in(term)[1:3])
        elif term.op in BINDERS:
            places += term.args[1:-1]
        elif term.symbol or term.op == "pow":
            places += term.indices if term.symbol else term.args[1:]
    found = {x for place in places for x in variables(place) if x.symbol in statement.symbols}
    return sorted(x for x in found if x.sort == "integer")


def _geometric(formula: Term) -> Term | None:
    """A prox exists where its step is positive, and a point outside a set is off its projection."""
    if formula.op == "has_prox":
        return gt(formula.args[1])
    if formula.op == "not" and formula.args[0].op == "inside":
        where, point = formula.args[0].args
        return gt(Term("norm2", matrix_sub(point, Term("proj", where, point))))
    return None if formula.sort == "boolean" else formula


def _cases(formula: Term) -> Iterator[Term]:
    """Conjunctions, each of which implies the formula. An "or" of parameters stays whole."""
    if normal(formula) in (TRUE, FALSE):
        yield from {normal(formula)} - {FALSE}
    elif formula.op == "implies":
        yield from chain(_cases(opposite(formula.args[0])), _cases(formula.args[1]))
    elif formula.op == "not" and (denial := opposite(formula.args[0])) != formula:
        yield from _cases(denial)
    elif formula.op == "or":
        yield from chain.from_iterable(map(_cases, formula.args))
    elif formula.op == "and":
        parts = ([part] if is_plain(normal(part)) else _cases(part) for part in formula.args)
        yield from (all_of(*chosen) for chosen in product(*parts))
    elif formula.op == "ne" and not is_plain(normal(formula)):
        yield from (Term(op, *formula.args) for op in ("gt", "lt"))
    else:
        yield formula
