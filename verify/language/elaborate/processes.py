"""Gives each random name its outcome, and says where a formula holds almost surely.

Formulas are first built as if nothing were random, since only the recurrences tell which of their
sequences are. Every mean binds the same outcome, so a name belongs to the innermost mean around it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from certiform.verify.kernel.building import ONE, add, all_of, conjuncts, variable
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, is_random, known
from certiform.verify.kernel.statement import Recurrence
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import MalformedError, Symbol, Term
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.noise import Definitions
from certiform.verify.language.printing.chance import first_value, is_random_name, written_indices

MAX_NESTED_MEANS = 8
"""Each level multiplies the work of evaluating a formula by the number of outcomes."""
TIMED = ("conditional", "known", "past")
"""The operators that speak of what is known when."""


class Process:
    """The random part of one claim."""

    def __init__(
        self, names: Names, recurrences: Sequence[Recurrence], definitions: Definitions
    ) -> None:
        self.definitions = definitions
        self._names, self._defined = names, {each.head.value for each in recurrences}
        self._random = {x for x, y in names.meanings.items() if y.kind.is_random} - self._defined
        self._firsts: dict[Term, Term] = {}
        while new := [each for each in recurrences if self._turns_random(each)]:
            self._random.update(each.head.value for each in new)
            for value in (value for each in new for value in each.free_values):
                self._firsts[value] = first_value(value, int(value.indices[0].value))
        self.recurrences = tuple(map(self._recurrence, recurrences))

    def read(self, term: Term) -> Term:
        """A formula, or a number or a matrix in a hint."""
        term = self._indexed(self.definitions.written_out(term))
        if _nested_means(term) > MAX_NESTED_MEANS:
            raise MalformedError(f"means are nested at most {MAX_NESTED_MEANS} deep")
        return _closed(term) if term.sort == "boolean" else term

    def conditions(self) -> Iterator[Term]:
        """What is left of the definitions: each value is almost surely defined."""
        domain = Domain({x.head.symbol: x.start for x in self.recurrences if x.head.symbol})
        values = map(self._indexed, self.definitions.values.values())
        return map(almost_surely, conjuncts(all_of(*map(domain.defined, values))))

    def refuse(self, term: Term, what: str) -> None:
        if is_random(term) or self._indexed(self.definitions.written_out(term)) != term:
            raise MalformedError(f"{what} cannot be random. Bound it by a constant")

    def adapted(self, formulas: Sequence[Term], given: Sequence[Term]) -> Iterator[Term]:
        """Member t of each random sequence is known at t + 1, wherever the past can matter."""
        terms = [*Term("and", *formulas).subterms()]
        if not any(term.op in TIMED for term in terms):
            return
        free = {name for formula in formulas for name, _ in formula.free}
        taken = {(x, "integer") for x in free if self._names.word(x) != "integer"}
        heads = {x.value: x for x in terms if is_random_name(x) and x.value not in self._defined}
        stated = {normal(x) for x in given if any(each.op == "known" for each in x.subterms())}
        for _, head in sorted(heads.items()):
            if written_indices(head) and normal(found := _adapted(head, taken)) not in stated:
                yield found

    def _turns_random(self, recurrence: Recurrence) -> bool:
        values = map(self._indexed, (*recurrence.initial, recurrence.step))
        return recurrence.head.value not in self._random and any(map(is_random, values))

    def _recurrence(self, own: Recurrence) -> Recurrence:
        initial = tuple(map(self._indexed, own.initial))
        return replace(
            own, head=self._indexed(own.head), initial=initial, step=self._indexed(own.step)
        )

    def _indexed(self, term: Term, bound: frozenset[Symbol | None] = frozenset()) -> Term:
        if term in self._firsts:
            return self._firsts[term]
        if term.sort == "outcome":
            return OUTCOME
        if term.op in BINDERS and term.args[0].sort != "outcome":
            own, *ends, body = term.args
            inner = self._indexed(body, bound | {own.symbol})
            return term.with_args(own, *(self._indexed(end, bound) for end in ends), inner)
        term = term.with_args(*(self._indexed(arg, bound) for arg in term.args))
        _check_fixed(term)
        is_free = term.symbol not in bound and not is_random_name(term)
        if not (term.symbol and is_free and term.symbol[0] in self._random):
            return term
        op = "matrix" if term.shape else "random_integer" if term.sort == "integer" else "function"
        return Term(op, *term.sizes, OUTCOME, *term.indices, value=term.symbol[0])


def _check_fixed(term: Term) -> None:
    """Some arguments would be read one outcome at a time, which nobody means."""
    if term.op in TIMED and is_random(term.args[0 if term.op == "past" else 1]):
        raise MalformedError(
            "a step cannot be random. For the mean over what step t draws, write E_t(...)"
        )
    if term.op == "gaussian" and any(map(is_random, term.args[1:])):
        raise MalformedError(
            "a Gaussian's mean and variance cannot be random. "
            "Write X as m + s*Z, where Z is Gaussian and independent of the past"
        )
    if any(map(is_random, term.sizes)):
        raise MalformedError("a size cannot be random")


def _closed(formula: Term) -> Term:
    """What is random holds almost surely, inside each "for all" and each condition that is not."""
    if not is_random(formula):
        return formula
    args = formula.args
    if formula.op == "and":
        return formula.with_args(*map(_closed, args))
    if formula.op in ("forall", "every") or (formula.op == "implies" and not is_random(args[0])):
        return formula.with_args(args[0], _closed(args[1]))
    if formula.op == "implies" and _nested_means(args[1]):
        raise MalformedError(
            "this random condition may be meant to hold almost surely, or to pick out some "
            "outcomes. Put it among the hypotheses, or put almost_surely(...) around what is meant"
        )
    return Term("almost_surely", OUTCOME, formula)


def _nested_means(term: Term) -> int:
    return max(map(_nested_means, term.args), default=0) + (term.op == "random")


def _adapted(head: Term, taken: set[Symbol]) -> Term:
    """The step is the first index."""
    indices: list[Term] = []
    for letter in "t".ljust(len(written_indices(head)), "i"):
        others = (each.free for each in (*head.sizes, *indices))
        indices.append(fresh(variable(letter, "integer"), taken.union(*others)))
    formula = known(head.with_args(*head.sizes, OUTCOME, *indices), add(indices[0], ONE))
    return reduce(lambda inner, index: Term("forall", index, inner), reversed(indices), formula)
