"""Points for a statement with a "for all" over reals or vectors, an `inf`, a `sup` or an `argmin`.

The other samplers draw for a statement that has none of these. It is equivalent where each body is
quadratic, and otherwise only alike: the kernel judges each point on the statement itself.

A witness has quadratic functions, or on a line a multiple of Huber's function, |x|, softplus or
1 − cos.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from certiform.verify.kernel.building import (
    all_of,
    conjuncts,
)
from certiform.verify.kernel.extrema import qualifies
from certiform.verify.kernel.kinds import memberships
from certiform.verify.kernel.operators import EXTREMA
from certiform.verify.kernel.rules import RefusedError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import apart
from certiform.verify.kernel.terms import Symbol, Term
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.state import FAILURES
from certiform.verify.prover.numbers.atoms import has_matrices
from certiform.verify.prover.witnesses.candidate import Candidate, CandidateSampler, Outlook
from certiform.verify.prover.witnesses.elimination import eliminated
from certiform.verify.prover.witnesses.samplers.coordinate_sampler import CoordinateSampler
from certiform.verify.prover.witnesses.samplers.formula_sampler import FormulaSampler
from certiform.verify.prover.witnesses.samplers.table import entries_for, is_quantified


class QuantifierSampler:
    def __init__(self, statement: Statement, scope: Scope) -> None:
        taken = {*statement.symbols, *statement.domain.starts}
        given = all_of(*statement.hypotheses)
        own = (x for x in given.subterms() if x.op in EXTREMA and x.free <= given.free)
        hypotheses = (*statement.hypotheses, *(qualifies(each, each) for each in own))
        conclusion = _freed(statement.conclusion, taken)
        statement = replace(statement, hypotheses=hypotheses, conclusion=conclusion)
        if is_quantified(statement) and any(map(has_matrices, statement.terms)):
            self._samplers: list[CandidateSampler] = [CoordinateSampler(statement, scope)]
            if memberships(statement):
                self._samplers.insert(0, FormulaSampler(statement, scope))
            return
        parts = (x for each in hypotheses for x in conjuncts(eliminated(each)))
        recurrences = (replace(r, step=eliminated(r.step)) for r in statement.recurrences)
        plain = Statement(
            statement.id, (*parts,), eliminated(statement.conclusion), (*recurrences,)
        )
        if is_quantified(plain):
            raise RefusedError("a quantifier is left")
        self._samplers = [each.sampler(plain, scope) for each in entries_for(plain)]

    def candidates(self, effort: int) -> Iterator[Candidate]:
        for sampler in self._samplers:
            with suppress(*FAILURES):
                yield from map(_doubted, sampler.candidates(effort))


def _doubted(candidate: Candidate) -> Candidate:
    """A failure of the statement that is only alike casts no suspicion on the claim."""
    return candidate._replace(check=lambda sample: min(candidate.check(sample), Outlook.TIE))


def _freed(conclusion: Term, taken: set[Symbol]) -> Term:
    """Without each "for all" that a witness refutes with one value, which it then shows."""
    args = conclusion.args
    if conclusion.op == "every":
        u, body = apart(conclusion, taken).args
        return _freed(body, taken.union(u.free))
    if conclusion.op == "and":
        return all_of(*(_freed(arg, taken) for arg in args))
    is_guarded = conclusion.op == "implies"
    return conclusion.with_args(args[0], _freed(args[1], taken)) if is_guarded else conclusion
