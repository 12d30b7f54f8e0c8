"""Classes of functions, maps and sets, and the textbook inequality that each brings.

The inequalities for functions are those of Taylor, Hendrickx and Glineur, “Smooth strongly convex
interpolation and exact worst-case performance of first-order methods” and “Exact worst-case
performance of first-order methods for composite convex optimization”.

Trusted of each class is an inequality between any two points, and what a prox or a projection
satisfies. Also trusted: a smooth function is differentiable, a strongly convex one has a minimiser,
and Fermat's rule. Descent lemmas are derived, from the chain rule.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    between,
    div,
    eq,
    ge,
    gt,
    implies,
    le,
    lt,
    mul,
    neg,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.terms import Term

mu, L, step = variable("mu"), variable("L"), variable("x")
n = variable("n", "integer")
F = Term("map", n, value="f")
U, V = (Term("matrix", n, ONE, value=name) for name in "UV")
r = variable("r", "integer")
N = Term("named_norm", value="N")
_HALF = number(Fraction(1, 2))


class Form(NamedTuple):
    """Weights that make a sum of four numbers at least 0, for any two points u and v.

    With Δx = u − v, and Δg the difference of the gradients or images, the numbers are
    f(u) − f(v) − ⟨∇f(v), Δx⟩, ‖Δx‖², ⟨Δx, Δg⟩ and ‖Δg‖².
    """

    gap: Term = ZERO
    xx: Term = ZERO
    xg: Term = ZERO
    gg: Term = ZERO


class Class(NamedTuple):
    """A member's parameters satisfy `conditions`, and its pairs of points satisfy `forms`."""

    parameters: tuple[Term, ...]
    conditions: Term
    forms: tuple[Form, ...]
    field: str = "grad"
    """The operator that gives its vector at a point: `grad` for a function, `image` for a map."""
    interpolates: bool = True
    """Whether all finite data that satisfy the forms are those of some member."""
    has_kinks: bool = False
    short_step: Term = TRUE
    """When a positive `step` is sure to have a prox."""


_STRONG = Form(gap=ONE, xx=neg(mul(_HALF, mu)))
_LIPSCHITZ, _MONOTONE = Form(xx=mul(L, L), gg=MINUS_ONE), Form(xg=ONE)
_VALUE = Term("value", F, U)
_ORDERED = all_of(gt(L), *between(ZERO, mu, L).args)

CLASSES: Mapping[str, Class] = {
    "convex": Class((), TRUE, (Form(gap=ONE),), has_kinks=True),
    "strongly_convex": Class((mu,), ge(mu), (_STRONG,), has_kinks=True),
    "smooth": Class(
        (L,),
        gt(L),
        (Form(ONE, mul(_HALF, _HALF, L), neg(_HALF), neg(div(mul(_HALF, _HALF), L))),),
        short_step=lt(mul(step, L), ONE),
    ),
    "smooth_convex": Class((L,), gt(L), (Form(gap=ONE, gg=neg(div(_HALF, L))),)),
    # At mu = L the first form says nothing of the values, and the second does.
    "smooth_strongly_convex": Class(
        (mu, L), _ORDERED, (Form(sub(L, mu), neg(mul(_HALF, mu, L)), mu, neg(_HALF)), _STRONG)
    ),
    "quadratic": Class(
        (mu, L), _ORDERED, (Form(ZERO, neg(mul(mu, L)), add(mu, L), MINUS_ONE),), interpolates=False
    ),
    # In another norm than Euclid's no inequality between pairs is enough, so it has no forms.
    "smooth_in": Class((L, N), gt(L), (), interpolates=False, short_step=FALSE),
    # Any finite data fit a polynomial, and nothing is known of a prox.
    **dict.fromkeys(("differentiable", "any_function"), Class((), TRUE, (), short_step=FALSE)),
    "lipschitz": Class((L,), gt(L), (_LIPSCHITZ,), "image"),
    "monotone": Class((), TRUE, (_MONOTONE,), "image"),
    "monotone_lipschitz": Class((L,), gt(L), (_MONOTONE, _LIPSCHITZ), "image", interpolates=False),
    "cocoercive": Class((L,), gt(L), (Form(xg=ONE, gg=neg(L)),), "image"),
}
MAPS = (*CLASSES, "convex_set")
"""The kinds of function, map and set."""
LIPSCHITZ = tuple(op for op, kind in CLASSES.items() if L in kind.parameters)
"""The classes whose gradient or image is Lipschitz."""
DIFFERENTIABLE = "differentiable", *(op for op in LIPSCHITZ if CLASSES[op].field == "grad")
OF_MATRICES = "-of-matrices"
"""Ends the name of each fact's twin, in which the points have `r` columns."""


def field_of(word: str) -> str:
    """For a kind of function `grad`, of map `image`, of set `proj`, and otherwise nothing."""
    return CLASSES[word].field if word in CLASSES else "proj" if word in MAPS else ""


def _plus(left: Term, factor: Term, right: Term) -> Term:
    return Term("matrix_add", left, Term("scale", factor, right))


def _dot(left: Term, right: Term) -> Term:
    return Term("dot", left, right)


def _inequalities(kind: Class, v: Term, at_v: Term) -> Term:
    """The forms at U and v, where the vector at v is `at_v`."""
    dx, dg = _plus(U, MINUS_ONE, v), _plus(Term(kind.field, F, U), MINUS_ONE, at_v)
    gap = sub(sub(Term("value", F, U), Term("value", F, v)), _dot(at_v, dx))
    amounts = gap, Term("norm2", dx), _dot(dx, dg), Term("norm2", dg)
    weighted = (zip(form, amounts, strict=True) for form in kind.forms)
    return all_of(*(ge(add(*(mul(w, x) for w, x in pairs if w != ZERO))) for pairs in weighted))


def _prox(kind: Class) -> Term:
    """The step from V to its prox p is along a subgradient at p."""
    p = Term("prox", F, step, V)
    if kind.has_kinks:
        optimal = _inequalities(kind, p, Term("scale", div(ONE, step), _plus(V, MINUS_ONE, p)))
    else:
        optimal = eq(Term("scale", step, Term("grad", F, p)), _plus(V, MINUS_ONE, p))
    return all_of(Term("has_prox", F, step), optimal)


def _minimises(point: Term) -> Term:
    return Term("every", U, le(Term("value", F, point), _VALUE))


def _facts() -> dict[str, tuple[str, Term]]:
    facts = {}
    for op, kind in CLASSES.items():
        member, name = Term(op, F, *kind.parameters), op.replace("_", "-")
        if op in DIFFERENTIABLE and kind.parameters:
            is_smooth = implies(member, Term("differentiable", F))
            facts[f"{name}-differentiable"] = "a smooth function is differentiable", is_smooth
        if not kind.forms:
            continue
        if _STRONG in kind.forms:
            attained = implies(all_of(member, gt(mu)), _minimises(Term("argmin", U, _VALUE)))
            facts[f"{name}-minimiser"] = "a strongly convex function has a minimiser", attained
        pairs = all_of(kind.conditions, _inequalities(kind, V, Term(kind.field, F, V)))
        facts[name] = f"the inequality of the class {op}", implies(member, pairs)
        if kind.field == "grad":
            optimal = implies(all_of(member, gt(step), kind.short_step), _prox(kind))
            facts[f"{name}-prox"] = "a prox steps along a subgradient where it lands", optimal
    at_u, at_v, nearest = Term("grad", F, U), Term("grad", F, V), Term("proj", F, U)
    linear = all_of(
        eq(Term("value", F, U), mul(_HALF, _dot(U, at_u))),
        eq(_dot(U, at_v), _dot(V, at_u)),
        eq(Term("grad", F, _plus(U, step, V)), _plus(at_u, step, at_v)),
    )
    angle = _dot(_plus(U, MINUS_ONE, nearest), _plus(V, MINUS_ONE, nearest))
    obtuse = all_of(Term("inside", F, nearest), implies(Term("inside", F, V), le(angle)))
    is_stationary = eq(at_v, Term("zeros", n, ONE))
    change = Term("norm_in", _plus(at_u, MINUS_ONE, at_v), Term("dual", N))
    is_slow = le(change, mul(L, Term("norm_in", _plus(U, MINUS_ONE, V), N)))
    return facts | {
        "smooth-in": (
            "in the dual norm, the gradient changes by at most L times the step",
            implies(Term("smooth_in", F, L, N), all_of(gt(L), is_slow)),
        ),
        "fermat": (
            "a differentiable function's gradient is 0 at a minimiser",
            implies(all_of(Term("differentiable", F), _minimises(V)), is_stationary),
        ),
        "quadratic-gradient": (
            "a quadratic's gradient is linear and symmetric",
            implies(Term("quadratic", F, mu, L), linear),
        ),
        "convex-set": (
            "a projection lies in the set, and makes an obtuse angle with it",
            implies(Term("convex_set", F), obtuse),
        ),
    }


def widened(term: Term) -> Term:
    """The same, of matrices with `r` columns. With Frobenius's product they are vectors too."""
    if term.op in ("map", "matrix", "zeros"):
        return term.with_args(n, r)
    return term.with_args(*map(widened, term.args))


FACTS: dict[str, tuple[str, Term]] = _facts()
"""By name: each in words, and as a formula."""
FACTS |= {name + OF_MATRICES: (text, widened(each)) for name, (text, each) in FACTS.items()}
