"""What the law of a draw says of means: a sampled index, and independence."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, ZERO, between, conjuncts, eq, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    body_of,
    conditional,
    integrable,
    is_random,
    mean,
)
from certiform.verify.kernel.probability import DRAWN
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.deriving import parts
from certiform.verify.prover.laws.expectation_laws import granted, times
from certiform.verify.prover.numbers.atoms import depends, has_op, replaced
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.tactics.processes import independence, linearity, sampling
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    about,
    all_clauses,
    at_indices,
    indices_of,
    is_random_name,
    said,
    visible,
)
from certiform.verify.review.derivation import ground, scopes
from certiform.verify.review.derivation.means import clauses
from certiform.verify.review.derivation.typical import closed, here, later

Law = tuple[Term, Callable[[], Fact]]
"""The value of a mean, and how to prove that."""
_MEMBER = variable("#member", "integer")


def by_sampling(scope: Scope, unit: Term, step: Term | None) -> Iterator[Law]:
    """The mean of what a random index picks, in a scope `for_conditions`."""
    for draw in _draws(scope, unit):
        member = draw.at_counter(unit)
        inner = scope.assuming(between(draw.first, draw.counter, draw.last))
        if draw.step == step and linearity.is_settled(inner, member, step):
            yield _sampled(scope, draw, member)


def steps(scope: Scope, term: Term) -> list[Term]:
    """At which its sampled indices are drawn."""
    return [draw.step for draw in _draws(scope, term) if draw.step]


def by_independence(scope: Scope, unit: Term, step: Term | None) -> Iterator[Law]:
    """The past changes nothing of a fresh draw, and the mean of independent factors splits."""
    if "independent" not in scope.operators:
        return
    pairs = [*independence.factors(scope, unit), *filter(None, [inner_factors(unit)])]
    if step is not None:
        with suppress(*FAILURES):
            fact = independence.unconditioned(scope, unit, step)
            yield mean(unit), lambda: fact
    for one, other in pairs if step is None else ():
        with suppress(*FAILURES):
            fact = independence.of_independent(scope, one, other)[1]
            yield said(fact).args[1], lambda: fact  # noqa: B023


def _draws(scope: Scope, term: Term) -> Iterator[sampling.Draw]:
    if has_op(term, "random_integer") and "ite" in scope.operators:
        yield from sampling.draws(scope, term)


def _surely(scope: Scope, draw: sampling.Draw) -> sampling.Draw:
    """With its law as the prover has it: for each value, almost surely."""

    def at_value(inner: Scope) -> Fact:
        there = memoised.specialise(draw.fact, draw.counter)
        return closed(inner, memoised.detach(there, inner.prove(there.formula.args[0])))

    inside = between(draw.first, draw.counter, draw.last)
    return draw._replace(fact=scopes.for_all(scope, draw.counter, inside, at_value))


def _sized(scope: Scope, draw: sampling.Draw) -> Scope:
    """With the size of its range, which may be stated for each step along with its law."""
    sizes = (f for f in all_clauses(scope) if f.formula.free <= draw.last.free | draw.first.free)
    return scope.knowing(*at_indices(scope, sizes, [draw.step or ZERO]))


def _sampled(scope: Scope, draw: sampling.Draw, member: Term) -> Law:
    """The family's weighted sum; or the function that is defined as that sum."""
    over = partial(
        Term, "matrix_sum" if member.shape else "sum", draw.counter, draw.first, draw.last
    )
    varies = depends(draw.chance, draw.counter)
    value = over(times(draw.chance, member)) if varies else times(draw.chance, over(member))

    def prove(*names: Fact) -> Fact:
        fact = here(scope, sampling.of_member(_sized(scope, draw), _surely(scope, draw), member))
        wanted = eq(fact.formula.args[0], names[0].formula.args[0] if names else value)
        return rules.arithmetic(wanted, (), [fact, *names], 0)

    for name in clauses.stating(scope, _summands, substitute(member, {draw.counter: _MEMBER})):
        if normal(eq(name.formula.args[1], value)) == TRUE:
            return name.formula.args[0], partial(prove, name)
    return value, prove


def _summands(formula: Term) -> list[Term]:
    if formula.op not in clauses.EQUATIONS or formula.args[0].op not in clauses.APPLICATIONS:
        return []
    sums = (each for each in formula.args[1].subterms() if each.op in ("sum", "matrix_sum"))
    return [substitute(each.args[3], {each.args[0]: _MEMBER}) for each in sums]


def in_range(scope: Scope, terms: Collection[Term]) -> Iterator[Fact]:
    """Each sampled index among some terms is one of the values that it is drawn from."""
    indices = sorted(each for each in terms if each.op == "random_integer")
    for draw in (draw for index in indices for draw in _draws(scope, index)):
        inside = between(draw.first, draw.drawn, draw.last)
        yield later(scope, inside, partial(_in_range, scope, draw))


def _in_range(scope: Scope, draw: sampling.Draw) -> Fact:
    return sampling.in_range(_sized(scope, draw), _surely(scope, draw))


def at_iterates(scope: Scope, terms: Collection[Term]) -> Iterator[Fact]:
    """What holds of the mean over a fresh draw at every point, at each iterate that is queried."""
    general = [f for f in scope.stated if has_op(f.formula, "every") and has_op(f.formula, *MEANS)]
    queries = [x for x in sorted(terms) if x.op in clauses.APPLICATIONS] if general else []
    places = {
        (point, step)
        for query in queries
        for point in query.args
        if point.shape and is_random(point)
        for other in query.args
        if other != point
        for step in indices_of(filter(is_random_name, visible(other)))
    }
    for point, step in sorted(places):
        w = fresh(Term("matrix", *point.shape, value="w"), scope.symbols | point.free)
        for fact in general if linearity.is_settled(scope, point, step) else ():
            for there in _at(scope, fact, w, step):
                means = [x for x in sorted(visible(there.formula)) if x.op in MEANS]
                held = {x: substitute(body_of(x.args[0]), {w: point}) for x in means}
                table = {x: conditional(body, step) for x, body in held.items()}
                formula = replaced(there.formula, {**table, w: point})
                if means and w.symbol in there.formula.free:
                    yield later(
                        scope, formula, partial(_frozen, scope, there, w, point, step, formula)
                    )


def _at(scope: Scope, fact: Fact, w: Term, step: Term) -> Iterator[Fact]:
    formula = fact.formula
    if formula.op == "and":
        for part in parts(fact):
            yield from _at(scope, part, w, step)
    elif formula.op == "forall" or (formula.op == "every" and formula.args[0].shape == w.shape):
        yield from _at(
            scope, memoised.specialise(fact, w if formula.op == "every" else step), w, step
        )
    elif formula.op == "almost_surely":
        yield from _at(scope, here(scope, fact), w, step)
    elif formula.op == "implies":
        if condition := ground.evident(scope, formula.args[0]):
            yield from _at(scope, memoised.detach(fact, condition), w, step)
    elif formula.op != "every":
        yield fact


def _frozen(scope: Scope, fact: Fact, w: Term, point: Term, step: Term, wanted: Term) -> Fact:
    """By Fubini's theorem: the draw is independent of the past, of which the point is a part."""
    bodies = {x: body_of(x.args[0]) for x in sorted(visible(fact.formula)) if x.op in MEANS}
    plain = replaced(fact.formula, {atom: mean(body) for atom, body in bodies.items()})
    given = (body for atom, body in bodies.items() if atom.op == "conditional")
    same = [here(scope, independence.unconditioned(scope, body, step)) for body in given]
    everywhere = scopes.generalised(
        w, TRUE, closed(scope, rules.arithmetic(plain, [fact], same, 0))
    )
    held = [_held(scope, body, w, point, step) for body in bodies.values()]
    return rules.arithmetic(wanted, [memoised.specialise(everywhere, point)], held, 0)


def _held(scope: Scope, body: Term, w: Term, point: Term, step: Term) -> Fact:
    apart = substitute(body, {OUTCOME: DRAWN, w: point})
    for free in about(scope, body, "independent"):
        if normal(free.formula.args[1]) == normal(Term("past", step)):
            with suppress(*FAILURES):
                law = rules.freeze(apart, free.formula)
                needed = (x for x in conjuncts(law.formula.args[0]) if x != free.formula)
                fubini = parts(granted(law, free, *map(scope.prove, needed)))[1]
                exists = scope.prove(integrable(substitute(body, {w: point})))
                return here(scope, parts(granted(fubini, exists))[-1])
    raise RefusedError("the draw is not given as independent of the past")
