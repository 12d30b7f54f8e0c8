"""A statement at fixed numbers of steps, terms and outcomes, as cases that have no logic left."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain, product

from certiform.verify.kernel.building import FALSE, TRUE, all_of, gt, number, range_of
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.laws.inference import minus
from certiform.verify.prover.numbers.atoms import opposite, variables
from certiform.verify.prover.squares.parameters import is_plain

MAX_STEPS = 8
"""How many values each integer that counts steps, terms or outcomes may take in a witness."""
MAX_START = 40
MAX_RANGE = 24


def sizes(statement: Statement) -> list[Term]:
    """The variables that are dimensions."""
    found = (x for head in statement.heads.values() for size in head.sizes for x in variables(size))
    heads = (x for r in statement.recurrences for size in r.head.sizes for x in variables(size))
    return sorted({*found, *heads})


def counters(statement: Statement) -> list[Term]:
    """The integers in an index, in the ends of a range or in an exponent."""
    places: list[Term] = []
    for term in all_of(*statement.hypotheses, statement.conclusion).subterms():
        if term.op == "forall":
            places += (range_of(term) or ())[:2]
        elif term.op in BINDERS:
            places += term.args[1:-1]
        elif term.symbol or term.op == "pow":
            places += term.indices if term.symbol else term.args[1:]
    found = {x for place in places for x in variables(place) if x.symbol in statement.symbols}
    return sorted(x for x in found if x.sort == "integer")


def countings(statement: Statement) -> Iterator[dict[Term, Term]]:
    """Values of the counters that the hypotheses do not rule out at a glance, the least first."""
    names = counters(statement)
    plain = [each for each in statement.conditions if is_plain(normal(each))]

    def allows(values: Mapping[Term, Term]) -> bool:
        return all(normal(substitute(each, values)) != FALSE for each in plain)

    starts = [next((k for k in range(MAX_START) if allows({x: number(k)})), 0) for x in names]
    for highest in range(MAX_STEPS + 1 if names else 1):
        for offsets in product(range(highest + 1), repeat=len(names)):
            values = {x: number(a + b) for x, a, b in zip(names, starts, offsets, strict=True)}
            if max(offsets, default=0) == highest and allows(values):
                yield values


def grounded(formula: Term, values: Mapping[Term, Term]) -> Term:
    """With each "for all" over a range written out, and a prox wherever its step is positive."""
    return _written_out(substitute(formula, values))


def recurrences_at(statement: Statement, values: Mapping[Term, Term]) -> list[Recurrence]:
    def fixed(each: Recurrence) -> Recurrence:
        own = {x: value for x, value in values.items() if x not in each.head.indices}
        initial = tuple(substitute(value, own) for value in each.initial)
        return replace(each, initial=initial, step=substitute(each.step, own))

    return list(map(fixed, statement.recurrences))


def _written_out(formula: Term) -> Term:
    if formula.op == "has_prox":
        return gt(formula.args[1])
    if formula.op == "not" and formula.args[0].op == "inside":
        where, point = formula.args[0].args
        return gt(Term("norm2", minus(point, Term("proj", where, point))))
    if formula.op in ("and", "or", "not", "implies"):
        return formula.with_args(*map(_written_out, formula.args))
    if formula.op == "forall" and (found := range_of(formula)):
        first, last = map(normal, found[:2])
        if first.op == last.op == "number":
            if last.value - first.value >= MAX_RANGE:
                raise RefusedError(f"a range has more than {MAX_RANGE} values")
            span = range(int(first.value), int(last.value) + 1)
            return Term("and", *(grounded(found[2], {formula.args[0]: number(k)}) for k in span))
    return formula


def cases(formula: Term) -> Iterator[Term]:
    """Conjunctions, each of which implies the formula. An "or" of parameters stays whole."""
    formula = _inwards(formula)
    if normal(formula) in (TRUE, FALSE):
        yield from {normal(formula)} - {FALSE}
    elif formula.op == "or":
        yield from chain.from_iterable(map(cases, formula.args))
    elif formula.op == "and":
        parts = ([part] if is_plain(normal(part)) else cases(part) for part in formula.args)
        yield from (all_of(*chosen) for chosen in product(*parts))
    elif formula.op == "ne" and not is_plain(normal(formula)):
        yield from (Term(op, *formula.args) for op in ("gt", "lt"))
    else:
        yield formula


def _inwards(formula: Term) -> Term:
    if formula.op == "implies":
        return Term("or", opposite(formula.args[0]), formula.args[1])
    if formula.op == "not" and (denial := opposite(formula.args[0])) != formula:
        return _inwards(denial)
    return formula
