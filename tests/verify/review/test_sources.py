import gzip
import io
import stat
import tarfile
import zipfile

import pytest

from certiform.verify.errors import InputError
from certiform.verify.review import sources
from certiform.verify.review.sources import located

PAPER = "\\documentclass{article}\n\\begin{document}\n\\input{parts/a}\n\\end{document}\n"
FILES = {"paper/main.tex": PAPER, "paper/parts/a.tex": "%!TEX root = ../main.tex\n$x$\n"}


def folder(path, files, links=None):
    for name, text in files.items():
        (path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (path / "src" / name).write_text(text)
    return path / "src"


def zipped(path, files, links=None):
    with zipfile.ZipFile(path / "src.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        for name, target in (links or {}).items():
            link = zipfile.ZipInfo(name)
            link.external_attr = (stat.S_IFLNK | 0o777) << 16
            archive.writestr(link, target)
    return path / "src.zip"


def tarred(path, files, links=None):
    """Named as arXiv names a download."""
    with tarfile.open(path / "2401.00001v2", "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, target in (links or {}).items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return path / "2401.00001v2"


def refusal(path, main=None):
    with pytest.raises(InputError) as caught, located(path, main):
        pass
    return str(caught.value)


@pytest.mark.parametrize("pack", [folder, zipped, tarred])
def test_the_main_file_is_found_among_figures_drafts_and_litter(tmp_path, pack):
    others = {
        "paper/fig.tex": PAPER.replace("article", "standalone"),
        "paper/old.tex": "% \\begin{document}\n",
        "__MACOSX/paper/._main.tex": "\0\5",
    }
    with located(pack(tmp_path, FILES | others)) as found:
        assert found.main.name == "main.tex" and (found.main.parent / "parts/a.tex").is_file()
    assert found.main.exists() == (pack is folder)


@pytest.mark.parametrize("pack", [folder, zipped, tarred])
def test_several_main_files_are_named_and_one_can_be_chosen(tmp_path, pack):
    path = pack(tmp_path, FILES | {"reply.tex": PAPER})
    assert "paper/main.tex, reply.tex. Choose one with --main" in refusal(path)
    assert "no file other.tex" in refusal(path, "other.tex")
    with located(path, "main.tex") as found:
        assert found.main.read_text() == PAPER


def test_a_part_leads_to_its_root(tmp_path):
    top = folder(tmp_path, FILES) / "paper"
    with located(top / "parts/a.tex") as found:
        assert found.main == top / "main.tex"
    (top / "main.tex").unlink()
    assert "TEX root" in refusal(top / "parts/a.tex")


def test_a_paper_of_one_file_may_be_only_gzipped(tmp_path):
    (path := tmp_path / "2401.00001.gz").write_bytes(gzip.compress(PAPER.encode()))
    with located(path) as found:
        assert found.main.read_text() == PAPER


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../up.tex", "a/../../up.tex", "..\\up.tex", "C:/up.tex", None])
def test_a_path_or_a_link_that_leads_outside_is_refused(tmp_path, pack, name):
    name = name or str(tmp_path / "up.tex")
    assert "leads outside" in refusal(pack(tmp_path, FILES | {name: "x"}))
    assert "link leads outside" in refusal(pack(tmp_path, FILES, {"link": name}))
    assert not (tmp_path / "up.tex").exists()


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_link_inside_is_a_copy(tmp_path, pack):
    with located(pack(tmp_path, FILES, {"paper/b.tex": "parts/a.tex"})) as found:
        assert "$x$" in (copy := found.main.parent / "b.tex").read_text() and not copy.is_symlink()


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(("limit", "value"), [("MAX_BYTES", 90), ("MAX_MEMBERS", 1)])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, pack, limit, value):
    monkeypatch.setattr(sources, limit, value)
    assert "more than the limit" in refusal(pack(tmp_path, FILES))


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_download_that_was_cut_off_is_named(tmp_path, pack):
    path = pack(tmp_path, FILES | {"long.tex": str([*range(9000)])})
    path.write_bytes(path.read_bytes()[:2000])
    assert "damaged" in refusal(path)


def test_what_is_no_paper_is_named(tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.5")
    assert "is not a .tex file" in refusal(tmp_path / "paper.pdf")
    assert "No such file" in refusal(tmp_path / "missing.zip")
    assert "no .tex file" in refusal(tmp_path)
    (tmp_path / "empty.tex").write_text("\n")
    assert "is empty" in refusal(tmp_path / "empty.tex")
