"""The kernel: the only code that can make a `Fact` or a `Judgement`.

A fact says that its formula is true at every point where its assumptions are. Each records the
rule and the arguments that made it, so calling the rules again replays a proof without search.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass
from fractions import Fraction
from functools import wraps
from typing import Any, Literal, ParamSpec, TypeVar

from certiform.verify.kernel import gaussians, kinds, probability, solver
from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.boxes import Box, holds_throughout
from certiform.verify.kernel.building import (
    FALSE,
    all_of,
    between,
    conjuncts,
    eq,
    implies,
    number,
    variable,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.draws import Auxiliary
from certiform.verify.kernel.enclosures import Region, obstacle
from certiform.verify.kernel.evaluation import Point, Truth, decide
from certiform.verify.kernel.extrema import characterisation
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import (
    arithmetic_query,
    at_point,
    definitions,
    induction_cases,
    monotone_condition,
    satisfiability_query,
    unsettled,
)
from certiform.verify.kernel.outcomes import almost_surely
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.realisation import is_about_chance, realised
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

SECONDS = 10.0
_SEAL = object()
_P = ParamSpec("_P")
_R = TypeVar("_R")


class RefusedError(Exception):
    """A proposed step is not established. That does not make it false."""


class TimedOutError(RefusedError):
    """More time might have established the step."""


@dataclass(frozen=True, eq=False, repr=False)
class Fact:
    formula: Term
    assumptions: frozenset[Term]
    rule: str
    arguments: tuple[Any, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _require(seal is _SEAL, "only the kernel's rules make facts")


@dataclass(frozen=True, eq=False, repr=False)
class Judgement:
    verdict: Literal["proved", "refuted", "vacuous"]
    statement: Statement
    fact: Fact | None
    """The proof of the goal, or of the contradiction."""
    point: Point | None
    """A witness, or an example that satisfies the hypotheses."""
    point_fact: Fact | None
    """The proof of what holds at the point, where evaluation cannot tell."""
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _require(seal is _SEAL, "only the kernel's rules make judgements")
        kinds.check(self.statement)


def _rule(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """A rule refuses what is malformed or too large, as it refuses what does not follow."""

    @wraps(function)
    def guarded(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return function(*args, **kwargs)
        except (MalformedError, TooLargeError, RecursionError) as error:
            raise RefusedError(str(error)) from error

    return guarded


def _require(condition: object, reason: str) -> None:
    if not condition:
        raise RefusedError(reason)


def _assumed(premises: Iterable[Fact]) -> frozenset[Term]:
    premises = tuple(premises)
    _require(all(type(premise) is Fact for premise in premises), "a premise is not a fact")
    return frozenset[Term]().union(*(premise.assumptions for premise in premises))


def _shows(fact: Fact, formula: Term, what: str) -> None:
    _require(
        fact.formula == formula or normal(fact.formula) == normal(formula), f"{what} is missing"
    )


def _arbitrary(x: Term, *terms: Term) -> None:
    _require(x.op in ("variable", "matrix"), "a variable is needed")
    name = x.value if x.shape else x.value[0]
    _require(not any(x.symbol in term.free for term in terms), f"{name} is not arbitrary")


@_rule
def assume(formula: Term) -> Fact:
    """A, assuming A."""
    _require(formula.sort == "boolean", "only a formula can be assumed")
    return Fact(formula, frozenset([formula]), "assume", (formula,), _SEAL)


@_rule
def discharge(assumption: Term, fact: Fact) -> Fact:
    """From B assuming A, or A's conjuncts: A implies B."""
    rest = _assumed([fact]) - {assumption, *conjuncts(assumption)}
    formula = Term("implies", assumption, fact.formula)
    return Fact(formula, rest, "discharge", (assumption, fact), _SEAL)


@_rule
def detach(implication: Fact, condition: Fact) -> Fact:
    """From A implies B, and A: B."""
    premises = implication, condition
    _require(implication.formula.op == "implies", "an implication is needed")
    _shows(condition, implication.formula.args[0], "the condition")
    return Fact(implication.formula.args[1], _assumed(premises), "detach", premises, _SEAL)


@_rule
def generalise(index: Term, fact: Fact) -> Fact:
    """From A(i), assuming nothing of the integer, real or matrix i: A(i) for all i."""
    _arbitrary(index, *_assumed([fact]))
    formula = Term("forall" if index.sort == "integer" else "every", index, fact.formula)
    return Fact(formula, fact.assumptions, "generalise", (index, fact), _SEAL)


@_rule
def specialise(fact: Fact, value: Term) -> Fact:
    """From A(i) for all i: A(value)."""
    _require(fact.formula.op in ("forall", "every"), 'a "for all" is needed')
    index, body = fact.formula.args
    formula = substitute(body, {index: value})
    return Fact(formula, _assumed([fact]), "specialise", (fact, value), _SEAL)


@_rule
def instance(fact: Fact, replacements: Mapping[Term, Term]) -> Fact:
    """Substitute for variables, functions and matrices, in a fact and in what it assumes."""
    replacements = dict(replacements)
    assumptions = frozenset(substitute(each, replacements) for each in _assumed([fact]))
    formula = substitute(fact.formula, replacements)
    return Fact(formula, assumptions, "instance", (fact, replacements), _SEAL)


@_rule
def textbook(name: str) -> Fact:
    """One of the named facts that are taken on trust."""
    _require(name in TEXTBOOK, f"there is no textbook fact {name!r}")
    return Fact(TEXTBOOK[name].formula, frozenset(), "textbook", (name,), _SEAL)


@_rule
def extremum(term: Term, candidate: Term) -> Fact:
    """An `inf` is the greatest lower bound, a `sup` the least upper, an `argmin` the minimiser."""
    formula = characterisation(term, candidate)
    return Fact(formula, frozenset(), "extremum", (term, candidate), _SEAL)


@_rule
def lemma(proved: Judgement) -> Fact:
    """A proved statement, as an implication. It exists only once proved, so no use is circular."""
    _require(type(proved) is Judgement and proved.verdict == "proved", "the claim is not proved")
    formula = implies(all_of(*proved.statement.assumptions), proved.statement.goal)
    return Fact(formula, frozenset(), "lemma", (proved,), _SEAL)


@_rule
def arithmetic(
    goal: Term,
    premises: Sequence[Fact] = (),
    rewrites: Sequence[Fact] = (),
    seconds: float = SECONDS,
) -> Fact:
    """What the premises imply by logic and algebra, after rewriting with some equations.

    With `seconds` 0 the reasoning is linear in the expanded products, which is quick.
    """
    premises, rewrites = tuple(premises), tuple(rewrites)
    assumptions = _assumed(premises + rewrites)
    query = arithmetic_query(goal, (f.formula for f in premises), (f.formula for f in rewrites))
    if query is not None:
        answer = solver.decide(query, seconds)
        if answer == "unknown" and seconds:
            raise TimedOutError("the solver ran out of time")
        _require(answer == "unsat", "it does not follow from what was given")
    return Fact(goal, assumptions, "arithmetic", (goal, premises, rewrites), _SEAL)


@_rule
def induction(claim: Term, base: Fact, step: Fact) -> Fact:
    """From the two formulas of `induction_cases`: the claim."""
    needed = induction_cases(claim)
    _shows(base, needed[0], "the base of the induction")
    _shows(step, needed[1], "the step of the induction")
    return Fact(claim, _assumed([base, step]), "induction", (claim, base, step), _SEAL)


@_rule
def monotone(f: Term, x: Term, low: Term, high: Term, strict: bool, condition: Fact) -> Fact:
    """From `monotone_condition` for an arbitrary real x: low <= high implies f(low) <= f(high)."""
    _arbitrary(x, low, high, *_assumed([condition]))
    _require(x.sort == "real" and not f.shape, "a real function of a real variable is needed")
    _shows(condition, monotone_condition(f, x, low, high, strict), "the sign of the derivative")
    op = "lt" if strict else "le"
    ends = Term(op, substitute(f, {x: low}), substitute(f, {x: high}))
    arguments = f, x, low, high, strict, condition
    formula = Term("implies", Term(op, low, high), ends)
    return Fact(formula, condition.assumptions, "monotone", arguments, _SEAL)


@_rule
def ball(formula: Term, box: Box, pieces: int = 2000) -> Fact:
    """A formula wherever its variables are in a box, by ball arithmetic on at most `pieces`."""
    box = {x: (Fraction(low), Fraction(high)) for x, (low, high) in box.items()}
    _require(formula.sort == "boolean", "a goal must be a formula")
    _require(
        all(x.op == "variable" and x.sort == "real" for x in box), "a box bounds real variables"
    )
    _require(holds_throughout(formula, box, pieces), "ball arithmetic does not settle it")
    inside = all_of(*(between(number(low), x, number(high)) for x, (low, high) in box.items()))
    return Fact(implies(inside, formula), frozenset(), "ball", (formula, box, pieces), _SEAL)


@_rule
def enclose(formula: Term, region: Region, pieces: int) -> Fact:
    """A formula wherever it is defined in a region, by intervals on at most `pieces`."""
    region = dict(region)
    _require(formula.sort == "boolean", "a goal must be a formula")
    _require(all(x.op == "variable" for x in region), "a region bounds variables")
    bounds = [
        Term(op, x, number(end))
        for x, ends in region.items()
        for op, end in zip(("ge", "le"), ends, strict=True)
        if end is not None
    ]
    _require(obstacle(formula, region, pieces) is None, "intervals do not settle it")
    known = implies(all_of(*bounds, Domain({}).defined(formula)), formula)
    return Fact(known, frozenset(), "enclose", (formula, region, pieces), _SEAL)


@_rule
def almost_everywhere(outcome: Term, fact: Fact, premises: Sequence[Fact] = ()) -> Fact:
    """From B(ω), assuming of ω only what the premises say `at_outcome`: B, almost surely."""
    premises = tuple(premises)
    inherited = _assumed(premises)
    typical = [probability.at_outcome(premise.formula, outcome) for premise in premises]
    rest = _assumed([fact]).difference(typical, *map(conjuncts, typical))
    _require(outcome.sort == "outcome", "an outcome is needed")
    _arbitrary(outcome, *rest)
    formula, arguments = almost_surely(fact.formula, outcome), (outcome, fact, premises)
    return Fact(formula, rest | inherited, "almost_everywhere", arguments, _SEAL)


@_rule
def almost_equal(term: Term, other: Term) -> Fact:
    """Random variables that are almost surely equal have the same means and properties."""
    formula = probability.congruence(term, other)
    return Fact(formula, frozenset(), "almost_equal", (term, other), _SEAL)


@_rule
def composed(claim: Term, parts: Sequence[Term] = ()) -> Fact:
    """A term is known if its random parts are, and independent if its one part is."""
    parts = tuple(parts)
    formula = probability.composition(claim, parts)
    return Fact(formula, frozenset(), "composed", (claim, parts), _SEAL)


@_rule
def freeze(body: Term, independence: Term, parts: Sequence[Term] = ()) -> Fact:
    """Fubini's and Tonelli's theorems, for a variable independent of another or of the past."""
    parts = tuple(parts)
    formula = probability.freezing(body, independence, parts)
    return Fact(formula, frozenset(), "freeze", (body, independence, parts), _SEAL)


@_rule
def gaussian_moment(law: Term, x: Term, polynomial: Term) -> Fact:
    """A polynomial in x is integrable, where x is the Gaussian of a formula `law`."""
    formula = gaussians.moment(law, x, polynomial)
    return Fact(formula, frozenset(), "gaussian_moment", (law, x, polynomial), _SEAL)


@_rule
def stein(law: Term, x: Term, field: Term, jacobian: Term) -> Fact:
    """Stein's identity for that Gaussian, and a polynomial in x with its derivative."""
    formula = gaussians.stein(law, x, field, jacobian)
    return Fact(formula, frozenset(), "stein", (law, x, field, jacobian), _SEAL)


@_rule
def conclude(
    statement: Statement, fact: Fact, point: Point | None = None, point_fact: Fact | None = None
) -> Judgement:
    """`proved`: the statement's own goal, from its own hypotheses, which can be satisfied.

    That they can is shown at `point`, by evaluation and by `point_fact`; or, with no
    point, by z3 on hypotheses that are algebraic.
    """
    _require(_assumed([fact]) <= set(statement.assumptions), "the proof assumes too much")
    _require(fact.formula == statement.goal, "the proof does not end in the statement")
    point = None if point is None else _own(statement, point)
    if point is None:
        query = satisfiability_query(statement)
        algebraic = query.exact and not statement.mentions_sequences(all_of(*statement.hypotheses))
        satisfied = algebraic and solver.decide(query, SECONDS) == "sat"
    elif is_about_chance(statement):
        satisfied = _satisfied(*realised(statement, point, refuting=False), point_fact)
    else:
        satisfied = _satisfied(statement, point, point_fact)
    _require(satisfied, "the hypotheses are not shown to be satisfiable")
    return Judgement("proved", statement, fact, point, point_fact, _SEAL)


@_rule
def refute(statement: Statement, point: Point, point_fact: Fact | None = None) -> Judgement:
    """`refuted`: at `point` the hypotheses hold, and the conclusion is false or undefined."""
    point = _own(statement, point)
    if is_about_chance(statement):
        confirmed = _satisfied(*realised(statement, point, refuting=True), point_fact)
    elif point_fact is None:
        allowed = decide(all_of(*statement.hypotheses), point, statement.recurrences)
        _require(allowed is Truth.TRUE, "the hypotheses are not shown to hold at the witness")
        truth = decide(statement.conclusion, point, statement.recurrences)
        confirmed = truth in (Truth.FALSE, Truth.UNDEFINED)
    else:
        confirmed = _proved_at(statement, point, point_fact, refuting=True)
    _require(confirmed, "the conclusion is not shown to fail at the witness")
    return Judgement("refuted", statement, None, point, point_fact, _SEAL)


@_rule
def contradict(statement: Statement, fact: Fact) -> Judgement:
    """`vacuous`: the hypotheses imply a contradiction."""
    _require(_assumed([fact]) <= set(statement.assumptions), "the proof assumes too much")
    _require(fact.formula == FALSE, "the proof does not end in a contradiction")
    return Judgement("vacuous", statement, fact, None, None, _SEAL)


def _own(statement: Statement, point: Point) -> Point:
    """Only the values of the statement's own symbols, and draws: whole integers, and no empty size.

    A name that `every` binds may have a value too, at which evaluation looks for a failure.
    """
    bound = (term.args[0].symbol for term in statement.terms if term.op == "every")
    sorts = dict(filter(None, bound)) | dict(statement.symbols)
    own = {
        name: value
        for name, value in point.items()
        if name in sorts or isinstance(value, Auxiliary)
    }
    for x in (variable(name, "integer") for name in own if sorts.get(name) == "integer"):
        _require(
            decide(eq(x, x), own, statement.recurrences) is Truth.TRUE,
            f"{x.value[0]} needs a whole number",
        )
    sizes = all_of(*kinds.positive_sizes(statement))
    anything = {name: 1 for name, _ in sizes.free}  # Nothing depends on what the point leaves out.
    _require(decide(sizes, anything | own) is Truth.TRUE, "a size must be at least 1")
    return own


def _satisfied(statement: Statement, point: Point, fact: Fact | None) -> bool:
    if fact is None:
        return decide(all_of(*statement.hypotheses), point, statement.recurrences) is Truth.TRUE
    return _proved_at(statement, point, fact, refuting=False)


def _proved_at(statement: Statement, point: Point, fact: Fact, refuting: bool) -> bool:
    """The fact is `at_point`; or it shows what is `unsettled`, assuming only what is true there."""
    assumed = _assumed([fact])
    if not assumed and not fact.formula.free:
        with suppress(MalformedError):
            if fact.formula == at_point(statement, point, refuting):
                return True
    evaluated = assumed.difference(definitions(statement, point))
    if any(decide(each, point, statement.recurrences) is not Truth.TRUE for each in evaluated):
        return False
    return set(conjuncts(fact.formula)).issuperset(conjuncts(unsettled(statement, point, refuting)))
