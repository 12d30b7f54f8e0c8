"""At which step each random sequence becomes known, whichever way the paper numbers the past."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning.chance import (
    Chance,
    drawn,
    means,
    scope,
    varying,
    without_means,
)
from certiform.verify.review.meaning.dependence import Definition
from certiform.verify.review.meaning.trees import OF_A_FUNCTION, Name, Stated, Tree, shifted

_MAX_ROUNDS = 8
"""Of passing the steps on through the definitions. A name that has not settled gets none."""
_AT = ("step", "history")
"""The means whose script is a step."""
_RANDOM_START = re.compile(r"(?i)(random|gaussian)(ly)?\s+initiali|initiali\w+\s+(at\s+)?random")
_NEVER = 10**6
Step = tuple[str, int]
"""A counter, and what is added to it."""


class Steps:
    def __init__(
        self, chance: Chance, stated: Mapping[Entry, Stated], definitions: Sequence[Definition]
    ) -> None:
        self._chance, self._stated = chance, stated
        self.fresh = {x.args[1].name: entry for x, entry in chance.means if x.text == "draw"}
        """The draws over which alone a mean is taken, so that they are independent of the past."""
        self._leads = defaultdict[tuple[Name, str], set[int]](set)
        """By how much a name's index exceeds the step of a mean in which nothing is newer."""
        for mean, _ in chance.means:
            if mean.text in _AT and (step := shifted(mean.args[1])):
                inside = self._members(mean.args[0], step[0])
                for name, shift in inside:
                    if all(shift >= other for _, other in inside):
                        self._leads[name, mean.text].add(shift - step[1])
        rules = self._rules(definitions)
        ruled = {each.head.name for each in rules}
        self._iterates = _recurrent(rules)
        draws = {name for name in chance.random if name.scripts and name not in ruled}
        self.history = int(
            any(0 in self._leads[x, "step"] and self._leads[x, "history"] == {1} for x in draws)
        )
        """The filtration's k-th member is the past before step k + history."""
        self.lags = self._of_draws(draws)
        """x(k) is known before step k + lag: an iterate has 0, and the draw of step k has 1."""
        self._pass_on(rules)
        self._drop_samples()
        self.known = (draws | self._iterates) & self.lags.keys()
        """Of any other sequence, its definition shows when it is known."""
        self.starts = self._starts(definitions)
        """The index of each recurrence's first member, if the paper treats that as a constant."""

    def _members(self, body: Tree, counter: str) -> list[tuple[Name, int]]:
        """The random sequences in it with this counter, each with the shift of its index."""
        found = ((x.name, shifted(x.indices[0])) for x in body.free() if x.indices)
        return [
            (x, at[1]) for x, at in found if x in self._chance.random and at and at[0] == counter
        ]

    def _rules(self, definitions: Sequence[Definition]) -> list[Definition]:
        """A lemma may say what a draw is in its own case. That does not make it known earlier."""
        chance = self._chance
        rules = [x for x in definitions if x.is_given and x.head.name in chance.random]
        rules = [x for x in rules if x.head.indices and (shifted(x.head.indices[0]) or ("",))[0]]
        assumed = {x for mean, at in chance.means if at.role == "assumption" for x in mean.names()}
        ruled = {x.head.name for x in rules} - chance.drawn - assumed
        ruled |= {x.head.name for x in rules if not scope(x.entry) or x.head.name in x.body.names()}
        return [each for each in rules if each.head.name in ruled]

    def _of_draws(self, draws: set[Name]) -> dict[Name, int]:
        known = {
            x
            for at, own in self._stated.items()
            if at.role == "assumption"
            for x in _held(own.formula)
        }
        lags = {}
        for name in draws:
            seen = self._leads[name, "step"] | {
                x - self.history for x in self._leads[name, "history"]
            }
            is_held = name in known and name not in self._chance.drawn
            lags[name] = 0 if is_held or (1 in seen and 0 not in seen) else 1
        return lags

    def _pass_on(self, rules: Sequence[Definition]) -> None:
        """A defined sequence is known as soon as all that it is defined from is."""
        lags, changed = self.lags, set[Name]()
        averaged = {x.args[0].name for x, at in self._chance.means if at.role == "assumption"}
        first = -1 if any(1 in self._leads[x, y] and not lags[x] for x in lags for y in _AT) else 0
        for name in (each.head.name for each in rules):
            lags[name] = 1 if name in averaged and 0 in self._leads[name, "step"] else first
        for _ in range(_MAX_ROUNDS):
            changed = {x.head.name for x in rules if self._raise(x)}
            if not changed:
                break
        self.lags = {x: lag for x, lag in lags.items() if x not in changed and lag < _NEVER // 2}

    def _raise(self, rule: Definition) -> bool:
        """Whether the rule shows its head to be known later than was thought."""
        chance, body = self._chance, without_means(rule.body, "", "step")
        counter, shift = shifted(rule.head.indices[0]) or ("", 0)
        inside = self._members(body, counter)
        steps = [at + self.lags.get(name, _NEVER) for name, at in inside]
        steps += [y[1] for x in means(rule.body) if x.text == "step" and (y := shifted(x.args[1]))]
        plain = (x for x in varying(rule._replace(body=body)) if not x.scripts)
        if chance.has_drawn_member(body) or any(
            chance.is_random(x, rule.entry.passage) for x in plain
        ):
            steps.append(max((at for _, at in inside), default=shift) + 1)
        for each in (x for x in body.walk() if x.op == "ranged"):
            end, last = shifted(each.args[2]) or ("", 0)
            for name, at in self._members(each.args[3], each.args[0].name.text):
                steps.append(last + at + self.lags.get(name, _NEVER) if end == counter else _NEVER)
        indices = (x.indices[0] for x in body.free() if x.name in chance.random and x.indices)
        steps += [_NEVER for each in indices if shifted(each) is None]
        lag = min(max(steps, default=shift) - shift, _NEVER)
        is_later = lag > self.lags[rule.head.name]
        self.lags[rule.head.name] = max(lag, self.lags[rule.head.name])
        return is_later

    def _drop_samples(self) -> None:
        """An index that is only ever i or j numbers samples or workers, and no steps."""
        conditioned = [mean.args[1] for mean, _ in self._chance.means if mean.text]
        if conditioned and all(
            x.text not in "ij" for each in conditioned for x in each.names() if x.is_bare
        ):
            trees = (x for own in self._stated.values() for tree in own.trees for x in tree.walk())
            indices = ((x.name, shifted(x.indices[0])) for x in trees if x.name in self.lags)
            stepped = {name for name, at in indices if at and at[0] not in "ij"}
            self.lags = {name: lag for name, lag in self.lags.items() if name in stepped}

    def _starts(self, definitions: Sequence[Definition]) -> dict[Name, int]:
        firsts, outside = dict[Name, int](), set[tuple[Name, int]]()
        random = set()
        for head, body, entry, _ in (x for x in definitions if _number(x.head) is not None):
            others = (x.name for x in body.free("mean") if _number(x) is None)
            if any(self._chance.is_random(name, entry.passage) for name in others):
                random.add(head.name)
        for tree in (x for own in self._stated.values() for x in own.trees):
            for each in tree.free():
                if (at := _number(each)) is not None:
                    firsts[each.name] = min(at, firsts.get(each.name, at))
            outside |= {(x.name, at) for x in tree.free("mean") if (at := _number(x)) is not None}
            random |= {
                x.name for each in tree.walk() for x in drawn(each) if _number(x) is not None
            }
        if any(_RANDOM_START.search(x) for x in {each.at.source.text for each in self._stated}):
            return {}
        iterates = (
            x for x in self._iterates - random if self.lags.get(x) == 0 and firsts.get(x, 2) <= 1
        )
        return {name: firsts[name] for name in iterates if (name, firsts[name]) in outside}

    def of_plain_means(self) -> dict[Entry, Step]:
        """Where a paper has no conditional mean, E beside a bare iterate is given that iterate.

        So it is in any paper that assumes a mean to equal something random.
        """
        chains: list[list[Entry]] = []
        is_conditioned = any(mean.text for mean, _ in self._chance.means)
        for entry, stated in self._stated.items():
            if is_conditioned and (entry.role, stated.formula.text) != ("assumption", "="):
                continue
            chains += (
                []
                if chains and entry.link and entry.link.continues and not is_conditioned
                else [[]]
            )
            chains[-1].append(entry)
        found: dict[Entry, Step] = {}
        for chain in chains:
            whole = Tree("and", tuple(self._stated[each].formula for each in chain))
            if any(each.op != "relation" for each in whole.args):
                continue
            bare = [
                x for x in whole.free("mean") if self._chance.is_random(x.name, chain[0].passage)
            ]
            steps = {x for x in map(self._known_at, bare) if x is None or x[0]}
            step = steps.pop() if len(steps) == 1 else None
            if step and any(x.name in self._iterates for x in bare):
                newest = max(filter(None, map(self._known_at, whole.free())), key=lambda x: x[1])
                if newest > step and Name(step[0], is_whole=True) in whole.names():
                    found |= dict.fromkeys(chain, step)
        return found

    def _known_at(self, tree: Tree) -> Step | None:
        index = shifted(tree.indices[0]) if tree.name in self.lags else None
        return index and (index[0], index[1] + self.lags[tree.name])


def _recurrent(rules: Sequence[Definition]) -> set[Name]:
    """The sequences that are defined from themselves, perhaps through others."""
    uses = defaultdict[Name, set[Name]](set)
    for rule in rules:
        uses[rule.head.name].update(rule.body.names())
    found = set()
    for name in uses:
        reached = [*uses[name]]
        for each in reached:
            reached += uses.get(each, set()) - {*reached}
        found |= {name} & {*reached}
    return found


def _number(tree: Tree) -> int | None:
    """The 0 of x_0."""
    is_numbered = len(tree.args) == len(tree.name.scripts) == 1 and tree.args[0].op == "number"
    return int(tree.args[0].text) if is_numbered and tree.args[0].text.isdecimal() else None


def _held(formula: Tree) -> Iterator[Name]:
    """The points at which a hypothesis takes a function, beside a mean at their own step."""
    steps = {shifted(x.args[1]) for x in means(formula) if x.text == "step"}
    for call in without_means(formula, "step").walk() if steps else ():
        points = (
            call.args[1:2] if call.op in OF_A_FUNCTION else call.arguments[:1] * (call.op == "name")
        )
        yield from (x.name for x in points if x.indices and shifted(x.indices[0]) in steps)
