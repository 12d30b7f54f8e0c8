"""Induction on a goal's horizon, which unrolls a recursion."""

from collections.abc import Iterator
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    eq,
    exp,
    ge,
    le,
    mul,
    number,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import of
from certiform.verify.prover.laws.range_laws import EXTREMES
from certiform.verify.prover.numbers.atoms import coefficients, depends, has_op, variables
from certiform.verify.prover.numbers.indices import shifts
from certiform.verify.prover.numbers.words import matrix_sub, times, zeros
from certiform.verify.review.derivation import ground
from certiform.verify.review.derivation.scopes import generalised
from certiform.verify.review.derivation.sums.lines import has_recursion, lines
from certiform.verify.review.derivation.sums.shapes import (
    closed_parts,
    excess,
    is_unknown,
    linear_in,
    linear_sums,
    member,
    parts_with,
    put,
    steps_of,
)
from certiform.verify.review.derivation.sums.steps import (
    INSIDE,
    by_equations,
    directly,
    first_of,
    written_out,
)

STARTS = 2, 1, 0
"""The horizon's least value is the first of these that it is known to reach."""


def by_induction(scope: Scope, goal: Term) -> Fact | None:
    """The goal one step on is a multiple of the goal, plus what the premises give.

    Before: a(n) <= q^n*a(0) + b/(1 - q)
    After: a(k + 1) <= q*a(k) + b, and q >= 0
    """
    if INSIDE in scope.asked or not (excess(goal) or goal.op == "matrix_eq"):
        return None
    inner = scope.asking(INSIDE)
    sizes = {size for part in goal.subterms() for size in part.shape}
    whole = (n for n in variables(goal) if n.sort == "integer" and n not in sizes)
    horizons = (n for n in whole if _is_horizon(scope, goal, n))
    return first_of(scope, (partial(up_to, inner, goal, n) for n in horizons))


def is_unrolled(scope: Scope, goal: Term) -> bool:
    """Whether a goal has a power or a product up to a step of a recursion."""
    parts = goal.subterms() if goal.op == "matrix_eq" else closed_parts(goal)
    growing = [x.args[1] for x in parts if x.op in ("pow", "matrix_power")]
    growing += [x.args[0] for x in parts_with(goal, "exp")]
    growing += [x.args[2] for x in parts_with(goal, "product")]
    steps = steps_of(goal, of_ranges=False)
    return any(x.free & step.free for x in growing for step in steps) and has_recursion(scope, goal)


def _is_horizon(scope: Scope, goal: Term, n: Term) -> bool:
    """A line about two steps needs no induction, nor one whose sums add up term by term."""
    folds = [fold for fold in parts_with(goal, *FOLDS) if depends(fold.args[2], n)]
    if not folds or has_op(goal, *EXTREMES):
        return not folds and len(shifts(goal, n)) == 1 and has_recursion(scope, goal)
    is_plain = set(folds) <= set(linear_sums(goal)) and not has_op(goal, "power", "matrix_power")
    is_explicit = has_op(goal, "product") or not is_unknown(goal)
    looks_there = any(depends(x, n) for x in steps_of(goal, of_ranges=False))
    return is_explicit or (not is_plain and looks_there and has_recursion(scope, goal))


def up_to(scope: Scope, goal: Term, n: Term) -> Fact:
    """The goal, from the same at each value up to its horizon n."""
    start, begun = _start(scope, goal, n)
    k = scope.fresh("k", "integer", goal)
    here, after = put(goal, n, k), put(goal, n, add(k, ONE))
    claim = Term("forall", k, Term("implies", ge(k, start), Term("implies", le(k, n), here)))
    first_case, successor = induction_cases(claim)
    base = restated(first_case, written_out(scope, put(goal, n, start)))
    inside = all_of(ge(k, start), le(add(k, ONE), n))
    inner, prove = scope.binding(k).assuming(inside), partial(_step, here, k)
    if exps := [_exp_step(inner, x, k) for x in parts_with(here, "exp") if depends(x, k)]:
        stepped = by_equations(inner, after, exps, prove)
    else:
        stepped = prove(inner, after)
    step = memoised.specialise(generalised(k, inside, memoised.discharge(here, stepped)), k)
    each = rules.generalise(k, restated(successor.args[1], step))
    return restated(goal, memoised.specialise(rules.induction(claim, base, each), n), begun)


def _start(scope: Scope, goal: Term, n: Term) -> tuple[Term, Fact]:
    """Another index of the goal that the horizon reaches, or else a number."""
    others = [x for x in steps_of(goal, of_ranges=False) if not depends(x, n)]
    least = [x for x in others if not x.free and ground.evident(scope, ge(n, x))]
    named = [x for x in others if x.free]
    numbers = [number(k) for k in STARTS]
    is_closed = not any(x.op == "pow" and depends(x.args[0], n) for x in goal.subterms())
    for start in *named, *(least if is_closed and len(least) == 1 else ()), *numbers:
        if known := ground.evident(scope, ge(n, start)):
            return start, known
    raise RefusedError("the horizon has no least value")


def _gain(atom: Term, k: Term) -> Term:
    """What an exponent gains in one step."""
    rest, sums = linear_in(atom.args[0], lambda x: x.op == "sum" and depends(x.args[2], k))
    terms = (mul(c, member(x, add(x.args[2], ONE))) for x, c in sums.items())
    return add(normal(sub(put(rest, k, add(k, ONE)), rest)), *terms)


def _exp_step(scope: Scope, atom: Term, k: Term) -> Fact:
    after, gain = put(atom, k, add(k, ONE)), _gain(atom, k)
    same = scope.prove(eq(after.args[0], add(gain, atom.args[0])))
    return restated(eq(after, mul(exp(gain), atom)), same, of("exp-of-sum", gain, atom.args[0]))


def _step(here: Term, k: Term, scope: Scope, after: Term) -> Fact:
    """`after`, assuming `here`."""
    assumed = memoised.assume(here)

    def by_ratio(ratio: Term) -> Fact:
        if here.op == "matrix_eq":
            old, new = matrix_sub(*here.args), matrix_sub(*after.args)
            product = "matrix_mul" if ratio.shape else "scale"
            shown = scope.prove(eq(new, Term(product, ratio, old)))
            vanishes = restated(eq(old, zeros(old)), assumed)
            nothing = by_equations(
                scope, eq(Term(product, ratio, old), zeros(old)), [vanishes], directly
            )
            return restated(
                after, by_equations(scope, eq(new, zeros(old)), [shown], lambda *_: nothing)
            )
        (op, old), (_, new) = (excess(each) or ("", ZERO) for each in (here, after))
        known = restated(Term(op, old, ZERO), assumed)
        if op == "eq":
            scaled = inference.multiple(ratio, known)
        else:
            scaled = inference.product(directly(scope, Term(op, ratio, ZERO)), known)
        gain = Term("eq" if op == "eq" else "ge", sub(new, mul(ratio, old)), ZERO)
        return restated(after, scaled, scope.prove(gain))

    attempts = [
        partial(by_ratio, ratio)
        for ratio in dict.fromkeys((*_matrix_factors(scope, here, k), *_ratios(here, k)))
    ]
    attempts += [partial(scope.assuming(here).prove, after)] * (not linear_sums(here))
    if fact := first_of(scope, attempts):
        return fact
    raise RefusedError("the step of the induction is not derived")


def _matrix_factors(scope: Scope, goal: Term, k: Term) -> Iterator[Term]:
    """The matrix by which a premise takes the left side of an equation one step on."""
    left = goal.args[0]
    for counters, formula in lines(scope.stated) if goal.op == "matrix_eq" else ():
        if formula.args[1].op == "matrix_mul" and [x.sort for x in counters] == ["integer"]:
            *factors, last = put(formula.args[1], counters[0], k).args
            is_step = put(formula.args[0], counters[0], k) == put(left, k, add(k, ONE))
            yield from [times(*factors)] * (is_step and normal(last) == normal(left))


def _ratios(goal: Term, k: Term) -> Iterator[Term]:
    """The factor by which the goal's powers or products grow in one step."""
    moving = [
        x for x in goal.subterms() if x.op in ("pow", "matrix_power") and depends(x.args[1], k)
    ]
    for x in moving:
        slope = coefficients(x.args[1], k)[1:]
        if len(slope) == 1 and x.args[0].free <= goal.free and not depends(x.args[0], k):
            yield x.args[0] if slope == [ONE] else x.with_args(x.args[0], slope[0])
    products = [x for x in parts_with(goal, "product") if depends(x.args[2], k)]
    yield from (member(x, add(x.args[2], ONE)) for x in products)
    exps = [x for x in parts_with(goal, "exp") if depends(x, k)]
    yield from (exp(_gain(x, k)) for x in exps)
    has_start = has_op(goal, *FOLDS) or any(not x.free for x in steps_of(goal))
    if has_start and not (moving or products or exps):
        yield ONE
