"""Builds the terms of sums, means and other binders, and of relations and phrases."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import reduce

from certiform.verify.kernel.building import (
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    eq,
    ge,
    implies,
    le,
    variable,
)
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.outcomes import conditional, indicator, is_random, mean
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate import arithmetic
from certiform.verify.language.elaborate.functions import negative
from certiform.verify.language.syntax import COMPARISONS
from certiform.verify.review.meaning.hypotheses import Hypotheses, bind
from certiform.verify.review.meaning.ranks import LOEWNER, NUMBER, rank_of_kind
from certiform.verify.review.meaning.trees import EQUALS, Tree, UnreadError

_FOLDS = {"Sum": "sum", "Product": "product", "min": "range_min", "max": "range_max"}
_EXTREMES = {"inf": "inf", "min": "inf", "sup": "sup", "max": "sup"}


class Formulas(Hypotheses):
    is_claim = False

    def formula(self, tree: Tree) -> Term:
        args = tree.args
        match tree.op:
            case "and":
                return all_of(*map(self.formula, args))
            case "or" | "not" | "implies":
                return Term(tree.op, *map(self.formula, args))
            case "phrase":
                with suppress(MalformedError):
                    return self.formula(args[0])
                return eq(self.abstracted(tree, ()), ONE)
            case "relation":
                return self._relation(tree)
            case "inside":
                return self._inside(*args)
            case "kind":
                return self._kind(tree)
            case "property":
                return self._property(tree.text, args) or self.proposition(tree.text, args)
            case "binder" if tree.text == "every":
                with self._binding(tree) as names:
                    body = implies(self.formula(args[1]), self.formula(args[2]))
                return reduce(lambda x, name: bind("every", name, x), reversed(names), body)
        return eq(self.part(tree) if tree.op == "name" else self._proposed(tree), ONE)

    def _proposed(self, tree: Tree) -> Term:
        if tree.op == "opaque":
            return self.opaque_term(tree.text, (), [*map(self.part, tree.args)])
        return self.abstracted(tree, ()) if tree.op == "binder" else self.part(tree)

    def proposition(self, word: str, args: Sequence[Tree]) -> Term:
        return eq(self.opaque_term(word, (), [*map(self.part, args)]), ONE)

    # Binders

    @contextmanager
    def _binding(self, tree: Tree) -> Iterator[list[Term]]:
        """A name that is no integer is spelt as nothing else is, until `bind` has bound it."""
        outer = self.bound
        own = {}
        for name in tree.bound:
            if name.is_whole:
                own[name] = variable(self.symbols.spelling(name, "variable"), "integer")
            else:
                shape, spelt = self.shape(name), f"{name.text}:{name.font}"
                own[name] = Term("matrix", *shape, value=spelt) if shape else variable(spelt)
        self.bound = outer | own
        try:
            yield [*own.values()]
        finally:
            self.bound = outer

    def _ranged(self, tree: Tree) -> Term:
        is_endless = tree.args[2].text == "oo"
        ends = [*map(self.number, tree.args[1 : 3 - is_endless])]
        with self._binding(tree) as (index,):
            body = self.value(tree.args[3])
        op = _FOLDS[tree.text]
        is_plain = all(each.sort == "integer" for each in ends) and not _counts_down(*ends)
        if body.shape and op == "sum" and is_plain and not is_endless:
            return Term("matrix_sum", index, *ends, body)
        if body.shape or not is_plain:  # The order of a product of matrices is a convention.
            limits = Tree("and", (Tree("list", tree.args[1:3]),))
            whole = Tree("binder", (Tree("list", tree.args[:1]), limits, tree.args[3]), tree.text)
            return self.abstracted(whole, body.shape)
        return Term("series" if is_endless else op, index, *ends, body)

    def _binder(self, tree: Tree) -> Term:
        names, within, body = tree.args
        is_unlimited = all(x.op == "kind" and x.text != "integer" for x in within.args)
        is_single = len(names.args) == 1 and names.args[0].is_variable
        if (
            tree.text in _EXTREMES
            and is_single
            and is_unlimited
            and not names.args[0].name.is_whole
        ):
            with self._binding(tree) as (point,):
                self.formula(within)
                term = self.number(body)
            is_spanned = bool(within.args) or bool(point.shape)
            if is_spanned and not is_random(term):
                return bind(_EXTREMES[tree.text], point, term)
        return self.abstracted(tree, self.shape(tree.name))

    def _cases(self, tree: Tree) -> Term:
        """What the cases leave out is unknown. Where they overlap, they are taken to agree."""
        values = self.alike(tree.args[::2])
        conditions = [*map(self.formula, tree.args[1::2])]
        if shape := next((each.shape for each in values if each.shape), ()):
            return self.opaque_term("cases", shape, [*values, *map(indicator, conditions)])
        if len(values) == len(conditions):
            is_covered = _covers(conditions)
            rest = self.opaque_term("otherwise", (), [*values, *map(indicator, conditions)])
            values, conditions = (
                (values, conditions[:-1]) if is_covered else ([*values, rest], conditions)
            )
        pairs = reversed([*zip(conditions, values, strict=False)])
        return reduce(lambda rest, pair: Term("ite", *pair, rest), pairs, values[-1])

    def _mean(self, tree: Tree) -> Term:
        chance, body = self.paper.chance, self.value(tree.args[0])
        step = self._step(tree)
        is_plain = is_random(body) and not chance.has_drawn_member(tree.args[0], self.bound)
        if is_plain and step:
            return conditional(body, step)
        return mean(body) if is_plain and not tree.text else self.abstracted(tree, body.shape)

    # Relations

    def _relation(self, tree: Tree) -> Term:
        (left, right), sign = tree.args, tree.text
        if sign in LOEWNER:
            high, low = self.alike((left, right) if "succ" in sign else (right, left))
            if not (high.shape or low.shape) or ONE in (*high.shape, *low.shape):
                return self.proposition(f"# {sign} #", tree.args)
            gap = high if low == ZERO else arithmetic.total(high, negative(low))
            return Term("psd" if sign.endswith("eq") else "pd", self.square(gap))
        if sign not in (*COMPARISONS, *EQUALS):
            return self.proposition(f"# {sign} #", tree.args)
        if sign in EQUALS and (solves := self._solves(left, right)):
            return solves
        if sign in EQUALS and any(map(self._is_set, tree.args)):
            return self.proposition("# = #", tree.args)
        return arithmetic.compared(COMPARISONS.get(sign, "eq"), *self.alike(tree.args))

    def _solves(self, point: Tree, problem: Tree) -> Term | None:
        """That it is a minimiser. A claim that it is the only one says more."""
        if problem.op != "binder" or problem.text not in ("argmin", "argmax"):
            return None
        names, within, body = problem.args
        if self.is_claim or point.op == "binder" or [x.is_variable for x in names.args] != [True]:
            return None
        solution = self.value(point)
        with self._binding(problem) as (u,):
            limits, value = self.formula(within), self.number(body)
        if bool(u.shape) != bool(solution.shape) or u.sort == "integer":
            return None
        self.symbols.unite(u.shape, solution.shape)
        best = substitute(value, {u: solution})
        order = le(best, value) if problem.text == "argmin" else ge(best, value)
        return all_of(substitute(limits, {u: solution}), bind("every", u, implies(limits, order)))

    def _inside(self, element: Tree, of: Tree) -> Term:
        if solves := self._solves(element, of):
            return solves
        if of.op == "subgradient" and len(of.args) == 2:
            slope, point = self.alike((element, of.args[1]))
            if member := self.member(of.args[0], [point]):
                u = Term("matrix", *point.shape, value="u:")
                slope = Term("zeros", *point.shape) if slope == ZERO else slope
                rise = Term("dot", slope, arithmetic.total(u, negative(point)))
                below = add(Term("value", member, point), rise)
                return bind("every", u, le(below, Term("value", member, u)))
        point = self.part(element)
        if member := self.member(of, [point], is_set=True):
            return Term("inside", member, point)
        return self.proposition("# in #", (element, of))

    def _kind(self, tree: Tree) -> Term:
        """It says nothing more, if the name has that kind."""
        subject, rank = tree.args[0], rank_of_kind(tree)
        if subject.op != "name" or (tree.text == "integer" and not subject.name.is_whole):
            return self.proposition(f"# is {tree.text}", tree.args[:1])
        if rank and rank is not self.rank(subject.name) and not subject.name.is_bound:
            raise UnreadError(f"{subject.name.text} is declared to be of two kinds")
        told = self.symbols.told(tree, rank or NUMBER)
        if told and subject.name.is_bound and rank is self.rank(subject.name):
            self.symbols.unite(told, self.shape(subject.name)[: len(told)])
        return TRUE


def _counts_down(first: Term, last: Term = ZERO) -> bool:
    """As a product from T to 1 does."""
    return last.op == "number" and last != ZERO and first.op != "number" and last.value <= 2


def _covers(conditions: Sequence[Term]) -> bool:
    """Whether they compare the same two sides in every way."""
    if any(x.op not in SIGNS or x.args != conditions[0].args for x in conditions):
        return False
    return set().union(*(SIGNS[x.op] for x in conditions)) == {-1, 0, 1}
