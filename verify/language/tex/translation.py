"""Translates the formulas of one claim together, since each tells something of the names."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from certiform.verify.language.tex import relations
from certiform.verify.language.tex.doubts import Doubts
from certiform.verify.language.tex.inference import infer
from certiform.verify.language.tex.kinds import NUMBER, Kinds, is_function, is_sequence, shape_of
from certiform.verify.language.tex.nodes import Node
from certiform.verify.language.tex.rows import Link
from certiform.verify.language.tex.tokens import TexError
from certiform.verify.language.tex.writing import Level, Writer, Written

_VALUE = re.compile(r"(?<![\w'])[^\W\d][\w']*(?![\w']|\s*\()")
_CONDITIONAL = ("if", "when", "whenever", "provided", "provided that")


@dataclass(frozen=True)
class Parsed:
    """A link, with the conditions under which it is claimed."""

    link: Link
    formula: Node
    conditions: tuple[Node, ...] = ()

    @property
    def is_definition(self) -> bool:
        return self.formula.op == "relation" and self.formula.text in (":=", "=:")


@dataclass(frozen=True)
class Translated:
    formula: Written
    """Empty for a hypothesis that only gives a kind."""
    conditions: tuple[str, ...]
    warnings: tuple[str, ...]


def callables(declared: Mapping[str, str], recurring: Collection[str]) -> set[str]:
    return {
        *recurring,
        *(x for x, kind in declared.items() if is_function(kind) or is_sequence(kind)),
    }


def parse(link: Link, callable_: Collection[str], assumed: bool = False) -> Parsed:
    """A closing condition is a hypothesis of a claim. What is `assumed` is quantified by it."""
    formula = relations.formula(link, callable_)
    conditions = [relations.condition(each, callable_) for each in link.conditions]
    if not assumed:
        parts = (x for each in conditions for x in _conjuncts(each) if x.label is None)
        return Parsed(link, formula, tuple(parts))
    for condition in reversed(conditions):
        formula = _quantified(condition, formula)
    return Parsed(link, formula)


def _conjuncts(node: Node) -> Iterator[Node]:
    if node.op != "and":
        yield node
    for each in node.args if node.op == "and" else ():
        yield from _conjuncts(each)


def _quantified(condition: Node, formula: Node) -> Node:
    where, parts = condition.at, list(_conjuncts(condition))
    if where.words == "where":
        return Node("and", where, (formula, condition))
    if where.words in _CONDITIONAL:
        return Node("implies", where, (condition, formula))
    bounds = [each for each in parts if each.op == "relation"]
    for each in bounds:
        if relations.MAY_LACK_ZERO in each.note:
            raise TexError(r"this set may or may not hold 0. Write \forall t \ge 1.", each.at)
    indices = [each for each in parts if each.label]
    for each in (each for each in parts if each.op not in ("relation", "name")):
        if each.op != "kind" or each.text != "integer":
            raise TexError(r"in a hypothesis, \forall is over integers only.", each.at)
        indices.append(replace(each.args[0], is_integer=True))
    if not indices:
        sides = [side for each in bounds for side in each.args if side.op == "name"]
        shared = [x for x in sides if [side.text for side in sides].count(x.text) > 1]
        if len({each.text for each in shared or sides[:1]}) != 1 or (bounds[1:] and not shared):
            raise TexError(
                r"it is not clear which letter \forall is about. Give each its own.", where
            )
        indices = (shared or sides)[:1]
    for index in reversed(indices):
        if index.op != "name":
            raise TexError(r"\forall is about a plain letter.", index.at)
        own = [each for each in bounds if each.mentions(index.text) or index is indices[0]]
        bounds = [each for each in bounds if each not in own]
        formula = Node("for_all", where, (index, *own, formula))
    return formula


class Translation:
    def __init__(
        self,
        parsed: Iterable[Parsed],
        declared: Mapping[str, str],
        recurring: Collection[str] = (),
        texts: Iterable[str] = (),
    ) -> None:
        """`texts` are the claim's formulas that are in the text language already."""
        formulas = [x for each in parsed for x in (each.formula, *each.conditions)]
        self.kinds = Kinds(declared, recurring)
        infer(self.kinds, formulas)
        words = {word for text in (*texts, *declared.values()) for word in _VALUE.findall(text)}
        self._doubts = Doubts(self.kinds, formulas, words)
        self.symbols: dict[str, str] = {}

    @property
    def implied(self) -> dict[str, str]:
        """What to declare. A recurrence declares its own sequence of numbers."""
        implied, recurring = self.kinds.implied.items(), self.kinds.recurring
        return {x: kind for x, kind in implied if x not in recurring or shape_of(kind) != NUMBER}

    def write(self, parsed: Parsed, assumed: bool = False) -> Translated:
        writer, warnings = Writer(self.kinds), list(parsed.link.warnings)
        for each in parsed.formula, *parsed.conditions:
            warnings += self._doubts.warnings(each)

        def hypotheses(nodes: Iterable[Node]) -> Iterator[Written]:
            for node in (part for each in nodes for part in _conjuncts(each)):
                if node.op == "kind":
                    writer.check_kind(node)
                else:
                    yield writer.write(node)

        if parsed.is_definition:
            defined = parsed.formula.args[0 if parsed.formula.text == ":=" else 1]
            if self.kinds.reference(defined) is None:
                raise TexError("only a name can be defined. Write = for a claim.", parsed.link.sign)
        parts = [*hypotheses([parsed.formula])] if assumed else [writer.write(parsed.formula)]
        conditions = tuple(each.text for each in hypotheses(parsed.conditions))
        self.symbols = writer.symbols | self.symbols
        return Translated(joined(parts), conditions, (*warnings, *writer.warnings))


def joined(parts: Sequence[Written]) -> Written:
    parts = [each for each in parts if each.text]
    if len(parts) == 1:
        return parts[0]
    return Written(" and ".join(each.at(Level.AND) for each in parts), Level.AND)


def chained(links: Sequence[tuple[Parsed, Translated]]) -> list[Written]:
    """The links of a display, with each chain of plain comparisons in one piece."""
    parts: list[Written] = []
    side = ""
    for parsed, translated in links:
        text, node = translated.formula.text, parsed.formula
        is_plain = node.op == "relation" and node.text in ("<", "<=", "=", ">=", ">")
        is_plain = is_plain and text.count(f" {node.text} ") == 1
        left, _, right = text.partition(f" {node.text} ") if is_plain else ("", "", "")
        if is_plain and parsed.link.continues and left == side:
            parts[-1] = Written(f"{parts[-1].text} {node.text} {right}", Level.RELATION)
        else:
            parts.append(translated.formula)
        side = right
    return parts
