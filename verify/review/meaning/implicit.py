"""What the kinds of names say though no formula does, such as that an iterate is known."""

from collections.abc import Callable, Iterator, Sequence

from certiform.verify.kernel.building import ONE, add, eq, ge, mul, number, variable
from certiform.verify.kernel.outcomes import OUTCOME, almost_surely, independent, known, past
from certiform.verify.kernel.substitution import fresh
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.chance import first_value
from certiform.verify.language.printing.text import text
from certiform.verify.review.meaning.symbols import Whole


def facts(term: Term, paper: Whole) -> Iterator[Term]:
    """Of a name, or of the function in a gradient."""
    subject = term.args[0] if term.op == "grad" else term
    name = paper.names.get(subject.symbol) if subject.symbol else None
    if name is None or term.op == "map":
        return
    member, indices = _generic(subject)
    if term.op == "grad":
        if name.bare not in paper.kinked:
            yield _for_all(indices, Term("differentiable", member))
    elif term.op == "variable" and name.is_whole:
        if name.bare in paper.usage.sizes:
            yield ge(term, ONE)
        elif name.bare in paper.usage.horizons or name in paper.counters:
            yield ge(term)
    elif name in paper.steps.known and OUTCOME in term.indices:
        lag = paper.steps.lags[name]
        yield _for_all(indices, known(member, _plus(indices[0], lag)))
        if name in paper.steps.fresh:
            yield _for_all(indices, independent(member, past(_plus(indices[0], lag - 1))))
        if (start := paper.steps.starts.get(name)) is not None:
            first = member.with_args(*member.sizes, OUTCOME, number(start))
            yield almost_surely(eq(first, first_value(member, start)))


def slope(term: Term, point: Term, is_smooth: Callable[[Term], bool]) -> Term | None:
    """The gradient of a linear combination of smooth functions' values and of squared lengths."""
    args = term.args
    varying = [each for each in args if point.symbol in each.free]
    slopes = [slope(each, point, is_smooth) for each in varying if term.op in ("add", "mul", "sum")]
    found = [each for each in slopes if each]
    match term.op:
        case "value" if args[1] == point and is_smooth(args[0]):
            return Term("grad", *args)
        case "norm2" if args[0] == point:
            return Term("scale", number(2), point)
        case "add" if found and found == slopes:
            return Term("matrix_add", *found) if found[1:] else found[0]
        case "mul" if len(found) == len(slopes) == 1:
            return Term("scale", mul(*(each for each in args if each not in varying)), *found)
        case "sum" if found and varying == [args[3]]:
            return Term("matrix_sum", *args[:3], *found)
    return None


def kind(term: Term) -> str:
    """Of a name, in the words of a claims file."""
    is_indexed = any(each != OUTCOME for each in term.indices)
    if term.op == "map":
        return "any_function" + " family" * is_indexed
    word = "integer" if term.sort == "integer" else "real"
    if term.shape[1:] == (ONE,):
        is_told = not text(term.shape[0]).startswith(("dim", "rows", "columns"))
        word = f"vector({text(term.shape[0])})" if is_told else "vector"
    elif term.shape:
        word = "matrix({}, {})".format(*map(text, term.shape))
    word = (word + " sequence" * is_indexed).replace("real sequence", "sequence")
    return f"random {word}".removesuffix(" real") if OUTCOME in term.indices else word


def _plus(index: Term, shift: int) -> Term:
    return add(index, number(shift)) if shift else index


def _generic(term: Term) -> tuple[Term, list[Term]]:
    """A sequence or a family at indices that are variables."""
    kept = [*term.sizes, *(x for x in term.indices if x == OUTCOME)]
    taken, indices = {x for each in kept for x in each.free}, []
    for _ in term.args[len(kept) :]:
        indices.append(fresh(variable("k", "integer"), taken))
        taken |= indices[-1].free
    return term.with_args(*kept, *indices), indices


def _for_all(indices: Sequence[Term], formula: Term) -> Term:
    for index in reversed(indices):
        formula = Term("forall", index, formula)
    return formula
