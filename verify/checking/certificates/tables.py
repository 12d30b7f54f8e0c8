"""Terms, statements and points as JSON. A term is the number of its row in a table."""

import hashlib
import json
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeVar

from flint import fmpz

from certiform.verify.kernel.building import number
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Invariant, Normal
from certiform.verify.kernel.formulas import Formula
from certiform.verify.kernel.members import Affine, Hull, Samples
from certiform.verify.kernel.operators import NAMED, OPAQUE
from certiform.verify.kernel.points import Listed
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term

MAX_DEPTH = 400
MAX_SIZE = 10_000_000
"""Of a term as a tree. Rows that share arguments could otherwise double it again and again."""
MAX_STATEMENT_SIZE = 100_000
MAX_DIGITS = 250_000

Proof = dict[str, Any]
"""One judgement and its derivation, as JSON."""
_T = TypeVar("_T")


def checksum(content: object) -> str:
    """The same for any layout of the same JSON. A proof cites another by this."""
    text = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def item(items: Sequence[_T], row: object) -> _T:
    if type(row) is not int or not 0 <= row < len(items):
        raise MalformedError("it refers to a row that does not come before it")
    return items[row]


def typed(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind) or type(value) is not kind:
        raise MalformedError(f"a value is not of the type {kind.__name__}")
    return value


def write_rational(value: Fraction | int) -> str:
    top, bottom = map(fmpz, value.as_integer_ratio())
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def read_rational(value: object) -> Fraction:
    found = re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", typed(value, str))
    if found is None or len(found[0]) > MAX_DIGITS:
        raise MalformedError(f"a number is not a fraction of at most {MAX_DIGITS:,} digits")
    return Fraction(int(fmpz(found[1])), int(fmpz(found[2] or 1)))


class Writer:
    """Collects each distinct term once, arguments first."""

    def __init__(self) -> None:
        self.rows: list[list[Any]] = []
        self._places: dict[Term, int] = {}

    def term(self, term: Term) -> int:
        if term not in self._places:
            if term.op == "number":
                label = [write_rational(term.value)]
            else:
                is_named = term.op in (*NAMED, *OPAQUE)
                label = [*term.value] if term.op == "variable" else [term.value] * is_named
            self.rows.append([term.op, *label, *self.terms(term.args)])
            self._places[term] = len(self.rows) - 1
        return self._places[term]

    def terms(self, terms: Sequence[Term]) -> list[int]:
        return [self.term(term) for term in terms]

    def statement(self, statement: Statement) -> dict[str, Any]:
        return {
            "id": statement.id,
            "hypotheses": self.terms(statement.hypotheses),
            "conclusion": self.term(statement.conclusion),
            "recurrences": [
                [self.term(each.head), self.terms(each.initial), self.term(each.step), each.start]
                for each in statement.recurrences
            ],
        }

    def value(self, value: object) -> Any:
        """One value of a point."""
        if isinstance(value, Listed):
            parts = {"values": self.value(value.values), "rest": self.value(value.rest)}
            return {"is": "listed", "start": value.start, **parts}
        if isinstance(value, Samples):
            parts = {"parameters": self.value(value.parameters), "rows": self.value(value.rows)}
            return {"is": "samples", "kind": value.kind, **parts}
        if isinstance(value, Affine):
            parts = {"matrix": self.value(value.matrix), "offset": self.value(value.offset)}
            return {"is": "affine", **parts}
        if isinstance(value, Formula):
            return {
                "is": "formula",
                "value": self.term(value.value),
                "slope": self.term(value.slope),
            }
        if isinstance(value, Hull):
            return {"is": "hull", "points": self.value(value.points)}
        if isinstance(value, Drawn):
            return {"is": "drawn", "formula": self.value(value.formula)}
        if isinstance(value, Invariant):
            return {"is": "invariant", "formula": self.term(value.formula)}
        if isinstance(value, Finite):
            parts = {"values": self.value(value.values), "weights": self.value(value.weights)}
            return {"is": "finite", **parts}
        if isinstance(value, Geometric):
            return {"is": "geometric", "base": write_rational(value.base)}
        if isinstance(value, Normal):
            return {"is": "normal"}
        if isinstance(value, Sequence):
            return [self.value(each) for each in value]
        if isinstance(value, Fraction | int):
            return write_rational(value)
        return self.term(typed(value, Term))


class Reader:
    """Builds the terms of a table that nobody vouches for. `Term` checks each row's sorts."""

    def __init__(self, rows: object) -> None:
        self._terms: list[Term] = []
        self._sizes: list[int] = []
        depths: list[int] = []
        for row in typed(rows, list):
            op, *rest = typed(row, list)
            if op == "number":
                (label,), rest = rest, []
                term = number(read_rational(label))
            elif op == "variable":
                term, rest = Term(op, value=tuple(rest)), []
            else:
                name = rest.pop(0) if op in (*NAMED, *OPAQUE) else None
                term = Term(typed(op, str), *self.terms(rest), value=name)
            self._terms.append(term)
            self._sizes.append(1 + sum(self._sizes[each] for each in rest))
            depths.append(1 + max((depths[each] for each in rest), default=0))
            if self._sizes[-1] > MAX_SIZE or depths[-1] > MAX_DEPTH:
                raise MalformedError("a term is too large, or nested too deeply")

    def term(self, row: object) -> Term:
        return item(self._terms, row)

    def terms(self, rows: object) -> tuple[Term, ...]:
        return tuple(map(self.term, typed(rows, list)))

    def statement(self, fields: Any) -> Statement:
        recurrences = tuple(
            Recurrence(
                self._small(head), self._all_small(first), self._small(step), typed(start, int)
            )
            for head, first, step, start in fields["recurrences"]
        )
        hypotheses = self._all_small(fields["hypotheses"])
        conclusion = self._small(fields["conclusion"])
        return Statement(typed(fields["id"], str), hypotheses, conclusion, recurrences)

    def value(self, value: object) -> Any:
        match value:
            case list():
                return tuple(map(self.value, value))
            case {"is": "listed", "start": start, "values": list(values), "rest": rest}:
                return Listed(typed(start, int), self.value(values), self.value(rest))
            case {
                "is": "samples",
                "kind": str(kind),
                "parameters": list(given),
                "rows": list(rows),
            }:
                rows = [typed(row, list) for row in rows]
                return Samples(kind, self.value(given), self.value(rows))
            case {"is": "affine", "matrix": matrix, "offset": offset}:
                return Affine(self.value(matrix), self.value(offset))
            case {"is": "formula", "value": height, "slope": slope}:
                return Formula(self._small(height), self._small(slope))
            case {"is": "hull", "points": list(points)}:
                return Hull(self.value(points))
            case {"is": "drawn", "formula": formula}:
                return Drawn(self.value(formula))
            case {"is": "invariant", "formula": formula}:
                return Invariant(self._small(formula))
            case {"is": "finite", "values": list(values), "weights": list(weights)}:
                return Finite(self.value(values), self.value(weights))
            case {"is": "geometric", "base": base}:
                return Geometric(read_rational(base))
            case {"is": "normal"}:
                return Normal()
        return read_rational(value) if isinstance(value, str) else self._small(value)

    def point(self, values: object) -> dict[str, Any] | None:
        if values is None:
            return None
        return {name: self.value(value) for name, value in typed(values, dict).items()}

    def _all_small(self, rows: object) -> tuple[Term, ...]:
        return tuple(map(self._small, typed(rows, list)))

    def _small(self, row: object) -> Term:
        if item(self._sizes, row) > MAX_STATEMENT_SIZE:
            raise MalformedError("the statement is too large")
        return self.term(row)
