"""The laws of exp, log, roots and powers, used to leave atoms that algebra cannot relate."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from flint import fmpz

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    eq,
    exp,
    gt,
    log,
    mul,
    number,
    power,
)
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import A, B, C, X, Y, algebraic
from certiform.verify.prover.numbers.atoms import atoms, is_power, minus, root_degree, size
from certiform.verify.prover.numbers.rational_functions import Powers, factored, product, tidy
from certiform.verify.prover.tactics.algebra import rewriting
from certiform.verify.prover.tactics.algebra.factoring import product_sign
from certiform.verify.prover.tactics.algebra.identities import equal
from certiform.verify.prover.tactics.algebra.rewriting import Proposals

MAX_DEGREE = 24
LARGEST_FACTORED = 10**12

_Multiples = list[tuple[Term, Fraction]]


def canonical(goal: Goal) -> Iterator[Move]:
    """The laws of exp, log, roots and powers leave atoms that algebra cannot relate.

    Before: log(x*y^2) <= exp(2*x)
    After: log(x) + 2*log(y) <= exp(x)^2
    """
    rules = _powers, _arguments, _roots, _logs, _exps
    return rewriting.steps(goal, "the laws of exp, log and powers", rules)


def _powers(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in found:
        of_exp = root_degree(atom) and atom.args[0].op == "exp"
        if is_power(atom) or of_exp:
            base, exponent = atom.args
            law = "power-of-zero" if base == ZERO else "power-by-exp"
            if scope.suggests(gt(exponent if base == ZERO else base)):
                yield atom, partial(scope.apply, rules.textbook(law), {X: base, Y: exponent})


def _arguments(scope: Scope, found: Sequence[Term]) -> Proposals:
    fitting = [a for a in found if a.op in ("exp", "floor", "abs") or is_power(a)]
    return in_lowest_terms(scope, fitting)


def in_lowest_terms(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in found:
        if (simpler := tidy(atom.args[0])) != atom.args[0]:
            yield atom, partial(_congruent, scope, atom, simpler)


def _congruent(scope: Scope, atom: Term, argument: Term) -> Fact:
    others = dict(zip((C,), atom.args[1:], strict=False))
    law = algebraic(eq(Term(atom.op, A, *others), Term(atom.op, B, *others)), eq(A, B))
    values = {A: atom.args[0], B: argument, **others}
    return scope.apply(law, values, equal(scope, atom.args[0], argument))


def _positive_factors(scope: Scope, term: Term, allowed: set[int]) -> tuple[Fraction, Powers]:
    """A positive constant and factors. Those whose sign varies stay together as one."""
    constant, powers = factored(term)
    apart, together = [], []
    for base, exponent in powers:
        seen = scope.signs(base)
        if seen <= allowed:
            apart.append((base, exponent))
        elif {-side for side in seen} <= allowed:
            apart.append((minus(base), exponent))
            constant *= (-1) ** (exponent % 2)
        else:
            together.append((base, exponent))
    if together:
        apart.append((normal(mul(number(1 if constant > 0 else -1), product(tuple(together)))), 1))
    return abs(constant) if together else constant, tuple(apart)


def _primes(constant: Fraction) -> Powers:
    found: list[tuple[Term, int]] = []
    for part, side in (constant.numerator, 1), (constant.denominator, -1):
        primes = fmpz(part).factor() if part <= LARGEST_FACTORED else [(part, 1)]
        found += [(number(int(prime)), side * int(count)) for prime, count in primes]
    return tuple(found)


def _roots(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in filter(root_degree, found):
        degree = root_degree(atom)
        constant, powers = _positive_factors(scope, atom.args[0], {0, 1})
        if constant > 0 and (powers := _primes(constant) + powers) != ((atom.args[0], 1),):
            parts = tuple(part for base, k in powers for part in _root_of(base, k, degree))
            if normal(product(parts)) != atom:
                yield atom, partial(_split_root, scope, atom, parts)


def _root_of(base: Term, exponent: int, degree: int) -> Powers:
    side = 1 if exponent > 0 else -1
    whole, rest = divmod(abs(exponent), degree)
    parts = (base, side * whole), (power(base, Fraction(1, degree)), side * rest)
    return tuple(part for part in parts if part[1])


def _split_root(scope: Scope, atom: Term, parts: Powers) -> Fact:
    degree, root = root_degree(atom), product(parts)
    given = product_sign(scope, parts, "ge"), equal(scope, atom.args[0], power(root, degree))
    return scope.apply(exp_log.root_of_power(degree), {A: atom.args[0], B: root}, *given)


def _logs(scope: Scope, found: Sequence[Term]) -> Proposals:
    for atom in (each for each in found if each.op == "log"):
        [argument] = atom.args
        if argument.op == "exp":
            yield atom, partial(scope.apply, exp_log.log_of_exp(), {X: argument.args[0]})
        elif degree := root_degree(argument):
            yield atom, partial(_split_log, scope, atom, [(argument.args[0], Fraction(1, degree))])
        else:
            constant, powers = _positive_factors(scope, argument, {1})
            if constant > 0 and (powers := _primes(constant) + powers) != ((argument, 1),):
                yield atom, partial(_split_log, scope, atom, [(b, Fraction(k)) for b, k in powers])


def _split_log(scope: Scope, atom: Term, powers: _Multiples) -> Fact:
    whole, total = ONE, ZERO
    given: list[Fact] = []
    for base, exponent in powers:
        values = {X: base, Y: number(exponent), B: whole, C: total}
        fact = scope.apply(exp_log.log_one_more_factor(), values, *given)
        given = [restated(part, fact) for part in conjuncts(fact.formula)]
        whole, total = (
            mul(power(base, exponent), whole),
            add(mul(number(exponent), log(base)), total),
        )
    law = algebraic(eq(log(A), C), eq(A, B), eq(log(B), C))
    same = equal(scope, atom.args[0], whole)
    return scope.apply(law, {A: atom.args[0], B: whole, C: total}, same, *given)


def _exps(scope: Scope, found: Sequence[Term]) -> Proposals:
    """Logarithms come out of exponents; then all exponents are multiples of a few."""
    exps, settled = [atom for atom in found if atom.op == "exp"], True
    for atom in exps:
        inside = expanded(atom.args[0])
        logs = [
            (log_, inside[((log_, 1),)])
            for log_ in atoms(atom.args[0])
            if log_.op == "log" and _is_modest(inside.get(((log_, 1),)))
        ]
        if logs:
            settled = False
            rest = normal(add(atom.args[0], *(mul(number(-c), log_) for log_, c in logs)))
            yield atom, partial(_split_exp, scope, [(rest, Fraction(1)), *logs])
    if settled:
        for atom, multiples in _over_basis(exps):
            if multiples != [(atom.args[0], Fraction(1))]:
                yield atom, partial(_split_exp, scope, multiples)


def _is_modest(c: Fraction | None) -> bool:
    return c is not None and max(abs(c.numerator), c.denominator) <= MAX_DEGREE


def _over_basis(exps: list[Term]) -> list[tuple[Term, _Multiples]]:
    """Each exponent as a sum of whole multiples of independent ones."""
    basis: list[Term] = []
    rows: list[tuple[poly.Polynomial, dict[Term, Fraction]]] = []
    coordinates: dict[Term, dict[Term, Fraction]] = {}
    for atom in sorted(exps, key=lambda each: (len(expanded(each.args[0])), size(each))):
        left, taken = expanded(atom.args[0]), dict[Term, Fraction]()
        for row, meaning in rows:
            factor = left.get(max(row), 0) / poly.leading(row)
            left = poly.total([left, poly.scaled(row, -factor)])
            for element, share in meaning.items():
                taken[element] = taken.get(element, 0) + factor * share
        if left:
            basis.append(atom.args[0])
            rows.append((left, {atom.args[0]: Fraction(1), **{e: -c for e, c in taken.items()}}))
            coordinates[atom] = {atom.args[0]: Fraction(1)}
        elif all(map(_is_modest, taken.values())):
            coordinates[atom] = {element: c for element, c in taken.items() if c}
    units = {
        e: math.lcm(*(c[e].denominator for c in coordinates.values() if e in c)) for e in basis
    }
    if max(units.values(), default=0) > MAX_DEGREE:
        return []
    return [
        (
            atom,
            [(normal(mul(number(Fraction(1, units[e])), e)), c * units[e]) for e, c in row.items()],
        )
        for atom, row in coordinates.items()
    ]


def _split_exp(scope: Scope, multiples: _Multiples) -> Fact:
    exponent, whole = ZERO, ONE
    fact = restated(eq(exp(ZERO), ONE))
    for element, count in multiples:
        if element.op == "log":
            base = element.args[0]
            given = [scope.apply(rules.textbook("exp-of-log"), {X: base})]
        else:
            base, given = exp(element), []
        values = {A: exponent, B: whole, C: element, X: base, Y: number(count)}
        fact = scope.apply(exp_log.exp_one_more_factor(), values, fact, *given)
        exponent, whole = add(exponent, mul(number(count), element)), mul(whole, power(base, count))
    return fact
