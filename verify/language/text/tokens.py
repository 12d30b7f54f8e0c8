"""Splits a formula into numbers, names and signs, each with its column."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal, NamedTuple

from certiform.verify.kernel.names import KEYWORDS, is_name, name_end
from certiform.verify.language.spelling import canonical
from certiform.verify.language.syntax import NotationError, Source

MAX_LENGTH = 10_000
MAX_DIGITS = 1_000
MAX_EXPONENT = 10_000

_SPELLINGS = {
    "<=": "<= ≤ ⩽ ≦",
    ">=": ">= ≥ ⩾ ≧",
    "=": "== =",
    "!=": "!= ≠",
    "=>": "==> => -> ⇒ ⟹ →",
    "^": "** ^",
    "*": "* × · ⋅ ∗ ∙",
    "/": "/ ÷ ∕",
    "-": "- − –",
    "and": "&& & ∧",
    "or": "∨",
    "not": "~ ¬",
    "‖": "‖ ∥",
    "..": "..",
    **{sign: sign for sign in "+<>()[],|%√⌊⌋⌈⌉⟨⟩:}∀∈∞ᵀ⊤"},
}
_SIGNS = {typed: sign for sign, spellings in _SPELLINGS.items() for typed in spellings.split()}
_SIGN = re.compile("|".join(map(re.escape, sorted(_SIGNS, key=len, reverse=True))))
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"((?:{_DIGITS})?\.{_DIGITS}|{_DIGITS}(?:\.(?!\.))?)(?:[eE]([-+−]?[0-9]+))?")
_RAISED = re.compile("⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_INVISIBLE = "\u200b\u2060\ufeff"
_POWER_NEXT = re.compile(rf"[\s{_INVISIBLE}]*(?:\^|\*\*|{_RAISED.pattern})")
_COMMANDS = {
    # LaTeX commands whose backslash and first letter make one character in TOML or Python.
    "\n": "nu|ne|neq|neg|nabla|not|notin|norm|nleq|ngeq|nonumber",
    "\t": "theta|tau|times|to|top|tilde|text[a-z]*|tfrac|tan|tanh|tr|tag|triangle[a-z]*",
    "\r": "rho|right[a-z]*|rangle|rfloor|rceil|r[vV]ert|rm",
    "\a": "a[a-zA-Z]+",
    "\b": "b[a-zA-Z]+",
    "\f": "f[a-zA-Z]+",
    "\v": "v[a-zA-Z]+",
    "\x1b": "e[a-zA-Z]+",
}
_ESCAPES = dict(zip("\n\t\r\a\b\f\v\x1b", "ntrabfve", strict=True))
LOST_BACKSLASH = re.compile(
    "|".join(
        f"{character}{command.removeprefix(_ESCAPES[character])}(?![a-zA-Z])"
        for character, commands in _COMMANDS.items()
        for command in commands.split("|")
    )
)
_LATEX = re.compile(r"[\\$]|(?<!_)\{")
_NO_LATEX = "LaTeX is not read here. Write x/y, sqrt(x), x <= y, nu."
ONE_STEP = "For a value of a sequence, write x_{t+1}."
_PLAIN_SUBSCRIPT = re.compile(r"\{\s*(\w+)\s*\}")
_ADVICE = {
    "∇": "Write a gradient as grad(f, x).",
    "@": "Write a product of matrices with *.",
    **dict.fromkeys("⪰⪯≽≼", "Write psd(A - B) to say that A - B is positive semidefinite."),
    **dict.fromkeys("₊₋₍", ONE_STEP),
    **dict.fromkeys("±∓", "State the two signs as two formulas."),
    "\\": _NO_LATEX,
    "$": _NO_LATEX,
    "{": "Group with round brackets, as in x^(n + 1).",
    "!": "Write n! as factorial(n); 'not equal' is !=.",
    ";": "Join formulas with 'and'.",
    "∑": "Write a sum as Sum(1/i, (i, 1, n)).",
    "≈": "State a bound, such as abs(x - y) <= 1e-6.",
}


class Token(NamedTuple):
    kind: Literal["number", "name", "sign", "end"]
    text: str
    """A name, a number as `Fraction` reads it, or the one spelling of a sign or a keyword."""
    source: Source
    offset: int


def is_latex(formula: object) -> bool:
    """One with a lost backslash is left to the text reader, which says how to quote it."""
    if not isinstance(formula, str) or len(formula) > MAX_LENGTH:
        return False
    return bool(_LATEX.search(formula)) and not LOST_BACKSLASH.search(formula)


def tokens(source: Source, limited: bool = True) -> Iterator[Token]:
    """Text that a printer wrote is not `limited`, since it may be longer than what was typed."""
    formula = source.text

    def refusal(problem: str, offset: int) -> NotationError:
        return NotationError(problem, Token("end", "", source, offset))

    if limited and len(formula) > MAX_LENGTH:
        raise refusal(f"a formula has at most {MAX_LENGTH:,} characters.", MAX_LENGTH)
    if lost := LOST_BACKSLASH.search(formula):
        command = "\\" + lost[0].translate(str.maketrans(_ESCAPES))[:30]
        problem = (
            f"{command} has lost its backslash, which starts an escape in double quotes. "
            'Use single quotes in TOML, and r"..." in Python.'
        )
        raise refusal(problem, lost.start())
    at = 0
    while at < len(formula):
        if formula[at].isspace() or formula[at] in _INVISIBLE:
            end = at + 1
        elif found := _NUMBER.match(formula, at):
            end = found.end()
            if limited and (problem := _past_limits(found)):
                raise refusal(problem, at)
            yield Token("number", found[0].replace("_", "").replace("−", "-"), source, at)
        elif found := _SIGN.match(formula, at):
            end = found.end()
            yield Token("sign", _SIGNS[found[0]], source, at)
        elif found := _RAISED.match(formula, at):
            end = found.end()
            plain = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
            if len(plain) > MAX_DIGITS:
                raise refusal(f"a number has at most {MAX_DIGITS:,} digits.", at)
            if _POWER_NEXT.match(formula, end):
                raise refusal("a power of a power is ambiguous. Write (x^2)^3 or x^(2^3).", at)
            yield Token("sign", "^", source, at)
            yield Token("number", plain, source, at)
        elif (end := name_end(formula, at)) > at:
            name = canonical(formula[at:end])
            if not (name.endswith("_") and formula.startswith("{", end)):
                yield Token("sign" if name in KEYWORDS else "name", name, source, at)
            elif (found := _PLAIN_SUBSCRIPT.match(formula, end)) and is_name(name + found[1]):
                end = found.end()
                yield Token("name", canonical(name + found[1]), source, at)
            else:
                yield Token("name", name[:-1] or name, source, at)
                yield Token("sign", "_{", source, end - 1)
                end += 1
        else:
            problem = f"{formula[at]!r} has no meaning here. {_advice(formula[at])}"
            raise refusal(problem.rstrip(), at)
        at = end
    yield Token("end", "", source, len(formula.rstrip()))


def _advice(character: str) -> str:
    return _ADVICE.get(character, "Write a power with ^." if _is_raised(character) else "")


def _is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def _past_limits(number: re.Match[str]) -> str:
    exponent = (number[2] or "0").replace("−", "-")
    if len(number[1].replace("_", "")) > MAX_DIGITS:
        return f"a number has at most {MAX_DIGITS:,} digits."
    if len(exponent) > MAX_DIGITS or abs(int(exponent)) > MAX_EXPONENT:
        return f"the exponent of a number is at most {MAX_EXPONENT:,}."
    return ""
