"""Lists a .tex file's displays with their readings, and suggests comments. It proves nothing."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certiform.verify.language.files.marks import added, keyed_displays
from certiform.verify.language.files.paper import Read, links_of, read_display
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.doubts import SOME_MATRIX, iterated
from certiform.verify.language.tex.kinds import Kinds
from certiform.verify.language.tex.nodes import Node
from certiform.verify.language.tex.rows import Link, has_relation, links
from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.tokens import TexError, spelt
from certiform.verify.language.tex.translation import parse

MAX_ROUNDS = 8
MAX_CONDITIONS = 12


@dataclass(frozen=True)
class Scanned:
    file: str
    line: int
    label: str | None
    read_as: str
    links: Sequence[Origin]
    comment: Sequence[str]
    """The lines to put above it. There are none if it is marked, or if no link has a reading."""
    guessed: Sequence[str]
    """The names whose kind in the comment is one of several that the notation allows."""

    @property
    def reason(self) -> str | None:
        return next((each.problem for each in self.links if each.problem), None)

    @property
    def warnings(self) -> list[str]:
        found = list(dict.fromkeys(x for each in self.links for x in each.warnings))
        guess = f"the source does not settle the kind of {', '.join(self.guessed)}: check it."
        return [guess, *found] if self.guessed and self.comment else found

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
    found: list[Scanned] = []
    iterates: dict[str, set[str]] = {}
    for display, keys in keyed_displays(path):
        if display.marks or _has_relation(display):
            with located(display.opener.place):
                known = iterates.setdefault(display.opener.source.name, set())
                found.append(_scanned(display, keys, known))
    return found


def _has_relation(display: Display) -> bool:
    try:
        return has_relation(cleaned(display.tokens))
    except TexError:
        return True


def _scanned(display: Display, keys: Mapping[str, Any], iterates: set[str]) -> Scanned:
    keys = {x: keys[x] for x in keys if x not in ("uses", "repair")} | {"id": "display"}
    comment: list[str] = []
    guessed: dict[str, str] = {}
    if display.marks:
        read = read_display(display, keys, {})
    else:
        nodes = _nodes(links_of(display))
        guessed = _iterates(nodes, iterates, keys["variables"])
        read = _with_guesses(display, keys, guessed)
        given: list[str] = []
        names = {each.label for each in nodes} - {None}
        for condition in _conditions(display.assumed, names) if _count(read) else ():
            more = dict(guessed)
            tried = _with_guesses(
                display, added(keys, {"given": [*given, condition]}, ["given"]), more
            )
            if _count(tried) >= _count(read):
                read, given, guessed = tried, [*given, condition], more
        if _count(read):
            comment = _comment(_variables(read, keys["variables"]), given)
    opener, origins = display.opener, [x.origin for x in read.claims if x.origin]
    label = next(iter(display.labels), None)
    unsure = [name for name, kind in guessed.items() if kind != "integer"]
    return Scanned(opener.source.name, opener.line, label, read.read_as, origins, comment, unsure)


def _count(read: Read) -> int:
    return sum(1 for claim in read.claims if claim.origin and claim.origin.read_as)


def _variables(read: Read, declared: Mapping[str, str]) -> dict[str, str]:
    """Those of the links that have a reading, beyond what a default declares."""
    kinds = (each for claim in read.claims for each in (claim.variables or {}).items())
    return {name: kind for name, kind in kinds if name not in declared}


def _nodes(found: Sequence[Link], assumed: bool = False) -> list[Node]:
    nodes: list[Node] = []
    for link in found:
        with suppress(TexError):
            nodes += parse(link, (), assumed).formula.walk()
    return nodes


def _iterates(
    nodes: Sequence[Node], known: set[str], declared: Mapping[str, str]
) -> dict[str, str]:
    """Once a file has had x^{t+1} = x^t - ..., its x^t is taken for an iterate."""
    kinds = Kinds(declared, ())
    known.update(filter(None, (iterated(x, kinds) for x in nodes if x.op == "relation")))
    raised = (x.args[0].label for x in nodes if x.op == "pow" and x.args[1].op != "number")
    return {name: "sequence" for name in raised if name in known and name not in declared}


def _with_guesses(display: Display, keys: Mapping[str, Any], guessed: dict[str, str]) -> Read:
    """Adds to `guessed` until no link asks for a declaration."""
    for _ in range(MAX_ROUNDS):
        read = read_display(display, {**keys, "variables": guessed | keys["variables"]}, {})
        wanted = [(name, kind) for name, kind in read.wanted if name not in guessed]
        if not wanted:
            break
        guessed |= wanted[:1]
        if any(kind.startswith(SOME_MATRIX) for kind in guessed.values()):
            guessed.setdefault("d", "integer")
    return read


def _conditions(assumed: Sequence[Inline], names: set[str | None]) -> list[str]:
    """The statement's assumptions that share a name with the display."""
    found: list[str] = []
    for inline in assumed:
        with suppress(TexError):
            nodes = _nodes(links(cleaned(inline.tokens), assumed=True), assumed=True)
            if names & {each.label for each in nodes}:
                typed = spelt(inline.tokens).rstrip(",. ")
                found.append(typed if "\\" in typed or _is_plain(typed) else f"${typed}$")
    return list(dict.fromkeys(found))[:MAX_CONDITIONS]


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
