from fractions import Fraction
from pathlib import Path

import pytest

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import number
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.terms import Term
from certiform.verify.language.files.claims_file import MAX_BYTES, MAX_CLAIMS, read
from certiform.verify.language.printing.text import recurrence_text, text

SAMPLE = Path(__file__).parent / "samples" / "format1.toml"
ONE = '[[claim]]\nid = "a"\nclaim = "x >= 0"\n'
SEQUENCE = '[[claim]]\nid = "a"\nclaim = "s(n) >= 0"\nrecurrence = '


@pytest.fixture
def claims(tmp_path):
    def read_back(content):
        path = tmp_path / "draft.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path)

    return read_back


def test_format_1_is_read():
    square, drafted, repaired, counting, _ = read(SAMPLE)
    assert (square.expect, square.statement.symbols) == ("proved", (("x", "real"),))
    assert [*map(text, drafted.statement.hypotheses)] == ["L > 0", "0 < η", "η <= 3/L"]
    assert (drafted.expect, drafted.repair) == ("refuted", "repaired")
    assert (repaired.uses, [*map(text, repaired.reading.steps)]) == ([square], ["η*L <= 2"])
    assert counting.statement.symbols == (("n", "integer"),)
    assert [*map(text, counting.reading.steps)] == ["if n >= 0 then s(n) = 2*n"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_how_the_file_was_saved_does_not_matter(claims, encoding, ending):
    saved = claims(SAMPLE.read_text("utf-8").replace("\n", ending).encode(encoding))
    assert [(x.reading, x.title) for x in saved] == [(x.reading, x.title) for x in read(SAMPLE)]


@pytest.mark.parametrize(
    ("step", "shown"),
    [
        ("s(n + 2) = s(n + 1) + n*s(n)", "s(n + 1) = s(n) + (n - 1)*s(n - 1)"),
        ("s(n + 1) = s(n) + (n - 1)*s(n - 1)", "s(n + 1) = s(n) + (n - 1)*s(n - 1)"),
        ("s[n] = s[n - 1] + (n - 2)*s[n - 2]", "s(n + 1) = s(n) + (n - 1)*s(n - 1)"),
    ],
)
def test_a_step_means_the_same_at_any_offset(claims, step, shown):
    (claim,) = claims(f'{SEQUENCE}["s(2) = 1/2", "{step}", "s(1) = 1"]')
    recurrences = claim.statement.recurrences
    assert recurrence_text(recurrences[0]) == ["s(1) = 1", "s(2) = 1/2", shown]
    values = [1, Fraction(1, 2)]
    for n in range(1, 5):
        values.append(values[-1] + n * values[-2])
    sixth = Evaluator({}, recurrences).value(Term("function", number(6), value="s"))
    assert str(sixth) == str(values[5])


MISTAKES = [
    (ONE + 'givn = ["x > 0"]', r"claim 'a': there is no key 'givn'. Did you mean given\?"),
    (ONE + 'hypotheses = ["x > 0"]', r"Did you mean given\?"),
    (ONE.replace("[claim]", "[claims]"), r"no key 'claims'. Did you mean claim\?"),
    (ONE + ONE, "claim 'a': this id is repeated"),
    (ONE + '[[claim]]\nclaim = "x > 0"', "claim 2: the key id is missing"),
    ('[[claim]]\nid = "a"', "the key claim is missing"),
    (ONE.replace('"a"', "3"), "id must be text"),
    (ONE.replace('"a"', r'"a\nproved b"'), "printable"),
    (ONE.replace("[[claim]]", "[claim]"), r"\[\[claim\]\]"),
    ("", "there is no claim"),
    ("format = 2\nnovelty = 1\n" + ONE, "newer than format 1"),
    (ONE + 'expect = "proven"', r"Did you mean proved\?"),
    (ONE + 'given = ["x > 0", "2x < 1"]', r"draft.toml, claim 'a', given 2, column 2: .* 2\*x"),
    (ONE + "given = [1]", "given must be a list of texts"),
    (ONE + "variables = {}", "x is not declared"),
    (ONE + 'variables = ["x"]', "variables must be a table"),
    (ONE + 'variables = { x = "int" }', r"Did you mean integer\?"),
    (ONE + 'variables = { x = "positive" }', "among the hypotheses"),
    (ONE + 'variables = { "x y" = "real" }', "cannot be the name"),
    (ONE + 'variables = { μ = "real" }', "Greek name in quotes"),
    (ONE + "title = “curly”", "line 4.*straight quotes"),
    (ONE + 'uses = ["a"]', "no earlier claim"),
    (ONE + 'uses = ["b"]\n' + ONE.replace('"a"', '"b"'), "no earlier claim"),
    (ONE + 'repair = "b"', "no other claim"),
    (ONE + 'closed_form = "x = 1"', "a closed form gives a sequence"),
    (SEQUENCE + '["s(n + 1) = s(n)"]', "needs its first values"),
    (SEQUENCE + '["s(0) = 1", "s(0) = 2", "s(n + 1) = s(n)"]', "each once"),
    (SEQUENCE + '["s(0) = 1", "s(2) = 2", "s(n + 1) = s(n)"]', "no gap"),
    (SEQUENCE + '["s(0) = 1", "s(n + 2) = s(n)"]', "needs 2 first values"),
    (SEQUENCE + '["s(0) = 1", "s(n) = s(n) + 1"]', "only values that come before"),
    (SEQUENCE + '["s(0) = 1", "s(n + 1) = 1", "s(n + 1) = 2"]', "exactly one equation"),
    (SEQUENCE + '["s(0) = 1", "s(n + 1) <= s(n)"]', "gives one value"),
    (SEQUENCE + '["s(0) = 1", "s(n + n) = s(n)"]', "n plus a whole number"),
    (SEQUENCE + '["s(0) = 1", "s(n + 1) = s((n + 1)^60)"]', "n plus a whole number"),
    (SEQUENCE + '["s(0) = 1", "s(n + 1) = 1"]\nvariables = { n = "real" }', "n is an index"),
    (SEQUENCE + '["s(0) = 1", "s(n + 1) = 1"]\nvariables = { s = "real" }', "s is a sequence"),
    (ONE.encode() + "# café".encode("latin-1"), "not text in UTF-8"),
    (ONE.encode() + b"\0", "not text in UTF-8"),
    (ONE + "#" * MAX_BYTES, "larger than the limit"),
    (ONE * (MAX_CLAIMS + 1), "more than 2,000 claims"),
    (ONE + "given = " + "[" * 50_000, "nested too deeply"),
    ("a" + ".a" * 100_000 + " = 1", "nested too deeply"),
]


@pytest.mark.parametrize(("content", "message"), MISTAKES, ids=[each[1] for each in MISTAKES])
def test_a_mistake_is_named(claims, content, message):
    with pytest.raises(InputError, match=message):
        claims(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.toml"):
        read(tmp_path / "absent.toml")


@pytest.mark.parametrize(
    "content",
    [
        '[[claim]]\nid = "a"\n#claim = ""\nclaim = "x > 1"\n[[claim]]\nclaim=\'x > 2\'\nid = "b"',
        'claim = [{ id = "a", claim = "x > 1" },\r\n  { id = "b", "claim" = "x > 2" }]',
        '[[claim]]\nid = "a"\ntitle = """\nclaim = "no\\""""\n  claim = "x > 1"  # it\'s\n'
        "[[claim]]\nid = 'b'\ntitle = 'claim = \"no\"'\nclaim = 'x > 2'",
    ],
)
def test_a_claim_knows_where_its_formula_stands(tmp_path, content):
    (path := tmp_path / "claims.toml").write_bytes(content.encode())
    for claim in read(path):
        origin = claim.origin
        assert origin.file == str(path)
        assert content.splitlines()[origin.line - 1][origin.column :].startswith(claim.claim)
