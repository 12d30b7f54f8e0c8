"""The forms of a setting as a problem for the search."""

from collections.abc import Iterator, Sequence

from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import relation
from certiform.verify.prover.squares.linear_forms import Form, combined
from certiform.verify.prover.squares.multiplier_system import Constraint
from certiform.verify.prover.squares.multipliers import Problem
from certiform.verify.prover.squares.parameter_region import values_at
from certiform.verify.prover.squares.setting import Row, Setting


def problems(setting: Setting, rows: Sequence[Row]) -> Iterator[Problem]:
    """The constraints are the rows in order, and then some that the constant term may use.

    A parameter that is in constant terms only, such as a radius, is first taken for an unknown,
    so that the multipliers do not depend on it.
    """
    field, points = setting.field, setting.region.points
    goal, *forms = (setting.form(term) for term in (setting.goal, *(row.term for row in rows)))
    fixed = {atom for root in field.roots for part in root[1:] for atom in field.used(part)}
    for form in goal, *forms:
        for key, coefficient in form.items():
            fixed.update(coefficient.atoms if key else field.used(coefficient.bottom))
    constants = {atom for form in (goal, *forms) if () in form for atom in form[()].atoms}
    for loose in dict.fromkeys([frozenset(a for a in constants - fixed if a.free), frozenset()]):
        constraints = [
            Constraint(_lifted(form, loose), row.op == "eq", not row.known.is_of_class)
            for form, row in zip(forms, rows, strict=True)
        ]
        for op, term in filter(None, (relation(fact.formula) for fact in setting.parameters.facts)):
            form = setting.form(term)
            if (
                op != "ne"
                and form
                and loose & form[()].atoms
                and loose.isdisjoint(field.used(form[()].bottom))
            ):
                constraints.append(Constraint(_lifted(form, loose), op == "eq"))
        lifted = _lifted(goal, loose)
        keys = {key for form in (lifted, *(each.form for each in constraints)) for key in form}
        for key in sorted(keys - {key for form in (goal, *forms) for key in form if key}):
            if not key or (values_at(setting.form(*key)[()], points) >= 0).all():
                constraints.append(Constraint({key: field.one}, is_preferred=True))
        vectors = setting.basis([goal, *forms])
        yield Problem(field, lifted, constraints, vectors, points, setting.scope.state.seconds_left)


def _lifted(form: Form, loose: frozenset[Term]) -> Form:
    if not loose or () not in form:
        return form
    field, constant = form[()].field, form[()]
    parts = [(field.one, {key: c for key, c in form.items() if key})]
    for powers, coefficient in constant.top.terms():
        own = [k if atom in loose else 0 for atom, k in zip(field.atoms, powers, strict=True)]
        unknown = field.context.from_dict({tuple(own): 1})
        rest = field.quotient(
            field.context.from_dict({powers: coefficient}) / unknown, constant.bottom
        )
        parts.append((rest, {(field.term(unknown),) if any(own) else (): field.one}))
    return combined(parts)
