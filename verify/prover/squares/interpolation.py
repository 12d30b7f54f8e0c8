"""What the class of each function, map and set says about the points in sight."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations, permutations, product
from typing import NamedTuple

from certiform.verify.kernel import classes
from certiform.verify.kernel.building import ONE, ZERO, conjuncts, eq, implies, neg
from certiform.verify.kernel.classes import CLASSES, F, U, V, widened
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import LimitError
from certiform.verify.prover.engine.universals import named_values
from certiform.verify.prover.laws.deriving import of_a_map, parts
from certiform.verify.prover.laws.vector_laws import substituting
from certiform.verify.prover.numbers.atoms import by_size, depends
from certiform.verify.prover.numbers.words import zeros
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.squares.parameters import shown

MAX_POINTS = 10
"""For each function, map or set."""
KINDS = (*CLASSES, "convex_set")
_AT_A_POINT = "value", "grad", "image", "prox", "proj", "inside"


class Known(NamedTuple):
    fact: Fact
    source: str = "a known fact"
    is_of_class: bool = False


@lru_cache(maxsize=20_000)
def applications(term: Term) -> frozenset[Term]:
    """Each value, gradient, image, prox and projection that uses no bound variable."""
    inner = frozenset[Term]().union(*map(applications, term.args))
    if term.op in BINDERS:
        return frozenset(each for each in inner if term.args[0].free.isdisjoint(each.free))
    return inner | {term} if term.op in _AT_A_POINT else inner


def is_anchor(point: Term) -> bool:
    """Whether a point, such as a minimiser, comes from no sequence."""
    return not any(each.indices for each in point.subterms() if each.symbol)


def _are_related(one: Term, other: Term, index: Term | None) -> bool:
    if index is None or depends(one, index) == depends(other, index):
        return True
    fixed = other if depends(one, index) else one
    return not any(each.indices for each in named_values(fixed))


def memberships(scope: Scope) -> list[Fact]:
    return [fact for fact in scope.facts if fact.formula.op in KINDS]


class Member:
    """A function, map or set of a known class, and where some formulas in normal form use it."""

    def __init__(self, membership: Fact, formulas: Iterable[Term]) -> None:
        self.membership, self.kind = membership, membership.formula.op
        self.map, *self.parameters = membership.formula.args
        used = {each for formula in formulas for each in applications(formula)}
        self.uses = sorted((each for each in used if each.args[0] == self.map), key=by_size)
        self.landings = [each for each in self.uses if each.op in ("prox", "proj")]
        places = [each.args[-1] for each in self.uses if each not in self.landings]
        self.points = list(dict.fromkeys([*places, *map(normal, self.landings)]))

    def facts(self, scope: Scope, index: Term | None) -> Iterator[Known]:
        name = self.map.value
        pairs = sum(1 for u, v in permutations(self.points, 2) if _are_related(u, v, index))
        if pairs > MAX_POINTS * (MAX_POINTS - 1):
            raise LimitError(f"{name} is used at more than {MAX_POINTS} points")
        if self.kind == "convex_set":
            yield from (Known(fact, f"the projection on {name}") for fact in self._of_set(scope))
            return
        kind, source = CLASSES[self.kind], f"the inequality of {name}'s class"
        points = self.points
        if not kind.forms:
            return
        if self.kind == "quadratic":
            yield from (Known(fact, f"{name} being quadratic") for fact in self._of_quadratic())
            vectors = (normal(vector) for point in points for vector in summands(point))
            points = list(dict.fromkeys([*points, *vectors, *map(zeros, points)]))
        is_ordered = any(form.gap != ZERO for form in kind.forms)
        for u, v in (permutations if is_ordered else combinations)(points, 2):
            if self.has_slope_at(v) and _are_related(u, v, index):
                yield from (Known(fact, source, True) for fact in self._law(self.kind, u, v))
        for prox in self.landings:
            for u in points if kind.has_kinks else points[:1]:
                yield from (
                    Known(fact, f"{source} at a prox") for fact in self.at_prox(scope, prox, u)
                )

    @property
    def all_uses(self) -> list[Term]:
        """Those in sight, and those that the inequalities of the class bring."""
        field = CLASSES[self.kind].field if self.kind in CLASSES else ""
        ops = {"grad": ("grad", "value"), "image": ("image",), "": ()}[field]
        brought = (Term(op, self.map, point) for op in ops for point in self.points)
        return list(dict.fromkeys([*self.uses, *brought]))

    def has_slope_at(self, point: Term) -> bool:
        """A prox brings its own subgradient, so at a kink `grad` counts only if it is used."""
        is_landing = point in map(normal, self.landings) and CLASSES[self.kind].has_kinks
        return not is_landing or Term("grad", self.map, point) in self.uses

    def at_prox(self, scope: Scope, prox: Term, other: Term) -> list[Fact]:
        """That the prox exists, and what its optimality says about another point."""
        _, length, start = prox.args
        if not CLASSES[self.kind].forms:
            return []
        fact = self._instance(f"{self.kind}-prox", other, start, length)
        wanted = [part for part in conjuncts(fact.formula.args[0]) if part.op != self.kind]
        if not all(given := [shown(scope, part) for part in wanted]):
            return []
        condition = restated(fact.formula.args[0], self.membership, *filter(None, given))
        return parts(memoised.detach(fact, condition))

    def conditions(self) -> list[Fact]:
        """What the class says of its parameters."""
        if self.kind not in CLASSES or not CLASSES[self.kind].forms:
            return []
        origin = Term("zeros", *self.map.point_shape)
        found = parts(memoised.detach(self._instance(self.kind, origin, origin), self.membership))
        return [fact for fact in found if self.map.symbol not in fact.formula.free]

    def _instance(self, name: str, u: Term, v: Term, length: Term = ONE) -> Fact:
        own = CLASSES[self.kind].parameters if self.kind in CLASSES else ()
        values = {F: self.map, U: u, V: v, classes.step: length}
        return of_a_map(name, values | dict(zip(own, self.parameters, strict=True)))

    def _law(self, name: str, u: Term, v: Term, length: Term = ONE) -> list[Fact]:
        found = parts(memoised.detach(self._instance(name, u, v, length), self.membership))
        return [fact for fact in found if self.map.symbol in fact.formula.free]

    def _of_set(self, scope: Scope) -> Iterator[Fact]:
        inside = {
            fact.formula.args[1]: fact
            for fact in scope.facts
            if fact.formula.op == "inside" and fact.formula.args[0] == self.map
        }
        for each in self.landings:
            inside[normal(each)] = self.lands_inside(each)
            yield inside[normal(each)]
        for each, (point, fact) in product(self.landings, inside.items()):
            _, obtuse = self._law(self.kind, each.args[1], point)
            yield memoised.detach(obtuse, fact)

    def lands_inside(self, projection: Term) -> Fact:
        inside, _ = self._law(self.kind, projection.args[1], projection.args[1])
        return inside

    def _of_quadratic(self) -> Iterator[Fact]:
        """Its values, and that its gradient is symmetric and is linear along each point's sum."""
        name = "quadratic-gradient"
        for u in self.points:
            origin = zeros(u)
            yield from self._law(name, u, origin)
            yield from self._law(name, u, u, neg(ONE))
            for vector, weight in summands(u).items():
                yield from self._law(name, origin, vector, weight)
                origin = Term("matrix_add", origin, Term("scale", weight, vector))
        for u, v in combinations(self.points, 2):
            _, symmetric, _ = self._law(name, u, v)
            yield symmetric


def congruent(use: Term, equation: Fact) -> Fact:
    """From u = v, where `use` is something at u: the same at v is equal to it."""
    u, v = equation.formula.args
    lengths = dict(zip([classes.step], use.args[1:-1], strict=False))
    at_u, at_v = (Term(use.op, F, *lengths, x) for x in (U, V))
    same = implies(at_u, at_v) if use.op == "inside" else eq(at_u, at_v)
    law = substituting(widened(eq(U, V)), widened(same))
    return of_a_map(law, {F: use.args[0], U: u, V: v, **lengths}, equation)
