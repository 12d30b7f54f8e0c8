"""Each way to a tail bound gives its constant, and none gives a better one or drops a condition.

These ask only for a proof. Whole verdicts, with their witnesses, are in `test_table.py`.
"""

import tomllib
from pathlib import Path

import pytest

from certiform import Claim
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.backtracking import Backtracking
from certiform.verify.prover.engine.state import FAILURES, OutOfTimeError, State
from certiform.verify.prover.tactics.table import TACTICS

GENEROUS, BRIEF = 30, 0.5
FOLDER = Path(__file__).parents[5] / "benchmarks" / "claims"
FILES = (tomllib.loads(path.read_text(encoding="utf-8")) for path in FOLDER.glob("stochastic*"))
CLAIMS = {table["id"]: table for each in FILES for table in each["claim"]}


def is_proved(table, seconds, old="", new=""):
    """With one piece of the claim, or of what is given, changed."""
    assert not old or old in table["claim"] + "".join(table["given"])
    statement = Claim(
        table["claim"].replace(old, new),
        given=[each.replace(old, new) for each in table.get("given", ())],
        **{key: table[key] for key in ("variables", "recurrence") if key in table},
    ).statement
    scope = Backtracking(TACTICS, State(timing.now() + seconds)).blank
    scope = scope.with_recurrences(statement.recurrences)
    for each in statement.conditions:
        scope = scope.assuming(each)
    try:
        return scope.prove(statement.goal).assumptions <= set(statement.assumptions)
    except (OutOfTimeError, *FAILURES):
        return False


@pytest.mark.parametrize(
    "name",
    [
        *("inclusion-exclusion", "good-at-every-step", "maximum-of-gaussians"),
        *("markov-confidence", "reverse-markov", "cantelli", "light-tailed-noise"),
        *("subgaussian-two-sided", "bounded-is-subgaussian", "sum-of-two-subgaussians"),
        *("azuma-centred-by-conditional-means", "azuma-for-inner-products", "random-walk-tail"),
        *("conditionally-subgaussian-steps", "bernstein-for-a-sample-mean"),
        *("sum-of-independent-gaussians", "linear-image-of-a-gaussian", "log-normal-mean"),
        *("gaussian-norm-fourth-moment", "gaussian-fourth-moment-matrix"),
        *("sub-exponential-near-the-centre", "coins-fall-short"),
    ],
)
def test_a_textbook_bound_is_proved(name):
    assert is_proved(CLAIMS[name], GENEROUS)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("hoeffding-lemma-for-a-mean", "/8", "/9"),
        ("subgaussian-tail", "subgaussian(X, s)", "Var(X) <= s^2"),
        ("conditionally-subgaussian-steps", "E_t(", "E("),
        ("sum-of-independent-gaussians", "independent(X, Y)", "E(X*Y) = a*b"),
        ("gaussian-norm-fourth-moment", "(d + 2)", "d"),
    ],
)
def test_a_false_variant_is_not(name, old, new):
    """Sub-Gaussian is never inferred, and Gaussian marginals are not jointly Gaussian."""
    assert not is_proved(CLAIMS[name], BRIEF, old, new)
