"""How large a named norm, or its steepest direction, can be beside Euclid's norm."""

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, all_of, ge, le, mul, power
from certiform.verify.kernel.norms import EUCLIDEAN, U
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import norm_laws, spectral_laws
from certiform.verify.prover.laws.deriving import at, parts
from certiform.verify.prover.laws.vector_laws import norm2
from certiform.verify.prover.tactics.norms.lengths import Lengths, directed


def comparable(term: Term) -> tuple[Term, Term] | None:
    """A matrix or 1, and a weight: the term's square is at most the weight times its square."""
    if found := directed(term):
        subject, weight = ONE, spectral_laws.ratio(EUCLIDEAN, found[1], term.shape)
    elif term.op != "norm_in":
        return None
    else:
        subject, norm = term.args
        weight = spectral_laws.ratio(norm, EUCLIDEAN, subject.shape)
    return (subject, weight) if weight else None


def compared(scope: Scope, term: Term, weight: Term) -> list[Fact]:
    """Facts that give that bound by linear reasoning."""
    matrix = term if term.shape else term.args[0]
    filled = scope.prove(all_of(*(ge(size, ONE) for size in matrix.shape)))
    square = parts(at(norm_laws.euclidean(), {U: matrix}))[1]
    if term.shape:
        bound = Lengths(scope, [term], ()).square_bound(term, EUCLIDEAN)
        return [restated(le(norm2(term), weight), square, *filter(None, [bound]))]
    law = at(spectral_laws.compared(term.args[1], EUCLIDEAN), {U: matrix}, filled)
    wanted = le(power(term, 2), mul(weight, norm2(matrix)))
    return [rules.arithmetic(wanted, [law], [square], 0)]
