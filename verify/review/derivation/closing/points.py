"""Floating-point values of the parameters, at which their constraints hold. They only guide."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from random import Random

from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.operators import SMOOTH
from certiform.verify.kernel.polynomial import Polynomial
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import PIECEWISE, atoms, root_degree

MAX_REDRAWS = 250
"""Before the constraints are taken to have no solution that is easy to find."""
LARGEST_INTEGER = 30
"""With more as an exponent, powers are lost in rounding."""
ROUNDING = 1e-10
"""A sum that is this much smaller than its terms is 0."""
_LOGIC = ("and", "or", "not", "lt", "le", "eq")
_AMOUNTS = ("trace", "value", "sum", "mean", "conditional")
_FUNCTIONS: Mapping[str, Callable[..., float]] = {
    **{op: getattr(math, op) for op in (*SMOOTH, "floor", "pow")},
    "abs": abs,
    "min": min,
    "max": max,
    "sign": lambda x: (x > 0) - (x < 0),
    "pi": lambda: math.pi,
}


@lru_cache(maxsize=20_000)
def is_computed(atom: Term) -> bool:
    """Whether an atom is seen as a function of the numbers in it. A norm or |<u, v>| is not."""
    if root_degree(atom) == 2:
        return not all(any(x.op == "trace" for x, _ in each) for each in expanded(atom.args[0]))
    if atom.op in PIECEWISE and atom.op != "ite":
        return not any(x.op in _AMOUNTS for arg in atom.args for x in atoms(arg))
    return atom.op in _FUNCTIONS or atom.op == "ite"


@lru_cache(maxsize=50_000)
def unknowns(term: Term) -> tuple[Term, ...]:
    """The atoms whose values fix that of a number, or of a formula in normal form."""
    if term.sort == "boolean":
        parts = term.args if term.op in _LOGIC else ()
        return tuple(sorted({x for part in parts for x in unknowns(part)}))
    found = {x for x in atoms(term) if not is_computed(x)}
    inside = (arg for atom in atoms(term) if is_computed(atom) for arg in atom.args)
    return tuple(sorted(found.union(*map(unknowns, inside))))


def is_numerical(formula: Term) -> bool:
    """Whether a normal form only compares numbers."""
    is_joined = formula.op in ("and", "or", "not")
    return all(map(is_numerical, formula.args)) if is_joined else formula.op in _LOGIC


class Point:
    """An unknown that has no value yet gets a positive one."""

    def __init__(self, values: Mapping[Term, float] | None = None, seed: int = 0) -> None:
        self._values, self._random = dict(values or {}), Random(seed)

    def of(self, polynomial: Polynomial) -> float:
        terms = [
            c.numerator / c.denominator * math.prod(self._atom(x) ** k for x, k in monomial)
            for monomial, c in polynomial.items()
        ]
        total = sum(terms)
        return total if abs(total) > ROUNDING * sum(map(abs, terms)) else 0.0

    def satisfies(self, formula: Term) -> bool:
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.satisfies, formula.args))
        if formula.op not in ("lt", "le", "eq"):
            return formula.op == "not" and not self.satisfies(formula.args[0])
        value = self.of(expanded(formula.args[0]))
        return formula.op != "lt" if value == 0 else formula.op != "eq" and value < 0

    def moved_into(self, formulas: Sequence[Term]) -> bool:
        """Redraw one unknown of a formula that fails, until none does, as Moser and Tardos do."""
        failing = [f for f in formulas if not self._holds(f)]
        for step in range(MAX_REDRAWS):
            if not failing or not unknowns(formula := self._random.choice(failing)):
                break
            x = self._random.choice(unknowns(formula))
            self._values[x] = self._drawn(
                x, 1 + 3 * step / MAX_REDRAWS, self._random.random() < 0.2
            )
            if formula.op == "eq":
                self._solve(expanded(formula.args[0]), x)
            failing = [
                f for f in formulas if (not self._holds(f) if x in unknowns(f) else f in failing)
            ]
        return not failing

    def _holds(self, formula: Term) -> bool:
        try:
            return self.satisfies(formula)
        except OverflowError:
            return False

    def _solve(self, polynomial: Polynomial, x: Term) -> None:
        """One step of the secant method, which is exact for an equation that is linear in x."""
        start, before = self._values[x], self.of(polynomial)
        self._values[x] = start + 1
        if (slope := self.of(polynomial) - before) and math.isfinite(before / slope):
            root = start - before / slope
            self._values[x] = round(root) if x.sort == "integer" else root

    def _drawn(self, x: Term, spread: float, is_negative: bool) -> float:
        size = self._random.lognormvariate(0, spread)
        if x.sort == "integer":
            return 1 - int(size) if is_negative else min(2 + int(size**2), LARGEST_INTEGER)
        return -size if is_negative else size

    def _atom(self, atom: Term) -> float:
        if atom in self._values:
            return self._values[atom]
        if not is_computed(atom):
            return self._values.setdefault(atom, self._drawn(atom, 0.5, is_negative=False))
        if atom.op == "ite":
            return self.of(expanded(atom.args[1 if self.satisfies(atom.args[0]) else 2]))
        try:
            return _FUNCTIONS[atom.op](*(self.of(expanded(arg)) for arg in atom.args))
        except ValueError:
            return 0.0  # As in the kernel, outside an operator's domain.
