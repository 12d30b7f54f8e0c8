"""A goal and the facts around it as forms, once the equations between vectors are solved."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from certiform.verify.kernel.building import ZERO, eq, ge, le, neg
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import Relation, atoms, by_size, has_matrices, relation
from certiform.verify.prover.numbers.function_field import Quotient
from certiform.verify.prover.numbers.words import matrix_sub, zeros
from certiform.verify.prover.squares.interpolation import Known, Member, memberships
from certiform.verify.prover.squares.linear_forms import (
    Form,
    Key,
    Vector,
    combined,
    inner,
    read_form,
    read_vector,
    summands,
)
from certiform.verify.prover.squares.parameter_region import Region
from certiform.verify.prover.squares.parameters import (
    Parameters,
    is_plain,
    is_unknown,
    parameters_of,
)


class Row(NamedTuple):
    """A fact that says `term op 0`."""

    known: Known
    op: str
    term: Term

    @property
    def fact(self) -> Fact:
        return restated(Term(self.op, self.term, ZERO), self.known.fact)


class Solved(NamedTuple):
    """A vector, less its `value`, is this combination of the left sides of the equations."""

    value: Vector
    origin: dict[Fact, Quotient]


class Setting:
    def __init__(
        self,
        scope: Scope,
        goal: Term,
        more: Sequence[Row] = (),
        index: Term | None = None,
        whole: bool = False,
    ) -> None:
        """With an `index`, a point that moves with it is not compared with the ends of the run.

        If `whole`, it has even the parameters that nothing links to the vectors.
        """
        self.scope, self.goal = scope, goal
        known, self.members = gathered(scope, [goal, *(row.term for row in more)], index)
        equations = [each.fact for each in known if each.fact.formula.op == "matrix_eq"]
        equations = [fact for fact in equations if all(map(is_plain, _weights(fact)))]
        terms = [
            goal,
            *(row.term for row in more),
            *(weight for fact in equations for weight in _weights(fact)),
        ]
        terms += [found.f for each in known if (found := relation(each.fact.formula))]
        terms += [formula for formula in scope.known if whole and is_plain(formula)]
        places = [use.args[-1] for member in self.members for use in member.uses]
        terms += [weight for place in places for weight in summands(place).values()]
        self.parameters = Parameters(scope, set[Term]().union(*map(parameters_of, terms)))
        self.field = self.parameters.field
        self.offered, self.rows = more, list(more)
        self.solved: dict[Term, Solved] = {}
        self._forms: dict[Term, Form] = {}
        self._products: dict[Key, Form] = {}
        for each in known:
            if each.fact.formula.op != "matrix_eq" or each.fact in equations:
                self.learn(each)

    @cached_property
    def region(self) -> Region:
        return Region(self.parameters)

    def learn(self, known: Known) -> None:
        formula = known.fact.formula
        if formula.op == "matrix_eq":
            self._solve(known.fact)
        elif (found := relation(formula)) and found.op != "ne" and not self.knows(found):
            self.rows.append(Row(known, *found))

    def knows(self, found: Relation) -> bool:
        """Whether it is a row already, or is about the parameters alone."""
        return is_plain(found.f) or any((row.op, row.term) == found for row in self.rows)

    def written(self, term: Term) -> Form:
        """In the vectors as they are written."""
        if term not in self._forms:
            self._forms[term] = read_form(term, self.parameters)
        return self._forms[term]

    def form(self, term: Term) -> Form:
        """In the vectors that the equations leave free."""
        return combined((c, self._product(key)) for key, c in self.written(term).items())

    def vector(self, term: Term) -> Vector:
        return self.reduced(read_vector(term, self.parameters))

    def reduced(self, vector: Vector) -> Vector:
        return combined((c, self._value(atom)) for atom, c in vector.items())

    def basis(self, forms: Sequence[Form]) -> list[Term]:
        """Named vectors come first, and last those that no equation moves, such as a minimiser."""
        found = {vector for form in forms for key in form if len(key) == 2 for vector in key}
        moved = {atom for each in self.solved.values() for atom in each.value}
        return sorted(
            found, key=lambda v: (v.op == "matrix" and v not in moved, by_size(v)[0], repr(v))
        )

    def cofactors(self, form: Form) -> dict[Fact, Vector]:
        """A written form exceeds its free one by each of these times its equation's left side."""
        one, half = self.field.one, self.field.one / self.field.number(2)
        found: dict[Fact, Vector] = {}
        for key, coefficient in form.items():
            for a, b in (key, key[::-1]) if len(key) == 2 else ():
                middle = combined([(half, {b: one}), (half, self._value(b))])
                for fact, share in self.solved[a].origin.items() if a in self.solved else ():
                    found[fact] = combined(
                        [(one, found.get(fact, {})), (coefficient * share, middle)]
                    )
        return {fact: vector for fact, vector in found.items() if vector}

    def _value(self, atom: Term) -> Vector:
        return self.solved[atom].value if atom in self.solved else {atom: self.field.one}

    def _product(self, key: Key) -> Form:
        if key not in self._products:
            is_pair = len(key) == 2
            self._products[key] = (
                inner(*map(self._value, key)) if is_pair else {key: self.field.one}
            )
        return self._products[key]

    def _solve(self, equation: Fact) -> None:
        """For a vector with a simple coefficient: the one that the equation defines, if it can."""
        one, difference = self.field.one, matrix_sub(*equation.formula.args)
        written = read_vector(difference, self.parameters)
        if not (vector := self.reduced(written)):
            return
        fact = restated(eq(difference, zeros(difference)), equation)
        earlier = ((-c, self.solved[a].origin) for a, c in written.items() if a in self.solved)
        origin = combined([(one, {fact: one}), *earlier])
        defined = summands(equation.formula.args[0])
        pivot = min(
            vector,
            key=lambda a: (vector[a].size, a not in defined, a.op == "matrix", -by_size(a)[0], a),
        )
        scale = one / vector.pop(pivot)
        new = Solved(combined([(-scale, vector)]), combined([(scale, origin)]))
        for atom, (value, own) in self.solved.items():
            if share := value.pop(pivot, None):
                self.solved[atom] = Solved(
                    combined([(one, value), (share, new.value)]),
                    combined([(one, own), (share, new.origin)]),
                )
        self.solved[pivot] = new
        self._products.clear()


def _weights(equation: Fact) -> list[Term]:
    return list(summands(matrix_sub(*equation.formula.args)).values())


def gathered(
    scope: Scope, terms: Iterable[Term], index: Term | None
) -> tuple[list[Known], list[Member]]:
    """The equations and comparisons that have vectors, and all that the classes add to them."""
    facts = [fact for formula, fact in scope.known.items() if formula.op != "forall"]
    facts = [fact for fact in facts if has_matrices(fact.formula)]
    formulas = [*map(normal, terms), *(normal(fact.formula) for fact in facts)]
    members = [Member(each, formulas) for each in memberships(scope)]
    known = [Known(fact) for fact in facts]
    known += [Known(fact, "what min, max or abs means") for fact in _extremes(formulas)]
    known += [each for member in members for each in member.facts(scope, index)]
    return known, members


def unknown_atoms(formulas: Iterable[Term]) -> list[Term]:
    """Those of some numbers and comparisons, and those inside each min, max and abs."""
    found: dict[Term, None] = {}
    for formula in formulas:
        if formula.sort == "boolean":
            formula = sides.f if (sides := relation(formula)) else ZERO
        for atom in filter(is_unknown, atoms(formula)):
            found[atom] = None
            if atom.op in ("min", "max", "abs"):
                found |= dict.fromkeys(unknown_atoms(atom.args))
    return list(found)


def _extremes(formulas: Iterable[Term]) -> Iterator[Fact]:
    for atom in unknown_atoms(formulas):
        if atom.op in ("min", "max"):
            yield from (restated((le if atom.op == "min" else ge)(atom, x)) for x in atom.args)
        elif atom.op == "abs":
            yield from (restated(ge(atom, x)) for x in (atom.args[0], neg(atom.args[0])))
