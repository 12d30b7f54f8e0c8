"""The trusted facts and rules about chance, on finite spaces, and the traps that they avoid."""

import pytest

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    add,
    all_of,
    conjuncts,
    div,
    eq,
    from_on,
    ge,
    gt,
    implies,
    le,
    mul,
    number,
    sub,
    variable,
)
from certiform.verify.kernel.domain import Domain
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.outcomes import (
    OUTCOME,
    almost_surely,
    conditional,
    gaussian,
    independent,
    integrable,
    is_random,
    known,
    mean,
    past,
)
from certiform.verify.kernel.probability import DRAWN, FACTS, U, V, X, Y, Z, at_outcome, c, s, t
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from tests.verify.kernel.finite_spaces import space

SPACES = 60
SEARCHED = 1500
"""A wrong fact must fail on one of so many. Most do on one of the first few."""
i = variable("i", "integer")
SPECIAL_CASES = {
    "integrable-between": [{}, {X: Y, Z: ZERO}, {X: ZERO, Z: Y}],
    "integrable-factor": [{}, {X: sub(X, conditional(X, t))}],
}
"""Random draws seldom lie between one another, or have the mean 0."""
N = Term("random_integer", OUTCOME, value="N")


def g(index, at=OUTCOME):
    return Term("function", at, index, value="g")


def drawn(term):
    return substitute(term, {OUTCOME: DRAWN})


def is_true(formula, count=SPACES):
    return all(space(seed).holds(formula) for seed in range(count))


def spoiled(formula):
    """The formula with each of its conclusions, in turn, made wrong."""
    args = formula.args
    if formula.op == "and":
        return [wrong for part in args for wrong in spoiled(part)]
    if formula.op in ("implies", "almost_surely"):
        return [formula.with_args(args[0], wrong) for wrong in spoiled(args[1])]
    return [Term("not", formula)]


def weakened(formula):
    """The formula with each of its conditions, in turn, left out."""
    if formula.op != "implies":
        parts = formula.args if formula.op == "and" else ()
        return [each for part in parts for each in weakened(part)]
    condition, conclusion = formula.args
    kept = ([x for x in conjuncts(condition) if x != lost] for lost in conjuncts(condition))
    inner = (implies(condition, each) for each in weakened(conclusion))
    return [*(implies(all_of(*each), conclusion) for each in kept), *inner]


@pytest.mark.parametrize("name", FACTS)
def test_fact(name):
    assert is_true(rules.textbook(name).formula)


@pytest.mark.parametrize("name", FACTS)
def test_the_property_would_notice_a_wrong_conclusion(name):
    assert not any(is_true(wrong, SEARCHED) for wrong in spoiled(FACTS[name][1]))


@pytest.mark.parametrize(
    "name",
    [
        *("mean-linear", "known-later", "conditional-known", "conditional-factor-number"),
        *("mean-factor-number", "integrable-between", "integrable-norm", "integrable-factor"),
    ],
)
def test_the_property_would_notice_a_lost_condition(name):
    for weaker in weakened(FACTS[name][1]):
        cases = (substitute(weaker, each) for each in SPECIAL_CASES.get(name, [{}]))
        assert not is_true(all_of(*cases), SEARCHED)


RULES = {
    "equal means": lambda: rules.almost_equal(mean(X), mean(Term("abs", X))),
    "equal versions": lambda: rules.almost_equal(known(Term("abs", X), t), known(X, t)),
    "known parts": lambda: rules.composed(known(mul(X, Term("max", Y, c)), t)),
    "a known sum": lambda: rules.composed(known(Term("sum", i, ONE, s, mul(X, g(i))), t)),
    "a sum that binds the step": lambda: rules.composed(known(Term("sum", t, ONE, s, g(t)), t)),
    "a sum of random length": lambda: rules.composed(known(Term("sum", i, ZERO, N, i), t)),
    "a random index": lambda: rules.composed(known(add(g(N), conditional(X, s)), t)),
    "a stated part": lambda: rules.composed(known(Term("abs", sub(X, Y)), t), [sub(X, Y)]),
    "a function": lambda: rules.composed(independent(mul(X, X), Y), [X]),
    "two variables": lambda: rules.freeze(Term("max", drawn(X), Y), independent(X, Y)),
    "a product": lambda: rules.freeze(mul(drawn(X), Y), independent(X, Y)),
    "the past": lambda: rules.freeze(mul(drawn(X), sub(Y, Z)), independent(X, past(t))),
    "matrices": lambda: rules.freeze(Term("scale", Y, drawn(U)), independent(U, past(t))),
}


@pytest.mark.parametrize("name", RULES)
def test_a_rule_gives_what_is_true_and_needs_its_conditions(name):
    formula = RULES[name]().formula
    assert is_true(formula, 2 * SPACES)
    assert not is_true(formula.args[1], SEARCHED)
    assert not is_true(Term("not", formula.args[0]), SEARCHED)


def at_a_typical_outcome(goal, *hypotheses):
    assumed = [rules.assume(at_outcome(each)) for each in hypotheses]
    premises = [rules.assume(each) for each in hypotheses]
    return rules.almost_everywhere(OUTCOME, rules.arithmetic(goal, assumed), premises)


def test_what_follows_at_one_outcome_holds_almost_surely():
    hypotheses = almost_surely(ge(X)), implies(gt(c), almost_surely(ge(Y, X))), gt(c)
    fact = at_a_typical_outcome(ge(Y), *hypotheses)
    assert (fact.formula, fact.assumptions) == (almost_surely(ge(Y)), {*hypotheses})


def test_some_outcome_is_typical():
    assert at_a_typical_outcome(FALSE, almost_surely(gt(X)), almost_surely(le(X))).formula == FALSE


def test_an_assumption_about_one_outcome_is_not_almost_sure():
    with pytest.raises(RefusedError, match="not arbitrary"):
        rules.almost_everywhere(OUTCOME, rules.assume(ge(X)))


def test_a_null_set_may_not_depend_on_the_outcome_itself():
    """Two independent uniform draws almost surely differ, yet each equals itself."""
    differ = rules.assume(almost_surely(Term("ne", X, drawn(X)), DRAWN))
    with pytest.raises(RefusedError, match="does not mention"):
        rules.almost_everywhere(OUTCOME, rules.assume(Term("ne", X, X)), [differ])


def test_almost_surely_commutes_with_integers_and_not_with_reals():
    assert at_outcome(from_on(i, ZERO, almost_surely(ge(g(i))))) == from_on(i, ZERO, ge(g(i)))
    for formula in (
        Term("every", c, almost_surely(Term("ne", X, c))),
        Term("not", almost_surely(ge(X))),
        implies(almost_surely(ge(X)), ge(c)),
    ):
        assert at_outcome(formula) == formula


def test_the_normal_form_splits_no_mean():
    assert normal(mean(add(X, Y))) == normal(mean(drawn(add(Y, X)), DRAWN))
    assert normal(eq(mean(add(X, Y)), add(mean(X), mean(Y)))) != TRUE
    assert normal(Domain({}).defined(mean(sub(X, X)))) == normal(integrable(ZERO))


def test_equal_steps_give_equal_conditional_means_at_one_outcome():
    premises = [*map(rules.assume, (eq(s, t), known(X, s), known(X, t)))]
    assert rules.arithmetic(eq(conditional(X, s), conditional(X, t)), premises)
    with pytest.raises(RefusedError):
        rules.arithmetic(eq(conditional(X, s), drawn(conditional(X, t))), premises)


def test_an_equation_at_one_outcome_rewrites_no_mean():
    with pytest.raises(RefusedError):
        rules.arithmetic(eq(mean(X), mean(Y)), rewrites=[rules.assume(eq(X, Y))])


def test_a_conditional_mean_obeys_its_laws_only_almost_surely():
    stated = rules.textbook("conditional-known").formula
    everywhere = implies(stated.args[0], eq(conditional(X, t), X))
    assert not all(space(seed).holds(everywhere, ω=(2, 2)) for seed in range(SEARCHED))


def test_a_random_term_never_replaces_a_constant_under_a_mean():
    fact = rules.instance(rules.textbook("mean-constant"), {c: X})
    assert eq(mean(X, DRAWN), X) in conjuncts(fact.formula)
    with pytest.raises(RefusedError, match="another outcome"):
        rules.instance(rules.textbook("mean-linear"), {probability.a: Z})


def test_an_outcome_and_an_integer_never_replace_each_other():
    for term, replacements in (X, {OUTCOME: ONE}), (ge(i), {i: OUTCOME}):
        with pytest.raises(MalformedError):
            substitute(term, replacements)


@pytest.mark.parametrize(
    "body",
    [
        Term("inf", c, mul(c, X)),
        Term("argmin", c, mul(c, X)),
        Term("ite", Term("every", c, ge(mul(c, c), X)), ONE, ZERO),
        Term("derivative", c, ZERO, mul(c, X)),
    ],
)
def test_no_real_binder_stands_between_a_mean_and_its_outcome(body):
    for build in mean, lambda x: almost_surely(ge(x)):
        with pytest.raises(MalformedError, match="measurable"):
            build(body)
    with pytest.raises(RefusedError, match="measurable"):
        rules.instance(rules.textbook("mean-positive"), {X: body})


@pytest.mark.parametrize(
    "build",
    [
        lambda: mean(Term("zeros", N, ONE)),
        lambda: Term("mean", past(t)),
        lambda: Term("function", t, OUTCOME, value="g"),
        lambda: Term("forall", OUTCOME, ge(X)),
        lambda: gaussian(U, V, V),
        lambda: Statement("free", (), ge(X)),
        lambda: Statement("two meanings", (), le(mean(X), Term("function", t, value="X"))),
        lambda: Statement("no step", (), TRUE, (Recurrence(X, (ONE,), X),)),
        lambda: Statement(
            "fixed", (), TRUE, (Recurrence(Term("function", t, value="x"), (ONE,), X),)
        ),
    ],
)
def test_what_has_no_meaning(build):
    with pytest.raises(MalformedError):
        build()


@pytest.mark.parametrize(
    "step",
    [
        lambda: rules.composed(independent(add(X, Y), Z), [X]),
        lambda: rules.composed(independent(add(X, Y), Z), [X, Y]),
        lambda: rules.composed(independent(Term("sum", i, ONE, s, g(i)), Z), [g(i)]),
        lambda: rules.composed(integrable(mul(X, X)), [X]),
        lambda: rules.freeze(mul(drawn(X), drawn(Z), Y), independent(X, Y)),
        lambda: rules.freeze(mul(drawn(X), Z), independent(X, Y)),
        lambda: rules.freeze(g(drawn(N)), independent(N, past(t))),
        lambda: rules.freeze(drawn(X), known(X, t)),
        lambda: rules.almost_equal(conditional(X, s), conditional(Y, t)),
        lambda: rules.almost_equal(Term("abs", X), Term("abs", Y)),
    ],
)
def test_what_the_rules_refuse(step):
    with pytest.raises(RefusedError):
        step()


def test_a_mean_is_defined_if_its_argument_is_almost_surely_and_is_integrable():
    inverse = div(ONE, X)
    needed = all_of(almost_surely(Term("ne", X, ZERO)), integrable(inverse))
    assert Domain({}).defined(mean(inverse)) == needed
    assert Domain({}).defined(conditional(inverse, t)) == needed


def test_a_random_recurrence_holds_and_must_be_defined_almost_surely():
    head = Term("function", OUTCOME, t, value="x")
    recurrence = Recurrence(head, (number(2),), div(head, g(t)))
    statement = Statement("steps", (), TRUE, (recurrence,))
    assert [each.op for each in (*statement.equations, statement.goal)] == ["almost_surely"] * 3
    assert not is_random(statement.goal)
