"""Cuts a display at the prose between its rows, and gives each link its labels and references."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count

from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.source.stream import Stream, UnclosedError, joined
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula, Row
from certiform.verify.review.entries import Parsed
from certiform.verify.review.parsing.links import parsed

REFERENCE = re.compile(r"\\(?!href|pageref)[a-zA-Z]*ref(?:range)?")
_BETWEEN = (r"\intertext", r"\shortintertext")
_BESIDE = (r"\text", r"\mbox", r"\tag", r"\textrm")
_ROWS_NUMBERED = re.compile(r"\\begin\{(?:align|gather|eqnarray|flalign|alignat|IEEEeqnarray)\*?\}")


class _Line:
    """One row as it is typeset."""

    def __init__(self, piece: int) -> None:
        self.piece = piece
        self.labels: list[str] = []
        self.cites: list[str] = []
        self.is_numbered = True


class Numbering:
    """Counts equations as the standard classes do, so that "(3)" can be looked up."""

    def __init__(self) -> None:
        self._numbers = count(1)

    def pieces(self, display: Display) -> Iterator[Token | Inline | Formula]:
        """Its rows, with the prose between them."""
        pieces, between, lines = [Formula([], [], display)], list[list[Token]](), [_Line(0)]
        places: list[tuple[Token, int]] = []
        stream, depth = (
            Stream(display.tokens[1:] if display.opener.text != "$" else display.tokens),
            0,
        )
        while token := stream.take():
            depth += token.text.startswith(r"\begin{") - token.text.startswith(r"\end{")
            if token.text in _BETWEEN:
                between.append(_argument(stream))
                pieces.append(Formula([], [], display))
                lines.append(_Line(len(between)))
                lines[-2].is_numbered &= bool(places) and places[-1][1] == len(lines) - 2
                continue
            if token.text == "\\\\":
                lines[-1].is_numbered &= depth == 0
                lines.append(_Line(len(between)))
            elif token.text == r"\label":
                lines[-1].labels.append(joined(_argument(stream)))
            else:
                places.append((token, len(lines) - 1))
                pieces[-1].tokens.append(token)  # type: ignore[attr-defined]
                _note(token, stream, lines[-1], pieces[-1])
        self._number(display, lines)
        links = parsed(display.tokens)
        for row, line in _rows(links, _lines_of(links, places), lines, display):
            pieces[line.piece].rows.append(row)  # type: ignore[attr-defined]
        for piece, words in zip(pieces, [*between, []], strict=True):
            yield from [piece] if piece.tokens or piece.rows else []
            yield from in_prose(words)

    def _number(self, display: Display, lines: Sequence[_Line]) -> None:
        if re.fullmatch(r"\\begin\{(?!display)\w+\}", display.opener.text):
            is_one = not _ROWS_NUMBERED.fullmatch(display.opener.text)
            for line in lines[-1:] if is_one else lines:
                line.labels += [f"({next(self._numbers)})"] if line.is_numbered else []


def _argument(stream: Stream, only_looks: bool = False) -> list[Token]:
    with suppress(UnclosedError), stream.attempt(only_looks):
        stream.skip("*")
        return stream.argument()
    return []


def _note(token: Token, stream: Stream, line: _Line, piece: Formula) -> None:
    line.is_numbered &= token.text not in (r"\nonumber", r"\notag", r"\tag")
    if REFERENCE.fullmatch(token.text):
        line.cites += joined(_argument(stream, only_looks=True)).split(",")
    elif token.text in _BESIDE:
        piece.asides.append(words := _argument(stream, only_looks=True))
        typed = spelt(words).lower().replace("~", " ")
        line.cites += re.findall(r"\b(?:lemma|theorem|proposition) [\d.]*\d|\(\d+\)", typed)
        line.labels += [f"({typed})"] if token.text == r"\tag" and " " not in typed else []


def _lines_of(links: Sequence[Parsed], places: Sequence[tuple[Token, int]]) -> list[int]:
    found, at = [], 0
    for sign in (each.sign for each in links):
        own = (
            x
            for x in range(at, len(places))
            if places[x][0].offset == sign.offset and places[x][0].source is sign.source
        )
        at = next(own, at)
        found.append(places[at][1] if places else 0)
    return found


def _rows(
    links: Sequence[Parsed], starts: Sequence[int], lines: Sequence[_Line], display: Display
) -> Iterator[tuple[Row, _Line]]:
    """A link has the references of its own rows, and the labels of its whole chain."""
    ends = [max(x + 1, y) for x, y in zip(starts, [*starts[1:], len(lines)], strict=False)]
    firsts = [at for at, link in enumerate(links) if not (at and link.continues)]
    is_one = not _ROWS_NUMBERED.fullmatch(display.opener.text)
    for first, stop in zip(firsts, [*firsts[1:], len(links)], strict=False):
        chain = lines if is_one else lines[starts[first] if first else 0 : ends[stop - 1]]
        labels = [x for line in chain for x in line.labels]
        for at in range(first, stop):
            own = lines[starts[at] : ends[at]]
            ordered = dict.fromkeys([*(x for line in own for x in line.labels), *labels])
            cites = [x for line in own for x in line.cites]
            yield Row(links[at], [*ordered], cites), lines[starts[at]]


def in_prose(tokens: Sequence[Token]) -> Iterator[Token | Inline]:
    """Words inside a display, with their formulas set apart."""
    formula: list[Token] | None = None
    for token in tokens:
        if token.text in ("$", r"\(", r"\)"):
            yield from [Inline(tuple(formula))] if formula else []
            formula = [] if formula is None else None
        elif formula is None:
            yield token
        else:
            formula.append(token)
