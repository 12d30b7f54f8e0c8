"""The operators whose value follows from the values of their arguments."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from flint import fmpq

from certiform.verify.checking.certificates.spot import matrices, norms, series, sums
from certiform.verify.checking.certificates.spot.classes import Member
from certiform.verify.checking.certificates.spot.series import ONE, ZERO
from certiform.verify.checking.certificates.spot.special import SPECIAL

_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "add": lambda a, b: series.short(a + b),
    "mul": lambda a, b: series.short(a * b),
    "min": lambda a, b: a if series.sign(a + -b) < 0 else b,
    "max": lambda a, b: a if series.sign(a + -b) > 0 else b,
    "matrix_add": operator.add,
    "matrix_mul": matrices.product,
}
"""These take any number of arguments, two at a time."""
_OTHERS: dict[str, Callable[..., Any]] = {
    **SPECIAL,
    **norms.OPERATIONS,
    "pow": series.power,
    "exp": series.exp,
    "log": series.log,
    "abs": lambda x: x * fmpq(series.sign(x)),
    "sign": lambda x: fmpq(series.sign(x)),
    "floor": series.floor,
    "ceil": lambda x: -series.floor(-x),
    "mod": lambda a, b: a + -b * series.floor(a * series.power(b, -ONE)),
    "moment": lambda a, b: matrices.product(a, b.T),
    "scale": matrices.scaled,
    "transpose": lambda m: m.T,
    "trace": lambda m: sum(m.diagonal(), ZERO),
    "norm2": lambda m: matrices.dot(m, m),
    "dot": matrices.dot,
    "entry": matrices.entry,
    "inverse": matrices.inverse,
    "matrix_power": matrices.matrix_power,
    "psd": matrices.is_psd,
    "series": sums.limit,
    "entry_sign": lambda m: matrices.mapped(lambda x: fmpq(series.sign(x)), m),
    "svd_power": matrices.svd_power,
    "completion": matrices.completion,
    "sorting": matrices.sorting,
}


def operate(op: str, values: list[Any]) -> Any:
    """An operator whose meaning is not stated here has no known value."""
    match values:
        case [] if op in _FOLDS:
            raise series.UndefinedError
        case [Member() as member, *arguments]:
            if not (arguments and hasattr(point := arguments[-1], "flat")):
                return member.ask(op, arguments)
            answer = member.ask(op, [*arguments[:-1], point.reshape(-1, 1)])
            return answer.reshape(point.shape) if hasattr(answer, "flat") else answer
    if op not in _FOLDS and op not in _OTHERS:
        raise series.UnknownError
    return reduce(_FOLDS[op], values) if op in _FOLDS else _OTHERS[op](*values)
