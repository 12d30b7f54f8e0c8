import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "samples"


@pytest.fixture
def claims(tmp_path):
    """A claims file, beside a ledger of format 1."""
    for name in "format1.claims.toml", "format1.claims.ledger.json":
        shutil.copy(SAMPLES / name, tmp_path)
    return tmp_path / "format1.claims.toml"


@pytest.fixture
def ledger(claims):
    return claims.with_suffix(".ledger.json")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def changes(cli, claims):
    done = cli("ledger", claims, "--json")
    found = json.loads(done.stdout)["changes"]
    assert done.returncode == bool(found)
    return found


def test_format_1_is_read_and_written_unchanged(cli, claims, ledger):
    assert changes(cli, claims) == []
    ledger.unlink()
    assert cli("ledger", claims).returncode == 2
    assert cli("ledger", claims, "--update").returncode == 0
    assert ledger.read_bytes() == (SAMPLES / ledger.name).read_bytes()


def test_a_changed_statement_shows_both_formulas_and_all_that_is_downstream(cli, claims, ledger):
    edit(claims, "^2 <= 1", "^2 <= 2")
    before, done = ledger.read_bytes(), cli("ledger", claims)
    assert (done.returncode, ledger.read_bytes()) == (1, before)
    assert done.stdout.splitlines()[1:4] == [
        "  old: (1 - g*L)^2 <= 1",
        "  new: (1 - g*L)^2 <= 2",
        "  downstream: roots, size",
    ]
    assert cli("ledger", claims, "--update").returncode == 0
    assert changes(cli, claims) == []


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ('"L > 0"', '"L > 0", "L < 9"', "a hypothesis was added"),
        ('"L > 0", ', "", "a hypothesis was dropped"),
        ("2/L", "3/L", "its verdict moved"),
        ('n = "integer"', 'n = "real"', "its variables changed"),
        ('expect = "refuted"', "", "its expected verdict changed"),
        ('id = "draft"', 'id = "other"', "this expected refutation disappeared"),
        ('id = "roots"', 'id = "other"', "this claim disappeared"),
        ('uses = ["size"]', "", "what it rests on changed"),
    ],
)
def test_each_kind_of_change(cli, claims, old, new, change):
    edit(claims, old, new)
    assert change in [each["change"] for each in changes(cli, claims)]


def test_layout_is_no_change(cli, claims, ledger):
    edit(claims, '"L > 0", "0 < g <= 2/L"', '"0<g≤2/L", "L>0"')
    ledger.write_bytes(b"\xef\xbb\xbf" + ledger.read_bytes().replace(b"\n", b"\r\n"))
    assert changes(cli, claims) == []


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: "<<<<<<< HEAD\n" + text, "damaged"),
        (lambda text: text.replace('"verdict"', '"verdikt"'), "unknown field `verdikt`"),
        (lambda text: text.replace('"proved"', "null"), "got `null`"),
        (lambda text: text.replace('"draft"', '"contraction"'), "repeated"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "Upgrade"),
    ],
)
def test_an_unreadable_ledger_is_left_alone(cli, claims, ledger, damage, cause):
    ledger.write_text(damaged := damage(ledger.read_text()))
    done = cli("ledger", claims, "--update")
    assert (done.returncode, ledger.read_text()) == (2, damaged)
    assert cause in done.stderr


def test_the_catalogues_formulas_do_not_depend_on_the_hash_seed():
    script = """
from certiform.theory.catalogue import CLAIMS
from certiform.verify.checking.ledger.guard import CATALOGUE_LEDGER
from certiform.verify.checking.ledger.entries import Entry, load
recorded = load(CATALOGUE_LEDGER)
for claim in CLAIMS:
    old = recorded[claim.id]
    assert Entry.of(claim.statement, old.verdict, old.expected, old.uses) == old, claim.id
"""
    environment = os.environ | {"PYTHONHASHSEED": "12345"}
    root = Path(__file__).parents[4]
    assert subprocess.run([sys.executable, "-c", script], env=environment, cwd=root).returncode == 0
