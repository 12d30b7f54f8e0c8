import subprocess
import sys
from dataclasses import replace

import pytest
from sympy import Symbol

import certiform
from certiform.theory import claim as theory
from certiform.theory.specgd import theorem3
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.text import text
from tests.reading import parse_formula

x = Symbol("x", real=True)


def test_there_is_one_claim():
    assert certiform.Claim is theory.Claim is Claim


def test_text_sympy_and_terms_say_the_same():
    term = parse_formula("x > 1", {"x": "real"})
    claims = Claim("x > 1", "x > 1"), Claim(x > 1, x > 1), Claim(claim=term, given=[term])
    assert len({claim.statement for claim in claims}) == 1


@pytest.mark.parametrize("key", ["given", "steps", "recurrence", "closed_form", "uses"])
def test_a_claim_keeps_its_own_copy_of_a_list(key):
    claim = replace(Claim("x > 0", **{key: iter(["a"])}), title="kept")
    assert [list(getattr(claim, key)) for _ in range(2)] == [["a"], ["a"]]


def test_a_replaced_conclusion_is_the_one_that_is_read():
    claim = Claim("x > 0")
    assert text(claim.statement.conclusion) == "x > 0"
    assert text(replace(claim, claim="x > 1").statement.conclusion) == "x > 1"


def test_a_text_may_use_the_names_of_a_published_claim():
    original = theorem3.BALANCED
    altered = replace(original, given=[*original.given, "p(m) < 1/k"])
    assert altered.statement.symbols == original.statement.symbols
    assert text(altered.statement.hypotheses[-1]) == "p(m) < 1/k"


def test_a_claim_in_text_loads_no_sympy():
    program = (
        "import sys; from certiform.verify.language.claims import Claim\n"
        "claim = Claim('x >= 0', 'x > 1', steps='x > 0', point={'x': 2})\n"
        "print(len(claim.hints), claim.example['x'], 'sympy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1 2 False\n"
