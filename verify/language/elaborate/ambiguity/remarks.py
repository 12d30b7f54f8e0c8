"""A remark is never assumed, so nothing that the claim rests on may be said only there."""

from certiform.verify.kernel.building import TRUE, conjuncts
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.hypotheses import is_among
from certiform.verify.language.elaborate.notation import Notation
from certiform.verify.language.elaborate.terms import Terms
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.syntax import Node, NotationError


def check_remark(remark: Node, statement: Statement, usage: Usage) -> None:
    (stated,) = remark.args
    if remark.op == "caption":
        if stated.label in usage.spelt:
            problem = f"{stated.shown} is used, but only a caption says what it is."
            raise NotationError(f"{problem} Define it among the hypotheses.", remark.at)
        return
    try:
        plain = Notation(usage, ()).hypothesis(stated)
        term = Terms(usage.names).formula(plain) if plain else TRUE
    except NotationError:
        is_lost = remark.op == "premise"
    else:
        unknown = [x for x in conjuncts(term) if not is_among(x, statement.assumptions)]
        is_lost = any(remark.op == "premise" or _only_bound(x, statement) for x in unknown)
    if is_lost:
        other = ', or start it with "by" if it names a known fact' * (remark.op == "premise")
        problem = f"the remark `{remark.text[:60]}` states what no hypothesis does."
        raise NotationError(f"{problem} Add it to them{other}.", remark.at)


def _only_bound(reason: Term, statement: Statement) -> bool:
    """Whether it bounds a variable of the conclusion on which the hypotheses are silent."""
    if reason.op not in COMPARISONS:
        return False
    spoken = frozenset[object]().union(*(each.free for each in statement.assumptions))
    left, right = (each.args[0] if each.op == "abs" else each for each in reason.args)
    return any(
        side.op == "variable" and side.symbol in statement.conclusion.free - spoken - other.free
        for side, other in ((left, right), (right, left))
    )
