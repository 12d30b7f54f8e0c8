"""The inequalities of functions, proxes and projections, at the points in sight."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import combinations, permutations

from certiform.verify.kernel import classes, rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    ge,
    gt,
    le,
    mul,
    neg,
    number,
    power,
    sub,
)
from certiform.verify.kernel.classes import CLASSES, L, mu
from certiform.verify.kernel.norms import norm_in
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import State
from certiform.verify.prover.laws import function_laws
from certiform.verify.prover.laws.deriving import A, B, C, X, algebraic, at, of_a_map
from certiform.verify.prover.laws.function_laws import F, U, V, bregman
from certiform.verify.prover.laws.vector_laws import norm2, norm_positive
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.tactics.norms.smoothness import Smooth
from certiform.verify.review.derivation.closing.facts import Facts

MAX_POINTS = 5
"""Of one function. Each ordered pair of them brings up to five inequalities."""
_SMOOTH = ("smooth", "smooth_convex")
_CONVEX = ("convex", "strongly_convex", "smooth_convex", "smooth_strongly_convex")
_TWO = number(2)
_STEP, _TURN = matrix_sub(U, V), matrix_sub(Term("grad", F, U), Term("grad", F, V))

Written = Callable[..., list[Term]]
"""The terms in sight that have one of some operators."""


@lru_cache(maxsize=2_000)
def signs_of(fact: Fact) -> tuple[Fact, ...]:
    """What a class says of its parameters, as that L > 0."""
    kind = CLASSES.get(fact.formula.op)
    if not kind or not kind.parameters or not kind.forms:
        return ()
    origin = Term("zeros", *fact.formula.args[0].point_shape)
    whole = pair(fact, origin, origin)
    return tuple(
        restated(x, whole) for x in conjuncts(whole.formula)[: len(conjuncts(kind.conditions))]
    )


def inside(is_set: Fact, nearest: Term) -> Fact:
    """A projection lies in its convex set."""
    return restated(
        Term("inside", *is_set.formula.args, nearest), pair(is_set, nearest.args[1], nearest)
    )


def inequalities(
    facts: Sequence[Fact], written: Written, simplified: Callable[[Term], Term], everywhere: bool
) -> Iterator[Fact]:
    """Between points of which one has its gradient in sight; or, `everywhere`, between any two."""
    members: dict[Term, list[Fact]] = {}
    for fact in facts:
        if fact.formula.op in CLASSES:
            members.setdefault(simplified(fact.formula.args[0]), []).append(fact)
    for f, own in members.items():
        uses = [x for x in written("value", "grad", "image") if simplified(x.args[0]) == f]
        points = _distinct((x.args[1] for x in uses), simplified)
        sloped = {simplified(x.args[1]) for x in uses if x.op != "value"}
        for u, v in permutations(points, 2):
            if everywhere or simplified(v) in sloped:
                yield from _between(own, u, v, everywhere or simplified(u) in sloped)
        steps = [x for x in written("prox") if simplified(x.args[0]) == f]
        points = _distinct([*points, *steps], simplified)
        gaps = (matrix_sub(step.args[2], step) for step in steps)
        yield from (norm_positive(matrix_sub(*two)) for two in combinations(gaps, 2))
        for step in steps:
            yield from (
                _prox(fact, step, u) for fact in own if fact.formula.op in _CONVEX for u in points
            )


def projections(facts: Sequence[Fact], written: Written, points: Sequence[Term]) -> Iterator[Fact]:
    """A projection makes an obtuse angle with each of some points, if that lies in the set."""
    for is_set in (fact for fact in facts if fact.formula.op == "convex_set"):
        own = [x for x in written("proj") if x.args[0] == is_set.formula.args[0]]
        for nearest in own:
            for v in dict.fromkeys([*points, *own]):
                if v.shape == nearest.shape:
                    yield pair(is_set, nearest.args[1], v)
        gaps = [matrix_sub(nearest.args[1], nearest) for nearest in own]
        yield from map(norm_positive, (*gaps, *(matrix_sub(*two) for two in combinations(gaps, 2))))


def at_minimisers(scope: Scope, facts: Sequence[Fact], written: Written) -> Iterator[Fact]:
    """Fermat's rule, and the growth of a strongly convex function."""
    for least in (fact for fact in scope.known.values() if _is_minimiser(fact.formula)):
        u, bound = least.formula.args
        f, point = bound.args[bound.op == "ge"].args
        values = {classes.F: f, classes.V: point, classes.U: u}
        for fact in (
            each for each in facts if each.formula.op in CLASSES and each.formula.args[0] == f
        ):
            if fact.formula.op in classes.DIFFERENTIABLE:
                law = of_a_map("fermat", values)
                yield memoised.detach(
                    law, restated(law.formula.args[0], _differentiable(fact), least)
                )
            elif fact.formula.op == "strongly_convex":
                for use in (x for x in written("value") if x.args[0] == f):
                    there = values | {classes.U: use.args[1], mu: fact.formula.args[1]}
                    yield of_a_map(function_laws.quadratic_growth(), there, fact, least)


def gradient_steps(facts: Sequence[Fact], written: Written) -> Iterator[Fact]:
    """What a step along a gradient changes. With a bound on f, that is one on the gradient."""
    for fact in (each for each in facts if each.formula.op == "convex"):
        for slope in [x for x in written("grad") if x.args[0] == fact.formula.args[0]][:1]:
            yield pair(fact, Term("matrix_add", slope.args[1], slope), slope.args[1])
    for fact in (each for each in facts if each.formula.op in _SMOOTH):
        f, *_, bound = fact.formula.args
        for slope in [x for x in written("grad") if x.args[0] == f][:2]:
            further = matrix_sub(slope.args[1], Term("scale", div(ONE, bound), slope))
            yield descent(fact, further, slope.args[1])


def _is_minimiser(formula: Term) -> bool:
    if formula.op != "every" or formula.args[1].op not in ("le", "ge"):
        return False
    u, bound = formula.args
    low, high = bound.args if bound.op == "le" else bound.args[::-1]
    is_free = low.op == "value" and u.symbol not in low.free
    return is_free and high == Term("value", low.args[0], u)


def _differentiable(fact: Fact) -> Fact:
    if fact.formula.op == "differentiable":
        return fact
    return of_a_map(f"{fact.formula.op}-differentiable", _values(fact), fact)


def _distinct(points: Iterable[Term], simplified: Callable[[Term], Term]) -> list[Term]:
    return list({simplified(point): point for point in points}.values())[:MAX_POINTS]


def _between(members: Sequence[Fact], u: Term, v: Term, both_sloped: bool) -> Iterator[Fact]:
    for fact in members:
        kind = fact.formula.op
        if kind == "smooth_in":
            own = Smooth(fact)
            square = power(norm_in(matrix_sub(u, v), own.norm), 2)
            yield from (own.descent(u, v, restated(le(square, square))), own.lipschitz(u, v))
        elif CLASSES[kind].forms and (both_sloped or kind != "smooth"):
            yield pair(fact, u, v)
        if kind in _SMOOTH:
            laws = _smoothness(kind)[: 3 if both_sloped else 2]
            yield from (_instance(law, [fact], u, v) for law in laws)
        if kind in _CONVEX[2:]:
            yield norm_positive(
                matrix_sub(*(Term("grad", fact.formula.args[0], x) for x in (u, v)))
            )
        if "strongly" in kind:
            pull = Term("scale", fact.formula.args[1], matrix_sub(v, u))
            yield norm_positive(matrix_sub(u, v))
            yield norm_positive(matrix_sub(Term("grad", fact.formula.args[0], v), pull))
    for smooth, convex in permutations(members, 2):
        if smooth.formula.op == "smooth" and convex.formula.op in _CONVEX[:2]:
            yield _instance(_cocoercivity(convex.formula.op), [smooth, convex], u, v)
            yield norm_positive(
                matrix_sub(*(Term("grad", smooth.formula.args[0], x) for x in (u, v)))
            )
            if convex.formula.op == "strongly_convex" and both_sloped:
                yield _instance(_interpolation(), [smooth, convex], u, v)


def _values(fact: Fact) -> dict[Term, Term]:
    f, *given = fact.formula.args
    names = CLASSES[fact.formula.op].parameters if given else ()
    return {classes.F: f, **dict(zip(names, given, strict=True))}


@lru_cache(maxsize=5_000)
def pair(fact: Fact, u: Term, v: Term) -> Fact:
    """The class's own inequalities."""
    return of_a_map(fact.formula.op, _values(fact) | {classes.U: u, classes.V: v}, fact)


def descent(fact: Fact, u: Term, v: Term) -> Fact:
    """The descent lemma, from v to u."""
    return _instance(_smoothness(fact.formula.op)[0], [fact], u, v)


def _prox(fact: Fact, step: Term, u: Term) -> Fact:
    """Its step is positive, and then it follows a subgradient."""
    values = _values(fact) | {classes.step: step.args[1], classes.V: step.args[2], classes.U: u}
    law = of_a_map(f"{fact.formula.op}-prox", values)
    positive = gt(step.args[1])
    shown = restated(law.formula.args[0], fact, memoised.assume(positive))
    return memoised.discharge(positive, memoised.detach(law, shown))


def _instance(law: Fact, members: Sequence[Fact], u: Term, v: Term) -> Fact:
    values = {name: value for fact in members for name, value in _values(fact).items()}
    return of_a_map(law, values | {classes.U: u, classes.V: v}, *members)


def _member(kind: str) -> Fact:
    return memoised.assume(Term(kind, F, *CLASSES[kind].parameters))


def _derived(goal: Term, members: Sequence[Fact], by: Iterable[Fact]) -> Fact:
    facts = [restated(part, fact) for fact in by for part in conjuncts(fact.formula)]
    if not (
        fact := Facts(
            Scope(State(), lambda _, x: restated(x)), facts, goal, rewrite=False
        ).derived()
    ):
        raise RefusedError("a law of a class is not derived")
    return rules.discharge(all_of(*(member.formula for member in members)), fact)


@cache
def _smoothness(kind: str) -> list[Fact]:
    """The descent lemma from above and from below, and how far the gradient can change."""
    member, room = _member(kind), div(mul(L, norm2(_STEP)), _TWO)
    slopes = (L, neg(L), ZERO)
    by = [pair(member, U, V), pair(member, V, U), norm_positive(_STEP)]
    by += [norm_positive(matrix_sub(_TURN, Term("scale", c, _STEP))) for c in slopes]
    gap = bregman(F, U, V)
    goals = le(gap, room), ge(gap, neg(room)), le(norm2(_TURN), mul(L, L, norm2(_STEP)))
    return [_derived(goal, [member], by) for goal in goals]


@cache
def _cocoercivity(kind: str) -> Fact:
    """Compare the two bounds on a smooth and convex function, one step of 1/L away from U."""
    members = _member("smooth"), _member(kind)
    further = matrix_sub(U, Term("scale", div(ONE, L), _TURN))
    by = [descent(members[0], further, U), *signs_of(members[0])]
    by += [pair(members[1], further, V), norm_positive(matrix_sub(further, V))]
    return _derived(ge(bregman(F, U, V), div(norm2(_TURN), mul(_TWO, L))), members, by)


@cache
def _interpolation() -> Fact:
    """The same for f less mu/2 times the square. Where mu = L the step is as long as need be."""
    members, room = (_member("smooth"), _member("strongly_convex")), sub(L, mu)
    slope = matrix_sub(_TURN, Term("scale", mu, _STEP))
    gap = sub(bregman(F, U, V), div(mul(mu, norm2(_STEP)), _TWO))
    steps = div(ONE, C), div(add(B, ONE), A)
    gains = (ge(B, sub(mul(s, A), div(mul(C, s, s, A), _TWO))) for s in steps)
    law = algebraic(
        ge(mul(_TWO, C, B), A), *gains, ge(A), ge(B), ge(X), le(mul(_TWO, B), mul(C, X))
    )
    values = {A: norm2(slope), B: gap, C: room, X: norm2(_STEP)}
    by = [norm_positive(slope), norm_positive(_STEP)]
    for s in (ZERO, *(substitute(each, values) for each in steps)):
        further = matrix_sub(U, Term("scale", s, slope))
        by += [
            descent(members[0], further, U),
            pair(members[1], further, V),
        ]
    by.append(descent(members[0], U, V))
    return rules.discharge(all_of(*(x.formula for x in members)), at(law, values, *by))
