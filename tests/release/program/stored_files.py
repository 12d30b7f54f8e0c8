"""What the release stored opens whole."""

import json
import lzma
import os
import re
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

EXPERIMENTS = "linear colored-mnist barcoded-mnist regression fashion-mnist"


def read(path):
    opened = lzma.open if str(path).endswith(".xz") else open
    with opened(path, "rb") as stream:
        return json.load(stream)


def verdicts(claims):
    return {claim["id"]: claim["verdict"] for claim in claims}


def recorded(ledger):
    """The verdicts of the claims that a certificate holds."""
    entries = read(ledger)["claims"].items()
    decided = "proved", "refuted", "vacuous"
    return {name: entry["verdict"] for name, entry in entries if entry["verdict"] in decided}


@pytest.mark.parametrize("file", ["paper.claims.toml", "structures.claims.toml", "marked.tex"])
def test_a_file_still_matches_its_ledger(certiform, file):
    assert certiform(f"ledger {file} --timeout 60 --json")["changes"] == []


@pytest.mark.parametrize("stem", ["paper.claims", "structures.claims", "marked"])
def test_its_certificate(certiform, stem):
    found = certiform(f"recheck {stem.removesuffix('.claims')}.proofs.json --json")
    assert verdicts(found["claims"]) == recorded(f"{stem}.ledger.json")
    assert found["confirmed"] > 0


def test_the_catalogues_certificate_replays():
    Path("proofs.json").write_bytes(lzma.decompress(Path("catalogue.proofs.json.xz").read_bytes()))
    done = subprocess.run(
        [Path(sys.executable).with_name("certiform"), "recheck", "proofs.json", "--json"],
        env=os.environ | {"PYTHONPATH": str(Path(__file__).with_name("silent_solver"))},
        stdout=subprocess.PIPE,
    )
    found = json.loads(done.stdout)
    assert [claim for claim in found["claims"] if claim["verdict"] == "rejected"] == []
    assert verdicts(found["claims"]) == recorded("catalogue.ledger.json.xz")
    assert (found["problems"], done.returncode) == ([], 0)


def test_the_catalogues_ledger_opens(certiform):
    released = lzma.decompress(Path("catalogue.ledger.json.xz").read_bytes())
    Path("one.claims.ledger.json").write_bytes(released)
    Path("one.claims.toml").write_text('[[claim]]\nid = "one"\nclaim = "x = x"')
    changes = certiform("ledger one.claims.toml --json", status=1)["changes"]
    assert {change["claim"] for change in changes} == {"one", *json.loads(released)["claims"]}


def test_released_claims_keep_their_statements_and_verdicts():
    """The catalogue's own tests hold the installed ledger against the prover."""
    [ledger] = [file for file in files("certiform") if file.match("theory/ledger.json")]
    installed = read(ledger.locate())["claims"]
    released = read("catalogue-104.ledger.json.xz")["claims"]
    ids = [name for name in released if not name.startswith("textbook:")]
    assert len(ids) == 104
    for name in ids:
        old, new = released[name], installed[name]
        assert (new["verdict"], new["expected"]) == (old["verdict"], old["expected"]), name
        for part in "variables", "definitions", "hypotheses", "conclusion":
            assert new[part] == old[part], name


@pytest.mark.parametrize("name", EXPERIMENTS.split())
def test_results_open_and_their_settings_can_be_set(certiform, name):
    stored = read(f"results/{name}.json")
    optimizers = ",".join(run["optimizer"] for run in stored["runs"])
    command = f"experiment {name} --preset smoke --optimizers {optimizers} --json"
    found = certiform(f"{command} --out results --jobs 1")
    assert (found["runs"], found["data"]) == (stored["runs"], stored["data"])
    settings = stored["settings"].items()
    assert settings <= found["settings"].items()
    changes = " ".join(f"--set {key}={str(value).lower()}" for key, value in settings)
    for preset in "quick", "paper":
        found = certiform(f"experiment {name} --preset {preset} {changes} --show-settings --json")
        assert settings <= found["settings"].items()


def test_checkpoints_resume(certiform):
    for path in Path("interrupted").glob("*/*.npz"):
        # A run that started afresh would give the same curves, but not this processor time.
        with np.load(path) as archive:
            arrays = dict(archive)
        header = re.sub(rb'"seconds": [\d.]+', b'"seconds": 1000.0', bytes(arrays["header"]))
        np.savez(path, **arrays | {"header": np.frombuffer(header, np.uint8)})
    found = certiform(
        "experiment colored-mnist --preset smoke --set epochs=30 --set width=4 --set image_size=4 "
        "--optimizers adam,shampoo --jobs 1 --out interrupted --json"
    )
    whole = read("uninterrupted/colored-mnist.json")
    for run, expected in zip(found["runs"], whole["runs"], strict=True):
        assert (run["status"], run["steps"]) == ("finished", expected["steps"])
        assert run["seconds"] >= 1000
        assert run["metrics"].keys() >= expected["metrics"].keys()
        # Another machine rounds float32 differently.
        assert run["metrics"]["train_loss"] == approx(expected["metrics"]["train_loss"], rel=0.01)
    assert not Path("interrupted/colored-mnist.checkpoints").exists()
