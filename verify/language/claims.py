"""A user's claim, read and ready for the prover."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import all_of, conjuncts
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.doubts import name_warnings, typing_warnings
from certiform.verify.language.names import Names, suggestion
from certiform.verify.language.parser import parse_formula
from certiform.verify.language.recurrences import declared_by, from_the_start, recurrences_of
from certiform.verify.language.subscripts import subscript_warnings
from certiform.verify.language.tokens import FormulaError, canonical

EXPECTATIONS = ("proved", "refuted", "checked", "vacuous", "undecided")
SORTS = ("real", "integer")
MAX_FORMULAS = 100
"""In each list of one claim."""

Formula = str | Term


@dataclass(frozen=True, kw_only=True)
class UserClaim:
    statement: Statement
    expect: str = "proved"
    steps: tuple[Term, ...] = ()
    """What to prove first, in order: the closed forms, then the user's steps."""
    uses: tuple[str, ...] = ()
    """The ids of earlier claims."""
    title: str = ""
    source: str = ""
    repair: str | None = None
    warnings: tuple[str, ...] = ()
    """Where a formula may have been read otherwise than it was meant."""

    def __post_init__(self) -> None:
        if self.expect not in EXPECTATIONS:
            guess = suggestion(self.expect, EXPECTATIONS)
            raise InputError(f"expect must be one of {', '.join(EXPECTATIONS)}.{guess}")

    @property
    def id(self) -> str:
        return self.statement.id


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of the message of any bad input."""
    try:
        yield
    except InputError as error:
        joint = ", " if isinstance(error, FormulaError | ClaimError) else ": "
        raise ClaimError(f"{place}{joint}{error}") from None
    except (MalformedError, TooLargeError) as error:
        raise ClaimError(f"{place}: {error}.") from None


class ClaimError(InputError):
    """Bad input in a claim. The message starts with the place."""


def declarations(variables: Mapping[str, object], symbols: Collection[str] = ()) -> dict[str, str]:
    """Each variable's sort, checked. The names of sympy's `symbols` may be any text."""
    sorts: dict[str, str] = {}
    for name, sort in variables.items():
        if not is_name(name) and name not in symbols:
            raise InputError(f"{name[:80]!r} cannot be the name of a variable.")
        if not isinstance(sort, str) or sort not in SORTS:
            advice = suggestion(str(sort), SORTS) or " Put any bound among the hypotheses."
            raise InputError(f'{name} must be "real" or "integer".{advice}')
        if sorts.setdefault(canonical(name), sort) != sort:
            raise InputError(f"{name} is declared both real and integer.")
    return sorts


def read_claim(
    claim_id: str,
    claim: Formula,
    names: Names,
    *,
    given: Sequence[Formula] = (),
    steps: Sequence[Formula] = (),
    recurrence: Sequence[Formula] = (),
    closed_form: Sequence[Formula] = (),
    inferred: Collection[str] = (),
) -> UserClaim:
    """A claim from its formulas, each typed or already a term.

    The user did not declare the `inferred` names: their sorts come from sympy's symbols.
    """
    declared = names.variables.keys() - set(inferred)
    with located("recurrence"):
        sequences, indices = declared_by(recurrence)
        for name in sequences:
            if name in names.variables:
                raise InputError(f"{name} is a sequence, so it cannot be a variable too.")
        for name in indices:
            if names.variables.get(name) == "real":
                raise InputError(f"{name} is an index, so it cannot be real.")
    variables = {**dict.fromkeys(indices, "integer"), **names.variables}
    names = replace(names, variables=variables, sequences=[*names.sequences, *sequences])

    def read(key: str, formulas: Sequence[Formula]) -> list[Term]:
        if len(formulas) > MAX_FORMULAS:
            raise InputError(f"{key} has more than {MAX_FORMULAS} formulas.")
        terms = []
        for position, formula in enumerate(formulas, 1):
            with located(f"{key} {position}" if formulas[1:] else key):
                terms.append(parse_formula(formula, names) if isinstance(formula, str) else formula)
        return terms

    equations, closed_forms = read("recurrence", recurrence), read("closed_form", closed_form)
    hypotheses = tuple(part for each in read("given", given) for part in conjuncts(each))
    (conclusion,), lines = read("claim", [claim]), read("step", steps)
    with located("recurrence"):
        recurrences = recurrences_of(equations)
    with located("closed_form"):
        first = [from_the_start(each, recurrences) for each in closed_forms]
    if first:
        # A closed form is claimed too, so that a wrong one is refuted and not merely unused.
        conclusion = all_of(*first, conclusion)
    with located("recurrence" if equations else "claim"):
        statement = Statement(claim_id, hypotheses, conclusion, recurrences)
    terms = [*statement.equations, *hypotheses, conclusion, *lines]
    typed = (*recurrence, *closed_form, *given, claim, *steps)
    texts = [each for each in typed if isinstance(each, str)]
    warnings = dict.fromkeys(
        (
            *subscript_warnings(statement, terms, texts, declared, names.declaration),
            *name_warnings(terms, declared),
            *typing_warnings(texts, terms),
        )
    )
    return UserClaim(statement=statement, steps=(*first, *lines), warnings=tuple(warnings))
