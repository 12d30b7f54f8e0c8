"""Where a formula is defined over the reals, and holds there.

The connectives are Kleene's: `x == 0 or 1/x != 0` holds at 0, and `not (1/x > 0)` does not.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    all_of,
    any_of,
    between,
    eq,
    for_each,
    from_on,
    implies,
    number,
    stated,
)
from certiform.verify.kernel.calculus import smooth
from certiform.verify.kernel.extrema import qualifies
from certiform.verify.kernel.operators import EXTREMA, FOLDS, OPERATORS
from certiform.verify.kernel.outcomes import almost_surely
from certiform.verify.kernel.substitution import apart, substitute
from certiform.verify.kernel.terms import Symbol, Term

_CONNECTIVES = ("and", "or", "not", "implies", "forall", "every", "almost_surely")


@dataclass(frozen=True)
class Domain:
    """Definedness, given the first index of each sequence that a recurrence defines."""

    starts: Mapping[Symbol, int]

    def holds(self, formula: Term) -> Term:
        """`formula` is defined and true."""
        args = formula.args
        match formula.op:
            case "and":
                return all_of(*map(self.holds, args))
            case "or":
                return any_of(*map(self.holds, args))
            case "not":
                return self.fails(args[0])
            case "implies":
                decided = self._decided(args[0])
                if decided == TRUE:
                    return implies(args[0], self.holds(args[1]))
                return implies(Term("not", self.fails(args[0])), self.holds(args[1]))
            case "forall":
                return formula.with_args(args[0], self.holds(args[1]))
            case "almost_surely":
                return almost_surely(self.holds(args[1]), args[0])
            case "every":
                u, body = apart(formula, self.starts).args
                return Term("every", u, self.holds(body))
        return all_of(self.defined(formula), formula)

    def fails(self, formula: Term) -> Term:
        """`formula` is defined and false."""
        args = formula.args
        match formula.op:
            case "and":
                return any_of(*map(self.fails, args))
            case "or":
                return all_of(*map(self.fails, args))
            case "not":
                return self.holds(args[0])
            case "implies":
                return all_of(self.holds(args[0]), self.fails(args[1]))
            case "forall" | "almost_surely":
                return Term("not", formula.with_args(args[0], Term("not", self.fails(args[1]))))
            case "every":
                u, body = apart(formula, self.starts).args
                return Term("not", Term("every", u, Term("not", self.fails(body))))
        return all_of(self.defined(formula), Term("not", formula))

    def defined(self, term: Term) -> Term:
        """No operation that `term` uses is outside its domain."""
        args = term.args
        match term.op:
            case "ite":
                condition, then, otherwise = args
                return all_of(
                    self._decided(condition),
                    implies(condition, self.defined(then)),
                    implies(Term("not", condition), self.defined(otherwise)),
                )
            case op if op in FOLDS:
                index, first, last, body = apart(term).args
                inside = for_each(index, first, last, self.defined(body))
                return all_of(self.defined(first), self.defined(last), inside, self._own(term))
            case "series" | "converges":
                index, first, body = apart(term).args
                inside = from_on(index, first, self.defined(body))
                return all_of(self.defined(first), inside, self._own(term))
            case "diag":
                index, rows, columns, body = apart(term).args
                last = rows if rows == columns else Term("min", rows, columns)
                inside = for_each(index, ONE, last, self.defined(body))
                return all_of(self.defined(rows), self.defined(columns), inside)
            case "random" | "almost_surely":
                return almost_surely(self.defined(args[1]), args[0])
            case op if op in EXTREMA:
                u, body = apart(term, self.starts).args
                inside = self.defined(body)
                everywhere = TRUE if inside == TRUE else Term("every", u, inside)
                return all_of(everywhere, qualifies(term, term))
            case "derivative":
                x, point, body = args
                there = substitute(all_of(self.defined(body), smooth(body, x)), {x: point})
                return all_of(self.defined(point), there)
        return all_of(*map(self.defined, args), self._own(term))

    def _decided(self, formula: Term) -> Term:
        """`formula` is true or false, not undefined."""
        if formula.op not in _CONNECTIVES:
            return self.defined(formula)
        if all(self._decided(arg) == TRUE for arg in formula.args):
            return TRUE
        return any_of(self.holds(formula), self.fails(formula))

    def _own(self, term: Term) -> Term:
        args = term.args
        match term.op:
            case "pow":
                return _power_defined(*args)
            case "range_min" | "range_max":
                return Term("le", args[1], args[2])
            case "series":
                return Term("converges", *args)
            case "entry":
                places = zip(args[1:], args[0].shape, strict=True)
                return all_of(*(between(ONE, place, size) for place, size in places))
            case "inverse":
                return eq(Term("matrix_mul", args[0], term), Term("identity", term.shape[0]))
            case "matrix_power":
                return Term("ge", args[1], ZERO)
            case "prox":
                return Term("has_prox", *args[:2])
        if term.symbol and term.symbol in self.starts:
            return Term("ge", term.indices[-1], number(self.starts[term.symbol]))
        return stated(OPERATORS[term.op].domain, term)


def _power_defined(base: Term, exponent: Term) -> Term:
    """0**0 is 1, and a negative base needs a whole exponent."""
    if base.op == "number" and base.value > 0:
        return TRUE
    if exponent.op == "number":
        if exponent.sort == "integer":
            return TRUE if exponent.value >= 0 else Term("ne", base, ZERO)
        return Term("ge" if exponent.value > 0 else "gt", base, ZERO)
    no_pole = any_of(Term("ne", base, ZERO), Term("ge", exponent, ZERO))
    if exponent.sort == "integer":
        return no_pole
    whole = Term("eq", Term("floor", exponent), exponent)
    return all_of(no_pole, any_of(Term("ge", base, ZERO), whole))
