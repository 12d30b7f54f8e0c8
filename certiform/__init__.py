"""Prove or refute closed-form optimisation theory.

>>> from certiform import prove
>>> prove("(1 - x)^2 <= 1", given="0 <= x <= 2").verdict
'proved'
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from certiform import optimizers
    from certiform.verify.checking.api import Claim, Outcome, prove
    from certiform.verify.dynamics.simulation import simulate
    from certiform.verify.errors import InputError

__all__ = ["Claim", "InputError", "Outcome", "optimizers", "prove", "simulate"]


def __dir__() -> list[str]:
    return [*globals(), *__all__]


def __getattr__(name: str) -> object:
    """Nothing heavy loads until it is asked for."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "optimizers":
        return importlib.import_module("certiform.optimizers")
    if name == "simulate":
        return importlib.import_module("certiform.verify.dynamics.simulation").simulate
    module = "certiform.verify.errors" if name == "InputError" else "certiform.verify.checking.api"
    return getattr(importlib.import_module(module), name)
