"""`scan` suggests what the paper has in force, and nothing stronger."""

import pytest

from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import Settings
from certiform.verify.review.scanning.scan import scan

DESCENT = r"\[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle + \frac L2 \|y - x\|^2. \]"
LIPSCHITZ = r"Assume that $\|\nabla f(u) - \nabla f(v)\| \le L\|u - v\|$ for all $u, v$."


@pytest.fixture
def comment(tmp_path):
    def suggested(source):
        (path := tmp_path / "paper.tex").write_text(source)
        return "\n".join(scan(path)[-1].comment)

    return suggested


@pytest.mark.parametrize(
    ("prose", "kind"),
    [
        ("Let $f$ be $L$-smooth.", "smooth(L)"),
        ("Let $f$ be convex and $L$-smooth.", "smooth_convex(L)"),
        (LIPSCHITZ, "smooth(L)"),
        ("", "differentiable"),
        ("We do not assume that $f$ is convex.", "differentiable"),
        (r"\begin{lemma} Let $f$ be convex. Then $1 > 0$. \end{lemma}", "differentiable"),
    ],
)
def test_the_class_is_the_one_in_force(comment, prose, kind):
    assert f'f = "{kind}"' in comment(f"{prose} Then {DESCENT}")


def test_the_comment_proves_its_display(comment, tmp_path):
    prose = r"Let $f$ be $L$-smooth, and take a step size $\eta \le 1/L$. Then" + "\n"
    display = r"\[ f(x - \eta \nabla f(x)) \le f(x) - \frac\eta2 \|\nabla f(x)\|^2. \]"
    (path := tmp_path / "marked.tex").write_text(f"{prose}{comment(prose + display)}\n{display}")
    assert Checker(Settings(cache=False)).result(*claims_in(path)).verdict == "proved"


def test_an_update_rule_is_nothing_to_check(comment):
    assert comment(r"The method sets \[ y_{k+1} = y_k / 2. \]") == ""
