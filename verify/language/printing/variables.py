"""What a statement's variables range over, in words."""

import re
from collections.abc import Iterator, Mapping

from certiform.verify.kernel.building import ONE
from certiform.verify.kernel.statement import Statement
from certiform.verify.kernel.terms import Term
from certiform.verify.language.kinds import MAPS
from certiform.verify.language.noise import DISTRIBUTION, OUTCOMES, WEIGHT, noises_of
from certiform.verify.language.printing.layout import Binding
from certiform.verify.language.printing.text import bracketed_text, name_text, text

_CLASSES = {
    "convex": "convex",
    "strongly_convex": "{}-strongly convex",
    "smooth": "{}-smooth",
    "smooth_convex": "{}-smooth convex",
    "smooth_strongly_convex": "{1}-smooth {0}-strongly convex",
    "quadratic": "{1}-smooth {0}-strongly convex quadratic forms",
    "lipschitz": "{}-Lipschitz maps",
    "monotone": "monotone maps",
    "monotone_lipschitz": "monotone {}-Lipschitz maps",
    "cocoercive": "{}-cocoercive maps",
    "convex_set": "closed convex sets",
}


def kinds_text(statement: Statement, renamed: Mapping[str, str] | None = None) -> str:
    """Such as "for all real x, integers n, vectors u, v", then what the formulas leave out."""
    renamed, dimension = renamed or {}, _dimension(statement)
    noises = noises_of(statement)
    unlisted = [dimension, *([OUTCOMES, WEIGHT] if noises else [])]
    free = {each.head.value: each.free_values for each in statement.recurrences}
    groups: dict[str, list[str]] = {"real {}": [], "integers {}": []}
    for name, head in sorted(statement.heads.items(), key=lambda pair: pair[1].op == "map"):
        shown = name_text(renamed.get(name, name))
        if name in noises:
            groups.setdefault("noise {}" + _size(head, dimension), []).append(shown)
        elif name in free:
            firsts = (f"{shown}({text(*each.indices)})" for each in free[name])
            groups.setdefault(_kind(head, dimension), []).extend(firsts)
        elif head.op == "map":
            groups.setdefault(f"{_class(head, statement)} {{}}", []).append(shown)
        elif all(each is None or each.symbol != head.symbol for each in unlisted):
            kind = _kind(head, dimension)
            if head.indices:
                kind = f"sequences of {kind}" if head.shape else "sequences {}"
            groups.setdefault(kind, []).append(shown)
    listed = [kind.replace("{}", ", ".join(names)) for kind, names in groups.items() if names]
    listed += [f"in any dimension {text(dimension)}"] if dimension else []
    notes = _unwritten(statement, renamed)
    return "; ".join([f"for all {', '.join(listed)}", *notes] if listed else notes)


def _dimension(statement: Statement) -> Term | None:
    """That of the vectors which are declared with no size."""
    sizes = (size for head in statement.heads.values() for size in head.sizes)
    found = {size for size in sizes if size.op == "variable" and re.fullmatch("dim'*", text(size))}
    return found.pop() if len(found) == 1 else None


def _kind(head: Term, dimension: Term | None) -> str:
    """Of one value, with a place for the names."""
    if not head.shape:
        return "real {}" if head.sort == "real" else "integers {}"
    if head.shape[1] == ONE:
        return "vectors {}" + _size(head, dimension)
    return f"{' x '.join(map(text, head.shape))} matrices {{}}"


def _size(vector: Term, dimension: Term | None) -> str:
    return "" if vector.shape[0] == dimension else f" of size {text(vector.shape[0])}"


def _class(head: Term, statement: Statement) -> str:
    classes = (
        _CLASSES[each.op].format(*(bracketed_text(x, Binding.ATOM) for x in each.args[1:]))
        for each in statement.hypotheses
        if each.op in MAPS and each.args[0] == head
    )
    return " and ".join(classes) or "functions"


def _unwritten(statement: Statement, renamed: Mapping[str, str]) -> Iterator[str]:
    """What the meaning depends on, though the printed formulas leave it out."""
    given = (each for each in statement.hypotheses if each not in DISTRIBUTION)
    stated = Term("and", *given, statement.conclusion)
    if any(term.op == "forall" for term in stated.subterms()):
        yield 'the index of each "for all" is an integer'
    terms = [*Term("and", stated, *statement.equations).subterms()]
    if any(term.op == "norm2" and ONE not in term.args[0].shape for term in terms):
        yield "a matrix's norm is Frobenius's"
    if sizes := sorted({text(term.shape[0]) for term in terms if term.op == "unit"}):
        yield f"a unit vector e(j) has {' or '.join(sizes)} entries"
    for each in statement.recurrences:
        if len(each.initial) > 1:
            name = name_text(renamed.get(each.head.value, each.head.value))
            first = each.start + len(each.initial) - 1
            yield f"the step of {name} holds for {text(each.counter)} >= {first}"
