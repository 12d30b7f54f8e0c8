"""Splits a formula into numbers, names and signs, each with its column."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from certiform.verify.errors import InputError
from certiform.verify.kernel.names import KEYWORDS, is_name, name_end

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


class ReadingError(InputError):
    """Bad input, unless exactly one of its `readings` makes sense of the whole claim."""

    readings: Sequence[Mapping[str, str]] = ()
    """Each gives kinds to names that the user has not declared."""


class FormulaError(ReadingError):
    """A formula cannot be read. The message shows the place."""

    def __init__(self, problem: str, formula: str, position: int) -> None:
        self.column = position + 1
        start = max(position - 50, 0)
        before, after = formula[start:position], formula[position : position + 30]
        before = f"...{before}" if start > 0 else before
        after = f"{after}..." if position + 30 < len(formula) else after
        shown = "".join(c if c.isprintable() else " " for c in before + after)
        super().__init__(f"column {self.column}: {problem}\n  {shown}\n  {' ' * len(before)}^")


@dataclass(frozen=True)
class Token:
    kind: Literal["number", "name", "sign", "end"]
    text: str
    """A name, a number as typed, or the one spelling of a sign or a keyword."""
    position: int
    value: Fraction = Fraction(0)


def canonical(name: str) -> str:
    """One spelling for names that cannot be told apart, such as the micro sign and Greek mu."""
    return unicodedata.normalize("NFC", name).replace("\u00b5", "\u03bc")


def tokens(formula: str) -> Iterator[Token]:
    if len(formula) > MAX_LENGTH:
        raise FormulaError(f"a formula has at most {MAX_LENGTH:,} characters.", formula, MAX_LENGTH)
    if lost := LOST_BACKSLASH.search(formula):
        command = "\\" + lost[0].translate(str.maketrans(_ESCAPES))[:30]
        problem = (
            f"{command} has lost its backslash, which starts an escape in double quotes. "
            'Use single quotes in TOML, and r"..." in Python.'
        )
        raise FormulaError(problem, formula, lost.start())
    at = 0
    while at < len(formula):
        if formula[at].isspace() or formula[at] in _INVISIBLE:
            end = at + 1
        elif found := _NUMBER.match(formula, at):
            end = found.end()
            yield Token("number", found[0], at, _value(found))
        elif found := _SIGN.match(formula, at):
            end = found.end()
            yield Token("sign", _SIGNS[found[0]], at)
        elif found := _RAISED.match(formula, at):
            end = found.end()
            plain = unicodedata.normalize("NFKC", found[0]).replace("−", "-")
            if len(plain) > MAX_DIGITS:
                raise FormulaError(f"a number has at most {MAX_DIGITS:,} digits.", formula, at)
            if _POWER_NEXT.match(formula, end):
                problem = "a power of a power is ambiguous. Write (x^2)^3 or x^(2^3)."
                raise FormulaError(problem, formula, at)
            yield Token("sign", "^", at)
            yield Token("number", plain, at, Fraction(int(plain)))
        elif (end := name_end(formula, at)) > at:
            name = canonical(formula[at:end])
            if not (name.endswith("_") and formula.startswith("{", end)):
                yield Token("sign" if name in KEYWORDS else "name", name, at)
            elif (found := _PLAIN_SUBSCRIPT.match(formula, end)) and is_name(name + found[1]):
                end = found.end()
                yield Token("name", canonical(name + found[1]), at)
            else:
                yield Token("name", name[:-1] or name, at)
                yield Token("sign", "_{", end - 1)
                end += 1
        else:
            problem = f"{formula[at]!r} has no meaning here. {_advice(formula[at])}"
            raise FormulaError(problem.rstrip(), formula, at)
        at = end
    yield Token("end", "", len(formula.rstrip()))


def _advice(character: str) -> str:
    return _ADVICE.get(character, "Write a power with ^." if _is_raised(character) else "")


def _is_raised(character: str) -> bool:
    return unicodedata.decomposition(character).startswith("<super>")


def _value(found: re.Match[str]) -> Fraction:
    digits, exponent = found[1].replace("_", ""), (found[2] or "0").replace("−", "-")
    if len(digits) > MAX_DIGITS:
        problem = f"a number has at most {MAX_DIGITS:,} digits."
    elif len(exponent) > MAX_DIGITS or abs(int(exponent)) > MAX_EXPONENT:
        problem = f"the exponent of a number is at most {MAX_EXPONENT:,}."
    else:
        return Fraction(digits) * Fraction(10) ** int(exponent)
    raise FormulaError(problem, found.string, found.start())
