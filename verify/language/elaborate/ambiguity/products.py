"""Two things side by side may be a product, a call, one name, or an operator and its operand."""

import re
from itertools import pairwise

from certiform.verify.language.elaborate.advice import SOME_MATRIX, wanted_for
from certiform.verify.language.elaborate.binding import argument_of
from certiform.verify.language.elaborate.shapes import is_vector, product_shape
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.elaborate.usage import calls as calls_in
from certiform.verify.language.spelling import COUNTERS, SMALL_GREEK, is_order_of_growth, letter_of
from certiform.verify.language.syntax import Node, NotationError

_CONSTANTS = {*SMALL_GREEK, *"abcdeijkmnstwxyzBCDKLMNT"} - {"sigma", "xi", "chi"}
"""Before a sum in brackets these are factors, as in η(1 - β)."""
_FUNCTIONS = (*"fghEFHP", "ell", "phi", "varphi", "psi", "zeta", "Phi", "Psi", "Gamma")
"""These never are. Any other letter is one before a sum that starts with a number."""
_ITERATES = (*"abwxyz",)
_DIFFERENTIALS = ("d", "delta")
_WORD = re.compile("[A-Za-z]{2,}")


def calls(product: Node, usage: Usage) -> None:
    names = usage.names
    for head, factor in calls_in(product):
        reference, bracket = names.reference(head), argument_of(factor)
        if reference is None or bracket is None:
            continue
        name, inner = reference.name, bracket.bare
        is_plain = inner.op in ("number", "name", "index", "bound")
        if is_plain and usage.shapes.of(head) and not usage.shapes.of(inner):
            fix = r"Write x_i for an entry or an iterate, or \cdot for a product."
            raise NotationError(f"{head.shown} is no function. {fix}", head.at)
        if is_plain and names.is_sequence(name) and not reference.indices:
            raise NotationError(f"for a power of a value, write {head.shown}(t)^2.", head.at)
        if names.is_declared(name) and bracket.op != "list":
            continue
        if name in usage.values or names.evidence(name) == "prose":
            # Only a power of something with scripts, or of a sum, needs a bracket.
            has_scripts = bool(inner.args) or "^" in inner.typed
            is_needed = not is_plain or (has_scripts and factor.op in ("pow", "transpose"))
            is_call = bracket.op == "list" or not is_needed
        elif is_order_of_growth(name):
            problem = f"{head.shown}(...) hides a constant. State the bound with one."
            raise NotationError(problem, head.at)
        else:
            is_call = is_plain or not _is_factor(head, factor, usage)
        if is_call:
            fix = f'Declare {name} as a function, such as "convex", as a "sequence" or as "real"'
            if reference.indices:
                fix = f'Declare {name} as a family, such as "convex family", or a "sequence"'
            fix += r"; or write \cdot for a product."
            problem = f"{head.shown}(...) may be a call or a product. {fix}"
            wanted = None if name in usage.values else wanted_for(head, inner, usage)
            raise NotationError(problem, head.at, wanted)


def _is_factor(head: Node, factor: Node, usage: Usage) -> bool:
    """For a name that occurs only before brackets. A product needs its bracket, and a call none."""
    inner, letter = (
        (argument_of(factor) or factor).bare,
        letter_of(head.label or head.args[0].label),
    )
    is_needed = inner.op == "add" or (factor.op == "pow" and inner.op != "list")
    is_special = head.label.startswith("Lhat") or head.label.endswith(("_min", "_max"))
    if not is_needed or is_special or (len(letter) > 1 and letter not in (*SMALL_GREEK, "Delta")):
        return False
    if factor.follows == "spaced" or (letter == "g" and head.op == "index"):
        return letter != "f"
    if _is_shifted(inner) and (letter in _ITERATES or len(usage.arguments[head.label]) > 1):
        return False
    starts_with_number = inner.op == "add" and inner.args[0].op == "number"
    return letter not in _FUNCTIONS and (letter in _CONSTANTS or starts_with_number)


def _is_shifted(node: Node) -> bool:
    """As t + 1 is."""
    parts = [each for each in node.walk() if not each.args]
    is_counted = len(parts) == 2 and parts[0].label in COUNTERS and parts[1].op == "number"
    return node.op == "add" and is_counted and not node.args[0].args


def operators(product: Node, usage: Usage) -> None:
    """A letter that never stands alone may act on what follows it, as in ΔW, dx and EX."""
    for first, second in pairwise(product.args):
        name = first.args[0].label if first.op == "index" and not first.font else first.label
        is_upright = first.font == "upright" or (name == "E" and bool(first.font))
        is_suspect = is_upright or name in ("Delta", "E", *_DIFFERENTIALS)
        if not (second.follows and is_suspect) or usage.names.is_declared(first.label or name):
            continue
        operands = usage.followers.get(first.label, [])
        is_alone = len(operands) < len(usage.spelt.get(first.label, ()))
        letters = {x.label for each in operands for x in (each, *each.args[:1]) if x.label}
        if name in _DIFFERENTIALS:
            is_integral = name == "d" and first.follows == "spaced" and bool(letters)
            is_operator = first.op == "name" and (is_integral or len(letters) > 1)
        else:
            is_operator = name != "Delta" or (first.op == "name" and bool(letters))
        if is_operator and (not is_alone or (is_upright and name == "E")):
            fix = r"Declare what is random" if name == "E" else r"Give the two one name"
            raise NotationError(
                f"{first.shown} may act on what follows it. {fix}; or for a product, write "
                rf'\cdot, or declare {first.label or name} "real".',
                first.at,
            )


def words(product: Node, usage: Usage) -> None:
    """In italics, a declared name of several letters is printed as their product."""
    for factor in product.args[:-1] if product.is_latex else ():
        found = _WORD.match(factor.at.source.text, factor.at.offset)
        if found and factor.op == "name" and usage.names.is_declared(found[0]):
            problem = rf"TeX reads {found[0]} as a product of letters. Write \mathrm{{{found[0]}}}."
            raise NotationError(problem, factor.at)


def matrices(product: Node, usage: Usage) -> None:
    """A capital before a vector or beside a matrix may be a matrix, but not the L of LI."""
    names, shapes = usage.names, [*map(usage.shapes.of, product.args)]
    if all(usage.shapes.is_identity(each) for each in product.args if usage.shapes.of(each)):
        return
    for at, factor in enumerate(product.args):
        reference = names.reference((factor.args[0] if factor.op == "pow" else factor).bare)
        if shapes[at] or reference is None or not reference.name[:1].isupper():
            continue
        name, before = reference.name, product_shape(shapes[:at])
        is_beside = product_shape(shapes[at + 1 :]) or (before and not is_vector(before))
        if is_beside and names.is_open(name) and name not in usage.numbers:
            fix = (
                f'Declare it "matrix(m, n)" or "real", as in {names.context.declare(name, "real")}'
            )
            kind = f"{SOME_MATRIX} sequence" if names.is_sequence(name) else SOME_MATRIX
            raise NotationError(
                f"{name} may be a matrix or a number. {fix}", factor.at, (name, kind)
            )
