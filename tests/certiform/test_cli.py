import pkgutil
from importlib import import_module, metadata

import pytest

from certiform import commands

NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__)]


def test_the_version(cli):
    done = cli("--version")
    assert (done.returncode, done.stdout) == (0, f"certiform {metadata.version('certiform')}\n")


@pytest.mark.parametrize("words", [[], *([name] for name in NAMES)], ids=" ".join)
def test_h_is_help(cli, words):
    done = cli(*words, "-h")
    assert (done.returncode, done.stdout) == (0, cli(*words, "--help").stdout)


def test_no_summary_is_cut_off(cli):
    listed = " ".join(cli("--help").stdout.split())
    for name in NAMES:
        assert import_module(f"{commands.__name__}.{name}").command.__doc__ in listed


def test_a_formula_may_start_with_h(cli):
    assert cli("prove", "-h^2 <= 0").stdout.startswith("proved")
