"""The small edits of a line, each of which undoes a slip that authors make."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Literal, NamedTuple

from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, add, mul, number, power
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, SUM
from certiform.verify.kernel.operators import BINDERS, FOLDS, OPAQUE
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.language.printing.layout import HALF, is_negated, without_minus
from certiform.verify.review.slips.clauses import name_of
from certiform.verify.review.slips.model import BEYOND_NUMBERS

Kind = Literal[
    "sign", "constant", "offset", "dropped", "supplied", "exponent", "inverted", "index", "norm",
    "extreme", "name", "reversed", "loosened",
]  # fmt: skip
FACTORS = tuple(map(Fraction, ("2", "1/2", "4", "1/4", "3/2", "2/3", "3", "1/3")))
"""By which a constant is often wrong, the likeliest first."""
BRACKET = 9
"""The most parts of a bracket that may get lost, as in (1 - eta*L)."""
NEARBY = 14
"""How many factors and names of the line and its neighbours are tried."""
_OPPOSITES = {"le": "ge", "lt": "gt", "min": "max", "range_min": "range_max"}
_OPPOSITES |= {new: old for old, new in _OPPOSITES.items()}


class Edit(NamedTuple):
    goal: Term
    kind: Kind
    old: Term
    new: Term
    """The part that changes, with enough around it for a reader to find it."""
    sides: tuple[int, ...]
    """0 for the left side, and 1 for the right."""
    places: int = 1


def relation_of(goal: Term) -> Term:
    return goal.args[1] if goal.op == "almost_surely" else goal


def sides_of(goal: Term) -> tuple[Term, ...]:
    """An order of matrices is `psd` of their difference, whose parts are taken for the sides."""
    relation = relation_of(goal)
    if relation.op in ("psd", "pd") and len((difference := relation.args[0]).args) == 2:
        high, low = difference.args
        if difference.op == "matrix_add" and is_negated(low):
            return high, without_minus(low)
    return relation.args


def is_equation(goal: Term) -> bool:
    return relation_of(goal).op in ("eq", "matrix_eq")


def is_rewriting(goal: Term) -> bool:
    """Whether it is an equation whose sides are made of the very same named terms."""
    named = [{x for x in side.subterms() if name_of(x)} for side in sides_of(goal)]
    return is_equation(goal) and named[0] == named[1] and len(named[0]) > 1


def with_sides(goal: Term, sides: Sequence[Term]) -> Term:
    if goal.op == "almost_surely":
        return goal.with_args(goal.args[0], with_sides(goal.args[1], sides))
    if len(sides) > len(goal.args):
        return goal.with_args(Term("matrix_add", sides[0], Term("scale", MINUS_ONE, sides[1])))
    return goal.with_args(*sides)


def edits(goal: Term, neighbours: Sequence[Term], parameters: Sequence[Term]) -> Iterator[Edit]:
    """Those of the relation, of one part of a side, and of each occurrence of one part.

    What is missing is looked for in the line itself, its neighbours and its premises' parameters.
    """
    sides, relation = sides_of(goal), relation_of(goal)
    for kind, other in _relations(relation):
        edited = goal.with_args(goal.args[0], other) if goal != relation else other
        yield Edit(edited, kind, relation, other, ())
    beside = (side for each in neighbours for side in sides_of(each))
    editor = _Editor([*sides, *beside, *parameters], goal.free)
    for place, side in reversed([*enumerate(sides)]):
        for kind, old, new, whole in editor.within(side, None, frozenset()):
            edited = with_sides(goal, [*sides[:place], whole, *sides[place + 1 :]])
            yield Edit(edited, kind, old, new, (place,))
    for chosen in [(place,) for place in range(len(sides))] + [(0, 1)] * (len(sides) == 2):
        counts = Counter(part for place in chosen for part in _occurrences(sides[place]))
        for old, places in counts.items():
            is_spread = all(old in sides[place].subterms() for place in chosen)
            if (
                places > 1
                and is_spread
                and (name_of(old) or old.op in ("variable", "add", "norm_in"))
            ):
                for kind, new in editor.of(
                    old, None, frozenset(old.free - goal.free), is_whole=False
                ):
                    with suppress(MalformedError):
                        made = [
                            _replaced(x, old, new) if i in chosen else x
                            for i, x in enumerate(sides)
                        ]
                        yield Edit(with_sides(goal, made), kind, old, new, chosen, places)


def _relations(relation: Term) -> Iterator[tuple[Kind, Term]]:
    if relation.op in _OPPOSITES:
        yield "reversed", Term(_OPPOSITES[relation.op], *relation.args)
    elif relation.op in ("psd", "pd") and len(sides := sides_of(relation)) == 2:
        yield "reversed", with_sides(relation, sides[::-1])
    elif relation.op == "eq":
        yield from (("loosened", Term(op, *relation.args)) for op in ("le", "ge"))


def _places(term: Term) -> Iterable[int]:
    """The arguments that an author typed, and whose meaning is known."""
    if term.op in (*OPAQUE, *BEYOND_NUMBERS, "zeros", "identity", "unit", "diag"):
        return ()
    if term.op == "ite" and term.args[1:] == (ONE, ZERO):  # The samples say little of an event.
        return ()
    first = 1 if term.op in BINDERS else len(term.sizes)
    return (i for i in range(first, len(term.args)) if term.args[i].sort not in ("outcome", "norm"))


def _occurrences(term: Term) -> Iterator[Term]:
    yield term
    for place in _places(term):
        yield from _occurrences(term.args[place])


def _replaced(term: Term, old: Term, new: Term) -> Term:
    if term == old:
        return new
    places = set(_places(term))
    return term.with_args(
        *(_replaced(x, old, new) if i in places else x for i, x in enumerate(term.args))
    )


def _times(factor: Term, term: Term) -> Term:
    """The product as an author would type it: the sign first, and one number."""
    if is_negated(term):
        rest = without_minus(term)
        return rest if factor == MINUS_ONE else _negated(_times(factor, rest))
    if factor == MINUS_ONE:
        return _negated(term)
    if term.op == "scale":
        scalar = _times(factor, term.args[0])
        return term.args[1] if scalar == ONE else term.with_args(scalar, term.args[1])
    if term.shape:
        return Term("scale", factor, term)
    parts = [*_factors(term)]
    parts.insert(0 if factor.op == "number" else len(parts), factor)
    if factor.op == "number":
        constants = [x for x in parts if _constant(x)]
        total = Fraction(1)
        for each in constants:
            total *= _constant(each)
        parts = [number(total), *(x for x in parts if x not in constants)]
    return mul(*(x for x in parts if x != ONE))


def _negated(term: Term) -> Term:
    if term.op == "number":
        return number(-term.value)
    return Term("scale", MINUS_ONE, term) if term.shape else mul(MINUS_ONE, term)


def _factors(term: Term) -> list[Term]:
    return [x for arg in term.args for x in _factors(arg)] if term.op == "mul" else [term]


def _constant(term: Term) -> Fraction:
    """The value of a number or of its inverse, and otherwise 0."""
    if term.op == "pow" and term.args[1] == MINUS_ONE and (below := _constant(term.args[0])):
        return 1 / below
    return Fraction(term.value if term.op == "number" else 0)


def _is_short(term: Term) -> bool:
    """A named number, or a bracket such as (1 - c)."""
    if term.shape or term.sort not in ("real", "integer") or term.op == "number":
        return False
    if term.op == "add":
        parts = [*_occurrences(term)]
        return len(term.args) == 2 and len(parts) <= BRACKET and not any(x.shape for x in parts)
    return bool(term.symbol)


class _Editor:
    def __init__(self, sides: Sequence[Term], free: frozenset[Symbol]) -> None:
        parts = [*dict.fromkeys(part for side in sides for part in _occurrences(side))]
        self._free = free.union(*(side.free for side in sides))
        self._factors = [part for part in parts if _is_short(part)]
        self._names = [part for part in parts if part.symbol]

    def _nearby(self, terms: Sequence[Term], bound: frozenset[Symbol]) -> list[Term]:
        return [each for each in terms if each.free <= self._free | bound][:NEARBY]

    def within(
        self, term: Term, parent: Term | None, bound: frozenset[Symbol]
    ) -> Iterator[tuple[Kind, Term, Term, Term]]:
        """Each edit: its kind, the old and the new part to show, and what becomes of `term`."""
        is_whole = parent is None or parent.op not in ("mul", "scale", "matrix_mul", "transpose")
        for kind, new in self.of(term, parent, bound, is_whole):
            if new != term:
                yield kind, term, new, new
        for place in () if parent and _is_index(term, parent) else _places(term):
            is_inside = term.op in BINDERS and place == len(term.args) - 1
            inner = bound | {term.args[0].symbol or ("", "")} if is_inside else bound
            for kind, old, new, part in self.within(term.args[place], term, inner):
                with suppress(MalformedError):
                    whole = _rebuilt(term, place, part)
                    is_slight = (
                        not old.args
                        or (old.op == "pow" and term.op == "mul")
                        or _is_index(old, term)
                    )
                    is_shown = is_slight and old == term.args[place]
                    yield (kind, term, whole, whole) if is_shown else (kind, old, new, whole)

    def of(
        self, term: Term, parent: Term | None, bound: frozenset[Symbol], is_whole: bool
    ) -> Iterator[tuple[Kind, Term]]:
        """A term `is_whole` unless it is a factor. Only then is it given a further one."""
        if term.sort not in ("real", "integer", "matrix"):
            return
        if _is_index(term, parent) if parent else term.sort == "integer" and not is_whole:
            yield from (("index", _shifted(term, step)) for step in (1, -1))
            yield from (
                ("name", x) for x in self._nearby(self._names, bound) if x.sort == "integer"
            )
            return
        if parent and parent.op == "pow" and term == parent.args[1] and term.op == "number":
            others = term.value * 2, term.value / 2, term.value + 1, term.value - 1, -term.value
            yield from (("exponent", number(each)) for each in others if each)
            return
        if term == MINUS_ONE and not is_whole:
            return
        if term == ONE and parent and parent.op == "add":
            yield from (("sign", MINUS_ONE), ("offset", number(2)), ("offset", HALF))
        else:
            yield from _rewritten(term)
        if term.symbol:
            alike = [x for x in self._names if (x.sort, x.shape) == (term.sort, term.shape)]
            yield from (("name", each) for each in self._nearby(alike, bound))
        if _is_short(term) and not is_whole:
            yield "dropped", ONE
        if is_whole and term != ONE:
            yield "sign", _times(MINUS_ONE, term)
            yield from (("constant", _times(number(each), term)) for each in FACTORS)
        if is_whole:
            for factor in self._nearby(self._factors, bound):
                for each in factor, power(factor, -1):
                    if _inverse(each) not in _factors(term):
                        yield "offset" if term == ONE else "supplied", _times(each, term)


def _rewritten(term: Term) -> Iterator[tuple[Kind, Term]]:
    """The edits that a term's own operator suggests."""
    op, args = term.op, term.args
    if op in _OPPOSITES:
        yield "extreme", Term(_OPPOSITES[op], *args)
    if op == "number":
        yield from (
            ("constant", number(term.value + step)) for step in (1, -1) if term.value + step
        )
    elif op == "variable" and term.sort == "integer":
        yield from (("index", _shifted(term, step)) for step in (1, -1))
    if op == "norm_in" or (op == "pow" and args[0].op == "norm2" and args[1] == HALF):
        vector = args[0] if op == "norm_in" else args[0].args[0]
        yield from (("norm", Term("norm_in", vector, each)) for each in (SUM, MAX, EUCLIDEAN))
    if op == "norm2":
        yield "exponent", power(term, HALF)
        yield from (("norm", power(Term("norm_in", args[0], each), 2)) for each in (SUM, MAX))
    elif not term.shape and (_is_short(term) or op in ("norm_in", "abs", *OPAQUE)):
        yield from (("exponent", power(term, each)) for each in (2, HALF))
        yield "inverted", power(term, -1)
    elif op == "mul" and not is_negated(term):
        yield "inverted", mul(*(_inverse(each) for each in _factors(term)))
    elif op == "pow" and args[1] == MINUS_ONE:
        yield "dropped", ONE


def _inverse(term: Term) -> Term:
    return term.args[0] if term.op == "pow" and term.args[1] == MINUS_ONE else power(term, -1)


def _is_index(term: Term, parent: Term) -> bool:
    if parent.op in FOLDS:
        return term in parent.args[1:3]
    is_indexed = parent.symbol or parent.op in ("conditional", "entry", "eig", "sv")
    return bool(is_indexed) and term.sort == "integer"


def _shifted(index: Term, step: int) -> Term:
    *rest, last = index.args if index.op == "add" else (index,)
    offset = -_constant(without_minus(last)) if is_negated(last) else _constant(last)
    if not offset and last.op != "number":
        rest = [*rest, last]
    return add(*rest, *[number(offset + step)] * bool(offset + step))


def _rebuilt(term: Term, place: int, part: Term) -> Term:
    args = [*term.args[:place], part, *term.args[place + 1 :]]
    if term.op == "mul" and part == ONE:
        return mul(*args[:place], *args[place + 1 :])
    if term.op == "pow" and args[1] == ONE:
        return args[0]
    if term.op == "pow" and args[0].op == "pow" and (args[0].args[1], args[1]) == (HALF, number(2)):
        return args[0].args[0]
    return args[1] if term.op == "scale" and args[0] == ONE else term.with_args(*args)
