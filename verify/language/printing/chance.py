"""How random variables are spelt: with no outcome, and with P and Var for such means."""

from collections.abc import Iterable

from certiform.verify.kernel.building import ONE, ZERO, number, power, sub, variable
from certiform.verify.kernel.outcomes import conditional, mean
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.terms import Term


def written_indices(term: Term) -> tuple[Term, ...]:
    """Those of a named term, without its outcome."""
    return tuple(index for index in term.indices if index.sort != "outcome")


def is_random_name(term: Term) -> bool:
    return term.symbol is not None and written_indices(term) != term.indices


def first_value(head: Term, at: int) -> Term:
    """The free first value of a random recurrence. It is not random, so it has its own name."""
    name = f"{head.value}({at})"
    return Term("matrix", *head.shape, value=name) if head.shape else variable(name)


def first_values(recurrences: Iterable[Recurrence]) -> dict[Term, Term]:
    """For each such name, the member of its sequence that it is shown as."""
    return {
        value: each.head.with_args(*each.head.sizes, number(at))
        for each in recurrences
        for at, value in enumerate(each.initial, each.start)
        if is_random_name(each.head) and value == first_value(each.head, at)
    }


def statistic(term: Term) -> tuple[str, Term]:
    """What a mean or a conditional mean is written as, and of what."""
    (outcome, body), steps = term.args[0].args, term.args[1:2]
    if body.op == "ite" and body.args[1:] == (ONE, ZERO):
        return "probability", body.args[0]
    if body.op == "pow" and body.args[0].op == "add":
        value = body.args[0].args[0]
        centre = conditional(value, steps[0], outcome) if steps else mean(value, outcome)
        if body == power(sub(value, centre), 2):
            return "variance", value
    return "mean", body
