import pytest

from certiform.figures.report import drawings
from certiform.figures.style import COLUMN_WIDTH, canvas


@pytest.fixture
def draws(tmp_path, monkeypatch):
    """Whether a picture had to be drawn. It is the same either way."""
    monkeypatch.setenv("CERTIFORM_CACHE", str(tmp_path))
    pictures = set()

    def ask(cached=True):
        drawn = []

        def draw():
            with canvas(COLUMN_WIDTH, 1.0) as (figure, _):
                drawn.append(figure)
            return figure

        pictures.add((found := drawings.picture("empty", draw, "", "", cached)).png)
        assert (len(pictures), found.inches) == (1, COLUMN_WIDTH)
        return bool(drawn)

    return ask


def test_a_figure_is_drawn_again_only_if_its_entry_is_stale_or_damaged(
    draws, tmp_path, monkeypatch
):
    assert draws(cached=False) and not [*tmp_path.iterdir()]
    assert [draws(), draws(), draws(cached=False)] == [True, False, True]
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(entry.read_bytes()[:-1])
    assert [draws(), draws()] == [True, False]
    monkeypatch.setattr(drawings, "code_version", lambda: b"another")
    assert [draws(), draws()] == [True, False]


def test_a_cache_that_cannot_be_written_is_no_error(draws, tmp_path):
    (tmp_path / "drawings").write_text("A file is in the way.")
    assert draws() and draws()
