"""Normal forms of numbers and formulas: ring laws, linearity of sums, and rewriting.

A normal form has the same value as its term at every point where the rewriting equations hold.
Nothing here cancels x/x, which is 0 at 0.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import count

from flint import fmpz

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    div,
    dual,
    joined,
    mul,
    neg,
    number,
    stated,
    sub,
)
from certiform.verify.kernel.calculus import exists, expand_derivative
from certiform.verify.kernel.matrix_algebra import MatrixAlgebra
from certiform.verify.kernel.numbers import exact, fraction, is_exact, sign
from certiform.verify.kernel.operators import BINDERS, FOLDS, OPERATORS, SIGNS
from certiform.verify.kernel.polynomial import Monomial, Polynomial, TooLargeError
from certiform.verify.kernel.substitution import named_like, substitute
from certiform.verify.kernel.terms import Symbol, Term

MAX_POWER = 200
"""A larger power of a variable, or a higher root, stays opaque."""
MAX_UNROLLED = 64
MAX_REWRITES = 5_000
MAX_REMEMBERED = 50_000


class Normaliser:
    """Rewrites with each equation whose left side is one product; it ignores the others."""

    def __init__(self, equations: Iterable[Term] = ()) -> None:
        equations = tuple(equations)
        self.matrices = MatrixAlgebra(self)
        self._reserved = frozenset[Symbol]().union(*(equation.free for equation in equations))
        self._rules: list[tuple[Monomial, Term]] = []
        self._rewrites = 0
        self._forget()
        for equation in equations:
            if equation.op == "matrix_eq":
                self.matrices.learn(*equation.args)
            elif equation.op == "eq":
                self._learn(*equation.args)
            self._forget()

    def anew(self) -> "Normaliser":
        """Ready for another term: with a full allowance of rewrites, and a bounded memory."""
        self._rewrites = 0
        if len(self._polynomials) > MAX_REMEMBERED:
            self._forget()
        return self

    def term(self, term: Term) -> Term:
        """The normal form of a term of any sort."""
        if term not in self._terms:
            if (law := OPERATORS[term.op].stands_for) is not None:
                self._terms[term] = self.term(stated(law, term))
            elif term.sort == "norm":
                self._terms[term] = dual(self.term(term.args[0])) if term.args else term
            elif term.sort == "boolean":
                self._terms[term] = self._formula(term)
            elif term.sort == "matrix":
                self._terms[term] = self.matrices.term(term)
            elif term.op == "random":
                self._terms[term] = self.binder(term)
            elif term.op == "past":
                self._terms[term] = Term("past", self.term(term.args[0]))
            elif term.sort == "outcome":
                self._terms[term] = term
            elif term.sort == "map":
                self._terms[term] = term.with_args(*term.sizes, *map(self.term, term.indices))
            else:
                self._terms[term] = poly.to_term(self.polynomial(term))
        return self._terms[term]

    def _forget(self) -> None:
        self._terms: dict[Term, Term] = {}
        self._polynomials: dict[Term, Polynomial] = {}

    def _formula(self, formula: Term) -> Term:
        """A formula made of and, or, not, forall, and comparisons with zero."""
        args = formula.args
        match formula.op:
            case "and" | "or":
                joined = (all_of if formula.op == "and" else any_of)(*map(self.term, args))
                return joined.with_args(*sorted(joined.args)) if joined.op == formula.op else joined
            case "not":
                return _negation(self.term(args[0]))
            case "implies":
                return self.term(Term("or", Term("not", args[0]), args[1]))
            case "ne":
                return _negation(self.term(Term("eq", *args)))
            case "ge" | "gt":
                return self.term(Term("le" if formula.op == "ge" else "lt", *args[::-1]))
            case "matrix_eq":
                return self.matrices.equation(*args)
            case "forall" | "every":
                index, body = self.binder(formula).args
                return Term(formula.op, index, body) if index.symbol in body.free else body
            case "almost_surely":
                outcome, body = self.binder(formula).args
                return formula.with_args(outcome, body) if outcome.free <= body.free else body
            case "independent":
                return formula.with_args(*sorted(map(self.term, args)))
            case "converges":
                return self.binder(formula)
            case op if op not in SIGNS:
                return formula.with_args(*map(self.term, args))
        difference = self.polynomial(sub(*args))
        if (value := poly.as_constant(difference)) is not None:
            return TRUE if sign(exact(value)) in SIGNS[formula.op] else FALSE
        scale = poly.leading(difference)
        difference = poly.scaled(difference, 1 / (scale if formula.op == "eq" else abs(scale)))
        return Term(formula.op, poly.to_term(difference), ZERO)

    def polynomial(self, term: Term) -> Polynomial:
        """A number, expanded."""
        if term not in self._polynomials:
            self._polynomials[term] = self.rewritten(self._expand(term))
        return self._polynomials[term]

    def rewritten(self, polynomial: Polynomial) -> Polynomial:
        """`polynomial` with no left side of a rule left in it."""
        if not self._rules:
            return polynomial
        done, waiting = [], list(polynomial.items())
        while waiting:
            monomial, coefficient = waiting.pop()
            for left, right in self._rules:
                if (rest := poly.quotient(monomial, left)) is not None:
                    self.count_rewrite()
                    waiting.extend(
                        poly.product([{rest: coefficient}, self.polynomial(right)]).items()
                    )
                    break
            else:
                done.append({monomial: coefficient})
        return poly.total(done)

    def count_rewrite(self) -> None:
        self._rewrites += 1
        if self._rewrites > MAX_REWRITES:
            raise TooLargeError("rewriting does not end")

    def separate(self, index: Term, body: Term) -> Iterator[tuple[Polynomial, Term, Term]]:
        """Write `body` as a sum of products: (what is free of `index`, a new index, the rest)."""
        index, body = self._rename(index, body)
        for monomial, coefficient in self.polynomial(body).items():
            inside = tuple(factor for factor in monomial if index.free <= factor[0].free)
            outside = tuple(factor for factor in monomial if factor not in inside)
            new, rest = self._rename(index, poly.to_term({inside: Fraction(1)}))
            yield {outside: coefficient}, new, self.term(rest)

    def binder(self, term: Term) -> Term:
        """The same binder, with its bounds and its body in normal form."""
        index, *bounds, body = term.args
        index, body = self._rename(index, body)
        index, body = self._rename(index, self.term(body))
        return term.with_args(index, *map(self.term, bounds), self.term(body))

    def unrolled(self, fold: Term) -> Term | None:
        """An operator over a short range of known length, written out."""
        index, first, last, body = fold.args
        span = poly.as_constant(self.polynomial(sub(last, first)))
        if span is None or span >= MAX_UNROLLED:
            return None
        points = (add(first, number(offset)) for offset in range(int(span) + 1))
        return joined(fold, [substitute(body, {index: at}) for at in points])

    def _rename(self, index: Term, body: Term) -> tuple[Term, Term]:
        """Name a bound variable by its height, so that equal binders come out equal."""
        taken = self._reserved | (body.free - {index.symbol})
        candidates = (named_like(index, f"#{n}") for n in count(body.height))
        new = next(candidate for candidate in candidates if candidate.symbol not in taken)
        return new, body if new == index else substitute(body, {index: new})

    def _learn(self, left: Term, right: Term) -> None:
        pattern = self.polynomial(left)
        if len(pattern) == 1 and () not in pattern:
            [(monomial, coefficient)] = pattern.items()
            result = poly.scaled(self.polynomial(right), 1 / coefficient)
            if all(poly.quotient(other, monomial) is None for other in result):
                self._rules.append((monomial, poly.to_term(result)))

    def _expand(self, term: Term) -> Polynomial:
        args = term.args
        match term.op:
            case "number":
                return poly.constant(term.value)
            case "add":
                return poly.total(map(self.polynomial, args))
            case "mul":
                return poly.product(map(self.polynomial, args))
            case "pow":
                return _power(*map(self.polynomial, args))
            case op if OPERATORS[op].stands_for:
                return self.polynomial(self.term(term))
            case "ceil":
                return self.polynomial(neg(Term("floor", neg(args[0]))))
            case "mod":
                return self.polynomial(sub(args[0], mul(args[1], Term("floor", div(*args)))))
            case "derivative":
                is_formal = self.term(exists(term)) == TRUE
                return self.polynomial(expand_derivative(term)) if is_formal else poly.atom(term)
            case op if op in FOLDS and (unrolled := self.unrolled(term)) is not None:
                return self.polynomial(unrolled)
            case "sum":
                return self._sum(*args)
            case "sup":
                return self.polynomial(neg(Term("inf", args[0], neg(args[1]))))
            case op if op in BINDERS:
                return poly.atom(self.binder(term))
            case "trace":
                return self.matrices.trace(args[0])
            case "norm2" | "dot":
                return self.matrices.trace(Term("moment", args[0], args[-1]))
            case "entry":
                row, column = map(partial(Term, "unit"), args[0].shape, args[1:])
                return self.polynomial(Term("dot", args[0], Term("moment", row, column)))
            case "ite" if (condition := self.term(args[0])) in (TRUE, FALSE):
                return self.polynomial(args[1] if condition == TRUE else args[2])
        args = tuple(map(self.term, args))
        if term.op == "floor" and args[0].sort == "integer":
            return self.polynomial(term.args[0])
        if args and all(arg.op == "number" for arg in args):
            operator = OPERATORS[term.op]
            if operator.value and is_exact(x := operator.value(*(exact(a.value) for a in args))):
                return poly.constant(fraction(x))
            if args[0].value in operator.exact:
                return poly.constant(operator.exact[args[0].value])
        return poly.atom(term.with_args(*(sorted(args) if term.op in ("min", "max") else args)))

    def _sum(self, index: Term, first: Term, last: Term, body: Term) -> Polynomial:
        first, last = self.term(first), self.term(last)
        return poly.total(
            poly.product([factor, poly.atom(Term("sum", new, first, last, rest))])
            for factor, new, rest in self.separate(index, body)
        )


def _negation(formula: Term) -> Term:
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return formula.args[0] if formula.op == "not" else Term("not", formula)


def _power(base: Polynomial, exponent: Polynomial) -> Polynomial:
    value, power = poly.as_constant(base), poly.as_constant(exponent)
    if value == 1:
        return base
    if power is not None and power.denominator <= MAX_POWER:
        top = abs(power.numerator)
        if value is not None and power.denominator == 1:
            bits = value.numerator.bit_length() + value.denominator.bit_length()
            if top * bits <= poly.MAX_BITS:
                return poly.constant(value ** int(power) if value or power >= 0 else 0)
        elif top <= MAX_POWER:
            root = _root(base, power.denominator)
            return poly.product([_inverse(root) if power < 0 else root] * top)
    return poly.atom(Term("pow", poly.to_term(base), poly.to_term(exponent)))


def _root(base: Polynomial, degree: int) -> Polynomial:
    if degree == 1:
        return base
    if (value := poly.as_constant(base)) is not None:
        if value <= 0:
            return {}
        guess = Fraction(*(int(fmpz(part).root(degree)) for part in value.as_integer_ratio()))
        if guess**degree == value:
            return poly.constant(guess)
    return poly.atom(Term("pow", poly.to_term(base), number(Fraction(1, degree))))


def _inverse(base: Polynomial) -> Polynomial:
    """With 1/0 = 0, the inverse of a product is the product of the inverses everywhere."""
    if not base:
        return {}
    scale = 1 / poly.leading(base)
    if len(base) > 1:
        monic = poly.to_term(poly.scaled(base, scale))
        return poly.scaled(poly.atom(Term("pow", monic, MINUS_ONE)), scale)
    [monomial] = base
    factors = [poly.atom(Term("pow", term, MINUS_ONE)) for term, n in monomial for _ in range(n)]
    return poly.product([poly.constant(scale), *factors])


@lru_cache(maxsize=64)
def _normaliser(equations: tuple[Term, ...]) -> Normaliser:
    return Normaliser(equations)


def normal(term: Term, equations: tuple[Term, ...] = ()) -> Term:
    """The normal form of a term, where the equations hold."""
    return _normaliser(equations).anew().term(term)


def expanded(term: Term) -> Polynomial:
    """A number as a polynomial, with no rewriting."""
    return _normaliser(()).anew().polynomial(term)
