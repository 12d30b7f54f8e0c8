"""What a paper says around a display, in the words of a comment."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.kinds import membership
from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.language.printing.kinds import parameter_texts
from certiform.verify.language.printing.text import text
from certiform.verify.language.syntax import Located, NotationError, nodes_in
from certiform.verify.language.tex.formulas import assumed
from certiform.verify.language.tex.source.document import Display, Document
from certiform.verify.language.tex.source.prose import Block, Inline
from certiform.verify.language.tex.tokens import spelt
from certiform.verify.language.text.tokens import is_latex
from certiform.verify.prover.numbers.atoms import has_op
from certiform.verify.review.closure import Closures
from certiform.verify.review.context.formulas import is_kind, names_in
from certiform.verify.review.context.paper import Paper
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning.meanings import Meanings
from certiform.verify.review.theorems.classes import as_membership, merged

MAX_CONDITIONS = 12
"""A comment with more is no help."""


class Told(NamedTuple):
    given: Sequence[str]
    classes: Mapping[str, str]
    """Of the functions of which the paper assumes one."""
    sloped: frozenset[str]
    """The functions whose gradient the paper takes. For f_i that is f_, the family."""
    kinds: Mapping[str, str]
    """Of every name, as the whole paper uses it."""
    settled: frozenset[str]
    """The names whose kind the prose states."""
    is_given: bool
    """Whether the display only defines or assumes, so that there is nothing to check."""


class Context:
    def __init__(self, document: Document) -> None:
        self._paper = Paper(document)
        self._meanings = Meanings(self._paper)
        self._closures = Closures(self._paper, self._meanings)
        self._places = {entry: at for at, entry in enumerate(self._paper.entries)}
        self._links: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in self._paper.entries:
            self._links[id(entry.display)] += [entry] if entry.link else []
        inlines = _inlines(document.prose.text)
        self._inlines = {_place(x): each for each in inlines for x in each.tokens}
        nodes = nodes_in(filter(None, (each.formula for each in self._paper.entries)))
        functions = [x.args[0] for x in nodes if (x.op, x.text) == ("call", "grad")]
        families = (f"{x.label}_" for each in functions for x in each.args[:1])
        self._sloped = frozenset({*(each.label for each in functions), *families})

    def at(self, display: Display) -> Told:
        links = self._links[id(display)]
        names = names_in(filter(None, (each.formula for each in links)))
        in_force = [*self._paper.givens_in_force(links[0])][::-1] if links else []
        givens = [x for x in in_force if x.formula and x not in links and not x.is_conclusion]
        later = {x for x in givens if x.link and self._places[x] > self._places[links[0]]}
        givens = [each for each in givens if each not in later]
        kinds = {x: y for each in links for x, y in self._meanings.kinds(each).items()}
        near = {
            self._meanings.of(x).formula: x
            for x in sorted(givens, key=lambda x: bool(x.formula and x.formula.op != "property"))
            if x.formula and names & names_in([x.formula]) and names >= names_in(x.arbitrary)
        }
        conditions = (self._inline(x.at) for each in links for x in each.conditions)
        typed = dict.fromkeys(filter(None, [*map(self._typed, near.values()), *conditions]))
        classes = dict(self._classes(givens))
        declared = names_in(x.formula for x in givens if x.formula and is_kind(x.formula))
        is_given = bool(links) and all(
            x.role == "definition" or x.passage.kind == "assumption" for x in links
        )
        given = [*filter(_is_readable, typed)][-MAX_CONDITIONS:]
        return Told(given, classes, self._sloped, kinds, frozenset({*declared, *classes}), is_given)

    def _classes(self, givens: Sequence[Entry]) -> Iterator[tuple[str, str]]:
        """A comment has room for one of each function, so it is the last that is told."""
        formulas = filter(None, map(self._closures.given, givens))
        stated = dict.fromkeys(as_membership(x) for each in formulas for x in conjuncts(each))
        for member in filter(None, map(membership, merged([*stated]))):
            function, listed = member.args[0], ", ".join(parameter_texts(member, text))
            kind = member.op.removesuffix("_in") + f"({listed})" * bool(listed)
            yield function.value, kind + " family" * bool(function.indices)

    def _typed(self, entry: Entry) -> str:
        """A relation as the author has it, and a phrase as what it says of numbers."""
        read = self._meanings.of(entry)
        if read.formula is None or entry.formula is None or has_op(read.formula, *OPAQUE):
            return ""
        if any(kind != "integer" for each in read.conditions for _, kind in each.free):
            return ""
        if entry.formula.op == "property":
            is_plain = (
                read.formula.op in ("ge", "gt", "ne") and read.formula.args[0].op == "variable"
            )
            return read.read_as if is_plain else ""
        if is_kind(entry.formula) or membership(
            as_membership(self._closures.given(entry) or read.formula)
        ):
            return ""
        return _as_latex(entry.words) if entry.link else self._inline(entry.at)

    def _inline(self, token: Located) -> str:
        """The whole formula of the prose that has this token, such as all of 0 < q < 1."""
        inline = self._inlines.get(_place(token))
        return _as_latex(spelt(inline.tokens)) if inline else ""


@lru_cache(maxsize=1 << 14)
def _is_readable(formula: str) -> bool:
    """A comment's formulas are read more strictly than a review's."""
    try:
        return not is_latex(formula) or bool(assumed(formula, {}))
    except NotationError:
        return False


def _inlines(block: Block) -> Iterator[Inline]:
    for item in block.items:
        if isinstance(item, Block):
            yield from _inlines(item)
        elif isinstance(item, Inline):
            yield item


def _place(token: Located) -> tuple[str, int]:
    return token.source.name, token.offset


def _as_latex(formula: str) -> str:
    """In dollars, unless it has a command or says the same as text."""
    formula = formula.rstrip(",. ")
    is_plain = re.fullmatch(r"(?:[0-9]+|[a-zA-Z])(?: ?[-+<>=] ?(?:[0-9]+|[a-zA-Z]))+", formula)
    return formula if "\\" in formula or is_plain else f"${formula}$"
