"""Reads the marked displays of a .tex file: one claim for each link."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os.path import relpath
from pathlib import Path
from textwrap import shorten
from typing import Any

from certiform.verify.errors import InputError
from certiform.verify.language.claims import MAX_ID, Claim
from certiform.verify.language.files import marks
from certiform.verify.language.files.claims_file import MAX_CLAIMS, Catalogue, claim_of
from certiform.verify.language.names import Names, suggestion
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.pasted import Setting, definitions
from certiform.verify.language.tex.rows import Link, links
from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.tokens import TexError, Token
from certiform.verify.language.tex.translation import Parsed, Translated, chained, joined, parse

SUFFIXES = (".tex", ".ltx")
_FORMULAS = ("given", "steps", "recurrence", "closed_form")
_NAMES = Names({}, implicit=True)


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


def is_paper(path: Path | str) -> bool:
    return str(path).lower().endswith(SUFFIXES)


def read(path: Path, catalogue: Catalogue = dict) -> list[Claim]:
    """A mistake in a comment is an `InputError`. A link that cannot be read is still a claim."""
    claims: dict[str, Claim] = {}
    named: dict[str, list[str]] = {}
    for display, keys in marks.keyed_displays(path):
        if not display.marks:
            continue
        with located(display.marks[0].place):
            file = Path(relpath(display.opener.source.name, path.parent)).as_posix()
            place = f"{file[-MAX_ID // 2 :]}:{display.opener.line}"
            name = keys.get("id", next(iter(display.labels), place))
            if "uses" in keys:
                used = marks.listed(keys["uses"])
                keys["uses"] = [x for each in used for x in named.get(str(each), [each])]
            found = read_display(display, keys | {"id": name}, claims, catalogue).claims
            for claim in found:
                if claims.setdefault(claim.id, claim) is not claim or name in named:
                    raise InputError(f"the id {name!r} is repeated. Give this display its own.")
            if len(claims) > MAX_CLAIMS:
                raise InputError(f"there are more than {MAX_CLAIMS:,} claims.")
        named |= {each: [claim.id for claim in found] for each in (name, *display.labels)}
    if not claims:
        raise NoMarksError(
            f"{path} has no marked display. Put `% certiform: check` above one, "
            f"or run `certiform scan {path}` for suggestions."
        )
    for claim in claims.values():
        if claim.repair is not None and (claim.repair == claim.id or claim.repair not in claims):
            guess = suggestion(claim.repair, claims.keys() - {claim.id})
            raise InputError(f"{path}: the repair of {claim.id} is no other claim.{guess}")
    return list(claims.values())


def links_of(display: Display) -> list[Link]:
    """There is always one, if only to say why there is none."""
    try:
        found = links(cleaned(display.tokens))
    except TexError as error:
        return [Link((), display.opener, (), problem=error)]
    return found or [Link((), display.opener, (), problem=TexError("it is empty.", display.opener))]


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
        Claim("0 = 0", id=blank.id, expect=verdict).statement  # noqa: B018
        blanks.append(replace(blank, _names=_NAMES))
    try:
        return _Reading(display, keys, found).read(blanks)
    except InputError as error:
        cause = error.__context__ and error.__context__.__cause__
        wanted = (cause.wanted,) if isinstance(cause, TexError) and cause.wanted else ()
        problem = f"in the comment, {error}"
        return Read(
            [_unread(x, display, y, problem) for x, y in zip(blanks, found, strict=True)],
            wanted=wanted,
        )


def _origin(display: Display, link: Link, **fields: Any) -> Origin:
    """A link whose sides cannot be told apart is typed as its whole display."""
    sign, source = link.sign, link.sign.source
    own = (*link.left, sign, *link.right, *link.conditions)
    typed = _spelt(own if link.left or link.right else display.tokens) or sign.text
    column = sign.offset - source.line_starts[sign.line - 1] + 1
    return Origin(file=source.name, line=sign.line, column=column, typed=typed, **fields)


def _spelt(tokens: Sequence[Token]) -> str:
    parts = ((x.text, *x.words.split(), _spelt(x.inside), x.closer) for x in tokens)
    return " ".join(part for each in parts for part in each if part.strip())


def _unread(blank: Claim, display: Display, link: Link, problem: str) -> Claim:
    """Its statement only carries the id, and is false in case it were ever judged."""
    origin = _origin(display, link, problem=problem)
    return Claim("0 = 1", id=blank.id, expect=blank.expect, title=blank.title, _origin=origin)


class _Reading:
    def __init__(self, display: Display, keys: Mapping[str, Any], found: Sequence[Link]) -> None:
        keyed = {key: marks.listed(keys.get(key, [])) for key in _FORMULAS}
        self._declared: Mapping[str, str] = keys["variables"]
        self._display = display
        self._links, self._problems = found, dict[int, TexError]()
        setting = Setting(keyed, self._declared, display.macros)
        parsed: dict[int, Parsed] = {}
        for at, link in enumerate(found):
            try:
                parsed[at] = parse(link, setting.callable)
            except TexError as error:
                self._problems[at] = error
        self._translation = setting.translation(list(parsed.values()))
        self._keyed, self._warnings = setting.written(self._translation)
        self._pairs: dict[int, tuple[Parsed, Translated]] = {}
        for at, each in parsed.items():
            try:
                self._pairs[at] = each, self._translation.write(each)
            except TexError as error:
                self._problems[at] = error

    def read(self, blanks: Sequence[Claim]) -> Read:
        claims = [self._claim(at, blank) for at, blank in enumerate(blanks)]
        is_read = not any(claim.origin and claim.origin.problem for claim in claims)
        read_as = joined(chained(list(self._pairs.values()))).text if is_read else ""
        wanted = tuple(filter(None, (each.wanted for each in self._problems.values())))
        return Read(claims, read_as, wanted)

    def _claim(self, at: int, blank: Claim) -> Claim:
        link = self._links[at]
        if at in self._problems:
            return _unread(blank, self._display, link, self._problems[at].located)
        _, translated = self._pairs[at]
        own = [*definitions(self._pairs.values(), translated.conditions), *translated.conditions]
        keyed: dict[str, Any] = self._keyed | {"given": [*self._keyed["given"], *own]}
        conclusion = translated.formula.text
        origin = _origin(
            self._display,
            link,
            read_as=conclusion,
            given=(*keyed["recurrence"], *keyed["given"]),
            symbols=self._translation.symbols,
            warnings=tuple(dict.fromkeys((*self._warnings, *translated.warnings))),
        )
        texts = [conclusion, *(each for formulas in keyed.values() for each in formulas)]
        variables = _needed({**self._translation.implied, **self._declared}, texts)
        claim = replace(blank, claim=conclusion, variables=variables, _origin=origin, **keyed)
        try:
            claim.statement  # noqa: B018
        except InputError as error:
            problem = f"it comes to {shorten(conclusion, 200)}, but then: {error}"
            return _unread(blank, self._display, link, problem)
        return claim


def _needed(variables: Mapping[str, str], texts: Sequence[str]) -> dict[str, str]:
    """Those that the texts mention. A default for other displays must not change this claim."""

    def mentioned(text: str) -> set[str]:
        words = set(re.findall(r"[^\W\d][\w']*", text))
        return {x for x in variables if any(f"{word}_".startswith(f"{x}_") for word in words)}

    used = mentioned(" ".join(texts))
    used |= mentioned(" ".join(variables[name] for name in used))
    return {name: kind for name, kind in variables.items() if name in used}
