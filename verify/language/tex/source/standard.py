"""What LaTeX and its common packages define, as far as following a source needs it."""

import re


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


_NUMBERED = (
    "equation align gather multline eqnarray flalign alignat displaymath dmath IEEEeqnarray empheq"
)
DISPLAYS = frozenset(f"{name}{star}" for name in _NUMBERED.split() for star in ("", "*"))
CLOSERS = {rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in DISPLAYS} | {r"\[": r"\]"}

ARGUMENTS = {
    **dict.fromkeys(commands("frac dfrac tfrac cfrac nicefrac sfrac binom dbinom tbinom"), 2),
    **dict.fromkeys(commands("overset underset stackrel"), 2),
    **dict.fromkeys(commands("hat tilde bar check breve dot ddot vec underline underbrace"), 1),
    **dict.fromkeys(commands("mathbf mathrm mathit mathsf mathtt mathcal mathscr mathfrak"), 1),
    **dict.fromkeys(commands("mathbb boldsymbol bm pmb operatorname text ensuremath"), 1),
}
"""These take a macro whole, where ^ or \\sqrt takes the first token of its expansion."""
STANDARD = ARGUMENTS.keys() | commands(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega varepsilon vartheta varkappa varpi varrho varsigma varphi ell hbar "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega nabla partial infty top star ast "
    "exp log ln sin cos tan sinh cosh tanh arcsin arccos arctan min max sup inf det Pr sum prod "
    "sqrt le leq leqslant ge geq geqslant ne neq succeq preceq in forall implies iff Rightarrow "
    "succ prec "
    "land lor cdot times div langle rangle lvert rvert lVert rVert vert Vert lfloor rfloor lceil "
    "rceil widehat widetilde overline dagger prime quad qquad | { } [ ] ( ) , ; : !"
)
"""The mathematics that has a meaning without any definition."""

FIXED = {"~"} | commands("left right label par \\ begin end document enddocument relax protect")
"""Redefining these changes only how the page looks."""
FIXED_IN_STYLES = commands(
    "input include usepackage RequirePackage documentclass LoadClass newtheorem proof endproof "
    "array endarray cases endcases split endsplit aligned endaligned gathered endgathered mathcal "
    "subequations endsubequations nonumber notag tag qed qedhere , ; : ! ref eqref cite citep "
    "citet part chapter section subsection subsubsection paragraph item caption footnote LARGE "
    "huge Huge bf it sc rm sf tt sl em cal"
)
"""So does a style file's version of these, of `LAYOUT` or `PRELUDE`, or of a defining command."""
SWITCHES = commands(
    "par relax noindent centering allowdisplaybreaks smallskip medskip bigskip nopagebreak tiny "
    "scriptsize footnotesize small normalsize large Large begingroup endgroup maketitle newpage "
    "clearpage appendix makeatletter makeatother ignorespaces unskip leavevmode displaystyle ] )"
)
"""These print nothing that matters, and take no argument."""
LAYOUT = {
    **dict.fromkeys(commands("label vspace hspace color textcolor stepcounter scalebox"), 1),
    **dict.fromkeys(commands("setlength addtolength setcounter addtocounter fontsize"), 2),
    **dict.fromkeys(commands("vskip selectfont abovedisplayskip belowdisplayskip") | SWITCHES, 0),
}
"""What may stand between a mark and its display, with how many arguments."""

MAY_DEFINE = re.compile(
    r"\\(?:(?:[Dd]eclare|[Nn]ew|[Rr]enew|[Pp]rovide)(?!line|page|block).+|read|foreach|@t?for|cs|tl"
    r"|.*(?:def|[Ll]et(?<!bullet)|letcs|appto|preto|tocmd|patchcmd|addto@macro|(?:set|truncate)macro))"
)
"""An unknown command of such a name may redefine the macro that follows it."""
MAY_LOAD = re.compile(
    r"(?i)(?!.*(?:graphic|listing|verbatim|minted|only|pdf|svg)).*(?:input|includ|import|file)"
)
STYLES = (".sty", ".cls", ".clo", ".def", ".cfg")
WELL_KNOWN = re.compile(
    r"ams(?:math|thm|symb|fonts)|mathtools|bm|xparse|etoolbox|x?ifthen|import|subfiles|environ"
    r"|hyperref|cleveref|natbib|x?color|listings|wrapfig|fancyhdr|algorithm2e|xspace|nicefrac"
)
"""Packages of which a paper often has a copy. The copy is not read, since it means the usual."""
INSTALLED = re.compile(
    r"xy(?:pic|v2)?|epsf|psfig|amssym|mssymb|(?:pre|post)?pictex|glyphtounicode.*|pdfcolor|supp-pdf"
    r"|colordvi|insbox|binhex|random|diagrams|Qcircuit|tikz|pstricks|pst-\w+|ulem|eplain|miniltx"
    r"|.*\.(?:code\.tex|sty|cls|clo|def|cfg|fd|ldf)"
)
"""Files that come with TeX."""
GENERATED = re.compile(
    r"(?i).*\.(?:pgf|tikz|pdf_t|pstex_t|(?:pdf|e?ps)_tex|bbl|aux|ind|gls|nls|toc|tab|dat|csv)"
    r"|(?:.*[-_/])?(?:fig(?:ure)?|plot|tikz|pgf|img|image|graphic|table|diagram)s?(?![a-z]).*"
)
"""Files that are taken for a figure, a table or a bibliography, by their name."""

PRELUDE = r"""
\let\bgroup={ \let\egroup=} \def\empty{} \def\@empty{} \def\delimsize{}
\def\@gobble#1{} \def\@gobbletwo#1#2{} \def\@firstofone#1{#1}
\def\@firstoftwo#1#2{#1} \def\@secondoftwo#1#2{#2} \def\mathchoice#1#2#3#4{#1}
\def\mathpalette#1#2{#1\displaystyle{#2}}
\def\@nameuse#1{\csname#1\endcsname} \let\csuse\@nameuse
\def\@namedef#1{\expandafter\def\csname#1\endcsname} \let\csdef\@namedef
\def\csgdef{\global\csdef} \def\csedef#1{\expandafter\edef\csname#1\endcsname}
\def\csxdef{\global\csedef} \def\cslet#1{\expandafter\let\csname#1\endcsname}
\def\csletcs#1#2{\expandafter\let\csname#1\expandafter\endcsname\csname#2\endcsname}
\def\undef#1{\let#1\undefined} \def\@ifstar#1{\@ifnextchar*{\@firstoftwo{#1}}}
\def\@display#1{\csdef{#1}{\begin{#1}}\csdef{end#1}{\end{#1}}}
\forcsvlist\@display{equation,align,gather,multline,eqnarray,equation*,align*,gather*}
\let\repeat\fi \def\loop#1\repeat{\@perhaps{#1\fi#1\fi}}

\def\newboolean#1{\csdef{#1true}{\booltrue{#1}}\csdef{#1false}{\boolfalse{#1}}\boolfalse{#1}}
\let\newbool\newboolean \def\@afterif#1#2#3#4\@end{\newboolean{#4}}
\def\newif#1{\expandafter\@afterif\string#1\@end}
\def\provideboolean#1{\@ifundefined{if#1}{\newboolean{#1}}{}} \let\providebool\provideboolean
\def\setbool#1#2{\ifthenelse{\equal{#2}{true}}{\booltrue{#1}}{\ifthenelse{\equal{#2}{false}}%
  {\boolfalse{#1}}{\cslet{if#1}\ifunknown}}} \let\setboolean\setbool
\def\booltrue#1{\cslet{if#1}\iftrue} \def\boolfalse#1{\cslet{if#1}\iffalse}
\def\ifbool#1{\ifthenelse{\boolean{#1}}} \def\notbool#1{\ifthenelse{\not\boolean{#1}}}
\def\newtoggle#1{\boolfalse{@toggle#1}} \def\providetoggle#1{\providebool{@toggle#1}}
\def\toggletrue#1{\booltrue{@toggle#1}} \def\togglefalse#1{\boolfalse{@toggle#1}}
\def\settoggle#1{\setbool{@toggle#1}}
\def\iftoggle#1{\ifbool{@toggle#1}} \def\nottoggle#1{\notbool{@toggle#1}}

\def\ifdef#1{\ifthenelse{\ifdefined#1}} \def\ifundef#1{\ifthenelse{\isundefined{#1}}}
\def\ifcsdef#1{\expandafter\ifdef\csname#1\endcsname}
\def\@ifundefined#1{\expandafter\ifundef\csname#1\endcsname} \let\ifcsundef\@ifundefined
\def\ifblank#1{\ifthenelse{\isempty{#1}}} \let\ifstrempty\ifblank
\def\notblank#1{\ifthenelse{\not\isempty{#1}}}
\def\IfNoValueTF#1{\ifthenelse{\@isnovalue{#1}}} \def\IfValueTF#1{\ifthenelse{\not\@isnovalue{#1}}}
\def\IfNoValueT#1#2{\IfNoValueTF{#1}{#2}{}} \def\IfNoValueF#1{\IfNoValueTF{#1}{}}
\let\IfValueT\IfNoValueF \let\IfValueF\IfNoValueT
\def\IfBooleanTF#1{\ifthenelse{#1}} \def\IfBooleanT#1#2{\ifthenelse{#1}{#2}{}}
\def\IfBooleanF#1{\ifthenelse{#1}{}} \def\IfFileExists#1{\ifthenelse{\@exists{#1}}}
\def\InputIfFileExists#1#2{\IfFileExists{#1}{#2\input{#1}}}
\def\@input#1{\InputIfFileExists{#1}{}{}}
"""
"""Our own definitions, with the effect of LaTeX's, ifthen's, etoolbox's and xparse's."""

_PAIRED = r"\DeclarePairedDelimiter"
PACKAGES = {
    "physics": rf"""
        {_PAIRED}\norm\lVert\rVert {_PAIRED}\abs\lvert\rvert {_PAIRED}\vqty\lvert\rvert
        {_PAIRED}\pqty() {_PAIRED}\bqty[] {_PAIRED}\Bqty\{{\}}"""
    + r"""
        \DeclareDocumentCommand\qty{t\big t\Big t\bigg t\Bigg}{\@quantity}
        \DeclareDocumentCommand\@quantity{g}{\IfValueT{#1}{\Bqty{#1}}} \let\quantity\qty
        \let\absolutevalue\abs \DeclareMathOperator\trace{tr} \DeclareMathOperator\Trace{Tr}
        \def\tr{\trace\@quantity} \def\Tr{\Trace\@quantity} \let\@exp\exp \def\exp{\@exp\@quantity}
        \def\vdot{\cdot} \def\grad{\nabla} \def\div{\nabla\cdot}
        \DeclareDocumentCommand\vb{s m}{\mathbf{#2}} \def\flatfrac#1#2{\left.#1/#2\right.}
        \DeclareDocumentCommand\qq{s m}{\quad\text{#2}\quad}
        \def\qif{\qq{if}} \def\qfor{\qq{for}} \def\qand{\qq{and}} \def\qc{,\quad}
        \def\@powered#1{\cslet{@plain\string#1}#1\DeclareDocumentCommand#1{o}{\csuse{@plain\string#1}%
          \IfValueT{##1}{\@ifnextchar({^{##1}}{[##1]}}}}
        \forcsvlist\@powered{\sin,\cos,\tan,\sinh,\cosh,\tanh,\arcsin,\arccos,\arctan,\log,\ln}""",
    "commath": rf"""
        {_PAIRED}\norm\lVert\rVert {_PAIRED}\abs\lvert\rvert {_PAIRED}\envert\lvert\rvert
        {_PAIRED}\enVert\lVert\rVert {_PAIRED}\del() {_PAIRED}\sbr[] {_PAIRED}\cbr\{{\}}""",
}
"""The same for installed packages that change what a formula means."""
