"""Random claims about sums, products and extremes of sequences, held against plain fractions.

Each formula is made twice from one random choice: as text, and as a function of two lists.
"""

import math
from collections import Counter
from fractions import Fraction
from itertools import product
from random import Random

from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.decide import decide

CLAIMS = 12
SECONDS = 0.8
VALUES = tuple(map(Fraction, ("-2", "0", "1/2", "1", "3")))

FOLDS = {"Sum": sum, "Product": math.prod, "min": min, "max": max}
TERMS = {
    "a(i)": lambda a, b: a,
    "a(i)^2": lambda a, b: a**2,
    "abs(a(i))": lambda a, b: abs(a),
    "a(i)*b(i)": lambda a, b: a * b,
    "a(i) + b(i)": lambda a, b: a + b,
}
GIVEN = {
    "0 <= a(i) <= 1 and 0 <= b(i) <= 1": lambda a, b: 0 <= a <= 1 and 0 <= b <= 1,
    "1 <= a(i) <= b(i)": lambda a, b: 1 <= a <= b,
    "b(i) >= 0": lambda a, b: b >= 0,
}


def side(fold, term):
    def value(pairs):
        return FOLDS[fold](TERMS[term](*pair) for pair in pairs)

    return f"{fold}({term}, (i, 1, n))", value


def members(point):
    def value(name, at):
        found = Evaluator(point).value(Term("function", Term("number", value=at), value=name))
        return Fraction(int(found.p), int(found.q))

    places = map(Fraction, range(1, int(point["n"]) + 1))
    return [(value("a", at), value("b", at)) for at in places]


def test_every_proof_survives_evaluation_and_every_witness_fails_the_lists(written):
    random, verdicts = Random(1), Counter()
    for _ in range(CLAIMS):
        fold, given = random.choice([*FOLDS]), random.choice([*GIVEN])
        folds = fold, random.choice([fold, *FOLDS])
        (left, below), (right, above) = map(side, folds, random.sample([*TERMS], 2))
        claim = written(f"{left} <= {right}", "n >= 1", f"for all i = 1..n: {given}")
        result = decide(claim.statement, SECONDS)
        verdicts[result.verdict] += 1
        if result.verdict == "proved":
            allowed = [pair for pair in product(VALUES, VALUES) if GIVEN[given](*pair)]
            lists = [pairs for n in (1, 2, 3) for pairs in product(allowed, repeat=n)]
            assert all(below(pairs) <= above(pairs) for pairs in lists), (left, right, given)
        elif result.verdict == "refuted":
            pairs = members(result.judgement.point)
            assert all(GIVEN[given](*pair) for pair in pairs), (given, pairs)
            assert below(pairs) > above(pairs), (left, right, pairs)
    assert verdicts["proved"] and verdicts["refuted"] and not verdicts["vacuous"], verdicts
