r"""Reads the marks of a .tex file: one claim for each link of a display, and one for a theorem.

What a LaTeX source's files may hold, and the result:

- A style file that loops, or needs more of TeX: it stops nothing. A copy of a well-known package,
  such as natbib, is not read.
- A missing figure, table, bibliography or part of TeX, told by its name or environment: passed
  over, as is a missing file under an unknown condition.
- Any other missing file, a circular input, or a path that leads outside: exit code 2.
- An unknown command, or an unknown macro in a name, that may load a file with marks or
  redefinitions: exit code 2.
- A byte-order mark, CRLF or UTF-16: no difference.
- Latin-1: no difference in prose and comments. In a formula or a mark, or mixed with UTF-8, the
  message asks for UTF-8.
- A control character: shown as its picture, such as ␛.

A macro that the branches of a condition leave with different meanings is refused. So is one that is
redefined in the argument of an unknown command, changed by a command such as `\appto`, or given a
second `\newcommand`.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from os.path import relpath
from pathlib import Path
from typing import Any, Protocol

from certiform.verify.errors import InputError
from certiform.verify.language.claims import MAX_ID, Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.files import marks
from certiform.verify.language.files.claims_file import MAX_CLAIMS, Catalogue, claim_of
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import ClaimError, located
from certiform.verify.language.reading import KEYS, Reader
from certiform.verify.language.spelling import suggestion
from certiform.verify.language.syntax import Assertion, NotationError
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.formulas import assertions
from certiform.verify.language.tex.mentions import prose_of
from certiform.verify.language.tex.rows import Link, links
from certiform.verify.language.tex.source.document import Display, Document, document
from certiform.verify.language.tex.source.prose import Block
from certiform.verify.language.tex.tokens import Token
from certiform.verify.language.tex.vocabulary import DEFINITIONS

SUFFIXES = (".tex", ".ltx")


class NoMarksError(InputError):
    """A .tex file has nothing to check, which is no fault if other files have."""


@dataclass(frozen=True)
class Read:
    """What became of a display."""

    claims: list[Claim]
    read_as: str = ""
    """Of all of it, if each link has a reading."""
    wanted: tuple[tuple[str, str], ...] = ()
    """Names that it would help to declare, each with a kind that would do."""


class Theorems(Protocol):
    """Reads a document's marked statements, each known by its first token."""

    def labels(self, opener: Token) -> Sequence[str]: ...
    def claim(self, opener: Token, blank: Claim) -> Claim: ...


def is_paper(path: Path | str) -> bool:
    return str(path).lower().endswith(SUFFIXES)


def _no_theorems(_: Document) -> Theorems:
    raise InputError("only marked displays are read here, and this marks a theorem.")


def read(
    path: Path,
    catalogue: Catalogue = dict,
    theorems_of: Callable[[Document], Theorems] = _no_theorems,
) -> list[Claim]:
    """A mistake in a comment is an `InputError`. A link that cannot be read is still a claim."""
    source = document(path)
    theorems = cache(partial(theorems_of, source))
    claims: dict[str, Claim] = {}
    named: dict[str, list[str]] = {}
    for marked, opener, keys in _marked(source):
        with located(marked.marks[0].place):
            file = Path(relpath(opener.source.name, path.parent)).as_posix()
            if "uses" in keys:
                used = marks.listed(keys["uses"])
                keys["uses"] = [x for each in used for x in named.get(str(each), [each])]
            labels = marked.labels if isinstance(marked, Display) else theorems().labels(opener)
            name = keys.setdefault(
                "id", next(iter(labels), f"{file[-MAX_ID // 2 :]}:{opener.line}")
            )
            if isinstance(marked, Display):
                found = read_display(marked, keys, claims, catalogue).claims
            else:
                found = [theorems().claim(opener, _blank_theorem(keys, claims, catalogue))]
            for claim in found:
                if claims.setdefault(claim.id, claim) is not claim or name in named:
                    raise InputError(f"the id {name!r} is repeated. Give this display its own.")
            if len(claims) > MAX_CLAIMS:
                raise InputError(f"there are more than {MAX_CLAIMS:,} claims.")
        named |= {each: [claim.id for claim in found] for each in (name, *labels)}
    if not claims:
        raise NoMarksError(
            f"{path} has no marked display. Put `% certiform: check` above one, "
            f"or run `certiform scan {path}` for suggestions. `certiform review` needs no marks."
        )
    for claim in claims.values():
        if claim.repair is not None and (claim.repair == claim.id or claim.repair not in claims):
            guess = suggestion(claim.repair, claims.keys() - {claim.id})
            raise InputError(f"{path}: the repair of {claim.id} is no other claim.{guess}")
    return list(claims.values())


def _marked(source: Document) -> Iterator[tuple[Display | Block, Token, dict[str, Any]]]:
    """Each marked display and statement in order, with its first token and its keys."""
    waiting = [(each, each.opener) for each in source.marked if each.opener]
    for display, keys in marks.keyed_displays(source):
        at = display.opener
        for block, opener in [
            x for x in waiting if x[1].source == at.source and x[1].line <= at.line
        ]:
            waiting.remove((block, opener))
            yield block, opener, marks.keys_of(block.marks)
        if display.marks:
            yield display, at, keys
    yield from ((block, opener, marks.keys_of(block.marks)) for block, opener in waiting)


def _blank_theorem(
    keys: Mapping[str, Any], earlier: Mapping[str, Claim], catalogue: Catalogue
) -> Claim:
    """With the keys that are no part of its statement."""
    for key in sorted(keys.keys() & {"recurrence", "closed_form"}):
        raise InputError(f"the key {key} has no place above a theorem: the paper gives its rules.")
    blank = claim_of({**keys, "claim": "", "variables": {}}, earlier, catalogue)
    blank.check_keys()
    return blank


def links_of(display: Display) -> list[Link]:
    """There is always one, if only to say why there is none."""
    try:
        found = links(cleaned(display.tokens))
    except NotationError as error:
        return [Link((), display.opener, (), problem=error)]
    return found or [
        Link((), display.opener, (), problem=NotationError("it is empty.", display.opener))
    ]


def read_display(
    display: Display,
    keys: Mapping[str, Any],
    earlier: Mapping[str, Claim],
    catalogue: Catalogue = dict,
) -> Read:
    found = links_of(display)
    expected = marks.listed(keys.get("expect", "proved"))
    if len(expected) not in (1, len(found)):
        raise InputError(f"expect needs one verdict, or one for each of the {len(found)} links.")
    blanks = []
    for position, verdict in enumerate(expected * (len(found) // len(expected)), 1):
        blank = claim_of({**keys, "claim": "", "expect": verdict}, earlier, catalogue)
        blank = replace(blank, id=f"{blank.id}.{position}" if found[1:] else blank.id)
        blank.check_keys()
        blanks.append(blank)
    parsed = _parsed(found)
    readable = [each for each in parsed if isinstance(each, Assertion)]
    try:
        reader = _reader(display, keys, readable)
    except InputError as error:
        parsed = [error] * len(found)
    claims, wanted = [], list[tuple[str, str]]()
    for blank, link, each in zip(blanks, found, parsed, strict=True):
        try:
            if not isinstance(each, Assertion):
                raise each
            reading = reader.link(blank.id, readable.index(each))
        except InputError as error:
            wanted += filter(None, [getattr(error, "wanted", None)])
            claims.append(blank.unread(_origin(display, link, Origin(problem=_cause(error)))))
        else:
            claims.append(blank.already_read(reading, _origin(display, link, reading.origin)))
    is_read = not any(claim.origin and claim.origin.problem for claim in claims)
    return Read(claims, reader.display_text() if is_read else "", tuple(wanted))


def _parsed(found: Sequence[Link]) -> list[Assertion | InputError]:
    """Without one of its definitions, no link of a display says what it was meant to."""
    parsed: list[Assertion | InputError] = [*assertions(found)]
    for link, each in zip(found, parsed, strict=True):
        if link.sign.text in DEFINITIONS and isinstance(each, InputError):
            return [x if isinstance(x, InputError) else each for x in parsed]
    return parsed


def _reader(display: Display, keys: Mapping[str, Any], readable: Sequence[Assertion]) -> Reader:
    variables = keys["variables"]
    own = marks.declared(marks.keys_of(display.marks).get("variables", {}), display.macros)
    context = Context(defaults=variables.keys() - own.keys(), prose=prose_of(display.prose))
    keyed = {key: marks.listed(keys.get(key, [])) for key in KEYS}
    return Reader(keyed, variables, context, links=readable, macros=display.macros)


def _cause(error: InputError) -> str:
    if isinstance(error, NotationError):
        return error.located
    is_own = isinstance(error, ClaimError) and str(error).startswith("claim")
    return str(error).removeprefix("claim: ") if is_own else f"in the comment, {error}"


def _origin(display: Display, link: Link, read: Origin | None) -> Origin:
    """A link whose sides cannot be told apart is typed as its whole display."""
    sign = link.sign
    own = (*link.left, sign, *link.right, *link.conditions)
    typed = _spelt(own if link.left or link.right else display.tokens) or sign.text
    file, line, column = sign.source.name, sign.line, sign.column
    return replace(read or Origin(), file=file, line=line, column=column, typed=typed)


def _spelt(tokens: Sequence[Token]) -> str:
    parts = ((x.text, *x.words.split(), _spelt(x.inside), x.closer) for x in tokens)
    return " ".join(part for each in parts for part in each if part.strip())
