"""Random claims about means, held against every law on a small grid.

The oracle is Python's own arithmetic on fractions, and shares no code with the prover.
"""

from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

from certiform.verify.checking.certificates.spot.witness import check_witness
from certiform.verify.prover.decide import decide
from tests.reading import read_claim

CLAIMS, SECONDS = 14, 0.7
KINDS = {"X": "random", "Y": "random"}
VALUES = tuple(map(Fraction, (-1, 0, 1)))
HALF, THIRD = Fraction(1, 2), Fraction(1, 3)
BOUNDED = "-1 <= X <= 1", "-1 <= Y <= 1"


def mean(law, f):
    return sum(p * f(x, y) for (x, y), p in law.items())


def chance(law, event):
    return mean(law, lambda x, y: int(event(x, y)))


def is_independent(law):
    firsts, seconds = (
        {v: sum(law[xy] for xy in law if xy[k] == v) for v in VALUES} for k in (0, 1)
    )
    return all(law.get((x, y), 0) == firsts[x] * seconds[y] for x, y in product(VALUES, VALUES))


SIDES = {
    "E(X)^2": lambda law: mean(law, lambda x, y: x) ** 2,
    "E(X^2)": lambda law: mean(law, lambda x, y: x * x),
    "E(abs(X))": lambda law: mean(law, lambda x, y: abs(x)),
    "E(X*Y)": lambda law: mean(law, lambda x, y: x * y),
    "E(X)*E(Y)": lambda law: mean(law, lambda x, y: x) * mean(law, lambda x, y: y),
    "E(X^2 + Y^2)/2": lambda law: mean(law, lambda x, y: x * x + y * y) / 2,
    "Var(X)": lambda law: mean(law, lambda x, y: x * x) - mean(law, lambda x, y: x) ** 2,
    "P(X >= 1)": lambda law: chance(law, lambda x, y: x >= 1),
}
GIVEN = {
    "E(X) = 0": lambda law: mean(law, lambda x, y: x) == 0,
    "X >= 0": lambda law: all(x >= 0 for x, _ in law),
    "independent(X, Y)": is_independent,
    "X <= Y": lambda law: all(x <= y for x, y in law),
}


def laws():
    """On two pairs of values; and products of two laws on two values."""
    pairs = list(product(VALUES, VALUES))
    for one, other, p in product(pairs, pairs, (HALF, THIRD)):
        yield dict(Counter({one: p}) + Counter({other: 1 - p}))
        parts = product(zip(one, (p, 1 - p), strict=True), other)
        yield dict(sum((Counter({(x, y): q / 2}) for (x, q), y in parts), Counter()))


def test_a_claim_is_proved_only_if_no_law_breaks_it_and_a_witness_fails_it():
    random, verdicts, grid = Random(1), Counter(), list(laws())
    for _ in range(CLAIMS):
        (left, right), given = random.sample(sorted(SIDES), 2), random.choice(sorted(GIVEN))
        factor = random.choice(["1", "1", "2", "999/1000"])
        claim = f"{left} <= {factor}*{right}"
        statement = read_claim(claim, KINDS, given=[given, *BOUNDED]).statement
        attempt = decide(statement, SECONDS)
        verdicts[attempt.verdict] += 1
        allowed = filter(GIVEN[given], grid)
        holds = all(SIDES[left](law) <= Fraction(factor) * SIDES[right](law) for law in allowed)
        assert attempt.verdict != "vacuous", (claim, given)
        assert holds or attempt.verdict != "proved", (claim, given)
        if attempt.verdict == "refuted":
            assert check_witness(statement, attempt.judgement.point).standing == "confirmed", claim
    assert verdicts["refuted"] and verdicts["proved"], verdicts
