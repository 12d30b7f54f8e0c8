"""Short ways to write terms."""

from collections.abc import Sequence
from fractions import Fraction

from certiform.verify.kernel.operators import COLUMNS, IT, OPERATORS, ROWS, Law, X, Y
from certiform.verify.kernel.terms import MalformedError, Term


def number(value: int | Fraction) -> Term:
    return Term("number", value=Fraction(value))


def variable(name: str, sort: str = "real") -> Term:
    return Term("variable", value=(name, sort))


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)
TRUE, FALSE = Term("and"), Term("or")
PI = Term("pi")


def add(*terms: Term) -> Term:
    return Term("add", *terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*terms: Term) -> Term:
    return Term("mul", *terms) if len(terms) > 1 else terms[0] if terms else ONE


def neg(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(left: Term, right: Term) -> Term:
    return mul(left, Term("pow", right, MINUS_ONE))


def power(base: Term, exponent: Term | Fraction | int) -> Term:
    if exponent == 1:
        return base
    return Term("pow", base, exponent if isinstance(exponent, Term) else number(exponent))


def exp(term: Term) -> Term:
    return Term("exp", term)


def log(term: Term) -> Term:
    return Term("log", term)


def eq(left: Term, right: Term = ZERO) -> Term:
    """An equation between numbers or between matrices."""
    return Term("matrix_eq" if left.shape else "eq", left, right)


def ne(left: Term, right: Term = ZERO) -> Term:
    return Term("ne", left, right)


def lt(left: Term, right: Term = ZERO) -> Term:
    return Term("lt", left, right)


def le(left: Term, right: Term = ZERO) -> Term:
    return Term("le", left, right)


def ge(left: Term, right: Term = ZERO) -> Term:
    return Term("ge", left, right)


def gt(left: Term, right: Term = ZERO) -> Term:
    return Term("gt", left, right)


def dual(norm: Term) -> Term:
    """The dual of a dual is the norm itself, and Euclid's norm is its own."""
    if norm.op in ("dual", "euclidean"):
        return norm.args[0] if norm.args else norm
    return Term("dual", norm)


def stated(law: Law | None, term: Term) -> Term:
    """What a law from the table of operators says of a term. No law is no condition."""
    if isinstance(law, tuple):
        op, *parts = law
        return Term(str(op), *(stated(part, term) for part in parts))
    if law in (ROWS, COLUMNS):
        return term.args[0].shape[law == COLUMNS]
    if isinstance(law, str):
        return {IT: term, **dict(zip((X, Y), term.args, strict=False))}[law]
    return TRUE if law is None else number(law)


def joined(fold: Term, parts: Sequence[Term]) -> Term:
    """A sum, a product or an extreme over a range, if its body takes these values in turn."""
    if parts:
        return Term(OPERATORS[fold.op].folds, *parts) if parts[1:] else parts[0]
    if fold.op == "matrix_product":
        return Term("identity", fold.shape[0])
    return Term("zeros", *fold.shape) if fold.shape else ONE if fold.op == "product" else ZERO


def all_of(*formulas: Term) -> Term:
    """A flat conjunction without repeats."""
    return _join("and", formulas, FALSE)


def any_of(*formulas: Term) -> Term:
    """A flat disjunction without repeats."""
    return _join("or", formulas, TRUE)


def _join(op: str, formulas: tuple[Term, ...], decisive: Term) -> Term:
    parts = dict.fromkeys(part for f in formulas for part in (f.args if f.op == op else (f,)))
    if decisive in parts:
        return decisive
    return next(iter(parts)) if len(parts) == 1 else Term(op, *parts)


def conjuncts(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "and" else (formula,)


def implies(condition: Term, consequence: Term) -> Term:
    if TRUE in (condition, consequence):
        return consequence
    return Term("implies", condition, consequence)


def between(first: Term, term: Term, last: Term) -> Term:
    return Term("and", Term("le", first, term), Term("le", term, last))


def for_each(index: Term, first: Term, last: Term, formula: Term) -> Term:
    """`formula` for every integer from `first` to `last`, bounds in which `index` is not free."""
    if index.free & (first.free | last.free):
        raise MalformedError("a range cannot depend on its own index")
    if formula == TRUE:
        return TRUE
    return Term("forall", index, Term("implies", between(first, index, last), formula))


def from_on(index: Term, first: Term, formula: Term) -> Term:
    """`formula` for every integer from `first` on, a bound in which `index` is not free."""
    if index.free & first.free:
        raise MalformedError("a range cannot depend on its own index")
    return TRUE if formula == TRUE else Term("forall", index, implies(ge(index, first), formula))


def range_of(formula: Term) -> tuple[Term, Term, Term] | None:
    """The bounds and the body of a `forall` that `for_each` could have made."""
    index, body = formula.args
    if body.op != "implies" or [part.op for part in conjuncts(body.args[0])] != ["le", "le"]:
        return None
    (first, left), (right, last) = (part.args for part in body.args[0].args)
    if left == index == right and not index.free & (first.free | last.free):
        return first, last, body.args[1]
    return None
