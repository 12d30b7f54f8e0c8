"""The values at which a "for all" over reals, vectors or matrices is worth taking."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import combinations, permutations

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import FALSE, MINUS_ONE, ONE, ZERO, add, div, mul, neg, number
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import COMPARISONS, SMOOTH
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import by_size, relation, variables
from certiform.verify.prover.numbers.rational_functions import roots
from certiform.verify.prover.numbers.words import matrix_sub, zeros

_AT_A_POINT = "value", "grad", "image", "inside"
_LANDINGS = "prox", "proj"
_TWO = number(2)
MAX_PAIRED = 3
"""Of more points than this, no two are combined: the pairs would swamp the Gram method."""


class Sight:
    """What a goal and the facts about it speak of.

    A point that moves with an index has the one variable `index`, and stands for all its values.
    """

    def __init__(self, scope: Scope, terms: Iterable[Term]) -> None:
        self._terms = [*terms]
        facts = [fact.formula for fact in scope.known.values()]
        formulas = [*self._terms, *facts, *(x for r in scope.recurrences for x in r.equations)]
        self.index = scope.fresh("t", "integer", *formulas)
        self.symbols = scope.symbols.union(self.index.free, *(each.free for each in formulas))
        """What a new name must differ from."""
        self._taken: dict[Term, None] = {}
        self._named: dict[Term, None] = {}
        for formula in formulas:
            for part in formula.subterms():
                self._note(part, formula)

    def _note(self, part: Term, formula: Term) -> None:
        point = part.args[-1] if part.op in _AT_A_POINT else part
        if part.op not in (*_AT_A_POINT, *_LANDINGS, "matrix"):
            return
        bound = [
            x for x in variables(point) if x.sort == "integer" and x.symbol not in formula.free
        ]
        if bound and point.op == "matrix" and point.indices:
            point = point.with_args(*point.args[:-1], self.index)
        elif len(bound) == 1:
            point = substitute(point, {bound[0]: self.index})
        if point.free <= formula.free | self.index.free:
            (self._named if part.op == "matrix" else self._taken)[point] = None

    def points(self, u: Term, body: Term, is_one_of_several: bool = False) -> list[Term]:
        """A body that takes a function at u is first wanted where functions are taken."""
        found = [*stationary_points(u, body)]
        if not u.shape:
            return _distinct([*found, *self._numbers(u, body)])
        is_argument = any(x.op in _AT_A_POINT and u.symbol in x.free for x in body.subterms())
        wanted = frozenset().union(*(term.free for term in self._terms))
        named = (x for x in self._named if not is_argument or (x.free <= wanted and not x.indices))
        found += [x for x in (*self._taken, *named) if x.shape == u.shape]
        if is_argument:
            found += [
                x
                for x in self._named
                if self._moves(x) and x.shape == u.shape and x.symbol in wanted
            ]
        if is_one_of_several:
            later = add(self.index, ONE)
            found += [
                x.with_args(*x.args[:-1], later) for x in found if self._moves(x) and x.symbol
            ]
        return _distinct(found)

    def further(self, u: Term, body: Term, lengths: Iterable[tuple[Term, Term]]) -> list[Term]:
        """Steps against each gradient, and each difference of two; or else simple combinations.

        `lengths` has each function with a step size that suits it.
        """
        points = self.points(u, body)
        if not u.shape:
            return _distinct([*map(neg, points), *(div(x, _TWO) for x in points)])
        found, paired = [], points * (len(points) <= MAX_PAIRED)
        for f, length in (each for each in lengths if each[0].symbol in body.free):
            f = next(x for x in body.subterms() if x.symbol == f.symbol)
            slopes = [(x, Term("grad", f, x)) for x in points if x.shape == f.point_shape]
            if body.op == "every":
                pairs = permutations(slopes if paired else (), 2)
                slopes = [(x, matrix_sub(g, other)) for (x, g), (_, other) in pairs]
            found += [matrix_sub(x, Term("scale", length, g)) for x, g in slopes]
        if not found:
            found = [zeros(u), *(Term("scale", MINUS_ONE, x) for x in points)]
            found += [matrix_sub(*pair) for pair in permutations(paired, 2)]
            found += [Term("matrix_add", *pair) for pair in combinations(paired, 2)]
        return _distinct(found)

    def _moves(self, point: Term) -> bool:
        return self.index.symbol in point.free

    def _numbers(self, u: Term, body: Term) -> Iterator[Term]:
        """What gives the body an argument that the goal has; the goal's margin; and any ends."""
        for term in self._terms:
            for own in (x for x in body.subterms() if x.op in SMOOTH and u.symbol in x.free):
                for other in (x for x in term.subterms() if x.op == own.op and x.free <= term.free):
                    yield from _roots(add(own.args[0], neg(other.args[0])), u)
            yield from (x for x in variables(term) if x.sort == "real")
            if term.sort == "boolean" and (found := relation(term)):
                yield div(neg(found.f), _TWO)
        if body.op == "le" and u.symbol not in body.args[0].free:  # Half way below a lower bound.
            yield from _roots(add(body.args[1], neg(div(body.args[0], _TWO))), u)
        guards = (x.args[0] for x in body.subterms() if x.op == "implies")
        for each in (x for guard in guards for x in guard.subterms() if x.op in ("le", "ge")):
            yield from _roots(add(each.args[0], neg(each.args[1])), u)
        yield from (ZERO, ONE)


def stationary_points(u: Term, body: Term) -> Iterator[Term]:
    """Where a number, or the two sides' difference in a formula, has no slope in u."""
    for part in body.subterms() if body.sort == "boolean" else [body]:
        term = add(part.args[0], neg(part.args[1])) if part.op in COMPARISONS else part
        if (part.op in COMPARISONS or part == body) and term.sort == "real":
            with suppress(*FAILURES):
                found = _vertex(u, term) if u.shape else _critical(u, term)
                yield from (x for x in found if x.free <= body.free - {u.symbol})


def _critical(u: Term, term: Term) -> Iterator[Term]:
    """At a kink, or where the slope is 0."""
    yield from (x for each in term.subterms() if each.op == "abs" for x in _roots(each.args[0], u))
    found = _roots(differentiate(term, u), u)
    yield from (x for x in found if normal(Domain({}).defined(x)) != FALSE)


def _roots(term: Term, u: Term) -> tuple[Term, ...]:
    with suppress(*FAILURES):
        return roots(normal(term), u)
    return ()


def _vertex(u: Term, term: Term) -> list[Term]:
    """−w/(2a), if the term is a·‖u‖² + ⟨w, u⟩ + c."""
    others = (x for x in term.subterms() if x.shape == u.shape and u.symbol not in x.free)
    vectors = {normal(Term("dot", u, x)): x for x in sorted(others, key=by_size, reverse=True)}
    square, curvature, slope = normal(Term("norm2", u)), [], [zeros(u)]
    for monomial, coefficient in expanded(term).items():
        own = poly.to_term({tuple(x for x in monomial if u.symbol in x[0].free): coefficient**0})
        rest = poly.to_term({tuple(x for x in monomial if u.symbol not in x[0].free): coefficient})
        if own == square:
            curvature.append(rest)
        elif own in vectors:
            slope.append(Term("scale", rest, vectors[own]))
        elif own != ONE:
            return []
    scale = div(MINUS_ONE, mul(_TWO, add(*curvature)))
    return [normal(Term("scale", scale, Term("matrix_add", *slope, zeros(u))))] * bool(curvature)


def _distinct(terms: Iterable[Term]) -> list[Term]:
    found: dict[Term, Term] = {}
    for term in terms:
        found.setdefault(normal(term), term)
    return [*found.values()]
