import pickle
import socket
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process, and return what a subprocess would."""
    from certiform.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["certiform", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return subprocess.CompletedProcess(arguments, stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(autouse=True, scope="session")
def _no_downloads(tmp_path_factory):
    """Point the data mirror at a loopback port that we hold and never answer on."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv("CERTIFORM_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("CERTIFORM_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("GITHUB_ACTIONS", raising=False)
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def certify(_no_downloads):
    """The result of a claim, which is decided once for all the tests."""
    from certiform.verify.checking.checker import Checker

    return Checker().result


VERDICTS = pytest.StashKey[list]()


@pytest.fixture
def verdicts(request):
    """The results to show in the table at the end of the run."""
    return request.config.stash.setdefault(VERDICTS, [])


def pytest_sessionfinish(session):
    """In a parallel run, a worker hands its results to the process that prints."""
    if hasattr(session.config, "workeroutput"):
        results = session.config.stash.get(VERDICTS, [])
        session.config.workeroutput["verdicts"] = pickle.dumps(results)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    if handed := getattr(node, "workeroutput", {}).get("verdicts"):
        node.config.stash.setdefault(VERDICTS, []).extend(pickle.loads(handed))


def pytest_terminal_summary(terminalreporter, config):
    if results := config.stash.get(VERDICTS, None):
        from certiform.theory.catalogue import CLAIMS
        from certiform.verify.checking.headlines import in_short
        from certiform.verify.checking.table import Table, summary

        terminalreporter.section("verdicts")
        by_id = {result.id: result for result in results}
        results, table = [by_id[each.id] for each in CLAIMS if each.id in by_id], Table(by_id)
        rows = [line for result in results for line in table.add(result)]
        for line in *rows, *table.footnote(), "", summary(results), *in_short(results):
            terminalreporter.line(line)
