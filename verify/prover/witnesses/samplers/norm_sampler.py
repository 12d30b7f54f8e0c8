"""Small matrices again, with a named norm for each name of one, and quadratics that suit it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from flint import fmpq, fmpq_mat

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import ONE, ZERO, eq, sub
from certiform.verify.kernel.evaluation import Evaluator, Truth
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.points import Value
from certiform.verify.kernel.spectra import stretch
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.witnesses.samplers import small_matrices
from certiform.verify.prover.witnesses.samplers.matrix_sampler import (
    Cell,
    MatrixPoint,
    MatrixSampler,
)

NORMS = MAX, SUM, EUCLIDEAN, OPERATOR, NUCLEAR
"""The last two are Euclid's on vectors."""


class NormSampler(MatrixSampler):
    def _unmended(self, numbers: Mapping[str, Value], attempt: int) -> MatrixPoint:
        trial, heads = super()._unmended(numbers, attempt), self._statement.heads
        is_wide = any(head.shape and ONE not in head.shape for head in heads.values())
        names = (name for name, head in heads.items() if head.sort == "norm")
        chosen = {name: self._random.choice(NORMS if is_wide else NORMS[:3]) for name in names}
        return replace(trial, terms={**trial.terms, **chosen})

    def _mend(self, trial: MatrixPoint, formula: Term, cells: list[Cell]) -> MatrixPoint:
        if formula.op in classes.DIFFERENTIABLE and formula.args[1:]:
            return self._in_its_class(trial, formula)
        if formula.op == "every" and formula.args[1].op in ("le", "ge"):
            return self._bounded_below(trial, formula, cells)
        if formula.op == "pd":
            formula = Term("psd", *formula.args)
        return super()._mend(trial, formula, cells)

    def _in_its_class(self, trial: MatrixPoint, membership: Term) -> MatrixPoint:
        """The curvatures are at the edge of the class, or 0: claims fail there first."""
        function, *parameters = membership.args
        given = dict(zip(classes.CLASSES[membership.op].parameters, parameters, strict=True))
        [high], [low] = (trial.numbers(given.get(x, ZERO)) for x in (classes.L, classes.mu))
        rows, columns = (int(*trial.numbers(size)) for size in function.point_shape)
        high /= stretch(
            Evaluator(trial.point).value(given.get(classes.N, EUCLIDEAN)), (rows, columns)
        )
        curvatures = [high, high, low, *([-high] if "convex" not in membership.op else [])]
        size, random = math.prod((rows, columns)), self._random
        values = random.choice(
            [[random.choice(curvatures)] * size, random.choices(curvatures, k=size)]
        )
        basis = small_matrices.orthogonal(random, size)
        hessian = basis * small_matrices.diagonal(values, size, size) * basis.transpose()
        return trial.with_cell((function.value, 0), hessian)

    def _bounded_below(self, trial: MatrixPoint, formula: Term, cells: list[Cell]) -> MatrixPoint:
        """A bound on a function is made tight, once the function has one."""
        u, comparison = formula.args
        high, low = comparison.args if comparison.op == "ge" else comparison.args[::-1]
        tight = eq(Term("inf", u, sub(high, low)))
        heads = self._statement.heads
        names = [name for name, kind in sorted(formula.free) if (name, 0) in trial.cells]
        for name in (each for each in names if heads[each].op == "variable"):
            with suppress(ArithmeticError):
                if solved := self._solved(trial, tight, (name, 0)):
                    return solved
        if trial.truth(tight) is not Truth.UNDEFINED:
            return super()._mend(trial, formula, cells)
        for name in (each for each in names if heads[each].op == "map"):
            hessian = trial.cells[name, 0]
            top = max(map(abs, hessian.entries())) or fmpq(1)
            round_: fmpq_mat = small_matrices.identity(hessian.nrows()) * top
            trial = trial.with_cell((name, 0), round_)
        return trial
