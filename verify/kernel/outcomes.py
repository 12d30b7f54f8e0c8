"""Random variables, as terms that are indexed by an outcome, and short ways to write their means.

A point gives a probability space, a filtration and measurable variables. Maps and operators are
Borel, so each term that can stand under a binder of its outcome is measurable too.

A source is a random variable up to a null set, or the past before some step. The mean of one that
is not integrable is 0, and so is its conditional mean. Otherwise that is one fixed version.

Nothing depends on which version it is. A random recurrence must be defined almost surely.
"""

from certiform.verify.kernel.building import ONE, ZERO, all_of, conjuncts, power, sub, variable
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

OUTCOME = variable("ω", "outcome")


def is_random(term: Term) -> bool:
    return any(kind == "outcome" for _, kind in term.free)


def source(body: Term, at: Term = OUTCOME) -> Term:
    """The random variable that takes this value at each outcome. A source is its own."""
    return body if body.sort == "source" else Term("random", at, body)


def body_of(binder: Term, at: Term = OUTCOME) -> Term:
    """The value of a random variable, or what holds almost surely, at an outcome new to it."""
    if binder.op not in ("random", "almost_surely") or at.free <= binder.free:
        raise MalformedError("a random variable is needed, and an outcome that it does not mention")
    return substitute(binder.args[1], {binder.args[0]: at})


def almost_surely(formula: Term, at: Term = OUTCOME) -> Term:
    """The conjuncts that are not random stay outside."""
    random = [part for part in conjuncts(formula) if at.free <= part.free]
    fixed = (part for part in conjuncts(formula) if part not in random)
    return all_of(*fixed, Term("almost_surely", at, all_of(*random))) if random else formula


def mean(body: Term, at: Term = OUTCOME) -> Term:
    return Term("mean", source(body, at))


def conditional(body: Term, step: Term, at: Term = OUTCOME) -> Term:
    """The mean given what is known before a step. It is itself random."""
    return Term("conditional", source(body, at), step, at)


def integrable(body: Term, at: Term = OUTCOME) -> Term:
    return Term("integrable", source(body, at))


def known(body: Term, step: Term, at: Term = OUTCOME) -> Term:
    return Term("known", source(body, at), step)


def past(step: Term) -> Term:
    return Term("past", step)


def independent(body: Term, other: Term, at: Term = OUTCOME) -> Term:
    return Term("independent", source(body, at), source(other, at))


def gaussian(body: Term, centre: Term, spread: Term, at: Term = OUTCOME) -> Term:
    return Term("gaussian", source(body, at), centre, spread)


def indicator(event: Term) -> Term:
    return Term("ite", event, ONE, ZERO)


def probability(event: Term, at: Term = OUTCOME) -> Term:
    return mean(indicator(event), at)


def variance(body: Term, at: Term = OUTCOME) -> Term:
    return mean(power(sub(body, mean(body, at)), 2), at)
