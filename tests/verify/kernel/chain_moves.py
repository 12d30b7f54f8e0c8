"""Chains of the kernel's rules. A move proposes something plausible, which may well be false."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from certiform.verify.checking.certificates.spot.check import spot_check
from certiform.verify.kernel import rules
from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import (
    FALSE,
    ONE,
    ZERO,
    add,
    all_of,
    eq,
    from_on,
    mul,
    ne,
    number,
)
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.numbers import fraction, is_exact
from certiform.verify.kernel.obligations import (
    definitions,
    induction_cases,
    monotone_condition,
)
from certiform.verify.kernel.operators import COMPARISONS, OPERATORS
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from tests.verify.kernel import chain_chance
from tests.verify.kernel.chain_oracle import UnsoundError, confirm, hold
from tests.verify.kernel.chain_points import member, point_for, samples
from tests.verify.kernel.chain_terms import (
    CLASSES,
    EXPONENTS,
    INTEGERS,
    NUMBERS,
    REALS,
    Terms,
    same,
)

LENGTH = 12
MOVES = {
    "normalise": 7,
    "normalise_square": 2,
    "instance": 8,
    "rewrite": 3,
    "renormalise": 3,
    "guess": 2,
    **dict.fromkeys(("assume", "discharge", "detach", "generalise", "specialise", "textbook"), 1),
    **dict.fromkeys(("induction", "monotone", "lemma", "contradict", "extremum"), 1),
    "ball": 2,
    "enclose": 1,
    **dict.fromkeys(("refute", "refute_value"), 2),
    **dict.fromkeys(("refute_in_class", "refute_listed", "refute_defined"), 1),
}
"""Each with its weight. Those about chance run in chains of their own."""


@dataclass
class Tally:
    moves: int = 0
    refused: int = 0
    made: Counter = field(default_factory=Counter)
    tested: Counter = field(default_factory=Counter)
    """By rule: the results that the oracle could decide."""
    operators: set = field(default_factory=set)
    """Those in such results."""
    witnesses: Counter = field(default_factory=Counter)
    """By the kind of value."""


class Chain(chain_chance.ChanceMoves):
    def __init__(self, seed, tally):
        self.draw, self.tally, self.facts = Terms(seed), tally, []

    def run(self, moves):
        self.keep(self.assume())
        for move in self.draw.choices(moves, [MOVES.get(move, 1) for move in moves], k=LENGTH):
            self.tally.moves += 1
            try:
                if fact := getattr(self, move)():
                    self.keep(fact)
            except (rules.RefusedError, MalformedError, TooLargeError, RecursionError):
                self.tally.refused += 1

    def keep(self, fact):
        self.facts.append(fact)
        self.count(fact.rule, hold(fact, self.draw), fact.formula)
        return fact

    def count(self, rule, tested, formula):
        self.tally.made[rule] += 1
        if tested:
            self.tally.tested[rule] += 1
            self.tally.operators.update(term.op for term in formula.subterms())

    def earlier(self, op=None):
        """A recent fact, with `op` at its head if there is one."""
        fitting = [fact for fact in self.facts if fact.formula.op == op] or self.facts
        return self.draw.choice(fitting[-3:])

    def assume(self):
        return rules.assume(self.draw.formula(1))

    def textbook(self):
        return rules.textbook(self.draw.choice(sorted(TEXTBOOK)))

    def normalise(self):
        term = self.draw.term()
        return rules.arithmetic(same(term, normal(term)), seconds=0)

    def normalise_square(self):
        """Of a size at which matrices seldom commute."""
        term = self.draw.matrix(number(2), number(2), self.draw.randint(1, 2))
        return rules.arithmetic(same(term, normal(term)), seconds=0)

    def renormalise(self):
        fact = self.earlier()
        return rules.arithmetic(normal(fact.formula), [fact], seconds=0)

    def rewrite(self):
        term = self.draw.term()
        parts = [
            part for part in term.subterms() if part.sort not in ("boolean", "map") and part.free
        ]
        parts = self.draw.sample(parts, min(len(parts), self.draw.randint(1, 2)))
        rewrites = [rules.assume(eq(part, self.draw.like(part))) for part in parts]
        if self.draw.random() < 0.3:
            rewrites.append(self.earlier("eq"))
        result = normal(term, tuple(fact.formula for fact in rewrites))
        return rules.arithmetic(same(term, result), [], rewrites, seconds=0)

    def guess(self):
        """Another relation between two sides that some fact compares."""
        premises = [self.earlier(), self.earlier()]
        found = [t for fact in premises for t in fact.formula.subterms() if t.op in COMPARISONS]
        sides = self.draw.choice(found).args if found else REALS
        return rules.arithmetic(Term(self.draw.choice(COMPARISONS), *sides), premises, seconds=0)

    def instance(self):
        fact = self.earlier()
        heads = {}
        for term in all_of(fact.formula, *sorted(fact.assumptions)).subterms():
            if term.symbol and not is_random(term):
                indices = INTEGERS[: len(term.indices)]
                heads[term.symbol] = term.with_args(*term.sizes, *indices)
        heads = list(heads.values()) or REALS
        chosen = self.draw.sample(heads, min(len(heads), self.draw.randint(1, 2)))
        return rules.instance(fact, {head: self.draw.like(head) for head in chosen})

    def discharge(self):
        fact = self.earlier()
        return rules.discharge(
            self.draw.choice([*sorted(fact.assumptions), self.draw.formula(0)]), fact
        )

    def detach(self):
        implication = self.earlier("implies")
        if implication.formula.op != "implies":
            implication = self.keep(self.discharge())
        condition = rules.assume(normal(implication.formula.args[0]))
        return rules.detach(implication, self.draw.choice([condition, condition, self.earlier()]))

    def generalise(self):
        return rules.generalise(
            self.draw.choice([self.draw.index(), self.draw.unknown()]), self.earlier()
        )

    def extremum(self):
        term = self.draw.extremum()
        return rules.extremum(term, self.draw.choice([term, self.draw.like(term)]))

    def specialise(self):
        fact = self.earlier(op := self.draw.choice(["forall", "every"]))
        if fact.formula.op != op:
            fact = self.keep(self.generalise())
        return rules.specialise(fact, self.draw.like(fact.formula.args[0]))

    def induction(self):
        draw = self.draw
        n, start = draw.index(), draw.integer(0)
        growing = add(mul(draw.choice(NUMBERS), n), draw.real(1))
        body = Term(draw.choice(["ge", "gt", "ge", "le"]), growing, draw.real(0))
        claim = Term("forall", n, Term("implies", Term("ge", n, start), body))
        base, step = induction_cases(claim)
        base = draw.choice([base, base, base, substitute(body, {n: draw.integer(0)})])
        step = rules.generalise(n, rules.arithmetic(step.args[1], seconds=0))
        return rules.induction(claim, rules.assume(base), step)

    def monotone(self):
        draw = self.draw
        x, strict = draw.choice(REALS), draw.random() < 0.5
        f = add(mul(draw.choice(NUMBERS), x), draw.real(1, x))
        low, high = draw.choice(NUMBERS), draw.real(0)
        positive = rules.instance(rules.textbook("exp-positive"), {REALS[0]: x})
        condition = monotone_condition(f, x, low, high, strict)
        slope = rules.arithmetic(condition, [positive], seconds=0)
        return rules.monotone(f, x, low, high, strict, slope)

    def ball(self):
        draw = self.draw
        pinned = {draw.index(): number(draw.randint(0, 2)) for _ in range(8)}
        formula = substitute(draw.formula(1), pinned)
        box = {x: tuple(sorted(end.value for end in draw.sample(NUMBERS, 2))) for x in REALS}
        try:
            return rules.ball(formula, box, 8)
        except rules.RefusedError:
            return rules.ball(Term("not", formula), box, 8)

    def enclose(self):
        draw = self.draw
        formula = Term(draw.choice(COMPARISONS), draw.real(draw.randint(0, 2)), draw.real(0))
        ends = [sorted(end.value for end in draw.sample(NUMBERS, 2)) for _ in range(5)]
        region = {
            x: (low, draw.choice([high, high, high, None]))
            for x, (low, high) in zip(REALS + INTEGERS, ends, strict=True)
            if x.free <= formula.free
        }
        try:
            return rules.enclose(formula, region, 8)
        except rules.RefusedError:
            return rules.enclose(Term("not", formula), region, 8)

    def plain(self):
        return plain(self.draw.formula(1))

    def lemma(self):
        """The normal form may be defined where the hypothesis is not, or the other way round."""
        formula, other = self.plain(), self.plain()
        point = point_for(self.draw, Statement("chain", (formula,), other))
        if rules.decide(formula, point) is not rules.Truth.TRUE:
            formula = Term("not", formula)
        conclusion = self.draw.choice([normal(formula), Term("or", other, formula)])
        statement = Statement("chain", (formula,), conclusion)
        given = [rules.assume(each) for each in statement.conditions]
        proof = rules.arithmetic(statement.goal, given, seconds=0)
        proved = rules.conclude(statement, proof, point)
        self.judge("conclude", statement, spot_check(statement, point))
        return rules.lemma(proved)

    def contradict(self):
        formula = self.plain()
        other = Term("not", self.draw.choice([formula, normal(formula), self.plain()]))
        statement = Statement("chain", (formula, other), FALSE)
        given = [rules.assume(each) for each in statement.conditions]
        rules.contradict(statement, rules.arithmetic(FALSE, given, seconds=0))
        self.judge("contradict", statement, spot_check(statement, vacuous=True))

    def refute(self):
        """A formula is false, or else its negation is, so the evaluator is asked either way."""
        formula = self.plain()
        point = point_for(self.draw, Statement("chain", (), formula))
        if rules.decide(formula, point) is rules.Truth.TRUE:
            formula = Term("not", formula)
        self.witness(Statement("chain", (), formula), point)

    def refute_in_class(self):
        """For each class, data that may or may not be a member's."""
        draw, size = self.draw, self.draw.randint(1, 2)
        f = draw.map(number(size))
        u = Term("matrix", number(size), ONE, value="u")
        for op in CLASSES:
            parameters = [draw.choice(NUMBERS) for _ in OPERATORS[op].takes[1:]]
            table = samples(draw, size, op.removesuffix("_set"), parameters)
            point = {
                f.value: draw.choice([table, member(draw, size)]),
                "u": draw.choice(table.rows)[0],
            }
            step = draw.choice(NUMBERS)
            there = Term("matrix_add", u, Term("scale", step, Term("grad", f, u)))
            vectors = [Term(each, f, u) for each in ("grad", "image", "proj")]
            vector = draw.choice([*vectors, Term("prox", f, step, draw.choice([u, there]))])
            left = draw.choice([Term("value", f, u), Term("dot", u, vector), ZERO])
            conclusion = Term(draw.choice(COMPARISONS), left, draw.choice(NUMBERS))
            with suppress(rules.RefusedError):
                self.witness(Statement("chain", (Term(op, f, *parameters),), conclusion), point)

    def refute_value(self):
        """That a term differs from the very number that the kernel finds for it."""
        draw, two = self.draw, number(2)
        shape = two, draw.choice([ONE, two, two])
        weighted = Term("dot", draw.matrix(*shape, 1), Term("matrix", *shape, value="W"))
        term = plain(draw.choice([weighted, weighted, draw.real(2)]))
        point = point_for(draw, Statement("chain", (), eq(term)))
        with suppress(ArithmeticError):
            if is_exact(value := Evaluator(point).value(term)):
                self.witness(Statement("chain", (), ne(term, number(fraction(value)))), point)

    def refute_listed(self):
        """A hypothesis on all later terms, proved from how the sequence goes on, or assumed."""
        draw, k = self.draw, self.draw.index()
        holds = Term(draw.choice(COMPARISONS), Term("function", k, value="r"), draw.choice(NUMBERS))
        always = from_on(k, number(draw.randint(0, 3)), holds)
        statement = Statement("chain", (always,), FALSE)
        point = point_for(draw, statement)
        [goes_on] = definitions(statement, point)
        if draw.random() < 0.2:
            return self.witness(statement, point, rules.assume(always))
        there = rules.specialise(rules.assume(goes_on), k)
        shown = rules.arithmetic(always.args[1], [there], seconds=0)
        return self.witness(statement, point, rules.generalise(k, shown))

    def refute_defined(self):
        """A hypothesis on a sequence whose step may be undefined, proved from its recurrence."""
        draw, x = self.draw, self.draw.choice(REALS)
        head = Term("function", draw.index(), value="r")
        first = draw.choice([head.with_args(ZERO), ONE])
        defined = Recurrence(head, (first,), Term("pow", x, draw.choice(EXPONENTS)))
        holds = Term(draw.choice(COMPARISONS), head.with_args(ONE), draw.choice(NUMBERS))
        statement = Statement("chain", (holds,), FALSE, (defined,))
        point = point_for(draw, statement)
        *_, step = definitions(statement, point)
        given = rules.assume(eq(x, number(point[x.value[0]])))
        premises = [rules.specialise(rules.assume(step), ZERO), given]
        self.witness(
            statement, point, rules.arithmetic(all_of(*statement.conditions), premises, [given], 0)
        )

    def witness(self, statement, point, fact=None):
        rules.refute(statement, point, fact)
        self.tally.witnesses.update(type(value).__name__ for value in point.values())
        self.tally.witnesses.update(["by proof"] if fact else [])
        formula = Term("and", *statement.hypotheses, statement.conclusion)
        self.count("refute", confirm(statement, point), formula)

    def judge(self, rule, statement, spots):
        if spots.failure:
            raise UnsoundError(f"{rule} accepted {statement}, but {spots.failure}")
        self.count(rule, spots.points > 0, statement.conclusion)


def plain(term):
    """With only names that a statement may have."""
    strange = sorted(s for s in term.free if s[1] == "integer" and not s[0].isalpha())
    return substitute(term, {Term("variable", value=s): ZERO for s in strange})


def run_chains(seeds, moves=tuple(MOVES), tally=None):
    tally = tally or Tally()
    for seed in seeds:
        try:
            Chain(seed, tally).run(moves)
        except UnsoundError as error:
            error.add_note(f"in the chain with seed {seed}")
            raise
    return tally
