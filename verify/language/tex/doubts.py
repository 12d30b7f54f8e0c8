"""Notation that has a reading, but may well be meant otherwise: refused, or warned of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from certiform.verify.language.tex.inference import COUNTERS, bare_names
from certiform.verify.language.tex.kinds import NUMBER, Kinds, is_function
from certiform.verify.language.tex.nodes import Node
from certiform.verify.language.tex.tokens import TexError

_GROWTH = re.compile(r"(?:[Oo]|Theta|Omega)(?:cal|tilde)*(?:_.*)?")
_DECORATED = r"(?:hat|tilde|bar|star|'+)*(?:_.*)?"
_FUNCTION = re.compile(rf"(?:[fFE]|Phi|Psi|Gamma|Lhat|[A-Z]cal){_DECORATED}")
_OFTEN_FUNCTION = re.compile(rf"(?:[ghP]|phi|varphi|psi|ell){_DECORATED}")
"""These are factors before a sum in brackets, which a product needs, and calls before the rest."""
_ORDERS = ("<", "<=", ">=", ">")
SOME_MATRIX, SOME_FUNCTION = "matrix(d, d)", "convex"
"""What `scan` puts in its suggestion, where the notation does not tell the size or the class."""


class Doubts:
    """Judges each formula by how all the formulas of its claim use their names."""

    def __init__(self, kinds: Kinds, formulas: Sequence[Node], words: Collection[str]) -> None:
        """`words` are the names that formulas in the text language use as values."""
        self._kinds, self._bare = kinds, bare_names(formulas)
        nodes = [node for formula in formulas for node in formula.walk()]
        called = {part for node in nodes for head, _ in _calls(node) for part in head.walk()}
        called |= {node.args[0] for node in nodes if node.op in ("grad", "prox")}
        self._values = {*words, "pi", *self._names(x for x in nodes if x not in called)}
        """The names that occur somewhere with no bracket after them."""
        self._numbers = {*words, *self._names(x for node in nodes for x in _numeric(node))}
        lefts = (x.args[0] for x in nodes if x.op == "relation" and x.text in ("=", ":="))
        self._equated = {y for x in lefts if len(x.args) == 2 for _, y in _calls(x)}
        """The bracket of each g(...) that is the whole left side of an equation."""
        self._indices = {node.args[0].text for node in nodes if node.op == "ranged"}
        self._styles: defaultdict[str | None, set[str]] = defaultdict(set)
        self._spellings: defaultdict[str, set[str]] = defaultdict(set)
        for node in nodes:
            if node.op == "index":
                self._styles[node.args[0].label].add(node.text)
            elif node.op == "name" and node.typed and node.typed.count("\\") < 2:
                letter = node.at.text if node.at.text.endswith("epsilon") else node.text
                self._spellings[node.text].add(f"bold {letter}" if node.at.bold else letter)

    def _names(self, nodes: Iterator[Node]) -> Iterator[str]:
        return (found.name for node in nodes if (found := self._kinds.reference(node)))

    def warnings(self, formula: Node) -> list[str]:
        """Raises a `TexError` at the first doubt that is too grave for a warning."""
        found: list[str] = []
        for node, bound in formula.scoped():
            found += filter(None, [node.note])
            for head, bracket in _calls(node):
                found += self._call(head, bracket, bound)
            if node.op == "mul":
                self._check_factors(node)
                found += self._differences(node)
            elif node.op == "index" and len(self._styles[node.args[0].label]) > 1:
                problem = "one letter has an index below and an index above. Keep to one place."
                raise TexError(problem, node.at)
            elif node.op == "pow" and self._may_be_square(node):
                problem = "this may be a power of the sequence or a value of it. Give its index."
                raise TexError(problem, node.at)
            elif node.op == "name":
                found += self._name(node)
                if node.text in (self._indices - bound) & self._kinds.implied.keys():
                    fix = f"For every {node.text} in a hypothesis, add \\forall."
                    found.append(f"{node.text} outside the sum is one integer. {fix}")
            elif node.op == "relation" and (stem := iterated(node, self._kinds)):
                found.append(f"{stem}^t is read as a power. For iterates, declare a sequence.")
        return found

    def _may_be_square(self, power: Node) -> bool:
        base, exponent = power.args
        is_square = exponent.op == "number" and exponent.text not in ("0", "1")
        return is_square and self._kinds.is_sequence(base.label) and "_" in self._styles[base.label]

    def _name(self, node: Node) -> Iterator[str]:
        stem = node.text.removesuffix("star").removesuffix("_")
        is_optimum = stem != node.text and is_function(self._kinds.of(stem) or "real")
        if is_optimum and node.text not in self._kinds.declared:
            yield f"{node.text} is any number, not the least value of {stem}, unless that is given."
        spellings = sorted(self._spellings[node.text])
        if spellings[1:] and node.text in self._bare:
            yield f"{' and '.join(spellings)} are read as one variable."
        elif node.at.bold and node.text in self._bare and not self._kinds.of(node.text):
            yield f"the bold {node.text} is read as a number. Declare it, if it is none."

    def _differences(self, product: Node) -> Iterator[str]:
        for first, second in pairwise(product.args):
            name = (second.args[0] if second.op == "pow" else second).label or ""
            is_open = first.label == "Delta" and "Delta" not in self._kinds.declared
            if is_open and name[:1].islower():
                yield f"\\Delta {name} is read as a product. For a name, write \\Delta_{{{name}}}."

    def _call(self, head: Node, bracket: Node, bound: frozenset[str]) -> Iterator[str]:
        """A name before a bracket is a factor, if it is used as a value or looks like no call."""
        reference = self._kinds.reference(head)
        if reference is None or reference.name in bound:
            return
        name, inner = reference.name, bracket.bare
        inner = inner.args[0] if inner.op == "neg" else inner
        is_plain = bracket.op == "bracket" and (inner.op == "number" or inner.label is not None)
        is_plain = is_plain or (bracket.op == "bracket" and inner.op == "index")
        if is_plain and self._kinds.shape(head) != NUMBER == self._kinds.shape(inner):
            fix = r"Write x_i for an entry or an iterate, or \cdot for a product."
            raise TexError(f"{head.typed} is no function. {fix}", head.at)
        if is_plain and self._kinds.is_sequence(name) and not reference.index:
            raise TexError(f"for a power of a value, write {head.typed}(t)^2.", head.at)
        if name in self._kinds.declared:
            return
        is_factor = bracket.bare.op == "add" and bracket not in self._equated
        may_be_function = _OFTEN_FUNCTION.fullmatch(name) and not is_factor
        is_call = is_plain or _FUNCTION.fullmatch(name) or may_be_function
        if name in self._values:
            if is_plain:
                yield f"{name}(...) is read as a product, since {name} is a value elsewhere."
        elif _GROWTH.fullmatch(name):
            problem = f"{head.typed}(...) hides a constant. State the bound with one."
            raise TexError(problem, head.at)
        elif reference.index and is_call:
            raise TexError(
                f"{head.typed}(...) may be a call or a product. A sequence of functions is not "
                f'supported. For a product, write \\cdot, or declare {name} a "sequence".',
                head.at,
            )
        elif is_call or (len(name) > 1 and head.at.words):
            raise TexError(
                f"{head.typed}(...) may be a call or a product. Declare {name} as a function, such "
                f'as "convex", as a "sequence" or as "real"; or write \\cdot for a product.',
                head.at,
                wanted_for(head, inner.label),
            )
        else:
            yield f"{name}(...) is read as a product."

    def _check_factors(self, product: Node) -> None:
        """A capital before a vector or beside a matrix may be a matrix."""
        shapes = [self._kinds.shape(each) for each in product.args]
        for at, factor in enumerate(product.args):
            base = factor.args[0] if factor.op == "pow" else factor
            reference = self._kinds.reference(base.bare)
            if reference is None or not reference.name[:1].isupper() or shapes[at] != NUMBER:
                continue
            name = reference.name
            is_known = name in self._kinds.declared or self._kinds.of(name) == "integer"
            before, after = Kinds.product(shapes[:at]), Kinds.product(shapes[at + 1 :])
            is_beside = after != NUMBER or before.columns != "1"
            if is_beside and not is_known and name not in self._numbers:
                raise TexError(
                    f'{name} may be a matrix or a number. Declare it "matrix(m, n)" or "real".',
                    factor.at,
                    (name, SOME_MATRIX),
                )


def wanted_for(head: Node, argument: str | None) -> tuple[str, str] | None:
    """A declaration under which a name before a bracket is a call."""
    if head.op == "index" and head.args[0].label == "Pi" and head.args[1].label:
        return head.args[1].label, "convex_set"
    kind = "sequence" if argument in COUNTERS else SOME_FUNCTION
    return (head.label, kind) if head.label else None


def _calls(node: Node) -> Iterator[tuple[Node, Node]]:
    """Each factor that a bracket follows, with that bracket."""
    for before, factor in pairwise(node.args if node.op == "mul" else ()):
        if factor.follows:
            head = before.args[0] if before.op == "pow" else before
            is_euler = before.op == "pow" and head.label == "e"
            if head.op in ("name", "index") and not is_euler:
                is_raised = factor.op == "pow" and factor.args[0].bare.label is not None
                yield head, factor.args[0] if is_raised else factor


def _numeric(node: Node) -> Iterator[Node]:
    """Its parts that can only be numbers."""
    if node.op == "relation" and node.text in _ORDERS:
        for side in node.args:
            factors = side.args if side.op == "mul" else (side,)
            is_simple = all(x.op in ("name", "number", "index", "norm") for x in factors)
            yield from factors if is_simple else ()
    elif node.op in ("frac", "over"):
        below = node.args[-1].bare
        if all(each.op not in ("norm", "dot", "transpose", "call") for each in below.walk()):
            yield from below.walk()


def iterated(relation: Node, kinds: Kinds) -> str | None:
    """The x of x^{t+1} = x^t - ..., where the superscripts look more like indices than powers."""
    left, right = relation.args
    if left.op != "pow" or relation.text != "=" or not (stem := left.args[0].label):
        return None
    if kinds.of(stem) or left.args[1].op not in ("add", "name"):
        return None
    raised = [x for x in right.walk() if x.op == "pow" and x.args[0].label == stem]
    bases = {each.args[0] for each in raised}
    is_bare = any(x.label == stem and x not in bases for x in right.walk())
    has_both = {left.args[1].op, *(x.args[1].op for x in raised)} == {"add", "name"}
    return stem if has_both and not is_bare else None
