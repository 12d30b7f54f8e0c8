"""The first pass over a tree. It joins each call to its arguments, and marks the bound names."""

from dataclasses import replace

from certiform.verify.kernel.names import is_name
from certiform.verify.language.elaborate.chance import PROPERTIES
from certiform.verify.language.elaborate.functions import FUNCTIONS
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.norms import with_norm
from certiform.verify.language.elaborate.quantifiers import (
    EXTREMA,
    between_functions,
    family_member,
    over_values,
)
from certiform.verify.language.elaborate.shapes import OF_A_MAP
from certiform.verify.language.elaborate.spectra import with_spectra
from certiform.verify.language.elaborate.structures import STRUCTURES
from certiform.verify.language.kinds import MAPS
from certiform.verify.language.syntax import INFINITY, STATISTICS, Node, inverse, name, number

INFINITIES = ("oo", "inf", "Inf", "infinity")
INDEX_LETTERS = "ijkl"
MEANS = ("E", "𝔼")
_BINDERS = ("ranged", "for_all", "diagonal", "derivative")
_OWN_OPS = {"norm": 1, "dot": 2, "transpose": 1}
"""The functions that LaTeX has a notation for, each with its number of arguments."""
_PROJECTIONS = ("Pi", "P", "Pcal")
Scope = dict[str, bool]
"""Each bound name, and whether it is an integer."""


def bind(node: Node, names: Names, scope: Scope | None = None) -> Node:
    scope = scope or {}
    label = node.text if node.op in ("letters", "word") else node.label
    if label in scope and (node.op != "letters" or not node.is_latex):
        return replace(node, op="bound", args=(), text=label, label=label, is_integer=scope[label])
    if not node.args:
        return node
    node = (node.op == "for_all" and over_values(node, names)) or node
    if _is_extremum(node, names):
        node = Node("extremum", node.at, node.args[:0:-1], node.args[0].text)
    if node.op in ("every", "extremum"):
        scope = {name: each for name, each in scope.items() if name != node.args[0].label}
    if member := family_member(node, names):
        return member.with_args(bind(member.args[0], names, scope))
    if node.op in _BINDERS:
        return _binder(node, names, scope)
    if node.op == "letters" and not node.is_latex and _is_word(node, scope):
        return Node("word", node.at, text=node.text)
    is_stem = node.op in ("index", "apply") and node.args[0].op == "name"
    parts = (bind(each, names, scope) for each in node.args[is_stem:])
    node = node.with_args(*node.args[:is_stem], *parts)
    match node.op:
        case "mul" if node.is_latex:
            return _with_calls(node, names)
        case "apply" if node.is_latex:
            return _applied(node.args[0], node.args[1:], names) or node
        case "apply" | "index" if node.text != "_" and (chance := _chance(node, names, scope)):
            return chance
        case "apply" | "index" if is_stem and node.text != "_":
            return with_norm(_function(node, names, scope) or node, names)
        case "extremum" if _is_of_a_function(node, names):
            return node.with_args(node.args[1].args[0])
        case "norm" | "call":
            return with_norm(node, names)
        case "relation" if node.is_latex:
            return with_spectra(between_functions(node, names) or node, names)
        case "relation":
            return between_functions(node, names) or node
        case "pow" if _is_inverse_transpose(node, names):
            return Node("transpose", node.at, (inverse(node.args[0], node.at),), "-T")
    return node


def _binder(node: Node, names: Names, scope: Scope) -> Node:
    index, *others = node.args
    at = 0 if node.op == "derivative" else len(others) - 1
    inner = {**scope, index.label: node.op != "derivative"}
    parts = [bind(x, names, inner if place == at else scope) for place, x in enumerate(others)]
    if node.op == "derivative" and not parts[1:]:
        return replace(node, args=(index, *parts, bind(index, names, scope)), text="here")
    is_range = node.op in ("ranged", "for_all") and parts[2:] and not node.is_latex
    if is_range and parts[1].label in INFINITIES and parts[1].label not in names.meanings:
        parts[1] = number(INFINITY, parts[1].at)
    if node.op == "for_all" and parts[2:] and parts[1].op == "number" and parts[1].text == INFINITY:
        del parts[1]
    return node.with_args(replace(index, op="bound", args=(), text=index.label), *parts)


def _is_extremum(call: Node, names: Names) -> bool:
    """In plain text, inf(body, u) or inf(f). A declared name beats it."""
    head = call.args[0]
    is_call = call.op == "apply" and len(call.args) <= 3 and not call.is_latex
    return is_call and head.op == "name" and head.text in {*EXTREMA} - names.meanings.keys()


def _is_of_a_function(extremum: Node, names: Names) -> bool:
    """inf_x f(x) is inf f, also where x names the iterates."""
    index, *others = extremum.args
    if [each.op for each in others] != ["apply"] or not names.is_sequence(index.label):
        return False
    function, *points = others[0].args
    return names.is_map(function.label) and [x.bare.label for x in points] == [index.label]


def _is_word(letters: Node, scope: Scope) -> bool:
    """Plain text has words in subscripts, as in lr_decay, where LaTeX has them upright."""
    return len(letters.text) > 2 and not {*letters.text} <= {*scope, *INDEX_LETTERS}


def _is_inverse_transpose(power: Node, names: Names) -> bool:
    """A^{-T}, of what has a matrix in it."""
    base, exponent = power.args
    if exponent.op != "neg" or exponent.args[0].label != "T":
        return False
    return base.bare.op != "norm" and any(
        names.shape(x.label) for x in (base.bare, *base.bare.args)
    )


def _chance(node: Node, names: Names, scope: Scope) -> Node | None:
    """E_t(X), P(A), known(X, t) and their kin in plain text, once something is declared random."""
    head, *arguments = node.args
    if node.is_latex or not names.has_random or head.label in (*names.meanings, *scope):
        return None
    if node.op == "apply" and head.text in PROPERTIES:
        return Node("property", node.at, (*arguments,), head.text)
    word, _, script = (head.label or (head.args[0].label if head.text == "_" else "")).partition(
        "_"
    )
    if word not in STATISTICS or word in (*names.meanings, *scope) or len(arguments) != 1:
        return None
    if not head.label:
        arguments.append(head.args[1])
    elif script.isascii() and script.isdecimal():
        arguments.append(number(script, head.at))
    elif is_name(script):
        arguments.append(bind(name(script, head.at), names, scope))
    elif head.label != word:
        return None
    if STATISTICS[word] == "E":
        return Node("mean", node.at, (*arguments,))
    return Node("statistic", node.at, (*arguments,), STATISTICS[word])


def _function(node: Node, names: Names, scope: Scope) -> Node | None:
    """A call in plain text of one of the language's functions. A declared name beats it."""
    head, *arguments = node.args
    if head.text in names.meanings or head.text in scope:
        return None
    if head.text in MEANS and len(arguments) == 1:
        return Node("mean", node.at, (*arguments,), node.text)
    word = head.text if head.text in (*STRUCTURES, "e") else head.text.lower()
    if node.op == "index" or (word == "e" and not any(names.shapes())):
        return None
    if _OWN_OPS.get(word) == len(arguments):
        return Node(word, node.at, (*arguments,))
    is_known = word in FUNCTIONS or word in STRUCTURES or word in (*OF_A_MAP, *MAPS, "has_prox")
    return Node("call", node.at, (*arguments,), word) if is_known or head.text == "e" else None


def _with_calls(product: Node, names: Names) -> Node:
    factors: list[Node] = []
    for factor in product.args:
        if factors and factor.follows and (call := _call(factors[-1], factor, names)):
            factors[-1] = replace(call, follows=factors[-1].follows)
        else:
            factors.append(factor)
    return product.with_args(*factors) if factors[1:] else factors[0]


def _call(head: Node, factor: Node, names: Names) -> Node | None:
    """The head applied to the bracket with which the factor starts. Any scripts go on the call."""
    if _is_mean(head, names):
        is_norm = any(each.op in ("norm", "dot") for each in (factor, *factor.args[:1]))
        if is_norm or factor.op == "bracket":
            return Node("mean", head.at, (factor, *head.args[1:]))
    if factor.op in ("bracket", "list") and argument_of(factor):
        return _applied(head, factor.args if factor.op == "list" else (factor,), names)
    if argument_of(factor) and (call := _call(head, factor.args[0], names)) and call.op != "mean":
        return factor.with_args(call, *factor.args[1:])
    return None


def _applied(head: Node, arguments: tuple[Node, ...], names: Names) -> Node | None:
    if names.is_map(head.label) or names.is_sequence(head.label):
        return Node("apply", head.at, (head, *arguments))
    is_projection = head.op == "index" and head.args[0].label in _PROJECTIONS
    if is_projection and names.is_map(head.args[1].label):
        return Node("call", head.at, (head.args[1], *arguments), "proj")
    return None


def _is_mean(head: Node, names: Names) -> bool:
    """An E that is not blackboard bold is a mean only where something is declared random."""
    stem = head.args[0] if head.op == "index" else head
    is_free = stem.label == "E" and names.meanings.keys().isdisjoint(("E", head.label))
    return is_free and names.has_random


def argument_of(factor: Node) -> Node | None:
    """The printed bracket with which it starts, before any scripts."""
    if factor.op in ("bracket", "list"):
        return argument_of(factor.args[0]) if factor.text == "{" else factor
    has_script = factor.op in ("pow", "transpose", "index") or factor.text == "factorial"
    return argument_of(factor.args[0]) if has_script else None
