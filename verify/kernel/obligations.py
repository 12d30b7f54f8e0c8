"""What the kernel's rules ask for. Tactics call these too, to learn what they must prove."""

from collections.abc import Iterable
from fractions import Fraction

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    conjuncts,
    implies,
    number,
    variable,
)
from certiform.verify.kernel.calculus import continuous, differentiate, has_derivative, smooth
from certiform.verify.kernel.evaluation import Evaluator, Point
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import UnknownError
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term


def arithmetic_query(
    goal: Term, premises: Iterable[Term], rewrites: Iterable[Term] = ()
) -> Query | None:
    """What a solver must find impossible; None if each part of the goal is a premise or trivial."""
    premises, rewrites = tuple(premises), tuple(rewrites)
    if goal.sort != "boolean":
        raise MalformedError("a goal must be a formula")
    if {part for premise in premises for part in conjuncts(premise)}.issuperset(conjuncts(goal)):
        return None
    known = conjuncts(all_of(*(normal(premise, rewrites) for premise in premises)))
    missing = [part for part in conjuncts(normal(goal, rewrites)) if part not in known]
    return Query([*known, Term("not", all_of(*missing))], rewrites) if missing else None


def induction_cases(claim: Term) -> tuple[Term, Term]:
    """The base and the step of "for all n, n >= start implies A(n)"."""
    if claim.op != "forall" or claim.args[1].op != "implies":
        raise MalformedError("induction needs a claim about all integers from some start")
    n, (begun, body) = claim.args[0], claim.args[1].args
    if begun.op != "ge" or begun.args[0] != n or n.free & begun.args[1].free:
        raise MalformedError("induction needs a range n >= start")
    step = Term("implies", all_of(begun, body), substitute(body, {n: add(n, ONE)}))
    return substitute(body, {n: begun.args[1]}), Term("forall", n, step)


def monotone_condition(f: Term, x: Term, low: Term, high: Term, strict: bool) -> Term:
    """f is continuous in x from `low` to `high`, and its derivative between is not negative."""
    rising = Term("gt" if strict else "ge", differentiate(f, x), ZERO)
    inside = all_of(Term("lt", low, x), Term("lt", x, high))
    return all_of(
        implies(between(low, x, high), continuous(f, x)),
        implies(inside, all_of(smooth(f, x), rising)),
    )


def at_point(statement: Statement, point: Point, refuting: bool) -> Term:
    """The hypotheses at a point of numbers and, if `refuting`, the failure of the conclusion."""
    failure = [Term("not", statement.domain.holds(statement.conclusion))] if refuting else []
    formula = all_of(*statement.conditions, *failure)
    if statement.mentions_sequences(formula) or (refuting and has_derivative(statement.conclusion)):
        raise MalformedError("a sequence or a derivative at a point must be evaluated")
    values = {}
    for name, sort in statement.symbols:
        given, x = point.get(name), variable(name, sort)
        if not isinstance(given, Term | Fraction | int):
            raise MalformedError(f"{name} needs a number")
        try:
            Evaluator(point).value(x)
        except UnknownError as error:
            raise MalformedError(f"{name} needs an exact number") from error
        values[x] = given if isinstance(given, Term) else number(given)
    return substitute(formula, values)
