"""The syntax tree of text and LaTeX alike. It keeps the notation, and where each part was typed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Protocol, TypeAlias

from certiform.verify.errors import InputError
from certiform.verify.kernel.terms import Term

ORDERS = ("<", "<=", ">=", ">")
COMPARISONS = {"<": "lt", "<=": "le", "=": "eq", "!=": "ne", ">=": "ge", ">": "gt"}
"""Each sign, with the kernel's operator."""
BY_DEFINITION = "≝"
"""The sign with "def" above it. It defines a name, unless a hypothesis has done so."""
ALMOST_SURELY = "almost surely"
"""The words of a relation's token, if its author says so."""
STATISTICS = {"E": "E", "𝔼": "E", "P": "P", "Pr": "P", "ℙ": "P", "Var": "Var"}
"""The words that may have a step as their subscript, each with its usual spelling."""
INFINITY = "oo"
"""The text of the number at which an endless range ends."""


@dataclass(frozen=True, eq=False)
class Source:
    text: str
    name: str = ""
    """The file as the user would name it. A formula under a key has none."""
    is_latex: bool = True

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, which both count from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1


class Located(Protocol):
    """A token of either language."""

    @property
    def text(self) -> str: ...
    @property
    def source(self) -> Source: ...
    @property
    def offset(self) -> int: ...


class NotationError(InputError):
    """A formula cannot be read for certain. The message has the cause and the fix."""

    def __init__(self, problem: str, token: Located, wanted: tuple[str, str] | None = None) -> None:
        super().__init__(problem if problem.endswith(("?", ".")) else f"{problem}.")
        self.token = token
        self.wanted = wanted
        """A name, and a kind that it could be declared as to settle the matter."""

    @property
    def place(self) -> str:
        line, _ = self.token.source.position(self.token.offset)
        return f"{self.token.source.name}:{line}"

    @property
    def located(self) -> str:
        """On one line, with the source there, and with its position if that is in a file."""
        source, offset = self.token.source, self.token.offset
        excerpt = source.text[offset : offset + 30].partition("\n")[0].strip()
        place = "line {}, column {}, ".format(*source.position(offset)) if source.name else ""
        return f"{place}at `{excerpt}`: {self}"


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    """One construct. What it means may depend on the kinds of its names.

    | `op` | `args` | `text` |
    |---|---|---|
    | euler | | |
    | number, name, word (a subscript such as min) | | As in the text language |
    | letters (a subscript such as ij), list | The letters, the items | The letters |
    | index | A base and its script | `_`, `[`, or `^` for x^{(t)} |
    | apply | What is called, and the arguments | |
    | call | The arguments | The function, by its name in the text language |
    | add, mul | Terms, of which later ones may be `minus`; factors, `over` or `mod` | The sign |
    | neg, minus, over, mod, bracket, abs, transpose, not | The operand | |
    | mean, statistic | The operand, and any subscript or `given` | Its bracket; P or Var |
    | given | What a mean is conditioned on | |
    | property | The arguments | A word such as integrable |
    | norm | The operand, and which norm if it may be another than Euclid's | Or `2` or `F` |
    | frac, pow, root, dot | The two operands | |
    | derivative | The variable, the body, and any point | |
    | ranged | The index, its first and last value, the body | Sum, Product, min or max |
    | diagonal | The index, the rows, the columns, the entry | |
    | cases | Values and conditions in turn | |
    | relation, inside | The two sides; a point and its set | The sign |
    | kind | A name, and its sizes | The first word of the kind |
    | chain, and, or, implies | Formulas. Those of a chain share their sides. | |
    | reason, premise | The relation in a remark | |
    | caption | The name written at a brace | |
    | for_all | The index, up to two ends of its range, the formula | |
    | every | A name for a real, a vector or a matrix; the formula | "told", if its set is typed |
    | extremum | Such a name, the body and any `kind`; or a function | inf, sup or argmin |

    The elaborator adds `bound`, for a name that a sum or the like binds; `member`, for a function
    with any index in its family; `pointwise`, for an equation between functions; `norm_name`;
    and `term`.
    """

    op: str
    at: Located
    args: tuple["Node", ...] = ()
    text: str = ""
    label: str = ""
    """The name that it has if its subscripts are no indices: x_t, but none for x_{t+1}."""
    typed: str = ""
    """A name as its author spells it."""
    font: str = ""
    """Of a name: what tells it in print from a plain one of the same label, such as "bold"."""
    follows: Literal["", "closely", "spaced"] = ""
    """Of a factor with no sign before it: whether a space is printed there."""
    is_integer: bool = False
    """Of a bound name: whether the notation says that it is one, which a bare range does not."""
    term: Term | None = None

    @property
    def is_latex(self) -> bool:
        return self.at.source.is_latex

    @property
    def bare(self) -> "Node":
        """Without brackets around it."""
        node = self
        while node.op == "bracket":
            node = node.args[0]
        return node

    @property
    def shown(self) -> str:
        """For messages."""
        return self.typed or self.label or self.text

    def with_args(self, *args: "Node") -> "Node":
        if args == self.args:
            return self
        fields = self.text, self.label, self.typed, self.font, self.follows, self.is_integer
        return Node(self.op, self.at, args, *fields)

    def walk(self) -> Iterator["Node"]:
        """Parents first, and from left to right."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.args)

    def mentions(self, name: str) -> bool:
        """Whether the name occurs free."""
        if self.op == "ranged" and self.args[0].text == name:
            return any(each.mentions(name) for each in self.args[1:-1])
        if self.op == "extremum" and self.args[0].text == name:
            return False
        is_stem = self.op == "index" and self.args[0].op == "name"  # As t is in t_0.
        is_it = self.op in ("name", "bound") and self.text == name
        return is_it or any(each.mentions(name) for each in self.args[is_stem:])

    def outline(self) -> list[tuple[str, str, int]]:
        """The same for two trees that are typed alike."""
        return [(each.op, each.text, len(each.args)) for each in self.walk()]


@dataclass(frozen=True)
class Assertion:
    """A formula that is claimed, with what stands beside it."""

    formula: Node
    conditions: Sequence[Node] = ()
    """Under which it is claimed, as after a closing \\forall."""
    remarks: Sequence[Node] = ()
    """What its remarks and captions state. None of it is assumed."""
    continues: bool = False
    """Whether its left side is the right side of the one before."""


class Mention(NamedTuple):
    """What a formula in a paper's prose says that a name is."""

    word: str
    """real, integer, vector or matrix; or something that the language has no value for."""
    sizes: tuple[Node, ...]
    """Empty where the formula does not tell them."""
    at: Located
    typed: str
    has_list: bool
    """Whether it is said of a name with several indices."""
    reach: str = ""
    """How near it is: sentence, statement, paragraph, section or document."""


Prose: TypeAlias = Mapping[str, Sequence[Mention]]
"""By name, the nearest last. The key x_ stands for x with any index."""


def name(text: str, at: Located, typed: str = "", font: str = "") -> Node:
    return Node("name", at, text=text, label=text, typed=typed, font=font)


def number(text: str, at: Located) -> Node:
    return Node("number", at, text=text)


def inverse(base: Node, at: Located) -> Node:
    return Node("pow", at, (base, Node("neg", at, (number("1", at),))))


def joined(op: str, parts: Sequence[Node]) -> Node:
    """One part stands for itself."""
    return Node(op, parts[0].at, tuple(parts)) if parts[1:] else parts[0]


def chained(links: Sequence[Assertion]) -> list[Node]:
    """Their formulas, with each run of plain comparisons that share their sides in one piece."""
    runs: list[list[Node]] = []
    for link in links:
        pair = [*runs[-1][-1:], link.formula] if runs and link.continues else []
        if pair and all(x.op == "relation" and x.text in (*ORDERS, "=") for x in pair):
            runs[-1].append(link.formula)
        else:
            runs.append([link.formula])
    return [joined("chain", run) for run in runs]


def conjuncts(formula: Node) -> Iterator[Node]:
    if formula.op in ("and", "chain"):
        for each in formula.args:
            yield from conjuncts(each)
    else:
        yield formula


def nodes_in(formulas: Iterable[Node]) -> list[Node]:
    return [node for formula in formulas for node in formula.walk()]


def is_word(letters: str) -> bool:
    """Whether a subscript of several letters is a label, and no list of indices."""
    return bool(_WORDS.fullmatch(letters))


_WORDS = re.compile(
    "min|max|init|out|opt|avg|inf|sup|lin|mid|sim|fin|hid|int|ini|dist|noise|train|test|final|tot"
    "|step|batch|total|crit|start|stop|next|last|best|true|data|mini|clip|cut|sgd|std|net|est"
)
