"""Each comment that looks like a mark is used, on its own display, or reported."""

import random
import re

import pytest

from certiform import InputError

FIRST = "@@\\[a\\]\n\n"


@pytest.mark.parametrize(
    "comment",
    [
        "% certform: check",
        "% Certiforn : expect = 'refuted'",
        "% cetrifrom: check",
        "% certify: given = ['x > 0']",
        "% certiform",
        "% certiform check",
        "% certiform; check",
        "% certiform given = ['x > 0']",
        "% certiform defaults: given = ['x > 0']",
        "% certiform-default: given = ['x > 0']",
        "% certiform\N{FULLWIDTH COLON}check",
        "%! certiform: check",
        "%\N{ZERO WIDTH SPACE}certiform: check",
        "% variables = { n = 'integer' }",
        "% % certiform: check",
        "% TODO certiform: check",
    ],
)
def test_a_mistyped_mark_is_reported(loaded, comment):
    with pytest.raises(InputError, match=r"main.tex:5: this (comment looks like a mark|mark is)"):
        loaded(f"{FIRST}{comment}\n\\[b\\]")


@pytest.mark.parametrize(
    "comment",
    [
        "% certiform cannot read this one",
        "% Checked with certiform 0.2: all is fine",
        "% certiform check paper.tex",
        "% certificate: see the appendix",
        "% uniform: check the constant",
        "% given x > 0, steps = [1, 2]",
        "% Put `% certiform: check` above a display.",
        "% % certiform: check\n% \\[c\\]",
        "\\begin{verbatim}\n% certiform: check\n\\end{verbatim}",
    ],
)
def test_an_ordinary_comment_stops_nothing(marked, comment):
    assert marked(f"{FIRST}{comment}\n\\[b\\]") == ["a"]


@pytest.mark.parametrize(
    "source",
    [
        "%\N{NO-BREAK SPACE}certiform:\N{NO-BREAK SPACE}check\n\\[b\\]",
        "%%Certiform : Check % for now\n\n% a remark, x = 1\n$$b$$",
        "% certiform: title = '5% of it' % a remark\n\\[b\\]",
        "% % certiform: given = ['x < 0']@@\\[b\\]",
        r"@@\vspace*{-1ex}\setlength{\jot}{2pt}\vskip -2mm {\small\color{red}\[b\]}",
        r"@@\begin{small}\begin{equation}b\end{equation}\end{small}",
        r"@@\begin{empheq}[left=\empheqlbrace]{align}b\end{empheq}",
        r"\NewEnviron{eq}{\[\BODY\]} @@\begin{eq}b\end{eq}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} @@\begin{eq}b\end{eq}",
        r"\newenvironment{eq}{\align}{\endalign} @@\begin{eq}b\end{eq}",
        r"\NewDocumentEnvironment{eq}{b}{\[#1\]}{} @@\begin{eq}b\end{eq}",
        r"\newcommand\eq{@@\[b\]} \eq",
        r"\def\code{\begin{verbatim}} @@\[b\] \code x \end{verbatim}",
        r"It costs $5. @@\[b\]",
        r"\ifpdf @@\[b\] \fi",
        r"\ifpdf \def\new#1{\color{red}#1} \else \def\new#1{#1} \fi \new{@@\[b\]}",
        r"\textcolor{blue}{So @@\[b\]}",
        "\\begin{align} never closed\n\n@@\\[b\\]",
    ],
)
def test_a_mark_reaches_its_display(marked, source):
    assert marked(FIRST + source) == ["a", "b"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (r"\iffalse @@\[b\] \fi", "reaches no display"),
        (r"\newtoggle{t}\iftoggle{t}{@@\[b\]}{}", "reaches no display"),
        (r"\newcommand\unused{@@\[b\]}", "reaches no display"),
        (r"\newcommand\hide[1]{} \hide{@@\[b\]}", "reaches no display"),
        (r"\begin{comment} @@\[b\] \end{comment}", "reaches no display"),
        (r"\begin{verbatim} @@\[b\]", "reaches no display"),
        (r"\let\a @@\[b\] \a\[c\]", "reaches no display"),
        (r"\end{document} @@\[b\]", "reaches no display"),
        ("\\endinput\n@@\\[b\\]", "reaches no display"),
        ("{\n% certiform default: given = 'x > 0'\n} \\[b\\]", "reaches no display"),
        (r"@@ So \[b\]", "directly above"),
        (r"@@ $b$ \[c\]", "directly above"),
        (r"\ifpdf @@\fi \[b\]", "directly above"),
        (r"\input{last} \[b\]", "directly above"),
        ("@@", "directly above"),
        (r"\[ @@ b \] \[c\]", "inside a display"),
        (r"@@\begin{align} b", "never closed"),
        ("@@% $$b$$\n\\[c\\]", "commented out or skipped"),
        ("@@% \\[b\\]@@\\[c\\]", "commented out or skipped"),
        ("\\def\\be{\\begin{equation}}@@% \\be b\n\\[c\\]", "commented out or skipped"),
        (r"@@\iffalse \[b\] \fi \[c\]", "commented out or skipped"),
        ("\\[b\\] % certiform: check\n\\[c\\]", "follows a display"),
        ("\\[b\\]@@\n\\[c\\]", "follows a display"),
        ("\\ifpdf\n% certiform default: given = 'x > 0'\n\\fi @@\\[b\\]", "depends on a condition"),
        ('% certiform: title = "\\u001b[2J"\n\\[b\\]', "control character"),
    ],
)
def test_a_mark_that_does_not_is_reported(loaded, source, cause):
    with pytest.raises(InputError, match=rf"\w+.tex:\d+.*{cause}"):
        loaded(FIRST + source, {"last.tex": "@@"})


def test_a_mark_above_subequations_is_for_each_display_in_it(loaded):
    found = loaded(r"""
        % certiform: id = "all"
        % certiform: given = 'x > 0'
        \begin{subequations}\label{eq:all} \[a\] and
        % certiform: given = 'y > 0'
        \[b\] \end{subequations} \[c\]""")
    assert [(keys.get("id"), keys.get("given")) for _, keys in found] == [
        ("all", "x > 0"),
        (None, ["x > 0", "y > 0"]),
        (None, None),
    ]


def test_defaults_end_with_their_group_and_their_variables_add_up(loaded):
    found = loaded(r"""
        % certiform default: variables = { n = "integer" }
        % certiform default: given = 'n > 0'
        \begin{lemma}
        % certiform default: variables = { x = "vector(n)" }
        \[a\] {
        % certiform default: given = 'n > 1'
        \[b\] } \[c\] \end{lemma} \iffalse
        % certiform default: given = 'n > 2'
        \fi \[d\]""")
    assert [("".join(keys["variables"]), keys["given"]) for _, keys in found] == [
        ("nx", "n > 0"),
        ("nx", "n > 1"),
        ("nx", "n > 0"),
        ("n", "n > 0"),
    ]


PIECES = [
    *r"""\[ \] $ $$ { } [ ] # #1 % \def\a \def\a#1 \let\a \a \b \edef\b \newcommand \iffalse \iftrue
    \ifpdf \ifx \ifnum \if \ifcase \or \else \fi \csname \endcsname \expandafter \string \begingroup
    \endgroup \begin{lemma} \end{lemma} \begin{proof} \begin{comment} \end{comment} \begin{align}
    \end{align} \begin{subequations} \end{document} \begin{document} \documentclass \input \endinput
    \input{part} \import \usepackage{own} \ifthenelse \newif \foreach \@for \loop \repeat \verb
    \frac \NewDocumentCommand \newenvironment \label \section \newtheorem \ensuremath \begin
    x 1 = , .
    """.split(),  # noqa: SIM905
    "\n",
    "\n\n",
]


@pytest.mark.parametrize("seed", range(4))
def test_in_a_damaged_document_each_mark_is_on_its_display_or_reported(loaded, seed):
    chance, outcomes = random.Random(seed), []

    def noise():
        return " ".join(chance.choices(PIECES, k=chance.choice([0, 1, 2, 6])))

    for _ in range(150):
        blocks = (f"{noise()}\n% certiform: id = 'm{at}'\n\\[ m{at} \\]\n" for at in range(2))
        main = "".join(blocks) + noise()
        try:
            found = loaded(main, {"part.tex": noise(), "own.sty": noise()})
        except InputError as error:
            assert re.match(r"\w+\.\w+:\d+", str(error)), main
            outcomes.append("reported")
            continue
        ids = {x["id"]: "".join(y.text for y in each.tokens[1:]) for each, x in found if "id" in x}
        assert ids == {"m0": "m0", "m1": "m1"}, main
        outcomes.append("used")
    assert min(outcomes.count("used"), outcomes.count("reported")) > 15
