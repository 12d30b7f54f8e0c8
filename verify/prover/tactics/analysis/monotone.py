"""The sign of a derivative, from an anchor point at which the goal is easy."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, all_of, conjuncts, ge, gt, le, neg, sub
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import monotone_condition
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.deriving import A, B, algebraic
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    depends,
    is_iterated,
    opaque_atoms,
    replaced,
    size,
    variables,
)
from certiform.verify.prover.numbers.rational_functions import linear, roots
from certiform.verify.prover.tactics.algebra.factoring import by_multiple
from certiform.verify.prover.tactics.algebra.solver import solve
from certiform.verify.prover.tactics.analysis.isolation import Form, forms

MAX_FORMS = 4
MAX_WAYS = 5
SIMPLE_ANCHOR = 16
MAX_SAMPLES = 60


def monotone(goal: Goal) -> Iterator[Move]:
    """Monotonicity in one of several variables, from an anchor at which the goal is easy.

    Before: x*y <= exp(x) + y*log(y) - y
    After: equality at x = log(y), and exp(x) - y has the sign of x - log(y)
    """
    if not goal.is_inequality or is_iterated(goal.f) or len(variables(goal.f)) < 2:
        return
    ways = []
    for x in variables(goal.f):
        for form in forms(goal, x)[:MAX_FORMS]:
            ways += [(_cost(form, anchor), form, anchor) for anchor in anchors(goal.scope, form)]
    ways.sort(key=lambda way: way[0])
    tested = ((form, anchor, _sides(goal, form, anchor)) for _, form, anchor in ways)
    for form, anchor, sides in islice((way for way in tested if way[2]), MAX_WAYS):
        name = text(form.x)
        description = f"the sign of a derivative: in {name}, from {name} = {text(anchor)}"
        yield Move(description, partial(_run, goal, form, anchor, sides))


def _cost(form: Form, anchor: Term) -> tuple[int, int]:
    """How much exp and log is left, in the slope and at the anchor."""
    start = normal(replaced(form.g, {form.x: anchor}))
    left = sum(1 for atom in opaque_atoms(start) if atom.free)
    moving, others, length = form.hardness
    if moving and anchor in roots(form.slope, form.x) and size(anchor) <= SIMPLE_ANCHOR:
        moving = 1
    return moving + others + min(left, 2) + (size(anchor) > SIMPLE_ANCHOR), length + size(start)


def anchors(scope: Scope, form: Form) -> list[Term]:
    """Where the slope is zero, the ends of the range, and where exp and log are simple."""
    x, found = form.x, [limit.end for limit in scope.limits(form.x)]
    simple = [a.args[0] for a in all_atoms(form.g) if a.op == "exp"]
    simple += [normal(sub(a.args[0], ONE)) for a in all_atoms(form.g) if a.op == "log"]
    for term in (form.slope, *simple):
        with suppress(ArithmeticError):
            found += roots(term, x)
    found += [ZERO, ONE, *variables(form.g)]
    return [anchor for anchor in dict.fromkeys(found) if not depends(anchor, x)]


def is_defined_at(scope: Scope, form: Form, anchor: Term) -> bool:
    return scope.suggests(Domain({}).defined(replaced(form.g, {form.x: anchor})))


def _sides(goal: Goal, form: Form, anchor: Term) -> set[int]:
    """The sides of the anchor that x takes, if g seems to rise away from it; or none."""
    sides, x = set(), form.x
    for sample in goal.scope.samples(goal.f)[:MAX_SAMPLES]:
        start, here = sample.value(anchor), sample.value(x)
        if side := balls.sign(here - start):
            sides.add(side)
            for at in here, (here + 7 * start) / 8:
                slope = balls.value(form.slope, {**sample.values, x.symbol: at})
                if balls.sign(slope) == -side:
                    return set()
    there = replaced(form.g, {x: anchor})
    return (
        sides
        if is_defined_at(goal.scope, form, anchor) and goal.scope.suggests(ge(there))
        else set()
    )


def _run(goal: Goal, form: Form, anchor: Term, sides: set[int]) -> Fact:
    scope, formula = goal.scope, goal.like(form.g)
    cases = {ge(form.x, anchor): 1, le(form.x, anchor): -1}
    ways = {case: partial(from_anchor, form, anchor, side) for case, side in cases.items()}
    only = [case for case, side in cases.items() if sides == {side} and scope.attempt(case)]
    shown = ways[only[0]](scope, formula) if only else scope.by_cases(formula, ways)
    return by_multiple(goal, shown, form.g, form.ratio)


def from_anchor(form: Form, anchor: Term, side: int, scope: Scope, formula: Term) -> Fact:
    """g >= 0, or g > 0, where x is on one side of the anchor and g rises away from it."""
    x, op, start = form.x, formula.op, replaced(form.g, {form.x: anchor})
    t = scope.fresh(x.value[0], "real", form.g, anchor)
    low, high = (anchor, x) if side > 0 else (x, anchor)
    rising = replaced(form.g if side > 0 else neg(form.g), {x: t})
    strict = op == "gt" and not scope.suggests(gt(start))
    condition = monotone_condition(rising, t, low, high, strict)
    *continuous, (inside, wanted) = (part.args for part in conjuncts(condition))
    *smooth, slope = conjuncts(wanted)
    inner = _between(scope, x, t, inside, side, slope)
    parts = [rules.discharge(inside, restated(wanted, *map(inner.prove, (slope, *smooth))))]
    parts += [scope.prove(Term("implies", *part)) for part in continuous]
    law = rules.monotone(rising, t, low, high, strict, restated(condition, *parts))
    gain, base = (gt, ge(A)) if strict else (ge, Term(op, A, ZERO))
    chain = algebraic(Term(op, B, ZERO), base, gain(B, A))
    return scope.apply(chain, {A: start, B: form.g}, scope.apply(law, {}))


def _between(scope: Scope, x: Term, t: Term, inside: Term, side: int, slope: Term) -> Scope:
    """For t between the anchor and x. Where it can, t takes over x's facts, and x drops out."""
    inner, (before, after) = scope.assuming(inside), conjuncts(inside)
    anchor, link = (before.args[0], after) if side > 0 else (after.args[1], before)
    wanted = []
    for (op, f), _ in scope.relations(x):
        if op not in ("ge", "gt") or not depends(f, x):
            continue
        line, there = linear(f, x), replaced(f, {x: anchor})
        if line and line[0].op == "number" and line[0].value * side > 0 and not there.free:
            continue
        if (line and line[0].op == "number" and line[0].value * side < 0) or scope.suggests(
            ge(there)
        ):
            wanted.append(
                Term("gt" if line and not line[0].free else op, replaced(f, {x: t}), ZERO)
            )
    try:
        inherited = [restated(all_of(*wanted), *inner.about(x))]
    except RefusedError:
        inherited = []
        for formula in wanted:
            with suppress(RefusedError):
                inherited.append(solve(inner, formula))
    inner = inner.knowing(*inherited)
    wider = inner.forgetting([inner.known[normal(link)]])
    return wider if wider.suggests(slope) else inner


def concave(goal: Goal) -> Iterator[Move]:
    """Concavity: what is concave in x rises from one end of x's range, or falls to the other.

    Before: log(a + y) >= (1 - a)*log(y) + a*log(1 + y), given 0 < a < 1
    After: the goal at a = 0 and at a = 1, and its derivative in a falls
    """
    scope = goal.scope
    if (
        not goal.is_inequality
        or is_iterated(goal.f)
        or len(variables(goal.f)) < 2
        or goal.is_algebraic
    ):
        return
    for x in variables(goal.f):
        limits = scope.limits(x)
        ends = [
            next((each.end for each in limits if each.is_upper is up), None) for up in (False, True)
        ]
        for form in forms(goal, x)[:MAX_FORMS] if ends[0] and ends[1] else ():
            starts = [end for end in ends if end and is_defined_at(scope, form, end)]
            needed = [
                le(differentiate(form.slope, x)),
                *(ge(replaced(form.g, {x: e})) for e in starts),
            ]
            if len(starts) == 2 and all(map(scope.suggests, needed)):
                yield Move(
                    f"concavity: in {text(x)}", partial(_from_both_ends, goal, form, *starts)
                )
                break


def _from_both_ends(goal: Goal, form: Form, low: Term, high: Term) -> Fact:
    ways = {
        ge(form.slope): partial(from_anchor, form, low, 1),
        le(form.slope): partial(from_anchor, form, high, -1),
    }
    return by_multiple(goal, goal.scope.by_cases(goal.like(form.g), ways), form.g, form.ratio)
