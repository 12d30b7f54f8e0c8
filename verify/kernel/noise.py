"""Noise, as a vector for each of finitely many outcomes, and its means, as weighted sums.

That stands for every distribution, by Richter's theorem: finitely many integrable functions have
the same means under some finite distribution. So each integrand must be integrable whenever the
noise has second moments, and a statement may hold only finitely many means.

No formula can spell the names of the outcomes and their weights, so nothing else is taken for them.
"""

import math
from collections.abc import Collection
from fractions import Fraction

from certiform.verify.kernel.building import ONE, eq, for_each, ge, gt, mul, range_of, variable
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.terms import MalformedError, Term

OUTCOME = variable("an outcome", "integer")
OUTCOMES = variable("number of outcomes", "integer")
WEIGHT = Term("function", OUTCOME, value="weights of outcomes")
DISTRIBUTION = (
    ge(OUTCOMES, ONE),
    for_each(OUTCOME, ONE, OUTCOMES, gt(WEIGHT)),
    eq(Term("sum", OUTCOME, ONE, OUTCOMES, WEIGHT), ONE),
)
"""The hypotheses of every statement about noise. Each noise is also `centred`."""

_BOUNDED = ("sin", "cos", "atan", "sign", "entry_sign")
_MULTIPLYING = ("mul", "scale", "matrix_mul", "dot", "moment")
_NO_FASTER = ("add", "matrix_add", "abs", "min", "max", "floor", "ceil", "transpose", "trace")
_GROWTH = {
    **dict.fromkeys(("norm2", "value"), 2),
    **dict.fromkeys(("grad", "image", "prox", "proj"), 1),
    **dict.fromkeys(("sum", "matrix_sum", "range_min", "range_max"), 1),
}
"""The degree of an operator in its last argument, where the others are not random."""
_MAY_NOT_EXIST = (
    "this mean may not exist: what is inside E(...) may grow faster than the "
    "square of the noise. A smooth function does not, and a convex one may"
)


def mean(body: Term) -> Term:
    """E(body)."""
    if body.shape:
        return Term("matrix_sum", OUTCOME, ONE, OUTCOMES, Term("scale", WEIGHT, body))
    return Term("sum", OUTCOME, ONE, OUTCOMES, mul(WEIGHT, body))


def integrand(term: Term) -> Term | None:
    """The body, if the term is E(body)."""
    if term.op in ("sum", "matrix_sum") and term.args[-1].args[:1] == (WEIGHT,):
        body = term.args[-1].args[-1]
        return body if term == mean(body) else None
    return None


def centred(noise: Term) -> Term:
    """E(noise) = 0."""
    return eq(mean(noise), Term("zeros", *noise.shape))


def almost_sure(formula: Term) -> Term | None:
    """The body, if the formula says that it holds for every outcome."""
    found = range_of(formula) if formula.op == "forall" and formula.args[0] == OUTCOME else None
    return found[2] if found and found[:2] == (ONE, OUTCOMES) else None


def is_noise(term: Term) -> bool:
    return term.op == "matrix" and term.args[1:] == (ONE, OUTCOME)


def is_random(term: Term) -> bool:
    return OUTCOME.symbol in term.free


def check_means(formula: Term, lipschitz: Collection[str]) -> None:
    """Richter's theorem applies. `lipschitz` names the maps, and gradients, that cannot jump."""
    if is_random(formula):
        raise MalformedError(
            "something random stands outside E(...). "
            "Only an equation such as x1 = x - g*w, among the hypotheses, may have it there"
        )
    for term in formula.subterms():
        is_endless = term.op in ("series", "converges", "derivative", *OVER_VALUES) or (
            term.op == "forall" and not range_of(term)
        )
        if is_endless and WEIGHT.symbol in term.free:
            raise MalformedError(
                'E(...) cannot stand in a derivative, an infinite sum or a "for all" with no '
                "last index. State one step, or give a range such as 0..n"
            )
        # A choice of subgradients need not be measurable.
        may_jump = term.op in ("grad", "image") and term.args[0].value not in lipschitz
        body = integrand(term)
        if (may_jump and is_random(term)) or (body and _degree(body, lipschitz) > 2):
            raise MalformedError(_MAY_NOT_EXIST)


def _degree(term: Term, lipschitz: Collection[str]) -> Fraction | float:
    """The term is at most a constant times 1 + ‖noise‖ to this power, which is exact or ∞."""
    if not is_random(term) or term.op in _BOUNDED or term.sort == "boolean":
        return 0
    if is_noise(term):
        return 1
    degrees = [_degree(arg, lipschitz) for arg in term.args]
    if not degrees or math.inf in degrees:
        return math.inf
    *others, last = term.args
    match term.op:
        case op if op in (*_NO_FASTER, "ite"):
            return max(degrees)
        case op if op in _MULTIPLYING:
            return sum(degrees)
        case "pow" | "matrix_power" if last.op == "number" and last.value >= 0:
            return Fraction(last.value) * max(degrees)
        case "entry" if not any(map(is_random, term.args[1:])):
            return max(degrees)
        case "value" if others[0].value not in lipschitz:
            return math.inf
        case op if op in _GROWTH and not any(map(is_random, others)):
            return _GROWTH[op] * max(degrees)
    return math.inf
