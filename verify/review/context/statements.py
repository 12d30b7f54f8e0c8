"""Tells the hypotheses of a theorem or a lemma from its conclusions."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.review.context.cues import CHANCE, PARTLY, SOME
from certiform.verify.review.context.formulas import names_in, points_in, unknown
from certiform.verify.review.context.moods import CONDITIONAL, SUPPOSING, Mood
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.roles import stem_of
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life, Scope, plain_names
from certiform.verify.review.context.sentences import words
from certiform.verify.review.context.supposing import carried, suppose_labels
from certiform.verify.review.context.verbal import (
    ANTECEDENT,
    IN_WORDS,
    clauses,
    in_words,
    is_concluded_kind,
    says_more,
    unread,
)
from certiform.verify.review.context.withdrawing import withdraw
from certiform.verify.review.entries import Entry

_ADDS = words(r"moreover |further\w* |addition\w* |also |in particular |consequently |hence ")
_CONTRASTS = words("instead |conversely |alternatively |otherwise |other hand ")
_NAMING: tuple[Mood, ...] = ("let", "define", "where", "choose", "with")
_LEADS_IN = ("that", "satisfying", "satisfy", "and", "size", "where")
"""Before a display, these keep it in the clause that names or chooses something."""


@dataclass(eq=False)
class _Part:
    """A sentence of the statement."""

    reading: Reading
    shared: list[Said] = field(default_factory=list)
    """Kinds and notation, which hold in all of the statement."""
    supposed: list[Said] = field(default_factory=list)
    concluded: list[Said] = field(default_factory=list)
    own: list[Said] = field(default_factory=list)
    """What is supposed for its conclusions, and not for all of the statement."""


def read_statement(record: Record, unit: Unit, is_quoted: bool) -> tuple[Scope, Scope]:
    """It gives what is in force in the statement, and at the start of its proof."""
    parts: list[_Part] = []
    start: Mood = "plain"
    for sentence in (x for each in unit.sentences for x in clauses(each)):
        reading = Reading(
            sentence, unit.passage, record.known, start if sentence.depth else "plain"
        )
        start = start if sentence.depth else carried(reading)
        withdraw(record, reading, Life.UNIT)
        is_later = any(x.row for each in parts for x in each.concluded)
        parts.append(_sorted(record, reading, is_later))
    record.worded[unit.passage] = [each.reading for each in parts]
    taken, hypotheses = record.taken(), _share(parts)
    stated = [x.entry for each in parts for x in each.reading.said if not x.is_kind]
    for each in hypotheses:
        if each.role == "assumption" and each.link and _has_own_points(each, stated):
            record.generalise(each)
        record.give(each, Life.UNIT, hypotheses)
    unit.passage.hypotheses += hypotheses
    scope = record.scope
    for part in parts:
        for entry in (each.entry for each in part.concluded):
            entry.role, entry.is_conclusion = "assumption" if is_quoted else "claim", True
            entry.conditions = [*entry.conditions, *_conditions(part)]
            entry.labels = [*entry.labels, *unit.passage.labels]
            _generalise(record, entry, [*hypotheses, *(x.entry for x in part.own)], taken)
            unit.passage.conclusions.append(entry)
            if not is_quoted:
                record.state(entry, Life.UNIT)
        given = (*part.shared, *part.supposed)
        listed = (x for x in given if x.entry in hypotheses or x.entry.link)
        record.note(part.reading, [*listed, *part.concluded])
    record.scope = scope
    _enter_proof(record, parts)
    return scope, record.scope


def _has_own_points(hypothesis: Entry, stated: Sequence[Entry]) -> bool:
    """Points that occur nowhere else in the statement are meant to be any."""
    points = names_in(points_in(hypothesis.formula)) if hypothesis.formula else set()
    return not any(points & plain_names(each) for each in stated if each is not hypothesis)


def _sorted(record: Record, reading: Reading, is_later: bool) -> _Part:
    part = _Part(reading, supposed=suppose_labels(record, reading, Life.UNIT, is_later))
    for first, *later in reading.chains:
        entry, mood, chain = first.entry, first.mood, [first, *later]
        for each in chain:
            each.entry.role = "assumption"
        is_named = first.head and (mood in _NAMING or _is_apposition(reading, first))
        if first.is_kind:
            part.shared.append(first)
            part.concluded += [unread(reading, [first.at])] * is_concluded_kind(reading, first)
        elif (first.is_defining or is_named) and not first.is_doubted:
            entry.role = "definition"
            if later and part.concluded and mood in ("where", "with") and not entry.link:
                part.concluded.append(unread(reading, [first.at]))  # As in "with q = 1 - c < 1".
            is_choice = mood != "where" and not first.is_defining and stem_of(first) in record.tied
            (part.supposed if is_choice or _is_parameter(first) else part.shared).append(first)
            (part.concluded if entry.link and mood != "suppose" else part.supposed).extend(later)
        elif _is_supposed(reading, first):
            for each in chain:
                each.mood = mood if mood in SUPPOSING else "when"
                each.is_doubted |= _is_partial(record, reading, each)
            part.supposed += chain
        elif not first.is_unknown:
            for each in chain:
                each.entry.is_asserted = not each.is_doubted
                if each.is_doubted and not each.entry.link:
                    each.entry.formula, each.entry.problem = None, IN_WORDS
            part.concluded += chain
    worded = [*in_words(reading)] or [*says_more(reading)]
    part.concluded = sorted([*part.concluded, *worded], key=lambda each: each.at)
    return part


def _is_partial(record: Record, reading: Reading, said: Said) -> bool:
    """Whether a hypothesis is only of some step, or holds only with some probability."""
    starts = (x.start for cue in (CHANCE, PARTLY, SOME) for x in reading.sentence.spans(cue))
    is_beside = said.at + 1 in starts or {*reading.moods.of} <= {"suppose", "each"}
    is_limited = reading.chance or reading.partly or reading.is_of_some_step(said, record.counters)
    return bool(is_limited) and is_beside and not said.entry.link


def _is_parameter(said: Said) -> bool:
    """Whether it gives a name a value in a clause such as "with step size ..."."""
    return said.mood in ("choose", "with") and not said.is_defining


def _is_supposed(reading: Reading, said: Said) -> bool:
    before = ["", *reading.sentence.words[: said.at]]
    if said.is_doubted and "only" in reading.sentence.words:
        return False
    if said.entry.link and said.mood in _NAMING and said.mood != "let":
        return before[-1] in _LEADS_IN or said.is_antecedent
    is_premise = any(said.at in each for each in reading.sentence.spans(ANTECEDENT))
    return said.mood in (*SUPPOSING, "each") or said.is_antecedent or is_premise


def _is_apposition(reading: Reading, said: Said) -> bool:
    """As in "the gaps e_n = f(x_n) - f* decay: D"."""
    before = reading.sentence.words[max(said.at - 3, 0) : said.at]
    is_noun = "the" in before[:-1] and before[-1] not in (",", "have", "satisfies", "satisfy", "is")
    goes_on = any(each.at > said.at and not each.is_kind for each in reading.said)
    return is_noun and goes_on and not said.entry.link


def _share(parts: Sequence[_Part]) -> list[Entry]:
    """It gives the hypotheses of the whole statement, and gives each part its `own`.

    What is supposed after the first conclusion belongs to the conclusions that follow it. So does
    the "if" of the first, when a later one is an alternative and no addition to it.
    """
    concluding = [each for each in parts if any(x.row or x.entry.formula for x in each.concluded)]
    first = parts.index(concluding[0]) if concluding else len(parts)
    later = [x for x in parts[first + 1 :] if any(y.mood != "where" for y in x.supposed)]
    has_cases = any(not each.reading.sentence.has(_ADDS) for each in later)
    is_listed = any(x.reading.sentence.is_numbered for x in later)
    has_items = has_cases and (is_listed or any(x.reading.sentence.depth for x in concluding))
    is_contrast = any(each.reading.sentence.has(_CONTRASTS) for each in later)
    contrasted = first - (not parts[first].supposed) if is_contrast else None
    shared: list[Said] = []
    lasting: list[Said] = []
    for at, part in enumerate(parts):
        sentence = part.reading.sentence
        is_split = has_cases or (part.concluded[1:] and sentence.words.count("if") > 1)
        if (
            at > first
            or at == contrasted
            or (has_items and (sentence.depth or sentence.is_numbered))
        ):
            local = [each for each in part.supposed if each.mood != "where"]
        else:
            ifs = (each for each in part.supposed if each.mood in (*CONDITIONAL, "with"))
            local = [*ifs] if at == first and is_split else []
        is_anew = sentence.opens == "item" or (local and not sentence.has(_ADDS))
        part.own = lasting = [*([] if is_anew else lasting), *local]
        own = [each for each in part.supposed if each not in local]
        unusable = [each for each in own if each.is_doubted or not each.entry.formula]
        obscured = [each.as_unknown() for each in unusable]
        part.supposed += obscured
        usable = [*part.shared, *(x for x in own if x not in unusable), *obscured]
        shared += sorted(usable, key=lambda each: each.at)
    return [each.entry for each in shared]


def _conditions(part: _Part) -> list[Node]:
    """A constant that is only said to exist is not the constant of that name elsewhere."""
    reading = part.reading
    moods = reading.moods.of
    existing = (
        (at, x) for at, x in reading.existing.items() if moods[at] not in SUPPOSING or at == 0
    )
    some = [unknown("for some", reading.sentence.tokens[at], names) for at, names in existing]
    return [*(each.condition for each in part.own), *reading.chance, *reading.partly, *some]


def _generalise(record: Record, entry: Entry, hypotheses: Sequence[Entry], taken: set[str]) -> None:
    """A lemma is stated for all values of its own variables, but not of an algorithm's.

    Where there are sequences or means, a number may steer them, so only points are its own.
    """
    formulas = [each.formula for each in hypotheses if each.formula and each.role == "assumption"]
    parts = [x for each in formulas for x in conjuncts(each)]
    nodes = [x for each in (entry.formula, *formulas) if each for x in each.walk()]
    powers = (each.args[1] for each in nodes if each.op == "pow")
    has_steps = any(x.op in ("index", "mean") for x in nodes) or bool(names_in(powers))
    own = [x.args[0] for x in parts if x.op == "inside" or x.text in ("vector", "matrix")]
    if not has_steps:
        own += [y for x in parts if x.op == "relation" or x.text == "real" for y in x.args]
    constants = record.tied | names_in(y for x in parts if x.op == "property" for y in x.args)
    explicit = names_in(entry.arbitrary)
    record.generalise(entry, (each for each in own if each.op == "name"))
    loose = (x for x in entry.arbitrary if x.text in explicit or x.text not in taken)
    entry.arbitrary = [each for each in loose if each.text not in constants]


def _enter_proof(record: Record, parts: Sequence[_Part]) -> None:
    """The proof has what the conclusions' quantifiers say, but of no name on which they differ."""
    used = {x for part in parts for each in part.concluded for x in each.entry.conditions}
    bounds = [(part, x) for part in parts for x in part.reading.bounds if x.condition in used]
    for part, bound in bounds:
        others = (x for own, x in bounds if (own, x.at) != (part, bound.at))
        entry = bound.entry
        if any(stem_of(x) == stem_of(bound) and x.entry.words != entry.words for x in others):
            continue
        if counter := record.counter_of(entry.formula):
            record.scope = record.scope.ranging(counter, [bound.condition], Life.UNIT)
        elif entry.formula and not entry.link:
            entry.role = "assumption"
            record.give(entry, Life.UNIT)
            record.entries.append(entry)
    if unshared := [x.entry for each in parts for x in each.own if x.mood != "choose"]:
        first, about = unshared[0], filter(None, (each.formula for each in unshared))
        node = unknown("one of the statement's cases", first.at, about)
        record.entries.append(Entry(first.at, "assumption", node, first.passage, words=first.words))
        record.give(record.entries[-1], Life.UNIT)
