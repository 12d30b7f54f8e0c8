"""Random points as a witness gives them: numbers, matrices, sequences, functions and sets."""

import math
from fractions import Fraction

from certiform.verify.kernel.building import add, mul, number
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.points import INDEX, Listed
from tests.verify.kernel.chain_terms import NUMBERS


def point_for(draw, statement):
    """A value for each name. Sizes are integers, so those come first."""
    point = {
        name: draw.choice([0, 1, 1, 2, 2]) for name, kind in statement.symbols if kind == "integer"
    }
    for name, head in statement.heads.items():
        sizes = [int(x.value) if x.op == "number" else point[x.value[0]] for x in head.sizes]
        if head.op == "map":
            first, rest = (member(draw, math.prod(sizes)) for _ in range(2))
            point[name] = Listed(draw.randint(0, 1), [first], rest) if head.indices else first
        elif head.sort == "norm":
            point[name] = draw.choice([MAX, SUM, OPERATOR, NUCLEAR, EUCLIDEAN])
        elif head.indices:
            values = [_value(draw, sizes) for _ in range(draw.randint(0, 3))]
            formula = add(mul(draw.choice(NUMBERS), INDEX), number(1))
            rest = _value(draw, sizes) if sizes or draw.random() < 0.5 else formula
            point[name] = Listed(draw.randint(-1, 1), values, rest)
        elif name not in point:
            point[name] = _value(draw, sizes)
    return point


def member(draw, size):
    """An affine map, which is often symmetric, or a set."""
    if draw.random() < 0.2:
        return Hull([rows(draw, size, 1) for _ in range(draw.randint(1, 3))])
    matrix = rows(draw, size, size)
    if draw.random() < 0.8:
        matrix = [[matrix[min(r, c)][max(r, c)] for c in range(size)] for r in range(size)]
    return Affine(matrix, rows(draw, size, 1))


def samples(draw, size, kind, parameters):
    """Two rows, which may well not be those of any member."""
    table = [(rows(draw, size, 1), rows(draw, size, 1), _value(draw, ())) for _ in range(2)]
    return Samples(kind, parameters, table)


def rows(draw, count, columns):
    return [[_value(draw, ()) for _ in range(columns)] for _ in range(count)]


def _value(draw, shape):
    return rows(draw, *shape) if shape else Fraction(draw.choice(NUMBERS).value)
