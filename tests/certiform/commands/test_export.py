from certiform.figures.report.dependencies import rows
from certiform.theory.catalogue import CLAIMS
from certiform.verify.checking.catalogue import find
from certiform.verify.checking.checker import claims_in
from certiform.verify.kernel.building import ONE, all_of, conjuncts, ge
from certiform.verify.kernel.evaluation import Truth, decide
from certiform.verify.language.files.claims_file import read


def test_every_exported_statement_is_read_as_the_terms_that_were_judged(cli, tmp_path):
    path = tmp_path / "all.claims.toml"
    path.write_text(cli("export", *(claim.id for claim in CLAIMS)).stdout, encoding="utf-8")
    for original, copy in zip(CLAIMS, read(path), strict=True):
        judged, found = original.statement, copy.statement
        assert (found.id, copy.expect) == (judged.id, original.expect)
        assert (found.conclusion, found.recurrences) == (judged.conclusion, judged.recurrences)
        given = tuple(part for each in judged.hypotheses for part in conjuncts(each))
        assert found.hypotheses[: len(given)] == given
        heads = *judged.heads.values(), *(each.head for each in judged.recurrences)
        assert {*found.hypotheses[len(given) :]} <= {ge(x, ONE) for h in heads for x in h.shape}


def test_an_unknown_id_prints_nothing(cli):
    done = cli("export", "specgd.lemma1", "specgd.lemma")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean specgd.lemma1" in done.stderr


def what_if(cli, tmp_path, old, new, more=""):
    exported = cli("export", "specgd.thm3.minority").stdout
    assert old in exported
    path = tmp_path / "what-if.claims.toml"
    path.write_text(exported.replace(old, new) + more, encoding="utf-8")
    (claim,) = claims_in(path)
    return claim


def test_theorem_3_with_one_more_hypothesis_follows_from_the_original(cli, tmp_path, certify):
    uses = 'uses = ["specgd.thm3.minority"]'
    result = certify(what_if(cli, tmp_path, '"eta > 0",', '"eta > 0", "v <= 1/2",', uses))
    assert (result.verdict, result.uses) == ("proved", ("specgd.thm3.minority",))
    assert rows([result]) == [result]  # The report's map does not take it for its own lemma.


def test_theorem_3_fails_without_a_hypothesis(cli, tmp_path, certify):
    result = certify(what_if(cli, tmp_path, '"7*p(m) <= v",', ""))
    assert result.verdict == "refuted"
    original = find("specgd.thm3.minority").statement
    assert decide(all_of(*original.hypotheses), result.witness) is Truth.FALSE
