"""What a reader takes for granted of a kind, the kernel demands before it judges."""

from dataclasses import replace
from fractions import Fraction

import pytest

from certiform.verify.kernel import kinds, rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    eq,
    ge,
    le,
    variable,
)
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import MalformedError, Term

n = variable("n", "integer")
f, x = Term("map", n, value="f"), Term("matrix", n, ONE, value="x")
CONVEX = Term("convex", f)


def statement(conclusion, *hypotheses):
    return Statement("test", hypotheses, conclusion)


BROKEN = {
    "no class": statement(ge(Term("value", f, x))),
    "a class only in one case": statement(ge(Term("value", f, x)), Term("or", CONVEX, TRUE)),
    "the image under a function": statement(eq(Term("image", f, x), x), CONVEX),
    "a function that is a set": statement(TRUE, CONVEX, Term("convex_set", f)),
    "the gradient of a map": statement(eq(Term("grad", f, x), x), Term("monotone", f)),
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
    kept = statement(ge(Term("value", f, x)), CONVEX, FALSE)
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
