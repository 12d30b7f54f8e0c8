from fractions import Fraction

import pytest

from certiform.theory.catalogue import CLAIMS, MISPRINTS
from certiform.verify.checking.catalogue import find
from certiform.verify.checking.ledger.guard import guard
from certiform.verify.checking.provers import Settings
from certiform.verify.kernel.building import FALSE, TRUE
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.renaming import renamed

PUBLISHED_IDS = {
    "proved": """
        specgd.lemma1 specgd.gd-closed-form specgd.class-loss specgd.prop2 specgd.thm3.minority
        specgd.thm3.balanced specgd.eq17 specgd.adam-is-signgd specgd.shampoo-is-specgd
        direction.toy.gd direction.toy.sgd direction.toy.moderate-rate direction.min-norm
        specgd.general.minority specgd.general.balanced specgd.sharp.minority specgd.ngd
        specgd.cycle-stability direction.toy.crossover direction.orthogonal.thm1
        direction.orthogonal.thm2 direction.orthogonal.thm3 direction.orthogonal.thm4
    """,
    "refuted": """
        specgd.prop2.printed specgd.thm3.minority.printed specgd.eq17.printed
        specgd.adam-is-signgd.printed specgd.sharp.seven-quarters specgd.signgd
    """,
}


def test_the_ledger_is_current():
    changes = guard(None, Settings(), update=False).changes
    assert not changes, "\n".join(line for change in changes for line in change.lines())


def test_ids_are_distinct_and_the_published_ones_stay():
    assert len({claim.id for claim in CLAIMS}) == len(CLAIMS)
    for expected, ids in PUBLISHED_IDS.items():
        assert {find(claim_id).expect for claim_id in ids.split()} == {expected}


def test_each_false_claim_points_to_a_proved_repair():
    for claim in CLAIMS:
        assert (claim.expect == "refuted") == (claim.repair is not None), claim.id
        assert claim.repair is None or find(claim.repair).expect == "proved"


def test_two_errata_are_substantive_and_the_misprints_say_that_they_are():
    errata = [claim for claim in CLAIMS if claim.expect == "refuted" and claim.citation.original]
    misprints = {claim.id for claim in errata if "text's extraction" in claim.note}
    assert misprints == set(MISPRINTS)
    substantive = {claim.id for claim in errata} - misprints
    assert substantive == {"specgd.prop2.printed", "specgd.thm3.minority.printed"}


def test_each_claim_that_a_proof_uses_is_listed(certify):
    assert {used for claim in CLAIMS for used in certify(claim).uses} <= {c.id for c in CLAIMS}


def test_sympy_decided_no_part_of_a_statement_while_it_was_written():
    for statement in (claim.statement for claim in CLAIMS):
        for formula in (*statement.hypotheses, statement.conclusion):
            assert not {TRUE, FALSE}.intersection(formula.subterms()), statement.id


@pytest.mark.parametrize(
    ("claim_id", "sides"),
    [
        ("specgd.thm3.minority.printed", ("37681/3600000", "19/1440")),
        ("specgd.thm3.no-window", ("121/500", "3/8")),
        ("specgd.prop2.printed", ("3/5", "1/2")),
        ("specgd.signgd", ("1076/1125", "489/500")),
        ("specgd.sharp.balanced-infimum.strict", ("649723/3732480", "649723/3732480")),
    ],
)
def test_witnesses_give_the_values_worked_out_by_hand(claim_id, sides, certify):
    assert certify(find(claim_id)).detail.endswith("is {} and the right side is {}".format(*sides))


def test_the_minority_infimum_is_the_value_at_the_witness_against_seven_quarters(certify):
    p, tau = Fraction(1, 106), Fraction(1, 8)
    gap = Fraction(4717517, 2696640) * (1 - p) * tau
    assert f"the left side is {gap} " in certify(find("specgd.sharp.seven-quarters")).detail


def test_short_names_expand_to_the_statement_that_was_judged(certify):
    shortened = 0
    for result in map(certify, CLAIMS):
        statement, shown = result.statement, result.shown
        judged = Term("and", *statement.hypotheses, statement.conclusion)
        formula = Term("and", *shown.hypotheses, shown.conclusion)
        shortened += shown.conclusion != statement.conclusion
        for definition in reversed(shown.definitions[len(statement.equations) :]):
            formula = spelt_out(formula, *definition.args)
        assert normal(renamed(formula, {"e_seq": "e"})) == normal(judged), result.id
    assert shortened > 20


def spelt_out(term, name, formula):
    """As text is, so that a name may stand for a formula in a bound variable."""
    term = term.with_args(*(spelt_out(arg, name, formula) for arg in term.args))
    return substitute(term, {name: formula}) if term.symbol == name.symbol else term


def test_theorem_3_rests_on_the_chain_down_to_the_polar_factor(certify):
    result = certify(find("specgd.thm3.minority"))
    assert "specgd.general.minority" in result.uses
    assert {"polar-factor", "sum-termwise", "power-step"} <= set(result.textbook)
