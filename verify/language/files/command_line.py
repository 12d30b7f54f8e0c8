"""One claim, typed on the command line."""

from collections.abc import Sequence

from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.kinds import declarations, declared_twice
from certiform.verify.language.places import located
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.spelling import suggestion


def typed_claim(
    formula: str,
    given: Sequence[str],
    integers: Sequence[str],
    reals: Sequence[str],
    steps: Sequence[str],
    others: Sequence[str] = (),
    recurrence: Sequence[str] = (),
) -> Claim:
    """`others` are declarations such as "x,y:vector". A name with none is a real variable."""
    options = [("--integer", " ".join(integers), "integer"), ("--real", " ".join(reals), "real")]
    for each in others:
        names, colon, kind = each.partition(":")
        if not (colon and names.strip(" ,")):
            raise InputError(f"--var takes NAMES:KIND, such as x,y:vector, not {each[:80]!r}.")
        options.append(("--var", names, kind))
    kinds: dict[str, str] = {}
    places: dict[str, str] = {}
    for option, names, kind in options:
        with located(option):
            for name in declarations(dict.fromkeys(names.replace(",", " ").split(), kind)):
                if kinds.setdefault(name, kind.strip()) != kind.strip():
                    raise declared_twice(name, kinds[name], kind.strip())
                places[name] = option
    claim = Claim(
        formula,
        given,
        variables=kinds,
        steps=steps,
        recurrence=recurrence,
        title=one_line(formula),
        _context=Context(declaration="--{kind} {name}"),
    )
    used = {name for name, _ in claim.statement.symbols}
    used |= {each.head.value for each in claim.statement.recurrences}
    for name, option in places.items():
        if name not in used and (guess := suggestion(name, used - kinds.keys(), 0.8)):
            raise InputError(f"{option}: {name} is in no formula.{guess}")
    return claim
