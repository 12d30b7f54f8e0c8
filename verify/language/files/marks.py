r"""The comments of a .tex file, as the keys of a claims file.

Spacing, sizes, colours, labels and other comments may stand between a mark and its display. A
`default` in a branch that TeX skips has no effect, and `verbatim` holds no marks. Each of these
stops the check, with its line:

- A comment that looks like a mark: `% certifrom: check`, `% certiform`, `% given = ['x > 0']`.
- A mark that reaches no display: in `\iffalse`, a `comment` environment or an unused macro; after
  `\end{document}`; a `default` with no display in its group.
- A mark that could land on another display: above prose or a display that is commented out; inside
  a display, or clinging to its end.
- A mark that is commented out while its display is not: `% % certiform: check`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.language.files.claims_file import toml_table
from certiform.verify.language.places import located
from certiform.verify.language.tex.formulas import name_of
from certiform.verify.language.tex.source.comments import MAX_LINES, unaddressed
from certiform.verify.language.tex.source.document import Display, Document
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.tokens import Token

_LISTS = ("given", "steps", "uses", "recurrence", "closed_form")
_CHECK = re.compile(r"\s*check\s*(?:[%#].*)?", re.IGNORECASE)
_REMARK = re.compile(r"""((?:[^'"%]|'[^']*'|"(?:[^"\\]|\\.)*")*+)%.*""")
"""A line with a TeX comment after its TOML."""
_CONTROL = re.compile(r"[\0-\x07\x0e-\x1f\x7f-\x9f]")
"""TOML's escapes can spell these. The others come from a lost backslash, as in "\\beta"."""
_SYMBOL = re.compile(r"\\[a-zA-Z]+")


def keyed_displays(source: Document) -> Iterator[tuple[Display, dict[str, Any]]]:
    """Each display, with the keys that its own comments and the defaults give it."""
    known: dict[int, dict[str, Any]] = {}
    for display in source.displays:
        yield display, keys_at(display, known)


def keys_at(display: Display, known: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """The displays of one document share `known`, which remembers the defaults."""
    keys = added(_defaults(display.defaults, known), keys_of(display.marks), ["given"])
    return keys | {"variables": declared(keys["variables"], display.macros)}


def _defaults(marks: Sequence[Token], known: dict[int, dict[str, Any]]) -> dict[str, Any]:
    """Defaults end in the reverse order of their start, so the last one tells all the others."""
    count = len(marks)
    while count and id(marks[count - 1]) not in known:
        count -= 1
    keys = known[id(marks[count - 1])] if count else {}
    if marks[count:]:
        more = keys_of([unaddressed(each) for each in marks[count:]], replacing=True)
        keys = known[id(marks[-1])] = added(keys, more, ())
    return keys


def keys_of(marks: Sequence[Token], replacing: bool = False) -> dict[str, Any]:
    """A list that is given twice is joined, unless the later one is `replacing` the earlier."""
    keys: dict[str, Any] = {}
    for mark, table in _tables(marks):
        with located(mark.place):
            for key in {"claim", *(["id"] if replacing else [])} & table.keys():
                raise InputError(f"the key {key} has no place in this comment.")
            if not isinstance(table.get("variables", {}), dict):
                raise InputError('variables must be a table, such as { n = "integer" }.')
            for key in () if replacing else keys.keys() & table.keys() - {"variables", *_LISTS}:
                raise InputError(f"the key {key} is given twice.")
            keys = added(keys, table, () if replacing else _LISTS)
    return keys


def added(keys: Mapping[str, Any], more: Mapping[str, Any], lists: Sequence[str]) -> dict[str, Any]:
    """`more` adds to the variables and to these lists, and replaces the other keys."""
    joined = {x: [*listed(keys[x]), *listed(more[x])] for x in lists if x in keys and x in more}
    variables = {**keys.get("variables", {}), **more.get("variables", {})}
    return {**keys, **more, **joined, "variables": variables}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def declared(variables: Mapping[str, Any], macros: Mapping[str, Macro]) -> dict[str, Any]:
    """A name, and a parameter of a kind, may be a symbol such as \\mu."""

    def kind(typed: Any) -> Any:
        is_text = isinstance(typed, str)
        return _SYMBOL.sub(lambda found: name_of(found[0], macros), typed) if is_text else typed

    return {name_of(name, macros): kind(typed) for name, typed in variables.items()}


def _tables(marks: Sequence[Token]) -> Iterator[tuple[Token, dict[str, Any]]]:
    """A value may run over several comments, up to the next that starts with a key."""
    entries: list[list[Token]] = []
    for mark in marks[:MAX_LINES]:
        if _CHECK.fullmatch(mark.words):
            continue
        if not entries or re.match(r"\s*[\w.]+\s*=", mark.words):
            entries.append([])
        entries[-1].append(mark)
    if marks[MAX_LINES:]:
        raise InputError(f"{marks[0].place}: a display has at most {MAX_LINES} comments.")
    for entry in entries:
        with located(entry[0].place):
            lines = (x[1] if (x := _REMARK.match(each.words)) else each.words for each in entry)
            table = toml_table("\n".join(lines))
            if _CONTROL.search("".join(_strings(table))):
                raise InputError("a control character has no place in a comment.")
        yield entry[0], table


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        yield from (each for part in parts for each in _strings(part))
    else:
        yield str(value)
