"""Tells the hypotheses of a theorem or a lemma from its conclusions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from certiform.verify.language.syntax import Node, conjuncts
from certiform.verify.review.context.formulas import (
    DEFINING,
    defined_by,
    names_in,
    points_in,
    subject_of,
    unknown,
)
from certiform.verify.review.context.moods import SUPPOSING, Mood
from certiform.verify.review.context.outline import Unit
from certiform.verify.review.context.properties import in_doubt
from certiform.verify.review.context.record import Record, plain_names
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life, Scope
from certiform.verify.review.context.sentences import words
from certiform.verify.review.context.supposing import carried, suppose_labels
from certiform.verify.review.entries import Entry

_ADDS = words(
    r"moreover |further\w* |in addition |additionally |also |in particular |consequently |hence "
)
_CONTRASTS = words(r"instead |conversely |alternatively |otherwise |other hand ")


@dataclass(eq=False)
class _Part:
    """A sentence of the statement."""

    reading: Reading
    shared: list[Said] = field(default_factory=list)
    """Kinds and notation, which hold in all of the statement."""
    supposed: list[Said] = field(default_factory=list)
    concluded: list[Said] = field(default_factory=list)

    def says(self, pattern: re.Pattern[str]) -> bool:
        return bool(pattern.search(self.reading.sentence.text))


def read_statement(record: Record, unit: Unit, is_quoted: bool) -> tuple[Scope, Scope]:
    """It gives what is in force in the statement, and at the start of its proof."""
    parts: list[_Part] = []
    start: Mood = "plain"
    for sentence in unit.sentences:
        reading = Reading(
            sentence, unit.passage, record.known, start if sentence.depth else "plain"
        )
        start = start if sentence.depth else carried(reading)
        parts.append(_sorted(record, reading))
    outside = set[str]().union(*map(plain_names, record.scope.entries(only_givens=True)))
    hypotheses, own = _hypotheses(parts)
    for each in hypotheses:
        if each.entry.role == "assumption" and each.entry.link:
            record.generalise(each.entry, ()) if not each.entry.arbitrary and _is_of_functions(
                each.entry, parts
            ) else None
        record.give(each.entry, Life.UNIT, [x.entry for x in hypotheses])
    unit.passage.hypotheses += [each.entry for each in hypotheses]
    scope = record.scope
    for part in parts:
        conditions = [each.condition for each in own.get(part, [])] + part.reading.chance
        conditions += [
            unknown("for some", part.reading.sentence.tokens[x.start], names)
            for x, names in part.reading.existing
            if part.reading.moods.of[x.start] not in SUPPOSING
        ]
        for each in part.concluded:
            entry = each.entry
            entry.conditions, entry.is_conclusion = [*entry.conditions, *conditions], True
            entry.role = "assumption" if is_quoted else "claim"
            entry.labels = [*entry.labels, *unit.passage.labels]
            _generalise(
                record, entry, [x.entry for x in (*hypotheses, *own.get(part, []))], outside
            )
            record.state(entry, Life.UNIT) if not is_quoted else record.scopes.setdefault(
                entry, scope
            )
            unit.passage.conclusions.append(entry)
        listed = [x for x in (*part.shared, *part.supposed) if x in hypotheses or x.entry.link]
        record.note(part.reading, [*listed, *part.concluded])
    record.scope = scope
    _enter_proof(record, unit, parts, [x for each in own.values() for x in each])
    return scope, record.scope


def _sorted(record: Record, reading: Reading) -> _Part:
    part = _Part(reading, supposed=suppose_labels(record, reading, Life.UNIT, in_statement=True))
    chains = [*reading.chains()]
    for chain, following in zip(chains, [*chains[1:], None], strict=False):
        first = chain[0]
        entry, mood = first.entry, first.mood
        is_told = bool(entry.formula and entry.formula.text in DEFINING)
        is_named = mood in ("let", "define", "where", "choose", "with") or (
            mood in ("plain", "infer") and not entry.link and _is_apposition(reading, first, chains)
        )
        is_defined = is_told or bool(defined_by(entry.formula) and is_named)
        is_antecedent = following and following[0].at == first.at and reading.arrow(following[0])
        is_iff = first.is_doubted and "only" in reading.sentence.words
        for each in chain:
            each.entry.role = "assumption"
        if first.is_kind:
            part.shared.append(first)
        elif is_defined and not first.is_doubted:
            entry.role = "definition"
            is_choice = (
                mood in ("let", "choose", "with")
                and not is_told
                and (head := defined_by(entry.formula))
                and head.stem in record.tied
            )
            (part.supposed if is_choice else part.shared).append(first)
            (
                part.concluded
                if entry.link and (mood not in SUPPOSING or mood == "where")
                else part.supposed
            ).extend(chain[1:])
        elif (mood in (*SUPPOSING, "each") or is_antecedent) and not is_iff:
            for each in chain:
                each.mood = (
                    "when" if is_antecedent and mood not in ("suppose", "let") else each.mood
                )
            part.supposed += chain
        elif not first.is_unknown and (entry.link or entry.formula):
            for each in chain:
                each.entry.is_asserted = not each.is_doubted
            part.concluded += [x for x in chain if x.entry.link or not x.is_doubted]
    part.supposed += [
        in_doubt(each) for each in part.supposed if each.is_doubted and not each.is_unknown
    ]
    return part


def _is_apposition(reading: Reading, said: Said, chains: Sequence[Sequence[Said]]) -> bool:
    """As in "the gaps e_n = f(x_n) - f* decay: D"."""
    before = reading.sentence.words[max(said.at - 3, 0) : said.at]
    is_noun = "the" in before and before[-1] not in (
        "the",
        ",",
        "have",
        "satisfies",
        "satisfy",
        "is",
    )
    return is_noun and any(each[0].at > said.at and not each[0].is_kind for each in chains)


def _hypotheses(parts: Sequence[_Part]) -> tuple[list[Said], dict[_Part, list[Said]]]:
    """Those of the whole statement, and for each sentence those of its conclusions alone."""
    concluding = [each for each in parts if each.concluded]
    first = parts.index(concluding[0]) if concluding else len(parts)
    later = [
        x for x in parts[first + 1 :] if any(y.mood not in ("where", "with") for y in x.supposed)
    ]
    has_parts = any(not each.says(_ADDS) for each in later)
    is_contrast = any(each.says(_CONTRASTS) for each in parts[first + 1 :])
    shared = [x for each in parts for x in each.shared]
    own: dict[_Part, list[Said]] = {}
    lasting: list[Said] = []
    for at, part in enumerate(parts):
        is_split = part.concluded[1:] and part.reading.sentence.words.count("if") > 1
        is_item = (
            part.reading.sentence.depth
            and has_parts
            and any(x.reading.sentence.depth for x in concluding)
        )
        if at > first:
            local = [each for each in part.supposed if each.mood != "where"]
        elif is_item or (
            is_contrast and (at == first or (at == first - 1 and not parts[first].supposed))
        ):
            local = part.supposed
        else:
            local = [
                x
                for x in part.supposed
                if x.mood in ("when", "with") and at == first and (has_parts or is_split)
            ]
        shared += [each for each in part.supposed if each not in local]
        is_anew = part.reading.sentence.opens == "item" or (local and not part.says(_ADDS))
        lasting = [*([] if is_anew else lasting), *local]
        own[part] = lasting
    usable = [each for each in shared if not each.is_doubted or each.is_unknown or each.is_kind]
    return sorted(
        usable,
        key=lambda x: next(at for at, y in enumerate(parts) if x in (*y.shared, *y.supposed)),
    ), own


def _is_of_functions(entry: Entry, parts: Sequence[_Part]) -> bool:
    """Whether its points occur nowhere else in the statement, so that it is meant for all."""
    others = (
        x.entry
        for each in parts
        for x in each.reading.said
        if x.entry is not entry and not x.is_kind
    )
    points = names_in(points_in(entry.formula)) if entry.formula else set()
    return not any(points & plain_names(each) for each in others)


def _generalise(
    record: Record, entry: Entry, hypotheses: Sequence[Entry], outside: set[str]
) -> None:
    """A lemma is stated for all values of its own variables, but not of an algorithm's."""
    nodes = [x for each in (entry, *hypotheses) if each.formula for x in each.formula.walk()]
    has_steps = any(
        x.op in ("index", "mean") or (x.op == "pow" and x.args[1].op != "number") for x in nodes
    )
    parts = [
        x
        for each in hypotheses
        if each.formula and each.role == "assumption"
        for x in conjuncts(each.formula)
    ]
    members = [
        x.args[0]
        for x in parts
        if x.op == "inside" or (x.op == "kind" and x.text in ("vector", "matrix"))
    ]
    numbers = [
        y for x in parts if x.op == "relation" or (x.op, x.text) == ("kind", "real") for y in x.args
    ]
    named = [
        x
        for x in (*members, *([] if has_steps else numbers))
        if x.op == "name" and x.text not in outside
    ]
    constants = names_in(y for x in parts if x.op == "property" for y in x.args)
    entry.arbitrary = [each for each in entry.arbitrary if each.text not in record.tied]
    record.generalise(entry, (each for each in named if each.text not in constants))
    explicit = constants | (record.tied & outside)
    entry.arbitrary = [each for each in entry.arbitrary if each.text not in explicit]


def _enter_proof(
    record: Record, unit: Unit, parts: Sequence[_Part], unshared: Sequence[Said]
) -> None:
    """The proof has what the quantifiers of the conclusions say, if they all agree."""
    concluded = [x for each in parts for x in each.concluded]
    bounds = [
        x
        for part in parts
        for x in part.reading.bounds
        if any(
            x.condition is y or x.entry.formula is y for z in concluded for y in z.entry.conditions
        )
    ]
    for each in bounds:
        rivals = (x for x in bounds if x.entry.words != each.entry.words and x.at != each.at)
        subjects = _subjects(each.entry.formula)
        if not any(subjects & _subjects(x.entry.formula) for x in rivals):
            each.entry.role = "assumption"
            if counter := record.counter_of(each.entry.formula):
                record.scope = record.scope.ranging(counter, [each.condition], Life.UNIT)
            else:
                record.give(each.entry, Life.UNIT)
                record.entries.append(each.entry)
    if unshared:
        first = unshared[0].entry
        node = unknown(
            "one of the statement's cases",
            first.at,
            filter(None, (x.entry.formula for x in unshared)),
        )
        record.give(
            entry := Entry(first.at, "assumption", node, unit.passage, words=first.words), Life.UNIT
        )
        record.entries.append(entry)


def _subjects(formula: Node | None) -> set[str]:
    parts = conjuncts(formula) if formula else ()
    return names_in(filter(None, map(subject_of, parts)))
