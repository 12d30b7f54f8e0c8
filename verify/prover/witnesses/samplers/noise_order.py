"""In which order the search tries styles of noise and values of the integers."""

from collections.abc import Collection, Mapping
from itertools import filterfalse

from certiform.verify.kernel.building import (
    FALSE,
    conjuncts,
)
from certiform.verify.kernel.realisation import has_chance
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import variables
from certiform.verify.prover.witnesses.samplers.noise_invariants import (
    has_bounded_run,
)
from certiform.verify.prover.witnesses.samplers.noise_plans import (
    APART,
    ENTRYWISE,
    FROZEN,
    HEAVY,
    NOISY_RUN,
    ORDINARY,
    QUIET,
    QUIET_RUN,
    STYLES,
    Style,
)
from certiform.verify.prover.witnesses.samplers.noise_roles import Role
from certiform.verify.prover.witnesses.unroll import dimensions, integer_values

MAX_STEPS = 4
"""How far past its bound an integer may be. Each step may double the outcomes."""
LATE_PLACE = 20
"""Among the plans, of the one that runs a recurrence with no noise for any number of steps."""
ORDINARY_PLACE = 6
"""So many plans after that, each member of a random sequence is an unknown of its own."""

Choice = tuple[Style, Mapping[Term, int]]


def choices(statement: Statement, roles: Collection[Role]) -> list[Choice]:
    """No noise first. Then likely styles at small integers, before either grows.

    A witness against a recurrence is quicker to find in its first steps, written out.
    """
    ends = (end for role in roles if role.head.sort == "integer" for end in role.support)
    counters, sizes = counters_of(statement), dimensions(statement)
    sampled = {x for end in ends for x in variables(end)}.intersection([*counters, *sizes])
    plain = Statement(statement.id, (*filterfalse(has_chance, statement.conditions),), FALSE)

    def allowed(names: set[Term]) -> list[dict[Term, int]]:
        positive = names.intersection([*sampled, *sizes])
        found = integer_values(plain, sorted(names), MAX_STEPS)
        return [each for each in found if all(each[x] >= 1 for x in positive)]

    usual, styles, first = allowed({*counters, *sampled}), _styles(statement, roles), 0
    if statement.recurrences and statement.conclusion != FALSE:
        bounded = [NOISY_RUN] if has_bounded_run(statement) else []
        styles, first = [QUIET_RUN, styles[0], *bounded, *styles[1:]], LATE_PLACE

    def suited(style: Style) -> list[dict[Term, int]]:
        """Sampling from one value is no noise, and from several it is."""
        found = allowed({*counters, *sizes}) if style.is_entrywise else usual
        is_noisy = style.law is not None
        return sorted(found, key=lambda values: any(values[x] > 1 for x in sampled) != is_noisy)

    ranked = {
        (rank + place, place): (style, values)
        for rank, style in enumerate(styles)
        for place, values in enumerate(suited(style))
    }
    ordered: list[Choice] = [ranked[key] for key in sorted(ranked)]
    for least in usual[:1]:
        fixed = {x: least[x] for x in sampled}
        ordered.insert(first + ORDINARY_PLACE, (ORDINARY, fixed))
        ordered.insert(first, (QUIET, fixed))
    return ordered


def counters_of(statement: Statement) -> list[Term]:
    whole = (x for x in statement.heads.values() if x.op == "variable" and x.sort == "integer")
    return [x for x in whole if x not in dimensions(statement)]


def _styles(statement: Statement, roles: Collection[Role]) -> list[Style]:
    """Heavy tails come early if the conclusion needs a mean of more than a probability."""
    if not any(role.is_free for role in roles):
        return [STYLES[0], ENTRYWISE, FROZEN, APART]
    needed = conjuncts(statement.domain.holds(statement.conclusion))
    bodies = (part.args[0].args[1] for part in needed if part.op == "integrable")
    heavy = HEAVY if any(body.op != "ite" for body in bodies) else ()
    has_vectors = any(role.head.shape for role in roles)
    light = [style for style in STYLES if has_vectors or not style.is_entrywise]
    if any(role.spread is not None and role.head.shape for role in roles):
        light.sort(key=lambda style: not style.is_entrywise)
    return [*light[:2], *heavy[:2], *light[2:6], *heavy[2:], *light[6:]]
