"""Extrema, quantifiers over values, norms and spectra, where a reader could take them two ways."""

import pytest

from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim
from certiform.verify.language.printing.text import text

KINDS = {
    **dict.fromkeys("abs", "real"),
    **dict.fromkeys("xy", "vector(d)"),
    "w": "vector(d) sequence",
    "A": "matrix(d, d)",
    "f": "smooth(1)",
    "h": "smooth(1) family",
}
NORM = {"N": "norm"}


@pytest.mark.parametrize(
    ("formula", "given", "kinds", "meaning"),
    [
        (r"f(w_0) \ge \inf_w f(w)", [], {}, "f(w(0)) >= inf(f)"),
        (r"\|x\|_{N^*} \ge \|x\|_N", [], NORM, "norm(x, dual(N)) >= norm(x, N)"),
        (r"\lambda_1(\|x\|^2 + 1) \ge 0", [], {}, "lambda_1*(||x||^2 + 1) >= 0"),
        (r"\lambda_1(\operatorname{tr}(A) - 1) \ge 0", [], {}, "lambda_1*(tr(A) - 1) >= 0"),
        (r"\lambda_1(A + xx^\top) \ge 0", [], {}, "eig_max(A + x*x^T) >= 0"),
        ("f(x) = 0", ["grad(f, x) = 0", "for all x: f(x) >= 0"], {}, "f(x) = 0"),
        ("s > a", ["s > 0", "for all s: s^2 > a"], {}, "s > a"),
        ("f(x) >= 0", ["f(x) = h[1](x) + h[2](x)"], {}, "f(x) >= 0"),
    ],
)
def test_what_is_read(formula, given, kinds, meaning):
    assert text(Claim(formula, given, variables=KINDS | kinds).statement.conclusion) == meaning


@pytest.mark.parametrize(
    ("formula", "given", "kinds", "message"),
    [
        ("sup(a, b) >= a", [], {}, "write min or max"),
        (r"x \in \arg\min_y f(y)", [], {}, "a set of minimisers"),
        (r"\|Ax\| \le \|A\| \|x\|", [], NORM, "may be two"),
        (r"\|x\| \le \|A\|_*", [], NORM, "may be two"),
        ("a <= 0", ["s > 0", "for all s: a <= s^3"], {}, "ranges over every s"),
        ("f(y) >= 0", ["f(x) = Sum(h[j](x), (j, 1, m))/m"], {}, "may define f"),
    ],
)
def test_what_is_refused(formula, given, kinds, message):
    with pytest.raises(InputError, match=message):
        Claim(formula, given, variables=KINDS | kinds).statement  # noqa: B018
