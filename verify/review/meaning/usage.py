"""How a paper uses its names: which are iterated by a superscript, and which are called.

In doubt a name is a sequence or a function. That only forgets how it depends on the bare letter,
while a false power or product would obey laws that the thing itself does not.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from certiform.verify.language.syntax import ORDERS, Node
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.letters import Letters, Places, scripted, summed
from certiform.verify.review.meaning.trees import Name

OF_FUNCTIONS = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "differentiable")
SLOPES = ("grad", "hessian", "subdifferential")
_UNREAD = {
    "complex": "is complex, and only real numbers are read",
    "generic": "may stand for another value each time",
}
_SAMPLES = {"z", "Z", "xi", "zeta", "omega"}
_FUNCTION_LETTERS = (*"fghFGHR", "ell", "phi", "varphi", "psi", "sigma", "Gamma", "Phi", "Psi")
"""Before a bracket, these are factors only where the same passage shows them to be numbers."""


def bracket_after(factor: Node) -> Node | None:
    """The bracket with which a factor starts, if that may hold the arguments of the one before."""
    follows = factor.follows
    while factor.op in ("pow", "transpose", "index"):
        factor = factor.args[0]
    is_bracket = factor.op in ("bracket", "list") and factor.at.text in ("(", "[", r"\{", "{")
    if is_bracket and factor.text == "{":
        inner = factor.args[0]
        return inner if follows and inner.op in ("bracket", "list") and inner.text != "{" else None
    return factor if follows and is_bracket else None


class Usage(Letters):
    def __init__(self, entries: Sequence[Entry]) -> None:
        super().__init__(entries)
        self._is_number, self._is_summed, self._is_loose, self._is_called = (
            Places(set) for _ in range(4)
        )
        self.functions: set[Name] = set()
        """Those that the paper says are functions, or whose gradient it takes."""
        self.sets: set[Name] = set()
        self.unread: dict[Name, str] = {}
        """The names that are no one real number, each with the reason."""
        self.finite: set[Name] = set()
        self.defined: set[Name] = set()
        self.projections: dict[Name, Node] = {}
        self._points = Places(set)
        self._samples: set[str] = set()
        self._iterated: set[Name] = set()
        self.arities = defaultdict[Name, set[int]](set)
        self._has_points: set[Name] = set()
        """The functions that are somewhere taken at other things than integers."""
        for node, passage in self._nodes:
            self._note_statement(node, passage)
            self._note_operands(node, passage)
        for node, passage in self._nodes:
            if node.op == "pow" and self.is_iterate(node, passage):
                self._count(node.args[1], passage)
            for head, factor in pairwise(node.args if node.op == "mul" else ()):
                scripts = factor.args if factor.op == "bracket" else ()
                if self.is_sequence(self.callee(head), scripts) and self.is_call(
                    head, factor, passage
                ):
                    for each in scripts:
                        self._count(each, passage)

    def _name(self, node: Node) -> Name:
        return (self.head(node) or (Name(""),))[0]

    def callee(self, node: Node) -> Name:
        """The name that may be called here. A superscript does not change whether it is."""
        return self._name(node.args[0] if node.op == "pow" else node)

    # Functions, sets and iterates

    def _note_statement(self, node: Node, passage: Passage) -> None:
        if node.op not in ("kind", "property", "maps", "call", "inside", "relation", "extremum"):
            return
        if not node.args:
            return
        first, last = self._name(node.args[0].bare), self._name(node.args[-1].bare)
        match node.op, node.text:
            case ("kind", "function") | ("maps", _):
                self.functions.add(first)
            case "property", word if word in OF_FUNCTIONS:
                self.functions.add(first)
            case "property", "minimiser" | "minimum" | "infimum" | "lower_bound" if node.args[1:]:
                self.functions.add(self._name(node.args[1].bare))
            case "call", word if word in (*SLOPES, "prox"):
                self.functions.add(first)
                self._samples |= (
                    {last.text} & _SAMPLES if word == "grad" and len(node.args) == 3 else set()
                )
                self._note_points(node.args[1:][-1:] if word == "prox" else node.args[1:2], passage)
            case "extremum", _ if not node.args[1:]:
                self.functions.add(first)
            case "property", "projection":
                self.functions.add(first)
                for onto in (node.args[1:] or scripted(node.args[0])[2])[:1]:
                    self.projections[first] = onto
                    self.sets.add(self._name(onto))
            case ("kind", "set") | ("property", "convex_set" | "diameter" | "finite"):
                self.sets.add(first)
                self.finite |= {first} if node.text == "finite" else set()
            case "inside", _ if node.args[1].text.startswith(r"\mathbb{C}"):
                self.unread[first.bare] = _UNREAD["complex"]
            case "property", "complex" | "generic":
                self.unread[first.bare] = _UNREAD[node.text]
            case "inside", _:
                self.sets.add(last)
            case "relation", r"\subseteq" | r"\subset":
                self.sets |= {first, last}
            case "kind", "vector" | "matrix":
                self._note_points(node.args[:1], passage)
                self._is_real[self.key(node.args[0])].add(passage)
                self.defined.add(first)
            case ("kind", "real" | "interval" | "integer") | ("property", "positive" | "step_size"):
                self._is_number[first].add(passage)
                self.defined.add(first)
            case "relation", "=" | ":=" | "≝" | r"\gets":
                self.defined.add(first)
                left = node.args[0]
                if left.op == "pow" and left.args[1].op == "add" and self.is_count(left.args[1]):
                    self._iterated.add(self._name(left.args[0]).bare)

    def _note_points(self, nodes: Sequence[Node], passage: Passage) -> None:
        """A small letter that stands by itself where a vector does has no powers."""
        for each in (x for node in nodes for x in summed(node)):
            self._points[self.callee(each).bare].add(passage)
            self._may_be_real[self.key(each)].add(passage)

    def _note_operands(self, node: Node, passage: Passage) -> None:
        args = node.args
        if node.op in ("norm", "dot", "transpose"):
            self._note_points(args[: 1 + (node.op == "dot")], passage)
        if node.op == "pow" and (args[1].op, args[1].text) in (("number", "0"), ("number", "1")):
            self._iterated.add(self._name(args[0]).bare)
        if node.op == "apply":
            self._note_call(args[0], args[1:], passage)
        if node.op == "mul":
            for factor, after in zip_longest(args, args[1:]):
                self._note_factor(factor, after, passage)
        elif node.op in ("frac", "over", "root") or (node.op == "relation" and node.text in ORDERS):
            for each in args:
                self._note_factor(each.bare, None, passage)
        elif node.op in ("add", "minus", "neg", "relation", "call", "abs", "norm", "dot"):
            for each in args[node.text in (*SLOPES, "prox") :]:
                self._is_loose[self._name(each.bare)].add(passage)
                if node.op != "relation" and node.text not in SLOPES:
                    self._is_summed[self._name(each.bare)].add(passage)
                if each.bare.op == "pow":
                    self._note_factor(each.bare, None, passage)

    def _note_factor(self, factor: Node, after: Node | None, passage: Passage) -> None:
        bracket = bracket_after(after) if after else None
        if bracket is None:
            is_raised = factor.op == "pow" and not factor.args[1].text.isdecimal()
            if not (is_raised and self.is_count(factor.args[1])):
                self._is_number[self.callee(factor)].add(passage)
            return
        inner = bracket.bare
        is_single = bracket.op == "list" or inner.op == "number" or self.head(inner)
        is_sure = is_single and (after is bracket or bracket.op == "list")
        self._note_call(factor, bracket.args, passage if is_sure else None)

    def _note_call(self, head: Node, arguments: Sequence[Node], passage: Passage | None) -> None:
        if passage:
            self._is_called[self.callee(head)].add(passage)
            self.arities[self.callee(head)].add(len(arguments))
            if not all(map(self.is_count, arguments)):
                self._has_points.add(self.callee(head))

    def is_whole(self, key: Name, passage: Passage) -> bool:
        """The sample z of ∇f(w, z) only picks a function, unless it is computed with."""
        if key.text in self._samples and key.bare not in self._points:
            names = (Name(key.text, key.font, scripts) for scripts in ("", "_", "^"))
            return not any(
                passage in self._is_number.get(x, ()) or passage in self._is_summed.get(x, ())
                for x in names
            )
        return super().is_whole(key, passage)

    def is_iterate(self, power: Node, passage: Passage) -> bool:
        """Whether x^k is the k-th x."""
        name, script = self._name(power.args[0]), power.args[1]
        if not name.text or script.op == "neg" or not self.is_count(script):
            return False
        if name in (Name("e"), Name("pi")) and name not in self._iterated:
            return False
        if script.op == "number":
            is_point = name.bare in self._iterated and name.bare in self._points
            return script.text in ("0", "1") or (is_point and not name.scripts)
        if name.bare in self._iterated:
            return True
        if (points := self._points.get(name.bare)) and not name.is_capital:
            return passage in points or passage not in self._is_number.get(name, ())
        return not any(name in each for each in (self._is_number, self._is_loose, self.defined))

    def is_call(self, head: Node, factor: Node, passage: Passage) -> bool:
        """Whether the `factor` starts with the arguments of `head`."""
        name, bracket = self.callee(head), bracket_after(factor)
        if not name.text or bracket is None:
            return False
        if bracket.op == "list" or name in self.projections:
            return True
        if name in (Name("e"), Name("pi")) and head.op == "pow":
            return False
        numbers, calls = self._is_number.get(name, set()), self._is_called.get(name, set())
        is_usual = name.letter in _FUNCTION_LETTERS
        if not calls and not (name in self.functions and (is_usual or not numbers)):
            bare = numbers | self._is_loose.get(name, set())
            if head.op == "pow" and self.is_iterate(head, passage):
                return is_usual
            if factor.op == "transpose" and not name.is_capital:
                return False
            has_numeral = any(
                x.op in ("number", "frac") or x.text == "sqrt" for x in summed(bracket)
            )
            is_factor = passage in bare and (head.op == "pow" or has_numeral or name.text == "G")
            return not is_factor if is_usual else not bare
        inner = bracket.bare
        if not numbers or (factor is bracket and (inner.op == "number" or self.head(inner))):
            return True
        if not is_usual and name not in self._has_points:
            return self.is_count(inner)  # It is a number, and a sequence such as λ(t) too.
        is_constant = name.letter == "L" or not (is_usual or name in self.functions)
        return not (is_constant and passage in numbers and passage not in calls)

    def is_sequence(self, name: Name, arguments: Sequence[Node]) -> bool:
        """Whether brackets hold its indices, as in e(t + 1)."""
        is_function = name in self.functions or name in self._has_points or name.text == "Gamma"
        return not is_function and all(map(self.is_count, arguments))

    def is_value(self, name: Name) -> bool:
        """Whether the paper gives a letter such as e or I a meaning of its own."""
        return name in self.defined or name in self._points

    def has_horizon(self) -> bool:
        return any(Name("T") in each for each in (self.horizons, self._counts, self._is_number))
