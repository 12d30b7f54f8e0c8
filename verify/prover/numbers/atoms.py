"""Short ways to write terms, and to look inside their normal forms."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeVar

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    MINUS_ONE,
    ONE,
    ZERO,
    all_of,
    any_of,
    eq,
    ge,
    gt,
    le,
    lt,
    neg,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.normal import expanded, normal
from certiform.verify.kernel.operators import BINDERS, COUNTING, SMOOTH
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Symbol, Term

PIECEWISE = ("abs", "sign", "min", "max", "ite")
RANGES = ("sum", "product", "range_min", "range_max", "series")
_T = TypeVar("_T")
_H = TypeVar("_H", bound=Hashable)


def sqrt(term: Term) -> Term:
    return power(term, Fraction(1, 2))


def minus(term: Term) -> Term:
    """The opposite, in normal form."""
    return normal(neg(term))


class Relation(NamedTuple):
    """`f op 0`, where `op` is ge, gt, eq or ne, and `f` is in normal form."""

    op: str
    f: Term

    @property
    def formula(self) -> Term:
        return Term(self.op, self.f, ZERO)

    @property
    def negation(self) -> "Relation":
        op = {"ge": "gt", "gt": "ge", "eq": "ne", "ne": "eq"}[self.op]
        return Relation(op, self.f if op in ("eq", "ne") else minus(self.f))


@lru_cache(maxsize=50_000)
def relation(formula: Term) -> Relation | None:
    """The formula as one comparison with zero, if it is one."""
    formula = normal(formula)
    if formula.op == "not":
        inner = relation(formula.args[0])
        return inner and inner.negation
    if formula.op in ("le", "lt"):
        return Relation("ge" if formula.op == "le" else "gt", minus(formula.args[0]))
    return Relation("eq", formula.args[0]) if formula.op == "eq" else None


def written_gap(formula: Term) -> Term | None:
    """The larger side of an inequality less the smaller, as they are written."""
    if formula.op in ("ge", "gt"):
        return sub(*formula.args)
    return sub(*formula.args[::-1]) if formula.op in ("le", "lt") else None


def is_inverse(term: Term) -> bool:
    return term.op == "pow" and term.args[1] == MINUS_ONE


def root_degree(term: Term) -> int:
    """k for an atom that is a k-th root, or 0."""
    if term.op == "pow" and term.args[1].op == "number" and term.args[1].value.numerator == 1:
        degree: int = term.args[1].value.denominator
        return degree if 1 < degree <= 200 else 0
    return 0


def is_power(atom: Term) -> bool:
    """Whether an atom is a power that algebra cannot expand, such as x^n."""
    return atom.op == "pow" and not is_inverse(atom) and not root_degree(atom)


def is_opaque(atom: Term) -> bool:
    """Whether a solver takes an atom for an unknown number."""
    return atom.op in (*SMOOTH, *COUNTING, "pi", "function", *RANGES) or is_power(atom)


@lru_cache(maxsize=50_000)
def opposite(formula: Term) -> Term:
    """The negation, moved inwards."""
    match formula.op:
        case "and":
            return any_of(*map(opposite, formula.args))
        case "or":
            return all_of(*map(opposite, formula.args))
        case "implies":
            return all_of(formula.args[0], opposite(formula.args[1]))
        case "not":
            return formula.args[0]
    found = relation(formula)
    return found.negation.formula if found else Term("not", formula)


@lru_cache(maxsize=50_000)
def size(term: Term) -> int:
    return 1 + sum(map(size, term.args))


def by_size(term: Term) -> tuple[int, str]:
    """An order with the inner and simpler terms first."""
    return size(term), repr(term) if term.op == "variable" else term.digest.hex()


@lru_cache(maxsize=50_000)
def atoms(term: Term) -> tuple[Term, ...]:
    """The unknowns of a number, seen as a polynomial."""
    return tuple(sorted({a for monomial in expanded(term) for a, _ in monomial}, key=by_size))


@lru_cache(maxsize=50_000)
def all_atoms(term: Term) -> tuple[Term, ...]:
    """The atoms of a number or a formula, and theirs in turn, but none under a binder."""
    if term.shape or term.op in ("forall", "every", "converges"):
        return ()
    if term.sort == "boolean":
        return tuple(sorted({a for arg in term.args for a in all_atoms(arg)}, key=by_size))
    found = set(atoms(term))
    for atom in atoms(term):
        for arg in atom.args[1:-1] if atom.op in BINDERS else atom.args:
            found.update(all_atoms(arg))
    return tuple(sorted(found, key=by_size))


@lru_cache(maxsize=50_000)
def opaque_atoms(term: Term) -> tuple[Term, ...]:
    return tuple(filter(is_opaque, all_atoms(term)))


def has_op(term: Term, *ops: str) -> bool:
    return not operators(term).isdisjoint(ops)


@lru_cache(maxsize=50_000)
def has_matrices(term: Term) -> bool:
    return bool(term.shape) or any(map(has_matrices, term.args))


def sequences(*terms: Term) -> set[Symbol]:
    """The sequences of numbers that some terms use."""
    return {(name, kind) for term in terms for name, kind in term.free if kind == "function"}


@lru_cache(maxsize=1_000)
def computable(recurrences: tuple[Recurrence, ...]) -> frozenset[Symbol]:
    """The sequences of numbers that their recurrences fix, given the variables."""
    heads = frozenset(sequences(*(each.head for each in recurrences)))
    closed = tuple(
        each
        for each in recurrences
        if not each.free_values
        and sequences(*each.equations) <= heads
        and not any(map(has_matrices, each.equations))
    )
    return heads if closed == recurrences else computable(closed)


def is_iterated(term: Term) -> bool:
    """Whether the work of evaluating a term grows with its integers."""
    return has_op(term, "function", "forall", *RANGES)


@lru_cache(maxsize=50_000)
def variables(term: Term) -> tuple[Term, ...]:
    return tuple(variable(*each) for each in sorted(term.free) if each[1] in ("real", "integer"))


def depends(term: Term, x: Term) -> bool:
    return x.free <= term.free


def coefficients(term: Term, atom: Term) -> list[Term]:
    """`term` as a polynomial in one of its atoms, from the constant term up."""
    parts: dict[int, poly.Polynomial] = {}
    for monomial, coefficient in expanded(term).items():
        rest = tuple(factor for factor in monomial if factor[0] != atom)
        parts.setdefault(dict(monomial).get(atom, 0), {})[rest] = coefficient
    return [poly.to_term(parts.get(k, {})) for k in range(max(parts, default=0) + 1)]


def constant_gap(one: Term, other: Term) -> Fraction | None:
    """`one - other`, if that is a rational number."""
    return poly.as_constant(expanded(sub(one, other)))


def replaced(term: Term, table: Mapping[Term, Term]) -> Term:
    """With other terms for some subterms, whatever their sorts."""
    if term in table:
        return table[term]
    return term.with_args(*(replaced(arg, table) for arg in term.args))


@lru_cache(maxsize=50_000)
def operators(term: Term) -> frozenset[str]:
    """What may trigger a tactic: each `op`; "root", "reciprocal" or "power"; and "integer"."""
    own = [term.op]
    if term.op == "pow":
        exponent = term.args[1]
        is_whole = exponent.op == "number" and exponent.sort == "integer"
        own += ["root"] * (exponent.op == "number" and not is_whole)
        own += ["reciprocal"] * (exponent.op == "number" and exponent.value < 0)
        own += ["power"] * is_power(term)
    elif term.op == "variable":
        own.append(term.sort)
    return frozenset(own).union(*map(operators, term.args))


def linked(
    start: Iterable[_H], items: Sequence[_T], keys: Callable[[_T], Iterable[_H]]
) -> list[_T]:
    """The items that a chain of shared keys links to the start."""
    reached, own = set(start), [(item, set(keys(item))) for item in items]
    while True:
        found = [(item, each) for item, each in own if not reached.isdisjoint(each)]
        if (wider := reached.union(*(each for _, each in found))) == reached:
            return [item for item, _ in found]
        reached = wider


def index_pattern(member: Term) -> Term:
    """A member of a sequence, at variables in place of its indices."""
    indices = (variable(f"#i{at}", "integer") for at in range(len(member.indices)))
    return member.with_args(*member.sizes, *indices)


@lru_cache(maxsize=20_000)
def has_vectors(term: Term) -> bool:
    """Whether a term has a named vector or a map, and no other named matrix than its points."""
    named = [each for each in term.subterms() if each.op in ("matrix", "map")]
    points = {(), *(each.point_shape for each in named if each.op == "map")}
    return bool(named) and all(each.shape in points or each.shape[1] == ONE for each in named)


@lru_cache(maxsize=1_000)
def is_about_matrices(term: Term) -> bool:
    """Whether it has more than inner products of vectors."""
    wide = [each for each in term.subterms() if each.shape and ONE not in each.shape]
    return bool(wide) or has_op(term, "entry", "psd", "inverse")


def branches(atom: Term) -> dict[Term, Term]:
    """The value of a `PIECEWISE` atom under each of some conditions that cover all."""
    x = atom.args[0]
    match atom.op:
        case "abs":
            return {ge(x): x, le(x): neg(x)}
        case "sign":
            return {gt(x): ONE, lt(x): MINUS_ONE, eq(x): ZERO}
        case "ite":
            return {x: atom.args[1], opposite(x): atom.args[2]}
    beats = le if atom.op == "min" else ge
    return {all_of(*(beats(a, b) for b in atom.args if b != a)): a for a in atom.args}


def grouped(term: Term, is_outer: Callable[[Term], object]) -> dict[poly.Monomial, poly.Polynomial]:
    """A number as a polynomial in some of its atoms: the coefficient of each product of those."""
    groups: dict[poly.Monomial, poly.Polynomial] = {}
    for monomial, coefficient in expanded(term).items():
        outer = tuple(factor for factor in monomial if is_outer(factor[0]))
        groups.setdefault(outer, {})[tuple(f for f in monomial if f not in outer)] = coefficient
    return groups


def collected(term: Term, is_outer: Callable[[Term], object]) -> dict[Term, Term]:
    """The same, as terms."""
    groups = grouped(term, is_outer).items()
    return {poly.to_term({outer: Fraction(1)}): poly.to_term(rest) for outer, rest in groups}
