import json
import sys
from pathlib import Path

import pytest

from certiform import prove
from certiform.verify.checking import recheck
from certiform.verify.checking.catalogue import select
from certiform.verify.checking.certificates import document
from certiform.verify.checking.certificates.opinions import SecondSolver
from certiform.verify.checking.workers import Worker, WorkerError

SAMPLE = Path(__file__).parent / "samples" / "format1.json"
CLAIMS = Path(__file__).parents[2] / "language" / "samples" / "format1.toml"


@pytest.fixture(scope="module")
def solver():
    with SecondSolver() as running:
        yield running


@pytest.fixture
def proofs():
    """By id, in the order of the file."""
    return {proof["statement"]["id"]: proof for proof in document.load(SAMPLE)[0]}


def test_format_1_is_rechecked(cli):
    done = cli("recheck", SAMPLE, "--json")
    output = json.loads(done.stdout)
    verdicts = [claim["verdict"] for claim in output["claims"]]
    assert (done.returncode, verdicts) == (0, ["proved", "proved", "refuted", "vacuous"])
    assert output["confirmed"] == output["goals"] >= 4


def replace_number(proof, old, new):
    proof["terms"][proof["terms"].index(["number", old])] = ["number", new]


ALTERATIONS = {
    "constant": ("main", lambda proof: replace_number(proof, "3", "2")),
    "hypothesis": ("main", lambda proof: proof["statement"]["hypotheses"].pop()),
    "conclusion": ("main", lambda proof: proof["statement"].update(conclusion=2)),
    "premise": ("main", lambda proof: proof["steps"][-1][2].pop(0)),
    "last-step": ("main", lambda proof: proof["steps"].pop()),
    "example": ("main", lambda proof: proof["point"].update(y="2")),
    "witness": ("false", lambda proof: proof["point"].update(x="2")),
    "to-proved": ("false", lambda proof: proof.update(verdict="proved")),
    "to-refuted": ("main", lambda proof: proof.update(verdict="refuted")),
    "to-vacuous": ("main", lambda proof: proof.update(verdict="vacuous")),
    "from-vacuous": ("impossible", lambda proof: proof.update(verdict="proved")),
}


@pytest.mark.parametrize(("name", "alter"), ALTERATIONS.values(), ids=ALTERATIONS)
def test_the_kernel_rejects_an_altered_proof(proofs, solver, name, alter):
    alter(proofs[name])
    claims = recheck.recheck_proofs(proofs.values(), solver, 60)
    assert [claim.id for claim in claims if claim.verdict == "rejected"] == [name]


def test_a_proof_falls_with_the_proof_that_it_uses(proofs, solver):
    assert recheck.recheck_proofs(proofs.values(), solver, 60)[1].verdict == "proved"
    (alone,) = recheck.recheck_proofs([proofs["main"]], solver, 60)
    assert alone.verdict == "rejected"
    assert "missing or rejected" in alone.detail


def test_a_new_checksum_does_not_hide_an_alteration(cli, proofs, tmp_path):
    replace_number(proofs["main"], "3", "2")
    document.save(tmp_path / "forged.json", list(proofs.values()))
    done = cli("recheck", tmp_path / "forged.json")
    assert done.returncode == 1
    assert "(ball) is refused" in done.stdout


def test_an_alteration_that_leaves_the_proofs_valid_is_rejected_too(cli, tmp_path):
    (tmp_path / "renamed.json").write_text(SAMPLE.read_text().replace('"main"', '"theorem"'))
    done = cli("recheck", tmp_path / "renamed.json")
    assert done.returncode == 1
    assert "altered" in done.stdout


def test_the_layout_is_no_alteration(tmp_path):
    text = json.dumps(json.loads(SAMPLE.read_text()), indent=2, sort_keys=True)
    (tmp_path / "pretty").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert document.is_certificate(tmp_path / "pretty")
    assert document.load(tmp_path / "pretty") == (document.load(SAMPLE)[0], True)


def script(logic, assertion):
    return f"(set-logic {logic})(declare-const x Real)(assert {assertion})"


@pytest.mark.parametrize(
    ("scripts", "opinion"),
    [
        ([script("QF_LRA", "(< x 0.0)"), script("QF_NRA", "(< (* x x) 0.0)")], "confirmed"),
        ([script("QF_LRA", "(< x 0.0)"), script("QF_NRA", "(> (* x x) 0.0)")], "disputed"),
        ([script("QF_LRA", "(< x 0.0)"), script("QF_NRA", "(< y 0.0)")], "unconfirmed"),
    ],
)
def test_only_the_full_reading_can_disagree(solver, scripts, opinion):
    assert solver.opinion({"about": "", "answer": "unsat", "scripts": scripts}) == opinion


@pytest.mark.parametrize(
    ("answer", "code", "line"), [("sat", 1, "DISAGREES"), ("unknown", 0, "confirmed 0 of")]
)
def test_a_disagreement_fails_and_silence_is_counted(cli, monkeypatch, answer, code, line):
    monkeypatch.setattr(SecondSolver, "_answer", lambda self, script: answer)
    done = cli("recheck", SAMPLE)
    assert done.returncode == code
    assert line in done.stdout


def test_without_cvc5_it_says_what_to_install(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "cvc5", None)
    done = cli("recheck", SAMPLE)
    assert done.returncode == 2
    assert "pip install cvc5" in done.stderr


def test_a_cvc5_that_does_not_run_is_no_pass(cli, monkeypatch):
    def fail(*_):
        raise WorkerError("the solver's process crashed")

    monkeypatch.setattr(Worker, "ask", fail)
    done = cli("recheck", SAMPLE)
    assert done.returncode == 2
    assert "cvc5 does not run" in done.stderr


def test_a_claims_file_and_its_certificate_recheck_alike(cli, tmp_path):
    assert cli("check", CLAIMS, "--certificate", tmp_path / "saved.json").returncode == 0
    direct, saved = (cli("recheck", each, "--json") for each in (CLAIMS, tmp_path / "saved.json"))
    assert direct.returncode == saved.returncode == 0
    ids = [[claim["id"] for claim in json.loads(done.stdout)["claims"]] for done in (direct, saved)]
    assert ids[0] == ids[1]
    assert {"square", "drafted", "repaired", "counting", "impossible"} <= set(ids[0])


def test_an_unexpected_verdict_fails(cli, tmp_path):
    (tmp_path / "a.toml").write_text('[[claim]]\nid = "a"\nclaim = "x > 0"')
    done = cli("recheck", tmp_path / "a.toml")
    assert done.returncode == 1
    assert "a is refuted, but EXPECTED proved" in done.stdout


def test_the_catalogue_is_saved_and_rechecked(cli, tmp_path, monkeypatch):
    some = select(["specgd.balanced-loss"])
    cli("certify", "specgd.balanced-loss", "--certificate", tmp_path / "saved.json")
    monkeypatch.setattr("certiform.theory.catalogue.CLAIMS", some)
    direct = cli("recheck", "--json")
    assert direct.stdout == cli("recheck", tmp_path / "saved.json", "--json").stdout
    assert direct.returncode == 0
    assert json.loads(direct.stdout)["confirmed"] > 0


def test_a_certificate_replaces_only_a_certificate(cli, tmp_path):
    (path := tmp_path / "a.toml").write_bytes(CLAIMS.read_bytes())
    assert cli("check", path, "--certificate", path).returncode == 2
    assert path.read_bytes() == CLAIMS.read_bytes()
    for name in "xy":
        assert cli("prove", f"{name}^2 >= 0", "--certificate", tmp_path / "p.json").returncode == 0
    saved = (tmp_path / "p.json").read_text()
    assert '"y"' in saved
    for own in '{"proofs": ["to do"]}', saved.replace('"claim"', '"renamed"'):
        path.write_text(own)
        assert cli("prove", "x = x", "--certificate", path).returncode == 2
        assert path.read_text() == own


DAMAGED = {
    "incomplete": '{"format": 1, "proofs": [',
    "newer": '{"format": 2}',
    "not a certificate": '{"format": 1, "claims": []}',
    "no proof": '{"format": 1, "sha256": "", "proofs": []}',
    "nested": '{"proofs": ' + "[" * 100_000,
    "nested more than 12": '{"format": 1, "sha256": "", "proofs": [{"a": %s}]}'
    % ("[" * 10 + "]" * 10),
}


@pytest.mark.parametrize("message", DAMAGED)
def test_a_file_that_is_no_certificate_is_bad_input(cli, tmp_path, message):
    (tmp_path / "a.json").write_text(DAMAGED[message])
    done = cli("recheck", tmp_path / "a.json")
    assert done.returncode == 2
    assert message in done.stderr.removeprefix(f"Error: {tmp_path}")


def test_the_claims_with_no_proof_are_named(cli, tmp_path):
    path = tmp_path / "a.toml"
    path.write_text(
        'claim = [{ id = "easy", claim = "x^2 >= 0" }, { id = "open", expect = "undecided", '
        'claim = "a^5 + b^5 != c^5 or a*b*c = 0", '
        'variables = { a = "integer", b = "integer", c = "integer" } }]'
    )
    done = cli("recheck", path, "--timeout", 0.5)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        0,
        "No proof, so not rechecked: open (undecided).",
    )
    assert json.loads(cli("recheck", path, "--timeout", 0.5, "--json").stdout)["unproved"] == [
        "open"
    ]


def test_a_witness_that_the_kernel_wrongly_accepts_is_rejected(proofs, solver, monkeypatch):
    (claim,) = recheck.recheck_proofs([proofs["false"]], solver, 60)
    assert (claim.verdict, claim.witness) == ("refuted", "confirmed")
    monkeypatch.setattr(recheck.Prover, "replay", lambda *_, **__: {"goals": []})
    for x, cause in ("2", "the claim holds"), ("0", "x > 0 fails"):
        proofs["false"]["point"]["x"] = x
        (claim,) = recheck.recheck_proofs([proofs["false"]], solver, 60)
        assert (claim.verdict, claim.detail.endswith(cause)) == ("rejected", True)


def test_a_witness_is_shown_only_as_the_kernel_took_it(solver):
    (proof,) = prove("x > 0 and y > 0", "x = 0").proofs.values()
    shown = proof | {"point": {"x": "0", "z": "7"}}
    (claim,) = recheck.recheck_proofs([shown], solver, 60)
    assert (claim.verdict, claim.statement[-1]) == ("refuted", "witness: x = 0")
    unread = {"is": "samples", "kind": "convex", "parameters": [], "rows": [[]]}
    (claim,) = recheck.recheck_proofs([proof | {"point": {"x": "0", "y": unread}}], solver, 60)
    assert (claim.verdict, claim.detail) == ("rejected", "the witness is malformed")
