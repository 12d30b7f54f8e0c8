"""Multiples of a goal whose derivatives are simple: above all, with a logarithm on its own."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from certiform.verify.kernel.building import ZERO, add, mul
from certiform.verify.kernel.calculus import differentiate
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.prover.engine.goals import Goal
from certiform.verify.prover.numbers.atoms import (
    all_atoms,
    atoms,
    coefficients,
    collected,
    depends,
    grouped,
    is_opaque,
    opaque_atoms,
    replaced,
    size,
)
from certiform.verify.prover.numbers.rational_functions import (
    Powers,
    factored,
    generators,
    product,
    tidy,
)
from certiform.verify.prover.tactics.algebra.factoring import orient


@dataclass(frozen=True)
class Form:
    """The goal's term is `g` times the positive factors `ratio`."""

    g: Term
    ratio: Powers
    x: Term

    @cached_property
    def slope(self) -> Term:
        return normal(differentiate(self.g, self.x))

    @cached_property
    def hardness(self) -> tuple[int, int, int]:
        """How much of exp and log decides the sign of the slope; less is easier."""
        deciding = [b for b, k in factored(self.slope).powers if k > 0 and k % 2 and b.op != "exp"]
        moving = others = 0
        for base in deciding:
            own = [atom for atom in opaque_atoms(base) if depends(atom, self.x)]
            others += sum(1 for atom in opaque_atoms(base) if atom.free and atom not in own)
            if own and sum(depends(each, self.x) for each in generators(base)) > 1:
                moving += len(own) + len(grouped(base, own.__contains__))
        return moving, others, sum(map(size, deciding)) + size(self.g) // 4


def forms(goal: Goal, x: Term) -> list[Form]:
    """The easiest first."""
    found: dict[Term, Form] = {goal.f: Form(goal.f, (), x)}
    for ratio in _ratios(goal, x):
        with suppress(ArithmeticError):
            g = _divided(goal.f, ratio)
            found.setdefault(g, Form(g, ratio, x))
    usable = []
    for form in found.values():
        with suppress(ArithmeticError, MalformedError):
            usable.append((form.hardness, form))
    return [form for _, form in sorted(usable, key=lambda pair: pair[0])]


def _ratios(goal: Goal, x: Term) -> Iterator[Powers]:
    """The denominator; and with it, the coefficient of each atom in turn."""
    powers = factored(goal.f).powers
    below = tuple((base, k) for base, k in powers if k < 0 or base.op == "exp")
    above = normal(product(tuple(each for each in powers if each not in below)))
    yield ()
    yield _definite(goal, x, below)
    for atom in atoms(above):
        if depends(atom, x) and (is_opaque(atom) or atom == x):
            parts = coefficients(above, atom)
            if atom.op == "exp":
                divisors = [parts[0], mul(parts[-1], *[atom] * (len(parts) - 1))]
                divisors += [mul(*[atom] * k) for k in range(1, min(len(parts), 4))]
            else:
                divisors = [parts[-1]]
            for divisor in (each for each in divisors if each != ZERO):
                merged = dict(below)
                for base, k in factored(normal(divisor)).powers:
                    merged[base] = merged.get(base, 0) + k
                yield _definite(goal, x, tuple(merged.items()))
                yield _definite(goal, x, tuple(merged.items()), margin=True)


def _definite(goal: Goal, x: Term, powers: Powers, margin: bool = False) -> Powers:
    """The factors that move with x and keep their sign; with a `margin`, away from zero too."""
    scope = goal.scope
    kept = [(b, k) for b, k in powers if k and depends(b, x) and scope.signs(b) in ({1}, {-1})]
    kept = [(b, k) for b, k in kept if k < 0 or not any(a.op == "log" and a.free for a in atoms(b))]
    if margin:
        ends = [limit.end for limit in scope.limits(x)]
        kept = [
            (base, k)
            for base, k in kept
            if k < 0 or all(normal(replaced(base, {x: end})) != ZERO for end in ends)
        ]
    return orient(scope, tuple(kept))


def _divided(f: Term, ratio: Powers) -> Term:
    """f over the factors, with the coefficient of each logarithm in lowest terms."""
    inverse = product(tuple((base, -k) for base, k in ratio))
    inside = {atom for base, _ in ratio for atom in all_atoms(base)}
    inside.update(a for base, k in factored(f).powers if k < 0 for a in all_atoms(base))
    groups = collected(f, lambda atom: is_opaque(atom) and atom not in inside)
    return normal(add(*(mul(outer, tidy(mul(rest, inverse))) for outer, rest in groups.items())))
