"""Hands a comparison of traces to the prover for vectors, with a name for each word."""

from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.kernel import polynomial as poly
from certiform.verify.kernel import rules
from certiform.verify.kernel.building import TRUE, all_of, eq, ge
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.rules import Fact
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.prover.engine.derivation import derivation
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.laws.vector_laws import dot, norm_positive
from certiform.verify.prover.numbers.atoms import has_matrices, replaced
from certiform.verify.prover.tactics.matrices.rewrite_system import System
from certiform.verify.prover.tactics.matrices.word_basis import Vector, Vectors, pairs
from certiform.verify.prover.tactics.vectors import inner_products


def by_squares(system: System, space: Vectors, vectors: Sequence[Vector], across: bool) -> Fact:
    """The system's goal. Unless `across`, a word with a root gives only the sign of its square."""
    named = [each for each in vectors if across or each.word == each.middle]
    names = {v: Term("matrix", *v.shape, value=f"#v{at}") for at, v in enumerate(named)}
    table, equations = _inner_products(space, names)
    numbers = system.numbers
    given: dict[Term, list[Fact] | Vector] = {each: [] for each in equations}
    given |= {ge(poly.to_term(space.inner(v, v))): v for v in vectors if v not in names}
    given |= {f.formula: [f] for f in numbers.facts if has_matrices(f.formula)}
    goal = replaced(system.reduced(system.goal), table)
    sources = {replaced(system.reduced(f), table): s for f, s in given.items()}
    sources = {f: source for f, source in sources.items() if normal(f) != TRUE}
    plain = tuple(fact for fact in numbers.facts if not has_matrices(fact.formula))
    inner = replace(numbers, stated=plain, recurrences=()).assuming(all_of(*sources), told=False)
    general = inner_products.prove(inner, goal)

    values = {name: vector.term for vector, name in names.items()}
    used = [formula for formula in sources if formula in general.assumptions]
    fact = general
    for formula in reversed(used):
        fact = rules.discharge(formula, fact)
    fact = rules.instance(fact, values)
    for source in map(sources.__getitem__, used):
        premises = [norm_positive(source.term)] if isinstance(source, Vector) else source
        fact = rules.detach(fact, system.follows(fact.formula.args[0], *premises))
    _retell(inner, general, values)
    return system.follows(system.goal, fact)


def _inner_products(
    space: Vectors, names: dict[Vector, Term]
) -> tuple[dict[Term, Term], list[Term]]:
    """The traces that are inner products of two names, and an equation for each other product."""
    table: dict[Term, Term] = {}
    equations = []
    for one, other in [*((each, each) for each in names), *pairs(list(names))]:
        product, value = (
            dot(names[one], names[other]),
            poly.to_term(space.inner(one, other)),
        )
        if value.op == "trace" and value not in table:
            table[value] = product
        else:
            equations.append(eq(product, value))
    return table, equations


def _retell(scope: Scope, fact: Fact, values: dict[Term, Term]) -> None:
    """The account of a proof speaks of the words, and not of their names."""
    accounts = scope.state.accounts
    for part in (each for each in derivation(fact) if each in accounts):
        lines = [line for line in accounts[part] if line.formula.op != "eq"]
        accounts[part] = tuple(
            ProvedStep(line.text, substitute(line.formula, values), line.assuming) for line in lines
        )
