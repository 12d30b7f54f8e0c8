"""Facts at the typical outcome whose means are the classical inequalities."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import (
    ONE,
    add,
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
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws import moment_laws, vector_laws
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
from certiform.verify.prover.numbers.atoms import has_op, root_degree
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, step_of, visible
from certiform.verify.review.derivation.means.events import is_indicator
from certiform.verify.review.derivation.typical import later

MAX_SUMMANDS = 4
"""The square of a longer sum has too many pairs to compare."""


def signs(scope: Scope, atom: Term) -> Iterator[Fact]:
    """The squares, norms and indicators under a mean are not negative."""
    for term in _under(atom):
        if base := _squared(term):
            yield later(scope, ge(term), partial(square_sign, base))
        elif term.op == "abs" or root_degree(term):
            yield later(scope, ge(term), partial(rules.arithmetic, ge(term)))
        elif is_indicator(term):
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
