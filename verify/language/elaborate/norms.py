"""Which norm a formula names. One that has two meanings for a matrix is refused.

`binding` turns the name of a norm into a `norm_name` node: a word, a name of the kind `norm`, the
star of LaTeX, or `dual` around another. `Norms` gives it its term, once the shapes are known.
"""

from collections.abc import Iterable
from functools import cached_property

from certiform.verify.kernel.building import dual
from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import Names, Shape
from certiform.verify.language.elaborate.shapes import is_matrix, is_vector
from certiform.verify.language.kinds import SORTS
from certiform.verify.language.printing.text import Text
from certiform.verify.language.syntax import Node, NotationError

STAR = "*"
WORDS = {
    **dict.fromkeys(("2", "F", "fro", "Fro", "euclid"), EUCLIDEAN),
    **dict.fromkeys(("oo", "inf", "max"), MAX),
    **dict.fromkeys(("op", "spectral"), OPERATOR),
    **dict.fromkeys(("nuc", "nuclear"), NUCLEAR),
    "1": SUM,
}
_TWO_MEANINGS = {
    "2": ("the operator norm or Frobenius's", (OPERATOR, EUCLIDEAN), "op or F"),
    "1": ("a sum of all entries, or of one column's", (SUM,), "dual(max) for the first"),
    **dict.fromkeys(("oo", "inf"), ("an entry, or a row's sum", (MAX,), "max for the first")),
}
"""For a matrix: what each may be, which of that the language has, and how to write it."""
_WITH_A_NORM = ("norm", 2), ("steepest", 2), ("smooth", 3), ("smooth_in", 3)
CHOICES = "1, 2, oo, op, nuc, F, max, dual(...), or a name that is declared as a norm"


def marked(node: Node, names: Names) -> Node:
    """As a `norm_name`, if it is one. A declared number, matrix or norm beats a word."""
    bare = node.bare
    if bare.op == "apply" and bare.args[0].label == "dual" and len(bare.args) == 2:
        inner = marked(bare.args[1], names)
        return Node("norm_name", bare.at, (inner,), "dual") if inner.op == "norm_name" else node
    if bare.is_latex and names.word(stem := bare.label.removesuffix("star")) == "norm":
        named = Node("norm_name", bare.at, text=stem)
        if bare.label not in names.meanings:  # As N^* is.
            return Node("norm_name", bare.at, (named,), "dual")
    word = bare.label or (bare.text if bare.op in ("number", "word") else "")
    is_taken = names.shape(word) or (names.word(word) in SORTS and not names.context.is_printed)
    is_norm = names.word(word) == "norm" or (word in (*WORDS, STAR) and not is_taken)
    return Node("norm_name", bare.at, text=word) if is_norm and bare.op != "bound" else node


def with_norm(node: Node, names: Names) -> Node:
    """Marks the last argument of norm(x, N), steepest(g, N) or smooth(f, L, N)."""
    word = node.text if node.op == "call" else node.op
    if (word, len(node.args)) not in _WITH_A_NORM:
        return node
    *others, last = node.args
    if word == "norm":
        return Node("norm", node.at, (*others, marked(last, names)))
    return node.with_args(*others, marked(last, names))


def takes_norm(call: Node) -> bool:
    return (call.text, len(call.args)) in _WITH_A_NORM


def _has_columns(shape: Shape) -> bool:
    """A row counts too: as a matrix, its norm 1 may be its largest entry."""
    return bool(shape) and not is_vector(shape)


class Norms:
    def __init__(self, names: Names, nodes: Iterable[Node]) -> None:
        self._names, self._nodes = names, nodes
        self._unnamed: set[bool] = set()
        """For each pair of bars that leaves the declared norm unnamed: whether it is a matrix's."""

    @cached_property
    def _declared(self) -> list[str]:
        return [name for name in self._names.meanings if self._names.word(name) == "norm"]

    def plain(self, node: Node, shape: Shape) -> Node:
        """The name of a norm for this shape, with its term, and spelt as it is printed."""
        shown = Text().norm_name(term := self._term(node, shape), _has_columns(shape))
        return Node("norm_name", node.at, text=shown, term=term)

    def of_bars(self, bars: Node, shape: Shape) -> Node:
        """The norm that a pair of bars means. With no subscript, LaTeX's is the declared one."""
        word = bars.text or "F"
        if bars.args[1:]:
            if bars.args[1].text == STAR:
                self._check_one_space(bars, shape)
            return self.plain(bars.args[1], shape)
        if bars.text == "F" and self._names.shape("F") and not is_matrix(shape):
            fix = "Write the subscript 2, or give the matrix another name."
            raise NotationError(f"this may be Euclid's norm, or weighted by F. {fix}", bars.at)
        if bars.is_latex and not bars.text and self._declared:
            word = self._only(bars)
            self._check_one_space(bars, shape)
            if any(x.op == "norm" and x.args[1:] and x.args[1].text == word for x in self._nodes):
                fix = f"Write the subscript {word} or 2 here too."
                raise NotationError(f"this may be the norm {word} or Euclid's. {fix}", bars.at)
        elif bars.is_latex and not bars.text and is_matrix(shape):
            fix = f"Write the subscript F or op, or declare {self._example('op')}."
            raise NotationError(f"a matrix has several norms. {fix}", bars.at)
        return self.plain(Node("norm_name", bars.at, text=word), shape)

    def _check_one_space(self, bars: Node, shape: Shape) -> None:
        """Beside a vector's norm, a matrix's is the one that it induces, or the nuclear one."""
        self._unnamed.add(is_matrix(shape))
        is_either = self._named(self._only(bars), ()) in (EUCLIDEAN, OPERATOR, NUCLEAR)
        if len(self._unnamed) > 1 and not is_either:
            fix = "Give the matrix's norm a subscript, such as op or nuc."
            raise NotationError(f"a vector's norm and a matrix's may be two. {fix}", bars.at)

    def _term(self, node: Node, shape: Shape) -> Term:
        word = node.text
        if node.op != "norm_name":
            weight = "A matrix that weights one must be declared."
            raise NotationError(f"a norm is needed here: {CHOICES}. {weight}", node.at)
        if node.args:
            return dual(self._term(node.args[0], shape))
        if word == STAR:
            return dual(self._named(self._only(node), shape))
        if word in self._declared:
            return self._named(word, shape)
        if word not in _TWO_MEANINGS or not (is_matrix if word == "2" else _has_columns)(shape):
            return WORDS[word]
        meanings, known, fix = _TWO_MEANINGS[word]
        chosen = {x for name in self._declared for x in known if self._is_chosen(name, x)}
        if len(chosen) != 1:
            example = self._example(fix.split()[0])
            problem = f"a matrix has several norms: its norm {word} may be {meanings}."
            raise NotationError(f"{problem} Write {fix}, or declare {example}.", node.at)
        return chosen.pop()

    def _named(self, name: str, shape: Shape) -> Term:
        """A declaration such as norm(op) says which it is. Otherwise it is any norm."""
        if not (chosen := self._names.parameters.get(name)):
            return Term("named_norm", value=name)
        words = (each.text for each in chosen[0].walk() if not each.args)
        if any(word not in WORDS or word in self._declared for word in words):
            raise NotationError(f'declare {name} as "norm", or such as "norm(op)".', chosen[0].at)
        if _has_columns(shape) and any(each.text in _TWO_MEANINGS for each in chosen[0].walk()):
            fix = 'Declare it as "norm(op)", "norm(F)", "norm(max)" or a dual of one.'
            raise NotationError(f"for a matrix, {name} has two meanings. {fix}", chosen[0].at)
        return self._term(chosen[0], shape)

    def _is_chosen(self, name: str, norm: Term) -> bool:
        """Whether the declaration of a name says this norm or its dual, with no doubt."""
        chosen = self._names.parameters.get(name, ())
        is_clear = all(x.text not in _TWO_MEANINGS for each in chosen for x in each.walk())
        return is_clear and self._named(name, ()) in (norm, dual(norm))

    def _only(self, node: Node) -> str:
        if len(self._declared) == 1:
            return self._declared[0]
        if self._declared:
            listed = " or ".join(self._declared)
            raise NotationError(f"this may belong to the norm {listed}. Name it.", node.at)
        any_norm = self._names.context.declare("N", "norm")
        raise NotationError(
            "a star may mean the nuclear norm, or the dual of a norm. Write the subscript nuc, or "
            f"declare the norm with no subscript: {any_norm}, or {self._example('op')}.",
            node.at,
            ("N", "norm"),
        )

    def _example(self, word: str) -> str:
        return self._names.context.declare("N", f"norm({word})")
