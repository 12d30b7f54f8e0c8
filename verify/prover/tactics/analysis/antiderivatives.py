"""Guesses from sympy, which is slow to load: nothing imports this module until it is needed."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate
from sympy.polys.polyerrors import BasePolynomialError

from certiform.verify.kernel.operators import COUNTING, OPERATORS, SMOOTH
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.sympy.exact import from_sympy
from certiform.verify.prover.numbers.atoms import size

MAX_SUMMAND = 40
MAX_EXPONENT = 12

_Method = Callable[[sympy.Expr, sympy.Symbol], sympy.Expr | None]


def antidifference(summand: Term, index: Term) -> Term | None:
    return _guess(_by_gosper, summand, index)


def integral(integrand: Term, x: Term) -> Term | None:
    return _guess(manualintegrate, integrand, x)


def _by_gosper(summand: sympy.Expr, index: sympy.Symbol) -> sympy.Expr | None:
    ratio = gosper_term(summand, index)
    return None if ratio is None else sympy.factor(summand * ratio)


@lru_cache(maxsize=1_000)
def _guess(method: _Method, body: Term, index: Term) -> Term | None:
    if size(body) <= MAX_SUMMAND:
        with suppress(
            MalformedError, BasePolynomialError, NotImplementedError, TypeError, ValueError
        ):
            found = method(_to_sympy(body), _to_sympy(index))
            if found is not None:
                return from_sympy(found.replace(sympy.Piecewise, lambda *ways: ways[0][0]))
    return None


def _to_sympy(term: Term) -> sympy.Expr:
    if term.op == "number":
        return sympy.Rational(*term.value.as_integer_ratio())
    if term.op == "variable":
        return sympy.Symbol(term.value[0], **{term.sort: True})
    if term.op == "pi":
        return sympy.pi
    huge = (
        term.op == "pow" and term.args[1].op == "number" and abs(term.args[1].value) > MAX_EXPONENT
    )
    if huge or term.op not in ("add", "mul", "pow", *SMOOTH, *COUNTING):
        raise MalformedError(f"{term.op} has no closed form")
    return getattr(sympy, OPERATORS[term.op].sympy)(*map(_to_sympy, term.args))
