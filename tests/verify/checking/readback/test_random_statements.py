"""Random statements of the whole language, with awkward names, shapes and constants."""

import random
from fractions import Fraction

import pytest

from certiform.verify.checking.readback.reading import read_back
from certiform.verify.checking.readback.sameness import Forms
from certiform.verify.kernel.building import ONE, add, for_each, from_on, number, variable
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.numbers import UndefinedError, UnknownError, is_exact
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term

PLAIN = list("abcghpqrsuvwyzABCFGHMNU")
AWKWARD = [
    *("e", "E", "I", "T", "d", "x", "dim", "oo", "log", "sqrt", "tr", "norm", "zeros", "unit"),
    *("Sum", "min", "true", "for", "all", "in", "at", "of", "size", "real", "convex", "diag"),
    *("a_i", "x_1", "i", "i'", "\\eta", "x, y", "a; b", "2", "and", "µ", "plain0", "f(x)"),
]
NUMBERS = [*map(number, (0, 1, 1, -1, -1, 2, -3, Fraction(1, 2), Fraction(-2, 3)))]


class Draw:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        names = iter(self.rng.sample(PLAIN + AWKWARD * (seed % 2), len(PLAIN)))
        self.reals = [variable(next(names)) for _ in range(2)]
        self.integers = [variable(next(names), "integer") for _ in range(2)]
        self.sizes = [*self.integers, add(self.integers[0], ONE), ONE]
        self.sequence, self.f, self.F, self.C = (next(names) for _ in range(4))
        self.matrices = {
            (rows, columns): next(names, None)
            for rows in self.sizes[::2]
            for columns in self.sizes[1::2]
        }
        self.indices = [variable(x, "integer") for x in ("i", "j", self.reals[0].value[0], "e")]
        self.bound = []

    def map(self, name):
        return Term("map", self.sizes[0], value=name)

    def integer(self):
        leaf = self.rng.choice([*self.integers, *self.bound, *self.bound, ONE, number(2)])
        return leaf if self.rng.random() < 0.8 else add(leaf, number(self.rng.choice([-1, 1])))

    def binder(self, build, body):
        index, ends = self.rng.choice(self.indices), (self.integer(), self.integer())
        self.bound.append(index)
        inside = body()
        self.bound.pop()
        return build(index, *ends, inside)

    def number(self, depth):
        rng, size = self.rng, self.rng.choice(self.sizes)
        if depth <= 0:
            member = Term("function", self.integer(), value=self.sequence)
            return rng.choice([*self.reals, *self.reals, self.integer(), member, *NUMBERS])

        def n():
            return self.number(depth - rng.choice((1, 1, 2)))

        def m(rows=size, columns=rng.choice(self.sizes)):  # noqa: B008
            return self.matrix(rows, columns, depth - 1)

        fold = rng.choice(["sum", "product", "range_min", "range_max"])
        return rng.choice(
            [
                *[lambda: Term(rng.choice(["add", "mul", "mul"]), n(), n())] * 4,
                *[lambda: Term(rng.choice(["add", "mul", "min"]), n(), n(), n())] * 2,
                *[lambda: Term("pow", n(), rng.choice([*NUMBERS, n()]))] * 3,
                lambda: Term(rng.choice(["abs", "log", "sign", "floor", "exp"]), n()),
                lambda: Term("mod", n(), n()),
                lambda: Term("ite", self.formula(depth - 2), n(), n()),
                lambda: self.binder(lambda *parts: Term(fold, *parts), n),
                lambda: self.binder(lambda i, first, _, body: Term("series", i, first, body), n),
                lambda: Term("pow", Term("norm2", m()), number(Fraction(1, 2))),
                lambda: Term("norm2", m()),
                lambda: Term("dot", m(), m()),
                lambda: Term("trace", m(size, size)),
                lambda: Term("entry", m(), self.integer(), self.integer()),
                lambda: Term("value", self.map(self.f), m(self.sizes[0], ONE)),
            ]
        )()

    def matrix(self, rows, columns, depth):
        rng, inner = self.rng, self.rng.choice(self.sizes)

        def m(rows=rows, columns=columns):
            return self.matrix(rows, columns, depth - 1)

        name = self.matrices.get((rows, columns))
        choices = [lambda: Term("zeros", rows, columns)]
        choices += [lambda: Term("matrix", rows, columns, value=name)] * 6 * bool(name)
        choices += [lambda: Term("identity", rows)] * 2 * (rows == columns)
        choices += [lambda: Term("unit", rows, self.integer())] * 2 * (columns == ONE)
        if depth > 0:
            choices += [
                lambda: Term("matrix_add", m(), m()),
                lambda: Term("scale", self.number(depth - 1), m()),
                lambda: Term("matrix_mul", m(rows, inner), m(inner, columns)),
                lambda: Term("moment", m(rows, inner), m(columns, inner)),
                lambda: Term("transpose", m(columns, rows)),
                lambda: Term("entry_sign", m()),
                lambda: Term("svd_power", m(), rng.choice(NUMBERS)),
                lambda: self.binder(lambda *parts: Term("matrix_sum", *parts), m),
                lambda: self.binder(
                    lambda i, *rest: Term("diag", i, rows, columns, rest[-1]),
                    lambda: self.number(depth - 1),
                ),
            ] * 2
        if depth > 0 and rows == columns != ONE:
            choices += [lambda: Term("inverse", m())]
            choices += [lambda: Term("matrix_power", m(), self.integer())]
        if depth > 0 and (rows, columns) == (self.sizes[0], ONE):
            fields = ("grad", self.f), ("image", self.F), ("proj", self.C)
            choices += [lambda x=x, name=name: Term(x, self.map(name), m()) for x, name in fields]
        return rng.choice(choices)()

    def formula(self, depth):
        rng, shape = self.rng, self.rng.choices(self.sizes, k=2)

        def b():
            return self.formula(depth - 1)

        def guarded(index, _, __, body):
            return Term("forall", index, Term("implies", Term("ge", index, self.number(0)), body))

        relation = rng.choice(["le", "lt", "eq", "ne", "ge", "gt"])
        choices = [lambda: Term(relation, self.number(depth), self.number(depth - 1))] * 6
        choices += [lambda: Term("matrix_eq", *(self.matrix(*shape, depth) for _ in "lr"))] * 2
        if depth > 0:
            choices += [
                lambda: Term(rng.choice(["and", "or"]), *(b() for _ in range(rng.randrange(4)))),
                lambda: Term("not", b()),
                lambda: Term("implies", b(), b()),
                lambda: Term("inside", self.map(self.C), self.matrix(self.sizes[0], ONE, 1)),
                lambda: self.binder(rng.choice([for_each, guarded]), b),
                lambda: self.binder(lambda i, first, _, body: from_on(i, first, body), b),
            ]
        return rng.choice(choices)()

    def statement(self):
        given, conclusion, recurrences = [self.formula(2)], self.formula(3), ()
        if self.rng.random() < 0.3:
            head = Term("matrix", self.sizes[2], ONE, variable("t", "integer"), value="W")
            first = head.with_args(*head.shape, number(0))
            first = self.rng.choice([first, self.matrix(*head.shape, 1)])
            step = Term("matrix_add", head, self.matrix(*head.shape, 1))
            recurrences = (Recurrence(head, (first,), step),)
        used = Term("and", *given, conclusion, *(x for r in recurrences for x in r.equations)).free
        classes = [
            Term("smooth_strongly_convex", self.map(self.f), self.reals[0], add(*self.reals)),
            Term("cocoercive", self.map(self.F), number(Fraction(1, 2))),
            Term("convex_set", self.map(self.C)),
        ]
        given += [each for each in classes if each.args[0].symbol in used]
        return Statement("random", tuple(given), conclusion, recurrences)


def statements(seeds):
    for seed in seeds:
        try:
            yield seed, Draw(seed).statement()
        except MalformedError:  # Such as a size that holds a bound variable.
            continue


def test_every_statement_is_read_back():
    drawn = dict(statements(range(250)))
    assert len(drawn) > 150
    assert {seed: problem for seed, x in drawn.items() if (problem := read_back(x).problem)} == {}


def value(term, point):
    try:
        found = Evaluator(point).value(term)
    except UndefinedError:
        return "undefined"
    except UnknownError:
        return None
    return found if is_exact(found) else None


@pytest.mark.parametrize("seed", range(2))
def test_terms_of_one_form_have_the_same_value_and_domain(seed):
    rng, forms, found, compared = random.Random(seed), Forms(), {}, 0
    leaves = [variable("x"), variable("y"), variable("x"), *NUMBERS]

    def drawn(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice(leaves)
        op = rng.choice(["add", "mul", "mul", "pow", "pow", "abs"])
        right = [] if op == "abs" else [rng.choice(NUMBERS) if op == "pow" else drawn(depth - 1)]
        return Term(op, drawn(depth - 1), *right)

    points = [{"x": x, "y": y} for x, y in [(0, 1), (-1, 0), (4, -4), (1, 1)]]
    for term in {drawn(3): None for _ in range(2500)}:
        other = found.setdefault(forms.of(term), term)
        for point in points if other is not term else ():
            if None not in (values := (value(term, point), value(other, point))):
                assert values[0] == values[1], (term, other, point)
                compared += 1
    assert compared > 1000
