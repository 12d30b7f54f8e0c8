"""The inequalities between means that the shape of a goal suggests."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import chain, combinations

from certiform.verify.kernel.building import ONE, ZERO, eq, ge, le, mul, neg, power, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import almost_surely, body_of, integrable, is_random, mean
from certiform.verify.kernel.probability import U, V, X, Y
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.solver import FIRST_SECONDS
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws import inference, moment_laws, vector_laws
from certiform.verify.prover.laws.deriving import A, B, algebraic, at
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    closed,
    here,
    inner,
    mean_of_transpose,
    minus,
    positive,
    square,
    square_sign,
    surely,
    use,
)
from certiform.verify.prover.numbers.atoms import atoms, relation, sqrt
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.tactics.processes.growth import peeled
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, said, step_of, visible
from certiform.verify.prover.tactics.processes.integrability import Moments
from certiform.verify.prover.tactics.processes.linearity import mean_of, of_product, opened

MAX_PAIRED = 4
"""Of more second moments than this, no two are put into Cauchy and Schwarz's inequality."""
_Proposal = Callable[[], Fact]


def _kept(proposals: Iterator[_Proposal]) -> list[Fact]:
    facts = []
    for prove in proposals:
        with suppress(*FAILURES):
            facts.append(prove())
    return facts


def suggested(scope: Scope, formula: Term, facts: Sequence[Fact], step: Term | None) -> list[Fact]:
    """By the means as written, by sure bounds, and by each step that an inner product scales."""
    kinds = (
        _of_bodies(scope, formula, facts),
        _of_bounds(scope, facts, step),
        _of_steps(scope, formula, facts, step),
    )
    return _kept(chain(*kinds))


def _of_bounds(scope: Scope, facts: Sequence[Fact], step: Term | None) -> Iterator[_Proposal]:
    """The mean of each almost sure inequality, and of the product of two about one number."""
    found = ((relation(said(each)), each) for each in facts if is_random(said(each)))
    gaps = [(x.f, fact) for x, fact in found if x and x.op in ("ge", "gt")][: 2 * MAX_PAIRED]
    for gap, fact in gaps:
        yield partial(_of_signs, scope, step, (gap, fact))
    for one, other in combinations(gaps, 2):
        own = [set(filter(is_random, atoms(gap))) for gap, _ in (one, other)]
        if own[0] == own[1] and len(own[0]) == 1:
            yield partial(_of_signs, scope, step, one, other)


def _of_signs(scope: Scope, step: Term | None, *gaps: tuple[Term, Fact]) -> Fact:
    signs = [restated(ge(gap), here(fact)) for gap, fact in gaps]
    return mean_of(scope, closed(reduce(inference.product, signs), *(f for _, f in gaps)), step)


def _of_bodies(scope: Scope, formula: Term, facts: Sequence[Fact]) -> Iterator[_Proposal]:
    for atom in sorted(each for each in visible(formula) if each.op in MEANS):
        body, step = body_of(atom.args[0]), step_of(atom)
        subject, degree = peeled(body)
        if degree == 2 and normal(square(subject)) == normal(body):
            yield partial(_sign, scope, subject, step)
            if not scope.counters:  # The variance of an unfolded step is long, and of no use.
                yield partial(_sign, scope, minus(subject, average(subject, step)), step)
        elif degree == 1 and subject != body:
            yield partial(_of_size, scope, body, subject, step)
    for atom in sorted({x for each in facts for x in visible(each.formula) if x.op in MEANS}):
        if atom.shape and atom.shape[0] == atom.shape[1] != ONE:
            whole = Term("dot", Term("identity", atom.shape[0]), body_of(atom.args[0]))
            yield partial(of_product, scope, whole, 0, step_of(atom))
            if atom.op == "mean":
                yield partial(_symmetric, scope, whole.args[1])


def _symmetric(scope: Scope, body: Term) -> Fact:
    """The mean of a symmetric matrix is symmetric."""
    exists = scope.prove(integrable(body))
    return use(mean_of_transpose(), {U: body}, exists)


def _sign(scope: Scope, root: Term, step: Term | None) -> Fact:
    return positive(scope.prove(integrable(square(root))), square_sign(root), step)


def _of_size(scope: Scope, size: Term, subject: Term, step: Term | None) -> Fact:
    """Jensen's inequality for an absolute value or a norm."""
    centre, seconds = average(subject, step), 4 * FIRST_SECONDS
    if not subject.shape:
        sides = [mean_of(scope, surely(le(x, size)), step) for x in (subject, neg(subject))]
        turned = opened(scope, average(neg(subject), step)), opened(scope, centre)
        return surely(le(Term("abs", centre), average(size, step)), *sides, *turned)
    length, product = sqrt(square(centre)), inner(centre, subject)
    bound = at(vector_laws.dot_below_norms(), {vector_laws.U: centre, vector_laws.W: subject})
    facts = [mean_of(scope, surely(le(product, mul(length, size)), bound), step)]
    facts += [of_product(scope, each, 0, step) for each in (product, mul(length, size))]
    facts += [positive(scope.prove(integrable(size)), surely(ge(size)), step), square_sign(centre)]
    return surely(le(length, average(size, step)), *facts, seconds=seconds)


def _of_steps(
    scope: Scope, formula: Term, facts: Sequence[Fact], step: Term | None
) -> Iterator[_Proposal]:
    """For a step ⟨a, e⟩·a: its weight's square, that times the slack in ‖a‖, and psd facts at e."""
    equations = (said(each) for each in facts if said(each).op == "matrix_eq")
    scaled = (x for each in (formula, *equations) for x in visible(each) if x.op == "scale")
    products = (
        x for each in scaled for x in visible(each.args[0]) if x.op == "dot" and is_random(x)
    )
    for product in sorted(set(products)):
        yield partial(_sign, scope, product, step)
        for vector in product.args:
            yield partial(_sign, scope, vector, step)
            if found := Moments(scope).bound(vector):
                yield partial(_of_slack, scope, vector, product, *found, step)
            for matrix in (each.formula.args[0] for each in facts if each.formula.op == "psd"):
                if found:
                    yield partial(_below_the_trace, scope, matrix, vector, found[0])
                elif matrix.shape[1] == vector.shape[0]:
                    form = ge(Term("dot", vector, Term("matrix_mul", matrix, vector)))
                    yield partial(_in_the_mean, scope, almost_surely(form), step)


def _of_slack(
    scope: Scope, vector: Term, weight: Term, limit: Term, bound: Fact, step: Term | None
) -> Fact:
    slack = sub(limit, square(vector))
    law = at(algebraic(ge(mul(A, square(B))), ge(A)), {A: slack, B: weight})
    return mean_of(scope, surely(ge(mul(slack, square(weight))), law, bound), step)


def _below_the_trace(scope: Scope, matrix: Term, vector: Term, limit: Term) -> Fact:
    """From psd(H − μ·I), where H is the vector's second moment: μ is at most its square's bound."""
    identity = Term("identity", matrix.shape[0])
    least, count = neg(summands(matrix).get(identity, ZERO)), Term("trace", identity)
    if matrix in scope.asked:
        raise RefusedError("that is being asked already")
    total = mean(square(vector))
    links = le(mul(least, count), total), le(total, limit), ge(total), ge(count, ONE)
    asking = scope.asking(matrix).knowing(scope.prove(ge(Term("trace", matrix))))
    facts = tuple(map(asking.prove, links))
    return memoised.algebraically(le(least, limit), facts, (), 4 * FIRST_SECONDS)


def _in_the_mean(scope: Scope, formula: Term, step: Term | None) -> Fact:
    return mean_of(scope, scope.prove(formula), step)


def of_moments(scope: Scope, means: Sequence[Term]) -> list[Fact]:
    """The signs of even moments, and Cauchy and Schwarz's inequality between them and with 1."""
    return _kept(_of_moments(scope, [each for each in means if not each.shape]))


def _of_moments(scope: Scope, means: Sequence[Term]) -> Iterator[_Proposal]:
    roots = []
    for atom in means:
        body, step = body_of(atom.args[0]), step_of(atom)
        subject, degree = peeled(body)
        if degree % 2 == 0 and (not subject.shape or degree == 2):
            root = subject if subject.shape else power(subject, degree / 2)
            yield partial(_sign, scope, root, step)
            roots += [root] * (step is None)
        elif step is None and degree == 1 and subject != body:
            yield partial(_cauchy_schwarz, scope, body, ONE)
            yield partial(_squared, body, subject)
    pairs = [(root, ONE) for root in roots]
    pairs += combinations(roots, 2) if len(roots) <= MAX_PAIRED else ()
    yield from (partial(_cauchy_schwarz, scope, *x) for x in pairs if x[0].shape == x[1].shape)


def _squared(size: Term, subject: Term) -> Fact:
    """The mean of a size's square is that of the subject's."""
    same = surely(eq(square(size), square(subject)), square_sign(subject), seconds=FIRST_SECONDS)
    return alike(mean(square(size)), square(subject), same)


def _cauchy_schwarz(scope: Scope, one: Term, other: Term) -> Fact:
    exist = [scope.prove(integrable(x)) for x in (square(one), square(other), inner(one, other))]
    values = {U: one, V: other} if one.shape else {X: one, Y: other}
    return use(moment_laws.cauchy_schwarz(bool(one.shape)), values, *exist)
