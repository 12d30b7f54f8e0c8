"""Turns the members that were drawn into a point, with a formula for how each goes on."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction

from flint import arb

from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    conjuncts,
    div,
    eq,
    mul,
    number,
    power,
    sub,
    variable,
)
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import is_exact
from certiform.verify.kernel.points import INDEX, Listed, Value
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import coefficients, relation, sequences
from certiform.verify.prover.numbers.indices import range_in, shifts
from certiform.verify.prover.numbers.rational_functions import linear, rational
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.point_values import as_term, as_value
from certiform.verify.prover.witnesses.unroll import Window, bounded

AHEAD = 30
"""So many members past the window are held to the hypotheses, before a proof is tried."""
MAX_TRIES = 250
RUN = 4
"""So many members that fit a formula are written as that formula."""

Members = dict[int, Term]
_RATIOS = tuple(map(Fraction, ("1/2", "2", "1/10", "10", "9/10")))


class Extrapolation:
    def __init__(self, window: Window, sample: Sample) -> None:
        self._window, self._sample, self._tries = window, sample, 0
        given = {name: as_term(value) for name, value in sample.point().items()}
        self._drawn: dict[str, dict[tuple[int, ...], Term]] = {}
        for name, place in sorted(window.members):
            self._drawn.setdefault(name, {})[place] = given.pop(balls.member_name(name, place))
        self._numbers = given
        statement = window.statement
        self._known = {statement.heads[name]: value for name, value in given.items()}
        free = sequences(*statement.heads.values()) - set(statement.domain.starts)
        self._free = sorted(name for name, _ in free)

    def points(self) -> Iterator[dict[str, Value]]:
        """One for each way to go on that seems to keep the hypotheses."""
        names = [name for name in self._free if len(self._window.statement.heads[name].args) == 1]
        defined = {each.args[0].value for each in self._cases() if each.op == "eq"}
        names.sort(key=lambda x: (x in defined, max(map(len, self._companions(x)), default=0)))
        for rests in self._rests(names, {}):
            point: dict[str, Value] = {name: as_value(x) for name, x in self._numbers.items()}
            for name in sorted({*self._free, *self._drawn}):
                point[name] = _listed(self._drawn.get(name, {}), rests.get(name, ZERO))
            yield point

    def _companions(self, name: str) -> Iterator[set[str]]:
        for formula in self._window.endless:
            if name in (used := self._used(formula)):
                yield used

    def _used(self, formula: Term) -> set[str]:
        if self._window.statement.mentions_sequences(formula):
            return set(self._free)
        return {name for name, _ in sequences(formula)}

    def _rests(self, names: list[str], chosen: dict[str, Term]) -> Iterator[dict[str, Term]]:
        if not names:
            yield chosen
            return
        name, *later = names
        members = {at: value for (at,), value in self._drawn.get(name, {}).items()}
        if not any(self._companions(name)):
            fitting = (each for each in _formulas(members) if _run(members, each) >= RUN)
            yield from self._rests(later, {**chosen, name: next(fitting, ZERO)})
            return
        checks = [f for f in self._window.endless if name in self._used(f) <= {name, *chosen}]
        for rest in dict.fromkeys([*self._bounds(name, chosen, members), *_formulas(members)]):
            self._tries += 1
            if self._tries <= MAX_TRIES and self._keeps(checks, rests := {**chosen, name: rest}):
                yield from self._rests(later, rests)

    def _cases(self) -> Iterator[Term]:
        """What each endless hypothesis says of the members up to `INDEX`."""
        for formula in (each for each in self._window.endless if each.op == "forall"):
            index, _, _, body = range_in(formula)
            for part in conjuncts(body):
                top = max(shifts(part, index), default=0)
                yield substitute(part, {index: sub(INDEX, number(top))})

    def _bounds(self, name: str, chosen: Mapping[str, Term], members: Members) -> Iterator[Term]:
        """0; and the formulas of the index with which a hypothesis holds with equality."""
        yield ZERO
        known = self._known | {Term("function", INDEX, value=n): r for n, r in chosen.items()}
        now, before = (Term("function", at, value=name) for at in (INDEX, normal(sub(INDEX, ONE))))
        for case in self._cases():
            with suppress(ArithmeticError):
                found = relation(substitute(case, known))
                line = found and linear(found.f, now)
                if line and line[1].free <= INDEX.free:
                    yield line[1]
                elif line and members and case.op == "eq":
                    yield from _solutions(coefficients(line[1], before), members)

    def _keeps(self, formulas: list[Term], rests: Mapping[str, Term]) -> bool:
        values, top = dict(self._sample.numbers), self._window.top
        found = balls.values_of(values, self._sample.recurrences)
        for ahead in (2, AHEAD) if formulas else ():
            for name, rest in rests.items():
                for at in range(-ahead - 3, top + ahead + 1):
                    symbol = balls.member_name(name, [at]), "real"
                    if symbol not in found:
                        found[symbol] = balls.value(rest, {INDEX.symbol: arb(at)})
            if not all(balls.truth(bounded(f, top + ahead, -ahead), found) for f in formulas):
                return False
        return True


def _solutions(step: list[Term], members: Members) -> Iterator[Term]:
    """Of x(t) = b + a·x(t − 1) past the members, where `step` is [b, a], and a is 1 or b is 0."""
    if len(step) != 2 or not all(each.free <= INDEX.free for each in step):
        return
    (b, a), end, i = step, max(members), variable("i", "integer")
    span = i, number(end + 1), INDEX
    if a == ONE and b.free:
        yield add(members[end], Term("sum", *span, substitute(b, {INDEX: i})))
    elif b == ZERO and a.free:
        yield mul(members[end], Term("product", *span, substitute(a, {INDEX: i})))
    elif a == ONE:
        yield normal(add(members[end], mul(b, sub(INDEX, number(end)))))
    elif not (a.free or b.free):
        limit = div(b, sub(ONE, a))
        yield normal(add(limit, mul(sub(members[end], limit), power(a, -end), power(a, INDEX))))


def _formulas(members: Members) -> Iterator[Term]:
    """Constants; and formulas that go through the last members, or that rise or fall from them."""
    end = max(members, default=0)
    known = [members[at].value for at in range(end - 2, end + 1) if _is_number(members.get(at))]
    last = known[-1] if _is_number(members.get(end)) else Fraction(1)
    since = sub(INDEX, number(end))

    def geometric(ratio: Fraction, start: Fraction, limit: Fraction = Fraction(0)) -> Term:
        scaled = _times((start - limit) / ratio**end, power(number(ratio), INDEX))
        return add(number(limit), scaled) if limit else scaled

    yield from (members.get(end, ONE), ONE, number(-1))
    ratios = list(_RATIOS)
    if known[1:]:
        yield normal(add(number(last), mul(number(last - known[-2]), since)))
        ratios[:0] = [last / known[-2]] if last and known[-2] else []
    if (
        known[2:]
        and len(set(known)) == 3
        and (ratio := (last - known[1]) / (known[1] - known[0])) != 1
    ):
        yield geometric(ratio, last, (last - ratio * known[1]) / (1 - ratio))
    for start in dict.fromkeys((last or Fraction(1), abs(last) + 1, -abs(last) - 1)):
        for shift in range(max(1 - end, 0), max(1 - end, 0) + 3):
            place = add(INDEX, number(shift)) if shift else INDEX
            for k in -1, 1, -2, 2:
                yield _times(start / Fraction(end + shift) ** k, power(place, k))
        yield from (geometric(ratio, start) for ratio in ratios)
        yield from (normal(add(number(start), mul(number(k), since))) for k in (1, -1))


def _times(factor: Fraction, term: Term) -> Term:
    return term if factor == 1 else mul(number(factor), term)


def _is_number(term: Term | None) -> bool:
    return term is not None and term.op == "number"


def _run(members: Members, rest: Term) -> int:
    """How many of the last members a formula gives."""
    count = 0
    for at in sorted(members, reverse=True):
        with suppress(ArithmeticError):
            value = Evaluator({INDEX.value[0]: at}).value(rest)
            if is_exact(value) and number(rational(value)) == members[at]:
                count += 1
                continue
        break
    return count


def _listed(drawn: Mapping[tuple[int, ...], Term], rest: Term) -> Listed:
    """A gap among the members is filled by how the sequence goes on."""
    span = range(min(drawn, default=(0,))[0], max(drawn, default=(-1,))[0] + 1)
    if any(len(place) > 1 for place in drawn):
        rows = ({place[1:]: x for place, x in drawn.items() if place[0] == at} for at in span)
        return Listed(span.start, tuple(_listed(row, rest) for row in rows), 0)
    members = {at: drawn.get((at,)) or normal(substitute(rest, {INDEX: number(at)})) for at in span}
    values = list(members.values())
    if not all(map(_is_number, values)):
        # Only of how a sequence goes on does the kernel know more than its value in balls.
        odd = [at for at in span if members[at] != normal(substitute(rest, {INDEX: number(at)}))]
        for at in reversed(odd):
            rest = Term("ite", eq(INDEX, number(at)), members[at], rest)
        return Listed(span.start, (), rest)
    run = _run(members, rest)
    kept = values[: len(values) - run] if rest != ZERO or run > 1 else values
    return Listed(span.start, tuple(map(as_value, kept)), as_value(rest))
