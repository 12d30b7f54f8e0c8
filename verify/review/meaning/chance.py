"""Which names are random.

Taking a constant for random only loses proofs. The opposite would let a factor out of a mean, so
a name under a mean is random unless the paper shows that it is not. Where a paper takes no
mean, nothing needs to be random: what holds for all values holds for each outcome.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from certiform.verify.language.spelling import SMALL_GREEK
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.dependence import Definition
from certiform.verify.review.meaning.ranks import NUMBER, Known
from certiform.verify.review.meaning.trees import OF_A_FUNCTION, Name, Stated, Tree, numeral

_DRAWN = {"random", "uniform", "gaussian", "unbiased", "iid", "variance", "mean"}
_DRAWN |= {"independent", "independent_of_past"}
_OF_CONSTANTS = ("smooth", "strongly_convex", "lipschitz", "diameter", "step_size", "lower_bound")
_NOISES = ("X", "Y", "Z", "z", "xi", "zeta", "omega")
_PARAMETERS = {*SMALL_GREEK, "L"} - {*_NOISES, "theta", "epsilon", "phi", "psi"}
_ESTIMATE = re.compile("hat|tilde|bar|_[SZ]")
_FIXED = re.compile("^member_|^[A-KM-Z]cal")
"""A member of a finite set, and a set or a distribution."""
_OPTIMUM = re.compile("star|_m(in|ax)|opt")
_ADAPTIVE = re.compile(
    r"(?i)line.?search|adapti|armijo|backtrack|polyak.step|adagrad|\badam\b|rmsprop"
    r"|(that|which|may)\s+depends?\s+on|computed\s+from|(largest|smallest)\s+step"
)
_CHANCY = re.compile("(?i)random|stopping|rademacher|bernoulli|gaussian|drawn|sampled|martingale")
_NEARBY = 300
"""Characters of the source on either side of a formula: about its paragraph."""

Scope = Passage | None
"""A statement with its proof, or the whole paper."""


def scope(entry: Entry) -> Scope:
    return entry.passage if entry.passage.kind == "statement" else None


def means(tree: Tree) -> list[Tree]:
    return [each for each in tree.walk() if each.op == "mean"]


def drawn(tree: Tree) -> Sequence[Tree]:
    """The names that a phrase or a relation says are random."""
    subjects = tree.args[:1] if (tree.op, tree.text) == ("relation", "~") else ()
    if tree.op == "phrase" and tree.text.startswith("unknown") and _CHANCY.search(tree.text):
        subjects = tree.args[1:] if len(tree.args) == 2 else ()
    if tree.op == "phrase" and tree.text in _DRAWN:
        subjects = tree.args[1 : 3 if tree.text == "independent" else 2]
    return [each for each in subjects if each.op == "name" and not each.arguments]


class Chance:
    def __init__(
        self,
        stated: Mapping[Entry, Stated],
        definitions: Sequence[Definition],
        ranks: Mapping[Passage, Known],
    ) -> None:
        self._ranks = ranks
        self.means = [(x, at) for at, own in stated.items() for y in own.trees for x in means(y)]
        self.random: dict[Name, Entry] = {}
        """In some passage, each with the entry that shows it."""
        self._scopes = defaultdict[Name, set[Scope]](set)
        self._constant: set[tuple[Name, Scope]] = set()
        self._adaptive: set[Name] = set()
        self._defined = {(x.head.name, scope(x.entry)) for x in definitions if x.is_given}
        self._arbitrary = {(x.name, at.passage) for at, y in stated.items() for x in y.arbitrary}
        phrases = (x for own in stated.values() for x in own.formula.walk() if x.op == "phrase")
        self._fixed = {x.args[1].name for x in phrases if x.text == "step_size"}
        """One passage may take these for random, but that is not their meaning in the others."""
        self._fixed |= {x for x, at in self._arbitrary if at.kind != "statement"}
        for entry, own in stated.items() if self.means else ():
            self._note(entry, own.trees)
        called = (x for mean, _ in self.means for x in _values(mean.args[0]) if x.arguments)
        for name in called:  # The phrase that says so names the function without its arguments.
            if (said := name._replace(arguments=0)) in self.random:
                self._add(name, self.random[said])
        self.drawn = {*self.random}
        """Those that the paper says are random."""
        self._from_means(definitions)
        self._through(definitions)

    def is_random(self, name: Name, passage: Passage) -> bool:
        """A plain letter may be random in one lemma only, and a lemma may use one afresh."""
        if name not in self.random or name.scripts or passage in self._scopes[name]:
            return name in self.random
        is_afresh = (name, passage) in self._arbitrary and name.letter not in _NOISES
        return None in self._scopes[name] and not is_afresh

    def _add(self, name: Name, entry: Entry, is_presumed: bool = False) -> bool:
        """Whether that is news. Each passage presumes for itself, but for a noise's letter."""
        is_local = is_presumed and name.is_bare and name.letter not in _NOISES
        scopes = {entry.passage} if is_local else {entry.passage, scope(entry)}
        if name.is_bound or scopes <= self._scopes[name]:
            return False
        self.random.setdefault(name, entry)
        self._scopes[name] |= scopes
        return True

    def _note(self, entry: Entry, trees: Sequence[Tree]) -> None:
        for tree in (x for each in trees for x in each.walk()):
            for each in tree.args[1:] if (tree.op, tree.text) == ("mean", "draw") else drawn(tree):
                self._add(each.name, entry, is_presumed=each.name in self._fixed)
            if (tree.op, tree.text) == ("phrase", "adaptive"):
                self._adaptive.add(tree.args[1].name)
            self._constant |= {(name, scope(entry)) for name in _shown_constant(tree, entry)}
        source, at = entry.at.source.text, entry.at.offset
        if entry.role != "claim" and _ADAPTIVE.search(source, max(at - _NEARBY, 0), at + _NEARBY):
            self._adaptive |= {x for tree in trees for x in tree.names() if x.scripts}

    def _is_constant(self, name: Name, passage: Passage) -> bool:
        """By itself. It is still random if it is defined from something that is."""
        is_number = self._ranks[passage].get(name, NUMBER) is NUMBER
        if (name.is_whole and name.is_bare) or _FIXED.search(name.text):
            return True
        if name.scripts and not (is_number or name.arguments):
            return False
        if not self._defined.isdisjoint([(name, None), (name, passage)]):
            return True
        if name.arguments:
            return not _ESTIMATE.search(name.text)
        if name in self._adaptive:
            return False
        is_arbitrary = (name, passage) in self._arbitrary and name.letter not in _NOISES
        if is_arbitrary or not self._constant.isdisjoint([(name, None), (name, passage)]):
            return True
        is_parameter = is_number and name.letter in _PARAMETERS and not _ESTIMATE.search(name.text)
        return name.is_bare and (is_parameter or bool(_OPTIMUM.search(name.text)))

    def _is_firm(self, definition: Definition) -> bool:
        """Whether it is of an optimum, a class's parameter or an objective that is built of data.

        An example may define those from letters that are presumed random elsewhere.
        """
        head, name = definition.head, definition.head.name
        is_stepped = any(_is_stepped(each) for each in (head, *definition.body.free()))
        is_kept = name.arguments or _OPTIMUM.search(name.text) or (name, None) in self._constant
        return bool(is_kept) and not is_stepped and not _ESTIMATE.search(name.text)

    def _from_means(self, definitions: Sequence[Definition]) -> None:
        """What a name under a mean is defined from is under that mean too."""
        bodies = defaultdict[tuple[Name, Scope], list[Definition]](list)
        for each in definitions:
            if each.is_given and not self._is_firm(each):
                bodies[each.head.name, scope(each.entry)].append(each)
        constant = {name for name, _ in self._constant if name.is_bare}
        waiting = [(x, entry) for mean, entry in self.means for x in _values(mean.args[0])]
        while waiting:
            name, entry = waiting.pop()
            if not self._is_constant(name, entry.passage):
                self._add(name, entry, is_presumed=True)
            for each in (*bodies.pop((name, None), ()), *bodies.pop((name, entry.passage), ())):
                waiting += [(x, each.entry) for x in varying(each) if x not in constant]
                if not name.arguments and self.has_drawn_member(each.body):
                    self._add(name, each.entry)

    def _through(self, definitions: Sequence[Definition]) -> None:
        users = defaultdict[Name, list[Definition]](list)
        for each in (x for x in definitions if x.is_given):
            for name in varying(each):
                if name in self.drawn or _ESTIMATE.search(name.text) or not self._is_firm(each):
                    users[name].append(each)
        names = [*self.random]
        for at, name in enumerate(names):
            for head, _, entry, _ in users[name]:
                is_counter = head.name.is_whole and head.name.is_bare
                if self.is_random(name, entry.passage) and not is_counter:
                    is_new = head.name not in self.random or not head.name.scripts
                    if self._add(head.name, entry) and is_new and head.name not in names[at + 1 :]:
                        names.append(head.name)

    def has_drawn_member(self, body: Tree, bound: Collection[Name] = ()) -> bool:
        """Whether it has a function that may itself be drawn, as the loss f_t of a round may."""
        free = {x for x in body.names() if x not in self.random and x.is_bare}
        free -= {name for name in bound if name.text in "ij"}
        for tree in body.walk():
            function = tree.args[0] if tree.op in OF_A_FUNCTION else tree
            called = function.name._replace(arguments=function.name.arguments or 1)
            if (function is not tree or tree.arguments) and called not in self.random:
                counters = (x for each in function.indices for x in each.names("name"))
                if any(name in free and name.is_whole for name in counters):
                    return True
        return False


def _shown_constant(tree: Tree, entry: Entry) -> Iterator[Name]:
    """A class's parameter, one that is assumed positive, and what bounds a mean from outside."""
    if tree.op == "phrase" and tree.text in (*_OF_CONSTANTS, "positive", "nonnegative"):
        yield from (x.name for x in tree.args[1:] if x.name.letter not in _NOISES)
    for side, other in (tree.args, tree.args[::-1]) if tree.op == "relation" else ():
        names = [x for x in side.names() if x.letter not in _NOISES]
        if entry.role != "claim" and other.op == "number" and tree.text[0] in "<>":
            yield from (
                x for x in names if x == side.name and (x.is_bare or x.letter in _PARAMETERS)
            )
        if (averaged := means(other)) and not means(side):
            bodies = {each.args[0].name for each in averaged}
            is_conditional = any(each.text in ("step", "history", "given") for each in averaged)
            is_told = entry.role != "claim" or not is_conditional
            yield from (x for x in names if x.is_bare and x not in bodies and is_told)


def _is_stepped(tree: Tree) -> bool:
    counters = (x for each in tree.indices for x in each.names())
    return any(x.is_whole and x.text not in ("i", "j") for x in counters)


def _values(tree: Tree) -> list[Name]:
    """Its free names. A function is taken as it is called, and a set is left out."""
    called = {x.args[0]: len(x.args) - 1 for x in tree.walk() if x.op in OF_A_FUNCTION}
    sets = {x.args[x.op == "inside"] for x in tree.walk() if x.op in ("inside", "proj")}
    names = (
        x.name._replace(arguments=called[x]) if x in called else x.name
        for x in tree.free()
        if x not in sets
    )
    return [*dict.fromkeys(names)]


def varying(definition: Definition) -> list[Name]:
    """The names through which chance reaches the head. It does not pass through a total mean."""
    own = {name for each in definition.head.arguments for name in each.names()}
    return [name for name in _values(without_means(definition.body, "")) if name not in own]


def without_means(tree: Tree, *which: str) -> Tree:
    if tree.op == "mean" and tree.text in which:
        return numeral(1)
    return tree.with_args(*(without_means(each, *which) for each in tree.args))
