"""A claim and its steps for reading, with short names for the formulas that recur."""

from collections.abc import Sequence
from dataclasses import dataclass

from certiform.verify.kernel.names import appearance
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.noise import DISTRIBUTION, noises_of
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.legible import renamed, sequence_names, unshadowed
from certiform.verify.language.printing.shorthand import Abbreviation, Shorthand
from certiform.verify.language.printing.text import bare_equation
from certiform.verify.language.printing.variables import kinds_text


@dataclass(frozen=True)
class Shown:
    kinds: str
    """Such as "for all real x, integers n"."""
    definitions: tuple[Term, ...]
    """The equations of the recurrences, and of the short names."""
    hypotheses: tuple[Term, ...]
    conclusion: Term
    steps: tuple[ProvedStep, ...]


def show(
    statement: Statement,
    steps: Sequence[ProvedStep] = (),
    abbreviations: Sequence[Abbreviation] = (),
) -> Shown:
    stated = *statement.equations, *statement.hypotheses, statement.conclusion
    proved = [each for step in steps for each in (step.formula, *step.assuming)]
    shorthand = Shorthand(abbreviations, (*stated, *proved))
    sequences = sequence_names((*stated, *proved))
    taken = {appearance(name) for name, _ in statement.symbols}

    def legible(term: Term) -> Term:
        return unshadowed(renamed(term, sequences), taken)

    def short(term: Term) -> Term:
        return legible(shorthand.shorten(term))

    recurrences = tuple(short(bare_equation(each)) for each in statement.equations)
    unsaid = DISTRIBUTION if noises_of(statement) else ()  # The kinds say "noise".
    hypotheses = tuple(short(each) for each in statement.hypotheses if each not in unsaid)
    conclusion = short(statement.conclusion)
    lines = tuple(
        ProvedStep(step.text, short(step.formula), tuple(map(short, step.assuming)))
        for step in steps
    )
    definitions = *recurrences, *map(legible, shorthand.definitions())
    return Shown(kinds_text(statement, sequences), definitions, hypotheses, conclusion, lines)
