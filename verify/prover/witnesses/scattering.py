"""Points across scales, along boundaries, and where an operation leaves its domain."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from certiform.verify.kernel.building import ONE, conjuncts, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import COMPARISONS, SMOOTH
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.prover.numbers.atoms import is_iterated, size, variables
from certiform.verify.prover.numbers.sampling import Sample, Sampler


def sampler_of(statement: Statement, check_time: Callable[[], object]) -> Sampler:
    formulas = [part for each in statement.conditions for part in conjuncts(each)]
    unknowns = [x for each in (statement.conclusion, *statement.equations) for x in variables(each)]
    return Sampler(
        formulas, unknowns, statement.recurrences, _critical(statement.conclusion), check_time
    )


def scattered(statement: Statement, sampler: Sampler, effort: int) -> Iterator[Sample]:
    """Plain numbers first, then ever wilder ones."""
    if any(map(is_iterated, (statement.conclusion, *statement.hypotheses))):
        rounds = (
            [(40, 1, 8), (20, 6, 60), (8, 30, 10**40)]
            if not effort
            else [(60, 12, 290), (25, 30, 10**40)]
        )
    else:
        rounds = (
            [(60, 1, 20), (120, 30, 10**40)]
            if not effort
            else [(500, 6, 10**40), (500, 45, 10**60)]
        )
    for count, digits, largest in rounds:
        yield from sampler.samples(count, digits, largest)


def _critical(formula: Term) -> list[Term]:
    """Terms at whose zeros a formula is undefined, has a corner, or is tight."""
    found = []
    for term in formula.subterms():
        if term.op in (*COMPARISONS, "min", "max"):
            found.append(sub(*term.args[:2]))
        elif term.op == "tan":
            found += [term.args[0], Term("cos", *term.args)]
        elif term.op in (*SMOOTH, "abs", "sign", "floor", "ceil"):
            found += [term.args[0], sub(term.args[0], ONE)]
        elif term.op == "pow":
            found.append(term.args[0])
        elif term.op == "mod":
            found.append(term.args[1])
    critical = []
    for term in found[:40]:
        with suppress(TooLargeError):
            critical.append(normal(term))
    return [term for term in dict.fromkeys(critical) if size(term) < 300]


def counted(statement: Statement, example: Sample) -> Iterator[Sample]:
    """Each integer in turn runs up the powers of ten, and through its first values."""
    whole = [n for n in example.numbers if n.sort == "integer"]
    count = (100 if is_iterated(statement.conclusion) else 3_000) // max(len(whole), 1)
    for n in whole if not example.origins else ():
        ladder = (digit * 10**zeros for zeros in range(2, 16) for digit in (1, 3))
        yield from (example.moved(n, fmpq(k)) for k in (*ladder, *range(-count // 10, count)))
