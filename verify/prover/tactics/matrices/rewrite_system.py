"""All that is known of the matrices in a goal, ready to rewrite with."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import permutations

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, ZERO, eq, ge, mul, ne, sub
from certiform.verify.kernel.matrix_algebra import Combination, Word
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine import memoised
from certiform.verify.prover.engine.scope import Scope, Technique, restated
from certiform.verify.prover.engine.solver import ask_solver
from certiform.verify.prover.engine.universals import evident, plainly
from certiform.verify.prover.laws import matrix_laws
from certiform.verify.prover.laws.deriving import A, C, at
from certiform.verify.prover.laws.matrix_laws import Q
from certiform.verify.prover.laws.vector_laws import U, dot
from certiform.verify.prover.numbers import words
from certiform.verify.prover.numbers.atoms import all_atoms, atoms, has_matrices, has_op, is_inverse
from certiform.verify.prover.numbers.rational_functions import tidy
from certiform.verify.prover.numbers.words import matrix_sub
from certiform.verify.prover.squares.parameters import shown
from certiform.verify.prover.squares.setting import gathered
from certiform.verify.prover.tactics.algebra.identities import equal
from certiform.verify.prover.tactics.matrices import letter_equations
from certiform.verify.prover.tactics.matrices.completion import (
    Completion,
    Multiple,
    Rule,
    Rules,
    Zero,
    summed,
)

LONGEST_OVERLAP = 8
MOST_OVERLAPS = 80
"""Both in the first round. They grow with the effort."""
MAX_TESTED = 8
_SINGLE = Term("unit", ONE, ONE)


class System:
    def __init__(self, scope: Scope, goal: Term) -> None:
        self.scope, self.goal = scope, goal
        self.facts = [each.fact for each in gathered(scope, [goal], None)[0]]
        equations = [fact for fact in self.facts if fact.formula.op == "matrix_eq"]
        equations += letter_equations.consequences(scope, self.facts, goal)
        self._equations_given = equations
        self._reduced: dict[tuple[Fact, Term], Fact] = {}
        self.formulas = [goal, *(fact.formula for fact in (*self.facts, *equations))]
        self.seen = words.matrices_in(*map(normal, self.formulas))
        self.rules = Rules(_weights(equations, self.seen), scope.state.seconds_left)
        self._completion = Completion(self.rules, self._tidy, self._is_nonzero)
        self._tested: list[Fact] = []
        turns = (w for a in words.traces(*self.formulas) for w in words.turns(words.word_of(a)))
        self._completion.numbers = [word for word in turns if word[0].shape[0] == ONE]
        for equation in equations:
            self._completion.offer(Zero.of(equation))

    def growing(self, briefly: bool) -> Iterator[Rule]:
        """Finds more rules, and yields each."""
        effort = self.scope.state.effort
        longest = LONGEST_OVERLAP // 2 if briefly else LONGEST_OVERLAP + 2 * effort
        more = partial(self._completion.run, longest, MOST_OVERLAPS * (1 + effort))
        waiting = list(letter_equations.of_powers(self.seen))
        yield from self._completion.run(0, 1) if waiting else more()
        while usable := [(law, z) for law in waiting if (z := self._concluded(law))]:
            for law, zero in usable:
                waiting.remove(law)
                self._completion.offer(zero)
            yield from self._completion.run(3, MOST_OVERLAPS)
        yield from more() if letter_equations.powers(self.seen) else ()

    def _concluded(self, law: Fact) -> Zero | None:
        """The conclusion of a law that needs an equation and a bound, if they hold."""
        (equation, bound), conclusion = law.formula.args[0].args, law.formula.args[1]
        if (zero := self.vanishing(matrix_sub(*equation.args))) and (
            begun := plainly(self.scope, bound)
        ):
            return Zero(matrix_sub(*conclusion.args), lambda: at(law, {}, zero.fact, begun))
        return None

    def vanishing(self, matrix: Term) -> Zero | None:
        rest, taken = self._completion.simplified(matrix)
        return None if rest else summed(matrix, taken)

    def simplified(self, matrix: Term) -> tuple[Combination, Zero]:
        """What the rules leave of a matrix, and the difference."""
        rest, taken = self._completion.simplified(matrix)
        return rest, summed(matrix_sub(matrix, words.written(rest, matrix.shape)), taken)

    def reduced(self, term: Term) -> Term:
        """A number or a comparison, with its traces reduced."""
        return normal(term, tuple(formula for formula, _ in self._equations(term)))

    def follows(self, formula: Term, *premises: Fact) -> Fact:
        """By linear reasoning, once the traces are reduced."""
        found = self._equations(formula, *(fact.formula for fact in premises))
        return _rewritten(formula, found, *premises)

    def _equations(self, *terms: Term) -> list[tuple[Term, Zero]]:
        found = self.rules.equations(*terms)
        seen = {a for term in (*terms, *(f for f, _ in found)) for a in all_atoms(term)}
        for atom in sorted(seen):
            if atom.op == "sum" and atom.args[1] == atom.args[3] == ONE:
                if size := evident(self.scope, eq(atom, atom.args[2])):
                    found.append((size.formula, Zero.of(size)))
            elif atom == Term("trace", _SINGLE):
                law = letter_equations.unit_length(_SINGLE)
                length = Zero.of(memoised.detach(law, restated(law.formula.args[0])))
                square = summed(sub(mul(atom, atom), ONE), [Multiple(length)])
                found.append((eq(mul(atom, atom), ONE), square))
        return found

    def _tidy(self, number: Term) -> tuple[Term, Zero | None]:
        if all(atom.op == "variable" for atom in atoms(number)):
            return number, None
        found = self._equations(number)
        reduced = normal(number, tuple(formula for formula, _ in found))
        below = (atom.args[0] for atom in atoms(reduced) if is_inverse(atom))
        simple = tidy(reduced) if all(map(self._is_nonzero, below)) else reduced
        if simple == number:
            return number, None
        scope = self.numbers  # Later rules may rest on this step, so it must not use them.

        def prove() -> Fact:
            return _rewritten(eq(number, simple), found, equal(scope, reduced, simple))

        return simple, Zero(sub(number, simple), prove)

    def _is_nonzero(self, number: Term) -> bool:
        scope, formula = self.numbers, ne(number)
        if not has_matrices(number):
            return bool(shown(scope, formula))
        return normal(formula) in scope.known or bool(
            ask_solver(scope, formula, scope.about(formula))
        )

    @property
    def numbers(self) -> Scope:
        """A scope that has only the facts about numbers, with their traces reduced."""
        facts = [*(f for f in self.scope.facts if not has_matrices(f.formula)), *self.facts]
        facts += self._tested
        facts = [f for f in facts if not has_op(f.formula, "matrix_eq", "psd", "forall")]
        facts = [f for f in facts if not any(arg.sort == "map" for arg in f.formula.args)]
        same = (self._reduced_fact(fact) if has_matrices(fact.formula) else fact for fact in facts)
        return replace(self.scope, stated=tuple(same)).using(Technique.ABSTRACTION)

    def _reduced_fact(self, fact: Fact) -> Fact:
        if (key := (fact, self.reduced(fact.formula))) not in self._reduced:
            self._reduced[key] = self.follows(key[1], fact)
        return self._reduced[key]

    def test_equations(self) -> None:
        """Keep each inner product with an equation that says more than the rules do."""
        left_over = self._completion.left_over
        named = [each for each in self.seen if each.op == "matrix"]
        for zero in *map(Zero.of, self._equations_given), *left_over:
            others = [
                *named,
                matrix_laws.identity(zero.term),
                *([zero.term] if zero in left_over else []),
            ]
            for other in (each for each in others if each.shape == zero.term.shape):
                inner = dot(other, zero.term)
                if self._tidy(normal(inner))[0] != ZERO and len(self._tested) < MAX_TESTED:
                    self._tested.append(
                        summed(inner, [Multiple(zero, ONE, (words.turned(other),))]).fact
                    )

    @cached_property
    def positive(self) -> list[Fact]:
        """Each psd(...) that is known, and the products of an upper and a lower bound."""
        found = [fact for fact in self.facts if fact.formula.op == "psd"]
        parts = (w for fact in found for w in words.combination(fact.formula.args[0]))
        halves = (w[len(w) // 2 :] for w in parts if w and w == words.transposed(w))
        grams = [at(matrix_laws.gram(), {U: words.times(*w)}) for w in dict.fromkeys(halves)]
        products: dict[frozenset[Fact], Fact] = {}
        for pair in permutations([*found, *grams], 2):
            if frozenset(pair) not in products and (both := self._product(*pair)):
                products[frozenset(pair)] = both
        return [*found, *products.values()]

    def _product(self, lower: Fact, upper: Fact) -> Fact | None:
        """If the second is c·I less a multiple of the first."""
        [one], [other] = lower.formula.args, upper.formula.args
        first, second = words.combination(one), words.combination(other)
        lead = max(first, key=self.rules.order, default=())
        if one.shape != other.shape or not lead or lead not in second:
            return None
        if not (size := poly.as_constant(first[lead])):
            return None
        ratio = poly.scaled(second[lead], -1 / size)
        rest = words.added([(poly.constant(1), second), (ratio, first)])
        if set(rest) - {()} or not (sign := shown(self.scope, ge(poly.to_term(ratio)))):
            return None
        values = {Q: one, A: poly.to_term(ratio), C: poly.to_term(rest.get((), {}))}
        return at(matrix_laws.between_bounds(), values, lower, upper, sign)

    @cached_property
    def roots(self) -> list[Term]:
        """The square root of each positive matrix, as one more letter. No rule is added after."""
        found = []
        for fact in self.positive:
            [matrix] = fact.formula.args
            [(letter,)] = words.combination(matrix_laws.root(matrix))
            value = words.combination(matrix)
            self.rules.weights[letter] = 1 + max(map(self.rules.weight, value), default=0)
            mirror, square = map(Zero.of, matrix_laws.root_equations(fact))
            self.rules.add(Rule((words.turned(letter),), words.multiplied((letter,)), mirror))
            self.rules.add(Rule((letter, letter), value, square))
            found.append(letter)
        return list(dict.fromkeys(found))


def _rewritten(formula: Term, equations: Sequence[tuple[Term, Zero]], *premises: Fact) -> Fact:
    return rules.arithmetic(formula, premises, [restated(f, zero.fact) for f, zero in equations], 0)


def _weights(equations: Sequence[Fact], seen: Sequence[Term]) -> dict[Term, int]:
    """A letter that an equation defines weighs more than its value, so that it is replaced.

    So does an inverse, or a power, than its base.
    """
    bases = {x: x.args[-1] for x in seen if x.op in ("inverse", "matrix_product", "matrix_sum")}
    definitions = {x: list(words.combination(base)) for x, base in bases.items()}
    defined = set[Term]()

    def uses(value: Iterable[Word]) -> set[Term]:
        own = {x.args[0] if x.op == "transpose" else x for word in value for x in word}
        return own.union(*(uses(definitions[x]) for x in own if x in definitions))

    for equation in equations:
        for name, value in permutations(map(words.combination, equation.formula.args)):
            word, *others = name or [()]
            is_letter = not others and len(word) == 1 and word[0].op != "transpose"
            if is_letter and word[0] not in {*defined, *uses(value)}:
                definitions[word[0]] = list(value)
                defined.add(word[0])

    def weight(letter: Term) -> int:
        value = definitions.get(letter.args[0] if letter.op == "transpose" else letter, ())
        return 1 + 2 * sum(weight(each) for word in value for each in word)

    return {letter: weight(letter) for letter in definitions}
