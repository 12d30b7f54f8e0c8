"""From a claim's formulas to its statement. sympy is imported only if one of them is sympy's."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, TRUE, number
from certiform.verify.kernel.points import Listed
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language import hints
from certiform.verify.language.assembly import assembled
from certiform.verify.language.declared import heads_in, with_kinds
from certiform.verify.language.doubts import name_warnings, typing_warnings
from certiform.verify.language.elaborate.recurrences import declared_by
from certiform.verify.language.inference import only_reading
from certiform.verify.language.kinds import MAPS, Kind, field_of, kind_of
from certiform.verify.language.kinds import declarations as declarations
from certiform.verify.language.names import Names
from certiform.verify.language.parser import parse_formula
from certiform.verify.language.places import ClaimError as ClaimError
from certiform.verify.language.places import located as located
from certiform.verify.language.subscripts import subscript_warnings, variables_of

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point, Value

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
    with located("variables"):
        stated = declarations(variables or {}, variables or ())
    fields = {name: field_of(kind_of(kind).word) for name, kind in stated.items()}
    built = {key: [_built(key, x, published, fields) for x in written[key]] for key in written}
    terms = [each for formulas in built.values() for each in formulas if isinstance(each, Term)]
    terms += [equation for each in recursions for equation in each.equations]
    assumed = _assumptions([each for each in everything if not isinstance(each, str | Term)])
    symbols = heads_in([*terms, *assumed])
    with located("variables"):
        declared = {**names.variables, **declarations(variables or {}, symbols)}
    if not published:
        sized = {name: head for name, head in symbols.items() if head.shape}
        names = replace(names, kinds={name: Kind("matrix") for name in sized})
    taken = " ".join([*texts, *symbols])

    def attempt(inferred: Mapping[str, str]) -> Reading:
        known = replace(names, inferred=inferred)
        known = _names(known, declared | dict(inferred), symbols, built["recurrence"], taken)
        statement, first, lines = assembled(claim_id, built, known, assumed, recursions)
        meant = declared.keys() | symbols if published else declared.keys()
        shown = [*statement.equations, *statement.hypotheses, statement.conclusion, *lines]
        has_doubts = texts or not published
        warnings = _warnings(statement, shown, texts, meant, known) if has_doubts else ()
        unplaced = iter(lines)
        reasons = (each if _is_hint(each) else next(unplaced) for each in steps)
        return Reading(statement, (*first, *reasons), warnings, known)

    return only_reading(attempt)


def read_point(point: Mapping[object, object], statement: Statement) -> "Point":
    names = dict(statement.symbols)
    named = ((str(getattr(symbol, "name", symbol)), value) for symbol, value in point.items())
    return {name: _value(value) for name, value in named if name in names}


def _names(
    names: Names,
    declared: Mapping[str, str],
    symbols: Mapping[str, Term],
    equations: Sequence[str | Term],
    taken: str,
) -> Names:
    """What is declared, and what the other formulas and the recurrence say of a name in a text."""
    kinds = dict(declared)
    for name, head in symbols.items():
        if head.op == "variable":
            kinds.setdefault(name, head.sort)
        if name in kinds and kind_of(kinds[name]).word not in _words(head):
            raise InputError(
                f"The symbol {name} is {_words(head)[0]}, but it is declared {declared[name]}."
            )
    with located("recurrence"):
        sequences, indices, subscripted = declared_by(equations)
        for name in sequences:
            if name in kinds and kind_of(kinds[name]).word not in ("sequence", "vector", "matrix"):
                raise InputError(f"{name} is a sequence, so it cannot be a variable too.")
        for name in indices:
            if kinds.setdefault(name, "integer") != "integer":
                raise InputError(f"{name} is an index, so it cannot be {kinds[name]}.")
    unstated = {name: "sequence" for name in subscripted if name not in kinds}
    sequences += [name for name, head in symbols.items() if head.indices]
    names = replace(names, counters=indices, inferred=unstated | dict(names.inferred))
    return with_kinds(names, kinds | unstated, [*names.sequences, *sequences], symbols, taken)


def _words(head: Term) -> tuple[str, ...]:
    """How a symbol of sympy's may be declared."""
    words = {"function": ("sequence",), "matrix": ("matrix", "vector", "noise"), "map": MAPS}
    return words.get(head.op, (head.sort,))


def _warnings(
    statement: Statement, terms: list[Term], texts: list[str], meant: Collection[str], names: Names
) -> tuple[str, ...]:
    subscripts = subscript_warnings(statement, terms, texts, meant, names.declaration)
    indices = variables_of(*(x for each in statement.recurrences for x in each.head.indices))
    of_names = name_warnings(terms, {*meant, *indices}, names)
    warnings = *subscripts, *of_names, *typing_warnings(texts, terms)
    return tuple(dict.fromkeys(warnings))


def _is_hint(step: object) -> bool:
    return type(step).__module__ == hints.__name__ or isinstance(step, hints.Citable)


def _built(key: str, formula: object, published: bool, fields: Mapping[str, str]) -> str | Term:
    """A text waits until the sorts of its names are known."""
    if isinstance(formula, str | Term):
        return formula
    from certiform.verify.language.sympy.typed import formula_of

    term = None
    if published and not isinstance(formula, int | Fraction):
        with suppress(MalformedError):  # A user may have added a float, or a positive symbol.
            term = _term(formula)
    with located(key):
        term = term or formula_of(formula, fields)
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
    from certiform.verify.language.sympy.typed import hypotheses_of, name_of, symbols_in

    found: dict[str, object] = {}
    for symbol in (x for each in expressions for x in symbols_in(each)):
        if found.setdefault(name := name_of(symbol), symbol) != symbol:
            raise InputError(f"Two different symbols are named {name}.")
    return [formula for name in sorted(found) for formula in hypotheses_of(found[name])]


def _term(expression: object) -> Term:
    if isinstance(expression, Term):
        return expression
    if type(expression) is int or type(expression) is Fraction:
        return number(expression)
    from certiform.verify.language.sympy.exact import from_sympy

    return from_sympy(expression)


def _recurrence(recursion: Recursion) -> Recurrence:
    return Recurrence(_term(recursion.head), (_term(recursion.first),), _term(recursion.step))


def _value(value: object) -> "Value":
    if isinstance(value, Listed):
        return Listed(value.start, tuple(map(_value, value.values)), _value(value.rest))
    if isinstance(value, list | tuple):
        return tuple(map(_value, value))
    term = _term(value)
    return Fraction(term.value) if term.op == "number" else term
