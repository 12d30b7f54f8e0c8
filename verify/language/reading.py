"""From a claim's formulas to its statement. sympy is imported only if one of them is sympy's."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, TRUE, all_of, conjuncts, number
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language import hints
from certiform.verify.language.doubts import name_warnings, typing_warnings
from certiform.verify.language.names import Names, suggestion
from certiform.verify.language.parser import parse_formula
from certiform.verify.language.recurrences import declared_by, from_the_start, recurrences_of
from certiform.verify.language.subscripts import subscript_warnings
from certiform.verify.language.tokens import FormulaError, canonical

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point, Value

SORTS = ("real", "integer")
MAX_FORMULAS = 100
"""In each list of one claim."""


class Symbolic(Protocol):
    """An expression of sympy's."""

    @property
    def free_symbols(self) -> object: ...


Formula: TypeAlias = str | Symbolic | Term


@dataclass(frozen=True)
class Recursion:
    """Defines `head`, such as w(c, t): it is `first` at t = 0, and w(c, t + 1) is `step`."""

    head: Any
    first: Any
    step: Any


@dataclass(frozen=True)
class Reading:
    statement: Statement
    steps: tuple[object, ...]
    """The closed forms, then the steps. Those that are bare formulas have been read."""
    warnings: tuple[str, ...]
    """Where a formula may have been read otherwise than it was meant."""
    names: Names

    def term(self, written: object) -> Term:
        """A formula or an expression inside one of the claim's hints."""
        return parse_formula(written, self.names) if isinstance(written, str) else _term(written)


class ClaimError(InputError):
    """Bad input in a claim. The message starts with the place."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of the message of any bad input."""
    try:
        yield
    except InputError as error:
        joint = ", " if isinstance(error, FormulaError | ClaimError) else ": "
        raise ClaimError(f"{place}{joint}{error}") from None
    except (MalformedError, TooLargeError) as error:
        raise ClaimError(f"{place}: {error}.") from None


def declarations(variables: Mapping[str, object], symbols: Collection[str] = ()) -> dict[str, str]:
    """Each variable's sort, checked. The names of sympy's `symbols` may be any text."""
    sorts: dict[str, str] = {}
    for name, sort in variables.items():
        if not is_name(name) and name not in symbols:
            raise InputError(f"{name[:80]!r} cannot be the name of a variable.")
        if not isinstance(sort, str) or sort not in SORTS:
            advice = suggestion(str(sort), SORTS) or " Put any bound among the hypotheses."
            raise InputError(f'{name} must be "real" or "integer".{advice}')
        if sorts.setdefault(canonical(name), sort) != sort:
            raise InputError(f"{name} is declared both real and integer.")
    return sorts


def read_claim(
    claim_id: str,
    claim: Formula,
    names: Names,
    *,
    variables: Mapping[str, str] | None = None,
    given: Sequence[Formula] = (),
    steps: Sequence[object] = (),
    recurrence: Sequence[Formula | Recursion] = (),
    closed_form: Sequence[Formula] = (),
    published: bool = False,
) -> Reading:
    """A `published` claim has a paper's notation: its names and functions are meant as they are."""
    with located("recurrence"):
        recursions = [_recurrence(each) for each in recurrence if isinstance(each, Recursion)]
    written: dict[str, list[Any]] = {
        "recurrence": [each for each in recurrence if not isinstance(each, Recursion)],
        "closed_form": [*closed_form],
        "given": [*given],
        "claim": [claim],
        "step": [each for each in steps if not _is_hint(each)],
    }
    for key, formulas in written.items():
        if len(formulas) > MAX_FORMULAS:
            raise InputError(f"{key} has more than {MAX_FORMULAS} formulas.")
    everything = [each for formulas in written.values() for each in formulas]
    texts = [each for each in everything if isinstance(each, str)]
    built = {key: [_built(key, x, published) for x in written[key]] for key in written}
    terms = [each for formulas in built.values() for each in formulas if isinstance(each, Term)]
    terms += [equation for each in recursions for equation in each.equations]
    assumed = _assumptions([each for each in everything if not isinstance(each, str | Term)])
    symbols = sorted({symbol for term in (*terms, *assumed) for symbol in term.free})
    with located("variables"):
        declared = {**names.variables, **declarations(variables or {}, dict(symbols))}
    names = _names(names, declared, symbols, built["recurrence"])

    def read(key: str) -> list[Term]:
        found = []
        for position, formula in enumerate(built[key], 1):
            with located(f"{key} {position}" if built[key][1:] else key):
                if isinstance(formula, Term):
                    found.append(formula)
                else:
                    term = parse_formula(formula, names)
                    found += conjuncts(term) if key == "given" else [term]
        return found

    equations, closed_forms = read("recurrence"), read("closed_form")
    hypotheses = *assumed, *(each for each in read("given") if each != TRUE)
    (conclusion,), lines = read("claim"), read("step")
    with located("recurrence"):
        recurrences = *recursions, *recurrences_of(equations)
    with located("closed_form"):
        first = [from_the_start(each, recurrences) for each in closed_forms]
    if first:
        # A closed form is claimed too, so that a wrong one is refuted and not merely unused.
        conclusion = all_of(*first, conclusion)
    with located("recurrence" if recurrences else "claim"):
        statement = Statement(claim_id, hypotheses, conclusion, recurrences)
    meant = declared.keys() | dict(symbols) if published else declared.keys()
    shown = [*statement.equations, *hypotheses, conclusion, *lines]
    warnings = _warnings(statement, shown, texts, meant, names) if texts or not published else ()
    for name, kind in () if published else statement.symbols:
        if kind == "function":
            raise InputError(f"No recurrence defines {name}.")
    unplaced = iter(lines)
    reasons = (each if _is_hint(each) else next(unplaced) for each in steps)
    return Reading(statement, (*first, *reasons), warnings, names)


def read_point(point: Mapping[object, object], statement: Statement) -> "Point":
    names = dict(statement.symbols)
    named = ((str(getattr(symbol, "name", symbol)), value) for symbol, value in point.items())
    return {name: _value(value) for name, value in named if name in names}


def _names(
    names: Names,
    declared: Mapping[str, str],
    symbols: Sequence[tuple[str, str]],
    equations: Sequence[str | Term],
) -> Names:
    """What is declared, and what the other formulas and the recurrence say of a name in a text."""
    sorts = dict(declared)
    for name, kind in symbols:
        if kind != "function" and declared.get(name, kind) != kind:
            raise InputError(f"The symbol {name} is {kind}, but it is declared {declared[name]}.")
        if kind in SORTS:
            sorts[name] = kind
    with located("recurrence"):
        sequences, indices = declared_by(equations)
        for name in sequences:
            if name in sorts:
                raise InputError(f"{name} is a sequence, so it cannot be a variable too.")
        for name in indices:
            if sorts.setdefault(name, "integer") == "real":
                raise InputError(f"{name} is an index, so it cannot be real.")
    sequences += [name for name, kind in symbols if kind == "function"]
    return replace(names, variables=sorts, sequences=[*names.sequences, *sequences])


def _warnings(
    statement: Statement, terms: list[Term], texts: list[str], meant: Collection[str], names: Names
) -> tuple[str, ...]:
    subscripts = subscript_warnings(statement, terms, texts, meant, names.declaration)
    warnings = *subscripts, *name_warnings(terms, meant), *typing_warnings(texts, terms)
    return tuple(dict.fromkeys(warnings))


def _is_hint(step: object) -> bool:
    return type(step).__module__ == hints.__name__ or isinstance(step, hints.Citable)


def _built(key: str, formula: object, published: bool) -> str | Term:
    """A text waits until the sorts of its names are known."""
    if isinstance(formula, str | Term):
        return formula
    from certiform.verify.language.symbolic import formula_of

    term = None
    if published and not isinstance(formula, int | Fraction):
        with suppress(MalformedError):  # A user may have added a float, or a positive symbol.
            term = _term(formula)
    with located(key):
        term = term or formula_of(formula)
    if (key, term) in (("claim", TRUE), ("claim", FALSE), ("given", FALSE)):
        raise InputError(
            "sympy has already reduced a formula to True or False, and that is no proof. "
            "Give it as a string, or build it with evaluate=False."
        )
    return term


def _assumptions(expressions: Sequence[Any]) -> list[Term]:
    """What the symbols of sympy's expressions assume, in the order of their names."""
    if not expressions:
        return []
    from sympy import Symbol

    from certiform.verify.language.symbolic import hypotheses_of, name_of

    found: dict[str, object] = {}
    for symbol in (x for each in expressions for x in each.free_symbols if isinstance(x, Symbol)):
        if found.setdefault(name := name_of(symbol), symbol) != symbol:
            raise InputError(f"Two different symbols are named {name}.")
    return [formula for name in sorted(found) for formula in hypotheses_of(found[name])]


def _term(expression: object) -> Term:
    if isinstance(expression, Term):
        return expression
    if type(expression) is int or type(expression) is Fraction:
        return number(expression)
    from certiform.verify.language.encoding import from_sympy

    return from_sympy(expression)


def _recurrence(recursion: Recursion) -> Recurrence:
    return Recurrence(_term(recursion.head), (_term(recursion.first),), _term(recursion.step))


def _value(value: object) -> "Value":
    if isinstance(value, list | tuple):
        return tuple(map(_value, value))
    term = _term(value)
    return Fraction(term.value) if term.op == "number" else term
