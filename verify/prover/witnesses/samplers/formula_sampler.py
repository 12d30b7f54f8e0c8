"""Points on a line, where a function is Huber's, |x|, softplus or a wave.

Such a function can be bounded below with a bounded gradient, have a kink, or have no minimiser.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    div,
    exp,
    ge,
    gt,
    le,
    log,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.formulas import ARGUMENT as X
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.kinds import memberships
from certiform.verify.kernel.members import Member
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.witnesses.candidate import Candidate, CandidateSampler, for_a_while
from certiform.verify.prover.witnesses.point_values import as_term
from certiform.verify.prover.witnesses.samplers.coordinate_sampler import Coordinates
from certiform.verify.prover.witnesses.samplers.table import entries_for

SECONDS = 0.15
"""For each shape and round, from the second on: quadratics refute most false claims."""
_HALF, _SIZE = number(Fraction(1, 2)), Term("abs", X)


class Shape(NamedTuple):
    """A function is a positive multiple of one of these."""

    formula: Formula
    curvatures: tuple[Term, ...]
    """The least and the greatest, away from any kink."""
    has_kink: bool = False


SHAPES = (
    Shape(
        Formula(
            Term("ite", le(_SIZE, ONE), mul(_HALF, power(X, 2)), sub(_SIZE, _HALF)),
            Term("max", MINUS_ONE, Term("min", X, ONE)),
        ),
        (ZERO, ONE),
    ),
    Shape(Formula(_SIZE, Term("ite", ge(X), ONE, MINUS_ONE)), (ZERO,), has_kink=True),
    Shape(Formula(log(add(ONE, exp(X))), div(exp(X), add(ONE, exp(X)))), (ZERO, power(_HALF, 2))),
    Shape(Formula(add(ONE, neg(Term("cos", X))), Term("sin", X)), (MINUS_ONE, ONE)),
)


class FormulaSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._scope = statement, scope
        self._sources: list[tuple[Coordinates, CandidateSampler]] | None = None

    def candidates(self, effort: int) -> Iterator[Candidate]:
        if effort and self._sources is None:
            self._sources = []
            for shape in SHAPES:
                with suppress(*FAILURES):
                    plain = (chart := _Line(self._statement, shape)).statement
                    self._sources += [
                        (chart, x.sampler(plain, self._scope)) for x in entries_for(plain)
                    ]
        for line, sampler in self._sources or ():
            drawn = for_a_while(sampler.candidates(effort - 1), SECONDS, self._scope.state)
            yield from map(line.lifted, drawn)


class _Line(Coordinates):
    def __init__(self, original: Statement, shape: Shape) -> None:
        self._form = shape
        kinds = [CLASSES.get(each.op) for each in memberships(original)]
        if not all(x and x.field == "grad" and x.interpolates for x in kinds):
            raise RefusedError("only a function has a formula")
        if shape.has_kink and not all(x and x.has_kinks for x in kinds):
            raise RefusedError("the class has no kinks")
        super().__init__(original, 1, 1)

    def _at(self, use: Term, formula: Term) -> Term:
        [[scale]], [x] = self._matrix(use.args[0]), self._parts(use.args[1])
        return mul(scale, substitute(formula, {X: x}))

    def _scalar(self, term: Term) -> Term:
        if term.op == "value":
            return self._at(term, self._form.formula.value)
        return super()._scalar(term)

    def _parts(self, term: Term) -> list[Term]:
        if term.op == "prox" or any(x.op == "map" and x.indices for x in term.args):
            raise RefusedError("a prox or a family has no formula")
        if term.op == "grad":
            return [self._at(term, self._form.formula.slope)]
        return super()._parts(term)

    def _membership(self, formula: Term) -> Iterator[Term]:
        (member, *given), kind = formula.args, CLASSES[formula.op]
        [[scale]] = self._matrix(member)
        yield gt(scale)
        values = dict(zip(kind.parameters, map(self._scalar, given), strict=True))
        for c in (mul(scale, each) for each in self._form.curvatures):
            for form in kind.forms:
                total = add(*map(mul, form, (mul(_HALF, c), ONE, c, mul(c, c))))
                yield ge(substitute(total, values))

    def _map(self, head: Term, given: Callable[[Term], Any]) -> Member:
        [[scale]] = self._matrix(head)
        factor, own = as_term(given(scale)), self._form.formula
        return own if factor == ONE else Formula(mul(factor, own.value), mul(factor, own.slope))
