"""A claims file or a .tex file, as pytest sees it: one test a claim.

A file that `certiform_tex` names is checked whatever `testpaths` and `norecursedirs` say. Only the
command line leaves it out: with other paths, `--ignore` or `-k`.

A failure shows `explain`. With no claims file the plugin loads nothing else, and a project's own
`theory`, `verify` or `figures` module keeps its name.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from certiform.verify.checking.annotations import annotations, error_annotations, failure_line
from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import SECONDS, Settings
from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim

_SETTING = "-o certiform_timeout=SECONDS"


class ClaimsFile(pytest.File):
    certiform_annotations: Sequence[str] = ()

    def collect(self) -> Iterator["ClaimTest"]:
        seconds, cache = map(self.config.getini, ("certiform_timeout", "certiform_cache"))
        try:
            seconds = SECONDS if seconds is None else seconds
            checker = Checker(Settings(seconds, cache=cache, timeout_setting=_SETTING))
            claims = claims_in(self.path)
        except InputError as error:
            self.certiform_annotations = [*error_annotations(str(error))]
            raise self.CollectError(str(error)) from None
        for claim in claims:
            yield ClaimTest.from_parent(self, name=claim.id, claim=claim, checker=checker)


class ClaimTest(pytest.Item):
    """Passes if the verdict is the expected one."""

    certiform_annotations: Sequence[str] = ()

    def __init__(self, *, claim: Claim, checker: Checker, **keys: Any) -> None:
        super().__init__(**keys)
        self._claim, self._checker = claim, checker

    def runtest(self) -> None:
        result = self._checker.result(self._claim)
        if not result.as_expected:
            self.certiform_annotations = [*annotations([result])]
            lines = [failure_line(result), "", *result.explanation()]
            pytest.fail("\n".join(lines), pytrace=False)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        if origin := self._claim.origin:
            return Path(origin.file), origin.line - 1, f"claim {self.name}"
        return self.path, 0, f"claim {self.name}"
