"""What each class asks of a function or a map, and a family of members to draw from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from flint import fmpq

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.matrices import Matrix, mapped, product
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    Number,
    UndefinedError,
    UnknownError,
    power,
    sign,
)


class Bounds(NamedTuple):
    """On a function's curvature. A map is monotone if `low` is 0, and `high`-Lipschitz."""

    low: Any
    high: Any = None
    is_map: bool = False
    is_quadratic: bool = False
    is_cocoercive: bool = False
    """With the constant 1/`high`."""


CLASSES: dict[str, Callable[..., Bounds]] = {
    "convex": lambda: Bounds(ZERO),
    "strongly_convex": Bounds,
    "smooth": lambda L: Bounds(-L, L),
    "smooth_convex": lambda L: Bounds(ZERO, L),
    "smooth_strongly_convex": Bounds,
    "quadratic": lambda mu, L: Bounds(mu, L, is_quadratic=True),
    "lipschitz": lambda L: Bounds(-L, L, is_map=True),
    "monotone": lambda: Bounds(ZERO, is_map=True),
    "monotone_lipschitz": lambda L: Bounds(ZERO, L, is_map=True),
    "cocoercive": lambda b: Bounds(ZERO, power(b, -ONE), is_map=True, is_cocoercive=True),
}


def at_most(small: Number, large: Number) -> bool:
    return sign(large + -small) >= 0


def bounds(op: str, parameters: Sequence[Number]) -> Bounds | None:
    """None if the parameters are not allowed, so that the class is empty."""
    match parameters:
        case [mu] if op == "strongly_convex":
            allowed = at_most(ZERO, mu)
        case [mu, L]:
            allowed = at_most(ZERO, mu) and at_most(mu, L) and sign(L) > 0
        case _:
            allowed = all(sign(each) > 0 for each in parameters)
    return CLASSES[op](*parameters) if allowed else None


def certainly(condition: object) -> bool:
    if not condition:
        raise UnknownError
    return True


class Member:
    """A function, a map and a set. It has a method for each operator whose value it can tell."""

    @property
    def is_differentiable(self) -> bool:
        """Here and below, False may only mean that it is not known."""
        return False

    @property
    def is_affine(self) -> bool:
        """Whether its gradient, or its image, is."""
        return False

    def ask(self, op: str, arguments: Sequence[Any]) -> Any:
        if op in ("differentiable", "any_function"):
            return certainly(op == "any_function" or self.is_differentiable)
        if op in CLASSES:
            asked = bounds(op, arguments)
            return asked is not None and certainly(self.is_within(asked))
        if op == "prox" and not self.ask("has_prox", arguments[:1]):
            raise UndefinedError
        certainly(hasattr(self, op))
        return getattr(self, op)(*arguments)

    def is_within(self, asked: Bounds) -> bool:
        return False


@dataclass(frozen=True, eq=False, repr=False)
class Drawn(Member):
    """Along each column of `basis`: one curvature within 1 of `centre`, and another beyond.

    At the centre the function has a kink, and `slope` is the gradient that it chooses. The map
    adds a quarter turn of the first two axes, `turn` times as long. The set is a box.
    """

    basis: Matrix
    centre: Matrix
    inner: Matrix
    outer: Matrix
    slope: Matrix
    kink: fmpq
    turn: fmpq
    radius: fmpq

    def __repr__(self) -> str:
        parts = ((each.name, getattr(self, each.name)) for each in fields(self))
        shown = (f"{name} {x.tolist() if hasattr(x, 'tolist') else x}" for name, x in parts)
        return f"(piecewise quadratic: {', '.join(shown)})"

    @property
    def is_differentiable(self) -> bool:
        return not self.kink

    @property
    def is_affine(self) -> bool:
        return not self.kink and not any(sign(x) for x in (self.inner + -self.outer).flat)

    def is_within(self, asked: Bounds) -> bool:
        curvatures = [*self.inner.flat, *self.outer.flat]
        turn = abs(self.turn) if asked.is_map else ZERO
        if asked.is_cocoercive and turn:
            return False
        if asked.is_quadratic:
            plain = self.centre, self.slope, self.inner + -self.outer
            if any(sign(x) for part in plain for x in part.flat):
                return False
        is_smooth_enough = asked.high is None or (
            not self.kink and all(at_most(abs(x) + turn, asked.high) for x in curvatures)
        )
        return is_smooth_enough and all(at_most(asked.low, x) for x in curvatures)

    def value(self, x: Matrix) -> Number:
        s = self._local(x)
        near, half = _clipped(s, ONE), fmpq(1, 2)
        bent = self.outer * s * s * half + (self.inner + -self.outer) * near * (s + -near * half)
        kinked = s * mapped(lambda each: self.kink * sign(each), s)
        return sum((bent + kinked).flat, matrices.dot(self.slope, x))

    def grad(self, x: Matrix) -> Matrix:
        s = self._local(x)
        bent = self.outer * s + (self.inner + -self.outer) * _clipped(s, ONE)
        kinked = mapped(lambda each: self.kink * sign(each), s)
        return product(self.basis, bent + kinked) + self.slope

    def has_prox(self, step: Number) -> bool:
        curvatures = *self.inner.flat, *self.outer.flat
        return sign(step) > 0 and all(sign(step * x + ONE) > 0 for x in curvatures)

    def prox(self, step: Number, x: Matrix) -> Matrix:
        def shrunk(vector: Matrix, curvature: Matrix) -> Matrix:
            return vector * mapped(lambda each: power(step * each + ONE, -ONE), curvature)

        s = self._local(x + -matrices.scaled(step, self.slope))
        s = s + -_clipped(s, step * self.kink)
        near = _clipped(shrunk(s, self.inner), ONE)
        s = s + matrices.scaled(step, (self.outer + -self.inner) * near)
        return self._global(shrunk(s, self.outer))

    def image(self, x: Matrix) -> Matrix:
        places = {(1, 2): self.turn, (2, 1): -self.turn}
        quarter = matrices.filled(self.basis.shape, lambda r, c: places.get((r, c), ZERO))
        return self.grad(x) + product(quarter, x + -self.centre)

    def convex_set(self) -> bool:
        return True

    def proj(self, x: Matrix) -> Matrix:
        return self._global(_clipped(self._local(x), self.radius))

    def inside(self, x: Matrix) -> bool:
        return all(
            at_most(s, self.radius) and at_most(-s, self.radius) for s in self._local(x).flat
        )

    def _local(self, x: Matrix) -> Matrix:
        return product(self.basis.T, x + -self.centre)

    def _global(self, s: Matrix) -> Matrix:
        return product(self.basis, s) + self.centre


def _clipped(vector: Matrix, reach: Number) -> Matrix:
    def clipped(x: Number) -> Number:
        return reach if at_most(reach, x) else -reach if at_most(x, -reach) else x

    return mapped(clipped, vector)
