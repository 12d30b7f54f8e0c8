"""Performance estimation in the mean: the inner products of random vectors form a Gram matrix.

Each hypothesis about means is a constraint on it, and so is each orthogonality between noise and
what is known. A semidefinite program weighs those. The goal less their multiples, with every mean
left off, then holds at each outcome, and its mean is the goal.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from certiform.verify.kernel.building import ONE, ZERO, add, eq, ge, lt, mul, ne, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of, is_random
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.expectation_laws import average, closed, here, surely
from certiform.verify.prover.numbers.atoms import atoms, is_inverse, relation
from certiform.verify.prover.numbers.presentation import tidied
from certiform.verify.prover.squares.consequences import assuming, completed
from certiform.verify.prover.squares.gram_proof import multipliers, nonnegative
from certiform.verify.prover.squares.interpolation import Known
from certiform.verify.prover.squares.linear_forms import legible
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.squares.setting import Row, Setting
from certiform.verify.prover.tactics.processes.hypotheses import MEANS, in_sight, said, step_of
from certiform.verify.prover.tactics.processes.linearity import (
    averaged,
    is_settled,
    of_product,
    stripped,
)
from certiform.verify.prover.tactics.processes.premises import at_one_step
from certiform.verify.prover.tactics.vectors.norms import readied

MAX_CASES = 3
"""How deep cases on the weights may nest."""


class Constraint(NamedTuple):
    """Almost surely `term op 0`, where the term has means."""

    op: str
    term: Term
    source: str
    proof: Callable[[], Fact]


class OneStep:
    """What is known of some terms, whose means are given the past before `step`, or are plain."""

    def __init__(
        self, scope: Scope, terms: Sequence[Term], step: Term | None, index: Term | None = None
    ) -> None:
        """`index` is that of a sum, of which the first term is one."""
        self._scope, self._terms, self._step, self._index = scope, terms, step, index
        self._constraints: list[Constraint] = []
        self._sure: list[Fact] = []
        for fact in at_one_step(scope, terms, step):
            found = relation(said(fact))
            if found and found.op != "ne" and self._bare(found.f) != found.f:
                op = "eq" if found.op == "eq" else "ge"
                self._constraints.append(
                    Constraint(op, found.f, "a known mean", partial(_same, fact))
                )
            else:
                self._sure.append(fact)
        facts = tuple(map(here, self._sure))
        assumed = scope.assumed.union(*(each.assumptions for each in facts))
        bare = [self._bare(each) for each in (*terms, *(each.term for each in self._constraints))]
        self._inner = readied(replace(scope, stated=facts, assumed=assumed, recurrences=()), *bare)
        self._constraints += self._orthogonal(bare)

    def _bare(self, term: Term) -> Term:
        return stripped(self._scope, term, self._step)[0]

    def _orthogonal(self, bare: list[Term]) -> Iterator[Constraint]:
        """What a mean of vectors leaves over is orthogonal to each vector that it holds fixed."""
        formulas = [*bare, *(said(each) for each in self._sure if each.formula.op != "forall")]
        means = sorted({x for f in formulas for x in in_sight(f) if x.op in MEANS and x.shape})
        if not means:
            return
        setting = Setting(self._inner, bare[0], self._rows(self._constraints), index=self._index)
        basis = setting.basis([setting.form(x) for x in (bare[0], *(r.term for r in setting.rows))])
        for atom in means:
            body, step = body_of(atom.args[0]), step_of(atom)
            if self._bare(each := average(Term("norm2", body), step)) == normal(each):
                continue
            fixed = [each for each in basis if is_settled(self._scope, each, step)]
            testers = [each for each in fixed if each.shape == body.shape]
            if body.shape[0] == body.shape[1] != ONE:
                columns = [each for each in fixed if each.shape == (body.shape[0], ONE)]
                pairs = combinations_with_replacement(columns, 2)
                testers += [Term("matrix_mul", u, Term("transpose", v)) for u, v in pairs]
            for tester in testers:
                product = Term("dot", tester, body)
                term = normal(sub(average(product, step), Term("dot", tester, atom)))
                proof = partial(of_product, self._scope, product, 0, step)
                yield Constraint("eq", term, "what is known coming out of a mean", proof)

    def _rows(self, constraints: Sequence[Constraint]) -> list[Row]:
        bare = ((each.op, self._bare(each.term)) for each in constraints)
        return [Row(Known(memoised.assume(Term(op, f, ZERO))), op, f) for op, f in bare]

    def weights(self, more: Sequence[Row] = ()) -> list[Term]:
        """Those of `more` rows, and then of the constraints, that give the first term."""
        rows = [row._replace(term=self._bare(row.term)) for row in more]
        rows += self._rows(self._constraints)
        with np.errstate(all="ignore"):
            goal, distinct = self._bare(self._terms[0]), list(dict.fromkeys(rows))
            setting = completed(Setting(self._inner, goal, distinct, index=self._index), assuming)
            if not setting.region.inner.size:
                raise RefusedError("no values of the parameters are found")
            found = multipliers(setting)
        weights = [legible(w) if (w := found.pop(row, None)) else ZERO for row in rows]
        if any(map(is_random, weights)):
            raise RefusedError("the weights are random")
        return weights

    def nonnegative(self, depth: int = 0) -> Fact:
        """The first term ≥ 0, almost surely."""
        scope, goal = self._scope, self._terms[0]
        weights = self.weights() if self._constraints else []
        chosen = [
            (w, each) for w, each in zip(weights, self._constraints, strict=True) if w != ZERO
        ]
        for weight, each in chosen:
            below = (x.args[0] for x in atoms(weight) if is_inverse(x))
            cases = [(ne(x), eq(x)) for x in below] + [(ge(weight), lt(weight))] * (each.op != "eq")
            for needed, otherwise in cases:
                if not shown(self._inner, needed):
                    return self._by_cases((needed, otherwise), depth)
        rest = normal(sub(goal, add(*(mul(weight, each.term) for weight, each in chosen))))
        with np.errstate(all="ignore"):
            pointwise = nonnegative(self._inner, self._bare(rest), index=self._index)
        proofs: list[Fact] = []
        parts = [restated(ge(self._bare(rest)), pointwise)]
        for weight, each in chosen:
            proofs.append(each.proof())
            row = restated(Term(each.op, each.term, ZERO), here(proofs[-1]))
            if each.op == "eq":
                parts.append(inference.multiple(weight, row))
            else:
                parts.append(inference.product(_sign(self._inner, weight), row))
        whole = add(goal, sub(self._bare(rest), rest))
        sign = closed(inference.summed(whole, parts), *proofs, *self._sure)
        fact = averaged(scope, goal, stripped(scope, rest, self._step)[1], self._step, sign)
        lines = (
            ProvedStep(
                f"take the mean, and {text(w)} times {x.source}", tidied(Term(x.op, x.term, ZERO))
            )
            for w, x in chosen
        )
        scope.state.accounts[fact] = tuple(lines)
        return fact

    def _by_cases(self, cases: tuple[Term, Term], depth: int) -> Fact:
        if depth >= MAX_CASES:
            raise RefusedError("there are too many cases")
        proofs = []
        for case in cases:
            inner = OneStep(self._scope.assuming(case), self._terms, self._step, self._index)
            proofs.append(memoised.discharge(case, inner.nonnegative(depth + 1)))
        return surely(ge(self._terms[0]), *proofs)


def _same(fact: Fact) -> Fact:
    return fact


def _sign(scope: Scope, weight: Term) -> Fact:
    if (fact := shown(scope, ge(weight))) is None:
        raise RefusedError("the sign of a weight is not proved")
    return fact
