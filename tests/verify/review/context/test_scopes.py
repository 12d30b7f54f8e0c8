"""What is in force where: no hypothesis may leak."""

import pytest

ONE = r"\begin{lemma}\label{one} Let $a>0$. If $b>0$, then \[c>0.\] \end{lemma}"
OTHER = r"\begin{lemma}\label{other} Let $y>0$. Then \[z>0.\] \end{lemma}"
PROOF = r"\begin{proof} @ \end{proof}"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (ONE + PROOF, "a>0 b>0"),
        (OTHER + ONE + PROOF, "a>0 b>0"),
        (ONE + r"\begin{remark} Let $r>0$. \end{remark}" + PROOF, "a>0 b>0"),
        (ONE + r"\noindent{\bf Proof.} @ \qed", "a>0 b>0"),
        (ONE + r"\paragraph{Proof.} @", "a>0 b>0"),
        (ONE + r"\textit{Proof.} Clear. $\square$ Also @", ""),
        (ONE + r"\begin{proof} Clear. \end{proof} @", ""),
        (ONE + OTHER + r"\begin{proof}[Proof of Lemma~\ref{one}] @ \end{proof}", "a>0 b>0"),
        (ONE + OTHER + r"\begin{proof}[Proof of Lemma 1] @ \end{proof}", "a>0 b>0"),
        (ONE + OTHER + r"\begin{proof}[Proof of Theorem 7] @ \end{proof}", ""),
        (ONE + OTHER + r"We now prove Lemma~\ref{one}." + PROOF, "a>0 b>0"),
        (ONE + OTHER + r"\appendix\section{Proof of \Cref{one}} @", "a>0 b>0"),
        (ONE + r"\section{Proof of Lemma 1} Clear. \section{More} @", ""),
        (ONE + r"\section{B} Let $m>0$. \section{Proof of Lemma 1} Define $d=1$. @", "a>0 b>0 d=1"),
        (
            ONE + r"\section{C} Define $d=1$. Let $m>0$. \begin{proof}[\ref{one}] @ \end{proof}",
            "a>0 b>0 d=1",
        ),
        (
            r"\begin{restatable}{lemma}{again} If $a>0$, then $c>0$. \end{restatable}"
            + OTHER + r"\again*" + PROOF,
            "a>0",
        ),
        (ONE + r"\begin{lemma} Under the conditions of Lemma~\ref{one}, @ \end{lemma}", "a>0 b>0"),
        (ONE + r"\begin{lemma} As in Lemma~\ref{one}, @ \end{lemma}", ""),
        (r"\section{A} Let $a>0$. \subsection{B} @", "a>0"),
        (r"\section{A} Let $a>0$. \section{B} @", ""),
        (r"\subsection{Convex case} Let $a>0$. \subsection{General case} @", ""),
        (r"\section{Preliminaries} Let $a>0$. \section{B} @", "a>0"),
        (r"\section{A} Throughout we assume $a>0$. \section{B} @", "a>0"),
        (r"\section{A} Throughout this section we assume $a>0$. \section{B} @", ""),
        (ONE + "The best is $s=2$, and for this step @", "s=2"),
        (ONE + "The best is $s=2$.\n\nAlso @", ""),
        (ONE + r"The best is $s=2$. This gives $r>1$. \begin{lemma} @ \end{lemma}", ""),
        (r"Hence \[a<1.\] Thus @", "a<1"),
        (r"Hence \[a<1.\] \section{B} Thus @", ""),
    ],
)  # fmt: skip
def test_what_is_in_force(paper, source, expected):
    assert paper(source).in_force == {*expected.split()}


ASSUMPTIONS = "".join(
    rf"\begin{{assumption}}[{title}]\label{{{x}}} ${x}>0$. \end{{assumption}}"
    for x, title in zip("abc", ("Growth", "Bounded noise", "Curvature"), strict=True)
)
PICKING = r"\begin{lemma} Under Assumption~\ref{c}, $z>0$. \end{lemma}"


@pytest.mark.parametrize(
    ("others", "statement", "expected"),
    [
        ("", "", "abc"),
        (PICKING, "", ""),
        (PICKING, r"Let Assumption~\ref{a} hold.", "a"),
        (PICKING, "Suppose Assumptions 1 and 2 hold.", "ab"),
        (PICKING, r"Suppose Assumptions~\ref{a}--\ref{c} hold.", "abc"),
        (PICKING, "Suppose bounded noise.", "b"),
        (PICKING, r"Suppose Assumption~\ref{a} or \ref{b} holds.", ""),
        (PICKING, r"Without Assumption~\ref{a}, the following holds.", ""),
        (r"Assumption~\ref{b} is in force throughout. \section{B}" + PICKING, "", "b"),
    ],
)
def test_which_assumptions_a_statement_has(paper, others, statement, expected):
    found = paper(rf"{ASSUMPTIONS} {others} \begin{{lemma}} {statement} Then @ \end{{lemma}}")
    assert found.in_force - {"unknown"} == {f"{each}>0" for each in expected}


def test_an_item_of_an_assumption_is_cited_by_itself(paper):
    items = r"\begin{itemize} \item[(A1)] $a>0$. \item\label{b} $b>0$. \end{itemize}"
    source = rf"\begin{{assumption}} {items} \end{{assumption}}"
    source += r"\begin{lemma} Under %s, @ \end{lemma}"
    assert paper(source % "(A1)").in_force - {"unknown"} == {"a>0"}
    assert paper(source % r"\ref{b}").in_force == {"b>0"}


def algorithm(name, rule):
    return rf"""\begin{{algorithm}}\caption{{{name}}}\label{{{name}}}\begin{{algorithmic}}
        \State ${rule}$ \end{{algorithmic}}\end{{algorithm}}"""


TWO = algorithm("Heavy ball", "x_{k+1} = a") + algorithm("Dual averaging", "x_{k+1} = b")


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("The iterates", {"x_k+1=b"}),
        (r"The iterates of Algorithm~\ref{Heavy ball}", {"x_k+1=a"}),
        ("The iterates of Algorithm 1", {"x_k+1=a"}),
        ("The heavy ball iterates", {"x_k+1=a"}),
        ("The iterates of Algorithms 1 and 2", set()),
    ],
)
def test_one_update_rule_is_in_force(paper, statement, expected):
    assert paper(rf"{TWO} \begin{{lemma}} {statement} satisfy @ \end{{lemma}}").in_force == expected


def test_a_cited_rule_wins_over_a_nearer_one(paper):
    rules = r"""\section{A} The method is \[x_{k+1} = a. \label{gd}\]
        \section{B} The new update is \[x_{k+1} = b.\]"""
    assert paper(rules + r"\begin{lemma} @ \end{lemma}").in_force == {"x_k+1=b"}
    cited = r"\begin{lemma} The iterates \eqref{gd} satisfy @ \end{lemma}"
    assert paper(rules + cited).in_force == {"x_k+1=a"}


def test_a_new_definition_hides_the_old_and_what_used_it(paper):
    proof = r"Let $q=1$ and $r=q$. Then \[r<2.\] Hence \[c<3.\] Now let $q=5$. Then @"
    assert paper(rf"\begin{{proof}} {proof} \end{{proof}}").in_force == {"q=5", "c<3"}


@pytest.mark.parametrize(
    "code",
    [
        r"""\begin{algorithmic} \Require $s>0$ \For{$k=1,\dots,N$} \If{$g_k>0$}
            \State $x_{k+1} \gets a$ \Else \State $x_{k+1} \gets b$ \EndIf \EndFor
            \State $t \gets t+1$ \State \Return $y = 1$ \end{algorithmic}""",
        r"""\KwIn{$s>0$} \For{$k=1,\dots,N$}{ \uIf{$g_k>0$}{$x_{k+1} \gets a$\;}
            \Else{$x_{k+1} \gets b$\;} } $t \gets t+1$\; \Return{$y = 1$}""",
    ],
)
def test_loops_and_branches_are_conditions(paper, code):
    found = paper(rf"\begin{{algorithm}} {code} \end{{algorithm}} @")
    assert found.in_force == {"s>0", "x_k+1:=a", "x_k+1:=b", "y=1"}
    assert found.conditions("x_k+1:=a") == {"1<=k", "g_k>0"}
    assert found.conditions("x_k+1:=b") == {"1<=k", "not(g_k>0)"}
    assert not found.conditions("y=1")


@pytest.mark.parametrize(
    "code",
    [
        r"\State $s_k \gets a$ \State $s_k \gets b$",
        r"\State $s_k \gets a$ \While{$b>0$} \State $s_k \gets s_k/2$ \EndWhile",
        r"\State $s_k \gets a$ \If{$b>0$} \State $s_k \gets b$ \EndIf",
        r"\State Set $s_k = a$ and backtrack until the value falls",
    ],
)
def test_what_is_assigned_twice_is_no_equation(paper, code):
    assert not paper(rf"\begin{{algorithm}} {code} \end{{algorithm}} @").in_force


def test_a_conclusion_rests_on_its_proof_and_not_the_reverse(paper):
    found = paper(
        r"\begin{lemma} If $a>0$, then @ \end{lemma}"
        r"\begin{proof} Let $q=1$. So \[q<2.\] \end{proof}"
    )
    assert found.in_force == {"a>0", "q=1", "q<2"}
    assert [*found.paper.rests_on(found.line)] == [found.entry("a>0")]
    step, passage = found.entry("q<2"), found.line.passage
    assert found.line not in [*found.paper.in_force(step), *found.paper.conclusions_before(step)]
    assert not found.paper.may_use(step, found.line)
    assert (passage.title, passage.conclusions) == ("Lemma 1", [found.line])
    assert passage.proof == [found.entry("q=1"), step]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (ONE + OTHER + PROOF, {"c>0"}),
        (ONE + PROOF + OTHER, set()),
        (ONE + r"\begin{proof} By Lemma~\ref{other}, @ \end{proof}" + OTHER, {"z>0"}),
        (ONE + r"\begin{proof} By Lemma~\ref{other}. \end{proof}" + OTHER + PROOF, set()),
        (ONE + ONE.replace("one", "again") + PROOF, set()),
        (ONE + OTHER.replace("{lemma}", r"{lemma}[Lemma~\ref{one}, formal]", 1) + PROOF, set()),
        (ONE + r"\section{Details} Hence @", set()),
        (r"\begin{fact} \[z>0.\] \end{fact} Hence @", {"z>0"}),
    ],
)
def test_which_lemmas_can_be_used_without_a_circle(paper, source, expected):
    assert paper(source).lemmas == expected


def test_the_lines_about_an_update_rule_are_about_its_steps(paper):
    found = paper(r"The method is \[x_{k+1} = a, \quad k \ge 1.\] Hence \[x_k<1.\] So @")
    assert (found.conditions("x_k<1"), found.conditions()) == ({"k>=1"}, set())


def test_what_is_inferred_from_alternatives_is_not_known_to_hold(paper):
    text = r"\section{Setting} We assume that $f$ is convex or concave, so \[a<1.\]"
    assert paper(text + "So @").conditions("a<1") == {"unknown"}
    assert not paper(text + r"\begin{lemma} @ \end{lemma}").in_force


LINE = r"\[q<1. \label{line}\]"


@pytest.mark.parametrize(
    ("source", "is_usable"),
    [
        (ONE + rf"\begin{{proof}} {LINE} \end{{proof}}" + OTHER + PROOF, True),
        (LINE + ONE + PROOF, True),
        (rf"We want to show {LINE}" + ONE + PROOF, False),
        # It may rest on the lemma whose proof would use it.
        (ONE + LINE + r"\begin{proof}[Proof of Lemma 1] @ \end{proof}", False),
    ],
)
def test_which_lines_from_elsewhere_can_be_cited(paper, source, is_usable):
    found = paper(source)
    assert found.paper.may_use(found.line, found.entry("q<1")) == is_usable


def test_a_display_that_stood_as_a_claim_can_be_supposed(paper):
    found = paper(LINE + r"\begin{lemma} If \eqref{line} holds, then @ \end{lemma}")
    assert [(x.role, x.at) for x in found.paper.rests_on(found.line)] == [
        ("assumption", found.entry("q<1").at)
    ]
