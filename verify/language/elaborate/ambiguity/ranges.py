"""A hypothesis on one value of a name, which its author may mean for all that the name takes."""

from collections.abc import Sequence

from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.syntax import Node, NotationError


def check_binder(binder: Node, statement: Statement, hypotheses: Sequence[Term]) -> None:
    """The hypothesis s > 0 is not about the s that an inf or a "for all" binds."""
    name, body = binder.args[0].label, binder.args[1]
    about = [each for each in hypotheses if name in _names(each)]
    is_bounded = about and all(x.op in COMPARISONS and name in _lone(x) for x in about)
    if is_bounded and name not in _names(statement.conclusion) and body.op != "implies":
        problem = f"this ranges over every {name}, whatever a hypothesis says of {name}."
        fix = f'Rename it, or give a "for all" its own bound, as in "for all {name} > 0".'
        raise NotationError(f"{problem} {fix}", binder.at)


def defined_at_one_point(statement: Statement, hypotheses: Sequence[Term]) -> str:
    """The f of f(x) = Σ f_j(x), if its gradient or another of its values is taken too."""
    taken = [x for x in statement.terms if x.args[1:] and x.args[0].op == "map" and x.args[1].shape]
    for value, other in (x.args for x in hypotheses if x.op == "eq" and x.args[0] in taken):
        function, point = value.args[0], value.args[-1]
        members = [x for x in other.subterms() if x in taken and x.args[0].args[2:]]
        is_defined = members and all(x.args[0] != function and x.args[-1] == point for x in members)
        is_used = any(x.args[0] == function and x != value for x in taken)
        if is_defined and is_used and point.symbol and not point.indices:
            return str(function.value)
    return ""


def _names(formula: Term) -> set[str]:
    return {name for name, _ in formula.free}


def _lone(relation: Term) -> list[str]:
    """The names that stand alone on a side."""
    return [x.symbol[0] for x in relation.args if x.symbol and not x.indices]
