import pytest
from hypothesis import given
from hypothesis import strategies as st

from certiform.verify.errors import InputError
from certiform.verify.files import ANY_WESTERN, UNICODE, encoding_of, read_text

SHORT = ["", "η", "µ²", "x ≤ 1", "≤≥≠", "é", "Ã©", "a\u00a0b", "# coding: latin-1\nη² ≤ µ"]


@pytest.mark.parametrize("ranks", [UNICODE, ANY_WESTERN])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_files_of_symbols_are_read_exactly(tmp_path, encoding, ranks):
    for text in SHORT:
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", 1000, ranks) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12))
def test_valid_utf8_is_never_read_otherwise(text):
    assert encoding_of(text.encode(), "a", ANY_WESTERN) == "utf_8"


@pytest.mark.parametrize(
    ("text", "encoding"), [("x² > µ", "cp1252"), ("η > 0", "cp1253"), ("x ≤ 1", "cp437")]
)
def test_a_code_page_is_not_guessed_for_a_formula(text, encoding):
    with pytest.raises(InputError, match="not text in UTF-8"):
        encoding_of(text.encode(encoding), "a")


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"1" * 1_000_001)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(tmp_path / "a", 10**6)
