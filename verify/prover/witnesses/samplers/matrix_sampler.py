"""Points with small matrices: drawn, mended to fit the hypotheses, and moved towards failure.

Witnesses have sizes up to 3 past their bounds, and at most 16, and a few steps.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import chain, cycle, islice, permutations, product
from random import Random

import numpy as np
from flint import fmpq, fmpq_mat

from certiform.verify.kernel.building import MINUS_ONE, ONE, conjuncts, number, sub, variable
from certiform.verify.kernel.evaluation import Evaluator, Truth
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import UnknownError, is_exact
from certiform.verify.kernel.points import Listed, Point, Value
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import has_matrices, has_op
from certiform.verify.prover.numbers.indices import range_in
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.sampling import Sample, Sampler
from certiform.verify.prover.witnesses.candidate import Candidate, Outlook, evaluated_outlook
from certiform.verify.prover.witnesses.samplers import small_matrices
from certiform.verify.prover.witnesses.unroll import dimensions, first_cases, integer_values

DRAWS = 100, 250, 0, 500, 0, 1_000, 0
"""For each effort: how many points are drawn. Twice as many moves follow."""
KEPT = 6
"""So many of the points that are closest to failing are moved."""
SIZE_REACH = 2
"""A size is at most so far above the least that the hypotheses allow."""
MAX_SIZE = 16
LISTED = 4
"""A sequence has so many values of its own, from index 0. Then its last one repeats."""
MAX_MENDS = 8
MAX_BITS = 60

Cell = tuple[str, int]
"""A name, and the index of one of its values."""


@dataclass(frozen=True)
class MatrixPoint:
    """Integers, and a matrix for each other value: 1 × 1 for a real number."""

    statement: Statement
    whole: Mapping[str, int]
    cells: Mapping[Cell, fmpq_mat]
    terms: Mapping[str, Term]
    """For the names that an equation gives a value which is not rational."""

    def with_cell(self, cell: Cell, value: fmpq_mat) -> "MatrixPoint":
        return replace(self, cells={**self.cells, cell: value})

    @cached_property
    def point(self) -> dict[str, Value]:
        point: dict[str, Value] = {name: Fraction(value) for name, value in self.whole.items()}
        for name in dict(self.cells.keys()):
            head = self.statement.heads[name]
            own = {at: value for (other, at), value in self.cells.items() if other == name}
            values = [tuple(tuple(map(rational, row)) for row in m.tolist()) for m in own.values()]
            given = values if head.shape or head.op == "map" else [rows[0][0] for rows in values]
            if head.op == "map":
                point[name] = Affine(*given)
            else:
                point[name] = (
                    Listed(min(own), given, given[-1]) if len(head.indices) == 1 else given[0]
                )
        return {**point, **self.terms}

    def candidate(self) -> Candidate:
        """With a variable for each entry. The two halves of a symmetric matrix share theirs."""
        if self.truth(first_cases(self.statement.conclusion)) is Truth.TRUE:
            return Candidate(Sample({}), lambda _: Outlook.HOLDS, lambda _: ())
        names, numbers = dict[Cell, list[Term]](), dict[Term, fmpq]()
        for cell, matrix in self.cells.items():
            places = list(product(range(matrix.nrows()), range(matrix.ncols())))
            if matrix == matrix.transpose():
                places = [(min(place), max(place)) for place in places]
            names[cell] = [variable(f"{cell} at {place}") for place in places]
            numbers.update(zip(names[cell], matrix.entries(), strict=True))

        def point(sample: Sample) -> Point:
            cells = {
                cell: fmpq_mat(old.nrows(), old.ncols(), [sample.numbers[x] for x in names[cell]])
                for cell, old in self.cells.items()
            }
            return replace(self, cells=cells).point

        return Candidate(
            Sample(numbers),
            lambda sample: evaluated_outlook(self.statement, point(sample)),
            lambda sample: [point(sample)],
        )

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.point, self.statement.recurrences)

    def truth(self, formula: Term) -> Truth:
        return self._evaluator.truth(formula)

    def numbers(self, term: Term) -> list[fmpq]:
        """The entries of a matrix, or one number. Raises an `ArithmeticError` unless exact."""
        value = self._evaluator.value(term)
        found = list(chain(*value)) if term.shape else [value]
        if not all(map(is_exact, found)):
            raise UnknownError("a value is not rational")
        return found

    def margin(self, formula: Term | None = None) -> float:
        """How clearly the conclusion holds, from 0 to 1. A tie at 0 shows nothing, and gives 1."""
        formula = formula or self.statement.conclusion
        with suppress(ArithmeticError, np.linalg.LinAlgError):
            if formula.op in ("and", "implies"):
                parts = formula.args if formula.op == "and" else formula.args[1:]
                return min(map(self.margin, parts), default=1)
            if formula.op in ("le", "lt", "ge", "gt"):
                a, b = (float(self._evaluator.value(side)) for side in formula.args)
                return abs(a - b) / (abs(a) + abs(b) + 1e-3) if abs(a - b) > 1e-12 else 1
            if formula.op == "psd":
                rows = self._evaluator.value(formula.args[0])
                sizes = np.linalg.eigvalsh(np.array([list(map(float, row)) for row in rows]))
                return float(sizes.min() / sizes.max()) if sizes.min() > 1e-12 else 1
        return 1

    def unmet(self, formula: Term) -> Term | None:
        """A part of a formula that is false or undefined here, if there is one."""
        if self.truth(formula) not in (Truth.FALSE, Truth.UNDEFINED):
            return None
        parts: Sequence[Term] = formula.args if formula.op == "and" else ()
        if formula.op == "implies":
            parts = formula.args[1:]
        elif formula.op == "forall":
            index, first, last, body = range_in(formula)
            low, high = (int(self.numbers(end or ONE)[0]) for end in (first, last))
            parts = [substitute(body, {index: number(at)}) for at in range(low, high + 1)]
        return next(filter(None, map(self.unmet, parts)), formula)


class MatrixSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._random, self._statement = Random(0), statement
        self._check_time = scope.state.seconds_left
        self._given = [first_cases(part) for f in statement.hypotheses for part in conjuncts(f)]
        self._names = [head for head in statement.heads.values() if head.op == "variable"]
        self._starts = {
            r.head.value: [v.indices[0] for v in r.free_values] for r in statement.recurrences
        }
        self._numbers = cycle(self._parameters())

    def candidates(self, effort: int) -> Iterator[Candidate]:
        closest: list[tuple[float, int, MatrixPoint]] = []
        moves = range(2 * DRAWS[effort])
        moved = (self._moved(self._random.choice(closest)[-1]) for _ in moves if closest)
        for count, trial in enumerate(filter(None, chain(self._drawn(DRAWS[effort]), moved))):
            closest[:] = sorted([*closest, (trial.margin(), -count, trial)])[:KEPT]
            yield trial.candidate()

    def _parameters(self) -> Iterator[dict[str, Value]]:
        """Values of the integers and the reals: the least sizes first, and then mostly size 2."""
        statement, sizes = self._statement, dimensions(self._statement)
        plain = [f for f in statement.conditions if not has_op(f, "matrix", "map", "function")]
        allowed = integer_values(statement, sizes, SIZE_REACH)
        weights = [1 / (1 + sum(abs(k - 2) for k in each.values())) ** 2 for each in allowed]
        samples: dict[tuple[Term, ...], list[dict[str, Fraction | Term]]] = {}
        others = [x for x in self._names if x not in sizes]
        for chosen in allowed and allowed[:1] * 6 + self._random.choices(allowed, weights, k=1_000):
            values = {x: number(k) for x, k in chosen.items()}
            formulas = tuple(normal(substitute(f, values)) for f in plain)
            if formulas not in samples:
                sampler = Sampler(formulas, others)
                samples[formulas] = [each.point() for each in sampler.samples(40, 1, 5)]
            if samples[formulas]:
                named = {x.value[0]: Fraction(k) for x, k in chosen.items()}
                yield {**self._random.choice(samples[formulas]), **named}

    def _drawn(self, count: int) -> Iterator[MatrixPoint]:
        for attempt, numbers in enumerate(islice(self._numbers, count)):
            self._check_time()
            with suppress(ArithmeticError):
                if trial := self._mended(self._unmended(numbers, attempt)):
                    yield trial

    def _unmended(self, numbers: Mapping[str, Value], attempt: int) -> MatrixPoint:
        """Some points have constant sequences, and some have no vector but 0."""
        terms = {name: value for name, value in numbers.items() if isinstance(value, Term)}
        exact = {name: value for name, value in numbers.items() if isinstance(value, Fraction)}
        whole = {x.value[0]: int(exact.pop(x.value[0])) for x in self._names if x.sort == "integer"}
        cells = {(name, 0): fmpq_mat([[fmpq(*x.as_integer_ratio())]]) for name, x in exact.items()}
        bare = MatrixPoint(self._statement, whole, dict(cells), terms)
        marks = self._marks(bare)
        for name, head in self._statement.heads.items():
            if head.op in ("variable", "named_norm"):
                continue
            sizes = [int(*bare.numbers(size)) for size in head.sizes] or [1, 1]
            if not all(1 <= size <= MAX_SIZE for size in sizes):
                raise UnknownError("a size is out of range")
            rows, columns = [math.prod(sizes)] * 2 if head.op == "map" else sizes
            if head.op == "map":
                cells[name, 0] = small_matrices.drawn(self._random, rows, columns, marks)
                cells[name, 1] = small_matrices.plain(self._random, rows, 1)
                continue
            places = [int(at.value) for at in self._starts.get(name, ())]
            for at in places or range(LISTED if len(head.indices) == 1 and attempt % 3 else 1):
                is_zero = attempt % 12 == 3 and (head.indices or columns == 1) and head.shape
                matrix = small_matrices.drawn(self._random, rows, columns, marks)
                cells[name, at] = matrix * 0 if is_zero else matrix
        return replace(bare, cells=cells)

    def _marks(self, trial: MatrixPoint) -> list[fmpq]:
        reals = [trial.cells.get((x.value[0], 0)) for x in self._names]
        own = [each[0, 0] for each in reals if each is not None and each[0, 0]]
        return [*map(fmpq, (0, 1, 1, 2, -1)), fmpq(1, 2), *own, *own, *(1 / x for x in own)]

    def _moved(self, trial: MatrixPoint) -> MatrixPoint | None:
        self._check_time()
        if not trial.cells:
            return None
        cell, old = self._random.choice(list(trial.cells.items()))
        if self._random.random() < 0.3:
            new = small_matrices.drawn(self._random, old.nrows(), old.ncols(), self._marks(trial))
        else:
            new = small_matrices.nudged(self._random, old)
        with suppress(ArithmeticError):
            return self._mended(trial.with_cell(cell, new))
        return None

    def _unmet(self, trial: MatrixPoint) -> Term | None:
        return next(filter(None, map(trial.unmet, self._given)), None)

    def _mended(self, trial: MatrixPoint) -> MatrixPoint | None:
        for _ in range(MAX_MENDS + len(trial.cells)):
            if (formula := self._unmet(trial)) is None:
                sizes = (x.height_bits() for each in trial.cells.values() for x in each.entries())
                return trial if max(sizes, default=0) <= MAX_BITS else None
            if not (cells := self._cells_in(trial, formula)):
                return None
            trial = self._mend(trial, formula, cells)
        return None

    def _cells_in(self, trial: MatrixPoint, formula: Term) -> list[Cell]:
        """Those that a formula depends on; only its matrices, most of the time."""
        found = []
        for term in formula.subterms():
            own = [cell for cell in trial.cells if term.symbol and cell[0] == term.symbol[0]]
            if own[1:] and [index.op for index in map(normal, term.indices)] == ["number"]:
                at = normal(term.indices[0]).value
                own = [cell for cell in own if cell[1] == at] or own[-1:]
            found += own
        if self._statement.mentions_sequences(formula):
            found += trial.cells
        wide = [cell for cell in found if self._statement.heads[cell[0]].op != "variable"]
        if not has_matrices(formula):
            wide = [cell for cell in found if cell not in wide]
        return wide if wide and self._random.random() < 0.8 else found

    def _mend(self, trial: MatrixPoint, formula: Term, cells: list[Cell]) -> MatrixPoint:
        """Solve for one value, where the formula is affine in it; or shrink or redraw it."""
        random = self._random
        if formula.op in ("eq", "matrix_eq") and random.random() < 0.8:
            with suppress(ArithmeticError):
                if (evident := self._by_its_form(trial, formula)) and evident.truth(
                    formula
                ) is Truth.TRUE:
                    return evident
        cell = random.choice(cells)
        old = trial.cells[cell]
        if formula.op in ("eq", "matrix_eq") or (
            formula.op in ("psd", "le", "ge") and random.random() < 0.5
        ):
            for each in random.sample(cells, len(cells))[:3]:
                with suppress(ArithmeticError):
                    if solved := self._solved(trial, formula, each):
                        return solved
        if formula.op in ("psd", "le", "lt", "ge", "gt") and random.random() < 0.4:
            return trial.with_cell(cell, old * random.choice(small_matrices.SIZES))
        return trial.with_cell(
            cell, small_matrices.drawn(random, old.nrows(), old.ncols(), self._marks(trial))
        )

    def _by_its_form(self, trial: MatrixPoint, equation: Term) -> MatrixPoint | None:
        """A name takes its value, a sum is scaled to its total, and I gets orthonormal factors."""
        for side, value in permutations(equation.args):
            own = {c: trial.cells[c] for c in trial.cells if any(c[0] == x for x, _ in side.free)}
            if not own:
                continue
            cell, old = self._random.choice(list(own.items()))
            shape = old.nrows(), old.ncols()
            if side.symbol and not side.indices:
                return trial.with_cell(cell, fmpq_mat(*shape, trial.numbers(value)))
            if side.op == "sum":
                [wanted], [now] = trial.numbers(value), trial.numbers(side)
                scaled = {c: matrix * (wanted / now) for c, matrix in own.items()}
                return replace(trial, cells={**trial.cells, **scaled})
            if value.op == "identity":
                return trial.with_cell(cell, small_matrices.orthonormal(self._random, *shape))
        return None

    def _solved(self, trial: MatrixPoint, formula: Term, cell: Cell) -> MatrixPoint | None:
        """A comparison is made tight. A matrix that is to be positive gets a small such value."""
        old = trial.cells[cell]
        gap = formula.args[0] if formula.op == "psd" else _difference(formula)
        now = trial.numbers(gap)
        target = [fmpq(0)] * len(now)
        if formula.op == "psd":
            scale = self._random.choice((1, *small_matrices.SIZES[:4]))
            target = (small_matrices.positive(self._random, math.isqrt(len(now))) * scale).entries()
        places = list(product(range(old.nrows()), range(old.ncols())))
        self._random.shuffle(places)
        stays_symmetric = (
            formula.op != "psd" and old == old.transpose() and self._random.random() < 0.7
        )
        moves = []
        for i, j in places:
            moves.append(move := old * 0)
            move[i, j] = 1
            if stays_symmetric:
                move[j, i] = 1
        changed = (trial.with_cell(cell, old + move).numbers(gap) for move in moves)
        columns = [[b - a for a, b in zip(now, each, strict=True)] for each in changed]
        weights = small_matrices.solution(
            columns, [b - a for a, b in zip(now, target, strict=True)]
        )
        if weights is None:
            return None
        new = trial.with_cell(cell, sum((m * w for m, w in zip(moves, weights, strict=True)), old))
        return new if new.truth(formula) is Truth.TRUE else None


def _difference(comparison: Term) -> Term:
    left, right = comparison.args
    return (
        Term("matrix_add", left, Term("scale", MINUS_ONE, right))
        if left.shape
        else sub(left, right)
    )
