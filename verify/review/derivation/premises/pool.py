"""Gathers the ground facts that bear on a goal, from the nearest outwards."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.kernel.building import TRUE, conjuncts, eq
from certiform.verify.kernel.classes import MAPS
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.outcomes import OUTCOME, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.premises import matching
from certiform.verify.review.derivation.premises.index import index_of, pieces
from certiform.verify.review.derivation.premises.matching import KEYS, Values, keys, own_keys, parts
from certiform.verify.review.derivation.premises.steps import earlier_members, looks_back, steps_of
from certiform.verify.review.derivation.scopes import denominators, granted
from certiform.verify.review.derivation.typical import here

MAX_UNFOLDINGS = 4
"""How deep one definition may stand inside another."""
MAX_FURTHER, MAX_FURTHER_EACH = 12, 4
"""Of the facts that bring new terms: how many one widening takes, and how many of one premise."""
PLACES_PER_TERM = 8
"""A premise that is so many places further down is as far as one that brings one more term."""
UNRELATED = 3
"""And one that shares only a parameter with those in sight counts as bringing so many more."""
NEAREST = 3
"""Of the premises: the line above is among so many."""
_OF_NUMBERS = ("function", "opaque", "random_integer")

Evident = Callable[[Scope, Term], Fact | None]


class _Candidate(NamedTuple):
    place: int
    premise: Fact
    values: Values
    body: Term
    """What it says at those values, without its conditions."""


class Pool:
    def __init__(self, scope: Scope, terms: Sequence[Term], evident: Evident) -> None:
        """`evident` proves the conditions of the premises."""
        self.scope, self._evident = scope, evident
        self.terms: dict[Term, None] = {}
        """The subterms in sight, as they are written."""
        self._places: dict[Fact, int] = {}
        self._said = {TRUE}
        """The normal forms of the comparisons so far. A premise often repeats an earlier one."""
        self._grants: dict[Term, None] = {}
        self._premises = list(index_of(scope.stated).premises)
        self._keys: set[Term] = set()
        self._names: set[Symbol] = set()
        self._targets: dict[object, list[Term]] = {}
        self._tried: set[tuple[Fact, Values]] = set()
        self._candidates: list[_Candidate] | None = None
        self._steps: dict[Term, set[Fraction]] = {}
        for step, shift in (each for term in terms for each in steps_of(term)):
            self._steps.setdefault(step, set()).add(shift)
        self.see(*terms)

    @property
    def found(self) -> list[Fact]:
        """In the order of their premises."""
        return sorted(self._places, key=self._places.__getitem__)

    @property
    def facts(self) -> list[Fact]:
        """The same, and then that the premises' denominators are not 0."""
        return [*self.found, *map(granted, self._grants)]

    def written(self, *ops: str) -> list[Term]:
        """The terms in sight that have one of these operators, and no bound variable."""
        return [term for term in self.terms if term.op in ops and matching.is_ground(term)]

    def see(self, *terms: Term) -> None:
        for term in terms:
            self._keys |= keys(term)
            self._names |= term.free
            for part in parts(term):
                if part not in self.terms:
                    self.terms[part] = None
                    self._targets.setdefault(matching.head(part), []).append(part)
                    if part.op == "matrix":
                        self._targets.setdefault(matching.ANY_POINT, []).append(part)
                    elif part.op == "grad":  # What is said of a value may bound its gradient.
                        value = Term("value", *part.args)
                        self._targets.setdefault(matching.head(value), []).append(value)
                    if part.op in KEYS:
                        self._candidates = None

    def add(self, facts: Iterable[Fact], place: int | None = None) -> None:
        """Facts from elsewhere, whose conditions are proved here. Their terms come into sight."""
        for fact in facts:
            for piece in pieces(fact):
                if piece.formula.op == "almost_surely" and self._is_at_an_outcome(piece):
                    self.add([here(self.scope, piece)], place)
                elif piece.formula.op in ("forall", "every"):
                    self._premises.append(piece)
                    self._candidates = None
                elif piece.formula.op != "implies":
                    self._places.setdefault(piece, len(self._premises) if place is None else place)
                    self._said.update(
                        [normal(piece.formula)] if piece.formula.op in COMPARISONS else []
                    )
                    if keys(piece.formula):
                        self.see(piece.formula)
                elif shown := self._condition(piece.formula):
                    self.add([memoised.detach(piece, shown)], place)
                elif not keys(piece.formula):
                    self._places.setdefault(piece, len(self._premises))

    def take_own(self, only_signs: bool = False) -> None:
        """What the premises say of the terms in sight and of no other."""
        for each in self._untried():
            own = keys(each.body)
            is_plain = not only_signs or _is_about_numbers(each.body)
            if is_plain and (own <= self._keys or self._is_a_class(each.body)):
                self._take(each)

    def take_means(self) -> None:
        """What they say of means of the terms in sight, and the nearest few that share one."""
        for each in self._untried():
            own = {key for key in keys(each.body) if not has_op(key, "mean", "conditional")}
            if self._shares_a_term(each.body) and (own <= self._keys or each.place < NEAREST):
                self._take(each)

    def unfold(self, depths: int = MAX_UNFOLDINGS) -> None:
        """The definitions of the terms in sight, and the names that have been given to them."""
        for depth in range(depths):
            equations = [each for each in self._untried() if self._defines(each, fold=depth < 2)]
            equations = [each for each in equations if not self._strays(each.body, 2)]
            for each in equations:
                self._take(each)
            if not equations:
                break
        self.take_own()

    def minimisers(self) -> Iterator[tuple[Fact, Term, list[Term]]]:
        """Each bound "for all x" that is tight at a point in sight, and other points to compare."""
        groups: dict[tuple[Fact, Values], list[_Candidate]] = {}
        for each in self._matches():
            if each.values and each.values[-1][0].shape and each.body.op in ("le", "ge"):
                groups.setdefault((each.premise, each.values[:-1]), []).append(each)
        for (premise, values), group in groups.items():
            points = {each.values[-1][1]: normal(each.body) == TRUE for each in group}
            tight = next((point for point, is_tight in points.items() if is_tight), None)
            if tight and (least := self._instance(premise, values)):
                others = dict.fromkeys([*points, *self.written("matrix")])
                fitting = [x for x in others if x.shape == tight.shape and not points.get(x)]
                yield least, tight, fitting

    def widen(self) -> None:
        """Take the nearest of the facts that bring new terms."""
        near = [each for each in self._untried() if self._shares(each.body)]
        near = [each for each in near if not self._strays(each.body, 1)]
        near.sort(key=self._distance)
        taken: list[Fact] = []
        for each in near:
            if len(taken) < MAX_FURTHER and taken.count(each.premise) < MAX_FURTHER_EACH:
                taken += [each.premise] * self._take(each)
        self.unfold()

    def _is_at_an_outcome(self, fact: Fact) -> bool:
        """Whether what holds almost surely, as at one point of a "for all", holds here."""
        return OUTCOME.symbol in self._names and not is_random(fact.formula)

    def _shares(self, body: Term) -> bool:
        is_real = (kind == "real" for _, kind in body.free & self._names)
        return self._shares_a_term(body) or any(is_real)

    def _shares_a_term(self, body: Term) -> bool:
        return any(key.op not in ("map", "named_norm") for key in keys(body) & self._keys)

    def _distance(self, candidate: _Candidate) -> float:
        new = len(keys(candidate.body) - self._keys)
        is_unrelated = not self._shares_a_term(candidate.body)
        return new + candidate.place / PLACES_PER_TERM + UNRELATED * is_unrelated

    def _is_a_class(self, body: Term) -> bool:
        return body.op in MAPS and normal(body.args[0]) in self._keys

    def _defines(self, candidate: _Candidate, fold: bool) -> bool:
        body = candidate.body
        body = body.args[1] if body.op == "almost_surely" else body
        if body.op not in ("eq", "matrix_eq") or body.args[0].op not in (*KEYS, "variable"):
            return False
        left, right = body.args
        is_a_step = bool(left.indices) and left.symbol in right.free
        if left.symbol not in self._names if left.op == "variable" else own_keys(left) - self._keys:
            return fold and not is_a_step and bool(keys(right)) and keys(right) <= self._keys
        earlier = earlier_members(left, right) if looks_back(candidate.values) else frozenset()
        return not earlier or not self._keys.isdisjoint(earlier)

    def _strays(self, body: Term, reach: int) -> bool:
        """Whether it is about a step that is further than this from all of the goal's."""
        return any(
            min((abs(shift - own) for own in self._steps.get(step, ())), default=0) > reach
            for step, shift in steps_of(body)
        )

    def _untried(self) -> list[_Candidate]:
        if self._candidates is None:
            self._candidates = list(self._matches())
        return [each for each in self._candidates if (each.premise, each.values) not in self._tried]

    def _matches(self) -> Iterator[_Candidate]:
        names = frozenset[object](self._names)
        for place, premise in enumerate(self._premises):
            self.scope.state.seconds_left()
            pattern = matching.pattern_of(premise.formula)
            for values in matching.guesses(pattern, self._targets, names):
                try:
                    yield _Candidate(place, premise, values, matching.body_at(pattern.body, values))
                except MalformedError:
                    continue

    def _condition(self, implication: Term) -> Fact | None:
        """That the consequence has no denominator of 0 is granted, if it is not evident."""
        condition, consequence = implication.args
        proofs = []
        for part in conjuncts(condition):
            if not (proof := self._taken(part) or self._evident(self.scope, part)):
                is_a_denominator = part in denominators(consequence)
                if not is_a_denominator or self._evident(self.scope, eq(*part.args)):
                    return None
                proof = granted(part)
            proofs.append(proof)
        return restated(condition, *proofs)

    def _taken(self, condition: Term) -> Fact | None:
        """An equation of matrices, if it is among the facts already."""
        equations = (
            fact for fact in self._places if fact.formula.op == condition.op == "matrix_eq"
        )
        return next((fact for fact in equations if normal(fact.formula) == normal(condition)), None)

    def _take(self, candidate: _Candidate) -> bool:
        self._tried.add((candidate.premise, candidate.values))
        body, before = candidate.body, len(self._places)
        if body.op in COMPARISONS and normal(body) in self._said:
            return False
        # A paper that has no eta(0) does not grant that eta(0) = 1/sqrt(S(0)) exists.
        is_a_member = body.op == "eq" and body.args[0].op == "function"
        is_idle = is_a_member and not own_keys(body.args[0]) <= self._keys
        if fact := self._instance(candidate.premise, candidate.values):
            self.add([fact], candidate.place)
            if body.op == "matrix_eq":
                self._aim_at(*body.args)
        if (is_taken := len(self._places) > before) and not is_idle:
            self._grants |= dict.fromkeys(denominators(body))
        return is_taken

    def _aim_at(self, name: Term, point: Term) -> None:
        """Let a premise match a function's value at a name, as if the name were written out."""
        for value in self.written("value"):
            if normal(value.args[1]) == normal(name):
                self._targets[matching.head(value)].append(value.with_args(value.args[0], point))
                self._candidates = None

    def _instance(self, fact: Fact, values: Values) -> Fact | None:
        """At the values, without the conditions that stand before a "for all"."""
        waiting = [value for _, value in values]
        while waiting or (fact.formula.op == "implies" and fact.formula.args[1].op == "every"):
            if fact.formula.op != "implies":
                fact = memoised.specialise(fact, waiting.pop(0))
            elif shown := self._condition(fact.formula):
                fact = memoised.detach(fact, shown)
            else:
                return None
        return fact


def _is_about_numbers(body: Term) -> bool:
    return body.op in MAPS or all(x.op in _OF_NUMBERS for x in keys(body))
