import pickle
from types import SimpleNamespace

from certiform.verify.language.hints import Cited, Rewrite, Step, Use, cited, digest, read_hints
from tests.reading import parse_formula

CLAIM = SimpleNamespace(id="earlier")


def read(*reasons):
    return read_hints(reasons, lambda text: parse_formula(text, {}, implicit=True))


def proof(formula="x > 0"):
    shared = Step("shared", formula, (CLAIM,))
    return shared, Step("later", "x > -1", (Rewrite(shared), Use(CLAIM, {}))), "x > -2"


def test_shared_steps_stay_shared_in_a_worker():
    first, later, bare = pickle.loads(pickle.dumps(read(*proof())))
    assert later.by[0].source is first
    assert first.by == (Cited("earlier"),)
    assert (bare.text, bare.formula.op) == ("", "gt")


def test_each_cited_claim_is_listed_once():
    assert cited(proof()) == (CLAIM,)


def test_the_digest_follows_the_content():
    assert digest(read(*proof())) == digest(read(*proof())) == digest(read(*read(*proof())))
    assert digest(read(*proof())) != digest(read(*proof("x >= 0")))
