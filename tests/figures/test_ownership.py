"""`unsealed/` was written by commit 417520d, with `report` and `simulate --plot`."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from certiform.figures.ownership import write_files
from certiform.figures.style import COLUMN_WIDTH, canvas, render
from certiform.verify.errors import InputError

UNSEALED = sorted(Path(__file__).with_name("unsealed").iterdir())
GALLERY = Path(__file__).parents[2] / "figures" / "gallery"


@pytest.fixture(scope="module")
def contents():
    with canvas(COLUMN_WIDTH, 1.0) as (figure, _):
        drawn = {kind: render(figure, kind) for kind in ("png", "pdf", "svg")}
    return drawn | {"md": b"# Title\n\nText\n", "html": b"<!DOCTYPE html>\n<p>Text</p>\n"}


@pytest.mark.parametrize("kind", ["png", "pdf", "svg", "md", "html"])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_a_file_is_replaced_until_it_is_edited_anywhere(tmp_path, contents, kind, place):
    path, other = tmp_path / f"a.{kind}", tmp_path / "first.md"
    for _ in range(2):
        write_files({path: contents[kind]})
    ours = path.read_bytes()
    at = int(place * len(ours))
    path.write_bytes(edited := ours[:at] + b"My note\n" + ours[at:])
    with pytest.raises(InputError, match=f"a.{kind} "):
        write_files({other: b"Text", path: contents[kind]})
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (edited, [path])
    write_files({path: contents[kind]}, overwrite=True)
    assert path.read_bytes() == ours


def test_a_sealed_file_is_still_of_its_format(tmp_path, contents):
    write_files({tmp_path / f"a.{kind}": content for kind, content in contents.items()})
    Image.open(tmp_path / "a.png").verify()
    ElementTree.parse(tmp_path / "a.svg")
    pdf = (tmp_path / "a.pdf").read_bytes()
    *_, offset, end = pdf.split()
    assert end == b"%%EOF" and pdf[int(offset) :].startswith(b"xref")


def test_other_line_endings_are_no_edit(tmp_path, contents):
    write_files({(path := tmp_path / "a.md"): contents["md"]})
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    write_files({path: b"New"})
    assert path.read_bytes().startswith(b"New") and [*tmp_path.iterdir()] == [path]


@pytest.mark.parametrize("sample", [*UNSEALED, GALLERY / "two-cycle.png"], ids=lambda x: x.name)
def test_a_file_from_before_the_seals_is_replaced_but_never_lost(tmp_path, contents, sample):
    path, new = Path(shutil.copy(sample, tmp_path)), contents[sample.suffix[1:]]
    write_files({path: sample.read_bytes()})
    assert [*tmp_path.iterdir()] == [path]
    shutil.copy(sample, path)
    write_files({path: new})
    assert Path(f"{path}.bak").read_bytes() == sample.read_bytes() != path.read_bytes()
    shutil.copy(sample, path)
    with pytest.raises(InputError):
        write_files({path: new})


SIMULATE = "simulate --priors 9,1 --noise-var 0 --step-size 2 --steps 1 --optimizers specgd --plot"
EXPERIMENT = "experiment regression --preset smoke --optimizers gd-small --jobs 1 --out ."


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (f"{SIMULATE} paper.PDF", "paper.PDF"),
        (EXPERIMENT, "regression.pdf"),
        (EXPERIMENT, "regression.png"),
    ],
)
def test_a_command_keeps_a_users_file_unless_told(cli, tmp_path, monkeypatch, command, name):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("%PDF-1.5 My paper")
    done = cli(*command.split())
    assert (done.returncode, done.stdout) == (2, "") and name in done.stderr
    assert {x.name: x.read_text() for x in Path().iterdir()} == {name: "%PDF-1.5 My paper"}
    assert [cli(*command.split(), *more).returncode for more in (["--overwrite"], [])] == [0, 0]
