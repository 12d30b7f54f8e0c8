"""The null vectors that every certificate of a tight claim shares, as formulas in the parameters.

They are the worst case. Newton's method finds it to 800 bits at one point in general position,
and lattice reduction reads each coordinate as a product of known factors or as a short quotient.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, count, product
from math import prod
from random import Random

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.function_field import Field, Quotient
from certiform.verify.prover.squares.linear_forms import Vector, pair
from certiform.verify.prover.squares.multiplier_system import Pencil
from certiform.verify.prover.squares.parameter_region import Floats, solved
from certiform.verify.prover.squares.sdp import Program, Solution

BITS = 800
MAX_MONOMIALS = 60
MAX_FACTORS = 30
_PRIMES = 2, 3, 5, 7


def general_point(field: Field, near: Floats) -> list[arb]:
    """A point very close to this one whose free coordinates satisfy no short equation."""
    random = Random(0)
    values = [arb(x) + arb(random.getrandbits(BITS)) / 2 ** (BITS + 45) for x in near]
    for root in field.roots:
        at = field.place[root.atom]
        sides = [solved(root, values, side, arb) for side in (1, -1)]
        values[at] = min(sides, key=lambda x: abs(float(x) - near[at]))
    return values


def null_vectors(
    pencil: Pencil,
    basis: Sequence[int],
    program: Program,
    solution: Solution,
    reader: "Reader",
) -> list[Vector]:
    """`program` is the pencil on a `basis` at the reader's point, where its margin is 0."""
    sizes, directions = np.linalg.eigh(solution.gram)
    matrix = np.tensordot(solution.unknowns, program.matrices, 1)
    is_null = sizes > np.maximum(30 * abs(np.diag(directions.T @ matrix @ directions)), 1e-4)
    if not is_null.any():
        raise RefusedError("the worst case is not clear")
    factor = directions[:, is_null] * np.sqrt(sizes[is_null])
    vectors = [pencil.vectors[at] for at in basis]
    pivots = _pivots(factor)
    rough = (factor @ np.linalg.inv(factor[pivots])).T
    if (fine := _refined(pencil, vectors, program, solution.unknowns, factor, reader)) is None:
        rows = [[reader.roughly(x) for x in row] for row in rough]
    else:
        square = arb_mat([fine.tolist()[at] for at in pivots])
        rows = [list(map(reader.read, row)) for row in (fine * square.inv()).transpose().tolist()]
    return [{v: c for v, c in zip(vectors, row, strict=True) if c} for row in rows]


def _pivots(factor: Floats) -> list[int]:
    """The earliest rows that are clearly independent."""
    left, chosen = np.linalg.qr(factor)[0], []
    for _ in range(factor.shape[1]):
        lengths = np.linalg.norm(left, axis=1)
        chosen.append(at := int(np.argmax(lengths > lengths.max() / 10)))
        left = left - np.outer(left @ left[at], left[at]) / lengths[at] ** 2
    return chosen


def _refined(
    pencil: Pencil,
    vectors: Sequence[Term],
    program: Program,
    unknowns: Floats,
    factor: Floats,
    reader: "Reader",
) -> arb_mat | None:
    """V with S(u)·V = 0 and ⟨Sₖ, VVᵀ⟩ = 0 for each unknown, if Newton's method converges."""
    matrices, (size, rank), free = program.matrices, factor.shape, len(unknowns) - 1
    for _ in range(12):
        matrix, images = np.tensordot(unknowns, matrices, 1), matrices[1:] @ factor
        images = images.reshape(free, size * rank)
        residual = np.append(matrix @ factor, images @ factor.ravel())
        slopes = np.block(
            [[images.T, np.kron(matrix, np.eye(rank))], [np.zeros((free, free)), 2 * images]]
        )
        # V must not shrink to 0, so steps are across it.
        along = np.append(np.zeros(free), factor) / np.linalg.norm(factor)
        left, singular, right = np.linalg.svd(slopes - np.outer(slopes @ along, along))
        damped = np.zeros_like(singular)
        np.divide(singular, singular**2 + residual @ residual, out=damped, where=singular > 1e-9)
        inverse = (right.T * damped) @ left.T
        if abs(residual).max() < 1e-13:
            break
        step = inverse @ residual
        unknowns, factor = (
            unknowns - np.append(0, step[:free]),
            factor - step[free:].reshape(-1, rank),
        )
    exact = _balls(pencil, vectors, reader.point)
    u, v = arb_mat([list(unknowns)]), arb_mat(factor.tolist())
    error = np.inf
    while error > 2.0**-BITS:
        images_of = arb_mat(size, size, (u * exact).entries()) * v
        products = exact * arb_mat(size * size, 1, (v * v.transpose()).entries())
        residual = np.array([float(x) for x in images_of.entries() + products.entries()[1:]])
        error, before = abs(residual).max(), error
        if not error < before / 1e3:
            return None
        step = inverse @ residual
        u = (u - arb_mat([[0, *step[:free]]])).mid()
        v = (v - arb_mat(size, rank, list(step[free:]))).mid()
    return v


def _balls(pencil: Pencil, vectors: Sequence[Term], point: Sequence[arb]) -> arb_mat:
    """A row for each unknown, with the entries of its matrix."""
    table = arb_mat(len(pencil.unknowns), len(vectors) ** 2)
    for at, (a, b) in enumerate(product(vectors, repeat=2)):
        for number, coefficient in pencil.entries.get(pair(a, b), {}).items():
            table[pencil.unknowns.index(number), at] = coefficient.at(point, arb) / (
                1 if a == b else 2
            )
    return table


class Reader:
    """Reads a number as a formula, from its value at one point in general position."""

    def __init__(
        self,
        pencil: Pencil,
        near: Floats,
        invariant: Callable[[Quotient], Quotient],
        check_time: Callable[[], object],
    ) -> None:
        self._field = field = pencil.field
        self._invariant, self._check_time = invariant, check_time
        self.point = general_point(field, near)
        used = set[Term]().union(*(c.atoms for c in pencil.coefficients))
        for root in reversed(field.roots):
            if root.atom in used:
                used.update(*map(field.used, root[1:]))
        roots = {root.atom for root in field.roots}
        letters = {a: invariant(field.letter(a)) for a in field.atoms if a in used}
        self.letters = [c for a, c in letters.items() if a not in roots and not c.is_constant]
        self._roots = [c for a, c in letters.items() if a in roots]
        self._factors = {str(p): field.number(p) for p in _PRIMES}
        for each in sorted(pencil.coefficients, key=lambda c: c.size):
            self._learn(each)

    def roughly(self, value: float) -> Quotient:
        """From a few digits: a short fraction, perhaps times one known factor."""
        for factor in self._field.one, *list(self._factors.values())[len(_PRIMES) :]:
            ratio = value / float(factor.at(self.point, arb))
            if abs(ratio - (near := Fraction(ratio).limit_denominator(24))) < 5e-4:
                return self._field.number(near) * factor
        raise RefusedError("the worst case is not clear")

    def read(self, value: arb) -> Quotient:
        if abs(value) < arb(2) ** (100 - BITS):
            return self._field.zero
        for guess in self._guesses(value):
            if abs(guess.at(self.point, arb) / value - 1) < arb(2) ** (100 - BITS):
                self._learn(guess, is_new=True)
                return guess
        raise RefusedError("the worst case has no short formula")

    def _learn(self, quotient: Quotient, is_new: bool = False) -> None:
        for polynomial in quotient.top, quotient.bottom:
            for base, _ in polynomial.factor()[1]:
                factor = self._invariant(self._field.quotient(base))
                if not factor.is_constant and (is_new or len(self._factors) < MAX_FACTORS):
                    self._factors.setdefault(str(factor), factor)

    def _guesses(self, value: arb) -> Iterator[Quotient]:
        field = self._field
        if self.letters and not self._roots:
            factors = list(self._factors.values())
            logs = [abs(x).log() for x in (value, *(f.at(self.point, arb) for f in factors))]
            own, *powers = _relation(logs, 8)
            if abs(own) == 1 and max(map(abs, powers)) <= 12:
                guess = prod(
                    (f ** (-k * own) for f, k in zip(factors, powers, strict=True)), start=field.one
                )
                yield from (guess, -guess)
        radicals = [
            prod(some, start=field.one)
            for size in range(len(self._roots) + 1)
            for some in combinations(self._roots, size)
        ]
        for degree in count(1):
            self._check_time()
            plain = [
                prod(some, start=field.one)
                for some in combinations_with_replacement([field.one, *self.letters], degree)
            ]
            above = [a * b for a in plain for b in radicals]
            below = above if self.letters else plain
            if len(above) + len(below) > MAX_MONOMIALS:
                return
            numbers = [m.at(self.point, arb) for m in above]
            numbers += [-value * m.at(self.point, arb) for m in below]
            found = list(map(field.number, _relation(numbers, 10 if self.letters else 100)))
            top, bottom = (
                sum((c * m for c, m in zip(part, monomials, strict=False)), field.zero)
                for part, monomials in ((found, above), (found[len(above) :], below))
            )
            if bottom:
                yield top / bottom
            if not self.letters:
                return


def _relation(numbers: Sequence[arb], bits_each: int) -> list[int]:
    """Small whole numbers that weight these to nearly 0."""
    scale = arb(2) ** min(40 + bits_each * len(numbers), BITS - 150)
    rows = [
        [
            *(1 if other == at else 0 for other in range(len(numbers))),
            (x * scale).mid().floor().unique_fmpz(),
        ]
        for at, x in enumerate(numbers)
    ]
    *weights, _ = fmpz_mat(rows).lll().tolist()[0]
    return list(map(int, weights))
