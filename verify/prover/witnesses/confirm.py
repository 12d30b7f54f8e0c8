"""Has the kernel accept a witness or an example: by evaluation, or else by a proof."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    all_of,
    conjuncts,
    number,
)
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.obligations import at_point, unsettled
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.realisation import is_about_chance, realised
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_op, variables
from certiform.verify.prover.tactics.analysis.boxes import has_long_sum
from certiform.verify.prover.witnesses.proof_at_point import ProofAtPoint


class Confirmation:
    """The verdict with a point as its witness; or as its example, if there is a `proof`.

    Each method raises `RefusedError` if the point is not confirmed.
    """

    def __init__(self, scope: Scope, statement: Statement, proof: Fact | None = None) -> None:
        self._scope, self._statement = scope.blank(), statement
        self._is_refuting = proof is None
        self._rule: Callable[..., Judgement] = partial(rules.refute, statement)
        if proof is not None:
            self._rule = partial(rules.conclude, statement, proof)
        self._formula = Term("and", *statement.hypotheses, *[statement.conclusion] * (not proof))

    def of(self, point: Point) -> Judgement:
        with suppress(RefusedError):
            return self.by_evaluation(point)
        return self.by_proof(point)

    def by_evaluation(self, point: Point) -> Judgement:
        if self._is_long(point):
            raise RefusedError("the point is too far out to evaluate")
        return self._rule(point)

    def by_proof(self, point: Point) -> Judgement:
        """A point of numbers can go into the formulas, so that nothing long is evaluated."""
        statement, is_long = self._statement, self._is_long(point)
        if is_about_chance(statement) and not is_long:
            return self._by_proof_without_chance(point)
        is_of_numbers = all(head.op == "variable" for head in statement.heads.values())
        is_plain = is_of_numbers and not statement.mentions_sequences(self._formula)
        if not is_long and (has_op(self._formula, "forall", *OVER_VALUES) or not is_plain):
            with suppress(*FAILURES):
                defined = self._with_definitions(point)
                there = ProofAtPoint(self._scope, statement, defined)
                left = unsettled(statement, defined, self._is_refuting)
                return self._rule(defined, there.show(there.scope, left))
        if not is_plain:
            raise RefusedError("the point is not confirmed")
        return self._rule(point, self._scope.prove(at_point(statement, point, self._is_refuting)))

    def _by_proof_without_chance(self, point: Point) -> Judgement:
        try:
            plain, values = realised(self._statement, point, self._is_refuting)
            values = Confirmation(self._scope, plain)._with_definitions(values)
            there = ProofAtPoint(self._scope, plain, values)
            fact = there.show(there.scope, unsettled(plain, values, refuting=False))
        except FAILURES as error:
            raise RefusedError("the point is not confirmed") from error
        return self._rule({**point, **values}, fact)

    def _is_long(self, point: Point) -> bool:
        """Whether exact evaluation would take too long: the kernel's own limit is far higher."""
        formula = self._formula
        whole = {x: point.get(x.value[0]) for x in variables(formula) if x.sort == "integer"}
        values = {x: number(given) for x, given in whole.items() if isinstance(given, Fraction)}
        is_stepwise = has_op(formula, "product", "range_min", "range_max")
        if is_stepwise or self._statement.mentions_sequences(formula):
            return any(abs(each.value) > balls.MAX_STEPS for each in values.values())
        return has_op(formula, "sum") and has_long_sum(substitute(formula, values))

    def _with_definitions(self, point: Point) -> Point:
        """Where evaluation does not confirm a hypothesis `name = term`, the name gets the term."""
        statement, done = self._statement, set[object]()
        for formula in conjuncts(all_of(*statement.hypotheses)):
            is_equation = formula.op in ("eq", "matrix_eq")
            if is_equation and decide(formula, point, statement.recurrences) is Truth.UNKNOWN:
                for name, value in formula.args, formula.args[::-1]:
                    is_name = name.symbol and not name.indices and name.sort != "integer"
                    if name.symbol and is_name and name.symbol not in done | value.free:
                        point = {**point, name.symbol[0]: value}
                        done |= value.free | {name.symbol}
                        break
        return point
