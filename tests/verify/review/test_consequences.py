import pytest

from certiform.verify.checking.provers import Settings
from certiform.verify.checking.reviewing.run import review
from certiform.verify.review.consequences import Consequences
from certiform.verify.review.context.paper import read
from certiform.verify.review.findings import Finding
from certiform.verify.review.statuses import Statuses

PREAMBLE = (
    r"\documentclass{article}\newtheorem{definition}{Definition}\newtheorem{lemma}{Lemma}"
    r"\begin{document}"
)
DEFINITION = r"""\begin{definition} We call $a$ and $b$ tame if
\[ a \le q\,c + q\,b. \] \end{definition}
"""


def findings(tmp_path, body):
    (path := tmp_path / "a.tex").write_text(f"{PREAMBLE}\n{body}\n\\end{{document}}")
    return review(path, Settings(2, jobs=1)).findings


def test_a_slip_that_spoils_two_links_is_reported_once(tmp_path):
    body = r"""We have \begin{align} (a + b)^2 &= a^2 + ab + b^2 \\
    &= a(a + 2b) + b^2. \end{align}"""
    slip, after = findings(tmp_path, body)
    assert (slip.status, after.status) == ("suspect", "open")
    assert "line 2" in after.reason


def test_a_definition_that_is_not_supposed_can_show_a_slip_but_makes_nothing_follow(tmp_path):
    line = r"Let $q, b, c > 0$. Then we obtain \[ a \le q\,c %s q\,b. \]"
    assert findings(tmp_path, DEFINITION + line % "+")[-1].status == "open"
    assert findings(tmp_path, DEFINITION + line % "-")[-1].status == "suspect"


def test_a_remark_that_is_used_is_named(tmp_path):
    [found] = findings(tmp_path, r"Note that $x \le 1$. Hence \[ 2x \le 2. \]")
    assert (found.status, found.reason) == ("follows", "the remark on line 2 is taken as stated")


def test_a_guess_among_failures_is_no_suspect(tmp_path):
    rows = " ".join(rf"Next we get \[ a_{{{n}}} \le b_{{{n}}}. \]" for n in "pqrs")
    (path := tmp_path / "a.tex").write_text(rf"{PREAMBLE} {rows} \end{{document}}")
    statuses = Statuses(read(path))
    guess, *others = (each for each in statuses.paper.entries if each.link)

    def status(around):
        found = {each: Finding(each, around, has_failed=around == "open") for each in others}
        found[guess] = Finding(guess, "suspect", repair="perhaps", weight=0.6, has_failed=True)
        return Consequences(statuses, found).final(guess).status

    assert (status("open"), status("follows")) == ("open", "suspect")


@pytest.mark.parametrize(
    ("given", "other", "proof"),
    [
        (r"$0 < \eta \le 1/2$", r"$\eta > 0$", r"Since $\eta \le 1$, \[ \eta^2 \le \eta. \]"),
        (
            "$f$ be convex",
            "$f$ be differentiable",
            r"Since $f$ is convex, \[ f(y) \ge f(x) + \langle\nabla f(x), y - x\rangle. \]",
        ),
    ],
)
def test_a_proof_cannot_give_itself_a_hypothesis(tmp_path, given, other, proof):
    def status(words):
        lemma = rf"\begin{{lemma}} Let {words}. Then $c \le 1$. \end{{lemma}}"
        return findings(tmp_path, rf"{lemma} \begin{{proof}} {proof} \end{{proof}}")[-1].status

    assert (status(given), status(other)) == ("follows", "open")
