"""Equations that bring the sums, products and powers in sight to the same indices."""

from collections.abc import Sequence
from functools import partial
from itertools import permutations

from certiform.verify.kernel.building import ONE, add, between, eq, le, number, sub
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.universals import applied, plainly
from certiform.verify.prover.laws import range_laws
from certiform.verify.prover.laws.deriving import N, R, X, Y
from certiform.verify.prover.laws.range_laws import EXTREMES, SCALAR_FOLDS, for_each_of, g, parts_of
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    by_size,
    constant_gap,
    is_power,
    variables,
)
from certiform.verify.prover.numbers.indices import indexed, patterns, places, shifts
from certiform.verify.prover.tactics.algebra.rewriting import MAX_ROUNDS, Proposals, one_round

MAX_GAP = 6


def aligned(scope: Scope, formulas: Sequence[Term], done: Sequence[Fact] = ()) -> list[Fact]:
    """The equations that are `done`, and more of them until none applies to the formulas."""
    equations = list(done)
    for _ in range(MAX_ROUNDS):
        rules = tuple(each.formula for each in equations)
        found = sorted({atom for each in formulas for atom in all_atoms(normal(each, rules))})
        if not (
            new := one_round((_reindexed, _peeled, _inside, _powers, _exponentials), scope, found)
        ):
            break
        equations += new
    return equations


def _leads(one: Term, others: Sequence[Term]) -> bool:
    gaps = (constant_gap(one, other) for other in others)
    return any(gap is not None and 0 < gap <= MAX_GAP for gap in gaps)


def _powers(scope: Scope, found: Sequence[Term]) -> Proposals:
    powers = [atom for atom in found if is_power(atom) and atom.args[1].sort == "integer"]
    for atom in powers:
        base, exponent = atom.args
        if _leads(exponent, [other.args[1] for other in powers if other.args[0] == base]):
            law = memoised.textbook("power-step")
            yield atom, partial(applied, scope, law, {X: base, N: sub(exponent, ONE)})


def _exponentials(_: Scope, found: Sequence[Term]) -> Proposals:
    """exp(x + y) beside exp(x), where x depends on an index."""
    exps = sorted((atom for atom in found if atom.op == "exp"), key=by_size, reverse=True)
    for atom, other in permutations(exps, 2):
        [whole], [part] = atom.args, other.args
        moves = places(part) or any(x.sort == "integer" for x in variables(part))
        if moves and expanded(part).items() < expanded(whole).items():
            values = {X: part, Y: normal(sub(whole, part))}
            yield atom, partial(memoised.instance, memoised.textbook("exp-of-sum"), values)


def _reindexed(scope: Scope, found: Sequence[Term]) -> Proposals:
    """Where two sums have a sequence in common, each looks at it from its own index upwards."""
    folds = [atom for atom in found if atom.op in SCALAR_FOLDS]
    for atom in folds:
        index, *_, body = atom.args
        others = [each for each in folds if each != atom and indexed(each) & indexed(body)]
        own, ahead = patterns(body, index), shifts(body, index)
        if ahead and any(shifts(each.args[3], each.args[0])[:1] != ahead[:1] for each in others):
            if min(ahead):
                values = {**parts_of(atom), R: number(min(ahead))}
                yield atom, partial(applied, scope, range_laws.shifted(atom.op), values)
        elif others and {each.sign for each in own} == {-1} and atom.op not in EXTREMES:
            values = {**parts_of(atom), R: min(each.offset for each in own)}
            yield atom, partial(applied, scope, range_laws.reflected(atom.op), values)


def _peeled(scope: Scope, found: Sequence[Term]) -> Proposals:
    """A range that is longer than another by a few terms gives those terms up."""
    folds = [atom for atom in found if atom.op in SCALAR_FOLDS]
    for atom in folds:
        _, first, last, body = atom.args
        near = [each.args for each in folds if constant_gap(first, each.args[1]) is not None]
        if atom.op == "sum" and body == ONE:
            yield atom, partial(_length, scope, atom)
        elif _leads(last, [end for _, _, end, _ in near]):
            law = range_laws.one_more(atom.op, body, sub(last, ONE), first, atom.args[0])
            yield atom, partial(applied, scope, law, {})
        elif any(
            _leads(each.args[1], [first]) and constant_gap(last, each.args[2]) is not None
            for each in folds
            if indexed(each) & indexed(body)
        ):
            law = range_laws.split(atom.op)
            yield atom, partial(applied, scope, law, {**parts_of(atom), R: first})


def _length(scope: Scope, ones: Term) -> Fact:
    count = add(sub(ones.args[2], ones.args[1]), ONE)
    if (condition := plainly(scope, le(ones.args[1], add(ones.args[2], ONE)))) is None:
        raise RefusedError("the range may run backwards")
    return restated(eq(ones, count), condition)


def _inside(scope: Scope, found: Sequence[Term]) -> Proposals:
    """The terms of sums and the like, aligned with each other at one arbitrary index."""
    folds = [atom for atom in found if atom.op in SCALAR_FOLDS]
    i = scope.fresh("i", "integer", *folds)
    bodies = {atom: normal(substitute(atom.args[3], {atom.args[0]: i})) for atom in folds}
    nested = [
        atom
        for atom, body in bodies.items()
        if any(is_power(each) or each.op in ("exp", *SCALAR_FOLDS) for each in all_atoms(body))
    ]
    for atom in nested if len(nested) > 1 else ():
        yield atom, partial(_rewritten, scope, atom, i, [bodies[each] for each in nested])


def _rewritten(scope: Scope, atom: Term, i: Term, bodies: Sequence[Term]) -> Fact:
    index, first, last, body = atom.args
    inner, body = scope.assuming(between(first, i, last)), substitute(body, {index: i})
    equations = aligned(inner, bodies)
    if (new := normal(body, tuple(each.formula for each in equations))) == normal(body):
        raise RefusedError("the terms stay as they are")
    same = memoised.linearly(eq(body, new), (), equations)
    return with_terms(scope, atom, i, same or restated(eq(body, new)))


def with_terms(scope: Scope, fold: Term, i: Term, same: Fact) -> Fact:
    """A sum or the like equals another, since an equation gives its term at an arbitrary `i`."""
    _, first, last, _ = fold.args
    values = {**parts_of(fold), g(i): same.formula.args[1]}
    return applied(scope, range_laws.congruent(fold.op), values, for_each_of(i, first, last, same))
