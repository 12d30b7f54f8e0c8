"""All the mathematics that the kernel takes on trust, beyond logic and algebra."""

from sympy import Identity, MatrixSymbol, Sum, Trace, exp, log, sign

from theory.claim import TextbookFact
from theory.notation import (
    Diag,
    EntrySign,
    Formula,
    SvdPower,
    Unit,
    both,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    ne,
    polar,
    reals,
    within,
)

x, y = reals("x y")
i, j, m, n, r = integers("i j m n r")
f, g = functions("f g")
U, V = MatrixSymbol("U", m, r), MatrixSymbol("V", n, r)
Q = MatrixSymbol("Q", n, n)

TEXTBOOK: dict[str, TextbookFact] = {}
_span = (i, m, n)
_orthonormal = eq(U.T * U, Identity(r)), eq(V.T * V, Identity(r))


def _fact(name: str, text: str, formula: Formula) -> TextbookFact:
    TEXTBOOK[name] = TextbookFact(name, text, formula)
    return TEXTBOOK[name]


exp_of_sum = _fact("exp-of-sum", "exp turns sums into products", eq(exp(x + y), exp(x) * exp(y)))
exp_positive = _fact("exp-positive", "exp is positive", held(exp(x)) > held(0))
exp_tangent = _fact(
    "exp-tangent",
    "exp lies above its tangent at 0",
    both(exp(x) >= 1 + x, given(ne(x, 0), exp(x) > 1 + x)),
)
exp_of_log = _fact("exp-of-log", "exp undoes log", given(x > 0, eq(exp(held(log(x))), x)))
power_step = _fact(
    "power-step", "a power, one factor on", given(n >= 0, eq(x ** (n + 1), x * x**n))
)
power_by_exp = _fact(
    "power-by-exp", "a power of a positive number", given(x > 0, eq(x**y, exp(y * log(x))))
)
power_of_zero = _fact("power-of-zero", "a positive power of 0", given(y > 0, eq(held(0) ** y, 0)))

sum_step = _fact(
    "sum-step",
    "a sum, one term on",
    given(n + 1 >= m, eq(Sum(f(i), (i, m, n + 1)), Sum(f(i), _span) + f(n + 1))),
)
sum_empty = _fact("sum-empty", "an empty sum is 0", given(n < m, eq(Sum(f(i), _span), 0)))
sum_termwise = _fact(
    "sum-termwise",
    "inequalities add",
    given(each(_span, f(i) <= g(i)), Sum(f(i), _span) <= Sum(g(i), _span)),
)
sum_exceeds_term = _fact(
    "sum-exceeds-term",
    "a sum of terms that are not negative is at least each of them",
    given((each(_span, f(i) >= 0), within(m, j, n)), f(j) <= Sum(f(i), _span)),
)

diagonal_entries = _fact(
    "diagonal-entries",
    "diagonal matrices with equal entries are equal",
    given(each((i, 1, m), eq(f(i), g(i))), eq(Diag(i, m, n, f(i)), Diag(i, m, n, g(i)))),
)
unit_length = _fact(
    "unit-length",
    "a standard basis vector has length 1",
    given(within(1, j, n), eq(Unit(n, j).T * Unit(n, j), Identity(1))),
)
trace_entries = _fact(
    "trace-entries",
    "a trace is the sum of the diagonal entries",
    eq(Trace(Q), Sum(Trace(Unit(n, i).T * Q * Unit(n, i)), (i, 1, n))),
)
diagonal_sign = _fact(
    "diagonal-sign",
    "the signs of a diagonal matrix's entries",
    eq(EntrySign(Diag(i, m, n, f(i))), Diag(i, m, n, sign(f(i)))),
)
polar_factor = _fact(
    "polar-factor",
    "the polar factor of U·D·Vᵀ is U·sign(D)·Vᵀ",
    given(
        _orthonormal,
        eq(polar(U * Diag(i, r, r, f(i)) * V.T), U * Diag(i, r, r, sign(f(i))) * V.T),
    ),
)
svd_power = _fact(
    "svd-power",
    "a power of a matrix acts on its positive singular values",
    given(
        (*_orthonormal, each((i, 1, r), f(i) > 0)),
        eq(SvdPower(U * Diag(i, r, r, f(i)) * V.T, y), U * Diag(i, r, r, f(i) ** y) * V.T),
    ),
)
