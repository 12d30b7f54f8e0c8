"""Finds the hypotheses that, as they were read, may say more than the paper supposes."""

from collections.abc import Iterator
from itertools import takewhile

from certiform.verify.review.closure import Closures
from certiform.verify.review.context.formulas import names_in
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.context.roles import stem_of
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import words
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.theorems.abbreviations import WrittenOut
from certiform.verify.review.theorems.lexicon import DESCRIBING, EXACT_PHRASE, RESTRICTING
from certiform.verify.review.theorems.wording import lettered, strays

_BORDERS = (",", ";", ":", "(", ")", "and", "that", "ie", "where")
"""Of the words that govern a formula."""
_CLASSES = "convex", "concave", "strongly_convex", "smooth", "lipschitz"
_AT_A_PLACE = words(r"(?:[a-z]+ ){1,2}(?:at|near|along|around) (?!least|most|all|any|each|every)")
_OF_ANOTHER = words(r"(?:is|are|be) (?:an?|the) [a-z]+ of (?:[a-z]+ |F |- ){0,4}$")


def overreaching(
    paper: Paper, theorem: Passage, meanings: WrittenOut, closures: Closures
) -> Iterator[tuple[Entry, str]]:
    """Each with the reason, as the rest of a sentence about it."""
    own = paper.worded[theorem]
    givens = {each for each in meanings.givens if each.role == "assumption"}
    for reading in paper.readings:
        for said in (each for each in reading.said if each.entry in givens):
            entry, formula = said.entry, closures.given(said.entry)
            if formula is None or not (read := meanings.of(entry).formula):
                continue
            general = {name for name, _ in read.free - formula.free} - _quantified(reading, said)
            near = own if reading in own else [reading]
            particular = {x for each in near for x in _particular(each, theorem)}
            if reading in own:
                points = {name for name, kind in read.free if kind != "integer"}
                particular |= points & _named_alone(reading)
            if fixed := sorted(general & particular):
                yield entry, f"may be meant of one {fixed[0]}, or of all"
            elif not said.row and _is_narrowed(reading, said):
                yield entry, "may be meant only in part, or of something else"
            elif reading.passage.kind == "assumption" and (stray := _strays_beside(reading, said)):
                yield entry, f'stands with words that are not understood: "{stray}"'


def _quantified(reading: Reading, said: Said) -> set[str]:
    """The names that it is said to hold for all values of, or for a range of them."""
    spans = (x for each in reading.moods.quantifiers for x in each)
    return names_in(
        [*reading.sentence.subjects_in(spans), *(said.row.link.conditions if said.row else ())]
    )


def _particular(reading: Reading, theorem: Passage) -> Iterator[str]:
    """The names that it fixes, as "let k" does, or that it concludes something of."""
    for said in reading.said:
        formula = said.entry.formula
        if formula and said.entry in theorem.conclusions:
            yield from names_in([formula]) - _quantified(reading, said)
        elif formula and said.mood in ("let", "suppose", "when"):
            yield from [] if formula.text == "counter" else [stem_of(said)]


def _named_alone(reading: Reading) -> set[str]:
    """As x is in "at a point x"."""
    bare = (each for each in reading.sentence.formulas.values() if not each.rows)
    return {x.text for each in bare for x in each.subjects if x.op == "name"}


def _is_narrowed(reading: Reading, said: Said) -> bool:
    """As in "f is convex at x", and "f is the difference of two convex functions"."""
    text, formula = reading.sentence.text, said.entry.formula
    at = sum(len(each) + 1 for each in reading.sentence.words[: said.at])
    is_class = formula and formula.text in _CLASSES
    return bool(is_class and (_AT_A_PLACE.match(text, at) or _OF_ANOTHER.search(text, 0, at)))


def _strays_beside(reading: Reading, said: Said) -> str:
    """Those next to its formula, or in an opening such as "Half of the time,"."""
    sentence = lettered(reading, (), ())
    lists = RESTRICTING, EXACT_PHRASE, DESCRIBING
    known = reading.understood.union(*(x for each in lists for x in reading.sentence.spans(each)))

    def is_inside(at: int) -> bool:
        return at not in sentence.formulas and sentence.words[at] not in _BORDERS

    opening = [*takewhile(is_inside, range(len(sentence.words)))]
    near = {
        *takewhile(is_inside, range(said.at - 1, -1, -1)),
        *takewhile(is_inside, range(said.at + 1, len(sentence.words))),
        *(opening if sentence.words[len(opening) :][:1] == [","] else ()),
    }
    return reading.sentence.said(x for x in strays(sentence) if x in near - known)
