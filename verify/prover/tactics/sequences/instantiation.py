"""What is known of the members, sums and products that a goal has in sight."""

from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from certiform.verify.kernel.building import TRUE, add, mul, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.universals import pieces
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.prover.numbers.atoms import all_atoms, by_size, has_op, variables
from certiform.verify.prover.numbers.indices import (
    Pattern,
    Place,
    is_recursive,
    patterns,
    places,
    shifts,
)
from certiform.verify.prover.numbers.presentation import inner_factors
from certiform.verify.prover.tactics.sequences.alignment import aligned

MAX_ROUNDS = 8
MAX_INSTANCES = 60
FREE_ROUNDS = 2
"""After these, a recursion is followed back only from an index that is a number."""


def universals(scope: Scope) -> list[Fact]:
    """Each "for all" that is known, the steps of the recurrences of numbers among them."""
    steps = (each.equations[-1] for each in scope.recurrences if not each.head.shape)
    found = {fact.formula: fact for fact in (*scope.universals, *map(memoised.assume, steps))}
    return list(found.values())


class Sight:
    """Gathers instances of each "for all", and equations to rewrite with.

    A recursion is used to explain a value by earlier ones. If `wide`, it also brings later ones.
    """

    def __init__(self, scope: Scope, formula: Term, wide: bool = False) -> None:
        self.scope, self.formula = scope, formula
        self.facts = [fact for fact in scope.facts if not has_op(fact.formula, "forall")]
        self.equations: list[Fact] = []
        self._wide, self._universals = wide, universals(scope)
        self._taken: set[tuple[Term, Term]] = set()
        self._brought: list[Term] = []
        for recurrence in scope.recurrences:
            firsts = () if recurrence.head.shape else recurrence.equations[:-1]
            for fact in map(memoised.assume, firsts):
                self._keep(fact)

    def simplified(self, term: Term) -> Term:
        return normal(term, tuple(each.formula for each in self.equations))

    def seen(self) -> frozenset[Place]:
        return self._places([self.formula, *(fact.formula for fact in self.facts)])

    def atoms(self) -> list[Term]:
        formulas = (self.formula, *(fact.formula for fact in self.facts))
        return sorted({a for f in formulas for a in all_atoms(self.simplified(f))}, key=by_size)

    def gather(self) -> "Sight":
        for done in range(MAX_ROUNDS):
            formulas = [self.formula, *(fact.formula for fact in self.facts)]
            self.equations = aligned(self.scope, formulas, self.equations)
            if not (new := list(self._instances(done))) or len(self._taken) > MAX_INSTANCES:
                break
            self.add(new)
        pairs = (inner_factors(atom) for atom in self.atoms())
        self.facts += [norm_positive(pair[0]) for pair in pairs if pair and pair[0] == pair[1]]
        return self

    def instances(self) -> list[Fact]:
        """Those that explain the goal's own members."""
        return list(self._instances(0))

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            self._brought.append(fact.formula)
            self._keep(fact)
            self.facts += signs_of_norms(fact.formula)

    def _keep(self, fact: Fact) -> None:
        formula = fact.formula
        if formula.op == "forall":
            self._universals.append(fact)
        elif formula.op == "eq" and self._defines(*formula.args):
            self.equations.append(fact)
        elif normal(formula) != TRUE and not has_op(formula, "forall"):
            self.facts.append(fact)

    def _defines(self, member: Term, value: Term) -> bool:
        unchanged = member.op == "function" and self.simplified(member) == normal(member)
        return unchanged and normal(member) not in self.simplified(value).subterms()

    def _places(self, formulas: Iterable[Term]) -> frozenset[Place]:
        return frozenset[Place]().union(*(places(self.simplified(each)) for each in formulas))

    @cached_property
    def _explained(self) -> frozenset[Place]:
        """The places of which an induction hypothesis speaks."""
        assumed = (each for each in self.scope.local if not has_op(each, "forall"))
        return frozenset(p for each in assumed for p in places(each) if p.at.op != "number")

    def _instances(self, done: int) -> Iterator[Fact]:
        self.scope.state.seconds_left()
        rewritten = (place for each in self.equations for place in places(each.formula.args[0]))
        seen = self.seen().union(rewritten)
        wanted = self._places([self.formula, *self._brought]) - self._explained
        if done >= FREE_ROUNDS:
            wanted = frozenset(place for place in wanted if place.at.op == "number")
        for fact in tuple(self._universals):
            index, body = fact.formula.args
            recursive = is_recursive(body, index)
            for value in self._values(fact.formula, seen, wanted, done):
                if (fact.formula, value) not in self._taken:
                    self._taken.add((fact.formula, value))
                    for piece in pieces(self.scope, memoised.specialise(fact, value)):
                        if piece.formula.op != "implies" or self._wide or not recursive:
                            yield piece

    def _values(
        self, formula: Term, seen: frozenset[Place], wanted: frozenset[Place], done: int
    ) -> list[Term]:
        index, body = formula.args
        if not (own := patterns(body, index)):
            return [x for x in variables(self.formula) if x.sort == "integer"]
        anywhere = not is_recursive(body, index) or (self._wide and not done)
        top = number(max(shifts(body, index), default=0))
        found = set()
        for family, sign, offset in own:
            for place in (each for each in seen if each.family == family):
                value = normal(mul(number(sign), sub(place.at, offset)))
                if (
                    (anywhere and done <= 2 * FREE_ROUNDS)
                    or (place in wanted and (offset == top or offset.op != "number"))
                    or all(_place(each, value) in seen for each in own)
                ):
                    found.add(value)
        return sorted(found, key=by_size)


def _place(pattern: Pattern, value: Term) -> Place:
    return Place(pattern.family, normal(add(mul(number(pattern.sign), value), pattern.offset)))


@lru_cache(maxsize=5_000)
def signs_of_norms(formula: Term) -> tuple[Fact, ...]:
    """The sign of each squared norm as it is written, which its normal form would hide."""
    squares = (t for t in formula.subterms() if t.op == "norm2" and t.free <= formula.free)
    return tuple(norm_positive(*square.args) for square in squares)
