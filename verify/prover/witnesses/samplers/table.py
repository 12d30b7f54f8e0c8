"""Which samplers draw points for a statement. A new kind of unknown adds an entry here."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.realisation import is_about_chance
from certiform.verify.kernel.statement import Statement
from certiform.verify.prover.engine.scope import Scope
from certiform.verify.prover.engine.timing import off_the_clock
from certiform.verify.prover.numbers.atoms import sequences
from certiform.verify.prover.witnesses.candidate import CandidateSampler


class Entry(NamedTuple):
    path: str
    """A module of this folder and a class in it. It is loaded when it is first needed."""
    applies: Callable[[Statement], bool]
    takes_quantifiers: bool = False

    def sampler(self, statement: Statement, scope: Scope) -> CandidateSampler:
        with off_the_clock():
            kind = resolve_name(f"{__package__}.{self.path}")
        made: CandidateSampler = kind(statement, scope)
        return made


def is_quantified(statement: Statement) -> bool:
    """Whether it binds a real, a vector or a matrix."""
    return any(term.op in OVER_VALUES for term in statement.terms)


def _has_arrays(statement: Statement) -> bool:
    """Whether a point must give a vector, a matrix or a map."""
    return any(head.op in ("matrix", "map") for head in statement.heads.values())


def _has_sequences(statement: Statement) -> bool:
    return bool(sequences(*statement.heads.values()))


def _has_family(statement: Statement) -> bool:
    return any(head.op == "map" and head.indices for head in statement.heads.values())


def _has_norms(statement: Statement) -> bool:
    """Whether it has a norm or a spectrum, of which the other samplers know nothing."""
    ops = ("eig", "sv", "pd", "matrix_root", "weighted_norm")
    return any(term.sort == "norm" or term.op in ops for term in statement.terms)


def _is_in_inner_products(statement: Statement) -> bool:
    """Whether its arrays are vectors and maps, and no matrix is made of them."""
    ops = {part.op for part in statement.terms}
    is_thin = all(ONE in part.shape for part in statement.terms if part.shape)
    return _has_arrays(statement) and is_thin and ops.isdisjoint(("entry", "psd", "inverse"))


SAMPLERS = (
    Entry("quantifier_sampler:QuantifierSampler", is_quantified, takes_quantifiers=True),
    Entry("number_sampler:NumberSampler", lambda s: not (_has_arrays(s) or _has_sequences(s))),
    Entry("sequence_sampler:SequenceSampler", lambda s: _has_sequences(s) and not _has_arrays(s)),
    Entry("gram_sampler:GramSampler", lambda s: _is_in_inner_products(s) and not _has_family(s)),
    Entry(
        "matrix_sampler:MatrixSampler", lambda s: _has_arrays(s) and not _is_in_inner_products(s)
    ),
    Entry("coordinate_sampler:CoordinateSampler", _has_arrays),
)
"""All that apply are tried, in this order."""
OF_CHANCE = Entry("draw_sampler:DrawSampler", is_about_chance)
"""It takes the chance out of a statement, and hands what is left to the others."""
OF_NORMS = Entry("norm_sampler:NormSampler", _has_norms)


def entries_for(statement: Statement) -> list[Entry]:
    if OF_CHANCE.applies(statement):
        return [OF_CHANCE]
    if OF_NORMS.applies(statement):
        return [OF_NORMS]
    found = [entry for entry in SAMPLERS if entry.applies(statement)]
    return [entry for entry in found if entry.takes_quantifiers or not is_quantified(statement)]
