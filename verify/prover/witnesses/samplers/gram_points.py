"""Proposes points at which some formulas about vectors hold. The kernel judges each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from certiform.verify.kernel.building import ZERO
from certiform.verify.kernel.points import Point
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.squares.consequences import assuming, completed
from certiform.verify.prover.squares.gram_proof import MAX_VECTORS
from certiform.verify.prover.squares.multiplier_system import Constraint
from certiform.verify.prover.squares.parameter_region import Floats
from certiform.verify.prover.squares.setting import Setting
from certiform.verify.prover.tactics.vectors.norms import readied
from certiform.verify.prover.witnesses.samplers.gram_assembly import Assembly, Exact
from certiform.verify.prover.witnesses.samplers.worst_case import Data, Table
from certiform.verify.prover.witnesses.unroll import dimensions, integer_values

LEAST_ROOM = 2e-8
AMPLE_ROOM = 1e-3
REACHES = 0.5, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9
ROUNDINGS = 4
CLIMBS = 12


class Case:
    """A conjunction of comparisons, with a number for each integer that counts steps or terms."""

    def __init__(
        self, statement: Statement, scope: Scope, counts: Mapping[Term, Term], formula: Term
    ) -> None:
        self._statement, self._counts = statement, counts
        recurrences = (_at(each, counts) for each in statement.recurrences)
        scope = readied(scope.with_recurrences(recurrences).assuming(formula))
        self._seen = sorted(named_values(*(each for each in scope.known if each.op != "forall")))
        self._setting = completed(Setting(scope, ZERO, whole=True), assuming)
        self._region = self._setting.region

    @cached_property
    def _constraints(self) -> list[Constraint]:
        rows = [row for row in self._setting.rows if self._setting.form(row.term)]
        return [Constraint(self._setting.form(row.term), row.op == "eq") for row in rows]

    @cached_property
    def _vectors(self) -> list[Term]:
        return self._setting.basis([each.form for each in self._constraints])

    def _tables(self, points: Floats) -> list[Table]:
        return Table.at(self._constraints, self._vectors, points)

    def at_zero(self) -> Iterator[Point]:
        """Where every free vector and value is 0."""
        for exact in islice(self._exact(self._region.inner.T[:3]), 4):
            yield self._point(exact, Data(1, {}, {}))

    def roomy(self, count: int, turn: int = 0) -> Iterator[Point]:
        """Where each inequality holds with room to spare, at `count` values of the parameters."""
        if not self._constraints or len(self._vectors) > MAX_VECTORS or not self._region.inner.size:
            return
        points = self._promising(count, turn)
        rooms: list[float] = []
        for table in self._tables(points):
            self._setting.scope.state.seconds_left()
            rooms.append(table.roomiest()[0])
            if rooms[-1] > AMPLE_ROOM:
                break
        for at in (at for at in np.argsort(rooms)[::-1][:2] if rooms[at] > LEAST_ROOM):
            for exact in self._exact([points[:, at]]):
                [table] = self._tables(exact.floats)
                room, gram, values = table.roomiest()
                if room > rooms[at] / 10:
                    for data in islice(table.rounded(gram, values), ROUNDINGS):
                        yield self._point(exact, data)
                    break

    def _promising(self, count: int, turn: int) -> Floats:
        """Where a proof has failed; then points of the region, in an order that is fixed."""
        region, atoms = self._region, self._setting.field.atoms
        if not any(
            a.free for each in self._constraints for c in each.form.values() for a in c.atoms
        ):
            return region.inner[:, :1]
        if len(self._constraints) == 1:
            return np.hstack([region.inner[:, :3], region.climbed(self._scores, CLIMBS)[:, :3]])
        doubts = [
            [doubt.get(atom, x) for atom, x in zip(atoms, region.inner[:, 0], strict=True)]
            for doubt in self._setting.scope.state.doubts[-3:]
        ]
        order = np.random.default_rng(turn).permutation(region.points.shape[1])
        doubted = np.array(doubts).reshape(-1, len(atoms)).T
        return np.hstack(
            [region.inner[:, turn : turn + 1], doubted, region.points[:, order[:count]]]
        )

    def _scores(self, points: Floats) -> Floats:
        """How nearly the one constraint can be positive."""
        matrices = np.nan_to_num([table.matrices[0] for table in self._tables(points)])
        sizes = np.linalg.eigvalsh(matrices)
        top = np.where(abs(sizes) > 1e-12 * abs(sizes).max(axis=1, keepdims=True), sizes, -np.inf)
        return np.asarray(top.max(axis=1) / (1 + abs(sizes).max(axis=1)))

    def _exact(self, points: Sequence[Floats] | Floats) -> Iterator[Exact]:
        for near in points:
            tried = []
            for reach in REACHES:
                with suppress(ArithmeticError, KeyError):
                    exact = Exact(self._setting, near, reach)
                    if exact.floats.tolist() not in tried and exact.is_allowed:
                        tried.append(exact.floats.tolist())
                        yield exact

    def _point(self, exact: Exact, data: Data) -> Point:
        size = max(data.dimension, _least_dimension(self._statement))
        return Assembly(exact, data, size).point(self._statement, self._counts, self._seen)


@lru_cache(maxsize=16)
def _least_dimension(statement: Statement) -> int:
    allowed = integer_values(statement, dimensions(statement), 1)[:1]
    fixed = (
        size for head in statement.heads.values() for size in head.sizes if size.op == "number"
    )
    return max([1, *(k for each in allowed for k in each.values()), *(int(x.value) for x in fixed)])


def _at(recurrence: Recurrence, counts: Mapping[Term, Term]) -> Recurrence:
    own = {x: value for x, value in counts.items() if x not in recurrence.head.indices}
    initial = tuple(substitute(value, own) for value in recurrence.initial)
    return replace(recurrence, initial=initial, step=substitute(recurrence.step, own))
