"""The pytest plugin: each claim in a `*.claims.toml` file is a test.

So is each marked link in the .tex files that the setting `certiform_tex` names.

Every pytest run loads this module, so it loads the rest only when there is such a file.
"""

from collections.abc import Generator
from fnmatch import fnmatch
from os.path import relpath
from pathlib import Path
from typing import Any, TypeVar

import pytest

_NAMED = pytest.StashKey[list[Path]]()
_COLLECTED = pytest.StashKey[set[Path]]()
_ANNOTATIONS = "certiform_annotations"
"""An attribute of our nodes, and then of their reports, which xdist passes on."""
_Report = TypeVar("_Report", pytest.TestReport, pytest.CollectReport)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("certiform_timeout", "The seconds of CPU time for each claim.", "float", None)
    parser.addini("certiform_cache", "Whether to recall and store proofs.", "bool", default=True)
    parser.addini("certiform_tex", "The .tex files to check, by path or by pattern.", "args")


def _setting(config: pytest.Config, name: str, kind: str) -> Any:
    try:
        return config.getini(name)
    except (TypeError, ValueError, pytest.UsageError):
        raise pytest.UsageError(f"{name} must be {kind}.") from None


def pytest_configure(config: pytest.Config) -> None:
    """Files are named from the root folder. A name that fits none would check nothing."""
    _setting(config, "certiform_timeout", "a number of seconds, such as 30, without quotes")
    _setting(config, "certiform_cache", "true or false, without quotes")
    config.stash[_NAMED], config.stash[_COLLECTED] = [], set()
    for pattern in _setting(config, "certiform_tex", 'a list of files, such as ["paper.tex"]'):
        is_pattern = any(sign in pattern for sign in "*?") and not Path(pattern).is_absolute()
        paths = config.rootpath.glob(pattern) if is_pattern else [config.rootpath / pattern]
        if not (files := sorted(path.resolve() for path in paths if path.is_file())):
            raise pytest.UsageError(f"certiform_tex: {pattern} is no file in {config.rootpath}.")
        config.stash[_NAMED] += files


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    named = parent.config.stash[_NAMED]
    is_named = bool(named) and file_path.resolve() in named
    is_given = file_path.suffix == ".tex" and parent.session.isinitpath(file_path)
    if is_named or is_given or file_path.name.endswith(".claims.toml"):
        return _collector(parent, file_path)
    return None


def _collector(parent: pytest.Collector, path: Path, **keys: Any) -> pytest.Collector:
    from certiform.verify.checking.collection import ClaimsFile

    return ClaimsFile.from_parent(parent, path=path, **keys)


def pytest_collectstart(collector: pytest.Collector) -> None:
    if hasattr(collector, _ANNOTATIONS):
        collector.config.stash[_COLLECTED].add(collector.path.resolve())


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(session: pytest.Session, items: list[pytest.Item]) -> None:
    """Add the named files that pytest's walk left out, by `testpaths` or `norecursedirs`."""
    config = session.config
    for path in config.stash[_NAMED]:
        if path not in config.stash[_COLLECTED] and _is_asked_for(config, path):
            name = Path(relpath(path, config.rootpath.resolve())).as_posix()
            items += session.genitems(_collector(session, path, nodeid=name))


def _is_asked_for(config: pytest.Config, path: Path) -> bool:
    """A bare `pytest` in the root folder asks for all. Any other, for what is in its folders."""
    here = config.invocation_params.dir.resolve()

    def holds(folder: str) -> bool:
        return path.is_relative_to((here / folder).resolve())

    patterns = [str(here / each) for each in config.getoption("ignore_glob") or ()]
    if any(fnmatch(str(each), pattern) for each in (path, *path.parents) for pattern in patterns):
        return False
    is_bare = config.args_source != pytest.Config.ArgsSource.ARGS
    is_within = (is_bare and here == config.rootpath.resolve()) or any(map(holds, config.args))
    return is_within and not any(map(holds, config.getoption("ignore") or ()))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _annotated((yield), collector)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    return _annotated((yield), item)


def _annotated(report: _Report, node: pytest.Collector | pytest.Item) -> _Report:
    if report.failed and (lines := getattr(node, _ANNOTATIONS, None)):
        setattr(report, _ANNOTATIONS, lines)
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    """Apart from a failure's own text, which pytest prints twice in CI."""
    for outcome in "error", "failed":
        for report in terminalreporter.stats.get(outcome, ()):
            for line in getattr(report, _ANNOTATIONS, ()):
                terminalreporter.write_line(line)
