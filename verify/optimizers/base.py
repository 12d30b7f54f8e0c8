"""What every optimiser is: a pure update of one parameter, with explicit state."""

import functools
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

import numpy as np

from certiform.verify.optimizers.arrays import Array as Array
from certiform.verify.optimizers.arrays import on_host

State = dict[str, Array]
"""Named arrays only, so that a checkpoint needs no pickle."""


class DivergedError(ArithmeticError):
    """A gradient or an iterate is no longer finite."""


class Optimizer(Protocol):
    """An update rule: any object with these two methods. Ours are frozen dataclasses.

    >>> class Clipped:
    ...     def init(self, parameter):
    ...         return {}
    ...     def update(self, gradient, state):
    ...         return gradient.clip(-0.1, 0.1), state
    >>> import certiform
    >>> runs = certiform.simulate(priors=[19, 1], noise_var=0, steps=1, optimizers=[Clipped()])
    >>> runs["clipped"].diagonal[1]
    array([0.1 , 0.05])
    """

    def init(self, parameter: Array, /) -> State:
        """The state before the first step."""

    def update(self, gradient: Array, state: State, /) -> tuple[Array, State]:
        """The step to subtract from the parameter, and the next state."""


_unread_checks: ContextVar[list[Any] | None] = ContextVar("unread_checks", default=None)


def require_finite(array: Array) -> None:
    """Stop a run before LAPACK sees inf or NaN, on which it can hang or return nonsense."""
    finite = np.isfinite(array).all()
    if not on_host(array) and (unread := _unread_checks.get()) is not None:
        unread.append(finite)
    else:
        _require(finite)


@contextmanager
def checks_read_together() -> Iterator[None]:
    """Read what `require_finite` finds on a GPU at the end of the block: one wait for them all."""
    token = _unread_checks.set([])
    try:
        yield
        read_checks()
    finally:
        _unread_checks.reset(token)


def read_checks() -> None:
    """Do not wait for the end of that block, because a factorisation comes next."""
    if unread := _unread_checks.get():
        finite = functools.reduce(operator.and_, unread)
        unread.clear()
        _require(finite)


def _require(finite: object) -> None:
    if not finite:
        raise DivergedError("the gradient holds inf or NaN")


def descend(
    gradient: Callable[[Array], Array], optimizer: Optimizer, start: Array
) -> Iterator[Array]:
    """`start` and every iterate after it, for as long as they are finite."""
    weights, state = start, optimizer.init(start)
    while True:
        yield weights
        try:
            require_finite(slope := gradient(weights))
            step, state = optimizer.update(slope, state)
            require_finite(weights := weights - step)
        except DivergedError:
            return
