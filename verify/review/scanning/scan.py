"""Lists a .tex file's displays with their readings, and suggests comments. It proves nothing.

The hypotheses, classes and kinds are those that `review` finds in force. No class is guessed: a
function of which nothing is said is `differentiable` if the paper takes its gradient, and an f or ℓ
of a vector otherwise `any_function`.
"""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from certiform.verify.language.elaborate.advice import SOME_FAMILY, SOME_FUNCTION, SOME_MATRIX
from certiform.verify.language.files.export import declarations_of
from certiform.verify.language.files.marks import added, keyed_displays
from certiform.verify.language.files.paper import Read, read_display
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex.clauses import has_relation
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.source.document import Display, document
from certiform.verify.review.scanning.context import Context, Told

MAX_ROUNDS = 8
_SIZES, _NAME = re.compile(r"\(.*\)"), re.compile(r"[^\W\d]\w*")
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
    source = document(path)
    context = Context(source)
    displays = (x for x in keyed_displays(source) if x[0].marks or _has_relation(x[0]))
    plain = [(display, *_plainly_read(display, keys)) for display, keys in displays]
    # If x^t is an iterate in one display, it is no power in the next.
    iterates = {name for *_, read in plain for name, kind in read.wanted if kind == "sequence"}
    return [_scanned(*each, context.at(each[0]), iterates) for each in plain]


def _plainly_read(display: Display, keys: Mapping[str, Any]) -> tuple[dict[str, Any], Read]:
    own = {x: keys[x] for x in keys if x not in ("uses", "repair")} | {"id": "display"}
    with located(display.opener.place):
        return own, read_display(display, own, {})


def _has_relation(display: Display) -> bool:
    try:
        return has_relation(cleaned(display.tokens))
    except NotationError:
        return True


def _scanned(
    display: Display, keys: Mapping[str, Any], read: Read, told: Told, iterates: Collection[str]
) -> Scanned:
    tried = _Trial(read, [], {}, told)
    with located(display.opener.place):
        if not display.marks:
            tried = _with_kinds(display, keys, tried, told, iterates)
            tried = _with_conditions(display, keys, tried, told.given)
    is_wanted = tried.links_read and not (display.marks or told.is_given)
    comment = _comment(tried.guessed, tried.given) if is_wanted else []
    opener, origins = display.opener, [x.origin for x in tried.read.claims if x.origin]
    label = next(iter(display.labels), None)
    unsure = {x: y for x, y in tried.guessed.items() if y != "integer" and x not in told.settled}
    read_as = tried.read.read_as
    return Scanned(opener.source.name, opener.line, label, read_as, origins, comment, unsure)


class _Trial(NamedTuple):
    """A display, as it is read with these hypotheses and kinds in its comment."""

    read: Read
    given: list[str]
    guessed: dict[str, str]
    told: Told

    @property
    def wanted(self) -> Iterator[tuple[str, str]]:
        for name, kind in (each for each in self.read.wanted if each[0] not in self.guessed):
            is_family = kind == SOME_FAMILY
            known = self.told.classes.get(name, "")
            shown = f"{name.partition('_')[0]}_" if is_family else name
            if kind in _WITH_A_GRADIENT and known and known.endswith("family") == is_family:
                yield name, known
            else:
                yield name, _WITH_A_GRADIENT.get(kind, kind) if shown in self.told.sloped else kind

    @property
    def kinds(self) -> dict[str, str]:
        read = (each for each in self.read.claims if each.origin and each.origin.read_as)
        return dict(x for each in read for x in declarations_of(each.statement))

    @property
    def links_read(self) -> int:
        return sum(1 for claim in self.read.claims if claim.origin and claim.origin.read_as)


def _trial(display: Display, keys: Mapping[str, Any], changed: _Trial) -> _Trial:
    """Read anew."""
    keys = {**keys, "variables": changed.guessed | keys["variables"]}
    keys = added(keys, {"given": changed.given}, ["given"])
    return changed._replace(read=read_display(display, keys, {}))


def _with_kinds(
    display: Display, keys: Mapping[str, Any], plain: _Trial, told: Told, iterates: Collection[str]
) -> _Trial:
    """The paper's classes, and its kinds where the display alone is read otherwise, or is not."""

    def trial(kinds: Mapping[str, str]) -> _Trial:
        sizes = (x for each in kinds.values() for x in _NAME.findall("".join(_SIZES.findall(each))))
        guessed = {**dict.fromkeys(sizes, "integer"), **kinds, **classes}
        return _with_guesses(display, keys, _trial(display, keys, plain._replace(guessed=guessed)))

    classes = {x: y for x, y in told.classes.items() if x in told.kinds}
    tried = trial({}) if classes else _with_guesses(display, keys, plain)
    if classes and not tried.links_read:
        tried = max(tried, _with_guesses(display, keys, plain), key=lambda each: each.links_read)
    read = tried.kinds
    other = {
        name: kind
        for name, kind in told.kinds.items()
        if not (name.endswith("_") or name in keys["variables"] or "function" in kind)
        if _unsized(read.get(name, "real")) != _unsized(kind)
        if kind != "sequence" or name in iterates or name not in read
    }
    more = trial(other) if other else tried
    return more if more.links_read >= tried.links_read else tried


def _unsized(kind: str) -> str:
    return _SIZES.sub("", kind)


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
    half = len(conditions) // 2 if tried.links_read else 0
    for part in (conditions[:half], conditions[half:]) if half else ():
        tried = _with_conditions(display, keys, tried, part)
    return tried


def _comment(variables: Mapping[str, str], given: Sequence[str]) -> list[str]:
    def key(name: str) -> str:
        return name if re.fullmatch(r"\w+", name, re.ASCII) else f'"{name}"'

    def quoted(formula: str) -> str:
        return json.dumps(formula, ensure_ascii=False) if "'" in formula else f"'{formula}'"

    kinds = ", ".join(f'{key(name)} = "{variables[name]}"' for name in sorted(variables))
    entries = [f"variables = {{ {kinds} }}"] if kinds else []
    entries += [f"given = [{', '.join(map(quoted, given))}]"] if given else []
    return [f"% certiform: {each}" for each in entries or ["check"]]
