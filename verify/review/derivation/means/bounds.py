"""Facts at the typical outcome whose means are the classical inequalities."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    between,
    conjuncts,
    div,
    ge,
    le,
    mul,
    power,
    sub,
)
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.probability import U, V, X, Y
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import event_laws, moment_laws, vector_laws
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.laws.expectation_laws import (
    average,
    granted,
    minus,
    plus,
    square,
    square_sign,
)
from certiform.verify.prover.laws.moment_laws import TWO
from certiform.verify.prover.numbers.atoms import has_op, opposite, root_degree
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation import scopes
from certiform.verify.review.derivation.means.typical import closed, later

MAX_SUMMANDS = 4
"""The square of a longer sum has too many pairs to compare."""


def signs(scope: Scope, atom: Term) -> Iterator[Fact]:
    """The squares, norms and indicators under a mean are not negative."""
    for term in _under(atom):
        if base := _squared(term):
            yield later(scope, ge(term), partial(square_sign, base))
        elif term.op == "abs" or root_degree(term):
            yield later(scope, ge(term), partial(rules.arithmetic, ge(term)))
        elif _is_indicator(term):
            yield from (
                later(scope, x, partial(rules.arithmetic, x)) for x in (ge(term), le(term, ONE))
            )


def classical(scope: Scope, atom: Term) -> Iterator[Fact]:
    """Young's inequality for the pairs under a mean, and the tangents that give Jensen's."""
    step = step_of(atom)
    for term in _under(atom):
        bases: list[Term] = []
        if base := _squared(term):
            bases.append(minus(base, average(base, step)))
            if base.op in ("add", "matrix_add") and len(base.args) <= MAX_SUMMANDS:
                bases += (minus(*pair) for pair in combinations(base.args, 2))
        elif term.op == "dot":
            bases += minus(*term.args), plus(*term.args)
        yield from (later(scope, ge(square(x)), partial(square_sign, x)) for x in bases)
    yield from _tangents(scope, body_of(atom.args[0]), atom)


def cauchy_schwarz(scope: Scope, goal: Term) -> Iterator[Fact]:
    """For the mean of each product of two, if the goal is not linear in its means."""
    if not any(x.op in ("pow", "norm2") and has_op(x, "mean") for x in visible(goal)):
        return
    for body in (body_of(x.args[0]) for x in sorted(visible(goal)) if x.op == "mean"):
        if body.op in ("dot", "mul") and len(body.args) == 2:
            is_dot = body.op == "dot"
            heads = (U, V) if is_dot else (X, Y)
            law = at(moment_laws.cauchy_schwarz(is_dot), dict(zip(heads, body.args, strict=True)))
            yield granted(law, *map(scope.prove, conjuncts(law.formula.args[0])))


def unions(scope: Scope, goal: Term) -> Iterator[Fact]:
    """The union bound, between each probability and each sum of probabilities in the goal."""
    terms = sorted(visible(goal))
    for total in (apart(x, scope.symbols) for x in terms if x.op == "sum" and _event(x.args[3])):
        for chance in filter(_event, terms):
            yield later(scope, le(chance, total), partial(_union, scope, chance, total))


def _event(term: Term) -> Term | None:
    """Of which it is the probability."""
    body = body_of(term.args[0]) if term.op == "mean" else term
    return body.args[0] if term.op == "mean" and _is_indicator(body) else None


def _is_indicator(term: Term) -> bool:
    return term.op == "ite" and term.args[1:] == (ONE, ZERO)


def _union(scope: Scope, chance: Term, total: Term) -> Fact:
    event, each = _event(chance), _event(total.args[3])
    assert event and each
    i, first, last, _ = total.args
    none, inside = event_laws.none_of(i, first, last, each), between(first, i, last)
    there = memoised.detach(memoised.specialise(memoised.assume(none), i), memoised.assume(inside))
    plain = scopes.generalised(i, inside, restated(opposite(each), there))
    fails = scope.allowing(none).knowing(plain).prove(opposite(event))
    cover = closed(scope, memoised.discharge(none, fails))
    return event_laws.union_over_a_range(event, i, first, last, each, cover)


def slopes(goal: Term) -> list[Term]:
    """A function's gradient at each mean where it is taken: the tangent there gives Jensen's."""
    values = (x for x in sorted(visible(goal)) if x.op == "value" and has_op(x, *MEANS))
    return [Term("grad", *each.args) for each in values]


def _under(atom: Term) -> list[Term]:
    return sorted(filter(is_random, visible(body_of(atom.args[0]))))


def _squared(term: Term) -> Term | None:
    return (
        term.args[0]
        if term.op == "norm2" or (term.args[1:] == (TWO,) and term.op == "pow")
        else None
    )


def _tangents(scope: Scope, body: Term, atom: Term) -> Iterator[Fact]:
    if body.op not in ("exp", "log", "abs") and root_degree(body) != 2:
        return
    inside = body.args[0]
    centre = average(inside, step_of(atom))
    there, change = body.with_args(centre, *body.args[1:]), sub(inside, centre)
    match body.op:
        case "exp":
            lines = [ge(body, mul(there, add(ONE, change)))]
        case "log":
            lines = [le(body, add(there, div(change, centre)))]
        case "abs":
            lines = [le(inside, body), ge(add(inside, body))]
        case _:
            lines = [le(mul(TWO, atom, body), add(inside, power(atom, 2)))]
    yield from (later(scope, line, partial(scope.prove, line)) for line in lines)
    if inside.op == "norm2":
        vector = inside.args[0]
        ends = {vector_laws.U: average(vector, step_of(atom)), vector_laws.W: vector}
        yield at(vector_laws.dot_below_norms(), ends)
