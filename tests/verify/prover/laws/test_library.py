"""Every law is derived, and assumes nothing."""

import inspect
import pkgutil
from importlib import import_module

import pytest

from certiform.verify.kernel.building import ONE, TRUE, ZERO
from certiform.verify.kernel.rules import Fact
from certiform.verify.prover import laws
from certiform.verify.prover.laws import library

FOLDS = [(op,) for op in ("sum", "product", "range_min", "range_max")]
WAVES, ARCS, SIDES = [("sin",), ("cos",)], [("asin",), ("acos",), ("atan",)], [(1,), (-1,)]
ARGUMENTS = {
    "by_logs": [("ge",), ("gt",), ("eq",)],
    "cleared": [(1,), (3,)],
    "congruent": FOLDS,
    "shifted": FOLDS,
    "split": FOLDS,
    "reflected": FOLDS[:2],
    "beyond_each_term": FOLDS[2:],
    "keeps": [("sum", "ge", ZERO), ("sum", "gt", ZERO), ("product", "le", ONE)],
    "contraction": [(True,), (False,)],
    "holder": [(2,), (3,)],
    "with_tail": SIDES,
    "diverges": SIDES,
    "geometric_decay": [(2,)],
    "outgrown": [(1,)],
    "of_sum": WAVES,
    "of_opposite": WAVES,
    "signs": WAVES,
    "order": [*WAVES, ("atan",)],
    "at_part_of_pi": [(parts,) for parts in (1, 2, 3, 4, 6)],
    "of_arc": [(*wave, *arc) for wave in WAVES for arc in ARCS],
    "arc_range": ARCS,
    **dict.fromkeys(("hoeffding_lemma", "bernstein_lemma", "plus_known"), ((True,), (False,))),
}


def each_law():
    """The cached functions. Those that take a formula or give no single fact are no laws."""
    for found in pkgutil.iter_modules(laws.__path__, f"{laws.__name__}."):
        for name, law in vars(import_module(found.name)).items():
            if hasattr(law, "cache_info") and law.__module__ == found.name and name[0] != "_":
                signature = inspect.signature(law, eval_str=True)
                takes = signature.parameters or signature.return_annotation is not Fact
                for arguments in ARGUMENTS.get(name, []) if takes else [()]:
                    yield pytest.param(law, arguments, id=name)


@pytest.mark.parametrize(("law", "arguments"), list(each_law()))
def test_a_law_is_derived_and_assumes_nothing(law, arguments):
    fact = law(*arguments)
    assert not fact.assumptions
    assert fact.formula != TRUE


@pytest.mark.parametrize("name", library.CITABLE)
def test_a_written_proof_can_cite_a_law_by_name(name):
    assert not library.cited(name).assumptions
