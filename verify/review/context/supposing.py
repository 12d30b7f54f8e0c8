"""Brings into force what a sentence supposes by reference, as "under Assumptions 1-3" does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from certiform.verify.review.context.formulas import is_kind, unknown
from certiform.verify.review.context.moods import CONDITIONAL, Mood
from certiform.verify.review.context.outline import Outline, Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import GIVEN, Entry

_SPAN = words(r"(?P<first>L )(?:\) )?(?:to |through )+(?:\( )?(?:assumption )?(?P<last>L )")
_BORROWED = words(
    r"(?:assumptions?|conditions?|hypothes[ie]s|setting|setup|notation) (?:\w+ ){0,3}(?:of|in) "
    r"(?:\w+ )?(?P<label>L )"
)
_STANDS = words("(?:is|are|be|remains?) in force |holds? throughout ")
_ANNOUNCES = words(r"following |: $|that $|satisf\w+ $")
_ASSUMPTIONS = words(r"(?:make|use|need|impose) the following (?:\w+ )?assumptions ")


def carried(reading: Reading) -> Mood:
    """The mood in which the items of a list start, after this sentence."""
    sentence, last = reading.sentence, reading.moods.of[-1]
    is_told = last in ("suppose", "when") or (
        last == "let" and {"such", "satisfy", "satisfying"} & {*sentence.words}
    )
    return (
        "suppose"
        if (is_told and sentence.has(_ANNOUNCES)) or sentence.has(_ASSUMPTIONS)
        else "plain"
    )


def references_in(outline: Outline, sentence: Sentence) -> Iterator[tuple[int, str]]:
    """With the assumptions that lie between the two ends of a range, and those such as (A1)."""
    yield from sentence.references.items()
    tags = ((at, f"({word})") for at, word in enumerate(sentence.words) if word[1:].isdigit())
    yield from ((at, tag) for at, tag in tags if tag[1].isalpha())
    for found in _SPAN.finditer(sentence.text):
        first, last = (sentence.span(found, x).start for x in ("first", "last"))
        ends = (outline.named.get(sentence.references[x]) for x in (first, last))
        places = [outline.assumptions.index(x) for x in ends if x and x.kind == "assumption"]
        between = outline.assumptions[places[0] + 1 : places[1]] if places[1:] else []
        yield from ((first, each.passage.title.lower()) for each in between)


def suppose_labels(
    record: Record, reading: Reading, life: Life, is_later: bool = False
) -> list[Said]:
    """It gives a hypothesis for each label that a statement supposes, and that is not known.

    What it supposes after a conclusion, so that it `is_later`, is not in force but given back.
    """
    sentence, passage, missing = reading.sentence, reading.passage, []
    in_statement, stands = passage.kind == "statement", sentence.has(_STANDS)
    borrowed = {sentence.span(each, "label").start for each in _BORROWED.finditer(sentence.text)}
    life = Life.DOCUMENT if stands and life != Life.UNIT else life
    for at, label in references_in(record.outline, sentence):
        mood, unit = reading.moods.of[at], record.outline.named.get(label)
        is_supposed = (
            stands
            or mood in ("suppose", "let")
            or (in_statement and mood in (*CONDITIONAL, "with"))
        )
        is_doubted = at in reading.moods.doubted
        groups = (
            []
            if is_doubted
            else _content(record, label, unit, is_supposed, in_statement, at in borrowed)
        )
        if is_later and mood in ("suppose", "when") and any(groups):
            own = (x for each in groups for x in each if not is_kind(x.formula))
            copies = (replace(x, passage=passage, display=None, link=None) for x in own)
            missing += [Said(at, mood, each) for each in copies]
            continue
        for each in groups:
            record.scope = record.scope.adding(each, life)
        if not in_statement and life != Life.UNIT and not is_doubted:
            # A paragraph that discusses a statement does so under the assumptions that it cites.
            for each in record.brought.get(record.outline.stating.get(label, passage), []):
                record.scope = record.scope.adding(each, Life.PARAGRAPH)
        record.brought.setdefault(passage, []).extend(groups if in_statement else [])
        is_hypothesis = (
            in_statement and mood in ("suppose", "when") and not (unit and unit.kind == "algorithm")
        )
        if is_hypothesis and not groups:
            node = unknown(label, sentence.tokens[at])
            missing.append(
                Said(at, mood, Entry(sentence.tokens[at], "assumption", node, passage, words=label))
            )
    return missing


def _content(
    record: Record,
    label: str,
    unit: Unit | None,
    is_supposed: bool,
    in_statement: bool,
    is_borrowed: bool,
) -> list[Sequence[Entry]]:
    """A statement needs only to cite an assumption or an update rule."""
    if unit and (unit.kind == "assumption" or (unit.kind == "definition" and is_supposed)):
        return [unit.passage.hypotheses] if is_supposed or in_statement else []
    if unit:
        is_lent = unit.kind == "statement" and is_borrowed and is_supposed
        return [*record.brought.get(unit.passage, []), unit.passage.hypotheses] if is_lent else []
    entries = record.supposable[label]
    if label in record.outline.items:
        return [entries] if is_supposed or in_statement else []
    is_rule = in_statement and any(each.role == "definition" for each in entries)
    if not entries or not (is_supposed or is_rule):
        return []
    return [[_as_given(record, each) for each in entries if is_supposed or each.role in GIVEN]]


def _as_given(record: Record, entry: Entry) -> Entry:
    """A display that stood as a claim becomes an assumption here."""
    if entry.role in GIVEN:
        return entry
    given = replace(entry, role="assumption", display=None, link=None, is_asserted=True)
    record.generalise(given)
    record.entries.append(given)
    return given
