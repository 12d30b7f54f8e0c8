"""Brings into force what a sentence supposes by reference, as "under Assumptions 1-3" does."""

from collections.abc import Iterator

from certiform.verify.review.context.formulas import unknown
from certiform.verify.review.context.moods import Mood
from certiform.verify.review.context.outline import Outline, Unit
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry

_SPAN = words(r"(?P<first>L )(?:\) )?(?:to |through )+(?:\( )?(?:assumption )?(?P<last>L )")
_BORROWED = words(
    r"(?:assumptions?|conditions?|hypothes[ie]s|setting|setup|notation) (?:\w+ ){0,3}(?:of|in) (?:\w+ )?(?P<label>L )"  # noqa: E501
)
_STANDS = words(r"(?:is|are|be|remains?) in force |holds? throughout ")
_LISTS = words(r"following |: $|that $")


def carried(reading: Reading) -> Mood:
    """The mood in which the items of a list start, after this sentence."""
    last = reading.moods.of[-1] if reading.moods.of else "plain"
    moods = {*reading.moods.of}
    if (
        "assumptions" in reading.sentence.words
        and "following" in reading.sentence.words
        and moods == {"plain"}
    ):
        return "suppose"
    return "suppose" if last in ("suppose", "let", "when") else "plain"


def cited_units(outline: Outline, sentence: Sentence) -> Iterator[tuple[int, Unit]]:
    """With the assumptions that lie between the two ends of a range."""
    references, named = sentence.references, outline.named
    yield from ((at, named[x]) for at, x in references.items() if x in named)
    for found in _SPAN.finditer(sentence.text):
        first, last = (sentence.span(found, x).start for x in ("first", "last"))
        ends = [named.get(references[x]) for x in (first, last)]
        if all(each in outline.assumptions for each in ends):
            low, high = (outline.assumptions.index(each) for each in ends if each)
            yield from ((first, each) for each in outline.assumptions[low + 1 : high])


def suppose_labels(
    record: Record, reading: Reading, life: Life, in_statement: bool = False
) -> list[Said]:
    """It gives what a statement supposes by a label whose content is not known."""
    sentence, moods = reading.sentence, reading.moods
    borrowed = {sentence.span(each, "label").start for each in _BORROWED.finditer(sentence.text)}
    stands = bool(_STANDS.search(sentence.text))

    def is_supposed(at: int) -> bool:
        is_told = moods.of[at] in ("suppose", "let") or (
            in_statement and moods.of[at] in ("when", "with")
        )
        return at not in moods.doubted and (is_told or stands)

    def bring(entries: list[Entry]) -> None:
        record.scope = record.scope.adding(
            entries, Life.DOCUMENT if stands and life != Life.UNIT else life
        )

    for at, unit in cited_units(record.outline, sentence):
        is_named = in_statement and at not in moods.doubted and unit.kind == "assumption"
        if is_named or (is_supposed(at) and (unit.kind != "statement" or at in borrowed)):  # noqa: SIM102
            if unit.kind != "algorithm":
                bring(unit.passage.hypotheses)
                for each in record.brought.get(unit.passage, []):
                    bring(each)
    missing = []
    for at, label in sentence.references.items():
        if label in record.outline.named:
            continue
        entries = record.supposable[label]
        is_rule = in_statement and any(each.role == "definition" for each in entries)
        if is_supposed(at) or (is_rule and at not in moods.doubted):
            bring(entries)
            record.brought.setdefault(reading.passage, []).append(entries) if in_statement else None
        if (
            in_statement
            and (at in moods.doubted or not entries)
            and moods.of[at] in ("suppose", "when")
        ):
            node = unknown(label, sentence.tokens[at])
            missing.append(
                Said(
                    at,
                    moods.of[at],
                    Entry(sentence.tokens[at], "assumption", node, reading.passage, words=label),
                )
            )
    if in_statement:
        record.brought.setdefault(reading.passage, []).extend(
            unit.passage.hypotheses
            for at, unit in cited_units(record.outline, sentence)
            if unit.kind == "assumption" and at not in moods.doubted
        )
    return missing
