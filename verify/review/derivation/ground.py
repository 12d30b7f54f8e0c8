"""Derives a goal from the premises at its own terms, with sums and means as unknown numbers."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from certiform.verify.kernel.building import FALSE
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.closing.facts import Facts
from certiform.verify.review.derivation.closing.rewriting import Rewriting
from certiform.verify.review.derivation.laws import functions, matrices, norms, segments, squares
from certiform.verify.review.derivation.premises.conditions import evident
from certiform.verify.review.derivation.premises.index import pieces
from certiform.verify.review.derivation.premises.pool import Pool
from certiform.verify.review.derivation.scopes import search_of, within

__all__ = ["absurdity", "evident", "from_facts", "from_premises", "instances", "pool"]

WIDENINGS = 2
"""How many facts may stand between a line and a premise that it needs."""
MAX_MINIMISERS = 3
"""Whose first-order conditions are derived, each towards as many points."""
STAGE_SHARE = 0.7


def from_premises(scope: Scope, goal: Term) -> Fact | None:
    """With the instances of the premises, and the inequalities of the functions and norms."""
    for facts, laws in _stages(scope, goal):
        if fact := within(scope, STAGE_SHARE, partial(facts.derived, laws)):
            return fact
    return None


def from_facts(scope: Scope, goal: Term, facts: Sequence[Fact]) -> Fact | None:
    """From these facts and the signs of the parameters alone. It is quick to fail."""
    near = Pool(scope, [goal], evident)
    near.add(facts, place=0)
    near.take_own(only_signs=True)
    given = Facts(scope, near.facts, goal, rewrite=True)
    return within(scope, 1, partial(given.derived, list(norms.signs(near.written))))


def instances(scope: Scope, terms: Sequence[Term]) -> list[Fact]:
    """What the premises say of these terms, with no "for all" and no condition left."""
    near = Pool(scope, terms, evident)
    near.unfold()
    near.widen()
    return near.found


def pool(scope: Scope, terms: Sequence[Term]) -> list[Fact]:
    """The same, and the inequalities of the functions and the projections at those points."""
    near = Pool(scope, terms, evident)
    near.unfold()
    laws = list(_of_functions(near, Rewriting(), everywhere=False))
    near.widen()
    near.add(functions.at_minimisers(scope, near.found, near.written))
    return list(
        dict.fromkeys([*near.found, *laws, *_of_functions(near, Rewriting(), everywhere=False)])
    )


def absurdity(scope: Scope, terms: Sequence[Term]) -> Fact | None:
    """A contradiction from what the premises say of these terms."""
    near = Pool(scope, terms, evident)
    near.unfold()
    facts = Facts(scope, near.facts, FALSE, rewrite=True)
    laws = _of_functions(near, facts.rewriting, everywhere=False)
    return facts.derived([*laws, *norms.signs(near.written)])


def _stages(scope: Scope, goal: Term) -> Iterator[tuple[Facts, list[Fact]]]:
    """Ever more facts: of the goal's own terms, of their definitions, and of their neighbours."""
    near = Pool(scope, [goal], evident)
    near.take_own()
    yield Facts(scope, before := near.facts, goal, rewrite=False), list(norms.signs(near.written))
    near.unfold(depths=1)
    if (facts := Facts(scope, near.facts, goal, rewrite=True)).has_rules or near.facts != before:
        yield facts, list(norms.signs(near.written))
    before, tried = near.facts, set[Fact]()
    for widening in range(WIDENINGS + 1):
        if widening:
            near.widen()
        _complete(near, widening)
        facts = Facts(scope, near.facts, goal, rewrite=True)
        if before != (before := near.facts):
            yield facts, list(norms.signs(near.written))
        laws = [*_of_functions(near, facts.rewriting, bool(widening))]
        near.see(*(law.formula for law in laws if has_op(law.formula, "norm_in")))
        laws += _proved(scope, _of_norms(near, facts.rewriting, goal, bool(widening)))
        if not tried.issuperset(more := [*near.facts, *laws]):
            yield facts, laws
        tried.update(more)


def _complete(near: Pool, widening: int) -> None:
    """Add the laws that are equations, or that bring terms of which a premise may speak."""
    near.unfold()
    for facts, triggers in search_of(near.scope).sources:
        if terms := near.written(*triggers):
            near.add(facts(near.scope, terms))
    near.add(functions.at_minimisers(near.scope, near.found, near.written))
    near.add(matrices.equations(near.found, near.written))
    near.add(norms.directions(near.written))
    if widening == 1:
        for least, point, others in islice(near.minimisers(), MAX_MINIMISERS):
            found = (
                segments.optimality(near.scope, least, point, u, near.found)
                for u in others[:MAX_MINIMISERS]
            )
            near.add(list(filter(None, found)))
    if widening == WIDENINGS:
        near.add(functions.gradient_steps(near.found, near.written))
    near.unfold()


def _of_functions(near: Pool, simplified: Rewriting, everywhere: bool) -> Iterator[Fact]:
    found, written = near.found, near.written
    yield from _proved(near.scope, functions.inequalities(found, written, simplified, everywhere))
    yield from _proved(near.scope, functions.projections(found, written, written("matrix")))


def _of_norms(near: Pool, simplified: Rewriting, goal: Term, everywhere: bool) -> Iterator[Fact]:
    yield from norms.signs(near.written)
    yield from norms.inequalities(near.written, simplified, everywhere)
    yield from norms.products(near.written)
    yield from matrices.forms(near.found, near.written)
    yield from squares.dropped(goal, near.found, simplified)


def _proved(scope: Scope, laws: Iterable[Fact]) -> Iterator[Fact]:
    """In pieces, and without the conditions that are evident."""
    for piece in (piece for law in laws for piece in pieces(law)):
        scope.state.seconds_left()
        if piece.formula.op != "implies":
            yield piece
        elif shown := evident(scope, piece.formula.args[0]):
            yield from _proved(scope, [memoised.detach(piece, shown)])
