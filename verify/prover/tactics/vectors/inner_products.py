"""The way in: any comparison, equation or membership that has vectors."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np

from certiform.verify.kernel.building import FALSE, MINUS_ONE, ONE, TRUE, eq, gt, neg
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import LimitError
from certiform.verify.prover.laws.vector_laws import vanishes
from certiform.verify.prover.numbers.atoms import (
    PIECEWISE,
    atoms,
    has_matrices,
    has_vectors,
    opposite,
    relation,
    root_degree,
)
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.gram_proof import nonnegative
from certiform.verify.prover.squares.interpolation import Member, congruent, memberships
from certiform.verify.prover.squares.parameters import is_unknown
from certiform.verify.prover.tactics.vectors.gram_entries import by_entries
from certiform.verify.prover.tactics.vectors.norms import by_squaring, norms, readied
from certiform.verify.prover.tactics.vectors.runs import over_a_run

MAX_STRICT = 6


def sum_of_squares(goal: Goal) -> Iterator[Move]:
    """Performance estimation: a semidefinite program finds multipliers for the known inequalities.

    Before: f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))^2/(2*L), given smooth(f, L)
    After: the goal is a weighted sum of the class's inequalities, plus squares
    """
    if goal.is_comparison:
        own = set(atoms(goal.f))
        linked = (found.f for fact in goal.scope.facts if (found := relation(fact.formula)))
        if any(has_vectors(f) and own.intersection(atoms(f)) for f in (goal.f, *linked)):
            text = "sum of squares: the weighted inequalities add up to the goal"
            yield Move(text, partial(_noting_limits, goal), CLOSING)
    elif goal.f.op in ("matrix_eq", "inside", "has_prox") and has_vectors(goal.f):
        yield Move("", partial(_noting_limits, goal), CLOSING)


def _noting_limits(goal: Goal) -> Fact:
    try:
        return prove(goal.scope, goal.formula)
    except LimitError as error:
        goal.scope.state.limit = str(error)
        raise


def prove(scope: Scope, formula: Term) -> Fact:
    """A fact with exactly this formula. Raises `RefusedError`.

    The formula compares numbers that are linear in inner products, norms and functions' values;
    or it is an equation between vectors, `inside`, `has_prox` or the contradiction `FALSE`.
    Matrices of one shape count as vectors. Any other term with a matrix is an unknown number.
    """
    if not (is_linear := _is_linear(formula)):
        with suppress(RefusedError):
            return by_entries(scope, formula)
    try:
        with np.errstate(all="ignore"):
            return restated(formula, _proved(readied(scope, formula), formula))
    except RefusedError:
        equations = (each for each in scope.known if each.op == "matrix_eq")
        parts = (part for each in (normal(formula), *equations) for part in each.subterms())
        if not (is_linear and any(root_degree(x) == 2 and has_matrices(x) for x in parts)):
            raise
    return by_entries(scope, formula)


def _is_linear(formula: Term) -> bool:
    """Whether it has no product of inner products, and no norm inside another function."""
    found = relation(formula)
    monomials = expanded(found.f) if found else {}
    degrees = (sum(k for atom, k in each if is_unknown(atom)) for each in monomials)
    is_nested = any(
        atom.op in PIECEWISE and any(map(norms, atom.args[-1:]))
        for each in monomials
        for atom, _ in each
    )
    return max(degrees, default=0) <= 1 and not is_nested


def _proved(scope: Scope, formula: Term) -> Fact:
    if normal(formula) == TRUE:
        return restated(formula)
    if fact := scope.known.get(normal(formula)):
        return fact
    if formula.op == "and":
        return restated(formula, *(_proved(scope, part) for part in formula.args))
    if formula.op == "matrix_eq":
        difference = matrix_sub(*formula.args)
        return vanishes(difference, _weakly(scope, neg(Term("norm2", difference))))
    if formula.op in ("has_prox", "inside"):
        return _of_member(scope, formula)
    found = relation(formula)
    if found is None or found.op in ("gt", "ne"):
        return _by_denial(scope, formula)
    sides = (found.f, neg(found.f)) if found.op == "eq" else (found.f,)
    return restated(formula, *(_weakly(scope, side) for side in sides))


def _weakly(scope: Scope, term: Term) -> Fact:
    return by_squaring(scope, normal(term), _at_once_or_by_steps)


def _at_once_or_by_steps(scope: Scope, term: Term) -> Fact:
    try:
        return nonnegative(scope, term)
    except RefusedError:
        if not any(each.symbol and each.indices for each in term.subterms()):
            raise
    return over_a_run(scope, term)


def _by_denial(scope: Scope, formula: Term) -> Fact:
    """The denial contradicts a strict inequality that is known, or else 1 > 0."""
    denial = opposite(formula)
    inner = readied(scope.assuming(denial, told=formula != FALSE))
    strict = [f for f in inner.facts if (found := relation(f.formula)) and found.op == "gt"]
    strict = [fact for fact in strict if has_matrices(fact.formula)][:MAX_STRICT]
    for fact in restated(gt(ONE)), *strict:
        found = relation(fact.formula)
        with suppress(RefusedError):
            absurd = restated(FALSE, fact, _weakly(inner, neg(found.f) if found else MINUS_ONE))
            return restated(formula, memoised.discharge(denial, absurd))
    raise RefusedError("no combination of the inequalities gives it")


def _of_member(scope: Scope, formula: Term) -> Fact:
    known = [normal(formula), *scope.known]
    for member in (Member(fact, known) for fact in memberships(scope)):
        if member.map != formula.args[0]:
            continue
        if formula.op == "has_prox":
            origin = Term("zeros", *member.map.point_shape)
            prox = Term("prox", *formula.args, origin)
            return restated(formula, *member.at_prox(scope, prox, origin)[:1])
        inside = [
            f for f in scope.facts if f.formula.op == "inside" and f.formula.args[0] == member.map
        ]
        own = Term("proj", *formula.args)
        for fact in *map(member.lands_inside, [*member.landings, own]), *inside:
            with suppress(RefusedError):
                same = prove(scope, eq(fact.formula.args[1], formula.args[1]))
                return memoised.detach(congruent(fact.formula, same), fact)
    raise RefusedError("its class does not give it")
