"""A polynomial as squares times its hypotheses. Each monomial is a vector of dimension 1."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations, combinations_with_replacement

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import ONE, add, all_of, eq, ge, mul, number, power, variable
from certiform.verify.kernel.normal import expanded
from certiform.verify.kernel.rules import Fact, RefusedError
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.engine.scope import Scope, restated
from certiform.verify.prover.laws import inference
from certiform.verify.prover.numbers import polynomial_rings
from certiform.verify.prover.numbers.atoms import has_matrices, sqrt, variables
from certiform.verify.prover.squares.gram_proof import nonnegative

MAX_MONOMIALS = 20
_SIZE = variable("#size", "integer")
_UNIT = Term("identity", ONE)


def by_squares(scope: Scope, term: Term, facts: Sequence[Fact]) -> Fact:
    """term ≥ 0. Each fact says that a polynomial is at least 0, or is 0."""
    names = variables(all_of(ge(term), *(fact.formula for fact in facts)))
    degrees = [
        list(polynomial_rings.graded(polynomial_rings.read(t, names)))
        for t in (term, *(f.formula.args[0] for f in facts))
    ]
    is_form = all(len(each) == 1 for each in degrees)
    top = max(degrees[0]) + (0 if is_form else max(degrees[0]) % 2)

    def monomials(weight: Term, share: int) -> list[Term]:
        """Those that bring the weight up to the top degree, if they are taken `share` times."""
        room, over = divmod(top - int(polynomial_rings.read(weight, names).total_degree()), share)
        sizes = range(room + 1) if not is_form else [room] if room >= 0 and not over else []
        return [mul(*some) for k in sizes for some in combinations_with_replacement(names, k)]

    signs = [fact for fact in facts if fact.formula.op == "ge"]
    weights = [
        restated(ge(ONE)),
        *signs,
        *(inference.product(*two) for two in combinations(signs, 2)),
    ]
    if len(signs) == 3:
        weights.append(reduce(inference.product, signs))
    naming, given, roots = _Naming(), dict[Term, list[Fact]](), []
    for fact in weights:
        weight, _ = fact.formula.args
        if len(basis := monomials(weight, 2)) == 1:
            given[ge(mul(weight, *basis, *basis))] = [
                inference.product(fact, inference.squared(mul(*basis)))
            ]
        elif basis:
            given |= {each: [] for each in naming.block(weight, basis)}
            if weight != ONE:
                roots.append(
                    restated(eq(power(sqrt(weight), 2), weight), inference.root(sqrt(weight), fact))
                )
    if len(naming.values) > MAX_MONOMIALS:
        raise RefusedError(f"a sum of squares would have more than {MAX_MONOMIALS} monomials")
    for fact in (each for each in facts if each.formula.op == "eq"):
        multiples = (inference.multiple(each, fact) for each in monomials(fact.formula.args[0], 1))
        given |= {each.formula: [each] for each in multiples}
    linear = {f.with_args(*map(naming.linear, f.args)): source for f, source in given.items()}
    inner = scope.blank().assuming(all_of(*linear), told=False)
    general = nonnegative(inner, naming.linear(term))
    for part in derivation(general):  # Its account would speak of vectors.
        scope.state.accounts.pop(part, None)
    used = [formula for formula in linear if formula in general.assumptions]
    law = rules.instance(rules.discharge(all_of(*used), general), {_SIZE: ONE, **naming.values})
    return rules.arithmetic(ge(term), [law, *(f for each in used for f in linear[each])], roots, 0)


class _Naming:
    """Each monomial becomes an inner product of two named vectors, or an unknown of its own."""

    def __init__(self) -> None:
        self.values: dict[Term, Term] = {}
        self._table: dict[poly.Monomial, Term] = {}

    def block(self, weight: Term, basis: Sequence[Term]) -> Iterator[Term]:
        """Names √weight times each monomial, and yields what their inner products equal."""
        named = {self._name(mul(sqrt(weight), each)): each for each in basis}
        for one, other in combinations_with_replacement(named, 2):
            value, inner = mul(weight, named[one], named[other]), Term("dot", one, other)
            (monomial, coefficient), *others = expanded(value).items()
            if others or coefficient != 1 or monomial in self._table:
                yield eq(inner, value)
            else:
                self._table[monomial] = inner

    def linear(self, term: Term) -> Term:
        if has_matrices(term):
            return term
        for monomial in (each for each in expanded(term) if each not in self._table):
            name = Term("matrix", ONE, ONE, value=f"#u{len(self.values)}")
            self.values[name] = Term("scale", poly.to_term({monomial: Fraction(1)}), _UNIT)
            self._table[monomial] = Term("trace", name)
        return add(*(mul(number(c), self._table[m]) for m, c in expanded(term).items()))

    def _name(self, value: Term) -> Term:
        name = Term("matrix", _SIZE, ONE, value=f"#m{len(self.values)}")
        self.values[substitute(name, {_SIZE: ONE})] = Term("scale", value, _UNIT)
        return name
