"""A polynomial of variables that are not negative, by the signs of its coefficients.

In each order of the variables, the gaps between them are new variables that are not negative.
This is repeated until no coefficient is negative (Yang's successive difference substitution).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from itertools import accumulate, combinations, pairwise, permutations, product

from flint import fmpq_mpoly, fmpq_poly

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, add, all_of, ge, sub, variable
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.numbers import polynomial_rings

MAX_DEPTH = 5
MAX_TERMS = 400
MAX_SUBSTITUTIONS = 400
"""In the first round. It grows with the effort."""

Plan = Callable[[], Fact]
"""Proves that a polynomial in the gaps is not negative, assuming that they are not."""


def by_orders(scope: Scope, term: Term, signs: Sequence[Fact]) -> Fact:
    """term ≥ 0, where the `signs` say that each of its variables is at least 0."""
    names = [fact.formula.args[0] for fact in signs]
    orders = [
        order
        for order in permutations(range(len(names)))
        if not any(normal(ge(names[i], names[j])) in scope.known for i, j in combinations(order, 2))
    ]
    search = _Search(scope, len(names))
    if (plans := search.ordered(polynomial_rings.read(term, names), orders, MAX_DEPTH)) is None:
        raise RefusedError("some coefficient stays negative")
    known = [
        f for f in scope.facts if any(f.formula == normal(ge(*p)) for p in permutations(names, 2))
    ]
    return search.in_each_order(term, names, plans, [*signs, *known])


@cache
def _gaps(count: int) -> list[Term]:
    return [variable(f"#gap{at}") for at in range(count)]


class _Search:
    def __init__(self, scope: Scope, count: int) -> None:
        self._state, self._gaps = scope.state, _gaps(count)
        self._left = MAX_SUBSTITUTIONS * (1 + scope.state.effort)
        self._plans: dict[str, Plan] = {}

    def ordered(
        self, polynomial: fmpq_mpoly, orders: Iterable[Sequence[int]], depth: int
    ) -> dict[tuple[int, ...], Plan] | None:
        """A plan for each order, which lists some variables from the least up."""
        gaps, plans = polynomial.context().gens(), {}
        for order in orders:
            self._left -= 1
            self._state.seconds_left()
            values = dict(zip(order, accumulate(gaps[at] for at in sorted(order)), strict=True))
            moved = polynomial.compose(*(values.get(at, gap) for at, gap in enumerate(gaps)))
            if (plan := self._plan(moved, depth - 1)) is None:
                return None
            plans[tuple(order)] = plan
        return plans

    def _plan(self, polynomial: fmpq_mpoly, depth: int) -> Plan | None:
        """One polynomial has one plan, so a symmetric one is proved in one order only."""
        if (key := str(polynomial)) not in self._plans:
            if (plan := self._new_plan(polynomial, depth)) is None:
                return None
            self._plans[key] = cache(plan)
        return self._plans[key]

    def _new_plan(self, polynomial: fmpq_mpoly, depth: int) -> Plan | None:
        if len(polynomial) > MAX_TERMS:
            return None
        if all(c > 0 for c in polynomial.coeffs()):
            return partial(self._by_signs, polynomial)
        used = [at for at, degree in enumerate(polynomial.degrees()) if degree > 0]
        if self._left <= 0 or _is_negative_somewhere(polynomial):
            return None
        term = polynomial_rings.written(polynomial, self._gaps)
        if len(used) == 1 or (len(used) == 2 and len(polynomial_rings.graded(polynomial)) == 1):
            return partial(self._by_solver, term) if _has_no_sign_change(polynomial, used) else None
        if plan := self._by_parts(polynomial, min(used), depth):
            return plan
        if depth and (plans := self.ordered(polynomial, permutations(used), depth)):
            signs = [memoised.assume(ge(gap)) for gap in self._gaps]
            return partial(self.in_each_order, term, self._gaps, plans, signs)
        return None

    def _by_parts(self, polynomial: fmpq_mpoly, at: int, depth: int) -> Plan | None:
        """The coefficient of each power of one variable, on its own."""
        plans, gap = {}, polynomial.context().gen(at)
        for degree, part in polynomial_rings.graded(polynomial, at).items():
            if (plan := self._plan(part / gap**degree, min(depth, 2))) is None:
                return None
            plans[tuple(degree if k == at else 0 for k in range(len(self._gaps)))] = plan

        def prove() -> Fact:
            parts = [inference.product(_monomial(powers), plan()) for powers, plan in plans.items()]
            return inference.summed(polynomial_rings.written(polynomial, self._gaps), parts)

        return prove

    def _by_signs(self, polynomial: fmpq_mpoly) -> Fact:
        self._state.seconds_left()
        parts = [_monomial(tuple(map(int, powers))) for powers in polynomial.monoms()]
        return restated(ge(polynomial_rings.written(polynomial, self._gaps)), *parts)

    def _by_solver(self, term: Term) -> Fact:
        signs = [memoised.assume(ge(gap)) for gap in self._gaps if gap.free <= term.free]
        return rules.arithmetic(ge(term), signs, (), self._state.seconds_left())

    def in_each_order(
        self,
        term: Term,
        names: Sequence[Term],
        plans: dict[tuple[int, ...], Plan],
        known: Sequence[Fact],
    ) -> Fact:
        """term ≥ 0, from what is `known` of the names."""
        cases, laws = [], dict[Plan, Fact]()
        for order, plan in plans.items():
            self._state.seconds_left()
            if plan not in laws:
                sums = accumulate((self._gaps[at] for at in sorted(order)), add)
                values = dict(zip(names, self._gaps, strict=True))
                values |= dict(zip((names[at] for at in order), sums, strict=True))
                fact = restated(ge(substitute(term, values)), plan())
                laws[plan] = rules.discharge(all_of(*map(ge, self._gaps)), fact)
            rises = (sub(b, a) for a, b in pairwise([ZERO, *(names[at] for at in order)]))
            values = dict(zip(self._gaps, names, strict=True))
            values |= dict(zip((self._gaps[at] for at in sorted(order)), rises, strict=True))
            cases.append(rules.instance(laws[plan], values))
        return restated(ge(term), *cases, *known)


@cache
def _monomial(powers: tuple[int, ...]) -> Fact:
    """A product of the gaps is not negative."""
    for at, gap in enumerate(_gaps(len(powers))):
        if powers[at]:
            lower = _monomial((*powers[:at], powers[at] - 1, *powers[at + 1 :]))
            return inference.product(lower, memoised.assume(ge(gap)))
    return restated(ge(ONE))


def _is_negative_somewhere(polynomial: fmpq_mpoly) -> bool:
    """At a glance: at a few points, or far along an axis."""
    points = product((0, 1, 3), repeat=polynomial.context().nvars())
    return polynomial.leading_coefficient() < 0 or any(polynomial(*point) < 0 for point in points)


def _has_no_sign_change(polynomial: fmpq_mpoly, used: Sequence[int]) -> bool:
    """For one variable, or a form in two: whether each positive root is an even one."""
    coefficients = {int(powers[min(used)]): c for powers, c in polynomial.terms()}
    line = fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients) + 1)])
    return not any(k % 2 and x.imag.is_zero() and x.real > 0 for x, k in line.complex_roots())
