"""A review as one page, with no script and nothing to fetch: the displays, coloured by status."""

from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import groupby

from certiform.figures.html import framed, mathml
from certiform.figures.review.typesetting import typeset
from certiform.verify.review.entries import Entry
from certiform.verify.review.findings import STATUSES, Finding, Review

MEANINGS = {
    "suspect": "fails where its premises hold, and looks like a slip",
    "follows": "derived from the premises that it lists",
    "given": "a definition, an assumption or an update rule",
    "open": "read, but not settled",
    "unread": "could not be read",
}


def page(review: Review) -> str:
    style = files(__package__).joinpath("review.css").read_text("utf-8")
    return framed(f"Review of {review.main.name}", "\n".join(_Page(review).parts()), style)


class _Page:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._ids = {each.entry: f"link-{at}" for at, each in enumerate(review.findings, 1)}

    def parts(self) -> Iterator[str]:
        review = self._review
        yield f'<h1 id="top">Review of {escape(review.main.name)}</h1>'
        if review.is_interrupted:
            yield "<p><strong>Interrupted: some links are not judged.</strong></p>"
        yield from (f'<p class="quiet">{escape(each)}</p>' for each in review.warnings)
        yield '<div class="legend">'
        for status in STATUSES:
            yield (
                f'<label class="{status}"><input type="checkbox" id="show-{status}" checked> '
                f"{_badge(status)} <strong>{review.counts[status]}</strong> "
                f'<span class="quiet">{MEANINGS[status]}</span></label>'
            )
        yield "</div>"
        yield "<h2>Worth a look</h2>"
        if not review.suspects:
            yield "<p>No link is suspect. That says nothing of those that are open or unread.</p>"
        for each in review.suspects:
            yield f'<article class="suspect"><h3>{self._place(each.entry)}</h3>'
            yield f'<div class="formula">{_formula(each.entry, whole=True)}</div>'
            yield f"{''.join(self._notes(each, briefly=True))}</article>"
        yield '<h2>The paper\'s displays</h2><p class="quiet">Click a line for its reading.</p>'
        yield from self._displays(review.findings)

    def _displays(self, findings: Sequence[Finding]) -> Iterator[str]:
        for (passage, file), own in groupby(
            findings, lambda each: (each.entry.passage, self._review.file(each.entry))
        ):
            title = f'{escape(passage.title)} <span class="quiet">{escape(file)}</span>'
            yield f"<section><h3>{title}</h3>"
            for _, links in groupby(own, lambda each: id(each.entry.display)):
                yield f'<div class="display">{"".join(map(self._link, links))}</div>'
            yield "</section>"

    def _link(self, finding: Finding) -> str:
        entry, status = finding.entry, finding.status
        goes_on = " goes-on" if entry.link and entry.link.continues else ""
        return (
            f'<details class="link {status}" id="{self._ids[entry]}"'
            f"{' open' * (status == 'suspect')}><summary>"
            f'<span class="line">{entry.at.line}</span>'
            f'<span class="sides{goes_on}">{_formula(entry)}</span>{_badge(status)}</summary>'
            f'<div class="notes">{"".join(self._notes(finding))}</div></details>\n'
        )

    def _notes(self, finding: Finding, briefly: bool = False) -> Iterator[str]:
        def row(name: str, content: str) -> str:
            return f"<dt>{name}</dt><dd>{content}</dd>"

        yield "<dl>"
        if finding.read_as and not briefly:
            yield row("Read as", _code(finding.read_as))
        if finding.repair:
            repaired = finding.repaired and mathml(finding.repaired)
            shown = f'<div class="formula">{repaired}</div>' if repaired else ""
            yield row("Repair", escape(finding.repair) + shown)
        if finding.witness:
            yield row("Witness", _code(finding.witness_text))
        if finding.reason:
            yield row("There" if finding.witness else "Why", escape(finding.reason))
        if finding.premises:
            items = (f"<li>{self._place(x)} {_code(y)}</li>" for x, y in finding.premises)
            yield row("Premises", f"<ul>{''.join(items)}</ul>")
        elif finding.status == "follows":
            yield row("Premises", "none")
        if finding.granted:
            yield row("Granted", "; ".join(map(_code, finding.granted)))
        yield "</dl>"

    def _place(self, entry: Entry) -> str:
        place = escape(f"{self._review.file(entry)}:{entry.at.line}")
        return f'<a href="#{self._ids[entry]}">{place}</a>' if entry in self._ids else place


def _formula(entry: Entry, whole: bool = False) -> str:
    """Its two sides apart, so that a long link breaks at its sign."""
    link = entry.link
    if not (link and (link.left or link.right)):
        source, line = entry.at.source, entry.at.line
        start = source.line_starts[line - 1]
        return _code(source.text[start : start + 300].partition("\n")[0].strip())
    left = link.left if whole or not link.continues else ()
    return typeset(left) + typeset([link.sign._replace(inside=(), words=""), *link.right])


def _badge(status: str) -> str:
    return f'<span class="badge {status}">{status}</span>'


def _code(words: str) -> str:
    return f"<code>{escape(words)}</code>"
