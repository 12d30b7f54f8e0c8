"""What a statement says in words alone: further conclusions, conditions, and words left over."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from certiform.verify.review.context.cues import IDLE
from certiform.verify.review.context.moods import moods_of
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry

_CLAUSE = words(r"(?:(?!; |and (?![FSR] (?:, |$)))\S+ )+")
_VERB = words(
    r"is |are |has |have |\w*(?:verge|crease|exist|remain|tend|stay|vanish|terminate|hold)s? "
)
_LEADS_ON = words(r"following |follows |: $|that $|ha(?:ve|s) (?:, )?$|holds? $")
"""Such a clause only announces the next."""
_IF = "(?:if|when|whenever|provided) "
_BREAK = words(
    rf"(?:; (?:and )?|(?:, |(?<=D ))(?:and|but|while|whereas) )(?=(?:moreover |also |, )*"
    rf"(?:{_IF}|for [SR] (?:\w+ |, )*[SRD] |[SRD] {_IF}))"
)
"""Before a clause that has a condition of its own."""
ANTECEDENT = words(
    r"[SR] (?=(?:implies|entails|ensures|guarantees|it follows|is sufficient|suffices) )",
    r"^(?:any|every|each|all) (?:(?!satisf)\S+ |(?<=that )satisf\w+ )*(?=satisf\w+ (?:: )?[SRD] )",
    r"(?<=suffices that )[SR] ",
)
"""A hypothesis that has no "if"."""
_SAYS_MORE = words(
    r"equality (?:holds|if|iff|when|exactly|only|precisely|for|at) |converse(?:ly)? (?!, )",
    "(?:exactly|precisely|only|both) (?:when|if) |in particular (?:when|if|for) (?!.*(?:then|,) )",
    "for [SR] and for [SR] |and also (?:if|when) [SR] $",
    r"vice versa |necessarily (?![a-z])|diverg(?:es?|ent) |is (?:tight|sharp|strict) ",
)
"""Beside the relations, a statement with these concludes a converse or a case of equality."""
IN_WORDS = "this conclusion is stated in words."


def clauses(sentence: Sentence) -> list[Sentence]:
    """In "A, and if P then B", P is no condition of A."""
    breaks = [each.stop for each in sentence.spans(_BREAK)]
    moods = moods_of(sentence).of if breaks else []
    stated = [at for at, x in enumerate(moods) if x in ("plain", "infer")]
    first = next((at for at in stated if sentence.words[at] in ("S", "R", "D")), len(moods))
    ends = [0, *(at for at in breaks if at > first), len(sentence.words)]
    return [sentence.part(range(*each)) for each in pairwise(ends)] if ends[2:] else [sentence]


def in_words(reading: Reading) -> Iterator[Said]:
    """What it concludes with no relation and no known phrase, as "the iterates converge"."""
    sentence, stated = reading.sentence, {each.at for each in reading.said}
    for span in sentence.spans(_CLAUSE):
        own = [at for at in span if reading.moods.of[at] in ("plain", "infer", "want")]
        text = "".join(f"{sentence.words[at]} " for at in own)
        is_whole = len(span) == len(sentence.words) and IDLE.sub("", text)
        if (
            stated.isdisjoint(own)
            and (is_whole or _VERB.search(text))
            and not _LEADS_ON.search(text)
        ):
            yield unread(reading, own)


def says_more(reading: Reading) -> Iterator[Said]:
    arrows = ([each.at] for each in reading.said if each.arrow == "iff")
    for span in [*reading.sentence.spans(_SAYS_MORE), *arrows][:1]:
        if reading.moods.of[span[0]] not in ("suppose", "let", "define"):
            yield unread(reading, span)


def unread(reading: Reading, span: Sequence[int]) -> Said:
    entry = Entry(reading.sentence.tokens[span[0]], "claim", None, reading.passage, IN_WORDS)
    entry.words = reading.sentence.said(span)
    return Said(span[0], "infer", entry)


def is_concluded_kind(reading: Reading, said: Said) -> bool:
    """As in "then a is an integer"."""
    return said.mood == "infer" and "is" in reading.sentence.words[max(said.at - 2, 0) : said.at]
