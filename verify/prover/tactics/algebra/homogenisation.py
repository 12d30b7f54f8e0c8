"""Uses a constraint to give all the terms of a polynomial one degree."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, all_of, eq, ge, gt, mul, power, sub
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import X, algebraic, at
from certiform.verify.prover.numbers import polynomial_rings
from certiform.verify.prover.numbers.atoms import variables

Nonnegative = Callable[[Scope, Term], Fact]


def homogenised(scope: Scope, term: Term, equation: Fact, prove: Nonnegative) -> Fact:
    """term ≥ 0, where an equation says that two forms of different degrees are equal."""
    constraint = equation.formula.args[0]
    names = sorted({*variables(term), *variables(constraint)})
    whole, zero = polynomial_rings.read(term, names), polynomial_rings.read(constraint, names)
    parts, sides = polynomial_rings.graded(whole), polynomial_rings.graded(zero)
    if len(sides) != 2:
        raise RefusedError("the constraint does not fix a scale")
    low, high, step = -sides[min(sides)], sides[max(sides)], max(sides) - min(sides)
    if any((degree - min(parts)) % step for degree in parts):
        return _by_roots(scope, term, equation, step, prove)
    if low.leading_coefficient() < 0:
        low, high = -low, -high
    span = (max(parts) - min(parts)) // step
    raised = (
        part * high ** ((max(parts) - degree) // step) * low ** ((degree - min(parts)) // step)
        for degree, part in parts.items()
    )
    form = sum(raised, whole * 0)
    cofactor, scale = (
        (whole * low**span - form) / zero,
        scope.prove(gt(polynomial_rings.written(low**span, names))),
    )
    shown = prove(scope.forgetting([equation]), polynomial_rings.written(form, names))
    rest = inference.multiple(polynomial_rings.written(cofactor, names), equation)
    return inference.cancelled(
        scale, inference.summed(mul(scale.formula.args[0], term), [shown, rest])
    )


def _by_roots(scope: Scope, term: Term, equation: Fact, step: int, prove: Nonnegative) -> Fact:
    """Where positive variables have the product 1, so have their roots."""
    names = variables(equation.formula)
    fixed = sub(mul(*names), ONE)
    if step != len(names) or not set(names).issuperset(variables(term)):
        raise RefusedError("the degrees differ by too little")
    given = all_of(*map(gt, names), eq(fixed))
    inner = scope.blank().assuming(given, told=False)
    raised = substitute(term, {x: power(x, step) for x in names})
    law = rules.discharge(given, homogenised(inner, raised, rules.assume(eq(fixed)), prove))
    roots = {x: power(x, Fraction(1, step)) for x in names}
    root = power(X, Fraction(1, step))
    signs = [scope.apply(algebraic(gt(root), gt(X)), {X: x}) for x in names]
    powers = [scope.apply(algebraic(eq(power(root, step), X), gt(X)), {X: x}) for x in names]
    product = mul(*roots.values())
    raised_one = rules.arithmetic(eq(power(product, step), ONE), [equation], powers, 0)
    is_one = algebraic(eq(X, ONE), gt(X), eq(power(X, step), ONE))
    one = at(is_one, {X: product}, reduce(inference.product, signs), raised_one)
    return rules.arithmetic(ge(term), [at(law, roots, *signs, one)], powers, 0)
