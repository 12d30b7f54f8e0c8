"""Builds the kernel's term for a tree whose names have their kinds. Nothing is simplified."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from certiform.verify.kernel.building import MINUS_ONE, ONE, PI, ZERO, number
from certiform.verify.kernel.norms import EUCLIDEAN
from certiform.verify.kernel.operators import COUNTING
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate import arithmetic
from certiform.verify.language.elaborate.functions import FUNCTIONS, is_fraction, negative, quotient
from certiform.verify.language.elaborate.structures import STRUCTURES
from certiform.verify.review.meaning.ranks import OF_MATRICES
from certiform.verify.review.meaning.symbols import Naming
from certiform.verify.review.meaning.trees import Tree, UnreadError


class Values(Naming):
    """A method that is named after an op builds the trees that have it."""

    def value(self, tree: Tree) -> Term:
        """A number or a matrix."""
        method: Callable[[Tree], Term] | None = getattr(self, f"_{tree.op}", None)
        if method is None or (term := method(tree)).sort == "boolean":
            raise UnreadError("a formula or a set stands where a value is needed")
        return term

    def number(self, tree: Tree) -> Term:
        return arithmetic.as_number(self.value(tree))

    def alike(self, trees: Sequence[Tree]) -> list[Term]:
        terms = [*map(self.value, trees)]
        shaped = [each for each in terms if each.shape]
        for each in shaped[1:]:
            self.symbols.unite(shaped[0].shape, each.shape)
        return terms

    def square(self, term: Term) -> Term:
        self.symbols.unite(term.shape[:1], term.shape[1:])
        return term

    # Arithmetic

    def _number(self, tree: Tree) -> Term:
        if tree.text == "oo":
            raise UnreadError("infinity is no number")
        return number(Fraction(Decimal(tree.text)))

    def _add(self, tree: Tree) -> Term:
        return arithmetic.total(*self.alike(tree.args))

    def _neg(self, tree: Tree) -> Term:
        """The sign joins a product as its first factor."""
        (operand,) = tree.args
        if operand.op != "mul":
            return negative(self.value(operand))
        first, *others = self._factors(operand)
        is_absorbed = first.op == "number" and first.value > 0 and (first != ONE or not others)
        return self._times([*([negative(first)] if is_absorbed else [MINUS_ONE, first]), *others])

    def _mul(self, tree: Tree) -> Term:
        return self._times(self._factors(tree))

    def _factors(self, tree: Tree) -> list[Term]:
        factors: list[Term] = []
        for each in tree.args:
            term = self.value(each)
            if each.op == "over" and len(factors) == 1 and is_fraction(factors[0], term.args[0]):
                term = quotient(factors.pop(), term.args[0])
            factors.append(term)
        vectors = [at for at, each in enumerate(factors) if each.shape]
        if vectors and self.paper.norms.is_entrywise:
            self._check_divisors(tree)
        for at in (
            range(vectors[0], vectors[-1]) if vectors and len(factors) == len(tree.args) else ()
        ):
            stem = tree.args[at].args[0] if tree.args[at].op == "pow" else tree.args[at]
            if (
                stem.op == "name"
                and stem.name.is_capital
                and not (factors[at].shape or stem.arguments)
            ):
                raise UnreadError(f"{stem.name.text} may be a number or a matrix")
        if tree.text and [factors[at].shape[1] for at in vectors] == [ONE, ONE]:
            other = factors.pop(vectors[1])
            self.symbols.unite(factors[vectors[0]].shape, other.shape)
            factors[vectors[0]] = Term("dot", factors[vectors[0]], other)
        return factors

    def _check_divisors(self, product: Tree) -> None:
        """As in Adam's step, the root of a sequence may be taken entry by entry."""
        below = (x for each in product.args if each.op == "over" for x in each.walk())
        for name in (x for root in below if root.text == "sqrt" for x in root.names("norm")):
            is_told = name in self.kinds.declared or name in self.paper.usage.defined
            if name.scripts and not is_told:
                raise UnreadError(f"{name.text} may be a number, or divide entry by entry")

    def _times(self, factors: Sequence[Term]) -> Term:
        shaped = [each for each in factors if each.shape]
        for left, right in pairwise(shaped):
            if ONE not in (left.shape[1], right.shape[0]):
                self.symbols.unite(left.shape[1:], right.shape[:1])
        return arithmetic.product(*factors)

    def _over(self, tree: Tree) -> Term:
        return arithmetic.reciprocal(self.value(tree.args[0]))

    def _pow(self, tree: Tree) -> Term:
        base, exponent = self.value(tree.args[0]), self.number(tree.args[1])
        if not base.shape:
            return arithmetic.power(base, exponent)
        if ONE in base.shape:
            return self._entrywise("(#)^(#)", base, exponent)
        is_plain = exponent.op == "number" and exponent.value.denominator <= 2
        if (is_plain and abs(exponent.value) < 1) or exponent.sort == "integer":
            return arithmetic.power(self.square(base), exponent)
        return self._entrywise("(#)^(#)", base, exponent)

    def _entrywise(self, template: str, *parts: Term) -> Term:
        """Whether a function of a vector gives a vector, as by its entries, is not certain."""
        shape = next(each.shape for each in parts if each.shape)
        return Term("opaque_matrix", *shape, *parts, value=template)

    def _transpose(self, tree: Tree) -> Term:
        term = self.value(tree.args[0])
        return Term("transpose", term) if term.shape else term

    def _turned(self, tree: Tree) -> Term:
        base = self.value(tree.args[0])
        if not base.shape:
            return arithmetic.power(base, self.number(tree.args[1]))
        may_be_power = tree.text == "either" or (not tree.text and tree.args[0].op == "add")
        if may_be_power and base.shape[0] == base.shape[1]:
            return self._entrywise("(#)^(#)", base, self.number(tree.args[1]))
        return Term("transpose", base)

    def _abs(self, tree: Tree) -> Term:
        term = self.value(tree.args[0])
        return Term("opaque", term, value="|#|") if term.shape else Term("abs", term)

    def _call(self, tree: Tree) -> Term:
        word, terms = tree.text, [*map(self.value, tree.args)]
        if word == "pi":
            return PI
        if word == "square":
            return arithmetic.power(arithmetic.as_number(terms[0]), number(2))
        if word in OF_MATRICES:
            if not terms[0].shape:
                return terms[0] if word == "trace" else Term("opaque", *terms, value=word)
            return STRUCTURES[word].build(terms[0] if word[:2] == "sv" else self.square(terms[0]))
        if any(each.shape for each in terms):
            if word == "sign" and terms[0].shape[1] == ONE:
                return Term("entry_sign", *terms)
            return self._entrywise(word, *terms)
        is_counted = word not in COUNTING or all(each.sort == "integer" for each in terms)
        function = FUNCTIONS.get(word)
        if function and is_counted and function.least <= len(terms) <= function.most:
            return function.build(*terms)
        return Term("opaque", *terms, value=word)

    # Vectors and matrices

    def _identity(self, tree: Tree) -> Term:
        """A subscript is not taken at its word, since papers are careless with it."""
        return Term("identity", self.symbols.size(tree, "dim"))

    def _unit(self, tree: Tree) -> Term:
        return Term("unit", self.symbols.size(tree, "dim"), self.number(tree.args[0]))

    def _entry(self, tree: Tree) -> Term:
        matrix, *places = map(self.value, tree.args)
        is_plain = all(x.sort == "integer" and x != ZERO for x in places)
        if is_plain and matrix.shape and len(places) == 1 + (matrix.shape[1] != ONE):
            return arithmetic.entry(matrix, *places)
        return Term("opaque", matrix, *places, value="(#)" + "[#]" * len(places))

    def _dot(self, tree: Tree) -> Term:
        terms = self.alike(tree.args)
        if any(each.shape for each in terms):
            return arithmetic.dot(*terms)
        return (
            arithmetic.product(*terms)
            if self._is_real(tree)
            else Term("opaque", *terms, value="dot")
        )

    def _is_real(self, tree: Tree) -> bool:
        """Whether its passage declares that, so that it is no vector of which nothing is said."""
        plain = (name for name in tree.names() if not (name.is_whole or name.arguments))
        return tree.op == "size" or all(name in self.kinds.declared for name in plain)

    def _norm(self, tree: Tree) -> Term:
        term, word = self.value(tree.args[0]), tree.text
        terms = tree.args[0].args if tree.args[0].op == "add" else tree.args[:1]
        if any(
            x.is_bare and x in self.paper.usage.functions and x.letter in ("f", "g", "h")
            for x in (y.name for y in terms)
        ):
            return Term(
                "opaque", term, *map(self.part, tree.args[1:]), value=f"function_norm_{word}"
            )
        if tree.args[1:]:
            which = self.part(tree.args[1])
            if which.shape and term.shape and ONE not in which.shape and term.shape[1] == ONE:
                self.symbols.unite(which.shape, term.shape[:1] * 2)
                return Term("weighted_norm", term, which)
            return Term("opaque", term, which, value="norm")
        if not term.shape:
            is_plain = not word or (word == "2" and not self.is_random(*tree.args[0].names()))
            return (
                Term("abs", term)
                if is_plain and self._is_real(tree)
                else Term("opaque", term, value=f"norm_{word}")
            )
        if word == "0" or (word[:1].isdecimal() and float(word) < 1):
            return Term("opaque", term, value=f"norm_{word}")
        norm = self.paper.norms.of(
            word, is_vector=term.shape[1] == ONE or (term.shape[0] == ONE and word in "2")
        )
        return arithmetic.norm(term) if norm == EUCLIDEAN else Term("norm_in", term, norm)

    _size = _norm

    # Functions

    def _grad(self, tree: Tree) -> Term:
        function, *others = tree.args
        points = [*map(self.part, others)]
        if member := self.member(function, points):
            return Term("grad", member, points[0])
        return self.unknown(f"grad_{self.title(function)}", points[0].shape, function, *points)

    def _hessian(self, tree: Tree) -> Term:
        function, points = tree.args[0], [*map(self.part, tree.args[1:])]
        if points[0].shape[1:] not in ((), (ONE,)):
            raise UnreadError("a Hessian is read only at a vector")
        shape = points[0].shape[:1] * 2
        return self.unknown(f"hessian_{self.title(function)}", shape, function, *points)

    def _prox(self, tree: Tree) -> Term:
        function, step, point = tree.args[0], self.number(tree.args[1]), self.value(tree.args[2])
        if member := self.member(function, [point]):
            return Term("prox", member, step, point)
        return self.unknown(f"prox_{self.title(function)}", point.shape, function, step, point)

    def _proj(self, tree: Tree) -> Term:
        point = self.value(tree.args[1])
        if member := self.member(tree.args[0], [point], is_set=True):
            return Term("proj", member, point)
        return self.opaque_term("proj", point.shape, [self.part(tree.args[0]), point])
