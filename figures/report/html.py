"""A document as one HTML page."""

from base64 import b64encode
from collections.abc import Sequence
from html import escape

from certiform.figures.html import framed, mathml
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
)

_PIXELS_PER_INCH = 125


def page(title: str, blocks: Sequence[Block]) -> str:
    return framed(title, _blocks(blocks))


def _blocks(blocks: Sequence[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Heading(level, line, place):
            return f'<h{level} id="{place}">{_line(line)}</h{level}>'
        case Paragraph(line, quiet):
            return ('<p class="quiet">' if quiet else "<p>") + f"{_line(line)}</p>"
        case Formulas(label, terms, compact):
            boxes = "".join(f'<div class="formula">{mathml(term)}</div>' for term in terms)
            named = f'<div class="label">{escape(label)}</div>' if label else ""
            return f'{named}<div class="formulas{" compact" * compact}">{boxes}</div>'
        case Table(header, rows):
            head = "".join(f"<th>{escape(name)}</th>" for name in header)
            cells = ("".join(f"<td>{_line(cell)}</td>" for cell in row) for row in rows)
            body = "\n".join(f"<tr>{row}</tr>" for row in cells)
            return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>"
        case Picture(name, png, title, caption, inches):
            return (
                f'<figure id="{anchor("figure", name)}"><div><img alt="{escape(title)}" '
                f'width="{inches * _PIXELS_PER_INCH:.0f}" '
                f'src="data:image/png;base64,{b64encode(png).decode()}"></div>'
                + (f"<figcaption>{escape(caption)}</figcaption>" if caption else "")
                + "</figure>"
            )
        case Diagram(_, svg, _):
            return f'<div class="diagram">{svg}</div>'
        case Fold(summary, blocks, folded):
            opening = f"<details{' open' * (not folded)}><summary>{escape(summary)}</summary>"
            return f"{opening}\n{_blocks(blocks)}</details>"
        case Card(blocks, kind):
            return f'<article class="{kind}">\n{_blocks(blocks)}</article>'


def _line(line: Line) -> str:
    return "".join(map(_inline, line))


def _inline(part: Inline) -> str:
    match part:
        case str():
            return escape(part)
        case Code(words):
            return f"<code>{escape(words)}</code>"
        case Strong(words):
            return f"<strong>{escape(words)}</strong>"
        case Badge(words, kind):
            return f'<span class="badge {kind}">{escape(words)}</span>'
        case Link(label, place):
            return f'<a href="#{place}">{_inline(label)}</a>'
