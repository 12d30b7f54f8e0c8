"""A draft's rows of LaTeX as numbers. It shares no code with the product.

A value is an array of shape (outcomes, rows, columns), so a number is 1 × 1 and a vector is a
column. A point is a dict of names. In it a sequence is a dict, and a function is a callable.
"""

import operator
import re
from functools import partial, reduce

import numpy as np

TOLERANCE, TIE = 1e-9, 1e-13
"""Relative: by how much a link must fail, and how near two sides are for a strict one to fail."""
LAYOUT = (
    r"&&.*|& \\mbox.*|\\label\{.*?\}|\\(overset|stackrel)\{.*?\)\}+(?=\{)|\\\\|\\,|\{\}|[&$]"
    r"|\\(nonumber|notag|qedhere|left|right|[bB]ig[lr]?)(?![a-z])"
)
RELATIONS = {r"\le": "<=", r"\ge": ">=", "=": "=", "<": "<", ">": ">"}
BRACKETS = {"(": ")", "[": "]", "{": "}"}
ENDS = {"", "+", "-", ",", r"\rVert", r"\rvert", r"\rangle", *BRACKETS.values()}
FOLDS = {r"\sum": np.add, r"\max": np.maximum, r"\min": np.minimum}
UNARY = {r"\sqrt": np.sqrt, r"\log": np.log, r"\exp": np.exp}
ORDERS = {"1": 1, "2": 2, r"\infty": np.inf}


class MeaninglessError(Exception):
    """The row is not well formed, or its shapes do not fit."""


class UndefinedError(Exception):
    """The row has no value at this point, as before the start of a sequence."""


def require(condition):
    if not condition:
        raise MeaninglessError


def value(x):
    require(not isinstance(x, dict) and not callable(x))
    return x if np.ndim(x) == 3 else np.reshape(np.asarray(x, float), (1, -1, 1))


def is_number(x):
    return x.shape[1:] == (1, 1)


def number(x):
    require(is_number(x))
    return x


def whole(x):
    require(x.size == 1 and x.item() == round(x.item()))
    return round(x.item())


def transposed(x):
    return x.swapaxes(1, 2)


def plus(x, y):
    require(x.shape[1:] == y.shape[1:])
    return x + y


def times(x, y):
    if is_number(x) or is_number(y):
        return x * y
    require(x.shape[2] == y.shape[1])
    return x @ y


def dot(x, y):
    require(x.shape[1:] == y.shape[1:])
    return transposed(x) @ y


def norm(x, order=2):
    require(x.shape[2] == 1)
    return np.linalg.norm(x, order, axis=1, keepdims=True)


def member(sequence, index):
    if not isinstance(sequence, dict):
        require(isinstance(sequence, np.ndarray) and not is_number(sequence))
        sequence = {i + 1: sequence[:, [i]] for i in range(sequence.shape[1])}
    if (at := whole(index)) not in sequence:
        raise UndefinedError
    return sequence[at]


def applied(function, *parts):
    return lambda point: function(*(part(point) for part in parts))


class Parser:
    """Makes a function of a point from one side of a link. `names` is any point of the draft."""

    def __init__(self, tokens, names):
        self.tokens, self.names, self.bars = [*tokens], names, []

    def peek(self):
        return self.tokens[0] if self.tokens else ""

    def take(self, *wanted):
        require(self.tokens and (not wanted or self.peek() in wanted))
        return self.tokens.pop(0)

    def skip(self, token):
        return self.peek() == token and bool(self.take())

    def until(self, closer):
        self.bars.append(closer)
        inside = self.sum()
        self.take(self.bars.pop())
        return inside

    def sum(self):
        terms = []
        while not terms or self.peek() in ("+", "-"):
            sign = self.take() if self.peek() in ("+", "-") else "+"
            terms.append(applied(operator.neg, self.product()) if sign == "-" else self.product())
        return reduce(partial(applied, plus), terms)

    def product(self):
        found = self.factor()
        while self.peek() not in ENDS and [self.peek()] != self.bars[-1:]:
            require(not self.peek().isdigit())
            found = applied(dot if self.skip(r"\cdot") else times, found, self.factor())
        return found

    def factor(self):
        base = self.atom()
        if self.skip(r"\transposed"):
            return applied(transposed, base)
        if self.skip("^"):
            return applied(lambda x, y: number(x) ** number(y), base, self.argument())
        return base

    def argument(self):
        """As TeX takes it: a group, or one token."""
        return self.until("}") if self.skip("{") else Parser([self.take()], self.names).atom()

    def atom(self):
        token = self.take()
        if token.isdigit():
            return lambda point: value(int(token))
        if token in BRACKETS:
            return self.until(BRACKETS[token])
        if token == r"\frac":
            return applied(lambda x, y: x / number(y), self.argument(), self.argument())
        if token in UNARY:
            inside = self.argument() if token == r"\sqrt" else self.atom()
            return applied(lambda x: UNARY[token](number(x)), inside)
        if token in (r"\|", r"\lVert"):
            inside = self.until(r"\rVert" if token == r"\lVert" else token)
            order = ORDERS[self.take(*ORDERS)] if self.skip("_") else 2
            return applied(partial(norm, order=order), inside)
        if token in ("|", r"\lvert"):
            inside = self.until(r"\rvert" if token == r"\lvert" else token)
            return applied(lambda x: abs(number(x)), inside)
        if token == r"\langle":
            return applied(dot, self.until(","), self.until(r"\rangle"))
        if token in (r"\larger", r"\smaller"):
            choose = np.maximum if token == r"\larger" else np.minimum
            return applied(choose, *(applied(number, self.argument()) for _ in range(2)))
        if token == r"\integral":
            return self.integral()
        if token == r"\E":
            return self.mean()
        return self.fold(FOLDS[token]) if token in FOLDS else self.name(token)

    def integral(self):
        """Over s from 0 to 1, by Simpson's rule, which is exact in the quadratic models."""
        body, nodes = self.argument(), ((0, 1 / 6), (1 / 2, 4 / 6), (1, 1 / 6))
        return lambda point: sum(weight * body(point | {"s": s}) for s, weight in nodes)

    def mean(self):
        step = self.argument() if self.skip("_") else None
        inside = self.factor()
        return lambda point: point["tree"].mean(inside(point), step and whole(step(point)))

    def fold(self, function):
        self.take("_"), self.take("{")
        counter, _, first = self.take(), self.take("="), self.until("}")
        self.take("^")
        last, body = self.argument(), self.product()

        def folded(point):
            indices = range(whole(first(point)), whole(last(point)) + 1)
            if not indices and function is np.add:
                return value(0)
            if not indices:
                raise UndefinedError
            return reduce(function, (body(point | {counter: i}) for i in indices))

        return folded

    def name(self, token):
        def named(point):
            require(token in point)
            return point[token]

        found, sample = named, self.names.get(token)
        while self.skip("_"):
            found = applied(member, found, self.argument())
            sample = next(iter(sample.values())) if isinstance(sample, dict) else None
        if callable(sample):
            self.take("(")
            return applied(lambda f, x: f(x), found, applied(self.vector, self.until(")")))
        return applied(value, found)

    @staticmethod
    def vector(x):
        require(x.shape[1] > 1 and x.shape[2] == 1)
        return x


def row(line, phrases):
    """Its tokens, split at its relation if it has one."""
    line = re.sub(LAYOUT, " ", line).strip(" \t.,")
    for pattern, meaning in (*phrases, (r"\{?(\\[lg]e)(q|qslant)?(?![a-z])(\}(?= ))?", r"\1 ")):
        line = re.sub(pattern, meaning, line)
    tokens, depth = re.findall(r"\\[a-zA-Z]+|\\.|\S", line), 0
    for at, token in enumerate(tokens):
        depth += (token == "{") - (token == "}")
        if token in RELATIONS and depth == 0:
            return tokens[:at], RELATIONS[token], tokens[at + 1 :]
    return [], None, tokens


def side(tokens, names):
    parser = Parser(tokens, names)
    found = parser.sum()
    require(not parser.tokens)
    return found


def fails(lines, number_of_line, phrases, points):
    """Whether the link on that line is false at one of the points, at some outcome."""
    left, relation, right = row(lines[number_of_line - 1], phrases)
    require(relation)
    left = left or row(lines[number_of_line - 2], phrases)[2]
    sides, truths = [side(each, points[0]) for each in (left, right)], []
    for point in points:
        try:
            with np.errstate(divide="raise", invalid="raise", over="raise"):
                x, y = (each(point) for each in sides)
        except (UndefinedError, FloatingPointError):
            continue
        gap = plus(y, -x) / (1 + abs(x) + abs(y))
        if relation == "=":
            truths.append((abs(gap) <= TOLERANCE).all())
        else:
            gap = number(gap if "<" in relation else -gap)
            truths.append((gap >= -TOLERANCE if "=" in relation else gap > TIE).all())
    require(truths)
    return not all(truths)
