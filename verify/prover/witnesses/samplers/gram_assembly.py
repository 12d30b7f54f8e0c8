"""Turns exact parameters, vectors and values into a point that the kernel can evaluate."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from certiform.verify.kernel.building import ONE, add, div, mul, number, sub
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.points import Listed, Point
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    has_matrices,
    replaced,
    root_degree,
    sqrt,
)
from certiform.verify.prover.numbers.function_field import Quotient
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.interpolation import Member
from certiform.verify.prover.squares.parameter_region import Floats
from certiform.verify.prover.squares.setting import Setting
from certiform.verify.prover.witnesses.point_values import as_value
from certiform.verify.prover.witnesses.samplers.worst_case import Data
from certiform.verify.prover.witnesses.unroll import dimensions


class Exact:
    """Short fractions, and roots of them, near a value of the parameters."""

    def __init__(self, setting: Setting, near: Floats, reach: float) -> None:
        self.setting, self._field = setting, setting.field
        field, self._table = setting.field, dict[Term, Term]()
        for atom in setting.parameters.free:
            if atom.symbol or has_matrices(atom) or (atom.free and root_degree(atom) == 2):
                x = Fraction(near[field.place[atom]])
                room = Fraction(reach) * (abs(x) if abs(x) > 1e-3 or reach < 1e-3 else 1)
                self._table[atom] = number(
                    round(x) if atom.sort == "integer" else balls.simplest(x - room, x + room)
                )
        for atom, lead, slope, constant in field.roots:
            middle = div(field.term(slope), field.term(2 * lead))
            spread = sqrt(add(mul(middle, middle), div(field.term(constant), field.term(lead))))
            sides = [self._put(add(middle, spread)), self._put(sub(middle, spread))]
            self._table[atom] = min(sides, key=lambda x: abs(_float(x) - near[field.place[atom]]))
        for atom, value in zip(field.atoms, setting.parameters.values, strict=True):
            if atom.symbol and atom not in self._table:
                self._table[atom] = self.of(value)
        self.floats: Floats = np.array(
            [[_float(self._put(atom))] for atom in field.atoms] or [[1.0]]
        )

    @property
    def is_allowed(self) -> bool:
        """Whether no fact about the parameters is seen to fail."""
        facts = (fact.formula for fact in self.setting.parameters.facts)
        formulas = [self._put(each) for each in facts if not has_matrices(each)]
        holds = all(each.free or balls.truth(each, {}) for each in formulas)
        return holds and bool(np.isfinite(self.floats).all())

    def of(self, value: Quotient) -> Term:
        return self._put(div(self._field.term(value.top), self._field.term(value.bottom)))

    def number(self, term: Term) -> Term:
        """A name of which nothing is known is 1."""
        term = self._put(term)
        return normal(replaced(term, dict.fromkeys(named_values(term), ONE)))

    def _put(self, term: Term) -> Term:
        return normal(replaced(replaced(normal(term), self._table), self._table))


def _float(term: Term) -> float:
    return np.nan if term.free else float(balls.value(term, {}))


class Assembly:
    def __init__(self, exact: Exact, data: Data, dimension: int) -> None:
        self._exact, self._setting, self._data, self._size = exact, exact.setting, data, dimension

    def point(
        self, statement: Statement, counts: Mapping[Term, Term], seen: Sequence[Term]
    ) -> Point:
        """`seen` are the members of sequences that matter."""
        fixed = dict.fromkeys(dimensions(statement), number(self._size)) | dict(counts)
        point: dict[str, Any] = {}
        for name, head in statement.heads.items():
            if head.op == "map":
                point[name] = self._member(head)
            elif head.indices:
                point[name] = self._sequence(head, seen, statement)
            else:
                point[name] = as_value(fixed[head]) if head in fixed else self._value(head)
        return point

    def _value(self, term: Term) -> Any:
        return self._vector(term) if term.shape else as_value(self._exact.number(term))

    def _vector(self, term: Term) -> tuple[tuple[Fraction | Term], ...]:
        weights = {a: self._exact.of(c) for a, c in self._setting.vector(term).items()}
        columns = {a: [*self._data.vectors.get(a, ()), *[0] * self._size] for a in weights}
        return tuple(
            (as_value(normal(add(*(mul(c, number(columns[a][at])) for a, c in weights.items())))),)
            for at in range(self._size)
        )

    def _sequence(self, head: Term, seen: Sequence[Term], statement: Statement) -> Listed:
        """What a recurrence fixes is left out."""
        own = [each for each in seen if each.symbol == head.symbol]
        for recurrence in statement.recurrences:
            own = list(recurrence.free_values) if recurrence.head.symbol == head.symbol else own
        at = [int(index.value) for each in own if (index := normal(each.indices[0])).op == "number"]
        span = range(min(at, default=0), max(at, default=0) + 1)
        values = tuple(self._value(head.with_args(*head.sizes, number(k))) for k in span)
        return Listed(span.start, values, values[-1])

    def _member(self, head: Term) -> Samples | Affine | Hull:
        member = next(each for each in self._setting.members if each.map == head)
        origin = ((0,),) * self._size
        if member.kind == "convex_set":
            inside = [
                f.args[1]
                for f in self._setting.scope.known
                if f.args[:1] == (head,) and f.op == "inside"
            ]
            corners = dict.fromkeys(map(self._vector, (*member.landings, *inside)))
            return Hull(tuple(corners) or (origin,))
        parameters = tuple(as_value(self._exact.number(each)) for each in member.parameters)
        if not CLASSES[member.kind].interpolates:
            span = range(self._size)
            return Affine([[parameters[0] if i == j else 0 for j in span] for i in span], origin)
        return Samples(member.kind, parameters, tuple(dict.fromkeys(self._rows(member))))

    def _rows(self, member: Member) -> Iterator[tuple[Any, Any, Fraction]]:
        def row(point: Term, slope: Term) -> tuple[Any, Any, Fraction]:
            value = self._data.numbers.get(normal(Term("value", member.map, point)), Fraction(0))
            return self._vector(point), self._vector(slope), value

        kind = CLASSES[member.kind]
        for point in filter(member.has_slope_at, member.points):
            yield row(point, Term(kind.field, member.map, point))
        for prox in member.landings if kind.has_kinks else ():
            _, step, start = prox.args
            yield row(
                prox,
                Term("scale", div(ONE, self._exact.number(step)), matrix_sub(start, prox)),
            )
