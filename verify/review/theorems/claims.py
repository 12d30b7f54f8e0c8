"""The claim of each statement that has `% certiform: check` above it."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.files.export import exported
from certiform.verify.language.files.marks import listed
from certiform.verify.language.origin import Origin
from certiform.verify.language.printing.text import text
from certiform.verify.language.reading import KEYS, Reader, Reading
from certiform.verify.language.tex.source.document import Document
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.closure import Closures
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import Passage
from certiform.verify.review.meaning.meanings import Meanings
from certiform.verify.review.theorems.abbreviations import WrittenOut
from certiform.verify.review.theorems.arguments import Argument
from certiform.verify.review.theorems.doubts import accounted, doubtful_product, may_refute
from certiform.verify.review.theorems.outlining import Outlining
from certiform.verify.review.theorems.overreach import overreaching
from certiform.verify.review.theorems.stating import GapError, Stating, Unsayable, guard, line_of


class Theorems:
    def __init__(self, document: Document, unsayable: Unsayable) -> None:
        self._paper, self._unsayable = Paper(document), unsayable
        self._meanings = Meanings(self._paper)
        self._passages = {id(each.passage.at): each.passage for each in self._paper.marked}
        # A hypothesis in a comment must not be lost. A display's own comment is read elsewhere.
        others = tuple(f"{x.place}:" for each in document.displays for x in each.marks)
        for warning in (each for each in self._paper.warnings if not each.startswith(others)):
            raise InputError(warning)

    def labels(self, opener: Token) -> Sequence[str]:
        return self._passage(opener).labels

    def claim(self, opener: Token, blank: Claim) -> Claim:
        """Of the statement that starts there, with the id, steps and so on of its comment."""
        theorem = self._passage(opener)
        typed = "; ".join(each.words for each in theorem.conclusions) or theorem.title
        file, line, column = opener.source.name, opener.line, opener.column
        origin = Origin(file=file, line=line, column=column, typed=typed, is_statement=True)
        blank = replace(blank, title=blank.title or theorem.title)
        try:
            claim = self._claim(theorem, blank, origin)
        except GapError as error:
            return blank.unread(replace(origin, problem=f"the first gap: {error}"))
        return _with_steps(claim, blank, theorem) if listed(blank.steps) else claim

    def _passage(self, opener: Token) -> Passage:
        passage = self._passages.get(id(opener))
        if passage is None or passage.kind != "statement":
            raise InputError("this comment must stand directly above a display or a theorem.")
        return passage

    def _claim(self, theorem: Passage, blank: Claim, origin: Origin) -> Claim:
        if not theorem.conclusions:
            raise GapError(f"no conclusion was found in the statement on line {origin.line}")
        if doubt := doubtful_product(self._paper, theorem):
            line, names = line_of(doubt[0].at, theorem), " and ".join(doubt[1])
            raise GapError(f"{line} multiplies {names}, and nothing says what kind they are")
        wording = accounted(self._paper, theorem)
        meanings = WrittenOut(self._paper, self._meanings, theorem, wording.counts)
        closures = Closures(self._paper, meanings)
        doubted = dict(overreaching(self._paper, theorem, meanings, closures))
        stated = Stating(theorem, meanings, closures, self._unsayable, doubted).stated(blank.id)
        statement, omitted = stated
        conditions = (meanings.of(each).conditions for each in theorem.conclusions)
        argument = Argument(
            Outlining(self._paper, theorem, meanings, stated).links(),
            tuple(map(guard, conditions)),
            tuple(
                dict.fromkeys(
                    f"not used: the hypothesis on {line_of(entry.at, theorem)} {cause}"
                    for entry, cause in omitted.items()
                )
            ),
            may_refute=not omitted
            and may_refute(self._paper, theorem, wording, bool(statement.recurrences)),
        )
        # The checker adds the hypotheses to it, as they are printed and read back.
        origin = replace(origin, read_as=text(statement.conclusion))
        reading = Reading(statement, (), None, _no_hints)
        return replace(blank, steps=(), _argument=argument).already_read(reading, origin)


def _no_hints(written: object) -> Any:
    raise InputError("the steps of a theorem's comment are formulas.")


def _with_steps(claim: Claim, blank: Claim, theorem: Passage) -> Claim:
    """They are read against the statement, as it would stand in a claims file."""
    (table,) = tomllib.loads(exported(claim))["claim"]
    keyed = {key: listed(table.get(key, [])) for key in (*KEYS, "claim")}
    macros = next((each.display.macros for each in theorem.conclusions if each.display), None)
    keyed["steps"] = listed(blank.steps)
    read = Reader(keyed, table["variables"], Context(), macros=macros).whole(claim.id)
    assert claim.origin
    return claim.already_read(replace(read, statement=claim.statement, origin=None), claim.origin)
