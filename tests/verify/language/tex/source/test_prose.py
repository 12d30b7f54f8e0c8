"""Which formulas of the prose are in scope at a display, and which are assumed there."""

import pytest

from certiform.verify.language.tex.tokens import spelt


@pytest.fixture
def display(loaded):
    return lambda source: next(each for each, _ in loaded(source) if each.marks)


def test_what_is_in_scope_and_how_near(display):
    found = display(r"""
        \newtheorem{satz}{Satz} \newtheorem{h}{Assumption} \def\R{\mathbb R}
        Take $a \in \R$. \section{One} \begin{h} $b$ \end{h}
        \begin{satz}\label{main} Let $d$. \end{satz}
        \begin{lemma} $unrelated$ \end{lemma} \begin{proof} $unrelated$ \end{proof}

        Words.

        Now \(c\). \begin{proof}[Proof of Satz~\ref{main}] First $e$. So $f$ has
        @@\[ x = y, \] where $g$, i.e. $h$. Then $later$. \end{proof} $later$""")
    assert [(spelt(each.tokens), each.reach) for each in found.prose] == [
        (r"a \in \mathbb R", "document"),
        ("b", "section"),
        ("c", "paragraph"),
        *((each, "statement") for each in "de"),
        *((each, "sentence") for each in "fgh"),
    ]
    assert found.prose[-1] == list(found.prose)[-1] != found.prose[0]


def test_a_full_stop_in_the_display_ends_its_sentence(display):
    assert not display(r"@@\[ x = y. \label{a} \] $z$ is next.").prose


def test_displays_share_their_formulas(loaded):
    (first, _), (second, _) = loaded(r"Let $a$ and \[b.\] \section{Two} \[c\]")
    assert (first.prose[0].reach, second.prose[0].reach) == ("sentence", "document")
    assert len({first.prose[0], second.prose[0]}) == 1
