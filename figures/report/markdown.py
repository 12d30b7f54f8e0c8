"""A document as GitHub-flavoured Markdown, with its images as files beside it."""

import re
from collections.abc import Sequence
from html import escape

from certiform.figures.report.document import (
    Badge,
    Block,
    Card,
    Code,
    Diagram,
    Fold,
    Formulas,
    Heading,
    Inline,
    Line,
    Link,
    Paragraph,
    Picture,
    Strong,
    Table,
    anchor,
    walk,
)
from certiform.verify.language.printing.latex import latex

IMAGES = "report-images"
_MARKUP = re.compile(r"[\\`*_\[\]<>&$|~#@{}]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def page(blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_block, blocks)) + "\n"


def images(blocks: Sequence[Block]) -> dict[str, bytes]:
    """The files that the page refers to, by their paths from its folder."""
    return {
        _path(block): block.png if isinstance(block, Picture) else block.svg.encode()
        for block in walk(blocks)
        if isinstance(block, Picture | Diagram)
    }


def _path(block: Picture | Diagram) -> str:
    return f"{IMAGES}/{block.name}.{'png' if isinstance(block, Picture) else 'svg'}"


def _block(block: Block) -> str:
    match block:
        case Heading(level, line, place):
            return f'{"#" * level} <a id="{place}"></a>{_line(line)}'
        case Paragraph(line, _):
            return _BLOCK_START.sub(r"\1\\\2", _line(line))
        case Formulas(label, terms, _):
            rows = " \\\\\n".join(f"& {latex(term)}" for term in terms)
            named = f"*{_text(label)}*\n\n" if label else ""
            return f"{named}$$\n\\begin{{aligned}}\n{rows}\n\\end{{aligned}}\n$$"
        case Table(header, rows):
            lines = [header, ["---"] * len(header), *([*map(_line, row)] for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Picture(name, _, title, caption, _):
            image = f'<a id="{anchor("figure", name)}"></a>![{_text(title)}]({_path(block)})'
            return f"{image}\n\n{_text(caption)}".rstrip()
        case Diagram(_, _, title):
            return f"![{_text(title)}]({_path(block)})"
        case Fold(summary, blocks, folded):
            opening = f"<details{' open' * (not folded)}><summary>{escape(summary)}</summary>"
            return f"{opening}\n\n{page(blocks)}\n</details>"
        case Card(blocks, _):
            return page(blocks).rstrip()


def _line(line: Line) -> str:
    return "".join(map(_inline, line)).strip()


def _inline(part: Inline) -> str:
    match part:
        case str():
            return _text(part)
        case Code(words):
            return _text(words) if re.search(r"[`|\\<$\n\r]|^$", words) else f"`{words}`"
        case Strong(words) | Badge(words, _):
            return f"**{_text(words).strip()}**"
        case Link(label, place):
            return f"[{_inline(label)}](#{place})"


def _text(words: str) -> str:
    """On one line, with every sign that could start markup, maths or a link escaped."""
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", words))
