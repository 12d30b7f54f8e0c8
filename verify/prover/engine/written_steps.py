"""Follows a written proof, and proposes each of its steps to the kernel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from certiform.verify.kernel import axioms, rules
from certiform.verify.kernel.building import all_of, conjuncts, range_of
from certiform.verify.kernel.obligations import induction_cases, monotone_condition
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.outcomes import OUTCOME
from certiform.verify.kernel.probability import at_outcome
from certiform.verify.kernel.rules import Fact, Judgement, RefusedError
from certiform.verify.kernel.terms import Term
from certiform.verify.language.hints import (
    Cited,
    Diagonal,
    Hint,
    Law,
    Rewrite,
    Rising,
    Step,
    Summed,
    Surely,
    TextbookFact,
    Use,
)
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.text import text
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.closing import close
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.splitting import take_apart
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.engine.universals import evident

HINT_SHARE = 0.6
"""The most of the remaining time that a hint may take, if the proof can go on without it."""

_Hints = Sequence[Hint[Term] | Term]


class UnprovedError(RefusedError):
    """A goal that remains."""


class Script:
    """The hints of one proof. What they have given is kept from one attempt to the next."""

    def __init__(self, lemmas: Mapping[str, Judgement], laws: Callable[[str], Fact]) -> None:
        """`laws` gives the law that a hint cites by name."""
        self.steps: dict[Step[Term], ProvedStep] = {}
        """The steps proved so far, in order."""
        self.unproved: dict[Hint[Term] | Term, str] = {}
        """The hints that have never given a fact, and why."""
        self._lemmas, self._laws = lemmas, laws
        self._facts: dict[Hint[Term] | Term, list[Fact]] = {}

    def prove(self, scope: Scope, goal: Term, hints: _Hints) -> Fact:
        """A hint that fails is a `RefusedError`."""
        return take_apart(scope, goal, partial(self._close, hints))

    def prove_leniently(self, scope: Scope, goal: Term, hints: _Hints) -> Fact:
        """A hint that fails is left out."""
        left = list(hints)

        def close_part(inner: Scope, part: Term) -> Fact:
            for hint in tuple(left):
                try:
                    with inner.state.within(HINT_SHARE):
                        self._fact(hint, left[: left.index(hint)], inner)
                    self.unproved.pop(hint, None)
                except FAILURES as error:
                    self.unproved.setdefault(hint, str(error))
                    left.remove(hint)
            return self._close(left, inner, part)

        return take_apart(scope, goal, close_part)

    def _close(self, hints: _Hints, scope: Scope, goal: Term) -> Fact:
        facts = {hint: self._fact(hint, hints[:at], scope) for at, hint in enumerate(hints)}
        rewrites = [fact for hint, fact in facts.items() if isinstance(hint, Rewrite)]
        try:
            return close(scope, goal, list(facts.values()), rewrites)
        except FAILURES as error:
            raise UnprovedError(f"this remains: {text(goal)} ({error})") from error

    def _fact(self, hint: Hint[Term] | Term, earlier: _Hints, scope: Scope) -> Fact:
        known = self._facts.setdefault(hint, [])
        if (fact := next(filter(scope.admits, known), None)) is None:
            known.append(fact := self._derive(hint, earlier, scope))
        return fact

    def _derive(self, hint: Hint[Term] | Term, earlier: _Hints, scope: Scope) -> Fact:
        match hint:
            case Step():
                return self._step(hint, earlier, scope)
            case Use():
                return self._use(hint, earlier, scope)
            case Rewrite():
                return self._fact(hint.source, earlier, scope)
            case Summed():
                return _summed(self._fact(hint.source, earlier, scope), scope)
            case Diagonal():
                return _diagonal(self._fact(hint.source, earlier, scope), hint.columns, scope)
            case Surely():
                return self._surely(hint.source, earlier, scope)
            case Rising(f, x, low, high, by):
                needed = monotone_condition(f, x, low, high, False)
                condition = self.prove(scope.binding(x), needed, by)
                return rules.monotone(f, x, low, high, False, condition)
            case Term():
                return self._step(Step("", hint), earlier, scope)
        return self._use(Use(hint, {}), earlier, scope)

    def _step(self, step: Step[Term], earlier: _Hints, scope: Scope) -> Fact:
        goal, hints = step.formula, step.by
        scope = scope.blank() if step.general else scope.narrowed(goal)
        if not step.text:
            hints += tuple(h for h in earlier if any(map(scope.admits, self._facts.get(h, ()))))
        try:
            if step.induction:
                base, successor = induction_cases(goal)
                cases = self.prove(scope, base, step.base), self.prove(scope, successor, hints)
                fact = rules.induction(goal, *cases)
            else:
                fact = self.prove(scope, goal, hints)
        except UnprovedError as error:
            raise RefusedError(f"in the step “{step.text or text(goal)}”, {error}") from error
        if step.text:
            assuming = tuple(dict.fromkeys(scope.local))
            self.steps.setdefault(step, ProvedStep(step.text, goal, assuming))
        return fact

    def _surely(self, source: Hint[Term] | Term, earlier: _Hints, scope: Scope) -> Fact:
        """At one outcome, where the hypotheses, the recurrences and the earlier reasons hold."""
        equations = (memoised.assume(each) for r in scope.recurrences for each in r.equations)
        shown = (fact for hint in earlier for fact in self._facts.get(hint, ()))
        facts = *scope.stated, *equations, *filter(scope.admits, shown)
        opened = {at_outcome(fact.formula): fact for fact in facts}
        there = scope.assuming(all_of(*(f for f in opened if f != opened[f].formula)), told=False)
        fact = self._fact(source, earlier, there)
        own = fact.assumptions - scope.assumed
        used = [each for formula, each in opened.items() if own.intersection(conjuncts(formula))]
        return rules.almost_everywhere(OUTCOME, fact, used)

    def _use(self, use: Use[Term], earlier: _Hints, scope: Scope) -> Fact:
        match use.source:
            case Cited(name):
                if name not in self._lemmas or self._lemmas[name].verdict != "proved":
                    raise RefusedError(f"it uses {name}, which is not proved")
                fact = memoised.lemma(self._lemmas[name])
            case TextbookFact(name):
                fact = memoised.textbook(name)
            case Law(name):
                fact = self._laws(name)
            case Step(general=True):
                fact = self._fact(use.source, earlier, scope)
            case source:
                return self._cases(self._fact(source, earlier, scope), use.where, earlier, scope)
        return self._detached(memoised.instance(fact, use.where), earlier, scope)

    def _cases(self, fact: Fact, where: Mapping[Term, Term], earlier: _Hints, scope: Scope) -> Fact:
        """Specialise the leading "for all" quantifiers of a fact, and of its conjuncts."""
        formula = fact.formula
        if formula.op == "forall" and formula.args[0] in where:
            case = memoised.specialise(fact, where[formula.args[0]])
            return self._cases(self._detached(case, earlier, scope), where, earlier, scope)
        if formula.op != "and":
            return fact
        parts = [restated(part, fact) for part in formula.args]
        parts = [self._cases(part, where, earlier, scope) for part in parts]
        return restated(Term("and", *(part.formula for part in parts)), *parts)

    def _detached(self, fact: Fact, earlier: _Hints, scope: Scope) -> Fact:
        if fact.formula.op != "implies":
            return fact
        condition = fact.formula.args[0]
        shown = evident(scope.narrowed(fact.formula), condition)
        return memoised.detach(fact, shown or self.prove(scope, condition, earlier))


def _termwise(fact: Fact) -> tuple[Term, Term, Term, tuple[Term, ...]]:
    """The index, the bounds and the comparisons of a statement about each index in a range."""
    found = range_of(fact.formula) if fact.formula.op == "forall" else None
    if found is None or any(part.op not in COMPARISONS for part in conjuncts(found[2])):
        raise RefusedError("only comparisons for each index in a range can be put together")
    return fact.formula.args[0], found[0], found[1], conjuncts(found[2])


def _entrywise(rule: str, fact: Fact, values: tuple[Term, ...], scope: Scope) -> Fact:
    """A textbook fact about f and g, given (index, m, n, f, g), with `fact` for its hypothesis."""
    index, *rest = values
    heads = [axioms.m, axioms.n]
    heads += [Term("function", index, value=name) for name in "fg"]
    instance = memoised.instance(memoised.textbook(rule), dict(zip(heads, rest, strict=True)))
    needed = instance.formula.args[0]
    case = memoised.specialise(fact, needed.args[0])
    condition = take_apart(scope, needed, partial(close, facts=[case]))
    return memoised.detach(instance, condition)


def _summed(fact: Fact, scope: Scope) -> Fact:
    index, first, last, comparisons = _termwise(fact)
    parts = []
    for comparison in comparisons:
        sides = comparison.args
        orders = {"eq": [sides, sides[::-1]], "ge": [sides[::-1]], "gt": [sides[::-1]]}
        bounds = [
            _entrywise("sum-termwise", fact, (index, first, last, *order), scope)
            for order in orders.get(comparison.op, [sides])
        ]
        sums = bounds[0].formula.args
        parts.append(restated(Term("eq", *sums), *bounds) if bounds[1:] else bounds[0])
    return restated(Term("and", *(part.formula for part in parts)), *parts)


def _diagonal(fact: Fact, columns: Term | None, scope: Scope) -> Fact:
    index, _, rows, (equation, *_) = _termwise(fact)
    values = index, rows, columns or rows, *equation.args
    return _entrywise("diagonal-entries", fact, values, scope)
