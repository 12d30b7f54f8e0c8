"""What a statement has besides words and relations: commands, and what stands inside a formula."""

import re
from collections.abc import Iterator, Sequence

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.source.prose import Block
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.tokens import Token, spelt, split
from certiform.verify.review.context.formulas import Formula
from certiform.verify.review.context.rows import REFERENCE
from certiform.verify.review.parsing.clauses import Clause, are_names, clauses, signs_in
from certiform.verify.review.parsing.tidying import tidied
from certiform.verify.review.parsing.wording import words_of
from certiform.verify.review.theorems.lexicon import IN_FORMULA

_JOINING = (*known.BLANKS, *known.STOPS, known.FOR_ALL, known.AND, ":", r"\implies", r"\land")
_ANNOTATED = re.compile(
    r"\\(?:overset|underset|stackrel) ?\{(?![^{}]*\{? ?(?:def|a\.s|\\triangle|\\Delta))[^}]*\}"
    r"|(?<=\})[_^]\{ ?(?:[<>]|\\[lg]eq?\b|=(?!:))[^}]*\}"
)
"""Words above a sign, and a relation under a brace."""
_MAX_TAG = 12
"""Characters of a tag that only names its row."""


_LAYOUT = commands(
    "label item par emph textbf textit textsc textsf texttt textrm textup textnormal text mbox "
    "bf it em rm sc bfseries itshape upshape normalfont small footnotesize normalsize "
    "quad qquad hfill newline smallskip medskip bigskip vspace hspace allowdisplaybreaks "
    "color textcolor index hyperref relax protect qed qedhere ldots dots space nobreakspace "
    "leavevmode noindent xspace"
)
_SILENT = re.compile(r"\\(?:(?:begin|end)\{.*|.|\w*cite\w*)|[^\\=<>/?]+")
"""Lists, spaces, citations, words and punctuation."""
_WORD = re.compile("(?![ivxIVX]+$)[A-Za-z]{2,}")
"""An item's label that is no letter and no numeral."""


def dropped_in(items: Sequence[object]) -> Token | None:
    """The first of its prose that may say something and is in no sentence, as a footnote is."""
    is_option, command = False, ""
    for item in items:
        if isinstance(item, Block) and item.kind != "proof":
            return item.opener
        if isinstance(item, Token):
            text, is_option = item.text, item.text == "[" or (is_option and item.text != "]")
            command = command if is_option else text
            if is_option and command == r"\item" and _WORD.fullmatch(text):
                return item
            if not (
                is_option or text in _LAYOUT or _SILENT.fullmatch(text) or REFERENCE.match(text)
            ):
                return item
    return None


def stray_in(formula: Formula) -> str:
    """The first that is not plainly a condition or a conjunction, as it is typed."""
    try:
        tokens = tidied(formula.tokens)
    except NotationError:
        return ""  # Then its relations cannot be read either, and that is the gap.
    return next(_strays(formula, tokens), "") if formula.rows or formula.display else ""


def _strays(formula: Formula, tokens: list[Token]) -> Iterator[str]:
    yield from (each[0] for each in _ANNOTATED.finditer(spelt(formula.tokens)))
    tags = (words_of(each) for each in tokens if each.text == known.REMARK)
    yield from (each for each in tags if " " in each.strip() or each[_MAX_TAG:])
    asserted = {each.link.sign.offset for each in formula.rows}
    is_condition = False
    for row in split(tokens, "\\\\"):
        count = 0
        for clause in clauses(row):
            yield from (_typed(each) for each in clause.lead if not _joins(each))
            said = " ".join(map(_typed, clause.lead))
            is_asserted = any(each.offset in asserted for each in clause.tokens)
            is_opened = bool(re.search("for|if|when|provided|where|with", said))
            is_condition = is_opened or (is_condition and not is_asserted)
            count += is_asserted
            is_shared = count > 1 and re.search("if|when|provided", said)  # By all, or by the last.
            if is_shared or _is_lost(clause, said, is_asserted, is_condition):
                yield f"{said} ${spelt(clause.tokens)}$".strip()


def _is_lost(clause: Clause, said: str, is_asserted: bool, is_condition: bool) -> bool:
    """A relation after an "and" is a conclusion too, and a name alone must be quantified."""
    if not clause.tokens or is_asserted or is_condition:
        return False
    if signs_in(clause.tokens):
        return "and" in said
    return are_names(clause.tokens) and bool(said.strip(" &").replace(known.GAP, ""))


def _typed(token: Token) -> str:
    is_worded = token.text in known.WORDS_IN
    return words_of(token) if is_worded else "" if token.text == known.GAP else spelt([token])


def _joins(token: Token) -> bool:
    if token.text in _JOINING:
        return True
    typed = words_of(token) if token.text in known.WORDS_IN else spelt(token.inside)
    prose = " ".join(typed.split("$")[::2]).lower()
    if token.text in ("(", "["):
        return typed.startswith(known.FOR_ALL) or not re.search(r"\\text|exists", typed)
    said = "".join(f"{each} " for each in re.findall("[a-z]+", prose))
    return token.text in known.WORDS_IN and not IN_FORMULA.sub("", said)
