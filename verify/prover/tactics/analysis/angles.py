"""The laws of sin, cos and their inverses, used to leave atoms that algebra cannot relate."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import PI, ZERO, add, div, eq, mul, neg, number, sub
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import SIMPLIFYING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import trigonometry
from certiform.verify.prover.laws.deriving import N, X, Y
from certiform.verify.prover.laws.trigonometry import ARCS, CIRCULAR, PARTS_OF_PI, WAVES
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import (
    atoms,
    coefficients,
    depends,
    has_op,
    minus,
    replaced,
)
from certiform.verify.prover.numbers.constant_recognition import with_pi
from certiform.verify.prover.numbers.rational_functions import linear
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.rewriting import Proposals
from certiform.verify.prover.tactics.analysis import exp_log_form

MAX_MULTIPLE = 12
_TEXT = "the laws of sin and cos"
_PI: poly.Monomial = ((PI, 1),)


def special_angles(goal: Goal) -> Iterator[Move]:
    """The values at simple multiples of pi; and all the laws, on an equation or a tie."""
    if has_op(goal.f, *CIRCULAR, "asinh"):
        seen = (balls.sign(sample.value(goal.f)) for sample in goal.scope.samples(goal.f))
        if goal.op == "eq" or all(side == 0 for side in seen):
            yield from _same_angle(goal)
            yield from expansion(goal)
        else:
            yield from rewriting.steps(goal, _TEXT, _SPECIAL)


def expansion(goal: Goal) -> Iterator[Move]:
    """The addition theorems write each angle with a few; then no square of a sine is left.

    Before: sin(2*x) <= 2*sin(x)
    After: 2*sin(x)*cos(x) <= 2*sin(x)
    """
    if not has_op(goal.f, *CIRCULAR, "asinh"):
        return
    if move := next(rewriting.steps(goal, _TEXT, (*_SPECIAL, _definitions, _sums)), None):
        yield move
    elif high := [a for a in atoms(goal.f) if a.op == "sin" and coefficients(goal.f, a)[2:]]:
        squares = [goal.scope.apply(trigonometry.pythagoras(), {X: atom.args[0]}) for atom in high]
        yield Move(_TEXT, partial(goal.scope.by_rewriting, goal.formula, squares), SIMPLIFYING)


def antidifference(summand: Term, index: Term) -> Term | None:
    """For a constant plus multiples of sines and cosines of angles that are linear in the index."""
    parts = []
    for monomial, weight in expanded(summand).items() if has_op(summand, *WAVES) else ():
        whole = poly.to_term({monomial: weight})
        match [factor for factor in monomial if depends(factor[0], index)]:
            case []:
                parts.append(mul(whole, index))
            case [(wave, 1)] if wave.op in WAVES and (line := linear(wave.args[0], index)):
                half = div(line[0], number(2))
                earlier = sub(wave.args[0], half)
                integral = (
                    trigonometry.sin(earlier)
                    if wave.op == "cos"
                    else neg(trigonometry.cos(earlier))
                )
                parts.append(
                    div(replaced(whole, {wave: integral}), mul(number(2), trigonometry.sin(half)))
                )
            case _:
                return None
    return add(*parts) if parts else None


def _same_angle(goal: Goal) -> Iterator[Move]:
    """A sum of whole multiples of arcs is 0 if its sine is, and it is small."""
    terms = expanded(goal.f)
    arcs = [terms.get(((atom, 1),)) for atom in atoms(goal.f) if atom.op in ARCS]
    if goal.op in ("eq", "ge") and arcs and all(arcs) and len(terms) > 1:
        scale = math.lcm(*(weight.denominator for weight in arcs if weight))
        angle = mul(number(scale), goal.f)
        yield Move(_TEXT, lambda: restated(goal.formula, _is_zero(goal.scope, angle)))


def _is_zero(scope: Scope, angle: Term) -> Fact:
    # The values of constant arcs are left alone: this is how they are found.
    rules = _arguments, _parts_of_pi, _of_arcs, _sums
    sine = rewriting.rewrite(rules, 0, scope, eq(trigonometry.sin(angle)))
    return scope.apply(trigonometry.angle_is_zero(), {X: angle}, sine)


def _arguments(scope: Scope, found: Sequence[Term]) -> Proposals:
    return exp_log_form.in_lowest_terms(scope, [atom for atom in found if atom.op in CIRCULAR])


def _arc_values(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in found:
        value = with_pi(atom) if atom.op in ARCS else atom
        if value != atom and expanded(value).get(_PI, Fraction(0)).denominator in PARTS_OF_PI:
            yield atom, partial(_arc_value, scope, atom, value)


def _arc_value(scope: Scope, atom: Term, value: Term) -> Fact:
    return restated(eq(atom, value), _is_zero(scope.blank(), sub(atom, value)))


def _parts_of_pi(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in (each for each in found if each.op in (*WAVES, "tan")):
        terms = expanded(angle := atom.args[0])
        share = terms.get(_PI, Fraction(0))
        alone = len(terms) == 1
        if share and share.denominator in (PARTS_OF_PI if alone else (1, 2)):
            if atom.op == "tan":
                yield from _definitions(scope, [atom] if alone else [])
            elif not alone:
                yield atom, partial(_split, scope, atom, mul(number(share), PI))
            elif share.numerator == 1:
                value = PARTS_OF_PI[share.denominator][atom.op]
                known = trigonometry.at_part_of_pi(share.denominator)
                yield atom, partial(restated, eq(atom, value), known)
            else:
                yield atom, _halved(scope, atom, share.numerator)
        elif atom.op == "sin" and PI in atoms(angle):
            rest, *count = coefficients(angle, PI)
            if rest == ZERO and [each.sort for each in count] == ["integer"]:
                yield atom, partial(scope.apply, trigonometry.at_whole_turns(), {N: count[0]})


def _of_arcs(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in found:
        if atom.op in (*WAVES, "tan") and (arc := atom.args[0]).op in ARCS:
            if atom.op == "tan":
                yield from _definitions(scope, [atom])
            else:
                yield (
                    atom,
                    partial(scope.apply, trigonometry.of_arc(atom.op, arc.op), {X: arc.args[0]}),
                )


def _definitions(scope: Scope, found: Sequence[Term]) -> Proposals:
    laws = {"tan": trigonometry.tan_as_quotient, "asinh": trigonometry.asinh_as_log}
    for atom in found:
        if atom.op in laws:
            yield atom, partial(scope.apply, laws[atom.op](), {X: atom.args[0]})


def _sums(scope: Scope, found: Sequence[Term]) -> Proposals:
    angles = {atom: expanded(atom.args[0]) for atom in found if atom.op in WAVES}
    for atom, terms in angles.items():
        monomial, weight = max(terms.items())
        if len(terms) > 1:
            yield atom, partial(_split, scope, atom, poly.to_term({monomial: weight}))
            continue
        weights = [each[monomial] for each in angles.values() if monomial in each]
        if monomial and all(each.op in ARCS for each, _ in monomial):
            weights.append(Fraction(1))
        unit = Fraction(math.gcd(*(each.numerator for each in weights)))
        count = int(weight / unit * math.lcm(*(each.denominator for each in weights)))
        if count < 0 or 1 < count <= MAX_MULTIPLE:
            yield atom, _halved(scope, atom, count)


def _halved(scope: Scope, atom: Term, count: int) -> Callable[[], Fact]:
    """For an angle that is `count` times a simple one."""
    if count < 0:
        return partial(scope.apply, trigonometry.of_opposite(atom.op), {X: minus(atom.args[0])})
    return partial(_split, scope, atom, mul(number(Fraction(count // 2, count)), atom.args[0]))


def _split(scope: Scope, atom: Term, part: Term) -> Fact:
    return scope.apply(trigonometry.of_sum(atom.op), {X: part, Y: sub(atom.args[0], part)})


_SPECIAL = _arguments, _parts_of_pi, _of_arcs, _arc_values
