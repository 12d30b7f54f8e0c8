"""What follows about means from linearity, conditioning and the signs of squares."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from certiform.verify.kernel.building import ONE, TRUE, ZERO, eq, ge, mul, number, power
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    almost_surely,
    body_of,
    conditional,
    is_random,
    mean,
)
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.laws.deriving import A, B, algebraic, at
from certiform.verify.prover.laws.expectation_laws import (
    alike,
    average,
    chained,
    closed,
    here,
    minus,
    square_sign,
    surely,
    times,
)
from certiform.verify.prover.numbers.atoms import (
    Relation,
    atoms,
    by_size,
    coefficients,
    has_op,
    relation,
    replaced,
)
from certiform.verify.prover.squares.linear_forms import summands
from certiform.verify.prover.tactics.processes import inequalities
from certiform.verify.prover.tactics.processes.hypotheses import (
    MEANS,
    all_clauses,
    in_sight,
    indices_of,
    is_random_name,
    said,
    step_of,
)
from certiform.verify.prover.tactics.processes.linearity import mean_of, of_mean, opened
from certiform.verify.prover.tactics.processes.premises import at_one_step, last_terms
from certiform.verify.prover.tactics.processes.recurrences import recurrence_of, unfolded

MAX_MEANS = 60
"""That are opened for one goal."""


def evident_means(scope: Scope, formula: Term) -> Iterator[Fact]:
    """For each mean along a recurrence: its first value, and that it keeps a bound of its body."""
    formulas = formula, *(each.formula for each in all_clauses(scope))
    written = (x for f in formulas if has_op(f, "mean") for x in f.subterms() if x.op == "mean")
    t, bodies = scope.fresh("t", "integer", *formulas), dict[Term, Term]()
    for body in (body_of(each.args[0]) for each in written if not is_random(each)):
        members = {each for each in body.subterms() if is_random_name(each)}
        if len(members) == 1 and (own := recurrence_of(scope, member := members.pop())):
            general = replaced(body, {member: member.with_args(*member.args[:-1], t)})
            if general.free <= scope.symbols | formula.free | t.free | OUTCOME.free:
                bodies[general] = number(own.start)
    for body, start in bodies.items():
        first = substitute(body, {t: start})
        with suppress(*FAILURES):
            equations = [fact for x in in_sight(first) if x.symbol and (fact := unfolded(scope, x))]
            value = normal(first, tuple(map(said, equations)))
            same = alike(mean(first), value, surely(eq(first, value), rewriting=equations))
            yield surely(eq(mean(first), value), same, opened(scope, mean(value)))
        begun = scope.assuming(ge(t, start), told=False)
        for bound in _floors(scope, body):
            with suppress(*FAILURES):
                low = bound.formula.args[1 if bound.formula.op in ("ge", "gt") else 0]
                facts = mean_of(begun, surely(bound.formula, bound)), opened(begun, mean(low))
                shown = memoised.discharge(ge(t, start), restated(ge(mean(body), low), *facts))
                yield memoised.generalise(t, shown)


def _floors(scope: Scope, body: Term) -> Iterator[Fact]:
    """Lower bounds on a square, and on a function's value, that hold everywhere."""
    if body.op == "norm2" or (body.op == "pow" and body.args[1] == number(2)):
        yield square_sign(body.args[0])
    for fact in all_clauses(scope) if body.op == "value" else ():
        if fact.formula.op == "every" and fact.formula.args[0].shape == body.args[1].shape:
            there = memoised.specialise(fact, body.args[1])
            if there.formula.op in ("ge", "gt", "le", "lt") and body in there.formula.args:
                yield there


def expanded_means(scope: Scope, formula: Term) -> tuple[list[Fact], list[Fact]]:
    """Equations that open the means of a formula and of the facts about it; and those facts."""
    steps = sorted({each.args[1] for each in in_sight(formula) if each.op == "conditional"})
    step = steps[0] if steps and is_random(formula) else None
    facts = [each for each in at_one_step(scope, [formula], step) if each.formula.op != "forall"]
    expansion = _Expansion(scope, facts)
    facts += inequalities.suggested(scope, formula, facts, step)
    for each in formula, *(fact.formula for fact in facts):
        expansion.visit(each)
    facts += expansion.facts
    for fact in inequalities.of_moments(scope, list(expansion.left)):
        expansion.visit(fact.formula)
        facts.append(fact)
    equations = expansion.equations
    for fact in (each for each in facts if said(each).op == "matrix_eq"):
        equations += _solved(fact, equations)
    for each in formula, *map(said, facts):  # Those equations may have changed a mean's body.
        expansion.visit(normal(each, tuple(map(said, equations))))
    return equations, facts


def _solved(fact: Fact, equations: list[Fact]) -> list[Fact]:
    """An equation between matrices, with a mean alone on its left."""
    gap = normal(minus(*said(fact).args), tuple(map(said, equations)))
    for word, factor in summands(gap).items():
        if word.op in MEANS and factor.op == "number":
            value = normal(minus(word, times(power(factor, -1), gap)))
            rewrites = tuple(map(here, equations))
            shown = memoised.algebraically(eq(word, value), (here(fact),), rewrites, 0)
            return [closed(shown, fact, *equations)]
    return []


class _Expansion:
    def __init__(self, scope: Scope, facts: list[Fact]) -> None:
        self._scope, self._given = scope, facts
        self._seen: set[Term] = set()
        self.left: list[Term] = []
        """The means that cannot be opened."""
        self.equations: list[Fact] = []
        """The inner means come first, since each left side is rewritten by those before it."""
        self.facts: list[Fact] = []
        sides = ((fact, said(fact).args) for fact in facts if said(fact).op in ("eq", "matrix_eq"))
        self._sure = [
            fact
            for fact, (left, _) in sides
            if is_random(left) and (left.op == "conditional" or is_random_name(left))
        ]

        for value in (said(fact).args[1] for fact in list(self._sure)):
            is_square = value.op == "matrix" and value.shape[0] == value.shape[1] != ONE
            if is_square and "psd" in scope.operators and not is_random(value):
                self._sure += filter(None, [scope.attempt(eq(Term("transpose", value), value))])

    def visit(self, term: Term) -> None:
        for atom in sorted((x for x in in_sight(term) if x.op in MEANS), key=by_size):
            if atom not in self._seen and len(self._seen) < MAX_MEANS:
                self._seen.add(atom)
                self._scope.state.seconds_left()
                self._open(atom)

    def _open(self, atom: Term) -> None:
        for way in self._unfolded, partial(opened, self._scope), self._conditioned:
            with suppress(*FAILURES):
                fact = way(atom)
                if normal(said(fact)) != TRUE:
                    self.visit(said(fact).args[1])
                    self.equations.append(fact)
                    return
        self.left.append(atom)

    def _unfolded(self, atom: Term) -> Fact:
        """With the almost sure equations, and a sum's last term in an induction, in its body."""
        body = body_of(atom.args[0])
        equations = [*self._sure, *last_terms(self._scope, body)]
        simpler = normal(body, tuple(map(said, equations)))
        return alike(atom, simpler, surely(eq(body, simpler), rewriting=equations))

    def _conditioned(self, atom: Term) -> Fact:
        """By the tower rule, at the latest step that the hypotheses say something at."""
        scope, body, step = self._scope, body_of(atom.args[0]), step_of(atom)
        drawn = (x for x in in_sight(body) if is_random_name(x) and not recurrence_of(scope, x))
        inside = [x for x in in_sight(body) if x.op == "conditional"]
        for later in (each for each in indices_of([*drawn, *inside]) if each != step):
            with suppress(*FAILURES):
                given = conditional(body, later)
                equations = [opened(scope, given), *self._sure]
                value = normal(given, tuple(map(said, equations)))
                same = surely(eq(given, value), rewriting=equations)
                facts = of_mean(scope, given, step), alike(average(given, step), value, same)
                whole = chained(atom, average(value, step), *facts)
                is_simpler = all(x in inside for x in in_sight(value) if x.op == "conditional")
                if is_simpler and value not in (normal(body), normal(atom)):
                    return whole
                self._bounded(value, step)
        raise RefusedError("no conditional mean simplifies it")

    def _bounded(self, value: Term, step: Term | None) -> None:
        """For a known factor times a conditional mean: the mean of each bound on that, times it."""
        for given in (x for x in atoms(value) if x.op == "conditional") if not value.shape else ():
            factor = coefficients(value, given)[1]
            for fact in (*self._given, *self.facts):
                found = relation(normal(said(fact), tuple(map(said, self.equations))))
                if found and found.op != "ne" and is_random(found.f) and given in atoms(found.f):
                    with suppress(*FAILURES):
                        self._multiplied(fact, found, factor, step)

    def _multiplied(self, fact: Fact, found: Relation, factor: Term, step: Term | None) -> None:
        scope, op = self._scope, "eq" if found.op == "eq" else "ge"
        row = surely(Term(op, found.f, ZERO), fact, rewriting=self.equations)
        signs = [] if op == "eq" else [scope.prove(almost_surely(ge(factor)))]
        law = algebraic(Term(op, mul(A, B), ZERO), Term(op, A, ZERO), *[ge(B)] * len(signs))
        scaled = at(law, {A: found.f, B: factor})
        whole = mean_of(
            scope, surely(Term(op, mul(found.f, factor), ZERO), scaled, row, *signs), step
        )
        self.facts.append(whole)
        self.visit(whole.formula)
