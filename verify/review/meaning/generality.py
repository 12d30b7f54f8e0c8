"""For which of its names an entry may be said to hold whatever their values."""

from collections.abc import Iterable, Mapping, Sequence

from certiform.verify.kernel.operators import OPAQUE
from certiform.verify.kernel.terms import Term
from certiform.verify.review.entries import Entry
from certiform.verify.review.meaning.dependence import Definition, Dependence, is_placeholder
from certiform.verify.review.meaning.trees import Stated, Tree, UnreadError, shown


class Generality:
    """A name that another one depends on without showing it keeps its value."""

    def __init__(
        self,
        entry: Entry,
        stated: Stated,
        definitions: Mapping[Entry, Sequence[Definition]],
        dependence: Dependence,
    ) -> None:
        own = definitions[entry]
        self._passage, self._dependence = entry.passage, dependence
        formula = stated.formula
        is_definition = entry.role == "definition" or formula.text == ":="
        is_definition = is_definition and bool(own) and formula.op in ("relation", "inside")
        self.head = own[0].head if is_definition else None
        """What it defines."""
        arbitrary = [*stated.arbitrary, *(_placeholders(own[0]) if is_definition else ())]
        if formula.text == r"\gets" and not is_definition:
            raise UnreadError("it is an assignment")
        if is_definition and shown(own[0].head) in map(shown, own[0].body.free()):
            raise UnreadError("it overwrites a name, so that the name has two values")
        whole = Tree("and", (formula, *stated.conditions))
        self._check_binders(whole)
        names = whole.names()
        # A lemma is used elsewhere together with its hypotheses, which show what they define.
        for hypothesis in reversed(entry.passage.hypotheses) if entry.is_conclusion else ():
            for head, body, *_ in definitions.get(hypothesis, ()):
                if head.is_variable and head.name in names:
                    names = [*(each for each in names if each != head.name), *body.names()]
        offered = {x.name: x for x in arbitrary if x.is_variable and x.name in names}
        is_function = self.head and self.head.arguments
        others = (
            x for x in names if x not in offered and not (is_function and x == own[0].head.name)
        )
        self.hidden = dependence.hidden(others, entry.passage)
        self.arbitrary = [tree for name, tree in offered.items() if name not in self.hidden]

    def _check_binders(self, whole: Tree) -> None:
        """An opaque binder needs no check: it takes nothing out as a constant."""
        for each in (x for x in whole.walk() if x.bound and x.text in _INTERPRETED):
            bound = {name.unbound for name in each.bound}
            for name in (x for x in each.args[-1].names() if x not in each.bound and not x.scripts):
                hidden = self._dependence.hidden([name], self._passage, sequences=False) & bound
                if hidden - {name.bare}:
                    raise UnreadError(f"{name.text} may depend on the bound {min(hidden).text}")


_INTERPRETED = ("Sum", "Product", "inf", "sup", "min", "max", "argmin", "argmax")


def _placeholders(definition: Definition) -> Iterable[Tree]:
    """The arguments of a defined function that are no particular points."""
    inside = definition.body.names()
    return (x for x in definition.head.arguments if is_placeholder(x) and x.name in inside)


def counters(formulas: Sequence[Term]) -> list[Term]:
    """The free integers that index a sequence, a family, an entry or a step."""
    whole, places = Term("and", *formulas), list[Term]()
    for term in whole.subterms():
        if term.op in OPAQUE:
            places += [x for x in term.args[len(term.shape) :] if x.sort == "integer"]
        elif term.op in ("conditional", "entry"):
            places += term.args[1:]
        elif term.symbol:
            places += term.indices
    found = (x for each in places for x in each.subterms() if x.op == "variable")
    return [*dict.fromkeys(x for x in found if x.sort == "integer" and x.symbol in whole.free)]
