"""Reads an assumption, and the definition of a property. Neither is in force where it stands."""

import re
from collections.abc import Sequence

from certiform.verify.review.context.cues import IDLE, SOME
from certiform.verify.review.context.formulas import names_in
from certiform.verify.review.context.moods import CONDITIONAL
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.terms import Term, called
from certiform.verify.review.entries import Entry, Passage

_IF = "if |iff |when |whenever |provided "
_NAMING = words(
    rf"(?:we (?:\w+ )?(?:say|call)|(?:is|are) (?:said|called|termed)) (?:\S+ )*?(?:{_IF})"
)
_DEFINES = words(
    r"(?P<s>[FSR] |function (?=is ))(?:\( [^()]* \) )?(?:(?:is|are) (?:said to |called |termed ))?"
    r"(?:is |are |be |satisf\w+ |ha(?:s|ve) |obeys )?(?:an? |the )?(?:(?P<p>[FS] )(?:- )?)?"
    rf"(?P<term>(?:(?!{_IF}|with |on |at |for |is )[a-z]\w* |[()] )+)(?:(?!{_IF})\S+ )*?"
    rf"(?:with (?:[a-z]\w* ){{0,2}}(?P<q>[FS] ))?(?:, )?(?P<if>{_IF})"
)
_GENERIC = re.compile(
    r"\b(?:condition|inequality|property|assumption|function|the|an?)\b|[^a-z0-9 ]"
)


def defines_property(sentence: Sentence) -> bool:
    return sentence.has(_NAMING)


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
    """One sentence, with the items of its list. What stands before its "if" is no part of it."""
    first, body = sentences[0], list[Entry]()
    head = _DEFINES.search(first.text)
    start = first.span(head, "if").start if head else len(first.words)
    parameters = [*first.span(head, "p"), *first.span(head, "q")] if head else []
    own = names_in(first.subjects_in(parameters))
    bounds = [at for at, x in first.formulas.items() if x.rows and own & names_in(x.subjects)]
    is_property = bool(head) or defines_property(first)
    for sentence in sentences:
        reading = Reading(sentence, passage, record.known, "suppose", is_definition=True)
        is_head = is_property and sentence is first
        said = [
            x for x in reading.said if not is_head or x.at > start or x.at in bounds or x.entry.link
        ]
        said = [x for x in said if is_property or not x.is_unknown]
        givens = _as_givens(record, reading, said, has_ifs=not is_head)
        for each in givens:
            entry = each.entry
            if entry.role == "definition" and (not is_property or each.mood in ("where", "define")):
                record.give(entry, Life.DOCUMENT, [x.entry for x in givens])
            elif entry.link or is_property:
                entry.role = "assumption"
                body.append(entry)
    for label in {x for each in body for x in each.labels}:
        record.supposable[label] = [each for each in body if label in each.labels or not each.link]
    passage.hypotheses += body if passage.kind == "definition" else []
    typed = [title, *first.stressed, *(re.split("[()]", head["term"]) if head else ())]
    names = {" ".join(_GENERIC.sub("", each).split()) for each in typed}
    names = {each for each in names if IDLE.sub("", f"{each} ").strip()}
    if names and body:
        subject = first.subjects_in(first.span(head, "s")) if head else []
        record.known.terms.append(Term(called(names), subject, first.subjects_in(parameters), body))


def read_assumption(record: Record, unit: Unit) -> None:
    for sentence in unit.sentences:
        reading = Reading(sentence, unit.passage, record.known, "suppose")
        entries = [each.entry for each in _as_givens(record, reading, reading.said, has_ifs=True)]
        unit.passage.hypotheses += entries
        for each in (x for x in entries if x.role == "definition"):
            record.define(each)
        for label in {*sentence.labels, *(x for each in entries for x in each.labels)}:
            own = (x for x in entries if not x.link or label in (*x.labels, *sentence.labels))
            record.supposable[label] += own


def _as_givens(record: Record, reading: Reading, said: Sequence[Said], has_ifs: bool) -> list[Said]:
    """What it supposes. A display that it infers is a claim, with those in force."""
    chains = [own for each in reading.chains if (own := [x for x in each if x in said])]
    implied = {each[0].at for each in chains if each[0].arrow == "implies"}
    existing = {at for each in reading.sentence.spans(SOME) for at in each}
    ifs = [
        x
        for x in said
        if not (x.is_kind or x.at in existing)
        and ((has_ifs and x.mood in CONDITIONAL) or (x.is_antecedent and x.at in implied))
    ]
    givens: list[Said] = []
    for chain in chains:
        is_inferred = chain[0].mood in ("infer", "reason") or chain[0].arrow == "iff"
        for each in chain:
            entry = each.entry
            is_named = each.head and (
                each.mood != "suppose" or reading.passage.kind != "assumption"
            )
            is_defined = each is chain[0] and (is_named or each.is_defining)
            entry.role = "claim" if is_inferred else "definition" if is_defined else "assumption"
            if each in ifs:
                continue
            if not each.is_kind:  # A symbol has its meaning whatever is said of its parts.
                limits = (x for x in ifs if x.row or not is_defined)
                entry.conditions = [*entry.conditions, *(x.condition for x in limits)]
                entry.conditions += [*reading.chance, *reading.partly]
            is_partial = each.is_doubted or reading.is_of_some_step(each, record.counters)
            if is_partial and not each.is_kind:
                entry.is_asserted, each = False, each.as_unknown()
            elif entry.role == "assumption":
                record.generalise(entry)
            givens += [] if is_inferred else [each]
    scope, record.scope = record.scope, record.scope.adding([x.entry for x in givens], Life.UNIT)
    record.note(reading, dict.fromkeys([*givens, *(x for x in said if x.entry.link)]))
    record.scope = scope
    return givens
