"""Runs the passes over the formulas of one claim, or of all the links of one display."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import conjuncts, variable
from certiform.verify.kernel.polynomial import TooLargeError
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import MalformedError, Term
from certiform.verify.language.elaborate import ambiguity
from certiform.verify.language.elaborate.ambiguity.past import Past
from certiform.verify.language.elaborate.ambiguity.remarks import check_remark
from certiform.verify.language.elaborate.ambiguity.statements import Ambiguities
from certiform.verify.language.elaborate.assembly import Assembled, Symbolic, assembled
from certiform.verify.language.elaborate.assertions import (
    Claimed,
    link_of,
    telling_conditions,
    whole_of,
)
from certiform.verify.language.elaborate.binding import bind
from certiform.verify.language.elaborate.declaring import (
    add_recurrence,
    add_symbols,
    declared_names,
    heads_in,
)
from certiform.verify.language.elaborate.inference import infer
from certiform.verify.language.elaborate.names import Context, Names
from certiform.verify.language.elaborate.notation import Notation
from certiform.verify.language.elaborate.structures import in_class
from certiform.verify.language.elaborate.terms import Terms
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.places import located
from certiform.verify.language.syntax import (
    Assertion,
    Node,
    NotationError,
    Source,
    chained,
    joined,
    nodes_in,
)


class Written(NamedTuple):
    """A claim's formulas as trees. One that sympy has built is a single node, with its term."""

    claimed: Sequence[Assertion]
    stated: Mapping[str, Sequence[Node]]
    """Under recurrence, closed_form and given."""
    places: Mapping[Source, str]
    """Where each was typed, such as "given 2". A display has no such place."""
    symbolic: Symbolic


@dataclass(frozen=True)
class Elaborated:
    built: Assembled
    conclusion: Node
    hypotheses: Sequence[Node]
    """These two are plain trees. The recurrence comes first among the hypotheses."""
    symbols: Mapping[str, str]
    """Each name that is typed in LaTeX, as it is typed."""
    _names: Names
    _places: Mapping[Source, str]

    def steps(self, trees: Sequence[Node], as_formulas: bool = False) -> list[Term]:
        """Read against the statement. A step is proved before it is used, so none is ambiguous."""
        if not trees:
            return []
        names = self._names.settled(self.built.statement.symbols)
        add_symbols(names, heads_in([each.term for each in trees if each.term]))
        usage = Usage(bound := [bind(each, names) for each in trees], names)
        infer(usage, ())
        notation, terms, found = Notation(usage, ()), Terms(names), []
        for tree in bound:
            with _placed(tree, self._places):
                term = (terms.formula if as_formulas else terms.anything)(notation.plain(tree))
                found.append(process.read(term) if (process := self.built.process) else term)
        return found


class Elaborator:
    def __init__(self, written: Written, variables: Mapping[str, str], context: Context) -> None:
        """Finds the kinds, and reads what is not claimed. A mistake there is an `InputError`."""
        self._places, self._symbolic = written.places, written.symbolic
        nodes = nodes_in(_trees(written.stated, written.claimed))
        terms = [*(each.term for each in nodes if each.term), *self._symbolic.assumed]
        terms += [x for each in self._symbolic.recursions for x in each.equations]
        taken = {each.label for each in nodes}
        self._names = names = declared_names(variables, heads_in(terms), taken, context)
        with located("recurrence"):
            counters = dict.fromkeys(add_recurrence(names, written.stated["recurrence"]), True)
        stated = {
            key: [bind(each, names, counters if key == "recurrence" else {}) for each in formulas]
            for key, formulas in written.stated.items()
        }
        self._given, self._claimed = stated["given"], [*map(self._bound, written.claimed)]
        self._usage = Usage(_trees(stated, self._claimed), names)
        infer(self._usage, [*self._given, *telling_conditions(self._claimed)])
        is_typed = any(each.op != "term" for each in nodes)
        self._is_checked = not context.is_printed and (is_typed or not self._symbolic.is_published)
        self._terms, self._notation = Terms(names), Notation(self._usage, self._given)
        self._read = {key: [*self._hypotheses(x, self._notation)] for key, x in stated.items()}
        self._members = {name: self._member(name) for name in names.meanings if names.is_map(name)}

    def whole(self, claim_id: str) -> Elaborated:
        with _placed(self._claimed[0].formula, self._places):
            claimed = whole_of(self._claimed, self._given)
        return self._elaborated(claim_id, claimed)

    def link(self, claim_id: str, at: int) -> Elaborated:
        return self._elaborated(claim_id, link_of(self._claimed, at, self._given))

    def display(self) -> Node:
        """The plain tree of all the links together, each of which has been read."""
        plain = (replace(x, formula=self._notation.plain(x.formula)) for x in self._claimed)
        return joined("and", chained([*plain]))

    def _bound(self, assertion: Assertion) -> Assertion:
        def bound(nodes: Sequence[Node]) -> list[Node]:
            return [bind(each, self._names) for each in nodes]

        conditions, remarks = bound(assertion.conditions), bound(assertion.remarks)
        return Assertion(
            bind(assertion.formula, self._names), conditions, remarks, assertion.continues
        )

    def _check(self, formula: Node) -> None:
        if self._is_checked and not formula.term:
            ambiguity.check(formula, self._usage)

    def _hypotheses(
        self, formulas: Sequence[Node], notation: Notation
    ) -> Iterator[tuple[Node, Term]]:
        """Each as a plain tree and as a term, unless it only gives a kind."""
        for formula in formulas:
            with _placed(formula, self._places):
                self._check(formula)
                if plain := notation.hypothesis(formula):
                    yield plain, self._terms.formula(plain)

    def _member(self, name: str) -> Term:
        names = self._names
        with located(f"the kind of {name}"):
            shape, notation = names.member(name).point_shape, self._notation
            plain = (
                notation.norms.plain(x, shape) if x.op == "norm_name" else notation.plain(x)
                for x in names.parameters.get(name, ())
            )
            parameters = [*map(self._terms.number, plain)]
            for other, sort in (symbol for each in parameters for symbol in each.free):
                if sort == "map":
                    raise InputError(f"a parameter cannot depend on {other}.")
        if not names.is_family(name):
            return in_class(names.word(name), names.member(name), *parameters)
        used = {(each, "integer") for each in (*names.meanings, *self._usage.spelt)}
        j = fresh(variable("j", "integer"), used)
        return Term("forall", j, in_class(names.word(name), names.member(name, j), *parameters))

    def _elaborated(self, claim_id: str, claimed: Claimed) -> Elaborated:
        notation = Notation(self._usage, [*self._given, *claimed.hypotheses])
        given = [*self._read["given"], *self._hypotheses(claimed.hypotheses, notation)]
        with _placed(claimed.conclusion, self._places):
            self._check(claimed.conclusion)
            conclusion = notation.plain(claimed.conclusion)
            read = self._read | {
                "given": given,
                "claim": [(conclusion, self._terms.formula(conclusion))],
            }
        placed = {key: [*self._parts(key, formulas)] for key, formulas in read.items()}
        built = assembled(claim_id, placed, self._names, self._members, self._symbolic)
        with _placed(claimed.conclusion, self._places):
            if self._is_checked:
                Ambiguities(built.statement, self._usage).check()
            if self._names.has_random and claimed.hypotheses:
                past = Past(built.statement, self._usage)
                past.check_conditions(claimed.hypotheses, claimed.conclusion)
            for remark in claimed.remarks:
                check_remark(remark, built.statement, self._usage)
        hypotheses = [plain for plain, _ in (*read["recurrence"], *given)]
        symbols = notation.symbols | self._notation.symbols
        return Elaborated(built, conclusion, hypotheses, symbols, self._names, self._places)

    def _parts(self, key: str, formulas: Sequence[tuple[Node, Term]]) -> Iterator[tuple[str, Term]]:
        """Each with its place. A hypothesis that was typed counts as its conjuncts."""
        for plain, term in formulas:
            parts = conjuncts(term) if key == "given" and not plain.term else [term]
            yield from ((self._places.get(plain.at.source, key), each) for each in parts)


def _trees(stated: Mapping[str, Sequence[Node]], claimed: Sequence[Assertion]) -> list[Node]:
    links = (tree for each in claimed for tree in (each.formula, *each.conditions))
    return [*(tree for formulas in stated.values() for tree in formulas), *links]


@contextmanager
def _placed(formula: Node, places: Mapping[Source, str]) -> Iterator[None]:
    """Bad input is put in the formula where its cause was typed, or else in this one."""
    try:
        yield
    except (InputError, MalformedError, TooLargeError) as error:
        at = error.token if isinstance(error, NotationError) else formula.at
        if place := places.get(at.source):
            with located(place):
                raise
        raise error if isinstance(error, NotationError) else NotationError(str(error), at) from None
