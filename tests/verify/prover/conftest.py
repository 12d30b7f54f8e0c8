import pytest

from certiform.verify.language.claims import read_claim
from certiform.verify.language.names import Names
from certiform.verify.prover.decision import decide

GENEROUS = 60


@pytest.fixture
def settle():
    """Decide a typed claim. The names n, k and m are integers."""

    def run(claim, *given, seconds=GENEROUS, lemmas=(), name="claim", **formulas):
        names = Names(dict.fromkeys("nkm", "integer"), implicit=True)
        read = read_claim(name, claim, names, given=given, **formulas)
        return decide(read.statement, seconds, lemmas=lemmas, steps=read.steps)

    return run
