"""How fast a random term can grow with its parts: by its form, its class or the hypotheses."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    ge,
    gt,
    implies,
    le,
    mul,
    neg,
    number,
    power,
)
from certiform.verify.kernel.classes import CLASSES, LIPSCHITZ
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import almost_surely, body_of, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.laws import matrix_laws, vector_laws
from certiform.verify.prover.laws.deriving import A, B, C, algebraic, at
from certiform.verify.prover.laws.expectation_laws import (
    inner,
    minus,
    nothing,
    square,
    square_sign,
    surely,
    times,
)
from certiform.verify.prover.laws.moment_laws import TWO, of_two
from certiform.verify.prover.numbers.atoms import (
    coefficients,
    grouped,
    has_matrices,
    has_op,
    is_inverse,
    replaced,
    root_degree,
    sqrt,
)
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.numbers.words import letters, product, turned
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.tactics.norms import equivalence
from certiform.verify.prover.tactics.processes.hypotheses import (
    about,
    all_clauses,
    at_indices,
    has_chance,
    head,
    is_random_name,
)
from certiform.verify.prover.tactics.processes.recurrences import recurrence_of
from certiform.verify.prover.tactics.vectors import inner_products

GUESS_SECONDS = 0.5
"""For a bound that is only a guess."""


class Growth(NamedTuple):
    """A term's square is at most `weight` times the sum of two squares, or else their product."""

    one: Term
    other: Term
    weight: Term | None
    proof: Callable[[], Sequence[Fact]]
    """Facts that give this by linear reasoning."""


def by_form(scope: Scope, term: Term) -> Iterator[Growth]:
    args = term.args
    match term.op:
        case "add" | "matrix_add" | "min" | "max":
            one, other = _halves(term)
            joined = term.with_args(one, other)
            if term.op in ("min", "max") and args[2:]:
                yield Growth(one, other, TWO, partial(_by_algebra, term, one, other, TWO))
            else:
                yield Growth(one, other, TWO, lambda: [of_two(joined.op, one, other)])
        case "mul":
            for at_place, one in enumerate(args):
                yield Growth(one, mul(*args[:at_place], *args[at_place + 1 :]), None, list)
        case "scale":
            yield Growth(args[0], args[1], None, list)
        case "transpose":
            yield Growth(ONE, args[0], None, list)
        case "dot" | "norm2":
            yield _cauchy_schwarz(args[0], args[-1])
        case "trace" if pair := inner_factors(term):
            yield _cauchy_schwarz(*pair)
        case "trace":
            first, *rest = letters(args[0]) or args
            yield _cauchy_schwarz(turned(first), product(tuple(rest), first.shape[1]))
        case "matrix_mul":
            one, other = _halves(term)
            values = {vector_laws.U: one, matrix_laws.V: other}
            yield Growth(one, other, None, lambda: [at(matrix_laws.submultiplicative(), values)])
        case "abs" | "ite":
            one, other = args[-2:] if args[1:] else (args[0], ZERO)
            yield Growth(one, other, ONE, partial(_by_algebra, term, one, other, ONE))
        case "sign" | "sin" | "cos":
            yield within(MINUS_ONE, term, ONE, partial(_of_any_number, scope, term, MINUS_ONE, ONE))
        case "log":
            low, sign = neg(power(args[0], -1)), almost_surely(gt(args[0]))
            law = partial(_of_any_number, scope, term, neg(power(A, -1)), A, gt(A))
            yield within(low, term, args[0], lambda: [*law(), scope.prove(sign)])
        case "pow":
            yield from _of_power(scope, term)
        case "norm_in" | "entry_sign" | "svd_power" | "steepest":
            if found := equivalence.comparable(term):
                subject, weight = found
                proof = partial(equivalence.compared, scope, term, weight)
                yield Growth(subject, ZERO, weight, proof)
        case "grad" | "image" | "proj" | "prox" | "value":
            yield from _by_class(scope, term)


def _halves(term: Term) -> tuple[Term, Term]:
    middle = len(term.args) // 2
    one, other = (
        term.with_args(*part) if part[1:] else part[0]
        for part in (term.args[:middle], term.args[middle:])
    )
    return one, other


def _cauchy_schwarz(one: Term, other: Term) -> Growth:
    values = {vector_laws.U: one, vector_laws.W: other}
    return Growth(one, other, None, lambda: [at(vector_laws.cauchy_schwarz(), values)])


def _by_algebra(term: Term, one: Term, other: Term, weight: Term) -> list[Fact]:
    bound = le(square(term), mul(weight, add(square(one), square(other))))
    signs = tuple(square_sign(each) for each in (one, other) if each.shape)
    return [memoised.algebraically(bound, signs, (), 4 * FIRST_SECONDS)]


def _of_any_number(scope: Scope, term: Term, low: Term, high: Term, *given: Term) -> list[Fact]:
    """Bounds in `A` on the same function of `A`."""
    law = scope.blank().prove(implies(all_of(*given), between(low, term.with_args(A), high)))
    return [at(law, {A: term.args[0]})]


def within(low: Term, term: Term, high: Term, proof: Callable[[], Sequence[Fact]]) -> Growth:
    """From facts that put a number between two others."""

    def squared() -> list[Fact]:
        law = algebraic(le(square(B), add(square(A), square(C))), le(A, B), le(B, C))
        return [at(law, {A: low, B: term, C: high}), *proof()]

    return Growth(low, high, ONE, squared)


def _of_power(scope: Scope, term: Term) -> Iterator[Growth]:
    base, exponent = term.args
    if exponent.op == "number" and exponent.sort == "integer" and exponent.value > 1:
        half = int(exponent.value) // 2
        yield Growth(power(base, half), power(base, int(exponent.value) - half), None, list)
    elif root_degree(term) == 2:
        one, other = (base.args[0], ZERO) if base.op == "norm2" else (base, ONE)
        if (pair := inner_factors(base)) and pair[0] == pair[1]:
            one, other = pair[0], ZERO
        yield Growth(one, other, ONE, partial(_by_algebra, term, one, other, ONE))
    elif is_inverse(term):
        for least in dict.fromkeys([_at_rest(scope, base), ONE]):
            if not has_chance(least) and least != ZERO:
                yield within(ZERO, term, power(least, -1), partial(_below, scope, base, least))


def _at_rest(scope: Scope, term: Term) -> Term:
    """A guess at the least value: each random part at its lower bound, its start, or else 0."""
    names = (each for each in term.subterms() if is_random_name(each))
    values = {
        each: own.initial[0] if (own := recurrence_of(scope, each)) else nothing(each)
        for each in names
    }
    for fact in about(scope, term, "almost_surely"):
        if (formula := body_of(fact.formula)).op in ("le", "lt", "ge", "gt"):
            low, name = formula.args[:: 1 if formula.op in ("le", "lt") else -1]
            values |= {name: low} if not has_chance(low) else {}
    return normal(replaced(term, values))


def _below(scope: Scope, base: Term, least: Term) -> list[Fact]:
    given = all_of(gt(least), almost_surely(ge(base, least)))
    law = algebraic(between(ZERO, power(A, -1), power(B, -1)), gt(B), ge(A, B))
    return [at(law, {A: base, B: least}), scope.briefly(partial(scope.prove, given), GUESS_SECONDS)]


def class_of(scope: Scope, function: Term) -> list[Fact]:
    """What is assumed of a function, a map or a set; of a family, at this member."""
    own = (
        fact
        for fact in all_clauses(scope)
        if (said := head(fact.formula)).op in (*CLASSES, "convex_set")
        and said.args[0].symbol == function.symbol
    )
    return at_indices(scope, own, function.indices)


def _by_class(scope: Scope, term: Term) -> Iterator[Growth]:
    """A Lipschitz map grows linearly, and a function lies between tangents or parabolas."""
    function, *_, point = term.args
    origin, anywhere = nothing(point), fresh(Term("matrix", *point.shape, value="u"), term.free)
    if has_chance(function) or any(map(has_chance, term.args[1:-1])):
        return

    def there(vector: Term) -> Term:
        return term.with_args(*term.args[:-1], vector)

    def shown(membership: Fact, claim: Callable[[Term], Term]) -> list[Fact]:
        numbers = (
            f for f in scope.facts if not has_matrices(f.formula) and not has_chance(f.formula)
        )
        bare = replace(scope, stated=(membership, *numbers), recurrences=(), path=(), counters=())
        formula = claim(anywhere)
        fact = bare.recall(formula) or bare.remember(formula, inner_products.prove(bare, formula))
        for each in derivation(fact):  # That a mean exists is routine, and is not told.
            scope.state.accounts.pop(each, None)
        return [memoised.instance(fact, {anywhere: point})]

    for membership in class_of(scope, function):
        kind, slope = membership.formula.op, membership.formula.args[-1]
        if term.op == "value":
            low, high = (partial(_parabola, function, kind, slope, side) for side in (-1, 1))
            claim = partial(lambda a, b, u: between(a(u), there(u), b(u)), low, high)
            proof = partial(shown, membership, claim)
            if kind not in LIPSCHITZ and (found := at_the_points(scope, term)):
                yield within(low(point), term, found[0], partial(_both, proof, found[1]))
            yield within(low(point), term, high(point), proof)
        elif term.op in ("proj", "prox") or kind in LIPSCHITZ:
            slope = ONE if term.op in ("proj", "prox") else slope
            slope = power(slope, -1) if kind == "cocoercive" else slope

            def linear(u: Term, slope: Term = slope) -> Term:
                sides = add(square(times(slope, u)), square(there(origin)))
                return le(square(there(u)), mul(TWO, sides))

            yield Growth(
                times(slope, point), there(origin), TWO, partial(shown, membership, linear)
            )


def _both(some: Callable[[], Sequence[Fact]], one_more: Callable[[], Fact]) -> list[Fact]:
    return [*some(), one_more()]


def at_the_points(
    scope: Scope, term: Term, floor: Term = ZERO
) -> tuple[Term, Callable[[], Fact]] | None:
    """Jensen's bound on a function of a weighted sum of vectors, and its almost sure proof.

    The `floor` is taken off each value, if the weights differ.
    """
    for part in term.subterms() if term.op in ("value", "norm2") else ():
        scale, total = part.args if part.op == "scale" else (ONE, part)
        if total.op == "matrix_sum" and len(own := summands(total.args[3])) == 1:
            [(vector, weight)] = own.items()
            floor = floor if total.args[0].free <= weight.free else ZERO
            each = mul(scale, weight, minus(replaced(term, {part: vector}), floor))
            bound = add(floor, Term("sum", *total.args[:3], each))
            facts = (f for f in all_clauses(scope) if not has_op(f.formula, "outcome", "matrix"))
            bare = replace(scope, stated=tuple(facts), recurrences=())
            return bound, partial(bare.prove, almost_surely(le(term, bound)))
    return None


def _parabola(function: Term, kind: str, curvature: Term, side: int, point: Term) -> Term:
    """A bound on a value, from below or from above, in terms of the value at the origin."""
    origin = nothing(point)
    is_smooth = kind in LIPSCHITZ
    slope = Term("grad", function, origin if is_smooth or side < 0 else point)
    bend = [mul(number(Fraction(side, 2)), curvature, square(point))] if is_smooth else []
    return add(Term("value", function, origin), inner(slope, point), *bend)


def by_constants(body: Term) -> list[tuple[Term, Term]]:
    """As a sum of products of random atoms, with weights that are not random."""
    found = []
    for word, factor in (summands(body) if body.shape else {ONE: body}).items():
        for monomial, weight in grouped(factor, is_random).items():
            unit = poly.to_term({monomial: Fraction(1)})
            unit = (times(unit, word) if monomial else word) if body.shape else unit
            found.append((poly.to_term(weight), unit))
    return found


def peeled(term: Term) -> tuple[Term, Fraction]:
    """What a term is a power of the size of, and that power."""
    if term.op == "pow" and term.args[1].op == "number" and term.args[1].value > 0:
        base, degree = peeled(term.args[0])
        return base, degree * term.args[1].value
    if term.op == "norm2" or ((pair := inner_factors(term)) and pair[0] == pair[1]):
        return term.args[0] if term.op == "norm2" else pair[0], Fraction(2)
    return peeled(term.args[0]) if term.op == "abs" else (term, Fraction(1))


def by_hypotheses(facts: Sequence[Fact]) -> Iterator[tuple[Term, Growth]]:
    """Each term that some almost sure comparisons bound, and how."""
    orders = []
    for fact in facts:
        formula = body_of(fact.formula)
        if formula.op in ("eq", "matrix_eq"):
            for one, other in formula.args, formula.args[::-1]:
                yield one, Growth(other, ZERO, ONE, partial(_same_square, one, other, fact))
        if formula.op in ("le", "lt", "ge", "gt", "eq"):
            small, large = formula.args[:: -1 if formula.op in ("ge", "gt") else 1]
            orders.append((small, large, fact))
    for small, large, fact in orders:
        subject, degree = peeled(small)
        if small != subject and degree in (1, 2):
            limit = large if degree == 1 else sqrt(large)
            yield subject, Growth(limit, ZERO, ONE, partial(_of_size, subject, limit, fact))
        for low, middle, lower in orders:
            if middle == small and is_random(small) and lower is not fact:
                yield small, within(low, small, large, partial(list, (lower, fact)))


def _same_square(one: Term, other: Term, fact: Fact) -> list[Fact]:
    sizes = le(square(one), square(other))
    if not one.shape:
        return [
            surely(
                sizes,
                fact,
                at(algebraic(le(square(A), square(B)), Term("eq", A, B)), {A: one, B: other}),
            )
        ]
    u, w = vector_laws.U, vector_laws.W
    law = vector_laws.substituting(Term("matrix_eq", u, w), le(square(u), square(w)))
    return [surely(sizes, fact, at(law, {u: one, w: other}))]


def _of_size(subject: Term, limit: Term, fact: Fact) -> list[Fact]:
    bound = le(square(subject), square(limit))
    return [surely(bound, fact, square_sign(subject), seconds=4 * FIRST_SECONDS)]


def solved(term: Term, whole: Term) -> Growth | None:
    """A term, from a combination that has a rational multiple of it, and the rest of that."""
    if term.shape != whole.shape:
        return None
    if term.shape:
        own = list(summands(term))
        factor = summands(whole).get(own[0], ZERO) if own and not own[1:] else ZERO
    else:
        factor = add(*coefficients(whole, normal(term))[1:2])
    if factor.op != "number" or factor == ZERO:
        return None
    one = times(div(ONE, factor), whole)
    other = normal(minus(term, one))
    if not is_random(term):
        return None
    op, weight = "matrix_add" if term.shape else "add", max(1 / factor.value**2, Fraction(1))

    def proof() -> list[Fact]:
        return [of_two(op, one, other), square_sign(whole), square_sign(other)]

    return Growth(whole, other, number(2 * weight), proof)
