"""Simultaneous substitution that never captures a variable."""

from collections.abc import Collection, Mapping
from itertools import count

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.operators import BINDERS
from certiform.verify.kernel.terms import MalformedError, Symbol, Term

_Table = dict[Symbol, tuple[tuple[Term, ...], Term]]


def substitute(term: Term, replacements: Mapping[Term, Term]) -> Term:
    """Replace symbols. A key is a variable, or a pattern such as f(i) that replaces all of f."""
    table: _Table = {}
    for head, body in replacements.items():
        if head.symbol is None or head.symbol in table or not is_pattern(head):
            raise MalformedError("replace a variable, or a function of distinct variables, once")
        table[head.symbol] = head.indices, body
    return _substitute(term, table)


def is_pattern(head: Term) -> bool:
    """Whether the indices of `head` are distinct variables."""
    return len({i for i in head.indices if i.op == "variable"}) == len(head.indices)


def fresh(like: Term, taken: Collection[Symbol]) -> Term:
    """A variable, or a named matrix, like this one that is not among `taken`."""
    name, kind = like.symbol or like.value
    names = (name + "'" * primes for primes in count())
    return named_like(like, next(name for name in names if (name, kind) not in taken))


def named_like(like: Term, name: str) -> Term:
    return Term("matrix", *like.shape, value=name) if like.shape else variable(name, like.sort)


def apart(binder: Term, taken: Collection[Symbol] = ()) -> Term:
    """The same binder, with a variable that is neither in `taken` nor free in its bounds."""
    old, *bounds, body = binder.args
    new = fresh(old, binder.free.union(taken))
    return binder if new == old else binder.with_args(new, *bounds, substitute(body, {old: new}))


def _substitute(term: Term, table: _Table) -> Term:
    if term.free.isdisjoint(table):
        return term
    if term.op in BINDERS:
        inner = {symbol: entry for symbol, entry in table.items() if symbol in term.free}
        arriving = frozenset[Symbol]().union(
            *(body.free - {p.symbol for p in parameters} for parameters, body in inner.values())
        )
        return term.with_args(*(_substitute(arg, inner) for arg in apart(term, arriving).args))
    term = term.with_args(*(_substitute(arg, table) for arg in term.args))
    if term.symbol not in table:
        return term
    parameters, body = table[term.symbol]
    if len(parameters) != len(term.indices):
        raise MalformedError(f"{term.symbol[0]} takes {len(term.indices)} indices")
    body = substitute(body, dict(zip(parameters, term.indices, strict=True)))
    if term.op == "map":
        same_size = body.op == "map" and body.point_shape == term.point_shape
    else:
        same_size = body.shape == term.shape
    if not same_size or (body.sort != term.sort and (body.sort, term.sort) != ("integer", "real")):
        raise MalformedError(f"{term.symbol[0]} cannot stand for a term of another sort or shape")
    return body
