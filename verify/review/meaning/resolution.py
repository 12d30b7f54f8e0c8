"""Settles a syntax tree's notation: calls or products, iterates or powers, labels or indices."""

import re
from collections.abc import Callable, Sequence

from certiform.verify.language.spelling import is_order_of_growth
from certiform.verify.language.syntax import BY_DEFINITION, Node
from certiform.verify.review.entries import Passage
from certiform.verify.review.meaning import properties
from certiform.verify.review.meaning.letters import scripted
from certiform.verify.review.meaning.trees import (
    Name,
    Tree,
    UnreadError,
    applied,
    named,
    numeral,
    opaque,
    related,
    shown,
)
from certiform.verify.review.meaning.usage import Usage, bracket_after

_PLAIN = ("add", "neg", "over", "transpose", "dot", "and", "or", "not", "implies", "cases")
_UPRIGHT = re.compile(r"\\operatorname\{(\w+)\}")
_BASIS = re.compile(
    r"(basis|unit|coordinate)\s+vector|(standard|canonical)\s+basis|\\nabla_\{?[ij]"
)
"""By these words a paper shows that e_i is a unit vector."""
_SPECTRA = {"lambda": "eig", "sigma": "sv"}


class Resolution:
    """For one passage. A method that is named after an op settles the nodes that have it."""

    def __init__(self, usage: Usage, passage: Passage) -> None:
        self._usage, self._passage = usage, passage
        self._bound: dict[Name, Name] = {}

    def tree(self, node: Node) -> Tree:
        if node.op in _PLAIN:
            return Tree(node.op, self._trees(node.args))
        method: Callable[[Node], Tree] | None = getattr(self, f"_{node.op}", None)
        if method is None:
            raise UnreadError(f"a {node.op} has no value here")
        return method(node)

    def _trees(self, nodes: Sequence[Node]) -> tuple[Tree, ...]:
        return tuple(map(self.tree, nodes))

    # Names

    def _name(self, node: Node) -> Tree:
        usage = self._usage
        if (found := usage.head(node)) is None:
            base, above, below = scripted(node)
            parts = self._trees([base, *above, *below])
            if above or not all(x.op == "letters" or usage.is_count(x) for x in below):
                return opaque("#" + "^(#)" * len(above) + "_#" * len(below), *parts)
            places = (x for each in parts[1:] for x in (each.args if each.op == "list" else [each]))
            return Tree("entry", (parts[0], *places))
        name, scripts = found
        if name.bare in usage.unread:
            raise UnreadError(f"{name.text} {usage.unread[name.bare]}")
        if name in self._bound:
            return named(self._bound[name], *self._trees(scripts))
        if name in (Name("e"), Name("pi")) and not usage.is_value(name):
            return self._euler(node) if name.text == "e" else Tree("call", text="pi")
        base, _, below = scripted(node)
        is_sized = all(x.op == "name" and x.text not in "ijkt" for x in below) and not below[1:]
        if base.text == "I" and is_sized and name not in usage.defined and name not in usage.sets:
            return Tree("identity")
        if name._replace(font="") == Name("e", scripts="_") and name not in usage.defined:
            place = self.tree(scripts[0])
            if place.name.letter in ("i", "j") and _BASIS.search(node.at.source.text):
                return Tree("unit", (place,))
        is_whole = usage.is_whole(usage.key(node), self._passage)
        return named(name._replace(is_whole=is_whole), *self._trees(scripts))

    _index = _name

    def _word(self, node: Node) -> Tree:
        return opaque(node.text)

    def _letters(self, node: Node) -> Tree:
        return Tree("list", self._trees(node.args))

    def _list(self, node: Node) -> Tree:
        return opaque(f"{node.at.text}{', '.join('#' * len(node.args))})", *self._trees(node.args))

    def _through(self, node: Node) -> Tree:
        raise UnreadError("the dots leave terms to be guessed")

    def _number(self, node: Node) -> Tree:
        return numeral(node.text)

    def _euler(self, _: Node) -> Tree:
        return Tree("call", (numeral(1),), "exp")

    # Arithmetic

    def _bracket(self, node: Node) -> Tree:
        return self.tree(node.args[0])

    def _minus(self, node: Node) -> Tree:
        return Tree("neg", self._trees(node.args))

    def _frac(self, node: Node) -> Tree:
        above, below = self._trees(node.args)
        factors = above.args if above.op == "mul" and not above.text else (above,)
        return Tree("mul", (*factors, Tree("over", (below,))))

    def _root(self, node: Node) -> Tree:
        radicand, order = self._trees(node.args)
        return Tree("pow", (radicand, Tree("mul", (numeral(1), Tree("over", (order,))))))

    def _mul(self, node: Node) -> Tree:
        factors, nodes = [], [*node.args]
        while nodes:
            factor = nodes.pop(0)
            if factor.op == "over" and nodes and self._is_call(factor.args[0], nodes[0]):
                factors.append(Tree("over", (self._called(factor.args[0], nodes.pop(0)),)))
            elif nodes and self._is_call(factor, nodes[0]):
                factors.append(self._called(factor, nodes.pop(0)))
            else:
                factors.append(self._factor(factor, is_last=not nodes or nodes[0].op == "over"))
        text = "." if node.text == r"\cdot" else ""
        return Tree("mul", tuple(factors), text) if factors[1:] else factors[0]

    def _factor(self, node: Node, is_last: bool) -> Tree:
        return self._pow(node, is_last) if node.op == "pow" else self.tree(node)

    def _is_call(self, head: Node, factor: Node) -> bool:
        if head.op == "pow" and head.args[1].text == "T" and not self._is_iterate(head, False):
            return self._usage.callee(head) in self._usage.functions and bool(bracket_after(factor))
        found = self._usage.head(head)
        is_index = found and self._bound.get(found[0], found[0]).is_whole
        return not is_index and self._usage.is_call(head, factor, self._passage)

    def _called(self, head: Node, factor: Node) -> Tree:
        """A script on the bracket goes on the call."""
        if factor.op in ("pow", "transpose", "index"):
            call = self._called(head, factor.args[0])
            if factor.op == "pow":
                return self._raised(call, factor.args[1])
            if factor.op == "transpose":
                return Tree("transpose", (call,))
            return opaque(f"#{factor.text}#", call, self.tree(factor.args[1]))
        bracket = factor.args[0] if factor.text == "{" else factor
        return self._at(head, bracket.args)

    def _apply(self, node: Node) -> Tree:
        return self._at(node.args[0], node.args[1:])

    def _at(self, head: Node, nodes: Sequence[Node]) -> Tree:
        usage, name, arguments = self._usage, self._usage.callee(head), self._trees(nodes)
        if is_order_of_growth(name.text) and not name.scripts and name not in usage.functions:
            raise UnreadError("an order of growth hides a constant")
        function = self._function(head)
        if name in usage.projections and len(nodes) == 1 and head.op != "pow":
            return Tree("proj", (self.tree(usage.projections[name]), *arguments))
        letter, _, end = name.text.partition("_")
        if letter in _SPECTRA and end in ("min", "max") and len(nodes) == 1 and head.op != "pow":
            return Tree("call", arguments, f"{_SPECTRA[letter]}_{end}")
        if usage.is_sequence(name, nodes):
            scripts = function.name.scripts + "(" * len(nodes)
            return named(function.name._replace(scripts=scripts), *function.args, *arguments)
        return applied(function, *arguments)

    def _function(self, node: Node) -> Tree:
        """What is called, with its indices. A power of it, or its inverse, is another function."""
        node = node.bare
        base = node.args[0] if node.op == "pow" else node
        if (found := self._usage.head(base)) is None:
            raise UnreadError("only a function with a name is read here")
        name, indices = self._bound.get(found[0], found[0]), self._trees(found[1])
        if base is node:
            return named(name, *indices)
        script = self.tree(node.args[1])
        if next(script.free(), None):
            return named(name._replace(scripts=f"^{name.scripts}"), script, *indices)
        label = "inv" if shown(script) == "-1" else f"^{shown(script)}"
        return named(name._replace(text=f"{name.text}_{label}"), *indices)

    def _is_iterate(self, node: Node, is_last: bool) -> bool:
        if node.args[1].text == "T" and not (
            self._usage.has_horizon() and (is_last or self._usage.has_top)
        ):
            return False
        return self._usage.is_iterate(node, self._passage)

    def _pow(self, node: Node, is_last: bool = True) -> Tree:
        if self._is_iterate(node, is_last):
            name, scripts = self._usage.head(node.args[0]) or (Name(""), [])
            is_whole = self._usage.is_whole(Name(name.text, name.font, "_"), self._passage)
            name = name._replace(scripts=f"^{name.scripts}", is_whole=is_whole)
            return named(name, *self._trees([node.args[1], *scripts]))
        base, script = node.args
        if (base.op, base.text, base.font) == ("name", "e", "") and script.op not in (
            "number",
            "name",
        ):
            return Tree("call", (self.tree(script),), "exp")
        return self._raised(self.tree(node.args[0]), node.args[1])

    def _raised(self, base: Tree, script: Node) -> Tree:
        if (base.op, base.text) == ("call", "exp") and shown(base.args[0]) == "1":
            return Tree("call", (self.tree(script),), "exp")
        if (script.op, script.text) != ("name", "T"):
            return Tree("pow", (base, self.tree(script)))
        if not self._usage.has_horizon():
            return Tree("turned", (base, self.tree(script)), "transposes")
        return Tree("turned", (base, self.tree(script)), "either" if self._usage.has_top else "")

    def _abs(self, node: Node) -> Tree:
        operand = self.tree(node.args[0])
        if not self._is_set(operand):
            return Tree("abs", (operand,))
        return self._size(operand) or opaque("card(#)", operand)

    def _is_set(self, tree: Tree) -> bool:
        name = tree.name._replace(is_whole=False)
        if tree.op == "name":
            return name in self._usage.sets or (name.is_capital and "cal" in name.text)
        return (tree.op, tree.text) == ("binder", "set") or tree.text.startswith(r"\{")

    def _size(self, of: Tree) -> Tree | None:
        if of.is_variable and of.name.bare in self._usage.finite:
            return named(properties.size_of(of.name))
        return None

    def _norm(self, node: Node) -> Tree:
        operand, *which = node.args
        if which and which[0].op in ("word", "number"):
            return Tree("norm", (self.tree(operand),), which[0].text)
        return Tree("norm", self._trees(node.args), node.text)

    def _call(self, node: Node) -> Tree:
        word, (first, *others) = node.text, node.args
        if word in ("grad", "hessian", "subdifferential"):
            if not others:
                raise UnreadError("a gradient is read only at a point")
            function, points = self._function(first), self._trees(others)
            op = "subgradient" if word == "subdifferential" else word
            return Tree(op, (function, *points))
        if word == "prox":
            return Tree("prox", (self._function(first), *self._trees(others)))
        if word == "proj":
            return Tree("proj", self._trees(node.args))
        return Tree("call", self._trees(node.args), word)

    def _opaque(self, node: Node) -> Tree:
        return opaque(_UPRIGHT.sub(r"\1", node.text), *self._trees(node.args))

    # Logic

    def _relation(self, node: Node) -> Tree:
        left, right = self._trees(node.args)
        sign = "=" if node.text == BY_DEFINITION else node.text
        if sign in (r"\subseteq", r"\subset") and (kind := _space(left, right, of_points=True)):
            return kind
        return related(left, sign, right)

    def _chain(self, node: Node) -> Tree:
        return Tree("and", self._trees(node.args))

    def _inside(self, node: Node) -> Tree:
        point, of = self._trees(node.args)
        return _space(point, of, of_points=False) or Tree("inside", (point, of))

    def _kind(self, node: Node) -> Tree:
        subject, *sizes = self._trees(node.args)
        if node.text in ("function", "set") and sizes and subject.op == "name":
            word = "matrix" if sizes[1:] else "vector"
            return Tree("kind", (named(subject.name.points), *sizes), word)
        return Tree("kind", (subject, *sizes), node.text)

    def _maps(self, node: Node) -> Tree:
        function, (domain, values) = self._function(node.args[0]), self._trees(node.args[1:])
        point = properties.any_point()
        kinds = _space(function, domain, True), _space(applied(function, point), values, False)
        return Tree("and", tuple(filter(None, kinds)))

    def _property(self, node: Node) -> Tree:
        args = [*self._trees(node.args)]
        if node.text == "values_in" and args[0].op == "name" and not args[0].arguments:
            for arity in sorted(self._usage.arities.get(args[0].name, ()))[-1:]:
                args[0] = applied(args[0], *map(properties.any_point, "uvw"[:arity]))
        return properties.stated(node.text, args)


def _space(subject: Tree, space: Tree, of_points: bool) -> Tree | None:
    """The kind that membership in a space of reals gives."""
    text = space.text.removeprefix(r"\mathbb{R}")
    if space.op != "opaque" or subject.op != "name" or text not in ("", "^{#}", r"^{#\times#}"):
        return None
    sizes = [x for each in space.args for x in (each.args if each.op == "mul" else [each])]
    subject = named(subject.name.points) if of_points else subject
    return Tree("kind", (subject, *sizes), ("real", "vector", "matrix")[min(len(sizes), 2)])
