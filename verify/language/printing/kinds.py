"""What a statement's variables range over, in words. `checking.readback` reads these back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.kinds import memberships
from certiform.verify.kernel.operators import OVER_VALUES
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.printing.chance import first_values, is_random_name, written_indices
from certiform.verify.language.printing.exact import exact_text
from certiform.verify.language.printing.text import Text, name_text, text

CLASS_WORDS = {
    "convex": "convex",
    "strongly_convex": "{0}-strongly convex",
    "smooth": "{0}-smooth",
    "smooth_in": "{1}-norm {0}-smooth",
    "smooth_convex": "{0}-smooth convex",
    "smooth_strongly_convex": "{1}-smooth {0}-strongly convex",
    "quadratic": "{1}-smooth {0}-strongly convex quadratic forms",
    "differentiable": "differentiable",
    "any_function": "functions",
    "lipschitz": "{0}-Lipschitz maps",
    "monotone": "monotone maps",
    "monotone_lipschitz": "monotone {0}-Lipschitz maps",
    "cocoercive": "{0}-cocoercive maps",
    "convex_set": "closed convex sets",
}
PAST = "E_t, P_t and past(t) are of what is known before step t, whose draws are known at t + 1"
BOUND, FAMILIES = "bound in a formula,", "families of "


def kinds_text(statement: Statement, shown: Sequence[Term] = (), exactly: bool = False) -> str:
    """Such as "for all real x, integers n, vectors u, v", then what the formulas leave out.

    `shown` has its formulas as they are printed, if their bound names are others there.
    """
    dimension = _dimension(statement)
    free = {each.head.value: each.free_values for each in statement.recurrences}
    firsts = first_values(statement.recurrences)
    kinds: list[tuple[str, str]] = []
    for name, head in sorted(statement.heads.items(), key=lambda pair: pair[1].op == "map"):
        if head.op == "map":
            size = _size(" on vectors", head, dimension)
            if head.point_shape[1] != ONE:
                size = f" on matrices of size ({', '.join(map(exact_text, head.sizes))})"
            many = FAMILIES if head.indices else ""
            kinds.append((f"{many}{_class(head, statement)} {{}}{size}", name_text(name)))
        elif name in free:
            kinds += [(_kind(head, dimension), text(each)) for each in free[name]]
        elif head in firsts:
            kinds.append((_kind(head, dimension), text(firsts[head])))
        elif head != dimension:
            kinds.append((_kind(head, dimension, bool(written_indices(head))), name_text(name)))
    started = {each.value for each in firsts.values()}
    heads = (
        x.head for x in statement.recurrences if not (x.free_values or x.head.value in started)
    )
    defined = [(_kind(x, dimension, True), name_text(x.value)) for x in heads if x.shape]
    listed = [*_grouped(kinds), *([f"in any dimension {text(dimension)}"] if dimension else [])]
    clauses = {"for all": listed, "by recurrence,": _grouped(defined)}
    terms = Term("and", *shown).subterms() if shown else statement.terms
    clauses[BOUND] = _grouped((_kind(x, dimension), text(x)) for x in named_bound(terms, exactly))
    said = (f"{start} {', '.join(groups)}" for start, groups in clauses.items() if groups)
    return "; ".join([*said, *_unwritten(statement)])


def named_bound(terms: Iterable[Term], exactly: bool) -> list[Term]:
    """The reals and matrices that these terms bind, and whose names are printed."""
    binders = (x for x in terms if x.op in OVER_VALUES)
    binders = (x for x in binders if exactly or not Text().form(x)[0].endswith("_of"))
    return [*dict.fromkeys(each.args[0] for each in binders)]


def _grouped(kinds: Iterable[tuple[str, str]]) -> list[str]:
    groups: dict[str, list[str]] = {"real {}": [], "integers {}": []}
    for kind, name in kinds:
        groups.setdefault(kind, []).append(name)
    return [kind.replace("{}", ", ".join(names)) for kind, names in groups.items() if names]


def _dimension(statement: Statement) -> Term | None:
    """That of the vectors which are declared with no size."""
    sizes = (size for term in statement.terms for size in term.sizes)
    found = {x for x in sizes if x.op == "variable" and re.fullmatch("dim'*", x.value[0])}
    return found.pop() if len(found) == 1 else None


def _kind(head: Term, dimension: Term | None, of_sequence: bool = False) -> str:
    """With a place for the names."""
    if is_random_name(head) and not head.shape:
        word = "random variables" if head.sort == "real" else "random integers"
        return f"{'sequences of ' * of_sequence}{word} {{}}"
    if head.sort == "norm":
        return "norms {}"
    if not head.shape:
        word = "real" if head.sort == "real" else "integers"
        return "sequences {}" if of_sequence else word + " {}"
    start = "sequences of " * of_sequence + "random " * is_random_name(head)
    if head.shape[1] == ONE:
        return start + "vectors {}" + _size("", head, dimension)
    return f"{start}{' x '.join(map(_word, head.shape))} matrices {{}}"


def _size(of: str, head: Term, dimension: Term | None) -> str:
    return "" if head.sizes[0] == dimension else f"{of} of size {_word(head.sizes[0])}"


def _word(term: Term) -> str:
    """A name, a whole number, or anything else in brackets."""
    shown = exact_text(term)
    return shown if term.op == "variable" or shown.isdigit() else f"({shown})"


def _class(head: Term, statement: Statement) -> str:
    own = (each for each in memberships(statement) if each.args[0].symbol == head.symbol)
    return " and ".join(CLASS_WORDS[x.op].format(*parameter_texts(x, _word)) for x in own)


def parameter_texts(membership: Term, spelt: Callable[[Term], str]) -> list[str]:
    """The name of a norm depends on whether the function takes matrices."""
    member, *parameters = membership.args
    is_matrix = member.point_shape[1] != ONE
    return [Text().norm_name(x, is_matrix) if x.sort == "norm" else spelt(x) for x in parameters]


def _unwritten(statement: Statement) -> Iterator[str]:
    """What the meaning depends on, though the printed formulas leave it out."""
    stated = Term("and", *statement.hypotheses, statement.conclusion)
    if any(term.op == "forall" for term in stated.subterms()):
        other = "other " * any(term.op == "every" for term in statement.terms)
        yield f'the index of each {other}"for all" is an integer'
    terms = statement.terms
    if any(term.op == "norm2" and ONE not in term.args[0].shape for term in terms):
        yield "a matrix's norm is Frobenius's"
    if sizes := sorted({_word(term.shape[0]) for term in terms if term.op == "unit"}):
        yield f"a unit vector e(j) has {' or '.join(sizes)} entries"
    if any(term.op in ("conditional", "known", "past") for term in terms):
        yield PAST
    if any(term.op == "almost_surely" for term in statement.conclusion.subterms()):
        yield "what is claimed of a random term outside a mean is claimed almost surely"
    for each in statement.recurrences:
        if is_random_name(each.head):
            fixed = " and ".join(map(text, first_values([each]).values()))
            yield f"{name_text(each.head.value)} is random" + (fixed and f", but not {fixed}")
        if len(each.initial) > 1:
            name, first = name_text(each.head.value), each.start + len(each.initial) - 1
            yield f"the step of {name} holds for {text(each.counter)} >= {first}"
