"""What follows at once in a setting: what roots mean, and which vectors are 0 or equal."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from certiform.verify.kernel.building import eq, ge, ne, neg
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.vector_laws import vanishes
from certiform.verify.prover.numbers.atoms import has_matrices, is_inverse, relation, root_degree
from certiform.verify.prover.numbers.function_field import Quotient, common_denominator
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.interpolation import Known, congruent
from certiform.verify.prover.squares.linear_forms import squares, summands, vector_term
from certiform.verify.prover.squares.parameter_region import values_at
from certiform.verify.prover.squares.parameters import is_plain
from certiform.verify.prover.squares.replay import Combination
from certiform.verify.prover.squares.setting import Row, Setting

Way = Callable[[Setting, Term, dict[Row, Quotient]], Fact]
"""Gives term ≥ 0, from multipliers that are known."""


def proving(setting: Setting, term: Term, multipliers: dict[Row, Quotient]) -> Fact:
    return Combination(setting, term, multipliers).proof(setting.scope)


def assuming(setting: Setting, term: Term, multipliers: dict[Row, Quotient]) -> Fact:
    """For a search that makes no proof."""
    return memoised.assume(ge(term))


def completed(setting: Setting, way: Way = proving) -> Setting:
    if setting.region.inner.size:
        for atom in (
            each
            for each in setting.field.atoms
            if has_matrices(each) and not is_plain(each.args[0])
        ):
            with suppress(RefusedError):
                setting.learn(
                    Known(_meaning(setting, atom, way), "what a root or an inverse means")
                )
        for search in _equal_values, _zero_vectors, _equal_values:
            for known in search(setting, way):
                setting.scope.state.seconds_left()
                setting.learn(known)
    return setting


def _meaning(setting: Setting, atom: Term, way: Way) -> Fact:
    scope, inside = setting.scope, atom.args[0]
    if root_degree(atom) == 2:
        known = scope.known.get(normal(ge(inside)))
        return inference.root(
            atom, restated(ge(inside), known) if known else way(setting, inside, {})
        )
    if is_inverse(atom) and (nonzero := memoised.linearly(ne(inside), scope.facts)):
        return inference.inverse(atom, nonzero)
    raise RefusedError("its meaning is not known")


def _zero_vectors(setting: Setting, way: Way) -> Iterator[Known]:
    """A vector whose square is at most 0 is 0."""
    for row in [each for each in setting.rows if each not in setting.offered]:
        form = setting.form(row.term)
        if not form or any(len(key) != 2 for key in form):
            continue
        sizes = [values_at(c, setting.region.points) for (a, b), c in form.items() if a == b]
        sides = (-1, 1) if row.op == "eq" else (-1,)
        is_definite = any(all((side * each > 0).all() for each in sizes) for side in sides)
        if is_definite and len(found := squares(form, setting.field) or []) == 1:
            [(weight, vector)] = found
            term = vector_term(vector, scale := common_denominator(vector.values()))
            multiplier = -setting.field.quotient(scale * scale) / weight
            with suppress(RefusedError):
                short = way(setting, neg(Term("norm2", term)), {row: multiplier})
                yield Known(vanishes(term, short))


def _equal_values(setting: Setting, way: Way) -> Iterator[Known]:
    """Equal points have equal values, gradients, images and projections."""
    for member in setting.members:
        for one, other in combinations(member.all_uses, 2):
            (*same, u), (*alike, v) = one.args, other.args
            if one.op != other.op or same != alike or one.op == "inside":
                continue
            gap = matrix_sub(u, v)
            if not all(map(is_plain, summands(gap).values())) or setting.vector(gap):
                continue
            found = relation(eq(one, other))
            if not setting.knows(found) if found else setting.vector(matrix_sub(one, other)):
                with suppress(RefusedError):
                    equal = vanishes(gap, way(setting, neg(Term("norm2", gap)), {}))
                    yield Known(congruent(one, restated(eq(u, v), equal)), "two points being equal")
