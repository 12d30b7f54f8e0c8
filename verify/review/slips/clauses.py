"""Premises taken apart: each clause is one formula, with its variables and its conditions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from certiform.verify.kernel.building import MINUS_ONE, ONE, TRUE, all_of, conjuncts, eq, le
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.operators import BINDERS, NAMED, OPAQUE
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.review.problems import Premise

APPLIED = "value", "grad", "image", "prox", "proj", "inside"
"""The operators that take a map at a point."""
INDICES = range(6)
"""The values that an integer may take."""


def name_of(term: Term) -> Symbol | None:
    """Of something unknown: a real variable, a sequence, a matrix, a map or an opaque term."""
    if term.op in OPAQUE:
        return term.value, term.op
    if term.op in APPLIED:
        return term.args[0].symbol
    is_named = term.op in NAMED or (term.op == "variable" and term.sort == "real")
    return term.symbol if is_named else None


def arguments_of(term: Term) -> tuple[Term, ...]:
    """What a name is taken at. The outcome and the sizes are left out."""
    if term.op in APPLIED:
        return *term.args[0].indices, term.args[-1]
    given = term.args[2:] if term.op == "opaque_matrix" else term.indices
    return tuple(arg for arg in given if arg.sort != "outcome")


@lru_cache(maxsize=20_000)
def names_in(term: Term) -> frozenset[Symbol]:
    found = frozenset[Symbol]().union(*map(names_in, term.args))
    if term.op in BINDERS:
        return found - {term.args[0].symbol}
    return found | {name} if (name := name_of(term)) else found


def is_in_words(formula: Term) -> bool:
    """Whether it is an opaque proposition."""
    return formula.op == "eq" and formula.args[0].op == "opaque" and formula.args[1] == ONE


def is_least_value(term: Term) -> bool:
    """Whether it is the infimum of a named function."""
    return term.op == "inf" and term.args[1].op == "value" and term.args[1].args[1] == term.args[0]


def is_about_integers(formula: Term) -> bool:
    return not names_in(formula)


@dataclass(frozen=True, eq=False)
class Clause:
    variables: tuple[Term, ...]
    conditions: tuple[Term, ...]
    body: Term
    premise: Premise

    @cached_property
    def names(self) -> frozenset[Symbol]:
        found = names_in(self.body).union(*map(names_in, self.conditions))
        return found - {each.symbol for each in self.variables}

    @cached_property
    def counters(self) -> tuple[Symbol, ...]:
        return tuple(each.value for each in self.variables if each.sort == "integer")

    @cached_property
    def others(self) -> tuple[Term, ...]:
        """Its variables that are real, or matrices."""
        return tuple(each for each in self.variables if each.sort != "integer")

    @cached_property
    def uses(self) -> tuple[Term, ...]:
        """Each place where a name is taken at something."""
        parts = (part for each in (self.body, *self.conditions) for part in each.subterms())
        return tuple(x for x in parts if name_of(x) in self.names and arguments_of(x))

    @cached_property
    def indices(self) -> tuple[tuple[Term, int, Term], ...]:
        """Each use with the place of an integer that it is taken at, and that integer."""
        places = ((use, *each) for use in self.uses for each in enumerate(arguments_of(use)))
        return tuple(each for each in places if each[2].sort == "integer")

    @property
    def timed(self) -> Symbol | None:
        """The name that it says is known before a step, or is independent of the past."""
        op, args = self.body.op, self.body.args
        is_timing = op == "known" or (op == "independent" and args[1].op == "past")
        return name_of(args[0].args[1]) if is_timing else None

    def counts(self, fixed: Collection[Symbol] = ()) -> Iterator[dict[Symbol, float]]:
        """Each way to give values to its counters, but for those that are `fixed`."""
        counters = [each for each in self.counters if each not in fixed]
        for values in product(map(float, INDICES), repeat=len(counters)):
            yield dict(zip(counters, values, strict=True))


class Theory:
    """The clauses of some premises, and by name those that say how to compute or to draw it."""

    def __init__(self, premises: Iterable[Premise]) -> None:
        premises = tuple(premises)
        held = {part for premise in premises for part in conjuncts(premise.formula)}
        self.clauses = [
            Clause(x.variables, tuple(c for c in x.conditions if c not in held), x.body, premise)
            if held.intersection(x.conditions)
            else x
            for premise in premises
            for x in _clauses(premise)
        ]
        signs = (
            x.body.args[:: 1 if x.body.op in ("gt", "ge") else -1]
            for x in self.clauses
            if x.body.op in ("gt", "ge", "lt", "le")
        )
        self.positive = {
            name_of(high) for high, low in signs if low.op == "number" and low.value >= 0
        }
        self.definitions = defaultdict[Symbol, list[Clause]](list)
        self.timings = defaultdict[Symbol, list[Clause]](list)
        for clause in sorted(self.clauses, key=lambda x: x.premise.role != "definition"):
            body = clause.body
            if _can_define(clause) and (name := name_of(body.args[0])):
                self.definitions[name].append(clause)
            elif name := clause.timed:
                self.timings[name].append(clause)


def _can_define(clause: Clause) -> bool:
    """An equation for a name. A map must be given at every point, and by no mere claim."""
    if (
        clause.body.op not in ("eq", "matrix_eq")
        or name_of(clause.body.args[0]) not in clause.names
    ):
        return False
    head = clause.body.args[0]
    is_claimed = clause.premise.role == "claim"
    if head.op in APPLIED and (is_claimed or head.args[-1] not in clause.others):
        return False
    if is_claimed and clause.conditions and not all(map(is_about_integers, clause.conditions)):
        return False
    return set(clause.others) <= set(arguments_of(head))


@lru_cache(maxsize=2_000)
def _clauses(premise: Premise) -> tuple[Clause, ...]:
    def split(
        formula: Term, variables: tuple[Term, ...], conditions: tuple[Term, ...]
    ) -> Iterator[Clause]:
        args = formula.args
        match formula.op:
            case "and":
                for part in args:
                    yield from split(part, variables, conditions)
            case "almost_surely":
                yield from split(args[1], variables, conditions)
            case "forall" | "every":
                yield from split(args[1], (*variables, args[0]), conditions)
            case "implies":
                # A condition in words is taken to hold. Otherwise a search would always evade it.
                told = (x for x in conjuncts(args[0]) if not is_in_words(x))
                yield from split(args[1], variables, (*conditions, *told))
            case "integrable" | "differentiable" | "any_function" | "convex_set":
                pass  # All is so in a small model.
            case op:
                if op in CLASSES and op != "smooth_in":
                    given = dict(zip(CLASSES[op].parameters, args[1:], strict=True))
                    yield from split(
                        substitute(CLASSES[op].conditions, given), variables, conditions
                    )
                if op in ("le", "ge") and (points := {x.symbol for x in variables if x.shape}):
                    limits = [x for x in conditions if x.free & points]
                    others = tuple(x for x in conditions if x not in limits)
                    yield from split(_at_minimiser(formula, variables, limits), variables, others)
                used = formula.free.union(*(each.free for each in conditions))
                kept = tuple(each for each in variables if each.symbol in used)
                yield Clause(kept, conditions, formula, premise)

    infima = (
        x for x in premise.formula.subterms() if is_least_value(x) and not x.args[1].args[0].indices
    )
    bounds = (Term("every", x.args[0], le(x, x.args[1])) for x in infima)
    return tuple(split(all_of(premise.formula, *bounds), (), ()))


def _at_minimiser(formula: Term, variables: tuple[Term, ...], limits: Sequence[Term]) -> Term:
    """What a lower bound on a function comes to, for a quadratic: it holds at a stationary point.

    The points that a line mentions would not show that. The `limits` may be a set to stay in.
    """
    low, high = formula.args[:: 1 if formula.op == "le" else -1]
    if high.op != "value" or high.args[1] not in variables or high.args[1].symbol in low.free:
        return TRUE
    f, point = high.args
    best = Term("matrix", *point.shape, *f.indices, value=f"argmin {f.value}")
    if low.op == "value" and low.args[0] == f:
        best = low.args[1]
    slope = Term("grad", f, best)
    if not limits:
        stays = eq(slope, Term("zeros", *slope.shape))
    elif limits[1:] or limits[0].op != "inside":
        return TRUE
    else:
        step = Term("matrix_add", best, Term("scale", MINUS_ONE, slope))
        stays = eq(Term("proj", limits[0].args[0], step), best)
    return all_of(
        Term("convex", f), stays, (eq if is_least_value(low) else le)(low, Term("value", f, best))
    )
