"""What the kernel's rules ask for. Tactics call these too, to learn what they must prove."""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from flint import ctx

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    between,
    conjuncts,
    eq,
    ge,
    implies,
    lt,
    number,
    variable,
)
from certiform.verify.kernel.calculus import continuous, differentiate, has_derivative, smooth
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator, Truth, decide
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.kinds import memberships, positive_sizes
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import UndefinedError, UnknownError
from certiform.verify.kernel.points import INDEX, Listed, Point
from certiform.verify.kernel.smtlib import Query
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import MalformedError, Term

MAX_QUERIES = 2_000
"""So many are remembered, with their answers: related proofs repeat many steps."""


def arithmetic_query(
    goal: Term, premises: Iterable[Term], rewrites: Iterable[Term] = ()
) -> Query | None:
    """What a solver must find impossible; None if each part of the goal is a premise or trivial."""
    return _arithmetic_query(goal, tuple(premises), tuple(rewrites))


@lru_cache(maxsize=MAX_QUERIES)
def _arithmetic_query(
    goal: Term, premises: tuple[Term, ...], rewrites: tuple[Term, ...]
) -> Query | None:
    if goal.sort != "boolean":
        raise MalformedError("a goal must be a formula")
    if {part for premise in premises for part in conjuncts(premise)}.issuperset(conjuncts(goal)):
        return None
    if (needed := normal(goal, rewrites)) == TRUE:
        return None
    known = conjuncts(all_of(*(normal(premise, rewrites) for premise in premises)))
    missing = [part for part in conjuncts(needed) if part not in known]
    return Query([*known, Term("not", all_of(*missing))], rewrites) if missing else None


def satisfiability_query(statement: Statement) -> Query:
    """What a solver must find possible, where no point shows that the hypotheses can hold."""
    return Query([*statement.conditions, *positive_sizes(statement)])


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
        _require_value(statement, point, x)
        values[x] = given if isinstance(given, Term) else number(given)
    return substitute(formula, values)


def unsettled(statement: Statement, point: Point, refuting: bool) -> Term:
    """What evaluation leaves open of the hypotheses and, if `refuting`, of the claim's failure."""
    holds, recurrences = statement.domain.holds, statement.recurrences
    left = [holds(h) for h in statement.hypotheses if decide(h, point, recurrences) != Truth.TRUE]
    if refuting and any(map(statement.mentions_sequences, left)):
        # `holds` takes the steps for defined, which only a proof of the goal has shown.
        left += [recurrence.defined(statement.domain) for recurrence in recurrences]
    failing = Truth.FALSE, Truth.UNDEFINED
    if refuting and decide(statement.conclusion, point, recurrences) not in failing:
        if any(map(has_derivative, (statement.conclusion, *statement.equations))):
            raise MalformedError("a derivative at a point must be evaluated")
        left.append(Term("not", holds(statement.conclusion)))
    return all_of(*left)


def definitions(statement: Statement, point: Point) -> list[Term]:
    """Equations that hold at a point by its making, though evaluation may not confirm them.

    They are the recurrences, each name that is given a term or a formula, and how each listed
    sequence goes on.
    """
    equations = list(statement.equations)
    for name, head in statement.heads.items():
        given = point.get(name)
        if isinstance(given, Formula) and head.op == "map" and not head.args[1:]:
            _require_value(statement, point, Term("value", head, Term("zeros", *head.point_shape)))
            equations += given.definitions(head, memberships(statement))
        if head.op == "map" and len(head.indices) == 1:
            equations.append(_family_goes_on(head, given))
        if head.symbol in statement.domain.starts or head.sort in ("map", "norm"):
            continue
        if isinstance(given, Term) and not head.indices:
            _require_value(statement, point, head)  # So no name is defined by itself.
            equations.append(eq(head, given))
        elif isinstance(given, Listed) and len(head.indices) == 1:
            end = number(given.start + len(given.values))
            rest = head.with_args(*head.sizes, end)
            sizes = all_of(*map(eq, head.sizes)).free
            if isinstance(given.rest, Term) and given.rest.free - sizes <= INDEX.free:
                if INDEX.free <= sizes:
                    raise MalformedError(f"a size of {name} has the name of its index")
                rest = given.rest
            elif isinstance(given.rest, Term):
                raise MalformedError(f"{name} must go on as one value, or a formula of its index")
            else:
                _require_value(statement, point, rest)
            t = fresh(INDEX, sizes)
            beyond = any_of(lt(t, number(given.start)), ge(t, end))
            goes_on = implies(beyond, eq(head.with_args(*head.sizes, t), rest))
            equations.append(Term("forall", t, goes_on))
    return equations


def _family_goes_on(head: Term, given: object) -> Term:
    """Each member that is not listed is the first such function after the list."""
    start, count = (given.start, len(given.values)) if isinstance(given, Listed) else (0, 0)
    t, u = fresh(INDEX, head.free), Term("matrix", *head.point_shape, value="u")
    ends = [head.with_args(*head.sizes, at) for at in (t, number(start + count))]
    same = (eq(*(Term(op, each, u) for each in ends)) for op in ("value", "grad"))
    beyond = any_of(lt(t, number(start)), ge(t, number(start + count)))
    return Term("every", u, Term("forall", t, implies(beyond, all_of(*same))))


def _require_value(statement: Statement, point: Point, term: Term) -> None:
    try:
        with ctx.workprec(PRECISIONS[-1]):
            Evaluator(point, statement.recurrences).value(term)
    except (UndefinedError, UnknownError) as error:
        raise MalformedError(f"the point gives {term.value} no value") from error
