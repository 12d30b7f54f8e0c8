import pytest

from certiform.verify.language.hints import read_hints
from certiform.verify.prover.decide import decide
from tests.reading import read_claim

GENEROUS = 60


@pytest.fixture
def settle():
    """Decide a typed claim. The names n, k and m are integers."""

    def run(claim, *given, seconds=GENEROUS, lemmas=(), name="claim", **formulas):
        read = read_claim(
            claim, dict.fromkeys("nkm", "integer"), name=name, given=given, **formulas
        )
        cited = {each.statement.id: each for each in lemmas}
        return decide(read.statement, seconds, lemmas=cited, hints=read_hints(read.steps, None))

    return run


@pytest.fixture
def written():
    """Read a typed claim. The names a, b, p and w are sequences, and n and k are integers."""

    def read(claim, *given, kinds=(), **formulas):
        usual = dict.fromkeys("abpw", "sequence") | dict.fromkeys("nk", "integer")
        return read_claim(claim, usual | dict(kinds), given=given, **formulas)

    return read
