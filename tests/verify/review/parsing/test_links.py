import random
from pathlib import Path

import pytest

from certiform.verify.language.tex.source.document import displays
from certiform.verify.language.tex.tokens import Source, lex
from certiform.verify.review.parsing.links import expression, parsed

DRAFTS = sorted((Path(__file__).parents[4] / "benchmarks" / "drafts").glob("*.tex"))


def links(latex):
    return parsed([*lex(Source(latex))])


def shown(node):
    """Without brackets, so that a formula can be held against one that is fully bracketed."""
    node = node.bare
    if node.op == "relation":
        return f" {node.text} ".join(map(shown, node.args))
    if node.op == "opaque" and node.text.startswith("condition:"):
        return "?"
    if not node.args and node.op not in ("list", "and"):
        return node.text or node.op
    word = node.text if node.op in ("call", "opaque", "binder", "ranged", "kind") else node.op
    return f"{word}({', '.join(map(shown, node.args))})"


def stated(latex):
    return [
        (shown(x.formula) if x.formula else "unread")
        + "".join(f" if {shown(each)}" for each in x.conditions)
        for x in links(latex)
    ]


def tree(latex):
    (node,) = expression([*lex(Source(latex))])
    return node


def aligned(*rows):
    return r"\begin{align*}" + "\\\\\n".join(rows) + r"\end{align*}"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a = 1, b = 2", ["a = 1", "b = 2"]),
        (r"a = 1 \quad\text{and}\quad b \le 2", ["a = 1", "b <= 2"]),
        (r"\text{Growth:} \quad a \le b", ["a <= b"]),
        (r"a \le b \quad\text{gives}\quad c \le d", ["a <= b", "c <= d"]),
        (r"a \overset{(i)}{\le} \underbrace{b}_{\le 1} \qedhere", ["a <= b"]),
        (r"a \le O(b) = c < d", ["unread", "unread", "c < d"]),
        (r"a \approx b \lesssim c \le d", ["unread", "unread", "c <= d"]),
        (r"0 < a, b < 1", ["and(0 < a, 0 < b)", "and(a < 1, b < 1)"]),
        (r"a = (b \le c < d", ["unread", "unread", "unread"]),
        (aligned("a &= (b", r"&\le c < d"), ["unread", "unread", "c < d"]),
        (aligned(r"& a + b \le c &: \lambda", r"& 2d \le f"), ["add(a, b) <= c", "mul(2, d) <= f"]),
        (aligned("a &= b", "& c", r"&\le d"), ["a = mul(b, c)", "mul(b, c) <= d"]),
        (r"a \gets b", ["a := b"]),
        (r"<a, b> \le 1", ["dot(a, b) <= 1"]),
        (r"\min_x F(x) = g(x)", ["mul(F, x) = mul(g, x)"]),
        (r"\min_x \left\{ F(x) := x \right\}", ["mul(F, x) := x"]),
        (r"\begin{cases} a = b \\ c = d \end{cases}", ["a = b", "c = d"]),
        (
            r"\begin{eqnarray} a &=& b = \\ &=& c + \\ && + d \end{eqnarray}",
            ["a = b", "b = add(c, d)"],
        ),
        (
            r"\begin{multline} a \\ - b \le c \\ \times d \end{multline}",
            ["add(a, minus(b)) <= mul(c, d)"],
        ),
        (aligned(r"a &= \left( b \right.", r"&\quad \left. + c \right)"), ["a = add(b, c)"]),
        (aligned("a &= b & -c &= d"), ["a = b", "neg(c) = d"]),
        (aligned("a &= b", "-c &= d", r"&\phantom{=} + f"), ["a = b", "neg(c) = add(d, f)"]),
        (aligned("a &= b", r"\intertext{so, as $x = 1$,} &\le c"), ["a = b", "b <= c"]),
        (aligned("a &= b & c &= d", "&= f"), ["a = b", "c = d", "unread"]),
        (aligned("a &= b", r"&\vdots", "c &= d"), ["a = b", "c = d"]),
    ],
)
def test_each_relation_is_one_link(latex, expected):
    assert stated(latex) == expected


@pytest.mark.parametrize(
    "remark",
    [
        r"\tag{by $x > 0$}",
        r"\quad \text{(since $x > 0$ for all $k$)}",
        r"\quad \text{since } x > 0",
        r"&& \text{Young, } \epsilon = 1",
        r"&& x^2 \ge 0",
        r"& \mbox{$x \le D$, $\eta$ decreasing}",
        r"\quad (\eta \le 1/L)",
        r"\quad (\text{Lemma } 2)",
        r"\quad \eqref{eq:step}",
        r"\footnote{If $x = 0$.}",
    ],
)
def test_a_remark_on_a_step_is_no_link_and_no_condition(remark):
    assert stated(aligned(rf"a &\le b {remark}", "&= c")) == ["a <= b", "b = c"]


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (r", \quad x \ge 0", "x >= 0"),
        (r"\quad (x \ge 0)", "x >= 0"),
        (r"\quad \text{(if $x \ge 0$)}", "x >= 0"),
        (r"\quad \text{$x \ge 0$, \quad $y < 1$}", "x >= 0 if y < 1"),
        (r"\ \forall x, y", "x if y"),
        (r"\quad \forall x: |x| \le 1", "x if abs(x) <= 1"),
        (r", \qquad x = 0, 1, \dots", "integer(x) if 0 <= x"),
        (r"\text{ whenever } x > 0 \text{ and } x + y < z", "x > 0 if add(x, y) < z"),
        (r"\quad \text{where } C = 2, \ D = 3", "C := 2 if D := 3"),
        (r"\text{ if } x > 0 \text{ or } y > 0", "x > 0 if ? if y > 0"),
        (r"\tag{for large $x$}", "?"),
        (r", \quad \text{$x$ even}", "?"),
        (r"\quad w.p.\ 1 - \delta", "? if ?"),
        (r"\quad \text{(in expectation)}", "?"),
        (r"\quad \text{if } x = O(1)", "?"),
    ],
)
def test_a_condition_is_never_lost(condition, expected):
    assert stated(rf"x^2 \le C {condition}") == [f"pow(x, 2) <= C if {expected}"]


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a \le bx, \quad x \le 1", ["a <= mul(b, x) if x <= 1"]),
        (r"a \le x, \quad x \le 1", ["a <= x", "x <= 1"]),
        (r"\forall x \in C \; x \le 1", ["x <= 1 if inside(x, C)"]),
        (r"\forall x > 0,\ y > 0,\ xy > 0", ["mul(x, y) > 0 if x > 0 if y > 0"]),
        (r"\text{if } a \le b \text{ then } c \le d", ["c <= d if a <= b"]),
        (
            r"a \le b \text{ if } x > 0, \text{ and } cx \le d \text{ if } x < 0",
            ["a <= b if x > 0", "mul(c, x) <= d if x < 0"],
        ),
        (
            aligned("a &= k", "b &= 1", r"c &= k \quad \forall k \ge 1"),
            ["a = k if k >= 1", "b = 1", "c = k if k >= 1"],
        ),
        (
            r"x_1, \dots, x_m \in S",
            ["inside(index(x, idx), S) if idx if integer(idx) if 1 <= idx if idx <= m"],
        ),
        (
            r"x_1 \ge \cdots \ge x_p > 0",
            [
                "index(x, idx) >= index(x, add(idx, 1)) "
                "if idx if integer(idx) if 1 <= idx if idx < p",
                "index(x, 1) >= index(x, p)",
                "index(x, p) > 0",
            ],
        ),
    ],
)
def test_a_condition_goes_to_the_links_that_it_is_about(latex, expected):
    assert stated(latex) == expected


def test_two_claims_with_high_probability_have_different_conditions():
    first, second = links(aligned(r"a &\le b \quad \text{w.h.p.}", r"c &\le d \quad \text{w.h.p.}"))
    assert first.conditions[0].text != second.conditions[0].text


def test_a_link_has_its_place_its_arrow_and_its_sides():
    found = links(aligned(r"a &\le b = c", r"\implies d &< f \iff g \geq h"))
    assert [(x.sign.line, x.arrow, x.continues) for x in found] == [
        (1, "", False),
        (1, "", True),
        (2, "implies", False),
        (2, "iff", False),
    ]
    assert found[3].sign.source.text[found[3].sign.offset :].startswith(r"\geq h")
    assert [x.text for x in (*found[1].left, *found[1].right)] == ["b", "c"]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\sum_i a_i + b_i + c", r"(\sum_i (a_i + b_i)) + c"),
        (r"2\sum_{i=1}^n a_i - b_i", r"2\sum_{i=1}^n (a_i - b_i)"),
        (r"\min_x f(x) + g(x) - \min_x f(x)", r"(\min_x (f(x) + g(x))) - (\min_x f(x))"),
        (r"\min_x f(x) - f(x_0)", r"(\min_x f(x)) - f(x_0)"),
        (r"\arg\min_{x \in C} f(x) + \|x\| + c", r"\arg\min_{x \in C} (f(x) + \|x\| + c)"),
        (r"\underset{x}{\text{argmax}} f(x)", r"\arg\max_x f(x)"),
        (r"\prod_{i=1}^k (1 - a_i) \|x\|", r"(\prod_{i=1}^k (1 - a_i)) \|x\|"),
        (r"\max_i f_i(x)", r"\max_i (f_i(x))"),
        (r"\ln\cosh x", r"\ln(\cosh(x))"),
        (r"\log 1/\delta + \log n/n + \log 2n", r"\log(1/\delta) + (\log n)/n + \log(2n)"),
        (r"\mathbb E\,\ell(\theta) - c", r"\mathbb E[\ell(\theta)] - c"),
        (r"{\bf E}\|x\|^2 + E[y]", r"\mathbb E[\|x\|^2] + \mathbb E[y]"),
        (r"\mathbb E X Y \, \mathbb E Z", r"\mathbb E[XY] \mathbb E[Z]"),
        (r"\mathbb E(X - m)^2", r"\mathbb E[(X - m)^2]"),
        (r"\mathbb E\left[|X| \left| F \right.\right]", r"\mathbb E[\lvert X\rvert \mid F]"),
        (r"(1/2t) + (1 - \mu/2L)", r"(1/(2t)) + (1 - \mu/(2L))"),
        (r"|a||b||c| + ||x||", r"\lvert a\rvert \lvert b\rvert \lvert c\rvert + \lVert x\rVert"),
        (r"\|a\| c \|b\|", r"\lVert a\rVert c \lVert b\rVert"),
        (r"x^{\mathrm{\scriptscriptstyle T}} {(a-1)}^2", r"x^\top (a-1)^2"),
        (r"{\color{red} a} \textcolor{blue}{- \sfrac{b}{c}}", r"a - \frac{b}{c}"),
        (r"max(a, b) + \mathbf{prox}_{th}(v)", r"\max\{a, b\} + \operatorname{prox}_{th}(v)"),
        (r"\nabla_w f(w, z)", r"\nabla f(w, z)"),
        (r"\sum_{\substack{i \in S \\ i > 1}} a_i", r"\sum_{i \in S, i > 1} a_i"),
    ],
)
def test_a_formula_reads_as_its_plain_spelling(typed, plain):
    assert shown(tree(typed)) == shown(tree(plain))


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\nabla_t^\top x", "mul(transpose(index(nabla, t)), x)"),
        (r"\nabla^2 f", "hessian(f)"),
        (r"\partial f(y)", "subdifferential(f, y)"),
        (r"\operatorname{dom} h", r"\operatorname{dom}(#)(h)"),
        (r"\foo{a}{b + c}", r"\foo{#}{#}(a, add(b, c))"),
        (r"\mathbb E_{z \sim D} z", "mean(list(z), and(z ~ D), z)"),
        (r"\mathbb E[y | x_1, \dots, x_k]", "mean(y, given(through(index(x, 1), index(x, k))))"),
        (r"\int_0^b t \, dt", "int(list(t), and(from:#(0), up to:#(b)), t)"),
        (r"\{x \in C \mid x > a\}", "set(list(x), and(inside(x, C), x > a), x)"),
        (r"\inf_x x_1 + x_2", "inf(list(), and(over:#(x)), add(index(x, 1), index(x, 2)))"),
        (r"\sum_{i \ne j} a", "sum(list(), and(i != j), a)"),
        (r"\sum_{y_i = 1} a", "sum(list(), and(index(y, i) = 1, over:#(index(y, i))), a)"),
        (r"\sum_i \sum_{j < i} j", "sum(list(i), and(), sum(list(j), and(j < i), j))"),
    ],
)
def test_the_trees_of_what_the_strict_grammar_lacks(latex, expected):
    assert shown(tree(latex)) == expected


def test_different_constructs_have_different_trees():
    typed = r"""
        f(a,b) f(a;b) f(a|b) f(a\|b) [a,b] (a,b] \{a,b\} (a\odot{b}) a\otimes{b} a\cup{b}
        \langle{a},b\rangle_A \|a\|_{b,*} \|a\|_{b} |a|_{b} \int_a^b{x}dx \int_b^a{x}dx
        \int_a^\infty{x}dx \int_{-\infty}^a{x}dx \lim_{x\to{a}^+}x \lim_{x\to{a}^-}x
        \limsup_{x\to{a}^+}x \frac{\partial{f}}{\partial{x}} \frac{d^2f}{dx^2} \frac{df}{dx}
        \nabla_a{f}(b) \partial_a{f}(b) \tilde\nabla{f}(b) \nabla{f}(b) \overline{a+b} \hat{a+b}
        \begin{pmatrix}a&b\end{pmatrix} \begin{pmatrix}a\\b\end{pmatrix}
        \begin{vmatrix}a&b\end{vmatrix} \sum_{i=a}^b{i} \sum_{i\ge{a}}^b{i} \sum_i^b{i}
    """.split()  # noqa: SIM905
    assert len({tuple(tree(each).outline()) for each in typed}) == len(typed)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"y = \tilde O(n)", "hides a constant"),
        (r"y = \Theta(n)", "hides a constant"),
        (r"y = \int o(t) dt", "hides a constant"),
        (r"y = \sum_{i \le O(n)} i", "hides a constant"),
        (r"y = \sum_{i \lesssim n} i", "hides a constant"),
        (r"y = \bigO{n}", "not known"),
        (r"y = \text{const}", "another value"),
        (r"y = a \pm b", "two formulas"),
        (r"y = a_1 + \dots + a_n", "guessed"),
        (r"x_k, \dots, x_{k-m} \in S", "guessed"),
        (r"y < \infty", "no number"),
        (r"y = c - \sum_i a_i + b_i", "how far"),
        (r"y = 1/2x + 1", "how far"),
        (r"y = \log x y", "how far"),
        (r"y = \log n/\delta", "how far"),
        (r"y = \mathbb E[X - m]^2", "how far"),
        (r"y = \|x - a \|g\| g\|", "two ways"),
        (r"y = 2 \text{ times } x", "words"),
        (r"y \overset{d}{=} x", "changes what it means"),
        (r"y \not\le x", "negated"),
        (r"y \sim n^2", "hide a constant"),
        (r"y \gets y - g", "overwrites"),
        (r"y = 0 \text{ or } x = 0", "alternatives"),
        (r"y \le c \quad \text{for some } c > 0", "some value"),
        (r"\exists c > 0: y \le c", "some value"),
        (r"y = \min f(x) \quad \text{s.t.} \quad x \ge 0", "constraints"),
        (r"y \le b \impliedby c \le d", "arrow"),
        (r"y \le b \; c \le d", "may start"),
        (r"y < b \wedge c < d", "may join"),
        (r"y = {a \le b", "never closed"),
        ("y = " + "(" * 40 + "x" + ")" * 40, "nested"),
        ("y = " + "x + " * 6_000 + "x", "at most"),
    ],
    ids=lambda each: each[:30],
)
def test_what_readers_would_differ_on_is_unread(latex, cause):
    found = links(latex)
    assert found
    assert all(each.formula is None and cause in each.problem for each in found)


def test_an_expression_is_its_items():
    assert [shown(x) for x in expression([*lex(Source(r"f, \hat L."))])] == ["f", "Lhat"]
    assert expression([*lex(Source("a = b"))]) == expression([]) == []


@pytest.mark.parametrize("draft", DRAFTS, ids=lambda path: path.stem)
def test_a_draft_is_read_whole_and_no_damage_to_it_raises(draft):
    formulas = [each.tokens for each in displays(draft)]
    assert [x.problem for each in formulas for x in parsed(each) if x.formula is None] == []
    draw, pool = random.Random(0), [token for each in formulas for token in each]
    for _ in range(40):
        tokens = list(draw.choice(formulas))
        for _ in range(3):
            at = draw.randrange(len(tokens) + 1)
            tokens[at : at + draw.randint(0, 2)] = draw.sample(pool, draw.randint(0, 2))
        assert all((each.formula is None) == bool(each.problem) for each in parsed(tokens))
