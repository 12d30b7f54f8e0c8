import pytest


@pytest.mark.parametrize(
    ("formula", "reading"),
    [
        (r"h(x+y) \le h(x)", "h(x + y) <= h(x)"),
        (r"\sigma(a+b) \le 1", "sigma(a + b) <= 1"),
        (r"R(x+y) \le R", "R(x + y) <= R"),
        (r"\eta(1-\beta) \le \eta", "eta*(1 - beta) <= eta"),
        (
            r"\lambda(t+1) \le \lambda(1-\eta) + \lambda(t)/\lambda",
            "lambda(t + 1) <= lambda*(1 - eta) + lambda(t)/lambda",
        ),
        (r"\ell(h, z_i) \le F_t(x+g)", "ell(h, z(i)) <= F(t, x + g)"),
        (r"f^{-1}(a) + f'(a) \le f(a)^2", "f_inv(a) + f'(a) <= f(a)^2"),
        (
            r"\|x^{k+1} - x^2 - x^1\| \le \beta^k + \beta",
            "||x(k + 1) - x(2) - x(1)|| <= beta^k + beta",
        ),
        (r"\|x^T\| \le \sum_{k=1}^T \|x^k\|", "||x(T)|| <= Sum(||x(k)||, (k, 1, T))"),
        (r"\sum_{t=1}^T g_t^T x \le \|x\|", "Sum(tr(g(t)^T*x), (t, 1, T)) <= ||x||"),
        (r"\beta_1^t \le \beta_1 L_{\max} \eta_1 \eta_t", "beta_1^t <= beta_1*L_max*eta(1)*eta(t)"),
        (r"\sum_{i=1}^d |g^n_i| \le \|g^n\|_1", "Sum(abs(g(n)[i]), (i, 1, d)) <= norm(g(n), 1)"),
        (r"e^{a} \le e \pi", "exp(a) <= exp(1)*pi"),
        (r"a \le \min_{r\in\{-1,2\}} r a", "a <= min(-a, 2*a)"),
        (r"\sum_i a_i \le \sum_{i=1}^n b_i", "Sum(a(i), (i, 1, n)) <= Sum(b(i), (i, 1, n))"),
        (r"H \preceq L I", "psd(L*I(dim) - H)"),
    ],
)
def test_a_formula_is_read_as_it_is_meant(paper, formula, reading):
    assert paper(rf"Then \[ {formula} \]").last.read_as == reading


@pytest.mark.parametrize(
    ("one", "other"), [(r"\mathbf a^\top b", "a"), (r"\epsilon", r"\varepsilon"), ("a_k", "a^k")]
)
def test_names_that_differ_in_print_stay_apart(paper, one, other):
    left, right = paper(rf"Then \[ {one} \le {other} \]").last.formula.args
    assert right.symbol not in left.free


def test_a_letter_is_an_integer_only_where_it_counts(paper):
    lemma = r"\begin{lemma} For $t>0$, \[ t^2 \ge t. \] \end{lemma}"
    found = paper(rf"Then \[ x_{{t+1}} \le t \] {lemma}")
    assert [each.formula.args[1].sort for each in found.links] == ["integer", "real"]


def test_binders_are_equal_just_when_they_differ_in_their_bound_names(paper):
    def sides(left, right):
        return paper(rf"Then \[ {left} \le {right} \]").last.formula.args

    integral = r"\int_0^1 f(s+a)\,ds"
    assert len({*sides(integral, r"\int_0^1 f(u+a)\,du")}) == 1
    for other in r"\int_0^1 g(s+a)\,ds", r"\int_0^2 f(s+a)\,ds", r"\int_0^1 f(s+a)\,da":
        assert len({*sides(integral, other)}) == 2
    one, other = sides(integral, r"\int_0^1 f(s+b^2)\,ds")
    assert (one.value, one.args[0].value[0]) == (other.value, "a")


def test_a_name_that_hides_a_counter_is_no_constant(paper):
    found = paper(
        r"Let $g = \nabla f(x_t)$. Then \[ \sum_{t=1}^T \|g\| \le T \] \[ \|g\| \le a_t \]"
    )
    assert found.links[0].problem == "g may depend on the bound t."
    assert found.last.formula
    assert found.last.counters == ()


def test_a_function_is_defined_at_every_point_with_its_gradient(paper):
    found = paper(
        r"Let $f$ be $L$-smooth. Define \[ F(w) := f(w) + \lambda\|w\|^2 \] $\nabla F(u) = 0$"
    )
    assert found.last.read_as.endswith("and grad(F, w) = grad(f, w) + lambda*2*w")
    assert found.last.arbitrary == (found.last.defines.args[1],)


@pytest.mark.parametrize(
    ("prose", "reading"),
    [
        (r"Assume $s\in\partial f(x)$.", "for all u: f(x) + dot(s, u - x) <= f(u)"),
        (
            r"Let $y = \arg\min_{u\in C} \|u-x\|$.",
            "y in C and (for all u: if u in C then ||y - x|| <= ||u - x||)",
        ),
        (r"Let $f$ be convex, and $x^*$ a minimiser of $f$.", "for all u: f(xstar) <= f(u)"),
        (
            r"Let $g:\mathbb R^d\to\mathbb R$ be $G$-Lipschitz.",
            "for all u: for all v: abs(g(u) - g(v)) <= G*||u - v||",
        ),
        ("Let $A$ be a monotone operator.", "for all u: for all v: dot(A(u) - A(v), u - v) >= 0"),
        ("Let $Q$ be an orthogonal matrix.", "Q^T*Q = I(columns_Q)"),
        (r"Assume the sequence $\eta_t$ is decreasing.", "eta(t) >= eta(t + 1)"),
    ],
)
def test_a_phrase_is_its_formula(paper, prose, reading):
    assert reading in paper(prose).prose


def test_a_partial_derivative_is_an_entry_unless_it_may_be_a_block(paper):
    line = r"Then \[ y = x - \nabla_i f(x) e_i \]"
    assert paper(line).last.read_as == "y = x - grad(f, x)[i]*e(i)"
    assert "grad(f, x)[i]" not in paper(f"We update one block. {line}").last.read_as


def test_a_range_with_one_end_starts_where_the_papers_others_do(paper):
    line = r"Then \[ \min_{t<T} a_t \le \sum_{t=0}^T a_t \]"
    assert paper(line).last.read_as.startswith("min(a(t), (t, 0, T - 1))")
    found = paper(r"Let $b = \sum_{t=1}^T a_t$. " + line)
    assert found.last.formula.args[0].op == "opaque"
