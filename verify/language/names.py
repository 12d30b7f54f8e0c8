"""What the names in a formula stand for, and what to say about one that is not known."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import pairwise

from certiform.verify.kernel.building import FALSE, ONE, PI, TRUE, ZERO, number, variable
from certiform.verify.kernel.operators import SMOOTH
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.arithmetic import NoVectorError, as_matrix, described
from certiform.verify.language.elaborate.functions import FUNCTIONS, UNSUPPORTED
from certiform.verify.language.elaborate.structures import STRUCTURES
from certiform.verify.language.kinds import MAPS, Kind
from certiform.verify.language.printing.text import text
from certiform.verify.language.spelling import stem_and_subscript
from certiform.verify.language.spelling import suggestion as suggestion
from certiform.verify.language.text.tokens import Token

INFINITIES = ("oo", "inf", "Inf", "infinity")
UNIT_SIZE = "e(j)"
"""In a reading, the key of the size of every e(j)."""
_TRUTHS = {"True": TRUE, "true": TRUE, "False": FALSE, "false": FALSE}
_AMBIGUOUS = {
    "e": "For Euler's number write exp(1), and exp(x) for e^x",
    **dict.fromkeys((*INFINITIES, "nan", "NaN"), "Every value is finite"),
}
_ORDERS = ("O", "o", "Õ", "𝒪", "Theta", "Θ", "Omega", "Ω")
_INDEX = re.compile(r"[(\[] (?:\w+|\w+ [-+] [0-9]+) [)\]]")
_DIMENSION = variable("dim", "integer")


class UnstatedError(MalformedError):
    """The notation says what a name is, though no declaration does."""

    def __init__(self, problem: str, readings: Sequence[Mapping[str, str]]) -> None:
        super().__init__(problem)
        self.readings = readings


@dataclass(frozen=True)
class Names:
    variables: Mapping[str, str]
    """The sort of each number that is declared or bound: real or integer."""
    sequences: Collection[str] = ()
    implicit: bool = False
    """Whether a name that is not declared is a real variable."""
    _: KW_ONLY
    declaration: str = 'variables = {{ {name} = "{sort}" }}'
    """How the user declares a variable, for messages."""
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """Of the names that are not numbers."""
    shapes: Mapping[str, tuple[Term, ...]] = field(default_factory=dict)
    dimension: Term = _DIMENSION
    """Of the vectors that are declared with none."""
    domains: dict[str, Term] = field(default_factory=dict)
    """The dimension of each function, map and set, which its first use settles."""
    bound: Collection[str] = ()
    """The indices of the sums and the like around this place."""
    counters: Collection[str] = ()
    """The indices of the recurrences, which are bound in their equations."""
    inferred: Mapping[str, str] = field(default_factory=dict)
    """The kinds that the notation has given."""

    def binding(self, name: str, sort: str) -> "Names":
        bound = {*self.bound, name} if sort == "integer" else {*self.bound} - {name}
        return replace(self, variables={**self.variables, name: sort}, bound=bound)

    def is_declared(self, name: str) -> bool:
        return any(name in x for x in (self.variables, self.kinds, self.sequences, self.shapes))

    def word(self, name: str) -> str:
        """The first word of its kind, or nothing for a number."""
        return self.kinds[name].word if name in self.kinds else ""

    def term(self, name: str) -> Term:
        if name in self.variables:
            return variable(name, self.variables[name])
        if name in self.sequences:
            raise MalformedError(f"{name} is a sequence. Give it an index, as in {name}(n)")
        if name in self.shapes:
            return Term("matrix", *self.shapes[name], value=name)
        if self.word(name) == "convex_set":
            raise MalformedError(f"{name} is a set. Write x in {name}, or proj({name}, x)")
        if self.word(name) in MAPS:
            raise MalformedError(f"{name} needs an argument, as in {name}(x)")
        if name in _TRUTHS:
            return _TRUTHS[name]
        if name in ("pi", "π"):
            return PI
        if member := self._subscripted(name):
            return member
        if name in FUNCTIONS or name in UNSUPPORTED:
            raise MalformedError(
                f"{name} is a function, so write {name}(...). {self._or_declare(name)}"
            )
        if name in _AMBIGUOUS:
            raise MalformedError(
                f"{name} is not declared. {_AMBIGUOUS[name]}. {self._or_declare(name)}"
            )
        if self.implicit:
            return variable(name)
        guess = self._product(name) or suggestion(name, [*self.variables, *self.kinds])
        raise MalformedError(f"{name} is not declared.{guess} {self._or_declare(name)}")

    def member(self, name: str, *indices: Term) -> Term:
        """One value of a sequence."""
        if name not in self.sequences:
            raise self._no_sequence(name)
        if name in self.shapes:
            return Term("matrix", *self.shapes[name], *indices, value=name)
        return Term("function", *indices, value=name)

    def subscript(self, term: Term) -> Term:
        """A subscript is an integer, and so is each name in it that is not declared."""
        if term.sort == "integer":
            return term
        reals = sorted(name for name, sort in term.free if sort == "real")
        unstated = {name: "integer" for name in reals if not self.is_declared(name)}
        advice = f" Declare {self.declare(reals[0], 'integer')}" if reals else ""
        problem = f"a subscript must be an integer.{advice}"
        raise UnstatedError(problem, [unstated] if unstated else [])

    def applied(self, op: str, name: str, *arguments: Term) -> Term:
        """Such as grad(f, x). The last argument is the point."""
        *others, point = arguments
        if point == ZERO:
            point = Term("zeros", self.map(name).sizes[0], ONE)
        rows, columns = as_matrix(point, name).shape
        if (size := self.domains.setdefault(name, rows)) != rows or columns != ONE:
            needed = f"vectors of size {text(size)}" if columns == ONE else "vectors"
            raise MalformedError(
                f"{name} takes {needed}, but this is {described(point)}. "
                f'Declare its points alike, as "vector" or "vector(n)"'
            )
        return Term(op, self.map(name), *others, as_matrix(point, name))

    def map(self, name: str) -> Term:
        columns = (rows for rows, columns in self.shapes.values() if columns == ONE)
        size = self.domains.setdefault(name, next(columns, self.dimension))
        return Term("map", size, value=name)

    def unit(self, place: Term) -> Term:
        """e(j), whose size is the one that fits."""
        sizes = {text(size): size for shape in self.shapes.values() for size in shape}
        if UNIT_SIZE in self.inferred:
            return Term("unit", sizes[self.inferred[UNIT_SIZE]], place)
        problem = "the size of e(j) is not clear. Write unit(j, n) for a unit vector of size n"
        raise UnstatedError(problem, [{UNIT_SIZE: size} for size in sizes if size != "1"])

    def as_vector(self, error: NoVectorError) -> tuple[str, list[dict[str, str]]]:
        """Advice on a number that should be a vector, and the readings that would make it one."""
        found = dict(self._carriers(error.term))
        if not found:
            return "", []
        free = {name: kind for name, kind in found.items() if self._is_open(name)}
        name, kind = [*(free or found).items()][-1]
        which = " Which name is the vector?" if len(free) > 1 else ""
        advice = f"{which} If {name} is one, declare it: {self.declare(name, kind)}".lstrip()
        if error.beside_one and self.shapes.keys() - self.inferred.keys():
            return advice, []
        return advice, [{name: kind} for name, kind in free.items()]

    def not_a_function(self, name: str, formula: Sequence[Token], bracket: Token) -> str:
        """Why a bracket cannot follow this name, with the advice that fits the formula."""
        if name in self.shapes:
            kind = self._sequence_kind(name)
            other = "" if self.word(name) == "noise" else f", or declare {self.declare(name, kind)}"
            return f"{name} is no sequence. Write {name}*(...) or an entry {name}[i]{other}"
        is_number = name in self.variables or any(
            token.text == name and after.text not in ("(", "[")
            for token, after in pairwise(formula)
        )
        if name in _ORDERS and not is_number:
            return f"{name}(...) hides a constant. State the bound with one, as in x <= 3*sqrt(n)"
        if name in ("E", "𝔼") and not is_number:
            return f"{name}(...) needs something random. Declare {self.declare('w', 'noise')}"
        if name in ("Var", "P", "Pr") and not is_number:
            return f"{name} is not a function. Of a noise, only a mean E(...) is supported"
        if name.lower() in UNSUPPORTED and name not in self.variables:
            return (
                f"{name} is not supported. Formulas may use powers, {', '.join(SMOOTH)}, sqrt, "
                "abs, min, max, floor, ceil, sign, mod, factorial, binomial, Sum, Product, "
                "Piecewise, d/dx[...], norm, dot, trace and inv"
            )
        known = [*FUNCTIONS, "Sum", "Product", "Piecewise", "grad", *STRUCTURES, *self.sequences]
        guess = "" if name in self.variables or len(name) < 3 else suggestion(name, known, 0.7)
        following = " ".join(token.text for token in formula[formula.index(bracket) :])
        if name.endswith("_") or (not guess and not is_number and _INDEX.match(following)):
            stem = name.rstrip("_") or name
            return (
                f"{name} is not a known function or sequence. Declare it, as in "
                f"{self.declare(stem, 'sequence')} or {self.declare(stem, 'convex')}"
            )
        return f"{name} is not a function.{guess or f' For a product, write {name}*(...)'}"

    def declare(self, name: str, sort: str) -> str:
        if self.declaration.startswith("--") and sort not in ("real", "integer"):
            return f"--var {name}:{sort}" if sort.isalpha() else f'--var "{name}:{sort}"'
        return self.declaration.format(name=name, sort=sort)

    def _subscripted(self, name: str) -> Term | None:
        """The value of a sequence that a name such as a_i, a_ij or a_1 stands for."""
        stem, subscript = stem_and_subscript(name)
        letters = [subscript] if subscript in self.bound else [*subscript]
        if subscript and all(letter in self.bound for letter in letters):
            return self.member(stem, *map(self.term, letters))
        if stem not in self.sequences or not (stem in self.kinds or subscript in self.counters):
            return None  # Beside a sequence that only a recurrence names, x_0 is a parameter.
        if re.fullmatch("[0-9]{1,9}", subscript):
            return self.member(stem, number(int(subscript)))
        if len(subscript) == 1 or self.variables.get(subscript) == "integer":
            return self.member(stem, self.subscript(self.term(subscript)))
        return None

    def _no_sequence(self, name: str) -> MalformedError:
        problem = f"{name} has an index here"
        if name in self.shapes:
            kind = self._sequence_kind(name)
            return MalformedError(
                f"{problem}. For an entry write {name}[i], or declare {self.declare(name, kind)}"
            )
        advice = f"{problem}, so declare it as a sequence: {self.declare(name, 'sequence')}"
        return UnstatedError(advice, [{name: "sequence"}] if self._is_open(name) else [])

    def _sequence_kind(self, name: str) -> str:
        word, arguments, _ = self.kinds.get(name, Kind("matrix", "(m, n)"))
        return f"{word}{arguments} sequence"

    def _is_open(self, name: str) -> bool:
        """Whether the notation may still say what it is."""
        is_stated = name in self.variables or name in self.kinds
        return self.implicit and (not is_stated or self.inferred.get(name) == "sequence")

    def _carriers(self, term: Term) -> Iterator[tuple[str, str]]:
        """The names of which one must be a vector if the term is, each with its kind then."""
        match term.op:
            case "variable" if term.sort == "real":
                yield term.value[0], "vector"
            case "function":
                yield term.value, "vector sequence"
            case "add":
                yield from self._carriers(next((x for x in term.args if x != ZERO), ZERO))
            case "mul" | "sum":
                for part in term.args:
                    yield from self._carriers(part)

    def _or_declare(self, name: str) -> str:
        return f"For a variable, declare it: {self.declare(name, 'real')}"

    def _product(self, name: str) -> str:
        for first in self.variables:
            if name.startswith(first) and (rest := name.removeprefix(first)) in self.variables:
                return f" Did you mean {first}*{rest}?"
        return ""
