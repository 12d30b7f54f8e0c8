"""A repair and a witness, as a referee reads them."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from certiform.verify.kernel.building import number, variable
from certiform.verify.kernel.operators import BINDERS, FOLDS
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.printing.text import text
from certiform.verify.review.slips.arrays import eigenvalues
from certiform.verify.review.slips.clauses import name_of
from certiform.verify.review.slips.edits import Edit, relation_of, sides_of
from certiform.verify.review.slips.samples import Sample
from certiform.verify.review.slips.tape import (
    POINTS,
    STEPS,
    Array,
    UndefinedError,
    UnsupportedError,
    array,
)

SHOWN = 10
"""Values of a witness. With more, a reader would sooner check the line by hand."""
DIGITS = 4
_SIGNS = {"lt": "<", "le": "<=", "eq": "=", "matrix_eq": "=", "ne": "!=", "ge": ">=", "gt": ">"}
_SIDES = {(0,): "on the left", (1,): "on the right", (0, 1): "on both sides"}


def repair_text(edit: Edit) -> str:
    if edit.kind == "reversed":
        return "reverse the inequality"
    if edit.kind == "loosened":
        return f"write {_SIGNS[edit.new.op]} for ="
    each = "each " if edit.places > 1 else ""
    return f"{_SIDES[edit.sides]}, write {text(edit.new)} for {each}{text(edit.old)}"


def witness_text(sample: Sample, point: int) -> tuple[dict[str, str], str]:
    """The values of the goal's names, and what its sides come to, at the worst outcome."""
    model, relation = sample.model, relation_of(sample.goal)

    def at(term: Term) -> Array:
        values = array(model.value(term, {}))
        return values[..., point - POINTS if values.shape[-1] > 1 else 0]

    sides = [at(side) for side in sides_of(relation)]
    excess = sides[0] - sides[1] if sides[1:] else sides[0]
    if relation.op in ("psd", "pd"):
        excess = eigenvalues(excess[..., None])[..., -1:, :, 0]
    is_upper = relation.op in ("le", "lt")
    misses = abs(excess) if relation.op.endswith("eq") else excess if is_upper else -excess
    outcome = np.unravel_index(misses.argmax(), misses.shape)[:STEPS]

    def shown(values: Array) -> str:
        return _text(
            values[tuple(i % size for i, size in zip(outcome, values.shape, strict=False))]
        )

    integers = {variable(*name): number(int(x)) for name, x in model.integers.items()}
    witness: dict[str, str] = {}
    for term, is_averaged in _parts(relation, sample):
        with suppress(UndefinedError, UnsupportedError, MalformedError):
            values = at(term)
            is_spread = is_averaged and values.size > np.prod(values.shape[STEPS:])
            name = text(term if term in integers else _counted(substitute(term, integers), sample))
            witness.setdefault(name, _outcomes(values) if is_spread else shown(values))
    ordered = sorted(witness.items(), key=lambda each: "(" in each[0])[:SHOWN]
    if relation.op in ("psd", "pd"):
        return dict(ordered), f"the difference has the eigenvalue {shown(excess)}"
    return dict(ordered), f" {_SIGNS.get(relation.op, relation.op)} ".join(map(shown, sides))


def _parts(term: Term, sample: Sample, is_averaged: bool = False) -> Iterator[tuple[Term, bool]]:
    """The names, members and function values in a formula, with its ranges written out."""
    if term.op in FOLDS:
        index, first, last, body = term.args
        yield from _parts(last, sample)
        with suppress(UndefinedError, UnsupportedError):
            for i in range(sample.model.integer(first, {}), sample.model.integer(last, {}) + 1):
                yield from _parts(substitute(body, {index: number(i)}), sample, is_averaged)
    elif term.sort in ("real", "integer", "matrix") and (name_of(term) or term.op == "variable"):
        yield term, is_averaged
    elif term.op not in (*BINDERS, "zeros", "identity") or term.op == "random":
        for arg in term.args:
            yield from _parts(arg, sample, is_averaged or term.op == "random")


def _counted(term: Term, sample: Sample) -> Term:
    """With each index such as 1 + 1 worked out."""
    if term.sort == "integer" and not term.free and not is_random(term):
        return number(sample.model.integer(term, {}))
    return term.with_args(*(_counted(arg, sample) for arg in term.args))


def _outcomes(values: Array) -> str:
    distinct = [*dict.fromkeys(map(_text, values.reshape(-1, *values.shape[STEPS:])))]
    return " or ".join(distinct[:4]) + " or others" * (len(distinct) > 4)


def _text(matrix: Array) -> str:
    rows = [", ".join(f"{round(x, 7) + 0.0:.{DIGITS}g}" for x in row) for row in matrix.tolist()]
    if matrix.shape[1] > 1:
        return "[" + ", ".join(f"[{row}]" for row in rows) + "]"
    return f"({', '.join(rows)})" if rows[1:] else rows[0]
