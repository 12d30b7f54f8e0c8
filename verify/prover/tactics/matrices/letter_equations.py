"""The equations that the letters in sight bring: of inverses, powers, sums and entries."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from certiform.verify.kernel import axioms
from certiform.verify.kernel.building import ONE, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import plainly
from certiform.verify.prover.laws import matrix_laws, range_laws
from certiform.verify.prover.laws.deriving import M, N, R, at
from certiform.verify.prover.laws.matrix_laws import P, Q, S, T
from certiform.verify.prover.laws.vector_laws import U
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import all_atoms, constant_gap, depends, has_matrices

MAX_GAP = 6
"""How many terms of a sum, or factors of a power, are taken off to reach a shorter one."""


def consequences(scope: Scope, facts: Sequence[Fact], goal: Term) -> Iterator[Fact]:
    """Equations that follow at once from some facts, or from what their letters mean."""
    for fact in facts:
        if fact.formula.op == "psd":
            yield at(matrix_laws.symmetric(), {Q: fact.formula.args[0]}, fact)
        elif fact.formula.op == "matrix_eq":
            yield from _other_side(fact)
    seen = words.matrices_in(normal(goal), *(normal(fact.formula) for fact in facts))
    folds = [each for each in seen if each.op in ("matrix_sum", "matrix_product")]
    units = [each for each in seen if each.op == "unit" and each.shape[0] != ONE]
    turned = [p for p in powers(seen) if words.turned(p) in seen or goal.op != "matrix_eq"]
    mirrored = (at(matrix_laws.power_transposed(), {Q: p.args[3], T: p.args[2]}) for p in turned)
    for law in (*_shortened(folds), *_of_units(units), *mirrored):
        if condition := plainly(scope, law.formula.args[0]):
            yield memoised.detach(law, condition)


def _other_side(equation: Fact) -> Iterator[Fact]:
    """A square matrix's inverse on one side is its inverse on the other."""
    for whole, one in permutations(equation.formula.args):
        factors = words.letters(whole) if one.op == "identity" else ()
        for cut in range(1, len(factors)):
            left, right = words.times(*factors[:cut]), words.times(*factors[cut:])
            if left.shape == one.shape:
                yield at("one-sided-inverse", {Q: left, S: right}, equation)


def _shortened(folds: Sequence[Term]) -> Iterator[Fact]:
    """Laws that take the last terms off, down to a shorter range in sight or to none."""
    for fold in folds:
        index, first, last, body = fold.args
        alike = (f.args[2] for f in folds if (f.op, *f.args[1::2]) == (fold.op, first, body))
        gaps = (constant_gap(last, other) for other in alike)
        for back in range(int(max(gap for gap in gaps if gap is not None and gap <= MAX_GAP))):
            before = normal(sub(last, number(back + 1)))
            yield range_laws.one_more(fold.op, body, before, first, index)
        yield range_laws.empty(fold.op, body, last, first, index)


def shorter_sums(scope: Scope, *terms: Term) -> Iterator[Fact]:
    """The same for sums and products of numbers."""
    folds = [a for term in terms for a in all_atoms(term) if a.op in ("sum", "product")]
    for law in _shortened(list(dict.fromkeys(filter(has_matrices, folds)))):
        if condition := plainly(scope, law.formula.args[0]):
            yield memoised.detach(law, condition)


def _of_units(units: Sequence[Term]) -> Iterator[Fact]:
    for unit in units:
        yield unit_length(unit)
    for one, other in combinations(units, 2):
        if one.shape == other.shape:
            values = {
                N: one.shape[0],
                M: one.args[1],
                R: other.args[1],
            }
            yield memoised.instance(matrix_laws.orthogonal_units(), values)


def unit_length(unit: Term) -> Fact:
    values = dict(zip((axioms.n, axioms.j), unit.args, strict=True))
    return memoised.instance(memoised.textbook("unit-length"), values)


def powers(seen: Sequence[Term]) -> list[Term]:
    """The products whose factors are all the same."""
    products = (each for each in seen if each.op == "matrix_product")
    return [p for p in products if p.args[1] == ONE and not depends(p.args[3], p.args[0])]


def _is_next(one: Term, other: Term) -> bool:
    gap = constant_gap(one.args[2], other.args[2])
    return one.args[3] == other.args[3] and gap is not None and 0 < gap <= MAX_GAP


def of_powers(seen: Sequence[Term]) -> Iterator[Fact]:
    """Laws that carry an equation between bases over to their powers. Each has its conditions."""
    found = powers(seen)
    found = [p for p in found if not any(_is_next(p, other) for other in found)]
    plain = [
        each for each in seen if each.op in ("matrix", "inverse", "transpose") or each in found
    ]
    for one in found:
        _, _, exponent, base = one.args
        for other in (each.args[3] for each in found if each.args[2] == exponent):
            for middle in (matrix_laws.identity(base), base, *plain):
                if middle.shape == (base.shape[0], other.shape[0]) and middle != one:
                    values = {Q: base, U: middle, P: other, T: exponent}
                    yield at(matrix_laws.power_passes(), values)
