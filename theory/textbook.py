"""The kernel's textbook facts by name, and their letters, for a written proof to cite."""

from sympy import MatrixSymbol

from certiform.theory.claim import TextbookFact
from certiform.theory.notation import functions, integers, reals

x, y = reals("x y")
i, j, m, n, r = integers("i j m n r")
f, g = functions("f g")
U, V = MatrixSymbol("U", m, r), MatrixSymbol("V", n, r)
Q = MatrixSymbol("Q", n, n)

exp_of_sum = TextbookFact("exp-of-sum")
exp_positive = TextbookFact("exp-positive")
exp_tangent = TextbookFact("exp-tangent")
exp_of_log = TextbookFact("exp-of-log")
power_step = TextbookFact("power-step")
power_by_exp = TextbookFact("power-by-exp")
power_of_zero = TextbookFact("power-of-zero")
sum_step = TextbookFact("sum-step")
sum_empty = TextbookFact("sum-empty")
sum_termwise = TextbookFact("sum-termwise")
sum_exceeds_term = TextbookFact("sum-exceeds-term")
diagonal_entries = TextbookFact("diagonal-entries")
unit_length = TextbookFact("unit-length")
trace_entries = TextbookFact("trace-entries")
diagonal_sign = TextbookFact("diagonal-sign")
polar_factor = TextbookFact("polar-factor")
svd_power = TextbookFact("svd-power")
basis_completion = TextbookFact("basis-completion")
sorting = TextbookFact("sorting")
norm_positive = TextbookFact("norm-positive")
