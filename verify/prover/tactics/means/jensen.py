"""Bounds on a sum from a tangent to each of its terms. At the mean, that is Jensen's inequality."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    eq,
    exp,
    ge,
    gt,
    log,
    mul,
    neg,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import A, B, C, algebraic
from certiform.verify.prover.laws.mean_laws import beside_tangent
from certiform.verify.prover.numbers.atoms import atoms, coefficients, depends, is_power, replaced
from certiform.verify.prover.numbers.indices import indexed, range_in
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.algebra.identities import equal
from certiform.verify.prover.tactics.sequences.grounding import ground
from certiform.verify.prover.tactics.summing import summed

Offer = Callable[[], Fact]
_X, _Y = variable("#x"), variable("#y")


class Sums(NamedTuple):
    """The terms, at the index `i`, of the sums in sight that have one range."""

    scope: Scope
    i: Term
    first: Term
    last: Term
    bodies: list[Term]
    extremes: list[Term]

    def of(self, body: Term) -> Term:
        return Term("sum", self.i, self.first, self.last, body)


class Curve(NamedTuple):
    """A term of a sum as `weight` times `value`, which is the function `shape` of `point`."""

    weight: Term
    shape: Term
    point: Term
    value: Term


def _curves(bodies: list[Term], i: Term) -> Iterator[Curve]:
    """A difference of two logarithms comes first, as the logarithm of a quotient."""
    found = []
    for body in bodies:
        for atom in (each for each in atoms(body) if depends(each, i) and indexed(each)):
            *lower, weight = coefficients(body, atom)
            if len(lower) > 2 and atom.op == "function":
                found.append(Curve(weight, power(_X, len(lower)), atom, power(atom, len(lower))))
            elif len(lower) == 1 and (atom.op in ("exp", "log") or is_power(atom)):
                point, *others = atom.args
                if not any(depends(each, i) for each in others):
                    found.append(Curve(weight, atom.with_args(_X, *others), point, atom))
    for one, other in combinations([each for each in found if each.shape.op == "log"], 2):
        if one.weight == other.weight:
            yield Curve(
                one.weight, log(_X), div(one.point, other.point), sub(one.value, other.value)
            )
    yield from found


def _ways(curve: Curve) -> Iterator[tuple[Curve, int]]:
    """With 1 where a tangent lies below. A logarithm is also convex in the reciprocal."""
    if curve.shape.op == "log":
        yield curve._replace(shape=neg(log(_X)), point=tidy(normal(div(ONE, curve.point)))), 1
    else:
        yield curve, 1
    if curve.shape.op == "log" or is_power(curve.shape):
        yield curve, -1


def at_the_mean(sums: Sums) -> Iterator[list[Offer]]:
    for curve in _curves(sums.bodies, sums.i):
        for way in _ways(curve):
            yield [partial(_jensen, sums, *way)]


def at_the_origin(sums: Sums) -> Iterator[list[Offer]]:
    """exp(x) >= 1 + x and log(x) <= x - 1, also inside the definition of a sequence."""
    offers: list[Offer] = []
    for body in sums.bodies:
        written = normal(_defined(sums, body))
        for curve in [c for c in _curves([written], sums.i) if c.shape.op in ("exp", "log")][:1]:
            for way, _ in _ways(curve):
                origin = ZERO if curve.shape.op == "exp" else ONE
                line = substitute(_tangent(way.shape), {_X: way.point, _Y: origin})
                bound = tidy(normal(add(written, mul(curve.weight, sub(line, curve.value)))))
                offers.append(partial(one_side, sums, sub(body, bound)))
    if offers:
        yield offers


def _defined(sums: Sums, body: Term) -> Term:
    for fact in sums.scope.universals:
        index, _, _, formula = range_in(fact.formula)
        for part in conjuncts(formula):
            if part.op == "eq" and part.args[0].op == "function" and part.args[0].args == (index,):
                member, value = (substitute(side, {index: sums.i}) for side in part.args)
                body = replaced(body, {member: value})
    return body


def one_side(sums: Sums, gap: Term) -> Fact:
    """The sign of a sum whose terms all have the same one."""
    with suppress(RefusedError), sums.scope.state.within(0.5):
        return summed(sums.scope, sums.of(neg(gap)), "ge", ground)
    return summed(sums.scope, sums.of(gap), "ge", ground)


def _tangent(shape: Term) -> Term:
    height, slope = (substitute(each, {_X: _Y}) for each in (shape, differentiate(shape, _X)))
    return add(height, mul(slope, sub(_X, _Y)))


def _law(scope: Scope, shape: Term, side: int) -> Fact:
    """That a function keeps to one side of its tangents, on the widest domain that will do."""
    beside = ge(mul(number(side), sub(shape, _tangent(shape))))
    if shape in (exp(_X), log(_X), neg(log(_X))):
        return beside_tangent(beside, _X, _Y, shape.op == "exp")
    own = [fact for fact in scope.facts if fact.formula.free <= shape.free]
    general = scope.blank().allowing(all_of(*scope.assumed)).knowing(*own)
    for domain in TRUE, all_of(ge(_X), ge(_Y)), all_of(ge(_X), gt(_Y)), all_of(gt(_X), gt(_Y)):
        inside = general.assuming(domain)
        if inside.suggests(Domain({}).holds(beside)):
            with suppress(RefusedError):
                return memoised.discharge(domain, inside.prove(beside))
    raise RefusedError("the function is not shown to keep to one side of its tangents")


def _jensen(sums: Sums, curve: Curve, side: int) -> Fact:
    scope, (weight, shape, point, value) = sums.scope, curve
    mass, moment = sums.of(weight), sums.of(tidy(normal(mul(weight, point))))
    law, mean = _law(scope, shape, side), scope.fresh("c", "real", *curve, mass)
    height, slope = (substitute(each, {_X: mean}) for each in (shape, differentiate(shape, _X)))
    needs = [substitute(f, {_Y: mean}) for f in conjuncts(law.formula.args[0]) if depends(f, _Y)]
    line = add(mul(weight, sub(height, mul(slope, mean))), mul(slope, moment.args[3]))
    total = sums.of(mul(number(side), sub(mul(weight, value), line)))

    def each_term(there: Scope, formula: Term) -> Fact:
        w, x, y = (substitute(f, {sums.i: there.local[-1].args[0]}) for f in (weight, point, value))
        instance = memoised.instance(law, {_X: x, _Y: mean})
        beside = memoised.detach(instance, ground(there, instance.formula.args[0]))
        same = ground(there, eq(substitute(shape, {_X: x}), y))
        gap = mul(number(side), sub(y, add(height, mul(slope, sub(x, mean)))))
        product = algebraic(ge(A), ge(B), ge(C), eq(A, mul(B, C)))
        given = ground(there, ge(w)), restated(ge(gap), beside, same)
        whole = equal(there, formula.args[0], mul(w, gap))
        return there.apply(product, {A: formula.args[0], B: w, C: gap}, *given, whole)

    positive = ground(scope, gt(mass))
    added = summed(scope.assuming(all_of(*needs)), total, "ge", each_term)
    balanced = eq(mul(mean, mass), moment)
    wanted = ge(mul(number(side), sub(sums.of(mul(weight, value)), mul(mass, height))))
    carried = memoised.instance(
        algebraic(eq(mul(A, C), mul(B, C)), eq(A, B)),
        {A: balanced.args[0], B: moment, C: slope},
    )
    shown = restated(wanted, added, carried, memoised.assume(balanced))
    general = memoised.discharge(all_of(balanced, *needs), shown)
    there = memoised.instance(general, {mean: div(moment, mass)})
    return memoised.detach(there, ground(scope.knowing(positive), there.formula.args[0]))
