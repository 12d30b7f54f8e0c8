"""A witness or an example, as text and as JSON.

A witness shows a vector as `(1, 2)`, a sequence's values and how it goes on, a function's values
and gradients at a few points, and a random variable's outcomes, or its formula in independent
draws. It has at most 200 rows, and 100 points a function.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, product
from math import prod
from typing import Any

from certiform.verify.kernel.building import number
from certiform.verify.kernel.classes import field_of
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Invariant, Law, Normal
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.members import Affine, Hull, Member, Samples
from certiform.verify.kernel.numbers import UndefinedError, UnknownError, fraction, is_exact
from certiform.verify.kernel.points import INDEX, Listed, Point
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.chance import first_values, is_random_name, written_indices
from certiform.verify.language.printing.text import name_text, rational_text, text

MAX_OUTCOMES = 16
"""Random variables with more are shown as formulas in their draws."""
_POWER_OF_TEN = re.compile(r"^(-?(?:1/)?)1(0{101,})$")
"""With more zeros than anyone would count."""
MAX_SPELT_OUT = 3
"""A sequence with more values than this shows them as one list."""
_OF_FUNCTIONS = "Taylor, Hendrickx and Glineur's interpolation theorem"
_OF_MAPS = {
    **dict.fromkeys(("lipschitz", "cocoercive"), "Kirszbraun's extension theorem"),
    "monotone": "Debrunner and Flor's extension theorem",
}
"""By class, why some member passes through points that satisfy its inequality."""


@dataclass(frozen=True)
class _Outcomes:
    weighted: Sequence[tuple[Any, Any]]
    is_first: bool = True
    """Later names take their values at the same outcomes, in the same order."""


@dataclass(frozen=True)
class _AffineMap:
    """An `Affine` that is taken as a map, and not as a function."""

    affine: Affine


def stated_text(point: Point, statement: Statement, names: Mapping[str, str] | None = None) -> str:
    """A point of a statement, with the `names` that its formulas are shown with."""
    firsts = first_values(statement.recurrences).items()
    spelt = {x.symbol[0]: text(member) for x, member in firsts if x.symbol}
    return point_text(explicit(point, statement), {**spelt, **(names or {})})


def explicit(point: Point, statement: Statement) -> dict[str, Any]:
    """The point as the statement takes it, for `point_text` and `plain_value`."""
    with suppress(UndefinedError, UnknownError):
        point = _by_outcome(point, statement)
    shown: dict[str, Any] = {n: x for n, x in point.items() if not isinstance(x, Invariant)}
    free = {each.head.value: each.free_values for each in statement.recurrences}
    maps = {term.args[0].value for term in statement.terms if term.op == "image"}
    for name, head in statement.heads.items():
        if (value := shown.get(name)) is None:
            continue
        if isinstance(value, Drawn):
            shown[name] = _by_index(value.formula) if written_indices(head) else value
        elif isinstance(value, Law):
            continue
        elif name in maps and isinstance(value, Affine):
            shown[name] = _AffineMap(value)
        elif name in free:
            places = [int(each.indices[0].value) for each in free[name]]
            if places == [*range(places[0], places[-1] + 1)]:
                shown[name] = Listed(places[0], [_at(value, x, head) for x in places], None)
        elif written_indices(head) and _at(value, 0, head) is value:
            is_like_a_formula = isinstance(value, Term) and INDEX.free <= value.free
            shown[name] = value if is_like_a_formula else Listed(0, (), value)
    return shown


def _by_outcome(point: Point, statement: Statement) -> dict[str, Any]:
    """Random variables as a table, if that is short and no step or sequence is in it."""
    heads = {name: head for name, head in statement.heads.items() if is_random_name(head)}
    laws = {name: law for name, law in point.items() if isinstance(law, Law)}
    formulas = {name: x.formula for name, x in point.items() if isinstance(x, Drawn)}
    is_timed = any(term.op in ("conditional", "known", "past") for term in statement.terms)
    if is_timed or any(map(written_indices, heads.values())) or not laws.keys().isdisjoint(heads):
        return dict(point)
    draws = {x: laws[x.value] for f in formulas.values() for x in f.subterms() if x.value in laws}
    finite = [[*zip(x.weights, x.values, strict=True)] for x in draws.values() if type(x) is Finite]
    if len(finite) < len(draws) or prod(map(len, finite)) > MAX_OUTCOMES:
        return dict(point)

    def fixed(term: Term, values: Mapping[Term, Fraction]) -> Term:
        if term in values:
            return number(values[term])
        return term.with_args(*(fixed(arg, values) for arg in term.args))

    shown: dict[str, Any] = {name: x for name, x in point.items() if name not in laws}
    for at, name in enumerate(name for name in heads if name in point):
        weighted = []
        for outcome in product(*finite):
            values = {draw: value for draw, (_, value) in zip(draws, outcome, strict=True)}
            value: Any = point[name]
            if name in formulas:
                value = _rational(Evaluator(point).value(fixed(formulas[name], values)))
            weighted.append((prod((weight for weight, _ in outcome), start=Fraction(1)), value))
        shown[name] = _Outcomes(weighted, is_first=not at)
    return shown


def _rational(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_rational, value))
    if not is_exact(value):
        raise UnknownError("a value is not rational")
    return fraction(value)


def _by_index(formula: Any) -> Listed:
    """A random sequence, with each listed member at its own index."""
    if not isinstance(formula, Listed):
        return Listed(0, (), formula)
    members = enumerate(formula.values, formula.start)
    values = [_at_index(x, at) if isinstance(x, Term) else x for at, x in members]
    return Listed(formula.start, values, formula.rest)


def _at(sequence: Any, index: int, head: Term) -> Any:
    if isinstance(sequence, Listed):
        listed = dict(enumerate(sequence.values, sequence.start))
        rest = sequence.rest
        return listed.get(index, _at_index(rest, index) if isinstance(rest, Term) else rest)
    if isinstance(sequence, Sequence) and not head.shape:
        return dict(enumerate(sequence, 1)).get(index)
    return sequence


def _at_index(term: Term, index: int) -> Term:
    return substitute(term, {INDEX: number(index)})


def point_text(point: Mapping[str, Any], symbols: Mapping[str, str] | None = None) -> str:
    """Such as `p = [19/20, 1/20], M = I, t = 1`. `symbols` has other spellings of the names.

    The numbers come first if there is more than numbers and lists, and then each has a clause.
    """
    plain, clauses = [], []
    for name, value in point.items():
        shown = (symbols or {}).get(name) or name_text(name)
        if clause := _clause(shown, value):
            clauses.append(clause)
        else:
            plain.append(f"{shown} = {_text(value)}")
    return "; ".join(filter(None, [", ".join(plain), *clauses]))


def _clause(name: str, value: object) -> str:
    match value:
        case Listed():
            return _sequence(name, value)
        case Samples(_, _, rows) if not rows:
            return f"{name} is any of its class"
        case Samples(kind) if field_of(kind) == "grad":
            known = (
                f"value {_text(f)} and {role} {_text(g)} at {_text(x)}"
                for role, x, g, f in _roles(value)
            )
            return f"{name} has {', '.join(known)} (it exists by {_theorem(kind)})"
        case Samples(kind):
            known = (f"{_text(x)} to {_text(image)}" for _, x, image, _ in _roles(value))
            return f"{name} takes {', '.join(known)} (it exists by {_theorem(kind)})"
        case Affine(matrix, offset):
            terms = f"{name}(x) = x^T*H*x/2 + b^T*x"
            return f"{terms} with H = {_short(plain_value(matrix))}, b = {_text(offset)}"
        case _AffineMap(Affine(matrix, offset)):
            return (
                f"{name}(x) = H*x + b with H = {_short(plain_value(matrix))}, b = {_text(offset)}"
            )
        case Formula(height, slope):
            return f"{name}(x) = {text(height)} with gradient {text(slope)}"
        case Hull(points):
            return f"{name} is the convex hull of {', '.join(map(_text, points))}"
        case _Outcomes(weighted, is_first=False):
            return f"{name} = {', '.join(_text(value) for _, value in weighted)} at those outcomes"
        case _Outcomes(weighted):
            outcomes = (f"{_text(value)} with probability {_text(p)}" for p, value in weighted)
            return f"{name} = {', '.join(outcomes)}"
        case Drawn(formula):
            return f"{name} = {_text(formula)}"
        case Finite() | Geometric() | Normal():
            return f"{name}(t) is drawn afresh at each step t: {_law_text(value)}"
    return ""


def _law_text(law: Law) -> str:
    if isinstance(law, Normal):
        return "standard normal"
    if isinstance(law, Geometric):
        base = _text(law.base) if law.base.denominator == 1 else f"({_text(law.base)})"
        return f"{base}^j with probability 1/2^j, for j = 1, 2, ..."
    values, weights = ([*map(_text, each)] for each in (law.values, law.weights))
    if len(set(weights)) == 1:
        return f"{' or '.join(values)}, with probability {weights[0]} each"
    return ", ".join(f"{x} with probability {p}" for x, p in zip(values, weights, strict=True))


def _theorem(kind: str) -> str:
    return _OF_MAPS.get(kind, _OF_FUNCTIONS)


def _roles(samples: Samples) -> Iterator[tuple[str, Any, Any, Any]]:
    """The rows that the kernel uses, each after what its vector is. The first at a point counts."""
    is_function, seen = field_of(samples.kind) == "grad", []
    for x, vector, value in samples.rows:
        if plain_value(x) not in seen:
            seen.append(plain_value(x))
            yield "gradient" if is_function else "image", x, vector, value
        elif is_function:
            yield "subgradient", x, vector, value


def _sequence(name: str, listed: Listed, before: str = "") -> str:
    """`before` has the earlier indices of a sequence with several."""
    places = dict(enumerate(listed.values, listed.start))
    is_nested = any(isinstance(each, Listed | Member) for each in (*listed.values, listed.rest))
    if len(places) > MAX_SPELT_OUT and not is_nested:
        values = _runs([*map(_text, listed.values)])
        parts = [f"{name}({before}{listed.start}..{max(places)}) = [{values}]"]
    else:
        parts = [_value_at(name, f"{before}{at}", value) for at, value in places.items()]
    if listed.rest is not None:
        index = "s" if isinstance(listed.rest, Listed) else text(INDEX)
        rest = _value_at(name, before + index, listed.rest)
        parts.append(f"otherwise {rest}" if places else f"always {rest}")
    return ", ".join(parts)


def _value_at(name: str, index: str, value: object) -> str:
    if isinstance(value, Listed):
        return _sequence(name, value, f"{index}, ")
    if isinstance(value, Member):
        return _clause(f"{name}[{index}]", value)
    return f"{name}({index}) = {_text(value)}"


def _text(value: Any) -> str:
    """A vector is in round brackets."""
    plain = plain_value(value)
    if plain and isinstance(plain, list) and all(_is_single(row) for row in plain):
        return f"({_runs([entry for (entry,) in plain])})"
    return _short(plain)


def _is_single(row: object) -> bool:
    return isinstance(row, list) and len(row) == 1 and isinstance(row[0], str)


def _short(value: Any) -> str:
    """A diagonal matrix by its diagonal, and a long run of equal entries by its length."""
    if not isinstance(value, list):
        return _POWER_OF_TEN.sub(lambda found: f"{found[1]}10^{len(found[2])}", str(value))
    if value and all(isinstance(row, list) and len(row) == len(value) > 1 for row in value):
        diagonal = [row[at] for at, row in enumerate(value)]
        if all(x == "0" for at, row in enumerate(value) for x in (*row[:at], *row[at + 1 :])):
            return "I" if all(x == "1" for x in diagonal) else f"diag{_short(diagonal)}"
    return f"[{_runs([*map(_short, value)])}]"


def _runs(entries: Sequence[str]) -> str:
    runs = ((entry, len(list(run))) for entry, run in groupby(entries))
    return ", ".join(f"{x} ({n} times)" if n > 4 else ", ".join([x] * n) for x, n in runs)


def plain_value(value: Any) -> Any:
    """For JSON. Numbers are text, and a vector is a matrix of one column."""
    match value:
        case Listed(start, values, rest):
            others = {} if rest is None else {"otherwise": plain_value(rest)}
            return {"start": start, "values": plain_value(values), **others}
        case Samples(kind, parameters):
            more = ["value"] if field_of(kind) == "grad" else []
            points = [
                dict(zip(["at", role, *more], plain_value(row), strict=False))
                for role, *row in _roles(value)
            ]
            stated = {"class": kind, "parameters": plain_value(parameters), "points": points}
            return {**stated, "theorem": _theorem(kind)}
        case Affine(matrix, offset) | _AffineMap(Affine(matrix, offset)):
            return {"H": plain_value(matrix), "b": plain_value(offset)}
        case Formula(height, slope):
            return {"value": text(height), "gradient": text(slope)}
        case Hull(points):
            return {"hull": plain_value(points)}
        case _Outcomes(weighted):
            pairs = plain_value(weighted)
            return {"outcomes": [{"probability": p, "value": each} for p, each in pairs]}
        case Drawn(formula):
            return plain_value(formula)
        case Finite(values, weights):
            pairs = _Outcomes([*zip(weights, values, strict=True)])
            return {"draws": "finite", **plain_value(pairs)}
        case Geometric(base):
            return {"draws": "geometric", "base": plain_value(base)}
        case Normal():
            return {"draws": "standard normal"}
        case Term():
            return text(value)
        case Sequence():
            return [plain_value(each) for each in value]
    return rational_text(Fraction(value))
