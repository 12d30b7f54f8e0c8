"""Chains of the kernel's rules. A move proposes something plausible, which may well be false."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from certiform.verify.checking.certificates.spot.check import spot_check
from certiform.verify.checking.certificates.spot.example import example_point
from certiform.verify.checking.certificates.spot.meaning import Budget
from certiform.verify.checking.certificates.spot.search import Search
from certiform.verify.kernel import rules
from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import FALSE, ZERO, add, all_of, eq, mul, number
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.obligations import induction_cases, monotone_condition
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from tests.verify.kernel.chain_oracle import UnsoundError, hold
from tests.verify.kernel.chain_terms import INTEGERS, NUMBERS, REALS, Terms, same

LENGTH = 12
MOVES = {
    "normalise": 8,
    "instance": 8,
    "rewrite": 3,
    "renormalise": 3,
    "guess": 2,
    **dict.fromkeys(("assume", "discharge", "detach", "generalise", "specialise", "textbook"), 1),
    **dict.fromkeys(("induction", "monotone", "ball", "lemma", "refute", "contradict"), 1),
}
"""Each with its weight."""


@dataclass
class Tally:
    moves: int = 0
    refused: int = 0
    made: Counter = field(default_factory=Counter)
    tested: Counter = field(default_factory=Counter)
    """By rule: the results that the oracle could decide."""
    operators: set = field(default_factory=set)
    """Those in such results."""


class Chain:
    def __init__(self, seed, tally):
        self.draw, self.tally, self.facts = Terms(seed), tally, []

    def run(self):
        self.keep(self.assume())
        for move in self.draw.choices(list(MOVES), list(MOVES.values()), k=LENGTH):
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

    def renormalise(self):
        fact = self.earlier()
        return rules.arithmetic(normal(fact.formula), [fact], seconds=0)

    def rewrite(self):
        term = self.draw.term()
        parts = [part for part in term.subterms() if part.sort != "boolean" and part.free]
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
            if term.symbol:
                indices = INTEGERS[: len(term.indices)]
                heads[term.symbol] = term.with_args(*term.shape, *indices)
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
        return rules.generalise(self.draw.index(), self.earlier())

    def specialise(self):
        fact = self.earlier("forall")
        if fact.formula.op != "forall":
            fact = self.keep(self.generalise())
        return rules.specialise(fact, self.draw.integer(1))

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

    def point(self):
        reals = {name: self.draw.choice(NUMBERS).value for name in "xyfg"}
        return reals | {i.value[0]: Fraction(self.draw.randint(0, 2)) for i in INTEGERS}

    def plain(self):
        """A formula with names that a statement may have."""
        formula = self.draw.formula(1)
        strange = sorted(s for s in formula.free if s[1] == "integer" and not s[0].isalpha())
        return substitute(formula, {Term("variable", value=s): ZERO for s in strange})

    def lemma(self):
        """The normal form may be defined where the hypothesis is not, or the other way round."""
        formula, point = self.plain(), self.point()
        if rules.decide(formula, point) is not rules.Truth.TRUE:
            formula = Term("not", formula)
        conclusion = self.draw.choice([normal(formula), Term("or", self.plain(), formula)])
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
        statement, point = Statement("chain", (), self.plain()), self.point()
        rules.refute(statement, point)
        budget = Budget(5000)
        cells = example_point(statement, point, budget)
        truth = Search((), (), self.draw, budget).at(cells).truth(statement.conclusion, {})
        if truth == "true":
            raise UnsoundError(f"refute accepted {point} against {statement}")
        self.count("refute", truth != "unknown", statement.conclusion)

    def judge(self, rule, statement, spots):
        if spots.failure:
            raise UnsoundError(f"{rule} accepted {statement}, but {spots.failure}")
        self.count(rule, spots.points > 0, statement.conclusion)


def run_chains(seeds):
    tally = Tally()
    for seed in seeds:
        try:
            Chain(seed, tally).run()
        except UnsoundError as error:
            error.add_note(f"in the chain with seed {seed}")
            raise
    return tally
