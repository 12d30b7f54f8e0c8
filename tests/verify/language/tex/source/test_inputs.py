"""A command that may load a file is followed or reported. What cannot matter stops nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from certiform import InputError

PART = {"parts/one.tex": r"@@\[b\]"}


@pytest.mark.parametrize(
    "source",
    [
        r"\input{parts/one}",
        r"\input parts/one.tex ",
        r'\include{"./parts/one"}',
        r"\def\folder{parts}\input{\folder/one}",
        r"\def\input@path{{other/}{parts/}}\input{one}",
        r"\InputIfFileExists{parts/one}{}{\input{absent}}",
        r"\IfFileExists{absent.tex}{\input{absent}}{\input{parts/one}}",
        r"\inputfrom*{parts}{one}",
        r"\subfile{parts/one}",
        r"\let\load\input \load{parts/one}",
        r"\ifpdf \def\load#1{\input{parts/#1}} \else \def\load#1{} \fi \load{one}",
        r"\foreach\name in {one}{\input{parts/\name}}",
    ],
)
def test_a_file_is_followed(marked, source):
    assert marked(source, PART) == ["b"]


def test_an_import_searches_its_own_folder_first(marked):
    names = ["x", "a/x", "a/b/x", "b/x", "y"]
    files = {f"{name}.tex": rf"@@\[{name}\]" for name in names}
    files["a/top.tex"] = r"\input{x} \subimport{b/}{x} \import{b/}{x} \input{y}"
    assert marked(r"\import{a/}{top} \input{x}", files) == ["a/x", "a/b/x", "b/x", "y", "x"]


def test_a_subfile_is_a_group_and_can_be_checked_alone(marked):
    Path(".git").mkdir()
    main = r"\documentclass{book}\input{defs}\begin{document}\subfile{ch/one}@@\[\p\]\end{document}"
    part = r"\documentclass[../main]{subfiles}\begin{document}@@\[\p\]\def\p{2}\end{document}"
    files = {"defs.tex": r"\def\p{1}", "ch/one.tex": part}
    assert marked(main, files) == ["1", "1"]
    assert marked(main, files, start="ch/one.tex") == ["1"]


def test_only_a_repository_lets_a_path_leave_the_folder(marked, tmp_path):
    (tmp_path / "defs.tex").write_text(r"\def\p{1}")
    Path("link.tex").symlink_to(tmp_path / "defs.tex")
    for name in ("../defs", "link", tmp_path / "defs"):
        with pytest.raises(InputError, match="outside the document's folder"):
            marked(rf"\input{{{name}}} @@\[\p\]")
    (tmp_path / ".git").mkdir()
    assert marked(r"\input{../defs} @@\[\p\]") == ["1"]
    with pytest.raises(InputError, match="outside the document's repository"):
        marked(r"\input{../../defs} @@\[\p\]")


def test_the_rest_of_a_file_that_may_have_ended_is_in_doubt(marked):
    guarded = "\\ifdefined\\loaded \\endinput \\fi\n\\def\\p{2} \\def\\q{3}"
    found = marked(r"\def\p{1} \input{defs} @@\[\p\] @@\[\q\]", {"defs.tex": guarded})
    assert r"definition of \p" in found[0]
    assert found[1] == "3"


@pytest.mark.parametrize(
    "source",
    [
        r"\input epsf \input{amssym.def} \input{glyphtounicode}",
        r"\input{loss.pgf} \input{figures/loss} \input{\jobname.bbl} \input{../elsewhere.tikz}",
        r"\begin{table}\input{results}\end{table}",
        r"\ifdefined\draft \input{notes} \fi",
        r"\input{\unknown} \lstinputlisting{draft.tex}",
        r"\input{plot.pgf} \input{data}",
        r"\usepackage{journal} \journaltitle",
    ],
)
def test_what_cannot_affect_a_mark_stops_nothing(marked, source):
    files = {"draft.tex": r"\def\p{3}"}
    if "data" in source:
        lines = "\\pgfpathlineto{\\pgfqpoint{1in}{2in}}%\n" * 100_000
        files["plot.pgf"] = f"\\begin{{pgfpicture}}\n\\def\\p{{2}}{lines}\\end{{pgfpicture}}"
        files["data.tex"] = "1 & 2 \\\\\n" * 300_000
    files["journal.sty"] = b"% Andr\xe9\n" + (
        rb"""\def\journaltitle{\@setsize\journaltitle\loop\ifnum\x<1 \repeat} \journaltitle $ \[ }
        \def\equation{$$\refstepcounter{equation}} \def\[{$$} \def\input#1{} \input{absent}
        \begingroup \iffalse \def\unclosed{"""
    )
    main = rf"\def\p{{1}} {source} @@\[\p\] @@\begin{{equation}}\input{{q}}\end{{equation}}"
    assert marked(main, files | {"q.tex": "q"}) == ["1", "q"]


def test_a_class_may_redefine_the_old_fonts(marked):
    files = {"journal.cls": r"\def\warn#1{\csname #1\endcsname} \renewcommand\bf{\warn{bf}}"}
    assert marked(r"\documentclass{journal} @@\[{\bf x}\]", files) == [r"{\bfx}"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\input{absent}", "main.tex:1: there is no file 'absent'"),
        (r"\input{config/stable.v2}", "there is no file"),
        (r"\input{loop}", "loop.tex:1: the inputs are circular: main.tex -> loop.tex -> main.tex"),
        (r"\input{parts/\thechapter}", "main.tex:1: this may load parts/one.tex"),
        (r"\includechapter[short]{parts/one}", "main.tex:1: this may load parts/one.tex"),
        (r"\def\load#1 {\input{parts/#1}} \load one ", "this may load parts/one.tex"),
        (r"\input{big}", "larger than the limit of 2 MB"),
        (r"\newcommand{\a}{", "never closed"),
        ("{" * 2000, "nested at most"),
    ],
)
def test_what_stops_a_document(loaded, source, cause):
    big = "@@" + " " * 2_000_000 * ("big" in source)
    with pytest.raises(InputError, match=cause):
        loaded(source, PART | {"loop.tex": r"\input{main}", "big.tex": big})


def test_latin_1_matters_only_where_it_cannot_be_told_from_utf8(marked):
    mark = b"\n% certiform: check\n"
    plain, symbol = marked(b"Caf\xe9 % \xe9" + mark + b"\\[x\\]" + mark + b"\\[x\xb2\\]")
    assert plain == "x"
    assert "Latin-1. Save the file in UTF-8" in symbol
    with pytest.raises(InputError, match=r"main.tex:1: .*Latin-1. Save the file in UTF-8"):
        marked(b"% caf\xe9" + mark + "\\[β\\]".encode())


def test_a_control_character_becomes_a_picture_of_itself(marked):
    assert marked("@@\\[x\x1b[2J\x07\\]") == ["x␛[2J␇"]


def test_a_name_that_the_locale_cannot_spell(loaded):
    loaded(r"\input{é}", {"é.tex": r"@@\[x\]"})
    code = (
        "from pathlib import Path; from certiform.verify.language.tex.source import document;"
        "print(ascii(document.displays(Path('main.tex'))[0].opener.place))"
    )
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([sys.executable, "-c", code], env=plain, capture_output=True, check=True)
    assert done.stdout.strip() == rb"'\xe9.tex:3'"
