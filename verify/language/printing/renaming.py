"""Renames what a reader would take for something else. No term changes its meaning."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count

from certiform.verify.kernel.building import variable
from certiform.verify.kernel.names import appearance, is_name
from certiform.verify.kernel.operators import BINDERS, OPERATORS
from certiform.verify.kernel.substitution import named_like, substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.chance import written_indices

_CALLED = frozenset(
    {name for operator in OPERATORS.values() for name in operator.spellings}
    | {"sqrt", "sum", "tr", "trace", "polar", "svd_power", "completion", "sorting"}
    | {"dot", "inv", "product", "inf", "sup", "argmin"}
    | {"steepest", "eig", "eig_max", "eig_min", "sv", "pd"}
)
_CONSTANTS = "oo", "true", "false", "True", "False"
_LETTERS = {"unit": "e", "identity": "I"}


def unambiguous(term: Term) -> Term:
    """With each bound name a name, and none beside another symbol of that name in its body."""
    if not term.height:
        return term
    if term.op in BINDERS:
        others = term.args[-1].free - {term.args[0].symbol}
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
    inside = unshadowed(body, {*taken, appearance(_name(bound))})
    return term.with_args(bound, *(unshadowed(end, taken) for end in ends), inside)


def new_names(formulas: Iterable[Term], words: Collection[str] = ()) -> dict[str, str]:
    """For each sequence or map that is named like an operator, and each name among the `words`."""
    terms = {term for formula in formulas for term in formula.subterms()}
    names = {appearance(term.symbol[0]) for term in terms if term.symbol}
    letters = {_LETTERS[term.op] for term in terms if term.op in _LETTERS}
    letters |= {"E", "P"} if any(term.sort == "source" for term in terms) else set()
    found = {}
    for term in terms:
        if term.symbol:
            name, seen = term.symbol[0], appearance(term.symbol[0])
            role = "map" if term.op == "map" else "seq" if written_indices(term) else ""
            is_like_a_call = seen.lower() in _CALLED or seen in letters
            if (role and is_like_a_call) or seen in words or seen in _CONSTANTS:
                found[name] = _unused(f"{name}_{role or 'var'}", names)
    return found


def renamed(term: Term, names: Mapping[str, str]) -> Term:
    """Bound names too. No new name may occur in the term."""
    if not (names and (term.height or any(name in names for name, _ in term.free))):
        return term
    if term.op == "variable":
        return variable(names[term.value[0]], term.sort)
    value = names.get(term.value, term.value) if term.symbol else term.value
    return Term(term.op, *(renamed(arg, names) for arg in term.args), value=value)


def _rebound(binder: Term, taken: Collection[str]) -> Term:
    old, *ends, body = binder.args
    name = _name(old)
    if old.sort == "outcome" or (is_name(name) and appearance(name) not in taken):
        return binder
    new = named_like(old, _unused(name if is_name(name) else "u" if old.shape else "i", taken))
    return binder.with_args(new, *ends, substitute(body, {old: new}))


def _name(bound: Term) -> str:
    return str(bound.value if bound.shape else bound.value[0])


def _unused(name: str, taken: Collection[str]) -> str:
    primed = (name + "'" * primes for primes in count())
    return next(each for each in primed if appearance(each) not in taken)
