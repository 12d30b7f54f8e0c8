"""Writes a syntax tree in the text language, with no more brackets than it needs."""

from enum import IntEnum
from typing import NamedTuple

from certiform.verify.language.tex.doubts import SOME_FUNCTION, SOME_MATRIX
from certiform.verify.language.tex.kinds import (
    ANY_SQUARE,
    NUMBER,
    Kinds,
    Reference,
    is_function,
    shape_of,
)
from certiform.verify.language.tex.nodes import Node
from certiform.verify.language.tex.tokens import TexError


class Level(IntEnum):
    QUANTIFIED = 0
    OR = 1
    AND = 2
    RELATION = 3
    SUM = 4
    NEGATIVE = 5
    QUOTIENT = 6
    PRODUCT = 7
    POWER = 8
    ATOM = 9


class Written(NamedTuple):
    text: str
    level: Level = Level.ATOM

    def at(self, level: Level) -> str:
        return self.text if self.level >= level else f"({self.text})"


class Writer:
    """Each method named after an op writes the nodes that have it."""

    def __init__(self, kinds: Kinds) -> None:
        self._kinds = kinds
        self._bound: tuple[str, ...] = ()
        self._size = ""
        """Of an identity matrix, from the nearest sum or relation."""
        self.symbols: dict[str, str] = {}
        """Each name, as the author types it."""
        self.warnings: list[str] = []

    def write(self, node: Node) -> Written:
        if self._kinds.is_identity(node):
            return self._identity(node)
        if reference := self._kinds.reference(node):
            return self._variable(node, reference)
        written: Written = getattr(self, f"_{node.op}")(node)
        return written

    def _text(self, node: Node, level: Level = Level.QUANTIFIED) -> str:
        return self.write(node).at(level)

    def _applied(self, function: str, *arguments: Node) -> Written:
        return Written(f"{function}({', '.join(map(self._text, arguments))})")

    def _is_euler(self, node: Node) -> bool:
        if node.op == "call":
            return node.at.words == "e"
        return node.label == "e" and not self._kinds.of("e") and "e" not in self._bound

    def _variable(self, node: Node, reference: Reference) -> Written:
        name, kind = reference.name, self._kinds.of(reference.name)
        if self._is_euler(node):
            self.warnings.append("e is read as Euler's number. For a variable, declare it.")
            return Written("exp(1)")
        stem = node.args[0] if reference.index or reference.entry else node
        if name in self._bound:
            return Written(name)
        self._check_subscripts(stem, name)
        self.symbols.setdefault(name, stem.typed or name)
        if reference.index:
            return self._applied(name, reference.index)
        if self._kinds.is_sequence(name):
            raise TexError(f"{name} is a sequence, so it needs an index, or another name.", node.at)
        if kind and is_function(kind):
            raise TexError(f"{name} is declared {kind}, so it is no value by itself.", node.at)
        entry = ", ".join(map(self._text, reference.entry))
        return Written(f"{name}[{entry}]" if entry else name)

    def _check_subscripts(self, stem: Node, name: str) -> None:
        """A name must not hide the index of a sum."""
        for index in self._bound if stem.op == "index" else ():
            if stem.mentions(index) and name not in self._kinds.declared:
                raise self._no_sequence(stem, f"depends on the index {index}")

    def _no_sequence(self, node: Node, why: str) -> TexError:
        base, script = node.args
        if script.op in ("list", "letters") or base.op == "index":
            cause = 'A sequence has one index. For entries, declare a "matrix(m, n)".'
        elif kind := self._kinds.declared.get(base.label or ""):
            cause = f"{base.label} is declared {kind}, not as a sequence."
        else:
            cause = f"{base.typed} cannot be a sequence and a value too. Rename one of them."
        return TexError(f"{node.typed} {why}. {cause}", node.at)

    def _index(self, node: Node) -> Written:
        base, script = node.args
        if base.op == "bracket" and (entry := self._kinds.entry(base, script)):
            return Written(f"{self._text(base, Level.ATOM)}[{', '.join(map(self._text, entry))}]")
        if base.label is None and base.op != "index":
            self.write(base)
            raise TexError("a subscript is read only on a name, a vector or a matrix.", script.at)
        raise self._no_sequence(node, "has a computed index")

    def _letters(self, node: Node) -> Written:
        raise TexError("this subscript cannot be read as an index.", node.at)

    _list = _letters

    def _number(self, node: Node) -> Written:
        return Written(node.text)

    def _bracket(self, node: Node) -> Written:
        return self.write(node.args[0])

    def _sized(self, *nodes: Node) -> str:
        """Note the size of the matrices among these, and return the one noted before."""
        before, shape = self._size, Kinds.common([*map(self._kinds.shape, nodes)])
        for each in nodes if shape != NUMBER else ():
            self._is_tensor(each)
        if shape.is_matrix and shape != ANY_SQUARE:
            self._size = shape.rows
        return before

    def _add(self, node: Node) -> Written:
        first, *others = node.args
        before, text = self._sized(*node.args), self._text(first, Level.SUM)
        for term in others:
            sign, term = ("-", term.args[0]) if term.op == "minus" else ("+", term)
            text += f" {sign} {self._text(term, Level.QUOTIENT)}"
        self._size = before
        return Written(text, Level.SUM)

    def _neg(self, node: Node) -> Written:
        return Written(f"-{self._text(node.args[0], Level.QUOTIENT)}", Level.NEGATIVE)

    def _mul(self, node: Node) -> Written:
        factors = list(node.args)
        vectors = [each for each in factors if self._kinds.shape(each) != NUMBER]
        is_dotted = node.text == r"\cdot" and len(vectors) == 2
        if is_dotted and all(self._kinds.shape(each).is_vector for each in vectors):
            factors[factors.index(vectors[0])] = Node("dot", node.at, tuple(vectors))
            factors.remove(vectors[1])
        first, *others = factors
        if not others:
            return self.write(first)
        text, level = self._text(first, Level.PRODUCT), Level.PRODUCT
        for factor in others:
            if factor.op == "over":
                text += f"/{self._text(factor.args[0], Level.POWER)}"
                level = Level.QUOTIENT
            else:
                text += f"*{self._text(factor, Level.POWER)}"
        return Written(text, level)

    def _frac(self, node: Node) -> Written:
        top, bottom = map(self.write, node.args)
        above = top.text if top.level == Level.NEGATIVE else top.at(Level.PRODUCT)
        level = Level.NEGATIVE if top.level == Level.NEGATIVE else Level.QUOTIENT
        return Written(f"{above}/{bottom.at(Level.POWER)}", level)

    def _pow(self, node: Node) -> Written:
        base, exponent = node.args
        if self._is_euler(base):
            return self._applied("exp", exponent)
        power = self._text(exponent, Level.ATOM) if not self._kinds.is_transpose(node) else "T"
        if self._kinds.shape(base).is_matrix and power == "(-1)":
            return self._applied("inv", base)
        return Written(f"{self._text(base, Level.ATOM)}^{power}", Level.POWER)

    def _transpose(self, node: Node) -> Written:
        (base,) = node.args
        text = self._text(base, Level.ATOM)
        return Written(f"{text}^T", Level.POWER) if self._is_tensor(base) else self.write(base)

    def _is_tensor(self, node: Node) -> bool:
        """If not, it must be a number for certain, and not for want of a declaration."""
        if self._kinds.shape(node) != NUMBER:
            return True
        for each in node.bare, *node.bare.args:
            if (found := self._kinds.reference(each)) and found.entry:
                fix = f'For iterates, declare {found.name} a "vector sequence".'
                raise TexError(
                    f"{each.typed} is an entry, where a vector is needed. {fix}", each.at
                )
        unknown = [name for name in self._unknown(node) if name not in self._bound]
        if not unknown:
            return False
        capital = next((name for name in unknown if name[:1].isupper()), None)
        name = capital or unknown[-1]
        kind = SOME_MATRIX if capital else "vector"
        raise TexError(
            f"it is not clear what is a vector or a matrix here. Declare {', '.join(unknown)}: "
            'each as "real", "vector" or "matrix(m, n)".',
            node.at,
            (name, f"{kind} sequence" if self._kinds.is_sequence(name) else kind),
        )

    def _unknown(self, node: Node) -> list[str]:
        if reference := self._kinds.reference(node):
            is_known = reference.name in self._kinds.declared or bool(reference.entry)
            is_known = is_known or self._kinds.of(reference.name) not in ("", "sequence")
            return [] if is_known or reference.name == "pi" else [reference.name]
        if node.op in ("over", "call", "norm", "abs", "dot", "apply"):
            return []
        parts = node.args[:1] if node.op in ("frac", "pow") else node.args
        parts = parts[-1:] if node.op == "ranged" else parts
        return list(dict.fromkeys(name for each in parts for name in self._unknown(each)))

    def _norm(self, node: Node) -> Written:
        (inner,) = node.args
        written = self._applied("norm", inner)
        if not self._is_tensor(inner):
            return self._applied("abs", inner)
        if self._kinds.shape(inner).is_matrix and node.text != "F":
            problem = r"a matrix has several norms. Only Frobenius's, \|A\|_F, is supported."
            raise TexError(problem, node.at)
        return written

    def _abs(self, node: Node) -> Written:
        if self._kinds.shape(node.args[0]) != NUMBER:
            raise TexError(r"|...| is read only on a number. For a norm, write \|x\|.", node.at)
        return self._applied("abs", *node.args)

    def _dot(self, node: Node) -> Written:
        written = self._applied("dot", *node.args)
        left, right = map(self._is_tensor, node.args)
        if left or right:
            return written
        return self._mul(Node("mul", node.at, node.args))

    def _identity(self, node: Node) -> Written:
        if node.args:
            _, script = node.args
            is_square = script.op == "mul" and len({each.label for each in script.args}) == 1
            is_square = is_square and script.text == r"\times" and script.args[0].op == "name"
            return self._applied("I", script.args[0] if is_square else script)
        sizes = {size for shape in self._kinds.shapes for size in shape} - {"1"}
        if size := self._size or (sizes.pop() if len(sizes) == 1 else ""):
            return Written(f"I({size})")
        problem = 'the size of I is not known. Write I_n, and declare vectors as "vector(n)".'
        raise TexError(problem, node.at)

    def _call(self, node: Node) -> Written:
        if node.text == "trace" and not self._is_tensor(node.args[0]):
            return self.write(node.args[0])
        return self._applied(node.text, *node.args)

    def _function(self, name: Node, wanted: str = SOME_FUNCTION) -> str:
        label = name.label
        if label is None or any(name.mentions(index) for index in self._bound):
            raise TexError("a sequence of functions or sets is not supported.", name.at)
        if not is_function(self._kinds.of(label) or "real"):
            problem = f'declare what {label} is, such as "{wanted}".'
            raise TexError(problem, name.at, (label, wanted))
        self.symbols.setdefault(label, name.typed)
        return label

    def _apply(self, node: Node) -> Written:
        name, argument = node.args
        if self._kinds.of(name.label) == "convex_set":
            raise TexError(f"{name.label} is a set, so it cannot be called.", node.at)
        return self._applied(self._function(name), self._point(argument))

    def _point(self, node: Node) -> Node:
        self._is_tensor(node)
        return node

    def _grad(self, node: Node) -> Written:
        function, *arguments = node.args
        name = self._function(function, "convex_set" if node.op == "proj" else SOME_FUNCTION)
        self._point(arguments[-1])
        return Written(f"{node.op}({name}, {', '.join(map(self._text, arguments))})")

    _prox = _proj = _grad

    def _expectation(self, node: Node) -> Written:
        if not any(kind.strip().startswith("noise") for kind in self._kinds.declared.values()):
            problem = 'an expectation needs what is random to be declared, as a "noise".'
            raise TexError(problem, node.at)
        return self._applied("E", *node.args)

    def _derivative(self, node: Node) -> Written:
        variable, body = node.args
        return Written(f"d/d{self._text(variable)}[{self._text(body)}]", Level.QUOTIENT)

    def _cases(self, node: Node) -> Written:
        texts = [*map(self._text, node.args), "True"]
        pieces = (f"({x}, {y})" for x, y in zip(texts[::2], texts[1::2], strict=True))
        return Written(f"Piecewise({', '.join(pieces)})")

    def _under(self, index: str, node: Node, level: Level = Level.QUANTIFIED) -> str:
        outer, self._bound = self._bound, (*self._bound, index)
        try:
            return self._text(node, level)
        finally:
            self._bound = outer

    def _check_integer(self, index: Node, body: Node, what: str) -> None:
        references = filter(None, map(self._kinds.reference, body.walk()))
        scripts = (x for each in references for x in (each.index, *each.entry) if x)
        is_index = any(script.mentions(index.text) for script in scripts)
        if not (index.is_integer or is_index or self._kinds.of(index.text) == "integer"):
            problem = f'{what} is over integers only. If {index.text} is one, declare it "integer".'
            raise TexError(problem, index.at)

    def _ranged(self, node: Node) -> Written:
        index, first, last, body = node.args
        self._check_integer(index, body, node.at.text)
        ends = f"({index.text}, {self._text(first)}, {self._text(last)})"
        return Written(f"{node.text}({self._under(index.text, body)}, {ends})")

    def _for_all(self, node: Node) -> Written:
        index, *conditions, body = node.args
        name = index.text
        self._check_integer(index, body, r"in a hypothesis, \forall")
        formula = self._under(name, body)
        lows = [x for each in conditions if (x := _bound_of(each, name, ">=", "<="))]
        highs = [x for each in conditions if (x := _bound_of(each, name, "<=", ">="))]
        if len(lows) == 1 and len(highs) == len(conditions) - 1 <= 1:
            ends = [self._text(each) for each in (*lows, *highs)]
            head = f"{name} {'=' if highs else '>='} {'..'.join(ends)}"
            return Written(f"for all {head}: {formula}", Level.QUANTIFIED)
        if conditions:
            premise = " and ".join(self._under(name, each, Level.AND) for each in conditions)
            formula = f"({premise} => {formula})"
        return Written(f"for all {name}: {formula}", Level.QUANTIFIED)

    def _relation(self, node: Node) -> Written:
        left, right = reversed(node.args) if node.text in (r"\preceq", "=:") else node.args
        before = self._sized(left, right)
        sign = "=" if node.text in (":=", "=:") else node.text
        if sign.startswith("\\"):
            difference = Node("add", node.at, (left, Node("minus", node.at, (right,))))
            for side in left, right:
                if side.text != "0" and not self._is_tensor(side):
                    raise TexError(f"{sign} compares matrices. Multiply a number by I.", side.at)
            is_zero = right.op == "number"
            text = self._applied("psd", left if is_zero else difference).text
        else:
            text = f"{self._text(left)} {sign} {self._text(right)}"
        self._size = before
        return Written(text, Level.RELATION)

    def _member(self, node: Node) -> Written:
        element, collection = node.args
        name = self._function(collection, "convex_set")
        return Written(f"{self._text(self._point(element))} in {name}", Level.RELATION)

    def _kind(self, node: Node) -> Written:
        raise TexError("a kind is no claim. Give it as a hypothesis, or declare it.", node.at)

    def check_kind(self, node: Node) -> None:
        """What a hypothesis says of a name must be what the name is."""
        reference = self._kinds.reference(node.args[0])
        kind = self._kinds.of(reference.name if reference else None) or "real"
        shape = shape_of(kind)
        actual = "matrix" if shape.is_matrix else "vector" if shape.is_vector else kind
        if actual != node.text and (actual, node.text) != ("sequence", "real"):
            raise TexError(f"this says {node.text}, but the name is {kind}. Declare it.", node.at)

    def _and(self, node: Node) -> Written:
        parts = [*map(self.write, node.args)]
        if not parts[1:]:
            return parts[0]
        level = Level.AND if node.op == "and" else Level.OR
        return Written(f" {node.op} ".join(each.at(Level.AND) for each in parts), level)

    _or = _and

    def _implies(self, node: Node) -> Written:
        premise, conclusion = (self._text(each, Level.OR) for each in node.args)
        return Written(f"{premise} => {conclusion}", Level.QUANTIFIED)


def _bound_of(relation: Node, name: str, name_first: str, name_last: str) -> Node | None:
    if relation.op != "relation":
        return None
    left, right = relation.args
    if left.label == name and relation.text == name_first and not right.mentions(name):
        return right
    is_bound = right.label == name and relation.text == name_last and not left.mentions(name)
    return left if is_bound else None
