"""Papers number the past in different ways, and a mean needs something random.

E_t conditions on what is known before step t, and member t of a random sequence is known at t + 1.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ZERO, add, number, sub
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.outcomes import is_random
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.printing.chance import first_values, is_random_name, written_indices
from certiform.verify.language.printing.text import text
from certiform.verify.language.spelling import letter_of
from certiform.verify.language.syntax import BY_DEFINITION, Node, NotationError, nodes_in

CONVENTION = "E_t is given what is known before step t, and what step t draws is known at t + 1"
_DRAWN = ("X", "Y", "Z", "W", "xi")
"""Under a mean, papers use these letters for what is random."""
_EXTREME = re.compile("star|max|min|inf")
"""With these, such a letter names an optimum or a bound."""


class Past:
    def __init__(self, statement: Statement, usage: Usage) -> None:
        self._statement, self._usage = statement, usage
        self._stated = [x for each in statement.hypotheses for x in _asserted(each)]
        self._means = [x for x in usage.nodes if x.op in ("mean", "statistic", "property")]

    def check(self) -> None:
        self._definitions()
        self._something_random()
        self._equations()
        self._skipped_steps()
        self._iterates()
        self._reaches()
        self._moment_norms()
        self._undeclared()

    def check_conditions(self, conditions: Sequence[Node], conclusion: Node) -> None:
        """A closing "if Y ≥ 0" is a hypothesis, but beside a random claim it may pick outcomes."""
        for each in (x for x in nodes_in(conditions) if x.op in ("relation", "inside")):
            is_definition = each.text in ("=", ":=", BY_DEFINITION) and self._varies(each.args[1])
            if self._varies(each) and self._varies(conclusion) and not is_definition:
                raise NotationError(
                    "this random condition may be meant to hold almost surely, or to pick out "
                    r"some outcomes. Put it among the hypotheses, or write it before \implies.",
                    each.at,
                )

    def _refusal(self, problem: str) -> InputError:
        """At a conditional mean, if there is one."""
        nodes = [x for x in self._means if x.op != "property" and x.args[1:]] or self._means
        return NotationError(problem, nodes[0].at) if nodes else InputError(f"{problem}.")

    def _something_random(self) -> None:
        firsts = first_values(self._statement.recurrences)
        for body in (x.args[1] for x in self._statement.terms if x.op == "random"):
            if not any(is_random_name(each) or each in firsts for each in body.subterms()):
                declared = self._usage.names.context.declare("X", "random")
                raise self._refusal(
                    f"nothing in {text(body)[:60]} is random, yet it stands in a mean or a "
                    f"statement of chance. Declare what is, as in {declared}"
                )

    def _equations(self) -> None:
        """E_t(X) = Y would silently assume that Y is known at t."""
        for equation in (x for x in self._stated if x.op in ("eq", "matrix_eq")):
            steps = [x.args[1] for x in _pieces(equation) if x.op == "conditional"]
            if steps and all(self._lag(equation, step) > 0 for step in steps):
                sides = (x for x in equation.args if self._lag(x, steps[0]) > 0)
                late = next(x for x in _pieces(next(sides)) if self._lag(x, steps[0]) > 0)
                raise self._refusal(
                    f"a hypothesis would assume that {text(late)} is known at {text(steps[0])}. "
                    f"{CONVENTION}. Shift the step, or add known({text(late)}, {text(steps[0])})"
                )

    def _definitions(self) -> None:
        """y = x - g, for a y that is not random, would silently assume that g is constant."""
        averaged = {s for x in self._statement.terms if x.op == "random" for s in x.free}
        declared = self._usage.names.is_declared
        for equation in (x for x in self._stated if x.op in ("eq", "matrix_eq")):
            for name, value in equation.args, equation.args[::-1]:
                is_fixed = name.symbol and not is_random(name)
                is_new = name is equation.args[0] and not (name.symbol and declared(name.symbol[0]))
                is_suspect = name.shape or name.symbol in averaged or is_new
                if is_fixed and is_suspect and any(map(is_random_name, _pieces(value))):
                    raise self._refusal(
                        f"{text(name)} is not random, so a hypothesis makes {text(value)[:60]} "
                        'a constant. Declare it "random", or define it by a recurrence. '
                        "If that is meant, equate their difference to 0"
                    )

    def _skipped_steps(self) -> None:
        """A paper's E_{t-1} of step t's draw is our E_t, and would be read as a coarser mean."""
        if not any(each.is_latex and each.args[1:] for each in self._means):
            return
        for source, step, _ in (x.args for x in self._statement.terms if x.op == "conditional"):
            if self._lag(source.args[1], step) == 2:
                raise self._refusal(
                    f"this mean may be given all but the last draw, or all but the last two. "
                    f"{CONVENTION}. Raise its subscript by 1"
                )

    def _iterates(self) -> None:
        """A mean given x_t is read as E_t only if that is just when x_t becomes known."""
        for given in (x for x in self._usage.nodes if x.op == "given"):
            reference = self._usage.names.reference(given.args[0])
            name = reference.name if reference else ""
            if name in self._usage.names.recurrent and self._delays.get(name) != 0:
                problem = f"it is not clear what is known with {given.args[0].shown}"
                raise NotationError(f"{problem}. Write a subscript: {CONVENTION}", given.at)

    def _reaches(self) -> None:
        """Without brackets, E X log X and E(X - a)(Y - b) are means of the whole product."""
        for product in (x for x in self._usage.nodes if x.op == "mul" and x.is_latex):
            for at, factor in enumerate(product.args[:-1], 1):
                later = product.args[at:]
                if _is_open(factor, later[0]) and any(map(self._varies, later)):
                    fix = "Put square brackets around what it covers."
                    raise NotationError(
                        f"it is not clear how far this mean reaches. {fix}", factor.at
                    )

    def _moment_norms(self) -> None:
        """Outside a mean, the ‖X‖₂ of a random number is the root of its second moment."""
        averaged = {part for each in self._means for part in each.walk()}
        for bars in (x for x in self._usage.nodes if x.op == "norm" and x not in averaged):
            operand = bars.args[0]
            if bars.is_latex and not self._usage.shapes.of(operand) and self._varies(operand):
                fix = r"Write \lvert X \rvert, or \sqrt{\mathbb{E}[X^2]}."
                raise NotationError(f"this norm may be taken over the outcomes. {fix}", bars.at)

    def _undeclared(self) -> None:
        """A name with no kind is not random. Under a mean, some look as if they were."""
        names = self._usage.names
        letters = {*_DRAWN, *(letter_of(x) for x in names.meanings if names.is_random(x))}
        means = (x for x in self._statement.terms if x.op in ("mean", "conditional"))
        for mean in means if names.has_past else ():
            for name, _ in sorted(mean.args[0].free & {*self._statement.symbols}):
                is_iterate = mean.op == "mean" and names.is_sequence(name) and names.shape(name)
                is_drawn = letter_of(name) in letters and not _EXTREME.search(name)
                is_open = not (names.is_declared(name) or name in names.recurrent)
                if is_open and (is_iterate or is_drawn) and name in self._usage.spelt:
                    fix = f"Declare it either way, as in {names.context.declare(name, 'random')}"
                    problem = f"{name} may be random, or the same at every outcome. {fix}"
                    raise NotationError(problem, self._usage.spelt[name][0].at)

    def _varies(self, node: Node) -> bool:
        """Whether something in it is random, outside the means that are given nothing."""
        if node.op in ("mean", "statistic"):
            return bool(node.args[1:]) and self._usage.names.has_past
        names, label = self._usage.names, node.label
        if names.is_random(label) or label in self._delays:
            return True
        # What a noise defines has been written out.
        is_gone = not names.has_past and names.shape(label) and label not in self._kept
        return bool(is_gone) or (node.op != "property" and any(map(self._varies, node.args)))

    @cached_property
    def _kept(self) -> set[str]:
        return {
            x.symbol[0] for x in self._statement.terms if x.symbol
        } | self._usage.names.recurrent

    @cached_property
    def _delays(self) -> dict[str, float]:
        """For each random recurrence x, a d such that x(t) is known at t + d."""
        recurrences = [x for x in self._statement.recurrences if is_random_name(x.head)]
        delays = dict.fromkeys((x.head.value for x in recurrences), -math.inf)
        for _ in range(len(recurrences) + 1):  # A longest path has no more links than this.
            for each in recurrences:
                firsts = enumerate(each.initial, each.start)
                values = [
                    (each.step, add(each.counter, ONE)),
                    *((x, number(at)) for at, x in firsts),
                ]
                delays[each.head.value] = max(self._lag(*pair, delays) for pair in values)
        return delays

    def _lag(self, term: Term, step: Term, delays: dict[str, float] | None = None) -> float:
        """How long after the step a term is known, as far as its form and the hypotheses show."""
        delays = self._delays if delays is None else delays
        if not is_random(term):
            return -math.inf
        if term.op == "conditional":
            return _offset(term.args[1], step)
        if term.op in FOLDS:
            index, first, last, body = term.args
            parts = [first, last, *(substitute(body, {index: end}) for end in (first, last))]
            lags = [self._lag(each, step, delays) for each in parts]
            # Members are known in their order, so the last one decides if the first is unclear.
            lag = max(lags[:2] + lags[3:]) if lags[2] == math.inf else max(lags)
        elif not is_random_name(term):
            lag = max(self._lag(arg, step, delays) for arg in term.args if arg.sort != "outcome")
        elif indices := written_indices(term):
            is_defined = term.value in delays
            offset = _offset(indices[-1 if is_defined else 0], step)
            lag = offset if offset == math.inf else offset + delays.get(term.value, 1)
        else:
            lag = math.inf
        return min([lag, *self._stated_lags(term, step)])

    def _stated_lags(self, term: Term, step: Term) -> Iterator[float]:
        for source, when in (x.args for x in self._stated if x.op == "known"):
            part = source.args[1]
            if part == term:
                yield _offset(when, step)
            elif is_random_name(term) and part.symbol == term.symbol:
                own, other = (written_indices(each)[:1] or (ZERO,) for each in (term, part))
                yield _offset(add(when, *own), add(step, *other))


def _is_open(factor: Node, after: Node) -> bool:
    """Whether it is a mean with no bracket that plainly ends it."""
    if factor.op not in ("mean", "statistic") or factor.text == "P":
        return False
    operand = factor.args[0]
    opener = operand.at.text if operand.op == "bracket" else ""
    if opener in ("[", r"\{"):
        return after.follows == "closely" and after.at.text == opener
    return not (opener == "(" and operand.bare.label)


def _asserted(formula: Term) -> Iterator[Term]:
    """What a hypothesis asserts, under whatever conditions."""
    if formula.op in ("and", "or"):
        for each in formula.args:
            yield from _asserted(each)
    elif formula.op in ("implies", "forall", "every", "almost_surely"):
        yield from _asserted(formula.args[1])
    else:
        yield formula


def _pieces(term: Term) -> Iterator[Term]:
    """The random names and the conditional means that no mean is around."""
    if is_random_name(term) or term.op == "conditional":
        yield term
    elif is_random(term):
        for arg in term.args:
            yield from _pieces(arg)


def _offset(time: Term, step: Term) -> float:
    difference = normal(sub(time, step))
    return float(difference.value) if difference.op == "number" else math.inf
