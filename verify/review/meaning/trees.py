"""A formula whose notation is settled: each call, index and power is known for what it is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from certiform.verify.kernel.terms import MalformedError
from certiform.verify.language.spelling import letter_of


class UnreadError(MalformedError):
    """A formula has no certain meaning. The message says why."""


class Name(NamedTuple):
    """What a paper means one thing by: x, x_t, x^k and x(t) are four names."""

    text: str
    """With its accents and labels, such as what_star."""
    font: str = ""
    scripts: str = ""
    """A character for each index: ^ above, _ below, ( in brackets."""
    arguments: int = 0
    is_whole: bool = False

    @property
    def letter(self) -> str:
        return letter_of(self.text)

    @property
    def is_capital(self) -> bool:
        return self.letter[:1].isupper()

    @property
    def is_bare(self) -> bool:
        return not (self.scripts or self.arguments)

    @property
    def bare(self) -> "Name":
        return Name(self.text, self.font)

    @property
    def is_bound(self) -> bool:
        """Whether it is a binder's own. Such a name has a serial number, unless it is whole."""
        return ":" in self.font

    @property
    def unbound(self) -> "Name":
        return self._replace(font=self.font.partition(":")[0])

    @property
    def points(self) -> "Name":
        """Stands for the points of this function or set, which have a kind as any name has."""
        return Name(self.text, self.font, arguments=-1)


NAMELESS = Name("")


@dataclass(frozen=True, eq=False, slots=True)
class Tree:
    """
    | `op` | `args` | `text` |
    |---|---|---|
    | number | | Its digits |
    | name | Its indices, and then its arguments | |
    | add, mul, neg, over, pow, transpose, abs, dot | The operands | Of `mul`: `.` for a dot |
    | turned | The base and the T, which is a power of a number, or transposes | |
    | call | The arguments | A function of the text language |
    | norm | The operand, and any subscript that is no word | That word |
    | size | A number or a vector, whose absolute value or norm it is | |
    | entry, unit, identity | The operand and its places; the place; nothing | |
    | grad, hessian, subgradient, proj | The function or the set, and the point | |
    | prox | The function, the step, the point | |
    | ranged | The index, its first and last value, the body | Sum, Product, min or max |
    | binder | A `list` of the bound names, their range, the body | Which it is |
    | phrase | Its formula, and then what it is about | Its word |
    | mean | The operand, and any step or draw | step, history, given or draw |
    | opaque | Its parts | A template, with # for each part |
    | relation, inside, and, or, not, implies, cases, kind, property | As in a `Node` | |
    """

    op: str
    args: tuple["Tree", ...] = ()
    text: str = ""
    name: Name = NAMELESS
    """Of a name; or what tells an opaque term from others, for finding its kind."""

    @property
    def indices(self) -> tuple["Tree", ...]:
        return self.args[: len(self.name.scripts)]

    @property
    def arguments(self) -> tuple["Tree", ...]:
        return self.args[len(self.name.scripts) :]

    @property
    def is_variable(self) -> bool:
        return self.op == "name" and self.name.is_bare

    @property
    def bound(self) -> tuple[Name, ...]:
        """The names that it binds."""
        if self.op == "binder":
            return tuple(each.name for each in self.args[0].args)
        return (self.args[0].name,) if self.op == "ranged" else ()

    def walk(self) -> Iterator["Tree"]:
        """Parents first."""
        waiting = [self]
        while waiting:
            tree = waiting.pop()
            yield tree
            waiting += reversed(tree.args)

    def free(self, outside: str = "") -> Iterator["Tree"]:
        """Each occurrence of a name that nothing binds, but for those under the op `outside`."""
        waiting: list[tuple[Tree, tuple[Name, ...]]] = [(self, ())]
        while waiting:
            tree, bound = waiting.pop()
            if tree.op == "name" and tree.name not in bound:
                yield tree
            if tree.op != outside:
                inside = bound + tree.bound
                ends = tree.args[1:3] if tree.op == "ranged" else ()
                waiting += [(x, bound if x in ends else inside) for x in reversed(tree.args)]

    def names(self, outside: str = "") -> list[Name]:
        return [*dict.fromkeys(each.name for each in self.free(outside))]

    def with_args(self, *args: "Tree") -> "Tree":
        return replace(self, args=args)


class Stated(NamedTuple):
    """An entry's trees."""

    formula: Tree
    conditions: list[Tree]
    arbitrary: list[Tree]

    @property
    def trees(self) -> list[Tree]:
        return [self.formula, *self.conditions, *self.arbitrary]


TRUTH = Tree("and")
EQUALS = ("=", ":=", r"\gets")
OF_A_FUNCTION = ("grad", "hessian", "prox", "subgradient")
"""Their first argument is a function."""


def numeral(value: int | str) -> Tree:
    return Tree("number", text=str(value))


def named(name: Name, *args: Tree) -> Tree:
    return Tree("name", args, name=name)


def applied(function: Tree, *arguments: Tree) -> Tree:
    return named(function.name._replace(arguments=len(arguments)), *function.indices, *arguments)


def related(left: Tree, sign: str, right: Tree) -> Tree:
    return Tree("relation", (left, right), sign)


def minus(left: Tree, right: Tree) -> Tree:
    return Tree("add", (left, Tree("neg", (right,))))


def binder(word: str, names: list[Tree], within: Tree, body: Tree) -> Tree:
    return opaque_as(Tree("binder", (Tree("list", tuple(names)), within, body), word))


def opaque(template: str, *parts: Tree) -> Tree:
    return opaque_as(Tree("opaque", parts, template))


def opaque_as(tree: Tree) -> Tree:
    """Its text is its name."""
    return replace(tree, name=Name(shown(tree), "opaque"))


def shifted(index: Tree) -> tuple[str, int] | None:
    """Such as ("k", 1) for k + 1, and ("", 0) for 0."""
    counter, shift = "", 0
    for each in index.args if index.op == "add" else (index,):
        sign, term = (-1, each.args[0]) if each.op == "neg" else (1, each)
        if term.op == "number" and term.text.isdecimal():
            shift += sign * int(term.text)
        elif term.is_variable and sign > 0 and not counter:
            counter = term.name.text
        else:
            return None
    return counter, shift


_FORMS = {"neg": "-{}", "over": "1/{}", "pow": "{}^{}", "abs": "|{}|"}
_FORMS |= {"turned": "{}^{}", "transpose": "{}^top"}
_LEVELS = {"or": 0, "and": 1, "relation": 2, "inside": 2, "add": 3, "neg": 4, "mul": 5, "over": 6}
_LEVELS |= dict.fromkeys(("pow", "turned", "transpose"), 7)
_ATOM = 8


def shown(tree: Tree) -> str:
    """Much as in the text language. Two trees that differ in meaning are never shown alike."""
    return _shown(tree)[0]


def _shown(tree: Tree) -> tuple[str, int]:
    """With how tightly it holds together."""
    pieces = [*map(_shown, tree.args)]
    parts = [text for text, _ in pieces]
    level = _LEVELS.get(tree.op, _ATOM)
    held = [x if own > min(level, _ATOM - 1) else f"({x})" for x, own in pieces]
    match tree.op:
        case "number":
            return tree.text, level
        case "name":
            name = tree.name.unbound
            marked = zip(name.scripts, parts, strict=False)
            scripts = "".join(f"({x})" if mark == "(" else f"{mark}{{{x}}}" for mark, x in marked)
            arguments = f"({', '.join(parts[len(name.scripts) :])})" if name.arguments else ""
            return f"{name.font and name.font + '.'}{name.text}{scripts}{arguments}", level
        case "add":
            return " + ".join(held).replace(" + -", " - "), level
        case "mul":
            return (" . " if tree.text else "*").join(held).replace("*1/", "/"), level
        case "ranged":
            return "{0}({4}, ({1}, {2}, {3}))".format(tree.text, *parts), level
        case "and" | "or" | "relation" | "inside":
            return f" {tree.text or tree.op.removesuffix('side')} ".join(held), level
        case "binder" if not tree.bound:
            return f"{tree.text}[{', '.join([*map(shown, tree.args[1].args), parts[2]])}]", level
        case "binder":
            within = f" with {parts[1]}" if tree.args[1].args else ""
            return (
                f"{tree.text}[{', '.join(map(shown, tree.args[0].args))}{within}: {parts[2]}]",
                level,
            )
        case "opaque" if len(others := tree.text.split("#")) == len(parts) + 1:
            filled = (f"{x} {after}".strip() for x, after in zip(held, others[1:], strict=True))
            return f"{{{others[0]} {' '.join(filled)}}}".replace("{ ", "{"), level
        case "mean" if (event := tree.args[0]).op == "cases" and not tree.text:
            if [x.text for x in event.args[::2]] == ["1", "0"] and len(event.args) == 3:
                return f"P({shown(event.args[1])})", level
        case op if op in _FORMS:
            return _FORMS[op].format(*(parts if op == "abs" else held)), level
    word = tree.text if tree.op in ("call", "ranged", "opaque") else f"{tree.op}{tree.text}"
    return f"{word}({', '.join(parts)})", level
