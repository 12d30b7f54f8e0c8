"""Shows long formulas by short names. The kernel never sees a name."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product

from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term

Abbreviation = tuple[Term, Term]
"""A pattern such as g(c, t), and the formula that it stands for."""


class Shorthand:
    """For the formulas of one claim. It avoids names that already mean something there."""

    def __init__(self, abbreviations: Sequence[Abbreviation], formulas: Iterable[Term]) -> None:
        taken = {term.symbol[0] for f in formulas for term in f.subterms() if term.symbol}
        self._abbreviations = [
            (head, body)
            for head, body in abbreviations
            if head.symbol and head.symbol[0] not in taken
        ]
        self._used: set[Term] = set()
        self._known: dict[Term, Term] = {}

    def shorten(self, term: Term) -> Term:
        if term not in self._known:
            self._known[term] = self._named(term) or self._inside(term)
        return self._known[term]

    def definitions(self) -> tuple[Term, ...]:
        """An equation for each name used so far, each after those that it uses."""
        equations = [
            Term("eq", head, self._inside(body))
            for head, body in self._abbreviations
            if head in self._used
        ]
        return tuple(reversed(equations))

    def _inside(self, term: Term) -> Term:
        return term.with_args(*map(self.shorten, term.args))

    def _named(self, term: Term) -> Term | None:
        for head, body in self._abbreviations:
            if term.op != body.op or len(term.args) != len(body.args):
                continue
            fixed = body.free.difference(*(index.free for index in head.indices))
            if not fixed <= term.free or any(sort != "integer" for _, sort in term.free - fixed):
                continue
            indices = [t for t in term.subterms() if t.sort == "integer" and t.free <= term.free]
            for values in product(indices, repeat=len(head.indices)):
                where = dict(zip(head.indices, values, strict=True))
                instance = substitute(body, where)
                if instance.free == term.free and _outline(instance) is _outline(term):
                    self._used.add(head)
                    return substitute(head, where)
        return None


@lru_cache(maxsize=10_000)
def _outline(term: Term) -> Term:
    """The term, but for the order of summands and factors, and how its indices are written."""
    if term.sort in ("integer", "boolean"):
        return normal(term)
    args = map(_outline, term.args)
    return term.with_args(*(sorted(args) if term.op in ("add", "mul") else args))
