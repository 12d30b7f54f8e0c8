"""Noise, as a vector for each of finitely many outcomes, and its means, as weighted sums.

That stands for every distribution, by Richter's theorem: finitely many integrable functions have
the same means under some finite distribution. So each integrand must be integrable whenever the
noise has second moments, and a claim may hold only finitely many means.

No formula can spell the names of the outcomes and their weights, so nothing else is taken for them.
"""

import math
from collections.abc import Mapping, Sequence

from certiform.verify.kernel.building import (
    ONE,
    all_of,
    conjuncts,
    eq,
    for_each,
    ge,
    gt,
    mul,
    range_of,
    variable,
)
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.limits import Sizes

OUTCOME = variable("an outcome", "integer")
OUTCOMES = variable("number of outcomes", "integer")
WEIGHT = Term("function", OUTCOME, value="weights of outcomes")
DISTRIBUTION = (
    ge(OUTCOMES, ONE),
    for_each(OUTCOME, ONE, OUTCOMES, gt(WEIGHT)),
    eq(Term("sum", OUTCOME, ONE, OUTCOMES, WEIGHT), ONE),
)
"""The hypotheses of every claim about noise. Each noise also has the mean 0."""

_BOUNDED = ("sin", "cos", "atan", "sign", "entry_sign")
_MULTIPLYING = ("mul", "scale", "matrix_mul", "dot", "moment")
_NO_FASTER = ("add", "matrix_add", "abs", "min", "max", "floor", "ceil", "transpose", "trace")


def mean(body: Term) -> Term:
    """E(body)."""
    if body.shape:
        return Term("matrix_sum", OUTCOME, ONE, OUTCOMES, Term("scale", WEIGHT, body))
    return Term("sum", OUTCOME, ONE, OUTCOMES, mul(WEIGHT, body))


def integrand(term: Term) -> Term | None:
    """The body, if the term is E(body)."""
    if term.op in ("sum", "matrix_sum") and term.args[-1].args[:1] == (WEIGHT,):
        body = term.args[-1].args[-1]
        return body if term == mean(body) else None
    return None


def noises_of(statement: Statement) -> list[str]:
    """The names of its noises, if it has the hypotheses that make the weights a distribution."""
    if not {*DISTRIBUTION} <= {*statement.hypotheses}:
        return []
    terms = Term("and", *statement.hypotheses).subterms()
    return sorted({x.value for x in terms if x.op == "matrix" and x.indices == (OUTCOME,)})


class Noise:
    """The random part of one claim: its noises, and what its equations define from them."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        """`kinds` has the first word of each, such as noise or smooth."""
        self._kinds, self._noises = kinds, {name for name in kinds if kinds[name] == "noise"}
        self._defined: dict[Term, Term] = {}
        self._sizes = Sizes()

    def define(self, hypotheses: Sequence[Term]) -> list[Term]:
        """Takes in the equations that make a variable random, and gives them back."""
        taken: list[Term] = []
        while found := next(filter(None, map(self._definition, hypotheses)), None):
            equation, name, value = found
            self._defined[name] = name
            self._defined = {
                each: self._sizes.check(substitute(old, {name: value}))
                for each, old in self._defined.items()
            }
            taken.append(equation)
            hypotheses = [each for each in hypotheses if each != equation]
        return taken

    def conditions(self, domain: Domain) -> list[Term]:
        """What is left of those equations: each side is defined, whatever the outcome."""
        values = map(self._by_outcome, self._defined.values())
        return [
            self.read(for_each(OUTCOME, ONE, OUTCOMES, each) if _is_random(each) else each)
            for each in conjuncts(all_of(*map(domain.defined, values)))
        ]

    def read(self, formula: Term) -> Term:
        """With the random variables written out, an outcome at a time."""
        formula = self._by_outcome(self._written_out(formula))
        if _is_random(formula):
            raise MalformedError(
                "something random stands outside E(...). "
                "Only an equation such as x1 = x - g*w, among the hypotheses, may have it there"
            )
        for term in formula.subterms():
            is_endless = term.op == "forall" and not range_of(term)
            if (is_endless or term.op in ("series", "derivative")) and WEIGHT.symbol in term.free:
                raise MalformedError(
                    'E(...) cannot stand in a derivative, an infinite sum or a "for all" with no '
                    "last index. State one step, or give a range such as 0..n"
                )
            if (body := integrand(term)) and self._degree(body) > 2:
                raise MalformedError(
                    "this mean may not exist: what is inside E(...) may grow faster than the "
                    "square of the noise. A smooth function does not, and a convex one may"
                )
        return formula

    def refuse(self, term: Term, what: str) -> None:
        names = {name for name, _ in self._written_out(term).free}
        if not names.isdisjoint({*self._noises, WEIGHT.value}):
            raise MalformedError(
                f"{what} cannot be random, or hold a mean. "
                "State one step, with an equation such as x1 = x - g*w among the hypotheses"
            )

    def _written_out(self, term: Term) -> Term:
        return self._sizes.check(substitute(term, self._defined))

    def _definition(self, formula: Term) -> tuple[Term, Term, Term] | None:
        if formula.op not in ("eq", "matrix_eq"):
            return None
        sides = self._written_out(formula).args
        for name, value in sides, sides[::-1]:
            is_variable = name.op in ("variable", "matrix") and not name.indices
            is_fresh = is_variable and name.sort != "integer" and name.value not in self._noises
            if is_fresh and name.symbol not in value.free and _is_random(self._by_outcome(value)):
                return formula, name, value
        return None

    def _by_outcome(self, term: Term) -> Term:
        if not any(name in self._noises for name, _ in term.free):
            return term
        if term.op == "matrix" and term.value in self._noises:
            return term.with_args(*term.sizes, OUTCOME)
        return term.with_args(*map(self._by_outcome, term.args))

    def _degree(self, term: Term) -> float:
        """The term is measurable, and at most a constant times 1 + ‖noise‖ to this power."""
        if not _is_random(term):
            return 0
        if term.op == "matrix" and term.indices == (OUTCOME,):
            return 1
        degrees = [self._degree(arg) for arg in term.args]
        if math.inf in degrees:
            return math.inf
        *others, last = term.args
        match term.op:
            case op if op in _BOUNDED or term.sort == "boolean":
                return 0
            case op if op in (*_NO_FASTER, "ite"):
                return max(degrees)
            case op if op in _MULTIPLYING:
                return sum(degrees)
            case "pow" | "matrix_power" if last.op == "number" and last.value >= 0:
                return float(last.value * max(degrees))
            case "entry" if not any(map(_is_random, term.args[1:])):
                return max(degrees)
        growth = None if any(map(_is_random, others)) else self._growth(term)
        return growth * max(degrees) if growth else math.inf

    def _growth(self, term: Term) -> int | None:
        """The degree of an operator in its last argument, if it has one."""
        if term.op in ("value", "grad", "image"):
            kind = self._kinds[term.args[0].value]
            if CLASSES[kind].has_kinks or kind == "monotone":
                return None
        if term.op in ("norm2", "value"):
            return 2
        linear = "grad", "image", "prox", "proj", "sum", "matrix_sum", "range_min", "range_max"
        return 1 if term.op in linear else None


def _is_random(term: Term) -> bool:
    return OUTCOME.symbol in term.free
