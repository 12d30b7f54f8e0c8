"""Quantifiers over reals, vectors and matrices; families; and equations between functions.

A name that `every` or an `extremum` binds stays a plain name, since it has the kind that it is
declared with. The kernel's term binds it.

A name under `for all` ranges over its declared kind. An undeclared one is an integer if it is an
index, has a `..` range or stands in `steps`, and is refused elsewhere.
"""

from collections.abc import Callable
from dataclasses import replace

from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.kinds import Kind, field_of
from certiform.verify.language.syntax import Node, NotationError, joined

EXTREMA = ("inf", "sup", "argmin")
_LINEAR = ("add", "minus", "neg", "bracket")


def over_values(for_all: Node, names: Names) -> Node | None:
    """The "for all" as an `every`, if its name is declared a real, a vector or a matrix."""
    index, *ends, formula = for_all.args
    if index.is_integer or not (names.is_declared(index.label) and _is_value(index.label, names)):
        return None
    pairs = zip((">=", "<="), ends, strict=False)
    if bounds := [Node("relation", end.at, (index, end), sign) for sign, end in pairs]:
        formula = Node("implies", for_all.at, (joined("and", bounds), formula))
    return Node("every", for_all.at, (index, formula))


def check_bound(binder: Node, names: Names) -> None:
    """The name has a kind that someone gave it, and nothing in the body hides a dependence."""
    index, body, *kinds = binder.args
    name = index.label
    what = '"for all"' if binder.op == "every" else binder.text
    is_told = kinds or binder.text == "told" or names.is_declared(name) or names.shape(name)
    if not (name and is_told and _is_value(name, names)):
        declared = " or ".join(names.context.declare(name or "u", x) for x in ("real", "vector"))
        problem = f"{what} needs a name for a real, a vector or a matrix here. Declare {declared}"
        raise NotationError(problem, index.at)
    may_be_pair = binder.op == "extremum" and not (names.shape(name) or names.context.is_printed)
    if may_be_pair and not body.mentions(name):
        problem = f"{what} is over all values of {name}, which its body does not have."
        raise NotationError(f"{problem} For one of two numbers, write min or max.", index.at)
    for each in body.walk():
        is_scripted = each.op == "index" and each.text == "_" and each.args[1].mentions(name)
        if is_scripted and not names.is_declared(each.label):
            problem = f"{each.shown} would be the same for every {name}, which is no integer."
            raise NotationError(f"{problem} Write it out, or declare it as one name.", each.at)


def _is_value(name: str, names: Names) -> bool:
    """Whether it is one real, vector or matrix, and is not random."""
    kind = names.meanings[name].kind if name in names.meanings else Kind("real")
    return kind.word in ("real", "vector", "matrix") and not (kind.indexed or kind.is_random)


def family_member(node: Node, names: Names) -> Node | None:
    """Such as h[j] or h_j. A family that is declared as f_j has the members f_i, beside an f."""
    if node.op != "index" or node.text == "^":
        return None
    base, script = node.args
    found = [base.label]
    if node.text == "_" and base.op == "name":
        if node.label in names.meanings and not names.is_family(node.label):
            return None
        found += [name for name in names.meanings if name.partition("_")[0] == base.label]
    if not (found := [name for name in found if names.is_family(name)]):
        return None
    if len({*found}) > 1:
        raise NotationError(f"this may be of the family {' or '.join(found)}. Rename one.", node.at)
    return Node("member", node.at, (script,), label=found[0], typed=base.shown)


def between_functions(relation: Node, names: Names) -> Node | None:
    """The equation as a `pointwise` one, if a function stands alone on one side of it."""

    def is_function(node: Node) -> bool:
        return field_of(names.word(node.label)) == "grad"

    def combination(node: Node) -> Node | None:
        """If it is linear in its functions. Only then do the gradients follow the same formula."""
        if is_function(node):
            return node if node.op == "member" else replace(node, op="member", args=())
        parts = [*map(combination, node.args)]
        found = [at for at, part in enumerate(parts) if part]
        is_sum = node.op in _LINEAR and len(found) == len(parts)
        is_ranged = (node.op, node.text, found) == ("ranged", "Sum", [3])
        is_multiple = len(found) == 1 and (node.op == "mul" or (node.op, *found) == ("frac", 0))
        others = (each for at, each in enumerate(node.args) if at not in found)
        if not (is_sum or is_ranged or is_multiple) or any(map(functions_in, others)):
            return None
        return node.with_args(*(x or y for x, y in zip(parts, node.args, strict=True)))

    if relation.text not in ("=", ":=") or not any(map(is_function, relation.args)):
        return None
    sides = [*filter(None, map(combination, relation.args))]
    if len(sides) < 2:
        fix = 'For any other, write "for all u: f(u) = ...".'
        problem = f"a function may be equal to a sum of multiples of functions. {fix}"
        raise NotationError(problem, relation.at)
    return Node("pointwise", relation.at, tuple(sides))


def functions_in(side: Node) -> list[Node]:
    """The functions that a side of a `pointwise` equation combines."""
    if side.op in ("member", "map"):
        return [side]
    parts = () if side.op in ("apply", "call", "extremum") else side.args
    return [each for part in parts for each in functions_in(part)]


def taken(side: Node, at: Callable[[Node], Term]) -> Node:
    """That side, with a term in the place of each of those functions."""
    if side.op == "map":
        return Node("term", side.at, term=at(side))
    return side.with_args(*(taken(x, at) if functions_in(x) else x for x in side.args))
