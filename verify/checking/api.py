"""`Claim` and `prove`, for scripts and notebooks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from inspect import GEN_CLOSED, getgeneratorstate, isgenerator
from pathlib import Path
from typing import Any

import sympy

from certiform.verify.checking.certificates.document import check_destination
from certiform.verify.checking.certificates.saving import save_certificate
from certiform.verify.checking.check import check_claim
from certiform.verify.checking.explanation import entry
from certiform.verify.checking.notebook import html
from certiform.verify.checking.prover import SECONDS, checked_seconds
from certiform.verify.checking.reported import Reported
from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, TRUE
from certiform.verify.language.claims import Formula, UserClaim, declarations, located, read_claim
from certiform.verify.language.claims_file import checked_id, one_line
from certiform.verify.language.names import Names
from certiform.verify.language.symbolic import formula_of, hypotheses_of, name_of

_LISTS = ("given", "steps", "recurrence", "closed_form")


@dataclass(frozen=True, eq=False)
class Claim:
    """A claim, with the keys of a claims file. Each formula is a sympy relation or a string.

    A symbol's assumptions are hypotheses. sympy simplifies as it builds, so x/x is already 1:
    a string is read exactly as written.
    """

    claim: Any
    given: Any = ()
    _: KW_ONLY
    id: str = "claim"
    variables: Mapping[str, str] | None = None
    """The sorts of names in strings, such as {"n": "integer"}. Other names are real."""
    uses: "Sequence[Claim | Outcome] | Claim | Outcome" = ()
    steps: Any = ()
    recurrence: Any = ()
    closed_form: Any = ()
    expect: str = "proved"
    title: str = ""

    def __post_init__(self) -> None:
        """Copy the arguments, so that the claim stays the same however often it is read."""
        for key in (*_LISTS, "uses"):
            value = getattr(self, key)
            if isinstance(value, Iterable) and not isinstance(value, str | tuple):
                object.__setattr__(self, key, _listed(value))
        if isinstance(self.variables, Mapping):
            object.__setattr__(self, "variables", dict(self.variables))


@dataclass(frozen=True, kw_only=True, repr=False)
class Outcome(Reported):
    """What `prove` returns. It is true only if the claim is proved."""

    def __bool__(self) -> bool:
        return self.verdict == "proved"

    def __repr__(self) -> str:
        return "\n".join(entry(self))

    def _repr_html_(self) -> str:
        return html(self)

    def explain(self) -> str:
        """The statement, the steps, and all that they rest on."""
        return "\n".join(self.explanation())

    def save(self, path: Path | str) -> None:
        """Write a certificate, for `certiform recheck`."""
        check_destination(Path(path))
        if not save_certificate(Path(path), [self]):
            raise InputError(f"{self.id} is {self.verdict}, so it has no certificate.")


def prove(claim: Any, given: Any = (), *, timeout: float = SECONDS, **keys: Any) -> Outcome:
    """Prove or refute a `Claim`, or a formula with the other arguments of one.

    `timeout` is a hard limit in seconds of CPU time, for this claim and for each that it uses.
    """
    if isinstance(claim, Claim):
        claim = replace(claim, given=[*_listed(claim.given), *_listed(given)], **keys)
    else:
        claim = Claim(claim, given, **keys)
    return _prove(claim, checked_seconds(timeout), {})


def _prove(claim: Claim, seconds: float, done: dict[Claim, Outcome]) -> Outcome:
    if claim not in done:
        read, used = _read(claim), _listed(claim.uses)
        if not all(isinstance(each, Claim | Outcome) for each in used):
            raise InputError("uses takes claims, or what prove returned for them.")
        lemmas = [
            each if isinstance(each, Outcome) else _prove(each, seconds, done) for each in used
        ]
        result = check_claim(read, lemmas, seconds, setting="prove(..., timeout=SECONDS)")
        done[claim] = Outcome(**{each.name: getattr(result, each.name) for each in fields(result)})
    return done[claim]


def _read(claim: Claim) -> UserClaim:
    lists = {key: _listed(getattr(claim, key)) for key in _LISTS}
    (conclusion,) = _formulas("claim", [claim.claim])
    formulas = {key: _formulas(key, each) for key, each in lists.items()}
    if conclusion in (TRUE, FALSE) or FALSE in formulas["given"]:
        raise InputError(
            "sympy has already reduced a formula to True or False, and that is no proof. "
            "Give it as a string, or build it with evaluate=False."
        )
    symbols = _symbols([claim.claim, *(each for key in _LISTS for each in lists[key])])
    with located("variables"):
        sorts = declarations(claim.variables or {}, symbols)
    inferred = symbols.keys() - sorts.keys()
    for name, symbol in symbols.items():
        sort = "integer" if symbol.is_integer else "real"
        if sorts.setdefault(name, sort) != sort:
            raise InputError(f"The symbol {name} is {sort}, but it is declared {sorts[name]}.")
    assumed = [formula for symbol in symbols.values() for formula in hypotheses_of(symbol)]
    formulas["given"] = [*assumed, *(each for each in formulas["given"] if each != TRUE)]
    names = Names(sorts, implicit=True, declaration='variables={{"{name}": "{sort}"}}')
    read = read_claim(checked_id(claim.id), conclusion, names, inferred=inferred, **formulas)
    defined = {recurrence.head.value for recurrence in read.statement.recurrences}
    for name, kind in read.statement.symbols:
        if kind == "function" and name not in defined:
            raise InputError(f"No recurrence defines {name}.")
    return replace(read, expect=claim.expect, title=one_line(claim.title))


def _listed(value: Any) -> list[Any]:
    if isgenerator(value) and getgeneratorstate(value) == GEN_CLOSED:
        raise InputError("This generator is already used up. Give a list.")
    return [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)


def _formulas(key: str, expressions: list[Any]) -> list[Formula]:
    with located(key):
        return [each if isinstance(each, str) else formula_of(each) for each in expressions]


def _symbols(expressions: list[Any]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for expression in expressions:
        for symbol in expression.free_symbols if isinstance(expression, sympy.Basic) else ():
            if found.setdefault(name := name_of(symbol), symbol) != symbol:
                raise InputError(f"Two different symbols are named {name}.")
    return dict(sorted(found.items()))
