"""The read-back itself."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, count, islice, product, takewhile
from typing import NamedTuple

from flint import fmpz

from certiform.verify.checking.readback.kinds import read_kinds
from certiform.verify.checking.readback.sameness import Forms
from certiform.verify.errors import InputError
from certiform.verify.kernel import kinds
from certiform.verify.kernel.building import number, variable
from certiform.verify.kernel.names import appearance
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.origin import Origin
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.abbreviations import Abbreviation
from certiform.verify.language.printing.chance import first_values
from certiform.verify.language.printing.shown import Shown, sayable, show
from certiform.verify.language.printing.text import name_text, one_line, text

MAX_CAUSE = 200
"""Characters of the reader's complaint, which may quote a whole formula."""
REMEMBERED = 128
"""A statement is read back before it is tried, and again for its result. Each worker has one."""
_QUOTED = re.compile(r'"([^"]*)"')
_LONG = re.compile(r"\b[0-9]{100,}")
_FAILURES = InputError, MalformedError, RecursionError
_UNIT = "e"
_PRINTED = Context(is_printed=True)


class _Lines(NamedTuple):
    recurrence: Sequence[str]
    short_names: Sequence[str]
    given: Sequence[str]
    claim: Sequence[str]


class ReadBack(NamedTuple):
    shown: Shown
    problem: str = ""
    """Why what is shown is not the statement, which then gets no verdict."""


@lru_cache(maxsize=REMEMBERED)
def read_back(
    statement: Statement,
    steps: tuple[ProvedStep, ...] = (),
    abbreviations: tuple[Abbreviation, ...] = (),
) -> ReadBack:
    """Shows a statement in the most legible way that is read back as that statement."""
    for short, exactly in product(dict.fromkeys([abbreviations, ()]), [False, True]):
        shown = show(statement, steps, short, exactly)
        try:
            _compare(_printed(shown), shown, statement)
        except _FAILURES as error:
            cause = one_line(str(error).partition("\n")[0])[:MAX_CAUSE].removesuffix(".")
        else:
            return ReadBack(shown)
    return ReadBack(shown, f"the statement is not read back from its printed form: {cause}")


def faithful(origin: Origin, shown: Shown, statement: Statement) -> Origin:
    """How LaTeX was read: in the author's own arrangement, if that too is read back."""
    heads = tuple(f"{each.head.value}(" for each in statement.recurrences)
    equations = takewhile(lambda line: line.startswith(heads) and " = " in line, origin.given)
    first = min(len([*equations]), len(statement.equations))
    try:
        lines = _Lines(origin.given[:first], (), origin.given[first:], [origin.read_as])
        _compare(lines, shown, statement)
    except _FAILURES:
        recurrence, _, given, (claim,) = _printed(shown)
        return replace(origin, read_as=claim, given=(*recurrence, *given))
    return origin


def _printed(shown: Shown) -> _Lines:
    groups = shown.recurrences, shown.short_names, shown.hypotheses, [shown.conclusion]
    return _Lines(*([*map(shown.text, group)] for group in groups))


def _compare(lines: _Lines, shown: Shown, statement: Statement) -> None:
    kinds.check(statement)
    (equations, hypotheses, conclusion), names = _read(lines, shown)
    meant, read = Forms(), Forms(names)
    # The kernel sees to these, whether or not they are among the hypotheses.
    conditions = map(kinds.parameter_conditions, kinds.memberships(statement))
    unsaid = chain(kinds.positive_sizes(statement), *conditions)
    comparisons: list[tuple[str, Iterable[Term], Iterable[Term], Iterable[Term]]] = [
        ("a recurrence", statement.equations, equations, []),
        ("a hypothesis", map(sayable, statement.hypotheses), map(sayable, hypotheses), unsaid),
        ("the conclusion", [statement.conclusion], conclusion, []),
    ]
    for part, these, those, exempt in comparisons:
        if (meant.conjuncts(these) ^ read.conjuncts(those)) - meant.conjuncts(exempt):
            raise InputError(f"{part} is read back as another")


def _read(lines: _Lines, shown: Shown) -> tuple[list[list[Term]], dict[str, str]]:
    """The equations, hypotheses and conclusion, and for each name in them the one it stands for."""
    spelling = _Spelling(" ".join(chain([shown.kinds], *lines)))
    recurrence, short_names, given, (claim,) = ([*map(spelling.plain, x)] for x in lines)
    told = read_kinds(spelling.plain(shown.kinds))
    declared = {spelling.plain(name_text(name)): kind for name, kind in _introduced(shown)}
    declared |= told.declared | dict.fromkeys(spelling.numbers.values(), "integer")
    # As a sequence, e(j) has the size that the kinds give it, and not the one that happens to fit.
    has_unit = told.unit_size and shown.text is text and _UNIT not in declared
    declared |= {_UNIT: f"vector({told.unit_size}) sequence"} if has_unit else {}
    anchors = []  # Each says nothing, but gives the reader the dimension of a map.
    for name, dimension in told.dimensions.items():
        x, one = spelling.unused(), name + "[0]" * declared[name].endswith(" family")
        declared[x] = f"matrix{dimension}" if "," in dimension else f"vector({dimension})"
        value = f"proj({one}, {x})" if declared[name].startswith("convex_set") else f"{one}({x})"
        anchors.append(f"{value} = {value}")
    read = _statement(claim, [*anchors, *short_names, *given, *told.classes], declared, recurrence)

    hypotheses = iter(read.hypotheses[len(anchors) :])
    macros = [each.args for each in islice(hypotheses, len(short_names))] + spelling.macros()
    if has_unit and (unit := next((x for x in read.terms if x.symbol == (_UNIT, "matrix")), None)):
        size, place = unit.sizes[0], variable(spelling.unused(), "integer")
        macros.append((unit.with_args(*unit.sizes, place), Term("unit", size, place)))
    by_head = {each[0].symbol: each for each in macros}
    firsts = first_values(read.recurrences)
    stated = read.equations, hypotheses, [read.conclusion]
    parts = [[_expanded(each, by_head) for each in part] for part in stated]
    defined = [*(x.head.value for x in read.recurrences), *map(text, firsts.values())]
    _require_kinds(chain(*parts), [*told.declared, *defined])
    original = {new: old for old, new in shown.names.items()}
    return parts, original | {new: original.get(old, old) for old, new in spelling.names.items()}


def _require_kinds(formulas: Iterable[Term], told: Iterable[str]) -> None:
    """The reader would take a name that the kinds leave out for a real."""
    free = {appearance(name) for formula in formulas for name, _ in formula.free}
    if lost := free - {*map(appearance, told)}:
        raise InputError(f"{min(lost)} is shown with no kind")


def _statement(
    claim: str, given: list[str], variables: dict[str, str], recurrence: list[str]
) -> Statement:
    """The only way in to the reader."""
    read = Claim(claim, given, variables=variables, recurrence=recurrence, _context=_PRINTED)
    return read.statement


def _expanded(term: Term, macros: Mapping[Symbol | None, tuple[Term, ...]]) -> Term:
    """A short name stands for its formula as written, so d/dt[G] is a derivative in G's own t."""
    if term.free.isdisjoint(macros):
        return term
    term = term.with_args(*(_expanded(arg, macros) for arg in term.args))
    if term.symbol not in macros:
        return term
    head, body = macros[term.symbol]
    return _expanded(substitute(body, dict(zip(head.indices, term.indices, strict=True))), macros)


def _introduced(shown: Shown) -> Iterator[tuple[str, str]]:
    """The names that the formulas themselves introduce: indices, and short names."""
    terms = Term("and", *shown.definitions, *shown.hypotheses, shown.conclusion).subterms()
    heads = [each.args[0] for each in shown.definitions]
    bound = [each.args[0] for each in terms if each.op in BINDERS]
    for index in *bound, *chain.from_iterable(head.indices for head in heads):
        yield from (x for x in index.free if x[1] == "integer" and not index.shape)
    for head in heads[len(shown.recurrences) :]:
        yield (head.value, "sequence") if head.indices else head.value


class _Spelling:
    """Plain names for what nobody could type: a name in quotes, and a number of many digits."""

    def __init__(self, whole: str) -> None:
        self._unused = (name for at in count() if (name := f"plain{at}") not in whole)
        self.names: dict[str, str] = {}
        self.numbers: dict[str, str] = {}

    def unused(self) -> str:
        return next(self._unused)

    def plain(self, line: str) -> str:
        line = _QUOTED.sub(lambda found: self.names.setdefault(found[1], self.unused()), line)
        return _LONG.sub(lambda found: self.numbers.setdefault(found[0], self.unused()), line)

    def macros(self) -> list[tuple[Term, ...]]:
        pairs = self.numbers.items()
        return [(variable(name, "integer"), number(int(fmpz(digits)))) for digits, name in pairs]
