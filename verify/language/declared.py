"""What declarations make of a claim's names, and the hypotheses that they bring."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, ZERO, conjuncts, eq, ge, variable
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.substitution import substitute
from certiform.verify.kernel.terms import Term
from certiform.verify.language import noise
from certiform.verify.language.elaborate.arithmetic import described
from certiform.verify.language.kinds import FORMS, MAPS, MAX_SIZE, SORTS, Kind, kind_of
from certiform.verify.language.names import UNIT_SIZE, Names
from certiform.verify.language.parser import parse_arguments
from certiform.verify.language.places import located
from certiform.verify.language.text.tokens import tokens

MAX_KINDS = 100
_MIRRORED = {"lt": "gt", "le": "ge"}


def with_kinds(
    names: Names,
    declared: Mapping[str, str],
    sequences: Collection[str],
    symbols: Mapping[str, Term],
    taken: str,
) -> Names:
    """Given the `sequences` of a recurrence, the `symbols` of sympy, and a text with every name."""
    stated = {name: kind for name, kind in declared.items() if name != UNIT_SIZE}
    kinds = {name: kind_of(kind) for name, kind in stated.items() if kind not in SORTS}
    if len(kinds) > MAX_KINDS:
        raise InputError(f"a claim has at most {MAX_KINDS} variables that are not numbers.")
    sorts = {name: kind for name, kind in stated.items() if kind in SORTS}
    sized = {name: kind for name, kind in kinds.items() if kind.has_shape}
    for name, kind in sized.items() if names.implicit else ():
        with located(f"the kind of {name}"):
            sizes = [token.text for token in tokens(kind.arguments) if token.kind == "name"]
        sorts |= {size: "integer" for size in sizes if size not in stated}
    spellings = ("dim" + "'" * primes for primes in count())
    everything = " ".join((taken, *stated, *stated.values()))
    names = replace(
        names,
        variables=sorts,
        sequences={*sequences, *(name for name, kind in kinds.items() if kind.indexed)},
        kinds={**names.kinds, **kinds},
        dimension=variable(next(x for x in spellings if not _occurs(x, everything)), "integer"),
        domains={name: head.sizes[0] for name, head in symbols.items() if head.op == "map"},
    )
    shapes = {name: _shape(name, kind, names) for name, kind in sized.items()}
    for name, head in symbols.items():
        if head.shape and shapes.setdefault(name, head.shape) != head.shape:
            if kinds[name].arguments or head.shape[1] != ONE:
                raise InputError(f"The symbol {name} is {described(head)}, and not {stated[name]}.")
            shapes[name] = head.shape
    return replace(names, shapes=shapes)


def heads_in(formulas: Sequence[Term]) -> dict[str, Term]:
    """For each free name, a term of which it is the head."""
    free = frozenset().union(*(formula.free for formula in formulas))
    terms = Term("and", *(each for each in formulas if each.sort == "boolean")).subterms()
    heads = {term.symbol: term for term in terms if term.symbol in free}
    return {name: heads[name, kind] for name, kind in sorted(free) if (name, kind) in heads}


def _occurs(name: str, text: str) -> bool:
    return any(not after[:1].isalnum() for after in text.split(name)[1:])


def _shape(name: str, kind: Kind, names: Names) -> tuple[Term, ...]:
    with located(f"the kind of {name}"):
        sizes = parse_arguments(kind.arguments, names, True) if kind.arguments else []
        if len(sizes) not in ((2,) if kind.word == "matrix" else (0, 1)):
            raise InputError('write "vector", "vector(n)" or "matrix(m, n)".')
        if any(size.op == "number" and not 1 <= size.value <= MAX_SIZE for size in sizes):
            raise InputError(f"a size is from 1 to {MAX_SIZE:,}, or an integer variable.")
    return (*(sizes or [names.dimension]), ONE)[:2]


def implied(names: Names, formulas: Sequence[Term], given: Sequence[Term]) -> list[Term]:
    """The hypotheses that the kinds bring to these formulas, unless they are `given`."""
    found: list[Term] = []
    conditions: list[Term] = []
    used = {name for formula in formulas for name, _ in formula.free}
    for name, kind in names.kinds.items():
        if kind.word in MAPS:
            member = _member(name, kind, names)
            found += [member] if name in used else []
            conditions += _conditions(member)
        elif kind.word == "noise" and noise.OUTCOMES.value[0] in used:
            each = Term("matrix", *names.shapes[name], noise.OUTCOME, value=name)
            found += noise.DISTRIBUTION
            found += [eq(noise.mean(each), Term("zeros", *each.shape))] if name in used else []
    shapes = (shape for name, shape in names.shapes.items() if name in names.kinds)
    sizes = dict.fromkeys(size for shape in shapes for size in shape)
    conditions += [ge(size, ONE) for size in (*sizes, names.dimension) if size.free]
    known = {*map(_upright, given)}
    # Those of a variable that no formula has still count, if they say something of one that does.
    for _ in conditions:
        symbols = frozenset().union(*(formula.free for formula in (*formulas, *found)))
        for each in conditions:
            is_needed = not each.free.isdisjoint(symbols) or (not each.free and _is_false(each))
            if is_needed and each not in found and not _follows(_upright(each), known):
                found.append(each)
    return [each for each in dict.fromkeys(found) if each not in given]


def _member(name: str, kind: Kind, names: Names) -> Term:
    with located(f"the kind of {name}"):
        parameters = parse_arguments(kind.arguments, names) if kind.arguments else []
        if kind.word in CLASSES and len(parameters) != len(CLASSES[kind.word].parameters):
            raise InputError(f'write "{FORMS[kind.word]}".')
        for other, sort in (symbol for each in parameters for symbol in each.free):
            if sort == "map":
                raise InputError(f"a parameter cannot depend on {other}.")
    return Term(kind.word, names.map(name), *parameters)


def _conditions(member: Term) -> Iterator[Term]:
    if kind := CLASSES.get(member.op):
        values = dict(zip(kind.parameters, member.args[1:], strict=True))
        yield from conjuncts(substitute(kind.conditions, values))


def _is_false(comparison: Term) -> bool:
    """Or not plainly true."""
    upright = _upright(comparison)
    left, right = upright.args
    if left.op != "number" or right.op != "number":
        return True
    return bool(left.value < right.value or (left == right and upright.op == "gt"))


def _upright(formula: Term) -> Term:
    """With >= and > for <= and <."""
    return Term(_MIRRORED[formula.op], *formula.args[::-1]) if formula.op in _MIRRORED else formula


def _follows(wanted: Term, known: Collection[Term]) -> bool:
    """Whether one of the comparisons says as much, or more."""
    left, right = wanted.args
    if wanted in known or Term("gt", left, right) in known:
        return True
    if right != ONE or left.sort != "integer":
        return False
    bounds = (x.args[1] for x in known if x.op in ("ge", "gt") and x.args[0] == left)
    return Term("gt", left, ZERO) in known or any(x.op == "number" and x.value >= 1 for x in bounds)
