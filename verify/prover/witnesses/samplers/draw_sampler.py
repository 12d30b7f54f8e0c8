"""Points for a statement about chance. Given a plan of its noise, nothing random is left in it.

The kernel's own translation turns it into a statement about the plan's coefficients and the
ordinary names, and the other samplers draw those.

Each random name is its centre, which a hypothesis such as `E_t(g(t)) = grad(f, x(t))` gives, plus
unknown multiples of draws. The search tries no noise, fair and skewed coins, members that share a
draw, and heavy tails, at integers up to 5 past their bounds. The numbers are first sought among
small round ones, and then by the other samplers.

Out of reach: a Gaussian's tail probability, noise under a projection that moves, a hypothesis on
the unconditional mean of a noisy recurrence at every step, and a claim that fails only because a
random step is undefined.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

from certiform.verify.kernel.building import (
    FALSE,
    TRUE,
    all_of,
    conjuncts,
    le,
    number,
)
from certiform.verify.kernel.draws import Invariant
from certiform.verify.kernel.kinds import membership
from certiform.verify.kernel.members import Affine
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.points import Point, Value
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.realisation import Realisation
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import timing
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import has_matrices
from certiform.verify.prover.numbers.indices import range_in
from certiform.verify.prover.numbers.sampling import Sample
from certiform.verify.prover.witnesses.candidate import Candidate, CandidateSampler, for_a_while
from certiform.verify.prover.witnesses.elimination import eliminated
from certiform.verify.prover.witnesses.samplers.coordinate_sampler import Coordinates
from certiform.verify.prover.witnesses.samplers.grid_sampler import GridSampler
from certiform.verify.prover.witnesses.samplers.noise_invariants import (
    with_invariants,
)
from certiform.verify.prover.witnesses.samplers.noise_order import choices, counters_of
from certiform.verify.prover.witnesses.samplers.noise_plans import (
    STYLES,
    Plan,
    Style,
)
from certiform.verify.prover.witnesses.samplers.noise_points import filled
from certiform.verify.prover.witnesses.samplers.noise_roles import roles_in
from certiform.verify.prover.witnesses.samplers.table import entries_for
from certiform.verify.prover.witnesses.unroll import first_cases

FIRST_SECONDS, LATER_SECONDS = 0.4, 1.5
"""For one pass over the plans: in the first round, when proofs are waiting, and in later ones."""
PASS_SHARE = 0.6
"""The most of the remaining time that a pass may take."""
GLANCE_SECONDS, LOOK_SECONDS, EXAMPLE_SECONDS = 0.07, 0.2, 0.4
"""For one sampler on one plan: the first time, later, and where any point at all will do."""
MAX_OFFERS = 4
"""If the kernel takes none of so many points of a plan, the next plan gets its turn."""
MAX_QUIET_STEPS = 20
"""With no noise. Exact values of a longer run take too long."""
_ANY_AFFINE = Affine((), ())
"""Stands for a map that is not yet drawn: a polynomial in normal draws stays one under it."""
_Lift = Callable[[Candidate], Candidate]
_Source = tuple[CandidateSampler, _Lift]


class DrawSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        self._statement, self._scope = statement, scope
        self._roles = roles_in(statement)
        self._choices = choices(statement, self._roles.values())
        self._trials: list[_Trial | None] = []
        self._seen: set[Statement] = set()

    def candidates(self, effort: int) -> Iterator[Candidate]:
        """A glance at plans that are new, and after the first round a longer look at all."""
        is_example = self._statement.conclusion == FALSE
        seconds = FIRST_SECONDS if not (effort or is_example) else LATER_SECONDS
        for trial in self._for(seconds, self._new_trials()):
            yield from trial.candidates(0, EXAMPLE_SECONDS if is_example else GLANCE_SECONDS)
        for trial in self._for(LATER_SECONDS * effort, iter(self._trials if effort else ())):
            yield from trial.candidates(effort, LOOK_SECONDS * effort)

    def _for(self, seconds: float, trials: Iterator["_Trial | None"]) -> Iterator["_Trial"]:
        end = timing.now() + min(seconds, self._scope.state.seconds_left() * PASS_SHARE)
        for trial in trials:
            if trial:
                yield trial
            if timing.now() > end:
                return

    def _new_trials(self) -> Iterator["_Trial | None"]:
        for style, integers in self._choices[len(self._trials) :]:
            self._trials.append(self._trial(style, integers))
            yield self._trials[-1]

    def _trial(self, style: Style, integers: Mapping[Term, int]) -> "_Trial | None":
        with suppress(*FAILURES):
            plan = Plan(self._statement, self._roles, style, integers)
            plain = _without_chance(self._statement, plan)
            is_open = FALSE not in plain.hypotheses and plain.conclusion != TRUE
            if is_open and plain not in self._seen:
                self._seen.add(plain)
                return _Trial(plain, plan, self._scope)
        return None


class _Trial:
    """The search for the numbers of one plan."""

    def __init__(self, plain: Statement, plan: Plan, scope: Scope) -> None:
        self._plain, self._plan, self._scope = plain, plan, scope
        self._offered = 0

    def candidates(self, effort: int, seconds: float) -> Iterator[Candidate]:
        """First round numbers on a line, which are mostly enough, and then ever more."""
        sources = self._on_a_grid
        if not sources or effort or self._plain.conclusion == FALSE:
            sources = sources + self._on_a_line
        if not sources or effort or self._is_one_step:
            sources = sources + self._anywhere
        for sampler, lifted in sources:
            drawn = for_a_while(sampler.candidates(effort), seconds, self._scope.state)
            self._offered = 0
            for candidate in takewhile(lambda _: self._offered < MAX_OFFERS, drawn):
                yield self._lifted(lifted(candidate))

    @cached_property
    def _line(self) -> tuple[Statement, _Lift] | None:
        """A statement about numbers, and the way back from its points."""
        if not self._has_arrays:
            return self._plain, lambda candidate: candidate
        axes = [term.args[1] for term in self._plain.terms if term.op == "unit"]
        dimension = 2 if number(2) in axes else 1
        with suppress(*FAILURES):
            chart = Coordinates(self._plain, dimension, dimension)
            return chart.statement, chart.lifted
        return None

    @property
    def _is_one_step(self) -> bool:
        """With a fair coin and a function, which may have to be other than quadratic."""
        has_map = any(head.op == "map" for head in self._plain.heads.values())
        return has_map and self._plan.style is STYLES[0] and not self._plan.statement.recurrences

    @property
    def _has_arrays(self) -> bool:
        return any(map(has_matrices, (*self._plain.hypotheses, self._plain.conclusion)))

    @cached_property
    def _on_a_grid(self) -> list[_Source]:
        with suppress(*FAILURES):
            if self._line:
                numbers, lifted = self._line
                given = tuple(map(eliminated, numbers.hypotheses))
                numbers = replace(
                    numbers, hypotheses=given, conclusion=eliminated(numbers.conclusion)
                )
                return [(GridSampler(numbers, self._scope), lifted)]
        return []

    @cached_property
    def _on_a_line(self) -> list[_Source]:
        return self._sources(*self._line) if self._line else []

    @cached_property
    def _anywhere(self) -> list[_Source]:
        return self._sources(self._plain, lambda candidate: candidate) if self._has_arrays else []

    def _sources(self, statement: Statement, lifted: _Lift) -> list[_Source]:
        with suppress(*FAILURES):
            return [
                (each.sampler(statement, self._scope), lifted) for each in entries_for(statement)
            ]
        return []

    def _lifted(self, candidate: Candidate) -> Candidate:
        def points(sample: Sample) -> Iterator[Point]:
            for numbers in candidate.points(sample):
                self._offered += 1
                with suppress(*FAILURES):
                    yield from with_invariants(self._plan.statement, filled(self._plan, numbers))

        return candidate._replace(points=points)


def _without_chance(statement: Statement, plan: Plan) -> Statement:
    """A witness against it gives one against the statement, if every step is defined."""
    maps: dict[str, Value] = {
        name: _ANY_AFFINE for name, head in statement.heads.items() if head.op == "map"
    }
    given = [f for f in statement.conditions if not _is_built_in(f, plan)]
    if plan.style.seen:  # Any invariant has the kernel write out the recurrences.
        maps[""] = Invariant(TRUE)
        given = [f if membership(f) else first_cases(f, plan.style.seen) for f in given]
    there = Realisation(statement, {**maps, **plan.values})
    fixed = plan.integers

    def plain(formula: Term, sign: int) -> Term:
        parts = conjuncts(substitute(there.of(formula, sign), fixed))
        return all_of(*(_settled(part) for part in parts))

    hypotheses = conjuncts(plain(all_of(*given), 1))
    conclusion = plain(statement.domain.holds(statement.conclusion), -1)
    recurrences = (
        replace(
            r,
            step=substitute(r.step, fixed),
            initial=tuple(substitute(x, fixed) for x in r.initial),
        )
        for r in there.recurrences
    )
    counters = counters_of(statement) if there.recurrences and conclusion != FALSE else []
    hypotheses += tuple(le(x, number(MAX_QUIET_STEPS)) for x in counters if x not in fixed)
    return Statement(statement.id, hypotheses, conclusion, tuple(recurrences))


def _is_built_in(condition: Term, plan: Plan) -> bool:
    laws = (term for term in condition.subterms() if term.op == "gaussian")
    return any(law.args[0].args[1].symbol in plan.isotropic for law in laws)


def _settled(formula: Term) -> Term:
    """True or false, if it plainly is; and without a "for all" whose index it does not use."""
    if formula.op == "forall":
        index, first, last, body = range_in(formula)
        if first is None or last is None:
            guard = conjuncts(formula.args[1].args[0]) if body != formula.args[1] else ()
            parts = [_settled(part) for part in conjuncts(body) if part not in guard]
            if index.symbol not in all_of(*parts).free:
                return all_of(*parts)
    with suppress(TooLargeError):
        if not formula.free or formula.op in ("eq", "matrix_eq"):
            return simple if (simple := normal(formula)) in (TRUE, FALSE) else formula
    return formula
