"""Names that are spelt alike, the parts of a name, and what a letter usually stands for."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega vartheta varkappa varpi varrho varsigma varphi"
)
_CAPITAL_GREEK = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
SMALL_GREEK, CAPITAL_GREEK = _SMALL_GREEK.split(), _CAPITAL_GREEK.split()
COUNTERS = (*"ijklmnstKMNT", "ell", "tau")
"""The letters that a paper counts with."""
_DECORATED = re.compile(
    r"(.+?)(?:hat|tilde|bar|check|breve|d?dot|vec|under|star|plus|minus|dagger|[0-9'])*"
)


def canonical(name: str) -> str:
    """One spelling for names that cannot be told apart, such as the micro sign and Greek mu."""
    return unicodedata.normalize("NFC", name).replace("\u00b5", "\u03bc")


@lru_cache(maxsize=4096)
def letter_of(name: str) -> str:
    """Without accents and scripts: eta for η₁, and x for xhat_t."""
    found = _DECORATED.fullmatch(spelt_out(split(name[:80])[0]))
    return found[1] if found else name


def looks_real(name: str) -> bool:
    """Whether papers would hardly count with this letter."""
    letter = letter_of(name)
    return letter not in COUNTERS and letter in (*"uvwxyz", "eps", *SMALL_GREEK, *CAPITAL_GREEK)


def is_order_of_growth(name: str) -> bool:
    return bool(re.fullmatch("(?:[OoÕ𝒪ΘΩ]|Theta|Omega)(?:cal|tilde)*(?:_.*)?", name))


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Such as " Did you mean mu?", or nothing."""
    spelt = {spelt_out(each).lower(): each for each in known}
    close = get_close_matches(spelt_out(word[:80]).lower(), spelt, 1, cutoff)
    return f" Did you mean {spelt[close[0]]}?" if close else ""


def spelt_out(name: str) -> str:
    """With Greek letters by name: mu for μ, and Delta for Δ."""
    return name if name.isascii() else "".join(map(_letter_spelt_out, name))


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
    for at in () if name.isascii() else range(max(len(name) - 9, 1), len(name)):
        if all(unicodedata.decomposition(c).startswith("<sub>") for c in name[at:]):
            return name[:at], unicodedata.normalize("NFKC", name[at:])
    stem, _, subscript = name.rpartition("_")
    return (stem, subscript) if stem and subscript else (name, "")
