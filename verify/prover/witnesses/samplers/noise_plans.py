"""Formulas in draws for the random names of a statement, with unknown coefficients.

A name is its centre plus some noise. The centre is what a hypothesis says of its mean, such as a
gradient, and otherwise unknown. A name whose law the hypotheses give gets draws of that law.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from certiform.verify.kernel.building import ONE, add, mul, number, power, variable
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Law, Normal
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import OUTCOME, is_random
from certiform.verify.kernel.points import Listed, Point, Value, parts_of
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.numbers.indices import range_in
from certiform.verify.prover.witnesses.samplers.noise_roles import Role, earlier

MAX_SAMPLED = 8
"""A random integer takes at most so many values."""
MAX_ENTRIES = 4
"""A longer vector does not get a draw of its own for each entry."""
_LETTERS = "z", "w", "y", "q", "r"


def _finite(*pairs: tuple[int, int]) -> Finite:
    """From values and their odds."""
    total = sum(odds for _, odds in pairs)
    values, weights = zip(*((Fraction(x), Fraction(odds, total)) for x, odds in pairs), strict=True)
    return Finite(values, weights)


COIN, SKEWED, RARE = _finite((-1, 1), (1, 1)), _finite((-1, 3), (3, 1)), _finite((-1, 19), (19, 1))
THREE, SPARSE = _finite((-1, 1), (0, 2), (1, 1)), _finite((-1, 1), (0, 18), (1, 1))
"""Each has the mean 0."""


class Waves(NamedTuple):
    """The draws that the noise of one member can be made of."""

    new: Term
    """The latest that it may use."""
    last: Term
    common: Term
    """One from before the first step, the same for all members."""
    heavy: Term
    """A geometric one, as new as `new`."""


class Style(NamedTuple):
    law: Law | None
    """None for no noise."""
    waves: Callable[[Waves], list[Term]] = lambda z: [z.new]
    """The noise is a sum of these, each with an unknown coefficient."""
    is_shared: bool = True
    """Whether names that need not be independent use the same draws."""
    steps: int = 0
    """For how many steps the noise lasts. 0 is for ever."""
    is_steady: bool = True
    """Whether those steps have the same coefficients."""
    is_entrywise: bool = False
    """Whether each entry of a vector has a draw of its own. That takes fixed sizes."""
    is_centred: bool = True
    """If not, a centre that follows a recurrence is a constant instead."""
    heavy: Law | None = None
    seen: int = 0
    """If positive, the search sees so many steps of each hypothesis, and the kernel the rest."""


def _heavy(base: Fraction, waves: Callable[[Waves], list[Term]]) -> Style:
    return Style(COIN, waves, steps=1, is_centred=False, heavy=Geometric(base))


QUIET, APART, ENTRYWISE = Style(None), Style(COIN, is_shared=False), Style(COIN, is_entrywise=True)
ORDINARY = Style(None, is_centred=False)
"""No noise and no formulas: the samplers draw each member of a random sequence."""
QUIET_RUN, NOISY_RUN = Style(None, seen=6), Style(COIN, steps=3, seen=3)
FROZEN = Style(COIN, lambda z: [z.common])
STYLES = (
    Style(COIN),
    Style(SKEWED),
    FROZEN,
    Style(THREE, lambda z: [z.new, power(z.new, 2)]),
    ENTRYWISE,
    Style(RARE),
    Style(COIN, lambda z: [z.new, z.last]),
    APART,
    Style(SPARSE),
    Style(COIN, lambda z: [z.new, mul(z.new, z.common)], steps=4),
    FROZEN._replace(steps=4),
    Style(SKEWED, steps=3, is_steady=False),
    Style(COIN, lambda z: [z.last]),
    Style(RARE, is_shared=False),
)
"""The likeliest first: a fair coin, skewed draws, members that are all the same, and so on."""
HEAVY = (
    _heavy(Fraction(3, 2), lambda z: [mul(z.new, z.heavy)]),
    _heavy(Fraction(2), lambda z: [z.heavy]),
    _heavy(Fraction(3, 2), lambda z: [z.heavy]),
    _heavy(Fraction(5, 4), lambda z: [mul(z.new, z.heavy)]),
)
"""For a mean that does not exist. The k-th moment does just if base^k < 2."""


class Plan:
    def __init__(
        self,
        statement: Statement,
        roles: Mapping[str, Role],
        style: Style,
        integers: Mapping[Term, int],
    ) -> None:
        self.integers = {x: number(k) for x, k in integers.items()}
        self.values: dict[str, Value] = {x.value[0]: Fraction(k) for x, k in integers.items()}
        """The integers that are fixed, the laws and the formulas."""
        self.coefficients: list[Term] = []
        self.isotropic: set[Symbol | None] = set()
        """The Gaussian vectors whose formulas give them their laws."""
        self.statement, self.style = statement, style
        taken = {term.symbol[0] for term in statement.terms if term.symbol}
        names = (f"{letter}{suffix or ''}" for suffix in count() for letter in _LETTERS)
        self._names = (name for name in names if name not in taken)
        self._draws: dict[tuple[Law, object], str] = {}
        self._first = _first_step(statement)
        planned = (x for x in roles.items() if style is not ORDINARY or not x[1].is_free)
        formulas = {name: Drawn(self._given(role)) for name, role in planned}
        self.values = without_idle_draws(self.values | formulas)

    def _given(self, role: Role) -> Term | Listed:
        style = self.style
        if role.definition is not None:
            return role.definition
        if role.head.sort == "integer":
            return self._sampled(role)
        centre = self._centre(role)
        if style.law is None:
            return centre
        if not (style.steps and role.is_sequence and role.is_free):
            return _plus(centre, *self._noise(role, style.law))
        distinct = 1 if style.is_steady else style.steps
        members = [_plus(centre, *self._noise(role, style.law)) for _ in range(distinct)]
        return Listed(self._first, tuple(members * (style.steps // distinct)), centre)

    def _sampled(self, role: Role) -> Term:
        low, high = map(self._whole, role.support)
        if self.style.law is None or not low < high < low + MAX_SAMPLED:
            return number(low)
        uniform = _finite(*((k, 1) for k in range(low, high + 1)))
        waves = self._waves(role, uniform)
        return Term("floor", waves.common if self.style is FROZEN else waves.new)

    def _centre(self, role: Role) -> Term:
        given = role.centre or role.target
        if given is None or (
            not self.style.is_centred and self.statement.mentions_sequences(given)
        ):
            return self._unknown(role.head)
        return role.centre or _plus(given, self._unknown(role.head))

    def _noise(self, role: Role, law: Law) -> list[Term]:
        head, law = role.head, law if role.is_free else Normal()
        if self.style.is_entrywise and head.shape[1:] == (ONE,):
            return self._entrywise(role, law)
        waves = self._waves(role, law)
        chosen = self.style.waves(waves) if role.is_free or self.style is FROZEN else [waves.new]
        return [_times(wave, self._unknown(head)) for wave in chosen]

    def _waves(self, role: Role, law: Law) -> Waves:
        owner, at = self._owner(role), self._latest(role)
        common = number(self._first - 1) if role.is_sequence else earlier(at, 1)
        new, last, shared = (self._draw(law, owner, step) for step in (at, earlier(at, 1), common))
        return Waves(new, last, shared, self._draw(self.style.heavy or law, owner, at))

    def _entrywise(self, role: Role, law: Law) -> list[Term]:
        """A long Gaussian vector is drawn as a whole, which is enough for an example."""
        rows, at = role.head.shape[0], self._latest(role)
        factor = role.spread and _isotropic(role.spread)
        length = factor and normal(power(self._fixed(factor), Fraction(1, 2)))
        self.isotropic |= {role.head.symbol} if length else set()
        if (size := self._whole(rows)) > MAX_ENTRIES:
            whole = self._draw(Normal(), role.head.value, at, *role.head.shape)
            return [Term("scale", length or self._unknown(ONE), whole)]
        owners = {number(place): (self._owner(role), place) for place in range(1, size + 1)}
        waves = {place: self._draw(law, owner, at) for place, owner in owners.items()}
        return [
            _times(mul(length or self._unknown(ONE), wave), Term("unit", rows, place))
            for place, wave in waves.items()
        ]

    def _fixed(self, term: Term) -> Term:
        return normal(substitute(term, self.integers))

    def _whole(self, term: Term) -> int:
        if (fixed := self._fixed(term)).op != "number":
            raise RefusedError("a range or a size is not fixed")
        return int(fixed.value)

    def _latest(self, role: Role) -> Term:
        return role.latest if role.is_sequence else self._fixed(role.latest)

    def _owner(self, role: Role) -> str:
        return "" if self.style.is_shared and not role.is_alone else role.head.value

    def _unknown(self, like: Term) -> Term:
        name = f"coefficient {len(self.coefficients)}"
        made = Term("matrix", *like.shape, value=name) if like.shape else variable(name)
        self.coefficients.append(made)
        return made

    def _draw(self, law: Law, owner: object, at: Term, *shape: Term) -> Term:
        name = self._draws[law, owner] = self._draws.get((law, owner)) or next(self._names)
        self.values[name] = law
        return Term("matrix" if shape else "function", *shape, OUTCOME, at, value=name)


def without_idle_draws(point: Point) -> dict[str, Value]:
    formulas = (
        part for x in point.values() if isinstance(x, Drawn) for part in parts_of(x.formula)
    )
    used = {name for each in formulas if isinstance(each, Term) for name, _ in each.free}
    return {name: x for name, x in point.items() if name in used or not isinstance(x, Law)}


def _first_step(statement: Statement) -> int:
    """Where the recurrences start, or else the ranges and the members that are named."""
    ranges = [range_in(term).first for term in statement.terms if term.op == "forall"]
    named = (term for term in statement.terms if term.symbol and is_random(term))
    places = (*ranges, *(at for term in named for at in term.indices[1:2]))
    firsts = [int(each.value) for each in places if each is not None and each.op == "number"]
    return min([r.start for r in statement.recurrences] or firsts or [1])


def _isotropic(spread: Term) -> Term | None:
    """The c of a covariance c·I."""
    simple = normal(spread)
    factor = next((each.args[0] for each in simple.subterms() if each.op == "scale"), ONE)
    is_multiple = simple == normal(Term("scale", factor, Term("identity", spread.shape[0])))
    return factor if is_multiple else None


def _times(wave: Term, coefficient: Term) -> Term:
    return Term("scale", wave, coefficient) if coefficient.shape else mul(coefficient, wave)


def _plus(*terms: Term) -> Term:
    return Term("matrix_add", *terms) if terms[0].shape else add(*terms)
