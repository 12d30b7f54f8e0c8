import json

import pytest

from certiform.verify.mutation import mutants


def test_json_lists_each_mutant(cli):
    result = cli("mutate", "direction.toy.gd", "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["format"]) == (0, 1)
    assert {(each["claim"], each["outcome"]) for each in found["mutants"]} == {
        ("direction.toy.gd", "caught")
    }
    assert len({each["change"] for each in found["mutants"]}) == len(found["mutants"]) > 5
    assert "Running" in result.stderr


def test_a_survivor_is_named_and_fails_the_run(cli, monkeypatch):
    monkeypatch.setattr(mutants, "contradicts", lambda *_: False)
    result = cli("mutate", "direction.toy.gd", "--sample", 5, "--seed", 3)
    assert result.returncode == 1
    assert "SURVIVED\n  direction.toy.gd" in result.stdout
    assert result.stdout.splitlines()[-1].startswith("5 mutants")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["specgd.thm4"], "No claim's id starts with"),
        (["direction.random.thm"], "Only proved claims"),
        (["--sample", "0"], "at least one"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, words):
    result = cli("mutate", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert words in result.stderr
