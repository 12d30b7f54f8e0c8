"""A macro has the value that TeX gives it, or is refused with the cause."""

import pytest

from certiform import InputError
from certiform.verify.language.tex.source.expansion import expanded
from certiform.verify.language.tex.tokens import Source, spelt

START = r"\documentclass{article}\usepackage{ifthen,etoolbox}\makeatletter\def\p{1}"
FOLLOWED = {
    r"\renewcommand{\p}{2}": "2",
    r"\providecommand{\p}{2}": "1",
    r"\let\p\relax \providecommand{\p}{2}": "2",
    r"\let\q\p \def\p{2} \let\p=\q": "1",
    r"\edef\p{\p 2} \edef\p{\p\noexpand\q} \def\q{3}": "123",
    r"\relax{\def\p{2}} \begin{quote}\def\p{3}\end{quote} \[\def\p{4}\]": "1",
    r"\noindent\bgroup \def\p{2} \egroup \begingroup \def\p{3} \endgroup": "1",
    r"{\def\p{3} {\gdef\p{2}}}": "2",
    r"\begingroup \global\long\def\p{2} \def\p{3} \endgroup": "2",
    r"\newenvironment{odd}[1][3]{\def\p{#1}}{\gdef\q{2}} \begin{odd}\end{odd} \edef\p{\p\q}": "12",
    r"\newenvironment{skipped}{\comment}{\endcomment} \begin{skipped}\gdef\p{2}\end{skipped}": "1",
    r"\begin{verbatim} \def\p{2} \end{verbatim} \verb|$| \lstinline{$} 5\% \$": "1",
    "\\if0\n \\def\\p{2} \\fi": "1",
    r"\if1\p \def\p{2} \else \def\p{3} \fi": "2",
    r"\iffalse \ifx ab \else \fi \def\p{2} \fi": "1",
    r"\def\q{1} \ifx\p\q \def\p{2} \fi": "2",
    r"\ifx\p\undefined \def\p{2} \fi": "1",
    r"\unless\ifdefined\p \def\p{2} \else \def\p{3} \fi": "3",
    r"\ifnum\p<10 \def\p{2} \else \def\p{3} \fi": "2",
    r"\ifcase\p\relax \def\p{2} \or \def\p{3} \or \def\p{4} \else \def\p{5} \fi": "3",
    r"\newif\iflong {\global\longtrue} \iflong \def\p{2} \fi": "2",
    r"\newif\iflong {\longtrue} \iflong \def\p{2} \fi": "1",
    r"\newboolean{b}\setboolean{b}{true} \ifthenelse{\not\boolean{b}}{\def\p{2}}{\def\p{3}}": "3",
    r"\ifthenelse{\equal{\p}{1}}{\def\p{2}}{\def\p{3}}": "2",
    r"\newtoggle{t} \iftoggle{t}{\def\p{2}}{\def\p{3}}": "3",
    r"\@ifundefined{p}{\def\p{2}}{\def\p{3}}": "3",
    r"\ifdim1pt<2pt \def\p{2} \else \def\p{2} \fi": "2",
    r"\ifdim1pt<2pt {\def\p{2}} \fi": "1",
    r"\ifdefined\q \else \newcommand\q{2} \fi \let\p\q": "2",
    r"\csdef{q}{2} \expandafter\let\expandafter\p\csname q\endcsname": "2",
    r"\def\set#1=#2;{\def#1{#2}} \set\p={2;3};": "2;3",
    r"\def\all#1{\ifx\all#1\else\csdef{#1}{2}\expandafter\all\fi} \all opq\all": "2",
    r"\@tfor\x:=opq\do{\expandafter\def\csname\x\endcsname{2}}": "2",
    r"\def\two#1{\csdef{#1}{2}} \forcsvlist\two{p,q}": "2",
    r"\foreach\x in {o,...,q}{\expandafter\xdef\csname\x\endcsname{\x}}": "p",
    r"\def\p{\ifmmode 2\else 3\fi}": "2",
    r"\AtBeginDocument{\def\p{2}} \def\p{3}": "2",
}
UNKNOWN = [
    r"\ifdim1pt<2pt \def\p{2} \fi",
    r"\ifdefined\arxiv \def\p{2} \else \def\p{3} \fi",
    r"\ifpdf {\relax} \def\p{2} \fi",
    r"\@ifpackageloaded{bm}{\def\p{2}}{}",
    r"\ifdefempty\p{\gdef\p{2}}{}",
    r"\ifpdf \expandafter\@firstoftwo \else \expandafter\@secondoftwo \fi{\def\p{2}}{}",
    r"\ifpdf \expandafter\renewcommand \else \expandafter\providecommand \fi{\p}{2}",
    r"\ifpdf \def\set#1{\def\p{#1}} \else \def\set#1{} \fi \set{2}",
    r"\newif\ifb \ifpdf\btrue\fi \ifb \def\p{2} \fi",
    r"\ifthenelse{\p=1 \AND \p=2}{\def\p{2}}{}",
    r"\begingroup \def\p{2} \ifpdf \gdef\p{2} \fi \endgroup",
    r"\expandafter\def\csname\alph{page}\endcsname{2}",
    r"\loop \def\p{2} \ifnum\value{page}<1 \repeat",
    r"\appto\p{2}",
    r"\code|$| \def\p{2} \code|$|",
    r"\def\set#1 {\def\p{#1}} \set2 ",
    r"\def\set#1 {\def#1{2}} \set\p ",
    r"\pgfmathsetmacro{\p}{1+1}",
    r"\ExplSyntaxOn \cs_set:Npn \p {2} \ExplSyntaxOff",
    r"\newcommand\p{2}",
    r"\def\p#1 {2}",
    r"\RenewDocumentCommand\p{v}{2}",
]


@pytest.mark.parametrize(("source", "value"), FOLLOWED.items())
def test_the_definition_in_force(marked, source, value):
    assert marked(rf"{START} {source} \begin{{document}} @@\[\p\]") == [value]


@pytest.mark.parametrize("source", UNKNOWN)
def test_only_what_depends_on_the_unknown_is_refused(marked, source):
    refused, other = marked(rf"{START} \begin{{document}} {source} \def\r{{4}} @@\[\p\] @@\[\r\]")
    assert r"definition of \p" in refused
    assert other == "4"


def test_a_condition_that_may_redefine_a_symbol_of_latex_refuses_it(marked):
    found = marked(r"\ifpdf \def\le{\ge} \fi \providecommand\ge{<} @@\[a \le b\] @@\[a \ge b\]")
    assert r"definition of \le" in found[0]
    assert found[1] == r"a\geb"


def test_a_stray_dollar_ends_no_group(marked):
    source = r"\def\p{1} $ \def\p{2} \begin{quote} \def\p{3} @@\[\p\] \end{quote} @@\[\p\]"
    assert marked(source) == ["3", "2"]


def test_no_branch_of_an_unknown_condition_enters_a_formula(loaded):
    ((display, _),) = loaded(r"@@\[ x \ge 0 \ifpdf \quad\forall x > 0 \fi \]")
    assert r"\forall" not in spelt(display.tokens)
    assert any(r"depends on \ifpdf" in each.problem for each in display.tokens)


@pytest.mark.parametrize(
    ("definition", "use", "value"),
    [
        (r"\newcommand\f[2][2]{#2^#1}", r"\f ab \f[{[3]}]{c}", "a^2bc^[3]"),
        (r"\def\f(#1,#2){#2-#1}", r"\f(a,{b,c})", "b,c-a"),
        (r"\def\f#1to#2.{#2-#1}", r"\f atob.", "b-a"),
        (r"\def\f{a+b}", r"\frac\f2 \hat\f x^\f", r"\frac{a+b}2\hat{a+b}x^a+b"),
        (r"\def\f{\@ifstar{1}{2}}", r"\f* \f", "12"),
        (r"\NewDocumentCommand\f{s m}{\IfBooleanTF{#1}{-}{+}#2}", r"\f*a \f b", "-a+b"),
        (r"\NewDocumentCommand\f{o d()}{\IfValueT{#1}{#1}#2}", r"\f((a)) \f[[b]](c)", "(a)[b]c"),
        (r"\NewDocumentCommand\f{e{_} t' G{2}}{#1#3}", r"\f_a' \f_b{3}", "a2b3"),
        (r"\DeclarePairedDelimiter\f||", r"\f*{a} \f[\big]b", r"\left|a\right|\left|b\right|"),
        (r"\DeclarePairedDelimiterXPP\f[2]{g}(){_2}{#2,#1}", r"\f ab", r"g\left(b,a\right)_2"),
        (r"\def\[#1\]{\begin{align}#1\end{align}}", "a", "a"),
        (r"\newenvironment{m}{(}{)}", r"\begin{m}a\end{m}", "(a)"),
        (r"\def\f{1}", r"\def\f{2} \f & \f", "2&1"),
        (r"\usepackage{physics}", r"\cos[2](x) \log[x] \qty\big(a)", r"\cos^{2}(x)\log[x](a)"),
        (
            r"\usepackage{physics}",
            r"\norm*{x} \qty{a}",
            r"\left\lVertx\right\rVert\left\{a\right\}",
        ),
    ],
)
def test_arguments(marked, definition, use, value):
    assert marked(rf"{definition} @@\[ {use} \]") == [value]


@pytest.mark.parametrize(
    "definitions",
    [r"\def\a{\b}\def\b{\a}", r"\def\a{\a\a}", r"\def\a{\b x}\def\b#1{\b{#1#1}}"],
)
def test_recursion_stops_only_a_marked_display(marked, definitions):
    assert marked(rf"{definitions} \a. @@\[x\]") == ["x"]
    with pytest.raises(InputError, match=r"main.tex:3: the macro .* is recursive"):
        marked(rf"{definitions} @@\[ \a \]")


def test_a_formula_by_itself_has_macros_but_no_files(loaded):
    ((display, _),) = loaded(r"\def\a{1} @@\[x\] \def\a{2}")
    tokens = expanded(Source(r"\a + \iffalse 2\fi \input{main}"), display.macros)
    assert spelt(tokens) == r"1 + \input{main}"
