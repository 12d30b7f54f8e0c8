"""What is given, what is claimed, and under which conditions."""

import json
from pathlib import Path

import pytest

from certiform.verify.review.context.paper import read

DRAFTS = sorted((Path(__file__).parents[4] / "benchmarks" / "drafts").glob("*.tex"))


@pytest.mark.parametrize("draft", DRAFTS, ids=lambda each: each.stem)
def test_the_drafts_have_their_listed_claims_and_givens(draft):
    listed = json.loads(draft.with_suffix(".json").read_text())
    links = [each for each in read(draft).entries if each.link]
    assert sorted(x.at.line for x in links if x.role == "claim") == listed["claims"]
    assert sorted(x.at.line for x in links if x.role != "claim") == listed["given"]


def proof(text):
    return rf"\begin{{proof}} {text} \end{{proof}}"


@pytest.mark.parametrize(
    ("source", "role"),
    [
        (proof(r"Define \[q = a.\]"), "definition"),
        (proof(r"Then \[q := a.\]"), "definition"),
        (proof(r"Hence \[b<q,\] where \[q = a.\]"), "definition"),
        (proof(r"Then \[q = a.\]"), "claim"),
        (proof(r"We can write \[q = a.\]"), "claim"),
        (proof(r"Let us compute: \[q = a.\]"), "claim"),
        (proof(r"Recall that \[q = a.\]"), "claim"),
        (proof(r"By definition, \[q = a.\]"), "claim"),
        (proof(r"Taking expectations, \[q = a.\]"), "claim"),
        (proof(r"If $b>0$, \[q = a.\]"), "claim"),
        (
            proof(r"Fix $b$: \begin{itemize}\item If $b>0$, we have \[q = a.\]\end{itemize}"),
            "claim",
        ),
        (r"The criterion is \[q = a.\]", "definition"),
        (r"This gives \[q = a.\]", "claim"),
        (r"Let $q = b$. The criterion is \[q = a.\]", "claim"),
        (r"\begin{lemma} Suppose that \[q = a.\] Then @ \end{lemma}", "assumption"),
        (r"\begin{lemma} If \[q = a,\] then @ \end{lemma}", "assumption"),
        (r"\begin{lemma} We have \[q = a \implies b > 0.\] \end{lemma}", "assumption"),
        (r"\begin{lemma} We have \[q = a.\] \end{lemma}", "claim"),
        (r"\begin{lemma} The $x$ defined by \eqref{e} satisfies \[q = a.\] \end{lemma}", "claim"),
        (r"\begin{lemma} Descent with step size $s>0$ has \[q = a.\] \end{lemma}", "claim"),
    ],
)
def test_the_role_of_a_display(paper, source, role):
    found = paper(source).paper.entries
    assert [x.role for x in found if x.link and x.words.replace(":", "").startswith("q = a")] == [
        role
    ]


def test_a_chain_that_starts_with_a_definition_goes_on_as_claims(paper):
    links = paper(proof(r"Let \[q = a \le b < c.\]")).paper.entries
    assert [each.role for each in links] == ["definition", "claim", "claim"]


@pytest.mark.parametrize(
    ("text", "in_force"),
    [
        (r"We want to show \[a<1.\] Now @", ""),
        (r"It suffices to prove that $a<1$. Now @", ""),
        (
            r"We require $a<1$, which is equivalent to \[b<1.\] Now @",
            "",
        ),
        (r"We require \[a<1 \implies A \le B.\]", "a<1"),
        (r"Observe that $a<1$. Now @", "a<1"),
        (r"Then @ where $q = 1$.", "q=1"),
        (r"Then \[A \le B, \quad\text{where } q = 1.\]", "q:=1"),
        (r"Then @ since $a<1$.", "a<1"),
        (r"Then @ so that $a<1$.", ""),
        (r"Then \[A \le B.\] The last inequality holds because $a<1$.", "a<1"),
        (r"Then \begin{align} A &\le B && \text{since $a<1$} \end{align}", "a<1"),
        (r"Then \[A \le B.\] Also $a<1$.", ""),
        (r"Apply Lemma~\ref{l} with $h = 1$, $z = 2$: @", ""),
        (r"Taking $x = z = 1$ in \eqref{l} gives @", ""),
    ],
)
def test_what_a_proof_puts_in_force(paper, text, in_force):
    assert paper(proof(text)).in_force == {*in_force.split()}


@pytest.mark.parametrize(
    ("text", "conditions"),
    [
        ("If $a>0$, then @", "a>0"),
        ("We have @ provided that $a>0$.", "a>0"),
        (r"If $a>0$, then \[b<1.\] Hence @", "a>0"),
        (r"If $a>0$, then \[b<1.\] If $a\le0$, then @", "a<=0"),
        (r"If $a>0$, then \[b<1.\] Otherwise, @", "not(a>0)"),
        (r"If $a>0$, then \[b<1.\] In both cases @", ""),
        ("If $a=0$, the claim is trivial. Hence @", ""),
        (r"Case 1: $a>0$. Then \[b<1.\] Thus @", "a>0"),
        (r"\textbf{Case 1.} $a>0$. Then \[b<1.\] \textbf{Case 2.} $a\le0$. Then @", "a<=0"),
        (r"Case 1: $a>0$. Then \[b<1.\] Combining the cases, @", ""),
        (r"\begin{itemize} \item Suppose $a>0$. Fine. \item Here @ \end{itemize}", ""),
        (r"Suppose for contradiction that $a>0$. Then @", "a>0"),
        (r"Suppose for contradiction that $a>0$. Then $b<1$, a contradiction. Hence @", ""),
        (r"Assume that \[e_k<1\] for some $k$. Then @", "e_k<1"),
        (r"Assume $a>0$. Then @ and the claim follows by induction.", "a>0"),
        (r"Assume $a>0$. Then \[b<1,\] which closes the induction. So @", ""),
        (r"Without loss of generality assume $a>0$. Suppose $b>0$. Fine. In all cases @", "a>0"),
        (r"With probability at least $1-\delta$, $a<1$. On this event, @", "unknown"),
        (r"\begin{align} b &< 1 \intertext{If $a>0$, then} c &< 1 \\ A &\le B \end{align}", "a>0"),
        (r"\begin{align} A &\le B \intertext{If $a>0$, then} c &< 1 \end{align}", ""),
    ],
)
def test_what_a_proof_supposes_is_a_condition_and_never_in_force(paper, text, conditions):
    found = paper(proof(text))
    assert found.conditions() == {*conditions.split()}
    assert not {"a>0", "a=0", "e_k<1"} & found.in_force


@pytest.mark.parametrize(
    ("statement", "in_force", "conditions"),
    [
        ("Let $a>0$. Then for all $t>1$, @", "a>0", "t>1"),
        ("If $a>0$, $b>0$, and $c>0$, then @", "a>0 b>0 c>0", ""),
        (
            r"Suppose that: \begin{itemize}\item $a>0$. \item $b>0$.\end{itemize} Then @",
            "a>0 b>0",
            "",
        ),
        ("If $a>0$ or $b>0$, then @", "unknown", ""),
        ("Let $f$ be self-concordant. Then @", "unknown", ""),
        ("Let $a>0$. If $b>0$, then $c>0$. If $d>0$, then @", "a>0 c>0", "d>0"),
        ("If $a>0$, then @ If in addition $d>0$, then $c>0$.", "a>0", ""),
        ("If $a>0$, then @ If $d>0$, then $c>0$.", "", "a>0"),
        ("Suppose $a>0$. Then $c>0$. Suppose instead $d>0$. Then @", "c>0", "d>0"),
        (r"With probability $1-\delta$, @", "", "unknown"),
        ("There is a constant $B$ such that @", "", "unknown"),
    ],
)
def test_the_hypotheses_of_a_conclusion(paper, statement, in_force, conditions):
    found = paper(rf"\begin{{lemma}} {statement} \end{{lemma}}")
    assert (found.in_force, found.conditions()) == ({*in_force.split()}, {*conditions.split()})


def test_the_proof_of_a_statement_with_cases_has_none_of_them(paper):
    statement = r"\begin{lemma} Let $a>0$. If $b>0$, then $c>0$. If $d>0$, then $e>0$. \end{lemma}"
    assert paper(statement + proof("@")).in_force == {"a>0", "unknown"}


def test_an_identity_that_is_quoted_is_for_its_display_alone(paper):
    found = paper(proof(r"So \[c<1,\] where we used $u \le u+1$. Then @"))
    assert found.arbitrary("u<=u+1") == {"u"} and found.in_force == {"c<1"}
    assert found.entry("u<=u+1") in found.paper.in_force(found.entry("c<1"))
    assert not paper(proof(r"Let $u<1$. So @ where we used $u \le u+1$.")).arbitrary("u<=u+1")


def test_a_lemma_is_general_in_its_own_variables_but_not_in_a_step_size(paper):
    assert paper(r"\begin{lemma} Let $A, B > 0$. Then @ \end{lemma}").arbitrary() == {"A", "B"}
    rule = r"The method is \[x_{k+1} = x_k - A.\] \begin{lemma} For all $A>0$, @ \end{lemma}"
    assert not paper(rule).arbitrary()


def test_the_range_of_a_counter_is_a_condition_of_the_lines_that_have_it(paper):
    statement = r"\begin{lemma} For all $k \ge 1$, \[x_{k+1}<1.\] \end{lemma}"
    found = paper(statement + proof(r"First \[x_k<2.\] Also @"))
    assert (found.conditions("x_k<2"), found.conditions()) == ({"k>=1"}, set())


def test_each_row_has_its_references_and_each_chain_its_labels(paper):
    found = paper(r"""By \eqref{all}, \begin{align} a &< b && \text{by \eqref{own}} \nonumber \\
        &< c \label{chain} \intertext{and by \Cref{later},} A &\le B \label{next} \end{align}""")
    assert found.entry("a<b").cites[0] == "own" and found.entry("b<c").cites[0] == "all"
    assert found.line.cites[0] == "later"
    for label in ("chain", "(1)"):
        assert found.paper.labelled(label) == [found.entry("a<b"), found.entry("b<c")]
    assert found.paper.labelled("next") == found.paper.labelled("(2)") == [found.line]


def test_what_a_proof_supposes_for_all_steps_holds_where_its_stand_in_does(paper):
    found = paper(proof(r"Assume that $a_t < 1$ for all $t$. Then @"))
    supposed = found.entry("a_t<1")
    assert found.in_force == {"a_t<1"} and found.arbitrary("a_t<1") == {"t"}
    assert supposed.conditions == found.line.conditions != []


def test_a_condition_under_a_quantifier_is_not_supposed_of_all_values(paper):
    found = paper(r"\begin{lemma} For all $A$, if $A>0$, then @ \end{lemma}")
    assert (found.arbitrary("A>0"), found.arbitrary()) == (set(), {"A"})


@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("Let $f$ be convex. Then @ and the iterates converge to $z$.", 1),
        (r"We have @ Moreover, $x_k \to z$.", 1),
        (r"We have \[A \le B.\] The bound is tight.", 1),
        ("Then $f$ is not convex, and @", 1),
        (r"Then the following holds: \begin{itemize} \item @ \end{itemize}", 0),
        ("For all $k$ and $x$, the iterates $y$ and $z$ of heavy ball satisfy @", 0),
    ],
)
def test_a_conclusion_that_cannot_be_read_is_listed(paper, statement, count):
    conclusions = paper(rf"\begin{{lemma}} {statement} \end{{lemma}}").line.passage.conclusions
    assert [each.formula for each in conclusions].count(None) == count == len(conclusions) - 1


def test_a_fact_that_is_recalled_is_in_force_but_no_hypothesis(paper):
    found = paper(r"We recall that \[a<1.\] \begin{lemma} @ \end{lemma}")
    assert found.in_force == {"a<1"} and found.entry("a<1").is_conclusion


@pytest.mark.parametrize(
    ("supposition", "condition"),
    [
        ("the claim holds for some $k$", "e_k<1"),
        (r"\eqref{e} is true at step $k+1$", "e_k+1<1"),
        (r"\eqref{other} holds for $k$", "unknown"),
        (r"the claim holds for all $k \le n$", "unknown"),
        ("the claim holds for $n$", "unknown"),
    ],
)
def test_an_induction_hypothesis_that_is_only_referred_to(paper, supposition, condition):
    statement = r"\begin{lemma} \[e_k<1. \label{e}\] \end{lemma}"
    assert paper(statement + proof(f"Suppose that {supposition}. Then @")).conditions() == {
        condition
    }


def test_the_steps_of_a_sum_are_no_fact(paper):
    text = r"The base case $k=0$ is clear. Summing over $k=0,\dots,K$, \[x_{k+1}<1.\] So @"
    assert paper(proof(text)).in_force == {"x_k+1<1"}


@pytest.mark.parametrize(
    "text",
    [
        r"For a parameter $s>0$, the method is \[x_{k+1} = s.\]",
        r"For $s>0$, let \[x_{k+1} = s.\]",
        r"Given $s>0$, the method sets \[x_{k+1} = s.\]",
        r"The method is \[x_{k+1} = s, \quad \text{where } s>0.\]",
    ],
)
def test_the_range_of_a_rule_s_parameter_is_a_fact(paper, text):
    found = paper(text + r"\begin{lemma} @ \end{lemma}")
    assert found.in_force == {"s>0", "x_k+1=s"}
    assert not found.conditions("x_k+1=s") | found.arbitrary("x_k+1=s")


@pytest.mark.parametrize(
    ("text", "role"),
    [
        (r"Let $a_0=0$ and, for $k\ge0$, \[a_{k+1}=1.\]", "definition"),
        (r"We draw it, so our cost is \[m_t = 1.\]", "definition"),
        (r"Let $s>0$. Mirror descent sets \[h(x_{t+1}) + s = h(x_t).\]", "assumption"),
        (r"Let $s>0$. The compressor satisfies, for all $v$, \[Q(v) \le s.\]", "assumption"),
        (r"Throughout, $f$ is differentiable with \[f(y) \le 1.\]", "assumption"),
        (r"The sequence $y_t := x_t$ takes plain steps: \[y_{t+1} = y_t - 1.\]", "claim"),
    ],
)
def test_the_role_of_a_display_that_sets_up_a_method(paper, text, role):
    assert [each.role for each in paper(text).paper.entries if each.link] == [role]
