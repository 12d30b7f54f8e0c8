"""A marked display takes kinds from the formulas in the prose around it."""

import pytest

from certiform.verify.language.files import paper
from certiform.verify.language.printing.shown import show

FAR = "\n\nSome words.\n\nMore words.\n\n\\section{Next}\n\nOthers.\n\n"


@pytest.fixture
def read(tmp_path):
    def link(before, formula, comment="check", after=""):
        path = tmp_path / "paper.tex"
        path.write_text(f"{before}\n% certiform: {comment}\n\\[ {formula} \\]\n{after}")
        (claim,) = paper.read(path)
        return claim.origin.problem or show(claim.statement).kinds

    return link


@pytest.mark.parametrize(
    ("prose", "formula", "kinds"),
    [
        (r"Let $A, B \in \mathbb{R}^{d\times d}$.", "AB = BA", "d x d matrices A, B"),
        (
            r"Let $A \in \mathbf{R}^{m \times n}, x \in \mathbf{R}^n$.",
            r"\|Ax\| \ge 0",
            "m x n matrices A",
        ),
        (r"Let $W_t \in \mathbb R^{d\times d}$.", r"W_1 W_2 = W_2 W_1", "matrices W_1, W_2"),
        (r"Let $x_1, \dots, x_n \in \mathbb R^d$.", r"x_{t+1} = x_t", "sequences of vectors x"),
        (r"Let $x \in \mathbb{R}^d$.", r"\|x\|^2 = \sum_{i=1}^d x_i^2", "vectors x of size d"),
        (r"Let $x, y \in \mathbb{R}^d$.", r"\|x + y\| \ge 0", "vectors x, y, in any dimension dim"),
        (r"Take the vector $x$, and let $y$ be a unit vector.", "x = y", "vectors x, y"),
        (r"Let $A$ be the norm of a matrix $M$ and $B$ its rank.", "AB = BA", "real A, B"),
        (r"The index of $t$ is a vector, and $s$ is not a vector.", "st = ts", "real s, t"),
        (r"For $n \in \mathbb{N}$,", r"n^2 \ge n", "integers n"),
        (r"For $x \in \{0, 1, \dots, n\}$,", r"x^2 \ge x", "integers x"),
        (r"For $x \in \{0, 0.1, \dots, 1\}$,", r"x^2 \ge x", "real x"),
        (r"For $x \in \{0, 1/n, \dots, 1\}$,", r"x^2 \ge x", "real x"),
        (r"Let $g_t \in \mathbb{R}^d$.", r"g_{t,i} \le \|g_t\|", "real g_t_i"),
        (r"Let $w_{t,k} \in \mathbb{R}^d$.", r"w_{t,k} = w_{t,k}", "vectors w_t_k"),
        (r"For $n \in \mathbb{N}$ and then $n \in [0, 1]$,", r"n^2 \ge n", "real n"),
        (r"Let $x \in \mathbb{Z}$." + FAR, r"x^2 \ge x", "real x"),
        (r"Let $x \in \mathbb{R}^d$." + FAR, r"1 + x \le e^x", "real x"),
        (r"Let $A, B \in \mathbb{R}^{d\times d}$." + FAR, "AB = BA", "matrices A, B"),
        (r"\begin{lemma} Let $A \in \mathbb R^{d\times d}$. \end{lemma}", "AB = BA", "real A, B"),
    ],
)
def test_kinds_are_taken(read, prose, formula, kinds):
    assert kinds in read(prose, formula)


def test_a_vector_takes_the_size_of_a_declared_one_that_it_meets(read):
    kinds = read(r"Let $x \in \mathbb{R}^d$.", r"\|x + y\| \le d", 'variables = { y = "vector" }')
    assert "vectors x, y, in any dimension dim" in kinds


def test_no_part_of_an_unread_condition_is_a_claim(tmp_path):
    path = tmp_path / "paper.tex"
    formula = r"(1 + x)^n \ge 1 \text{ for every integer } n \ge 0 \text{ and } x \ge 0"
    path.write_text(f"% certiform: check\n\\[ {formula} \\]\n")
    assert [bool(claim.origin.problem) for claim in paper.read(path)] == [True] * 3


def test_the_rest_of_the_sentence_counts(read):
    assert "matrices A, B" in read(
        "We have", "AB = BA,", after=r"where $A,B\in\mathbb R^{n\times n}$."
    )


@pytest.mark.parametrize(
    ("prose", "formula", "comment", "cause"),
    [
        (r"Let $x \in \mathbb{R}^d$.", r"x^2 \ge 0", "check", "has no powers"),
        (r"Let $A \succeq 0$.", r"AB = BA", "check", r"says $A \succeq 0$"),
        (r"Let $A \in \mathbb{S}^n_+$.", r"AB = BA", "check", "is not read so"),
        (r"Let $A$ and $B$ be symmetric $n \times n$ matrices.", "AB = BA", "check", "not read so"),
        (r"For all matrices $A$, $B$ we have", "AB = BA", "check", "not read so"),
        (r"Let $A, B \in M_n(\mathbb R)$.", "AB = BA", "check", "not read so"),
        (r"Let $z \in \mathbb{C}$.", r"z^2 \ge 0", "check", "is not read so"),
        (r"Let $L: \mathbb{R} \to \mathbb{R}$.", r"L(x + y) = L(y + x)", "check", "is not read so"),
        (r"Let $A \in \mathbb{R}^{d\times d}$.", "AB = BA", 'variables = { A = "real" }', "line 1"),
        (r"Let $t \in [0, 1]$.", r"t^2 \ge t", 'variables = { t = "integer" }', "line 1"),
        (
            r"Let $A \in \mathbb{R}^{m\times n}$.",
            "A = A",
            'variables = { A = "matrix(n, n)" }',
            "line 1",
        ),
    ],
)
def test_a_conflict_is_refused(read, prose, formula, comment, cause):
    assert cause in read(prose, formula, comment)


def test_a_declaration_beats_what_another_section_says(read):
    prose = r"The Laplacian is $L \in \mathbb{R}^{d\times d}$." + FAR
    assert read(prose, "Lx = xL", 'variables = { L = "real" }') == "for all real L, x"
