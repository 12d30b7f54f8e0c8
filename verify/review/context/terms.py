"""The properties that a paper defines for itself, and the phrases that suppose them."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.formulas import names_in, renamed
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.subjects import subjects_of
from certiform.verify.review.entries import Entry

_PARAMETER = r"(?:(?:[a-z]\w* |[()] ){0,5}?with (?:[a-z]\w* ){0,2}(?P<q>[FSR] ))?"
_NARROWED = words(r"(?:non|\w+ly|weak|strong|quasi|local|maximal|approximate|generali[sz]ed) $")


class Term(NamedTuple):
    """Such as the PL inequality."""

    pattern: re.Pattern[str]
    subject: Sequence[Node]
    parameter: Sequence[Node]
    body: Sequence[Entry]


def called(names: Collection[str]) -> re.Pattern[str]:
    """Any of these, as an adjective or as a noun, with the parameter that may go with it."""
    longest_first = sorted(names, key=lambda each: (-len(each), each))
    stems = (
        re.sub(r"(\w{4,}?)(?:ness|ity|ly|s)?\b", r"\1(?:ness|ity|ly|s)?", x) for x in longest_first
    )
    return words(rf"(?:(?P<p>[FS] )- )?(?P<name>(?:{'|'.join(stems)}) ){_PARAMETER}")


class Use(NamedTuple):
    span: range
    name: range
    entries: list[Entry]
    """The parts of the property, with the names that the sentence puts in."""
    has_subject: bool


def uses_in(sentence: Sentence, terms: Sequence[Term]) -> Iterator[Use]:
    """Of two terms at one place the longer counts, and else the later."""
    matches = [(x, term) for term in reversed(terms) for x in term.pattern.finditer(sentence.text)]
    taken: set[int] = set()
    for found, term in sorted(matches, key=lambda each: -len(each[0]["name"])):
        name = sentence.span(found, "name")
        if taken & {*name} or _NARROWED.search(sentence.text[: found.start()]):
            continue
        taken.update(name)
        subjects = [x for each in subjects_of(sentence, found) for x in each.subjects]
        given = sentence.subjects_in([*sentence.span(found, "p"), *sentence.span(found, "q")])
        pairs = [
            *zip(term.subject, subjects, strict=False),
            *zip(term.parameter, given, strict=False),
        ]
        names = {old.text: new for old, new in pairs if old.op == "name" and old.text != new.text}
        others = names_in(x.formula for x in term.body if x.formula) - names.keys()
        if others.isdisjoint(names_in(names.values())) and not subjects[1:]:
            entries = [_put_in(each, names) for each in term.body]
            yield Use(sentence.span(found), name, entries, bool(subjects))


def _put_in(part: Entry, names: dict[str, Node]) -> Entry:
    formula = part.formula and renamed(part.formula, names)
    conditions = [renamed(each, names) for each in part.conditions]
    return replace(part, formula=formula, conditions=conditions, display=None, link=None, cites=())
