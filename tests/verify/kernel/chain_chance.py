"""Random terms about chance, and the moves of a chain that use them."""

from fractions import Fraction

from certiform.verify.kernel import probability, rules
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    ZERO,
    add,
    all_of,
    eq,
    for_each,
    from_on,
    mul,
    ne,
    number,
    power,
    variable,
)
from certiform.verify.kernel.draws import Drawn, Finite
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS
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
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from tests.verify.kernel.chain_terms import NUMBERS, REALS, same

MOVES = ("normalise_chance", "instance_chance", "refute_chance", "refute_process")
MOVES += ("almost_everywhere", "almost_equal", "composed", "freeze", "stein")
X, Y = (Term("function", OUTCOME, value=name) for name in "XY")
K = Term("random_integer", OUTCOME, value="K")
V = Term("matrix", number(2), ONE, OUTCOME, value="V")
COUNTER = variable("i", "integer")
LAWS = {
    "z": Finite((Fraction(-1), Fraction(1)), (Fraction(1, 2), Fraction(1, 2))),
    "w": Finite((Fraction(0), Fraction(2)), (Fraction(1, 3), Fraction(2, 3))),
}


def member(name, at):
    return Term("function", OUTCOME, at, value=name)


def step(draw):
    return number(draw.randint(0, 2))


def random_term(draw, depth, leaves=(X, X, Y, K)):
    if depth <= 0:
        return draw.choice([*leaves, *leaves, draw.choice(REALS), draw.choice(NUMBERS)])

    def part(leaves=leaves):
        return random_term(draw, draw.randint(0, depth - 1), leaves)

    match op := draw.choice(["add", "mul", "mul", "max", "pow", "ite", "mean", "given", "sum"]):
        case "pow":
            return power(part(), draw.choice([2, 2, -1]))
        case "ite":
            return Term(op, Term(draw.choice(COMPARISONS), part(), ZERO), part(), part())
        case "mean":
            return mean(part())
        case "given":
            return conditional(part(), step(draw))
        case "sum":
            return Term(op, COUNTER, ZERO, step(draw), part((*leaves, member("S", COUNTER))))
    return Term(op, part(), part())


def chance_formula(draw, leaves=(X, X, Y, K), at=None):
    """With no free outcome."""

    def part():
        return random_term(draw, draw.randint(0, 2), leaves)

    at, comparison = at or step(draw), draw.choice(COMPARISONS)
    return draw.choice(
        [
            lambda: Term(comparison, mean(part()), mean(part())),
            lambda: almost_surely(Term(comparison, part(), part())),
            lambda: almost_surely(Term(comparison, conditional(part(), at), part())),
            lambda: known(part(), at),
            lambda: independent(part(), part()),
            lambda: independent(part(), past(at)),
            lambda: integrable(part()),
            lambda: gaussian(part(), mean(part()), draw.choice([ZERO, ZERO, ONE])),
            lambda: eq(mean(Term("scale", part(), V)), Term("scale", mean(part()), mean(V))),
        ]
    )()


def in_draws(draw, *steps, more=()):
    """A formula for a point."""
    leaves = [member(draw.choice([*LAWS]), draw.choice(steps)) for _ in range(2)]
    one, other = (draw.choice([*leaves, *more, draw.choice(NUMBERS)]) for _ in range(2))
    return draw.choice([add, mul])(one, other)


def chance_point(draw):
    steps = [number(at) for at in (-1, 0, 0, 1)]
    axes = (Term("unit", number(2), number(at)) for at in (1, 2))
    column = Term("matrix_add", *(Term("scale", in_draws(draw, *steps), axis) for axis in axes))
    nearby = INDEX, INDEX, add(INDEX, draw.choice([ONE, number(-1)])), ZERO
    listed = [in_draws(draw, *steps) for _ in range(draw.randint(0, 2))]
    return {
        **LAWS,
        **{name: Drawn(in_draws(draw, *steps)) for name in "XY"},
        "K": draw.choice([Drawn(Term("floor", in_draws(draw, *steps))), 1]),
        "V": Drawn(column),
        "S": Drawn(Listed(draw.randint(0, 1), listed, in_draws(draw, *nearby))),
        **{x.value[0]: draw.choice(NUMBERS).value for x in REALS},
    }


class ChanceMoves:
    def normalise_chance(self):
        term = self.draw.choice([chance_formula(self.draw), random_term(self.draw, 3)])
        return rules.arithmetic(same(term, normal(term)), seconds=0)

    def instance_chance(self):
        """A random term for a constant, too, which must not be averaged."""
        draw = self.draw
        fact = rules.textbook(draw.choice(sorted(probability.FACTS)))
        heads = probability.X, probability.Y, probability.a, probability.c
        return rules.instance(fact, {head: random_term(draw, 1) for head in draw.sample(heads, 2)})

    def almost_everywhere(self):
        """From a premise, or from what is assumed of one outcome alone."""
        draw = self.draw
        there = Term(draw.choice(COMPARISONS), random_term(draw, 1), random_term(draw, 0))
        premise = almost_surely(there)
        if draw.random() < 0.3:
            premise = for_each(COUNTER, ZERO, ONE, almost_surely(ne(member("S", COUNTER))))
            there = probability.at_outcome(premise)
        premises = [rules.assume(premise)] if draw.random() < 0.8 else []
        return rules.almost_everywhere(OUTCOME, rules.assume(there), premises)

    def almost_equal(self):
        draw, at = self.draw, step(self.draw)
        operators = mean, integrable, lambda x: known(x, at), lambda x: conditional(x, at)
        operator = draw.choice([*operators, lambda x: independent(x, Y)])
        return rules.almost_equal(operator(X), operator(random_term(draw, 1)))

    def composed(self):
        draw = self.draw
        if draw.random() < 0.6:
            return rules.composed(known(random_term(draw, 2), step(draw)))
        whole = random_term(draw, 2, draw.choice([(X,), (X,), (X, K)]))
        return rules.composed(independent(whole, draw.choice([Y, past(step(draw))])), [X])

    def freeze(self):
        draw = self.draw
        drawn = substitute(random_term(draw, 0, (X,)), {OUTCOME: probability.DRAWN})
        held = random_term(draw, draw.randint(0, 1), draw.choice([(Y,), (Y,), (Y, X)]))
        body = Term(draw.choice(["mul", "max"]), drawn, held)
        return rules.freeze(body, independent(X, draw.choice([Y, past(step(draw))])))

    def stein(self):
        """Of finite draws only a constant is Gaussian, so this tests what the law is needed for."""
        draw, x = self.draw, REALS[0]
        drawn = random_term(draw, draw.randint(0, 1))
        law, degree = gaussian(drawn, mean(drawn), draw.choice([ZERO, ONE])), draw.randint(2, 4)
        if draw.random() < 0.5:
            return rules.gaussian_moment(law, x, power(x, degree))
        return rules.stein(law, x, power(x, degree), mul(number(degree), power(x, degree - 1)))

    def refute_chance(self):
        self.either_way(chance_formula(self.draw), chance_point(self.draw))

    def refute_process(self):
        """About every step of a recurrence, whose noise may follow it."""
        draw, t = self.draw, variable("k", "integer")
        now, noise = member("R", t), member("S", draw.choice([t, t, add(t, ONE)]))
        formula = draw.choice([add, mul])(mul(draw.choice(NUMBERS), now), noise)
        recurrence = Recurrence(now, (draw.choice([*REALS, X]),), formula)
        point = chance_point(draw)
        if draw.random() < 0.5:
            point["S"] = Drawn(in_draws(draw, INDEX, more=[member("R", INDEX)]))
        at = draw.choice([t, t, add(t, ONE)])
        claim = chance_formula(draw, (now, noise, noise), at)
        later = from_on(t, number(draw.choice([0, 3, 4])), claim)
        claim = draw.choice([later, later, substitute(claim, {t: step(draw)})])
        self.either_way(claim, point, (recurrence,))

    def either_way(self, formula, point, recurrences=()):
        """As a hypothesis, as a conclusion and negated, so that the kernel is asked each way."""
        assert not is_random(formula)
        ways = [((formula,), FALSE), ((), formula), ((), Term("not", formula))]
        for given, conclusion in self.draw.sample(ways, len(ways)):
            try:
                self.witness(Statement("chain", given, all_of(conclusion), recurrences), point)
            except rules.RefusedError as error:
                refusal = error
            else:
                return
        raise refusal
