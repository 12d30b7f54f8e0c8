"""What the names in a formula stand for, and what to say about one that is not known."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from verify.proof.logic.terms import FALSE, TRUE, MalformedError, Term, variable
from verify.user.functions import FUNCTIONS, UNSUPPORTED

_TRUTHS = {"True": TRUE, "true": TRUE, "False": FALSE, "false": FALSE}
_AMBIGUOUS = {
    "e": "For Euler's number write exp(1), and exp(x) for e^x",
    **dict.fromkeys(("pi", "π"), "The constant 3.14... is not supported"),
    **dict.fromkeys(("oo", "inf", "Inf", "infinity", "nan", "NaN"), "Every value is finite"),
}


@dataclass(frozen=True)
class Names:
    variables: Mapping[str, str]
    """Each declared variable's sort: real or integer."""
    sequences: Collection[str] = ()
    implicit: bool = False
    """Whether a name that is not declared is a real variable."""
    declaration: str = field(default='variables = {{ {name} = "{sort}" }}', kw_only=True)
    """How the user declares a variable, for messages."""

    def term(self, name: str) -> Term:
        if name in self.variables:
            return variable(name, self.variables[name])
        if name in _TRUTHS:
            return _TRUTHS[name]
        if name in self.sequences:
            raise MalformedError(f"{name} is a sequence. Give it an index, as in {name}(n)")
        if name in FUNCTIONS or name in UNSUPPORTED:
            raise MalformedError(
                f"{name} is a function, so write {name}(...). {self._or_declare(name)}"
            )
        if name in _AMBIGUOUS:
            raise MalformedError(
                f"{name} is not declared. {_AMBIGUOUS[name]}. {self._or_declare(name)}"
            )
        if self.implicit:
            return variable(name)
        guess = self._product(name) or suggestion(name, self.variables)
        raise MalformedError(f"{name} is not declared.{guess} {self._or_declare(name)}")

    def not_a_function(self, name: str) -> str:
        if name.lower() in UNSUPPORTED and name not in self.variables:
            return (
                f"{name} is not supported. Formulas may use powers, exp, log, sqrt, abs, min, "
                "max, floor, ceil, sign, mod, Sum and Piecewise"
            )
        known = [*FUNCTIONS, "Sum", "Piecewise", *self.sequences]
        guess = "" if name in self.variables or len(name) < 3 else suggestion(name, known, 0.7)
        return f"{name} is not a function.{guess or f' For a product, write {name}*(...)'}"

    def declare(self, name: str, sort: str) -> str:
        return self.declaration.format(name=name, sort=sort)

    def _or_declare(self, name: str) -> str:
        return f"For a variable, declare it: {self.declare(name, 'real')}"

    def _product(self, name: str) -> str:
        for first in self.variables:
            if name.startswith(first) and (rest := name.removeprefix(first)) in self.variables:
                return f" Did you mean {first}*{rest}?"
        return ""


def suggestion(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Such as " Did you mean mu?", or nothing."""
    spelt = {_spelt_out(each): each for each in known}
    close = get_close_matches(_spelt_out(word[:80]), spelt, 1, cutoff)
    return f" Did you mean {spelt[close[0]]}?" if close else ""


def _spelt_out(name: str) -> str:
    """In lower case, with Greek letters by name."""
    titles = ((character, unicodedata.name(character, "")) for character in name)
    return "".join(title.split()[-1] if "GREEK" in title else c for c, title in titles).lower()
