"""Squares the comparisons that hold norms, so that they are linear in inner products."""

from collections.abc import Callable, Iterator

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ZERO, all_of, eq, ge, gt, le, mul, neg, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import pieces
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import X, Y, algebraic, at
from certiform.verify.prover.laws.vector_laws import vanishes
from certiform.verify.prover.numbers.atoms import (
    atoms,
    by_size,
    coefficients,
    has_matrices,
    has_op,
    relation,
    root_degree,
    sqrt,
)
from certiform.verify.prover.numbers.indices import indexed, range_in
from certiform.verify.prover.squares.gram_proof import nonnegative
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.tactics.vectors.relevance import with_instances

Nonnegative = Callable[[Scope, Term], Fact]


def norms(term: Term) -> list[Term]:
    """The square roots that have vectors, the largest first."""
    found = (atom for atom in atoms(term) if root_degree(atom) == 2 and has_matrices(atom))
    return sorted(found, key=by_size, reverse=True)


def readied(scope: Scope, *terms: Term) -> Scope:
    """With the instances that bear on some terms, and with its bounds on norms squared."""
    scope = _with_squares(with_instances(scope.knowing(*_signs_of_bounds(scope)), *terms))
    differing = (
        f for f in scope.facts if f.formula.op == "not" and f.formula.args[0].op == "matrix_eq"
    )
    scope = scope.knowing(*map(_is_long, differing))
    parts = {part for term in (*map(normal, terms), *scope.known) for part in term.subterms()}
    for atom in sorted(part for part in parts if root_degree(part) == 2 and has_matrices(part)):
        if long := scope.known.get(normal(gt(atom.args[0]))):
            scope = scope.knowing(restated(gt(atom), long))
    return scope


def _signs_of_bounds(scope: Scope) -> Iterator[Fact]:
    """What bounds the norm of every member of a sequence is not negative."""
    for fact in scope.universals:
        first = range_in(fact.formula).first or ZERO
        has_norm = has_matrices(fact.formula) and has_op(fact.formula, "pow")
        for piece in pieces(scope, memoised.specialise(fact, first)) if has_norm else ():
            if piece.formula.op in ("le", "lt"):
                length, limit = piece.formula.args
                if root_degree(length) == 2 and not (has_matrices(limit) or indexed(limit)):
                    law = algebraic(ge(Y), le(sqrt(X), Y))
                    yield at(law, {X: length.args[0], Y: limit}, piece)


def _is_long(differs: Fact) -> Fact:
    """From u ≠ 0: ‖u‖² > 0."""
    vector = differs.formula.args[0].args[0]
    square = Term("norm2", vector)
    short = memoised.discharge(le(square), vanishes(vector, memoised.assume(le(square))))
    return restated(gt(square), differs, short)


def _with_squares(scope: Scope) -> Scope:
    """With each bound on a norm squared."""
    squared = scope
    for fact in scope.facts:
        if (found := relation(fact.formula)) and found.op != "ne" and norms(found.f):
            term, equations = _lowered(scope, found.f)
            new = rules.arithmetic(Term(found.op, term, ZERO), [fact], equations, 0)
            squared = squared.forgetting([fact]).knowing(*_squared(scope, new))
    return squared


def by_squaring(scope: Scope, term: Term, prove: Nonnegative) -> Fact:
    """term ≥ 0, with the largest norm that is subtracted moved to the other side and squared."""
    if not norms(term):
        return prove(scope, term)
    lower, equations = _lowered(scope, term)
    if is_plain(lower) and (fact := shown(scope, ge(lower))):
        return rules.arithmetic(ge(term), [fact], equations, 0)
    for atom in norms(lower):
        large, slope = coefficients(lower, atom)
        if is_plain(lower) and shown(scope, ge(neg(slope))):
            small = mul(neg(slope), atom)
            gap = sub(power(large, 2), power(small, 2))
            simpler, more = _lowered(scope, gap)
            positive = shown(scope, ge(large)) or nonnegative(scope, large)
            squares = rules.arithmetic(ge(gap), [prove(scope, simpler)], more, 0)
            law = algebraic(ge(sub(X, Y)), ge(X), ge(sub(power(X, 2), power(Y, 2))))
            fact = at(law, {X: large, Y: small}, positive, squares)
            break
    else:
        fact = prove(scope, lower)
    return rules.arithmetic(ge(term), [fact], equations, 0)


def _lowered(scope: Scope, term: Term) -> tuple[Term, list[Fact]]:
    """The term with no norm squared, and the equations that rewrite it so."""
    equations = []
    for atom in norms(term):
        if coefficients(term, atom)[2:]:
            inside = atom.args[0]
            if known := scope.known.get(normal(ge(inside))):
                positive = restated(ge(inside), known)
            else:
                positive = nonnegative(scope.blank(), inside)
            equations.append(restated(eq(power(atom, 2), inside), inference.root(atom, positive)))
    return normal(term, tuple(each.formula for each in equations)), equations


def _squared(scope: Scope, fact: Fact) -> list[Fact]:
    """Facts that say as much, with fewer norms if one side is sure not to be negative."""
    op, term = fact.formula.op, fact.formula.args[0]
    for atom in norms(term):
        rest, slope = coefficients(term, atom)
        own = mul(slope, atom)
        if not is_plain(term):
            break
        for large, small in (rest, neg(own)), (own, neg(rest)):
            if positive := shown(scope.forgetting([fact]), ge(small)):
                gap = sub(power(X, 2), power(Y, 2))
                both = all_of(Term(op, gap, ZERO), Term(op if op != "eq" else "ge", X, ZERO))
                law = algebraic(both, Term(op, sub(X, Y), ZERO), ge(Y))
                given = restated(Term(op, sub(large, small), ZERO), fact)
                found = at(law, {X: large, Y: small}, given, positive)
                squares, sign = found.formula.args
                simpler, equations = _lowered(scope, squares.args[0])
                new = rules.arithmetic(Term(op, simpler, ZERO), [found], equations, 0)
                if norms(simpler):
                    return [fact]
                return [new] if norms(large) else [new, restated(sign, found)]
    return [fact]
