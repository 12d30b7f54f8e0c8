# ruff: noqa: SIM102, E501
"""Settles the notation of a syntax tree: calls or products, iterates or powers, labels or indices."""

from collections.abc import Callable, Sequence

from certiform.verify.language.spelling import is_order_of_growth
from certiform.verify.language.syntax import BY_DEFINITION, INFINITY, Node
from certiform.verify.review.entries import Passage
from certiform.verify.review.meaning import properties
from certiform.verify.review.meaning.trees import (
    TRUTH,
    Name,
    Tree,
    UnreadError,
    applied,
    binder,
    named,
    numeral,
    opaque,
    related,
    shown,
)
from certiform.verify.review.meaning.usage import Usage, bracket_after, scripted, stem

_PLAIN = ("add", "neg", "over", "transpose", "dot", "and", "or", "not", "implies", "cases")
_RANGED = {"sum": "Sum", "prod": "Product", "min": "min", "max": "max"}
_SPECTRA = {"lambda": "eig", "sigma": "sv"}
_HISTORIES = ("F", "G", "H", "xi", "Sigma")
"""The letters of a filtration."""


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
        if name in self._bound:
            return named(self._bound[name], *self._trees(scripts))
        if name.text in ("e", "pi") and name.is_bare and not usage.is_value(name):
            is_vector = name.text == "pi" and usage.is_value(name._replace(scripts="_"))
            if not (name.font or is_vector):
                return self._euler(node) if name.text == "e" else Tree("call", text="pi")
        if name.text == "I" and name not in usage.defined and name not in usage.sets:
            if all(stem(each) in usage.sizes for each in scripts):
                return Tree("identity", self._trees(scripts[:1]))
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
        return self._usage.is_iterate(node)

    def _pow(self, node: Node, is_last: bool = True) -> Tree:
        if self._is_iterate(node, is_last):
            name, scripts = self._usage.head(node.args[0]) or (Name(""), [])
            name = name._replace(scripts=f"^{name.scripts}")
            return named(name, *self._trees([node.args[1], *scripts]))
        if (node.args[0].op, node.args[0].text, node.args[0].font) == ("name", "e", ""):
            if not self._usage.is_value(Name("e")) or node.args[1].op not in ("number", "name"):
                return Tree("call", self._trees(node.args[1:]), "exp")
        return self._raised(self.tree(node.args[0]), node.args[1])

    def _raised(self, base: Tree, script: Node) -> Tree:
        if shown(base) == "exp(1)" if base.op == "call" else False:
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
        if node.text.startswith("condition:"):
            return opaque(node.text.replace("#", ""), *self._trees(node.args))
        return opaque(node.text, *self._trees(node.args))

    # Binders

    def _under(self, names: Sequence[Node], nodes: Sequence[Node], is_whole: bool) -> list[Tree]:
        """The names and the nodes, with the names bound. One that is no integer is made unique."""
        outer = self._bound
        self._bound = dict(outer)
        try:
            for each in names:
                if (found := self._usage.head(each)) is None:
                    raise UnreadError("only a name can be bound")
                name = found[0]
                if is_whole or self._usage.is_whole(self._usage.key(each), self._passage):
                    self._bound[name] = name._replace(is_whole=True)
                else:
                    self._bound[name] = properties.unique(name)
            return [*self._trees([*names, *nodes])]
        finally:
            self._bound = outer

    def _ranged(self, node: Node) -> Tree:
        index, body = self._under(node.args[:1], node.args[3:], is_whole=True)
        first, last = self._trees(node.args[1:3])
        if last.text == INFINITY and node.text != "Sum":
            return binder(node.text, [index], related(first, "<=", index), body)
        return Tree("ranged", (index, first, last, body), node.text)

    def _extremum(self, node: Node) -> Tree:
        if not node.args[1:]:
            point = properties.any_point()
            return binder(node.text, [point], TRUTH, applied(self._function(node.args[0]), point))
        point, body, *kinds = self._under(node.args[:1], node.args[1:], is_whole=False)
        return binder(node.text, [point], Tree("and", tuple(kinds)), body)

    def _derivative(self, node: Node) -> Tree:
        point, body = self._under(node.args[:1], node.args[1:2], is_whole=False)
        return binder("derivative", [point], related(point, "at", self.tree(node.args[0])), body)

    def _binder(self, node: Node) -> Tree:
        names, word = node.args[0].args, node.text
        if not names:
            return opaque_as_a_whole(word, self._trees(node.args[1:]))
        *bound, within, body = self._under(names, node.args[1:], is_whole=False)
        if word in _RANGED and len(bound) == 1 and bound[0].is_variable:
            ranges = [*self._usage.ranges.get(stem(names[0]), {}).values()]
            if not within.args and len(ranges) == 1 and bound[0].name.is_whole:
                ends = self._trees(ranges[0])
                if ends[1].text != INFINITY and bound[0].name not in ends[1].names():
                    return Tree("ranged", (bound[0], *ends, body), _RANGED[word])
            if found := self._over_a_set(word, bound[0], within, body):
                return found
        return binder(word, bound, within, body)

    def _over_a_set(self, word: str, point: Tree, within: Tree, body: Tree) -> Tree | None:
        """A finite set's members have some order, and a listed set's extreme is that of a list."""
        if len(within.args) != 1:
            return None
        (limit,) = within.args
        if (
            limit.op == "inside"
            and limit.args[0].name == point.name
            and (size := self._size(limit.args[1]))
        ):
            place = named(Name(f"i_{point.name.text}", is_whole=True))
            member = named(Name(f"member_{limit.args[1].name.text}", scripts="("), place)
            parts = place, numeral(1), size, replaced(body, point.name, member)
            return Tree("ranged", parts, _RANGED[word])
        values = [x.args[1] for x in limit.args if x.text == "=" and x.args[0].name == point.name]
        if limit.op == "or" and word in ("min", "max") and len(values) == len(limit.args) > 1:
            if not any(each.names() for each in values):
                return Tree("call", tuple(replaced(body, point.name, x) for x in values), word)
        return None

    # Chance

    def _mean(self, node: Node) -> Tree:
        return self._averaged(self.tree(node.args[0]), node.args[1:])

    def _statistic(self, node: Node) -> Tree:
        operand = self.tree(node.args[0])
        if node.text == "P":
            return self._averaged(Tree("cases", (numeral(1), operand, numeral(0))), node.args[1:])
        centred = Tree("add", (operand, Tree("neg", (self._averaged(operand, node.args[1:]),))))
        return self._averaged(Tree("call", (centred,), "square"), node.args[1:])

    def _averaged(self, body: Tree, scripts: Sequence[Node]) -> Tree:
        if not scripts:
            return Tree("mean", (body,))
        given = [x.args[-1] if x.op == "through" else x for x in scripts[-1].args]
        items = self._trees(given if scripts[-1].op == "given" else scripts[-1:])
        last = items[-1]
        has_step = last.op == "name" and len(last.args) == 1 and shifted_step(last.args[0])
        if scripts[-1].op == "given" and len(items) == 1 and has_step:
            name = last.name
            if name.letter in _HISTORIES and name.is_capital:
                return Tree("mean", (body, last.args[0]), "history")
            return Tree("mean", (body, last), "given")
        if scripts[-1].op != "given" and has_step and not last.name.is_capital:
            return Tree("mean", (body, last), "draw")
        is_step = shifted_step(last) and all(x.letter in "ktnms" for x in last.names())
        if scripts[-1].op != "given" and is_step and not self._indexes_a_function(last, body):
            return Tree("mean", (body, last), "step")
        others = self._trees([x for x in scripts if x.op != "given" and x is not scripts[-1]])
        word = "mean:given" if scripts[-1].op == "given" else "mean:over"
        return opaque_as_a_whole(word, (Tree("list", (*others, *items)), body))

    def _indexes_a_function(self, step: Tree, body: Tree) -> bool:
        """As n does in E_n[f_n(x)], where it is what is drawn."""
        indexed = [x for x in body.free() if step.name in (i.name for i in x.indices)]
        is_called = (x.name.arguments or x.name in self._usage.functions for x in indexed)
        return step.is_variable and step.name.text not in "kt" and bool(indexed) and all(is_called)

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


def shifted_step(tree: Tree) -> bool:
    """Whether it is a counter, give or take a number."""
    parts = [x.args[0] if x.op == "neg" else x for x in (tree.args if tree.op == "add" else [tree])]
    return all(x.op == "number" or (x.is_variable and x.name.is_whole) for x in parts)


def _space(subject: Tree, space: Tree, of_points: bool) -> Tree | None:
    """The kind that membership in a space of reals gives."""
    text = space.text.removeprefix(r"\mathbb{R}")
    if space.op != "opaque" or subject.op != "name" or text not in ("", "^{#}", r"^{#\times#}"):
        return None
    sizes = [x for each in space.args for x in (each.args if each.op == "mul" else [each])]
    subject = named(subject.name.points) if of_points else subject
    return Tree("kind", (subject, *sizes), ("real", "vector", "matrix")[min(len(sizes), 2)])


def opaque_as_a_whole(word: str, parts: Sequence[Tree]) -> Tree:
    """Which names it binds is not known. So its text identifies it, and no part has a value."""
    return binder(word, [], Tree("and", tuple(parts[:-1])), parts[-1])


def replaced(tree: Tree, name: Name, value: Tree) -> Tree:
    if tree.op == "name" and tree.name == name:
        return value
    if name in tree.bound or not tree.args:
        return tree
    return tree.with_args(*(replaced(each, name, value) for each in tree.args))
