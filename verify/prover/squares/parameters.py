"""The numbers that multiply inner products: what is known of them, and identities between them."""

import math
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq_mpoly

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import FALSE, eq, ge, mul, ne, neg, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError, TimedOutError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import inference
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    all_atoms,
    atoms,
    by_size,
    has_matrices,
    is_inverse,
    linked,
    opaque_atoms,
    relation,
    root_degree,
)
from certiform.verify.prover.numbers.function_field import Field, Quotient, Ring, evaluated

SOLVER_SECONDS = 0.5
SIGN_SHARE = 0.3


def is_unknown(atom: Term) -> bool:
    """Whether an atom is an inner product, a function's value or the like, and no parameter."""
    return has_matrices(atom) and atom.op != "pow"


@lru_cache(maxsize=20_000)
def is_plain(term: Term) -> bool:
    """Whether a number or a formula is about parameters alone."""
    if term.op in ("and", "or", "not"):
        return all(map(is_plain, term.args))
    if term.sort == "boolean":
        return term.op in ("le", "lt", "eq") and is_plain(sub(*term.args))
    return not any(map(is_unknown, atoms(term)))


def parameters_of(term: Term) -> set[Term]:
    """The parameters of a number or a formula, and those inside them."""
    if term.sort == "boolean":
        return set[Term]().union(*map(parameters_of, term.args))
    found = {atom for atom in atoms(term) if not is_unknown(atom)}
    inside = (parameters_of(arg) for atom in found if has_matrices(atom) for arg in atom.args)
    return found.union(*inside, *(all_atoms(atom) for atom in found if not has_matrices(atom)))


def shown(scope: Scope, formula: Term) -> Fact | None:
    """A formula about parameters, from the facts about them alone."""
    formula, wanted = normal(formula), formula
    if fact := scope.known.get(formula) or scope.recall(formula):
        return restated(wanted, fact)
    related = tuple(_linked(scope, parameters_of(formula))[0])
    if formula == FALSE:
        related = tuple(each for each in scope.facts if is_plain(each.formula))
    own = set(opaque_atoms(formula))
    close = tuple(each for each in related if own.issuperset(opaque_atoms(each.formula)))
    is_hard = bool(own)
    for premises in dict.fromkeys([close, related]):
        seconds = min(SOLVER_SECONDS * (1 + scope.state.effort), scope.state.seconds_left())
        key = "sign", formula, premises
        if scope.state.solver_answers.get(key, 0) < seconds:
            try:
                fact = memoised.algebraically(formula, premises, (), seconds)
                return restated(wanted, scope.remember(formula, fact))
            except RefusedError as error:
                is_slow = isinstance(error, TimedOutError)
                scope.state.solver_answers[key] = seconds if is_slow else math.inf
                is_hard = is_hard or is_slow
    if is_hard and not has_matrices(formula):
        numbers = tuple(each for each in close if not has_matrices(each.formula))
        with suppress(*FAILURES), scope.state.within(SIGN_SHARE):
            return replace(scope, stated=numbers).prove(wanted)
    return None


class _Rule(NamedTuple):
    """A polynomial that is 0, and rids others of an atom or of its square."""

    fact: Fact
    atom: Term
    degree: int
    lead: Fact
    """The coefficient of the atom's highest power is not 0."""


class Parameters:
    """Solves the equations between some atoms, so that the rest are free or roots of quadratics."""

    def __init__(self, scope: Scope, wanted: Iterable[Term]) -> None:
        self.scope = scope
        self.facts, found = _linked(scope, set(wanted))
        self.field = Field(sorted(found, key=by_size))
        self._rules: list[_Rule] = []
        waiting = self._solve_linear(list(self._equations()))
        self._solve_quadratic(waiting)
        self.values = [self.field.letter(atom) for atom in self.field.atoms]
        """Each atom, in terms of those that are free or roots."""
        self._monomials: dict[poly.Monomial, Quotient] = {}
        for rule in reversed(self._rules):
            *lower, lead = map(self._quotient, self._coefficients(rule.fact, rule.atom))
            solved = [-each / lead for each in lower]
            if rule.degree == 2:
                self.field.adjoin(rule.atom, *reversed(solved))
            else:
                [self.values[self.field.place[rule.atom]]] = solved
        bound = {rule.atom for rule in self._rules}
        self.free = [atom for atom in self.field.atoms if atom not in bound]

    def value(self, expansion: poly.Polynomial) -> Quotient:
        total = self.field.zero
        for monomial, coefficient in expansion.items():
            if monomial not in self._monomials:
                part = self.field.one
                for atom, power in monomial:
                    if atom not in self.field.place:
                        raise RefusedError("a coefficient is not a parameter")
                    part *= self.values[self.field.place[atom]] ** power
                self._monomials[monomial] = part
            total += self._monomials[monomial] * self.field.number(coefficient)
        return total

    def vanishing(self, term: Term) -> Fact:
        """term = 0, where the equations between the parameters make it so."""
        if not expanded(term):
            return restated(eq(term))
        leads, parts, rest = self._divided(term)
        if expanded(rest):
            raise RefusedError("an identity does not hold")
        for lead in leads:
            term = mul(lead.formula.args[0], term)
        fact = inference.summed(term, [inference.multiple(*part) for part in parts])
        for lead in reversed(leads):
            fact = inference.cancelled(lead, fact)
        return fact

    def _quotient(self, polynomial: fmpq_mpoly) -> Quotient:
        def constant(value: object) -> Quotient:
            return self.field.quotient(self.field.unit * value)

        result: Quotient = evaluated(polynomial, self.values, constant)
        return result

    def _equations(self) -> Iterable[Fact]:
        """What inverses and square roots mean, inner ones first, and the equations given."""
        plain = [atom for atom in self.field.atoms if atom.op == "pow" and is_plain(atom.args[0])]
        for atom in plain:
            if is_inverse(atom) and (nonzero := shown(self.scope, ne(atom.args[0]))):
                yield inference.inverse(atom, nonzero)
        for fact in self.facts:
            if (found := relation(fact.formula)) and found.op == "eq":
                yield restated(found.formula, fact)
        for atom in plain:
            if root_degree(atom) == 2 and (positive := shown(self.scope, ge(atom.args[0]))):
                yield inference.root(atom, positive)

    def _solve_linear(self, equations: list[Fact]) -> list[Fact]:
        """Returns the equations that are linear in no atom."""
        waiting: list[Fact] = []
        while equations:
            fact = self._simplified(equations.pop(0))
            if rule := self._rule(fact, 1):
                self._rules.append(rule)
                equations, waiting = equations + waiting, []
            elif atoms(fact.formula.args[0]):
                waiting.append(fact)
        return waiting

    def _solve_quadratic(self, equations: list[Fact]) -> None:
        linear, earlier = len(self._rules), set[Term]()
        for fact in map(self._simplified, equations):
            if rule := self._rule(fact, 2, earlier):
                self._rules.insert(linear, rule)
                earlier.update(atoms(fact.formula.args[0]))

    def _simplified(self, equation: Fact) -> Fact:
        """With the rules applied, and only the factor that is 0."""
        leads, parts, rest = self._divided(equation.formula.args[0])
        if parts:
            scaled = inference.multiple(mul(*(lead.formula.args[0] for lead in leads)), equation)
            taken = (inference.multiple(neg(factor), fact) for factor, fact in parts)
            equation = inference.summed(rest, [scaled, *taken])
        _, factors = self.field.polynomial(expanded(rest)).factor()
        if sum(power for _, power in factors) > 1:
            scope = self.scope.knowing(equation)
            for base, _ in sorted(factors, key=lambda pair: -len(pair[0])):
                if fact := shown(scope, eq(self.field.term(base))):
                    return fact
        return equation

    def _coefficients(self, equation: Fact, atom: Term) -> list[fmpq_mpoly]:
        polynomial = self.field.polynomial(expanded(equation.formula.args[0]))
        return self.field.coefficients(polynomial, atom)

    def _rule(self, equation: Fact, degree: int, barred: Container[Term] = ()) -> _Rule | None:
        """An inverse or a piecewise atom goes first, and then one with a simple coefficient."""
        choices = []
        for atom in reversed(atoms(equation.formula.args[0])):
            *lower, lead = self._coefficients(equation, atom)
            if len(lower) == degree and atom not in barred:
                early = (
                    root_degree(atom) if degree == 2 else is_inverse(atom) or atom.op in PIECEWISE
                )
                late = atom.op == "variable", atom.sort == "integer"
                choices.append(((not early, len(lead), lead.total_degree(), late), atom, lead))
        for _, atom, lead in sorted(choices, key=lambda choice: choice[0]):
            if nonzero := shown(self.scope, ne(self.field.term(lead))):
                return _Rule(equation, atom, degree, nonzero)
        return None

    def _divided(self, term: Term) -> tuple[list[Fact], list[tuple[Term, Fact]], Term]:
        """The term times some leads is a sum of multiples of the rules, and a rest."""
        ring = Ring([*(rule.atom for rule in self._rules), *self.field.atoms, *atoms(term)])
        rest = ring.polynomial(expanded(term))
        leads: list[Fact] = []
        factors: dict[Fact, fmpq_mpoly] = {}
        for rule in self._rules:
            divisor = ring.polynomial(expanded(rule.fact.formula.args[0]))
            lead = ring.polynomial(expanded(rule.lead.formula.args[0]))
            at = ring.place[rule.atom]
            if rest.degrees()[at] < rule.degree:
                continue
            while (division := divmod(rest, divisor))[1].degrees()[at] >= rule.degree:
                self.scope.state.seconds_left()
                leads.append(rule.lead)
                rest, factors = rest * lead, {f: each * lead for f, each in factors.items()}
            factors[rule.fact], rest = division
        return leads, [(ring.term(each), fact) for fact, each in factors.items()], ring.term(rest)


def _linked(scope: Scope, found: set[Term]) -> tuple[Sequence[Fact], set[Term]]:
    """The facts that a chain of shared parameters links to some, and all their parameters."""
    plain = {f: parameters_of(f.formula) for f in scope.facts if is_plain(f.formula)}
    near = linked(found, list(plain), lambda fact: (a for a in plain[fact] if a.free))
    return near, found.union(*(plain[fact] for fact in near))
