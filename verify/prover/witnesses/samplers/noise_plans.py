"""Formulas in draws for the random names of a statement, with unknown coefficients.

A name is its centre plus some noise. The centre is what a hypothesis says of its mean, such as a
gradient, and otherwise unknown. A name whose law the hypotheses give gets draws of that law.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.draws import Drawn, Finite, Geometric, Law, Normal
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import OUTCOME, body_of, is_random
from certiform.verify.kernel.points import INDEX, Listed, Value
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.indices import range_in

MAX_SAMPLED = 6
"""A random integer takes at most so many values."""
LISTED_STEPS = 3
"""Noise that differs from step to step lasts so long."""
_LETTERS = "z", "w", "y", "q", "r"


def _finite(*pairs: tuple[int, int]) -> Finite:
    """From values and their odds."""
    total = sum(odds for _, odds in pairs)
    values, weights = zip(*((Fraction(x), Fraction(odds, total)) for x, odds in pairs), strict=True)
    return Finite(values, weights)


COIN, SKEWED, RARE = _finite((-1, 1), (1, 1)), _finite((-1, 3), (3, 1)), _finite((-1, 19), (19, 1))
THREE, SPARSE = _finite((-1, 1), (0, 2), (1, 1)), _finite((-1, 1), (0, 18), (1, 1))
"""Each has the mean 0."""

Draw = Callable[..., Term]
"""The draw so many steps before the latest that a name may use; of another law, if one is given."""


class Style(NamedTuple):
    law: Law | None
    """None for no noise."""
    waves: Callable[[Draw], list[Term]] = lambda z: [z(0)]
    """The noise is a sum of these, each with an unknown coefficient."""
    is_shared: bool = True
    """Whether names that need not be independent use the same draws."""
    steps: int = 0
    """For how many steps the noise lasts, with coefficients of their own. 0 is for ever."""


QUIET = Style(None)
STYLES = (
    Style(COIN),
    Style(SKEWED),
    Style(COIN, lambda z: [z(0), z(1)]),
    Style(THREE, lambda z: [z(0), power(z(0), 2)]),
    Style(RARE),
    Style(COIN, is_shared=False),
    Style(SPARSE),
    Style(SKEWED, steps=LISTED_STEPS),
    Style(COIN, lambda z: [z(0), mul(z(0), z(1))]),
    Style(COIN, lambda z: [z(1)]),
    Style(RARE, is_shared=False),
)
"""The likeliest first: a fair coin, skewed draws, members that depend on each other, and so on."""
HEAVY = tuple(
    Style(COIN, lambda z, base=base: [mul(z(0), power(base, z(0, Geometric())))], steps=1)  # type: ignore[misc]
    for base in map(number, (Fraction(3, 2), 2))
)
"""Noise with a mean and no variance, and noise with neither."""


class Plan(NamedTuple):
    values: dict[str, Value]
    """The laws, the formulas, and the integers that are fixed."""
    coefficients: tuple[Term, ...]


class _Role(NamedTuple):
    """What the hypotheses say of a random name. In these terms `INDEX` is its index."""

    head: Term
    latest: Term
    """The last step whose draw it may use."""
    centre: Term | None = None
    is_defined: bool = False
    """Whether it equals its centre."""
    spread: Term | None = None
    """Its variance, if it is Gaussian."""
    is_alone: bool = False
    """Whether it is independent of another name."""
    support: tuple[Term, Term] = ONE, number(2)
    """The least and the greatest value of an integer."""


class Planner:
    def __init__(self, statement: Statement) -> None:
        self._statement = statement
        taken = {term.symbol[0] for term in statement.terms if term.symbol}
        names = (letter + suffix for suffix in ("", *"123456789") for letter in _LETTERS)
        self._names = [name for name in names if name not in taken]
        self._roles = _roles(statement)

    @property
    def sampled(self) -> list[Term]:
        """The ends of the ranges of the random integers."""
        roles = (role for role in self._roles.values() if role.head.sort == "integer")
        return [end for role in roles for end in role.support]

    @property
    def has_free_noise(self) -> bool:
        """Whether the style matters: the hypotheses do not give the law of every name."""
        return any(map(_is_free, self._roles.values()))

    def plan(self, style: Style, integers: Mapping[Term, int]) -> Plan:
        values: dict[str, Value] = {x.value[0]: Fraction(k) for x, k in integers.items()}
        fixed = {x: number(k) for x, k in integers.items()}
        draws: dict[tuple[Law, str], str] = {}
        coefficients: list[Term] = []

        def unknown(head: Term) -> Term:
            name = f"coefficient {len(coefficients)}"
            made = Term("matrix", *head.shape, value=name) if head.shape else variable(name)
            coefficients.append(made)
            return made

        def drawn(law: Law, owner: str, at: Term, *shape: Term) -> Term:
            name = draws.setdefault((law, owner), self._names[len(draws)])
            values[name] = law
            return Term("matrix" if shape else "function", *shape, OUTCOME, at, value=name)

        def formula(role: _Role, is_noisy: bool) -> Term:
            head, law = role.head, style.law
            at = role.latest if _is_sequence(head) else normal(substitute(role.latest, fixed))
            owner = "" if style.is_shared and not role.is_alone else head.value
            if role.centre is not None and role.is_defined:
                return role.centre
            if head.sort == "integer":
                low, high = (int(normal(substitute(end, fixed)).value) for end in role.support)
                if law is None or not low < high < low + MAX_SAMPLED:
                    return number(low)
                uniform = _finite(*((k, 1) for k in range(low, high + 1)))
                return Term("floor", drawn(uniform, owner, at))
            centre = unknown(head) if role.centre is None else role.centre
            if law is None or not is_noisy:
                return centre
            if role.spread is None:
                waves = style.waves(
                    lambda back, other=None: drawn(other or law, owner, _back(at, back))
                )
            elif (factor := _isotropic(role.spread)) is not None:
                vector = drawn(Normal(), head.value, at, *head.shape)
                return _plus(centre, Term("scale", normal(power(factor, Fraction(1, 2))), vector))
            else:
                waves = [drawn(Normal(), owner, at)]
            return _plus(centre, *(_times(wave, unknown(head)) for wave in waves))

        for name, role in self._roles.items():
            if style.steps and _is_sequence(role.head) and _is_free(role):
                first = self._first_step()
                listed = tuple(formula(role, True) for _ in range(style.steps))
                values[name] = Drawn(Listed(first, listed, formula(role, False)))
            else:
                values[name] = Drawn(formula(role, True))
        return Plan(values, tuple(coefficients))

    def _first_step(self) -> int:
        """Where the recurrences start, or else the ranges."""
        ranges = (range_in(term).first for term in self._statement.terms if term.op == "forall")
        firsts = [int(each.value) for each in ranges if each is not None and each.op == "number"]
        return min([r.start for r in self._statement.recurrences] or firsts or [1])


def _roles(statement: Statement) -> dict[str, _Role]:
    steps = [
        term.args[1]
        for term in statement.terms
        if term.op in ("conditional", "known") and term.args[1].free <= set(statement.symbols)
    ]
    step = next(iter(steps), ZERO)
    roles = {
        name: _Role(head, INDEX if _is_sequence(head) else step)
        for name, head in statement.heads.items()
        if head.indices and head.indices[0].sort == "outcome"
    }
    for formula, ranges in (each for h in statement.hypotheses for each in _atoms(h, {})):
        for subject, said in _readings(formula, ranges):
            if (role := roles.get(subject.value if subject.symbol else "")) is None:
                continue
            index = subject.indices[1] if _is_sequence(subject) else None
            if index is None or index in ranges:
                own = {index: INDEX} if index else {}
                roles[subject.value] = _told(role, said, own, frozenset(ranges) - {index})
    return roles


def _told(
    role: _Role, said: dict[str, object], own: dict[Term, Term], bound: frozenset[Term]
) -> _Role:
    """The first word on a centre counts, and the earliest on when the name is known."""
    terms = {key: value for key, value in said.items() if isinstance(value, Term)}
    taken = frozenset([role.head.symbol, *(x.symbol for x in bound)])
    if any(term.free & taken for term in terms.values()):
        return role
    if "centre" in said and role.centre is not None and not said.keys() & {"spread", "is_defined"}:
        return role
    told = role._replace(**said | {key: substitute(x, own) for key, x in terms.items()})  # type: ignore[arg-type]
    gain = normal(sub(told.latest, role.latest))
    return role if gain.op == "number" and gain.value > 0 else told


def _atoms(formula: Term, ranges: dict[Term, tuple[Term, ...]]) -> Iterator[tuple[Term, dict]]:  # type: ignore[type-arg]
    """Its plainest parts at `OUTCOME`, each with the ends of the ranges that it stands in."""
    for part in conjuncts(formula):
        if part.op == "forall":
            index, first, last, body = range_in(part)
            yield from _atoms(body, {**ranges, index: (first, last) if first and last else ()})
        elif part.op in ("almost_surely", "implies"):
            yield from _atoms(part.args[1] if part.op == "implies" else body_of(part), ranges)
        else:
            yield part, ranges


def _readings(
    atom: Term, ranges: Mapping[Term, tuple[Term, ...]]
) -> Iterator[tuple[Term, dict[str, object]]]:
    """Terms that may be random names, each with the fields of its role that the atom gives."""
    args = atom.args
    if atom.op == "known":
        yield body_of(args[0]), {"latest": _back(args[1], 1)}
    elif atom.op == "gaussian":
        yield body_of(args[0]), {"centre": args[1], "spread": args[2]}
    elif atom.op == "independent" and all(arg.op == "random" for arg in args):
        yield from ((part, {"is_alone": True}) for part in body_of(args[1]).subterms())
    elif atom.op in ("eq", "matrix_eq"):
        yield args[0], {"centre": args[1], "is_defined": True}
    for one, other in _compared(atom):
        if one.op in ("mean", "conditional"):
            if other.shape == one.shape and atom.op in ("eq", "matrix_eq"):
                yield body_of(one.args[0]), {"centre": other}
            event = body_of(one.args[0]).args[:1]
            if event and event[0].op == "eq" and (ends := ranges.get(event[0].args[1])):
                yield event[0].args[0], {"support": ends}


def _compared(atom: Term) -> list[tuple[Term, ...]]:
    return [atom.args, atom.args[::-1]] if len(atom.args) == 2 else []


def _is_sequence(head: Term) -> bool:
    return len(head.indices) > 1


def _is_free(role: _Role) -> bool:
    return not role.is_defined and role.spread is None and role.head.sort != "integer"


def _isotropic(spread: Term) -> Term | None:
    """The c of a covariance c·I."""
    if not spread.shape or is_random(spread):
        return None
    simple = normal(spread)
    parts = [each for each in simple.subterms() if each.op == "scale"]
    factor = parts[0].args[0] if parts else ONE
    is_multiple = simple == normal(Term("scale", factor, Term("identity", spread.shape[0])))
    return factor if is_multiple else None


def _back(step: Term, steps: int) -> Term:
    return normal(sub(step, number(steps)))


def _times(wave: Term, coefficient: Term) -> Term:
    return Term("scale", wave, coefficient) if coefficient.shape else mul(coefficient, wave)


def _plus(*terms: Term) -> Term:
    return Term("matrix_add", *terms) if terms[0].shape else add(*terms)
