"""A claim, whoever wrote it: a user in a file or in Python, or a page of `theory/`."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from inspect import GEN_CLOSED, getgeneratorstate, isgenerator
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, runtime_checkable

from certiform.verify.errors import InputError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.hints import Hint, Reason, cited, read_hints
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.reading import KEYS, Formula, Reader, Reading, Recursion, read_point
from certiform.verify.language.spelling import suggestion

if TYPE_CHECKING:
    from certiform.verify.kernel.evaluation import Point

VERDICTS = ("proved", "refuted", "checked", "vacuous", "undecided")
MAX_ID = 100
IN_PYTHON = Context(declaration='variables={{"{name}": "{kind}"}}')
_LISTS = ("given", "uses", "steps", "recurrence", "closed_form")


@runtime_checkable
class Decided(Protocol):
    """What `prove` returned for a claim."""

    @property
    def id(self) -> str: ...
    @property
    def verdict(self) -> str: ...
    @property
    def timed_out(self) -> bool: ...
    @property
    def proofs(self) -> Mapping[str, dict[str, Any]]: ...


Formulas: TypeAlias = Formula | Iterable[Formula]
Steps: TypeAlias = Reason[Any] | Iterable[Reason[Any]]
Uses: TypeAlias = "Claim | Decided | Iterable[Claim | Decided]"


@dataclass(frozen=True)
class Citation:
    authors: str
    title: str
    place: str = ""
    original: bool = True
    """False for a result that builds on this place, and is not the paper's own."""

    def at(self, place: str) -> "Citation":
        return Citation(self.authors, self.title, place)

    def beyond(self, place: str) -> "Citation":
        return Citation(self.authors, self.title, place, original=False)

    @property
    def paper(self) -> str:
        return f"{self.authors}, “{self.title}”"

    def __str__(self) -> str:
        return f"{self.paper}, {self.place}"


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A statement and what is expected of it, with the keys of a claims file.

    Each formula is a string, plain or in LaTeX, or a sympy relation, whose symbols' assumptions
    are hypotheses. sympy simplifies as it builds, so x/x is already 1: a string is read as written.

    >>> from dataclasses import replace
    >>> from certiform import Claim, prove
    >>> step = Claim("(1 - eta*L)^2 <= 1", given=["L > 0", "0 <= eta <= 2/L"], id="step")
    >>> prove(step).verdict, prove(replace(step, given="L > 0")).verdict
    ('proved', 'refuted')
    """

    claim: Any
    """A `Formula`. It keeps its own type, so a sympy relation can be taken apart again."""
    given: Formulas = ()
    _: KW_ONLY
    id: str = "claim"
    variables: Mapping[str, str] | None = None
    """The sorts of names in strings, such as {"n": "integer"}. Other names are real."""
    uses: Uses = ()
    steps: Steps = ()
    """Formulas to prove first, and any other hints."""
    recurrence: Formula | Iterable[Formula | Recursion] = ()
    closed_form: Formulas = ()
    expect: str = "proved"
    title: str = ""
    citation: Citation | None = None
    point: Mapping[Any, Any] = field(default_factory=dict)
    """Values to try first, by symbol or name: an example, or the witness against a false claim.

    A function's value lists it at 1, 2, ...; a matrix's lists its rows.
    """
    repair: str | None = None
    """For a false claim, the id of the nearest true one."""
    note: str = ""
    _context: Context = IN_PYTHON
    """What becomes of a name that is not declared, which depends on where the claim was typed."""
    _origin: Origin | None = None
    """Of a claim in a file."""
    _argument: Any = None
    """Of a paper's theorem: the lines of its proof, as `review.theorems` has them."""

    def __post_init__(self) -> None:
        """Copy the lists, so that the claim stays the same."""
        vars(self).update(
            {key: _copied(getattr(self, key)) for key in _LISTS},
            variables=self.variables and dict(self.variables),
            point=dict(self.point),
        )

    def __repr__(self) -> str:
        if self.citation:  # Its formulas would fill a screen.
            return f"<Claim {self.id}: {self.title}>"
        return f"Claim({self.claim!r}, given={self.given!r}, id={self.id!r})"

    @cached_property
    def reading(self) -> Reading:
        """The claim in the kernel's terms. Any mistake in it is an `InputError`."""
        self.check_keys()
        keyed = {key: listed(getattr(self, key)) for key in KEYS} | {"claim": (self.claim,)}
        published = self.citation is not None
        return Reader(keyed, self.variables or {}, self._context, published=published).whole(
            self.id
        )

    def check_keys(self) -> None:
        if not (isinstance(self.id, str) and self.id.isprintable() and self.id.strip()) or (
            len(self.id) > MAX_ID
        ):
            raise InputError(f"an id has from 1 to {MAX_ID} printable characters.")
        if self.expect not in VERDICTS:
            guess = suggestion(str(self.expect), VERDICTS)
            raise InputError(f"expect must be one of {', '.join(VERDICTS)}.{guess}")

    def already_read(self, reading: Reading, origin: Origin) -> "Claim":
        """A link of a display, which is read together with the others."""
        claim = replace(self, claim=origin.read_as, _origin=origin)
        vars(claim)["reading"] = reading
        return claim

    def unread(self, origin: Origin) -> "Claim":
        """Its statement only carries the id, and is false in case it were ever judged."""
        return Claim("0 = 1", id=self.id, expect=self.expect, title=self.title, _origin=origin)

    @property
    def origin(self) -> Origin | None:
        """Where it stands, if in a file, and how it was read, if any of it is LaTeX."""
        own, pasted = self._origin, self.reading.origin
        if own and pasted and not own.typed:
            return replace(pasted, file=own.file, line=own.line, column=own.column)
        return own or pasted

    @property
    def statement(self) -> Statement:
        return self.reading.statement

    @cached_property
    def hints(self) -> tuple[Hint[Term], ...]:
        """The closed forms, then the steps, then the claims that it is a variant of."""
        with located("steps"):
            return read_hints((*self.reading.steps, *self._originals), self.reading.term)

    @cached_property
    def _originals(self) -> "tuple[Claim, ...]":
        """The claims of the catalogue that a user's claim uses, and whose letters it has."""
        used = (each for each in listed(self.uses) if isinstance(each, Claim) and each.citation)
        letters = {*self.statement.symbols}
        return () if self.citation else tuple(x for x in used if {*x.statement.symbols} <= letters)

    @cached_property
    def lemmas(self) -> "tuple[Claim | Decided, ...]":
        """The claims that its steps cite, then those that it uses."""
        found = *cited(listed(self.steps)), *listed(self.uses)
        lemmas = [each for each in found if isinstance(each, Claim | Decided)]
        if len(lemmas) < len(found):
            raise InputError("uses takes claims, or what prove returned for them.")
        return tuple({id(each): each for each in lemmas}.values())

    @cached_property
    def example(self) -> "Point":
        """`point`, or else an original's, in exact numbers, for the symbols of the statement."""
        symbols = self.statement.symbols
        borrowed = (each.point for each in self._originals if each.statement.symbols == symbols)
        with located("point"):
            return read_point(self.point or next(borrowed, {}), self.statement)


def listed(value: Any) -> tuple[Any, ...]:
    """One value or several, as a tuple."""
    if isgenerator(value) and getgeneratorstate(value) == GEN_CLOSED:
        raise InputError("This generator is already used up. Give a list.")
    return (value,) if isinstance(value, str) or not isinstance(value, Iterable) else tuple(value)


def _copied(value: object) -> object:
    is_fixed = isinstance(value, str | tuple) or not isinstance(value, Iterable)
    return value if is_fixed else list(listed(value))
