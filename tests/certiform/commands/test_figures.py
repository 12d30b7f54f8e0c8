from pathlib import Path

import pytest
from matplotlib.figure import Figure

from certiform.figures import output
from certiform.figures.catalogue import CHECKS

GALLERY = Path(__file__).parents[3] / "figures" / "gallery"


def test_each_figure_is_written_as_png_and_pdf(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(output, "CHECKS", CHECKS[:2])
    result = cli("figures", "--out", tmp_path / "new")
    assert result.returncode == 0
    for check in CHECKS[:2]:
        assert (tmp_path / "new" / f"{check.name}.png").read_bytes().startswith(b"\x89PNG")
        assert (tmp_path / "new" / f"{check.name}.pdf").read_bytes().startswith(b"%PDF")
        assert check.title in result.stdout


def test_a_file_in_place_of_the_folder_is_kept(cli, tmp_path):
    (tmp_path / "out").write_text("mine")
    result = cli("figures", "--out", tmp_path / "out" / "below")
    assert (result.returncode, result.stdout) == (2, "") and "not a folder" in result.stderr
    assert (tmp_path / "out").read_text() == "mine"


def test_the_gallery_has_every_figure():
    assert {path.stem for path in GALLERY.glob("*.png")} == {check.name for check in CHECKS}


@pytest.mark.parametrize("kind", ["png", "pdf"])
def test_only_our_own_figures_are_replaced(cli, tmp_path, monkeypatch, kind):
    monkeypatch.setattr(output, "CHECKS", CHECKS[:1])
    assert [cli("figures", "--out", tmp_path).returncode for _ in range(2)] == [0, 0]
    path = tmp_path / f"{CHECKS[0].name}.{kind}"
    Figure(figsize=(3.25, 2)).savefig(path, dpi=200)
    mine = path.read_bytes()
    result = cli("figures", "--out", tmp_path)
    assert result.returncode == 2 and path.name in result.stderr and path.read_bytes() == mine
