"""What the names in a formula stand for, and what to say about one that is not known."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import pairwise

from certiform.verify.kernel.building import FALSE, PI, TRUE, variable
from certiform.verify.kernel.operators import SMOOTH
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.functions import FUNCTIONS, UNSUPPORTED
from certiform.verify.language.tokens import NO_VECTORS, ONE_STEP, Token

_TRUTHS = {"True": TRUE, "true": TRUE, "False": FALSE, "false": FALSE}
_AMBIGUOUS = {
    "e": "For Euler's number write exp(1), and exp(x) for e^x",
    **dict.fromkeys(("oo", "inf", "Inf", "infinity", "nan", "NaN"), "Every value is finite"),
}
_ORDERS = ("O", "o", "Õ", "𝒪", "Theta", "Θ", "Omega", "Ω")
_INDEX = re.compile(r"[(\[] (?:\w+|\w+ [-+] [0-9]+) [)\]]")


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
        if name in ("pi", "π"):
            return PI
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

    def not_a_function(self, name: str, formula: Sequence[Token], bracket: Token) -> str:
        """Why a bracket cannot follow this name, with the advice that fits the formula."""
        is_number = name in self.variables or any(
            token.text == name and after.text not in ("(", "[")
            for token, after in pairwise(formula)
        )
        if name in _ORDERS and not is_number:
            return f"{name}(...) hides a constant. State the bound with one, as in x <= 3*sqrt(n)"
        if name in ("E", "𝔼", "Var", "P", "Pr") and not is_number:
            return f"{name} is not a function. Expectations and probabilities are not supported"
        if name in ("norm", "dot", "transpose") and not is_number:
            return f"{name} is not supported. {NO_VECTORS}"
        if name.lower() in UNSUPPORTED and name not in self.variables:
            return (
                f"{name} is not supported. Formulas may use powers, {', '.join(SMOOTH)}, sqrt, "
                "abs, min, max, floor, ceil, sign, mod, factorial, binomial, Sum and Piecewise"
            )
        known = [*FUNCTIONS, "Sum", "Piecewise", *self.sequences]
        guess = "" if name in self.variables or len(name) < 3 else suggestion(name, known, 0.7)
        following = " ".join(token.text for token in formula[formula.index(bracket) :])
        if name.endswith("_") or (not guess and not is_number and _INDEX.match(following)):
            return f"{name} is not a known function or sequence. {ONE_STEP}"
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
