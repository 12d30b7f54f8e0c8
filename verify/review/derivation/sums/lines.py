"""The premises as patterns, without their conditions. They guide a guess, and prove nothing."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel.building import sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, FOLDS, OPAQUE
from certiform.verify.kernel.outcomes import OUTCOME, body_of
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.numbers.atoms import depends, has_op
from certiform.verify.prover.numbers.indices import indexed, shifts

_RELATIONS = "le", "lt", "ge", "gt", "eq", "matrix_eq"
_HEADS = "function", "matrix", "value", "grad", "variable", *OPAQUE
MAX_UNFOLDINGS = 4
"""Definitions that use definitions are seldom deeper, and two equations may define each other."""


class Line(NamedTuple):
    variables: tuple[Term, ...]
    formula: Term


def lines(facts: tuple[Fact, ...]) -> tuple[Line, ...]:
    return tuple(line for fact in facts for line in _lines(fact.formula, ()))


@lru_cache(maxsize=5_000)
def _lines(formula: Term, variables: tuple[Term, ...]) -> tuple[Line, ...]:
    match formula.op:
        case "and":
            return tuple(line for part in formula.args for line in _lines(part, variables))
        case "implies":
            return _lines(formula.args[1], variables)
        case "forall" | "every":
            return _lines(formula.args[1], (*variables, formula.args[0]))
        case "almost_surely" if not depends(formula, OUTCOME):
            return _lines(body_of(formula), variables)
    if formula.op not in _RELATIONS:
        return ()
    return (Line(tuple(x for x in variables if x.symbol in formula.free), formula),)


def matched(pattern: Term, term: Term, variables: Sequence[Term]) -> dict[Term, Term] | None:
    """Values of some of the variables that make the pattern the term."""
    values: dict[Term, Term] = {}

    def fits(one: Term, other: Term) -> bool:
        own = [x for x in variables if x.symbol in one.free]
        if not own:
            return one == other or (
                one.sort == other.sort == "integer" and normal(one) == normal(other)
            )
        if one.sort == other.sort == "integer" and one.op == "add" and len(own) == 1:
            one, other = own[0], normal(sub(other, sub(one, own[0])))
            if depends(other, one) and not depends(term, one):
                return False
        if one in own:
            is_alike = one.shape == other.shape and other.sort in (one.sort, "integer")
            return is_alike and values.setdefault(one, other) == other
        is_alike = (one.op, one.value, len(one.args)) == (other.op, other.value, len(other.args))
        return is_alike and all(map(fits, one.args, other.args))

    return values if fits(pattern, term) else None


class Definitions:
    """The equations whose left side is a name at variables, and is not on their right."""

    def __init__(self, facts: tuple[Fact, ...]) -> None:
        self._by_head: dict[object, list[Line]] = {}
        for line in filter(_is_definition, lines(facts)):
            self._by_head.setdefault(_head(line.formula.args[0]), []).append(line)

    def __bool__(self) -> bool:
        return bool(self._by_head)

    def of(self, term: Term) -> Term | None:
        """What the term stands for."""
        for variables, formula in self._by_head.get(_head(term), ()):
            values = matched(formula.args[0], term, variables)
            if values is not None and len(values) == len(variables):
                return substitute(formula.args[1], values)
        return None

    def unfolded(self, term: Term, depth: int = MAX_UNFOLDINGS) -> Term:
        """With the sequences and the functions written out, but for those that are sums."""
        meaning = self.of(term) if depth and term.op != "variable" else None
        if meaning and not has_op(meaning, *FOLDS):
            return self.unfolded(meaning, depth - 1)
        kept = 1 if term.op in BINDERS else 0
        return term.with_args(
            *term.args[:kept], *(self.unfolded(x, depth) for x in term.args[kept:])
        )


def _head(term: Term) -> object:
    return term.op, term.args[0].value if term.op in ("value", "grad") else term.value


@lru_cache(maxsize=5_000)
def _is_definition(line: Line) -> bool:
    """A difference of vectors counts as a name, where it is given as a sum."""
    left, right = line.formula.args
    if line.formula.op not in ("eq", "matrix_eq") or left in line.variables:
        return False
    if left.op == "matrix_add":
        return has_op(right, "matrix_sum") and not has_op(left, "matrix_sum")
    is_plain = left.op in _HEADS and not has_op(left, "add", "matrix_add", "scale")
    return is_plain and all(_head(part) != _head(left) for part in right.subterms())


def has_recursion(scope: Scope, term: Term) -> bool:
    """Whether a premise ties two steps of one of the term's sequences together."""
    own = indexed(term) | indexed(Definitions(scope.stated).unfolded(term))
    return any(own & _stepped(line) for line in lines(scope.stated))


@lru_cache(maxsize=5_000)
def _stepped(line: Line) -> frozenset[Symbol]:
    counters = (k for k in line.variables if k.sort == "integer")
    has_step = any(len(shifts(line.formula, k)) > 1 for k in counters)
    return indexed(line.formula) if has_step else frozenset()
