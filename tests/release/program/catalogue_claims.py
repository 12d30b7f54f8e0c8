"""docs/adding-a-claim.md: its example, and a proof with each kind of reason."""

from dataclasses import replace

import pytest
from sympy import Rational, Sum, exp

from certiform.theory import catalogue, elementary, textbook
from certiform.theory.claim import (
    Citation,
    Claim,
    Diagonal,
    Recursion,
    Rewrite,
    Rising,
    Step,
    Summed,
    TextbookFact,
    Use,
)
from certiform.theory.elementary import power_step, product
from certiform.theory.notation import (
    Diag,
    always,
    each,
    eq,
    functions,
    given,
    held,
    integers,
    reals,
    within,
)
from certiform.theory.specgd.gradient_descent import gd_entry, lambda_i, sigma_i
from certiform.theory.specgd.model import PAPER, eta, s, t

factor = 1 - eta * lambda_i
_powers = Step(
    "powers of the factor are not negative",
    always(s, held(factor**s) >= 0),
    (power_step(factor, s), product(factor, factor**s)),
    induction=True,
)

NO_OVERSHOOT = Claim(
    id="mine.gd-no-overshoot",
    title="With a short step, GD's entry stays below σ/λ",
    citation=PAPER.beyond("Appendix B.2"),
    given=(sigma_i >= 0, lambda_i > 0, within(0, eta * lambda_i, 1), t >= 0),
    claim=gd_entry(sigma_i, lambda_i, t) <= sigma_i / lambda_i,
    steps=(Use(_powers, {s: t}),),
    point={sigma_i: 1, lambda_i: 1, eta: Rational(1, 2), t: 3},
)

(x, y), (i, n), (f, g) = reals("x y"), integers("i n"), functions("f g")
span, draft = (i, 1, n), Citation(authors="A. Author", title="A draft", place="", original=True)


def claim(name, conclusion, *steps, **keys):
    cited = draft.at("Lemma 1")
    return Claim(conclusion, id=f"mine.{name}", title=name, citation=cited, steps=steps, **keys)


_square = Step(text="a square", formula=given(y >= 1, y**2 >= y), by=(), general=True)
_doubling = Step("it grows", always(s, f(s) >= 1), induction=True, base=(f(0) >= 1,))
_below, _equal = each(span, f(i) <= g(i)), each(span, eq(f(i), g(i)))
_sums = Sum(f(i), span) <= Sum(g(i), span)
_diagonals = eq(Diag(i, n, n, f(i)), Diag(i, n, n, g(i)))
_lists = {"point": {n: 2, f: [1, 2], g: [1, 2]}}
_positive = {"given": (x >= 0,), "point": {x: 1}}
_substituted = {"given": (eq(x, y),), "point": {x: 1, y: 1}}
_tangent = claim("tangent", exp(x) >= 1 + x, Use(textbook.exp_tangent, {textbook.x: x}))

CLAIMS = (
    NO_OVERSHOOT,
    _tangent,
    claim("fact", textbook.exp_tangent.formula, textbook.exp_tangent),
    claim("claim", exp(x) >= x, _tangent, note="A claim is a reason."),
    claim("instance", exp(2 * x) >= 2 * x, Use(_tangent, {x: 2 * x})),
    claim(
        "general", (x + 1) ** 2 >= 1, x + 1 >= 1, Use(source=_square, where={y: x + 1}), **_positive
    ),
    claim("rewrite", eq(exp(x), exp(y)), Rewrite(eq(x, y)), **_substituted),
    claim("rewrite-keyword", eq(exp(x), exp(y)), Rewrite(source=eq(x, y)), **_substituted),
    claim("summed", _sums, Summed(_below), given=(n >= 1, _below), **_lists),
    claim("summed-keyword", _sums, Summed(source=_below), given=(n >= 1, _below), **_lists),
    claim("diagonal", _diagonals, Diagonal(_equal), given=(n >= 1, _equal), **_lists),
    claim(
        "diagonal-keyword",
        eq(Diag(i, n, n + 1, f(i)), Diag(i, n, n + 1, g(i))),
        Diagonal(source=_equal, columns=n + 1),
        given=(n >= 1, _equal),
        **_lists,
    ),
    claim(
        "rising",
        exp(x) >= 1,
        Rising(exp(y), y, held(0), x, (elementary.exp_positive(y),)),
        **_positive,
    ),
    claim(
        "rising-keyword", x**3 >= 0, Rising(f=y**3, x=y, low=held(0), high=x, by=()), **_positive
    ),
    claim(
        "recursion",
        f(t) >= 1,
        Use(_doubling, {s: t}),
        recurrence=(Recursion(f(t), 1, 2 * f(t)), Recursion(head=g(t), first=0, step=g(t))),
        given=(t >= 0,),
        point={t: 2},
    ),
    replace(
        _tangent,
        id="mine.tangent.printed",
        claim=exp(x) > 1 + x,
        steps=(),
        point={x: 0},
        expect="refuted",
        repair="mine.tangent",
    ),
)
catalogue.CLAIMS += CLAIMS  # As if listed in theory/catalogue.py: no command has run yet.


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.id)
def test_a_new_claim_gets_its_verdict(certiform, claim):
    assert claim.expect in certiform("explain", claim.id).split()


def test_citations_and_facts():
    assert PAPER.at("Theorem 3").original and not PAPER.beyond("Theorem 3").original
    assert isinstance(textbook.exp_tangent, TextbookFact)
    assert TextbookFact("name", "text", x > 0) == TextbookFact(
        name="name", text="text", formula=x > 0
    )


def test_the_lemmas_on_exp_log_and_sums_are_reasons():
    lemmas = {
        "exp_positive exp_tangent exp_of_log decay": {"at": x},
        "exp_of_sum exp_order log_of_product log_order product": {"first": x, "second": y},
        "power_step": {"base": x, "exponent": n},
        "last_term first_term": {"term": f(i), "span": span},
        "term_below_sum": {"term": f(i), "span": span, "at": t},
        "two_level_sum": {"first": x, "rest": y, "count": t, "size": n},
    }
    for names, arguments in lemmas.items():
        for name in names.split():
            assert isinstance(getattr(elementary, name)(**arguments), Use), name
