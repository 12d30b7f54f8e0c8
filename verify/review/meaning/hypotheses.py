"""Builds the phrases that need the kinds to be known: classes of functions, and draws."""

from collections.abc import Sequence

from certiform.verify.kernel import outcomes
from certiform.verify.kernel.building import (
    ONE,
    ZERO,
    add,
    all_of,
    between,
    div,
    eq,
    for_each,
    ge,
    le,
    mul,
    number,
    power,
    variable,
)
from certiform.verify.kernel.norms import EUCLIDEAN
from certiform.verify.kernel.outcomes import almost_surely, conditional, indicator, is_random, mean
from certiform.verify.kernel.substitution import fresh, named_like, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate import arithmetic
from certiform.verify.language.elaborate.functions import negative
from certiform.verify.review.meaning.terms import Values
from certiform.verify.review.meaning.trees import Tree


class Hypotheses(Values):
    step: Term | None = None
    """At which a plain mean is taken, in a paper that writes E for its conditional means too."""

    def _step(self, tree: Tree) -> Term | None:
        steps = self.paper.steps
        if not tree.text:
            return self.step
        script, shift = tree.args[1], steps.history if tree.text == "history" else 0
        if tree.text in ("given", "draw"):
            if script.name not in steps.lags:
                return None
            script, shift = script.args[0], steps.lags[script.name] - (tree.text == "draw")
        step = self.number(script)
        return (add(step, number(shift)) if shift else step) if step.sort == "integer" else None

    def _property(self, word: str, args: Sequence[Tree]) -> Term | None:
        first, *others = args
        match word:
            case "psd" | "pd" if (matrix := self.value(first)).shape:
                return Term(word, self.square(matrix))
            case "integrable" if is_random(term := self.value(first)):
                return outcomes.integrable(term)
            case "uniform" | "unbiased" | "variance":
                return self._drawn(word, first, others[0])
            case "independent_of_past" | "iid" if first.indices and is_random(
                term := self.value(first)
            ):
                step = self._step(Tree("mean", (first, first), "draw"))
                return step and outcomes.independent(term, outcomes.past(step))
            case "gaussian":
                drawn, centre = self.alike(args[:2])
                spread = self.value(args[2])
                centre = Term("zeros", *drawn.shape) if drawn.shape and centre == ZERO else centre
                if drawn.shape and spread.shape:
                    self.symbols.unite(spread.shape, drawn.shape[:1] * 2)
                is_fixed = (
                    is_random(drawn)
                    and drawn.sort != "integer"
                    and not is_random(centre)
                    and not is_random(spread)
                )
                is_fit = bool(drawn.shape) == bool(spread.shape) == bool(centre.shape)
                return outcomes.gaussian(drawn, centre, spread) if is_fixed and is_fit else None
            case "independent":
                terms = [*map(self.value, args)]
                return outcomes.independent(*terms) if all(map(is_random, terms)) else None
            case "eigenbasis":
                return self._eigenbasis(*map(self.value, args))
            case "convex" | "differentiable" | "convex_set" | "smooth" | "strongly_convex":
                return self._in_class(word, first, [*map(self.number, others)])
        return None

    def _in_class(self, word: str, function: Tree, constants: Sequence[Term]) -> Term | None:
        if not (shape := self.shape(function.name.points)):
            return None
        points = [Term("zeros", *shape), *map(self.part, function.arguments[1:])]
        member = self.member(function, points, is_set=word == "convex_set")
        norm = self.paper.norms.of("", is_vector=shape[1] == ONE)
        if member and constants and norm != EUCLIDEAN:
            return Term("smooth_in", member, *constants, norm) if word == "smooth" else None
        return member and Term(word, member, *constants)

    def _drawn(self, word: str, draw: Tree, other: Tree) -> Term | None:
        value, target = self.alike((draw, other))
        if not is_random(value):
            return None
        step = self._step(Tree("mean", (draw, draw), "draw")) if draw.indices else None
        if step is None and is_random(target):
            return None

        def averaged(body: Term) -> Term:
            return conditional(body, step) if step else mean(body)

        if word == "unbiased":
            return arithmetic.compared("eq", averaged(value), target)
        if word == "variance":
            centred = arithmetic.total(value, negative(averaged(value)))
            size = Term("norm2", centred) if value.shape else power(centred, 2)
            return le(averaged(size), target)
        if value.sort != "integer" or target.sort != "integer":
            return None
        j = fresh(variable("j", "integer"), value.free | target.free)
        even = almost_surely(eq(averaged(indicator(eq(value, j))), div(ONE, target)))
        return all_of(ge(target, ONE), for_each(j, ONE, target, even), between(ONE, value, target))

    def _eigenbasis(self, matrix: Term, value: Term, vector: Term, count: Term) -> Term | None:
        """The eigenvectors v_1 to v_count are orthonormal. If they are enough, they span."""
        if not (matrix.shape and len(vector.indices) == 1 and vector.indices[0].op == "variable"):
            return None
        self.symbols.unite(self.square(matrix).shape[:1], vector.shape[:1])
        j = vector.indices[0]
        i = fresh(variable("i", "integer"), vector.free | count.free)
        angle = eq(Term("dot", substitute(vector, {j: i}), vector), indicator(eq(i, j)))
        is_eigen = eq(Term("matrix_mul", matrix, vector), Term("scale", value, vector))
        facts = [
            for_each(j, ONE, count, each) for each in (is_eigen, for_each(i, ONE, count, angle))
        ]
        if count == vector.shape[0]:
            u = Term("matrix", *vector.shape, value="u:")
            share = Term("dot", vector, u)
            for whole, op, part in (
                (u, "matrix_sum", Term("scale", share, vector)),
                (Term("norm2", u), "sum", power(share, 2)),
                (Term("dot", u, Term("matrix_mul", matrix, u)), "sum", mul(value, power(share, 2))),
            ):
                facts.append(bind("every", u, eq(whole, Term(op, j, ONE, count, part))))
        return all_of(*facts)


def bind(op: str, name: Term, body: Term) -> Term:
    """With the name spelt as in the paper. A null set may differ from one value to the next."""
    if name.sort == "integer":
        return Term("forall" if op == "every" else op, name, body)
    body = almost_surely(body) if op == "every" else body
    spelt = (name.symbol or ("",))[0].partition(":")[0]
    taken = {x.symbol for x in body.subterms() if x.symbol}
    new = fresh(named_like(name, spelt), taken)
    return Term(op, new, substitute(body, {name: new}))
