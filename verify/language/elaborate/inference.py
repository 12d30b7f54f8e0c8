"""Finds the kinds that no declaration gives: from hypotheses, from the prose, from the notation.

Nothing is refused here. What stays unclear is refused where it occurs, so that the other links of
a display can still be read.

What the notation makes of a name:

- A subscript that is bound or computed with: `Sum(a_i, (i, 1, n))`, `x_{t+1}`, `g_{t,i}`: a
  sequence. `beta_1`, `x_min`, a lone `eta_t` and any declared name stay names.
- An index, or the end of a sum: an integer.
- `||x + y||`, `<x, y>`, `x^T*y`, a bold small letter, a term beside a vector: vectors. In
  `||x - eta*g||`, a small Greek factor is a number.
- `x^{k+1}` where a vector is needed: a sequence of vectors.
- A capital that is added to a matrix: a matrix. Declare any other.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from certiform.verify.kernel.building import ONE, number, variable
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import (
    SEQUENCE,
    Evidence,
    Meaning,
    are_indices,
    is_unknown,
    unknown_size,
)
from certiform.verify.language.elaborate.prose import is_binding, mention_of
from certiform.verify.language.elaborate.quantifiers import functions_in
from certiform.verify.language.elaborate.shapes import is_matrix
from certiform.verify.language.elaborate.usage import Usage, summed_names
from certiform.verify.language.elaborate.vectors import Vectors
from certiform.verify.language.kinds import MAX_SIZE, SORTS, Kind
from certiform.verify.language.spelling import COUNTERS, looks_real
from certiform.verify.language.syntax import Node, conjuncts


def infer(usage: Usage, hypotheses: Sequence[Node]) -> None:
    """Adds to `usage.names`. Where names need a declaration, only sizes are left to find."""
    inference = _Inference(usage)
    if usage.names.context.implicit:
        inference.sequences()
        stated = [x for formula in hypotheses for x in conjuncts(formula)]
        stated += [x for node in usage.nodes if node.op == "extremum" for x in node.args[2:]]
        for each in (x for x in stated if x.op == "kind"):
            inference.give(each.args[0], each.text, each.args[1:], "notation")
        inference.prose()
    inference.domains()
    if usage.names.context.implicit:
        Vectors(usage).infer()
        inference.integers()
    inference.sizes()


class _Inference:
    def __init__(self, usage: Usage) -> None:
        self._usage, self._names = usage, usage.names
        self._told_sizes: list[tuple[Term, Term]] = []
        """Of each vector from the prose, its size and the one that the prose gives it."""

    def sequences(self) -> None:
        """A subscript that is bound or computed with is an index."""
        meanings = self._names.meanings
        for node in self._usage.nodes:
            if node.op != "index" or node.text == "[" or node.label in meanings:
                continue
            stem, script = node.args
            is_bound = any(each.op == "bound" and each.is_integer for each in script.walk())
            is_list = script.op != "letters" or are_indices(script.args)
            is_free = stem.label not in ("", "I", *meanings) and stem.label not in self._usage.bare
            if is_free and is_list and (is_bound or not node.label):
                meanings[stem.label] = Meaning(SEQUENCE, "notation")

    def give(self, node: Node, word: str, sizes: Sequence[Node | None], evidence: Evidence) -> None:
        """A kind to the name that the node refers to, if that has none yet."""
        names, reference = self._names, self._names.reference(node)
        name = reference and (node.label if reference.places else reference.name)
        if not name or not (names.is_open(name) or name not in names.meanings):
            return
        is_sequence = names.is_sequence(name)
        if word in ("vector", "matrix"):
            shape = (*map(self._size, sizes), ONE)[:2]
            if word == "vector" or not any(map(is_unknown, shape)):
                names.meanings[name] = Meaning(Kind(word, indexed=is_sequence), evidence, shape)
        elif word in SORTS and not is_sequence and not (reference and reference.places):
            names.meanings[name] = Meaning(Kind(word), evidence)
        self._usage.shapes.forget()

    def _size(self, typed: Node | None) -> Term:
        """A number or an integer variable, or else unknown."""
        if typed and typed.text.isdecimal() and 1 <= int(typed.text) <= MAX_SIZE:
            return number(int(typed.text))
        if typed and typed.label:
            self._names.meanings.setdefault(typed.label, Meaning(Kind("integer"), "notation"))
            if self._names.word(typed.label) == "integer":
                return variable(typed.label, "integer")
        return unknown_size()

    def prose(self) -> None:
        """What the prose says from afar gives way to what the display itself shows."""
        usage, found = self._usage, {}
        for node in usage.nodes if self._names.context.prose else ():
            mention, reference = mention_of(node, usage), self._names.reference(node)
            if mention and reference and not self._names.is_declared(reference.name):
                is_value = mention.word in SORTS or reference.name not in usage.numbers
                if is_value or is_binding(mention):
                    found[node] = mention
        shaped = [each for each in found.values() if each.word in ("vector", "matrix")]
        sizes = {size.label for each in shaped for size in each.sizes}
        # One size that nothing else speaks of is the plain vectors' own dimension.
        is_plain = len(sizes) == 1 and sizes.isdisjoint(["", *usage.spelt, *self._names.meanings])
        has_matrix = any(each.word == "matrix" for each in shaped)
        for node, mention in sorted(found.items(), key=lambda pair: pair[1].word not in SORTS):
            if mention.word == "vector" and not has_matrix:
                self.give(node, "vector", [None], "prose")
                if mention.sizes and not is_plain and (shape := usage.shapes.of(node)):
                    self._told_sizes.append((shape[0], self._size(mention.sizes[0])))
            elif mention.word != "real" or node.label in ("e", "pi") or is_binding(mention):
                unknown = [None] * (1 + (mention.word == "matrix"))
                self.give(node, mention.word, mention.sizes or unknown, "prose")

    def domains(self) -> None:
        """A function takes matrices if it is taken at one, or is equal to a function that does."""
        names, shapes = self._names, self._usage.shapes
        if not any(map(is_matrix, names.shapes())):
            return
        for node in (*reversed(self._usage.nodes), *self._usage.nodes):
            if applied := shapes.applied(node):
                functions, found = [applied[0]], [shapes.of(applied[1])]
            else:
                functions = [x.label for x in functions_in(node)] if node.op == "pointwise" else []
                found = [*map(names.domain, functions)]
            for name, shape in product(functions, filter(is_matrix, found)):
                if is_unknown(names.domain(name)[0]):
                    names.meanings[name] = names.meanings[name]._replace(shape=shape)
                    shapes.forget()

    def integers(self) -> None:
        for node in self._usage.nodes:
            for position in self._usage.integer_positions(node):
                for each in _counting(node, position):
                    if each.op != "bound" and each.label not in ("e", "pi"):
                        self._make_integer(each)

    def _make_integer(self, node: Node) -> None:
        reference = self._names.reference(node)
        if reference and reference.name == node.label:
            self._names.meanings.setdefault(node.label, Meaning(Kind("integer"), "notation"))

    def sizes(self) -> None:
        names, shapes = self._names, self._usage.shapes
        if not any(each.shape for each in names.meanings.values()):
            return
        shapes.forget()
        for node in self._usage.nodes:
            for one, other in shapes.agreements(node):
                names.unify(one, other)
        for size, told in self._told_sizes:  # A declared vector that it meets comes first.
            names.unify(size, told)
        only = self._only_size()
        for name, meaning in names.meanings.items():
            is_latex = any(each.is_latex for each in self._usage.spelt.get(name, ()))
            for size in meaning.shape:
                names.unify(size, only if only and is_latex else names.dimension)

    def _only_size(self) -> Term | None:
        """A paper's vectors lie in the one space that it names, unless that letter counts here."""
        names, spelt = self._names, self._usage.spelt
        sizes = {x for shape in names.shapes() for x in shape if x != ONE and not is_unknown(x)}
        if len(sizes) != 1 or (size := sizes.pop()).op != "variable":
            return None
        is_used = any(names.shape(name) and size in names.shape(name) for name in spelt)
        return size if is_used or size.value[0] not in spelt else None


def _counting(node: Node, position: Node) -> Iterator[Node]:
    """The names there that are plainly meant as integers. The δ of C_{1-δ} is not."""
    found = [*summed_names(position)]
    is_end = node.op in ("ranged", "diagonal") or node.text in ("I", "zeros", "unit")
    is_shifted = position.op == "add" and position.args[0].label
    is_explicit = node.op in ("apply", "for_all") or node.text in ("[", "e") or is_shifted
    is_explicit = is_explicit or node.op in ("mean", "statistic", "given", "property")
    is_explicit = is_explicit and node.text not in ("factorial", "binomial") and node.op != "pow"
    is_product = any(x.op == "mul" and len([*summed_names(x)]) > 1 for x in position.walk())
    for each in found:
        counts = each.label.partition("_")[0].rstrip("'") in COUNTERS
        if (
            counts
            or (is_end and not is_product)
            or ((is_end or is_explicit) and not looks_real(each.label))
        ):
            yield each
