"""Our packages under private names, for code that runs inside a user's own program.

`theory`, `verify` and `figures` are names that a user's project may have too. Importing
`certiform._own.verify.x` loads our `verify/x.py`, and the imports in it lead back here, so the
plain names stay the user's, before and after.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

_PACKAGES = ("figures", "theory", "verify")
_PREFIX = f"{__name__}."
_ROOT = Path(__file__).parents[1]

__path__: list[str] = []
"""Empty, as in each package below, so that no other finder takes these modules."""


def _import(
    name: str,
    globals: Mapping[str, object] | None = None,
    locals: Mapping[str, object] | None = None,
    fromlist: Sequence[str] = (),
    level: int = 0,
) -> ModuleType:
    package = name.partition(".")[0]
    if level or package not in _PACKAGES:
        return __import__(name, globals, locals, fromlist, level)
    module = __import__(_PREFIX + name, globals, locals, fromlist)
    return module if fromlist else sys.modules[_PREFIX + package]


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import}
        super().exec_module(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(_PREFIX):
            return None
        place = _ROOT.joinpath(*name.removeprefix(_PREFIX).split("."))
        is_package = (place / "__init__.py").is_file()
        file = place / "__init__.py" if is_package else place.with_suffix(".py")
        if not file.is_file():
            return None
        spec = spec_from_file_location(name, file, loader=_Loader(name, str(file)))
        if spec and is_package:
            spec.submodule_search_locations = []
        return spec


sys.meta_path.insert(0, _Finder())
