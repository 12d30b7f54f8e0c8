"""The term of each name, and of each construct that has no meaning in the language."""

from collections.abc import Mapping, Sequence

from certiform.verify.kernel.building import ONE, variable
from certiform.verify.kernel.outcomes import OUTCOME, indicator
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.chance import Chance
from certiform.verify.review.meaning.kinds import Kinds, Symbols
from certiform.verify.review.meaning.norms import Norms
from certiform.verify.review.meaning.opaque import template
from certiform.verify.review.meaning.ranks import NUMBER, Known, Rank, wholes
from certiform.verify.review.meaning.steps import Steps
from certiform.verify.review.meaning.trees import Name, Stated, Tree, UnreadError, shifted
from certiform.verify.review.meaning.usage import Usage

SEED = Term("function", OUTCOME, value="chance")
"""An argument of each opaque term that hides something random. It is known at no step."""
_FORMULAS = ("relation", "inside", "and", "or", "not", "implies", "kind", "phrase", "property")
_PLACES = ("i", "j", "l", "ell", "r")
"""The letters that number a vector's entries."""


class Whole:
    """What holds throughout a paper."""

    def __init__(
        self,
        stated: Mapping[Entry, Stated],
        ranks: Mapping[Passage, Known],
        usage: Usage,
        chance: Chance,
        steps: Steps,
    ) -> None:
        self.usage, self.chance, self.steps = usage, chance, steps
        uses = ((x.name, at.passage) for at, own in stated.items() for x in own.formula.free())
        self.symbols = Symbols(_use(name, ranks[passage]) for name, passage in uses)
        self.names: dict[Symbol, Name] = {}
        """By the kernel's symbol."""
        parts = [x for own in stated.values() for tree in own.trees for x in tree.walk()]
        self.kinked = {x.args[0].name.bare for x in parts if x.op == "subgradient"}
        sloped = (
            x
            for x in parts
            if x.op == "grad" or (x.op == "property" and x.text in ("smooth", "differentiable"))
        )
        self.smooth = {x.args[0].name.bare for x in sloped} - self.kinked
        indices = ((x.name, *each) for x in parts for each in enumerate(x.indices))
        self.no_places = {(name, at) for name, at, index in indices if not self._is_place(index)}
        """The indices of names that are somewhere no place in a vector, as 0 or k + 1 is."""
        self.counters = {x.indices[0].name for x in parts if x.name.scripts and x.indices}
        """The letters that number a sequence's members, from 0 or later."""
        self.norms = Norms(parts, {entry.at.source for entry in stated})

    def _is_place(self, index: Tree) -> bool:
        counter, shift = shifted(index) or (index.name.text, -1)
        if not counter:
            return shift >= 1
        return (counter in _PLACES and shift <= 0) or Name(counter) in self.usage.sizes


def _use(name: Name, ranks: Known) -> tuple[Name, str]:
    """With the kernel's space for it."""
    if name.arguments or (name.points in ranks and name not in ranks):
        return name._replace(arguments=0), "map"
    if ranks.get(name, NUMBER) is not NUMBER:
        return name, "matrix"
    return name, "function" if name.scripts else "variable"


class Naming:
    def __init__(self, paper: Whole, kinds: Kinds, passage: Passage) -> None:
        self.paper, self.kinds, self.symbols = paper, kinds, paper.symbols
        self._passage = passage
        self.bound: dict[Name, Term] = {}

    def value(self, tree: Tree) -> Term:
        raise NotImplementedError

    def formula(self, tree: Tree) -> Term:
        raise NotImplementedError

    def rank(self, name: Name) -> Rank:
        return self.kinds.ranks.get(name, NUMBER)

    def shape(self, name: Name) -> tuple[Term, ...]:
        if (rank := self.rank(name)) is NUMBER:
            return ()
        told = self.symbols.told(self.kinds.sizes.get(name), rank)
        return self.symbols.shape((name, rank, self.kinds.variant), name.text, rank, told)

    def _variant(self, name: Name) -> object:
        told = self.symbols.told(self.kinds.sizes.get(name), rank := self.rank(name))
        return rank, told or self.kinds.variant

    def is_random(self, *names: Name) -> bool:
        chance = self.paper.chance
        return any(chance.is_random(x, self._passage) and x not in self.bound for x in names)

    def part(self, tree: Tree) -> Term:
        """An argument of an opaque term. A number stands for an event, a set or a function."""
        if tree.op in _FORMULAS:
            return indicator(self.formula(tree))
        if tree.op == "name":
            return self._named(tree)
        is_of_sets = tree.op in ("add", "neg", "mul", "pow") and any(map(self._is_set, tree.args))
        if is_of_sets or tree.op in ("subgradient", "list"):
            return self.opaque_term(f"{tree.op}{tree.text}", (), [*map(self.part, tree.args)])
        if (tree.op, tree.text) == ("number", "oo"):
            return Term("opaque", value="oo")
        return self.value(tree)

    def _is_set(self, tree: Tree) -> bool:
        return (
            tree.op == "name" and tree.name in self.paper.usage.sets and tree.name not in self.bound
        )

    def _name(self, tree: Tree) -> Term:
        if self._is_set(tree) and self.rank(tree.name) is NUMBER and "cal" in tree.name.text:
            raise UnreadError(f"{tree.name.text} is a set, and has no value")
        return self._named(tree)

    def _named(self, tree: Tree) -> Term:
        name = tree.name
        if name in self.bound:
            if tree.args:
                raise UnreadError("a member of a sequence is bound here")
            return self.bound[name]
        if tree.arguments:
            points = [*map(self.part, tree.arguments)]
            if not points[0].shape and self.rank(name.points) is not NUMBER:
                return self.unknown(self.title(tree), (), tree, *points)
            if self.rank(name) is NUMBER and (member := self.member(tree, points)):
                return Term("value", member, points[0])
            return self.unknown(self.title(tree), self.shape(name), tree, *points)
        indices, shape = [*map(self.part, tree.args)], self.shape(name)
        if any(each.sort != "integer" for each in indices):
            return self.unknown(self.title(tree), shape, tree)
        for whole, at in () if shape or name.is_whole else wholes(name, self.kinds.ranks):
            if (name, at.start) not in self.paper.no_places:
                vector = self.symbol(whole, indices[: at.start] + indices[at.stop :])
                return Term("entry", vector, *(*indices[at], ONE)[:2])
        return self.symbol(name, indices)

    def symbol(self, name: Name, indices: Sequence[Term]) -> Term:
        indices = [OUTCOME] * self.is_random(name) + [*indices]
        if shape := self.shape(name):
            spelt = self.symbols.spelling(name, "matrix", (self._variant(name), len(indices)))
            term = Term("matrix", *shape, *indices, value=spelt)
        elif not indices:
            spelt = self.symbols.spelling(name, "variable")
            term = variable(spelt, "integer" if name.is_whole else "real")
        else:
            op = "random_integer" if name.is_whole and indices[0] == OUTCOME else "function"
            term = Term(op, *indices, value=self.symbols.spelling(name, "function"))
        self.paper.names[term.symbol or ("", "")] = name
        return Term("floor", term) if name.is_whole and term.sort != "integer" else term

    def title(self, function: Tree) -> str:
        """A subscript that is no integer may be an argument or a label, so it counts as both."""
        name = function.name._replace(arguments=0, is_whole=False)
        labels = [x.name.text for x in function.indices if x.is_variable and not x.name.is_whole]
        return "_".join([self.symbols.spelling(name, "map"), *labels])

    def member(self, function: Tree, points: Sequence[Term], is_set: bool = False) -> Term | None:
        """The map of a function or a set of vectors or matrices. f(w, z) is one of a family."""
        name, (point, *samples) = function.name._replace(arguments=0, is_whole=False), points
        if function.op != "name" or (is_set and function.arguments) or samples[1:]:
            return None
        indices, shape = [*map(self.part, function.indices), *samples], self.shape(name.points)
        is_plain = all(each.sort == "integer" for each in indices)
        if not (is_plain and shape and _is_like(shape, point.shape)):
            return None
        if self.is_random(name, name._replace(arguments=len(points))):
            return None
        self.symbols.unite(shape, point.shape)
        own = self.symbols.spelling(name, "map") + "_sample" * len(samples)
        spelt = self.symbols.spelling(Name(own), "shaped map", self._variant(name.points))
        self.paper.names[spelt, "map"] = name
        sizes = shape if indices or shape[1] != ONE else shape[:1]
        return Term("map", *sizes, *indices, value=spelt)

    def unknown(self, title: str, shape: Sequence[Term], function: Tree, *points: Term) -> Term:
        parts = [*map(self.part, function.indices), *points]
        is_random = self.is_random(function.name, function.name._replace(arguments=len(points)))
        return self.opaque_term(title, shape, parts + [SEED] * is_random)

    def opaque_term(self, title: str, shape: Sequence[Term], parts: Sequence[Term]) -> Term:
        return Term("opaque_matrix" if shape else "opaque", *shape, *parts, value=title)

    def _opaque(self, tree: Tree) -> Term:
        parts = [*map(self.part, tree.args)]
        if not (shape := self.shape(tree.name)):
            return self.opaque_term(tree.text, (), parts)
        is_entrywise = tree.text.replace("#", "").strip() in (r"\odot", r"\oslash")
        for each in (x for x in parts if is_entrywise and _is_like(shape, x.shape)):
            self.symbols.unite(shape, each.shape)
        return self.opaque_term(tree.text, shape, parts)

    def abstracted(self, tree: Tree, shape: Sequence[Term]) -> Term:
        found = template(tree)
        parts = [*found.parts, *found.named.values()]
        called = (name._replace(arguments=1) for name in found.hidden)
        is_total = tree.op == "mean" and not tree.text
        seeds = [SEED] * (self.is_random(*found.hidden, *called) and not is_total)
        return self.opaque_term(found.text, shape, [*map(self.part, parts), *seeds])


def _is_like(shape: Sequence[Term], other: Sequence[Term]) -> bool:
    """Whether both are of a column, of a row or of a matrix."""
    return [size == ONE for size in shape] == [size == ONE for size in other]
