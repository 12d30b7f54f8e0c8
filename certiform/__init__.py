"""Prove or refute closed-form optimisation theory.

>>> from certiform import prove
>>> prove("(1 - x)^2 <= 1", given="0 <= x <= 2").verdict
'proved'
"""

import pkgutil
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from certiform import formulas, optimizers
    from certiform.verify.checking.api import prove
    from certiform.verify.checking.catalogue import CATALOGUE
    from certiform.verify.checking.results import Result
    from certiform.verify.dynamics.simulation import simulate
    from certiform.verify.errors import InputError
    from certiform.verify.language.claims import Claim

    Outcome = Result
    catalogue = CATALOGUE

__all__ = [
    "Claim",
    "InputError",
    "Outcome",
    "catalogue",
    "formulas",
    "optimizers",
    "prove",
    "simulate",
]
_HOMES = {
    "Claim": "certiform.verify.language.claims:Claim",
    "InputError": "certiform.verify.errors:InputError",
    "Outcome": "certiform.verify.checking.results:Result",
    "catalogue": "certiform.verify.checking.catalogue:CATALOGUE",
    "formulas": "certiform.formulas:",
    "optimizers": "certiform.optimizers:",
    "prove": "certiform.verify.checking.api:prove",
    "simulate": "certiform.verify.dynamics.simulation:simulate",
}


def __dir__() -> list[str]:
    return [*globals(), *__all__]


if not TYPE_CHECKING:  # Or a type checker would accept any misspelt name.

    def __getattr__(name: str) -> object:
        """Nothing heavy loads until it is asked for."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return pkgutil.resolve_name(_HOMES[name])
