"""What the kernel makes of a statement about chance at a point of draws."""

from fractions import Fraction

import pytest

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, add, ge, gt, mul, number, power, variable
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Invariant, Normal
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.terms import MalformedError, Term
from tests.reading import read_claim

KINDS = {"X": "random", "Y": "random", "g": "random sequence", "x": "sequence", "n": "integer"}
HALF = Fraction(1, 2)
COIN = Finite((Fraction(-1), Fraction(1)), (HALF, HALF))
LAWS = {"z": COIN, "w": Normal(), "h": Geometric(Fraction(3, 2))}


def at(name, step):
    return Term("function", OUTCOME, number(step) if type(step) is int else step, value=name)


z0, z1, w0, w1, h0 = at("z", 0), at("z", 1), at("w", 0), at("w", 1), at("h", 0)
NOW, NEXT = at("z", INDEX), at("z", add(INDEX, ONE))


def verdict(formula, step=(), **given):
    """Whether the kernel confirms it as a hypothesis (True), as a failure (False), or neither."""
    point = {name: Drawn(x) if isinstance(x, Term | Listed) else x for name, x in given.items()}
    used = {name for name, law in LAWS.items() if f"function({name}," in repr(given)}
    point |= {name: LAWS[name] for name in used} | {"x(0)": 1}
    found = []
    for truth, claim, hypotheses in (True, "0 > 1", [formula]), (False, formula, []):
        statement = read_claim(claim, KINDS, given=hypotheses, recurrence=step).statement
        try:
            rules.refute(statement, point)
            found.append(truth)
        except rules.RefusedError:
            pass
    assert len(found) <= 1
    return found[0] if found else None


@pytest.mark.parametrize(
    ("formula", "X", "expected"),
    [
        ("E(X^2) = 1", z0, True),
        ("X >= 0", z0, False),
        ("E(1/(X + 1)) >= 0", z0, False),
        ("E(X*E_1(X)) = 1", z0, True),
        ("E_0(X) = 0", z0, True),
        ("E(E_1(X)^2) = 1", add(z0, z1), True),
        ("known(X, 1)", z0, True),
        ("known(X, 0)", z0, False),
        ("known(X, 0)", power(z0, 2), True),
        ("independent(X, past(1))", mul(z0, z1), True),
        ("independent(X, past(1))", add(z0, z1), False),
        ("independent(X, X)", z0, False),
        ("gaussian(X, 0, 1)", z0, False),
        ("gaussian(X, 1, 0)", ONE, True),
        ("gaussian(X, 0, 2)", add(w0, w1), True),
        ("gaussian(X, 0, 1)", mul(z0, w0), True),
        ("gaussian(X, 0, 2)", add(z0, w0), False),
        ("gaussian(X, 0, 1)", mul(w0, w1), None),
        ("E(X^6) = 15 and E(X^5) = 0", w0, True),
        ("E(X^2) = 3", mul(w0, w0), True),
        ("1.648 < E(exp(X)) < 1.649", w0, True),
        ("E(abs(X)) = 1", w0, None),
        ("X != 0", w0, None),
        ("E(X) = 3", h0, True),
        ("integrable(X^2)", h0, False),
        ("integrable(X^2 - X*X + X)", h0, True),
        ("E(X) = 0", mul(z0, power(h0, 2)), False),
        ("X >= 3/2", h0, True),
        ("X >= 2", h0, None),
    ],
)
def test_one_variable(formula, X, expected):
    assert verdict(formula, X=X) is expected


def test_gaussian_marginals_are_not_jointly_gaussian():
    both = {"X": w0, "Y": mul(z0, w0)}
    assert verdict("gaussian(X, 0, 1) and gaussian(Y, 0, 1) and E(X*Y) = 0", **both) is True
    assert verdict("gaussian(X + Y, 0, 2)", **both) is False
    assert verdict("independent(X, Y)", **both) is None


@pytest.mark.parametrize(
    ("formula", "g", "expected"),
    [
        ("for all t >= 0: E_t(g(t)) = 0 and E_t(g(t)^2) = 1", NOW, True),
        ("for all t >= 0: E(g(t)^2) = 1", Listed(0, [NOW] * 3, ZERO), False),
        ("for all t >= 9: E(g(t)^2) = 1", Listed(0, [NOW] * 3, ZERO), None),
        ("for all t = 0..2: E(g(t)^2) = 1", Listed(0, [NOW] * 3, ZERO), True),
        ("for all t >= 0: E(g(t)*g(t + 1)) = 0", NOW, True),
        ("for all t >= 0: E(g(t)*g(t + 1)) = 1", add(NOW, NEXT), True),
        ("for all s >= 5: for all t >= 5: E(g(s)*g(t)) = 0", NOW, None),
        ("for all t >= 0: E(Sum(g(s), (s, 0, t))^2) = 1", NOW, None),
        ("E_0(g(0)) = 0", NEXT, None),
    ],
)
def test_a_sequence_is_held_to_every_index(formula, g, expected):
    assert verdict(formula, g=g) is expected


WALK, AHEAD = ["x(t + 1) = x(t) + g(t)"], ["x(t + 1) = x(t) + g(t + 1)"]


@pytest.mark.parametrize(
    ("formula", "step", "expected"),
    [
        ("E(x(3)^2) = 4", WALK, True),
        ("for all t >= 9: known(x(t), t)", WALK, True),
        ("for all t >= 9: known(x(t), t)", AHEAD, None),
        ("for all t >= 9: known(x(t), t + 1)", AHEAD, True),
        ("for all t >= 9: known(x(t), t + 1)", ["x(t + 1) = g(t + 2)"], None),
        ("for all t >= 0: x(t) >= -8", WALK, None),
        ("E(g(0)) = 0 and x(1) = x(1)", ["x(t + 1) = 1/(x(t) + g(t))"], None),
    ],
)
def test_a_recurrence_far_out(formula, step, expected):
    assert verdict(formula, step, g=NOW) is expected


def test_noise_cannot_define_a_recurrence_by_itself():
    later = add(at("x", add(INDEX, ONE)), NOW)
    assert verdict("x(0) = 1", WALK, g=Listed(0, [NOW] * 3, later)) is None


def test_a_derivative_that_is_not_smooth_by_its_form_refutes_nothing():
    claim = "if s = 0 then d/ds[sqrt(s^4)] <= P(X >= 0)"
    statement = read_claim(claim, KINDS | {"s": "real"}).statement
    with pytest.raises(rules.RefusedError):
        rules.refute(statement, {"s": 0, "w": Normal(), "X": Drawn(w0)})


def test_an_invariant_is_used_only_if_it_is_kept():
    statement = read_claim("0 > 1", KINDS, given=["for all t >= 9: x(t) >= -8"], recurrence=WALK)
    point = {"g": Drawn(NOW), "z": COIN, "x(0)": 1, "x": Invariant(ge(variable("x"), number(-8)))}
    with pytest.raises(rules.RefusedError):
        rules.refute(statement.statement, point)
    assert verdict("x(0) = 1", WALK, g=NOW, x=Invariant(gt(variable("x"), ONE))) is None


@pytest.mark.parametrize("weights", [(1, 0), (HALF, 1), (2, -1), (1,)])
def test_weights_are_positive_and_add_up_to_one(weights):
    with pytest.raises(MalformedError):
        Finite((Fraction(0), Fraction(1)), tuple(map(Fraction, weights)))


def test_too_many_outcomes_are_refused():
    assert verdict("E(Sum(g(i), (i, 1, n))^2) = n", g=NOW, n=6) is True
    assert verdict("E(Sum(g(i), (i, 1, n))^2) = n", g=NOW, n=40) is None
    assert verdict("E(Sum(g(i), (i, 1, n))^2) = n", g=NOW, n=10**9) is None
