"""Reads random variables: those that equations define from a noise are written out.

`kernel.noise` has what a noise and a mean are, and when a mean exists.
"""

from collections.abc import Mapping, Sequence

from certiform.verify.kernel.building import ONE, all_of, conjuncts, for_each
from certiform.verify.kernel.classes import LIPSCHITZ
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.noise import (
    OUTCOME,
    OUTCOMES,
    WEIGHT,
    check_means,
    is_random,
)
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.limits import Sizes


class Noise:
    """The random part of one claim: its noises, and what its equations define from them."""

    def __init__(self, kinds: Mapping[str, str]) -> None:
        """`kinds` has the first word of each, such as noise or smooth."""
        self._noises = {name for name in kinds if kinds[name] == "noise"}
        self._lipschitz = {name for name in kinds if kinds[name] in LIPSCHITZ}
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
            self.read(for_each(OUTCOME, ONE, OUTCOMES, each) if is_random(each) else each)
            for each in conjuncts(all_of(*map(domain.defined, values)))
        ]

    def read(self, formula: Term) -> Term:
        """With the random variables written out, an outcome at a time."""
        formula = self._by_outcome(self._written_out(formula))
        check_means(formula, self._lipschitz)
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
            if is_fresh and name.symbol not in value.free and is_random(self._by_outcome(value)):
                return formula, name, value
        return None

    def _by_outcome(self, term: Term) -> Term:
        if not any(name in self._noises for name, _ in term.free):
            return term
        if term.op == "matrix" and term.value in self._noises:
            return term.with_args(*term.sizes, OUTCOME)
        return term.with_args(*map(self._by_outcome, term.args))
