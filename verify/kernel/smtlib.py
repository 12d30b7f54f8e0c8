"""Formulas as SMT-LIB text. Every name in it is generated, so no user's text reaches a solver."""

import math
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations
from typing import Literal, NamedTuple

from flint import fmpz

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    any_of,
    implies,
    mul,
    number,
    stated,
    sub,
)
from certiform.verify.kernel.calculus import exists, expand_derivative
from certiform.verify.kernel.normal import MAX_POWER, expanded, normal
from certiform.verify.kernel.operators import COUNTING, FOLDS, OPERATORS, SMOOTH
from certiform.verify.kernel.polynomial import Monomial, Polynomial, TooLargeError
from certiform.verify.kernel.terms import Term

Reading = Literal["linear", "real", "full"]
"""`linear` forgets how products factor; `real` lets integers be real. Both only lose knowledge."""

MAX_ATOMS = 400
MAX_REMEMBERED = 10_000
_RELATIONS = {"lt": "<", "le": "<=", "eq": "="}
_UNINTERPRETED = ("function", "random_integer", "conditional", "pow", *SMOOTH, *COUNTING)
_Summands = list[tuple[Monomial, tuple[str, str]]]
"""Each monomial, with its coefficient as a real numeral and as an integer one."""


class _Side(NamedTuple):
    """What a comparison in normal form compares with 0."""

    summands: _Summands
    whole: _Summands | None
    """A positive multiple that takes only integer values, if its unknowns are integers."""
    atoms: tuple[Term, ...]
    degree: int


class Query:
    """Whether some formulas can hold together. What a solver cannot interpret is an unknown."""

    def __init__(self, formulas: Iterable[Term], equations: tuple[Term, ...] = ()) -> None:
        """The `equations` are known to hold, and have rewritten the formulas."""
        self._equations = equations
        self.atoms: dict[Term, str] = {}
        """The SMT-LIB name of each unknown number or truth value."""
        self.exact = True
        """Whether a solution of the `full` reading is a solution of the formulas."""
        self._comparisons: dict[Term, _Side] = {}
        self._formulas: dict[Term, None] = {}
        for formula in formulas:
            self._assert(formula)
        self._congruences = [normal(formula) for formula in _congruences(self.atoms)]
        for formula in self._congruences:
            self._visit(formula)

    @property
    def is_linear(self) -> bool:
        return all(side.degree <= 1 for side in self._comparisons.values())

    @property
    def is_real(self) -> bool:
        """Whether the `real` reading forgets nothing."""
        return not self._congruences and all(atom.sort != "integer" for atom in self.atoms)

    def text(self, reading: Reading = "full") -> str:
        """Declarations and assertions, without `check-sat`."""
        return "\n".join(chain(*self.commands(reading)))

    def commands(self, reading: Reading) -> tuple[list[str], list[str]]:
        """The declarations, and the assertions. In one reading, a name always has the same sort."""
        products: dict[Monomial, str] = {}
        formulas = [*self._formulas, *([] if reading == "real" else self._congruences)]
        claims = [self._formula(formula, reading, products) for formula in formulas]
        if reading == "real":
            claims.extend(self._gaps_between_integers())
        sorts = {"boolean": "Bool", "real": "Real", "integer": "Int"}
        if reading == "real":
            sorts["integer"] = "Real"
        lines = [f"(declare-const {name} {sorts[atom.sort]})" for atom, name in self.atoms.items()]
        for monomial, name in products.items():
            sort, zero = ("Int", "0") if poly.of_integers(monomial) else ("Real", "0.0")
            lines.append(f"(declare-const {name} {sort})")
            if not any(power % 2 for _, power in monomial):
                claims.append(f"(>= {name} {zero})")
        return lines, [f"(assert {claim})" for claim in claims]

    def _assert(self, formula: Term) -> None:
        if (formula := normal(formula)) not in self._formulas:
            self._formulas[formula] = None
            self._visit(formula)

    def _visit(self, formula: Term) -> None:
        if formula.op in ("and", "or", "not"):
            for part in formula.args:
                self._visit(part)
        elif formula.op not in _RELATIONS:
            self._declare(formula)
        elif formula not in self._comparisons:
            self._comparisons[formula] = _side(formula)
            for atom in self._comparisons[formula].atoms:
                self._declare(atom)

    def _declare(self, atom: Term) -> None:
        if atom in self.atoms:
            return
        if len(self.atoms) >= MAX_ATOMS:
            raise TooLargeError(f"the goal has more than {MAX_ATOMS} unknowns")
        self.atoms[atom] = f"{atom.sort[0]}{len(self.atoms)}"
        meaning = _meaning(atom)
        # The meaning is normalised too, so it speaks of this atom only if that is already normal.
        self.exact &= meaning is not None and normal(atom) == atom
        if meaning is not None:
            self._assert(meaning)
        elif atom.op == "derivative":
            formal = implies(exists(atom), Term("eq", atom, expand_derivative(atom)))
            self._assert(normal(formal, self._equations))

    def _formula(self, formula: Term, reading: Reading, products: dict[Monomial, str]) -> str:
        if formula in (TRUE, FALSE):
            return "true" if formula == TRUE else "false"
        if formula.op in ("and", "or", "not"):
            return _apply(formula.op, [self._formula(f, reading, products) for f in formula.args])
        if formula.op not in _RELATIONS:
            return self.atoms[formula]
        summands, whole, *_ = self._comparisons[formula]
        whole = None if reading == "real" else whole
        side = self._polynomial(whole or summands, reading, products, bool(whole))
        return f"({_RELATIONS[formula.op]} {side} {'0' if whole else '0.0'})"

    def _polynomial(
        self, summands: _Summands, reading: Reading, products: dict[Monomial, str], whole: bool
    ) -> str:
        """In integer arithmetic if `whole`: solvers reason better there than through `to_real`."""
        written, cast = [], reading != "real" and not whole
        for monomial, numerals in summands:
            if reading == "linear" and _degree(monomial) > 1:
                integer = poly.of_integers(monomial)
                name = products.setdefault(monomial, f"{'pi' if integer else 'pr'}{len(products)}")
                names = [(name, integer)]
            else:
                names = [
                    (self.atoms[x], x.sort == "integer") for x, n in monomial for _ in range(n)
                ]
            factors = (f"(to_real {name})" if cast and integer else name for name, integer in names)
            written.append(_apply("*", [numerals[whole], *factors]))
        return _apply("+", written or ["0.0"])

    def _gaps_between_integers(self) -> Iterable[str]:
        """What the `real` reading keeps of integers: none is strictly between 0 and ±1."""
        for whole in filter(None, (side.whole for side in self._comparisons.values())):
            x = self._polynomial(whole, "real", {}, whole=False)
            yield f"(or (<= {x} (- 1.0)) (= {x} 0.0) (>= {x} 1.0))"


@lru_cache(maxsize=MAX_REMEMBERED)
def _side(comparison: Term) -> _Side:
    """Remembered, since most queries of one proof share most of their premises."""
    polynomial, whole = expanded(sub(*comparison.args)), None
    if all(map(poly.of_integers, polynomial)):
        multiple = math.lcm(*(c.denominator for c in polynomial.values()))
        whole = _summands(poly.scaled(polynomial, multiple))
    atoms = tuple(dict.fromkeys(atom for monomial in polynomial for atom, _ in monomial))
    return _Side(_summands(polynomial), whole, atoms, max(map(_degree, polynomial), default=0))


def _summands(polynomial: Polynomial) -> _Summands:
    return [(m, (_numeral(c, False), _numeral(c, True))) for m, c in sorted(polynomial.items())]


@lru_cache(maxsize=MAX_REMEMBERED)
def _meaning(atom: Term) -> Term | None:
    """A true formula that fixes the value of `atom`, if algebra has one."""

    def cases(*pairs: tuple[Term, Term]) -> Term:
        return all_of(*(implies(condition, Term("eq", atom, x)) for condition, x in pairs))

    if atom.op == "variable":
        return TRUE
    if (law := OPERATORS[atom.op].meaning) is not None:
        return stated(law, atom)
    if not atom.args:
        return None
    x, args = atom.args[0], atom.args
    match atom.op:
        case "ite":
            return cases((x, args[1]), (Term("not", x), args[2]))
        case "min" | "max":
            bounds = (Term("le" if atom.op == "min" else "ge", atom, arg) for arg in args)
            return all_of(*bounds, any_of(*(Term("eq", atom, arg) for arg in args)))
        case "sum" if args[3] == ONE:
            return cases((TRUE, Term("max", add(sub(args[2], args[1]), ONE), ZERO)))
        case "pow" if args[1] == MINUS_ONE:
            inverse = implies(Term("ne", x, ZERO), Term("eq", mul(x, atom), ONE))
            signs_agree = (implies(Term(op, x, ZERO), Term(op, atom, ZERO)) for op in _RELATIONS)
            return all_of(
                inverse, *signs_agree, implies(Term("gt", x, ZERO), Term("gt", atom, ZERO))
            )
        case "pow" if args[1].op == "number" and args[1].value.numerator == 1:
            if 1 < (degree := args[1].value.denominator) <= MAX_POWER:
                root = Term("eq", Term("pow", atom, number(degree)), x)
                positive = implies(Term("gt", x, ZERO), all_of(Term("gt", atom, ZERO), root))
                return all_of(positive, cases((Term("le", x, ZERO), ZERO)))
    return None


def _congruences(atoms: Iterable[Term]) -> list[Term]:
    """Equal arguments give equal values, for the operators that a solver sees as unknowns."""
    families: dict[object, list[tuple[Term, tuple[Term, ...]]]] = {}
    for atom in atoms:
        if atom.op in (*FOLDS, "series"):
            index, *bounds, body = atom.args
            families.setdefault((atom.op, index, body), []).append((atom, tuple(bounds)))
        elif atom.op in _UNINTERPRETED and _meaning(atom) is None:
            others = tuple(None if arg.sort in ("real", "integer") else arg for arg in atom.args)
            numbers = tuple(arg for arg in atom.args if arg not in others)
            families.setdefault((atom.op, atom.value, others), []).append((atom, numbers))
    formulas = []
    for family in families.values():
        for (one, these), (other, those) in combinations(family, 2):
            same = all_of(*(Term("eq", a, b) for a, b in zip(these, those, strict=True)))
            if normal(same) != FALSE:
                formulas.append(implies(same, Term("eq", one, other)))
    return formulas


def _degree(monomial: Monomial) -> int:
    return sum(power for _, power in monomial)


def _apply(op: str, arguments: list[str]) -> str:
    return arguments[0] if len(arguments) == 1 and op != "not" else f"({op} {' '.join(arguments)})"


def _numeral(value: Fraction, whole: bool) -> str:
    text = f"{fmpz(abs(value.numerator))}{'' if whole else '.0'}"
    if value.denominator != 1:
        text = f"(/ {text} {fmpz(value.denominator)}.0)"
    return f"(- {text})" if value < 0 else text
