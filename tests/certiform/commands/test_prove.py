"""`prove`, and `check` and `explain` on a user's file."""

import json
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "verify" / "language" / "samples" / "format1.toml"


@pytest.mark.parametrize(
    ("arguments", "verdict"),
    [
        (["0.1 + 0.2 == 0.3"], "proved"),
        (["1 - (1 - x) > 0", "--given", "x > 0"], "proved"),
        (["lambda^2 + beta^2 + gamma^2 + N^2 + S^2 + E^2 + I^2 >= 0"], "proved"),
        (["n + m >= 2", "--given", "n > 0 and m > 0", "--integer", "n,m"], "proved"),
        (["n^2 >= n"], "refuted"),
        (["e^2 > 0", "--real", "e"], "refuted"),
        (["x^(-3) == 0", "--given", "x = 0"], "refuted"),
        (["floor(log(2^41 - 1)/log(2)) == 41"], "refuted"),
        (["x > 0", "--step", "x^2 > 0 and x > 0"], "refuted"),
        (["x = 1", "--given", "x < x"], "vacuous"),
        (["--given", "-1 <= x", "--", "-x <= 1"], "proved"),
    ],
)
def test_prove(cli, arguments, verdict):
    done = cli("prove", "--json", *arguments)
    (claim,) = json.loads(done.stdout)["claims"]
    assert (claim["verdict"], done.returncode) == (verdict, int(verdict != "proved"))


def test_a_refutation_shows_the_witness_and_both_sides(cli):
    output = cli("prove", "x^2 > 1/4", "--given", "x = 1/2").stdout
    assert "witness: x = 1/2" in output
    assert "the left side is 1/4 and the right side is 1/4" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["prove", "2x > 0"], "claim, column 2"),
        (["prove", "9^9^9^9 > 0"], "too large"),
        (["prove", "e^x > 0"], "--real e"),
        (["prove", "binomial(x, 2) >= 0"], "--integer x"),
        (["prove", "n > 0", "--integer", "N"], "Did you mean n?"),
        (["prove", "n > 0", "--integer", "n", "--real", "n"], "both real and integer"),
        (["prove", "x > 0", "--timeout", "0"], "timeout"),
        (["check", "absent.toml"], "Cannot read absent.toml"),
        (["explain", SAMPLE, "sqare"], "Did you mean square?"),
        (["explain", SAMPLE, "square", "drafted"], "one id"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, message):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("Error: ")) == (2, "", 1)
    assert message in done.stderr


def test_check_gives_the_json_of_certify(cli):
    done = cli("check", SAMPLE, "--json")
    output = json.loads(done.stdout)
    assert (done.returncode, output["format"]) == (0, 1)
    assert all(claim["verdict"] == claim["expected"] for claim in output["claims"])
    drafted = output["claims"][1]
    assert (drafted["id"], set(drafted["witness"])) == ("drafted", {"L", "η"})


def test_check_fails_on_an_unexpected_verdict(cli, tmp_path):
    (tmp_path / "a.toml").write_text('[[claim]]\nid = "a"\nclaim = "x^2 >= 0"\nexpect = "refuted"')
    done = cli("check", tmp_path / "a.toml")
    assert done.returncode == 1
    assert "EXPECTED refuted" in done.stdout


@pytest.mark.parametrize(
    "arguments", [("drafted", "--file", SAMPLE), (SAMPLE, "drafted"), ("drafted", SAMPLE)]
)
def test_explain_a_claim_of_a_file(cli, arguments):
    done = cli("explain", *arguments)
    assert done.returncode == 0
    assert done.stdout.startswith("drafted: A step that is too long")
    for part in "Lemma 2 of the draft", "η <= 3/L", "witness: ", "repair: repaired":
        assert part in done.stdout


def test_a_formula_may_start_with_a_minus_sign(cli):
    assert cli("prove", "-x^2 <= 0").returncode == 0
    assert cli("prove", "x^2 >= 0", "--givn", "x > 0").returncode == 2
