"""What a fact means, by the evaluator of `recheck`, which shares no logic with the kernel."""

from flint import ctx

from certiform.verify.checking.certificates.spot import matrices
from certiform.verify.checking.certificates.spot.classes import CLASSES
from certiform.verify.checking.certificates.spot.example import at_example
from certiform.verify.checking.certificates.spot.meaning import Budget, Meaning
from certiform.verify.checking.certificates.spot.search import Search
from certiform.verify.checking.certificates.spot.series import (
    ONE,
    ZERO,
    UndefinedError,
    power,
    sign,
)
from certiform.verify.kernel.terms import Term

POINTS = 6
SPECIAL = [ZERO, ZERO, ONE, -ONE, ONE + ONE]
OUTSIDE = {
    "mod": lambda a, b: a,
    "inverse": lambda matrix: matrices.svd_power(matrix, -ONE).T,
    "matrix_power": lambda matrix, exponent: matrices.identity(matrix.shape),
    "matrix_root": lambda matrix: matrices.svd_power(matrix, ONE / 2),
    "weighted_norm": lambda x, m: _root_or_zero(matrices.dot(x, matrices.product(m, x))),
    "prox": lambda function, step, x: x,  # Any value would do.
}


def _root_or_zero(x):
    return power(x, ONE / 2) if sign(x) > 0 else ZERO


class Total(Meaning):
    """Every term has a value: outside an operation's domain it is 0, or as `OUTSIDE` says."""

    def apply(self, op, values):
        try:
            return super().apply(op, values)
        except UndefinedError:
            return OUTSIDE[op](*values) if op in OUTSIDE else ZERO

    def extremum(self, term, scope):
        try:
            return super().extremum(term, scope)
        except UndefinedError:
            return self.value(Term("zeros", *term.shape), scope) if term.shape else ZERO

    def unit(self, shape, row):
        return matrices.filled(shape, lambda r, c: ONE if r == row else ZERO)


class UnsoundError(AssertionError):
    """The kernel accepted something that is false."""


def hold(fact, random):
    """Whether the fact was seen to be true at some point. Raises where it is false."""
    conditions, formula = sorted(fact.assumptions), fact.formula
    while formula.op == "implies":
        condition, formula = formula.args
        conditions.append(condition)
    search, tested = Search(conditions, (), random, Budget(5000), Total), False
    with ctx.workprec(192):
        for attempt in range(POINTS):
            point = _special_point(search, formula) if attempt % 2 else {}
            if meaning := search.satisfy(point, repairs=3):
                if meaning.truth(formula, {}) == "false":
                    raise UnsoundError(
                        f"{fact.rule} gave {fact.formula}, assuming {set(fact.assumptions)}, "
                        f"which is false at {meaning.read}"
                    )
                meaning.nearly = True
                tested = tested or meaning.truth(formula, {}) == "true"
    return tested


def confirm(statement, point):
    """Whether a witness was seen to refute the statement. Raises where it does not."""
    with ctx.workprec(192):
        meaning = at_example(statement, point, Budget(5000))
        allowed = {hypothesis: meaning.truth(hypothesis, {}) for hypothesis in statement.hypotheses}
        truth = meaning.truth(statement.conclusion, {})
    # The parameters of a class are rational here, so its true members are known.
    if truth == "true" or any(
        found != "true" and (found != "unknown" or hypothesis.op in CLASSES)
        for hypothesis, found in allowed.items()
    ):
        raise UnsoundError(f"refute accepted {point} against {statement}")
    return truth != "unknown"


def _special_point(search, formula):
    """Faults gather where a base, a divisor or a size is 0."""
    point = {}
    search.at(point).truth(formula, {})
    return {cell: search.random.choice(SPECIAL) for cell in point if not cell.shape}
