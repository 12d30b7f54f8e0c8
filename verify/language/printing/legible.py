"""Renames what a reader would take for something else. No term changes its meaning."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.names import appearance, is_name
from certiform.verify.kernel.operators import BINDERS, OPERATORS
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.noise import OUTCOME

_CALLED = frozenset(
    {name for operator in OPERATORS.values() for name in operator.spellings}
    | {"sqrt", "sum", "tr", "trace", "polar", "svd_power", "completion", "sorting"}
    | {"dot", "inv", "product"}
)
_LETTERS = {"unit": "e", "identity": "I"}


def unambiguous(term: Term) -> Term:
    """With each bound name a name, and none beside another symbol of that name in its body."""
    if not term.height:
        return term
    if term.op in BINDERS:
        others = term.args[-1].free - term.args[0].free
        term = _rebound(term, {appearance(name) for name, _ in others})
    return term.with_args(*map(unambiguous, term.args))


def unshadowed(term: Term, taken: Collection[str] = ()) -> Term:
    """With bound names that differ from the `taken` ones, the free ones and those around them."""
    if not term.height:
        return term
    taken = {*taken, *(appearance(name) for name, _ in term.free)}
    if term.op not in BINDERS:
        return term.with_args(*(unshadowed(arg, taken) for arg in term.args))
    if not (term.op == "derivative" and term.args[0] == term.args[1]):
        term = _rebound(term, taken)
    bound, *ends, body = term.args
    inside = unshadowed(body, {*taken, appearance(bound.value[0])})
    return term.with_args(bound, *(unshadowed(end, taken) for end in ends), inside)


def sequence_names(formulas: Iterable[Term]) -> dict[str, str]:
    """A new name for each sequence or map that is named like an operator, such as log."""
    terms = {term for formula in formulas for term in formula.subterms()}
    names = {term.symbol[0] for term in terms if term.symbol}
    letters = {_LETTERS[term.op] for term in terms if term.op in _LETTERS}
    letters |= {"E"} if OUTCOME in terms else set()
    called = {term.symbol[0]: "seq" for term in terms if term.symbol and term.indices}
    called |= {term.value: "map" for term in terms if term.op == "map"}
    return {
        name: _unused(f"{name}_{kind}", names)
        for name, kind in called.items()
        if appearance(name).lower() in _CALLED or appearance(name) in letters
    }


def renamed(term: Term, sequences: Mapping[str, str]) -> Term:
    if not any(name in sequences for name, _ in term.free):
        return term
    value = sequences.get(term.value, term.value) if term.symbol else term.value
    return Term(term.op, *(renamed(arg, sequences) for arg in term.args), value=value)


def _rebound(binder: Term, taken: Collection[str]) -> Term:
    old, *ends, body = binder.args
    name, sort = old.value
    if old == OUTCOME or (is_name(name) and appearance(name) not in taken):
        return binder
    new = variable(_unused(name if is_name(name) else "i", taken), sort)
    return binder.with_args(new, *ends, substitute(body, {old: new}))


def _unused(name: str, taken: Collection[str]) -> str:
    primed = (name + "'" * primes for primes in count())
    return next(each for each in primed if appearance(each) not in taken)
