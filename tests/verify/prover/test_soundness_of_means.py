"""Random claims about means: whatever is proved must hold on finite probability spaces."""

from collections import Counter
from random import Random

from certiform.verify.prover.decide import decide
from tests.verify.kernel.finite_spaces import space

CLAIMS = 16
SECONDS = 0.3
SPACES = 150
KINDS = {"X": "random", "Y": "random", "t": "integer"}
BODIES = ["X", "Y", "X*Y", "X^2", "abs(X)", "max(X, Y)", "(X - Y)", "c*X", "E_t(X)", "Y*E_t(X)"]
PAIRS = [
    ("E({a} + {b})", "E({a}) + E({b})"),
    ("E({a}*{b})", "E({a})*E({b})"),
    ("E_t({a}*Y)", "Y*E_t({a})"),
    ("E(E_t({a}))", "E({a})"),
    ("E_t({a})", "E({a})"),
    ("E({a})^2", "E(({a})^2)"),
    ("Var({a})", "E(({a} - c)^2)"),
    ("P({a} >= 1)", "E(abs({a}))"),
    ("E({a})", "E(max({a}, {b}))"),
]
MOMENTS = ["integrable(X)", "integrable(X^2)", "integrable(X^4)"]
OTHERS = ["known(Y, t)", "independent(X, Y)", "independent(X, past(t))", "X >= 0", "abs(Y) <= 2"]


def drawn(random):
    bodies = {"a": random.choice(BODIES), "b": random.choice(BODIES)}
    left, right = (side.format(**bodies) for side in random.choice(PAIRS))
    moments = random.choice(MOMENTS), random.choice(MOMENTS).replace("X", "Y")
    return f"{left} {random.choice(['<=', '<=', '='])} {right}", *moments, *random.sample(OTHERS, 2)


def test_every_proof_holds_on_finite_spaces(written):
    random, tally = Random(0), Counter()
    for _ in range(CLAIMS):
        formulas = drawn(random)
        statement = written(*formulas, kinds=KINDS).statement
        result = decide(statement, SECONDS)
        tally[result.verdict] += 1
        if result.verdict == "proved":
            for each in map(space, range(SPACES)):
                if all(map(each.holds, statement.conditions)):
                    assert each.holds(statement.goal), formulas
                    tally["spaces"] += 1
    assert tally["proved"] and tally["refuted"] and tally["spaces"] > SPACES / 10, tally
    assert not tally["vacuous"]
