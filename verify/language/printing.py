"""Terms as plain text."""

from collections.abc import Mapping
from fractions import Fraction

from flint import fmpz

from certiform.verify.kernel.building import (
    FALSE,
    MINUS_ONE,
    ONE,
    TRUE,
    ZERO,
    mul,
    number,
    range_of,
)
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.encoding import is_negated
from certiform.verify.language.legible import unambiguous

_QUANTIFIED, _OR, _AND, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(8)
_SIGNS = {"lt": "<", "le": "<=", "eq": "=", "matrix_eq": "=", "ne": "!=", "ge": ">=", "gt": ">"}
_NAMES = {"entry_sign": "sign", "trace": "tr", "identity": "I"}


def text(term: Term) -> str:
    """A term on one line."""
    return _plain(unambiguous(term))


def _plain(term: Term) -> str:
    return _show(term)[0]


def name_text(name: str) -> str:
    """In quotes, if it could be taken for a number or a formula."""
    return name if is_name(name) else f'"{name}"'


def rational_text(value: Fraction | int) -> str:
    """Such as 19/20, with no limit on the number of digits."""
    top, bottom = map(fmpz, value.as_integer_ratio())
    return str(top) if bottom == 1 else f"{top}/{bottom}"


def kinds_text(statement: Statement, renamed: Mapping[str, str] | None = None) -> str:
    """Such as "for all real x, y, integers n"; nothing if the statement has no variable."""
    formulas = *statement.hypotheses, statement.conclusion, *statement.equations
    heads = {term.symbol: term for formula in formulas for term in formula.subterms()}
    groups: dict[str, list[str]] = {"real": [], "integers": []}
    for name, kind in statement.symbols:
        shown = name_text((renamed or {}).get(name, name))
        groups.setdefault(_kind(heads[name, kind]), []).append(shown)
    listed = ", ".join(f"{kind} {', '.join(names)}" for kind, names in groups.items() if names)
    return listed and f"for all {listed}"


def _kind(head: Term) -> str:
    if head.op == "variable":
        return "real" if head.sort == "real" else "integers"
    if not head.shape:
        return "sequences"
    return f"{'sequences of ' if head.indices else ''}{' x '.join(map(text, head.shape))} matrices"


def recurrence_text(recurrence: Recurrence) -> list[str]:
    """One line an equation, without the quantifiers."""
    return [text(bare_equation(equation)) for equation in recurrence.equations]


def bare_equation(formula: Term) -> Term:
    while formula.op in ("forall", "implies"):
        formula = formula.args[1]
    return formula


def without_minus(term: Term) -> Term:
    """For a term that `is_negated`, its opposite."""
    if term.op == "number":
        return number(-term.value)
    first, *rest = term.args
    first = without_minus(first)
    if first == ONE:
        return rest[0] if term.op == "scale" else mul(*rest)
    return term.with_args(first, *rest)


def as_fraction(term: Term) -> tuple[list[Term], list[Term]]:
    """The factors above and below the line of a product that has no minus sign."""
    above: list[Term] = []
    below: list[Term] = []
    factors = term.args if term.op == "mul" else (term,)
    for factor in factors:
        if factor.op == "number" and factor.value > 0 and factor.value.denominator > 1:
            above += [number(factor.value.numerator)] * (factor.value.numerator != 1)
            below.append(number(factor.value.denominator))
        elif factor.op == "pow" and factor.args[1].op == "number" and factor.args[1].value < 0:
            base, exponent = factor.args
            below.append(
                base if exponent == MINUS_ONE else Term("pow", base, without_minus(exponent))
            )
        else:
            above.append(factor)
    return above or [ONE], below


def _at(level: int, term: Term) -> str:
    shown, binding = _show(term)
    return shown if binding >= level else f"({shown})"


def _call(name: str, *args: Term) -> tuple[str, int]:
    return f"{name}({', '.join(map(_plain, args))})", _ATOM


def _show(term: Term) -> tuple[str, int]:
    """The text, and how tightly it binds."""
    args = term.args
    if term.sort == "boolean":
        return _show_formula(term)
    if is_negated(term):
        return f"-{_at(_PRODUCT, without_minus(term))}", _SUM
    match term.op:
        case "number":
            return rational_text(term.value), _ATOM if term.sort == "integer" else _PRODUCT
        case "variable":
            return name_text(term.value[0]), _ATOM
        case "function" | "matrix":
            name = name_text(term.value)
            return _call(name, *term.indices) if term.indices else (name, _ATOM)
        case "add" | "matrix_add":
            rest = (
                f" - {_at(_PRODUCT, without_minus(a))}" if is_negated(a) else f" + {_at(_SUM, a)}"
                for a in args[1:]
            )
            return _at(_SUM, args[0]) + "".join(rest), _SUM
        case "mul" | "pow" if term.op == "mul" or as_fraction(term)[1]:
            above, below = as_fraction(term)
            shown = "*".join(_at(_PRODUCT, factor) for factor in above)
            return shown + (f"/{_at(_POWER, mul(*below))}" if below else ""), _PRODUCT
        case "pow" if args[1] == number(Fraction(1, 2)):
            return _call("sqrt", args[0])
        case "pow":
            return f"{_at(_ATOM, args[0])}^{_at(_ATOM, args[1])}", _POWER
        case "scale" | "matrix_mul":
            return "*".join(_at(_PRODUCT, arg) for arg in args), _PRODUCT
        case "sum":
            return f"Sum({_plain(args[3])}, ({', '.join(map(_plain, args[:3]))}))", _ATOM
        case "ite":
            return f"({_plain(args[1])} if {_plain(args[0])} else {_plain(args[2])})", _ATOM
        case "derivative":
            at = "" if args[0] == args[1] else f" at {_plain(args[0])} = {_plain(args[1])}"
            return f"d/d{_plain(args[0])}[{_plain(args[2])}{at}]", _ATOM
        case "transpose":
            return f"{_at(_ATOM, args[0])}^T", _POWER
        case "norm2":
            return f"||{_plain(args[0])}||^2", _POWER
        case "moment":
            return f"E[{_at(_PRODUCT, args[0])}*{_at(_ATOM, args[1])}^T]", _ATOM
        case "zeros":
            return "0", _ATOM
        case "unit":
            return _call("e", args[1])
        case "diag":
            size = " x ".join(dict.fromkeys(map(_plain, args[1:3])))
            return f"diag[{_plain(args[0])}: {size}]({_plain(args[3])})", _ATOM
        case "svd_power":
            return _call("polar", args[0]) if args[1] == ZERO else _call("svd_power", *args)
    return _call(_NAMES.get(term.op, term.op), *args)


def _show_formula(formula: Term) -> tuple[str, int]:
    args = formula.args
    if formula in (TRUE, FALSE):
        return str(formula == TRUE).lower(), _ATOM
    match formula.op:
        case "and" | "or":
            level = _AND if formula.op == "and" else _OR
            return f" {formula.op} ".join(_at(_RELATION, arg) for arg in args), level
        case "not":
            return f"not {_at(_ATOM, args[0])}", _RELATION
        case "implies":
            return f"if {_at(_OR, args[0])} then {_plain(args[1])}", _QUANTIFIED
        case "forall":
            index, body = args
            if (found := range_of(formula)) is not None:
                span, body = f"{_plain(index)} = {_plain(found[0])}..{_plain(found[1])}", found[2]
            elif body.op == "implies" and body.args[0].op == "ge" and body.args[0].args[0] == index:
                span, body = _plain(body.args[0]), body.args[1]
            else:
                span = _plain(index)
            return f"for all {span}: {_plain(body)}", _QUANTIFIED
    return f"{_plain(args[0])} {_SIGNS[formula.op]} {_plain(args[1])}", _RELATION
