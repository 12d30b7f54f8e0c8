"""Why a name cannot stand where it does, and the declaration or spelling that mends it."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel.operators import SMOOTH
from certiform.verify.language.elaborate.binding import INFINITIES
from certiform.verify.language.elaborate.chance import PROPERTIES
from certiform.verify.language.elaborate.functions import FUNCTIONS, UNSUPPORTED
from certiform.verify.language.elaborate.names import Names, Reference
from certiform.verify.language.elaborate.shapes import is_matrix, is_vector
from certiform.verify.language.elaborate.signs import Signs
from certiform.verify.language.elaborate.structures import STRUCTURES
from certiform.verify.language.elaborate.usage import Usage, summed_names
from certiform.verify.language.kinds import SORTS, field_of
from certiform.verify.language.printing.text import text
from certiform.verify.language.spelling import COUNTERS, is_order_of_growth, letter_of, suggestion
from certiform.verify.language.syntax import STATISTICS, Node, NotationError

SOME_MATRIX, SOME_FUNCTION = "matrix(d, d)", "function"
"""What is wanted where the notation does not tell the size or the class."""
SOME_FAMILY = "function family"
_LOSSES = ("f", "ell")
"""At a vector, these letters are functions. Another may as well be a map or a matrix."""
CONSTANTS = ("True", "true", "False", "false", "pi", "π")
_AMBIGUOUS = {
    "e": "For Euler's number write exp(1), and exp(x) for e^x",
    **dict.fromkeys((*INFINITIES, "nan", "NaN"), "Every value is finite"),
}
_NOUNS = {
    "grad": ("a function", "convex"),
    "image": ("a map", "monotone"),
    "proj": ("a set", "convex_set"),
}
"""By what a kind has: that in words, and one such kind."""


def check_reference(stem: Node, reference: Reference, usage: Usage) -> None:
    names, name = usage.names, reference.name
    if names.is_sequence(name) and not reference.indices:
        problem = f"{name} is a sequence, so it needs an index, as in {name}(n), or another name"
    elif names.word(name) == "convex_set":
        problem = f"{name} is a set. Write x in {name}, or proj({name}, x)"
    elif names.is_map(name):
        problem = f"{name} is no value by itself. It needs an argument, as in {name}(x)"
    elif name in names.meanings and names.is_declared(name):
        return
    elif index := next((x.text for x in stem.walk() if x.op == "bound"), None):
        raise _no_sequence(stem, f"depends on {index}", usage)
    elif name in names.meanings or name in CONSTANTS:
        return
    else:
        problem = _undeclared(stem, names)
    if problem:
        raise NotationError(problem, stem.at)


def _undeclared(node: Node, names: Names) -> str:
    name = node.label
    fix = f"For a variable, declare it: {names.context.declare(name, 'real')}"
    if name in FUNCTIONS or name in UNSUPPORTED:
        return f"{name} is a function, so write {name}(...). {fix}"
    if name in _AMBIGUOUS:
        return f"{name} is not declared. {_AMBIGUOUS[name]}. {fix}"
    if names.context.implicit:
        return ""
    for first in names.meanings:
        if name.startswith(first) and (rest := name.removeprefix(first)) in names.meanings:
            return f"{name} is not declared. Did you mean {first}*{rest}? {fix}"
    return f"{name} is not declared.{suggestion(name, names.meanings)} {fix}"


def no_index(node: Node, usage: Usage) -> NotationError:
    base, script = node.args
    if node.text == "[" and base.label:
        return no_function(node, usage)
    if not base.label and base.op != "index":
        return NotationError("only a name, a vector or a matrix has a subscript.", script.at)
    return _no_sequence(node, "has a computed index", usage)


def _no_sequence(node: Node, why: str, usage: Usage) -> NotationError:
    names, (base, script) = usage.names, node.args
    stem = base.label
    if script.op == "letters" or base.op == "index":
        cause = "Part its indices by a comma, or declare the whole of it as one name"
    elif stem in usage.bare and not names.is_declared(stem):
        cause = f"{base.shown} cannot be a sequence and a value too. Rename one of them"
    else:
        cause = f"For a sequence, declare {names.context.declare(stem, _sequence(stem, names))}"
    return NotationError(f"{node.shown} {why}. {cause}", node.at)


def _sequence(name: str, names: Names) -> str:
    """The kind of a sequence of what the name is."""
    if not names.shape(name):
        return "sequence"
    word, arguments, *_ = names.meanings[name].kind
    return f"{word}{arguments or '(m, n)' * (word == 'matrix')} sequence"


def no_function(call: Node, usage: Usage) -> NotationError:
    """Why a bracket cannot follow this name."""
    names, (head, argument, *_) = usage.names, call.args
    name, declare = head.label, usage.names.context.declare
    is_value = names.word(name) in SORTS or name in usage.bare
    wanted = None if is_value else wanted_for(head, argument, usage)
    if call.is_latex:
        problem = (
            f"{head.shown}(...) may be a call or a product, so it is not clear how far the sign "
            f"before it reaches. Use brackets, or declare {name} as a function or a sequence"
        )
    elif names.shape(name):
        other = f", or declare {declare(name, _sequence(name, names))}" * (
            names.word(name) != "noise"
        )
        problem = f"{name} is no sequence. Write {name}*(...) or an entry {name}[i]{other}"
    elif is_order_of_growth(name) and not is_value:
        problem = f"{name}(...) hides a constant. State the bound with one, as in x <= 3*sqrt(n)"
    elif _is_chance(call, names) and not is_value:
        word = head.shown.partition("_")[0]
        problem = f"{word} needs something random. Declare it, as in {declare('X', 'random')}"
        if names.has_random:
            problem = f"{word} takes one argument, and a step as its subscript: {word}_t(...)"
    elif name.lower() in ("sum", "product"):
        problem = f"this has no range. Write {name.title()}(1/i, (i, 1, n))"
    elif name.lower() in UNSUPPORTED and name not in names.meanings:
        problem = (
            f"{name} is not supported. Formulas may use powers, {', '.join(SMOOTH)}, sqrt, abs, "
            "min, max, floor, ceil, sign, mod, factorial, binomial, Sum, Product, Piecewise, "
            "d/dx[...], norm, dot, trace and inv"
        )
    else:
        problem = _unknown_function(name, argument, is_value, names)
    return NotationError(problem, call.at, wanted)


def _is_chance(call: Node, names: Names) -> bool:
    word = call.args[0].shown.partition("_")[0]
    return word not in names.meanings and word in (*STATISTICS, *PROPERTIES)


def _unknown_function(name: str, argument: Node, is_value: bool, names: Names) -> str:
    known = [*FUNCTIONS, "Sum", "Product", "Piecewise", "grad", *STRUCTURES]
    known += filter(names.is_sequence, names.meanings)
    guess = "" if name in names.meanings or len(name) < 3 else suggestion(name, known, 0.7)
    is_index = len([*summed_names(argument)]) <= 1 and len([*argument.walk()]) <= 4
    if name.endswith("_") or (is_index and not guess and not is_value):
        stem, declare = name.rstrip("_") or name, names.context.declare
        return (
            f"{name} is not a known function or sequence. Declare it, as in "
            f"{declare(stem, 'sequence')} or {declare(stem, 'convex')}"
        )
    return f"{name} is not a function.{guess or f' For a product, write {name}*(...)'}"


def wanted_for(head: Node, argument: Node, usage: Usage) -> tuple[str, str] | None:
    """A declaration under which a name before a bracket is a call."""
    if head.op == "index" and head.args[0].label == "Pi" and head.args[1].label:
        return head.args[1].label, "convex_set"
    is_bound = any(each.op == "bound" for each in head.walk())
    if head.op == "index" and (is_bound or usage.names.is_sequence(head.args[0].label)):
        return _family_name(head, usage), SOME_FAMILY
    is_loss = letter_of(head.label) in _LOSSES and is_vector(usage.shapes.of(argument))
    kind = "any_function" if is_loss else SOME_FUNCTION
    kind = "sequence" if argument.bare.label in COUNTERS else kind
    return (head.label, kind) if head.label else None


def _family_name(member: Node, usage: Usage) -> str:
    """Beside a function f, the family of the f_i needs a name of its own."""
    stem = member.args[0].label if member.args else "h"
    return f"{stem}_j" if usage.names.is_map(stem) or stem in usage.bare else stem


def check_subject(node: Node, fields: Sequence[str], usage: Usage) -> None:
    names, (noun, kind) = usage.names, _NOUNS[fields[0]]
    if not names.is_declared(node.label) and any(each.op == "bound" for each in node.walk()):
        name = _family_name(node, usage)
        fix = names.context.declare(name, f"{kind} family")
        wanted = (name, SOME_FAMILY) if fields[0] == "grad" else None
        raise NotationError(f"this needs a family, so declare one, as in {fix}", node.at, wanted)
    if names.is_family(node.label) and not (node.op == "member" and node.args):
        name = node.label
        raise NotationError(f"{name} is a family, so it needs an index, as in {name}[j].", node.at)
    if field_of(names.word(node.label)) not in fields:
        name = node.label or "f"
        problem = f"this needs {noun}, so declare what {name} is, as in"
        wanted = name, SOME_FUNCTION if fields[0] == "grad" else kind
        raise NotationError(f"{problem} {names.context.declare(name, kind)}", node.at, wanted)


def check_is_integer(index: Node, usage: Usage) -> None:
    if usage.names.word(index.text) != "integer":
        problem = (
            f'this "for all" ranges over integers, and {index.text} is declared otherwise. '
            f'For reals, write "for all 0 <= {index.text} <= 1".'
        )
        raise NotationError(problem, index.at)


def check_is_number(node: Node, usage: Usage) -> None:
    """Where a vector or a matrix is expected, no name may be a number for want of a kind."""
    names = usage.names
    for each in node.bare, *node.bare.args:
        if (found := names.reference(each)) and found.places and each.text == "_":
            fix = f'For iterates, declare {found.name} a "vector sequence".'
            raise NotationError(
                f"{each.shown} is an entry, where a vector is needed. {fix}", each.at
            )
    if not (unknown := list(dict.fromkeys(_open_names(node, usage)))):
        return
    capital = next((name for name in unknown if name[:1].isupper()), None)
    name, kind = (capital, SOME_MATRIX) if capital else (unknown[-1], "vector")
    kind = f"{kind} sequence" if names.is_sequence(name) else kind
    problem = (
        f"it is not clear what is a vector or a matrix here. Declare {', '.join(unknown)}: each as "
        f'"real", "vector" or "matrix(m, n)", as in {names.context.declare(name, kind)}'
    )
    raise NotationError(problem, node.at, (name, kind))


def _open_names(node: Node, usage: Usage) -> Iterator[str]:
    if reference := usage.names.reference(node):
        yield from [reference.name] if usage.names.is_open(reference.name) else []
    elif node.op not in ("over", "mod", "call", "norm", "abs", "dot", "apply", "root", "index"):
        parts = node.args[:1] if node.op in ("frac", "pow", "mean") else node.args
        for each in parts[-1:] if node.op == "ranged" else parts:
            yield from _open_names(each, usage)


def check_kind(node: Node, usage: Usage, signs: Signs) -> None:
    """What a hypothesis says of a name must be what the name is."""
    element, *sizes = node.args
    shape, word = usage.shapes.of(element), usage.names.word(element.label)
    actual = (
        "matrix"
        if is_matrix(shape)
        else "vector"
        if shape
        else "integer"
        if word == "integer"
        else "real"
    )
    if node.text == "maybe 0" and not signs.is_positive(element):
        fix = r"Write the bound, as in n \ge 1, or a set such as \mathbb{N}_0 or \mathbb{R}_{>0}."
        raise NotationError(f"this set may or may not hold 0. {fix}", node.at)
    if node.text == "interval" and actual == "integer" and not usage.is_index(element.label):
        problem = f"this is an interval of reals, but {element.shown} is declared an integer."
        raise NotationError(problem, node.at)
    if node.text in (*SORTS, "vector", "matrix") and actual != node.text:
        raise NotationError(
            f"this says {node.text}, but the name is {actual}. Declare it.", node.at
        )
    for typed, size in zip(sizes, shape, strict=False):
        is_said = sum(each.label == typed.label for each in usage.nodes if each.op == "name") > sum(
            x.label == typed.label for each in usage.nodes if each.op == "kind" for x in each.args
        )
        is_plain = size == usage.names.dimension and typed.label and not is_said
        if (typed.label or typed.text) != text(size) and not is_plain:
            raise NotationError(
                f"{element.shown} has another size. Declare it with this one.", node.at
            )
