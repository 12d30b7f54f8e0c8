"""The kinds of variable, as a user declares them: "real", "vector(n) sequence", "smooth(L)"."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.classes import MAPS as MAPS
from certiform.verify.kernel.classes import field_of as field_of
from certiform.verify.kernel.names import is_name
from certiform.verify.language.spelling import canonical, suggestion

SORTS = ("real", "integer")
MAX_SIZE = 1_000
"""Of a vector or a matrix, if it is a number."""

FORMS = {
    **{word: word for word in (*SORTS, "sequence", "vector", "noise", "convex_set", "norm")},
    "matrix": "matrix(m, n)",
    **{
        word: f"{word}({', '.join(x.value[0] for x in each.parameters)})".removesuffix("()")
        for word, each in CLASSES.items()
    },
}
"""How each kind is written."""
_KIND = re.compile(r"(\w+) ?(\(.*\))?(?: ?\b(sequence|family))?")


class Kind(NamedTuple):
    word: str
    arguments: str = ""
    """Its sizes or parameters as typed, in their brackets."""
    indexed: bool = False
    is_random: bool = False

    def __str__(self) -> str:
        is_told = not self.indexed or self.word == "sequence"
        many = " family" if self.word in MAPS else " sequence"
        told = f"{self.word}{self.arguments}{'' if is_told else many}"
        is_said = self.is_random and self.word != "noise"
        return f"random {told}".removesuffix(" real") if is_said else told

    @property
    def has_shape(self) -> bool:
        return self.word in ("vector", "matrix", "noise")


def kind_of(declared: str) -> Kind:
    """Raises `InputError` with the end of a sentence that starts with the variable's name."""
    if declared.split()[:1] == ["random"]:
        return _random(" ".join(declared.split()[1:]) or "real")
    found = _KIND.fullmatch(" ".join(declared.split()))
    word, arguments, sequence = found.groups("") if found else ("", "", "")
    if word == "real" and sequence == "sequence" and not arguments:
        word, sequence = "sequence", ""
    if word not in FORMS:
        advice = (
            suggestion(word or declared, [*FORMS, "random"])
            or " Put any bound among the hypotheses."
        )
        raise InputError(
            'must be "real" or "integer", or of another kind such as "sequence", "vector", '
            f'"matrix(m, n)" or "smooth_convex(L)".{advice}'
        )
    if sequence == "family" and word not in MAPS:
        raise InputError('cannot be such a family. One holds functions, as "convex family" does.')
    if sequence == "sequence" and word in MAPS:
        raise InputError(f'cannot be such a sequence. Write "{word}{arguments} family".')
    if sequence == "sequence" and word not in ("vector", "matrix"):
        raise InputError("cannot be such a sequence. One holds reals, vectors or matrices.")
    if word not in ("vector", "noise", "norm") and bool(arguments) != ("(" in FORMS[word]):
        raise InputError(f'must be declared as "{FORMS[word]}".')
    return Kind(word, arguments, bool(sequence) or word == "sequence", is_random=word == "noise")


def _random(values: str) -> Kind:
    if values.startswith("random"):
        raise InputError('has "random" twice.')
    kind = Kind("integer", indexed=True) if values == "integer sequence" else kind_of(values)
    if kind.word not in (*SORTS, "sequence", "vector", "matrix"):
        raise InputError(
            "cannot be random. A number, a vector or a matrix can, or a sequence of them. "
            'For a random function, take a family h at a "random integer" i, as in h[i](x).'
        )
    return kind._replace(is_random=True)


def declarations(variables: Mapping[str, object], symbols: Collection[str] = ()) -> dict[str, str]:
    """Each variable's kind, checked. The names of sympy's `symbols` may be any text."""
    kinds: dict[str, str] = {}
    for name, declared in variables.items():
        if not is_name(name) and name not in symbols:
            raise InputError(f"{name[:80]!r} cannot be the name of a variable.")
        kind = declared.strip() if isinstance(declared, str) else f"{declared}?"
        try:
            kind_of(kind)
        except InputError as error:
            raise InputError(f"{name} {error}") from None
        if (other := kinds.setdefault(canonical(name), kind)) != kind:
            raise declared_twice(name, kind, other)
    return kinds


def declared_twice(name: str, *kinds: str) -> InputError:
    return InputError(f"{name} is declared both {' and '.join(sorted(kinds, reverse=True))}.")
