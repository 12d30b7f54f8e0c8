"""What a formula claims, and what it brings as hypotheses: its conditions and its definitions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from certiform.verify.language.elaborate.ambiguity.binders import occurs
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
    for definition in definitions:
        name, value = definition.args
        others = _defining(name, [*definitions, *stated])
        if any(_key([x.args[1].bare]) != _key([value.bare]) for x in others):
            problem = f"{name.shown} is defined twice. Write = for a claim, or rename one of them."
            raise NotationError(problem, definition.at)
        reached, waiting = [definition], [definition]
        while waiting:
            value = waiting.pop().args[1]
            needed = [x for x in definitions if x not in reached and occurs(x.args[0], value)]
            reached, waiting = reached + needed, waiting + needed
        if any(occurs(name, each.args[1]) for each in reached[1:]):
            raise NotationError(f"the definition of {name.shown} is circular.", definition.at)


def _key(nodes: Sequence[Node]) -> str:
    return str([replace(each, text=each.text.replace(":=", "=")).outline() for each in nodes])
