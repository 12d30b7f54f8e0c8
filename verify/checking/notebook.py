"""A result as HTML, for a notebook."""

from collections.abc import Mapping, Sequence
from html import escape

from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.shown import Shown

_COLOURS = {"proved": "#007a5a", "refuted": "#b0450a"}


def html(verdict: str, name: str, shown: Shown, findings: Mapping[str, Sequence[str]]) -> str:
    """Formulas are typeset by the notebook. Text is in `code`, which its typesetter skips."""
    rows = {
        "variables": [_text(shown.kinds)] if shown.kinds else [],
        "where": [_maths(each) for each in shown.definitions],
        "given": [_maths(each) for each in shown.hypotheses],
        "claim": [_maths(shown.conclusion)],
        **{label: [*map(_text, lines)] for label, lines in findings.items()},
    }
    colour = _COLOURS.get(verdict, "#666666")
    cell = 'style="text-align:left;vertical-align:top"'
    body = "".join(
        f"<tr><th {cell}>{label}</th><td {cell}>{'<br>'.join(lines)}</td></tr>"
        for label, lines in rows.items()
        if lines
    )
    badge = f"background:{colour};color:white;padding:0.1em 0.5em;border-radius:0.3em"
    return f'<div><b style="{badge}">{verdict}</b> {_text(name)}<table>{body}</table></div>'


def _maths(term: Term) -> str:
    return rf"\(\displaystyle {escape(latex(term))}\)"


def _text(words: str) -> str:
    return f"<code>{escape(words)}</code>"
