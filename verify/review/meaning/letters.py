"""Which letters of a paper count, and so which subscripts are indices and which are labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from certiform.verify.language.spelling import COUNTERS, letter_of, looks_real
from certiform.verify.language.syntax import ORDERS, Node
from certiform.verify.review.entries import Entry, Passage
from certiform.verify.review.meaning.trees import Name

_SIGNED = ("add", "minus", "neg", "bracket")
_TIMES = ("s", "t", "l", "ell", "tau")
"""These are as often real as they count."""
Places = defaultdict[Name, set[Passage]]


def nodes_of(entry: Entry) -> list[Node]:
    return [*filter(None, [entry.formula]), *entry.conditions, *entry.arbitrary]


def summed(node: Node) -> Iterator[Node]:
    """Its terms, without their signs."""
    if node.op in _SIGNED:
        for each in node.args:
            yield from summed(each)
    else:
        yield node


def scripted(node: Node) -> tuple[Node, list[Node], list[Node]]:
    """The base, the superscripts in brackets, and the subscripts."""
    scripts: dict[bool, list[Node]] = {True: [], False: []}
    while node.op == "index":
        script = node.args[1]
        scripts[node.text == "^"][:0] = script.args if script.op == "list" else [script]
        node = node.args[0]
    return node, scripts[True], scripts[False]


def stem(node: Node) -> Name:
    is_word = node.font in ("upright", "operator") and len(letter_of(node.text)) > 1
    return Name(node.text, "" if is_word else node.font)


class Letters:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._nodes = [
            (node, entry.passage)
            for entry in entries
            for node in dict.fromkeys(x for each in nodes_of(entry) for x in each.walk())
        ]
        self._counts, self._is_real, self._may_be_real = (Places(set) for _ in range(3))
        self._steps: set[Name] = set()
        """Those that count beyond doubt, somewhere."""
        self.bound: set[Name] = set()
        self.sizes: set[Name] = set()
        self.horizons: set[Name] = set()
        """The names at which a sum ends."""
        self.ranges = defaultdict[Name, dict[str, Sequence[Node]]](dict)
        self._sequences: set[Name] = set()
        self.has_top = any(node.op == "transpose" for node, _ in self._nodes)
        for node, passage in self._nodes:
            self._note_integers(node, passage)
        for node, _ in self._nodes:
            base, _, below = scripted(node)
            if (
                below
                and base.op == "name"
                and not below[0].text.isdecimal()
                and self._is_index(below[0])
            ):
                self._sequences.add(stem(base))

    # Integers

    def _note_integers(self, node: Node, passage: Passage) -> None:
        args = node.args
        match node.op, node.text:
            case "ranged", _:
                self.bound.add(stem(args[0]))
                self._count(args[0], passage, is_sure=True)
                self.ranges[stem(args[0])][str([x.outline() for x in args[1:3]])] = args[1:3]
                self.horizons |= {stem(x) for x in summed(args[2]) if x.op == "name"}
                for end in args[1:3]:
                    self._count(end, passage, is_sure=True)
            case "index", _:
                for script in args[1].args if args[1].op in ("list", "letters") else args[1:]:
                    self._count(script, passage)
            case ("kind", "integer") | ("property", "counter" | "uniform"):
                for each in args:
                    self._count(each, passage, is_sure=True)
            case "kind", "vector" | "matrix":
                self._note_sizes(args[1:], passage)
            case "opaque", text if text.startswith(r"\mathbb{R}^"):
                self._note_sizes(args, passage)
            case ("kind", "real" | "interval") | ("property", "step_size") | ("derivative", _):
                self._is_real[self.key(args[0])].add(passage)
            case "binder", text:
                self.bound |= {stem(x) for x in args[0].args if x.op == "name"}
                for each in args[0].args if text.startswith(("int", "derivative")) else ():
                    self._is_real[self.key(each)].add(passage)
            case "extremum", _ if args[1:]:
                self.bound.add(stem(args[0]))
            case "relation", sign if sign in ORDERS:
                low, high = args if sign[0] == "<" else args[::-1]
                is_share = high.op == "frac" or any(x.op == "over" for x in high.args)
                if (high.text, high.op) == ("1", "number") or is_share:
                    self._may_be_real[self.key(low)].add(passage)
                is_positive = sign in "<>" and high.text.islower()
                if (low.text, low.op) == ("0", "number") and (is_positive or high.text in _TIMES):
                    self._may_be_real[self.key(high)].add(passage)

    def _note_sizes(self, sizes: Sequence[Node], passage: Passage) -> None:
        for size in (x for each in sizes for x in each.walk() if x.op == "name"):
            self.sizes.add(stem(size))
            self._count(size, passage, is_sure=True)

    def _count(self, script: Node, passage: Passage, is_sure: bool = False) -> None:
        for each in summed(script):
            for part in each.args if each.op == "mul" and each.args[0].op == "number" else [each]:
                key = self.key(part)
                is_shifted = script.op == "add" and not looks_real(key.text)
                is_counter = key.letter in COUNTERS and key.font != "bold" and "cal" not in key.text
                if key.text and (is_sure or is_shifted or is_counter):
                    self._counts[key].add(passage)
                    self._steps |= {key} if is_sure or script.op == "add" else set()

    def key(self, node: Node) -> Name:
        """A name with its subscripts, before it is known which of them are labels."""
        base, _, below = scripted(node.bare)
        if base.op != "name":
            return Name("")
        labels = [each.text for each in below if each.op in ("number", "word")]
        key = stem(base)
        is_indexed = len(labels) < len(below)
        return Name("_".join([key.text, *labels]), key.font, "_" * is_indexed)

    def _counts_somewhere(self, key: Name) -> bool:
        """A plain subscript is weak evidence, since a step size may be one, as t is in G_t."""
        is_doubted = key in self._is_real or (key in self._may_be_real and key.text not in "ijkn")
        return key in self._steps or (key in self._counts and not is_doubted)

    def is_whole(self, key: Name, passage: Passage) -> bool:
        if not self._counts_somewhere(key) or passage in self._is_real.get(key, ()):
            return False
        is_doubted = key in self._is_real or passage in self._may_be_real.get(key, ())
        return passage in self._counts[key] or not is_doubted

    def is_count(self, node: Node) -> bool:
        """Whether it is a sum of numerals and of letters that count."""
        return all(
            each.text.isdecimal()
            or (
                each.op == "mul"
                and each.args[0].op == "number"
                and all(map(self.is_count, each.args))
            )
            or ((key := self.key(each)).letter in COUNTERS and "cal" not in key.text)
            or key in self.ranges
            for each in summed(node)
        )

    # Subscripts

    def _is_index(self, script: Node) -> bool:
        if script.op == "name":
            key = stem(script)
            return (
                key in self.bound
                or self._counts_somewhere(key)
                or (key in self._counts and key not in self._is_real)
            )
        if script.op == "letters":
            return all(map(self._is_index, script.args))
        return script.op != "word"

    def head(self, node: Node) -> tuple[Name, list[Node]] | None:
        """A name with its labels, and its indices."""
        base, above, below = scripted(node)
        if base.op != "name":
            return None
        (text, font, *_), indices = stem(base), list[Node]()
        for script in below:
            is_numeral = script.op == "number"
            if (stem(base) in self._sequences) if is_numeral else self._is_index(script):
                indices += script.args if script.op == "letters" else [script]
            else:
                text += f"_{script.text.replace('.', '_')}"
        return Name(text, font, "^" * len(above) + "_" * len(indices)), [*above, *indices]
