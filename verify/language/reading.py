"""From a claim's formulas, in whichever language, to its statement and its steps.

Each front end is imported only if a formula is in its language.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, TRUE, number
from certiform.verify.kernel.classes import field_of
from certiform.verify.kernel.points import Listed
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language import hints
from certiform.verify.language.elaborate.assembly import Symbolic
from certiform.verify.language.elaborate.elaborator import Elaborated, Elaborator, Written
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.kinds import declarations, kind_of
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.printing.reading import reading_text
from certiform.verify.language.spelling import CAPITAL_GREEK, SMALL_GREEK
from certiform.verify.language.syntax import Assertion, Node, NotationError, Source, nodes_in
from certiform.verify.language.text.grammar import parse
from certiform.verify.language.text.tokens import Token, is_latex

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point, Value
    from certiform.verify.language.tex.source.macros import Macro

MAX_FORMULAS = 100
"""In each list of one claim."""
_ONLY_TEXT = re.compile(r"[*\[%!&~]|\b(?:in|[a-zA-Z]{2,}\s*\()")
"""As LaTeX these would be misread, or not be typed at all."""
KEYS = ("recurrence", "closed_form", "given", "steps")


class Expression(Protocol):
    """Of sympy's."""

    @property
    def free_symbols(self) -> object: ...


Formula: TypeAlias = str | Expression | Term
Keyed: TypeAlias = Mapping[str, Sequence[Any]]
"""The lists under `KEYS`, and under `claim` unless a display is claimed."""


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
    origin: Origin | None
    """How it was read, if any of it is LaTeX."""
    term: Callable[[object], Term] = field(compare=False)
    """Reads a formula or an expression inside one of the claim's hints."""


class Reader:
    """Parses all that is typed for a claim, or for the links of a display, and elaborates it."""

    def __init__(
        self,
        keyed: Keyed,
        variables: Mapping[str, str],
        context: Context,
        *,
        links: Sequence[Assertion] = (),
        macros: "Mapping[str, Macro] | None" = None,
        published: bool = False,
    ) -> None:
        """A `published` claim has a paper's notation: its symbols are meant as they are."""
        self._context, self._macros, self._published = context, macros or {}, published
        self._steps = keyed.get("steps", ())
        self._places: dict[Source, str] = {}
        expressions = [x for key in keyed if key != "steps" for x in keyed[key] if _is_sympys(x)]
        with located("variables"):
            self._variables = declarations(variables, _symbol_names(expressions, variables))
        typed = {key: [*self._placed(key, formulas)] for key, formulas in keyed.items()}
        trees = self._trees(typed, links)
        claimed = [*links, *trees.get("claim", ())]
        self._stated = {key: [x.formula for x in trees.get(key, ())] for key in KEYS}
        with located("recurrence"):
            found = (x for x in keyed.get("recurrence", ()) if isinstance(x, Recursion))
            recursions = [
                Recurrence(_term(x.head), (_term(x.first),), _term(x.step)) for x in found
            ]
        symbolic = Symbolic(_assumptions(expressions), recursions, published)
        stated = {key: self._stated[key] for key in KEYS if key != "steps"}
        written = Written(claimed, stated, self._places, symbolic)
        self._has_latex = bool(links) or any(each.is_latex for each in self._places)
        self._elaborator = Elaborator(written, self._variables, context)

    def whole(self, claim_id: str) -> Reading:
        return self._reading(self._elaborator.whole(claim_id))

    def link(self, claim_id: str, at: int) -> Reading:
        return self._reading(self._elaborator.link(claim_id, at))

    def display_text(self) -> str:
        return reading_text(self._elaborator.display())

    def _reading(self, read: Elaborated) -> Reading:
        """The statement is built without the steps, which are then read against it."""

        def term(written: object) -> Term:
            return read.steps([parse(written)])[0] if isinstance(written, str) else _term(written)

        lines = iter(read.steps(self._stated["steps"], as_formulas=True))
        steps = [x for each in self._steps for x in self._in_place(each, lines)]
        origin = None
        if self._has_latex:
            given = tuple(map(_as_typed, read.hypotheses))
            origin = Origin(reading_text(read.conclusion), given, read.symbols)
        return Reading(read.built.statement, (*read.built.closed_forms, *steps), origin, term)

    def _in_place(self, step: object, lines: Iterator[Term]) -> list[object]:
        """Hints keep their places between the formulas, which may be several in one string."""
        return [step] if _is_hint(step) else [next(lines) for _ in range(self._counts[id(step)])]

    def _placed(self, key: str, formulas: Sequence[Any]) -> Iterator[tuple[str, Any]]:
        formulas = [x for x in formulas if not (_is_hint(x) or isinstance(x, Recursion))]
        name = "step" if key == "steps" else key
        if len(formulas) > MAX_FORMULAS and not self._context.is_printed:
            raise InputError(f"{name} has more than {MAX_FORMULAS} formulas.")
        for position, formula in enumerate(formulas, 1):
            yield f"{name} {position}" if formulas[1:] else name, formula

    def _trees(
        self, typed: Mapping[str, Sequence[tuple[str, Any]]], links: Sequence[Assertion]
    ) -> dict[str, list[Assertion]]:
        """LaTeX comes first, since its letters tell whether 2ab > 0 is LaTeX too."""
        entries = [(key, place, formula) for key in typed for place, formula in typed[key]]
        found: dict[str, list[Assertion]] = {}
        for key, place, formula in entries:
            if is_latex(formula) and not self._context.is_printed:
                with located(place):
                    found[place] = self._latex(key, formula)
        latex = [*links, *(each for trees in found.values() for each in trees)]
        letters = {x.label for x in nodes_in(each.formula for each in latex) if x.op == "name"}
        trees: dict[str, list[Assertion]] = {key: [] for key in typed}
        self._counts: dict[int, int] = {}
        for key, place, formula in entries:
            with located(place):
                own = found.get(place) or self._plain(key, formula, letters if latex else None)
            self._places |= {each.formula.at.source: place for each in own}
            self._counts[id(formula)] = len(own)
            trees[key] += own
        return trees

    def _latex(self, key: str, formula: str) -> list[Assertion]:
        from certiform.verify.language.tex.formulas import assumed, claimed

        if key == "claim":
            return claimed(formula, self._macros)
        return [*map(Assertion, assumed(formula, self._macros))]

    def _plain(self, key: str, formula: object, letters: Collection[str] | None) -> list[Assertion]:
        """What has no backslash. Beside LaTeX with these letters, it is LaTeX if it is no text."""
        if not isinstance(formula, str):
            term = self._built(key, formula)
            return [
                Assertion(Node("term", Token("end", "", Source("", is_latex=False), 0), term=term))
            ]
        try:
            tree = parse(formula, limited=not self._context.is_printed)
        except NotationError:
            with suppress(NotationError):
                if letters is not None and not _ONLY_TEXT.search(formula):
                    return self._latex(key, formula)
            raise
        if (
            letters is not None
            and self._has_products(tree, letters)
            and not _ONLY_TEXT.search(formula)
        ):
            with suppress(NotationError):
                return self._latex(key, formula)
        return [Assertion(tree)]

    def _has_products(self, tree: Node, letters: Collection[str]) -> bool:
        """Whether it has a name such as ab, or a call such as t(t + 1), that is made of those."""
        known = {*letters, *self._variables, *SMALL_GREEK, *CAPITAL_GREEK}
        for node in tree.walk():
            is_word = node.op == "name" and node.text not in known
            is_call = node.op == "apply" and node.args[0].text not in self._variables
            spelt = node.args[0].text if is_call else node.text if is_word else ""
            if spelt and {*spelt} <= known and (is_call or spelt[1:]):
                return True
        return False

    def _built(self, key: str, formula: object) -> Term:
        if isinstance(formula, Term):
            return formula
        from certiform.verify.language.sympy.typed import formula_of

        term = None
        if self._published and not isinstance(formula, int | Fraction):
            with suppress(MalformedError):  # A user may have added a float, or a positive symbol.
                term = _term(formula)
        fields = {name: field_of(kind_of(kind).word) for name, kind in self._variables.items()}
        term = term or formula_of(formula, fields)
        if (key, term) in (("claim", TRUE), ("claim", FALSE), ("given", FALSE)):
            raise InputError(
                "sympy has already reduced a formula to True or False, and that is no proof. "
                "Give it as a string, or build it with evaluate=False."
            )
        return term


def read_point(point: Mapping[object, object], statement: Statement) -> "Point":
    names = dict(statement.symbols)
    named = ((str(getattr(symbol, "name", symbol)), value) for symbol, value in point.items())
    return {name: _value(value) for name, value in named if name in names}


def _as_typed(plain: Node) -> str:
    """Plain text needs no translation, unless it has a subscript, which may be an index."""
    typed = plain.at.source.text
    return reading_text(plain) if plain.is_latex or plain.term or "_" in typed else typed


def _is_hint(step: object) -> bool:
    return type(step).__module__ == hints.__name__ or isinstance(step, hints.Citable)


def _is_sympys(formula: object) -> bool:
    return hasattr(formula, "free_symbols")


def _symbol_names(expressions: Sequence[Any], variables: Collection[str]) -> Collection[str]:
    """Those that sympy has may be any text, and can be declared as that."""
    if not (expressions and variables):
        return ()
    from certiform.verify.language.sympy.typed import names_in

    return {name for each in expressions for name in names_in(each)}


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


def _value(value: object) -> "Value":
    if isinstance(value, Listed):
        return Listed(value.start, tuple(map(_value, value.values)), _value(value.rest))
    if isinstance(value, list | tuple):
        return tuple(map(_value, value))
    term = _term(value)
    return Fraction(term.value) if term.op == "number" else term
