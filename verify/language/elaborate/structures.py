"""The functions of vectors and matrices that a formula may call. Their names are not reserved."""

from collections.abc import Callable
from functools import partial

from certiform.verify.kernel.building import ONE, ZERO
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.arithmetic import (
    as_number,
    described,
    dot,
    is_product,
    norm,
)
from certiform.verify.language.elaborate.functions import Function


def _matrix(name: str, term: Term, square: bool = False) -> Term:
    if is_product(term):
        return term.args[0]
    if not term.shape or (square and term.shape[0] != term.shape[1]):
        needed = "a square matrix" if square else "a vector or a matrix"
        raise MalformedError(
            f'{name} needs {needed}, but this is {described(term)}. Declare one as "matrix(n, n)"'
        )
    return term


def _of_matrix(op: str, name: str, square: bool = False) -> Function:
    return Function(lambda term: Term(op, _matrix(name, term, square)))


def _svd_power(matrix: Term, exponent: Term = ZERO) -> Term:
    return Term("svd_power", _matrix("this", matrix), as_number(exponent))


def _moment(left: Term, right: Term) -> Term:
    return Term("moment", _matrix("moment", left), _matrix("moment", right))


def _spectral(word: str, matrix: Term, place: Term | None = None) -> Term:
    """An eigenvalue or a singular value. With no place, it is the last."""
    matrix = _matrix(word, matrix, square=word == "eig")
    rows, columns = matrix.shape
    place = as_number(place or (rows if rows == columns else Term("min", rows, columns)))
    if place.sort != "integer":
        raise MalformedError(f"the k of {word}(A, k) is an integer. Declare it as one")
    return Term(word, matrix, place)


def in_class(word: str, member: Term, *parameters: Term) -> Term:
    """smooth(f, L, N) is a class of its own, unless N is Euclid's norm."""
    if word in ("smooth", "smooth_in") and parameters[1:]:
        is_plain = parameters[1].op == "euclidean"
        word, parameters = ("smooth", parameters[:1]) if is_plain else ("smooth_in", parameters)
    return Term(word, member, *parameters)


def _of_integers(name: str, build: Callable[..., Term], count: int) -> Function:
    def checked(*sizes: Term) -> Term:
        if any(size.sort != "integer" for size in sizes):
            raise MalformedError(f"{name} takes integers. Declare its size as one")
        return build(*sizes)

    return Function(checked, count, count)


STRUCTURES = {
    "norm": Function(norm, 1, 2),
    "steepest": Function(lambda g, which: Term("steepest", _matrix("steepest", g), which), 2, 2),
    **{word: Function(partial(_spectral, word), 2, 2) for word in ("eig", "sv")},
    **{f"{word}_max": Function(partial(_spectral, word, place=ONE)) for word in ("eig", "sv")},
    **{f"{word}_min": Function(partial(_spectral, word)) for word in ("eig", "sv")},
    "pd": _of_matrix("pd", "pd", square=True),
    "dot": Function(dot, 2, 2),
    "transpose": _of_matrix("transpose", "transpose"),
    **dict.fromkeys(("trace", "tr"), _of_matrix("trace", "trace", square=True)),
    **dict.fromkeys(("inv", "inverse"), _of_matrix("inverse", "inv", square=True)),
    "psd": _of_matrix("psd", "psd", square=True),
    "polar": Function(_svd_power),
    "svd_power": Function(_svd_power, 2, 2),
    "completion": _of_matrix("completion", "completion"),
    "sorting": _of_matrix("sorting", "sorting", square=True),
    "moment": Function(_moment, 2, 2),
    "I": _of_integers("I(n)", partial(Term, "identity"), 1),
    "zeros": _of_integers("zeros(m, n)", partial(Term, "zeros"), 2),
    "unit": _of_integers("unit(j, n)", lambda place, size: Term("unit", size, place), 2),
}
