"""A statement: recurrences, hypotheses and a conclusion, and what proving it takes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from certiform.verify.kernel.building import (
    ONE,
    PI,
    TRUE,
    add,
    all_of,
    conjuncts,
    eq,
    implies,
    number,
    sub,
)
from certiform.verify.kernel.calculus import has_derivative
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.names import appearance, is_visible
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.outcomes import almost_surely, is_random
from certiform.verify.kernel.substitution import is_pattern, substitute
from certiform.verify.kernel.terms import MalformedError, Symbol, Term


@dataclass(frozen=True)
class Recurrence:
    """Defines `head`, such as g(c, t), by recursion on its last index.

    The values from t = `start` on are `initial`. After those, g(c, t + 1) is `step`.
    An initial value that is itself, as in x(0) = x(0), is free: a point gives it.
    If the first index is an outcome, the equations hold almost surely.
    """

    head: Term
    initial: tuple[Term, ...]
    step: Term
    start: int = 0

    @property
    def counter(self) -> Term:
        return self.head.indices[-1]

    @property
    def free_values(self) -> tuple[Term, ...]:
        firsts = enumerate(self.initial, self.start) if len(self.head.indices) == 1 else ()
        return tuple(value for at, value in firsts if value == self._at(number(at)))

    @property
    def equations(self) -> tuple[Term, ...]:
        """The initial values, then the step, each for all indices."""
        first = (
            self._for_all(eq(self._at(number(self.start + offset)), value))
            for offset, value in enumerate(self.initial)
        )
        return *first, self.at_every_step(eq(self._at(add(self.counter, ONE)), self.step))

    def at_every_step(self, formula: Term) -> Term:
        """`formula` for all the indices at which `step` is used."""
        if formula == TRUE:
            return TRUE
        begun = Term("ge", self.counter, number(self.start + len(self.initial) - 1))
        return self._for_all(Term("forall", self.counter, implies(begun, formula)))

    def defined(self, domain: Domain) -> Term:
        """Every value of the sequence is defined."""
        first = self._for_all(all_of(*map(domain.defined, self.initial)))
        return all_of(first, self.at_every_step(domain.defined(self.step)))

    def _at(self, index: Term) -> Term:
        return substitute(self.head, {self.counter: index})

    def _for_all(self, formula: Term) -> Term:
        for parameter in reversed(self.head.indices[:-1]):
            if parameter.sort == "outcome":
                formula = almost_surely(formula, parameter)
            elif formula != TRUE:
                formula = Term("forall", parameter, formula)
        return formula


@dataclass(frozen=True)
class Statement:
    """True when the conclusion is defined and holds wherever the hypotheses do."""

    id: str
    hypotheses: tuple[Term, ...]
    conclusion: Term
    recurrences: tuple[Recurrence, ...] = ()

    def __post_init__(self) -> None:
        if any(formula.sort != "boolean" for formula in (*self.hypotheses, self.conclusion)):
            raise MalformedError("hypotheses and conclusions must be formulas, such as x <= 1")
        for position in range(len(self.recurrences)):
            _check_well_founded(self.recurrences, position)
        if any(map(is_random, self._formulas)):
            raise MalformedError("something random stands outside every mean and almost sure claim")
        _check_names((*self._formulas, *(recurrence.head for recurrence in self.recurrences)))
        _check_sizes(self._formulas)
        _check_derivatives(self)

    @cached_property
    def domain(self) -> Domain:
        return Domain({r.head.symbol: r.start for r in self.recurrences if r.head.symbol})

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Each distinct subterm of its formulas."""
        return tuple(Term("and", *self._formulas).subterms())[1:]

    @cached_property
    def symbols(self) -> tuple[Symbol, ...]:
        """What a point must give a value to."""
        free = frozenset[Symbol]().union(*(formula.free for formula in self._formulas))
        return tuple(sorted(free - {r.head.symbol for r in self.recurrences if not r.free_values}))

    @cached_property
    def heads(self) -> Mapping[str, Term]:
        """For each of the `symbols`, by name, a term in which it is the head."""
        terms = ((term, formula) for formula in self._formulas for term in formula.subterms())
        found = {term.symbol: term for term, formula in terms if term.symbol in formula.free}
        return {name: found[name, kind] for name, kind in self.symbols}

    @cached_property
    def equations(self) -> tuple[Term, ...]:
        return tuple(equation for r in self.recurrences for equation in r.equations)

    @cached_property
    def conditions(self) -> tuple[Term, ...]:
        """The hypotheses, each defined and true."""
        return conjuncts(all_of(*map(self.domain.holds, self.hypotheses)))

    @property
    def assumptions(self) -> tuple[Term, ...]:
        """What a proof may assume."""
        return *self.conditions, *self.equations

    @cached_property
    def goal(self) -> Term:
        """What a proof must show."""
        defined = (recurrence.defined(self.domain) for recurrence in self.recurrences)
        return all_of(*defined, self.domain.holds(self.conclusion))

    def mentions_sequences(self, term: Term) -> bool:
        return not term.free.isdisjoint(self.domain.starts)

    @property
    def _formulas(self) -> tuple[Term, ...]:
        return *self.hypotheses, self.conclusion, *self.equations


def _check_names(formulas: tuple[Term, ...]) -> None:
    """One name has one meaning: one kind, one number of indices and one shape."""
    meanings: dict[str, object] = {}
    spellings: dict[str, str] = {}
    terms = Term("and", *(formula for formula in formulas if formula.sort == "boolean")).subterms()
    named = {term.symbol[0] if term.symbol else term for term in terms}
    if PI in named and named & {"pi", "π"}:
        raise MalformedError("pi is used both as the constant and as a name")
    for formula in formulas:
        for term in formula.subterms():
            if term.symbol in formula.free:
                name, kind = term.symbol
                if not is_visible(name):
                    raise MalformedError(f"{name[:80]!a} cannot be a name")
                if (other := spellings.setdefault(appearance(name), name)) != name:
                    raise MalformedError(f"the names {other!a} and {name!a} look the same")
                meaning = kind, [i.sort for i in term.indices], term.sizes
                if meanings.setdefault(name, meaning) != meaning:
                    raise MalformedError(f"{name} is used with two meanings")


def _check_sizes(formulas: tuple[Term, ...]) -> None:
    """Sizes are not printed with each matrix, so none may carry a condition or be bound."""
    for term in (term for formula in formulas for term in formula.subterms()):
        parts = (part for size in term.shape or term.sizes for part in size.subterms())
        if any(part.op not in ("number", "variable", "add", "mul") for part in parts):
            raise MalformedError("a matrix's size must be a sum of products of integers")
        if term.op in BINDERS:
            sizes = (
                size for inner in term.args[-1].subterms() for size in inner.shape or inner.sizes
            )
            if any(term.args[0].free <= size.free for size in sizes):
                raise MalformedError("a matrix's size cannot hold a bound variable")


def _check_derivatives(statement: Statement) -> None:
    """Smoothness by form can show that a derivative exists, but never that it does not."""
    if any(map(has_derivative, statement.hypotheses)):
        raise MalformedError("a hypothesis cannot hold a derivative")
    hidden = frozenset[Symbol]().union(*(equation.free for equation in statement.equations))
    for formula in statement.conclusion, *statement.equations:
        for term in formula.subterms():
            inside = term.op == "derivative" and statement.mentions_sequences(term.args[2])
            if inside and term.args[0].free <= hidden:
                raise MalformedError("a recurrence cannot be differentiated")


def _check_well_founded(recurrences: tuple[Recurrence, ...], position: int) -> None:
    """A recurrence has a solution, so assuming its equations can never be a contradiction."""
    own = recurrences[position]
    defined = [recurrence.head.symbol for recurrence in recurrences]
    is_indexed = own.head.indices and own.counter.sort == "integer"
    if own.head.op not in ("function", "matrix") or not is_indexed:
        raise MalformedError("a recurrence defines a sequence, such as x(n)")
    name = own.head.value
    if not is_pattern(own.head) or defined.count(own.head.symbol) > 1:
        raise MalformedError(f"{name} must be defined once, for distinct index variables")
    changing = {own.counter.symbol, *defined}
    free = {value for recurrence in recurrences for value in recurrence.free_values}
    used = (term for value in own.initial for term in value.subterms() if term not in free)
    if (
        not own.initial
        or any(own.counter.free <= value.free for value in own.initial)
        or any(term.symbol in defined for term in used)
    ):
        raise MalformedError(f"{name} needs initial values that use no index and no later value")
    changing.update(index.symbol for index in own.head.indices)
    if any(size.free & changing for size in own.head.shape):
        raise MalformedError(f"the shape of {name} must be fixed")
    for term in own.step.subterms():
        if term.op in BINDERS and term.args[0] == own.counter:
            raise MalformedError(f"the step of {name} binds its own index")
        if term.symbol in defined:
            ahead = normal(sub(term.indices[-1], own.counter)) if term.indices else own.counter
            if ahead.op != "number" or ahead.value > (defined.index(term.symbol) < position):
                raise MalformedError(f"the step of {name} may use only values that come before it")
