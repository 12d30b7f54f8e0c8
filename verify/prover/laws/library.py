"""The laws that a written proof may cite by name.

A written proof can cite a law as `Law("name")` once it is listed here.
"""

from collections.abc import Callable, Mapping

from certiform.verify.kernel.building import ge, mul
from certiform.verify.kernel.rules import Fact
from certiform.verify.prover.laws import exp_log, expectation_laws, matrix_laws, sampling_laws
from certiform.verify.prover.laws.deriving import X, Y, algebraic

CITABLE: Mapping[str, Callable[[], Fact]] = {
    "exp-increasing": exp_log.exp_increasing,
    "log-increasing": exp_log.log_increasing,
    "log-of-product": exp_log.log_of_product,
    "decay": exp_log.decay,
    "product": lambda: algebraic(ge(mul(X, Y)), ge(X), ge(Y)),
    "orthogonal-units": matrix_laws.orthogonal_units,
    "mean-of-sum": lambda: expectation_laws.mean_of_sum(False),
    "independent-matrices": lambda: sampling_laws.independent_product(True),
}


def cited(name: str) -> Fact:
    return CITABLE[name]()
