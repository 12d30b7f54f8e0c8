import pytest

from certiform.verify.kernel.normal import normal


@pytest.mark.parametrize(
    "sign", [r"\|A x\| \le \|B x\|", r"A^\top \preceq B", r"\operatorname{tr}(AB) \le 1"]
)
def test_what_shows_signs_of_being_a_matrix_does_not_commute(paper, sign):
    left, right = paper(rf"Then \[ {sign} \] and \[ AB = BA \]").last.formula.args
    assert left.shape
    assert normal(left) != normal(right)


def test_a_rectangular_matrix_is_never_square(paper):
    found = paper(r"Let $X\in\mathbb R^{n\times p}$. Then \[ X^\top X = X X^\top \]")
    assert found.last.problem == "the sizes p and n would have to agree."


def test_a_letter_may_be_a_vector_in_one_lemma_and_a_number_in_the_next(paper):
    lemma = r"\begin{{lemma}} We have \[ {} \] \end{{lemma}}"
    found = paper(lemma.format(r"\|x\| \le 1") + lemma.format(r"\log x \le x - 1"))
    assert [each.read_as for each in found.links] == ["||x|| <= 1", "log(x) <= x - 1"]
    assert found.kinds == {"x": "real"}


def test_the_lines_of_a_paper_share_their_sizes(paper):
    found = paper(r"So \[ \|a\| \le \|b\| \] \[ \|a - b\| \le \|c\| \] \[ \|b + c\| \le 1 \]")
    parts = [x for each in found.links for x in each.formula.subterms() if x.op == "matrix"]
    assert len({*parts}) == 3
    assert len({each.shape for each in parts}) == 1


def test_a_dot_between_vectors_is_no_product_of_numbers(paper):
    found = paper(r"So \[ \|x\| \le 1 \] \[ (x\cdot y)^2 = (x\cdot x)(y\cdot y) \]")
    assert found.last.read_as == "dot(x, y)^2 = dot(x, x)*dot(y, y)"


@pytest.mark.parametrize(
    "before", [r"Let $v_t = v_{t-1} + g_t^2$ and $\|g_t\| \le 1$.", "All is taken element-wise."]
)
def test_a_vector_that_divides_by_entries_is_no_number(paper, before):
    found = paper(before + r" Then \[ \|g_t/\sqrt{v_t}\| = \|g_t\|/\sqrt{v_t} \]")
    assert found.last.formula is None


@pytest.mark.parametrize(
    ("before", "bars", "reading"),
    [
        ("", r"\|x\|", "||x||"),
        (r"Let $\|\cdot\|$ be an arbitrary norm.", r"\|x\|", "norm(x, bars)"),
        (r"So $\|g\|_* \le 1$.", r"\|x\|", "norm(x, bars)"),
        (r"Here $\|\cdot\|$ is the $\ell_1$ norm.", r"\|x\|", "norm(x, bars)"),
        (r"Let $f:\mathbb R\to\mathbb R$.", r"\|f\|", "function_norm_(f)"),
        ("", r"\|A\|", "norm(A, bars)"),
        ("", r"\|A\|_2", "norm(A, bars_2)"),
        ("We bound the spectral norm.", r"\|A\|", "norm(A, op)"),
        ("", r"\|x\|_0", "norm_0(x)"),
        ("", r"\|x\|_{A^{-1}}", "norm(x, inv(A))"),
    ],
)
def test_bars_are_euclids_only_if_nothing_says_otherwise(paper, before, bars, reading):
    assert paper(rf"{before} Then \[ {bars} \le 1 \]").last.read_as == f"{reading} <= 1"


def test_a_complex_number_is_not_read_as_a_real_one(paper):
    found = paper(r"Let $z \in \mathbb C$. Then \[ |z|^2 = z^2 \]")
    assert found.last.problem == "z is complex, and only real numbers are read."
