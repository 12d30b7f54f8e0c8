"""Takes out of force what the text gives up, or what a statement quantifies afresh."""

from collections.abc import Iterator

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.formulas import (
    DEFINING,
    defined_by,
    is_kind,
    is_recurrence,
    names_in,
)
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading
from certiform.verify.review.context.scopes import Life, names_of, plain_names
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry
from certiform.verify.review.parsing.links import expression

_CLASS = "(?P<class>(?:strong(?:ly)? )?convex|smooth)"
_LACKS = words(rf"(?:non ?|not (?:necessarily |be )?|no longer (?:be )?){_CLASS} ")
_NONCONVEX = words("^(?!.*(?<!non )(?<!non)convex ).*non ?convex ")
_DROPS = words(
    r"(?:drop|remove|without|no longer (?:assume|require)|not (?:assume|require)) "
    rf"(?:the |any |assum\w+ |of )*{_CLASS}(?:ity|ness) "
)
_ANY_FUNCTION = words(
    r"(?:any|every|arbitrary|all) (?:[a-z]\w* |F - ){0,3}functions? (?P<f>[FS] )",
    r"(?P<g>[FS] )(?:be|is) (?:any|an arbitrary) (?:[a-z]\w* |F - ){0,3}function ",
)
_ANY_VALUE = words("(?P<f>[FS] )(?:be|is) arbitrary ")
_LOST = {
    "convex": ("convex", "strongly_convex"),
    "smooth": ("smooth",),
    "strong": ("strongly_convex",),
}


def withdraw(record: Record, reading: Reading, life: Life) -> None:
    """It is called before the sentence's own hypotheses are put in force."""
    for rule in _replaced_rules(record, reading):
        record.scope = record.scope.without(rule, life)
    lost = [*_lost_classes(reading)]
    afresh, unbounded = _afresh(reading, record) if life == Life.UNIT else (set(), set())
    for entry in [*record.scope.entries(only_givens=True)] if lost or afresh else ():
        word = entry.formula.text if entry.formula else ""
        is_lost = any(word in own and (not of or of & names_of(entry)) for own, of in lost)
        if is_lost or _fixes(entry, afresh, unbounded):
            record.scope = record.scope.without(entry, life)


def leave_convexity(record: Record, title: Sentence, life: Life) -> None:
    """Under a heading such as "Nonconvex objectives", the objective is not convex."""
    objective = names_in(filter(None, [record.known.objective]))
    for entry in [*record.scope.entries(only_givens=True)] if title.has(_NONCONVEX) else ():
        if entry.formula and entry.formula.text in _LOST["convex"] and objective & names_of(entry):
            record.scope = record.scope.without(entry, life)


def _replaced_rules(record: Record, reading: Reading) -> Iterator[Entry]:
    """An update rule of another section gives way to a new one, even if that cannot be read."""
    unread = (x.row.link for x in reading.said if x.row and not x.entry.formula)
    is_stated = reading.passage.kind == "text" and "infer" not in reading.moods.of
    for link in unread if is_stated else ():
        for left in expression(link.left) if link.sign.text in ("=", *DEFINING) else ():
            old = record.definition_of(Node("relation", link.sign, (left, left), ":="))
            if old and is_recurrence(old.formula) and old.passage is not reading.passage:
                yield old


def _lost_classes(reading: Reading) -> Iterator[tuple[tuple[str, ...], set[str]]]:
    """The properties, each with the function that lacks them if one is named."""
    sentence = reading.sentence
    is_turn = reading.passage.kind == "statement" or bool({"now", "longer"} & {*sentence.words})
    is_turn = is_turn or (sentence.words[-1:] == ["case"] and not sentence.words[3:])
    for found in (*_LACKS.finditer(sentence.text), *_DROPS.finditer(sentence.text)):
        at = sentence.span(found).start
        places = [x for x in sentence.formulas if sentence.words[x] in "FS"]
        nearest = sorted(places, key=lambda each: abs(each - at))[:1]
        if is_turn or (nearest and reading.moods.of[at] in ("suppose", "let")):
            word = found["class"]
            yield _LOST.get(word, _LOST["strong"]), names_in(sentence.subjects_in(nearest))


def _afresh(reading: Reading, record: Record) -> tuple[set[str], set[str]]:
    """The names that a statement says may be any, and those of them on which it puts no bound."""
    sentence = reading.sentence
    spans = [*reading.moods.quantifiers]
    spans += [sentence.span(x, "f") for x in _ANY_VALUE.finditer(sentence.text)]
    formulas = [x for each in spans for x in sentence.formulas_in(each)]
    named = {x.text for each in formulas for x in each.subjects if x.op == "name"}
    plain = (x for x in formulas if all(map(is_kind, x.parts)))
    is_real = {"real", "number"} <= {*sentence.words}
    unbounded = named & names_in(x for y in plain if y.parts or is_real for x in y.subjects)
    for found in _ANY_FUNCTION.finditer(sentence.text):
        places = (*sentence.span(found, "f"), *sentence.span(found, "g"))
        unbounded |= {x.text for x in sentence.subjects_in(places) if x.op == "name"}
    return (named | unbounded) - record.counters, unbounded - record.counters


def _fixes(entry: Entry, afresh: set[str], unbounded: set[str]) -> bool:
    """Whether running text gives one of these names its value, or a bound or a class of its own."""
    formula = entry.formula
    if formula is None or is_kind(formula) or entry.passage.kind != "text":
        return False
    if entry.role == "definition" and (head := defined_by(formula)):
        return head.stem in afresh and not head.script
    names = names_in(formula.args[:1]) if formula.op == "property" else names_of(entry)
    return bool(names and plain_names(entry)) and names <= unbounded
