"""A symbol may be another than it seems: a constant, a matrix, or a second one in another font."""

from functools import lru_cache

from certiform.verify.language.elaborate.advice import SOME_MATRIX
from certiform.verify.language.elaborate.prose import is_binding, mention_of
from certiform.verify.language.elaborate.shapes import is_matrix
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.kinds import SORTS
from certiform.verify.language.spelling import (
    CAPITAL_GREEK,
    SMALL_GREEK,
    letter_of,
    spelt_out,
    without_markup,
)
from certiform.verify.language.syntax import Mention, Node, NotationError

_CONSTANTS = ("e", "pi", "π", "Pi", "PI", "infty", "Infinity", "INF")
_BESIDE_EULER = ("exp", "log", "factorial", "binomial", "sinh", "cosh", "tanh")


def prose(node: Node, usage: Usage) -> None:
    """The kind that a name ends up with is not the one that the paper gives it."""
    names = usage.names
    mention = names.context.prose and mention_of(node, usage)
    if not mention or (reference := names.reference(node)) is None:
        return
    name = reference.name
    is_told = names.is_declared(name) or name in usage.numbers or usage.shapes.of(node)
    if _conflicts(mention, node, usage) and (is_binding(mention) or not is_told):
        line, _ = mention.at.source.position(mention.at.offset)
        fix = "Declare it as that, or say in the text before the display what it is here."
        problem = f"line {line} says ${mention.typed[:60]}$, and {name} is not read so. {fix}"
        wanted = (name, SOME_MATRIX) if mention.word == "matrix" and not reference.indices else None
        raise NotationError(problem, node.at, None if names.is_declared(name) else wanted)


def _conflicts(mention: Mention, node: Node, usage: Usage) -> bool:
    names, shape = usage.names, usage.shapes.of(node)
    if mention.word == "function":
        return not (names.is_map(node.label) or node.op == "apply")
    if mention.word in SORTS:
        is_narrowed = mention.word == "real" and names.word(node.label) == "integer"
        return bool(shape) or (
            is_narrowed and is_binding(mention) and not usage.is_index(node.label)
        )
    if mention.word != ("matrix" if is_matrix(shape) else "vector") or not shape:
        is_column = mention.word == "matrix" and "1" in (each.text for each in mention.sizes)
        return not (is_column and shape)
    typed = {str(each.outline()) for each in mention.sizes}
    is_fixed = any(x.op == "number" and y.label for x, y in zip(shape, mention.sizes, strict=False))
    return is_fixed or (len(typed) == 2 and shape[0] == shape[1])


def fonts(node: Node, usage: Usage) -> None:
    names, reference = usage.names, usage.names.reference(node)
    if not node.is_latex or node in usage.stems or not reference or reference.places:
        return
    if node in usage.subscripts:
        return
    name, font = reference.name, (node.args[0] if node.op == "pow" else node).font
    is_declared = names.is_declared(name)
    for other in usage.fonts.get(name, {}).values():
        # A comment may leave out the bold of a name that it declares.
        is_typed_short = is_declared and other.at.source is not node.at.source
        if other.font != font and not (is_typed_short and {font, other.font} == {"", "bold"}):
            problem = f"{name} is printed in two ways, so it may be two things."
            raise NotationError(f"{problem} Keep to one, or rename one of them.", node.at)
    if font == "operator" and not is_declared:
        raise NotationError(f"the operator {name} is not supported.", node.at)
    is_bold_number = "bold" in font and not usage.shapes.of(node)
    if is_bold_number and not is_declared and not names.is_map(name):
        kind = f"{SOME_MATRIX} sequence" if reference.indices else SOME_MATRIX
        fix = f"Declare it, as in {names.context.declare(name, kind)}"
        problem = f"the bold {name} may be a matrix, a vector or a number. {fix}"
        raise NotationError(problem, node.at, (name, kind))


def constants(node: Node, usage: Usage) -> None:
    names, name = usage.names, node.label
    if name in names.meanings or name not in usage.bare:
        return
    declare = f"For a variable, declare it: {names.context.declare(name, 'real')}"
    if name == "e" and node.is_latex and not _is_euler(usage):
        fix = rf"Write \mathrm{{e}} for the number. {declare}"
        raise NotationError(f"e may be Euler's number or a variable. {fix}", node.at)
    is_meant = name in ("e", "pi", "π") or (node.is_latex and name == "Pi")
    is_exponential = name == "E" and any(_is_variable_power(x) for x in usage.scripts.get(name, ()))
    if is_exponential or (without_markup(name) in _CONSTANTS and not is_meant):
        raise NotationError(f"{name} may be a constant. Write exp(x) or pi. {declare}", node.at)


@lru_cache(maxsize=1)
def _is_euler(usage: Usage) -> bool:
    """It keeps company with exponentials, logarithms and powers, and is no subject of a bound."""
    is_plain = any(each.op == "name" and each.text == "e" for each in usage.nodes)
    for node in usage.nodes:
        sides = [each.label or each.text for each in node.args] if node.op == "relation" else []
        if sides in (["e", "0"], ["0", "e"]) or (sides[:1] == ["e"] and node.text == ":="):
            return False
    raised = [x.args[1] for x in usage.scripts.get("e", ()) if x.op == "pow"]
    if "e" not in usage.unraised and any(not each.text.isdecimal() for each in raised):
        return True
    has_company = any(
        _is_variable_power(x) or x.text in _BESIDE_EULER for x in usage.nodes if x.args
    )
    below = (x.args[-1].bare for x in usage.nodes if x.op in ("frac", "over"))
    is_alone = usage.spelt.keys() <= {"e", "pi"}
    return is_plain and (has_company or is_alone or any(each.label == "e" for each in below))


def _is_variable_power(node: Node) -> bool:
    return node.op == "pow" and any(each.label for each in node.args[1].walk())


def identity(node: Node, usage: Usage) -> None:
    """In a sum or an equation with other capitals, an I says that they are matrices."""
    names = usage.names
    if "I" not in usage.spelt or "I" in names.meanings or (node.op != "add" and node.text != "="):
        return
    capitals = [x for x in node.walk() if x.op == "name" and x.text[:1].isupper()]
    letter = next((x for x in capitals if x.label == "I" and not usage.shapes.is_identity(x)), None)
    others = (x.label for x in capitals if x.label != "I" and x.label not in usage.numbers)
    if letter and (other := next(filter(names.is_open, others), None)):
        problem = f'I may be the identity, and {other} a matrix. Declare it "matrix(n, n)"'
        fix = f"or else {names.context.declare('I', 'real')}"
        raise NotationError(f"{problem}, {fix}", letter.at, (other, SOME_MATRIX))


def accents(node: Node, usage: Usage) -> None:
    """If A is a matrix, so may Â be, or A* or A′."""
    names, name = usage.names, node.label
    is_unknown = name not in names.meanings and name not in usage.numbers
    if is_unknown and node not in usage.stems and is_matrix(names.shape(letter_of(name))):
        fix = f'Declare it "matrix(m, n)" or "real", as in {names.context.declare(name, "real")}'
        problem = f"{name} may be a matrix, as {letter_of(name)} is, or a number. {fix}"
        raise NotationError(problem, node.at, (name, SOME_MATRIX))


def spellings(node: Node, usage: Usage) -> None:
    """In plain text, ab beside a and b may be their product."""
    names, name = usage.names, node.label
    if node.is_latex or node.op != "name" or name in names.meanings or name not in usage.bare:
        return
    for cut in range(1, len(name) if letter_of(name) not in (*SMALL_GREEK, *CAPITAL_GREEK) else 0):
        first, rest = name[:cut], name[cut:]
        if all(each in usage.bare or spelt_out(each) in usage.bare for each in (first, rest)):
            fix = f"Write {first}*{rest}, or declare {names.context.declare(name, 'real')}"
            raise NotationError(f"{name} may be one variable or a product. {fix}", node.at)
