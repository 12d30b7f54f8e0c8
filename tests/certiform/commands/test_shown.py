"""What is shown is what was judged."""

from pathlib import Path

import pytest

FAULTS = Path(__file__).parents[2] / "faults"


def test_a_proof_that_one_is_two_is_rejected(cli):
    done = cli("recheck", FAULTS / "one-is-two.json")
    assert done.returncode == 1
    assert "0 replayed, 2 rejected" in done.stdout


def test_misleading_names_are_rejected_or_shown_as_judged(cli):
    done = cli("recheck", FAULTS / "misleading-names.json")
    assert done.returncode == 1
    assert "rejected  invisible" in done.stdout
    assert 'claim "x^3 + y"^2 >= 0' in done.stdout
    assert 'claim 1 + 1 = "2"' in done.stdout
    assert 'witness: "2" = 0' in done.stdout
    assert "for all real i\n" in done.stdout
    assert "Sum(i, (i', 1, 3)) = 3*i" in done.stdout
    assert "log_seq(-1) = log_seq(-1)" in done.stdout


def test_a_verdict_states_its_kinds(cli, tmp_path):
    assert "for all real x, integers n" in cli("prove", "n^2 + x^2 >= n", "--integer", "n").stdout
    file = tmp_path / "square.toml"
    file.write_text('[[claim]]\nid = "square"\nclaim = "n^2 >= n"\nvariables = { n = "integer" }')
    assert "for all integers n" in cli("explain", file).stdout
    cli("report", file, "--out", tmp_path / "report")
    assert "for all integers n" in (tmp_path / "report" / "report.md").read_text()


def test_theorem_3_says_that_time_is_an_integer(cli):
    [kinds] = [x for x in cli("explain", "specgd.thm3.minority").stdout.split("\n") if "real" in x]
    assert "t" in kinds.partition("integers ")[2].split(", ")


def test_the_error_and_the_basis_vector_have_two_names(cli):
    shown = cli("explain", "direction.orthogonal.sgd").stdout
    assert "e_seq(0)" in shown
    assert " e(0)" not in shown
    assert "e(i)" in shown


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("Sum(i, (i, 1, i)) >= 0", "Sum(i', (i', 1, i)) >= 0"),
        ("Sum(Sum(j, (j, 1, j)), (j, 1, i)) >= 0", "Sum(Sum(j', (j', 1, j)), (j, 1, i)) >= 0"),
    ],
)
def test_bound_names_never_clash(claim, shown):
    from certiform.verify.kernel.statement import Statement
    from certiform.verify.language.printing.shown import show
    from certiform.verify.language.printing.text import text
    from tests.reading import parse_formula

    statement = Statement("test", (), parse_formula(claim, {"i": "integer"}))
    assert text(show(statement).conclusion) == shown


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("hidden-dimension", "a size must be at least 1"),
        ("value-or-image", "just one of a function, a map and a set"),
    ],
)
def test_a_statement_that_would_be_shown_as_another_is_rejected(cli, name, cause):
    done = cli("recheck", FAULTS / f"{name}.json")
    assert (done.returncode, cause in done.stdout) == (1, True)


def test_weighted_outcomes_are_shown_as_the_sums_that_they_are(cli):
    shown = cli("recheck", FAULTS / "noise-without-mean.json").stdout
    assert 'Sum("weights of outcomes"(i)*' in shown
    assert "E(" not in shown
