"""Proves a goal about a whole run, one index at a time.

Some facts hold of sums: a potential telescopes, or a hypothesis bounds a sum. The goal
less multiples of those is a sum over the index, once each term takes its share of what stands
outside the sums. The search finds the multiples, and then each term is a goal about a few points.
"""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    between,
    eq,
    ge,
    gt,
    le,
    mul,
    ne,
    neg,
    power,
    sub,
)
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference, range_laws
from certiform.verify.prover.laws.deriving import J, M, at
from certiform.verify.prover.laws.range_laws import added_up, parts_of
from certiform.verify.prover.laws.vector_laws import W, dot_with_sum, summand
from certiform.verify.prover.numbers.atoms import atoms, depends, has_matrices, is_inverse, relation
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.squares.consequences import assuming, completed
from certiform.verify.prover.squares.gram_proof import multipliers, nonnegative
from certiform.verify.prover.squares.interpolation import Known
from certiform.verify.prover.squares.linear_forms import legible
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.squares.setting import Row, Setting
from certiform.verify.prover.tactics.vectors.norms import readied
from certiform.verify.prover.tactics.vectors.potentials import Run


def folds(term: Term, run: Run, *ops: str) -> list[Term]:
    """The operators of some kinds over the run's range, in a normal form."""
    ends = normal(run.first), normal(run.last)
    found = (each for each in term.subterms() if each.op in ops and each.free <= term.free)
    return sorted(each for each in found if each.args[1:3] == ends)


class Summing:
    """The range is not empty, and each term's share is in proportion to its `weight`."""

    def __init__(self, scope: Scope, run: Run, weight: Term = ONE) -> None:
        self._run, self._weight = run, weight
        self._begun = _required(scope, le(sub(run.first, ONE), run.last))
        self._whole = normal(run.total(weight))
        powers = (power(run.index, k + 1) for k in range(_degree(weight, run.index) + 1))
        self.scope = scope.knowing(*map(self.telescoped, powers))

    def telescoped(self, potential: Term) -> Fact:
        return at(range_laws.telescoping(), parts_of(self._run.total(potential)), self._begun)

    def prove(self, term: Term, facts: Sequence[Known] = (), at_index: Sequence[Term] = ()) -> Fact:
        """term ≥ 0, from some `facts` about sums, those in the scope, and what holds at one index.

        `at_index` are equations between numbers, to be proved there.
        """
        run, scope = self._run, self.scope
        own = [
            Known(f)
            for f in scope.facts
            if has_matrices(f.formula) and folds(f.formula, run, "sum")
        ]
        rows = [
            Row(each, *found) for each in (*facts, *own) if (found := relation(each.fact.formula))
        ]
        inner = scope.forgetting(each.fact for each in own).assuming(
            between(run.first, run.index, run.last)
        )
        inner = inner.knowing(*(_required(inner, each) for each in at_index), *self._extremes(term))
        totals = folds(term, run, "matrix_sum")
        vectors = [substitute(each.args[3], {each.args[0]: run.index}) for each in totals]
        inner = readied(
            inner, self._share(term), *vectors, *(self._share(row.term) for row in rows)
        )
        rows += self._opened(inner, term, rows)
        chosen = self._multiples(inner, term, [row for row in rows if row.op != "ne"])
        for below in (
            a.args[0] for weight in chosen.values() for a in atoms(weight) if is_inverse(a)
        ):
            if not shown(scope, ne(below)):
                cases = {
                    case: Summing(scope.assuming(case), run, self._weight)
                    for case in (eq(below), ne(below))
                }
                proofs = [
                    memoised.discharge(case, each.prove(term, facts, at_index))
                    for case, each in cases.items()
                ]
                return restated(ge(term), *proofs)
        rest = add(term, *(neg(mul(weight, row.term)) for row, weight in chosen.items()))
        share = self._share(rest)
        added = added_up(run.index, run.first, run.last, self._at_index(inner, share))
        scaled = restated(ge(mul(self._whole, rest)), added)
        parts = [inference.cancelled(_required(scope, gt(self._whole)), scaled)]
        for row, weight in chosen.items():
            if row.op == "eq":
                parts.append(inference.multiple(weight, row.fact))
            else:
                parts.append(inference.product(_required(scope, ge(weight)), row.fact))
        fact = inference.summed(term, parts)
        scope.state.accounts[fact] = tuple(self._account(chosen))
        return fact

    def _account(self, chosen: dict[Row, Term]) -> Iterator[ProvedStep]:
        for row, weight in chosen.items():
            line = f"add that up over the range, and take {text(weight)} times {row.known.source}"
            yield ProvedStep(line, tidied(row.known.fact.formula), self.scope.local)

    def _share(self, term: Term) -> Term:
        """What adds up, over the range, to the term times the sum of the weights."""
        run, parts = self._run, []
        sums = folds(normal(term), run, "sum")
        for monomial, coefficient in expanded(term).items():
            own = sorted((atom for atom, _ in monomial if atom in sums), key=has_matrices)
            factor = self._weight
            for atom in own[-1:]:
                monomial = poly.quotient(monomial, ((atom, 1),)) or ()
                factor = mul(self._whole, substitute(atom.args[3], {atom.args[0]: run.index}))
            parts.append(mul(factor, poly.to_term({monomial: coefficient})))
        return normal(add(*parts))

    def _extremes(self, term: Term) -> Iterator[Fact]:
        run = self._run
        inside = [memoised.assume(each) for each in between(run.first, run.index, run.last).args]
        for fold in folds(term, run, *range_laws.EXTREMES):
            values = {**range_laws.parts_of(fold), J: run.index}
            yield at(range_laws.beyond_each_term(fold.op), values, *inside)

    def _opened(self, inner: Scope, term: Term, rows: Sequence[Row]) -> Iterator[Row]:
        """Each sum of vectors, times each vector that does not depend on the index."""
        run, shares = self._run, [self._share(each) for each in (term, *(r.term for r in rows))]
        formulas = [*shares, *(each for each in inner.known if each.op != "forall")]
        if totals := sorted({m for each in formulas for m in folds(each, run, "matrix_sum")}):
            setting = Setting(inner, add(*shares), index=run.index)
            forms = [setting.form(each) for each in (*shares, *(row.term for row in setting.rows))]
            for total in totals:
                for vector in setting.basis(forms):
                    if vector.shape == total.shape and not depends(vector, run.index):
                        values = {summand(total.args[0]): total.args[3], W: vector}
                        fact = at(
                            dot_with_sum(), {**values, M: run.first, J: run.last}, self._begun
                        )
                        yield Row(Known(fact, "the linearity of a sum"), "eq", fact.formula.args[0])

    def _at_index(self, inner: Scope, share: Term) -> Fact:
        return nonnegative(inner, share, index=self._run.index)

    def _weights(self, inner: Scope, share: Term, rows: Sequence[Row]) -> list[Term]:
        """Of some rows, which with the facts at one index give the share."""
        setting = completed(Setting(inner, share, rows, index=self._run.index), assuming)
        if not setting.region.inner.size:
            raise RefusedError("no values of the parameters are found")
        found = multipliers(setting)
        return [legible(found[row]) if found.get(row) else ZERO for row in rows]

    def _multiples(self, inner: Scope, term: Term, rows: Sequence[Row]) -> dict[Row, Term]:
        index = self._run.index
        shares = {row._replace(term=self._share(row.term)): row for row in rows}
        weights = self._weights(inner, self._share(term), list(shares))
        chosen = {row: w for row, w in zip(shares.values(), weights, strict=True) if w != ZERO}
        if any(depends(weight, index) for weight in chosen.values()):
            raise RefusedError("the weights depend on the index")
        return chosen


def _degree(weight: Term, index: Term) -> int:
    return max((dict(monomial).get(index, 0) for monomial in expanded(weight)), default=0)


def _required(scope: Scope, formula: Term) -> Fact:
    if (fact := shown(scope, formula)) is None:
        raise RefusedError(f"{text(formula)} is not proved")
    return fact
