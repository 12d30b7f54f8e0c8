import pickle
from fractions import Fraction

import pytest
import sympy
from sympy import Eq, Function, Max, Piecewise, Rational, Sum, Symbol, symbols

from certiform import Claim, InputError, prove

x, y = symbols("x y")
n = Symbol("n", integer=True)
s = Function("s")


def held(relation, left, right):
    return relation(left, right, evaluate=False)


def test_a_claim_in_sympy():
    outcome = prove(Claim((1 - x) ** 2 <= 1, given=[x >= 0, x <= 2], id="step", title="A step"))
    assert outcome
    assert repr(outcome) == "proved    step  A step"
    assert "Hypotheses\n  x >= 0\n  x <= 2" in outcome.explain()


def test_a_refutation_is_false_and_has_its_witness():
    outcome = prove("(x^2 - 1)/(x - 1) == x + 1")
    assert not outcome
    assert (outcome.verdict, outcome.witness) == ("refuted", {"x": 1})
    assert "undefined" in repr(outcome)
    assert pickle.loads(pickle.dumps(outcome)).witness == {"x": 1}


def test_strings_and_sympy_mix():
    assert prove("n^2 >= n", variables={"n": "integer"})
    assert prove("n^2 >= n", given=n >= -5)
    assert prove("n^2 >= n").verdict == "refuted"


def test_more_hypotheses_add_to_a_claims_own():
    assert prove(Claim(x * y > 0, given=x > 0), given=y > 0)


@pytest.mark.parametrize(
    ("assumptions", "true", "false"),
    [
        ({"positive": True}, "z > 0", "z >= 1"),
        ({"nonnegative": True}, "z >= 0", "z > 0"),
        ({"negative": True}, "z < 0", "z <= -1"),
        ({"positive": False}, "z <= 0", "z < 0"),
        ({"nonzero": True}, "z^2 > 0", "z > 0"),
        ({"integer": True, "positive": True}, "z >= 1", "z >= 2"),
        ({"odd": True}, "z != 0", "z > 0"),
        ({"even": True}, "z != 1", "z != 2"),
        ({"integer": False}, "z != 1", "z > 1"),
    ],
)
def test_assumptions_are_hypotheses(assumptions, true, false):
    z = Symbol("z", **assumptions)
    mention = held(sympy.Le, z, z)
    assert prove(true, given=mention)
    assert prove(false, given=mention).verdict == "refuted"


def test_floats_are_the_decimals_that_were_typed():
    assert prove(Eq(0.1 * x, x / 10, evaluate=False))
    assert prove(x > 1e-6, given=x >= Rational(1, 10**6)).witness == {"x": Fraction(1, 10**6)}


def test_sums_and_pieces():
    i = Symbol("i")
    assert prove(Eq(Piecewise((x, x > 0), (0, True)), Max(x, 0)))
    assert prove(Sum(i, (i, 1, n)) <= 2, given=Eq(n, 2)).witness == {"n": 2}


def test_a_recurrence_in_sympy():
    recurrence = [Eq(s(0), 0), Eq(s(n + 1), s(n) + 2)]
    assert prove(s(n) >= n, n >= 0, recurrence=recurrence, closed_form=Eq(s(n), 2 * n))
    assert prove("s(n) < 2", "n >= 0", recurrence=recurrence).verdict == "refuted"


def test_a_wrong_closed_form_refutes_a_true_claim():
    recurrence = ["s(0) = 0", "s(n + 1) = s(n) + 2"]
    claim = Claim("s(n) >= 0", "n >= 0", recurrence=recurrence)
    assert prove(claim, closed_form="s(n) = 2*n")
    assert prove(claim, closed_form="s(n) = 2*n^2").witness["n"] > 1


def test_a_false_claim_cannot_be_used():
    false = Claim("x^2 > 0", id="false")
    assert prove("x^2 > 0", uses=[false, prove(false)]).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (Claim(x == y), r"Eq\(a, b\)"),
        (Claim(x > 0, given=x != 0), r"Ne\(a, b\)"),
        (Claim(Eq(x / x, 1)), "already reduced"),
        (Claim(x + 1), "comparison"),
        (Claim(None), "not a formula"),
        (Claim(x > 1 / 3), r"Rational\(1, 3\)"),
        (Claim(sympy.erf(x) <= 1), "erf is not supported"),
        (Claim(x <= sympy.EulerGamma), "EulerGamma is not supported"),
        (Claim(x > 0, given=Symbol("x", positive=True) > 1), "Two different symbols"),
        (Claim(Symbol("p", prime=True) > 5), "prime=True"),
        (Claim(Symbol("z", complex=True) ** 2 >= 0), "may not be a real number"),
        (Claim(n > 0, variables={"n": "real"}), "declared real"),
        (Claim(Sum(1 / n, (n, 1, x)) > 0), "integer=True"),
        (Claim("2x > 0"), "column 2"),
        (Claim("x > 0", uses=["square"]), "uses takes claims"),
    ],
)
def test_a_mistake_is_named(claim, message):
    with pytest.raises(InputError, match=message):
        prove(claim)


def test_a_users_text_stays_text_in_a_notebook():
    z = Symbol("<img src=x>")
    page = prove(z > 0, id="<script>", title="a & <b>")._repr_html_()
    assert "refuted" in page
    assert "&lt;script&gt;: a &amp; &lt;b&gt;" in page
    assert "<img" not in page
    assert r"\(\displaystyle " in page


def test_an_outcome_is_saved_as_a_certificate(tmp_path, cli):
    prove(x**2 + 1 >= x).save(tmp_path / "proof.json")
    assert "claim x^2 + 1 >= x" in cli("recheck", tmp_path / "proof.json").stdout
