"""The written part of a proof. A hint only proposes: the kernel checks what comes of it.

Hints are written with formulas of any kind, and `read_hints` turns those into terms.

The hypotheses are always available. A bare formula is a step with no text. A matrix equation
rewrites from left to right if its left side is one product.

A step is tried by linear reasoning from its reasons, then by z3, and then by the tactics, each
slower than the last. To keep it under a third of a second, state its algebra as a `general` step
over plain variables, or supply a·b ≥ 0 with `product(a, b)` of `theory/elementary.py`.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, fields
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar, runtime_checkable

from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.terms import Term

if TYPE_CHECKING:
    import typing_extensions

    F = typing_extensions.TypeVar("F", covariant=True, default=object)
else:
    F = TypeVar("F", covariant=True)


@runtime_checkable
class Citable(Protocol):
    """A claim, as far as a hint knows it."""

    @property
    def id(self) -> str: ...


@dataclass(frozen=True)
class Cited:
    """Cites a proved claim."""

    id: str


@dataclass(frozen=True)
class TextbookFact:
    """Cites a fact that the kernel takes on trust. Only the name counts: the kernel states it."""

    name: str
    text: str = ""
    formula: object = None

    def __post_init__(self) -> None:
        if axiom := TEXTBOOK.get(self.name):
            formula = axiom.formula if self.formula is None else self.formula
            vars(self).update(text=self.text or axiom.text, formula=formula)


@dataclass(frozen=True)
class Law:
    """Cites one of the lemmas that the prover derives from the textbook."""

    name: str


@dataclass(frozen=True, eq=False)
class Step(Generic[F]):
    """A formula, and the reasons for it. The tactics supply what those leave out.

    It is proved where it is used, so it may rely on what is assumed there: the range of an index,
    or an induction hypothesis. A step with no text may also rely on the reasons before it.
    """

    text: str
    formula: F
    by: "tuple[Hint[F] | F, ...]" = ()
    _: KW_ONLY
    induction: bool = False
    """Prove `always(t, ...)` by induction. The reasons serve the step, and `base` the base."""
    base: "tuple[Hint[F] | F, ...]" = ()
    general: bool = False
    """Prove it from no hypotheses, so that `Use` may put anything in for its variables."""


@dataclass(frozen=True, eq=False)
class Use(Generic[F]):
    """An instance of a claim, a textbook fact or a general step, or a case of a "for all".

    The hypotheses of the instance must follow from the reasons listed before it.
    """

    source: "Hint[F] | F"
    where: Mapping[Any, F]


@dataclass(frozen=True, eq=False)
class Rewrite(Generic[F]):
    """Rewrite with these equations, left to right. Matrix equations always rewrite."""

    source: "Hint[F] | F"


@dataclass(frozen=True, eq=False)
class Summed(Generic[F]):
    """The sum of `each(span, a <= b)`, or of `each(span, eq(a, b))`, over its span."""

    source: "Hint[F] | F"


@dataclass(frozen=True, eq=False)
class Diagonal(Generic[F]):
    """`each((i, 1, k), eq(a, b))` as an equation of diagonal matrices with k rows."""

    source: "Hint[F] | F"
    columns: F | None = None


@dataclass(frozen=True, eq=False)
class Surely(Generic[F]):
    """Almost surely, a step about one outcome. There, all that holds almost surely is assumed."""

    source: "Hint[F] | F"


@dataclass(frozen=True, eq=False)
class Rising(Generic[F]):
    """f(low) <= f(high), because the derivative of f in x is not negative between them."""

    f: F
    x: F
    low: F
    high: F
    by: "tuple[Hint[F] | F, ...]" = ()


Hint: TypeAlias = (
    Cited
    | TextbookFact
    | Law
    | Step[F]
    | Use[F]
    | Rewrite[F]
    | Summed[F]
    | Diagonal[F]
    | Surely[F]
    | Rising[F]
)
Reason: TypeAlias = Hint[F] | Citable | F
"""A hint, a claim, or a formula, which is a step with no text."""


def read_hints(reasons: Iterable[object], read: Callable[[Any], Term]) -> tuple[Hint[Term], ...]:
    """The same hints over terms. `read` reads one formula or expression that is not yet a term.

    A step that occurs twice is still one step, and a claim becomes a citation of its id.
    """
    done: dict[object, Hint[Term]] = {}

    def term(written: object) -> Term:
        return written if isinstance(written, Term) else read(written)

    def hints(written: Iterable[object]) -> tuple[Hint[Term], ...]:
        return tuple(map(hint, written))

    def hint(reason: object) -> Hint[Term]:
        match reason:
            case TextbookFact(name):
                return TextbookFact(name)
            case Law():
                return reason
            case Step() | Use() | Rewrite() | Summed() | Diagonal() | Surely() | Rising():
                key: object = reason
            case Citable():
                return Cited(reason.id)
            case _:
                key = term(reason)
        if key not in done:
            done[key] = converted(key)
        return done[key]

    def converted(reason: object) -> Hint[Term]:
        match reason:
            case Step(text, formula, by, induction=induction, general=general):
                stated, base = term(formula), hints(reason.base)
                return Step(
                    text, stated, hints(by), induction=induction, base=base, general=general
                )
            case Use(source, where):
                return Use(hint(source), {term(old): term(new) for old, new in where.items()})
            case Rewrite(source):
                return Rewrite(hint(source))
            case Summed(source):
                return Summed(hint(source))
            case Surely(source):
                return Surely(hint(source))
            case Diagonal(source, columns):
                return Diagonal(hint(source), None if columns is None else term(columns))
            case Rising(f, x, low, high, by):
                return Rising(term(f), term(x), term(low), term(high), hints(by))
        return Step("", term(reason))

    return hints(reasons)


def cited(reasons: Iterable[object]) -> tuple[Citable, ...]:
    """The claims that some reasons cite, each once, in order. Their own proofs are not entered."""
    seen: set[object] = set()

    def claims(reason: object) -> Iterator[Citable]:
        if isinstance(reason, Use | Rewrite | Summed | Diagonal | Surely):
            yield from claims(reason.source)
        elif isinstance(reason, Step | Rising):
            if reason not in seen:
                seen.add(reason)
                for each in (*reason.base, *reason.by) if isinstance(reason, Step) else reason.by:
                    yield from claims(each)
        elif isinstance(reason, Citable):
            yield reason

    return tuple({id(claim): claim for each in reasons for claim in claims(each)}.values())


def digest(hints: Iterable[object]) -> str:
    """A checksum of hints that have been read, or the like, which is the same in every run."""

    @cache
    def of_hint(hint: Any) -> bytes:
        return of((type(hint).__name__, *(getattr(hint, each.name) for each in fields(hint))))

    def of(part: Any) -> bytes:
        if isinstance(part, Term):
            return part.digest
        if isinstance(part, str | int | None):
            return blake2b(ascii(part).encode(), digest_size=20).digest()
        if isinstance(part, tuple | Mapping):
            parts = part.items() if isinstance(part, Mapping) else part
            return blake2b(b"(" + b"".join(map(of, parts)), digest_size=20).digest()
        return of_hint(part)

    return of(tuple(hints)).hex()
