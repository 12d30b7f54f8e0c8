from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from certiform.verify.dynamics.priors import read_priors
from certiform.verify.errors import InputError
from certiform.verify.numerals import read_number

EXPECTED = (F(3, 10), F(13, 20), F(1, 20))


@pytest.fixture
def read(tmp_path):
    def from_file(text, encoding="utf-8"):
        path = tmp_path / "priors.csv"
        path.write_bytes(text.encode(encoding))
        return read_priors(None, path).values

    return from_file


@pytest.mark.parametrize(
    "text",
    [
        "3/10,13/20,1/20",
        "0.3, .65, 5e-2",
        "[6, 13, 1]",
        "6.0,13.0,1.0,",
        "30%,65 %,5%",
        "3 / 10 0.65 1/20",
        "0,3; 0,65; 0,05",
        "3,000;6,500;500",
    ],
)
def test_typed_priors(text):
    assert read_priors(text).values == EXPECTED


@pytest.mark.parametrize("text", ["0.33,0.33,0.33", "33.3,33.3,33.3", ",".join([str(1 / 3)] * 3)])
def test_rounded_shares_are_rescaled_with_a_note(text):
    priors = read_priors(text)
    assert priors.values == (F(1, 3),) * 3
    assert "rescaled" in priors.notes[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.5,0.6", "sum to 1.1"),
        ("0.500,0.495", "sum to 0.995"),
        ("1/2,499/1000", "sum to 0.999"),
        ("50%,30%", "sum to 0.8"),
        ("1.5,-0.5", "number 2: '-0.5' is not positive"),
        ("1,0", "not positive"),
        ("nan,1", "'nan' is not a finite number"),
        ("1,,2", "number 2: '' is not"),
        ("1/0,1", "divides by zero"),
        ("1e999999999,1", "out of range"),
        pytest.param("9" * 5000 + ",1", "longer than", id="long"),
        pytest.param(",".join(f"1/{n}" for n in range(2, 3000)), "denominator", id="denominator"),
        pytest.param("1," * 100_001, "limit is 100,000", id="many"),
        ("1,000,50", "ambiguous"),
        ("0,95,0,05", "ambiguous"),
        ("1,200, 300", "ambiguous"),
        ("1", "two classes"),
        ("", "two classes"),
        ("absent.csv", "Cannot read absent.csv"),
    ],
)
def test_bad_typed_priors(text, message):
    with pytest.raises(InputError, match=message):
        read_priors(text)


@pytest.mark.parametrize(
    "text",
    [
        "0.3\n0.65\n0.05",
        "3/10,13/20,1/20\n",
        "prior\n0,3\n0,65\n0,05\n",
        "0,30\n0,65\n0,05\n",
        "3,000\n6,500\n500\n",
        "3.000E+03,6500,500\n",
        '"1,200","2,600",200\n',
        "3 000\n6 500\n500\n",
        "cat,6\ndog,13\nfox,1\n",
        ",0\ncat,6\ndog,13\nfox,1\n",
        "0,6\n1,13\n2,1\n",
        "class,count\n1,300\n2,650\n3,50\n",
        "label,count\n7,6\n3,13\n12,1\n",
        "count,name\n6,cat\n13,dog\n1,fox\n",
        ",name,n\n0,cat,6\n1,dog,13\n2,fox,1\n",
        'class,count\n"cat; big, wild","3,000"\ndog,"6,500"\nfox,500\n',
        "sep=;\nKlasse;Anzahl\nKatze;3.000\nHund;6.500\nFuchs;500\nSumme;10.000\n",
        "class;share\ncat;30,0 %\ndog;65,0 %\nfox;5,0 %\n",
        "class\tcount\ncat\t3\u00a0000\ndog\t6\u00a0500\nfox\t500\n",
        "class,percent,count\ncat,30.2,6\ndog,64.8,13\nfox,5,1\n",
        "Counts for 2024,\n,\nclass,count\ncat,6\n\ndog,13\nfox,1\nTotal,20\n,\nSource: us,\n",
        "# made by a script\ncat,dog,fox\n6,13,1\n",
        "class,cat,dog,fox,total\ncount,6,13,1,20\n",
        "0,1,2\n6,13,1\n",
        "0,3;0,65;0,05;\n",
        "cat,6\ndog,13\nfox,1\nTotal images,20\n",
        "All images,20\ncat,6\ndog,13\nfox,1\n",
        "count,name\n6,cat\n13,dog\n1,fox\n20,Total\n",
        "chat,0.3\nchien,0.65\nrenard,0.05\nEnsemble,1.0\n",
        "cat,6\n#bird,10\ndog,13\n  # owl,3\nfox,1\n",
        "#,count\n1,600\n2,1300\n3,100\n",
        "label\ncat     6\ndog    13\nfox     1\nName: count, dtype: int64\n",
        "big cat, wild     6\ndog              13\nfox 2             1\ndtype: int64\n",
        "my target\n7    300\n3    650\n5     50\nName: count, dtype: int64\n",
        "a  b\nx  0    0.30\n   1    0.65\ny  0    0.05\nName: proportion, dtype: float64\n",
        "1    300\n2    650\n3     50\n",
        "   6 cat\n  13 dog\n   1 fox\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_endings(read, encoding, newline):
    assert read(newline.join(["6;é", "13;b", "1;c", ""]), encoding) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,200\n2,300\n3,100\n", "ambiguous"),
        ("1.500\n2\n", "line 1: '1.500' is ambiguous"),
        ("class,train,test\na,9,5\nb,1,5\n", "'train' and 'test' could each"),
        ("class,count\na,1,000\nb,50\nc,30\n", "line 2 has more cells"),
        ("a,1,500\nb,50\nc,30\n", "line 2 has no number"),
        ("a,NaN\nb,5\nc,6\n", "line 1: 'NaN'"),
        ("a,95O\nb,5\nc,6\n", "'95O', above line 2"),
        ("class,count\na,\nb,5\nc,6\n", "line 2"),
        ("class,count\na,many\nb,5\nc,6\n", "line 2: 'many'"),
        ("33,333;33,667;33", "ambiguous"),
        ("5,,3", "no number"),
        pytest.param("1," * 2000 + "\n1" * 2000, "past the limit", id="wide"),
        pytest.param("1\n" * 300_000, "past the limit", id="long"),
        ('count\n5\n""\n3\n', "line 3: 'NaN'"),
        ("a,4\nb,\nc,6\n", "line 2 has no number"),
        ("a,4\nb,many\nc,6\n", "line 2: 'many'"),
        ("0,950\n1,-50\n", "line 2: '-50' is not positive"),
        ("a,4\nb,5\nTotal,20\n", "not the sum"),
        ("a,4\nb,5\nTotal images,20\n", "not the sum"),
        ("a,4\nb,5\nSubtotal,9\nc,3\n", "not the sum"),
        ("5\n#N/A\n3\n", "line 2: '#N/A'"),
        ("a    9\n    ..\nz    1\nName: count, Length: 99, dtype: int64\n", "to_csv"),
        ("about 900\n5\n3\n", "'about 900', above line 2"),
        ("label\n1\n2\n1\n", "only labels"),
        ("1,cat\n2,dog\n", "only labels"),
        ("class,count\n", "no numbers"),
        ("", "no numbers"),
        ("PK\3\4\0\0", "not text"),
    ],
)
def test_a_table_is_refused_rather_than_misread(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["a,500\nb,40\nYhteensä,540", "540\n500\n40"])
def test_a_class_that_may_be_a_total_is_kept_with_a_warning(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, "utf-8")
    priors = read_priors(None, tmp_path / "a.csv")
    assert max(priors.values) == F(1, 2)
    assert "sum of the others" in priors.notes[0]


@given(st.text('0123456789,,;.\n\n\t "/%-eab', max_size=25))
def test_any_text_gives_priors_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(text)
    try:
        values = read_priors(str(path)).values
    except InputError as error:
        assert str(path) in str(error)
    else:
        assert sum(values) == 1 and min(values) > 0


def test_a_setting_is_read_exactly():
    assert {read_number(text, "x") for text in ("0.1", "0,1", "1e-1", "1/10", "10%")} == {F(1, 10)}
    with pytest.raises(InputError, match="ambiguous"):
        read_number("1,000", "x")
