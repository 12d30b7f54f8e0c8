"""Gives each function of a statement its class, as a claims file would."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel import kinds
from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    add,
    all_of,
    conjuncts,
    ge,
    gt,
    implies,
    number,
    variable,
)
from certiform.verify.kernel.classes import MAPS
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.outcomes import OUTCOME, is_random, known
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.processes import TIMED
from certiform.verify.language.printing.chance import is_random_name, written_indices
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.laws.smoothness import as_a_class
from certiform.verify.review.theorems.updates import is_an_end, least

_MERGED = {"convex": "smooth_convex", "strongly_convex": "smooth_strongly_convex"}
_DIFFERENTIABLE = "smooth", "smooth_in", *_MERGED.values()
_WEAKEST = {"grad": "differentiable", "value": "any_function"}


def as_membership(formula: Term, whole: Term = TRUE) -> Term:
    """A Lipschitz condition on a gradient as its class, and a class of some members as all's.

    What is said of h[j] for j = 1..m can be said of the others too, if the `whole` has none.
    """
    index, body = formula.args if formula.op == "forall" else (None, formula)
    if index and body.op == "implies" and {kind for _, kind in body.args[0].free} == {"integer"}:
        if _has_others(whole, index, *body.args):
            return formula
        body = body.args[1]
    if (smooth := as_a_class(_plainly(body))) and smooth.op == "implies":
        body = smooth.args[1]  # Its conditions are those of the class itself.
    member = Term("forall", index, body) if index else body
    if not kinds.membership(member):
        return formula
    return _of_each(body) if index else member


def _has_others(whole: Term, index: Term, bounds: Term, said: Term) -> bool:
    """Whether it names or sums a member outside the bounds, as h[0] and h[m + 1] may be."""
    families = {x.symbol for x in said.subterms() if x.symbol and index in x.indices}
    first = least(index, [bounds])
    ends = [
        x.args[x.op == "le"]
        for x in conjuncts(bounds)
        if x.op in ("le", "ge") and is_an_end(x, index)
    ]
    ranges = [each.args for each in whole.subterms() if each.op in FOLDS]
    is_bounded = any(is_an_end(each, index) for each in conjuncts(bounds))

    def is_outside(low: Term, high: Term) -> bool:
        is_below = first is not None and not (low.op == "number" and low.value >= first)
        return is_below or (is_bounded and high not in ends and high != number(first or 0))

    def places(term: Term) -> list[Term]:
        return [x for each in term.subterms() if each.symbol in families for x in each.indices]

    fixed = (x for x in places(whole) if not x.symbol and not is_random(x))
    summed = ((low, high) for bound, low, high, body in ranges if bound in places(body))
    return any(is_outside(x, x) for x in fixed) or any(is_outside(*each) for each in summed)


def completed(statement: Statement) -> Statement:
    """With what the kinds of its names say in the language: classes, sizes and what is known."""
    hypotheses = merged([*statement.hypotheses, *_weakest(statement)])
    members = filter(None, map(kinds.membership, hypotheses))
    hypotheses += [x for each in members for x in kinds.parameter_conditions(each)]
    hypotheses += [*kinds.positive_sizes(statement), *_adapted(statement)]
    distinct = tuple(x for x in _distinct(hypotheses) if not _is_weaker(x, hypotheses))
    return Statement(statement.id, distinct, statement.conclusion, statement.recurrences)


def _of_each(membership: Term) -> Term:
    """For all members of its family, with one name for the index whatever the paper's."""
    family, *parameters = membership.args
    j = fresh(variable("j", "integer"), membership.free - family.indices[0].free)
    return Term("forall", j, membership.with_args(family.with_args(*family.sizes, j), *parameters))


def _distinct(hypotheses: Sequence[Term]) -> Iterator[Term]:
    seen = set()
    for each in hypotheses:
        if (key := (each.op in ("le", "lt", "ge", "gt") and normal(each)) or each) not in seen:
            seen.add(key)
            yield each


def _is_weaker(hypothesis: Term, others: Sequence[Term]) -> bool:
    """As T >= 0 is beside T >= 1."""
    if hypothesis.op != "ge" or hypothesis != ge(name := hypothesis.args[0]):
        return False
    return gt(name) in others or (least(name, others) or 0) > 0


def _plainly(formula: Term) -> Term:
    """Without the condition that a squared length is not negative."""
    if formula.op == "every":
        return formula.with_args(formula.args[0], _plainly(formula.args[1]))
    if formula.op != "implies":
        return formula
    conditions = (x for x in conjuncts(formula.args[0]) if not _is_trivial(x))
    return implies(all_of(*conditions), formula.args[1])


def _is_trivial(formula: Term) -> bool:
    return formula.op == "ge" and formula.args[0].op == "norm2" and formula == ge(formula.args[0])


def merged(hypotheses: Sequence[Term]) -> list[Term]:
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
                yield _of_each(Term(word, function)) if function.indices else Term(word, function)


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
