"""Points with small matrices, and how they are mended until they satisfy the hypotheses."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, cycle, islice, permutations, product
from random import Random

import numpy as np
from flint import fmpq, fmpq_mat

from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    ONE,
    TRUE,
    add,
    conjuncts,
    for_each,
    number,
    sub,
)
from certiform.verify.kernel.evaluation import Evaluator, Truth
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import UnknownError, is_exact
from certiform.verify.kernel.points import Listed, Value
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import has_matrices, has_op, variables
from certiform.verify.prover.numbers.rational_functions import rational
from certiform.verify.prover.numbers.sampling import Sampler
from certiform.verify.prover.tactics.sequences.indices import range_in
from certiform.verify.prover.witnesses import small_matrices

LARGEST_SIZE = 3
"""Unless the hypotheses ask for more, up to `MAX_SIZE`."""
MAX_SIZE = 8
LISTED = 4
"""A sequence has so many values of its own, from index 0. Then its last one repeats."""
MAX_MENDS = 8
MAX_BITS = 60

Cell = tuple[str, int]
"""A name, and the index of one of its values."""


@dataclass(frozen=True)
class Draft:
    """Integers, and a matrix for each other value: 1 × 1 for a real number."""

    statement: Statement
    whole: Mapping[str, int]
    cells: Mapping[Cell, fmpq_mat]
    terms: Mapping[str, Term]
    """For the names that an equation gives a value which is not rational."""

    def with_cell(self, cell: Cell, value: fmpq_mat) -> "Draft":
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

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self.point, self.statement.recurrences)

    def truth(self, formula: Term) -> Truth:
        return self._evaluator.truth(formula)

    def fails(self) -> bool:
        return self.truth(_bounded(self.statement.conclusion)) in (Truth.FALSE, Truth.UNDEFINED)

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


@lru_cache(maxsize=1_000)
def _bounded(formula: Term) -> Term:
    """With each endless "for all" cut to the indices at which a draft's values differ."""
    if formula.op in ("and", "or", "not", "implies"):
        return formula.with_args(*map(_bounded, formula.args))
    if formula.op != "forall":
        return formula
    index, first, last, body = range_in(formula)
    first = first or number(-1)
    return for_each(index, first, last or add(first, number(LISTED + 1)), _bounded(body))


class Drafts:
    def __init__(
        self, statement: Statement, random: Random, check_time: Callable[[], object]
    ) -> None:
        self.random, self._statement, self._check_time = random, statement, check_time
        self._given = [_bounded(part) for each in statement.hypotheses for part in conjuncts(each)]
        heads = statement.heads.values()
        shapes = (t.shape or t.sizes for f in self._formulas for t in f.subterms())
        self._sizes = sorted({x for shape in shapes for size in shape for x in variables(size)})
        self._names = [head for head in heads if head.op == "variable"]
        self._plain = [
            f for f in statement.conditions if not has_matrices(f) and not has_op(f, "function")
        ]
        self._starts = {
            r.head.value: [v.indices[0] for v in r.free_values] for r in statement.recurrences
        }
        self._numbers = cycle(self._parameters())

    @property
    def _formulas(self) -> tuple[Term, ...]:
        return *self._statement.assumptions, self._statement.conclusion

    def _parameters(self) -> Iterator[dict[str, Value]]:
        """Values of the integers and the reals: size 1 first, and then mostly size 2."""
        allowed = []
        for largest in LARGEST_SIZE, MAX_SIZE:
            for sizes in islice(product(range(1, largest + 1), repeat=len(self._sizes)), 600):
                values = dict(zip(self._sizes, map(number, sizes), strict=True))
                if FALSE not in (formulas := [normal(substitute(f, values)) for f in self._plain]):
                    allowed.append((sizes, [f for f in formulas if f != TRUE]))
            if allowed:
                break
        others = [x for x in self._names if x not in self._sizes]
        samples: dict[tuple[Term, ...], list[dict[str, Fraction | Term]]] = {}
        weights = [1 / (1 + sum(abs(size - 2) for size in sizes)) ** 2 for sizes, _ in allowed]
        chosen = allowed[:1] * 6 + self.random.choices(allowed, weights, k=1_000) if allowed else []
        for sizes, formulas in chosen:
            if (key := tuple(formulas)) not in samples:
                sampler = Sampler(formulas, others)
                samples[key] = [each.point() for each in sampler.samples(40, 1, 5)]
            if samples[key]:
                named = {x.value[0]: Fraction(k) for x, k in zip(self._sizes, sizes, strict=True)}
                yield {**self.random.choice(samples[key]), **named}

    def drawn(self, count: int) -> Iterator[Draft]:
        for attempt, numbers in enumerate(islice(self._numbers, count)):
            self._check_time()
            with suppress(ArithmeticError):
                if draft := self._mended(self._draft(numbers, attempt)):
                    yield draft

    def _draft(self, numbers: Mapping[str, Value], attempt: int) -> Draft:
        """Some drafts have constant sequences, and some have no vector but 0."""
        terms = {name: value for name, value in numbers.items() if isinstance(value, Term)}
        exact = {name: value for name, value in numbers.items() if isinstance(value, Fraction)}
        whole = {x.value[0]: int(exact.pop(x.value[0])) for x in self._names if x.sort == "integer"}
        cells = {(name, 0): fmpq_mat([[fmpq(*x.as_integer_ratio())]]) for name, x in exact.items()}
        bare = Draft(self._statement, whole, dict(cells), terms)
        marks = self._marks(bare)
        for name, head in self._statement.heads.items():
            if head.op == "variable":
                continue
            sizes = [int(*bare.numbers(size)) for size in head.sizes] or [1, 1]
            if not all(1 <= size <= 2 * MAX_SIZE for size in sizes):
                raise UnknownError("a size is out of range")
            rows, columns = sizes * 2 if head.op == "map" else sizes
            if head.op == "map":
                cells[name, 0] = small_matrices.drawn(self.random, rows, columns, marks)
                cells[name, 1] = small_matrices.plain(self.random, rows, 1)
                continue
            places = [int(at.value) for at in self._starts.get(name, ())]
            for at in places or range(LISTED if len(head.indices) == 1 and attempt % 3 else 1):
                is_zero = attempt % 12 == 3 and (head.indices or columns == 1) and head.shape
                matrix = small_matrices.drawn(self.random, rows, columns, marks)
                cells[name, at] = matrix * 0 if is_zero else matrix
        return replace(bare, cells=cells)

    def _marks(self, draft: Draft) -> list[fmpq]:
        reals = [draft.cells.get((x.value[0], 0)) for x in self._names]
        own = [each[0, 0] for each in reals if each is not None and each[0, 0]]
        return [*map(fmpq, (0, 1, 1, 2, -1)), fmpq(1, 2), *own, *own, *(1 / x for x in own)]

    def moved(self, draft: Draft) -> Draft | None:
        self._check_time()
        if not draft.cells:
            return None
        cell, old = self.random.choice(list(draft.cells.items()))
        if self.random.random() < 0.3:
            new = small_matrices.drawn(self.random, old.nrows(), old.ncols(), self._marks(draft))
        else:
            new = small_matrices.nudged(self.random, old)
        with suppress(ArithmeticError):
            return self._mended(draft.with_cell(cell, new))
        return None

    def shrunk(self, draft: Draft) -> Draft:
        """With simpler entries, where the statement still fails."""
        for cell, matrix in list(draft.cells.items()):
            for i, j in product(range(matrix.nrows()), range(matrix.ncols())):
                self._check_time()
                old = draft.cells[cell]
                for value in map(fmpq, (0, 1, old[i, j].round())):
                    new = fmpq_mat(old)
                    new[i, j] = value
                    if old == old.transpose():
                        new[j, i] = value
                    if new == old:
                        break
                    if not self._unmet(other := draft.with_cell(cell, new)) and other.fails():
                        draft = other
                        break
        return draft

    def _unmet(self, draft: Draft) -> Term | None:
        return next(filter(None, map(draft.unmet, self._given)), None)

    def _mended(self, draft: Draft) -> Draft | None:
        for _ in range(MAX_MENDS + len(draft.cells)):
            if (formula := self._unmet(draft)) is None:
                sizes = (x.height_bits() for each in draft.cells.values() for x in each.entries())
                return draft if max(sizes, default=0) <= MAX_BITS else None
            if not (cells := self._cells_in(draft, formula)):
                return None
            draft = self._mend(draft, formula, cells)
        return None

    def _cells_in(self, draft: Draft, formula: Term) -> list[Cell]:
        """Those that a formula depends on; only its matrices, most of the time."""
        found = []
        for term in formula.subterms():
            own = [cell for cell in draft.cells if term.symbol and cell[0] == term.symbol[0]]
            if own[1:] and [index.op for index in map(normal, term.indices)] == ["number"]:
                at = normal(term.indices[0]).value
                own = [cell for cell in own if cell[1] == at] or own[-1:]
            found += own
        if self._statement.mentions_sequences(formula):
            found += draft.cells
        wide = [cell for cell in found if self._statement.heads[cell[0]].op != "variable"]
        if not has_matrices(formula):
            wide = [cell for cell in found if cell not in wide]
        return wide if wide and self.random.random() < 0.8 else found

    def _mend(self, draft: Draft, formula: Term, cells: list[Cell]) -> Draft:
        """Solve for one value, where the formula is affine in it; or shrink or redraw it."""
        random = self.random
        if formula.op in ("eq", "matrix_eq") and random.random() < 0.8:
            with suppress(ArithmeticError):
                if (evident := self._by_its_form(draft, formula)) and evident.truth(
                    formula
                ) is Truth.TRUE:
                    return evident
        cell = random.choice(cells)
        old = draft.cells[cell]
        if formula.op in ("eq", "matrix_eq") or (
            formula.op in ("psd", "le", "ge") and random.random() < 0.5
        ):
            for each in random.sample(cells, len(cells))[:3]:
                with suppress(ArithmeticError):
                    if solved := self._solved(draft, formula, each):
                        return solved
        if formula.op in ("psd", "le", "lt", "ge", "gt") and random.random() < 0.4:
            return draft.with_cell(cell, old * random.choice(small_matrices.SIZES))
        return draft.with_cell(
            cell, small_matrices.drawn(random, old.nrows(), old.ncols(), self._marks(draft))
        )

    def _by_its_form(self, draft: Draft, equation: Term) -> Draft | None:
        """A name takes its value, a sum is scaled to its total, and I gets orthonormal factors."""
        for side, value in permutations(equation.args):
            own = {c: draft.cells[c] for c in draft.cells if any(c[0] == x for x, _ in side.free)}
            if not own:
                continue
            cell, old = self.random.choice(list(own.items()))
            shape = old.nrows(), old.ncols()
            if side.symbol and not side.indices:
                return draft.with_cell(cell, fmpq_mat(*shape, draft.numbers(value)))
            if side.op == "sum":
                [wanted], [now] = draft.numbers(value), draft.numbers(side)
                scaled = {c: matrix * (wanted / now) for c, matrix in own.items()}
                return replace(draft, cells={**draft.cells, **scaled})
            if value.op == "identity":
                return draft.with_cell(cell, small_matrices.orthonormal(self.random, *shape))
        return None

    def _solved(self, draft: Draft, formula: Term, cell: Cell) -> Draft | None:
        """A comparison is made tight. A matrix that is to be positive gets a small such value."""
        old = draft.cells[cell]
        gap = formula.args[0] if formula.op == "psd" else _difference(formula)
        now = draft.numbers(gap)
        target = [fmpq(0)] * len(now)
        if formula.op == "psd":
            scale = self.random.choice((1, *small_matrices.SIZES[:4]))
            target = (small_matrices.positive(self.random, math.isqrt(len(now))) * scale).entries()
        places = list(product(range(old.nrows()), range(old.ncols())))
        self.random.shuffle(places)
        stays_symmetric = (
            formula.op != "psd" and old == old.transpose() and self.random.random() < 0.7
        )
        moves = []
        for i, j in places:
            moves.append(move := old * 0)
            move[i, j] = 1
            if stays_symmetric:
                move[j, i] = 1
        changed = (draft.with_cell(cell, old + move).numbers(gap) for move in moves)
        columns = [[b - a for a, b in zip(now, each, strict=True)] for each in changed]
        weights = small_matrices.solution(
            columns, [b - a for a, b in zip(now, target, strict=True)]
        )
        if weights is None:
            return None
        new = draft.with_cell(cell, sum((m * w for m, w in zip(moves, weights, strict=True)), old))
        return new if new.truth(formula) is Truth.TRUE else None


def _difference(comparison: Term) -> Term:
    left, right = comparison.args
    return (
        Term("matrix_add", left, Term("scale", MINUS_ONE, right))
        if left.shape
        else sub(left, right)
    )
