"""What all our pages share. They have no script and nothing to fetch, and maths is MathML."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import escape, unescape
from importlib.resources import files
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element

from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_NOT_LAYOUT = ("href", "style", "class", "id", "mathcolor", "mathbackground")


def framed(title: str, body: str, more_style: str = "") -> str:
    style = files(__package__).joinpath("pages.css").read_text("utf-8") + more_style
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escape(title)}</title>\n<style>\n{style}</style>\n</head>\n"
        f"<body>\n<main>\n{body}\n</main>\n</body>\n</html>\n"
    )


@lru_cache(maxsize=4096)
def mathml(term: Term) -> str:
    """A term, typeset. One that is nested too deeply for the converter is shown as text."""
    return mathml_of(latex(term)) or f"<code>{escape(text(term))}</code>"


def mathml_of(source: str) -> str:
    """With no link or style of its own. It is empty if the converter cannot take this LaTeX."""
    try:
        root = convert_to_element(source)
        root.attrib = {"displaystyle": "true"}
        for element in root.iter():
            # The converter writes signs as character references, inside the elements' text.
            element.text = element.text and unescape(element.text)
            if element.text and (font := element.get("mathvariant", "normal")) != "normal":
                element.text = "".join(_in_font(each, font) for each in element.text)
            for name in _NOT_LAYOUT:
                element.attrib.pop(name, None)
        return tostring(root, "unicode", short_empty_elements=False)
    except Exception:  # Its errors have no common class, and some are built-in ones.
        return ""


def _in_font(letter: str, font: str) -> str:
    """Chromium ignores `mathvariant`, so a bold or script letter needs its own character."""
    plain = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in ("MATHEMATICAL ", ""):
        with suppress(KeyError):
            style = font if font == "double-struck" else font.replace("-", " ")
            return unicodedata.lookup(f"{prefix}{style.upper()} {plain}")
    return letter
