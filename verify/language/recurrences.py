"""Recurrences, typed as equations: "x(0) = 1" and "x(n + 1) = x(n)/2"."""

import re
from collections.abc import Iterable, Sequence

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import add, implies, number, variable
from certiform.verify.kernel.names import is_name
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.tokens import canonical

MAX_START = 10_000
FORM = 'Write it as ["x(0) = 1", "x(n + 1) = x(n)/2"].'
_HEAD = re.compile(r"\s*([^\s(\[]+)\s*[(\[]([^)\]]*)")


def declared_by(equations: Iterable[str | Term]) -> tuple[list[str], list[str]]:
    """The names of the sequences and of their indices, from the left sides."""
    sequences, indices = [], []
    for equation in equations:
        if isinstance(equation, Term):
            sequences += [name for name, kind in equation.free if kind == "function"]
            continue
        head = _HEAD.match(equation)
        if head is None or not is_name(head[1]):
            raise InputError(f"each equation of a recurrence starts with a sequence. {FORM}")
        sequences.append(canonical(head[1]))
        indices += [canonical(word) for word in re.split(r"[-+−\s]+", head[2]) if is_name(word)]
    return sequences, indices


def recurrences_of(equations: Sequence[Term]) -> tuple[Recurrence, ...]:
    """One recurrence a sequence, in the order of their steps."""
    if any(each.op != "eq" or each.args[0].op != "function" for each in equations):
        raise InputError(f"each equation of a recurrence gives one value of a sequence. {FORM}")
    steps = [each.args for each in equations if each.args[0].args[0].free]
    starts = [each.args for each in equations if not each.args[0].args[0].free]
    stepped = [head.value for head, _ in steps]
    for name in dict.fromkeys(each.args[0].value for each in equations):
        if stepped.count(name) != 1:
            raise InputError(f"{name} needs exactly one equation for its step. {FORM}")
    return tuple(
        _recurrence(head, step, [pair for pair in starts if pair[0].value == head.value])
        for head, step in steps
    )


def from_the_start(closed_form: Term, recurrences: Sequence[Recurrence]) -> Term:
    """A closed form such as x(n) = 1/2^n, for each n from the sequence's start."""
    head = closed_form.args[0] if closed_form.op == "eq" else closed_form
    for recurrence in recurrences:
        if head.symbol == recurrence.head.symbol and head.args[0].op == "variable":
            return implies(Term("ge", head.args[0], number(recurrence.start)), closed_form)
    raise InputError('a closed form gives a sequence of the recurrence, as in "x(n) = 1/2^n".')


def _recurrence(head: Term, step: Term, starts: list[tuple[Term, ...]]) -> Recurrence:
    name, counter = head.value, variable(min(head.args[0].free)[0], "integer")
    initial = {_offset(first, None): value for first, value in starts}
    start = min(initial, default=0)
    if not starts or sorted(initial) != list(range(start, start + len(starts))):
        raise InputError(f"{name} needs its first values, each once and with no gap. {FORM}")
    if abs(start) > MAX_START:
        raise InputError(f"{name} must start at an index of at most {MAX_START:,}.")
    ahead = _offset(head, counter)
    used = [(t.value, _offset(t, counter)) for t in step.subterms() if t.op == "function"]
    order = max((ahead - offset for each, offset in used if each == name), default=0)
    if max(abs(ahead), order) > MAX_START:
        raise InputError(f"the step of {name} may reach at most {MAX_START:,} indices away.")
    if order > len(initial):
        raise InputError(f"the step of {name} needs {order} first values.")
    if ahead != 1:
        step = _tidy(substitute(step, {counter: add(counter, number(1 - ahead))}), counter)
    values = tuple(initial[at] for at in sorted(initial))
    return Recurrence(Term("function", counter, value=name), values, step, start)


def _offset(value: Term, counter: Term | None) -> int:
    """The 1 of x(n + 1), or of x(1) where there is no counter."""
    parts = _summands(value.args[0])
    if [part for part in parts if part.op != "number"] != ([counter] if counter else []):
        shape = f"{counter.value[0]} plus a whole number" if counter else "a whole number"
        raise InputError(f"this index of {value.value} must be {shape}. {FORM}")
    return int(sum(part.value for part in parts if part.op == "number"))


def _summands(term: Term) -> list[Term]:
    return [part for arg in term.args for part in _summands(arg)] if term.op == "add" else [term]


def _tidy(term: Term, counter: Term) -> Term:
    """Writes n + 1 - 1 as n."""
    term = term.with_args(*(_tidy(arg, counter) for arg in term.args))
    parts = _summands(term)
    if [part for part in parts if part.op != "number"] != [counter]:
        return term
    offset = sum(part.value for part in parts if part.op == "number")
    return add(counter, number(offset)) if offset else counter
