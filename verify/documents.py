"""JSON documents: stored ones read against their schema, and large ones written in pieces."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec

from certiform.verify.errors import InputError

Schema = TypeVar("Schema", bound=msgspec.Struct)
_strict_json = partial(json.dumps, allow_nan=False, separators=(",", ":"))


class _Versioned(msgspec.Struct):
    format: int


def parse_document(
    text: str | bytes, schema: type[Schema], newest: int, path: Path, kind: str, remedy: str
) -> Schema:
    """The `kind` of file at `path`, whose format may be `newest` at most."""
    try:
        # msgspec's own decoder would keep the last of a repeated key, as a bad merge leaves them.
        fields = json.loads(text, object_pairs_hook=_without_repeats)
        version = msgspec.convert(fields, _Versioned).format
        if version <= newest:
            return msgspec.convert(fields, schema)
    except json.JSONDecodeError as error:
        raise damaged(path, kind, f"it is incomplete, or is not JSON ({error})", remedy) from None
    except RecursionError:
        raise damaged(path, kind, "it is nested too deeply", remedy) from None
    except (msgspec.ValidationError, ValueError) as error:
        raise damaged(path, kind, f"{error!s:.200}", remedy) from None
    raise InputError(f"{path} has format {version}, newer than {newest}. Upgrade certiform.")


def damaged(path: Path, kind: str, cause: str, remedy: str) -> InputError:
    """The one message for a stored file that cannot be used."""
    return InputError(f"{path} is damaged, or is not {kind}: {cause}. {remedy}")


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key is repeated")
    return table


def json_pieces(
    value: object, encode: Callable[[object], str] = _strict_json, newline: str = "\n"
) -> Iterator[str]:
    """`value` as JSON, with no more than a piece in memory.

    An iterator is an array with one item a line. A function stands for its result, which is
    computed when its turn comes and then freed.
    """
    if callable(value):
        yield from json_pieces(value(), encode, newline)
    elif isinstance(value, Mapping):
        yield "{"
        for index, (key, item) in enumerate(value.items()):
            yield f"{', ' if index else ''}{encode(str(key))}: "
            yield from json_pieces(item, encode, newline)
        yield "}"
    elif isinstance(value, Iterator):
        yield "["
        for index, item in enumerate(value):
            yield f",{newline}" if index else newline
            yield encode(item)
        yield f"{newline}]"
    else:
        yield encode(value)
