# ruff: noqa: SIM102, B007
"""Which names are random, and at which step each of them becomes known.

Taking a constant for random only loses proofs. The opposite would let a factor out of a mean, so
a name under a mean is random unless the paper shows that it is not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from certiform.verify.language.spelling import SMALL_GREEK
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.dependence import Definition
from certiform.verify.review.meaning.ranks import NUMBER, Known
from certiform.verify.review.meaning.trees import Name, Tree, shifted

_DRAWN: tuple[str, ...] = (
    "random",
    "uniform",
    "gaussian",
    "independent",
    "unbiased",
    "iid",
    "variance",
    "mean",
)
_DRAWN += ("independent_of_past",)
_CLASSES = ("smooth", "strongly_convex", "lipschitz", "diameter")
_NOISES = ("X", "Y", "Z", "z", "xi", "zeta", "omega")
_PARAMETERS = {*SMALL_GREEK, "L"} - {*_NOISES, "theta", "epsilon", "phi", "psi"}
_ESTIMATE = re.compile("hat|tilde|bar|_[SZ]")
_ADAPTIVE = re.compile(r"line.?search|adapti|armijo|backtrack|polyak.step|adagrad", re.IGNORECASE)
_NEARBY = 300
"""Characters of the source on either side of a formula: about its paragraph."""
_MAX_ROUNDS = 8
"""Of passing the steps on through the definitions. A name that has not settled gets none."""


def means(tree: Tree) -> list[Tree]:
    return [each for each in tree.walk() if each.op == "mean"]


class Chance:
    def __init__(
        self,
        trees: Mapping[Entry, Sequence[Tree]],
        definitions: Sequence[Definition],
        ranks: Mapping[Passage, Known],
    ) -> None:
        self._trees, self._definitions, self._ranks = trees, definitions, ranks
        self._means = [(x, entry) for entry, own in trees.items() for y in own for x in means(y)]
        self.is_conditioned = any(each.text for each, _ in self._means)
        self.random: dict[Name, Entry] = {}
        """Each with the entry that shows it."""
        self.uniform: set[Name] = set()
        self.fresh: dict[Name, Entry] = {}
        """The draws over which alone a mean is taken, so that they are independent of the past."""
        self._constants = defaultdict[Passage | None, set[Name]](set)
        """Under None, those of the whole paper."""
        self._defined = defaultdict[Passage | None, set[Name]](set)
        self._adaptive: set[Name] = set()
        for definition in definitions:
            self._defined[_scope(definition.entry)].add(definition.head.name)
        for entry, own in trees.items():
            self._note(entry, own)
        self._drawn = {*self.random}
        self._find_random()
        self.lags: dict[Name, int] = {}
        """x(k) is known before step k + lag: an iterate has 0, and the draw of step k has 1."""
        self.history = 0
        """The filtration's k-th member is the past before step k + history."""
        self._find_lags()
        self.starts = self._find_starts()

    def _note(self, entry: Entry, trees: Sequence[Tree]) -> None:
        constants = self._constants[_scope(entry)]
        for tree in (x for each in trees for x in each.walk()):
            subjects = [x.name for x in tree.args[1:] if x.op == "name"]
            match tree.op, tree.text:
                case "phrase", word if word in _DRAWN:
                    drawn = tree.args[1 : 3 if word == "independent" else 2]
                    for each in drawn if word != "unbiased" or drawn[0].op == "name" else ():
                        if each.op == "name" and not each.name.arguments:
                            self.random.setdefault(each.name, entry)
                    self.uniform |= {tree.args[1].name} if word == "uniform" else set()
                case "relation", "~" if (
                    tree.args[0].op == "name" and ":" not in tree.args[0].name.font
                ):
                    self.random.setdefault(tree.args[0].name, entry)
                case "phrase", word if word in (*_CLASSES, "step_size", "constant", "lower_bound"):
                    constants.update(subjects)
                case "phrase", "positive":
                    constants.update(x for x in subjects if x.letter not in _NOISES)
                case "mean", "draw":
                    self.random.setdefault(tree.args[1].name, entry)
                    self.fresh.setdefault(tree.args[1].name, entry)
                case "relation", sign:
                    constants.update(self._shown_constant(tree, sign, entry))
        source, at = entry.at.source.text, entry.at.offset
        is_near = _ADAPTIVE.search(source, max(at - _NEARBY, 0), at + _NEARBY)
        if entry.role != "claim" and (is_near or _ADAPTIVE.search(entry.passage.title)):
            self._adaptive |= {x for tree in trees for x in tree.names() if x.scripts}

    def _shown_constant(self, relation: Tree, sign: str, entry: Entry) -> Iterator[Name]:
        """A parameter that is assumed positive, and whatever bounds a mean from outside."""
        for side, other in relation.args, relation.args[::-1]:
            is_signed = entry.role != "claim" and other.op == "number" and sign[0] in "<>"
            if is_signed and side.op == "name" and side.name.letter not in _NOISES:
                if side.name.is_bare or side.name.letter in _PARAMETERS:
                    yield side.name
            if (averaged := means(other)) and not means(side):
                bodies = {each.args[0].name for each in averaged}
                names = (x for x in side.names() if x.is_bare and x not in bodies)
                is_total = not any(
                    each.text == "given" and not each.args[1].args for each in averaged
                )
                yield from (x for x in names if x.letter not in _NOISES and is_total)

    def _is_constant(self, name: Name, passage: Passage) -> bool:
        """By itself. It is still random if it is defined from something that is."""
        if name.arguments or (name.is_whole and name.is_bare):
            return True
        if name.scripts and self._ranks[passage].get(name, NUMBER) is not NUMBER:
            return False
        if any(name in self._defined[scope] for scope in (None, passage)):
            return True
        if name in self._adaptive:
            return False
        if any(name in self._constants[scope] for scope in (None, passage)):
            return True
        is_plain = name.letter in _PARAMETERS and not _ESTIMATE.search(name.text)
        is_plain = is_plain and self._ranks[passage].get(name, NUMBER) is NUMBER
        return name.is_bare and (is_plain or bool(re.search("star|_m(in|ax)|opt", name.text)))

    def _find_random(self) -> None:
        """What a name under a mean is defined from is under that mean too."""
        bodies = defaultdict[Name, list[Definition]](list)
        users = defaultdict[Name, list[Definition]](list)
        for each in self._definitions:
            bodies[each.head.name].append(each)
            for name in _varying(each):
                users[name].append(each)
        waiting = [
            (x, entry, entry.passage) for y, entry in self._means for x in _values(y.args[0])
        ]
        seen: set[tuple[Name, Passage]] = set()
        while waiting:
            name, entry, passage = waiting.pop()
            if (name, passage) not in seen:
                seen.add((name, passage))
                if not self._is_constant(name, passage):
                    self.random.setdefault(name, entry)
                for each in (x for x in bodies[name] if _scope(x.entry) in (None, passage)):
                    waiting += [(x, entry, each.entry.passage) for x in _varying(each)]
                    if not name.arguments and self.is_doubtful(each.body):
                        self.random.setdefault(name, each.entry)
        names = [*self.random]
        for name in names:
            for each in users[name]:
                if each.head.name not in self.random and not each.head.name.is_whole:
                    self.random[each.head.name] = each.entry
                    names.append(each.head.name)

    def is_doubtful(self, body: Tree) -> bool:
        """Whether it has a function that may itself be drawn, as an empirical risk or an f_t is."""
        for tree in body.walk():
            function = tree.args[0] if tree.op in ("grad", "hessian", "prox") else tree
            if function.op == "name" and (function is not tree or tree.name.arguments):
                free = [
                    x.name for x in function.indices if x.is_variable and x.name not in self.random
                ]
                is_member = any(x in body.names() for x in free)
                is_estimate = (
                    _ESTIMATE.search(function.name.text) and function.name not in self.random
                )
                if is_member or (is_estimate and not tree.args[2:]):
                    return True
        return False

    # Steps

    def step(self, tree: Tree) -> tuple[str, int] | None:
        """Before which a member of a random sequence is known."""
        index = shifted(tree.indices[0]) if tree.name in self.lags else None
        return index and (index[0], index[1] + self.lags[tree.name])

    def _newest(self, body: Tree, counter: str) -> list[tuple[Name, int]]:
        """The random sequences in it with this counter, each with the shift of its index."""
        found = ((x.name, shifted(x.indices[0])) for x in body.free() if x.indices)
        return [(x, at[1]) for x, at in found if x in self.random and at and at[0] == counter]

    def _find_lags(self) -> None:
        rules = [x for x in self._definitions if x.head.name in self.random and x.head.indices]
        rules = [x for x in rules if (at := shifted(x.head.indices[0])) and at[0]]
        ruled = {
            x.head.name for x in rules if _scope(x.entry) is None or x.head.name in x.body.names()
        }
        ruled |= {x.head.name for x in rules} - self._drawn - self._assumed_of()
        draws = {name for name in self.random if name.scripts and name not in ruled}
        leads = defaultdict[tuple[Name, str], set[int]](set)
        outside: set[Name] = set()
        for mean, entry in (x for x in self._means if x[0].text in ("step", "history")):
            if (step := shifted(mean.args[1])) and (inside := self._newest(mean.args[0], step[0])):
                newest = max(shift for _, shift in inside)
                for name in (x for x, shift in inside if shift == newest):
                    leads[name, mean.text].add(newest - step[1])
        for entry, trees in self._trees.items():
            steps = (
                {shifted(x.args[-1]) for x in means(trees[0]) if x.text == "step"} if trees else ()
            )
            for each in trees[0].free("mean") if steps and entry.role == "assumption" else ():
                if each.indices and shifted(each.indices[0]) in steps:
                    outside.add(each.name)
        for name in draws:
            at_step, in_history = leads[name, "step"], leads[name, "history"]
            self.history |= 0 in at_step and in_history == {1}
        for name in draws:
            seen = leads[name, "step"] | {x - self.history for x in leads[name, "history"]}
            self.lags[name] = 0 if name in outside or (1 in seen and 0 not in seen) else 1
        self._pass_on([x for x in rules if x.head.name in ruled], leads)

    def _assumed_of(self) -> set[Name]:
        """The names whose mean a hypothesis speaks of."""
        assumed = (mean for mean, entry in self._means if entry.role == "assumption")
        return {name for mean in assumed for name in mean.args[0].names()}

    def _pass_on(
        self, rules: Sequence[Definition], leads: Mapping[tuple[Name, str], set[int]]
    ) -> None:
        """A defined sequence is known as soon as all that it is defined from is."""
        lags, changed = self.lags, set[Name]()
        for name in {x.head.name for x in rules}:
            is_drawn = name in self._assumed_of_alone and 0 in leads.get((name, "step"), ())
            lags[name] = int(is_drawn)
        for _ in range(_MAX_ROUNDS):
            changed = set()
            for rule in rules:
                if (lag := self._lag(rule)) > lags[rule.head.name]:
                    lags[rule.head.name] = lag
                    changed.add(rule.head.name)
            if not changed:
                break
        for name in changed:
            del lags[name]

    @property
    def _assumed_of_alone(self) -> set[Name]:
        return {x.args[0].name for x, entry in self._means if entry.role == "assumption"}

    def _lag(self, rule: Definition) -> int:
        counter, shift = shifted(rule.head.indices[0]) or ("", 0)
        body = _at_its_step(rule.body)
        inside = self._newest(body, counter)
        steps = [at + self.lags.get(name, _MAX_ROUNDS) for name, at in inside]
        is_drawn = self.is_doubtful(body) or any(
            not x.scripts and x in self.random for x in _varying(rule)
        )
        steps += [max((at for _, at in inside), default=shift) + 1] if is_drawn else []
        for each in (x for x in body.walk() if x.op == "ranged"):
            last = shifted(each.args[2])
            summed = self._newest(each.args[3], each.args[0].name.text)
            if summed and not (last and last[0] == counter):
                return self.lags[rule.head.name] + 1
            steps += [last[1] + at + self.lags.get(x, _MAX_ROUNDS) for x, at in summed if last]
        return max(steps, default=shift) - shift

    def _find_starts(self) -> dict[Name, int]:
        """The first member of each recurrence, if the paper treats it as a constant."""
        recurrent = {x.head.name for x in self._definitions if self.lags.get(x.head.name) == 0}
        firsts, free = defaultdict[Name, set[int]](set), set[tuple[Name, int]]()
        drawn: set[Name] = set()
        for tree in (x for own in self._trees.values() for x in own):
            for each, is_outside in _numbered(tree):
                firsts[each.name].add(int(each.args[0].text))
                free |= {(each.name, int(each.args[0].text))} if is_outside else set()
            for each in tree.walk():
                if each.text in (*_DRAWN, "~") and each.op in ("phrase", "relation"):
                    drawn |= {x.name for x, _ in _numbered(each.args[each.op == "phrase"])}
        for each in self._definitions:
            if [*_numbered(each.head)] and any(
                x in self.random for x in each.body.names() if x != each.head.name
            ):
                drawn.add(each.head.name)
        starts = {x: min(firsts[x]) for x in recurrent - drawn if firsts[x]}
        return {x: at for x, at in starts.items() if at <= 1 and (x, at) in free}


def _scope(entry: Entry) -> Passage | None:
    return entry.passage if entry.passage.kind == "statement" else None


def _values(tree: Tree, outside: str = "") -> list[Name]:
    """Its free names, but for the functions and the sets."""
    subjects = [
        x.args[x.op == "inside"]
        for x in tree.walk()
        if x.op in ("grad", "hessian", "prox", "proj", "subgradient", "inside")
    ]
    return [*dict.fromkeys(x.name for x in tree.free(outside) if x not in subjects)]


def _varying(definition: Definition) -> list[Name]:
    """The names through which chance reaches the head. It does not pass through a total mean."""
    if definition.body.op == "list":
        return [x for each in definition.body.args for y in each.args for x in y.names()]
    own = {name for each in definition.head.arguments for name in each.names()}
    return [name for name in _values(_without_totals(definition.body)) if name not in own]


def _without_totals(tree: Tree) -> Tree:
    if tree.op == "mean" and not tree.text:
        return Tree("number", text="1")
    return tree.with_args(*map(_without_totals, tree.args)) if tree.args else tree


def _at_its_step(tree: Tree) -> Tree:
    """Without its means: one at a step is known there, whatever is averaged."""
    if tree.op == "mean" and tree.text in ("", "step"):
        return Tree("number", text="1")
    return tree.with_args(*map(_at_its_step, tree.args)) if tree.args else tree


def _numbered(tree: Tree) -> Iterator[tuple[Tree, bool]]:
    """The members such as x_0, each with whether it stands outside all means."""
    outside = {*tree.free("mean")}
    for each in tree.free():
        if len(each.args) == len(each.name.scripts) == 1 and each.args[0].text.isdecimal():
            yield each, each in outside
