"""The values that the optimisers' settings may take."""

import math
from collections.abc import Callable
from numbers import Integral, Real
from typing import get_args

from certiform.verify.errors import InputError
from certiform.verify.optimizers.base import Optimizer
from certiform.verify.optimizers.shampoo import Grafting, Shampoo

MAX_NEWTON_SCHULZ = 100
_Limit = tuple[str, Callable[[object], bool]]


def _real(words: str, allows: Callable[[float], bool]) -> _Limit:
    return words, lambda value: isinstance(value, Real) and allows(float(value))


def _count(words: str, highest: float = math.inf) -> _Limit:
    return words, lambda value: isinstance(value, Integral) and 1 <= int(value) <= highest


def _or_none(limit: _Limit) -> _Limit:
    words, allows = limit
    return words, lambda value: value is None or allows(value)


def _three_numbers(value: object) -> bool:
    if not isinstance(value, tuple | list) or len(value) != 3:
        return False
    return all(isinstance(each, Real) and math.isfinite(each) for each in value)


_DECAY = _real("at least 0 and below 1", lambda value: 0 <= value < 1)
_EPS = _real("finite and not negative", lambda value: 0 <= value < math.inf)
_COUNT = _count("a whole number, 1 or more")
_LIMITS: dict[str, _Limit] = {
    "step_size": _real("a positive, finite number", lambda value: 0 < value < math.inf),
    **dict.fromkeys(("momentum", "beta1", "beta2", "graft_beta2"), _DECAY),
    **dict.fromkeys(("eps", "graft_eps"), _EPS),
    **dict.fromkeys(("decay_steps", "max_dim"), _or_none(_COUNT)),
    "frequency": _COUNT,
    **dict.fromkeys(
        ("nesterov", "scaled"), ("True or False", lambda value: value in (True, False))
    ),
    "newton_schulz_steps": _or_none(
        _count(f"a whole number from 1 to {MAX_NEWTON_SCHULZ}", MAX_NEWTON_SCHULZ)
    ),
    "coefficients": ("three finite numbers", _three_numbers),
    "grafting": ("'sgd', 'adam' or 'none'", lambda value: value in get_args(Grafting)),
}
_SHAMPOO_LIMITS = _LIMITS | {"beta2": _real("from 0 to 1", lambda value: 0 <= value <= 1)}


def require_valid(optimizer: Optimizer) -> None:
    """Refuse one of this package's optimisers if a setting is out of range."""
    limits = _SHAMPOO_LIMITS if isinstance(optimizer, Shampoo) else _LIMITS
    for name, value in vars(optimizer).items():
        if name in limits:
            words, allows = limits[name]
            if not allows(value):
                owner = type(optimizer).__name__
                raise InputError(f"{owner}'s {name} must be {words}, not {value!r:.40}.")
