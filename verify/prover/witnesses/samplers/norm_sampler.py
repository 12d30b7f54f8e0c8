"""Small matrices again, with a named norm for each name of one, and quadratics that suit it.

A witness has small rational matrices, quadratic functions, and one of the five named norms for each
`norm`.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from flint import fmpq, fmpq_mat

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import FALSE, ONE, ZERO, eq, sub
from certiform.verify.kernel.evaluation import Evaluator, Truth
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.numbers import UnknownError
from certiform.verify.kernel.points import Value
from certiform.verify.kernel.spectra import stretch
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook
from certiform.verify.prover.witnesses.samplers import small_matrices
from certiform.verify.prover.witnesses.samplers.matrix_sampler import (
    Cell,
    MatrixPoint,
    MatrixSampler,
)

NORMS = MAX, SUM, EUCLIDEAN, OPERATOR, NUCLEAR
"""The last two are Euclid's on vectors."""
FEW_COORDINATES = 4
"""Under a "for all", one draw in twenty may have more."""
MULTIPLES = tuple(map(fmpq, ("0", "1", "1", "1", "-1", "2", "10", "1/10", "-1/10", "-1/10")))


def _decisive(check: Callable[[Sample], Outlook]) -> Callable[[Sample], Outlook]:
    return lambda sample: Outlook.HOLDS if (found := check(sample)) is Outlook.TIE else found


class NormSampler(MatrixSampler):
    @cached_property
    def _has_quantifier(self) -> bool:
        return any(term.op == "every" for term in self._statement.terms)

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """Sides that balls cannot tell apart are likely equal, so such points are passed over."""
        for candidate in super().candidates(effort):
            is_example = self._statement.conclusion == FALSE
            yield candidate if is_example else candidate._replace(check=_decisive(candidate.check))

    def _unmended(self, numbers: Mapping[str, Value], attempt: int) -> MatrixPoint:
        trial, heads = super()._unmended(numbers, attempt), self._statement.heads
        sizes = (trial.cells[name, 1].nrows() for name, head in heads.items() if head.op == "map")
        if self._has_quantifier and attempt % 20 != 19 and max(sizes, default=0) > FEW_COORDINATES:
            raise UnknownError("a quantifier over so many coordinates is slow to evaluate")
        is_wide = any(head.shape and ONE not in head.shape for head in heads.values())
        names = (name for name, head in heads.items() if head.sort == "norm")
        chosen = {name: self._random.choice(NORMS if is_wide else NORMS[:3]) for name in names}
        trial = self._aligned(trial) if attempt % 3 else trial
        return replace(trial, terms={**trial.terms, **chosen})

    def _aligned(self, trial: MatrixPoint) -> MatrixPoint:
        """Each matrix, and each gradient at 0, is a multiple of one. Hölder is tight there."""
        cells, bases, random = dict(trial.cells), dict[tuple[int, ...], fmpq_mat](), self._random
        for (name, at), old in trial.cells.items():
            head = self._statement.heads[name]
            if (head.op, at) == ("map", 0) and random.random() < 0.6:
                cells[name, at] = old * 0
            elif shape := head.point_shape if (head.op, at) == ("map", 1) else head.shape:
                sizes = tuple(int(*trial.numbers(size)) for size in shape)
                draw = small_matrices.orthonormal if random.random() < 0.7 else small_matrices.plain
                base = bases.setdefault(sizes, draw(random, *sizes)) * random.choice(MULTIPLES)
                cells[name, at] = fmpq_mat(old.nrows(), old.ncols(), base.entries())
        return replace(trial, cells=cells)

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
        if given.get(classes.N) and random.random() < 0.3:  # The edge of the class in the norm 1
            signs = fmpq_mat(size, 1, random.choices((1, -1), k=size))
            hessian = signs * signs.transpose() * high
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
