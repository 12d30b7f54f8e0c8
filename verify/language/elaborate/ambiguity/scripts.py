"""A script may be a power, a transpose, an index, an entry, or a part of a name."""

import re
from functools import lru_cache

from certiform.verify.kernel.building import ONE
from certiform.verify.language.elaborate.binding import argument_of
from certiform.verify.language.elaborate.shapes import TRANSPOSES
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.spelling import COUNTERS, SMALL_GREEK, letter_of
from certiform.verify.language.syntax import Node, NotationError

_LIKE_AN_INDEX = re.compile("[0-9]+|[ijkmnt]{1,2}|[0-9]*[ijkmnt][pm]?[0-9]*")


def transposes(node: Node, usage: Usage) -> None:
    """T is the number of steps as often as it is a transpose."""
    names, base = usage.names, node.args[0]
    letter = node.args[1].label if node.op == "pow" else node.text.removeprefix("-")
    if letter not in TRANSPOSES or names.reference(node):
        return
    is_known = usage.has_horizon or names.is_declared(letter)
    is_bound = node.op == "pow" and node.args[1].op == "bound"
    if shape := usage.shapes.of(base):
        is_counted = usage.has_horizon or (is_known and base.bare.op == "add")
        if letter == "T" and shape[0] == shape[1] != ONE and (is_counted or is_bound):
            fix = r"^\top, or the power as (A)^{(T)}" if node.is_latex else "transpose(A), or A^(T)"
            problem = f"^T may be a transpose or a power, since T is a number too. Write {fix}."
            raise NotationError(problem, node.at)
        return
    reference = names.reference(base.bare)
    is_latin = reference and letter_of(reference.name) not in (*SMALL_GREEK, "e")
    is_number = usage.is_number(base, usage.numbers) or base.label == "e"
    if not (is_bound or (is_number and (is_known or (letter == "T" and not is_latin)))):
        name = reference.name if reference else "x"
        raise NotationError(
            f"^{letter} may be a transpose or a power. Declare each vector, as in "
            f"{names.context.declare(name, 'vector')}; or {letter} and its base as numbers.",
            node.at,
            reference and (name, "vector sequence" if reference.indices else "vector"),
        )


def iterates(power: Node, usage: Usage) -> None:
    """Papers number iterates above the letter, and nobody writes a first power."""
    (base, exponent), names = power.args, usage.names
    stem = base.label
    if not stem or base.op == "bound" or stem in ("e", "pi") or stem in names.meanings:
        return
    if power.is_latex:
        is_iterate = _is_numbered_above(stem, usage)
    else:
        is_index = exponent.op == "bracket" and exponent.bare.label in (*"ijkt",)
        is_iterate = is_index and stem not in usage.unraised
    if is_iterate:
        declare = names.context.declare
        problem = f"this may be a power of {base.shown} or an iterate."
        fix = f"Declare {declare(stem, 'sequence')}, or {declare(stem, 'real')}"
        raise NotationError(f"{problem} {fix}", base.at, (stem, "sequence"))


@lru_cache
def _is_numbered_above(stem: str, usage: Usage) -> bool:
    exponents = [each.args[1] for each in usage.scripts[stem] if each.op == "pow"]
    counted = {str(each.outline()): counter for each in exponents if (counter := counter_in(each))}
    is_stepped = len({*counted.values()}) < len(counted) or f"{stem}star" in usage.spelt
    has_first = any(each.op == "number" and each.text in "01" for each in exponents)
    return bool(counted) and (has_first or (is_stepped and stem not in usage.unraised))


def counter_in(exponent: Node) -> str:
    """The k of k or k + 1."""
    first, *others = exponent.args if exponent.op == "add" else (exponent,)
    is_shifted = not any(x.label for each in others for x in each.walk())
    return first.label if is_shifted and (first.op == "bound" or first.label in COUNTERS) else ""


def styles(node: Node, usage: Usage) -> None:
    """One letter with scripts in two places is two things."""
    (stem, script), names = node.args, usage.names
    if not (stem.label and _style(node, usage)):
        return
    found = _styles(stem.label, usage)
    if names.is_declared(stem.label):
        is_square = node.op == "pow" and script.op == "number" and script.text not in "01"
        if is_square and "below" in found:
            problem = "this may be a power of the sequence or a value of it. Give its index."
            raise NotationError(problem, node.at)
        found -= {"raised"}
    if len(found) > 1:
        problem = f"{stem.shown} has an index {' and an index '.join(sorted(found))}."
        raise NotationError(f"{problem} Keep to one place, or rename one of them.", node.at)
    if found == {"below in brackets"} and not names.is_declared(stem.label):
        fix = f'If it is a plain index, declare {stem.label} a "sequence".'
        raise NotationError(f"{node.shown} may be a value in sorted order. {fix}", node.at)


@lru_cache
def _styles(stem: str, usage: Usage) -> frozenset[str]:
    return frozenset(_style(each, usage) for each in usage.scripts[stem]) - {""}


def _style(node: Node, usage: Usage) -> str:
    if not node.is_latex or node in usage.stems or node.args[1].op == "word":
        return ""
    if node.op == "pow":
        return "raised" if usage.names.is_sequence(node.args[0].label) else ""
    if node.text == "^":
        return "above"
    script = node.args[1]
    return "below in brackets" if script.op == "bracket" and argument_of(script) else "below"


def entries(node: Node, usage: Usage) -> None:
    names, (base, script) = usage.names, node.args
    reference = names.reference(node)
    if places := reference.places if reference else names.places(node, usage.shapes.of(base)):
        shape = names.shape(reference.name) if reference else usage.shapes.of(base)
        is_counted = node.text != "[" or any(x.op == "bound" for x in script.walk())
        if shape[0] == names.dimension and is_counted and places[0].text != "1":
            name = reference.name if reference else "x"
            fix = f"Declare its size, as in {names.context.declare(name, 'vector(d)')}"
            raise NotationError(f"it is not clear how many entries this vector has. {fix}", node.at)
    elif reference and not reference.indices and reference.name not in names.meanings:
        is_kin = names.shape(base.label) or names.word(base.label) == "sequence"
        is_parameter = names.evidence(base.label) in ("recurrence", "symbol") and not names.shape(
            base.label
        )
        is_free = node not in usage.stems and _LIKE_AN_INDEX.fullmatch(script.text)
        if is_kin and is_free and not is_parameter:
            raise NotationError(
                f"{node.shown} would be one number, which has nothing to do with {base.shown}. "
                f"Write an index or an entry in brackets, or declare it: "
                f"{names.context.declare(node.label, 'real')}",
                node.at,
            )
