"""Tells a subscript that is part of a name from one that is meant as an index."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from certiform.verify.errors import InputError
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.kinds import SORTS
from certiform.verify.language.spelling import split, without_markup
from certiform.verify.language.text.tokens import ONE_STEP, canonical

_INDEX_LETTERS = "ijkl"
_WORDS = ("in", "kl")
_FACTOR_NEXT = re.compile(r"\s*(?:\*(?!\*)|[/×·])")
_SHIFTED = re.compile(r"(?<!\w)(\w+(?:_[ijkmnstKNT]|[ᵢⱼₖₘₙₜ]))(?![\w'])([-+−][0-9]+(?![\w.]))?")


@dataclass(frozen=True)
class _Doubt:
    name: str
    cause: str
    fix: str = ""
    """Empty if the name is likely to be meant as it is read."""


def subscript_warnings(
    statement: Statement,
    formulas: Sequence[Term],
    texts: Sequence[str],
    declared: Collection[str],
    declaration: str,
) -> Iterator[str]:
    """A name that is meant as a value of a sequence is refused, unless it is declared."""
    for doubt in (
        *_under_an_index(statement, formulas),
        *_beside_a_sequence(statement, formulas),
        *_computed(formulas),
        *_shifted(texts),
    ):
        if doubt.fix and doubt.name not in declared:
            declare = declaration.format(name=doubt.name, sort="real")
            raise InputError(
                f"{doubt.name} would be read as one number, {doubt.cause}. {doubt.fix} "
                f"If one number is meant, declare it: {declare}"
            )
        yield f"{doubt.name} is read as one number, {doubt.cause}."


def variables_of(*terms: Term) -> list[str]:
    return sorted({name for term in terms for name, kind in term.free if kind in SORTS})


def binders_in(formulas: Sequence[Term]) -> Iterator[tuple[str, Term]]:
    """The name of the index of each sum, "for all" and the like, with that term."""
    for term in (term for formula in formulas for term in formula.subterms()):
        if term.op in (*FOLDS, "series", "forall"):
            (name,) = variables_of(term.args[0])
            yield name, term


def _under_an_index(statement: Statement, formulas: Sequence[Term]) -> Iterator[_Doubt]:
    scopes = [
        (
            index,
            binder.args[-1],
            'case of "for all"' if binder.op == "forall" else "term of the sum",
        )
        for index, binder in binders_in(formulas)
    ]
    for recurrence in statement.recurrences:
        (counter,) = variables_of(recurrence.counter)
        scopes.append((counter, recurrence.step, "step of the recurrence"))
    indices = {index for index, _, _ in scopes}
    free = set(variables_of(*formulas))
    for index, body, place in scopes:
        cause = f"the same in every {place} over {index}"
        for name in variables_of(body):
            if name == index or name not in free:
                continue
            stem, subscripts = split(name)
            if any(_is_index(subscript, index, indices) for subscript in subscripts):
                fix = f"For a sequence, declare {stem} as one and write {stem}({index})."
                yield _Doubt(name, cause, fix)
            elif name[1:] == index or any(_may_be_index(each, index) for each in subscripts):
                yield _Doubt(name, cause)


def _is_index(subscript: str, index: str, indices: Collection[str]) -> bool:
    """As i is in a_i, a_ij, x_2i and x_ip1, but not in x_min."""
    letters = re.sub("(?<=.)(?:p|m|plus|minus)[0-9]+$|[0-9]", "", subscript)
    if without_markup(index).rstrip("'") in (subscript, letters):
        return True
    known = {*indices} if letters in _WORDS else {*indices, *_INDEX_LETTERS}
    return index in set(letters) and set(letters) <= known


def _may_be_index(subscript: str, index: str) -> bool:
    return len(subscript) == 2 and index in subscript


def _beside_a_sequence(statement: Statement, formulas: Sequence[Term]) -> Iterator[_Doubt]:
    """x_n beside the sequence x, or beside both x_0 and the variable n."""
    sequences = {recurrence.head.value for recurrence in statement.recurrences}
    counters = variables_of(*(recurrence.counter for recurrence in statement.recurrences))
    parameters, symbols = set(variables_of(*statement.equations)), set(statement.symbols)
    free = {name: split(name) for name in variables_of(*formulas)}
    parts = {name: (stem, "_".join(subscripts)) for name, (stem, subscripts) in free.items()}
    numbered = {stem: (name, index) for name, (stem, index) in parts.items() if index.isdigit()}
    for name, (stem, index) in parts.items():
        if stem in sequences:
            cause = f"which has nothing to do with {stem}({index})"
            if index in counters:
                yield _Doubt(name, cause, f"Write {stem}({index}).")
            elif name not in parameters and (index.isdigit() or index in free):
                yield _Doubt(name, cause)
        elif (index, "integer") in symbols and stem in numbered:
            other, at = numbered[stem]
            yield _Doubt(name, f"which need not be {other} when {index} = {at}")


def _computed(formulas: Sequence[Term]) -> Iterator[_Doubt]:
    """A sympy symbol named x_{t+1}."""
    for name in variables_of(*formulas):
        if re.search(r"_\w+ ?[-+] ?\w+$", without_markup(name)):
            yield _Doubt(name, "not as a value of a sequence", ONE_STEP)


def _shifted(texts: Sequence[str]) -> Iterator[_Doubt]:
    """x_t+1, typed with no space, beside x_t."""
    found = [each for text in texts for each in _SHIFTED.finditer(canonical(text))]
    typings = Counter(name for name, _ in {each.groups() for each in found})
    for each in found:
        name, shift = each.groups()
        if shift and typings[name] > 1:
            spaced = f"{name} {shift[:1]} {shift[1:]}"
            is_factor = _FACTOR_NEXT.match(each.string, each.end())
            fix = "" if is_factor else f"If that is meant, put in the spaces. {ONE_STEP}"
            yield _Doubt(name, f"so that {name}{shift} is {spaced}", fix)
