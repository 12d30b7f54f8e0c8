"""Gathers the ground facts that bear on a goal, from the nearest outwards."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, TRUE, ZERO, add, conjuncts, eq, ge, ne
from certiform.verify.kernel.classes import MAPS
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import OUTCOME, is_random
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws.vector_laws import norm_positive
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.derivation.closing.facts import Facts
from certiform.verify.review.derivation.closing.parameters import Parameters
from certiform.verify.review.derivation.closing.points import is_numerical
from certiform.verify.review.derivation.closing.rewriting import Rewriting
from certiform.verify.review.derivation.laws import norms
from certiform.verify.review.derivation.laws.functions import inside, signs_of
from certiform.verify.review.derivation.means.typical import here
from certiform.verify.review.derivation.premises import matching
from certiform.verify.review.derivation.premises.matching import KEYS, Values, keys, own_keys, parts
from certiform.verify.review.derivation.scopes import generalised, granted, search_of, under_way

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
MAX_NESTED_CONDITIONS = 2
_OF_CHANCE = ("known", "independent", "integrable", "gaussian")
_OF_NUMBERS = ("function", "opaque", "random_integer")


class _Candidate(NamedTuple):
    place: int
    premise: Fact
    values: Values
    body: Term
    """What it says at those values, without its conditions."""


class Pool:
    def __init__(self, scope: Scope, terms: Sequence[Term]) -> None:
        self.scope = scope
        self.terms: dict[Term, None] = {}
        """The subterms in sight, as they are written."""
        self._places: dict[Fact, int] = {}
        self._grants: dict[Term, None] = {}
        self._premises = list(_index(scope.stated).premises)
        self._keys: set[Term] = set()
        self._names: set[Symbol] = set()
        self._targets: dict[object, list[Term]] = {}
        self._tried: set[tuple[Fact, Values]] = set()
        self._candidates: list[_Candidate] | None = None
        self._steps: dict[Term, set[Fraction]] = {}
        for step, shift in (each for term in terms for each in _steps(term)):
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

    def unfold(self) -> None:
        """The definitions of the terms in sight, and the names that have been given to them."""
        for depth in range(MAX_UNFOLDINGS):
            equations = [each for each in self._untried() if self._defines(each, fold=depth < 2)]
            equations = [each for each in equations if not self._strays(each.body, 2)]
            for each in equations:
                self._take(each)
            if not equations:
                break
        self.take_own()

    def look_back(self) -> None:
        """The steps that have led to the terms in sight."""
        for each in self._untried():
            if each.body.op == "matrix_eq" and own_keys(each.body.args[0]) <= self._keys:
                self._take(each)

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
        return (
            new
            + candidate.place / PLACES_PER_TERM
            + UNRELATED * (not self._shares_a_term(candidate.body))
        )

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
        is_backwards = is_a_step and _looks_back(candidate.values)
        return not is_backwards or not self._keys.isdisjoint(_indexed(right))

    def _strays(self, body: Term, reach: int) -> bool:
        """Whether it is about a step that is further than this from all of the goal's."""
        return any(
            min((abs(shift - own) for own in self._steps.get(step, ())), default=0) > reach
            for step, shift in _steps(body)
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
            if not (proof := self._taken(part) or evident(self.scope, part)):
                if part not in _denominators(consequence) or evident(self.scope, eq(*part.args)):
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

    def _is_a_needless_quotient(self, body: Term) -> bool:
        """Whether it defines a first member that is not in sight, as eta(0) = 1/sqrt(S(0)) does.

        A paper takes no such denominator for granted.
        """
        if body.op != "eq" or not (left := body.args[0]).indices or not _denominators(body):
            return False
        return left.indices[-1].op == "number" and not own_keys(left) <= self._keys

    def _take(self, candidate: _Candidate) -> bool:
        self._tried.add((candidate.premise, candidate.values))
        if self._is_a_needless_quotient(candidate.body):
            return False
        fact = candidate.premise
        for _, value in candidate.values:
            while fact.formula.op == "implies":
                if not (shown := self._condition(fact.formula)):
                    return False
                fact = memoised.detach(fact, shown)
            fact = memoised.specialise(fact, value)
        before = len(self._places)
        self.add([fact], candidate.place)
        if is_taken := len(self._places) > before:
            self._grants |= dict.fromkeys(_denominators(candidate.body))
        return is_taken


def evident(scope: Scope, condition: Term) -> Fact | None:
    """A range, a sign or another side condition, if it follows at a glance."""
    shown = _index(scope.stated).shown
    if (key := (condition, len(search_of(scope).conditions))) not in shown:
        proofs: list[Fact] = []
        for part in conjuncts(condition):
            if not (proof := _evident(scope, part)):
                break
            proofs.append(proof)
        is_whole = len(proofs) == len(conjuncts(condition))
        shown[key] = restated(condition, *proofs) if is_whole else None
    return shown[key]


def _evident(scope: Scope, condition: Term) -> Fact | None:
    if normal(condition) == TRUE:
        return restated(condition)
    if fact := scope.known.get(normal(condition)):
        return restated(condition, fact)
    if condition.op in ("forall", "every"):
        x, body = apart(condition, scope.symbols).args
        begun, body = body.args if body.op == "implies" else (TRUE, body)
        inner = scope.binding(x) if begun == TRUE else scope.binding(x).assuming(begun)
        return (fact := evident(inner, body)) and restated(condition, generalised(x, begun, fact))
    if condition.op == "or" and (
        fact := next(filter(None, (evident(scope, x) for x in condition.args)), None)
    ):
        return restated(condition, fact)
    if condition.op == "ge" and condition.args[0].op == "norm2" and condition.args[1] == ZERO:
        return norm_positive(condition.args[0].args[0])
    if not keys(condition):
        plain = _index(scope.stated).plain
        return Parameters(scope, plain, Rewriting()).prove(condition)
    asked = search_of(scope).conditions
    if len(asked) >= MAX_NESTED_CONDITIONS or condition in asked:
        return None
    with under_way(asked, condition):
        return _from_own_terms(Pool(scope, [condition]), condition) or _from_start(scope, condition)


def _from_start(scope: Scope, condition: Term) -> Fact | None:
    """An iterate lies in a set if the first does, and each later one is a projection."""
    if condition.op != "inside" or (point := condition.args[1]).op != "matrix" or not point.indices:
        return None
    for start in (fact for fact in _index(scope.stated).premises if fact.formula.op == "inside"):
        step, first = point.indices[-1], start.formula.args[1]
        if first.symbol == point.symbol and step.op == "variable" and first != point:
            is_first, is_later = eq(step, first.indices[-1]), ge(step, add(first.indices[-1], ONE))
            begun = evident(scope, ge(*is_first.args))
            if begun and (
                later := _from_own_terms(Pool(scope.assuming(is_later), [condition]), condition)
            ):
                there = rules.arithmetic(condition, [start], [memoised.assume(is_first)], 0)
                cases = map(memoised.discharge, (is_first, is_later), (there, later))
                return restated(condition, begun, *cases)
    return None


def _from_own_terms(pool: Pool, condition: Term) -> Fact | None:
    pool.take_own()
    if fact := Facts(pool.scope, pool.facts, condition, rewrite=False).derived(
        [*norms.signs(pool.written)]
    ):
        return fact
    if condition.op == "inside":
        pool.look_back()
    pool.unfold()
    pool.add(fact for each in pool.written("proj") for fact in _lands_inside(pool, each))
    return Facts(pool.scope, pool.facts, condition, rewrite=True).derived(
        [*norms.signs(pool.written)]
    )


def _lands_inside(pool: Pool, nearest: Term) -> Iterator[Fact]:
    if is_set := evident(pool.scope, Term("convex_set", nearest.args[0])):
        yield inside(is_set, nearest)


class _Index(NamedTuple):
    premises: list[Fact]
    plain: list[Fact]
    """Those that are about variables alone."""
    shown: dict[tuple[Term, int], Fact | None]
    """The conditions that have been asked, each with how deep inside others."""


@lru_cache(maxsize=64)
def _index(stated: tuple[Fact, ...]) -> _Index:
    every = (piece for fact in stated for piece in pieces(fact))
    premises = [p for p in every if matching.pattern_of(p.formula).body.op not in _OF_CHANCE]
    plain = [p for p in premises if not keys(p.formula) and is_numerical(normal(p.formula))]
    return _Index(premises, plain, {})


@lru_cache(maxsize=20_000)
def pieces(fact: Fact) -> tuple[Fact, ...]:
    if fact.formula.op == "and":
        return tuple(p for part in fact.formula.args for p in pieces(restated(part, fact)))
    if fact.formula.op == "implies" and _has_parts(fact.formula):
        condition = fact.formula.args[0]
        inner = pieces(memoised.detach(fact, memoised.assume(condition)))
        return tuple(memoised.discharge(condition, piece) for piece in inner)
    if _has_parts(fact.formula):
        x = apart(
            fact.formula, frozenset[Symbol]().union(*(a.free for a in fact.assumptions))
        ).args[0]
        return tuple(memoised.generalise(x, p) for p in pieces(memoised.specialise(fact, x)))
    return fact, *signs_of(fact)


def _has_parts(formula: Term) -> bool:
    is_wrapped = formula.op in ("forall", "every", "implies")
    return _has_parts(formula.args[1]) if is_wrapped else formula.op == "and"


@lru_cache(maxsize=20_000)
def _steps(term: Term) -> frozenset[tuple[Term, Fraction]]:
    """The last index of each member of a sequence: its part that varies, and the constant rest."""
    members = (x for x in parts(term) if x.op in ("matrix", "function") and x.indices)
    steps = (expanded(x.indices[-1]) for x in members if x.indices[-1].sort == "integer")
    return frozenset(
        (poly.to_term({m: c for m, c in step.items() if m}), step.get((), Fraction(0)))
        for step in steps
    )


def _is_about_numbers(body: Term) -> bool:
    return body.op in MAPS or all(x.op in _OF_NUMBERS for x in keys(body))


def _indexed(term: Term) -> frozenset[Term]:
    own = (x for x in parts(term) if x.op in ("matrix", "function") and x.indices)
    return frozenset[Term]().union(*map(own_keys, own))


def _looks_back(values: Values) -> bool:
    """Whether a rule for step k + 1 is taken at k - 1, where unfolding would never end."""
    steps = (expanded(value) for x, value in values if x.sort == "integer")
    return any(step.get((), 0) < 0 for step in steps)


@lru_cache(maxsize=20_000)
def _denominators(formula: Term) -> tuple[Term, ...]:
    powers = (x.args for x in _outside_binders(formula) if x.op == "pow")
    below = (base for base, k in powers if k.op == "number" and k.value < 0)
    return tuple(ne(base) for base in below if base.op != "number")


def _outside_binders(term: Term) -> Iterator[Term]:
    if term.op not in (*BINDERS, "ite"):
        yield term
        for arg in term.args:
            yield from _outside_binders(arg)
