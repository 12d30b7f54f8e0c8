"""What a reader takes for granted of a kind, the kernel demands before it judges."""

from dataclasses import replace
from fractions import Fraction

import pytest

from certiform import Claim, InputError
from certiform.verify.kernel import kinds, rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    eq,
    for_each,
    from_on,
    ge,
    le,
    mul,
    power,
    variable,
)
from certiform.verify.kernel.noise import DISTRIBUTION, OUTCOME, OUTCOMES, WEIGHT, centred, mean
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term

n, i = variable("n", "integer"), variable("i", "integer")
w, x = Term("matrix", n, ONE, OUTCOME, value="w"), Term("matrix", n, ONE, value="x")
f, s = Term("map", n, value="f"), Term("function", i, value="s")
NOISE = *DISTRIBUTION, centred(w)
VARIANCE = mean(Term("norm2", w))
CONVEX = Term("convex", f)


def statement(conclusion, *hypotheses):
    return Statement("test", hypotheses, conclusion)


BROKEN = {
    "no class": statement(ge(Term("value", f, x))),
    "a class only in one case": statement(ge(Term("value", f, x)), Term("or", CONVEX, TRUE)),
    "the image under a function": statement(eq(Term("image", f, x), x), CONVEX),
    "a function that is a set": statement(TRUE, CONVEX, Term("convex_set", f)),
    "the gradient of a map": statement(eq(Term("grad", f, x), x), Term("monotone", f)),
    "no distribution": statement(ge(VARIANCE), *NOISE[1:]),
    "no mean 0": statement(ge(VARIANCE), *DISTRIBUTION),
    "the outcomes are counted": statement(ge(VARIANCE), *NOISE, le(OUTCOMES, ONE)),
    "a weight is seen": statement(ge(mean(WEIGHT)), *NOISE),
    "an outcome is a number": statement(ge(mean(Term("sign", OUTCOME))), *NOISE),
    "one outcome is picked": statement(ge(Term("norm2", w.with_args(n, ONE, ONE))), *NOISE),
    "a random number": statement(ge(mean(Term("sin", s.with_args(OUTCOME)))), *NOISE),
    "a random matrix": statement(
        ge(mean(Term("trace", Term("matrix", n, n, OUTCOME, value="A")))), *NOISE
    ),
    "outside a mean": statement(ge(Term("norm2", w)), *NOISE),
    "a sum that is no mean": statement(
        ge(Term("sum", OUTCOME, ONE, OUTCOMES, Term("norm2", w))), *NOISE
    ),
    "every outcome is claimed": statement(for_each(OUTCOME, ONE, OUTCOMES, eq(w, x)), *NOISE),
    "a fourth moment": statement(ge(mean(power(Term("norm2", w), 2))), *NOISE),
    "the mean of a convex function": statement(ge(mean(Term("value", f, w))), *NOISE, CONVEX),
    "a random subgradient": statement(
        ge(mean(Term("sin", Term("norm2", Term("grad", f, w))))), *NOISE, CONVEX
    ),
    "endless means": statement(from_on(i, ZERO, ge(mean(mul(i, Term("norm2", w))))), *NOISE),
    "a series of means": statement(Term("converges", i, ZERO, VARIANCE), *NOISE),
    "a mean as a parameter": statement(TRUE, *NOISE, Term("smooth", f, VARIANCE)),
    "a mean in a recurrence": Statement("test", NOISE, TRUE, (Recurrence(s, (ZERO,), VARIANCE),)),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_promise_gets_no_judgement(name):
    with pytest.raises(MalformedError):
        kinds.check(BROKEN[name])
    impossible = replace(BROKEN[name], hypotheses=(*BROKEN[name].hypotheses, FALSE))
    with pytest.raises(rules.RefusedError) as refusal:
        rules.contradict(impossible, rules.assume(*impossible.conditions))
    assert isinstance(refusal.value.__cause__, MalformedError)


def test_the_promises_can_be_kept():
    almost_surely = for_each(OUTCOME, ONE, OUTCOMES, le(Term("norm2", w), ONE))
    given = *NOISE, almost_surely, Term("smooth", f, ONE), FALSE
    kept = statement(ge(mean(Term("value", f, w)), VARIANCE), *given)
    assert rules.contradict(kept, rules.assume(FALSE)).verdict == "vacuous"


def test_no_verdict_rests_on_an_empty_vector():
    with pytest.raises(rules.RefusedError, match="at least 1"):
        rules.refute(statement(Term("and", ge(n, ONE), eq(x, x))), {"n": 0})
    empty = statement(eq(x, x), le(n))
    for example in {"n": 0}, None:
        with pytest.raises(rules.RefusedError):
            rules.conclude(empty, rules.arithmetic(empty.goal), example)
    any_size = statement(eq(x, x), ge(variable("y")))
    assert rules.conclude(any_size, rules.arithmetic(empty.goal), {"y": Fraction(1, 2)})


def test_a_degree_is_exact():
    assert Claim("E(abs(w[1])^2) >= 0", variables={"w": "noise"}).statement
    with pytest.raises(InputError, match="may not exist"):
        _ = Claim("E(abs(w[1])^2.0000000000000001) >= 0", variables={"w": "noise"}).statement
