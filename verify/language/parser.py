"""Formulas as people type them, read straight into kernel terms. Nothing is evaluated."""

from collections.abc import Callable, Mapping
from functools import partial

from certiform.verify.kernel.building import MINUS_ONE, ONE, number
from certiform.verify.kernel.terms import Term
from certiform.verify.language.atoms import Atoms
from certiform.verify.language.elaborate.arithmetic import (
    compared,
    entry,
    is_product,
    power,
    product,
    reciprocal,
    total,
)
from certiform.verify.language.elaborate.functions import is_fraction, negative, quotient
from certiform.verify.language.names import Names
from certiform.verify.language.text.tokens import Token

_RELATIONS = {"<": "lt", "<=": "le", "=": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
_TRANSPOSES = ("T", "⊤", "top")


def parse_formula(text: str, variables: Mapping[str, str] | Names) -> Term:
    """A formula that is true or false, given its names or the sort (real or integer) of each."""
    return _Parser(text, variables if isinstance(variables, Names) else Names(variables)).whole()


def parse_arguments(text: str, names: Names, integers: bool = False) -> list[Term]:
    """Numbers in brackets, such as "(mu, 2*L)"."""
    return _Parser(text, names).arguments(integers)


class _Parser(Atoms):
    """Recursive descent: one method for each level of precedence, the loosest first."""

    def whole(self) -> Term:
        start, term = self._next, self._anything()
        self._end()
        return self._as_formula(term, start)

    def arguments(self, integers: bool) -> list[Term]:
        bracket = self._expect("(")
        size, parameter = partial(self._integer, "a size"), partial(self._number, self._anything)
        terms = self._listed(size if integers else parameter)
        self._close(bracket)
        self._end()
        return terms

    def _end(self) -> None:
        if self._next.kind != "end":
            raise self._unexpected()

    def _anything(self) -> Term:
        start = self._next
        with self._nested():
            if self._take("if"):
                condition = self._formula(self._disjunction)
                self._expect("then")
                return self._make(start, Term, "implies", condition, self._formula(self._anything))
            term = self._disjunction()
            if sign := self._take("=>"):
                if term.sort != "boolean":
                    raise self._error("this sign means 'implies'. Did you mean >=?", sign)
                return self._make(sign, Term, "implies", term, self._formula(self._anything))
            if sign := self._take("if"):
                then, condition = self._as_number(term, start), self._formula(self._anything)
                self._expect("else")
                return self._make(sign, Term, "ite", condition, then, self._number(self._anything))
            return term

    def _disjunction(self) -> Term:
        return self._joined("or", self._conjunction, "|")

    def _conjunction(self) -> Term:
        return self._joined("and", self._negation)

    def _joined(self, op: str, read: Callable[[], Term], *between_formulas: str) -> Term:
        start, parts = self._next, [read()]
        while self._take(op, *(between_formulas if parts[0].sort == "boolean" else ())):
            parts = [self._as_formula(parts[0], start), *parts[1:], self._formula(read)]
        return self._make(start, Term, op, *parts) if parts[1:] else parts[0]

    def _negation(self) -> Term:
        start = self._next
        if self._take_for_all():
            return self._for_all(start)
        if sign := self._take("not"):
            with self._nested():
                return self._make(sign, Term, "not", self._formula(self._negation))
        return self._chain()

    def _chain(self) -> Term:
        start, left = self._next, self._sum()
        if left.sort != "boolean" and (membership := self._membership(start, left)):
            return membership
        links: list[Term] = []
        signs: list[str] = []
        while sign := self._take(*_RELATIONS):
            is_between_brackets = self._text.endswith(">", 0, sign.position)
            if self._text.startswith("=<", sign.position) and not is_between_brackets:
                raise self._error("=< has no meaning. Did you mean <=?", sign)
            if sign.text == "!=" and sign.text in signs:
                raise self._error("a chain of != is ambiguous. Join the pairs with 'and'.", sign)
            self._as_value(left, start)
            right = self._value(self._sum)
            links.append(self._make(sign, compared, _RELATIONS[sign.text], left, right))
            signs.append(sign.text)
            left = right
        return self._make(start, Term, "and", *links) if links[1:] else next(iter(links), left)

    def _membership(self, start: Token, point: Term) -> Term | None:
        is_denied = self._take_words("not", "in")
        if not (is_denied or self._take_words("in") or self._take("∈")):
            return None
        problem = "'in' needs a set. For an interval, write 0 <= x <= 1"
        name = self._map_name("proj", problem, "convex_set")
        inside = self._make(start, self._names.applied, "inside", name, point)
        return Term("not", inside) if is_denied else inside

    def _sum(self) -> Term:
        start, terms = self._next, [self._product()]
        while sign := self._take("+", "-"):
            self._as_value(terms[0], start)
            terms.append(self._value(partial(self._product, sign.text == "-")))
            if terms[0].shape or terms[-1].shape or terms[-2].shape:
                self._make(sign, total, terms[0], *terms[-2:])
        return self._make(start, total, *terms)

    def _product(self, negated: bool = False) -> Term:
        start, factors = self._next, [self._signed()]
        if start.text == "-" and factors[0].op != "number":
            factors = [*factors[0].args]
        while sign := self._take("*", "/", "%"):
            self._as_value(factors[0], start)
            if sign.text == "%":
                dividend = self._as_number(self._make(sign, product, *factors), start)
                factors = [self._make(sign, Term, "mod", dividend, self._number(self._signed))]
                continue
            factor = self._value(self._signed)
            if sign.text == "*":
                factors.append(factor)
            elif len(factors) == 1 and is_fraction(factors[0], factor):
                factors = [quotient(factors[0], factor)]
            else:
                factors.append(self._make(sign, reciprocal, factor))
        if negated and factors[1:]:
            return self._make(start, product, *_opposite(factors))
        term = self._make(start, product, *factors)
        return negative(self._as_value(term, start)) if negated else term

    def _signed(self) -> Term:
        if sign := self._take("+", "-"):
            with self._nested():
                term = self._value(self._signed)
            return term if sign.text == "+" else negative(term)
        start, base = self._next, self._postfixed()
        if sign := self._take("^"):
            self._refuse_transpose(base)
            with self._nested():
                exponent = self._number(self._signed)
            return self._make(sign, power, self._as_value(base, start), exponent)
        return base

    def _postfixed(self) -> Term:
        """An atom, with its transposes and entries."""
        term = self._atom()
        while term.shape:
            sign = self._next
            if self._take("ᵀ") or any(self._take_words("^", each) for each in _TRANSPOSES):
                term = self._make(sign, Term, "transpose", term)
            elif self._take("["):
                places = self._listed(partial(self._integer, "the place of an entry"))
                self._close(sign)
                term = self._make(sign, entry, term, *places)
            else:
                break
        if self._next.text == "ᵀ" or self._ahead(2) == ["^", "⊤"]:
            advice = f"Declare one, as in {self._names.declare('x', 'vector')}."
            raise self._error(f"only a vector or a matrix has a transpose. {advice}", self._next)
        return term

    def _refuse_transpose(self, base: Term) -> None:
        """Where ^T or ^-T could be either a power or a transpose."""
        if base.shape and self._ahead(2) == ["-", "T"]:
            raise self._error("this is ambiguous. Write inv(A)^T.", self._next)
        if self._next.text == "T" and any(map(is_product, base.subterms())):
            problem = "a 1 x 1 product is a number, and needs no transpose. Write a power as ^(T)."
            raise self._error(problem, self._next)


def _opposite(factors: list[Term]) -> list[Term]:
    first, *rest = factors
    if first.op == "number" and first.value > 0 and first != ONE:
        return [number(-first.value), *rest]
    return [MINUS_ONE, *factors]
