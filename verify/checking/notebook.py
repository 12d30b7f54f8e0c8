"""A result as HTML, for a notebook."""

from html import escape

from certiform.verify.checking.results import Result, point_text
from certiform.verify.kernel.terms import Term
from certiform.verify.language.latex import latex

_COLOURS = {"proved": "#007a5a", "refuted": "#b0450a"}


def html(result: Result) -> str:
    """Formulas are typeset by the notebook. Text is in `code`, which its typesetter skips."""
    shown = result.shown
    rows = {
        "variables": [_text(shown.kinds)] if shown.kinds else [],
        "where": [_maths(each) for each in shown.definitions],
        "given": [_maths(each) for each in shown.hypotheses],
        "claim": [_maths(shown.conclusion)],
        "witness": [_text(point_text(result.witness))] if result.witness else [],
        "why": [_text(line) for line in (result.detail or result.evidence).splitlines()],
        "warning": [_text(each) for each in result.warnings],
        "uses": [_text(each) for each in result.uses],
    }
    colour = _COLOURS.get(result.verdict, "#666666")
    name = f"{result.id}: {result.title}" if result.title else result.id
    cell = 'style="text-align:left;vertical-align:top"'
    body = "".join(
        f"<tr><th {cell}>{label}</th><td {cell}>{'<br>'.join(lines)}</td></tr>"
        for label, lines in rows.items()
        if lines
    )
    badge = f"background:{colour};color:white;padding:0.1em 0.5em;border-radius:0.3em"
    return f'<div><b style="{badge}">{result.verdict}</b> {_text(name)}<table>{body}</table></div>'


def _maths(term: Term) -> str:
    return rf"\(\displaystyle {escape(latex(term))}\)"


def _text(words: str) -> str:
    return f"<code>{escape(words)}</code>"
