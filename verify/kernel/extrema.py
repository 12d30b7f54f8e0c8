"""What an infimum, a supremum and a minimiser are: where each is defined, and what is trusted.

Where one is not defined its value is 0. That 0 cannot pass for the real thing, since a 0 that is a
lower bound everywhere, or is lower than every other point, shows that the real thing exists.
"""

from certiform.verify.kernel.building import all_of, any_of, eq, implies, le, lt
from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.substitution import fresh, substitute
from certiform.verify.kernel.terms import MalformedError, Term


def qualifies(extremum: Term, candidate: Term) -> Term:
    """The candidate is a lower bound; an upper bound; or the only minimiser."""
    old, body = extremum.args
    u = fresh(old, extremum.free | candidate.free)
    at_u = substitute(body, {old: u})
    if extremum.op == "argmin":
        is_lower = lt(substitute(body, {old: candidate}), at_u)
        return Term("every", u, any_of(eq(u, candidate), is_lower))
    return Term("every", u, le(candidate, at_u) if extremum.op == "inf" else le(at_u, candidate))


def characterisation(extremum: Term, candidate: Term) -> Term:
    """If anything qualifies, the extremum does: as the closest bound, or as that very point."""
    if extremum.op not in EXTREMA or candidate.shape != extremum.shape:
        raise MalformedError("an inf, a sup or an argmin is needed, and a value of its shape")
    if extremum.op == "argmin":
        compared = eq(extremum, candidate)
    else:
        compared = le(candidate, extremum) if extremum.op == "inf" else le(extremum, candidate)
    return implies(qualifies(extremum, candidate), all_of(qualifies(extremum, extremum), compared))
