"""The pytest plugin: each claim in a `*.claims.toml` file is a test.

So is each marked link in the .tex files that the setting `certiform_tex` names.

Every pytest run loads this module, so it loads the rest only when there is such a file.
"""

from pathlib import Path

import pytest

_PAPERS = pytest.StashKey[list[Path]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("certiform_timeout", "The seconds of CPU time for each claim.", default="")
    parser.addini("certiform_cache", "Whether to recall and store proofs.", "bool", default=True)
    parser.addini("certiform_tex", "The .tex files to check, by path or by pattern.", "args")


def _papers(config: pytest.Config) -> list[Path]:
    """Relative to the root folder. A name that fits no file would check nothing, in silence."""
    found: list[Path] = []
    for pattern in config.getini("certiform_tex"):
        is_pattern = any(sign in pattern for sign in "*?") and not Path(pattern).is_absolute()
        paths = config.rootpath.glob(pattern) if is_pattern else [config.rootpath / pattern]
        if not (files := [path.resolve() for path in paths if path.is_file()]):
            raise pytest.UsageError(f"certiform_tex: {pattern} is no file in {config.rootpath}.")
        found += files
    return found


def pytest_configure(config: pytest.Config) -> None:
    papers = config.stash[_PAPERS] = _papers(config)
    if config.args_source != pytest.Config.ArgsSource.ARGS:
        folders = [(config.invocation_params.dir / each).resolve() for each in config.args]
        if config.invocation_params.dir == config.rootpath:  # `testpaths` may leave them out.
            config.args += [str(x) for x in papers if not any(map(x.is_relative_to, folders))]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    papers = parent.config.stash[_PAPERS]
    is_named = bool(papers) and file_path.resolve() in papers
    is_given = file_path.suffix == ".tex" and parent.session.isinitpath(file_path)
    if not (is_named or is_given or file_path.name.endswith(".claims.toml")):
        return None
    from certiform.verify.checking.collection import ClaimsFile

    return ClaimsFile.from_parent(parent, path=file_path)
