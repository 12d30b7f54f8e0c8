"""A line that is false where it stands never follows, and its true twin does."""

import pytest

from certiform.verify.review.context.paper import read
from certiform.verify.review.judging import judge
from certiform.verify.review.statuses import Statuses

PREAMBLE = r"\documentclass{article}\newtheorem{lemma}{Lemma}\begin{document}"
SET = r"Let $f\colon\mathbb{R}^d\to\mathbb{R}$ be differentiable."
ABOVE = r"\[ f(y) \ge f(x) + \langle\nabla f(x), y - x\rangle. \]"
RUN = r"Let $a_t \in \mathbb{R}$ for every $t$."


def lemma(statement, proof="", label=""):
    own = rf"\label{{{label}}}" if label else ""
    return rf"\begin{{lemma}}{own} {statement} \end{{lemma}} \begin{{proof}} {proof} \end{{proof}}"


def last(tmp_path, body):
    (path := tmp_path / "a.tex").write_text(f"{PREAMBLE}\n{body}\n\\end{{document}}")
    statuses = Statuses(read(path))
    entry = [each for each in statuses.paper.entries if each.link][-1]
    assert statuses.is_claim(entry)
    posed = statuses.premises.posed(entry)
    return statuses.finding(entry, posed, judge(posed.problem, 2)[0])


def from_another_lemma(own):
    first = lemma(r"Suppose that $\eta \le 1$. Then \[ c\,\eta^3 \le b. \]", label="one")
    proof = r"By Lemma~\ref{one}, \[ c\,\eta^3 \le b. \]"
    return first + lemma(rf"Suppose that ${own}$. Then $c\,\eta^3 \le b + 1$.", proof)


def convex_elsewhere(own):
    first = lemma(rf"If $f$ is convex, then for all $x, y$ {ABOVE}")
    return SET + first + lemma(rf"Let $f$ be {own}. Then for all $x, y$ {ABOVE}")


def step_of_induction(words):
    proof = rf"{words} Then \[ a_{{t+1}} \le 1. \]"
    return RUN + lemma(r"For all $t \ge 0$ we have $a_t \le 2$.", proof)


def own_conclusion(given):
    claim = r"\[ x^3 \le x. \]"
    return lemma(rf"Let ${given}$. Then {claim}", f"We have {claim}")


def at_other_steps(start):
    proof = (
        rf"For $t \ge 1$ we have \[ a_t \le 1. \] Hence \[ \sum_{{t={start}}}^T a_t \le T + 1. \]"
    )
    return RUN + lemma(r"Let $T \ge 1$. Then $a_T \le 3$.", proof)


TWINS = {
    "a lemma keeps its hypothesis": (from_another_lemma, r"\eta \le 2", r"\eta \le 1/2"),
    "so does a class of functions": (convex_elsewhere, "$L$-smooth", "convex"),
    "an induction hypothesis is about one step": (
        step_of_induction,
        r"We argue by induction. Assume that $a_t \le 1$.",
        r"Assume that $a_t \le 1$ for all $t$.",
    ),
    "a conclusion is no premise in its proof": (own_conclusion, r"x \ge 0", r"0 \le x \le 1"),
    "a line keeps its range": (at_other_steps, "0", "1"),
    "nothing follows from a contradiction": (
        lambda given: rf"Let $\eta > 2$ and ${given}$. Then \[ \eta^2 > 4. \]",
        r"\eta < 1",
        r"\eta < 3",
    ),
}


@pytest.mark.parametrize("name", TWINS)
def test_only_the_true_twin_follows(tmp_path, name):
    paper, false, true = TWINS[name]
    assert last(tmp_path, paper(false)).status != "follows"
    assert last(tmp_path, paper(true)).status == "follows"


def test_what_is_granted_is_listed(tmp_path):
    found = last(tmp_path, r"We have \[ \frac{x^2 - 1}{x - 1} = x + 1. \]")
    assert (found.status, found.granted, found.premises) == ("follows", ["x - 1 != 0"], [])


def test_a_chain_is_used_from_end_to_end_only_if_it_points_one_way(tmp_path):
    paper = r"We have \[ a \le b %s c. \] Hence \[ a \le c. \]"
    assert last(tmp_path, paper % r"\ge").status != "follows"
    assert [x.formula for x in last(tmp_path, paper % "<").premises] == ["a <= b", "b < c"]
