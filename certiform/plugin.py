"""The pytest plugin: each claim in a `*.claims.toml` file is a test.

Every pytest run loads this module, so it loads the rest only when there is such a file.
"""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("certiform_timeout", "The seconds of CPU time for each claim.", default="")
    parser.addini("certiform_cache", "Whether to recall and store proofs.", "bool", default=True)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(".claims.toml"):
        return None
    from certiform.verify.checking.collection import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path)
