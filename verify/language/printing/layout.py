"""How a term is laid out, whatever the style: its signs, fractions and brackets."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import IntEnum
from fractions import Fraction
from types import MappingProxyType
from typing import NamedTuple

from flint import fmpz

from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, mul, number, range_of
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.operators import OPERATORS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.chance import statistic, written_indices

HALF = number(Fraction(1, 2))
_PLACE = re.compile(r"(.*?)(?:<(\d) ?([a-z]*)>|$)")
_CLOSED = re.compile(r"[\w:]+(\(.*\)|\[.*\])|\|.*\|")
"""The templates that need no brackets."""
_FUNCTION_NAMES = {
    **{op: each.spellings[0] for op, each in OPERATORS.items() if each.spellings},
    "entry_sign": "sign",
    "trace": "tr",
    "inverse": "inv",
    "weighted_norm": "norm",
    "matrix_root": "sqrt",
}
_NORMS_OF_MATRICES = {EUCLIDEAN: "euclid", MAX: "max", OPERATOR: "op", NUCLEAR: "nuc"}
_NORMS_OF_VECTORS = _NORMS_OF_MATRICES | {EUCLIDEAN: "2", MAX: "oo", SUM: "1"}


class Binding(IntEnum):
    """How tightly what is shown holds together. An operator, like Σ, takes in all that follows."""

    QUANTIFIED, OR, AND, RELATION, SUM, OPERATOR, PRODUCT, POWER, ATOM = range(9)


class Piece(NamedTuple):
    text: str
    binding: Binding


class Printer(ABC):
    """The traversal. A subclass is a style, and an operator with no form in it is a call."""

    forms: Mapping[Binding, Mapping[str, str]]
    """Templates by name. `<1>` is part 1; `<1 atom>` brackets it unless it binds like an atom."""
    brackets: str
    connective: str
    norm_words: Mapping[str, str] = MappingProxyType({"dual": "dual({})"})

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def words(self, words: str) -> str:
        """Any text, which must stay text."""

    @abstractmethod
    def member(self, name: str, indices: str) -> str: ...

    @abstractmethod
    def call(self, function: str, arguments: str) -> Piece: ...

    @abstractmethod
    def product(self, factors: Sequence[Term]) -> Piece: ...

    @abstractmethod
    def fraction(self, above: Sequence[Term], below: Sequence[Term]) -> str: ...

    def show(self, term: Term) -> Piece:
        args = term.args
        if is_negated(term):
            return Piece(f"-{self.at(Binding.OPERATOR, without_minus(term))}", Binding.SUM)
        match term.op:
            case "number" if term.sort == "integer":
                return Piece(rational_text(term.value), Binding.ATOM)
            case "norm_in" | "steepest" | "smooth_in":
                is_matrix = (args[0].shape or args[0].point_shape)[1] != ONE
                norm = self.norm_name(args[-1], is_matrix)
                return self.with_norm(term.op, self.listed(*args[:-1]), norm)
            case _ if term.sort == "norm":
                return Piece(self.norm_name(term, is_matrix=True), Binding.ATOM)
            case _ if term.symbol and not (term.op == "map" and term.indices):
                name, indices = self.name(term.symbol[0]), written_indices(term)
                shown = self.member(name, self.listed(*indices)) if indices else name
                return Piece(shown, Binding.ATOM)
            case "random":
                return self.show(args[1])
            case "opaque" | "opaque_matrix":
                return self.opaque(term.value, args[len(term.shape) :])
            case "add" | "matrix_add":
                shown = self.at(Binding.SUM, args[0])
                for arg in args[1:]:
                    if is_negated(arg):
                        shown += f" - {self.at(Binding.OPERATOR, without_minus(arg))}"
                    else:
                        shown += f" + {self.at(Binding.SUM, arg)}"
                return Piece(shown, Binding.SUM)
            case "number" | "mul" | "pow" if as_fraction(term)[1]:
                return Piece(self.fraction(*as_fraction(term)), Binding.PRODUCT)
            case "mul" | "scale" | "matrix_mul":
                return self.product(args)
            case "and" | "or" if args:
                parts = [self.at(Binding.RELATION, arg) for arg in args]
                return Piece(self.connective.format(term.op).join(parts), Binding[term.op.upper()])
        form, args = self.form(term)
        for binding, templates in self.forms.items():
            if form in templates:
                shown = ""
                for literal, part, needed in _PLACE.findall(templates[form]):
                    least = Binding[needed.upper()] if needed else Binding.QUANTIFIED
                    shown += literal + (part and self.at(least, args[int(part)]))
                return Piece(shown, binding)
        return self.call(_FUNCTION_NAMES.get(form, form), self.listed(*args))

    def opaque(self, name: str, parts: Sequence[Term]) -> Piece:
        """Its name is a word, or a template with a # for each of its first parts."""
        first, *others = name.split("#") if name.count("#") <= len(parts) else [name]
        shown, before = self.name(name) if is_name(name) else self.words(first), first
        for part, after in zip(parts, others, strict=False):
            is_held = before.endswith(("(", "[", "|", ", ")) and after.startswith(
                (")", "]", "|", ",")
            )
            gap = self.words(" ") if before[-1:].isalpha() else ""
            shown += gap + self.at(Binding.QUANTIFIED if is_held else Binding.POWER, part)
            shown, before = shown + self.words(after), after
        if not (is_name(name) or _CLOSED.fullmatch(name)):
            shown = self.brackets.format(shown)
        rest = parts[len(others) :]
        return Piece(shown + self.brackets.format(self.listed(*rest)) * bool(rest), Binding.ATOM)

    def norm_name(self, norm: Term, is_matrix: bool) -> str:
        """For a matrix, 1, 2 and oo would have two meanings."""
        if norm.symbol:
            return self.name(norm.value)
        words = _NORMS_OF_MATRICES if is_matrix else _NORMS_OF_VECTORS
        if norm in words:
            return self.norm_words.get(words[norm], words[norm])
        return self.norm_words["dual"].format(self.norm_name(norm.args[0], is_matrix))

    def with_norm(self, op: str, operands: str, norm: str) -> Piece:
        return self.call(op.removesuffix("_in"), f"{operands}, {norm}")

    def at(self, least: Binding, term: Term) -> str:
        shown = self.show(term)
        return shown.text if shown.binding >= least else self.brackets.format(shown.text)

    def listed(self, *terms: Term) -> str:
        return ", ".join([self.show(term).text for term in terms])

    def form(self, term: Term) -> tuple[str, tuple[Term, ...]]:
        """The name of a term's template, and the parts that fill it."""
        args = term.args
        match term.op:
            case "and" | "or":
                return "true" if term.op == "and" else "false", ()
            case "pow" if args[1] == HALF and _is_length(args[0]):
                return "norm", args[0].args
            case "pow" if args[1] == HALF:
                return "sqrt", args[:1]
            case "svd_power" if args[1] == ZERO:
                return "polar", args[:1]
            case "mean" | "conditional":
                word, operand = statistic(term)
                if term.op == "mean":
                    return word, (operand,)
                is_short = len(self.show(args[1]).text) == 1
                return f"{word}_{'at' if is_short else 'given'}", (operand, args[1])
            case "almost_surely":
                return term.op, args[1:]
            case "matrix_sum" | "matrix_product":
                return term.op.removeprefix("matrix_"), args
            case "eig" if args[1] in (ONE, args[0].shape[0]):
                return "eig_max" if args[1] == ONE else "eig_min", args[:1]
            case "image":
                return "value", args
            case "entry" if args[0].shape[1] == args[2] == ONE:
                return "vector_entry", args
            case "matrix_power" if self.show(args[1]).text in ("T", "top"):
                return "bracketed_power", args
            case "matrix_power":
                return "pow", args
            case "derivative" if args[0] != args[1]:
                return "derivative_at", args
            case "diag" if self.show(args[1]).text == self.show(args[2]).text:
                return "square_diag", args
            case "map":
                return "family", (term.with_args(*term.sizes), *term.indices)
            case "inf" | "sup" | "argmin" if args[1].op == "value" and args[1].args[1] == args[0]:
                if args[0].symbol not in args[1].args[0].free:
                    return f"{term.op}_of", args[1].args[:1]
            case "every":
                guard = args[1].args[0] if args[1].op == "implies" else term
                is_bound = guard.op in ("ge", "gt") and guard.args[0] == args[0]
                is_range = is_bound and args[0].symbol not in guard.args[1].free
                return "forall", args[1].args if is_range else args
            case "forall":
                index, body = args
                if found := range_of(term):
                    return "for_range", (index, *found)
                if body.op == "implies" and body.args[0].op == "ge":
                    return "forall", body.args if body.args[0].args[0] == index else args
        return term.op, args


def _is_length(term: Term) -> bool:
    """Whether it is the squared norm of a vector."""
    return term.op == "norm2" and term.args[0].shape[1] == ONE


def rational_text(value: Fraction | int) -> str:
    """Such as 19/20, with no limit on the number of digits."""
    top, bottom = map(fmpz, value.as_integer_ratio())
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def is_negated(term: Term) -> bool:
    """Whether a term is written with a minus sign in front."""
    while term.op in ("mul", "scale"):
        term = term.args[0]
    return term.op == "number" and term.value < 0


def without_minus(term: Term) -> Term:
    """For a term that `is_negated`, its opposite."""
    if term.op == "number":
        return number(-term.value)
    first, *rest = term.args
    first = without_minus(first)
    if first == ONE:
        return rest[0] if term.op == "scale" else mul(*rest)
    return term.with_args(first, *rest)


def as_fraction(term: Term) -> tuple[list[Term], list[Term]]:
    """The factors above and below the line of a product that has no minus sign."""
    above: list[Term] = []
    below: list[Term] = []
    factors = term.args if term.op == "mul" else (term,)
    for factor in factors:
        if factor.op == "number" and factor.value > 0 and factor.value.denominator > 1:
            if factor.value.numerator != 1:
                above.append(number(factor.value.numerator))
            below.append(number(factor.value.denominator))
        elif factor.op == "pow" and factor.args[1].op == "number" and factor.args[1].value < 0:
            base, exponent = factor.args
            below.append(
                base if exponent == MINUS_ONE else Term("pow", base, without_minus(exponent))
            )
        else:
            above.append(factor)
    return above or [ONE], below
