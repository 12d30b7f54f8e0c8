"""Random variables, means and the past: as they are read, shown, read back and exported."""

import re
import tomllib
from random import Random

import pytest
import sympy
from latex2mathml.converter import convert

from certiform.verify.checking.ledger.entries import Entry
from certiform.verify.checking.readback.reading import read_back
from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ge
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, conditional, mean
from certiform.verify.kernel.probability import DRAWN, X, Y, t
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.files.export import exported
from certiform.verify.language.printing.latex import latex

KINDS = {
    **dict.fromkeys("XY", "random"),
    **dict.fromkeys("uv", "random vector(d)"),
    "Z": "random sequence",
    "g": "random vector(d) sequence",
    "x": "vector(d) sequence",
    "y": "vector(d)",
    "N": "random integer",
    "J": "random integer sequence",
    "A": "random matrix(d, d)",
    "H": "matrix(d, d)",
    "f": "smooth(1)",
    "h": "smooth(1) family",
}
SGD = "x(t + 1) = x(t) - eta*g(t)"
ADAPTED = "for all t: known(Z(t), t + 1)"


def claim(formula, *given, **keys):
    return Claim(formula, given, variables=KINDS | keys.pop("variables", {}), **keys)


def shown(formula, *given, **keys):
    """The recurrence, the hypotheses and the conclusion, once they are read back and exported."""
    stated = claim(formula, *given, **keys)
    found = read_back(stated.statement)
    assert found.problem == ""
    again = Claim(**tomllib.loads(exported(stated))["claim"][0])
    assert again.statement == stated.statement
    lines = *found.shown.recurrences, *found.shown.hypotheses, found.shown.conclusion
    return [x for x in map(found.shown.text, lines) if x != "d >= 1" and "smooth(" not in x]


@pytest.mark.parametrize(
    "formula",
    [
        "E(X*Y) <= E(E(X)*Y)",
        "Var(X) <= E((X - E(Y))^2)",
        "P(X >= c and Y < 0) <= P(N = 1)",
        "almost_surely(Var_t(X) + P_t(X > 0) <= E_{t + 1}(E_0(X)))",
        "E(u*u^T) = E(A)",
        "E(h[N](y)) <= E(f(u))",
        "integrable(u) and known(X, t) and independent(X, u) and independent(A, past(t - 1))",
        "gaussian(X, m, s^2) or gaussian(u, y, H)",
        "not almost_surely(X >= 0)",
        "if almost_surely(X >= 0) then E(X) >= 0",
    ],
)
def test_a_formula_is_shown_as_it_is_typed(formula):
    assert shown(formula) == [formula]


@pytest.mark.parametrize(
    ("formula", "meaning"),
    [
        ("X >= 0 or Y >= 0", "almost_surely(X >= 0 or Y >= 0)"),
        ("not X > 0", "almost_surely(not (X > 0))"),
        ("if c > 0 then X >= c", "if c > 0 then almost_surely(X >= c)"),
        ("if X > 0 then Y > 0", "almost_surely(if X > 0 then Y > 0)"),
        ("for all i = 1..n: Z(i) <= 1", "for all i = 1..n: almost_surely(Z(i) <= 1)"),
        ("for all y: dot(u, y) != 1", "for all y: almost_surely(dot(u, y) != 1)"),
        ("E[X] <= Pr[X > 0]", "E(X) <= P(X > 0)"),
        ("E[u*v^T] = H", "E(u*v^T) = H"),
        ("independent(past(t), X)", "independent(X, past(t))"),
        ("subgaussian(X, l)", "for all l': E(exp(l'*(X - E(X)))) <= exp(l'^2*l^2/2)"),
        (
            r"\mathbb{E}_{t+1}\left[X\right] \le \mathbb E|Y|",
            "almost_surely(E_{t + 1}(X) <= E(abs(Y)))",
        ),
        (r"E_t[X] \le E[Y]", "almost_surely(E_t(X) <= E(Y))"),
        (
            r"\Pr(|X| \ge c) \le \mathbb{P}\{X > 0 \land Y > 0\}",
            "P(abs(X) >= c) <= P(X > 0 and Y > 0)",
        ),
        (r"P(X \ge c) \le \operatorname{Var}(X)/c^2", "P(X >= c) <= Var(X)/c^2"),
        (r"\mathbb E\lvert X\rvert<\infty", "integrable(X)"),
        (r"\mathbb{E}\|u\|^2 < +\infty", "integrable(||u||^2)"),
        (r"\mathrm{Var}(X) < \infty", "integrable(X^2)"),
        (
            r"\mathbb{E}[h_N(y)] \le \mathbb{E}\|\nabla h_{J_0}(y)\|",
            "E(h[N](y)) <= E(||grad(h[J(0)], y)||)",
        ),
        (r"\mathbb{E}[X\mathbb{1}\{X > 0\}] \ge 0", "E(X*(1 if X > 0 else 0)) >= 0"),
        (
            r"\mathbb{E}\mathbf{1}_{X > 0} \le \mathbb{E}\mathbf{1}_{\{Y > 0\}}",
            "P(X > 0) <= P(Y > 0)",
        ),
        (r"X \perp Y", "independent(X, Y)"),
        (r"u \perp\!\!\!\perp v", "independent(u, v)"),
        (r"X \sim \mathcal N(m, \sigma^2)", "gaussian(X, m, sigma^2)"),
        (r"u \sim \mathcal{N}(0, I_d)", "gaussian(u, 0, I(d))"),
        (r"X \le 1 \quad \text{a.s.}", "almost_surely(X <= 1)"),
        (r"X \overset{\text{a.s.}}{=} Y", "almost_surely(X = Y)"),
        (r"\mathbb{E}[u \mid y] = y", "E(u) = y"),
        (r"\mathbb E X \mathbb E Y \le \mathbb E|X|/c", "E(X)*E(Y) <= E(abs(X))/c"),
        (r"\mathbb E[X - c] Y \le \mathbb E(X) Y", "almost_surely(E(X - c)*Y <= E(X)*Y)"),
    ],
)
def test_what_a_formula_means(formula, meaning):
    assert shown(formula) == [meaning]


def test_one_text_may_say_almost_surely_and_for_all():
    lines = shown("c > 0", r"Z_t \le c \text{ a.s. for all } t")
    assert lines[0] == "for all t: almost_surely(Z(t) <= c)"


def test_a_sequence_is_adapted_wherever_the_past_can_matter():
    assert shown("E(Z(1)) <= 1") == ["E(Z(1)) <= 1"]
    assert shown("E_k(Z(k)) <= 1") == [ADAPTED, "almost_surely(E_k(Z(k)) <= 1)"]
    assert shown("known(Z(k, j), k + 1)")[0] == "for all t: for all i: known(Z(t, i), t + 1)"
    assert shown("P_k(J(k) = 1) >= 0")[0] == "for all t: known(J(t), t + 1)"


def test_a_recurrence_is_random_if_it_uses_what_is_and_its_free_first_value_is_not():
    recurrence = [SGD, "a(0) = 1", "a(t + 1) = a(t)*E(X)", "s(0) = 0", "s(t + 1) = s(t) + f(x(t))"]
    formula = "E(s(n)) <= a(n) + f(x(0))"
    assert shown(formula, recurrence=recurrence) == ["x(0) = x(0)", *recurrence, formula]
    statement = claim(formula, recurrence=recurrence).statement
    assert [each.head.indices[0] == OUTCOME for each in statement.recurrences] == [
        True,
        False,
        True,
    ]
    assert ("x(0)", "matrix") in statement.symbols
    assert "x is random, but not x(0)" in read_back(statement).shown.kinds


def test_steps_are_read_as_the_statement_is():
    stated = claim("E(f(x(n))) <= f(x(0))", recurrence=SGD, steps=["E(f(x(n))) <= f(x(0))"])
    assert stated.reading.steps == (stated.statement.conclusion,)


def test_a_symbol_of_sympys_is_random_if_it_is_declared_so():
    statement = claim(sympy.Symbol("X", positive=True) >= 1).statement
    assert statement.conclusion == almost_surely(ge(X, ONE))
    assert [each.op for each in statement.hypotheses] == ["almost_surely"]


def test_a_declared_name_beats_a_word():
    assert shown("E(P(1)) >= 0", variables={"P": "random sequence"}) == ["E(P_seq(1)) >= 0"]
    beside = claim(r"\mathbb E_0[X] \le E", variables={"E": "real"})
    assert read_back(beside.statement).problem == ""


@pytest.mark.parametrize(
    ("hypothesis", "conclusion", "step"),
    [
        (r"\mathbb{E}[Z_t \mid \mathcal{F}_t] = 0", r"\mathcal F_k", "k"),
        (r"\mathbb{E}[Z_{t+1} \,|\, \mathcal{F}_t] = 0", r"\mathcal F_k", "{k + 1}"),
        (r"\mathbb{E}\left[|Z_t| \middle| \mathcal{F}_{t-1}\right] = 1", r"\mathcal F_{k-1}", "k"),
        (r"Z_t \perp \mathcal{F}_{t-1}", r"\mathcal F_{k-1}", "k"),
    ],
)
def test_a_hypothesis_fixes_how_a_filtration_is_numbered(hypothesis, conclusion, step):
    lines = shown(rf"\mathbb E[X \mid {conclusion}] \le 1", rf"{hypothesis}, \forall t \ge 1")
    assert lines[1:] == [ADAPTED, f"almost_surely(E_{step}(X) <= 1)"]


def test_a_mean_given_an_iterate_is_given_all_that_is_known_with_it():
    stated = claim(r"\mathbb{E}[g_k \mid x_k] = \nabla f(x_k)", recurrence=SGD)
    assert stated.origin.read_as == "E_k(g(k)) = grad(f, x(k))"
    assert "known before step t" in read_back(stated.statement).shown.kinds


@pytest.mark.parametrize(
    "given",
    [
        ["for all t >= 0: E_t(g(t)) = grad(f, x(t))"],
        ["for all t >= 1: E_t(Z(t)) = Sum(Z(i), (i, 0, t - 1)) + E_{t-1}(X)"],
        ["known(Y, k)", "E_{k+1}(X) = Y^2"],
        ["for all t: known(Z(t), t)", "E_k(X) = Z(k)"],
        ["E_k(X) <= Y"],
        ["norm(u) = c"],
    ],
)
def test_what_is_visibly_known(given):
    assert shown("E(f(x(n))) >= 0", *given, recurrence=SGD)


@pytest.mark.parametrize(
    ("formula", "keys", "message"),
    [
        ("c > 0", {"given": "E_t(X) = Y"}, r"assume that Y is known at t\..*add known\(Y, t\)"),
        ("c > 0", {"given": "for all t: E_t(X) = Z(t)"}, r"assume that Z\(t\) is known"),
        ("c > 0", {"given": "E_t(X) = Sum(Z(i), (i, 0, t))"}, r"assume that Z\(i\) is known"),
        (
            "c > 0",
            {"given": "for all t >= 1: E_{t-1}(g(t)) = grad(f, x(t))", "recurrence": SGD},
            r"assume that x\(t\) is known at t - 1",
        ),
        (
            "c > 0",
            {"given": "E_k(g(k)) = grad(f, x(k))", "recurrence": "x(t + 1) = x(t) - g(t + 1)"},
            r"assume that x\(k\) is known at k",
        ),
        ("E(f(y + u)) <= 1", {"given": "y = x(0) - u"}, "y is not random.*constant"),
        (r"\mathbb{E}_{t-1}[Z_t] \le 1", {}, "Raise its subscript"),
        (r"\mathbb{E}[X \mid \mathcal F_t] \le 1", {}, "do not fix whether"),
        (r"\mathbb{E}[X \mid Y] \le 1", {}, "given only a filtration"),
        (r"\Pr(X > 0 \mid Y > 0) \le 1", {}, "after a bar"),
        (
            r"\mathbb{E}[X \mid x_k] \le 1",
            {"recurrence": "x(t + 1) = g(t + 1)"},
            "not clear what is known",
        ),
        (r"\mathbb{E}_{Y}[XY] \le 1", {}, "subscript is a step"),
        (r"\mathbb{E}_{i}[h_i(u)] \le 1", {}, "subscript is a step"),
        (r"\mathbb{E}_t[Z_{t+1}] \le Z_t", {}, "Raise its subscript"),
        (r"\mathbf{1}^\top u \le 1", {}, "a vector of ones"),
        (r"\mathbb{E}_{B}[X] \le 1", {}, "subscript is a step"),
        ("E_N(X) <= 1", {}, "subscript is a step"),
        ("known(X, N)", {}, "a step cannot be random"),
        ("E(c) <= 1", {}, "nothing in c is random"),
        ("P(c > 0) <= E(X)", {}, "nothing in .* is random"),
        ("if X >= 0 then E(X) >= 0", {}, "Put it among the hypotheses"),
        ("gaussian(X, Y, 1)", {}, "cannot be random"),
        ("gaussian(u, y, 1)", {}, "a vector and a square matrix"),
        ("gaussian(A, 0, 1)", {}, "a number or a vector"),
        ("Var(u) <= 1", {}, "may be a number or a matrix"),
        ("E(X, Y) <= 1", {}, "takes one argument"),
        ("E(past(t)) <= 1", {}, r"write independent\(X, past\(t\)\)"),
        ("independent(past(1), past(2))", {}, "must be a random variable"),
        ("P(X) <= 1", {}, "a comparison is needed"),
        ("E(inf(h[N])) <= 1", {}, "measurable"),
        ("E(" * 9 + "X" + ")" * 9 + " <= 1", {}, "nested at most 8"),
        ("f(y) <= E(X)", {"variables": {"f": "smooth(X)"}}, "a parameter cannot be random"),
        ("norm(y) <= E(X)", {"variables": {"y": "vector(N)"}}, "a size cannot be random"),
        ("X <= 1", {"variables": {"f": "random convex"}}, "take a family"),
        (r"u \perp v", {}, "orthogonal or independent"),
        (r"\mathbb{E}[X] < \infty", {}, "may or may not say"),
        (r"\Pr(0 \le X, Y \le 1) \le 1", {}, "this comma"),
        (r"\Pr(B) \le 1", {}, "write the event out"),
        ("P(X > 0 | Y > 0) <= 1", {}, 'may mean "or", or "given"'),
        (r"\mathbb P^n(X > 0) \le 1", {}, "may name a measure"),
        (r"\mathbb E_B[X] \le 1", {"variables": {"B": "integer"}}, "subscript is a step"),
        (r"X \le 0 \quad \text{if } Y \ge 0", {}, "pick out some outcomes"),
        ("E(X + Y) = S", {"given": "S = X + Y"}, "S is not random"),
        ("Var(X + W) <= Var(X)", {}, "W may be random"),
        (r"\Pr(X \ge \tilde X) \le 1", {}, "Xtilde may be random"),
        (r"\mathbb E\langle g_k, z_{k+1}\rangle = 0", {}, "z may be random"),
        (r"\mathbb E(X - a)(Y - b) \le 1", {}, "how far this mean reaches"),
        (r"\mathbb E[X - a][Y - b] \le 1", {}, "how far this mean reaches"),
        (r"\mathbb E X \log X \ge 0", {}, "how far this mean reaches"),
        (r"\mathbb E\|g_k\|/\|x_k\| \le 1", {"recurrence": SGD}, "how far this mean reaches"),
        (r"\|X\|_2 \ge \mathbb E X", {}, "over the outcomes"),
        (r"\mathbb E_i[Z_i] \le 1", {}, "subscript is a step"),
        (r"X \sim \mathcal N(m, \sigma)", {}, "a variance or its root"),
        (r"X \perp Y \perp N", {}, "in pairs, or jointly"),
        (r"X \overset{st}{\le} Y", {}, "changes what it means"),
        (r"X = Y \quad \text{(in law)}", {}, "may change the claim"),
        (r"X \le Y \tag{w.h.p.}", {}, "may change the claim"),
        ("c > 0", {"given": r"Z_i \overset{iid}{\sim} N(0, 1)"}, "changes what it means"),
        ("c > 0", {"given": r"Z_1 \ge Z_2 \quad \text{(i.i.d.)}"}, "may change the claim"),
        (
            r"\mathbb E[X \mid \mathcal G_k] \le 1",
            {"given": r"\mathbb E[Z_k \mid \mathcal F_k] = 0"},
            "one filtration",
        ),
    ],
)
def test_what_is_refused(formula, keys, message):
    keys = dict(keys)
    with pytest.raises(InputError, match=message):
        claim(formula, *filter(None, [keys.pop("given", None)]), **keys).statement  # noqa: B018


@pytest.mark.parametrize(
    "formula",
    [
        *("E(X) >= 0", "E_t(X) >= 0", "P(X > 0) >= 0", "Var(X) >= 0", "integrable(X)"),
        *(r"\Pr(X > 0) \ge 0", r"X \sim N(0, 1)", r"X \le 1 \text{ a.s.}"),
        r"\mathbb{E}[X \mid \mathcal F_t] \ge 0",
    ],
)
def test_chance_needs_a_declaration(formula):
    with pytest.raises(InputError, match='"X": "random"'):
        Claim(formula).statement  # noqa: B018


@pytest.mark.parametrize(
    "conclusion",
    [
        almost_surely(ge(conditional(Term("function", OUTCOME, t, value="Z"), t))),  # Not adapted.
        ge(mean(mean(Term("mul", X, substitute(Y, {OUTCOME: DRAWN})), DRAWN))),  # E(X)·E(Y)
    ],
)
def test_a_statement_that_would_be_shown_as_another_is_not_read_back(conclusion):
    assert "read back as another" in read_back(Statement("other", (), conclusion)).problem


def test_the_ledger_tells_what_is_random():
    entry = Entry.of(claim("E(X + N + norm(u)) <= c").statement, "proved", "proved", ())
    assert {"X: random function", "N: random_integer", "u: random d x 1 matrix"} < {
        *entry.variables
    }


def test_latex_shows_the_usual_signs():
    conclusion = claim("P_t(X > 0) <= Var(Z(t)) and independent(X, Y)").statement.conclusion
    assert latex(conclusion) == (
        r"\left( \mathbb{P}_{t}\left[ X > 0 \right] \le \mathrm{Var}\left[ Z_{t} \right]"
        r" \;\text{ a.s.} \right) \;\text{ and }\; X \perp\!\!\!\perp Y"
    )


FORMS = {
    "formula": [
        *("{n} <= {n}", "{n} = {n}", "{v} = {v}", "integrable({v})", "known({n}, {t})"),
        *("independent({n}, {v})", "independent({n}, past({t}))", "gaussian({n}, c, 1)"),
        *("({f}) and ({f})", "({f}) or ({f})", "not ({f})", "almost_surely({f})"),
        *("for all k >= 0: {f}", "if c > 0 then ({f})"),
    ],
    "number": [
        *("E({n})", "E_{{{t}}}({n})", "Var({n})", "Var_k({n})", "P({f})", "P_{{{t}}}({f})"),
        *("({n} - {n})", "{n}*{n}", "({n})^2", "dot({v}, {v})", "f({v})", "h[N]({v})"),
        "Sum({n}, (k, 1, {t}))",
    ],
    "vector": ["E({v})", "E_k({v})", "A*{v}", "({n})*{v}", "({v} + {v})", "grad(h[J(k)], {v})"],
}
LEAVES = {
    "formula": ["X > 0", "N = 1"],
    "number": ["X", "Y", "Z(k)", "Z(N)", "N", "f(x(0))"],
    "vector": ["u", "g(k)", "x(k + 1)", "x(0)"],
}


def typed(draw, sort, depth):
    def part(found):
        inner = {"f": "formula", "n": "number", "v": "vector"}.get(found[1])
        return typed(draw, inner, depth - 1) if inner else draw.choice(["k", "k - 1", "10", "n"])

    form = draw.choice(FORMS[sort] if depth else LEAVES[sort])
    return re.sub(r"\{([fnvt])\}", part, form).replace("{{", "{").replace("}}", "}")


def test_random_formulas_are_read_back_and_damaged_ones_get_a_message():
    draw, read, refused = Random(0), 0, 0
    for _ in range(60):
        formula = typed(draw, "formula", 3)
        at = draw.randrange(len(formula))
        damaged = formula[:at] + draw.choice(["_", "_{", "E", "(", ",", "past"]) + formula[at + 1 :]
        for each in formula, damaged:
            try:
                statement = claim(each, recurrence=SGD).statement
            except InputError:
                refused += 1
                continue
            assert read_back(statement).problem == "", each
            assert "\\" not in convert(latex(statement.conclusion)), each
            read += 1
    assert min(read, refused) > 40
