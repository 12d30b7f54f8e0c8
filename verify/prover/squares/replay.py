"""Has the kernel check a certificate: the signs of its weights, and then one identity."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np
from flint import fmpq_mpoly

from certiform.verify.kernel.building import ONE, ZERO, add, ge, gt, mul, ne, number
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.vector_laws import norm_positive, orthogonal
from certiform.verify.prover.numbers.function_field import Quotient, common_denominator
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.words import zeros
from certiform.verify.prover.squares.linear_forms import combined, legible, squares, vector_term
from certiform.verify.prover.squares.parameter_region import values_at
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.squares.setting import Row, Setting


class _Factored(NamedTuple):
    """A positive number, times terms that are to be positive, times the squares of others."""

    constant: Term
    signed: list[Term]
    squared: list[Term]


class Combination:
    """`goal` is the rows times their multipliers, plus squares and a constant."""

    def __init__(self, setting: Setting, goal: Term, multipliers: Mapping[Row, Quotient]) -> None:
        self._setting, self._goal, self._field = setting, goal, setting.field
        self._multipliers = {row: each for row, each in multipliers.items() if each}
        one = self._field.one
        parts = [(one, goal), *((-each, row.term) for row, each in self._multipliers.items())]
        free = combined((weight, setting.form(term)) for weight, term in parts)
        if (found := squares(free, self._field)) is None or any(len(key) == 1 for key in free):
            raise RefusedError("what is left is not a sum of squares")
        self._squares, self._constant = found, free.get((), self._field.zero)
        written = combined((weight, setting.written(term)) for weight, term in parts)
        self._cofactors = setting.cofactors(written)
        self._positive: list[tuple[Quotient, Fact]] = [
            (each, row.fact) for row, each in self._multipliers.items() if row.op != "eq"
        ]
        for weight, vector in found:
            scale = self._field.quotient(common_denominator(vector.values()))
            square = norm_positive(vector_term(vector, scale.top))
            self._positive.append((weight / (scale * scale), square))
        if self._constant:
            self._positive.append((self._constant, restated(gt(ONE))))
        self._prepare()

    def _prepare(self) -> None:
        """Clear the denominators, and take each factor's sign from a point where all is well."""
        field, points = self._field, self._setting.region.points
        signs = [values_at(weight, points) > 0 for weight, _ in self._positive]
        holds = np.logical_and.reduce([np.ones(points.shape[1], dtype=bool), *signs])
        if not holds.any():
            raise RefusedError("a weight is negative")
        self._points, self._at = points, int(np.argmax(holds))
        weights = [field.one, *self._multipliers.values(), *(each for each, _ in self._positive)]
        weights += [each for vector in self._cofactors.values() for each in vector.values()]
        self._scale = common_denominator(weights)
        for base, exponent in self._scale.factor()[1]:
            if exponent % 2 and not self._keeps_sign(base):
                self._scale *= base
        self._scale *= self._sign(self._scale)
        self._below = self._factored(self._scale)
        self._above = [self._factored(weight.times(self._scale)) for weight, _ in self._positive]

    def _sign(self, polynomial: fmpq_mpoly) -> int:
        value = values_at(Quotient(self._field, polynomial, self._field.unit), self._points)
        return 1 if value[self._at] > 0 else -1

    def _keeps_sign(self, polynomial: fmpq_mpoly) -> bool:
        values = values_at(Quotient(self._field, polynomial, self._field.unit), self._points)
        return not ((values > 0).any() and (values < 0).any())

    def _factored(self, polynomial: fmpq_mpoly) -> _Factored:
        """The factors that change sign stay together, as their product may not."""
        constant, factors = polynomial.factor()
        odd = [base for base, exponent in factors if exponent % 2]
        signed = [base for base in odd if self._keeps_sign(base)]
        if changing := [base for base in odd if base not in signed]:
            signed.append(reduce(fmpq_mpoly.__mul__, changing))
        return _Factored(
            number(abs(rational(constant))),
            [self._field.term(base * self._sign(base)) for base in signed],
            [self._field.term(base) for base, exponent in factors for _ in range(exponent // 2)],
        )

    @property
    def conditions(self) -> list[Term]:
        """What the parameters must satisfy."""
        strict = [*map(gt, self._below.signed), *map(ne, self._below.squared)]
        weak = [
            ge(each) for above in self._above for each in above.signed if gt(each) not in strict
        ]
        return list(dict.fromkeys([*strict, *weak]))

    def may_hold(self, condition: Term) -> bool:
        """Whether no sample speaks against one of the conditions."""
        return self._keeps_sign(self._field.polynomial(expanded(condition.args[0])))

    def proof(self, scope: Scope) -> Fact:
        """goal ≥ 0, in a scope where the conditions can be shown."""
        if not all(found := [shown(scope, each) for each in self.conditions]):
            raise RefusedError("the sign of a weight is not proved")
        facts = {fact.formula: fact for fact in found if fact}

        def sign(factored: _Factored) -> Fact:
            parts = [facts.get(gt(each)) or facts[ge(each)] for each in factored.signed]
            parts += [inference.squared(each, facts.get(ne(each))) for each in factored.squared]
            return reduce(inference.product, parts, restated(gt(factored.constant)))

        pairs = zip(self._above, self._positive, strict=True)
        parts = [inference.product(sign(above), fact) for above, (_, fact) in pairs]
        for row, weight in self._multipliers.items():
            if row.op == "eq":
                parts.append(
                    inference.multiple(self._field.term(weight.times(self._scale)), row.fact)
                )
        for equation, vector in self._cofactors.items():
            parts.append(orthogonal(vector_term(vector, self._scale), equation))
        below = sign(self._below)
        total = mul(below.formula.args[0], self._goal)
        parts.append(restated(ge(ZERO)))
        identity = self._setting.parameters.vanishing(inference.excess(total, parts))
        fact = inference.cancelled(below, inference.summed(total, parts, identity))
        scope.state.accounts[fact] = tuple(self._account(scope))
        return fact

    def _account(self, scope: Scope) -> Iterator[ProvedStep]:
        """Nothing is said of a goal that is one square."""
        if not self._multipliers and len(self._positive) <= 1:
            return
        cases = tuple(map(tidied, scope.local))
        for row, weight in self._multipliers.items():
            line = f"take {text(tidied(legible(weight)))} times {row.known.source}"
            yield ProvedStep(line, tidied(row.known.fact.formula), cases)
        left = [legible(self._constant)] if self._constant else []
        for weight, vector in self._squares:
            parts = [Term("scale", legible(each), atom) for atom, each in vector.items()]
            total = Term("matrix_add", *parts, zeros(parts[0]))
            left.append(mul(legible(weight), Term("norm2", total)))
        if left:
            yield ProvedStep("what is left is a sum of squares", tidied(ge(add(*left))), cases)
