"""A claim and its steps for reading, with short names for the formulas that recur."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from certiform.verify.kernel.building import eq
from certiform.verify.kernel.names import appearance
from certiform.verify.kernel.statement import Recurrence, Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.outline import ProvedStep
from certiform.verify.language.printing.abbreviations import Abbreviation, Shorthand
from certiform.verify.language.printing.chance import first_values
from certiform.verify.language.printing.exact import Exact, exact_text
from certiform.verify.language.printing.kinds import kinds_text
from certiform.verify.language.printing.renaming import new_names, renamed, unshadowed
from certiform.verify.language.printing.text import bare_equation, text
from certiform.verify.language.spelling import stem_and_subscript


@dataclass(frozen=True)
class Shown:
    kinds: str
    """Such as "for all real x, integers n"."""
    recurrences: tuple[Term, ...]
    """Their equations, without the quantifiers."""
    short_names: tuple[Term, ...]
    """An equation for each."""
    hypotheses: tuple[Term, ...]
    conclusion: Term
    steps: tuple[ProvedStep, ...]
    names: Mapping[str, str]
    """What stands for each name that a reader would take for something else."""
    text: Callable[[Term], str]
    """Prints any of these terms."""

    @property
    def definitions(self) -> tuple[Term, ...]:
        return *self.recurrences, *self.short_names


def show(
    statement: Statement,
    steps: Sequence[ProvedStep] = (),
    abbreviations: Sequence[Abbreviation] = (),
    exactly: bool = False,
) -> Shown:
    """`exactly` is less easy on the eye, and leaves nothing to the context."""
    stated = *statement.equations, *statement.hypotheses, statement.conclusion
    proved = [each for step in steps for each in (step.formula, *step.assuming)]
    shorthand = Shorthand(abbreviations, (*stated, *proved))
    names = new_names((*stated, *proved), _words(stated) if exactly else ())
    firsts = first_values(statement.recurrences)
    names |= {text(x): text(renamed(x, names)) for x in firsts.values() if x.value in names}
    statement = _renamed(statement, names) if names else statement
    free = [name for name, _ in (*statement.symbols, *statement.domain.starts)]
    # Under a sum over i, a variable a_i would be taken for a term of a sequence.
    taken = {appearance(each) for name in free for each in (name, stem_and_subscript(name)[1])}

    def short(term: Term) -> Term:
        return unshadowed(renamed(substitute(shorthand.shorten(term), firsts), names), taken)

    count = len(statement.equations)
    recurrences = tuple(short(bare_equation(each)) for each in stated[:count])
    hypotheses = tuple(short(sayable(x)) for x in stated[count:-1])
    conclusion = short(stated[-1])
    lines = tuple(
        ProvedStep(x.text, short(x.formula), tuple(map(short, x.assuming))) for x in steps
    )
    short_names = tuple(unshadowed(renamed(x, names), taken) for x in shorthand.definitions())
    printed = *recurrences, *short_names, *hypotheses, conclusion
    kinds, style = kinds_text(statement, printed, exactly), exact_text if exactly else text
    return Shown(kinds, recurrences, short_names, hypotheses, conclusion, lines, names, style)


def sayable(hypothesis: Term) -> Term:
    """The same, where the language has no word for a series that converges."""
    args = hypothesis.args
    match hypothesis.op:
        case "and" | "or":
            return hypothesis.with_args(*map(sayable, args))
        case "forall" | "every" | "implies" | "almost_surely":
            return hypothesis.with_args(args[0], sayable(args[1]))
        case "converges":
            return eq(Term("series", *args), Term("series", *args))
    return hypothesis


def _renamed(statement: Statement, names: Mapping[str, str]) -> Statement:
    def each_of(*terms: Term) -> tuple[Term, ...]:
        return tuple(renamed(term, names) for term in terms)

    recurrences = tuple(
        Recurrence(renamed(x.head, names), each_of(*x.initial), renamed(x.step, names), x.start)
        for x in statement.recurrences
    )
    conclusion = renamed(statement.conclusion, names)
    return Statement(statement.id, each_of(*statement.hypotheses), conclusion, recurrences)


class _Nameless(Exact):
    def name(self, name: str) -> str:
        return "0"


def _words(formulas: Sequence[Term]) -> set[str]:
    """Those that spell the formulas' operators."""
    spelt = _Nameless().listed(*map(sayable, formulas))
    stems = re.findall(r"\b(E|P|Var)_", spelt)
    return {*re.findall(r"[a-zA-Z]\w*", spelt), *stems} - {"x", "T", "d0"}
