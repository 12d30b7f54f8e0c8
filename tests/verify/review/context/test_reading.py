"""Comments, marks, and documents that are not in order."""

import random

import pytest

from certiform.verify.errors import InputError
from certiform.verify.review.parsing.links import parsed


def test_comments_add_to_the_context_and_win_over_the_prose(paper):
    found = paper(r"""Let $x\in\R^d$ and let $f$ be convex.
        % certiform default: given = ['a > 0']
        % certiform: variables = { x = "real", f = "smooth(L)" }
        % certiform: given = ['b \ge 1']
        @""")
    assert (found.in_force, found.kinds) == ({"a>0", "smooth(f,L)"}, {"real(x)"})
    assert found.conditions() == {"b>=1"}


def test_a_mark_above_a_statement_is_listed(paper):
    found = paper('\n% certiform: id = "main"\n' + r"\begin{theorem}\label{t} @ \end{theorem}")
    ((passage, keys),) = found.paper.marked
    assert passage is found.line.passage and keys["id"] == "main"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\input{missing}", "there is no file 'missing'"),
        (r"\input{../outside}", "outside the document's folder"),
        ("\n% certiform: check\nWords.", "directly above a display"),
        ("\n% certifrom: check\nWords.", "looks like a mark"),
        ("\n% certiform: given = [\n", "this comment is not used"),
    ],
)
def test_what_a_referee_could_not_care_about_is_a_warning(paper, tmp_path, source, cause):
    (tmp_path.parent / "outside.tex").write_text(r"\[a = b\]")
    found = paper(f"{source} @", root=tmp_path)
    assert cause in found.paper.warnings[0]
    assert found.paper.entries == [found.line]


def test_a_strict_reading_refuses_a_missing_file(paper):
    with pytest.raises(InputError, match="no file 'missing'"):
        paper(r"\input{missing} @", is_lenient=False)


WORDS = r"""Let|If|then|we have|for all|where|not|or|Suppose that|Case 1:|Otherwise|.|,|(|)|:|{|}|[
|]|$f$|$x>0$|$q=1$|$\forall x$|$x_{k+1}=x_k$|$.$|$($|is convex|with|Lemma 1|\ref{a}|\label{a}|\item
|@|@|\[q=1, \quad a \implies b<1 \text{ where } b=2\]|\section{A}|\section{Proof of Lemma 1}
|\begin{align}a&=b\intertext{If $c$}&<d\end{align}|\If{$a$}|\Else|\For|\EndFor|{\bf Proof.}
|\caption|We say $f$ is good if|\footnote|\cite{x}|there exists|minimiser|uniformly from"""
BLOCKS = "lemma", "proof", "definition", "assumption", "algorithm", "itemize", "figure"
PIECES = [*WORDS.split("|"), *(rf"\{x}{{{y}}}" for x in ("begin", "end") for y in BLOCKS)]


@pytest.mark.parametrize("seed", range(40))
def test_every_link_is_listed_once_whatever_the_text(paper, seed):
    found = paper(" ".join(random.Random(seed).choices(PIECES, k=80))).paper
    signs = [x.sign.offset for each in found.displays for x in parsed(each.tokens)]
    assert sorted(each.at.offset for each in found.entries if each.link) == sorted(signs)
    for each in found.entries:
        assert each not in [*found.in_force(each), *found.conclusions_before(each)]


def test_the_comment_of_a_statement_holds_in_it_and_in_its_proof(paper):
    found = paper(r"""\def\s{\eta}
        % certiform: given = ['\s > 0']
        \begin{lemma} \[c<1.\] \end{lemma} \begin{proof} @ \end{proof} \[d<1\]""")
    given, conclusion = found.entry("eta>0"), found.entry("c<1")
    assert found.in_force == {"eta>0"} and not [*found.paper.in_force(found.entry("d<1"))]
    assert [*found.paper.rests_on(conclusion)] == conclusion.passage.hypotheses == [given]


def test_environments_that_are_nested_too_deeply_are_refused(paper):
    with pytest.raises(InputError, match="nested at most 50 deep"):
        paper(r"\begin{lemma}" * 900)
