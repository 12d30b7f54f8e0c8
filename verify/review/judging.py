"""Gives one line its status. Only here is a kernel's fact accepted as "follows"."""

from collections.abc import Iterator
from dataclasses import replace

from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import timing
from certiform.verify.review.derivation.search import contradictory, derive
from certiform.verify.review.problems import Judged, Problem
from certiform.verify.review.slips.search import fails, suspicion

GLANCE_SHARE, WITNESS_SHARE, CONTRADICTION_SHARE = 0.15, 0.3, 0.25
"""Of a line's time: for a first derivation, for points at which it fails, and for its premises."""
DOUBT_SHARE = 0.5
"""Of the rest, for a derivation, if a line fails only at a point that leaves some meaning out."""
_WRAPPERS = "forall", "every", "implies", "almost_surely"


def judge(problem: Problem, seconds: float) -> tuple[Judged, Fact | None]:
    deadline, failure = timing.now() + seconds, None

    def left() -> float:
        return deadline - timing.now()

    if (fact := derive(problem, GLANCE_SHARE * seconds)) is None:
        failure = fails(problem, WITNESS_SHARE * seconds)
        if failure is None or not failure.is_certain:
            fact = derive(problem, left() * (DOUBT_SHARE if failure else 1))
    if fact and (judged := accepted(problem, fact, seconds)):
        return _without_lines(problem, judged, left()) if judged.contradicting else (judged, fact)
    if failure:
        return Judged(suspicion=suspicion(problem, failure, left()), has_failed=True), None
    return Judged(timed_out=left() <= 0), None


def _without_lines(problem: Problem, spoilt: Judged, seconds: float) -> tuple[Judged, Fact | None]:
    """A false line above may be what contradicts, and this one may not need it."""
    lines = {at for at in spoilt.contradicting if problem.premises[at].role == "claim"}
    kept = (each for at, each in enumerate(problem.premises) if at not in lines)
    fact = derive(replace(problem, premises=tuple(kept)), seconds) if lines else None
    if fact and (judged := accepted(problem, fact, seconds)):
        return judged, fact
    return spoilt, None


def accepted(problem: Problem, fact: Fact, seconds: float) -> Judged | None:
    """None unless it is the goal, and assumes only premises and what papers take for granted."""
    places = {
        part: at
        for at, premise in reversed([*enumerate(problem.premises)])
        for part in (premise.formula, *conjuncts(premise.formula))
    }
    used = tuple(sorted({places[each] for each in fact.assumptions if each in places}))
    granted = tuple(sorted(fact.assumptions - places.keys()))
    defined = {*_atoms(Domain({}).defined(problem.goal))}
    divisors = {*_divisors(problem.goal, *(problem.premises[at].formula for at in used))}
    is_granted = all(
        x in defined or x.op == "integrable" or (x.op == "ne" and _names(x) in divisors)
        for each in granted
        for x in _atoms(each)
    )
    if fact.formula != problem.goal or not is_granted:
        return None
    if not fact.assumptions:
        return Judged(used)
    # A contradiction that the proof has only touched spoils it too.
    names = problem.goal.free.union(*(each.free for each in fact.assumptions))
    near = [
        at
        for at, (formula, role, _) in enumerate(problem.premises)
        if role != "claim" and formula.op in SIGNS and formula.free <= names
    ]
    formulas = sorted({*fact.assumptions, *(problem.premises[at].formula for at in near)})
    if contradictory(formulas, CONTRADICTION_SHARE * seconds, fact):
        return Judged(contradicting=tuple(sorted({*used, *near})))
    return Judged(used, granted)


def _atoms(formula: Term) -> Iterator[Term]:
    """What it asserts, whatever for and under whichever conditions."""
    if formula.op in ("and", *_WRAPPERS):
        for part in formula.args if formula.op == "and" else formula.args[1:]:
            yield from _atoms(part)
    else:
        yield formula


def _divisors(*formulas: Term) -> Iterator[frozenset[Symbol]]:
    """The names in each denominator. A proof may take it at other steps than the typed one."""
    for each in Term("and", *formulas).subterms():
        if each.op == "pow" and each.args[1].op == "number" and each.args[1].value < 0:
            yield from filter(None, [_names(each)])


def _names(term: Term) -> frozenset[Symbol]:
    """Its integers count only if it has no other name."""
    named = frozenset(each for each in term.free if each[1] not in ("integer", "outcome"))
    return named or frozenset(("", kind) for _, kind in term.free)
