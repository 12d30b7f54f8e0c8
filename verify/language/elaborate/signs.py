"""What the hypotheses plainly say of signs. That settles whether two readings could differ."""

from collections.abc import Iterator, Sequence

from certiform.verify.language.syntax import Node, conjuncts

_NEVER_NEGATIVE = ("number", "abs", "norm", "euler")
_KEEP_THE_SIGN = ("bracket", "add", "mul", "over", "frac")
Key = tuple[object, ...]


class Signs:
    def __init__(self, hypotheses: Sequence[Node]) -> None:
        bounds = [each for formula in hypotheses for each in _bounds(formula)]
        self._ordered = {(_key(low), _key(high)) for low, high, _ in bounds}
        self._known: dict[Key, bool] = {}
        """What is not negative, and whether it is positive."""
        for _ in bounds:
            before = dict(self._known)
            for low, high, is_strict in bounds:
                if self.is_not_negative(low):
                    is_positive = is_strict or self.is_positive(low) or self.is_positive(high)
                    self._known[_key(high)] = is_positive
            if before == self._known:
                break

    def is_positive(self, node: Node) -> bool:
        is_literal = node.op == "number" and bool(node.text.strip("0."))
        return is_literal or self._known.get(_key(node), False)

    def is_not_negative(self, node: Node) -> bool:
        if node.op in _NEVER_NEGATIVE or _key(node) in self._known or node.label in ("e", "pi"):
            return True
        match node.op, node.args:
            case "add", (high, Node(op="minus", args=(low,))):
                return (_key(low), _key(high)) in self._ordered
            case "pow", (base, exponent):
                is_even = exponent.text.isdecimal() and int(exponent.text) % 2 == 0
                return is_even or self.is_not_negative(base)
            case ("root", (radicand, _)) | ("ranged", (_, _, _, radicand)):
                return self.is_not_negative(radicand)
            case "call", _:
                return node.text in ("exp", "sqrt", "abs", "factorial", "cosh")
        return node.op in _KEEP_THE_SIGN and all(map(self.is_not_negative, node.args))


def _bounds(formula: Node) -> Iterator[tuple[Node, Node, bool]]:
    """The lower and the higher side of each comparison, and whether it is strict."""
    for each in conjuncts(formula):
        if each.op == "for_all":
            yield from _bounds(each.args[-1])
        elif each.op == "relation":
            left, right = each.args
            if each.text in ("<", "<=", "=", ":="):
                yield left, right, each.text == "<"
            if each.text in (">", ">=", "=", ":="):
                yield right, left, each.text == ">"


def _key(node: Node) -> Key:
    """A bound on a value at a bound index is taken for one on all such values."""
    node = node.bare
    if node.op in ("index", "apply") and node.args[1].op == "bound":
        return (node.args[0].label,)
    return tuple(node.outline())
