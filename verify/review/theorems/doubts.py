"""Where the paper may mean more by a theorem than was read, or something else."""

from collections.abc import Iterable, Iterator

from certiform.verify.language.tex.tokens import spelt
from certiform.verify.review.context.formulas import defined_by, is_kind, names_in
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.context.said import Reading
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import GIVEN, Entry, Passage
from certiform.verify.review.theorems.displayed import dropped_in
from certiform.verify.review.theorems.lexicon import EXACT_PHRASE, LOADED, NAMING, OF_A_METHOD
from certiform.verify.review.theorems.stating import GapError, line_of
from certiform.verify.review.theorems.wording import (
    StrayError,
    Supposition,
    Wording,
    lettered,
    strays,
)

_SWEEPS = words(
    r"(?:assum|suppos)(?:e[ds]?|ing) |throughout |all |every |always |convention\w* |restrict\w* "
)
"""With one of these, a sentence that has no name may be about any."""
_PRONOUN = words("^(?:it|its|this|these|they|both) ")
_TITLE = words(r"(?:main|result|convergence|bound|guarantee|lemma|inequality|for|and|[FLC]) ")


def accounted(paper: Paper, theorem: Passage) -> Wording:
    """A `GapError` unless each word has its place, and each hypothesis only its own conclusions."""
    givens = {x for each in theorem.conclusions for x in paper.rests_on(each)}
    heads = (defined_by(each.formula) for each in givens if each.role == "definition")
    defining = (x.sentence for x in paper.readings if x.passage.kind == "definition")
    terms = {x for each in defining for x in each.words}
    wording = Wording(theorem.conclusions, {each.stem for each in heads if each}, terms)
    if token := dropped_in(paper.unit_of(theorem).items):
        raise GapError(f"{line_of(token, theorem)} has {token.text}, which is not read")
    try:
        wording.read(paper.worded[theorem])
    except StrayError as error:
        place = line_of(error.at, theorem)
        raise GapError(f'{place} has words that are not understood: "{error}"') from None
    for entry in theorem.conclusions:
        line = line_of(entry.at, theorem)
        if entry.formula and entry not in wording.reach:
            raise GapError(f"{line} is not plainly asserted")
        for each in wording.suppositions if entry.formula else ():
            if each not in wording.reach[entry] and _restricts(paper, each, entry):
                said = each.said if isinstance(each.said, str) else each.said.entry.words
                raise GapError(f'{line} may or may not be meant under "{said}"')
    return wording


def _restricts(paper: Paper, supposition: Supposition, conclusion: Entry) -> bool:
    """Whether the conclusion was read as under it. To define a name that it lacks is harmless."""
    said, givens = supposition.said, [*paper.rests_on(conclusion)]
    if isinstance(said, str):
        return any(x.role == "assumption" and x in givens for x in paper.labelled(said))
    others = _names(x for x in (conclusion, *givens) if x is not said.entry)
    if said.entry.role == "definition" and supposition.subject not in others:
        return False
    return said.entry in givens or any(x is said.condition for x in conclusion.conditions)


def may_refute(paper: Paper, theorem: Passage, wording: Wording, has_rule: bool) -> bool:
    """Whether a counterexample counts: all that may be supposed of its names is in the claim."""
    unit, setting = paper.unit_of(theorem), [*_setting(paper, theorem)]
    sentences = [*unit.sentences, *(each.sentence for each in setting)]
    return (
        wording.is_exact
        and len(paper.worded[theorem]) == len(unit.sentences)
        and not _TITLE.sub("", NAMING.sub("", unit.title.text))
        and not any(map(_has_naturals, sentences))
        and not any(each.has(EXACT_PHRASE) for each in paper.headings)
        and not any(x.has(LOADED) or (x.has(OF_A_METHOD) and not has_rule) for x in sentences)
        and not any(_unused(paper, wording))
        and _is_self_contained(paper, theorem)
        and all(_is_exact(each, paper, theorem) for each in setting)
    )


def _has_naturals(sentence: Sentence) -> bool:
    """Authors differ on whether 0 is one."""
    return any(
        r"\mathbb{N}" in spelt(x.tokens).replace(" ", "") for x in sentence.formulas.values()
    )


def _unused(paper: Paper, wording: Wording) -> Iterator[bool]:
    """For each hypothesis of each conclusion, whether the claim may lack it."""
    for entry, suppositions in wording.reach.items():
        givens = [*paper.rests_on(entry)]
        conditions = [x for each in (entry, *givens) for x in each.conditions]
        unbounded = _names([entry]) - {each.subject for each in suppositions}
        yield any(each.subject in unbounded for each in wording.suppositions)
        for _, _, said in suppositions:
            if isinstance(said, str):
                cited = [x for x in paper.labelled(said) if not is_kind(x.formula)]
                yield not cited or any(each not in givens for each in cited)
            else:
                yield said.entry not in givens and all(x is not said.condition for x in conditions)


def _setting(paper: Paper, theorem: Passage) -> Iterator[Reading]:
    """The sentences that may suppose something of the names in the claim."""
    givens = [x for each in theorem.conclusions for x in (each, *paper.rests_on(each))]
    names, passages, is_before = _names(givens), {each.passage for each in givens}, True
    is_about = False
    for reading in paper.readings:
        sentence, passage = reading.sentence, reading.passage
        is_before &= passage is not theorem
        is_near = is_before or passage.kind != "text" or sentence.has(_SWEEPS)
        is_about = is_about and sentence.has(_PRONOUN)
        if passage.kind == "statement" or not is_near:
            continue
        formulas = sentence.formulas.values()
        own = names_in(x for each in formulas for x in (*each.parts, *each.subjects))
        is_supposed = passage.kind == "assumption" and passage in passages
        is_about |= bool(own & names)
        if is_about or is_supposed or (not own and sentence.has(_SWEEPS)):
            yield reading


def _is_exact(reading: Reading, paper: Paper, theorem: Passage) -> bool:
    """Whether a sentence of the setting has only known words, and all that it says is in force."""
    in_force = {x for each in theorem.conclusions for x in paper.givens_in_force(each)}
    formulas = reading.sentence.formulas.values()
    return (
        next(strays(lettered(reading, (), ())), None) is None
        and all(each.is_kind or each.entry in in_force for each in reading.said)
        and all(each.rows or each.subjects for each in formulas)
    )


def _is_self_contained(paper: Paper, theorem: Passage) -> bool:
    """Whether its names are all introduced, and by what is in force."""
    claimed = names_in(filter(None, (each.formula for each in theorem.conclusions)))
    in_force = {x for each in theorem.conclusions for x in paper.givens_in_force(each)}
    elsewhere = (
        each
        for each in paper.entries
        if each.role in GIVEN and each.passage.kind != "statement" and each not in in_force
        if not (each.is_conclusion or is_kind(each.formula))
    )
    return claimed <= _introduced(paper, theorem) and claimed.isdisjoint(_names(elsewhere))


def doubtful_product(paper: Paper, theorem: Passage) -> tuple[Entry, list[str]] | None:
    """Capital letters of which nothing is said may be matrices, and those do not commute."""
    introduced = _introduced(paper, theorem)
    for entry in theorem.conclusions:
        for node in entry.formula.walk() if entry.formula else ():
            names = {x.text for x in node.args if x.op == "name"} - introduced
            capitals = sorted(each for each in names if len(each) == 1 and each.isupper())
            if node.op == "mul" and capitals[1:]:
                return entry, capitals
    return None


def _introduced(paper: Paper, theorem: Passage) -> set[str]:
    """The names that a given or a quantifier of the statement speaks of."""
    conclusions = theorem.conclusions
    in_force = (x for each in conclusions for x in paper.givens_in_force(each))
    quantified = (x for each in conclusions for x in (*each.conditions, *each.arbitrary))
    return _names(x for x in in_force if x not in theorem.proof) | names_in(quantified)


def _names(entries: Iterable[Entry]) -> set[str]:
    return names_in(filter(None, (each.formula for each in entries)))
