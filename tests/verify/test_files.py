import pytest

from certiform.verify.errors import InputError
from certiform.verify.files import read_text, table_encoding

SHORT = ["", "η", "µ²", "x ≤ 1", "≤≥≠", "é", "Ã©", "a\u00a0b", "# coding: latin-1\nη² ≤ µ"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_short_files_of_symbols_are_read_exactly(tmp_path, encoding):
    for text in SHORT:
        (tmp_path / "a").write_bytes(text.encode(encoding))
        assert read_text(tmp_path / "a", 1000) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_table_may_be_in_a_windows_encoding(tmp_path, encoding):
    text = "classe;fréquence\nété;1\u00a0000\nGröße;50\n"
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a", 1000, table_encoding) == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("x² > µ", "cp1252"), ("η > 0", "cp1253"), ("x ≤ 1", "cp437")]
)
def test_a_code_page_is_not_guessed_for_a_formula(tmp_path, text, encoding):
    (tmp_path / "a").write_bytes("β\n".encode() + text.encode(encoding))
    with pytest.raises(InputError, match=r"not text in UTF-8.* Line 2 is in another encoding"):
        read_text(tmp_path / "a", 1000)


def test_a_file_past_the_limit_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"1" * 1_000_001)
    with pytest.raises(InputError, match="limit of 1 MB"):
        read_text(tmp_path / "a", 10**6)
