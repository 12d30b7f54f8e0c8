import pytest

from certiform.verify.kernel.outcomes import is_random

RUN = r"We run $x_{k+1} = x_k - \eta_k g_k$ with step size "
STEP = r" Then \[ \mathbb E_k[\eta_k g_k] = \eta_k \mathbb E_k[g_k] \]"


def test_a_name_under_a_mean_is_random_unless_it_is_a_parameter(paper):
    found = paper(r"Then \[ \mathbb E[\eta a Y] = \eta a \mathbb E[Y] \]")
    assert found.kinds == {"eta": "real", "a": "random", "Y": "random"}


@pytest.mark.parametrize(
    ("step", "kind"),
    [
        (r"$\eta_k$.", "sequence"),
        (r"$\eta_k = 1/k$.", "sequence"),
        (r"$\eta_k$ from a line search.", "random sequence"),
        (r"$\eta_k = 1/\|g_k\|$.", "random sequence"),
    ],
)
def test_an_adaptive_step_is_not_known_at_its_own_step(paper, step, kind):
    found = paper(RUN + step + STEP)
    assert found.kinds["eta"] == kind
    assert "for all k: known(eta(k), k)" not in found.implicit
    assert "for all k: known(g(k), k + 1)" in found.implicit


@pytest.mark.parametrize(
    ("rule", "mean", "iterate", "draw"),
    [
        ("x_{t+1} = x_t - g_t", r"\mathbb E_t[g_t]", "k", "k + 1"),
        ("x_{t+1} = x_t - g_t", r"\mathbb E[g_t \mid \mathcal F_t]", "k", "k + 1"),
        ("x_{t+1} = x_t - g_t", r"\mathbb E[g_t \mid \mathcal F_{t-1}]", "k - 1", "k"),
        ("x_t = x_{t-1} - g_t", r"\mathbb E_{t-1}[g_t]", "k", "k"),
    ],
)
def test_the_past_may_be_numbered_either_way(paper, rule, mean, iterate, draw):
    found = paper(rf"We run ${rule}$. Assume that ${mean} = 0$.")
    assert {each for each in found.implicit if "known" in each} == {
        f"for all k: known(x(k), {iterate})",
        f"for all k: known(g(k), {draw})",
    }


def test_a_draw_stays_one_though_a_lemma_says_what_it_is(paper):
    lemma = r"\begin{lemma} Let $g_k = \nabla f(x_k)$. Then \[ f(x_{k+1}) \le 1 \] \end{lemma}"
    found = paper(RUN + r"$\eta_k$. Assume that $\mathbb E_k\|g_k\|^2 \le 1$." + lemma)
    assert "for all k: known(g(k), k + 1)" in found.implicit


def test_a_plain_mean_is_conditional_only_in_a_paper_that_has_no_other(paper):
    line = r"$\eta_k$. Then \[ \mathbb E f(x_{k+1}) \le f(x_k) \]"
    assert paper(RUN + line).last.read_as.startswith("E_k(")
    assert paper(RUN + line + STEP).links[0].read_as.startswith("E(")


def test_the_start_is_a_constant_unless_it_is_drawn(paper):
    line = r" Then \[ \mathbb E \|x_K\| \le \|x_0\| \]"
    start = 'almost_surely(x(0) = "x(0)")'
    assert start in paper(RUN + r"$\eta_k$." + line).implicit
    assert start not in paper(RUN + r"$\eta_k$. Let $x_0 \sim \mathcal N(0, I)$." + line).implicit


@pytest.mark.parametrize(
    "mean",
    [r"\mathbb E[\eta]", r"\mathbb E_S[L(w)]", r"\mathbb E[f_t(w_t)]", r"\mathbb E_{z\sim D} z"],
)
def test_a_mean_over_what_is_not_seen_is_opaque(paper, mean):
    assert paper(rf"Then \[ {mean} \le 1 \]").last.formula.args[0].op == "opaque"


def test_an_opaque_term_that_hides_a_draw_is_random(paper):
    found = paper(r"So \[ \mathbb E X_i \le \sum_{j \in B} X_j \]")
    assert is_random(found.last.formula.args[1])


def test_an_oracle_is_a_family(paper):
    found = paper(r"So \[ \mathbb E_{z_k} \nabla f(w, z_k) = \nabla f(w) \]")
    assert found.last.read_as == "E_k(grad(f_sample[z(k)], w)) = grad(f, w)"
    assert "for all k: independent(z(k), past(k))" in found.implicit


def test_a_letter_is_random_only_where_it_is_said_or_averaged(paper):
    lemma = r"\begin{{lemma}} We have \[ {} \] \end{{lemma}}"
    found = paper(lemma.format(r"\mathbb E[a] \le 1") + lemma.format(r"a \le 1"))
    assert found.kinds == {"a": "real"}
