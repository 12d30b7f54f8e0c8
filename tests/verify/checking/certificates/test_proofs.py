import copy
import inspect
import json
import random
from fractions import Fraction

import pytest

from certiform.verify.checking.certificates.document import checksum
from certiform.verify.checking.certificates.proofs import RULES, replay, written
from certiform.verify.checking.certificates.tables import Reader, Writer
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import all_of, number, variable
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.kernel.terms import MalformedError, Term


def replayed(proofs):
    lemmas = {}
    for proof in proofs:
        lemmas[checksum(proof)] = judgement = replay(proof, lemmas, 10)
    return judgement


def as_saved(judgement):
    return json.loads(json.dumps(list(written(judgement).values())))


def test_every_rule_that_makes_a_fact_can_be_replayed(judgements):
    functions = inspect.getmembers(rules, inspect.isfunction)
    makers = {name for name, f in functions if f.__annotations__.get("return") is rules.Fact}
    assert makers == RULES.keys()
    assert {step[0] for step in as_saved(judgements[0])[-1]["steps"]} == makers


def test_a_replay_makes_the_same_judgement(judgements):
    for judgement in judgements:
        again = replayed(as_saved(judgement))
        assert again is not judgement
        assert (again.verdict, again.statement) == (judgement.verdict, judgement.statement)
        assert written(again) == written(judgement)


def test_values_survive_the_table():
    n = variable("n", "integer")
    matrix = Term("matrix", n, n, n, value="")
    values = [
        Fraction(-(10**5000), 7),
        Term("exp", number(1)),
        Term("trace", matrix),
        ((Fraction(1), Term("function", n, value="g")),),
    ]
    table = Writer()
    rows = json.loads(json.dumps([*map(table.value, values)]))
    assert [*map(Reader(table.rows).value, rows)] == values


@pytest.mark.parametrize(
    "rows",
    [
        [["exp", 0]],
        [["number", "1"], ["exp", -1]],
        [["number", "1/0"]],
        [["number", "1e999999999"]],
        [["number", "1"], ["not", 0]],
        [["variable", "x", "complex"]],
        [["number", "1"], *(["exp", row] for row in range(1000))],
        [["number", "1"], *(["add", row, row] for row in range(100))],
    ],
)
def test_a_bad_table_is_refused(rows):
    with pytest.raises(MalformedError):
        Reader(rows)


def test_a_step_can_call_nothing_but_a_rule(judgements):
    (proof,) = as_saved(judgements[2])
    proof["steps"][0][0] = "Fact"
    with pytest.raises(rules.RefusedError, match="no such rule"):
        replayed([proof])


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], list | dict):
            yield from places(node[key])


def test_a_damaged_proof_is_refused_or_still_proves_a_truth(judgements):
    chance, refused = random.Random(0), 0
    lemma, original = as_saved(judgements[0])
    lemmas = {checksum(lemma): replayed([lemma])}
    junk = [None, -1, 0, 1, 5, 10**6, 0.5, True, "0", "2", "-3", "lt", "ge", "assume", [], {}]
    for _ in range(120):
        proof = copy.deepcopy(original)
        node, key = chance.choice(list(places(proof)))
        node[key] = chance.choice(junk)
        try:
            statement = replay(proof, lemmas, 10).statement
        except rules.RefusedError:
            refused += 1
            continue
        for y in range(-12, 13):
            point = {name: Fraction(y, 4) for name, _ in statement.symbols}
            if decide(all_of(*statement.hypotheses), point) is Truth.TRUE:
                assert decide(statement.conclusion, point) is Truth.TRUE
    assert refused > 90
