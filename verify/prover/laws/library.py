"""The laws that a written proof may cite by name."""

from collections.abc import Callable, Mapping

from certiform.verify.kernel.building import ge, mul
from certiform.verify.kernel.rules import Fact
from certiform.verify.prover.laws import exp_log
from certiform.verify.prover.laws.deriving import X, Y, algebraic

CITABLE: Mapping[str, Callable[[], Fact]] = {
    "exp-increasing": exp_log.exp_increasing,
    "log-increasing": exp_log.log_increasing,
    "log-of-product": exp_log.log_of_product,
    "decay": exp_log.decay,
    "product": lambda: algebraic(ge(mul(X, Y)), ge(X), ge(Y)),
}


def cited(name: str) -> Fact:
    return CITABLE[name]()
