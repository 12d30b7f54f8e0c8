"""What the kind of a name promises. A statement that breaks a promise gets no judgement.

A reader of "convex f" takes much for granted that no term says. So a certificate,
which passes through no reader, could otherwise be shown as one statement and mean another.

- Vector, matrix, function: its sizes are at least 1 at the example or the witness. A proof may use
  that only if a hypothesis says so, so the verdict stands either way.
- Function, map, set: it is just one of the three, and a hypothesis gives its class. A class is
  empty unless its parameters are allowed, so `smooth(f, L)` implies L > 0.
"""

from certiform.verify.kernel.building import ONE, conjuncts, ge
from certiform.verify.kernel.classes import CLASSES, MAPS, field_of
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term

_FIELDS = {"value": "grad", "prox": "grad", "has_prox": "grad", "inside": "proj"}


def positive_sizes(statement: Statement) -> tuple[Term, ...]:
    """No named matrix or map is empty. An example or a witness must satisfy this too.

    A proof may not assume it, so its verdict stands whether or not one reads it as a hypothesis.
    """
    sizes = {size for term in statement.terms for size in term.sizes}
    return tuple(ge(size, ONE) for size in sorted(sizes) if size.op != "number" or size.value < 1)


def memberships(statement: Statement) -> list[Term]:
    """The hypotheses that give a function, a map or a set its class; of a family, at any index."""
    parts = (part for each in statement.hypotheses for part in conjuncts(each))
    return [*filter(None, map(membership, parts))]


def membership(formula: Term) -> Term | None:
    """Such as smooth(f, L); or smooth(h[j], L), if the formula says that for all integers j."""
    if formula.op != "forall":
        return formula if formula.op in MAPS and not formula.args[0].indices else None
    index, body = formula.args
    if body.op not in MAPS or body.args[0].indices != (index,):
        return None
    others = *body.args[0].sizes, *body.args[1:]
    return None if any(index.symbol in each.free for each in others) else body


def parameter_conditions(membership: Term) -> tuple[Term, ...]:
    """What follows from it, such as L > 0 from smooth(f, L): the class is empty otherwise."""
    if (kind := CLASSES.get(membership.op)) is None:
        return ()
    values = dict(zip(kind.parameters, membership.args[1:], strict=True))
    return conjuncts(substitute(kind.conditions, values))


def check(statement: Statement) -> None:
    members = memberships(statement)
    fields = {each.args[0].symbol: field_of(each.op) for each in members}
    sloped = {each.args[0].symbol for each in members if each.op != "any_function"}
    for term in (each for each in statement.terms if each.args and each.args[0].op == "map"):
        subject, field = term.args[0], field_of(term.op) or _FIELDS.get(term.op, term.op)
        if subject.symbol not in fields:
            raise MalformedError(f"{subject.value} needs a class, such as convex")
        if term.op == "grad" and subject.symbol not in sloped:
            raise MalformedError(f"{subject.value} may have no gradient. Declare it differentiable")
        if fields[subject.symbol] != field:
            raise MalformedError(f"{subject.value} must be just one of a function, a map and a set")
