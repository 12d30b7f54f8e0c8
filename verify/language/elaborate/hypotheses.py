"""The hypotheses that kinds bring, such as L > 0 and n >= 1, and what else hypotheses must hold."""

from collections.abc import Collection, Mapping, Sequence

from certiform.verify.kernel.building import ONE, ZERO, conjuncts, ge, sub
from certiform.verify.kernel.kinds import membership, parameter_conditions
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import SIGNS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.noise import moments

_MIRRORED = {"lt": "gt", "le": "ge"}


def implied(
    names: Names,
    relevant: Collection[str],
    members: Mapping[str, Term],
    formulas: Sequence[Term],
    given: Sequence[Term],
) -> list[Term]:
    """What the kinds of the `relevant` names bring to these formulas, unless it is `given`.

    `members` has the hypothesis that puts each function, map and set in its class.
    """
    found: list[Term] = []
    conditions: list[Term] = []
    used = {name for formula in formulas for name, _ in formula.free}
    for name in relevant:
        if name in members:
            found += [members[name]] if name in used else []
            conditions += parameter_conditions(membership(members[name]) or members[name])
        elif names.word(name) == "noise" and name in used:
            found += moments(name, names)
    sizes = dict.fromkeys(size for name in relevant for size in names.shape(name))
    conditions += [ge(size, ONE) for size in (*sizes, names.dimension) if size.free]
    known = {*map(_upright, given)}
    # Those of a variable that no formula has still count, if they say something of one that does.
    symbols = frozenset().union(*(formula.free for formula in (*formulas, *found)))
    while needed := [x for x in conditions if not x.free.isdisjoint(symbols) or _may_fail(x)]:
        new = [each for each in needed if not _follows(_upright(each), known)]
        found, symbols = found + new, symbols.union(*(each.free for each in new))
        conditions = [each for each in conditions if each not in needed]
    return [each for each in dict.fromkeys(found) if each not in given]


def is_among(formula: Term, hypotheses: Sequence[Term]) -> bool:
    """Whether each part of it is one of them, up to the arrangement of a comparison's sides."""
    known = [_upright(part) for each in hypotheses for part in conjuncts(each)]
    return all(any(_implies(x, _upright(part)) for x in known) for part in conjuncts(formula))


def _implies(known: Term, wanted: Term) -> bool:
    if known.op not in SIGNS or wanted.op not in SIGNS:
        return known == wanted
    return SIGNS[known.op] <= SIGNS[wanted.op] and normal(sub(*known.args)) == normal(
        sub(*wanted.args)
    )


def _may_fail(comparison: Term) -> bool:
    """Whether it has no names, and is not plainly true."""
    if comparison.free:
        return False
    upright = _upright(comparison)
    left, right = upright.args
    if left.op != "number" or right.op != "number":
        return True
    return bool(left.value < right.value or (left == right and upright.op == "gt"))


def _upright(formula: Term) -> Term:
    """With >= and > for <= and <."""
    return Term(_MIRRORED[formula.op], *formula.args[::-1]) if formula.op in _MIRRORED else formula


def _follows(wanted: Term, known: Collection[Term]) -> bool:
    """Whether one of the comparisons says as much, or more."""
    left, right = wanted.args
    if wanted in known or Term("gt", left, right) in known:
        return True
    if right != ONE or left.sort != "integer":
        return False
    bounds = (x.args[1] for x in known if x.op in ("ge", "gt") and x.args[0] == left)
    return Term("gt", left, ZERO) in known or any(x.op == "number" and x.value >= 1 for x in bounds)
