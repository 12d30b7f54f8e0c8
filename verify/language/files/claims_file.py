"""Reads a TOML file of claims."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from certiform.verify.errors import InputError
from certiform.verify.files import read_text
from certiform.verify.language.claims import MAX_ID, Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.kinds import declarations
from certiform.verify.language.origin import Origin
from certiform.verify.language.places import located
from certiform.verify.language.printing.text import one_line
from certiform.verify.language.spelling import suggestion
from certiform.verify.language.text.tokens import LOST_BACKSLASH

FORMAT = 1
MAX_BYTES = 1_000_000
MAX_CLAIMS = 2_000

Catalogue: TypeAlias = Callable[[], Mapping[str, Claim]]
"""Loads the other claims that `uses` may name, which takes a moment."""

_TEXTS = ("id", "claim", "expect", "title", "source", "repair")
_FORMULAS = ("given", "steps", "recurrence", "closed_form")
_KEYS = (*_TEXTS, *_FORMULAS, "uses", "variables")
_SYNONYMS = {
    **dict.fromkeys(("hypotheses", "assume", "assumptions"), "given"),
    **dict.fromkeys(("statement", "formula", "conclusion"), "claim"),
    "name": "id",
    "vars": "variables",
}
_FORMULA = re.compile(
    r"""(?P<key>(?<![\w.-])(?P<quote>["']?)claim(?P=quote)[ \t]*=[ \t]*)(?=["'])
    | \#.* | "{3}(?s:\\.|[^\\])*?"{3,5} | '{3}(?s:.*?)'{3,5} | "(?:\\.|[^"\\])*" | '[^']*' """,
    re.VERBOSE,
)
"""The key `claim` before a text; or else a comment or a text, in which no key counts."""
_EXAMPLE = 'Each claim starts with a line [[claim]], then id = "..." and claim = "...".'


def read(path: Path | str, catalogue: Catalogue = dict) -> list[Claim]:
    """The claims of a file, in order. Any mistake in it is an `InputError`."""
    text = read_text(Path(path), MAX_BYTES)
    with located(str(path)):
        tables = _tables(text)
        return _claims(tables, _origins(text, str(path), len(tables)), catalogue)


def _origins(text: str, file: str, count: int) -> list[Origin]:
    """Where each claim's formula starts, which tomllib does not tell."""
    origins, line, before = [], 1, 0
    for found in (each for each in _FORMULA.finditer(text) if each["key"]):
        line += text.count("\n", before, found.end())
        before = found.end()
        origins.append(Origin(file=file, line=line, column=before - text.rfind("\n", 0, before)))
    # They differ if a key is missing, or if a variable is called `claim` too.
    return origins if len(origins) == count else [Origin(file=file, line=1, column=1)] * count


def _tables(text: str) -> list[dict[str, Any]]:
    document = toml_table(text)
    version = document.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise InputError(f"format must be a whole number, such as {FORMAT}.")
    if version > FORMAT:
        raise InputError(f"format {version} is newer than format {FORMAT}. Upgrade certiform.")
    tables = document.get("claim", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"claim is not a list of tables. {_EXAMPLE}")
    _known_keys(document, ("format", "claim"))
    if not tables:
        raise InputError(f"there is no claim. {_EXAMPLE}")
    if len(tables) > MAX_CLAIMS:
        raise InputError(f"there are more than {MAX_CLAIMS:,} claims.")
    return tables


def toml_table(text: str) -> dict[str, Any]:
    # The time that tomllib takes grows with the square of the number of parts in a key.
    if re.search(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]{0,80}"|'[^'\n]{0,80}')[ \t]*){500}""", text):
        raise InputError("a key is nested too deeply.")
    # A real line break before u is no \nu: a space after it tells the two apart.
    spaced = LOST_BACKSLASH.sub(lambda found: f"{found[0][:1]} {found[0][1:]}", text)
    try:
        return tomllib.loads(spaced)
    except RecursionError:
        raise InputError("lists or tables are nested too deeply.") from None
    except ValueError as error:
        advice = ' Use straight quotes (").' if re.search("[=[,] *[“”‘’„]", text) else ""
        if re.search(r"(?m)^\s*(variables\s*=.*[{,]\s*|variables\.)[^\x00-\x7f]", text):
            advice += ' Put a Greek name in quotes, as in { "μ" = "real" }.'
        if re.search("Unescaped|hex value|Escaped character", str(error)):
            advice += " A backslash starts an escape in double quotes: use single quotes."
        raise InputError(f"this is not valid TOML: {error}.{advice}") from None


def _claims(
    tables: list[dict[str, Any]], origins: list[Origin], catalogue: Catalogue
) -> list[Claim]:
    claims: dict[str, Claim] = {}
    for position, table in enumerate(tables, 1):
        name = table.get("id")
        with located(f"claim {name[:MAX_ID]!r}" if isinstance(name, str) else f"claim {position}"):
            claim = replace(claim_of(table, claims, catalogue), _origin=origins[position - 1])
            if claim.statement.id in claims:
                raise InputError("this id is repeated. Each claim needs an id of its own.")
        claims[claim.id] = claim
    for claim in claims.values():
        if claim.repair is not None and (claim.repair == claim.id or claim.repair not in claims):
            with located(f"claim {claim.id!r}"):
                guess = suggestion(claim.repair, claims.keys() - {claim.id})
                raise InputError(f"its repair {claim.repair[:MAX_ID]!r} is no other claim.{guess}")
    return list(claims.values())


def claim_of(
    table: Mapping[str, Any], earlier: Mapping[str, Claim], catalogue: Catalogue = dict
) -> Claim:
    _known_keys(table, _KEYS)
    for key in _TEXTS:
        if key in ("id", "claim") and key not in table:
            raise InputError(f"the key {key} is missing.")
        if not isinstance(table.get(key, ""), str):
            raise InputError(f"{key} must be text in quotes.")
    if not isinstance(variables := table.get("variables", {}), dict):
        raise InputError('variables must be a table, such as { x = "real", n = "integer" }.')
    uses = [_used(each, earlier, catalogue) for each in dict.fromkeys(_texts(table, "uses"))]
    source = one_line(table.get("source", ""))
    return Claim(
        table["claim"],
        given=_texts(table, "given"),
        id=table["id"],
        variables=declarations(variables),
        uses=uses,
        steps=_texts(table, "steps"),
        recurrence=_texts(table, "recurrence"),
        closed_form=_texts(table, "closed_form"),
        expect=table.get("expect", "proved"),
        title=one_line(table.get("title", "")),
        repair=table.get("repair"),
        note=source and f"Source: {source}",
        _context=Context(implicit="variables" not in table),
    )


def _used(claim_id: str, earlier: Mapping[str, Claim], catalogue: Catalogue) -> Claim:
    if claim := earlier.get(claim_id) or catalogue().get(claim_id):
        return claim
    guess = suggestion(claim_id, earlier) or suggestion(claim_id, catalogue(), 0.8)
    problem = "which is no earlier claim, nor one of the catalogue"
    raise InputError(f"it uses {claim_id[:MAX_ID]!r}, {problem}.{guess}")


def _texts(table: Mapping[str, Any], key: str) -> list[str]:
    value = table.get(key, [])
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(each, str) for each in values):
        raise InputError(f"{key} must be a list of texts in quotes.")
    return values


def _known_keys(table: Mapping[str, Any], keys: Collection[str]) -> None:
    for key in table:
        if key not in keys:
            guess = suggestion(_SYNONYMS.get(key, key), keys)
            advice = guess or f" The keys are {', '.join(keys)}."
            raise InputError(f"there is no key {key[:MAX_ID]!r}.{advice}")
