"""What a formula claims, and what it brings as hypotheses: its conditions and its definitions."""

from collections.abc import Iterator, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from certiform.verify.language.spelling import looks_real
from certiform.verify.language.syntax import (
    BY_DEFINITION,
    Assertion,
    Node,
    NotationError,
    chained,
    conjuncts,
    joined,
)


class Claimed(NamedTuple):
    conclusion: Node
    hypotheses: Sequence[Node]
    remarks: Sequence[Node]


def link_of(assertions: Sequence[Assertion], at: int, given: Sequence[Node]) -> Claimed:
    """One of them alone. It has the definitions of all that need no other conditions."""
    own = assertions[at]
    return Claimed(own.formula, _hypotheses(assertions, own.conditions, given), own.remarks)


def whole_of(assertions: Sequence[Assertion], given: Sequence[Node]) -> Claimed:
    """All at once. The condition of one statement must not help another."""
    remarks = [x for each in assertions for x in each.remarks]
    if len({_key(each.conditions) for each in assertions}) == 1:
        hypotheses = _hypotheses(assertions, assertions[0].conditions, given)
        return Claimed(joined("and", chained(assertions)), hypotheses, remarks)
    kinds = [x for each in assertions for x in each.conditions if x.op == "kind"]
    parts = [_conditional(each) for each in assertions]
    return Claimed(joined("and", parts), [*_hypotheses(assertions, (), given), *kinds], remarks)


def telling_conditions(assertions: Sequence[Assertion]) -> Iterator[Node]:
    """Those that may give a name its kind. An x ∈ ℤ in one row says nothing of the next."""
    for condition in dict.fromkeys(x for each in assertions for x in each.conditions):
        name = (
            condition.args[0].label if (condition.op, condition.text) == ("kind", "integer") else ""
        )
        users = (x for x in assertions if x.formula.mentions(name)) if looks_real(name) else ()
        if all(_key([condition]) in (_key([x]) for x in each.conditions) for each in users):
            yield condition


def _conditional(assertion: Assertion) -> Node:
    conditions = [each for each in assertion.conditions if each.op != "kind"]
    if not conditions:
        return assertion.formula
    return Node("implies", conditions[0].at, (joined("and", conditions), assertion.formula))


def _hypotheses(
    assertions: Sequence[Assertion], conditions: Sequence[Node], given: Sequence[Node]
) -> list[Node]:
    holding = {_key([each]) for each in conditions}
    stated = [
        x for each in given for x in conjuncts(each) if x.op == "relation" and x.text in ("=", ":=")
    ]
    definitions = [
        part
        for each in assertions
        if {_key([x]) for x in each.conditions} <= holding
        for part in conjuncts(each.formula)
        if part.text == ":=" or (part.text == BY_DEFINITION and not _defining(part.args[0], stated))
    ]
    _check_definitions([*definitions, *(x for x in conditions if x.text == ":=")], stated)
    return [*definitions, *conditions]


def _defining(name: Node, equations: Sequence[Node]) -> list[Node]:
    return [each for each in equations if each.args[0].outline() == name.outline()]


def _check_definitions(definitions: Sequence[Node], stated: Sequence[Node]) -> None:
    """A definition may be assumed only because it says nothing of the other names."""
    by_name = {_key(each.args[:1]): each for each in definitions}
    for each in (*definitions, *stated):
        name = _key(each.args[:1])
        if name in by_name and _key([each.args[1].bare]) != _key([by_name[name].args[1].bare]):
            fix = "Write = for a claim, or rename one of them."
            problem = f"{each.args[0].shown} is defined twice. {fix}"
            raise NotationError(problem, by_name[name].at)
    needs = {
        name: {_key([x]) for x in each.args[1].walk()} - {name} for name, each in by_name.items()
    }
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        first = next(each for name, each in by_name.items() if name in error.args[1])
        problem = f"the definition of {first.args[0].shown} is circular."
        raise NotationError(problem, first.at) from None


def _key(nodes: Sequence[Node]) -> str:
    return str([each.outline() for each in nodes]).replace(":=", "=")
