"""Gives each function of a statement its class, as a claims file would."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel import kinds
from certiform.verify.kernel.building import ONE, add, conjuncts, variable
from certiform.verify.kernel.classes import MAPS
from certiform.verify.kernel.outcomes import OUTCOME, known
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.processes import TIMED
from certiform.verify.language.printing.chance import is_random_name, written_indices
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.laws.smoothness import as_a_class

_MERGED = {"convex": "smooth_convex", "strongly_convex": "smooth_strongly_convex"}
_DIFFERENTIABLE = "smooth", "smooth_in", *_MERGED.values()
_WEAKEST = {"grad": "differentiable", "value": "any_function"}


def as_membership(formula: Term) -> Term:
    """A Lipschitz condition on a gradient as its class, and a class of some members as all's.

    What is said of h[j] for j = 1..m can be said of the others too, which no formula then has.
    """
    formula = as_a_class(formula) or formula
    index, body = formula.args if formula.op == "forall" else (None, formula)
    while body.op == "implies" and all(map(_goes_with_a_class, conjuncts(body.args[0]))):
        body = body.args[1]
    member = Term("forall", index, body) if index else body
    return member if kinds.membership(member) else formula


def completed(statement: Statement) -> Statement:
    """With what the kinds of its names say in the language: classes, sizes and what is known."""
    hypotheses = _merged([*statement.hypotheses, *_weakest(statement)])
    members = filter(None, map(kinds.membership, hypotheses))
    hypotheses += [x for each in members for x in kinds.parameter_conditions(each)]
    hypotheses += [*kinds.positive_sizes(statement), *_adapted(statement)]
    distinct = tuple(dict.fromkeys(hypotheses))
    return Statement(statement.id, distinct, statement.conclusion, statement.recurrences)


def _goes_with_a_class(condition: Term) -> bool:
    is_range = condition.op in ("le", "ge") and {x for _, x in condition.free} == {"integer"}
    is_positive = condition.op == "gt" and condition.args[1].op == "number"
    return (
        is_range
        or condition.op == "differentiable"
        or (is_positive and not condition.args[1].value)
    )


def _merged(hypotheses: Sequence[Term]) -> list[Term]:
    """Smooth and convex is one class, and a class leaves out those that it implies."""
    members = {x: y for x in hypotheses if (y := kinds.membership(x))}
    merged = [*hypotheses]
    for hypothesis, member in members.items():
        own = {x.op: x for x in members.values() if x.args[0].symbol == member.args[0].symbol}
        convexity = own.get("strongly_convex") or own.get("convex")
        is_implied = {
            "any_function": len(own) > 1,
            "differentiable": not own.keys().isdisjoint(_DIFFERENTIABLE),
            "convex": "smooth" in own or "strongly_convex" in own,
            "strongly_convex": "smooth" in own and member == convexity,
        }
        if is_implied.get(member.op):
            merged.remove(hypothesis)
        elif member.op == "smooth" and convexity:
            both = Term(_MERGED[convexity.op], member.args[0], *convexity.args[1:], member.args[1])
            is_family = hypothesis.op == "forall"
            merged[merged.index(hypothesis)] = (
                hypothesis.with_args(hypothesis.args[0], both) if is_family else both
            )
    return merged


def _weakest(statement: Statement) -> Iterator[Term]:
    """A function of which nothing is said is any function, with a gradient if one is taken."""
    told = {x.args[0].symbol for x in kinds.memberships(statement) if x.op in MAPS}
    for op, word in _WEAKEST.items():
        for function in (x.args[0] for x in statement.terms if x.op == op):
            if function.symbol not in told:
                told.add(function.symbol)
                j = fresh(variable("j", "integer"), function.free)
                member = function.with_args(*function.sizes, j) if function.indices else function
                yield (
                    Term("forall", j, Term(word, member)) if member.indices else Term(word, member)
                )


def _adapted(statement: Statement) -> Iterator[Term]:
    """In the language, what step t draws is known at t + 1."""
    if not any(each.op in TIMED for each in statement.terms):
        return
    said = {
        x
        for each in statement.hypotheses
        if each.op == "forall" and has_op(each, "known")
        if (body := each.args[1]).op == "known" and body.args[1] == add(each.args[0], ONE)
        for x in each.free
    }
    for head in statement.heads.values():
        if is_random_name(head) and len(written_indices(head)) == 1 and head.symbol not in said:
            t = fresh(variable("t", "integer"), Term("and", *statement.hypotheses).free)
            yield Term("forall", t, known(head.with_args(*head.sizes, OUTCOME, t), add(t, ONE)))
