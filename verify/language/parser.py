"""Formulas as people type them, read straight into kernel terms. Nothing is evaluated."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise

from certiform.verify.kernel.building import MINUS_ONE, add, mul, variable
from certiform.verify.kernel.operators import COUNTING
from certiform.verify.kernel.terms import Term
from certiform.verify.language.cursor import BRACKETS, Cursor, sentence
from certiform.verify.language.functions import (
    FUNCTIONS,
    is_fraction,
    negative,
    piecewise,
    quotient,
    root,
)
from certiform.verify.language.names import Names
from certiform.verify.language.tokens import NO_VECTORS, FormulaError, Token

_RELATIONS = {"<": "lt", "<=": "le", "=": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
_ENCLOSING = {"|": "abs", "⌊": "floor", "⌈": "ceil"}


def parse_formula(text: str, variables: Mapping[str, str] | Names) -> Term:
    """A formula that is true or false, given the sort (real or integer) of each variable."""
    return _Parser(text, variables if isinstance(variables, Names) else Names(variables)).whole()


class _Parser(Cursor):
    """Recursive descent: one method for each level of precedence, the loosest first."""

    def __init__(self, text: str, names: Names) -> None:
        super().__init__(text)
        self._names = names

    def whole(self) -> Term:
        start, term = self._next, self._anything()
        if self._next.kind != "end":
            raise self._unexpected()
        return self._as_formula(term, start)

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
                then, condition = self._as_number(term, start), self._formula(self._disjunction)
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
        if sign := self._take("not"):
            with self._nested():
                return self._make(sign, Term, "not", self._formula(self._negation))
        return self._chain()

    def _chain(self) -> Term:
        start, sides = self._next, [self._sum()]
        ops: list[str] = []
        while sign := self._take(*_RELATIONS):
            if sign.text == "=" and self._next.text == "<":
                raise self._error("=< has no meaning. Did you mean <=?", sign)
            if sign.text == "!=" and "ne" in ops:
                raise self._error("a chain of != is ambiguous. Join the pairs with 'and'.", sign)
            self._as_number(sides[0], start)
            ops.append(_RELATIONS[sign.text])
            sides.append(self._number(self._sum))
        links = [Term(op, *pair) for op, pair in zip(ops, pairwise(sides), strict=True)]
        if links[1:]:
            return self._make(start, Term, "and", *links)
        return self._make(start, add, *(links or sides))

    def _sum(self) -> Term:
        start, terms = self._next, [self._product()]
        while sign := self._take("+", "-"):
            self._as_number(terms[0], start)
            term = self._number(self._product)
            terms.append(term if sign.text == "+" else negative(term))
        return self._make(start, add, *terms)

    def _product(self) -> Term:
        start, factors = self._next, [self._signed()]
        while sign := self._take("*", "/", "%"):
            self._as_number(factors[0], start)
            factor = self._number(self._signed)
            if sign.text == "%":
                factors = [self._make(sign, Term, "mod", mul(*factors), factor)]
            elif sign.text == "*":
                factors.append(factor)
            elif len(factors) == 1 and is_fraction(factors[0], factor):
                factors = [quotient(factors[0], factor)]
            else:
                factors.append(self._make(sign, Term, "pow", factor, MINUS_ONE))
        return self._make(start, mul, *factors)

    def _signed(self) -> Term:
        if sign := self._take("+", "-"):
            with self._nested():
                term = self._number(self._signed)
            return term if sign.text == "+" else negative(term)
        start, base = self._next, self._atom()
        if sign := self._take("^"):
            with self._nested():
                exponent = self._number(self._signed)
            return self._make(sign, Term, "pow", self._as_number(base, start), exponent)
        return base

    def _atom(self) -> Term:
        token = self._next
        if self._take(*BRACKETS):
            op = _ENCLOSING.get(token.text)
            inside = Term(op, self._number(self._anything)) if op else self._anything()
            self._close(token)
            if op == "abs":
                self._refuse_norm(token, inside)
            return inside
        if self._take("√"):
            with self._nested():
                inside = self._number(self._atom)
            if self._next.text == "^":
                raise self._error(
                    "it is not clear how far this root reaches. Use sqrt(...).", token
                )
            return root(inside)
        if token.kind not in ("number", "name"):
            found = "the formula ends" if token.kind == "end" else f"there is {token.text!r}"
            raise self._error(f"a number, a name or '(' is needed, but {found}.", token)
        self._at += 1
        if token.kind == "number":
            return Term("number", value=token.value)
        if token.text in self._names.sequences and (bracket := self._take("(", "[")):
            index = self._integer(f"the index of {token.text}")
            self._close(bracket)
            return Term("function", index, value=token.text)
        if bracket := self._take("("):
            term = self._call(token, bracket)
            self._close(bracket)
            return term
        if self._next.text == "[" and token.text not in FUNCTIONS:
            raise self._not_a_function(token, self._next)
        return self._make(token, self._names.term, token.text)

    def _refuse_norm(self, bar: Token, inside: Term) -> None:
        """Double bars around declared numbers are harmless: their norm is their absolute value."""
        (argument,) = inside.args
        doubled = self._text.startswith("||", bar.position) and argument.op == "abs"
        if doubled and {name for name, _ in inside.free} - {*self._names.variables}:
            raise self._error(f"||...|| is a norm. {NO_VECTORS} For a number, write |x|.", bar)

    def _not_a_function(self, name: Token, bracket: Token) -> FormulaError:
        problem = self._names.not_a_function(name.text, self._tokens, bracket)
        return self._error(sentence(problem), name)

    def _call(self, name: Token, bracket: Token) -> Term:
        function = name.text.lower()
        if function == "sum":
            return self._summation(name)
        if function == "piecewise":
            pieces = self._listed(self._piece)
            return self._make(name, piecewise, *pieces)
        if function not in FUNCTIONS or name.text in self._names.variables:
            raise self._not_a_function(name, bracket)
        build, least, most, on_formulas = FUNCTIONS[function]
        read = partial(self._formula if on_formulas else self._number, self._anything)
        if function in COUNTING:
            read = partial(self._integer, f"an argument of {function}")
        arguments = self._listed(lambda: [read()])
        if not least <= len(arguments) <= most:
            count = f"{least} to {most:,}" if least < most else str(least)
            noun = "arguments" if most > 1 else "argument"
            raise self._error(f"{name.text} takes {count} {noun}, not {len(arguments)}.", name)
        return self._make(name, build, *arguments)

    def _listed(self, read: Callable[[], list[Term]]) -> list[Term]:
        terms = read()
        while self._take(","):
            terms += read()
        return terms

    def _piece(self) -> list[Term]:
        form = "Write Piecewise((x, x > 0), (0, True))."
        bracket, value = self._expect("(", form), self._number(self._anything)
        self._expect(",", form)
        condition = self._formula(self._anything)
        self._close(bracket)
        return [value, condition]

    def _summation(self, name: Token) -> Term:
        """The index comes after the summand, and must be known before it."""
        form = "Write Sum(1/i, (i, 1, n))."
        if (index := self._index_ahead()) is None:
            raise self._error(f"this sum has no range. {form}", name)
        outer = self._names
        self._names = replace(outer, variables={**outer.variables, index: "integer"})
        summand = self._number(self._anything)
        self._names = outer
        self._expect(",", form)
        bracket = self._expect("(", form)
        self._at += 1
        bounds = []
        for _ in range(2):
            self._expect(",", form)
            bounds.append(self._integer("a bound of a sum"))
        self._close(bracket)
        return self._make(name, Term, "sum", variable(index, "integer"), *bounds, summand)

    def _index_ahead(self) -> str | None:
        depth = 0
        for at in range(self._at, len(self._tokens) - 2):
            sign = self._tokens[at].text
            depth += {"(": 1, ")": -1}.get(sign, 0)
            if depth < 0 or (depth == 0 and sign == ","):
                bracket, index = self._tokens[at + 1 : at + 3]
                fits = depth == 0 and bracket.text == "(" and index.kind == "name"
                return index.text if fits else None
        return None

    def _integer(self, what: str) -> Term:
        start, term = self._next, self._number(self._anything)
        if term.sort != "integer":
            reals = sorted(name for name, sort in term.free if sort == "real")
            advice = (
                f"Declare {self._names.declare(reals[0], 'integer')}, or round" if reals else ""
            )
            problem = f"{what} must be an integer. {advice or 'Round'} it with floor(...)."
            raise self._error(problem, start)
        return term
