"""Reads pseudocode: its inputs, its assignments, and the loops and branches around them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from certiform.verify.language.syntax import Node, conjuncts, joined
from certiform.verify.review.context.formulas import defined_by, is_equation, text_of, unknown
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence

_LOOPS = ("for", "forall", "foreach")
_ENDLESS = ("while", "repeat", "loop")


class _Frame(NamedTuple):
    conditions: Sequence[Node]
    depth: int
    """In algorithm2e a block is the braces after its command."""
    denied: Sequence[Node] = ()
    """The conditions of its branch and of those before, if it is a branch."""


def read_algorithm(record: Record, unit: Unit) -> dict[str, Node]:
    """Its entries are its passage's hypotheses. It gives the range of each of its counters."""
    frames: list[_Frame] = []
    ranges: dict[str, Node] = {}
    found: list[Said] = []
    has_ends = any(each.opens.startswith("end") for each in unit.sentences)
    for sentence in unit.sentences:
        command, closed = sentence.opens, None
        reading = Reading(sentence, unit.passage, record.known, "let")
        is_else = command in ("else", "elsif", "elseif")
        if has_ends and frames and (is_else or command.startswith("end") or command == "until"):
            closed = frames.pop()
        while not has_ends and frames and command and sentence.depth <= frames[-1].depth:
            closed = frames.pop()
        stated = [x for x in reading.said if not x.is_unknown and not x.is_kind]
        if command in _LOOPS or (reading.bounds and not stated):
            bounds = [x.entry.formula for x in (*stated, *reading.bounds) if x.entry.formula]
            counted = {counter: x for x in bounds if (counter := record.counter_of(x))}
            ranges = counted | ranges
            depth = sentence.depth if command in _LOOPS else -1
            frames.append(
                _Frame([x for name, each in counted.items() for x in _start(each, name)], depth)
            )
        elif command in _ENDLESS:
            frames.append(_Frame((), sentence.depth))
        elif command in ("if", "eif") or is_else:
            frames.append(_branch(sentence, stated, closed.denied if closed and is_else else ()))
        elif command not in ("caption", "until"):
            found += _line(reading, [x for each in frames for x in each.conditions])
        for each in reading.said:
            each.entry.role = each.entry.role if each in found else "assumption"
        record.note(reading, [each for each in reading.said if each in found or each.entry.link])
    assigned = Counter(_target(each) for each in found if each.entry.role == "definition")
    for each in found:
        if each.entry.role != "definition" or (
            assigned[_target(each)] == 1 and not _overwrites(each)
        ):
            unit.passage.hypotheses.append(each.entry)
            record.define(each.entry) if each.entry.role == "definition" else None
    return ranges


def _start(bounds: Node, counter: str) -> list[Node]:
    """A loop's rule holds from its start on, since running it longer changes no earlier step."""
    parts = (x for x in conjuncts(bounds) if x.op == "relation")
    return [x for x in parts if x.args[x.text.startswith("<")].text == counter]


def _branch(sentence: Sentence, stated: Sequence[Said], denied: Sequence[Node]) -> _Frame:
    own = [each.condition for each in stated]
    has_words = any(each.islower() and each not in ("and", "then") for each in sentence.words)
    if sentence.opens == "eif" or has_words or (sentence.opens != "else" and not own):
        at = sentence.tokens[0] if sentence.tokens else None
        own = [unknown(f"the branch at line {at.line}", at)] if at else own
    others = [Node("not", each.at, (each,)) for each in denied]
    return _Frame(
        [*others, *own], sentence.depth, [*denied, *([joined("and", own)] if own else [])]
    )


def _line(reading: Reading, conditions: Sequence[Node]) -> list[Said]:
    ifs = [each.condition for each in reading.said if each.mood == "when" and not each.is_kind]
    found = [
        x
        for x in reading.said
        if x.entry.formula
        and not x.is_unknown
        and (x.is_kind or (x.mood != "when" and not x.is_doubted))
    ]
    for each in found:
        entry = each.entry
        entry.role = "definition" if defined_by(entry.formula) else "assumption"
        entry.conditions = [*entry.conditions, *([] if each.is_kind else [*conditions, *ifs])]
    return [each for each in found if not _overwrites(each)]


def _target(said: Said) -> tuple[str, ...]:
    formula = said.entry.formula
    assert formula
    return text_of(formula.args[0]), *(
        text_of(x) for x in said.entry.conditions if x.op != "relation" or "index" in text_of(x)
    )


def _overwrites(said: Said) -> bool:
    """As t <- t + 1 does, which is no equation."""
    formula = said.entry.formula
    if not formula or not is_equation(formula):
        return False
    left, right = formula.args
    stems = {id(x.args[0]) for x in right.walk() if x.op in ("index", "pow") and left.op == "name"}
    return any(text_of(x) == text_of(left) and id(x) not in stems for x in right.walk())
