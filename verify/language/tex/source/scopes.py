"""What each name means: within groups, and after branches of which any one may have run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from certiform.verify.errors import InputError
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.source.standard import STANDARD

DEFAULTS = "% default"
"""The defaults in force are the body of a macro of this name, so they end as macros do."""
MAX_GROUPS = 1_000
"""Open at once. TeX allows 255."""
_UNFOLLOWED = "depends on a condition or a command that is not followed"
Meanings = dict[str, Macro | None]


@dataclass
class Group:
    opener: str
    is_argument: bool = False
    """Whether it follows an unknown command, which may run it as a group, as no group, or not."""
    shadowed: Meanings = field(default_factory=dict)


class Scopes:
    def __init__(self, macros: Mapping[str, Macro]) -> None:
        self.macros = dict(macros)
        self.groups: list[Group] = []
        self._branches: list[tuple[Meanings, int]] = []
        """For each that is running, the meanings before it and how many groups were open."""
        self._snapshot: dict[str, Macro] | None = None

    def snapshot(self) -> Mapping[str, Macro]:
        if self._snapshot is None:
            self._snapshot = dict(self.macros)
        return self._snapshot

    def define(self, name: str, macro: Macro | None, is_global: bool = False) -> None:
        outer = self.macros.get(name)
        if is_global:
            is_doubtful = False
            for depth, group in reversed([*enumerate(self.groups)]):
                outer = group.shadowed.pop(name, outer)
                is_doubtful |= group.is_argument or any(depth < x for _, x in self._branches[-1:])
                if is_doubtful:
                    group.shadowed[name] = either(name, [outer, macro])
        elif self.groups:
            self.groups[-1].shadowed.setdefault(name, outer)
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        for before, _ in self._branches[-1:]:
            before.setdefault(name, self.macros.get(name))
        self._snapshot = None
        if macro:
            self.macros[name] = macro
        else:
            self.macros.pop(name, None)

    def open(self, opener: str, is_argument: bool = False) -> None:
        if len(self.groups) >= MAX_GROUPS:
            raise InputError(f"groups are nested at most {MAX_GROUPS:,} deep.")
        self.groups.append(Group(opener, is_argument))

    def close(self, opener: str) -> Group | None:
        """The latest such group, with any that was left open in it."""
        while any(each.opener == opener for each in reversed(self.groups)):
            group = self.groups.pop()
            for name, before in group.shadowed.items():
                after = self.macros.get(name)
                self._set(name, before)
                if group.is_argument and name != DEFAULTS:
                    self.define(name, either(name, [before, after]))
            if group.opener == opener:
                return group
        return None

    def dissolve(self, opener: str) -> None:
        """The latest such group turned out to be none."""
        for depth in reversed(range(len(self.groups))):
            if self.groups[depth].opener == opener:
                shadowed = self.groups.pop(depth).shadowed
                for outer in self.groups[:depth][-1:]:
                    outer.shadowed = shadowed | outer.shadowed
                return

    @contextmanager
    def branch(self, outcomes: list[tuple[Meanings, list[Group]]]) -> Iterator[None]:
        """Undoes what happens within, and adds it to the outcomes."""
        groups, before = list(self.groups), Meanings()
        self._branches.append((before, len(groups)))
        try:
            yield
        finally:
            outcomes.append(({name: self.macros.get(name) for name in before}, self.groups))
            for name, macro in before.items():
                self._set(name, macro)
            self._branches.pop()
            self.groups = groups

    def merge(self, outcomes: Sequence[tuple[Meanings, list[Group]]]) -> None:
        self.groups = outcomes[0][1]
        for name in dict.fromkeys(name for changes, _ in outcomes for name in changes):
            unchanged = self.macros.get(name)
            self._set(name, either(name, [changes.get(name, unchanged) for changes, _ in outcomes]))


def either(name: str, meanings: Sequence[Macro | None], why: str = _UNFOLLOWED) -> Macro | None:
    """A macro that has one of these meanings. None is what LaTeX means by the name, if anything."""
    known = [each for each in meanings if each]
    if not known:
        return None
    first, may_be_undefined = known[0], len(known) < len(meanings)
    had_meaning = name in STANDARD or name == DEFAULTS or "renew" in first.definer.text.lower()
    if all(x.meaning == first.meaning for x in known) and not (may_be_undefined and had_meaning):
        is_tentative = may_be_undefined or any(each.is_tentative for each in known)
        return replace(first, is_tentative=True) if is_tentative and not first.problem else first
    alternatives = (x for each in known for x in (each.alternatives if each.problem else [each]))
    distinct = {each.meaning: each for each in alternatives}
    definer = known[-1].definer
    place = f" ({definer.place})" if definer.source.name else ""
    problem = f"which definition of {name} holds {why}{place}. Keep one of them."
    return Macro(definer, problem=problem, alternatives=tuple(distinct.values()))
