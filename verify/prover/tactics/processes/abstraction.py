"""Hands a goal to the other tactics, with ordinary names for its random variables and its means.

At one outcome a random sequence is just a sequence, and so are its means. The proof is about any
such sequences, so it holds of these.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from certiform.verify.kernel.building import (
    FALSE,
    add,
    all_of,
    from_on,
    ge,
    le,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import OUTCOME, body_of, integrable, is_random
from certiform.verify.kernel.probability import X
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.goals import CLOSING, COMMITTING, Goal, Move
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.deriving import parts
from certiform.verify.prover.laws.expectation_laws import closed, granted, here, square_sign, use
from certiform.verify.prover.numbers.atoms import atoms, has_matrices, has_op, replaced
from certiform.verify.prover.tactics.processes import sampling
from certiform.verify.prover.tactics.processes.growth import peeled
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    all_clauses,
    has_chance,
    in_sight,
    indices_of,
    is_random_name,
    visible,
)

INVARIANT_SECONDS = 0.3
"""For each guess at a bound on every member of a sequence."""


def at_one_outcome(goal: Goal) -> Iterator[Move]:
    """What holds at every outcome where the hypotheses do holds almost surely.

    Before: almost surely X + 1 > 0, given that almost surely X >= 0
    After: x + 1 > 0, given x >= 0
    """
    if goal.f.op == "almost_surely":
        yield Move("", partial(_surely, goal.scope, body_of(goal.written)), COMMITTING)
    elif goal.f.op == "converges" or (not has_chance(goal.written) and goal.f != FALSE):
        yield Move("", partial(pointwise, goal.scope, goal.written), CLOSING)


def _surely(scope: Scope, formula: Term) -> Fact:
    """A square whose mean is at most 0 is almost surely 0."""
    flat = (each.formula for each in scope.stated if each.formula.op in ("le", "ge", "eq"))
    for atom in sorted({x for f in flat for x in visible(f) if x.op == "mean" and not x.shape}):
        body = body_of(atom.args[0])
        root, degree = peeled(body)
        if degree == 2 and (small := memoised.linearly(le(atom), scope.facts)):
            with suppress(*FAILURES):
                given = scope.prove(integrable(body)), square_sign(root)
                weak, _, vanishes = parts(use("mean-positive", {X: body}, *given))
                scope = scope.knowing(granted(vanishes, weak, small))
    return pointwise(scope, formula)


def pointwise(scope: Scope, formula: Term, numbers_only: bool = False) -> Fact:
    """A formula at `OUTCOME`, almost surely. One that is not random sees no fact that is.

    With `numbers_only`, inner products and the values of functions are unknown numbers too.
    """
    names, sure = _Names(numbers_only), is_random(formula)
    wanted = names.plain(formula)
    for draw in sampling.draws(scope, formula) if sure else ():
        with suppress(*FAILURES):
            scope = scope.knowing(sampling.in_range(scope, draw))
    origins: dict[Term, Fact] = {}
    for fact in all_clauses(scope):
        if sure or here(fact) is fact:
            with suppress(*FAILURES):
                origins[names.plain(here(fact).formula)] = fact
    stated, recurrences = list(origins), []
    for each in scope.recurrences:
        if sure or not is_random(each.head):
            with suppress(*FAILURES):
                recurrences.append(plain := names.recurrence(each))
                origins |= zip(plain.equations, map(memoised.assume, each.equations), strict=True)
    inner = replace(scope.blank(), counters=scope.counters)
    inner = inner.with_recurrences(recurrences).assuming(all_of(*stated), told=False)
    shown = restated(wanted, inner.knowing(*_invariants(inner)).prove(wanted))
    used = sorted(shown.assumptions)
    for assumption in used:
        shown = memoised.discharge(assumption, shown)
    shown = memoised.instance(shown, names.values)
    for assumption in reversed(used):
        shown = memoised.detach(shown, here(origins[assumption]))
    return closed(restated(formula, shown), *(origins[each] for each in used))


def _invariants(scope: Scope) -> Iterator[Fact]:
    """That a sequence of numbers never falls below its start, where it only adds up squares."""
    for each in scope.recurrences:
        if each.head.op == "function" and len(each.head.indices) == 1:
            guess = from_on(each.counter, number(each.start), ge(each.head, each.initial[0]))
            added = normal(sub(each.step, each.head))
            if each.head.symbol not in added.free and has_op(each.step, "norm2", "pow", "abs"):
                with suppress(*FAILURES):
                    yield scope.briefly(partial(scope.prove, guess), INVARIANT_SECONDS)


class _Names:
    def __init__(self, numbers_only: bool) -> None:
        self._numbers_only = numbers_only
        self.values: dict[Term, Term] = {}
        """What each new name stands for."""
        self._names: dict[Term, Term] = {}

    def recurrence(self, random: Recurrence) -> Recurrence:
        bound = random.head.indices
        initial = tuple(self.plain(each, bound) for each in random.initial)
        return Recurrence(
            self.plain(random.head), initial, self.plain(random.step, bound), random.start
        )

    def plain(self, term: Term, bound: tuple[Term, ...] = ()) -> Term:
        if self._numbers_only and term.op not in MEANS and any(x.shape for x in term.args):
            if term.sort != "real":
                raise RefusedError("it is not about numbers")
            names = {x: self._atom(x, bound) if has_matrices(x) else x for x in atoms(term)}
            return replaced(normal(term), names)
        if self._numbers_only and (term.shape or term.sort == "map"):
            raise RefusedError("it is not about numbers")
        if not has_chance(term) and not (self._numbers_only and has_matrices(term)):
            return term
        if term.op in MEANS or term.op == "random_integer":
            return self._atom(normal_mean(term), bound)
        if is_random_name(term):
            places = [variable(f"#i{at}", "integer") for at in range(len(term.indices) - 1)]
            name = _like(term, term.value, places)
            self.values[name] = term.with_args(*term.sizes, OUTCOME, *places)
            return _like(term, term.value, [self.plain(each, bound) for each in term.indices[1:]])
        if term.sort in ("source", "outcome"):
            raise RefusedError("only numbers and matrices have ordinary names")
        inner = (*bound, term.args[0]) if term.op in BINDERS else bound
        return term.with_args(*(self.plain(arg, inner) for arg in term.args))

    def _atom(self, atom: Term, bound: tuple[Term, ...]) -> Term:
        """One sequence stands for a mean at all indices."""
        moving = [x for x in dict.fromkeys(bound) if x.symbol in atom.free and x != OUTCOME]
        if any(x.sort != "integer" for x in moving) or (moving and atom.sort == "integer"):
            raise RefusedError("no ordinary name stands for it")
        pattern, indices = atom, []
        if atom.op in MEANS and (first := _first_index(atom)) is not None:
            pattern, indices = normal_mean(_shifted(atom, first, _place(0))), [first]
        for x in moving:
            if x.symbol in pattern.free:
                pattern = normal_mean(substitute(pattern, {x: _place(len(indices))}))
                indices.append(x)
        if pattern not in self._names:
            places = [_place(at) for at in range(len(indices))]
            self._names[pattern] = _like(atom, f"E#{len(self._names) + 1}", places)
            self.values[self._names[pattern]] = pattern
        name = self._names[pattern]
        return name.with_args(*name.sizes, *indices)


def normal_mean(atom: Term) -> Term:
    return atom.with_args(*map(normal, atom.args)) if has_chance(atom) else normal(atom)


def _place(at: int) -> Term:
    return variable(f"#i{at}", "integer")


def _like(term: Term, name: str, indices: Iterable[Term]) -> Term:
    """A name of the same sort and shape."""
    if (indices := tuple(indices)) or term.shape:
        return Term("matrix" if term.shape else "function", *term.shape, *indices, value=name)
    return variable(name, term.sort)


def _first_index(atom: Term) -> Term | None:
    """The least index in a mean, if all are a fixed distance apart."""
    indices = indices_of(in_sight(atom))
    gaps = [normal(sub(each, indices[0])) for each in indices]
    if not indices or any(each.op != "number" for each in gaps):
        return None
    return min(indices, key=lambda each: expanded(each).get((), 0))


def _shifted(term: Term, old: Term, new: Term) -> Term:
    """With `new` for `old` in each index that is a fixed distance from it."""

    def moved(index: Term) -> Term:
        gap = normal(sub(index, old)) if index.sort == "integer" else index
        return add(new, gap) if gap.op == "number" else _shifted(index, old, new)

    if term.symbol and term.op != "variable":
        return term.with_args(*term.sizes, *map(moved, term.indices))
    if term.op == "conditional":
        return term.with_args(_shifted(term.args[0], old, new), moved(term.args[1]), term.args[2])
    return term.with_args(*(_shifted(arg, old, new) for arg in term.args))
