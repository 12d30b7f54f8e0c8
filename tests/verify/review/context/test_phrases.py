"""What the prose's words suppose, and what they do not."""

import pytest


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        (r"Let $f$ be $L$-smooth and $\mu$-strongly convex.", "smooth(f,L) strongly_convex(f,mu)"),
        ("Assume that f is convex and L-smooth.", "convex(f) smooth(f,L)"),
        ("Let $f$ be a convex function with an $L$-Lipschitz gradient.", "convex(f) smooth(f,L)"),
        ("Let $f$ be a function whose gradient is Lipschitz with constant $L$.", "smooth(f,L)"),
        (r"Suppose $\nabla f$ is $L$-Lipschitz continuous.", "smooth(f,L)"),
        ("Assume the gradient of $f$ is $L$-Lipschitz.", "smooth(f,L)"),
        ("Assume $f$ is smooth with parameter $L>0$.", "smooth(f,L) L>0"),
        ("Assume $f$ is smooth and strongly convex.", "differentiable(f) convex(f)"),
        ("Let $f$ and $g$ be convex.", "convex(f) convex(g)"),
        ("Let $f$ be convex and $g$ be $G$-Lipschitz.", "convex(f) lipschitz(g,G)"),
        (
            "Assume each $f_i$ is convex, and their average $P$ is $L$-smooth.",
            "convex(f_i) smooth(P,L)",
        ),
        (r"Let $f$ be $L$-smooth on $\R^d$ (not necessarily convex).", "smooth(f,L)"),
        ("Let $f$ be smooth but possibly non-convex.", "differentiable(f)"),
        (
            "Let $C$ be a closed convex set with diameter at most $D$.",
            "convex_set(C) diameter(C,D)",
        ),
        ("Let $z$ be a minimiser of $f$ over $C$.", "minimiser(z,f,C)"),
        ("Let $f$ be convex with a minimiser $z$ over $C$.", "convex(f) minimiser(z,f,C)"),
        (r"We minimise $\min_{x\in C} f(x)$. Let $z$ be a solution.", "minimiser(z,f,C)"),
        ("Assume $f$ is bounded below by $c$.", "lower_bound(c,f)"),
        ("Let $g$ be a subgradient of $f$ at $x$.", "subgradient(g,f,x)"),
        ("Let $g_t$ be an unbiased estimate of $v$.", "unbiased(g_t,v)"),
        (r"Assume $i_t$ is drawn uniformly at random from $\{1,\dots,n\}$.", "uniform(i_t,n)"),
        (
            r"Let $X_1,\dots,X_n$ be i.i.d.\ with values in $[0,1]$.",
            "iid(X_idx) values_in(X_idx,0,1)",
        ),
        ("Let $H$ be a symmetric positive definite matrix.", "symmetric(H) pd(H)"),
        ("Let $a_k$ be a non-increasing sequence of positive numbers.", "decreasing(a_k)"),
    ],
)
def test_what_a_phrase_supposes(paper, prose, expected):
    assert paper(f"{prose} Then @").in_force - {"unknown"} == {*expected.split()}


@pytest.mark.parametrize(
    "prose",
    [
        "Assume that $f$ is not convex.",
        "Let $f$ be non-convex.",
        "Let $f$ be a nonconvex function.",
        "We do not assume that $f$ is convex, smooth, and bounded below.",
        "Assume that $f$ is convex or $g$ is concave.",
        "Suppose that either $a>0$ or $b>0$.",
        "Let $f$ be locally $L$-smooth.",
        "Let $f$ be quasi-convex.",
        r"Let $f$ be $\rho$-weakly convex.",
        "Let $f$ be $(L_0,L_1)$-smooth with respect to $h$.",
        r"Let $f$ be $L$-smooth with respect to $\|\cdot\|_1$.",
        "Let $f$ be convex on $C$.",
        "Let $f(x,y)$ be convex in $x$.",
        "Let $x$ be a convex combination of the iterates.",
        "Assume that the domain of $f$ is convex.",
        "Let $x$ be the minimiser of a convex function.",
        "Let $x$ be a local minimiser of $f$.",
        "For example, $f$ is convex in regression.",
        "Often $f$ is convex.",
        r"\citet{a} assume that $f$ is convex.",
        "For some results we assume that $f$ is convex.",
        "If $f$ is convex, the method converges.",
        "The method is fast for convex $f$.",
        "The bound holds with equality when $a=b$.",
        "The step is stable if and only if $a<2$.",
        "Let $f$ be a function (with $m=0$ in the convex case).",
        "We assume strong convexity, but permit $m=0$.",
        "At times, we will assume that $f$ is convex.",
        "To see this, suppose that $f$ is convex. Let $a=1$.",
        r"\begin{itemize} \item Our method has $a \ge 1$. \end{itemize}",
        r"\footnote{Let $f$ be convex.}",
        r"\begin{remark} Let $f$ be convex. \end{remark}",
        r"\begin{figure}\caption{Here $f$ is convex and $a=1$.}\end{figure}",
    ],
)
def test_what_is_no_premise(paper, prose):
    assert paper(rf"{prose} \begin{{lemma}} @ \end{{lemma}}").in_force <= {"unknown"}


def test_a_solution_is_not_taken_for_global_where_there_is_a_constraint(paper):
    found = paper("Let $f$ be convex and let $C$ be a convex set. Let $z$ be a solution. Then @")
    assert not any(each.startswith("minimiser") for each in found.in_force)


def test_kinds_outlast_their_section(paper):
    found = paper(r"\section{A} Let $x\in\R^d$, $C\subseteq\R^d$ and a matrix $H$. \section{B} @")
    assert found.kinds == {"vector(x,d)", "set(C,d)", "matrix(H)"}


PL = r"""\begin{definition}\label{def} We say that $f$ satisfies the Polyak (PL) inequality with
constant $\mu$ if, for all $x$, \begin{equation}\label{pl} f(x) \le \mu. \end{equation}
\end{definition}"""


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("", set()),
        (r"By \eqref{pl} this is common.", set()),
        ("Suppose that $f$ is not PL.", set()),
        (r"Suppose that \eqref{pl} holds.", {"f(x)<=mu"}),
        ("Suppose that (1) holds.", {"f(x)<=mu"}),
        (r"Let $f$ be as in Definition~\ref{def}.", {"f(x)<=mu"}),
        ("Let $f$ satisfy the Polyak condition.", {"f(x)<=mu"}),
        (r"Let $g$ be $\nu$-PL.", {"g(x)<=nu"}),
        ("Let $g$ satisfy the PL inequality with constant $c$.", {"g(x)<=c"}),
        ("Let $g$ be $x$-PL.", set()),
    ],
)
def test_a_property_is_in_force_only_once_it_is_supposed(paper, prose, expected):
    assert (
        paper(rf"{PL} \begin{{lemma}} {prose} Then @ \end{{lemma}}").in_force - {"unknown"}
        == expected
    )


def test_defining_a_phrase_of_the_table_does_not_suppose_it(paper):
    source = r"A function $f$ is called convex if \[f(x)\le 1.\] \begin{lemma} @ \end{lemma}"
    assert not paper(source).in_force


def test_a_symbol_of_a_definition_is_in_force(paper):
    found = paper(r"\begin{definition} The gap is \[G = a.\] \end{definition} \section{B} @")
    assert found.in_force == {"G=a"}


@pytest.mark.parametrize(
    ("prose", "start"),
    [
        (r"Let $\nabla f(\cdot, z)$ be $L$-Lipschitz.", "smooth(f"),
        (r"Let $A$ be $\mu$-strongly monotone.", "strongly_monotone(A,mu)"),
        (r"Let $\tau$ be a stopping time.", "random(tau)"),
        (
            r"Let $S$ have eigenvalues $a_1,\dots,a_p$ "
            r"with orthonormal eigenvectors $v_1,\dots,v_p$.",
            "eigenbasis(S,a_idx,v_idx,p)",
        ),
    ],
)
def test_phrases_about_oracles_operators_and_spectra(paper, prose, start):
    assert any(each.startswith(start) for each in paper(f"{prose} Then @").in_force)
