"""Sums, products, powers and comparisons of numbers and matrices, and why some do not fit."""

from collections.abc import Sequence

from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, add, mul, number
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.functions import root
from certiform.verify.language.printing.layout import HALF, is_negated
from certiform.verify.language.printing.text import text

_SINGLE = ONE, ONE
_AGREE = 'Sizes that must agree are declared alike, as in "vector(n)" and "matrix(n, n)"'


def described(term: Term) -> str:
    """Such as "a vector of size n"."""
    if not term.shape:
        return "a number"
    rows, columns = map(text, term.shape)
    return f"a vector of size {rows}" if columns == "1" else f"a {rows} x {columns} matrix"


def as_number(term: Term) -> Term:
    if term.shape and term.shape != _SINGLE:
        raise MalformedError(
            f"a number is needed here, but this is {described(term)}. "
            "Make one with norm(x), dot(x, y), trace(A) or an entry x[i]"
        )
    return Term("trace", term) if term.shape else term


def as_matrix(term: Term, what: str) -> Term:
    """For an operation that takes vectors too."""
    if is_product(term):
        return term.args[0]
    if not term.shape:
        raise MalformedError(f"{what} needs a vector, but this is a number")
    return term


def is_product(term: Term) -> bool:
    """Whether it is a 1 x 1 product, which has been read as a number."""
    return term.op == "trace" and term.args[0].shape == _SINGLE


def alike(terms: Sequence[Term], verb: str) -> list[Term]:
    """The terms, which must have one shape. 0 has any."""
    model = next((term for term in terms if term.shape), None)
    if model is None:
        return [*terms]
    fitted = [Term("zeros", *model.shape) if term == ZERO else term for term in terms]
    if all(term.shape in ((), _SINGLE) for term in fitted) and not all(x.shape for x in fitted):
        return [*map(as_number, terms)]
    for term in fitted:
        problem = f"{described(model)} and {described(term)} cannot be {verb}"
        if not term.shape:
            is_square = model.shape[0] == model.shape[1]
            advice = f". Multiply the number by I({text(model.shape[0])})" if is_square else ""
            raise MalformedError(problem + advice)
        if term.shape != model.shape:
            raise MalformedError(f"{problem}. {_AGREE}")
    return fitted


def total(*terms: Term) -> Term:
    fitted = alike(terms, "added")
    return Term("matrix_add", *fitted) if fitted[1:] and fitted[0].shape else add(*fitted)


def product(*factors: Term) -> Term:
    """The numbers are gathered in front. A run such as x^T*A*x is one of them."""
    numbers: list[Term] = []
    runs: list[list[Term]] = []
    if not factors[1:]:
        return mul(*factors)
    for factor in factors:
        if not factor.shape:
            numbers.append(factor)
        elif runs and runs[-1][-1].shape[1] == factor.shape[0]:
            runs[-1].append(factor)
            if (run := Term("matrix_mul", *runs[-1])).shape == _SINGLE:
                numbers.append(Term("trace", run))
                runs.pop()
        elif runs and factor.shape[0] != ONE:
            raise _no_product(runs[-1][-1], factor)
        else:
            runs.append([factor])
    match runs:
        case []:
            return mul(*numbers)
        case [run_]:
            matrix = Term("matrix_mul", *run_) if run_[1:] else run_[0]
            return Term("scale", mul(*numbers), matrix) if numbers else matrix
    raise _no_product(runs[0][-1], runs[1][0])


def _no_product(left: Term, right: Term) -> MalformedError:
    are_vectors = left.shape[1] == right.shape[1] == ONE
    advice = "Write dot(x, y), or x*y^T for a matrix" if are_vectors else _AGREE
    return MalformedError(f"{described(left)} cannot multiply {described(right)}. {advice}")


def reciprocal(term: Term) -> Term:
    if term.shape and term.shape != _SINGLE:
        raise MalformedError(f"nothing can be divided by {described(term)}. Use inv(A) or norm(x)")
    return Term("pow", as_number(term), MINUS_ONE)


def power(base: Term, exponent: Term) -> Term:
    if base.shape in ((), _SINGLE):
        is_norm = base.op == "pow" and base.args[0].op == "norm2" and base == root(base.args[0])
        if is_norm and exponent == number(2):
            return base.args[0]
        return Term("pow", as_number(base), exponent)
    if base.shape[0] != base.shape[1]:
        raise MalformedError(f"{described(base)} has no powers. Write norm(x)^2, or A^T*A")
    if exponent.op == "number" and abs(exponent.value) == HALF.value:
        return square_root(base) if exponent == HALF else Term("inverse", square_root(base))
    if exponent.sort != "integer":
        raise MalformedError("the power of a matrix must be an integer, 1/2 or -1/2")
    if exponent.op == "number" and exponent.value < 0:
        base, exponent = Term("inverse", base), number(-exponent.value)
        if exponent == ONE:
            return base
    if is_negated(exponent):
        raise MalformedError("only a number may make a matrix's power negative. Write inv(A)^k")
    return Term("matrix_power", base, exponent)


def square_root(term: Term) -> Term:
    if term.shape in ((), _SINGLE):
        return root(as_number(term))
    if term.shape[0] != term.shape[1]:
        raise MalformedError(f"{described(term)} has no square root. It is not taken by entries")
    return Term("matrix_root", term)


def compared(op: str, left: Term, right: Term) -> Term:
    if op in ("eq", "ne"):
        left, right = alike((left, right), "equal")
        if left.shape:
            equation = Term("matrix_eq", left, right)
            return equation if op == "eq" else Term("not", equation)
    for side in left, right:
        if side.shape and side.shape != _SINGLE:
            raise MalformedError(
                f"only numbers are ordered, and one side is {described(side)}. "
                "Compare norm(x) or an entry x[i], or write psd(B - A)"
            )
    return Term(op, as_number(left), as_number(right))


def norm(term: Term, which: Term | None = None) -> Term:
    """Euclid's; or in a norm, or weighted by a matrix."""
    term = as_matrix(term, "a norm")
    if which is None:
        return root(Term("norm2", term))
    if which.sort != "norm" and which.shape != term.shape[:1] * 2:
        raise MalformedError(f"{described(which)} gives {described(term)} no norm. {_AGREE}")
    return Term("norm_in" if which.sort == "norm" else "weighted_norm", term, which)


def dot(left: Term, right: Term) -> Term:
    if not (left.shape or right.shape):
        as_matrix(right if left == ZERO else left, "an inner product")
    return Term("dot", *alike((left, right), "in one inner product"))


def entry(matrix: Term, *places: Term) -> Term:
    needed = 1 if matrix.shape[1] == ONE and not places[1:] else 2
    if len(places) != needed:
        raise MalformedError(f"this is {described(matrix)}. Write an entry as x[i] or A[i, j]")
    if any(place.op == "number" and place.value < 1 for place in places):
        raise MalformedError("entries count from 1, so x[1] is the first")
    return Term("entry", matrix, *(*places, ONE)[:2])
