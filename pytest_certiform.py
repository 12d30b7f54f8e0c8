"""The pytest plugin: each claim in a `*.claims.toml` file is a test.

Every pytest run loads this module, so it loads the rest only when there is such a file.
"""

import importlib
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("certiform_timeout", "The seconds of CPU time for each claim.", default="")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(".claims.toml"):
        return None
    plugin = importlib.import_module("certiform._own.verify.user.collection")
    collector: pytest.Collector = plugin.ClaimsFile.from_parent(parent, path=file_path)
    return collector
