"""Reads the sentence that gives a statement's kinds, such as "for all real x, vectors u, v"."""

import re
from dataclasses import dataclass, field

from certiform.verify.errors import InputError
from certiform.verify.language.printing.kinds import BOUND, CLASS_WORDS, FAMILIES

_WORD = r"(\S+)"
"""A name, a number, or anything in brackets, whose blanks have been hidden."""
_BLANK = "\0"
_NAME = r"([^\s(]+)(\(\S+\))?"
"""Or a free first value, such as x(0)."""
_GROUP = re.compile(rf"(?:(.+?) )??{_NAME}(?:(?: on vectors| on matrices)? of size {_WORD})?")
_SHAPED = re.compile(rf"(sequences of )?(random )?(?:(vectors)|{_WORD} x {_WORD} matrices)")
_UNIT = re.compile(rf"a unit vector e\(j\) has {_WORD} entries")
_PLAIN = {
    "real": "real",
    "integers": "integer",
    "sequences": "sequence",
    "norms": "norm",
    "random variables": "random",
    "random integers": "random integer",
    "sequences of random variables": "random sequence",
    "sequences of random integers": "random integer sequence",
}
_CLASSES = {
    op: re.compile(re.sub(r"\{(\d)\}", r"(?P<p\1>\\S+)", words))
    for op, words in CLASS_WORDS.items()
}


@dataclass
class Kinds:
    declared: dict[str, str] = field(default_factory=dict)
    """As under `variables` in a claims file."""
    dimensions: dict[str, str] = field(default_factory=dict)
    """Of each function, map and set, which a declaration cannot give."""
    classes: list[str] = field(default_factory=list)
    """Such as smooth(f, L). A declaration can give only the first of a name's."""
    unit_size: str = ""
    """Of every e(j), if there is just one."""


def read_kinds(sentence: str) -> Kinds:
    kinds, groups, dimension = Kinds(), list[str](), ""
    for clause in _in_words(sentence).split("; "):
        if listed := re.fullmatch(f"(?:for all|by recurrence,|{BOUND}) (.+)", clause):
            groups += listed[1].split(", ")
        elif unit := _UNIT.fullmatch(clause):
            kinds.unit_size = _unhidden(unit[1])
    for common in [each for each in groups if each.startswith("in any dimension ")]:
        groups.remove(common)
        kinds.declared[dimension := common.split()[-1]] = "integer"
    for words, names, size in _groups(groups):
        size = _unhidden(size or dimension)
        for name, first_value in names:
            if not (kind := _kind(words, size, is_sequence=bool(first_value))):
                classes = [*map(_class, words.removeprefix(FAMILIES).split(" and "))]
                is_family = words.startswith(FAMILIES)
                start, own = (f"for all {name}_: ", f"{name}[{name}_]") if is_family else ("", name)
                kinds.classes += [f"{start}{op}({', '.join([own, *x])})" for op, *x in classes]
                kinds.dimensions[name], (op, *parameters) = size, classes[0]
                kind = f"{op}({', '.join(parameters)})" if parameters else op
                kind += " family" * is_family
            if kinds.declared.setdefault(name, kind) != kind:
                raise InputError(f"{name} is shown with two kinds.")
    return kinds


def _groups(items: list[str]) -> list[tuple[str, list[tuple[str, str]], str]]:
    """Each kind stands before its first name, and its size after its last."""
    groups: list[tuple[str, list[tuple[str, str]], str]] = []
    for item in items:
        if not (found := _GROUP.fullmatch(item)) or not (found[1] or groups):
            raise InputError(f"{_unhidden(item)} gives no kind.")
        words, names, _ = (found[1], [], "") if found[1] else groups.pop()
        groups.append((words, [*names, (found[2], found[3])], found[4]))
    return groups


def _kind(words: str, size: str, is_sequence: bool) -> str:
    """Of a number, a vector or a matrix, or of a sequence of them; otherwise nothing."""
    if words in _PLAIN:
        return "sequence" if is_sequence else _PLAIN[words]
    if not (shaped := _SHAPED.fullmatch(words)):
        return ""
    of_sequence, random, word, rows, columns = shaped.groups("")
    kind = f"{word.removesuffix('s')}({size})" if word else _unhidden(f"matrix({rows}, {columns})")
    return f"{random}{kind}{' sequence' if of_sequence or is_sequence else ''}"


def _class(words: str) -> list[str]:
    """Its operator, and its parameters."""
    for op, pattern in _CLASSES.items():
        if found := pattern.fullmatch(words):
            return [op, *(_unhidden(each) for _, each in sorted(found.groupdict().items()))]
    raise InputError(f"{_unhidden(words)} is no kind.")


def _in_words(sentence: str) -> str:
    """Without the blanks inside brackets."""
    depth, characters = 0, []
    for character in sentence:
        depth += (character == "(") - (character == ")")
        characters.append(_BLANK if depth and character == " " else character)
    return "".join(characters)


def _unhidden(words: str) -> str:
    return words.replace(_BLANK, " ")
