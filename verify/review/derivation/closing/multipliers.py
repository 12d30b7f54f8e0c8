"""Finds weights with which some comparisons add up to a contradiction, and has the kernel check it.

The comparisons are linear in some quantities, with coefficients that depend on parameters. A
linear program at one point of the parameters chooses the comparisons. Elimination then gives their
weights as polynomials, and the contradiction stands wherever those have the right signs.
"""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from fractions import Fraction
from functools import cache, reduce
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    FALSE,
    ZERO,
    add,
    all_of,
    eq,
    ge,
    gt,
    implies,
    neg,
    variable,
)
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.polynomial import Monomial, Polynomial
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.laws.deriving import at
from certiform.verify.prover.numbers import polynomial_rings
from certiform.verify.prover.numbers.atoms import grouped
from certiform.verify.review.derivation.closing.points import Point, is_computed, unknowns
from certiform.verify.review.derivation.closing.rewriting import Rewriting, comparison

LAW_COST, PLACE_COST = 0.1, 0.02
"""Of a fact in the sum, where each premise that it assumes costs 1; and of each place down."""
WITHOUT_THE_GOAL = 1e-3
"""A contradiction that needs no goal only rules out the point, so it counts for this much less."""
NEGLIGIBLE = 1e-9
"""Of a weight, against the largest."""
_LIKELIER_QUANTITY = ("variable", "function", "opaque", "pow", "norm_in", "sum", "mean", "value")

Linear = dict[Monomial, Polynomial]
"""The coefficient of each quantity. The empty product has the constant."""


class Row(NamedTuple):
    """A fact, which compares a linear form with 0 by `op`."""

    fact: Fact
    op: str
    form: Linear


def quantities(sides: Sequence[Polynomial]) -> set[Term]:
    """Atoms in which all of some numbers are linear, with inner products before step sizes."""
    monomials = [monomial for side in sides for monomial in side]
    counts = Counter(x for monomial in monomials for x, _ in monomial)
    found = {x for x in counts if not is_computed(x) and x.sort == "real"}
    found -= {x for monomial in monomials for x, k in monomial if k > 1}
    found.difference_update(*(unknowns(x) for x in counts if is_computed(x)))

    def rank(x: Term) -> tuple[int, int, Term]:
        order = _LIKELIER_QUANTITY
        return order.index(x.op) if x.op in order else len(order), -counts[x], x

    for x in sorted(found, key=rank, reverse=True):
        if x in found:
            found -= {y for each in monomials if (x, 1) in each for y, _ in each if y != x}
    return found


class Certificate:
    """Rows and their weights. The `conditions` on the parameters make them a contradiction."""

    def __init__(
        self, rows: Sequence[Row], point: Point, linear_in: Collection[Term], rewriting: Rewriting
    ) -> None:
        """The rows are the `support` at the point."""
        self._rows, self._rewriting = rows, rewriting
        weights = _weights(rows, point)
        self._weights = [poly.to_term(weight) for weight in weights]
        sides = (
            Term("mul", w, _side(row.fact)) for w, row in zip(self._weights, rows, strict=True)
        )
        rest = grouped(rewriting(neg(add(*sides))), linear_in.__contains__)
        constant = rest.pop((), {})
        self._left_over = [poly.to_term({quantity: Fraction(1)}) for quantity in rest]
        strict = next((row for row in rows if row.op == "gt"), None)
        if strict is not rows[0] and point.of(constant) > 0:
            strict = None
        self.conditions = [
            *(
                gt(w) if row is strict else ge(ZERO if row.op == "eq" else w)
                for w, row in zip(self._weights, rows, strict=True)
            ),
            (ge if strict else gt)(poly.to_term(constant)),
            *(eq(poly.to_term(coefficient)) for coefficient in rest.values()),
        ]

    def contradiction(self, shown: Callable[[Term], Fact]) -> Fact:
        """From a proof of each of the conditions."""
        signs, parts = map(shown, self.conditions), []
        for row, weight, sign in zip(self._rows, self._weights, signs, strict=False):
            fact = restated(Term(row.op, _side(row.fact), ZERO), row.fact)
            is_equation = row.op == "eq"
            parts.append(
                inference.multiple(weight, fact) if is_equation else inference.product(sign, fact)
            )
        parts.append(next(signs))
        parts += map(inference.multiple, self._left_over, signs)
        terms = [part.formula.args[0] for part in parts]
        law, names = _no_sum(tuple(part.formula.op for part in parts))
        identity = self._rewriting.shown(eq(add(*terms)))
        return at(law, dict(zip(names, terms, strict=True)), identity, *parts)


def support(rows: Sequence[Row], point: Point, has_goal: bool) -> list[Row] | None:
    """The cheapest rows that contradict each other at a point. A goal's negation is the first."""
    places = {q: at for at, q in enumerate(dict.fromkeys([(), *(q for r in rows for q in r.form)]))}
    columns = [
        (at, s) for at, row in enumerate(rows) for s in ((1, -1) if row.op == "eq" else (1,))
    ]
    values = np.zeros((len(places), len(rows)))
    for at_row, row in enumerate(rows):
        for quantity, coefficient in row.form.items():
            values[places[quantity], at_row] = point.of(coefficient)
    if not np.isfinite(values).all():
        return None
    for axis in (1, 0):
        values /= np.where((largest := abs(values).max(axis, keepdims=True)) > 0, largest, 1)
    signed = np.column_stack([*(s * values[:, at] for at, s in columns), np.eye(len(places))[0]])
    costs = [LAW_COST + len(rows[at].fact.assumptions) * (1 + PLACE_COST * at) for at, _ in columns]
    strict = np.array([*(rows[at].op == "gt" for at, _ in columns), 0], dtype=float)
    first, *_, constant = np.eye(len(strict))
    # What makes the sum false: the strict denial, a constant, or else any strict row.
    causes = [constant, strict] if strict.any() else [constant]
    for cause in [first + WITHOUT_THE_GOAL * constant] if has_goal and strict[0] else causes:
        sums = np.vstack([signed, cause])
        found = linprog([*costs, 0], A_eq=sums, b_eq=np.eye(len(sums))[-1], method="highs-ds")
        if found.status == 0:
            weights = zip(columns, found.x[:-1], strict=True)
            return [rows[at] for (at, _), x in weights if x > NEGLIGIBLE * found.x.max()] or None
    return None


def _side(fact: Fact) -> Term:
    found = comparison(fact.formula)
    assert found is not None
    return found.f


def _weights(rows: Sequence[Row], point: Point) -> list[Polynomial]:
    """Gauss's elimination without fractions. Each form carries its weights, under whole numbers."""
    forms: list[dict[Monomial | int, Polynomial]] = [
        {at: poly.constant(1), **{q: c for q, c in row.form.items() if q}}
        for at, row in enumerate(rows)
    ]
    while len(forms) > 1:
        pivots = [
            (len(c), sum(k for monomial in c for _, k in monomial), len(form), -at, q)
            for at, form in enumerate(forms)
            for q, c in form.items()
            if isinstance(q, tuple) and point.of(c)
        ]
        if not pivots:
            break
        *_, place, q = min(pivots)
        pivot = forms.pop(-place)
        forms = [_without(q, form, pivot) if q in form else form for form in forms]
    weights = _coprime([forms[0].get(at, {}) for at in range(len(rows))])
    pairs = list(zip(weights, rows, strict=True))
    lean = sum(point.of(weight) for weight, row in pairs if row.op != "eq")
    lean = lean or -sum(point.of(weight) * point.of(row.form.get((), {})) for weight, row in pairs)
    return [poly.scaled(weight, 1 if lean > 0 else -1) for weight in weights]


def _without(
    q: Monomial, form: dict[Monomial | int, Polynomial], pivot: dict[Monomial | int, Polynomial]
) -> dict[Monomial | int, Polynomial]:
    own, other = _coprime([pivot[q], poly.scaled(form[q], -1)])
    combined = {
        key: poly.total(
            [poly.product([own, form.get(key, {})]), poly.product([other, pivot.get(key, {})])]
        )
        for key in {**form, **pivot}
    }
    return {key: value for key, value in combined.items() if value}


def _coprime(polynomials: list[Polynomial]) -> list[Polynomial]:
    if any(map(poly.as_constant, polynomials)) or not any(polynomials):
        return polynomials
    names = sorted({x for each in polynomials for monomial in each for x, _ in monomial})
    read = [polynomial_rings.read(poly.to_term(each), names) for each in polynomials]
    common = reduce(lambda one, other: one.gcd(other), read)
    return [expanded(polynomial_rings.written(each / common, names)) for each in read]


@cache
def _no_sum(ops: tuple[str, ...]) -> tuple[Fact, list[Term]]:
    """Numbers that compare so with 0, one of them strictly, do not add up to 0."""
    names = [variable(f"a{at}") for at in range(len(ops))]
    signs = (Term(op, name, ZERO) for op, name in zip(ops, names, strict=True))
    return restated(implies(all_of(eq(add(*names)), *signs), FALSE)), names
