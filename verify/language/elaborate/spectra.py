r"""Finds the eigenvalues and singular values in LaTeX, such as \lambda_k(A) and \sigma_{\max}(A).

The same letters are often numbers, as in \lambda_t (A - B) x. So they are read as calls only in a
formula where one of them can be nothing else. A declared name stays a name.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.shapes import Shapes, is_matrix
from certiform.verify.language.spelling import letter_of
from certiform.verify.language.syntax import ORDERS, Node

_FUNCTIONS = {"lambda": "eig", "sigma": "sv"}
_ENDS = ("max", "min")
_KEEP_NUMBERS = ("add", "minus", "neg", "bracket", "frac", "abs", "ranged")


def with_spectra(formula: Node, names: Names) -> Node:
    letters = {*_certain(formula, names, is_number=False)}
    return _called(formula, letters, names) if letters else formula


def _letter(head: Node, factor: Node, names: Names) -> str:
    """Of a head with a subscript, if a bracket with a matrix in it follows."""
    head = head.args[0] if head.op == "pow" and head.args[1].op == "number" else head
    letter, _, end = head.label.partition("_")
    letter = head.args[0].label if head.op == "index" and head.text == "_" else letter
    is_free = letter in _FUNCTIONS and names.meanings.keys().isdisjoint((letter, head.label))
    is_free = is_free and (head.op == "index" or end in _ENDS)
    if not (is_free and factor.follows and (bracket := _bracket(factor))):
        return ""
    capitals = (x.label for x in bracket.walk() if letter_of(x.label).isupper())
    is_known = is_matrix(Shapes(names).of(bracket))
    return letter if is_known or any(map(names.is_open, capitals)) else ""


def _bracket(factor: Node) -> Node | None:
    bracket = factor.args[0] if factor.op == "pow" else factor
    return bracket if bracket.op == "bracket" and bracket.text != "{" else None


def _certain(node: Node, names: Names, is_number: bool) -> Iterator[str]:
    """Its bracket holds one name; or a declared matrix, where only a number can stand."""
    for head, factor in pairwise(node.args if node.op == "mul" else ()):
        if (letter := _letter(head, factor, names)) and (bracket := _bracket(factor)):
            has_matrix = is_matrix(Shapes(names).of(bracket))
            is_end = head.label.partition("_")[2] in _ENDS
            if bracket.bare.label or (has_matrix and (is_end or (is_number and _alone(node)))):
                yield letter
    is_ordered = node.op == "relation" and node.text in ORDERS
    for each in node.args:
        yield from _certain(each, names, is_ordered or (is_number and node.op in _KEEP_NUMBERS))


def _alone(product: Node) -> bool:
    """Whether nothing but numerals stands before the head and its bracket, and nothing after."""
    return all(each.op == "number" for each in product.args[:-2])


def _called(node: Node, letters: set[str], names: Names) -> Node:
    node = node.with_args(*(_called(each, letters, names) for each in node.args))
    if node.op != "mul":
        return node
    factors = [node.args[0]]
    for factor in node.args[1:]:
        if (letter := _letter(factors[-1], factor, names)) in letters:
            factors[-1] = replace(_call(letter, factors[-1], factor), follows=factors[-1].follows)
        else:
            factors.append(factor)
    return node.with_args(*factors) if factors[1:] else factors[0]


def _call(letter: str, head: Node, factor: Node) -> Node:
    """A power, on the letter or on the bracket, goes on the call."""
    if factor.op == "pow":
        return factor.with_args(_call(letter, head, factor.args[0]), factor.args[1])
    if head.op == "pow":
        return head.with_args(_call(letter, head.args[0], factor), head.args[1])
    if (end := head.label.partition("_")[2]) in _ENDS:
        return Node("call", head.at, (factor,), f"{_FUNCTIONS[letter]}_{end}")
    return Node("call", head.at, (factor, head.args[1]), _FUNCTIONS[letter])
