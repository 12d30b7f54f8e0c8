"""One claim, typed on the command line."""

from collections.abc import Sequence

from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim
from certiform.verify.language.names import Names, suggestion
from certiform.verify.language.printing import one_line
from certiform.verify.language.reading import declarations, located


def typed_claim(
    formula: str,
    given: Sequence[str],
    integers: Sequence[str],
    reals: Sequence[str],
    steps: Sequence[str],
) -> Claim:
    """Each name is a real variable, unless it is among the integers."""
    sorts: dict[str, str] = {}
    for sort, lists in ("integer", integers), ("real", reals):
        with located(f"--{sort}"):
            declared = declarations(dict.fromkeys(" ".join(lists).replace(",", " ").split(), sort))
            if both := sorted(declared.keys() & sorts.keys()):
                raise InputError(f"{both[0]} is declared both real and integer.")
        sorts |= declared
    names = Names({}, implicit=True, declaration="--{sort} {name}")
    claim = Claim(
        formula, given, variables=sorts, steps=steps, title=one_line(formula), _names=names
    )
    used = [name for name, _ in claim.statement.symbols]
    for name, sort in sorts.items():
        if name not in used and (guess := suggestion(name, set(used) - sorts.keys(), 0.8)):
            raise InputError(f"--{sort}: {name} is in no formula.{guess}")
    return claim
