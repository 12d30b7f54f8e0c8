"""Formulas about chance on finite spaces with filtrations, with none of the kernel's code.

An outcome is two draws: the first is known at step 1, and the second at step 2. Some outcomes are
null. Others have a weight of 1/HUGE or less and values of HUGE or more, and a mean counts as
infinite once it is of that order. So a finite space can tell what is integrable from what is not.
"""

import math
import operator
from collections import Counter
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from random import Random

import numpy as np

HUGE = 10**40
FINITE = 10**10
WINDOW = range(-1, 4)
"""The integers that a "for all" is tried at."""
JUNK = 7
"""The version of a conditional mean on a null set."""

OPERATIONS = {
    "add": lambda *xs: sum(xs),
    "matrix_add": lambda *xs: sum(xs),
    "mul": lambda *xs: math.prod(xs),
    "scale": operator.mul,
    "matrix_mul": lambda *xs: reduce(np.dot, xs),
    "dot": lambda a, b: (a * b).sum(),
    "norm2": lambda a: (a * a).sum(),
    "pow": lambda x, y: x ** int(y) if y.denominator == 1 else math.isqrt(math.ceil(x)),
    "abs": abs,
    "max": max,
    "floor": math.floor,
    "matrix_eq": np.array_equal,
    "not": operator.not_,
    **{op: getattr(operator, op) for op in ("eq", "ne", "le", "lt", "ge", "gt")},
}


class Table(dict):
    """A random variable, by outcome."""

    unit = 1
    """The size of what it holds fixed at another outcome, which is finite however large."""


class Space:
    def __init__(self, seed):
        self._seed, draw = seed, Random(seed)
        self.outcomes = [*product(range(3), repeat=2)]
        rare = [1, 1, 2, 0, Fraction(1, HUGE), Fraction(1, HUGE)]
        first, second = ([1, draw.choice([1, 3]), draw.choice(rare)] for _ in range(2))
        weights = {(i, j): first[i] * second[j] for i, j in self.outcomes}
        if draw.random() < 0.3:
            weights[0, 0] *= 2  # The two draws are no longer independent.
        total = sum(weights.values())
        self.weights = {at: Fraction(weight) / total for at, weight in weights.items()}
        self._rare = [0 < each[2] < 1 for each in (first, second)]
        self.live = [at for at in self.outcomes if self.weights[at]]
        self._named = cache(self._named)
        self._table = cache(self._table)

    def holds(self, formula, **bound):
        return self.value(formula, {(name, "outcome"): at for name, at in bound.items()})

    def value(self, term, scope):
        args = term.args
        match term.op:
            case "number":
                return term.value
            case "variable" if term.symbol in scope:
                return scope[term.symbol]
            case "variable" | "function" | "matrix" | "random_integer":
                shape = tuple(self.value(size, scope) for size in term.shape)
                indices = tuple(self.value(index, scope) for index in term.indices)
                return self._named(term.symbol, term.sort, shape, indices)
            case "and" | "or":
                return (all if term.op == "and" else any)(self.value(x, scope) for x in args)
            case "implies":
                return not self.value(args[0], scope) or self.value(args[1], scope)
            case "ite":
                return self.value(args[1 if self.value(args[0], scope) else 2], scope)
            case "forall":
                return all(self._each(term, WINDOW, scope))
            case "sum":
                first, last = (int(self.value(end, scope)) for end in args[1:3])
                return sum(self._each(term, range(first, last + 1), scope))
            case "almost_surely":
                return all(self._each(term, self.live, scope))
            case "past":
                return {at: self._seen(at, self.value(args[0], scope)) for at in self.live}
            case "random":
                return self._table(term, frozenset(x for x in scope.items() if x[0] in term.free))
        values = [self.value(arg, scope) for arg in args]
        return (OPERATIONS.get(term.op) or getattr(self, f"_{term.op}"))(*values)

    def _table(self, source, scope):
        table = Table(zip(self.live, self._each(source, self.live, dict(scope)), strict=True))
        outcomes = {symbol for symbol, _ in scope if symbol[1] == "outcome"}
        held = (x for x in source.subterms() if x.indices and x.indices[0].symbol in outcomes)
        table.unit = max([1, *(np.sum(abs(self.value(x, dict(scope)))) for x in held)])
        return table

    def _each(self, binder, values, scope):
        return (self.value(binder.args[-1], scope | {binder.args[0].symbol: x}) for x in values)

    def _named(self, symbol, sort, shape, indices):
        at, *others = indices if indices and isinstance(indices[0], tuple) else (None, *indices)
        draw = Random(f"{self._seed} {symbol} {others}")
        if sort == "integer" and at is None:
            return draw.randint(1, 2) if symbol[0] in "mnr" else draw.randint(0, 2)
        seen = draw.choice([(), (0,), (0,), (1,), (1,), (0, 1)]) if at else ()
        bounds, growth = (
            draw.choice([(-2, 2), (0, 2), (0, 2), (-2, 0)]),
            draw.choice([0, 0, 1, 1, 2]),
        )
        scale = math.prod(HUGE**growth for i in seen if at[i] == 2 and self._rare[i])
        draw = Random(f"{self._seed} {symbol} {others} {[at[i] for i in seen]}")
        if at and not self.weights[at]:
            draw = Random(f"{self._seed} {symbol} {at}")
        if sort == "integer":
            return draw.randint(0, 2)
        entries = [Fraction(scale * draw.randint(*bounds)) for _ in range(math.prod(shape))]
        return np.array(entries, dtype=object).reshape(shape) if shape else entries[0]

    def _seen(self, at, step):
        return at[: max(int(step), 0)]

    def _integrable(self, table):
        size = sum(self.weights[at] * np.sum(abs(x)) for at, x in table.items())
        return size < FINITE * table.unit

    def _mean(self, table):
        return self._conditional(table, 0, self.live[0])

    def _conditional(self, table, step, outcome):
        block = [at for at in self.live if self._seen(at, step) == self._seen(outcome, step)]
        zero = 0 * table[self.live[0]]
        if not self._integrable(table) or not block:
            return zero + (JUNK if self._integrable(table) else 0)
        total = sum(table[at] * self.weights[at] for at in block)
        return total / sum(self.weights[at] for at in block)

    def _known(self, table, step):
        seen = {(self._seen(at, step), _key(x)) for at, x in table.items()}
        return len(seen) == len(dict(seen))

    def _independent(self, one, other):
        joint, left, right = Counter(), Counter(), Counter()
        for at in self.live:
            x, y = _key(one[at]), _key(other[at])
            for law, key in (joint, (x, y)), (left, x), (right, y):
                law[key] += self.weights[at]
        return all(joint[x, y] == left[x] * right[y] for x in left for y in right)


def _key(value):
    return tuple(value.flat) if isinstance(value, np.ndarray) else value


@cache
def space(seed):
    return Space(seed)
