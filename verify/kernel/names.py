"""Which names a statement may have, so that it cannot be shown as another statement."""

import unicodedata

KEYWORDS = ("and", "or", "not", "if", "then", "else")
MAX_LENGTH = 10_000

_LATER = "0123456789₀₁₂₃₄₅₆₇₈₉'"
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_LOOK_ALIKE = str.maketrans(
    "АВЕКМНОРСТХЅІЈаеорсухѕіјһԁԛԝΑΒΕΖΗΙΚΜΝΟΡΤΥΧοµɡօ",
    "ABEKMHOPCTXSIJaeopcyxsijhdqwABEZHIKMNOPTYXoμgo",
) | {0xFB00: "ff", 0xFB01: "fi", 0xFB02: "fl"}


def name_end(text: str, start: int) -> int:
    """Where a name ends: letters, and after the first also digits, accents and primes."""
    for at in range(start, len(text)):
        character = text[at]
        is_raised = unicodedata.decomposition(character).startswith("<super>")
        is_letter = character.isalpha() and not is_raised and character not in _BLANK_LETTERS
        may_follow = character in _LATER or unicodedata.combining(character)
        if not (is_letter or character == "_" or (may_follow and at > start)):
            return at
    return len(text)


def is_name(text: str) -> bool:
    return bool(text) and name_end(text, 0) == len(text) and text not in KEYWORDS


def is_visible(name: str) -> bool:
    """Whether all of a name can be shown, if need be in quotes, as a sympy symbol's `\\eta` is."""
    hidden = any(character in _BLANK_LETTERS or character in '"“”' for character in name)
    return 0 < len(name) <= MAX_LENGTH and name.isprintable() and not hidden


def appearance(name: str) -> str:
    """The same for names that a reader cannot tell apart, such as a Latin and a Cyrillic x."""
    seen = (c for c in name if unicodedata.combining(c) or unicodedata.category(c) != "Mn")
    return unicodedata.normalize("NFC", "".join(seen)).translate(_LOOK_ALIKE)
