"""Claims about sequences, vectors, functions and noise, through each command."""

import json

import pytest

CLAIMS = """
[[claim]]
id = "descent"
variables = { L = "real", x = "vector", x1 = "vector", w = "noise", f = "smooth(L)" }
given = ["x1 = x - (grad(f, x) + w)/L"]
claim = "E(f(x1)) <= f(x) - (||grad(f, x)||^2 - E(||w||^2))/(2*L)"

[[claim]]
id = "long-step"
variables = { x = "vector", f = "smooth_convex(1)" }
recurrence = "x(k + 1) = x(k) - 3*grad(f, x(k))"
claim = "f(x(1)) <= f(x(0))"
expect = "refuted"
"""


def test_var_declares_any_kind(cli):
    done = cli(
        "prove", "f(y) >= f(x) + <grad(f, x), y - x>", "--var", "x,y:vector", "--var=f:convex"
    )
    assert done.returncode == 0
    assert "for all vectors x, y, convex f, in any dimension dim" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["x > 0", "--var", "x"], "NAMES:KIND"),
        (["x > 0", "--var", "x:vectr"], "Did you mean vector?"),
        (["x > 0", "--var", "x:vector", "--integer", "x"], "both vector and integer"),
        (["r(t+1) <= q*r(t)"], "--var r:sequence"),
        (["x(1) = 0", "--var", "x:vector"], '--var "x:vector sequence"'),
    ],
)
def test_a_bad_declaration_gets_advice(cli, arguments, advice):
    done = cli("prove", *arguments)
    assert done.returncode == 2
    assert advice in done.stderr


def test_from_a_file_to_the_certificate_the_report_and_the_ledger(cli, tmp_path):
    path, certificate = tmp_path / "a.claims.toml", tmp_path / "a.json"
    path.write_text(CLAIMS)
    done = cli("check", path, "--json", "--jobs", 1, "--certificate", certificate)
    proved, refuted = json.loads(done.stdout)["claims"]
    assert (proved["verdict"], refuted["verdict"]) == ("proved", "refuted")
    assert refuted["witness"]["x"]["start"] == 0
    assert "the left side is" in refuted["detail"]
    rechecked = cli("recheck", certificate, "--jobs", 1)
    assert rechecked.returncode == 0
    assert "given E(w) = 0" in rechecked.stdout
    assert "x(0) = (" in rechecked.stdout
    assert cli("report", path, "--out", tmp_path / "report", "--jobs", 1).returncode == 0
    assert r"\nabla f" in (tmp_path / "report" / "report.md").read_text()
    assert cli("ledger", path, "--update", "--jobs", 1).returncode == 0
    path.write_text(CLAIMS.replace('"smooth(L)"', '"smooth_convex(L)"'))
    weakened = cli("ledger", path, "--jobs", 1)
    assert weakened.returncode == 1
    assert "smooth_convex(f, L)" in weakened.stdout
