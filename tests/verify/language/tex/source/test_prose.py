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


@pytest.mark.parametrize(
    ("statement", "assumed"),
    [
        ("Let $a$ and $b$. Then $c$, and @ for all $d$.", "abd"),
        ("Suppose that $f$ satisfies $a$. If $b$, $c$, then @", "fabc"),
        ("For all $a$, @ with equality when $b$.", "a"),
        ("For $a$ we have @ Equality holds if $b$.", "a"),
        ("If $a$ or $b$, then @", ""),
        ("Let $a$. If either $b$ or $c$, then @", "a"),
        ("Suppose that $a$ does not hold. Then @", ""),
        ("If $a$, then descent with $b$ has @ with $c$.", "ab"),
        ("For $a$ there is a $b$ such that @", "a"),
        (r"[Not for all]\label{only.one} Let $a$ be non-negative and $b$. Then @", "ab"),
        ("Unless $a$, @", ""),
        ("We have @ if and only if $a$.", ""),
        ("Let $a$. There is a $b$ such that @", "a"),
        ("Let $a$. Then @ for some $b$.", "a"),
        ("If $a$, then $b$. Moreover @", ""),
        ("Let $a$. Then @ If also $b$, then $c$.", "a"),
        ("If $a$, then $b$; if $c$, then @", ""),
        ("Let $a$. Then $b$ if $c$, and @ if $d$.", "a"),
        ("Let $a$. Then $b$ for $c$, and @", "a"),
        ("If $a$, then $b$, and otherwise @", ""),
        ("Suppose $a$. Then $b$. Conversely, @", ""),
        (
            r"Let $a$. \begin{itemize}\item If $b$, then $c$. \item If $d$, then @\end{itemize}",
            "ad",
        ),
    ],
)
def test_what_a_statement_assumes(display, statement, assumed):
    source = statement.replace("@", r"@@\[x\]")
    found = display(rf"\begin{{lemma}} {source} \end{{lemma}}").assumed
    assert "".join(spelt(each.tokens) for each in found) == assumed


LEMMA = r"\begin{lemma}\label{one} Let $a$. If $b$, then $c$. \end{lemma}"
OTHER = r"\begin{lemma} Let $z$. Then $y$. \end{lemma}"


@pytest.mark.parametrize(
    ("before", "assumed"),
    [
        (LEMMA + r"\begin{proof}", "ab"),
        (LEMMA + r"\begin{proof}[Sketch of proof]", "ab"),
        (LEMMA + OTHER + r"\begin{proof}[Proof of \Cref{one}]", "ab"),
        (LEMMA + OTHER + r"\section{Proof of Lemma \ref{one}}\begin{proof}", "ab"),
        (LEMMA + r"\begin{proof}[Proof of Theorem 2]", ""),
        (LEMMA + r"We return to the theorem. \begin{proof}", ""),
        (r"\begin{lemma} If $a$, $b$. \end{lemma}\begin{proof}", "a"),
        (
            r"\begin{lemma} Let $a$. If $b$, then $c$. If $d$, then $e$. \end{lemma}\begin{proof}",
            "a",
        ),
        (
            r"\begin{restatable}[Name]{lemma}{again} If $a$, then $b$. \end{restatable}"
            rf"{OTHER} \again* \begin{{proof}}",
            "a",
        ),
    ],
)
def test_a_proof_has_the_hypotheses_of_its_own_statement(display, before, assumed):
    found = display(rf"{before} Suppose $w$. @@\[x\] \end{{proof}}").assumed
    assert "".join(spelt(each.tokens) for each in found) == assumed
