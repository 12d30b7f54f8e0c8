"""Reads an assumption, and the definition of a property. Neither is in force where it stands."""

import re
from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.review.context.formulas import DEFINING, defined_by, names_in
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.phrases import formulas_at
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said, Term
from certiform.verify.review.context.scopes import Life, names_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry, Passage

_IF = r"(?P<if>if |iff |when |whenever |provided )"
_NAMING = words(r"we (?:\w+ )?(?:say|call) |(?:is|are) (?:said|called|termed) ")
_DEFINES = words(
    r"(?P<s>[FSR] )(?:\( [^()]* \) )?(?:(?:is|are) (?:said to |called |termed ))?"
    r"(?:is |are |be |satisf\w+ |ha(?:s|ve) |obeys )?(?:an? |the )?(?:(?P<p>[FS] )- )?"
    r"(?P<term>(?:(?!if |iff |when |with |on |at |for )[a-z]\w* |[()] )+)"
    rf"(?:(?!if |iff |when )\S+ )*?(?:with (?:[a-z]\w* ){{0,2}}(?P<q>[FS] ))?(?:, )?{_IF}"
)
_GENERIC = re.compile(r"\b(?:condition|inequality|property|assumption|function|the|an?)\b")


def defines_property(sentence: Sentence) -> bool:
    return bool(_NAMING.search(sentence.text) and words(_IF).search(sentence.text))


def read_definition(record: Record, unit: Unit) -> None:
    """Its symbols are in force from here on, and its properties once the text supposes them."""
    groups: list[list[Sentence]] = []
    for sentence in unit.sentences:
        if sentence.depth and groups:
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    for each in groups:
        read_property(record, unit.passage, each, unit.title.text)


def read_property(
    record: Record, passage: Passage, sentences: Sequence[Sentence], title: str = ""
) -> None:
    """One sentence, with the items of its list."""
    first = sentences[0]
    head, condition = _DEFINES.search(first.text), words(_IF).search(first.text)
    start = first.span(head, "if").start if head else len(first.words)
    is_property = bool(head or (condition and _NAMING.search(first.text)))
    parameters = [x for name in "pq" for x in formulas_at(first, head, name)] if head else []
    body: list[Entry] = []
    for sentence in sentences:
        reading = Reading(
            sentence, passage, replace(record.known, terms=[]), "suppose", has_iff=True
        )
        said = [
            x
            for x in reading.said
            if x.entry.link
            or x.is_kind
            or sentence is not first
            or not is_property
            or x.at > start
            or sentence.formulas.get(x.at) in parameters
        ]
        ifs = [
            x
            for x in said
            if x.mood == "when" and (not is_property or (sentence is first and x.at < start))
        ]
        stated = _as_givens(record, reading, said, ifs)
        for each in stated:
            entry = each.entry
            is_symbol = entry.role == "definition" and (
                not is_property or each.mood in ("where", "define")
            )
            if is_symbol and entry.formula:
                record.give(entry, Life.DOCUMENT, [x.entry for x in stated])
            elif entry.link or (is_property and not each.is_unknown) or each.is_doubted:
                entry.role = "assumption"
                body.append(entry)
    for entry in body:
        for label in entry.labels:
            record.supposable[label] += [x for x in body if x is entry or not x.link]
    passage.hypotheses += body if passage.kind == "definition" else []
    names = {title, *first.stressed, *(re.split("[()]", head["term"]) if head else ())}
    names = {
        " ".join(_GENERIC.sub("", re.sub("[^a-z0-9 ]", "", each)).split()) for each in names
    } - {""}
    if names and body:
        subject = (
            [x for each in formulas_at(first, head, "s") for x in each.subjects] if head else []
        )
        parameter = [x for each in parameters for x in each.subjects]
        record.known.terms.append(Term(Term.called(names), subject, parameter, body))


def read_assumption(record: Record, unit: Unit) -> None:
    for sentence in unit.sentences:
        reading = Reading(sentence, unit.passage, record.known, "suppose")
        stated = _as_givens(
            record, reading, reading.said, [x for x in reading.said if x.mood == "when"]
        )
        entries = [each.entry for each in stated]
        unit.passage.hypotheses += entries
        for each in entries:
            record.define(each) if each.role == "definition" else None
        for label in dict.fromkeys(
            [*sentence.labels, *(x for each in entries for x in each.labels)]
        ):
            record.supposable[label] += [
                x for x in entries if not x.labels or label in (*x.labels, *sentence.labels)
            ]


def _as_givens(
    record: Record, reading: Reading, said: Sequence[Said], ifs: Sequence[Said]
) -> list[Said]:
    """What it supposes. A display that it infers is a claim, with those in force."""
    givens: list[Said] = []
    conditions = [each.condition for each in ifs]
    some = names_in(x for _, names in reading.existing for x in names)
    before: list[Said] = []
    for chain in ([x for x in each if x in said and x not in ifs] for each in reading.chains()):
        if (
            chain
            and reading.arrow(chain[0]) == "implies"
            and before
            and before[0].at == chain[0].at
        ):
            givens = [each for each in givens if each not in before]
            conditions += [each.condition for each in before]
        for each in chain:
            entry = each.entry
            is_inferred = each.mood in ("infer", "reason") or reading.arrow(chain[0]) == "iff"
            is_defined = (
                defined_by(entry.formula)
                and each is chain[0]
                and (each.mood != "suppose" or reading.passage.kind != "assumption")
            )
            is_defined = is_defined or (entry.formula and entry.formula.text in DEFINING)
            entry.role = "claim" if is_inferred else "definition" if is_defined else "assumption"
            if not each.is_kind:
                entry.conditions = [*entry.conditions, *conditions]
            if each.is_doubted or some & record.counters & names_of(entry):
                entry.is_asserted = False
                each = in_doubt(each)
            elif entry.role == "assumption":
                record.generalise(entry)
            givens += [each] if not is_inferred else []
        before = chain or before
    scope, record.scope = record.scope, record.scope.adding([x.entry for x in givens], Life.UNIT)
    for each in ifs:
        each.entry.role = "assumption"
    record.note(reading, dict.fromkeys([*givens, *(x for x in said if x.entry.link)]))
    record.scope = scope
    return givens


def in_doubt(said: Said) -> Said:
    """It is a hypothesis all the same, but not one that can be used."""
    node = replace(said, is_doubted=True).condition
    entry = replace(
        said.entry,
        formula=node,
        role="assumption",
        link=None,
        display=None,
        is_asserted=True,
        conditions=(),
        arbitrary=(),
    )
    return Said(said.at, said.mood, entry, is_doubted=True)
