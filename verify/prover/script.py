"""Follows a written proof, and proposes each of its steps to the kernel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import conjuncts, range_of
from certiform.verify.kernel.obligations import induction_cases, monotone_condition
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import (
    Cited,
    Diagonal,
    Hint,
    Rewrite,
    Rising,
    Step,
    Summed,
    TextbookFact,
    Use,
)
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.context import Context, Support, UnprovedError

Reason = Hint[Term]


class Script:
    """One attempt at one proof."""

    def __init__(self, lemma: Callable[[str], Fact]) -> None:
        self._lemma = lemma
        self._facts: dict[Reason, list[Fact]] = {}
        self._steps: dict[Step, ProvedStep] = {}

    @property
    def steps(self) -> tuple[ProvedStep, ...]:
        """The steps proved so far, in order."""
        return tuple(self._steps.values())

    def prove(self, goal: Term, reasons: Sequence[Reason], context: Context) -> Fact:
        return context.prove(goal, partial(self._support, reasons))

    def _support(self, reasons: Sequence[Reason], context: Context) -> Support:
        facts, rewrites = [], []
        for position, reason in enumerate(reasons):
            facts.append(self._fact(reason, reasons[:position], context))
            if isinstance(reason, Rewrite):
                rewrites.append(facts[-1])
        return Support(tuple(facts), tuple(rewrites))

    def _fact(self, reason: Reason, earlier: Sequence[Reason], context: Context) -> Fact:
        known = self._facts.setdefault(reason, [])
        if (fact := next(filter(context.admits, known), None)) is None:
            known.append(fact := self._derive(reason, earlier, context))
        return fact

    def _derive(self, reason: Reason, earlier: Sequence[Reason], context: Context) -> Fact:
        match reason:
            case Step():
                return self._step(reason, context)
            case Cited() | TextbookFact():
                return self._derive(Use(reason, {}), earlier, context)
            case Use():
                return self._use(reason, earlier, context)
            case Rewrite():
                return self._fact(reason.source, earlier, context)
            case Summed():
                return _summed(self._fact(reason.source, earlier, context), context)
            case Diagonal():
                columns = reason.columns
                return _diagonal(self._fact(reason.source, earlier, context), columns, context)
            case Rising():
                f, x, low, high = reason.f, reason.x, reason.low, reason.high
                needed = monotone_condition(f, x, low, high, False)
                condition = self.prove(needed, reason.by, context.binding(x))
                return rules.monotone(f, x, low, high, False, condition)
        raise RefusedError("this is no hint")

    def _step(self, step: Step, context: Context) -> Fact:
        goal = step.formula
        context = Context(seconds=context.seconds) if step.general else context.about(goal.free)
        try:
            if step.induction:
                base, successor = induction_cases(goal)
                cases = (
                    self.prove(base, step.base, context),
                    self.prove(successor, step.by, context),
                )
                fact = rules.induction(goal, *cases)
            else:
                fact = self.prove(goal, step.by, context)
        except UnprovedError as error:
            if not step.text:
                raise
            raise RefusedError(f"in the step “{step.text}”, this remains: {error}") from error
        assuming = tuple(dict.fromkeys(each.formula for each in context.local))
        if step.text:
            self._steps.setdefault(step, ProvedStep(step.text, goal, assuming))
        return fact

    def _use(self, use: Use, earlier: Sequence[Reason], context: Context) -> Fact:
        source = use.source
        where = use.where
        if isinstance(source, Cited):
            fact = self._lemma(source.id)
        elif isinstance(source, TextbookFact):
            fact = rules.textbook(source.name)
        else:
            fact = self._fact(source, earlier, context)
            if not (isinstance(source, Step) and source.general):
                return self._cases(fact, where, earlier, context)
        return self._detached(rules.instance(fact, where), earlier, context)

    def _cases(
        self, fact: Fact, where: Mapping[Term, Term], earlier: Sequence[Reason], context: Context
    ) -> Fact:
        """Specialise the leading "for all" quantifiers of a fact, and of its conjuncts."""
        formula = fact.formula
        if formula.op == "forall" and formula.args[0] in where:
            fact = self._detached(rules.specialise(fact, where[formula.args[0]]), earlier, context)
            return self._cases(fact, where, earlier, context)
        if formula.op != "and":
            return fact
        parts = [rules.arithmetic(part, [fact]) for part in formula.args]
        parts = [self._cases(part, where, earlier, context) for part in parts]
        return rules.arithmetic(Term("and", *(part.formula for part in parts)), parts)

    def _detached(self, fact: Fact, earlier: Sequence[Reason], context: Context) -> Fact:
        if fact.formula.op != "implies":
            return fact
        condition = fact.formula.args[0]
        shown = context.about(fact.formula.free).evident(condition)
        return rules.detach(fact, shown or self.prove(condition, earlier, context))


def _termwise(fact: Fact) -> tuple[Term, Term, Term, tuple[Term, ...]]:
    """The index, the bounds and the comparisons of a statement about each index in a range."""
    found = range_of(fact.formula) if fact.formula.op == "forall" else None
    if found is None or any(part.op not in COMPARISONS for part in conjuncts(found[2])):
        raise RefusedError("only comparisons for each index in a range can be put together")
    return fact.formula.args[0], found[0], found[1], conjuncts(found[2])


def _entrywise(rule: str, fact: Fact, values: tuple[Term, ...], context: Context) -> Fact:
    """A textbook fact about f and g, given (index, m, n, f, g), with `fact` for its hypothesis."""
    index, *rest = values
    heads = [axioms.m, axioms.n]
    heads += [Term("function", index, value=name) for name in "fg"]
    instance = rules.instance(rules.textbook(rule), dict(zip(heads, rest, strict=True)))
    condition = context.prove(instance.formula.args[0], lambda _: Support((fact,)))
    return rules.detach(instance, condition)


def _summed(fact: Fact, context: Context) -> Fact:
    index, first, last, comparisons = _termwise(fact)
    parts = []
    for comparison in comparisons:
        sides = comparison.args
        orders = {"eq": [sides, sides[::-1]], "ge": [sides[::-1]], "gt": [sides[::-1]]}
        bounds = [
            _entrywise("sum-termwise", fact, (index, first, last, *order), context)
            for order in orders.get(comparison.op, [sides])
        ]
        sums = bounds[0].formula.args
        parts.append(rules.arithmetic(Term("eq", *sums), bounds) if bounds[1:] else bounds[0])
    return rules.arithmetic(Term("and", *(part.formula for part in parts)), parts)


def _diagonal(fact: Fact, columns: Term | None, context: Context) -> Fact:
    index, _, rows, (equation, *_) = _termwise(fact)
    values = index, rows, columns or rows, *equation.args
    return _entrywise("diagonal-entries", fact, values, context)
