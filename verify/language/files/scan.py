r"""Lists a .tex file's displays with their readings, and suggests comments. It proves nothing.

A function is guessed `differentiable` if the paper takes its gradient, and an f or ℓ of a vector
otherwise `any_function`. No stronger class is guessed. A letter that one display numbers above, as
in `x^{t+1} \le 2x^t`, is guessed a sequence wherever it is raised to a counter.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from certiform.verify.language.elaborate.advice import SOME_FAMILY, SOME_FUNCTION, SOME_MATRIX
from certiform.verify.language.elaborate.ambiguity.scripts import counter_in
from certiform.verify.language.files.marks import added, keyed_displays
from certiform.verify.language.files.paper import Read, links_of, read_display
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.syntax import Assertion, Node, NotationError, nodes_in
from certiform.verify.language.tex.clauses import has_relation
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.formulas import assertions, assumed
from certiform.verify.language.tex.source.document import Display, document
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.tokens import flattened, spelt

MAX_ROUNDS = 8
MAX_CONDITIONS = 12
_NEVER_GUESSED = (SOME_FUNCTION, SOME_FAMILY, "convex_set")
"""Each class of functions or sets is a hypothesis, which only the author can grant."""
_WITH_A_GRADIENT = {
    **dict.fromkeys((SOME_FUNCTION, "any_function"), "differentiable"),
    SOME_FAMILY: "differentiable family",
}
"""The weakest kind of a function whose gradient the paper takes."""


@dataclass(frozen=True)
class Scanned:
    file: str
    line: int
    label: str | None
    read_as: str
    links: Sequence[Origin]
    comment: Sequence[str]
    """The lines to put above it. There are none if it is marked, or if no link has a reading."""
    guessed: Mapping[str, str]
    """The kinds in the comment that are one of several that the notation allows."""

    @property
    def reason(self) -> str | None:
        return next((each.problem for each in self.links if each.problem), None)

    @property
    def warnings(self) -> list[str]:
        guess = f"the source does not settle the kind of {', '.join(self.guessed)}: check it."
        return [guess] if self.guessed and self.comment else []

    def to_json(self) -> dict[str, Any]:
        parts = [
            {"line": x.line, "read_as": x.read_as or None, "reason": x.problem or None}
            for x in self.links
        ]
        return {
            "file": self.file,
            "line": self.line,
            "label": self.label,
            "read": bool(self.read_as),
            "read_as": self.read_as or None,
            "reason": self.reason,
            "comment": "\n".join(self.comment) or None,
            "warnings": self.warnings,
            "links": parts,
        }

    def lines(self) -> Iterator[str]:
        state = "read" if self.read_as else "unread"
        yield one_line(f"{self.file}:{self.line}: {state} {self.label or ''}")
        notes = [
            f"cannot read: {x.problem.splitlines()[0]}" if x.problem else f"read as: {x.read_as}"
            for x in self.links
        ]
        notes += [*(f"warning: {each}" for each in self.warnings), *self.comment]
        yield from (f"    {one_line(note)}" for note in dict.fromkeys(notes))


def summary(displays: Sequence[Scanned]) -> str:
    parts = [link for each in displays for link in each.links]
    return (
        f"Read {sum(1 for each in displays if each.read_as)} of {len(displays)} displays in full, "
        f"and {sum(1 for each in parts if each.read_as)} of {len(parts)} links. Nothing was proved."
    )


def scan(path: Path) -> list[Scanned]:
    """Each display that has a relation."""
    displays = [*keyed_displays(document(path))]
    sloped = {name for display, _ in displays for name in _with_gradients(display)}
    displays = [each for each in displays if each[0].marks or _has_relation(each[0])]
    found = [_scanned(display, keys, sloped) for display, keys in displays]
    # If x^t is an iterate in one display, it is no power in the next.
    raised = [{*_raised_to_a_counter(display)} for display, _ in displays]
    iterates = {
        name
        for names, each in zip(raised, found, strict=True)
        for name in names
        if each.guessed.get(name) == "sequence"
    }
    for at, (display, keys) in enumerate(displays):
        if missed := (raised[at] & iterates) - {*found[at].guessed, *keys["variables"]}:
            found[at] = _scanned(display, keys, sloped, sorted(missed))
    return found


def _has_relation(display: Display) -> bool:
    try:
        return has_relation(cleaned(display.tokens))
    except NotationError:
        return True


def _nodes_of(display: Display) -> Iterator[Node]:
    links = assertions(links_of(display))
    yield from nodes_in(each.formula for each in links if isinstance(each, Assertion))


def _with_gradients(display: Display) -> Iterator[str]:
    """The functions whose gradient it takes. For f_i that is f_ too, which stands for a family."""
    with suppress(NotationError):
        has_one = any(each.text == r"\nabla" for each in flattened(display.tokens))
        for node in _nodes_of(display) if has_one else ():
            if (node.op, node.text) == ("call", "grad"):
                function = node.args[0]
                yield from (function.label, *(f"{x.label}_" for x in function.args[:1]))


def _raised_to_a_counter(display: Display) -> Iterator[str]:
    with suppress(NotationError):
        for node in _nodes_of(display):
            if node.op == "pow" and counter_in(node.args[1]):
                yield node.args[0].label


def _scanned(
    display: Display, keys: Mapping[str, Any], sloped: Collection[str], iterates: Sequence[str] = ()
) -> Scanned:
    keys = {x: keys[x] for x in keys if x not in ("uses", "repair")} | {"id": "display"}
    with located(display.opener.place):
        tried = _Trial(read_display(display, keys, {}), [], {}, sloped)
        if not display.marks:
            if iterates:
                guessed = dict.fromkeys(iterates, "sequence")
                tried = _trial(display, keys, tried._replace(guessed=guessed))
            tried = _with_guesses(display, keys, tried)
            tried = _with_conditions(display, keys, tried, _conditions(display))
    comment = _comment(tried.guessed, tried.given) if tried.links_read and not display.marks else []
    opener, origins = display.opener, [x.origin for x in tried.read.claims if x.origin]
    label = next(iter(display.labels), None)
    unsure = {name: kind for name, kind in tried.guessed.items() if kind != "integer"}
    read_as = tried.read.read_as
    return Scanned(opener.source.name, opener.line, label, read_as, origins, comment, unsure)


class _Trial(NamedTuple):
    """A display, as it is read with these hypotheses and kinds in its comment."""

    read: Read
    given: list[str]
    guessed: dict[str, str]
    sloped: Collection[str]
    """The functions whose gradient the paper takes."""

    @property
    def wanted(self) -> Iterator[tuple[str, str]]:
        for name, kind in (each for each in self.read.wanted if each[0] not in self.guessed):
            shown = f"{name.partition('_')[0]}_" if kind == SOME_FAMILY else name
            yield name, _WITH_A_GRADIENT.get(kind, kind) if shown in self.sloped else kind

    @property
    def links_read(self) -> int:
        return sum(1 for claim in self.read.claims if claim.origin and claim.origin.read_as)


def _trial(display: Display, keys: Mapping[str, Any], changed: _Trial) -> _Trial:
    """Read anew."""
    keys = {**keys, "variables": changed.guessed | keys["variables"]}
    keys = added(keys, {"given": changed.given}, ["given"])
    return changed._replace(read=read_display(display, keys, {}))


def _with_guesses(display: Display, keys: Mapping[str, Any], tried: _Trial) -> _Trial:
    """Adds kinds until no link asks for one."""
    for _ in range(MAX_ROUNDS):
        wanted = [*tried.wanted]
        if not wanted or wanted[0][1] in _NEVER_GUESSED:
            break
        size = {"d": "integer"} if wanted[0][1].startswith(SOME_MATRIX) else {}
        guessed = size | tried.guessed | dict(wanted[:1])
        tried = _trial(display, keys, tried._replace(guessed=guessed))
    return tried


def _with_conditions(
    display: Display, keys: Mapping[str, Any], tried: _Trial, conditions: Sequence[str]
) -> _Trial:
    """With those that cost no link its reading. Mostly that is all of them."""
    if not conditions:
        return tried
    more = _trial(display, keys, tried._replace(given=[*tried.given, *conditions]))
    more = _with_guesses(display, keys, more)
    if more.links_read >= max(tried.links_read, 1):
        return more
    half = len(conditions) // 2
    for part in (conditions[:half], conditions[half:]) if half else ():
        tried = _with_conditions(display, keys, tried, part)
    return tried


def _conditions(display: Display) -> list[str]:
    """The statement's assumptions that share a name with the display."""
    names = {each.label for each in _nodes_of(display)} - {""}
    found = (typed for typed, own in map(_condition, display.assumed) if not names.isdisjoint(own))
    return list(dict.fromkeys(found))[:MAX_CONDITIONS]


@lru_cache(maxsize=1 << 14)
def _condition(inline: Inline) -> tuple[str, set[str]]:
    """As it goes in a comment, and its names. It has none if it cannot be read."""
    typed = spelt(inline.tokens).rstrip(",. ")
    try:
        names = {each.label for each in nodes_in(assumed(typed, {}))}
    except NotationError:
        names = set()
    return typed if "\\" in typed or _is_plain(typed) else f"${typed}$", names


def _is_plain(formula: str) -> bool:
    """Whether it says the same as text and as LaTeX."""
    return bool(re.fullmatch(r"(?:[0-9]+|[a-zA-Z])(?: ?[-+<>=] ?(?:[0-9]+|[a-zA-Z]))+", formula))


def _comment(variables: Mapping[str, str], given: Sequence[str]) -> list[str]:
    def key(name: str) -> str:
        return name if re.fullmatch(r"\w+", name, re.ASCII) else f'"{name}"'

    def quoted(formula: str) -> str:
        return json.dumps(formula, ensure_ascii=False) if "'" in formula else f"'{formula}'"

    kinds = ", ".join(f'{key(name)} = "{variables[name]}"' for name in sorted(variables))
    entries = [f"variables = {{ {kinds} }}"] if kinds else []
    entries += [f"given = [{', '.join(map(quoted, given))}]"] if given else []
    return [f"% certiform: {each}" for each in entries or ["check"]]
