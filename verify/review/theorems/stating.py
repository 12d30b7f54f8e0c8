"""A theorem as the kernel's statement, under the givens that are in force where it stands.

A given that cannot be read, or that the language cannot say, is left out. That only strengthens
the statement, so a proof still stands, though a counterexample does not.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import FALSE, TRUE, all_of, conjuncts, implies, number
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.outcomes import almost_surely, is_random, known
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.printing.text import text
from certiform.verify.language.tex.tokens import Token
from certiform.verify.review.closure import Closures
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.theorems import classes, updates
from certiform.verify.review.theorems.abbreviations import WrittenOut

_DRAWN = "~", r"\sim", "uniform", "gaussian"
Unsayable = Callable[[Statement], str]
"""Why a statement cannot be shown to its reader, if it cannot."""


class GapError(Exception):
    """A theorem has no statement. It starts with the line that is the cause."""


class Stated(NamedTuple):
    statement: Statement
    omitted: Mapping[Entry, str]
    """The givens that it leaves out, each with the reason."""


def line_of(at: Token, theorem: Passage) -> str:
    is_near = theorem.at and at.source.name == theorem.at.source.name
    return f"line {at.line}" + ("" if is_near else f" of {at.source.name}")


def flaw(entry: Entry, meanings: WrittenOut) -> str:
    """Why the kernel cannot be given a line, if it cannot."""
    read = meanings.of(entry)
    if read.formula is None:
        return f"cannot be read: {read.problem or entry.problem}".rstrip(". :")
    opaque = (x for x in Term("and", *read.terms).subterms() if x.op in OPAQUE)
    return next((f"has {text(each)}, which has no meaning in the language" for each in opaque), "")


def guard(conditions: Sequence[Term]) -> Term:
    """They hold, and so are defined, as a hypothesis is."""
    stated = all_of(*map(almost_surely, conditions))
    defined = (x for x in conjuncts(Domain({}).defined(stated)) if x.op in ("ne", "ge", "gt"))
    return all_of(*defined, stated)


class Stating:
    def __init__(
        self,
        theorem: Passage,
        meanings: WrittenOut,
        closures: Closures,
        unsayable: Unsayable,
        doubted: Mapping[Entry, str],
    ) -> None:
        """The `doubted` givens are left out, each for its reason."""
        self._theorem, self._meanings, self._closures = theorem, meanings, closures
        self._unsayable = unsayable
        self._omitted = {**doubted}
        self._values: dict[Term, Term] = {}

    def stated(self, name: str) -> Stated:
        conditions, conclusion = self._conclusion()
        givens = self._givens()
        recurrences = self._recurrences(givens)

        def statement(kept: Iterable[Entry]) -> Statement:
            stated = [*self._meanings.provisos, *(givens[x] for x in kept), *conditions]
            return self._built(name, stated, conclusion, recurrences)

        def problem(kept: Iterable[Entry]) -> str:
            try:
                return self._unsayable(statement(kept))
            except MalformedError as error:
                return str(error)

        kept = [*givens]
        if problem(kept):
            if cause := problem([]):
                line = line_of(self._theorem.conclusions[0].at, self._theorem)
                raise GapError(f"{line} cannot be stated in the language: {cause}")
            kept = []
            for entry in givens:
                if cause := problem([*kept, entry]):
                    self._omitted[entry] = f"cannot be stated in the language: {cause}"
                else:
                    kept.append(entry)
        return Stated(statement(kept), self._omitted)

    def _conclusion(self) -> tuple[list[Term], Term]:
        """The conditions that all its conclusions share, and those conclusions."""
        theorem = self._theorem
        for entry in theorem.conclusions:
            cause = flaw(entry, self._meanings)
            if cause or not entry.is_asserted:
                raise GapError(f"{line_of(entry.at, theorem)} {cause or 'is not plainly asserted'}")
        read = [*map(self._meanings.of, theorem.conclusions)]
        lists = [[x for y in each.conditions for x in conjuncts(y)] for each in read]
        shared = [x for x in lists[0] if all(x in each for each in lists)]
        parts = (
            implies(
                guard([x for x in conditions if x not in shared]),
                almost_surely(each.formula or FALSE),
            )
            for each, conditions in zip(read, lists, strict=True)
        )
        return [*map(almost_surely, shared)], all_of(*parts)

    def _givens(self) -> dict[Entry, Term]:
        """A fact that is quoted is no hypothesis, and nor is it missed."""
        meanings, found = self._meanings, {}
        self._omitted |= dict.fromkeys(meanings.restated, "defines a name for the second time")
        for entry in meanings.givens:
            if entry in meanings.abbreviations or entry.is_conclusion or entry in self._omitted:
                continue
            formula, cause = self._closures.given(entry), flaw(entry, meanings)
            if entry.role == "definition" and not (cause or meanings.of(entry).defines):
                cause = "has the place of a definition, but defines no name"
            if cause or formula is None:
                self._omitted[entry] = cause or "cannot be read"
            elif formula != TRUE:
                found[entry] = formula
        return found

    def _recurrences(self, givens: dict[Entry, Term]) -> tuple[Recurrence, ...]:
        """Takes their equations out of the givens. A rule that is no recurrence stays there."""
        rules = [
            rule
            for rule in self._meanings.updates
            if all(x in givens for x in (rule.entry, *(y for y, _ in rule.initial.values())))
        ]
        is_drawn = any(map(_draws_a_member, self._meanings.givens))
        with suppress(InputError, MalformedError):
            values = updates.first_values(rules, is_drawn)
            found = tuple(updates.recurrences(rules, values))
            Statement("", (), TRUE, found)
            for rule in rules:
                for entry in (rule.entry, *(x for x, _ in rule.initial.values())):
                    del givens[entry]
            self._values = values
            return found
        return ()

    def _built(
        self, name: str, stated: Sequence[Term], conclusion: Term, rules: tuple[Recurrence, ...]
    ) -> Statement:
        """What the kinds say of a recurrence's members is left to be proved."""
        equations = [x for each in rules for x in each.equations]
        defined = {each.head.symbol for each in rules}
        told = self._meanings.implicit([*stated, conclusion, *equations])
        formulas = [*stated, *(x for x, _ in told if x.free.isdisjoint(defined))]
        formulas += [
            known(value, number(int(member.indices[-1].value)))
            for member, value in self._values.items()
            if is_random(value)
        ]
        parts = (x for each in formulas for x in conjuncts(updates.started(each, self._values)))
        whole = Term("and", *stated, conclusion, *equations)
        hypotheses = tuple(dict.fromkeys(classes.as_membership(each, whole) for each in parts))
        return classes.completed(
            Statement(name, hypotheses, updates.started(conclusion, self._values), rules)
        )


def _draws_a_member(entry: Entry) -> bool:
    """Whether it calls one such as x_0 random, or gives its distribution."""
    node = entry.formula
    if node is None or not (node.text in _DRAWN or "random" in node.text) or not node.args:
        return False
    return any(x.op in ("index", "pow") and x.args[-1].op == "number" for x in node.args[0].walk())
