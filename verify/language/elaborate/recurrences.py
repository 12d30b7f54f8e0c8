"""Recurrences, typed as equations: "x(0) = 1" and "x(n + 1) = x(n)/2"."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import add, implies, number, variable
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import apart, is_pattern, substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.language.elaborate.binding import argument_of
from certiform.verify.language.elaborate.limits import Sizes
from certiform.verify.language.syntax import Node

MAX_START = 10_000
MAX_FREE = 100
FORM = 'Write it as ["x(0) = 1", "x(n + 1) = x(n)/2"].'


def head_of(equation: Node) -> tuple[Node, Node]:
    """The sequence that an equation gives a value of, and that value as it is typed."""
    left = equation.args[0] if equation.op == "relation" else equation
    is_called = left.op == "mul" and [bool(argument_of(x)) for x in left.args] == [False, True]
    is_indexed = left.op in ("index", "apply") or (left.op == "pow" and left.is_latex)
    if not (is_called or is_indexed) or not left.args[0].label:
        raise InputError(f"each equation of a recurrence starts with a sequence. {FORM}")
    return left.args[0], left


def recurrences_of(equations: Sequence[Term], may_be_free: Collection[str]) -> list[Recurrence]:
    """One recurrence a sequence, each after those whose new values it uses."""
    if any(x.op not in ("eq", "matrix_eq") or not _is_member(x.args[0]) for x in equations):
        raise InputError(f"each equation of a recurrence gives one value of a sequence. {FORM}")
    steps = [each.args for each in equations if each.args[0].indices[-1].free]
    starts = [each.args for each in equations if not each.args[0].indices[-1].free]
    stepped = [head.value for head, _ in steps]
    for name in dict.fromkeys(each.args[0].value for each in equations):
        if stepped.count(name) != 1:
            raise InputError(f"{name} needs exactly one equation for its step. {FORM}")
    earliest = dict.fromkeys(stepped, 0)
    for head, _ in starts:
        earliest[head.value] = min(earliest[head.value], _offset(head, None))
    found = []
    for head, step in steps:
        given = [pair for pair in starts if pair[0].value == head.value]
        if not given and head.value not in may_be_free:
            raise InputError(
                f"{head.value} needs its first values, each once and with no gap. {FORM} "
                'To start anywhere, declare it as a "sequence".'
            )
        found.append(_recurrence(head, step, given, earliest))
    started = {head.value for head, _ in starts}
    for name in stepped:
        if name not in started and (at := max(each.start for each in found)) > 0:
            raise InputError(
                f"it is not clear where {name} starts. For any first value, "
                f'add "{name}(0) = {name}(0)" or "{name}({at}) = {name}({at})".'
            )
    return _in_order([_with_first_values_put_in(each, found) for each in found])


def from_the_start(closed_form: Term, recurrences: Sequence[Recurrence]) -> Term:
    """A closed form such as x(n) = 1/2^n, for each n from the sequence's start."""
    head = closed_form.args[0] if closed_form.op in ("eq", "matrix_eq") else closed_form
    for recurrence in recurrences:
        if head.symbol == recurrence.head.symbol and head.indices[-1].op == "variable":
            return implies(Term("ge", head.indices[-1], number(recurrence.start)), closed_form)
    raise InputError('a closed form gives a sequence of the recurrence, as in "x(n) = 1/2^n".')


def _is_member(term: Term) -> bool:
    return term.op in ("function", "matrix") and bool(term.indices)


def _at(head: Term, index: Term) -> Term:
    return head.with_args(*head.args[:-1], index)


def _recurrence(
    left: Term, step: Term, given: list[tuple[Term, ...]], earliest: Mapping[str, int]
) -> Recurrence:
    """`earliest` has each sequence that is defined, with its start if that is before 0, else 0."""
    name, counter = left.value, variable(min(left.indices[-1].free)[0], "integer")
    head, ahead = _at(left, counter), _offset(left, counter)
    if not is_pattern(head) or any(_at(first, counter) != head for first, _ in given):
        raise InputError(f"the other indices of {name} must be names, the same in each equation.")
    members = (each for each in step.subterms() if _is_member(each) and each.value in earliest)
    behind = [(each.value, ahead - _offset(each, counter)) for each in members]
    order = max((distance for each, distance in behind if each == name), default=0)
    if max(abs(ahead), *(distance for _, distance in behind), order) > MAX_START:
        raise InputError(f"the step of {name} may reach at most {MAX_START:,} indices away.")
    if any(distance < 0 or (each, distance) == (name, 0) for each, distance in behind):
        raise _implicit(name)
    initial = {_offset(first, None): value for first, value in given}
    if len(initial) < len(given):
        raise InputError(f"{name} needs its first values, each once and with no gap. {FORM}")
    if given:
        initial = _free_among(head, initial, order) | initial
    elif (needed := max(ahead, *(back + earliest[x] for x, back in behind), 0)) > MAX_FREE:
        raise InputError(f"{name} may have at most {MAX_FREE} free first values.")
    elif needed:
        initial = {at: _at(head, number(at)) for at in range(needed)}
    else:  # Such as y(k) = 2*x(k), which gives y(0) too.
        initial = {0: substitute(step, {counter: number(-ahead)})}
    start = min(initial)
    if sorted(initial) != list(range(start, start + len(initial))):
        raise InputError(f"{name} needs its first values, each once and with no gap. {FORM}")
    if abs(start) > MAX_START:
        raise InputError(f"{name} must start at an index of at most {MAX_START:,}.")
    if order > len(initial):
        raise InputError(f"the step of {name} needs {order} first values.")
    if ahead != 1:
        step = _tidy(substitute(step, {counter: add(counter, number(1 - ahead))}), counter)
    return Recurrence(head, tuple(initial[at] for at in sorted(initial)), step, start)


def _free_among(head: Term, initial: Mapping[int, Term], order: int) -> dict[int, Term]:
    """The x(0) of x(1) = x(0), or of x(-1) = x(0) before a step that looks two back."""
    own = (x for value in initial.values() for x in value.subterms() if x.symbol == head.symbol)
    places = {_offset(each, None) for each in own}
    return {at: _at(head, number(at)) for at in places if at < min(initial) + max(order, 1)}


def _with_first_values_put_in(own: Recurrence, recurrences: Sequence[Recurrence]) -> Recurrence:
    """A first value may use another, as in y(0) = x(0)."""
    firsts = {
        _at(each.head, number(at)): value
        for each in recurrences
        for at, value in enumerate(each.initial, each.start)
        if len(each.head.indices) == 1
    }
    symbols = {each.head.symbol for each in recurrences}
    arriving = frozenset[Symbol]().union(*(value.free for value in firsts.values()))
    parameters = {index.symbol for index in own.head.indices[:-1]}
    known: dict[Term, Term] = {}
    sizes = Sizes()

    def resolved(term: Term, inside: tuple[Term, ...] = ()) -> Term:
        if term.op in BINDERS and not term.free.isdisjoint(symbols):
            term = apart(term, arriving)
        if term.symbol in symbols and _is_member(term):
            term = _at(term, _tidy(term.indices[-1], None))
        if term in inside:
            raise InputError(f"the first values of {own.head.value} depend on each other.")
        if term not in known and not term.free.isdisjoint(symbols):
            if firsts.get(term, term) != term:
                known[term] = resolved(firsts[term], (*inside, term))
                if not known[term].free.isdisjoint(parameters):
                    problem = f"an index of {own.head.value} is a variable of {term.value} too."
                    raise InputError(f"{problem} Rename one of them.")
            else:
                known[term] = sizes.check(term.with_args(*(resolved(x, inside) for x in term.args)))
        return known.get(term, term)

    return replace(own, initial=tuple(map(resolved, own.initial)))


def _in_order(waiting: list[Recurrence]) -> list[Recurrence]:
    ordered: list[Recurrence] = []
    while waiting:
        later = {each.head.symbol for each in waiting}
        for each in waiting:
            members = (term for term in each.step.subterms() if term.symbol in later)
            if all(_offset(term, each.counter) < 1 for term in members):
                break
        else:
            raise _implicit(each.head.value)
        waiting.remove(each)
        ordered.append(each)
    return ordered


def _implicit(name: str) -> InputError:
    return InputError(
        f"the step of {name} may use only values that come before it. For an implicit step, use "
        f'prox, or declare {name} as a sequence and put "for all k >= 0: ..." among the hypotheses.'
    )


def _offset(value: Term, counter: Term | None) -> int:
    """The 1 of x(n + 1), or of x(1) where there is no counter."""
    parts = _summands(value.indices[-1])
    if [part for part in parts if part.op != "number"] != ([counter] if counter else []):
        shape = f"{counter.value[0]} plus a whole number" if counter else "a whole number"
        raise InputError(f"this index of {value.value} must be {shape}. {FORM}")
    return int(sum(part.value for part in parts if part.op == "number"))


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op == "add" else [term]


def _tidy(term: Term, counter: Term | None) -> Term:
    """Writes n + 1 - 1 as n, or 0 - 1 as -1 where there is no counter."""
    term = term.with_args(*(_tidy(arg, counter) for arg in term.args))
    parts = _summands(term)
    if [part for part in parts if part.op != "number"] != ([counter] if counter else []):
        return term
    offset = sum(part.value for part in parts if part.op == "number")
    if counter is None:
        return number(offset)
    return add(counter, number(offset)) if offset else counter
