"""Bounds on a norm that leave no root: from above term by term, and from below by a direction."""

from collections.abc import Callable, Iterator
from functools import partial

from certiform.verify.kernel.building import ZERO, add, ge, le, mul, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine.goals import CLOSING, Goal, Move
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.engine.universals import applied, named_values
from certiform.verify.prover.laws.deriving import (
    A,
    B,
    C,
    J,
    M,
    X,
    algebraic,
    at,
)
from certiform.verify.prover.laws.vector_laws import (
    U,
    W,
    below_norm,
    norm2,
    scaled_norm,
    summand,
    triangle_over_a_range,
)
from certiform.verify.prover.numbers.atoms import (
    coefficients,
    has_matrices,
    has_op,
    relation,
    replaced,
    sqrt,
)
from certiform.verify.prover.numbers.rational_functions import roots
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.tactics.sequences.alignment import aligned
from certiform.verify.prover.tactics.sequences.telescoping import less_a_multiple


def triangle(goal: Goal) -> Iterator[Move]:
    """The triangle inequality, for the norm of a sum over a range.

    Before: norm(Sum(g(t), (t, 1, n))) <= n*G
    After: Sum(norm(g(t)), (t, 1, n)) <= n*G
    """
    for length in _norms(goal, -1):
        vector = length.args[0].args[0]
        totals = [each for each in vector.subterms() if each.op == "matrix_sum"]
        for total in (each for each in totals if len(summands(vector)) == 1):
            yield Move("the triangle inequality", partial(_by_terms, goal, length, total), CLOSING)


def _by_terms(goal: Goal, length: Term, total: Term) -> Fact:
    index, first, last, body = total.args
    law = at(triangle_over_a_range(), {summand(index): body, M: first, J: last})
    bound = applied(goal.scope, law, {})
    [factor] = summands(length.args[0].args[0]).values()
    values = {U: total, X: factor, A: bound.formula.args[1]}
    return _with_bound(goal, length, le, goal.scope.apply(at(scaled_norm(), values), {}, bound))


def one_more_length(goal: Goal) -> Iterator[Move]:
    """In an induction on a sum of norms, the hypothesis is subtracted, and the sum with it.

    Before: norm(x(m + 1)) <= Sum(norm(g(t)), (t, 0, m)), given the same one step earlier
    After: norm(x(m + 1)) <= norm(x(m)) + norm(g(m))
    """
    scope = goal.scope
    if scope.counters and has_op(goal.f, "sum") and any(_norms(goal, -1)):
        for fact in (each for each in scope.facts if has_op(each.formula, "sum")):
            equations = aligned(scope, [goal.formula, fact.formula])
            rest = partial(less_a_multiple, fact)
            yield Move("", partial(scope.by_rewriting, goal.formula, equations, rest), CLOSING)


def direction(goal: Goal) -> Iterator[Move]:
    """Cauchy and Schwarz's inequality, with a vector whose length is bounded.

    Before: norm(w(n)) >= n*gamma, given norm(u) = 1
    After: dot(u, w(n)) >= n*gamma
    """
    for length in _norms(goal, 1):
        vector = length.args[0].args[0]
        for u, most in _bounded_vectors(goal):
            if u.shape == vector.shape and u not in vector.subterms():
                line = f"Cauchy and Schwarz's inequality, with {text(u)}"
                yield Move(line, partial(_along, goal, length, u, most), CLOSING)


def _along(goal: Goal, length: Term, u: Term, most: Term) -> Fact:
    bound = goal.scope.apply(at(below_norm(), {U: u, W: length.args[0].args[0], X: most}), {})
    return _with_bound(goal, length, ge, bound)


def _bounded_vectors(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Each named vector of whose length a fact speaks, with the length at which that is tight."""
    for fact in goal.scope.facts:
        vectors = [each for each in named_values(fact.formula) if each.shape]
        if len(vectors) == 1 and (found := relation(fact.formula)):
            square = normal(norm2(*vectors))
            slack = replaced(found.f, {normal(sqrt(square)): C, square: mul(C, C)})
            found_at = () if has_matrices(slack) else roots(normal(slack), C)[:1]
            yield from ((vectors[0], root) for root in found_at if root != ZERO)


def _norms(goal: Goal, side: int) -> Iterator[Term]:
    """The norms, as written, in which the goal is linear with a slope of this sign."""
    squares = (each for each in goal.written.subterms() if each.op == "norm2")
    for length in (sqrt(each) for each in squares if goal.is_inequality):
        _, *slope = coefficients(goal.f, normal(length))
        is_linear = len(slope) == 1 and is_plain(*slope)
        if is_linear and shown(goal.scope, ge(mul(number(side), *slope))):
            yield length


def _with_bound(goal: Goal, length: Term, side: Callable[..., Term], bound: Fact) -> Fact:
    """The goal, from the same with a bound in the place of a norm: the norm is on that `side`."""
    (rest, slope), value = coefficients(goal.f, normal(length)), bound.formula.args[1]
    weaker = goal.scope.prove(goal.like(add(rest, mul(slope, value))))
    law = algebraic(goal.like(add(A, mul(B, X))), goal.like(add(A, mul(B, C))), side(B), side(X, C))
    return restated(
        goal.formula, goal.scope.apply(law, {A: rest, B: slope, X: length, C: value}, weaker, bound)
    )
