from dataclasses import replace

import pytest
from sympy import Rational

from certiform.theory.catalogue import CLAIMS
from certiform.theory.notation import both, eq, reals
from certiform.verify.agreement.checks import CHECKS
from certiform.verify.agreement.simulator import SIMULATOR
from certiform.verify.checking.catalogue import find
from certiform.verify.errors import InputError
from certiform.verify.kernel.statement import Statement
from certiform.verify.language.printing.text import text
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.mutation import mutants
from certiform.verify.mutation.alterations import KINDS, alterations
from certiform.verify.mutation.faults import Fault, faults
from certiform.verify.mutation.mutants import is_contradicted, judge
from certiform.verify.mutation.running import plan, run, summary

TOY, MODERATE = find("direction.toy.gd"), find("direction.toy.moderate-rate")


def altered(claim, words):
    return next(each for each in alterations(claim.statement) if words in each.change)


def test_each_kind_of_change_is_made_once():
    x, t = reals("x t")
    conclusion = from_sympy(both(x**2 <= t - Rational(1, 2), eq(x - x * t, 0)))
    found = list(alterations(Statement("example", (from_sympy(x > 0),), conclusion)))
    assert {each.kind for each in found} == set(KINDS)
    assert (
        len({each.statement for each in found})
        == len({each.change for each in found})
        == len(found)
    )
    assert {text(each.statement.conclusion.args[0]) for each in found if not each.in_equation} == {
        *("x^2 >= t - 1/2", "x^3 <= t - 1/2", "x^2 <= -t - 1/2"),
        *("x^2 <= t - 1", "x^2 <= t - 1/4", "x^2 <= t + 1 - 1/2", "x^2 <= t - 1 - 1/2"),
        "x^2 <= t - 1/2",
    }
    # Negating either summand of x − x·t = 0 gives the same equation.
    assert sum(each.kind == "sign" for each in found if each.in_equation) == 1


def test_the_plan_covers_every_proved_claim_and_a_sample_depends_on_its_seed_alone():
    jobs = plan()
    assert len(set(jobs)) == len(jobs) >= 200
    assert {claim for claim, _ in jobs} == {each.id for each in CLAIMS if each.expect == "proved"}
    assert {(each.claim, each.change) for each in faults()} <= set(jobs)
    assert plan(sample=9, seed=1) == plan(sample=9, seed=1) != plan(sample=9, seed=2)
    assert len(set(plan(sample=9)) & set(jobs)) == 9
    assert plan(sample=10**9) == jobs


@pytest.mark.parametrize("arguments", [(["specgd.prop2.printed"],), (["nothing"],), ([], 0)])
def test_a_plan_without_mutants_is_refused(arguments):
    with pytest.raises(InputError):
        plan(*arguments)


def test_no_mutant_of_a_seeded_sample_survives():
    found = list(run(plan(sample=12, seed=0)))
    assert [each.to_json() for each in found if each.outcome == "survived"] == []
    assert sum(each.caught_by == ["proof", "simulation"] for each in found) >= 3


@pytest.mark.parametrize(
    "claim_id", ["specgd.gd-closed-form", "specgd.class-loss", "specgd.gd-flow"]
)
def test_every_wrong_closed_form_is_caught_by_each_check_alone(claim_id):
    claim = find(claim_id)
    changes = [each for each in alterations(claim.statement) if each.in_equation]
    assert len(changes) > 5
    for change in changes:
        assert judge(claim, change).caught_by == ["proof", "simulation"], change.change


def test_the_step_after_landing_on_the_target_is_simulated():
    claim = find("specgd.prop2.error")
    assert is_contradicted(altered(claim, "part 2: t <= ceil(alpha/eta) → t - 1"))


@pytest.mark.parametrize("fault", list(faults()), ids=lambda fault: f"{fault.claim} {fault.change}")
def test_every_fault_of_the_simulator_is_caught(fault):
    mutant = judge(find(fault.claim), fault)
    assert (mutant.outcome, mutant.caught_by) == ("caught", ["simulation"])


def test_a_needed_hypothesis_is_caught_outside_it_and_slack_is_still_true():
    assert judge(MODERATE, altered(MODERATE, "dropped: eta > 1/kappa")).caught_by == [
        "proof",
        "simulation",
    ]
    slack = judge(MODERATE, altered(MODERATE, "abs(1 - eta) < 2"))
    assert (slack.outcome, slack.caught_by) == ("still-true", [])


def test_a_fault_that_the_check_never_runs_survives():
    mutant = judge(TOY, Fault(TOY.id, "adam runs gd", replace(SIMULATOR, adam=SIMULATOR.gd)))
    assert mutant.outcome == "survived"
    assert "SURVIVED" in summary([mutant])


def test_a_wrong_closed_form_survives_a_blind_simulation(monkeypatch):
    monkeypatch.setattr(mutants, "contradicts", lambda *_: False)
    mutant = judge(TOY, altered(TOY, "sign"))
    assert (mutant.outcome, mutant.caught_by) == ("survived", ["proof"])


def test_an_unsound_prover_raises_the_alarm(monkeypatch):
    change = altered(MODERATE, "abs(1 - eta) > 1")
    assert judge(MODERATE, change).outcome == "caught"
    monkeypatch.setattr(mutants, "_prove", lambda *_: "proved")
    mutant = judge(MODERATE, change)
    assert mutant.outcome == "survived" and "SOUNDNESS" in mutant.alarm


def test_mutants_of_a_claim_that_already_fails_do_not_count_as_caught(monkeypatch):
    false = replace(MODERATE, given=MODERATE.given[:2])
    assert judge(false, altered(false, "abs(1 - eta) > 1")).outcome == "survived"
    monkeypatch.delitem(CHECKS, TOY.id)
    assert "no check" in judge(replace(TOY), altered(TOY, "sign")).alarm


def slow_solver(monkeypatch, needed):
    """A mutant's proof takes `needed` seconds."""
    mutants._unaltered(MODERATE)
    real = mutants.attempt_proof

    def slow(statement, seconds, **more):
        if seconds < needed:
            return mutants.Attempt(timed_out=True)
        return real(statement, seconds, **more)

    monkeypatch.setattr(mutants, "attempt_proof", slow)


def test_the_short_time_limit_does_not_hide_a_true_mutant(monkeypatch):
    slow_solver(monkeypatch, mutants.SECONDS)
    assert judge(MODERATE, altered(MODERATE, "abs(1 - eta) < 2")).outcome == "still-true"


def test_a_time_out_without_a_counterexample_is_listed(monkeypatch):
    slow_solver(monkeypatch, 2 * mutants.SECONDS)
    monkeypatch.setattr(mutants, "_from_original", lambda claim: claim)
    mutant = judge(MODERATE, altered(MODERATE, "abs(1 - eta) < 2"))
    assert (mutant.proof, mutant.counterexample) == ("timed-out", False)
    assert "runs out" in next(summary([mutant]))


def test_workers_give_the_same_mutants():
    jobs = plan(["direction.toy.gd", "direction.toy.sgd"], sample=6)
    apart, here = ([(x.change, x.outcome, x.caught_by) for x in run(jobs, n)] for n in (2, 1))
    assert apart == here
