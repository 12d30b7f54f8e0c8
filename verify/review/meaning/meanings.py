# ruff: noqa: SIM102, B007
"""Each entry of a paper as the kernel's terms, which fit together across the whole paper."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from certiform.verify.kernel.building import ONE, TRUE, add, eq, ge, number, variable
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    almost_surely,
    independent,
    known,
    past,
)
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.printing.text import text
from certiform.verify.language.syntax import Node
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning.chance import Chance, means
from certiform.verify.review.meaning.dependence import Dependence, definitions
from certiform.verify.review.meaning.formulas import Formulas
from certiform.verify.review.meaning.kinds import ResizedError, Symbols, inferred
from certiform.verify.review.meaning.ranks import NUMBER
from certiform.verify.review.meaning.resolution import Resolution
from certiform.verify.review.meaning.symbols import Known
from certiform.verify.review.meaning.trees import Name, Tree, UnreadError, opaque, shifted, shown
from certiform.verify.review.meaning.usage import Usage

_ANY_NORM = re.compile(
    r"\b(arbitrary|general|generic|any|some|a\s+given|non-Euclidean)\s+norm\b|\ba\s+norm\s+(on|in)\b",
    re.IGNORECASE,
)
_PLACES = ("", "i", "j", "l", "ell", "r")
"""The letters that number a vector's entries."""


class _Paper(Protocol):
    @property
    def entries(self) -> Sequence[Entry]: ...


@dataclass(frozen=True)
class Meaning:
    formula: Term | None = None
    """The bare relation. Its counters are free, and so is the outcome if it is random."""
    conditions: tuple[Term, ...] = ()
    arbitrary: tuple[Term, ...] = ()
    """The variables and named matrices for all of whose values it is stated."""
    defines: Term | None = None
    """The head of a definition, such as x(k + 1) or D(w)."""
    counters: tuple[Term, ...] = ()
    """The free integers that index a sequence, a family or a step, and that no name hides."""
    problem: str = ""

    @property
    def read_as(self) -> str:
        return text(self.formula) if self.formula else ""

    @property
    def terms(self) -> list[Term]:
        return [*filter(None, [self.formula]), *self.conditions]


class _Stated(NamedTuple):
    formula: Tree
    conditions: list[Tree]
    arbitrary: list[Tree]


class Meanings:
    def __init__(self, paper: _Paper) -> None:
        usage = Usage(paper.entries)
        self._meanings: dict[Entry, Meaning] = {}
        self._stated: dict[Entry, _Stated] = {}
        for entry in paper.entries:
            try:
                self._stated[entry] = _resolved(entry, Resolution(usage, entry.passage))
            except (MalformedError, RecursionError) as error:
                self._meanings[entry] = _unread(error)
        trees = {x: [y.formula, *y.conditions, *y.arbitrary] for x, y in self._stated.items()}
        self._kinds = inferred(trees)
        self._definitions = {x: [*definitions(y.formula, x)] for x, y in self._stated.items()}
        found = [each for own in self._definitions.values() for each in own]
        self._dependence = Dependence(found, paper.entries)
        chance = Chance(trees, found, {x: y.ranks for x, y in self._kinds.items()})
        parts = [x for own in trees.values() for tree in own for x in tree.walk()]
        indices = (
            (x.name, *each) for x in parts if x.op == "name" for each in enumerate(x.indices)
        )
        steps = {(name, at) for name, at, index in indices if not _is_place(index, usage)}
        arrays = (
            x for kinds in self._kinds.values() for x, y in kinds.ranks.items() if y is not NUMBER
        )
        self._known = Known(usage, chance, Symbols(arrays), self._has_any_norm(paper), steps, {})
        self._kinked = {x.args[0].name.bare for x in parts if x.op == "subgradient"}
        self._steps = self._one_step_means()
        self._read_all()

    def of(self, entry: Entry) -> Meaning:
        return self._meanings[entry]

    def _has_any_norm(self, paper: _Paper) -> bool:
        """Whether bars with no subscript may be another norm than Euclid's."""
        for entry, stated in self._stated.items():
            for each in (x for x in stated.formula.walk() if (x.op, x.text) == ("norm", "*")):
                if not any(name.is_capital for name in each.names()):
                    return True
        return any(_ANY_NORM.search(x.text) for x in {each.at.source for each in paper.entries})

    def _one_step_means(self) -> dict[Entry, tuple[str, int]]:
        """Where a paper has no conditional mean, E beside a bare iterate is given that iterate."""
        chance, steps = self._known.chance, dict[Entry, tuple[str, int]]()
        chains: list[list[Entry]] = []
        for entry in () if chance.is_conditioned else self._stated:
            goes_on = chains and entry.link and entry.link.continues
            chains[-1].append(entry) if goes_on else chains.append([entry])
        for chain in chains:
            formulas = [self._stated[each].formula for each in chain]
            outside = {
                chance.step(x) for y in formulas for x in y.free("mean") if x.name in chance.random
            }
            outside -= {x for x in outside if x and not x[0]}
            if len(outside) == 1 and (step := outside.pop()) and any(map(means, formulas)):
                if any(x.text == step[0] and x.is_whole for y in formulas for x in y.names()):
                    steps |= dict.fromkeys(chain, step)
        return steps

    def _read_all(self) -> None:
        """A term is built again if one of its sizes has since been found to be another."""
        waiting, symbols = [*self._stated], self._known.symbols
        waiting.sort(key=lambda entry: entry.role == "claim")
        self._first: dict[tuple[str, str], Entry] = {}
        while waiting:
            self._meanings |= {entry: self._read(entry) for entry in waiting}
            terms = ((entry, self._meanings[entry].terms) for entry in self._stated)
            waiting = [entry for entry, own in terms if not all(map(symbols.is_current, own))]
        for entry in self._stated:
            for symbol in (x for term in self._meanings[entry].terms for x in term.free):
                self._first.setdefault(symbol, entry)

    def _read(self, entry: Entry) -> Meaning:
        """With the kinds of its passage, or else with those that the formula itself shows."""
        formula, conditions, arbitrary = self._stated[entry]
        errors = []
        for kinds in self._kinds[entry.passage].choices([formula, *conditions, *arbitrary]):
            try:
                while True:
                    with suppress(ResizedError):
                        return self._built(entry, Formulas(self._known, kinds))
            except (MalformedError, RecursionError) as error:
                errors.append(error)
        return _unread(errors[0])

    def _built(self, entry: Entry, terms: Formulas) -> Meaning:
        tree, conditions, arbitrary = self._stated[entry]
        terms.is_claim = entry.role == "claim"
        if step := self._steps.get(entry):
            counter = terms.symbol(Name(step[0], is_whole=True), [])
            terms.step = add(counter, number(step[1])) if step[1] else counter
        formula = terms.formula(tree)
        if terms.is_claim and formula == TRUE:
            raise UnreadError("it only says what kind of thing a name is")
        terms.is_claim = False
        limits = tuple(x for each in conditions if (x := _condition(terms, each)) != TRUE)
        own = self._definitions[entry]
        is_definition = len(own) == 1 and (entry.role == "definition" or tree.text == ":=")
        head = own[0].head if is_definition and tree.op in ("relation", "inside") else None
        if head and any(shown(x) == shown(head) for x in own[0].body.free() if x.name == head.name):
            raise UnreadError("it overwrites a name, so that the name has two values")
        if tree.text == r"\gets" and head is None:
            raise UnreadError("it is an assignment")
        if head:
            inside = own[0].body.names()
            arbitrary = [
                *arbitrary,
                *(x for x in head.arguments if x.name in inside and _is_generic(x)),
            ]
        trees = [tree, *conditions]
        self._check_bound(trees, entry)
        names = [*dict.fromkeys(x for each in trees for x in each.names())]
        offered = {x.name for x in arbitrary if x.is_variable}
        offered -= {
            x for x in offered if self._dependence.is_defined_outside(x, entry.passage) and not head
        }
        others = (
            x for x in names if x not in offered and not (head and x == head.name and x.arguments)
        )
        hidden = self._dependence.hidden(others, entry.passage)
        generic = (
            terms.part(x) for x in arbitrary if x.name in offered - hidden and x.name in names
        )
        generic = (x for x in generic if x.op in ("variable", "matrix") and not x.indices)
        counters = [
            x for x in _counters([formula, *limits]) if self._known.names.get(x.value) not in hidden
        ]
        counters = [
            x
            for x in counters
            if (name := self._known.names.get(x.value))
            and (name.bare not in self._known.usage.sizes or (head and name in head.names()))
        ]
        defines = terms.part(head) if head else None
        return Meaning(formula, limits, tuple(dict.fromkeys(generic)), defines, tuple(counters))

    def _check_bound(self, trees: Sequence[Tree], entry: Entry) -> None:
        for each in (x for tree in trees for x in tree.walk() if x.op in ("ranged", "binder")):
            bound = {x._replace(font=x.font.partition(":")[0]) for x in each.bound}
            for name in (x for x in each.args[-1].names() if x not in each.bound):
                if name.is_bare and (
                    hidden := self._dependence.hidden([name], entry.passage) & bound
                ):
                    raise UnreadError(
                        f"{name.text} may depend on the bound name {min(hidden).text}"
                    )

    def implicit(self, terms: Iterable[Term]) -> Iterator[tuple[Term, Entry]]:
        """What the kinds of the names in these terms say, each with the entry that tells it."""
        found: dict[Term, Entry] = {}
        names, chance = self._known.names, self._known.chance
        for term in Term("and", *terms).subterms():
            if term.op == "grad" and (name := names.get((term.args[0].value, "map"))):
                if name.bare not in self._kinked and (
                    entry := self._first.get((term.args[0].value, "map"))
                ):
                    member, indices = _generic(term.args[0])
                    found[_for_all(indices, Term("differentiable", member))] = entry
            name = names.get(term.symbol) if term.symbol else None
            if name is None or (entry := self._first.get(term.symbol or ("", ""))) is None:
                continue
            if term.op == "variable" and name.is_whole and name.bare in self._known.usage.sizes:
                found[ge(term, ONE)] = entry
            elif (
                term.op == "variable" and name.is_whole and name.bare in self._known.usage.horizons
            ):
                found[ge(term)] = entry
            elif name in chance.lags and term.op != "map" and term.indices[:1] == (OUTCOME,):
                member, indices = _generic(term)
                lag, entry = chance.lags[name], chance.random[name]
                step = add(indices[0], number(lag)) if lag else indices[0]
                found[_for_all(indices, known(member, step))] = entry
                if name in chance.fresh:
                    before = add(indices[0], number(lag - 1)) if lag != 1 else indices[0]
                    found[_for_all(indices, independent(member, past(before)))] = chance.fresh[name]
                if name in chance.starts:
                    first = member.with_args(*member.sizes, OUTCOME, number(chance.starts[name]))
                    spelt = f"{term.value}({chance.starts[name]})"
                    value = (
                        Term("matrix", *term.shape, value=spelt) if term.shape else variable(spelt)
                    )
                    found[almost_surely(eq(first, value))] = entry
        yield from found.items()

    def kinds(self, entry: Entry) -> dict[str, str]:
        """The kinds of its names, in the words of a claims file where there is one."""
        found = {}
        for term in Term("and", *self.of(entry).terms).subterms():
            name = self._known.names.get(term.symbol) if term.symbol else None
            if name and any(term.symbol in each.free for each in self.of(entry).terms):
                found[term.symbol[0] if term.symbol else ""] = _kind(term)
        return found


def _kind(term: Term) -> str:
    sizes = [text(each) for each in term.sizes if each != ONE]
    is_indexed = any(each != OUTCOME for each in term.indices)
    if term.op == "map":
        return "any_function" + " family" * is_indexed
    word = "integer" if term.sort == "integer" else "real"
    if term.shape:
        word = f"{'matrix' if sizes[1:] else 'vector'}({', '.join(sizes)})"
    word = re.sub(r"\(dim_.*", "", word) + " sequence" * is_indexed
    word = word.replace("real sequence", "sequence")
    return f"random {word}".removesuffix(" real") if OUTCOME in term.indices else word


def _resolved(entry: Entry, resolution: Resolution) -> _Stated:
    if entry.formula is None:
        raise UnreadError(entry.problem or "it cannot be read")
    conditions, arbitrary = [], [*entry.arbitrary]
    for each in entry.conditions:
        if each.op in ("name", "index"):
            arbitrary.append(each)
            continue
        try:
            conditions.append(resolution.tree(each))
        except MalformedError:
            conditions.append(_unknown(each))
    names = [resolution.tree(each) for each in arbitrary if each.op in ("name", "index")]
    return _Stated(resolution.tree(entry.formula), conditions, names)


def _unknown(condition: Node) -> Tree:
    return opaque(f"the condition at {condition.at.source.name}:{condition.at.offset}")


def _condition(terms: Formulas, tree: Tree) -> Term:
    """One that cannot be read is an unknown proposition about its plain names."""
    try:
        return terms.formula(tree)
    except MalformedError:
        return eq(terms.abstracted(Tree("list", (tree,)), ()), ONE)


def _unread(error: Exception) -> Meaning:
    problem = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    return Meaning(problem=re.split(r"\. [A-Z]", problem)[0].rstrip(".") + ".")


def _is_generic(argument: Tree) -> bool:
    """Whether it is a placeholder in a definition, and no particular point."""
    return argument.is_variable and argument.name.text.rstrip("'") == argument.name.letter


def _is_place(index: Tree, usage: Usage) -> bool:
    at = shifted(index)
    if at is None or Name(at[0]) in usage.sizes:
        return at is not None or index.op == "name"
    return at[0] in _PLACES and (at[1] >= 1 if not at[0] else at[1] == 0)


def _counters(formulas: Sequence[Term]) -> list[Term]:
    whole = Term("and", *formulas)
    places = []
    for term in whole.subterms():
        if term.op in ("opaque", "opaque_matrix"):
            places += [x for x in term.args[len(term.shape) :] if x.sort == "integer"]
        places += (
            term.args[1:2]
            if term.op == "conditional"
            else term.args[1:]
            if term.op == "entry"
            else ()
        )
        places += term.indices if term.symbol else ()
    found = (
        x for each in places for x in each.subterms() if x.op == "variable" and x.sort == "integer"
    )
    return [*dict.fromkeys(each for each in found if each.symbol in whole.free)]


def _generic(term: Term) -> tuple[Term, list[Term]]:
    """A sequence or a family at indices that are variables."""
    kept = [*term.sizes, *(x for x in term.indices if x == OUTCOME)]
    taken, indices = {x for each in kept for x in each.free}, []
    for _ in term.args[len(kept) :]:
        indices.append(fresh(variable("k", "integer"), taken))
        taken |= indices[-1].free
    return term.with_args(*kept, *indices), indices


def _for_all(indices: Sequence[Term], formula: Term) -> Term:
    for index in reversed(indices):
        formula = Term("forall", index, formula)
    return formula
