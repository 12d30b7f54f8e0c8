"""Each rule accepts a sound step, and refuses its nearest unsound neighbours."""

import dataclasses
from fractions import Fraction

import pytest

from certiform.verify.kernel import rules
from certiform.verify.kernel.building import FALSE, ONE, ZERO, add, number, variable
from certiform.verify.kernel.calculus import expand_derivative
from certiform.verify.kernel.obligations import at_point, induction_cases, monotone_condition
from certiform.verify.kernel.rules import RefusedError, TimedOutError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.terms import MalformedError, Term
from tests.reading import parse_formula

SORTS = dict.fromkeys("xyz", "real") | dict.fromkeys("mn", "integer")
x, y, m, n = variable("x"), variable("y"), variable("m", "integer"), variable("n", "integer")


def read(text):
    return parse_formula(text, SORTS)


def term(text):
    return read(f"{text} <= 0").args[0]


def follows(goal, *premises):
    goal = read(goal) if isinstance(goal, str) else goal
    return rules.arithmetic(goal, [rules.assume(read(each)) for each in premises])


def statement(conclusion, *hypotheses):
    return Statement("test", tuple(map(read, hypotheses)), read(conclusion))


def prove(claim, point=None):
    fact = rules.arithmetic(claim.goal, list(map(rules.assume, claim.assumptions)))
    return rules.conclude(claim, fact, point)


def for_all(formula):
    return Term("forall", n, Term("implies", read("n >= 0"), read(formula)))


def step_of(claim):
    body = induction_cases(claim)[1].args[1]
    return rules.generalise(n, follows(body))


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("x^2 + y^2 >= 2*x*y", ()),
        ("x/y*y = x", ("y > 0",)),
        ("n >= m + 1", ("n > m",)),
        ("2*n != 2*m + 1", ()),
        ("exp(x) = exp(y)", ("x <= y", "y <= x")),
        ("sqrt(x)^2 = x", ("x >= 0",)),
        ("0.1 + 0.2 = 0.3", ()),
        ("Sum(2*i + x, (i, 1, n)) = 2*Sum(j, (j, 1, n)) + n*x", ("n >= 0",)),
    ],
)
def test_arithmetic_accepts(goal, premises):
    assert follows(goal, *premises).assumptions == set(map(read, premises))


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("x^2 > 0", ()),
        ("x/x = 1", ()),
        ("x >= 1", ("x > 0",)),
        ("sqrt(x)^2 = x", ()),
        ("sqrt(x^2) = x", ()),
        ("x^n*x = x^(n + 1)", ()),
        ("Sum(x, (i, 1, n)) = n*x", ()),
        ("Sum(i*m, (i, 1, n)) = Sum(m*m, (m, 1, n))", ()),
        ("x^2 >= 1/10^30", ("x > 0",)),
        ("n^2 != 2*m^2", ()),
    ],
)
def test_arithmetic_refuses_a_false_step(goal, premises):
    with pytest.raises(RefusedError):
        follows(goal, *premises)


def test_a_time_out_proves_nothing():
    goal = read("x^9*y^4 + y^9*z^4 + z^9*x^4 + (x*y*z - 1)^14 + (x + y + z)^16 > -1")
    with pytest.raises(TimedOutError):
        rules.arithmetic(goal, seconds=1e-9)


def test_only_the_rules_make_facts_and_judgements():
    with pytest.raises(RefusedError):
        rules.Fact(FALSE, frozenset(), "arithmetic", (), object())
    with pytest.raises(RefusedError):
        rules.Judgement("proved", statement("x > 0"), None, None, None, object())
    with pytest.raises((TypeError, ValueError)):
        dataclasses.replace(follows("x <= x"), formula=FALSE)
    with pytest.raises(RefusedError):
        rules.arithmetic(FALSE, [dataclasses.make_dataclass("Fact", ["formula"])(FALSE)])


def test_a_proof_must_end_in_the_statement():
    with pytest.raises(RefusedError, match="does not end"):
        rules.conclude(statement("x^2 >= 1", "x >= 1"), follows("x >= 0", "x >= 1"))


def test_a_proof_cannot_assume_its_conclusion():
    with pytest.raises(RefusedError, match="assumes too much"):
        rules.conclude(statement("x > 0"), rules.assume(read("x > 0")))


@pytest.mark.parametrize("point", [None, {"x": Fraction(2)}])
def test_contradictory_hypotheses_give_vacuous_and_never_proved(point):
    claim = statement("x = 7", "x > 1", "x^2 < 1")
    with pytest.raises(RefusedError, match="satisfiable"):
        prove(claim, point)
    assert rules.contradict(claim, follows(FALSE, "x > 1", "x^2 < 1")).verdict == "vacuous"


def test_a_solver_that_cannot_see_into_exp_does_not_show_satisfiability():
    with pytest.raises(RefusedError, match="satisfiable"):
        prove(statement("x = x", "exp(x) < 0"))


@pytest.mark.parametrize(
    "conclusion", ["1/x = 1/x", "0*log(x) = 0", "sqrt(x) >= 0", "x^(-2) >= 0", "x^y = x^y"]
)
def test_what_can_be_undefined_is_not_proved(conclusion):
    with pytest.raises(RefusedError):
        prove(statement(conclusion))
    assert prove(statement(conclusion, "x > 0")).verdict == "proved"


def test_a_pole_under_a_sum_counts():
    with pytest.raises(RefusedError):
        prove(statement("0*Sum(1/(i - 2), (i, 1, n)) = 0"))


def test_induction_needs_its_base_and_its_step():
    true, false = for_all("n^2 >= n"), for_all("n >= 1")
    assert rules.induction(true, follows("0 >= 0"), step_of(true)).formula == true
    with pytest.raises(RefusedError, match="base"):
        rules.induction(false, follows("1 >= 1"), step_of(false))
    with pytest.raises(RefusedError, match="step"):
        rules.induction(for_all("n <= 5"), follows("0 <= 5"), step_of(true))


def test_induction_keeps_what_its_cases_assume():
    claim = for_all("n >= 1")
    assert rules.induction(claim, rules.assume(FALSE), step_of(claim)).assumptions == {FALSE}


def test_only_an_arbitrary_index_is_generalised():
    with pytest.raises(RefusedError, match="arbitrary"):
        rules.generalise(n, rules.assume(read("n > 0")))


def test_an_integer_cannot_be_replaced_by_a_real():
    fact = follows("n^2 >= n")
    with pytest.raises(RefusedError):
        rules.instance(fact, {n: x})
    with pytest.raises(RefusedError):
        rules.specialise(rules.generalise(n, fact), number(Fraction(1, 2)))


def test_an_instance_substitutes_in_the_assumptions():
    assert rules.instance(follows("x > 0", "x > 1"), {x: y}).assumptions == {read("y > 1")}


def test_an_instance_captures_no_variable():
    fact = follows("Sum(m, (n, 1, 3)) = 3*m")
    with pytest.raises(RefusedError):
        rules.arithmetic(read("6 = 3*n"), [rules.instance(fact, {m: n})])


def test_detach_needs_the_condition():
    rule = rules.discharge(read("x > 1"), follows("x > 0", "x > 1"))
    assert not rule.assumptions
    with pytest.raises(RefusedError, match="condition"):
        rules.detach(rule, rules.assume(read("x >= 1")))


def test_only_listed_facts_are_textbook_facts():
    with pytest.raises(RefusedError):
        rules.textbook("riemann-hypothesis")


def test_only_a_proved_claim_is_a_lemma_and_its_hypotheses_come_along():
    with pytest.raises(RefusedError):
        rules.lemma(rules.refute(statement("x > 0"), {"x": 0}))
    lemma = rules.lemma(prove(statement("x > 0", "x > 1")))
    with pytest.raises(RefusedError):
        rules.arithmetic(read("x > 0"), [lemma])


def rising(f, low, high, strict=False):
    f, low, high = term(f), term(low), term(high)
    return rules.monotone(
        f, x, low, high, strict, follows(monotone_condition(f, x, low, high, strict))
    )


def test_monotone_allows_a_vertical_tangent_at_an_end():
    assert rules.arithmetic(read("sqrt(2) > 0"), [rising("sqrt(x)", "0", "2", strict=True)])


@pytest.mark.parametrize(
    ("f", "low", "high"),
    [("-1/x", "-1", "1"), ("log(x)", "0", "1/2"), ("-floor(x)", "0", "2"), ("x^2", "-1", "1")],
)
def test_monotone_refuses_poles_jumps_and_falls(f, low, high):
    with pytest.raises((RefusedError, MalformedError)):
        rising(f, low, high)


def test_monotone_needs_the_sign_at_every_point():
    f, low = term("x^2"), number(-1)
    at_one_point = follows(monotone_condition(f, x, low, ZERO, False), "x = 5")
    with pytest.raises(RefusedError, match="arbitrary"):
        rules.monotone(f, x, low, ZERO, False, at_one_point)


def test_balls_settle_what_has_room_and_nothing_else():
    assert rules.ball(read("exp(x) < 2.72"), {x: (0, 1)})
    for wrong in "exp(x) < 2.718", "log(x) < 1", "exp(y) > 0", "(x - 1/3)^2 > 0":
        with pytest.raises(RefusedError):
            rules.ball(read(wrong), {x: (0, 1)}, 300)


@pytest.mark.parametrize(
    ("conclusion", "value"),
    [
        ("(x^2 - 1)/(x - 1) = x + 1", 1),
        ("floor(log(2^41 - 1)/log(2)) = 41 + x", 0),
        ("x^(-3) = 0", 0),
        ("exp(x) <= 8942259269491753/2^48", Fraction(3893924827815215, 2**50)),
    ],
)
def test_witnesses_are_confirmed_exactly(conclusion, value):
    assert rules.refute(statement(conclusion), {"x": value}).verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "point"),
    [
        (statement("1 - (1 - x) > 0", "x > 0"), {"x": Fraction(1, 10**38)}),
        (statement("x > 0", "x > 1"), {"x": -1}),
        (statement("x > 0", "1/x > 0"), {"x": 0}),
        (statement("n^2 >= n"), {"n": Fraction(1, 2)}),
        (statement("exp(log(x)) = x"), {"x": 3}),
        (statement("x > 1"), {"x": 0.5}),
        (statement("x > y"), {"x": 0}),
    ],
)
def test_false_witnesses_are_refused(claim, point):
    with pytest.raises(RefusedError):
        rules.refute(claim, point)


def test_an_irrational_witness_needs_a_proof_at_that_point():
    claim, point = statement("x < 1", "x^2 = 2"), {"x": term("sqrt(2)")}
    assert rules.refute(claim, point, follows(at_point(claim, point, True))).verdict == "refuted"
    with pytest.raises(RefusedError):
        rules.refute(claim, point, rules.assume(at_point(claim, point, True)))


def sequence(index):
    return Term("function", index, value="a")


@pytest.mark.parametrize("index", [add(n, ONE), ZERO, m, Term("mul", n, n)])
def test_a_recurrence_must_be_well_founded(index):
    recurrence = Recurrence(sequence(n), (ZERO,), add(sequence(index), ONE))
    with pytest.raises(MalformedError, match="come before"):
        Statement("test", (), read("x = x"), (recurrence,))


def test_a_recurrence_that_divides_by_zero_is_undefined_from_then_on():
    step = add(Term("pow", sequence(n), number(-1)), number(-1))
    claim = Statement(
        "test",
        (read("n >= 0"),),
        Term("eq", sequence(n), sequence(n)),
        (Recurrence(sequence(n), (ONE,), step),),
    )
    with pytest.raises(RefusedError):
        prove(claim)
    assert rules.refute(claim, {"n": 2}).verdict == "refuted"


def test_contradictory_hypotheses_hidden_in_a_nested_condition():
    nested = "x < 4 or ((x < 1 or x < 3) or x < 2) and (x < 1 or (x < 3 or x < 2))"
    a, b, c, d = (read(f"x < {bound}") for bound in (1, 3, 2, 4))
    twice = Term("and", Term("or", Term("or", a, b), c), Term("or", a, Term("or", b, c)))
    for condition in read(nested), Term("or", d, twice):
        impossible = Term("eq", Term("ite", condition, ONE, ZERO), number(5))
        with pytest.raises(RefusedError, match="satisfiable"):
            prove(Statement("test", (impossible,), impossible))


def test_a_derivative_may_exist_where_its_form_does_not_show_it():
    slope = Term("eq", Term("derivative", x, variable("z"), term("x^y")), term("2*z"))
    with pytest.raises(MalformedError, match="hypothesis"):
        Statement("test", (slope,), read("z > 0"))
    with pytest.raises(MalformedError, match="evaluated"):
        at_point(Statement("test", (read("y = 2"),), slope), {"y": 2, "z": -1}, True)


def test_an_inner_derivative_must_exist_nearby():
    inner = Term("derivative", y, y, term("y + sqrt(-x^2)"))
    with pytest.raises(RefusedError):
        prove(Statement("test", (), Term("eq", Term("derivative", x, ZERO, inner), ZERO)))


def test_a_recurrence_is_not_differentiated_in_its_parameter():
    constant = Recurrence(sequence(n), (x,), sequence(n))
    with pytest.raises(MalformedError, match="differentiated"):
        Statement(
            "test", (), Term("eq", Term("derivative", x, x, sequence(ZERO)), ZERO), (constant,)
        )


def slope_at_zero(body, along=x):
    return Term("derivative", along, ZERO, body)


def test_a_derivative_does_not_depend_on_how_its_body_is_written():
    """x^1 has the slope 1 at 0, also where the exponent only looks as if it depended on x."""
    one = slope_at_zero(term("y + 0*x"), y)
    for exponent in one, term("1 + x - x"), term("exp(0*x)"):
        with pytest.raises(RefusedError):
            follows(Term("eq", slope_at_zero(Term("pow", x, exponent)), ZERO))
    assert follows(Term("eq", slope_at_zero(term("x^1")), ONE))


@pytest.mark.parametrize("body", ["sqrt(x)", "log(x)", "1/x", "x^x", "sqrt(x)^2"])
def test_a_formal_derivative_counts_only_where_the_body_is_smooth(body):
    slope = Term("derivative", x, y, term(body))
    formal = Term("eq", slope, expand_derivative(slope))
    assert follows(formal, "y > 0")
    with pytest.raises(RefusedError):
        follows(formal, "y >= 0")


@pytest.mark.parametrize("name", ["", 'x" + "y', "x\u200d", "x\u3164", "x\ny", "\u202ex"])
def test_a_statement_has_only_names_that_can_be_shown(name):
    with pytest.raises(MalformedError, match="cannot be a name"):
        Statement("test", (), Term("ge", variable(name), ZERO))


@pytest.mark.parametrize(
    "names",
    [
        ("x", "\u0445"),
        ("x", "x\ufe00"),
        ("fi", "\ufb01"),
        ("\u00b5", "\u03bc"),
        ("\u00e9", "e\u0301"),
    ],
)
def test_a_statement_has_no_two_names_that_look_the_same(names):
    with pytest.raises(MalformedError, match="look the same"):
        Statement("test", (), Term("eq", *map(variable, names)))


@pytest.mark.parametrize("index", ["\u0441", "c", 'n") = 5, y("n'])
def test_the_index_of_a_recurrence_is_a_name_like_any_other(index):
    counter, c = variable(index, "integer"), variable("c")
    rule = Recurrence(sequence(counter), (ZERO,), add(sequence(counter), c))
    with pytest.raises(MalformedError, match=r"look the same|two meanings|cannot be a name"):
        Statement("test", (), Term("eq", sequence(ONE), c), (rule,))


def test_a_size_hides_no_hypothesis():
    zeros = Term("zeros", term("floor(sqrt(x))"), ONE)
    with pytest.raises(MalformedError, match="size must be"):
        Statement("test", (Term("matrix_eq", zeros, zeros),), read("x >= 0"))
    total = Term("sum", n, ZERO, ZERO, Term("trace", Term("matrix", n, n, value="A")))
    with pytest.raises(MalformedError, match="bound variable"):
        Statement("test", (), Term("eq", total, ZERO))


def test_a_witness_holds_only_values_that_fit_the_statement():
    false = statement("x < 0 and n = n")
    assert rules.refute(false, {"x": 1, "n": 2, "other": 3}).point == {"x": 1, "n": 2}
    with pytest.raises(RefusedError, match="whole number"):
        rules.refute(false, {"x": 1, "n": Fraction(1, 2)})
