"""A noise is short for a random vector with mean 0 and second moments.

A hypothesis such as x1 = x - g*w defines x1 from a noise, and x1 is written out wherever it stands.
"""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel.building import eq
from certiform.verify.kernel.outcomes import OUTCOME, integrable, mean
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate.limits import Sizes
from certiform.verify.language.elaborate.names import Names


def moments(name: str, names: Names) -> tuple[Term, Term]:
    """What the kind says of a noise."""
    noise = Term("matrix", *names.shape(name), OUTCOME, value=name)
    return eq(mean(noise), Term("zeros", *noise.shape)), integrable(Term("norm2", noise))


class Definitions:
    """The hypotheses of one claim that define a name from a noise, before any has its outcome."""

    def __init__(self, names: Names, hypotheses: Sequence[Term]) -> None:
        self._names, self._sizes = names, Sizes()
        self.values: dict[Term, Term] = {}
        self.equations: list[Term] = []
        while found := next(self._definitions(hypotheses), None):
            equation, name, value = found
            self.values = {
                each: self._sizes.check(substitute(old, {name: value}))
                for each, old in {**self.values, name: name}.items()
            }
            self.equations.append(equation)

    def written_out(self, term: Term) -> Term:
        return self._sizes.check(substitute(term, self.values))

    def check_recurrence(self, equation: Term) -> None:
        if any(self._names.word(name) == "noise" for name, _ in self.written_out(equation).free):
            raise MalformedError(
                "a recurrence cannot use a noise, which would be the same draw at every step. "
                'Declare a "random vector sequence" g, and give E_t(g(t)) for all t'
            )

    def _definitions(self, hypotheses: Sequence[Term]) -> Iterator[tuple[Term, Term, Term]]:
        for each in hypotheses:
            if each.op not in ("eq", "matrix_eq") or each in self.equations:
                continue
            sides = self.written_out(each).args
            for name, value in sides, sides[::-1]:
                is_plain = name.op in ("variable", "matrix") and not name.indices
                if is_plain and name.symbol and not self._names.is_random(name.symbol[0]):
                    is_fresh = name.sort != "integer" and name.symbol not in value.free
                    yield from [(each, name, value)] if is_fresh and self._is_noisy(value) else []

    def _is_noisy(self, term: Term) -> bool:
        """Outside its means."""
        if term.op == "matrix" and self._names.word(term.value) == "noise":
            return True
        return term.op != "random" and any(map(self._is_noisy, term.args))
