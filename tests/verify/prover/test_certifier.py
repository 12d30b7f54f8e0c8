"""Written proofs: what is wrong with one never ends in `proved`."""

from dataclasses import replace

from sympy import Sum, exp

from certiform.theory.claim import Citation, Claim, Rising, Step, Summed, Use
from certiform.theory.elementary import exp_tangent, power_step
from certiform.theory.notation import always, each, eq, functions, held, integers, reals
from certiform.verify.prover.certifier import Certifier

x, y = reals("x y")
i, n, s = integers("i n s")


def claim(conclusion, *hypotheses, **fields):
    source = Citation("Anon", "A test")
    fields = {"id": "test", "title": "", "citation": source} | fields
    return Claim(hypotheses=hypotheses, conclusion=conclusion, **fields)


def result(each, seconds=10):
    return Certifier(seconds).result(each)


def bernoulli(bound):
    induction = Step(
        "induct", always(s, (1 + x) ** s >= bound), (power_step(1 + x, s),), induction=True
    )
    return claim((1 + x) ** n >= bound.subs(s, n), x >= 0, n >= 0, proof=(Use(induction, {s: n}),))


def test_a_proof_records_its_steps_and_what_it_rests_on():
    proved = result(bernoulli(1 + s * x))
    assert (proved.verdict, proved.textbook) == ("proved", ("power-step",))
    assert [step.text for step in proved.steps] == ["induct"]


def test_an_induction_without_its_base():
    failed = result(bernoulli(2 + s * x))
    assert failed.verdict == "undecided"
    assert "induct" in failed.detail


def test_a_false_step_spoils_a_true_claim():
    failed = result(claim(x + 1 > x * held(1), proof=(Step("wishful", x > 0),)))
    assert failed.verdict == "undecided"
    assert "wishful" in failed.detail


def test_a_missing_step():
    whole = claim(exp(x) > x, proof=(exp_tangent(x),))
    assert result(whole).verdict == "proved"
    assert result(replace(whole, proof=())).verdict == "undecided"


def test_true_steps_that_do_not_chain():
    steps = Step("one", x + 1 > 0), Step("two", x * y >= 0)
    assert result(claim(x >= y, x >= 0, y >= 0, proof=steps)).verdict == "undecided"


def test_a_circular_use():
    first = claim(x > 0, id="first")
    second = claim(x > 0, id="second", proof=(first,))
    object.__setattr__(first, "proof", (second,))
    certifier = Certifier()
    assert certifier.result(first).verdict == "undecided"
    assert "circular" in certifier.result(second).detail


def test_a_refuted_claim_cannot_be_used():
    false = claim(x > 0, id="false", point={x: 0}, expect="refuted")
    assert "false, which is refuted" in result(claim(x > 0, proof=(false,))).detail


def test_the_hypotheses_of_a_used_claim_must_be_shown():
    lemma = claim(x**3 > 1, x > 1, id="lemma")
    assert result(claim(y**3 > 1, y > 2, proof=(Use(lemma, {x: y}),))).uses == ("lemma",)
    assert result(claim(y**3 > 1, y > 0, proof=(Use(lemma, {x: y}),))).verdict == "undecided"


def test_contradictory_hypotheses():
    assert result(claim(eq(x, 7), x > 1, x < 0)).verdict == "vacuous"


def test_a_division_by_what_can_be_zero():
    assert result(claim(eq(held(x) / x, 1), x >= 0)).verdict == "undecided"
    assert result(claim(eq(held(x) / x, 1), x >= 0, point={x: 0})).verdict == "refuted"


def test_a_time_out_is_undecided():
    hard = claim(x**4 * y**2 + x**2 * y**4 + 1 >= 3 * x**2 * y**2)
    assert result(hard).verdict == "proved"
    assert "ran out of time" in result(hard, seconds=1e-9).detail


def test_the_verdict_does_not_follow_the_expectation():
    surprise = result(claim(x < x * held(1) + 1, point={x: 0}, expect="refuted"))
    assert (surprise.verdict, surprise.as_expected) == ("proved", False)


def test_a_judgement_of_another_statement_counts_for_nothing():
    proved, other = result(bernoulli(1 + s * x)), result(claim(x > 0))
    assert replace(other, judgement=proved.judgement).verdict == "undecided"


def test_a_termwise_bound_must_cover_the_whole_sum():
    f = functions("f")
    bounded = each((i, 1, n), f(i) <= 1)
    fields = {"proof": (Summed(bounded),), "point": {n: 1, f: [0, 0]}}
    assert result(claim(Sum(f(i), (i, 1, n)) <= n, n >= 0, bounded, **fields)).verdict == "proved"
    longer = claim(Sum(f(i), (i, 1, n + 1)) <= n + 1, n >= 0, bounded, **fields)
    assert result(longer).verdict == "undecided"


def test_a_rise_holds_only_to_the_right():
    rise = Rising(exp(y) - y, y, held(0), x, (exp_tangent(y),))
    assert result(claim(exp(x) >= 1 + x, x >= 0, proof=(rise,))).verdict == "proved"
    assert result(claim(exp(x) <= 1 + x, x <= 0, proof=(rise,))).verdict == "undecided"
