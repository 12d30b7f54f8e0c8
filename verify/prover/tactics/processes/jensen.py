"""Replaces one mean in a goal by a bound: Jensen's inequality, or what is known of its body."""

from collections.abc import Callable, Iterator
from functools import partial

from certiform.verify.kernel import probability
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    div,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    sub,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import almost_surely, body_of, integrable, is_random, mean
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import A, B, at, parts
from certiform.verify.prover.laws.expectation_laws import granted, surely, use
from certiform.verify.prover.numbers.atoms import atoms, coefficients, grouped, is_inverse, replaced
from certiform.verify.prover.squares.interpolation import is_anchor
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.tactics.processes.growth import at_the_points
from certiform.verify.prover.tactics.processes.hypotheses import about, has_chance, said, visible
from certiform.verify.prover.tactics.processes.linearity import mean_of, opened

Bound = Callable[[], Fact]
"""Gives `atom <= bound` or `atom >= bound`, whichever the goal needs."""
SECONDS = 3.0


def through_a_bound(goal: Goal) -> Iterator[Move]:
    """Jensen's inequality, for an average of points or for a function of a random number.

    Before: E(f(Sum(x(t), (t, 1, n))/n)) <= c
    After: Sum(E(f(x(t))), (t, 1, n))/n <= c
    """
    scope, term = goal.scope, goal.f
    written = {
        normal(x): x for x in sorted(visible(goal.written)) if x.op == "mean" and not x.shape
    }
    for atom in (each for each in atoms(term) if each.op == "mean" and goal.is_inequality):
        _, factor, *higher = coefficients(term, atom)
        if higher or has_chance(factor) or atom in scope.asked:
            continue
        sign = shown(scope, ge(neg(factor))) or shown(scope, ge(factor))
        if sign:
            is_upper = normal(sign.formula.args[0]) != normal(factor)
            for line, bound in _bounds(scope, term, written.get(atom, atom), is_upper):
                run = partial(_replaced, goal, atom, sign, bound)
                yield Move(line, partial(scope.briefly, run, SECONDS), CLOSING)


def _replaced(goal: Goal, atom: Term, sign: Fact, bound: Bound) -> Fact:
    fact = bound()
    gap = sub(*fact.formula.args[:: -1 if fact.formula.op == "le" else 1])
    slack = inference.product(sign, restated(ge(gap), fact))
    rest = goal.like(normal(sub(goal.f, slack.formula.args[0])))
    return restated(goal.formula, goal.scope.asking(atom).prove(rest), slack)


def _bounds(scope: Scope, goal: Term, atom: Term, is_upper: bool) -> Iterator[tuple[str, Bound]]:
    body, compare = body_of(atom.args[0]), le if is_upper else ge
    if body.op == ("range_min" if is_upper else "range_max"):
        line = "the mean of an extreme is beyond the average of the means"
        yield line, partial(_of_extreme, scope, body, compare)
    for fact in about(scope, body, "almost_surely"):
        formula = said(fact)
        if formula.op in ("le", "lt", "ge", "gt"):
            own, other = formula.args[:: 1 if (formula.op in ("le", "lt")) == is_upper else -1]
            if normal(own) == normal(body):
                sure = partial(surely, compare(body, other), fact)
                yield "take the mean of a known bound", partial(_in_the_mean, scope, sure, False)
    if {tuple((x.op, k) for x, k in each) for each in grouped(body, is_random) if each} == {
        (("sum", 1),)
    }:
        yield "a mean goes inside a sum", partial(_exchanged, scope, atom, compare)
    values = (x for x in sorted(visible(goal)) if x.op == body.op == "value")
    floor = next((x for x in values if x.args[0] == body.args[0] and is_anchor(x.args[1])), ZERO)
    # The noises in a squared norm cancel, which this bound would forget.
    is_likely = body.op == "value" or scope.state.effort
    if is_upper and is_likely and (found := at_the_points(scope, body, floor)):
        yield "Jensen's inequality, for an average", partial(_in_the_mean, scope, found[1], True)
    if _is_convex(body) == (not is_upper):
        yield "Jensen's inequality", partial(_by_tangent, scope, goal, body, compare)


def _in_the_mean(scope: Scope, sure: Bound, is_opened: bool) -> Fact:
    fact = mean_of(scope, sure())
    left, right = fact.formula.args
    if is_opened or not is_random(body_of(right.args[0])):
        same = opened(scope, right)
        return restated(fact.formula.with_args(left, same.formula.args[1]), fact, same)
    return fact


def _exchanged(scope: Scope, atom: Term, compare: Callable[..., Term]) -> Fact:
    same = opened(scope, atom)
    if normal(same.formula) == TRUE:
        raise RefusedError("the mean stays outside")
    return restated(compare(*same.formula.args), same)


def _of_extreme(scope: Scope, fold: Term, compare: Callable[..., Term]) -> Fact:
    """The mean of the least is at most each mean, and so at most their average."""
    index, first, last, body = fold.args
    count = add(sub(last, first), ONE)
    sure = almost_surely(compare(fold, div(Term("sum", index, first, last, body), count)))
    return _in_the_mean(scope, partial(scope.prove, sure), True)


def _is_convex(body: Term) -> bool | None:
    """Or concave, or not known to be either. A power may need a positive base."""
    if body.op == "pow" and body.args[1].op == "number":
        return not 0 < body.args[1].value < 1
    return {"exp": True, "log": False}.get(body.op)


def _by_tangent(scope: Scope, goal: Term, body: Term, compare: Callable[..., Term]) -> Fact:
    """The mean of φ(Y) is beyond φ(E(Y)), and so beyond a φ(K) in the goal if E(Y) is beyond K."""
    inside, curve = body.args[0], body.with_args(A, *body.args[1:])
    centre, there = mean(inside), replaced(curve, {A: B})
    tangent = add(there, mul(differentiate(there, B), sub(A, B)))
    is_even = body.op == "pow" and body.args[1].value % 2 == 0 and body.args[1].value > 0
    given, signs = [], []
    if body.op != "exp" and not is_even:
        sure = scope.prove(almost_surely(gt(inside)))
        given, signs = [gt(A), gt(B)], [sure, _positive_mean(scope, inside, sure)]
    law = scope.blank().prove(implies(all_of(*given), compare(curve, tangent)))
    line = at(law, {A: inside, B: centre})
    slope, value = (replaced(each, {B: centre}) for each in (differentiate(there, B), there))
    claim = compare(body, add(value, mul(slope, sub(inside, centre))))
    fact = mean_of(scope, surely(claim, line, *signs))
    equations = [opened(scope, each) for each in (fact.formula.args[1], centre)]
    jensen = surely(compare(mean(body), value), fact, rewriting=equations[::-1])
    alike = (x for x in atoms(goal) if (x.op, x.args[1:]) == (body.op, body.args[1:]))
    for other in (x for x in alike if not has_chance(x)):
        limit = other.args[0]
        order = (ge if is_inverse(body) == (compare is le) else le)(B, A)
        law = scope.blank().prove(implies(all_of(*given, order), compare(there, curve)))
        needed = at(law, {A: limit, B: centre})
        facts = map(
            scope.knowing(*signs[1:]).prove,
            needed.formula.args[0].args if given else [needed.formula.args[0]],
        )
        return restated(compare(mean(body), other), jensen, granted(needed, *facts))
    return jensen


def _positive_mean(scope: Scope, body: Term, sure: Fact) -> Fact:
    """From X > 0 almost surely: E(X) > 0."""
    exists = scope.prove(integrable(body))
    weak, _, vanishes = parts(use("mean-positive", {probability.X: body}, exists, sure))
    return surely(gt(mean(body)), weak, vanishes, sure)
