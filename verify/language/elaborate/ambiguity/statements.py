"""What only the finished statement shows, whichever front end its formulas came from.

Above all: a name that is read as one constant, although it changes with an index or a variable.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, PI, conjuncts, sub
from certiform.verify.kernel.kinds import memberships
from certiform.verify.kernel.normal import normal
from certiform.verify.kernel.operators import BINDERS, COMPARISONS, FOLDS, OVER_VALUES
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.ambiguity import ranges
from certiform.verify.language.elaborate.ambiguity.past import Past
from certiform.verify.language.elaborate.binding import INDEX_LETTERS
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.kinds import SORTS
from certiform.verify.language.spelling import spelt_out, split, without_markup
from certiform.verify.language.syntax import NotationError, is_word

_INDEXING = (*FOLDS, "series", "forall")


class Ambiguities:
    def __init__(self, statement: Statement, usage: Usage) -> None:
        self._statement, self._usage, self._names = statement, usage, usage.names
        self._hypotheses = [part for each in statement.hypotheses for part in conjuncts(each)]
        self._free = [name for name, _ in statement.symbols]
        self._unstated = [x for x in _numbers(statement.symbols) if not self._names.is_declared(x)]

    def check(self) -> None:
        self._look_alikes()
        self._variable_pi()
        self._hidden_indices()
        self._beside_a_recurrence()
        self._dependence()
        self._bound_parameters()
        self._ranges()
        self._free_indices()
        self._means()
        self._optimal_values()
        if self._names.has_random:
            Past(self._statement, self._usage).check()

    def _refusal(self, name: str, problem: str) -> InputError:
        """At the name, if it was typed."""
        typed = self._usage.spelt.get(name)
        return NotationError(problem, typed[0].at) if typed else InputError(f"{problem}.")

    def _one_number(self, name: str, why: str, fix: str) -> InputError:
        declared = self._names.context.declare(name, "real")
        problem = f"{name} would be read as one number, {why}. {fix}"
        return self._refusal(name, f"{problem} If one number is meant, declare it: {declared}")

    def _look_alikes(self) -> None:
        seen: dict[str, str] = {}
        for name in self._free:
            other = seen.setdefault(spelt_out(without_markup(name)).replace("_", ""), name)
            if other != name and not all(map(self._names.is_declared, (name, other))):
                fix = "Keep to one spelling, or declare both"
                raise self._refusal(name, f"{other} and {name} may be one variable or two. {fix}")
        own = self._names.dimension.value[0]
        if own != "dim" and {own, "dim"} <= {*self._free}:
            fix = 'For that, declare them as "vector(dim)"; or else rename it'
            raise self._refusal("dim", f"dim may be meant as the size of the vectors. {fix}")

    def _variable_pi(self) -> None:
        """A hypothesis that bounds π by a number, or sets it, takes it for a variable."""
        for each in self._hypotheses:
            is_about = PI in each.args and (not each.free or (each.op, each.args[0]) == ("eq", PI))
            if is_about and (name := next((x for x in ("pi", "π") if x in self._usage.spelt), "")):
                fix = f"For a variable, declare it: {self._names.context.declare(name, 'real')}"
                raise self._refusal(name, f"a hypothesis is about the constant {name}. {fix}")

    def _scopes(self) -> Iterator[tuple[str, Term, str]]:
        """Each bound index, what it is bound in, and that in words."""
        for recurrence in self._statement.recurrences:
            yield recurrence.counter.value[0], recurrence.step, "step of the recurrence"
        for term in self._statement.terms:
            if term.op in _INDEXING:
                place = 'case of "for all"' if term.op == "forall" else "term of the sum"
                yield term.args[0].value[0], term.args[-1], place

    def _hidden_indices(self) -> None:
        scopes = [*self._scopes()] if self._unstated else []
        indices = {index for index, _, _ in scopes}
        for name in self._unstated:
            is_latex = any(each.is_latex for each in self._usage.spelt.get(name, ()))
            stem, subscripts = split(name)
            if re.search(r"_\w+ ?[-+] ?\w+$", without_markup(name)):
                raise self._one_number(name, "not as a value of a sequence", "Write x_{t+1}.")
            for index, body, place in scopes if not is_latex else ():
                has_index = name[1:] == index or any(_holds(x, index, indices) for x in subscripts)
                if has_index and name in _numbers(body.free):
                    stem = name[0] if name[1:] == index else stem
                    fix = f"For a sequence, declare {stem} as one and write {stem}({index})."
                    raise self._one_number(name, f"the same in every {place} over {index}", fix)

    def _beside_a_recurrence(self) -> None:
        """x_1 beside x(n) is a parameter only if the recurrence has it."""
        statement = self._statement
        sequences = {each.head.value for each in statement.recurrences}
        parameters = {name for each in statement.equations for name, _ in each.free}
        for name in self._unstated if sequences else ():
            stem, subscripts = split(name)
            index = "_".join(subscripts)
            is_index = index.isdigit() or index in self._free
            if stem in sequences and is_index and name not in parameters:
                why = f"which has nothing to do with {stem}({index})"
                raise self._one_number(name, why, f"Write {stem}({index}).")

    def _dependence(self) -> None:
        """Given y = x², the y in d/dx[y] is no constant. Nor is g in a step, given g = 1/k."""
        premises = (x.args[0] for x in self._statement.conclusion.subterms() if x.op == "implies")
        assumed = (*self._hypotheses, *(x for each in premises for x in conjuncts(each)))
        equations = [each for each in assumed if each.op in ("eq", "matrix_eq")]
        # One inside a sum or a "for all" is about that index, as in "if i = j".
        equations = [each for each in equations if each.free <= {*self._statement.symbols}]
        if not equations:
            return
        scopes = [(index, body, f"in every {place}") for index, body, place in self._scopes()]
        for term in self._statement.terms:
            if term.op == "derivative" and term.args[0] == term.args[1]:
                scopes.append((term.args[0].value[0], term.args[2], "under the derivative"))
        for index, body, place in scopes:
            inside = {name for name, _ in body.free}
            if frozen := sorted(_dependents(index, equations) & inside):
                raise self._refusal(
                    frozen[0],
                    f"a hypothesis makes {frozen[0]} depend on {index}, but it would be one "
                    f"constant {place}. Write it out there, or give that {index} another name",
                )

    def _bound_parameters(self) -> None:
        """Under "for all s", x(n) would keep the s of its recurrence, and f that of its class."""
        statement = self._statement
        steps = {symbol for each in statement.equations for symbol in each.free}
        parameters = {each.head.symbol: steps for each in statement.recurrences}
        parameters |= {each.args[0].symbol: {*each.free} for each in memberships(statement)}
        equations = [each for each in self._hypotheses if each.op in ("eq", "matrix_eq")]
        for binder in (each for each in statement.terms if each.op in (*OVER_VALUES, *_INDEXING)):
            bound, *_, body = binder.args
            if not bound.symbol or bound.symbol not in statement.symbols:
                continue
            name = bound.symbol[0]
            frozen = {x for x, kind in body.free if bound.symbol in parameters.get((x, kind), ())}
            values = {x for x, kind in body.free if kind in ("real", "matrix")}
            if frozen := frozen | (_dependents(name, equations) & values):
                what = '"for all"' if binder.op in ("every", "forall") else binder.op
                raise self._refusal(
                    name,
                    f"{min(frozen)} depends on {name}, but would not change with the {name} of the "
                    f"{what}. State the range of {name} as a hypothesis, write {min(frozen)} out "
                    f"there, or give that {name} another name",
                )

    def _ranges(self) -> None:
        for node in self._usage.nodes:
            if node.op in ("every", "extremum") and node.args[1:]:
                ranges.check_binder(node, self._statement, self._hypotheses)
        if name := ranges.defined_at_one_point(self._statement, self._hypotheses):
            raise self._refusal(
                name,
                f"a hypothesis may define {name}, or be about one point. To define it, leave out "
                "the point, as in f = Sum(h[j], (j, 1, m))/m. For one point, equate the "
                "difference to 0",
            )

    def _free_indices(self) -> None:
        """A hypothesis on a_i that is meant for every i, and an index that has left its sum."""
        statement, names = self._statement, self._names
        bound = {x.args[0].value[0] for x in statement.conclusion.subterms() if x.op in _INDEXING}
        concluded = {name for name, _ in statement.conclusion.free}
        for term in (x for each in self._hypotheses for x in _unbound(each)):
            indices = term.args[1:] if term.op == "entry" else term.indices if term.symbol else ()
            head = term.args[0] if term.op == "entry" else term
            for index in {name for each in indices for name, _ in each.free} - concluded:
                is_meant = index in bound or (not names.is_declared(index) and index in self._free)
                if (
                    is_meant
                    and head.symbol in statement.conclusion.free
                    and index not in self._fixed
                ):
                    fix = f'Add "for all {index}", or declare a name of its own for one index'
                    problem = f"a hypothesis may be meant for every {index}, or for one. {fix}"
                    raise self._refusal(head.value, problem)
        for index in {index for index, _, place in self._scopes() if "step" not in place}:
            if index in self._unstated and names.word(index) != "integer":
                problem = f'{index} is the index of a sum or a "for all", and stands outside it too'
                raise self._refusal(index, f"{problem}. Rename one of them")

    @property
    def _fixed(self) -> set[str]:
        """The names that a hypothesis gives a value, or that end a range."""
        equated = (
            x.args[0] for x in self._hypotheses if x.op == "eq" and x.args[0].op == "variable"
        )
        ends = (x for each in self._statement.terms if each.op in FOLDS for x in each.args[1:3])
        return {name for each in (*equated, *ends) for name, _ in each.free}

    def _means(self) -> None:
        """An author who writes a moment holds its vectors to be random."""
        terms = self._statement.terms
        is_typed = any(each.op == "mean" and each.text == "[" for each in self._usage.nodes)
        outcomes = {x.args[0].shape[1] for x in terms if x.op == "moment" and is_typed}
        if any(_mixes(x, outcomes) for x in terms):
            declared = self._names.context.declare("X", "random")
            problem = f"nothing in this mean is random. Declare what is, as in {declared}"
            mean = next((each for each in self._usage.nodes if each.op == "mean"), None)
            raise NotationError(problem, mean.at) if mean else InputError(problem)

    def _optimal_values(self) -> None:
        """f* is any number. That matters unless it cancels, or a hypothesis speaks of it."""
        for name in self._unstated:
            stem = name.removesuffix("star").removesuffix("_")
            symbol = name, "real"
            if not self._names.is_map(stem) or any(symbol in x.free for x in self._hypotheses):
                continue
            compared = (x for x in self._statement.conclusion.subterms() if x.op in COMPARISONS)
            if any(symbol in normal(sub(*each.args)).free for each in compared):
                why = f"which need not be the least value of {stem}"
                raise self._one_number(name, why, "Say what it is, among the hypotheses.")


def _numbers(symbols: Collection[tuple[str, str]]) -> list[str]:
    return [name for name, kind in symbols if kind in SORTS]


def _holds(subscript: str, index: str, indices: Collection[str]) -> bool:
    """As a_i, a_ij, x_2i and x_ip1 hold i, but not x_min."""
    letters = re.sub("(?<=.)(?:p|m|plus|minus)[0-9]+$|[0-9]", "", subscript)
    if without_markup(index).rstrip("'") in (subscript, letters):
        return True
    is_list = len(letters) == 2 or {*letters} <= {*indices, *INDEX_LETTERS}
    return index in {*letters} and is_list and not is_word(letters)


def _unbound(term: Term, bound: frozenset[tuple[str, str]] = frozenset()) -> Iterator[Term]:
    """Its parts that have no bound variable."""
    if term.free.isdisjoint(bound):
        yield term
    binds = term.op in BINDERS and term.args[0].sort != "outcome"
    for each in term.args:
        yield from _unbound(each, bound | term.args[0].free if binds else bound)


def _dependents(name: str, equations: Sequence[Term]) -> set[str]:
    """The names that change with it. An equation that gives its own value only picks a point."""
    found = {name}
    for _ in equations:
        before = len(found)
        for equation in equations:
            left, right = equation.args
            lone = [x.symbol[0] for x in (left, right) if x.symbol and not x.indices]
            others = {each for each, _ in equation.free}
            is_value = bool(left.symbol and left.indices)
            if not is_value and lone[:1] != [name] and not found.isdisjoint(others):
                found |= {*lone[:1]} - found or others
        if len(found) == before:
            break
    return found - {name}


def _mixes(term: Term, outcomes: Collection[Term]) -> bool:
    """Whether it treats a random vector of a moment, one column an outcome, as a plain matrix."""
    sizes = term.args[0].shape[1:] if term.op in ("norm2", "dot", "entry") else term.shape[:1]
    is_vector = term.op == "moment" and ONE in outcomes
    return is_vector or any(each in outcomes for each in sizes)
