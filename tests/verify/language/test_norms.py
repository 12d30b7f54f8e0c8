"""Norms and spectra are read in text and LaTeX, printed, read back and exported."""

import tomllib

import pytest

from certiform import Claim, InputError
from certiform.verify.checking.readback.reading import read_back
from certiform.verify.language.files.export import exported
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text

KINDS = {
    **dict.fromkeys("xy", "vector(d)"),
    **dict.fromkeys("AB", "matrix(d, d)"),
    **dict.fromkeys("dk", "integer"),
}
ANY, SPECTRAL = {"N": "norm"}, {"N": "norm(op)"}


def statement(claim, more=None):
    return Claim(claim, variables=KINDS | (more or {})).statement


@pytest.mark.parametrize(
    ("typed", "meant", "more"),
    [
        (r"\|x\|_1 \ge \|x\|_\infty", "norm(x, 1) >= norm(x, oo)", {}),
        (r"\|A\|_{\mathrm{nuc}} \ge \|A\|_{op}", "norm(A, nuc) >= norm(A, op)", {}),
        (r"\|A\|_{\max} \ge 0", "norm(A, max) >= 0", {}),
        (r"\|x\| \ge \|y\|_*", "norm(x, N) >= norm(y, dual(N))", ANY),
        (r"\|x\|_N \ge \|y\|_2", "norm(x, N) >= ||y||", ANY),
        (r"\|A\|_* \ge \|A\|_2 + \|B\|", "norm(A, nuc) >= norm(A, op) + norm(B, op)", SPECTRAL),
        (r"\|x\|_{A^{-1}} \ge \|x\|_A", "norm(x, inv(A)) >= norm(x, A)", {}),
        (r"\lambda_k(A + B) \le \lambda_{\max}(A)", "eig(A + B, k) <= eig_max(A)", {}),
        (r"\sigma_k^2(A) \ge \lambda_{\min}(B)^2", "sv(A, k)^2 >= eig_min(B)^2", {}),
        (r"A^{1/2} \succ \sqrt{B}", "pd(sqrt(A) - sqrt(B))", {}),
        (r"A^{-\frac12} = \operatorname{polar}(B)", "inv(sqrt(A)) = polar(B)", {}),
        (r"\lambda_1 (A - B) x = y", "lambda_1*(A - B)*x = y", {"lambda_1": "real"}),
        ("norm(x, dual(dual(1))) = norm(x, dual(oo))", "norm(x, 1) = norm(x, 1)", {}),
        ("steepest(x, 2) = steepest(y, dual(N))", "steepest(x, 2) = steepest(y, dual(N))", ANY),
        ("norm(A, dual(max)) >= sv_max(A)", "norm(A, dual(max)) >= sv(A, 1)", {}),
    ],
)
def test_it_is_read_as_meant_and_read_back(typed, meant, more):
    read = statement(typed, more)
    assert text(read.conclusion) == meant
    assert not read_back(read).problem


def test_an_undeclared_factor_before_a_sum_of_matrices_stays_a_factor():
    given = [r"A \in \mathbb{R}^{d \times d}", r"x \in \mathbb{R}^d"]
    read = Claim(r"\lambda_t (A + A) x = 2 \lambda_t A x", given).statement
    assert all(term.op != "eig" for term in read.terms)


@pytest.mark.parametrize(
    ("typed", "more", "fix"),
    [
        ("norm(A, 2) >= 0", {}, "Write op or F"),
        ("norm(A, 1) >= 0", {}, "dual.max."),
        ("norm(A, oo) >= 0", {}, "Write max"),
        ("norm(x^T, 1) >= 0", {}, "dual.max."),
        ("Sum(norm(x, N), (N, 1, 2)) >= 0", ANY, "a norm is needed"),
        ("norm(x, F) >= 0", {"F": "real"}, "a norm is needed"),
        ("steepest(A, 2) = A", {}, "Write op or F"),
        ("f(A) >= 0", {"f": "smooth(1, 2)"}, "Write op or F"),
        ("norm(A, N) >= 0", {"N": "norm(2)"}, "two meanings"),
        (r"\|A\|_* \ge 0", {}, "subscript nuc"),
        (r"\|A\|_2 \ge 0", ANY, "several norms"),
        (r"\|A\| \ge 0", {}, "several norms"),
        (r"\|x\| \ge \|x\|_N", ANY, "subscript N or 2"),
        (r"\|x\|_* \ge 0", ANY | {"M": "norm"}, "Name it"),
        (r"\|x\|_F \ge 0", {"F": "matrix(d, d)"}, "weighted by F"),
        ("norm(x, 3) >= 0", {}, "a norm is needed"),
        ("N >= 0", ANY, "is a norm"),
        ("norm(sqrt(x)) >= 0", {}, "no square root"),
        ("eig(x, 1) >= 0", {}, "square matrix"),
        ("eig(A, 1/2) >= 0", {}, "integer"),
    ],
)
def test_what_has_two_meanings_or_none_is_refused_with_the_fix(typed, more, fix):
    with pytest.raises(InputError, match=fix):
        statement(typed, more)


@pytest.mark.parametrize("kind", ["smooth(L, max)", "smooth(L, dual(N))", "smooth(L, op) family"])
def test_a_class_in_a_norm_is_exported_as_it_was_read(kind):
    value = "f[1](A)" if "family" in kind else "f(A)"
    claim = Claim(f"{value} >= norm(A, N)", variables=KINDS | ANY | {"f": kind, "L": "real"})
    [entry] = tomllib.loads(exported(claim))["claim"]
    again = Claim(entry["claim"], entry["given"], variables=entry["variables"]).statement
    assert again.conclusion == claim.statement.conclusion
    assert not read_back(claim.statement).problem


def test_smoothness_in_euclids_norm_is_the_plain_class():
    read = statement("f(x) >= 0", {"f": "smooth(1, 2)"})
    assert [each.op for each in read.hypotheses if each.args[0].op == "map"] == ["smooth"]


def test_latex_names_the_norm():
    shown = latex(statement("norm(x, dual(N)) + norm(x, oo) <= eig_max(A)", ANY).conclusion)
    assert all(part in shown for part in ("_{{N}^{*}}", r"_{\infty}", r"\lambda_{\max}"))
