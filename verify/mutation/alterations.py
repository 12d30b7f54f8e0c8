"""Small changes to a statement, each at one place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from certiform.verify.kernel.building import MINUS_ONE, ONE, add, conjuncts, mul, neg, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.layout import is_negated
from certiform.verify.language.printing.text import text

KINDS = ("constant", "sign", "exponent", "step", "inequality", "hypothesis")
MAX_SHOWN = 70
_REVERSED = {"lt": "gt", "le": "ge", "ge": "le", "gt": "lt"}
_Path = tuple[int, ...]


@dataclass(frozen=True)
class Alteration:
    kind: str
    change: str
    statement: Statement
    in_equation: bool = False
    """Whether the change is to a closed form: an equation that the statement concludes."""
    dropped: Term | None = None


def alterations(statement: Statement) -> Iterator[Alteration]:
    """Every change of each of `KINDS`, but for those that algebra alone makes equal to another."""
    parts = conjuncts(statement.conclusion)
    counting = counters(statement)
    for place, part in enumerate(parts):
        seen, shown = {normal(part)}, set[str]()
        label = f" of part {place + 1}" if parts[1:] else ""
        for path, term, in_equation in _places(part, (), concluded=True, in_equation=False):
            for kind, new in _changes(term, counting):
                altered = _with(part, path, new)
                if (form := normal(altered)) in seen:
                    continue
                seen.add(form)
                change = _describe(term, new)
                if change in shown:
                    change += f" at {'.'.join(map(str, path))}"
                shown.add(change)
                whole = _with(statement.conclusion, (place,) if parts[1:] else (), altered)
                mutant = replace(statement, conclusion=whole)
                yield Alteration(kind, f"{kind}{label}: {change}", mutant, in_equation)
    for dropped in statement.hypotheses:
        kept = tuple(each for each in statement.hypotheses if each != dropped)
        change = f"hypothesis dropped: {text(dropped)}"
        yield Alteration("hypothesis", change, replace(statement, hypotheses=kept), dropped=dropped)


def counters(statement: Statement) -> frozenset[str]:
    """The variables that count steps: t, and any that indexes a sequence in the conclusion."""
    sequences = {recurrence.head.symbol for recurrence in statement.recurrences}
    used = (term for term in statement.conclusion.subterms() if term.symbol in sequences)
    return frozenset(["t", *(name for term in used for name, _ in term.indices[-1].free)])


def _places(
    term: Term, path: _Path, concluded: bool, in_equation: bool
) -> Iterator[tuple[_Path, Term, bool]]:
    """Each occurrence of a subterm, except in a matrix's shape and in the range of an index."""
    in_equation = in_equation or (concluded and term.op in ("eq", "matrix_eq"))
    yield path, term, in_equation
    concluded = concluded and term.op in ("and", "forall", "implies")
    for at, arg in enumerate(term.args):
        if term.op in BINDERS and at < len(term.args) - 1:
            continue
        if term.op in ("zeros", "identity", "unit") or (term.op == "matrix" and at < 2):
            continue
        condition = term.op == "implies" and at == 0
        if not (condition and arg.op == "and"):
            yield from _places(arg, (*path, at), concluded and not condition, in_equation)


def _with(term: Term, path: _Path, new: Term) -> Term:
    if not path:
        return new
    args = list(term.args)
    args[path[0]] = _with(args[path[0]], path[1:], new)
    return term.with_args(*args)


def _changes(term: Term, counting: frozenset[str]) -> Iterator[tuple[str, Term]]:
    if term.op in _REVERSED:
        yield "inequality", Term(_REVERSED[term.op], *term.args)
    if term.op in ("function", "matrix", "zeros", "identity", "unit", *BINDERS):
        return
    for at, arg in enumerate(term.args):
        for kind, new in _changed_argument(term, at, arg, counting):
            yield kind, _with(term, (at,), new)


def _changed_argument(
    parent: Term, at: int, arg: Term, counting: frozenset[str]
) -> Iterator[tuple[str, Term]]:
    if parent.op in ("add", "matrix_add", "exp"):
        yield "sign", _negated(arg)
    if arg.op == "number" and parent.op in ("pow", "svd_power") and at == 1:
        yield "exponent", number(arg.value + (1 if arg.value >= 0 else -1))
    elif arg.op == "number" and not (parent.op in ("mul", "scale") and arg == MINUS_ONE):
        whole = arg.value.denominator == 1
        others = (arg.value + 1, arg.value - 1) if whole else (arg.value * 2, arg.value / 2)
        yield from (("constant", number(other)) for other in others)
    for shift in add, sub:
        if _counts(arg, counting):
            yield "step", shift(arg, ONE)
        elif arg.op in ("function", "matrix") and arg.indices and _counts(arg.args[-1], counting):
            yield "step", _with(arg, (len(arg.args) - 1,), shift(arg.args[-1], ONE))


def _counts(term: Term, counting: frozenset[str]) -> bool:
    return term.op == "variable" and term.value[0] in counting


def _negated(term: Term) -> Term:
    if not is_negated(term):
        return Term("scale", MINUS_ONE, term) if term.shape else neg(term)
    if term.op == "number":
        return number(-term.value)
    if term.args[0] == MINUS_ONE:
        return term.args[1] if term.shape else mul(*term.args[1:])
    return _with(term, (0,), _negated(term.args[0]))


def _describe(old: Term, new: Term) -> str:
    """The two terms, cut down to the stretch where they differ."""
    before, after = text(old), text(new)
    if max(len(before), len(after)) <= MAX_SHOWN:
        return f"{before} → {after}"
    pairs = enumerate(zip(before, after, strict=False))
    start = max(next((at for at, (a, b) in pairs if a != b), 0) - MAX_SHOWN // 3, 0)
    return " → ".join(
        "…" * (start > 0) + side[start : start + MAX_SHOWN] + "…" * (len(side) > start + MAX_SHOWN)
        for side in (before, after)
    )
