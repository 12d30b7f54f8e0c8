"""What the hypotheses say of each random name: its centre, its law, and when it is known."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from certiform.verify.kernel.building import MINUS_ONE, ONE, ZERO, conjuncts, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.points import INDEX
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.indices import Range, range_in

_Ranges = Mapping[Term, Range]
"""The "for all"s that a formula stands in, by their indices."""
_EQUATIONS = "eq", "matrix_eq"
_FROM_ONE_TO_TWO = ONE, number(2)


@dataclass
class Role:
    """In these terms `INDEX` is the name's index."""

    head: Term
    latest: Term
    """The last step whose draw it may use."""
    definition: Term | None = None
    centre: Term | None = None
    """Its mean, or its conditional mean."""
    target: Term | None = None
    """What it, or its mean, is compared with by a difference."""
    spread: Term | None = None
    """Its variance, if it is Gaussian."""
    is_alone: bool = False
    """Whether it is independent of another name."""
    support: tuple[Term, Term] = _FROM_ONE_TO_TWO
    """The least and the greatest value of an integer."""

    @property
    def is_sequence(self) -> bool:
        return len(self.head.indices) > 1

    @property
    def is_free(self) -> bool:
        """Whether the hypotheses leave its law open."""
        return self.definition is None and self.spread is None and self.head.sort != "integer"


def roles_in(statement: Statement) -> dict[str, Role]:
    """A name with no index is drawn at a step that a conditional mean mentions, so it is new."""
    steps = (term.args[1] for term in statement.terms if term.op in ("conditional", "known"))
    step = next((each for each in steps if each.free <= set(statement.symbols)), ZERO)
    roles = {
        name: Role(head, INDEX if head.indices[1:] else step)
        for name, head in statement.heads.items()
        if head.indices and head.indices[0].sort == "outcome"
    }
    for hypothesis in statement.hypotheses:
        for atom, ranges in _atoms(hypothesis, {}):
            _Reading(roles, ranges).take(atom)
    return roles


def earlier(step: Term, steps: int) -> Term:
    return normal(sub(step, number(steps)))


class _Reading:
    """Of the atoms in some ranges. The first word on a matter counts."""

    def __init__(self, roles: Mapping[str, Role], ranges: _Ranges) -> None:
        self._roles, self._ranges = roles, ranges

    def take(self, atom: Term) -> None:
        args = atom.args
        if atom.op == "known":
            for role, (step,) in self._about(body_of(args[0]), earlier(args[1], 1)):
                gain = normal(sub(step, role.latest))
                role.latest = role.latest if gain.op == "number" and gain.value > 0 else step
        elif atom.op == "gaussian":
            for role, (centre, spread) in self._about(body_of(args[0]), *args[1:]):
                role.centre, role.spread = centre, spread
        elif atom.op == "independent" and all(arg.op == "random" for arg in args):
            for name in {name for name, _ in args[1].free} & self._roles.keys():
                self._roles[name].is_alone = True
        elif atom.op in _EQUATIONS:
            for role, (value,) in self._about(*args):
                role.definition = role.definition or value
            self._of_mean(*args)
            self._of_mean(*args[::-1])
        for one, other in filter(None, map(_difference, atom.subterms())):
            for role, (target,) in self._about(_averaged(one) or one, other):
                role.target = role.target or target

    def _of_mean(self, side: Term, value: Term) -> None:
        """Such as E_t(g(t)) = grad(f, x(t)), or P(i = j) = 1/m for each j of a range."""
        if (body := _averaged(side)) is None:
            return
        for role, (centre,) in self._about(body, _averaged(value) or value):
            role.centre = role.centre or centre
        if body.op == "ite" and body.args[0].op == "eq":
            name, taken = body.args[0].args
            if (span := self._ranges.get(taken)) and span.first and span.last:
                for role, (first, last) in self._about(name, span.first, span.last):
                    role.support = first, last

    def _about(self, subject: Term, *terms: Term) -> Iterator[tuple[Role, list[Term]]]:
        """The role of a random name, with terms that a formula for it could use."""
        if role := self._roles.get(subject.value if subject.symbol else ""):
            own = subject.indices[1:2]
            others = {subject.symbol, *(i.symbol for i in self._ranges if i not in own)}
            parts = (part for term in terms for part in term.subterms())
            is_usable = all(part.sort != "source" and part.symbol not in others for part in parts)
            if is_usable and set(own) <= set(self._ranges):
                yield role, [substitute(term, dict.fromkeys(own, INDEX)) for term in terms]


def _atoms(formula: Term, ranges: _Ranges) -> Iterator[tuple[Term, _Ranges]]:
    """Its plainest parts, at `OUTCOME`."""
    for part in conjuncts(formula):
        if part.op == "forall":
            span = range_in(part)
            yield from _atoms(span.body, {**ranges, span.counter: span})
        elif part.op in ("almost_surely", "implies"):
            yield from _atoms(part.args[1] if part.op == "implies" else body_of(part), ranges)
        else:
            yield part, ranges


def _averaged(term: Term) -> Term | None:
    return body_of(term.args[0]) if term.op in ("mean", "conditional") else None


def _difference(term: Term) -> tuple[Term, Term] | None:
    """The a and b of a − b."""
    if term.op in ("add", "matrix_add") and len(term.args) == 2:
        left, right = term.args
        if right.op in ("mul", "scale") and right.args[:-1] == (MINUS_ONE,):
            return left, right.args[1]
    return None
