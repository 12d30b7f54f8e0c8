"""Deprecated names, such as `verify.dynamics` for `certiform.verify.dynamics`.

Their folders have no `__init__.py`, so they merge with a user's own `theory` or `verify`.
"""

import importlib
import pkgutil
import sys
import warnings


def alias(name: str) -> None:
    """Make `name`, and each module inside it, the very module that certiform itself uses."""
    module = importlib.import_module(f"certiform.{name}")
    warnings.warn(f"{name} is deprecated. Import {module.__name__}.", DeprecationWarning, 3)
    sys.modules[name] = module
    for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
        sys.modules[f"{name}.{inner.name}"] = importlib.import_module(
            f".{inner.name}", module.__name__
        )
