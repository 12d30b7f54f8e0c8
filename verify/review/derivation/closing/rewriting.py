"""Turns definitions and other equations into rules with which the kernel's normal form rewrites."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import MINUS_ONE, ONE, TRUE, div, eq, mul, ne, neg, power, sub
from certiform.verify.kernel.normal import Normaliser, expanded, normal
from certiform.verify.kernel.polynomial import Polynomial, TooLargeError
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.laws.deriving import X, algebraic, at, prove
from certiform.verify.prover.laws.vector_laws import U, W
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import (
    Relation,
    has_op,
    is_inverse,
    relation,
    size,
    written_gap,
)
from certiform.verify.review.derivation.scopes import fewest

MAX_RULES = 16
MAX_TERMS, MAX_WORK = 250, 6_000
"""Of one polynomial, and of all on the way to one normal form. The latter take about 0.1 s."""
_NAMES = ("variable", "function", "opaque")
_ARITHMETIC = ("add", "mul", "matrix_add", "scale")

Sign = Callable[[Term], Fact | None]
"""Proves a condition on the parameters."""


@dataclass(frozen=True)
class Rewriting:
    rules: tuple[Fact, ...] = ()
    """Each left side is read with the rules before it, so inner terms come first."""

    def __call__(self, term: Term) -> Term:
        return _normaliser(self._equations).anew().term(term) if self.rules else normal(term)

    def side(self, formula: Term) -> Polynomial | None:
        """What a comparison compares with 0, rewritten."""
        if not (found := comparison(formula)):
            return None
        if not any(needed <= formula.free for needed in self._needs):
            return expanded(found.f)
        try:
            return _normaliser(self._equations).anew().polynomial(found.f)
        except TooLargeError:
            return None

    def applied(self, fact: Fact) -> Fact:
        """The fact, rewritten."""
        return self.shown(self(fact.formula), fact)

    def shown(self, goal: Term, *facts: Fact) -> Fact:
        """A goal that is trivial, or is the fact, once rewritten. It assumes the fewest rules."""
        given = facts[0].formula if facts else TRUE

        def suffices(kept: Sequence[Fact]) -> bool:
            fewer = Rewriting(tuple(kept))
            return fewer(goal) in (TRUE, fewer(given))

        if suffices(()):
            return rules.arithmetic(goal, facts, (), 0)
        near = self._reached(goal.free | given.free)
        return rules.arithmetic(
            goal, facts, fewest(near if suffices(near) else self.rules, suffices), 0
        )

    def _reached(self, symbols: frozenset[Symbol]) -> list[Fact]:
        """The rules that may rewrite a term with these symbols."""
        near = [
            rule for rule, needed in zip(self.rules, self._needs, strict=True) if needed <= symbols
        ]
        wider = symbols.union(*(rule.formula.free for rule in near))
        return near if wider == symbols else self._reached(wider)

    @cached_property
    def _equations(self) -> tuple[Term, ...]:
        return tuple(rule.formula for rule in self.rules)

    @cached_property
    def _needs(self) -> list[frozenset[Symbol]]:
        """For each rule, the symbols without which a term is not its left side."""
        lefts = [equation.args[0] for equation in self._equations]
        return [x.free.difference(y.symbol for y in lefts if y.symbol != x.symbol) for x in lefts]


class _Frugal(Normaliser):
    """Gives up early. Definitions inside definitions can multiply out for many seconds."""

    _work = 0

    def anew(self) -> Normaliser:
        self._work = 0
        return super().anew()

    def rewritten(self, polynomial: Polynomial) -> Polynomial:
        self._work += len(polynomial)
        if len(polynomial) > MAX_TERMS or self._work > MAX_WORK:
            raise TooLargeError("the definitions are too large to unfold")
        return super().rewritten(polynomial)


_normaliser = lru_cache(maxsize=64)(_Frugal)


@lru_cache(maxsize=50_000)
def comparison(formula: Term) -> Relation | None:
    """As `relation`, but with the sides as they are written, which many facts share."""
    if gap := written_gap(formula):
        return Relation("gt" if formula.op in ("gt", "lt") else "ge", gap)
    if formula.op in ("eq", "ne"):
        return Relation(formula.op, sub(*formula.args))
    return relation(formula) if formula.op in ("not", "almost_surely") else None


def is_rule(formula: Term) -> bool:
    """An equation of vectors, or one that names a number. The others are added up, like bounds."""
    if formula.op != "eq":
        return formula.op == "matrix_eq"
    left, right = formula.args
    if left.symbol in right.free and has_op(right, "root"):
        return False  # Such steps, as Nesterov's are, would nest their roots.
    return left.op in _NAMES or (left.op == "pow" and left.args[0].op == "weighted_norm")


def oriented(equations: Iterable[Fact], sign: Sign, first: Sequence[Fact] = ()) -> Rewriting:
    """The rules that some equations give, after the `first`. None of them rewrites for ever."""
    waiting = sorted(equations, key=lambda fact: _rank(fact.formula.args[0]))[:MAX_RULES]
    done: list[tuple[Fact, Fact, Term]] = []
    delayed: set[Fact] = set()
    while waiting:
        equation, so_far = waiting.pop(0), Rewriting((*first, *(rule for _, rule, _ in done)))
        if not (rule := _rule(equation, so_far, sign)):
            continue
        head = _head(so_far(rule.formula.args[0]))
        around = [each for each in done if head in _parts(each[2]) and each[0] not in delayed]
        if around:
            delayed.update(each[0] for each in around)
            waiting = [equation, *(each[0] for each in around), *waiting]
            done = [each for each in done if each not in around]
        elif head:
            done.append((equation, rule, head))
    return Rewriting((*first, *(rule for _, rule, _ in done)))


def cancellations(terms: Iterable[Term], sides: Iterable[Polynomial], sign: Sign) -> Iterator[Fact]:
    """The rules x·(1/x) = 1 and 1/(1/x) = x, where some normal forms have those left sides."""
    products = {monomial for side in sides for monomial in side}
    bases = {
        base
        for term in (*terms, *(x for each in products for x, _ in each))
        for base in _cancelling(term)
    }
    for base in sorted(bases.union(*(_beside_inverses({x for x, _ in each}) for each in products))):
        if is_inverse(base):
            law = algebraic(eq(power(power(X, -1), -1), X))
            yield memoised.instance(law, {X: base.args[0]})
        elif nonzero := sign(ne(base)):
            yield at(_cancelled(), {X: base}, nonzero)


@lru_cache(maxsize=50_000)
def _cancelling(term: Term) -> frozenset[Term]:
    found = frozenset[Term]().union(*map(_cancelling, term.args))
    if is_inverse(term) and is_inverse(term.args[0]):
        return found | {term.args[0]}
    if term.op != "mul":
        return found
    bases = {x.args[0] if x.op == "pow" and _is_count(x.args[1]) else x for x in term.args}
    return found | _beside_inverses(bases)


def _beside_inverses(factors: set[Term]) -> set[Term]:
    return {x.args[0] for x in factors if is_inverse(x) and x.args[0] in factors}


def _is_count(exponent: Term) -> bool:
    return exponent.op == "number" and exponent.value > 1


def _rank(left: Term) -> tuple[bool, bool, bool, int]:
    return left.op == "pow", bool(left.shape), left.op in _ARITHMETIC, size(left)


def _rule(equation: Fact, so_far: Rewriting, sign: Sign) -> Fact | None:
    """The equation as it stands; or, for vectors, solved for one of them."""
    try:
        left, right = map(so_far, equation.formula.args)
    except TooLargeError:
        return None
    if (head := _head(left)) and head not in _parts(right):
        return equation
    if not left.shape:
        return None
    gap = words.combination(words.matrix_sub(left, right))
    by_ease = sorted(gap, key=lambda w: (poly.as_constant(gap[w]) is None, -sum(map(size, w))))
    for word in filter(None, by_ease):
        head, factor = words.times(*word), poly.to_term(gap[word])
        rest = words.written({w: c for w, c in gap.items() if w != word}, left.shape)
        if head not in _parts(rest) and (nonzero := sign(ne(factor))):
            solved = so_far.shown(eq(rest, Term("scale", neg(factor), head)), equation)
            return at(_solved(), {X: factor, U: head, W: rest}, solved, nonzero)
    return None


def _head(left: Term) -> Term | None:
    """The one product or the one name that a normal form is."""
    if not left.shape:
        return left if left.op in (*_NAMES, "pow") else None
    found = list(words.combination(left).items())
    is_word = len(found) == 1 and found[0][0] and found[0][1] == expanded(ONE)
    return words.times(*found[0][0]) if is_word else None


@lru_cache(maxsize=5_000)
def _parts(term: Term) -> frozenset[Term]:
    return frozenset(term.subterms())


@cache
def _cancelled() -> Fact:
    return algebraic(eq(mul(X, power(X, -1)), ONE), ne(X))


@cache
def _solved() -> Fact:
    given = eq(W, Term("scale", neg(X), U)), ne(X)
    rewriting = rules.detach(_cancelled(), rules.assume(given[1])), rules.assume(given[0])
    return prove(eq(U, Term("scale", div(MINUS_ONE, X), W)), *given, rewriting=rewriting)
