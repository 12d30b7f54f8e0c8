"""Takes members and sums out of an inequality, each by a multiple of a fact that bounds it."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, cast

from certiform.verify.kernel.building import add, div, eq, ge, mul, sub
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.goals import Goal
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws.deriving import A, B, C, X, algebraic
from certiform.verify.prover.numbers.atoms import Relation, atoms, by_size, coefficients, relation
from certiform.verify.prover.numbers.indices import indexed, places
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.tactics.algebra.identities import equal

MAX_LINKS = 8


class Link(NamedTuple):
    """`f` is `rest`, plus `share` times what a fact says is not negative."""

    f: Term
    rest: Term
    share: Term
    sign: Fact
    fact: Fact


def links(f: Term, fact: Fact, x: Term, signed: Callable[[Term], Fact | None]) -> Iterator[Link]:
    """The way to cancel the atom x, if there is one. `signed` proves a formula about its share."""
    found = relation(fact.formula)
    if found is None or found.op == "ne":
        return
    ours, theirs = coefficients(f, x), coefficients(found.f, x)
    if len(ours) == len(theirs) == 2 and not any(x in each.subterms() for each in theirs + ours):
        share = tidy(div(ours[-1], theirs[-1]))
        if sign := fact if found.op == "eq" else signed(ge(share)):
            yield Link(f, tidy(sub(f, mul(share, found.f))), share, sign, fact)


def chains(
    f: Term, facts: Sequence[Fact], signed: Callable[[Term], Fact | None], length: int = MAX_LINKS
) -> Iterator[list[Link]]:
    """Each way to go on until no atom can be cancelled. The latest members go first."""
    for x in sorted(filter(indexed, atoms(f)), key=_lateness, reverse=True) if length else ():
        bounding = [fact for fact in facts if x in fact.formula.subterms()]
        others = [fact for fact in facts if fact not in bounding]
        bounding.sort(key=lambda fact: -_in_common(f, fact))
        found = False
        for link in (each for fact in bounding for each in links(f, fact, x, signed)):
            found = True
            yield from ([link, *more] for more in chains(link.rest, others, signed, length - 1))
        if found:
            return
    yield []


def by_link(goal: Goal, link: Link, rest: Fact) -> Fact:
    """The goal, from the same of what a link leaves of it."""
    op, known = cast(Relation, relation(link.fact.formula))
    needs = [eq(C)] if op == "eq" else [ge(B), ge(C)]
    law = algebraic(goal.like(A), goal.like(X), *needs, eq(A, add(X, mul(B, C))))
    same = equal(goal.scope, link.f, add(link.rest, mul(link.share, known)))
    weak = restated(eq(known) if op == "eq" else ge(known), link.fact)
    values = {A: link.f, X: link.rest, B: link.share, C: known}
    return goal.scope.apply(law, values, rest, link.sign, weak, same)


def _in_common(f: Term, fact: Fact) -> int:
    """A fact that ties an atom to others comes before one that only gives its sign."""
    found = relation(fact.formula)
    own = atoms(found.f) if found else ()
    return len(own) + 2 * len(set(own).intersection(atoms(f)))


def _lateness(atom: Term) -> tuple[bool, float, int, tuple[int, str]]:
    indices = [place.at for place in places(atom)]
    ahead = max((float(expanded(at).get((), 0)) for at in indices if at.free), default=-math.inf)
    fixed = max((at.value for at in indices if at.op == "number"), default=0)
    return atom.op not in FOLDS, ahead, fixed, by_size(atom)
