"""Builds the kernel's term for a plain tree. Nothing is evaluated or simplified."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import partial

from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    ONE,
    PI,
    TRUE,
    ZERO,
    for_each,
    from_on,
    number,
    variable,
)
from certiform.verify.kernel.classes import field_of
from certiform.verify.kernel.operators import COUNTING, OPERATORS
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate import arithmetic
from certiform.verify.language.elaborate.chance import PROPERTIES, STATISTICS, Word
from certiform.verify.language.elaborate.functions import (
    FUNCTIONS,
    is_fraction,
    negative,
    piecewise,
    quotient,
)
from certiform.verify.language.elaborate.limits import Sizes
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.quantifiers import functions_in, taken
from certiform.verify.language.elaborate.structures import STRUCTURES, in_class
from certiform.verify.language.printing.text import text
from certiform.verify.language.syntax import COMPARISONS, INFINITY, Node, NotationError

_CONSTANTS = {"True": TRUE, "true": TRUE, "False": FALSE, "false": FALSE, "pi": PI, "π": PI}
_FOLDS = {"Sum": "sum", "Product": "product", "min": "range_min", "max": "range_max"}
_QUANTIFIERS: tuple[Callable[..., Term], ...] = partial(Term, "forall"), from_on, for_each
"""By the number of ends."""


class Terms:
    """A method that is named after an op builds the nodes that have it."""

    def __init__(self, names: Names) -> None:
        self._names, self._limits = names, Sizes()

    def formula(self, node: Node) -> Term:
        if (term := self.anything(node)).sort != "boolean":
            raise NotationError("a comparison is needed here, such as x <= 1.", _start(node).at)
        return term

    def value(self, node: Node) -> Term:
        """A number or a matrix."""
        if (term := self.anything(node)).sort == "boolean":
            raise NotationError("a number is needed here, not a comparison.", _start(node).at)
        if term.sort == "map":
            raise NotationError(
                f"{text(term)} is no value by itself. It needs an argument.", node.at
            )
        return term

    def number(self, node: Node) -> Term:
        return self._made(node, arithmetic.as_number, self.value(node))

    def integer(self, node: Node, what: str) -> Term:
        term = self.number(node)
        if term.sort != "integer":
            reals = sorted(name for name, sort in term.free if sort == "real")
            declare = self._names.context.declare
            fix = f"Declare {declare(reals[0], 'integer')}, or round" if reals else "Round"
            problem = f"{what} must be an integer. {fix} it with floor(...)."
            raise NotationError(problem, _start(node).at)
        return term

    def anything(self, node: Node) -> Term:
        return node.term or self._made(node, getattr(self, f"_{node.op}"), node)

    def _made(self, node: Node, build: Callable[..., Term], *arguments: object) -> Term:
        try:
            return self._limits.check(build(*arguments))
        except MalformedError as error:
            raise NotationError(str(error), node.at) from None
        except RecursionError:
            raise NotationError("this is nested too deeply.", node.at) from None

    # Names

    def _number(self, node: Node) -> Term:
        if node.text == INFINITY:
            raise MalformedError("every value is finite: leave that bound out")
        return number(Fraction(Decimal(node.text)))

    def _bound(self, node: Node) -> Term:
        return variable(node.text, "integer" if node.is_integer else "real")

    def _name(self, node: Node, *indices: Term) -> Term:
        names, name = self._names, node.text
        if name not in names.meanings:
            return _CONSTANTS.get(name) or variable(name)
        if names.word(name) == "norm":
            raise MalformedError(f"{name} is a norm. Write norm(x, {name})")
        if shape := names.shape(name):
            return Term("matrix", *shape, *indices, value=name)
        if indices and names.word(name) == "integer":
            return Term("random_integer", OUTCOME, *indices, value=name)
        if indices:
            return Term("function", *indices, value=name)
        return variable(name, names.word(name))

    def _map(self, node: Node) -> Term:
        indices = (self.integer(each, f"the index of {node.text}") for each in node.args)
        return self._names.member(node.text, *indices)

    def _apply(self, node: Node) -> Term:
        head, *arguments = node.args
        if head.op != "map":
            indices = (self.integer(each, f"the index of {head.text}") for each in arguments)
            return self._name(head, *indices)
        field = field_of(self._names.word(head.text))
        return self._at_a_point("value" if field == "grad" else field, head, *arguments)

    def _inside(self, node: Node) -> Term:
        return self._at_a_point("inside", *reversed(node.args))

    def _at_a_point(self, op: str, subject: Node, *arguments: Node) -> Term:
        *others, point = (*map(self.number, arguments[:-1]), self.value(arguments[-1]))
        origin = Term("zeros", *self._names.domain(subject.text))
        point = origin if point == ZERO else arithmetic.as_matrix(point, subject.text)
        if point.shape != origin.shape:
            rows, columns = origin.shape
            needed = f"vectors of size {text(rows)}" if point.shape[1] == ONE else "vectors"
            needed = needed if columns == ONE else arithmetic.described(origin)
            raise MalformedError(
                f"{subject.text} takes {needed}, but this is {arithmetic.described(point)}. "
                'Declare its points alike, as "vector" or "vector(n)"'
            )
        return Term(op, self._map(subject), *others, point)

    def _index(self, node: Node) -> Term:
        matrix, *places = node.args
        found = (self.integer(each, "the place of an entry") for each in places)
        return arithmetic.entry(self.value(matrix), *found)

    # Arithmetic

    def _bracket(self, node: Node) -> Term:
        return self.anything(node.args[0])

    def _add(self, node: Node) -> Term:
        terms = [self.value(node.args[0])]
        for each in node.args[1:]:
            terms.append(self.value(each))
            if terms[0].shape or terms[-1].shape or terms[-2].shape:
                self._made(each, arithmetic.total, terms[0], *terms[-2:])
        return arithmetic.total(*terms)

    def _neg(self, node: Node) -> Term:
        return negative(self.value(node.args[0]))

    def _minus(self, node: Node) -> Term:
        """The sign joins a product as its first factor."""
        (term,) = node.args
        first, *others = self._factors(term) if term.op == "mul" else [self.value(term)]
        if not others:
            return negative(first)
        is_absorbed = first.op == "number" and first.value > 0 and first != ONE
        leading = [number(-first.value)] if is_absorbed else [MINUS_ONE, first]
        return self._made(term, arithmetic.product, *leading, *others)

    def _mul(self, node: Node) -> Term:
        return arithmetic.product(*self._factors(node))

    def _factors(self, node: Node) -> list[Term]:
        first, *others = node.args
        factors = [self.value(first)]
        if first.op == "neg" and factors[0].op != "number":
            factors = [*factors[0].args]
        for each in others:
            if each.op == "mod":
                dividend = self._made(
                    each, lambda x: arithmetic.as_number(arithmetic.product(*x)), factors
                )
                factors = [self._made(each, Term, "mod", dividend, self.number(*each.args))]
            elif each.op != "over":
                factors.append(self.value(each))
            elif is_fraction(factors[0], divisor := self.value(*each.args)) and not factors[1:]:
                factors = [quotient(factors[0], divisor)]
            else:
                factors.append(self._made(each, arithmetic.reciprocal, divisor))
        return factors

    def _pow(self, node: Node) -> Term:
        return arithmetic.power(self.value(node.args[0]), self.number(node.args[1]))

    def _transpose(self, node: Node) -> Term:
        return Term("transpose", arithmetic.as_matrix(self.value(*node.args), "a transpose"))

    def _call(self, node: Node) -> Term:
        word, arguments = node.text, node.args
        if arguments[0].op == "map":
            return self._of_a_map(word, *arguments)
        if (function := STRUCTURES.get(word) or FUNCTIONS.get(word)) is None:
            raise MalformedError(f"{word} takes one argument")
        if not function.least <= len(arguments) <= function.most:
            least, most = function.least, function.most
            count = f"{least} to {most:,}" if least < most else str(least)
            noun = "arguments" if most > 1 else "argument"
            raise MalformedError(f"{word} takes {count} {noun}, not {len(arguments)}")
        read: Callable[[Node], Term] = self.formula if function.on_formulas else self.number
        if word in COUNTING:
            read = partial(self.integer, what=f"an argument of {word}")
        terms = [*map(self.value if word in (*STRUCTURES, "sign", "sqrt") else read, arguments)]
        if word == "sign" and terms[0].shape:
            return Term("entry_sign", *terms)
        if word == "sqrt":
            return arithmetic.square_root(*terms)
        return function.build(*terms)

    def _of_a_map(self, op: str, subject: Node, *arguments: Node) -> Term:
        """grad(f, x) and its kin, or a class such as smooth(f, L)."""
        takes = OPERATORS["smooth_in" if op == "smooth" and arguments[1:] else op].takes
        if len(arguments) + 1 != len(takes):
            raise MalformedError(f"{op} takes {len(takes)} arguments")
        if takes.endswith("m"):
            return self._at_a_point(op, subject, *arguments)
        return in_class(op, self._map(subject), *map(self.number, arguments))

    def _mean(self, node: Node) -> Term:
        """With nothing random, E[a*b^T] is a moment, as the catalogue has it."""
        if self._names.has_random:
            return self._of_chance(STATISTICS["E"], node)
        body = self.value(node.args[0])
        match node.text, body.op, body.args:
            case "[", "matrix_mul", (*left, Term(op="transpose") as right):
                return Term(
                    "moment", Term("matrix_mul", *left) if left[1:] else left[0], *right.args
                )
        raise self._nothing_random("a mean")

    def _statistic(self, node: Node) -> Term:
        return self._of_chance(STATISTICS[node.text], node)

    def _property(self, node: Node) -> Term:
        word = PROPERTIES[node.text]
        if len(node.args) != len(word.takes) or node.text == "past":
            raise MalformedError(f"write {word.form}")
        return self._of_chance(word, node)

    def _of_chance(self, word: Word, node: Node) -> Term:
        if not (self._names.has_past if node.text in ("known", "past") else self._names.has_random):
            raise self._nothing_random(node.text)
        step = partial(self.integer, what="a step")

        def source(each: Node) -> Term:
            is_past = (each.op, each.text, len(each.args)) == ("property", "past", 1)
            return self._of_chance(PROPERTIES["past"], each) if is_past else self.value(each)

        read: dict[str, Callable[[Node], Term]]
        read = {"v": self.value, "f": self.formula, "i": step, "s": source}
        return word.build(*(read[x](each) for x, each in zip(word.takes, node.args, strict=False)))

    def _nothing_random(self, what: str) -> MalformedError:
        declared = self._names.context.declare("X", "random")
        return MalformedError(f"{what} needs something random. Declare it, as in {declared}")

    def _cases(self, node: Node) -> Term:
        parts = [(self.formula if at % 2 else self.number)(x) for at, x in enumerate(node.args)]
        return piecewise(*parts, *[TRUE] * (len(parts) % 2))

    # Binders

    def _ranged(self, node: Node) -> Term:
        index, first, last, each = node.args
        op, is_endless = _FOLDS[node.text], (last.op, last.text) == ("number", INFINITY)
        body = self.value(each) if op in ("sum", "product") else self.number(each)
        ends = [first] if is_endless else [first, last]
        bounds = [self.integer(end, f"a bound of {node.text}") for end in ends]
        op = f"matrix_{op}" if body.shape else op
        if is_endless and op != "sum":
            raise MalformedError("only a sum of numbers may go on to infinity")
        if op == "matrix_product" and body.shape[0] != body.shape[1]:
            raise MalformedError("the factors of a Product are numbers or square matrices")
        return Term("series" if is_endless else op, variable(index.text, "integer"), *bounds, body)

    def _diagonal(self, node: Node) -> Term:
        index, *sizes, entry = node.args
        shape = (self.integer(each, "a size") for each in sizes)
        return Term("diag", variable(index.text, "integer"), *shape, self.number(entry))

    def _derivative(self, node: Node) -> Term:
        name, body, point = node.args
        own, at = variable(name.text), self.number(point)
        if node.text and at != own:
            raise MalformedError(f"a derivative is in a real variable, and {name.text} is not one")
        return Term("derivative", own, at, self.number(body))

    def _for_all(self, node: Node) -> Term:
        index, *ends, formula = node.args
        bounds = [self.integer(end, 'a bound of "for all"') for end in ends]
        own = variable(index.text, "integer")
        return _QUANTIFIERS[len(ends)](own, *bounds, self.formula(formula))

    def _every(self, node: Node) -> Term:
        return Term("every", self.value(node.args[0]), self.formula(node.args[1]))

    def _extremum(self, node: Node) -> Term:
        if node.args[1:]:
            return Term(node.text, self.value(node.args[0]), self.number(node.args[1]))
        function = self._map(node.args[0])
        u = self._any_point(function)
        return Term(node.text, u, Term("value", function, u))

    def _pointwise(self, node: Node) -> Term:
        """Both sides have the same value and the same gradient everywhere."""
        u = self._any_point(self._map(functions_in(node)[0]))

        def equation(op: str) -> Term:
            there = partial(self._at_a_point, op)
            sides = taken(node, lambda f: there(f, Node("term", node.at, term=u))).args
            return arithmetic.compared("eq", *map(self.value, sides))

        return Term("every", u, Term("and", equation("value"), equation("grad")))

    def _any_point(self, function: Term) -> Term:
        """With a name that nothing else has."""
        u = Term("matrix", *function.point_shape, value="u")
        return fresh(u, {(name, "matrix") for name in self._names.meanings})

    # Logic

    def _relation(self, node: Node) -> Term:
        return arithmetic.compared(COMPARISONS[node.text], *map(self.value, node.args))

    def _and(self, node: Node) -> Term:
        return Term("and" if node.op == "chain" else node.op, *map(self.formula, node.args))

    _chain = _or = _not = _implies = _and


def _start(node: Node) -> Node:
    """Its leftmost part."""
    return min(node.walk(), key=lambda each: each.at.offset)
