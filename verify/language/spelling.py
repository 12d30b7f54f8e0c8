"""Names that are spelt alike, and the parts of a name."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Such as " Did you mean mu?", or nothing."""
    spelt = {spelt_out(each).lower(): each for each in known}
    close = get_close_matches(spelt_out(word[:80]).lower(), spelt, 1, cutoff)
    return f" Did you mean {spelt[close[0]]}?" if close else ""


def spelt_out(name: str) -> str:
    """With Greek letters by name: mu for μ, and Delta for Δ."""
    return "".join(map(_letter_spelt_out, name))


def _letter_spelt_out(letter: str) -> str:
    title = unicodedata.name(letter, "")
    if "GREEK" not in title:
        return letter
    word = title.split()[-1].lower().replace("lamda", "lambda")
    return word.capitalize() if letter.isupper() else word


def split(name: str) -> tuple[str, list[str]]:
    """The stem and the subscripts: x and [i, 2] for x_i_2, xᵢ_2 and the symbol x_{i,2}."""
    lowered = (c for c in name if unicodedata.decomposition(c).startswith("<sub>"))
    if first := next(lowered, None):
        name = name.replace(first, f"_{first}", 1)
    stem, *subscripts = re.split("(?<=[^_])[-+_,^ ]+", without_markup(name))
    return stem, [subscript.rstrip("'") for subscript in subscripts]


def without_markup(name: str) -> str:
    """Plain letters and digits, without the LaTeX that a sympy symbol's name may hold."""
    return re.sub(r"[\\{}()]", "", unicodedata.normalize("NFKC", name))


def stem_and_subscript(name: str) -> tuple[str, str]:
    """Such as W_gd and t for W_gd_t, or x and i for xᵢ. The subscript may be empty."""
    for at in range(max(len(name) - 9, 1), len(name)):
        if all(unicodedata.decomposition(c).startswith("<sub>") for c in name[at:]):
            return name[:at], unicodedata.normalize("NFKC", name[at:])
    stem, _, subscript = name.rpartition("_")
    return (stem, subscript) if stem and subscript else (name, "")
