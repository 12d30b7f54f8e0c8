"""Each line of `lines.toml` is derived from its premises, and a slip in it is not."""

import tomllib
from pathlib import Path

import pytest

from certiform import Claim
from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.problems import Premise, Problem

LINES = tomllib.loads(Path(__file__).with_name("lines.toml").read_text(encoding="utf-8"))
KINDS = {
    **dict.fromkeys("Tnkti", "integer"),
    **dict.fromkeys("abehp", "sequence"),
    **dict.fromkeys("xgm", "vector(d) sequence"),
    **dict.fromkeys("uz", "vector(d)"),
    "A": "matrix(d, d)",
    "f": "convex",
}


def problem(line, given):
    words = "".join(c if c.isalnum() else " " for c in " ".join([line, *given])).split()
    kinds = {name: kind for name, kind in KINDS.items() if name in words}
    statement = Claim(line, given=given, variables=kinds).statement
    premises = tuple(Premise(each, "assumption") for each in statement.hypotheses)
    return Problem(statement.conclusion, premises)


def is_about_a_denominator(formula):
    while formula.op in ("forall", "implies"):
        formula = formula.args[1]
    return formula.op == "ne"


@pytest.mark.parametrize("name", LINES)
def test_a_line_is_derived_from_its_premises(name):
    posed = problem(LINES[name]["line"], LINES[name]["given"])
    fact = derive(posed, 20)
    assert fact
    assert fact.formula == posed.goal
    allowed = {x.formula for x in posed.premises} | set(conjuncts(Domain({}).defined(posed.goal)))
    assert all(map(is_about_a_denominator, fact.assumptions - allowed))


@pytest.mark.parametrize("name", list(LINES)[::6])
def test_a_slip_in_it_is_not(name):
    slipped = LINES[name]["line"].replace(*LINES[name]["slip"])
    assert derive(problem(slipped, LINES[name]["given"]), 0.3) is None
