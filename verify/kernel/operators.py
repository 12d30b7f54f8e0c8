"""The table of operators: all that the kernel, the readers and the printers know of each.

A new function of one number is one entry here. Its bounds are derived, in the prover's lemmas.

`completion(A)` is the orthogonal matrix that Gram-Schmidt makes of A's columns and then the
standard basis. `sorting(D)` is the permutation matrix P that puts the diagonal of PᵀDP in falling
order; ties keep their order.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Literal, TypeAlias

from flint import arb

from certiform.verify.kernel import numbers
from certiform.verify.kernel.numbers import Number

Law: TypeAlias = str | int | Fraction | tuple["Law", ...]
"""A term about an operator: (operator, arguments...), a number, or one of the names below."""
X, Y, IT = "first argument", "second argument", "value"
ROWS, COLUMNS = "rows of the first argument", "columns of the first argument"


@dataclass(frozen=True)
class Operator:
    takes: str
    """A letter an argument: number, integer, real, boolean, matrix, function, outcome, source, or
    quantity, which is a number or a matrix, or unknown, which is real or a matrix. N is a norm.
    x* repeats x."""
    gives: Literal["real", "integer", "alike", "boolean", "matrix", "map", "source", "mean", "norm"]
    """`alike` is an integer unless an argument is real. A `mean` is real, or a matrix."""
    binds: bool = False
    """Whether the first argument is a variable, which is bound in the last argument only."""
    folds: str = ""
    """For an operator on (index, first, last, body): the one that joins the body's values."""
    domain: Law | None = None
    outside: str = ""
    """What it is outside its domain, in words."""
    value: Callable[..., Number] | None = None
    """Its value on numbers inside its domain: exact, or a ball that contains it."""
    meaning: Law | None = None
    """A formula of algebra that fixes its value."""
    stands_for: Law | None = None
    """The term that it equals everywhere. Only their domains may differ."""

    slope: Law | None = None
    """The derivative. A function that has one is continuous on its domain."""
    smooth: Law | None = None
    """The open set on which the slope holds, if that is not the domain."""
    arb: str = ""
    """The method of Arb's balls that gives its value, in place of `value`."""
    exact: Mapping[int, int] = field(default_factory=dict)
    """The arguments at which that value is rational."""

    spellings: tuple[str, ...] = ()
    """The names by which a formula calls it. The first is the one that is printed."""
    sympy: str = ""
    """Its class in sympy, or in `language.nodes`."""
    numpy: str = ""
    """Its function in NumPy, or in `scipy.special`."""


def _cases(*cases: tuple[str, Law]) -> Law:
    """The value, for each way in which the argument may compare with 0."""
    return "and", *(("implies", (op, X, 0), ("eq", IT, value)) for op, value in cases)


def _smooth(name: str, slope: Law, exact: Mapping[int, int], *others: str) -> Operator:
    """A function that Arb and sympy know by this name, and NumPy by the last of its names."""
    names = name, *others
    return Operator(
        "n",
        "real",
        slope=slope,
        arb=name,
        exact=exact,
        spellings=names,
        sympy=name,
        numpy=names[-1],
    )


def _arc(name: str, sign: int, exact: Mapping[int, int], other: str) -> Operator:
    """The inverse of the sine or the cosine."""
    slope = "mul", sign, ("pow", ("add", 1, ("mul", -1, ("pow", X, 2))), Fraction(-1, 2))
    return replace(
        _smooth(name, slope, exact, other),
        domain=("and", ("le", -1, X), ("le", X, 1)),
        smooth=("and", ("lt", -1, X), ("lt", X, 1)),
        outside=f"{name} of a number that is not between -1 and 1",
    )


_ONE_PLUS_SQUARE, _HALF = ("add", 1, ("pow", X, 2)), Fraction(1, 2)
_INVERTIBLE = "matrix_eq", ("matrix_mul", X, ("inverse", X)), ("identity", ROWS)

SIGNS = {"lt": {-1}, "le": {-1, 0}, "eq": {0}, "ne": {-1, 1}, "ge": {0, 1}, "gt": {1}}
"""For each comparison, the signs of left minus right at which it holds."""

OPERATORS: Mapping[str, Operator] = {
    "number": Operator("", "alike"),
    "variable": Operator("", "alike"),
    "function": Operator("ii*", "real"),
    "add": Operator("nnn*", "alike", value=numbers.total, sympy="Add", numpy="add"),
    "mul": Operator("nnn*", "alike", value=numbers.product, sympy="Mul", numpy="multiply"),
    "pow": Operator(
        "nn", "alike", value=numbers.power, spellings=("pow",), sympy="Pow", numpy="float_power"
    ),
    "ite": Operator("bnn", "alike"),
    # Some function of its arguments, told apart by its name. A fact holds whichever it is.
    "opaque": Operator("q*", "real"),
    "opaque_matrix": Operator("iiq*", "matrix"),  # rows, columns, arguments
    "sum": Operator("iiin", "real", binds=True, folds="add"),
    "product": Operator("iiin", "real", binds=True, folds="mul"),
    "range_min": Operator("iiin", "real", binds=True, folds="min"),
    "range_max": Operator("iiin", "real", binds=True, folds="max"),
    "series": Operator("iin", "real", binds=True),  # index, first, summand; the partial sums' limit
    "converges": Operator("iin", "boolean", binds=True),  # that limit exists, and is finite
    "derivative": Operator("rnn", "real", binds=True, sympy="Slope"),  # variable, point, body
    # Smooth functions
    "exp": Operator(
        "n", "real", slope=IT, arb="exp", exact={0: 1}, spellings=("exp",), sympy="exp", numpy="exp"
    ),
    "log": Operator(
        "n",
        "real",
        domain=("gt", X, 0),
        outside="the logarithm of a number that is not positive",
        slope=("pow", X, -1),
        arb="log",
        exact={1: 0},
        spellings=("log", "ln"),
        sympy="log",
        numpy="log",
    ),
    "sin": _smooth("sin", ("cos", X), {0: 0}),
    "cos": _smooth("cos", ("mul", -1, ("sin", X)), {0: 1}),
    "tan": replace(
        _smooth("tan", ("add", 1, ("pow", IT, 2)), {0: 0}),
        domain=("ne", ("cos", X), 0),
        outside="the tangent of an angle whose cosine is 0",
    ),
    "asin": _arc("asin", 1, {0: 0}, "arcsin"),
    "acos": _arc("acos", -1, {1: 0}, "arccos"),
    "atan": _smooth("atan", ("pow", _ONE_PLUS_SQUARE, -1), {0: 0}, "arctan"),
    "asinh": _smooth("asinh", ("pow", _ONE_PLUS_SQUARE, Fraction(-1, 2)), {0: 0}, "arcsinh"),
    "pi": Operator("", "real", value=arb.pi),
    # Counting
    "factorial": Operator(
        "i",
        "integer",
        domain=("ge", X, 0),
        outside="the factorial of a negative number",
        value=numbers.factorial,
        spellings=("factorial",),
        sympy="factorial",
    ),
    "binomial": Operator(  # 0 unless the second argument is from 0 to the first
        "ii",
        "integer",
        domain=("ge", X, 0),
        outside="a choice from a negative number of things",
        value=numbers.binomial,
        spellings=("binomial",),
        sympy="binomial",
    ),
    # Functions with kinks and jumps
    "abs": Operator(
        "n",
        "alike",
        value=abs,
        meaning=_cases(("ge", X), ("lt", ("mul", -1, X))),
        spellings=("abs",),
        sympy="Abs",
        numpy="abs",
    ),
    "sign": Operator(
        "n",
        "integer",
        value=lambda x: numbers.exact(numbers.sign(x)),
        meaning=_cases(("lt", -1), ("eq", 0), ("gt", 1)),
        spellings=("sign", "sgn"),
        sympy="sign",
        numpy="sign",
    ),
    "floor": Operator(
        "n",
        "integer",
        value=numbers.floor,
        meaning=("and", ("le", IT, X), ("lt", X, ("add", IT, 1))),
        spellings=("floor",),
        sympy="floor",
        numpy="floor",
    ),
    "ceil": Operator(
        "n",
        "integer",
        value=lambda x: -numbers.floor(-x),
        spellings=("ceil", "ceiling"),
        sympy="ceiling",
        numpy="ceil",
    ),
    "mod": Operator(
        "nn",
        "alike",
        domain=("ne", Y, 0),
        outside="a division by zero",
        value=lambda x, y: x - y * numbers.floor(x / y),
        spellings=("mod",),
        sympy="Mod",
        numpy="mod",
    ),
    "min": Operator(
        "nnn*", "alike", value=numbers.least, spellings=("min",), sympy="Min", numpy="minimum"
    ),
    "max": Operator(
        "nnn*", "alike", value=numbers.greatest, spellings=("max",), sympy="Max", numpy="maximum"
    ),
    # Logic
    **{op: Operator("nn", "boolean", spellings=(op,), sympy=op.title()) for op in SIGNS},
    "and": Operator("b*", "boolean", spellings=("and",), sympy="And"),
    "or": Operator("b*", "boolean", spellings=("or",), sympy="Or"),
    "not": Operator("b", "boolean", spellings=("not",), sympy="Not"),
    "implies": Operator("bb", "boolean", spellings=("implies",), sympy="Implies"),
    "forall": Operator("ib", "boolean", binds=True, sympy="ForAll"),
    # Over all reals, or over all matrices of one shape. `extrema` defines the last three.
    "every": Operator("ub", "boolean", binds=True),
    "inf": Operator("un", "real", binds=True),
    "sup": Operator("un", "real", binds=True),
    "argmin": Operator("un", "alike", binds=True),  # of the sort and the shape of its variable
    # Matrices
    "matrix": Operator("iii*", "matrix"),  # rows, columns, indices
    "zeros": Operator("ii", "matrix", sympy="ZeroMatrix"),
    "identity": Operator("i", "matrix", sympy="Identity"),
    "unit": Operator(  # size, place of the 1
        "ii",
        "matrix",
        domain=("and", ("le", 1, Y), ("le", Y, X)),
        outside="a unit vector that does not exist",
        sympy="Unit",
    ),
    "diag": Operator("iiin", "matrix", binds=True, sympy="Diag"),  # index, rows, columns, entry
    "matrix_add": Operator("mmm*", "matrix"),
    "matrix_mul": Operator("mmm*", "matrix"),
    "scale": Operator("nm", "matrix"),
    "transpose": Operator("m", "matrix", sympy="Transpose"),
    "moment": Operator("mm", "matrix", sympy="Moment"),  # E[a·bᵀ]; a weighted column an outcome
    "svd_power": Operator("mn", "matrix", sympy="SvdPower"),  # U·Σ^e·Vᵀ from the truncated SVD
    "entry_sign": Operator("m", "matrix", sympy="EntrySign"),
    # Gram-Schmidt on the columns and then the standard basis, leaving out each dependent vector
    "completion": Operator("m", "matrix", sympy="Completion"),
    # Column j is the unit vector at the j-th largest diagonal entry; equal ones keep their order
    "sorting": Operator("m", "matrix", sympy="Sorting"),
    "trace": Operator("m", "real", sympy="Trace"),
    "norm2": Operator("m", "real", sympy="Norm2"),
    "matrix_eq": Operator("mm", "boolean"),
    "dot": Operator("mm", "real"),  # Frobenius's
    "entry": Operator("mii", "real"),  # matrix, row, column
    "inverse": Operator("m", "matrix"),  # of a singular matrix, Moore and Penrose's
    "matrix_power": Operator("mi", "matrix"),  # with a negative exponent, the identity
    "matrix_sum": Operator("iiim", "matrix", binds=True, folds="matrix_add"),
    "matrix_product": Operator("iiim", "matrix", binds=True, folds="matrix_mul"),  # later: right
    "psd": Operator("m", "boolean"),  # symmetric and positive semidefinite
    # Chance. A function or a matrix is random if its first index is an outcome.
    "random_integer": Operator("oi*", "integer"),  # outcome, indices
    "almost_surely": Operator("ob", "boolean", binds=True),
    "random": Operator("oq", "source", binds=True),
    "past": Operator("i", "source"),
    "mean": Operator("s", "mean", domain=("integrable", X)),
    "conditional": Operator("sio", "mean", domain=("integrable", X)),  # source, step, outcome
    "integrable": Operator("s", "boolean"),
    "known": Operator("si", "boolean"),  # almost surely equal to something known before the step
    "independent": Operator("ss", "boolean"),
    "gaussian": Operator("sqq", "boolean"),  # source, mean, variance or covariance; may be singular
    # Norms and spectra. All but the operator norm and its dual see a matrix as a list of entries.
    **dict.fromkeys(("named_norm", "euclidean", "max_norm", "operator_norm"), Operator("", "norm")),
    "dual": Operator("N", "norm"),
    "norm_in": Operator("mN", "real"),
    "steepest": Operator("mN", "matrix"),  # a point of the unit ball with the largest inner product
    "weighted_norm": Operator(
        "mm",
        "real",
        domain=("psd", Y),
        stands_for=("pow", ("dot", X, ("matrix_mul", Y, X)), _HALF),
    ),
    "matrix_root": Operator("m", "matrix", domain=("psd", X), stands_for=("svd_power", X, _HALF)),
    "pd": Operator("m", "boolean", stands_for=("and", ("psd", X), _INVERTIBLE)),
    "eig": Operator(  # in falling order
        "mi",
        "real",
        domain=("and", ("matrix_eq", ("transpose", X), X), ("le", 1, Y), ("le", Y, ROWS)),
    ),
    "sv": Operator(
        "mi",
        "real",
        domain=("and", ("le", 1, Y), ("le", Y, ROWS), ("le", Y, COLUMNS)),
        stands_for=("pow", ("eig", ("matrix_mul", ("transpose", X), X), Y), _HALF),
    ),
    "smooth_in": Operator("fnN", "boolean"),  # the gradient is Lipschitz from a norm to its dual
    # A map gives each of the next seven operators some function. Its class says how they agree.
    "map": Operator("ii*", "map"),  # its points' rows; or their rows and columns, and any indices
    "value": Operator("fm", "real"),
    "grad": Operator("fm", "matrix"),  # at a kink, one subgradient
    "prox": Operator("fnm", "matrix"),  # function, step, point
    "has_prox": Operator("fn", "boolean"),  # step > 0, and f + ‖·‖²/(2·step) is strongly convex
    "image": Operator("fm", "matrix"),
    "proj": Operator("fm", "matrix"),
    "inside": Operator("fm", "boolean"),
    **dict.fromkeys(("convex", "monotone", "convex_set"), Operator("f", "boolean")),
    # `differentiable` is C¹, with `grad` as the gradient. `any_function` says nothing.
    **dict.fromkeys(("differentiable", "any_function"), Operator("f", "boolean")),
    **dict.fromkeys(("strongly_convex", "smooth", "smooth_convex"), Operator("fn", "boolean")),
    **dict.fromkeys(("lipschitz", "monotone_lipschitz", "cocoercive"), Operator("fn", "boolean")),
    **dict.fromkeys(("smooth_strongly_convex", "quadratic"), Operator("fnn", "boolean")),
}

COMPARISONS = tuple(SIGNS)
BINDERS = tuple(op for op, operator in OPERATORS.items() if operator.binds)
FOLDS = tuple(op for op, operator in OPERATORS.items() if operator.folds)
NAMED = ("function", "matrix", "map", "random_integer", "named_norm")
OPAQUE = "opaque", "opaque_matrix"
"""They have a name but are no symbol: no point gives them a value, and nothing replaces them."""
EXTREMA = "inf", "sup", "argmin"
OVER_VALUES = "every", *EXTREMA
"""The binders whose variable is real, or is a named matrix with no indices."""
SMOOTH = tuple(op for op, operator in OPERATORS.items() if operator.slope is not None)
COUNTING = "factorial", "binomial"
