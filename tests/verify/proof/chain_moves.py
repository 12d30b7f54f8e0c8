"""Chains of the kernel's rules. A move proposes something plausible, which may well be false."""

from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

from tests.verify.proof.chain_oracle import UnsoundError, hold
from tests.verify.proof.chain_terms import INTEGERS, NUMBERS, REALS, Terms, same
from verify.certificates.spot.check import example_point, spot_check
from verify.certificates.spot.meaning import Budget
from verify.certificates.spot.search import Search
from verify.proof import kernel
from verify.proof.logic.axioms import TEXTBOOK
from verify.proof.logic.building import FALSE, ZERO, add, all_of, eq, mul, number
from verify.proof.logic.normal import normal
from verify.proof.logic.obligations import induction_cases, monotone_condition
from verify.proof.logic.operators import COMPARISONS
from verify.proof.logic.polynomial import TooLargeError
from verify.proof.logic.statement import Statement
from verify.proof.logic.substitution import substitute
from verify.proof.logic.terms import MalformedError, Term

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
            except (kernel.RefusedError, MalformedError, TooLargeError, RecursionError):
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
        return kernel.assume(self.draw.formula(1))

    def textbook(self):
        return kernel.textbook(self.draw.choice(sorted(TEXTBOOK)))

    def normalise(self):
        term = self.draw.term()
        return kernel.arithmetic(same(term, normal(term)), seconds=0)

    def renormalise(self):
        fact = self.earlier()
        return kernel.arithmetic(normal(fact.formula), [fact], seconds=0)

    def rewrite(self):
        term = self.draw.term()
        parts = [part for part in term.subterms() if part.sort != "boolean" and part.free]
        parts = self.draw.sample(parts, min(len(parts), self.draw.randint(1, 2)))
        rewrites = [kernel.assume(eq(part, self.draw.like(part))) for part in parts]
        if self.draw.random() < 0.3:
            rewrites.append(self.earlier("eq"))
        result = normal(term, tuple(fact.formula for fact in rewrites))
        return kernel.arithmetic(same(term, result), [], rewrites, seconds=0)

    def guess(self):
        """Another relation between two sides that some fact compares."""
        premises = [self.earlier(), self.earlier()]
        found = [t for fact in premises for t in fact.formula.subterms() if t.op in COMPARISONS]
        sides = self.draw.choice(found).args if found else REALS
        return kernel.arithmetic(Term(self.draw.choice(COMPARISONS), *sides), premises, seconds=0)

    def instance(self):
        fact = self.earlier()
        heads = {}
        for term in all_of(fact.formula, *sorted(fact.assumptions)).subterms():
            if term.symbol:
                indices = INTEGERS[: len(term.indices)]
                heads[term.symbol] = term.with_args(*term.shape, *indices)
        heads = list(heads.values()) or REALS
        chosen = self.draw.sample(heads, min(len(heads), self.draw.randint(1, 2)))
        return kernel.instance(fact, {head: self.draw.like(head) for head in chosen})

    def discharge(self):
        fact = self.earlier()
        return kernel.discharge(
            self.draw.choice([*sorted(fact.assumptions), self.draw.formula(0)]), fact
        )

    def detach(self):
        implication = self.earlier("implies")
        if implication.formula.op != "implies":
            implication = self.keep(self.discharge())
        condition = kernel.assume(normal(implication.formula.args[0]))
        return kernel.detach(implication, self.draw.choice([condition, condition, self.earlier()]))

    def generalise(self):
        return kernel.generalise(self.draw.index(), self.earlier())

    def specialise(self):
        fact = self.earlier("forall")
        if fact.formula.op != "forall":
            fact = self.keep(self.generalise())
        return kernel.specialise(fact, self.draw.integer(1))

    def induction(self):
        draw = self.draw
        n, start = draw.index(), draw.integer(0)
        growing = add(mul(draw.choice(NUMBERS), n), draw.real(1))
        body = Term(draw.choice(["ge", "gt", "ge", "le"]), growing, draw.real(0))
        claim = Term("forall", n, Term("implies", Term("ge", n, start), body))
        base, step = induction_cases(claim)
        base = draw.choice([base, base, base, substitute(body, {n: draw.integer(0)})])
        step = kernel.generalise(n, kernel.arithmetic(step.args[1], seconds=0))
        return kernel.induction(claim, kernel.assume(base), step)

    def monotone(self):
        draw = self.draw
        x, strict = draw.choice(REALS), draw.random() < 0.5
        f = add(mul(draw.choice(NUMBERS), x), draw.real(1, x))
        low, high = draw.choice(NUMBERS), draw.real(0)
        positive = kernel.instance(kernel.textbook("exp-positive"), {REALS[0]: x})
        condition = monotone_condition(f, x, low, high, strict)
        slope = kernel.arithmetic(condition, [positive], seconds=0)
        return kernel.monotone(f, x, low, high, strict, slope)

    def ball(self):
        draw = self.draw
        pinned = {draw.index(): number(draw.randint(0, 2)) for _ in range(8)}
        formula = substitute(draw.formula(1), pinned)
        box = {x: tuple(sorted(end.value for end in draw.sample(NUMBERS, 2))) for x in REALS}
        try:
            return kernel.ball(formula, box, 8)
        except kernel.RefusedError:
            return kernel.ball(Term("not", formula), box, 8)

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
        if kernel.decide(formula, point) is not kernel.Truth.TRUE:
            formula = Term("not", formula)
        conclusion = self.draw.choice([normal(formula), Term("or", self.plain(), formula)])
        statement = Statement("chain", (formula,), conclusion)
        given = [kernel.assume(each) for each in statement.conditions]
        proof = kernel.arithmetic(statement.goal, given, seconds=0)
        proved = kernel.conclude(statement, proof, point)
        self.judge("conclude", statement, spot_check(statement, point))
        return kernel.lemma(proved)

    def contradict(self):
        formula = self.plain()
        other = Term("not", self.draw.choice([formula, normal(formula), self.plain()]))
        statement = Statement("chain", (formula, other), FALSE)
        given = [kernel.assume(each) for each in statement.conditions]
        kernel.contradict(statement, kernel.arithmetic(FALSE, given, seconds=0))
        self.judge("contradict", statement, spot_check(statement, vacuous=True))

    def refute(self):
        statement, point = Statement("chain", (), self.plain()), self.point()
        kernel.refute(statement, point)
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
