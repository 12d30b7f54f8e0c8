"""A .tex file: the claims that its marked displays become."""

import pytest

from certiform import InputError
from certiform.verify.language.files import paper
from certiform.verify.review.scanning.scan import scan

CHAIN = r"""\documentclass{article}
\begin{document}
% certiform default: variables = { n = "integer" }
% certiform: given = ['0 \le x \le 1',
% certiform:          'n \ge 1']
\begin{align}
  (1-x)^n &\le e^{-nx} \label{eq:decay} \\ % café
          &\le \frac{1}{1+nx}
\end{align}
\end{document}
"""
CHECK = "% certiform: check\n"


@pytest.fixture
def written(tmp_path, monkeypatch):
    (folder := tmp_path / "paper").mkdir()
    monkeypatch.chdir(folder)

    def write(main, files=None):
        for name, content in {"main.tex": main, **(files or {})}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return (folder / "main.tex").relative_to(folder)

    return write


def readings(path):
    return [claim.origin.read_as or claim.origin.problem for claim in paper.read(path)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_link_is_a_claim_on_its_line(written, encoding, newline):
    claims = paper.read(written(CHAIN.replace("\n", newline).encode(encoding)))
    assert [(x.id, x.origin.place, x.origin.read_as) for x in claims] == [
        ("eq:decay.1", "main.tex:7", "(1 - x)^n <= exp(-n*x)"),
        ("eq:decay.2", "main.tex:8", "exp(-n*x) <= 1/(1 + n*x)"),
    ]
    assert {x.origin.given for x in claims} == {("0 <= x <= 1", "n >= 1")}
    assert {x.statement.symbols for x in claims} == {(("n", "integer"), ("x", "real"))}


def test_ids_defaults_and_uses(written):
    first, second, third, last = paper.read(
        written(r"""
        % certiform default: given = ['x > 0']
        % certiform: id = "own"
        \[ x \ge 0 \label{other} \]
        \[ unmarked \approx 1 \]
        % certiform: given = 'y > 0'
        % certiform: expect = ["proved", "refuted"]
        $$ x + y > x > 1 \label{eq:two} $$
        % certiform default: given = ['x < 0']
        % certiform: uses = ["eq:two", "other"]
        \begin{equation*} x \le 0 \end{equation*}
        """)
    )
    assert [x.id for x in (first, second, last)] == ["own", "eq:two.1", "main.tex:11"]
    assert (second.origin.given, last.origin.given) == (("x > 0", "y > 0"), ("x < 0",))
    assert (second.expect, third.expect) == ("proved", "refuted")
    assert last.lemmas == (second, third, first)


def test_a_side_that_cannot_be_read_spoils_only_its_own_links(written):
    rows = r"a &= b \\ &\le (c \\ &\le d \\ &\le e^x \\ &\approx y"
    found = readings(written(rf"{CHECK}\begin{{align}} {rows} \end{{align}}"))
    assert [found[0], found[3]] == ["a = b", "d <= exp(x)"]
    assert all("line 2" in each and "never closed" in each for each in found[1:3])
    assert "hides a constant" in found[4]


def test_a_hypothesis_that_cannot_be_read_is_never_left_out(written):
    (found,) = readings(written("% certiform: given = ['x \\le L/2a']\n\\[ x^2 \\ge 0 \\]"))
    assert "in the comment, given" in found


def test_inputs_and_local_packages_are_followed(written):
    files = {
        "own.sty": r"\newcommand{\al}[1]{\begin{align}#1\end{align}} \input{system}",
        "defs.tex": "\\DeclareMathOperator{\\sgn}{sgn} \\endinput\n\\def\\sgn{}",
        "parts/one.tex": f"\n{CHECK}\\al{{\n \\sgn(x) \\le 1 }}",
    }
    main = r"\usepackage[a]{amsmath, own} \input defs \include{parts/one}"
    (claim,) = paper.read(written(main, files))
    assert (claim.id, claim.origin.place) == ("parts/one.tex:3", "parts/one.tex:4")
    assert claim.origin.read_as == "sign(x) <= 1"


@pytest.mark.parametrize(
    ("main", "cause"),
    [
        (r"\[ x = 1 \]", "no marked display"),
        ("% certiform: givn = ['x > 0']\n\\[ x = 1 \\]", "Did you mean given"),
        ('% certiform: given = ["x \\le 0"]\n\\[ x = 1 \\]', "single quotes"),
        ('% certiform: expect = "unread"\n\\[ x = 1 \\]', "expect must be"),
        ('% certiform: uses = ["eq:none"]\n\\[ x = 1 \\]', "eq:none"),
        (2 * (CHECK + "\\[ x = 1 \\label{a} \\]\n"), "main.tex:3.* is repeated"),
    ],
)
def test_what_stops_a_document(written, main, cause):
    with pytest.raises(InputError, match=cause):
        paper.read(written(main))


LEMMA = r"""
\begin{lemma} Let $0 < q < 1$ and $z > 0$. Then $q \le 2$, and
@\begin{equation}\label{eq:sum} \sum_{t=0}^{T} q^t \le \frac{1}{1-q} \end{equation}
for all $T \ge 1$. \end{lemma}
\[ x + y \] \[ x \lesssim y \]
"""


def test_scan_suggests_a_comment_that_works(written):
    first, second = (each.to_json() for each in scan(written(LEMMA.replace("@", ""))))
    assert (first["line"], first["label"], first["read"]) == (3, "eq:sum", True)
    assert first["comment"] == r"% certiform: given = ['0 < q < 1', 'T \ge 1']"
    assert (second["read"], second["read_as"], second["comment"]) == (False, None, None)
    assert "hides a constant" in second["reason"]
    marked = written(LEMMA.replace("@", first["comment"] + "\n"))
    assert readings(marked) == [first["read_as"]] == ["Sum(q^t, (t, 0, T)) <= 1/(1 - q)"]
