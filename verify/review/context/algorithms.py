"""Reads pseudocode: its inputs, its assignments, and the loops and branches around them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from certiform.verify.language.syntax import Node, conjuncts, joined
from certiform.verify.review.context.formulas import DEFINING, is_equation, text_of, unknown
from certiform.verify.review.context.moods import CONDITIONAL
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.parsing.links import expression

_LOOPS = ("for", "forall", "foreach")
_ENDLESS = ("while", "repeat")
_ELSE = ("else", "elsif", "elseif")
_TESTS = (*_LOOPS, *_ENDLESS, *_ELSE, "if", "eif", "until", "caption")
_TOSS = words("with prob(?:ability)? |wp ")
_SEARCHES = words(r"until |backtrack\w* |repeat\w* |while |halv\w+ |doubl\w+ ")


class _Frame(NamedTuple):
    depth: int
    """In algorithm2e a block is the braces after its command."""
    bounds: Sequence[Node] = ()
    tests: Sequence[Node] = ()
    """Those of a branch: that its own holds, and that the earlier ones do not."""
    tried: Sequence[Node] = ()
    """What an "else" after it denies."""


class _Assignment(NamedTuple):
    said: Said
    tests: list[Node]
    is_final: bool
    """It is not if it updates in place, or is only the first guess of a line search."""


def read_algorithm(record: Record, unit: Unit) -> dict[str, Node]:
    """Its entries are its passage's hypotheses. It gives the range of each of its counters."""
    frames: list[_Frame] = []
    ranges: dict[str, Node] = {}
    kept: list[Said] = []
    assigned: defaultdict[str, list[_Assignment]] = defaultdict(list)
    has_ends = any(each.opens.startswith("end") for each in unit.sentences)
    for sentence in unit.sentences:
        command, reading = sentence.opens, Reading(sentence, unit.passage, record.known, "let")
        tried = _close(frames, sentence, has_ends)
        stated = [each for each in reading.said if not (each.is_unknown or each.is_kind)]
        found: list[Said] = []
        if command in _LOOPS or (reading.bounds and not stated):
            bounds = filter(None, (each.entry.formula for each in (*stated, *reading.bounds)))
            counted = {counter: x for x in bounds if (counter := record.counter_of(x))}
            ranges = counted | ranges
            starts = [x for counter, each in counted.items() for x in _start(each, counter)]
            if command in _LOOPS or not has_ends:
                frames.append(_Frame(sentence.depth if command in _LOOPS else -1, starts))
        elif command in _ENDLESS:
            frames.append(_Frame(sentence.depth))
        elif command in ("if", "eif", *_ELSE):
            frames.append(_branch(sentence, stated, tried if command in _ELSE else ()))
        elif command not in ("caption", "until"):
            found = _line(reading, frames)
        for each in (x for x in reading.said if x.entry.link and x not in found):
            each.entry.role = "assumption"
        record.note(reading, [each for each in reading.said if each in found or each.entry.link])
        kept += found
        tests = [x for each in frames for x in each.tests]
        for each in () if command in _TESTS else reading.said:
            is_final = each in found and not sentence.has(_SEARCHES)
            for target in _targets(each):
                assigned[text_of(target)].append(_Assignment(each, tests, is_final))
    varying = {x.said for each in assigned.values() if _varies(each) for x in each}
    for each in (x for x in kept if x not in varying):
        unit.passage.hypotheses.append(each.entry)
        record.define(each.entry)
    return ranges


def _close(frames: list[_Frame], sentence: Sentence, has_ends: bool) -> Sequence[Node]:
    """Ends the blocks that end before this line. It gives what the last of them has tried."""
    command, closed = sentence.opens, _Frame(0)
    if has_ends and frames and (command in (*_ELSE, "until") or command.startswith("end")):
        closed = frames.pop()
    while not has_ends and frames and sentence.depth <= frames[-1].depth:
        closed = frames.pop()
    return closed.tried


def _start(bounds: Node, counter: str) -> list[Node]:
    """A loop's rule holds from its start on, since running it longer changes no earlier step."""
    parts = (x for x in conjuncts(bounds) if x.op == "relation")
    return [x for x in parts if x.args[x.text.startswith("<")].text == counter]


def _branch(sentence: Sentence, stated: Sequence[Said], tried: Sequence[Node]) -> _Frame:
    """The two branches of an \\eIf are not told apart, so its test is not used."""
    own = [each.condition for each in stated]
    has_words = any(each.islower() and each not in ("and", "then") for each in sentence.words)
    if sentence.tokens and (sentence.opens == "eif" or has_words or not own):
        own = [unknown(f"the branch at line {sentence.tokens[0].line}", sentence.tokens[0])]
    tests = [*(Node("not", each.at, (each,)) for each in tried), *own]
    return _Frame(sentence.depth, (), tests, [*tried, *([joined("and", own)] if own else [])])


def _line(reading: Reading, frames: Sequence[_Frame]) -> list[Said]:
    ifs = [each for each in reading.said if each.mood in CONDITIONAL and not each.is_kind]
    conditions = [x for each in frames for x in (*each.bounds, *each.tests)]
    conditions += [each.condition for each in ifs]
    tosses = (reading.sentence.tokens[each[0]] for each in reading.sentence.spans(_TOSS))
    conditions += [unknown(f"the coin at line {each.line}", each) for each in tosses]
    readable = (x for x in reading.said if x.entry.formula and not (x.is_unknown or x in ifs))
    found = [x for x in readable if x.is_kind or not (x.is_doubted or _overwrites(x))]
    for each in found:
        each.entry.role = "definition" if each.head else "assumption"
        each.entry.conditions = [*each.entry.conditions, *([] if each.is_kind else conditions)]
    return found


def _varies(assignments: Sequence[_Assignment]) -> bool:
    """What is assigned twice on one path has no one value, so neither line is an equation."""
    pairs = permutations(assignments, 2)
    is_twice = any(y.tests[: len(x.tests)] == x.tests for x, y in pairs)
    return is_twice or not all(each.is_final for each in assignments)


def _targets(said: Said) -> list[Node]:
    """What it assigns to, even if its right side cannot be read."""
    link = said.row.link if said.row else None
    is_unread = link and not link.formula and link.sign.text in ("=", *DEFINING)
    return expression(link.left) if link and (said.head or is_unread) else []


def _overwrites(said: Said) -> bool:
    """As t = t + 1 does, which is no equation."""
    formula = said.entry.formula
    if not formula or not is_equation(formula):
        return False
    left, right = formula.args
    stems = {id(x.args[0]) for x in right.walk() if x.op in ("index", "pow") and left.op == "name"}
    return any(text_of(x) == text_of(left) and id(x) not in stems for x in right.walk())
