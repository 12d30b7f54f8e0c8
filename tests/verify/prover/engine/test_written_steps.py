"""Written proofs: the tactics fill their gaps, and what is wrong with one never proves anything."""

import subprocess
import sys

import pytest
from sympy import MatrixSymbol, Sum, exp, log

from certiform.theory import textbook
from certiform.theory.chance import Random
from certiform.theory.claim import Citation, Claim, Rising, Step, Summed, Surely, Use
from certiform.theory.elementary import exp_tangent, power_step
from certiform.theory.notation import Norm2, always, each, eq, functions, held, integers, reals
from certiform.verify.kernel.outcomes import almost_surely
from certiform.verify.prover.decide import attempt_proof, decide

x, y = reals("x y")
i, n, s = integers("i n s")
f, g = functions("f g")


def claim(conclusion, *hypotheses, **fields):
    fields = {"id": "test", "citation": Citation("Anon", "A test")} | fields
    return Claim(given=hypotheses, claim=conclusion, **fields)


def run(each, method=decide, seconds=20):
    lemmas = {used.id: run(used).judgement for used in each.lemmas}
    return method(each.statement, seconds, hints=each.hints, lemmas=lemmas, point=each.example)


def bernoulli(bound):
    induction = Step(
        "induct", always(s, (1 + x) ** s >= bound), (power_step(1 + x, s),), induction=True
    )
    return claim((1 + x) ** n >= bound.subs(s, n), x >= 0, n >= 0, steps=(Use(induction, {s: n}),))


def test_a_proof_records_its_steps():
    proved = run(bernoulli(1 + s * x))
    assert (proved.verdict, [step.text for step in proved.steps]) == ("proved", ["induct"])


def test_an_induction_without_its_base():
    failed = run(bernoulli(2 + s * x), attempt_proof)
    assert failed.verdict == "undecided"
    assert "induct" in failed.detail
    assert run(bernoulli(2 + s * x)).verdict == "refuted"


def test_the_tactics_close_a_step():
    step = Step("a Padé bound", log(1 + x) >= 2 * x / (2 + x))
    proved = run(claim(log(1 + x) >= x / (1 + x), x >= 0, steps=(step,), point={x: 1}))
    assert (proved.verdict, proved.detail) == ("proved", "")
    assert [step.text for step in proved.steps] == ["a Padé bound"]


def test_a_false_step_is_named_and_left_out():
    wishful = claim(x + 1 > x * held(1), steps=(Step("wishful", x > 0),))
    assert run(wishful).verdict == "proved"
    assert "wishful" in run(wishful).detail
    assert run(wishful, attempt_proof).verdict == "undecided"


def test_true_steps_that_do_not_chain():
    steps = Step("one", x + 1 > 0), Step("two", x * y >= 0)
    assert run(claim(x >= y, x >= 0, y >= 0, steps=steps), attempt_proof).verdict == "undecided"


def test_a_refuted_claim_cannot_be_used():
    false = claim(x > 0, id="false", point={x: 0}, expect="refuted")
    assert "false, which is not proved" in run(claim(x > 0, steps=(false,)), attempt_proof).detail


@pytest.mark.parametrize(("least", "verdict"), [(2, "proved"), (0, "undecided")])
def test_the_hypotheses_of_a_used_claim_must_be_shown(least, verdict):
    use = Use(claim(x**3 > 1, x > 1, id="lemma"), {x: y})
    assert run(claim(y**3 > 1, y > least, steps=(use,)), attempt_proof).verdict == verdict


def test_a_witness_is_tried_first():
    assert run(claim(eq(held(x) / x, 1), x >= 0, point={x: 0}), seconds=0).verdict == "refuted"


def test_a_time_out_is_undecided():
    late = run(claim(x**4 * y**2 + x**2 * y**4 + 1 >= 3 * x**2 * y**2), seconds=1e-9)
    assert (late.verdict, late.timed_out) == ("undecided", True)


def test_a_termwise_bound_must_cover_the_whole_sum():
    bounded = each((i, 1, n), f(i) <= 1)
    fields = {"steps": (Summed(bounded),), "point": {n: 1, f: [0, 0]}}
    assert run(claim(Sum(f(i), (i, 1, n)) <= n, n >= 0, bounded, **fields)).verdict == "proved"
    longer = claim(Sum(f(i), (i, 1, n + 1)) <= n + 1, n >= 0, bounded, **fields)
    assert run(longer, attempt_proof).verdict == "undecided"


def test_a_rise_holds_only_to_the_right():
    rise = (Rising(exp(y) - y, y, held(0), x, (exp_tangent(y),)),)
    assert run(claim(exp(x) >= 1 + x, x >= 0, steps=rise)).verdict == "proved"
    assert run(claim(exp(x) <= 1 + x, x <= 0, steps=rise), attempt_proof).verdict == "undecided"


_positive = each((i, 1, n), f(i) > 0)
_v = MatrixSymbol("v", n, 1)
UNSAMPLED = {
    "a for all, at an index in sight": (log(f(n)) <= f(n) - 1, n >= 1, _positive),
    "a bound that passes through a sequence": (log(x) <= x - 1, n >= 1, _positive, x >= f(1)),
    "a for all without a range": (exp(g(n + 1)) >= 2, n >= 0, always(s, g(s) >= 1)),
    "a number from a matrix": (exp(Norm2(_v)) >= 1 + Norm2(_v), n >= 1),
}


@pytest.mark.parametrize("name", UNSAMPLED)
def test_the_tactics_reach_goals_that_have_no_samples(name):
    made = claim(*UNSAMPLED[name], point={n: 1, x: 2, f: [1], g: 1, _v: [[1]]})
    attempt = run(made, attempt_proof)
    assert attempt.verdict == "proved" or "satisfiable" in attempt.detail, attempt.detail


def test_a_for_all_is_not_taken_outside_its_range():
    beyond = claim(exp(f(n + 1)) > 1, n >= 1, _positive, point={n: 1, f: [1, 1]})
    assert run(beyond, attempt_proof).verdict == "undecided"


def test_the_prover_loads_no_large_library():
    code = "import sys, certiform.verify.prover.decide; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sympy", "scipy", "numpy"} & set(loaded)


@pytest.mark.parametrize(("least", "verdict"), [(2, "proved"), (3, "undecided")])
def test_a_step_at_one_outcome_assumes_what_is_almost_sure_and_no_more(least, verdict):
    random = Random(f(i))
    bound = random(exp(f(1)) >= least)
    tangent = Use(textbook.exp_tangent, {x: random(f(1))})
    written = claim(
        almost_surely(bound),
        almost_surely(random(f(1) >= 1)),
        steps=(Surely(Step("at one outcome", bound, (tangent,))),),
        point={f: 1},
    )
    attempt = run(written, attempt_proof, seconds=1)
    assert attempt.verdict == verdict
    assert ("at one outcome" in attempt.detail) == (verdict == "undecided")
