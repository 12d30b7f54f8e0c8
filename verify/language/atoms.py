"""The part of the grammar that holds together by itself: numbers, names, brackets and calls."""

from dataclasses import replace
from functools import partial

from certiform.verify.kernel.operators import COUNTING, OPERATORS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.binders import FOLDED, Binders
from certiform.verify.language.cursor import sentence
from certiform.verify.language.elaborate.arithmetic import NoVectorError, dot, norm
from certiform.verify.language.elaborate.functions import FUNCTIONS, Function, piecewise, root
from certiform.verify.language.elaborate.structures import STRUCTURES
from certiform.verify.language.kinds import MAPS, field_of
from certiform.verify.language.noise import mean
from certiform.verify.language.spelling import stem_and_subscript
from certiform.verify.language.text.tokens import FormulaError, Token

_ROUNDING = {"⌊": "floor", "⌈": "ceil"}
_OF_A_MAP = {
    "grad": ("grad", "grad(f, x) needs a function", "convex"),
    "prox": ("grad", "prox(f, step, x) needs a function", "convex"),
    "proj": ("proj", "proj(C, x) needs a set", "convex_set"),
}
"""What the first argument must have, that in words, and a kind that has it."""


class Atoms(Binders):
    _inner_bars = -1
    """Where the last vector between two bars ended. One more bar makes that its norm."""

    def _atom(self) -> Term:
        token = self._next
        if token.kind == "sign":
            return self._enclosed(token)
        if token.kind == "end":
            raise self._error("a number, a name or '(' is needed, but the formula ends.", token)
        if name := self._derivative_ahead():
            return self._derivative(name)
        self._at += 1
        return Term("number", value=token.value) if token.kind == "number" else self._named(token)

    def _enclosed(self, token: Token) -> Term:
        if self._take("(", "["):
            inside = self._anything()
        elif self._take(*_ROUNDING):
            inside = Term(_ROUNDING[token.text], self._number(self._anything))
        elif self._take("|"):
            return self._between_bars(token)
        elif self._take("‖"):
            inside = self._make(token, norm, self._value(self._anything))
            self._close(token)
            return self._which_norm(inside)
        elif self._take("<", "⟨"):
            return self._inner_product(token)
        elif self._take("√"):
            return self._root(token)
        else:
            advice = " Every value is finite: leave that bound out." if token.text == "∞" else ""
            problem = f"a number, a name or '(' is needed, but there is {token.text!r}.{advice}"
            raise self._error(problem, token)
        self._close(token)
        return inside

    def _root(self, sign: Token) -> Term:
        with self._nested():
            inside = self._number(self._atom)
        if self._next.text == "^":
            raise self._error("it is not clear how far this root reaches. Use sqrt(...).", sign)
        return root(inside)

    def _between_bars(self, bar: Token) -> Term:
        """||x|| is read as two pairs of bars, since ||a| - |b|| starts in the same way."""
        is_inner = self._at > 1 and self._tokens[self._at - 2].text == "|"
        inside = self._value(self._anything)
        is_norm = self._inner_bars == self._at
        self._close(bar)
        if is_norm:
            return self._which_norm(inside)
        if inside.shape and is_inner and self._next.text == "|":
            self._inner_bars = self._at
            return self._make(bar, norm, inside)
        if inside.shape:
            raise self._error("|...| takes a number. Write a norm as ||x|| or norm(x).", bar)
        closes_twice = self._tokens[self._at - 2].text == "|"
        if self._text.startswith("||", bar.position) and closes_twice and inside.op == "abs":
            self._make(bar, self._harmless_norm, *inside.args)
        return Term("abs", inside)

    def _harmless_norm(self, inside: Term) -> Term:
        """Double bars around declared numbers are harmless: their norm is their absolute value."""
        names = self._names
        stated = {*names.variables, *names.kinds} - {*names.inferred}
        if {name for name, _ in inside.free} - stated - ({*names.sequences} - {*names.kinds}):
            raise NoVectorError("||...|| is a norm of vectors. For a number, write |x|", inside)
        return inside

    def _which_norm(self, term: Term) -> Term:
        """A subscript may say that it is the only one that there is."""
        token = self._next
        if token.kind == "name" and token.text.startswith("_"):
            is_vector = term.args[0].args[0].shape[1].value == 1
            if token.text != "_F" and not (token.text == "_2" and is_vector):
                raise self._error("the norm is Euclid's, and Frobenius's for a matrix.", token)
            self._at += 1
        return term

    def _inner_product(self, bracket: Token) -> Term:
        with self._nested():
            left = self._value(self._sum)
            self._expect(",", "An inner product is written <x, y>.")
            right = self._value(self._sum)
        if bracket.text == "⟨":
            self._close(bracket)
        elif self._text.startswith(">=", at := self._next.position):
            self._tokens[self._at] = replace(self._next, text="=", position=at + 1)
        else:
            self._expect(">", f"It closes column {bracket.position + 1}.")
        return self._make(bracket, dot, left, right)

    def _named(self, token: Token) -> Term:
        name, names = token.text, self._names
        if bracket := self._take("_{"):
            indices = self._listed(
                lambda: self._make(token, names.subscript, self._number(self._anything))
            )
            self._close(bracket)
            return self._make(token, names.member, name, *indices)
        if name in names.sequences and (bracket := self._take("(", "[")):
            indices = self._listed(partial(self._integer, f"the index of {name}"))
            self._close(bracket)
            return self._make(token, names.member, name, *indices)
        is_free = not names.is_declared(name)
        if is_free and name in ("E", "𝔼") and self._next.text in ("(", "["):
            return self._mean(token)
        if is_free and name == "diag" and self._next.text == "[":
            return self._diagonal(token)
        if bracket := self._take("("):
            term = self._call(token, bracket)
            self._close(bracket)
            return term
        has_entries = name in names.shapes or stem_and_subscript(name)[0] in names.shapes
        if self._next.text == "[" and name not in FUNCTIONS and not has_entries:
            raise self._not_a_function(token, self._next)
        return self._make(token, names.term, name)

    def _mean(self, name: Token) -> Term:
        """Over the noise. With none, E[a*b^T] is a moment, as the catalogue has it."""
        bracket = self._next
        has_noise = any(kind.word == "noise" for kind in self._names.kinds.values())
        if not has_noise and not (bracket.text == "[" and self._names.shapes):
            raise self._not_a_function(name, bracket)
        body = self._value(self._atom)
        if has_noise:
            return self._make(name, mean, body)
        match body.op, body.args:
            case "matrix_mul", (*left, Term(op="transpose") as right):
                first = Term("matrix_mul", *left) if left[1:] else left[0]
                return self._make(name, Term, "moment", first, *right.args)
        raise self._not_a_function(name, bracket)

    def _not_a_function(self, name: Token, bracket: Token) -> FormulaError:
        problem = self._names.not_a_function(name.text, self._tokens, bracket)
        return self._error(sentence(problem), name)

    def _call(self, name: Token, bracket: Token) -> Term:
        word, names = name.text.lower(), self._names
        if (field := field_of(names.word(name.text))) and name.text not in names.variables:
            if field == "proj":
                return self._make(name, names.term, name.text)
            build = partial(names.applied, "value" if field == "grad" else field, name.text)
            return self._applied(name, Function(build))
        if word == "piecewise":
            return self._piecewise(name)
        if names.is_declared(name.text) and word != "sum":
            raise self._not_a_function(name, bracket)
        if word in ("sum", "product") or (word in FOLDED and self._index_ahead()):
            return self._fold(name)
        if word in _OF_A_MAP or word in MAPS:
            return self._of_a_map(name)
        if function := STRUCTURES.get(name.text) or STRUCTURES.get(word):
            return self._applied(name, function)
        if name.text == "e" and names.shapes:
            return self._make(name, names.unit, self._integer("the place of a unit vector's 1"))
        if word not in FUNCTIONS:
            raise self._not_a_function(name, bracket)
        return self._applied(name, FUNCTIONS[word], word)

    def _applied(self, name: Token, function: Function, of_numbers: str = "") -> Term:
        """`of_numbers` names a function that takes no matrices."""
        sorted_as = self._number if of_numbers not in ("", "sign") else self._value
        read = partial(self._formula if function.on_formulas else sorted_as, self._anything)
        if of_numbers in COUNTING:
            read = partial(self._integer, f"an argument of {of_numbers}")
        arguments = self._listed(read)
        least, most = function.least, function.most
        if not least <= len(arguments) <= most:
            count = f"{least} to {most:,}" if least < most else str(least)
            noun = "arguments" if most > 1 else "argument"
            raise self._error(f"{name.text} takes {count} {noun}, not {len(arguments)}.", name)
        if of_numbers == "sign" and arguments[0].shape:
            return self._make(name, Term, "entry_sign", *arguments)
        return self._make(name, function.build, *arguments)

    def _map_name(self, field: str, problem: str, kind: str) -> str:
        token = self._next
        if field_of(self._names.word(token.text)) != field:
            name = token.text if token.kind == "name" else "f"
            advice = f"Declare one, as in {self._names.declare(name, kind)}."
            raise self._error(f"{problem}. {advice}", token)
        self._at += 1
        return token.text

    def _of_a_map(self, name: Token) -> Term:
        """grad(f, x) and its kin, or a class such as smooth(f, L)."""
        op, names = name.text.lower(), self._names
        if op in MAPS:
            field = field_of(op)
            subject = self._map_name(field, f"{op} needs a function, map or set of its kind", op)
        else:
            subject = self._map_name(*_OF_A_MAP[op])
        arguments = []
        for letter in OPERATORS[op].takes.removeprefix("f"):
            self._expect(",", f"{op} takes {len(OPERATORS[op].takes)} arguments.")
            arguments.append((self._value if letter == "m" else self._number)(self._anything))
        if op in MAPS:
            return self._make(name, Term, op, names.map(subject), *arguments)
        return self._make(name, names.applied, op, subject, *arguments)

    def _piecewise(self, name: Token) -> Term:
        form = "Write Piecewise((x, x > 0), (0, True))."
        parts: list[Term] = []
        while not parts or self._take(","):
            bracket, value = self._expect("(", form), self._number(self._anything)
            self._expect(",", form)
            parts += [value, self._formula(self._anything)]
            self._close(bracket)
        return self._make(name, piecewise, *parts)
