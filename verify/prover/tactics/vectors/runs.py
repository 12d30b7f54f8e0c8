"""Chooses the range to add over, the weights and the potentials, for a goal about many steps."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    eq,
    exp,
    ge,
    gt,
    le,
    mul,
    number,
    power,
    sub,
)
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.laws import inference
from certiform.verify.prover.numbers.atoms import (
    atoms,
    coefficients,
    has_matrices,
    has_op,
    is_inverse,
    variables,
)
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.squares.interpolation import Known, applications, is_anchor
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.squares.parameters import is_plain, shown
from certiform.verify.prover.tactics.vectors import potentials
from certiform.verify.prover.tactics.vectors.potentials import Run
from certiform.verify.prover.tactics.vectors.run_sums import Summing, folds

SHARE = 0.7


def over_a_run(scope: Scope, term: Term) -> Fact:
    """term ≥ 0, where the term has sums, extremes or the members at some index n."""
    for run in _runs(scope, term):
        for way in _ways(scope, term, run):
            with suppress(*FAILURES), scope.state.within(SHARE):
                return _with_steps(scope, term, run, way)
    raise RefusedError("no sum over the steps gives it")


def _members(scope: Scope, term: Term) -> list[Term]:
    formulas = term, *(each for each in scope.known if each.op != "forall")
    return sorted(each for each in named_values(*formulas) if each.shape and each.indices)


def _runs(scope: Scope, term: Term) -> Iterator[Run]:
    """The range of each fold in the goal; or else from the first index in sight up to n − 1."""
    index = scope.fresh("i", "integer", term)
    own = (each for each in term.subterms() if each.op in FOLDS and each.free <= term.free)
    ranges = [each.args[1:3] for each in own if has_matrices(each)]
    if not ranges and (scope.recurrences or scope.universals):
        lasts = sorted({x.indices[-1] for x in named_values(term) if x.shape and x.indices})
        if len(ends := [normal(sub(each, ONE)) for each in lasts if each.free]) == 1:
            ranges = [(number(_start(scope, term)), *ends)]
    return (Run(index, *ends) for ends in dict.fromkeys(ranges))


def _start(scope: Scope, term: Term) -> int:
    """The least index that is in sight as a number, or at which the recurrences start."""
    seen = [int(x.indices[-1].value) for x in _members(scope, term) if x.indices[-1].op == "number"]
    return min(seen or [each.start for each in scope.recurrences], default=0)


_Way = Callable[[Scope], Fact]


def _with_steps(scope: Scope, term: Term, run: Run, way: _Way) -> Fact:
    """With the empty range as a case of its own."""
    some = le(run.first, run.last)
    if shown(scope, some):
        return way(scope)
    for n in variables(run.last):
        rest, *slope = coefficients(sub(run.last, run.first), n)
        none = eq(n, normal(sub(number(-1), rest)))
        if slope == [ONE] and (cover := shown(scope, Term("or", some, none))):
            empty = scope.defining(none).by_rewriting(ge(term), [memoised.assume(none)])
            cases = (
                memoised.discharge(none, empty),
                memoised.discharge(some, way(scope.assuming(some))),
            )
            return inference.by_cases(ge(term), cases, cover)
    raise RefusedError("the range may be empty")


def _ways(scope: Scope, term: Term, run: Run) -> Iterator[_Way]:
    """With the weights of an average alone; with a potential that is given; with simple ones."""
    i, lag = run.index, number(0)
    if run.first.op == "number":
        lag = number(min(max(run.first.value - _start(scope, term), 0), 1))
    given = list(potentials.given(scope, i))
    distances, gaps = potentials.simple(scope, term, i)
    if folds(term, run, *FOLDS) and not given:
        for weight in _weights(scope, term, run):
            yield partial(_alone, term, run, weight)
    last = normal(add(run.last, ONE))
    own = potentials.own(term, last, i) if last.op == "variable" else []
    if any(potentials.rates(term, n) for n in variables(last)):
        choices = [given, own, distances, [*given, *distances, *gaps, *own]]
    else:
        choices = [given, [*distances, *own, *(mul(i, each) for each in own)], [*distances, *gaps]]
        every = [*distances, *gaps, *own]
        choices += [
            [*given, *(mul(power(i, k), x) for x in every for k in range(top))] for top in (2, 3)
        ]
    for chosen in dict.fromkeys(map(tuple, choices if distances or given else ())):
        if chosen:
            shifted = [run.at(each, sub(i, lag)) for each in chosen]
            distinct = {normal(each): each for each in reversed(shifted)}
            yield partial(_by_potentials, term, run, list(reversed(distinct.values())))


def _weights(scope: Scope, term: Term, run: Run) -> list[Term]:
    """What multiplies the vector in each sum of vectors; and 1."""
    found = []
    for formula in term, *(each for each in scope.known if each.op != "forall"):
        for total in folds(formula, run, "matrix_sum"):
            body = substitute(total.args[3], {total.args[0]: run.index})
            found += [each for each in list(summands(body).values())[:1] if is_plain(each)]
    return list(dict.fromkeys([*found, ONE]))


def normalised_by(term: Term, run: Run) -> Term:
    """The weights whose sum a goal divides by, such as the step sizes; or 1."""
    below = (atom.args[0] for atom in atoms(term) if is_inverse(atom))
    totals = (x for x in below if x in folds(term, run, "sum") and not has_matrices(x))
    return next((substitute(x.args[3], {x.args[0]: run.index}) for x in totals), ONE)


def _alone(term: Term, run: Run, weight: Term, scope: Scope) -> Fact:
    return Summing(scope, run, weight).prove(term)


def _by_potentials(term: Term, run: Run, chosen: list[Term], scope: Scope) -> Fact:
    if (share := normalised_by(term, run)) != ONE:
        scope = scope.knowing(scope.prove(gt(run.total(share))))
    summing, needed = Summing(scope, run, share), list[Term]()
    for n in variables(run.last):
        if rates := potentials.rates(term, n):
            left = add(sub(n, run.index), run.first)
            weights = [normal(substitute(rate, {n: left})) for rate in rates]
            chosen = [mul(weight, each) for weight in weights for each in chosen]
            needed += [
                law for weight in weights for atom in atoms(weight) for law in _laws(atom, run)
            ]
    facts = [
        Known(summing.telescoped(each), f"the sum of the changes in {text(tidied(each))}")
        for each in chosen
    ]
    return summing.prove(term, [*facts, *_averages(scope, term, run)], needed)


def _laws(atom: Term, run: Run) -> Iterator[Term]:
    """A power or an exponential, against the same one step on."""
    later, whole = (normal(run.at(atom, at)) for at in (add(run.index, ONE), run.first))
    step = normal(sub(atom.args[-1], later.args[-1]))
    yield eq(atom, mul(atom.with_args(*atom.args[:-1], step), later))
    if atom.op == "exp":
        yield ge(exp(step), add(step, ONE))
    for each in later, whole, normal(run.at(atom, add(run.last, ONE))):
        yield gt(each) if atom.op == "exp" else ge(each)


def _averages(scope: Scope, term: Term, run: Run) -> Iterator[Known]:
    """Jensen's inequality, for each value at a weighted sum of vectors."""
    values = sorted(each for each in applications(term) if each.op == "value")
    for value in values:
        function, point = value.args
        for total, scale in summands(point).items():
            if total not in folds(point, run, "matrix_sum"):
                continue
            body = substitute(total.args[3], {total.args[0]: run.index})
            same = (x for x in values if x.args[0] == function and is_anchor(x.args[1]))
            floor = next(same, ZERO)
            for vector, weight in summands(body).items():
                mean = run.total(mul(scale, weight, sub(Term("value", function, vector), floor)))
                gap = normal(sub(mean, sub(value, floor)))
                with suppress(RefusedError):
                    yield Known(_jensen(scope, gap, run, weight), "Jensen's inequality")


def _jensen(scope: Scope, gap: Term, run: Run, weight: Term) -> Fact:
    """It needs the class of the function, and nothing that is known of the vectors."""
    kept = (fact for fact in scope.known.values() if not has_op(fact.formula, "matrix"))
    bare = replace(scope, stated=tuple(kept), recurrences=())
    return scope.recall(ge(gap)) or scope.remember(ge(gap), _alone(gap, run, weight, bare))
