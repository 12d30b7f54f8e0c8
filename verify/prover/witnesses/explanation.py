"""What goes wrong at a witness, or why an example is missing, in words."""

from contextlib import suppress

from flint import arb, ctx

from certiform.verify.kernel import numbers
from certiform.verify.kernel.building import FALSE, conjuncts, number, range_of
from certiform.verify.kernel.evaluation import PRECISIONS, Evaluator, Point, Truth, decide
from certiform.verify.kernel.numbers import Number, UnknownError
from certiform.verify.kernel.operators import COMPARISONS
from certiform.verify.kernel.outcomes import body_of
from certiform.verify.kernel.realisation import Realisation, is_about_chance
from certiform.verify.kernel.rules import Judgement
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.printing.text import text
from certiform.verify.prover.numbers import balls
from certiform.verify.prover.numbers.atoms import has_matrices
from certiform.verify.prover.numbers.indices import is_recursive, range_in
from certiform.verify.prover.numbers.sampling import sample_of
from certiform.verify.prover.witnesses.unroll import first_cases

MAX_EXACT_DIGITS = 40
FIRST_CASES, FIRST_CASES_WITH_DRAWS = 60, 5
_COMPARED = *COMPARISONS, "matrix_eq"


def describe_failure(statement: Statement, point: Point) -> str:
    """Both sides of the comparison that fails, or the operation that is undefined."""
    return evaluated_failure(statement, point) or "the conclusion fails there, by a proof"


def evaluated_failure(statement: Statement, point: Point) -> str:
    """The same, or nothing if evaluation does not show it."""
    if is_about_chance(statement):
        return _by_chance(statement, point)
    conclusion = first_cases(statement.conclusion, FIRST_CASES)
    for precision in PRECISIONS:
        with ctx.workprec(precision):
            evaluator = Evaluator(point, statement.recurrences)
            try:
                if (truth := evaluator.truth(conclusion)) is not Truth.UNKNOWN:
                    return "" if truth is Truth.TRUE else _describe(conclusion, evaluator)
            except UnknownError:
                continue
    return ""


def _by_chance(statement: Statement, point: Point) -> str:
    """A mean that does not exist, or else what fails once the chance is taken out."""
    there = Realisation(statement, point)

    def fails(formula: Term) -> bool:
        with suppress(MalformedError):
            holds = there.of(statement.domain.holds(formula), -1)
            return decide(holds, point, there.recurrences) is Truth.FALSE
        return False

    def described(formula: Term) -> str:
        for place, part in _cases(formula, Evaluator(point)):
            if fails(part):
                return place + described(part)
        for part in conjuncts(statement.domain.holds(formula)):
            if part.op == "integrable" and fails(part):
                return f"the mean of {text(body_of(part.args[0]))} does not exist"
        is_at_outcome = formula.op == "almost_surely"
        with suppress(MalformedError):
            plain = Statement(statement.id, (), there.of(formula, -1), there.recurrences)
            is_compared = (body_of(formula) if is_at_outcome else formula).op in _COMPARED
            if is_compared and plain.conclusion != FALSE:
                found = evaluated_failure(plain, point)
                return found and "with positive probability, " * is_at_outcome + found
        return f"{text(formula)} does not hold"

    return described(first_cases(statement.conclusion, FIRST_CASES_WITH_DRAWS))


def _cases(formula: Term, evaluator: Evaluator) -> list[tuple[str, Term]]:
    """The parts that must all hold, each after the words for its place."""
    if formula.op in ("and", "implies"):
        return [("", part) for part in formula.args[formula.op == "implies" :]]
    with suppress(ArithmeticError):
        if formula.op == "forall" and (found := range_of(formula)):
            index, (first, last) = formula.args[0], map(evaluator.value, found[:2])
            return [
                (f"at {text(index)} = {at}, ", substitute(found[2], {index: number(at)}))
                for at in range(int(first), int(last) + 1)
            ]
    return []


def _describe(formula: Term, evaluator: Evaluator) -> str:
    for place, part in _cases(formula, evaluator):
        if evaluator.truth(part) in (Truth.FALSE, Truth.UNDEFINED):
            return place + _describe(part, evaluator)
    if evaluator.truth(formula) is Truth.UNDEFINED and evaluator.undefined:
        return f"{text(evaluator.undefined[0])} is undefined: {evaluator.undefined[1]}"
    if formula.op == "psd":
        rows = (", ".join(map(_number, row)) for row in evaluator.value(formula.args[0]))
        return f"[[{'], ['.join(rows)}]] is not symmetric and positive semidefinite"
    if formula.op not in _COMPARED:
        return f"{text(formula)} is false"
    left, right = (evaluator.value(side) for side in formula.args)
    if formula.op == "matrix_eq":
        return next(
            f"in row {row}, column {column}, {_sides(one, other)}"
            for row, rows in enumerate(zip(left, right, strict=True), 1)
            for column, (one, other) in enumerate(zip(*rows, strict=True), 1)
            if 0 not in numbers.signs(one - other)
        )
    return _sides(left, right)


def _sides(left: Number, right: Number) -> str:
    shown = f"the left side is {_number(left)} and the right side is {_number(right)}"
    close = _number(left) == _number(right) and 0 not in numbers.signs(left - right)
    return shown + (f"; left minus right is {_number(left - right)}" if close else "")


def _number(value: Number) -> str:
    if numbers.is_exact(value) and value.height_bits() < 3 * MAX_EXACT_DIGITS:
        return str(value)
    return f"about {arb(value).str(12, radius=False)}"


def failure(refutation: Judgement) -> str:
    """Both sides at a witness. Where it took a proof, they are estimates."""
    statement, point = refutation.statement, refutation.point or {}
    if refutation.point_fact is None or is_about_chance(statement):
        return describe_failure(statement, point)
    stated = Term("and", *statement.hypotheses, statement.conclusion)
    is_quantified = any(term.op == "forall" for term in stated.subterms())
    if (is_quantified or has_matrices(stated)) and (found := evaluated_failure(statement, point)):
        return found
    parts = () if has_matrices(stated) else conjuncts(statement.conclusion)
    values = sample_of(statement, point).values if parts else {}
    for part in parts:
        if part.op in COMPARISONS and balls.truth(part, values) is False:
            left, right = (balls.value(side, values).str(9, radius=False) for side in part.args)
            sides = f"the left side is about {left} and the right side is about {right}"
            return f"{sides}; a proof settles how they compare"
    return "the conclusion is false or undefined there, by a proof"


def missing_example(statement: Statement) -> str:
    """A sequence that a hypothesis fixes needs a closed form, and a recurrence needs none."""
    ranges = (range_in(each) for each in statement.hypotheses if each.op == "forall")
    endless = (each for each in ranges if each.last is None and each.body.op == "eq")
    has_recursion = any(is_recursive(each.body, each.counter) for each in endless)
    advice = (
        "; write a recursion that has no closed form under `recurrence`" if has_recursion else ""
    )
    return f"the conclusion follows, but no point is found that satisfies the hypotheses{advice}"
