"""Evaluates a statement at the witness that the kernel accepted against it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from flint import ctx

from certiform.verify.checking.certificates.spot.example import at_example
from certiform.verify.checking.certificates.spot.meaning import Budget, Truth
from certiform.verify.kernel.draws import Law
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term

OPERATIONS = {256: 2_000_000, 16_384: 50_000}
"""By precision in bits. The most of each is more than the kernel's evaluator allows itself."""
MAX_RANGE = 200_000
WINDOW = range(-2, 33)
"""Where a "for all" with no last index is tried: past the values that a witness lists."""
WINDOW_OF_DRAWS = range(-2, 5)
"""The same with draws, where each step may double the outcomes."""

Standing = Literal["confirmed", "partly confirmed", "not confirmed", "contradicted"]


@dataclass(frozen=True)
class WitnessCheck:
    standing: Standing
    """`partly confirmed` has sides that agree to 30 digits, or a "for all" tried on the window."""
    formula: Term | None = None
    """The hypothesis, or the conclusion, that keeps it from being confirmed."""


def window_for(witness: Mapping[str, object]) -> range:
    return WINDOW_OF_DRAWS if any(isinstance(x, Law) for x in witness.values()) else WINDOW


def check_witness(statement: Statement, witness: Mapping[str, object]) -> WitnessCheck:
    """Each hypothesis must be true there, and the conclusion false or undefined."""
    budgets = {precision: Budget(count) for precision, count in OPERATIONS.items()}

    def truth(formula: Term, nearly: bool, precision: int) -> Truth:
        meaning = at_example(statement, witness, budgets[precision])
        meaning.nearly, meaning.window, meaning.max_range = nearly, window_for(witness), MAX_RANGE
        with ctx.workprec(precision):
            return meaning.truth(formula, {})

    def standing(formula: Term, wanted: tuple[Truth, ...]) -> Standing:
        for precision in budgets:
            if (found := truth(formula, False, precision)) != "unknown":
                return "confirmed" if found in wanted else "contradicted"
        is_near = truth(formula, True, min(budgets)) in wanted
        return "partly confirmed" if is_near else "not confirmed"

    checks = [WitnessCheck(standing(each, ("true",)), each) for each in statement.hypotheses]
    conclusion = statement.conclusion
    checks.append(WitnessCheck(standing(conclusion, ("false", "undefined")), conclusion))
    worst = "contradicted", "not confirmed", "partly confirmed"
    flawed = (each for level in worst for each in checks if each.standing == level)
    return next(flawed, WitnessCheck("confirmed"))
