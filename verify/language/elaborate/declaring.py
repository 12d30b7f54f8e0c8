"""The names as they are known before any formula is looked into: declared, or a recurrence's."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, variable
from certiform.verify.kernel.classes import CLASSES
from certiform.verify.kernel.terms import Term
from certiform.verify.language.elaborate.arithmetic import described
from certiform.verify.language.elaborate.binding import bind
from certiform.verify.language.elaborate.names import (
    SEQUENCE,
    Context,
    Meaning,
    Names,
    Shape,
    unknown_size,
)
from certiform.verify.language.elaborate.norms import CHOICES, marked
from certiform.verify.language.elaborate.notation import Notation
from certiform.verify.language.elaborate.recurrences import head_of
from certiform.verify.language.elaborate.terms import Terms
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.kinds import FORMS, MAPS, MAX_SIZE, SORTS, Kind, kind_of
from certiform.verify.language.places import located
from certiform.verify.language.syntax import Node
from certiform.verify.language.text.grammar import parse

MAX_KINDS = 100


def declared_names(
    variables: Mapping[str, str],
    symbols: Mapping[str, Term],
    taken: Collection[str],
    context: Context,
) -> Names:
    """From the kinds that are declared, and the heads of sympy's `symbols`."""
    kinds = {name: kind_of(kind) for name, kind in variables.items()}
    if sum(x.word not in SORTS for x in kinds.values()) > MAX_KINDS and not context.is_printed:
        raise InputError(f"a claim has at most {MAX_KINDS} variables that are not numbers.")
    arguments = {name: _arguments(name, kind) for name, kind in kinds.items() if kind.arguments}
    typed = (x.label for found in arguments.values() for each in found for x in each.walk())
    used = {*taken, *kinds, *symbols, *typed}
    spellings = ("dim" + "'" * primes for primes in count())
    names = Names(context, variable(next(x for x in spellings if x not in used), "integer"))
    for name, kind in kinds.items():
        shape: Shape = (unknown_size(), ONE) if kind.word in MAPS else ()
        is_default = name in (context.defaults or ())
        names.meanings[name] = Meaning(kind, "default" if is_default else "declared", shape)
    add_symbols(names, {name: head for name, head in symbols.items() if head.op == "variable"})
    for name, kind in kinds.items():
        with located(f"the kind of {name}"):
            if kind.has_shape:
                shape = _shape(kind, arguments.get(name, ()), names)
                names.meanings[name] = names.meanings[name]._replace(shape=shape)
            elif kind.arguments:
                names.parameters[name] = _parameters(kind.word, arguments[name], names)
    add_symbols(names, symbols)
    return names


def _arguments(name: str, kind: Kind) -> tuple[Node, ...]:
    with located(f"the kind of {name}"):
        listed = parse(kind.arguments)
        if listed.op not in ("bracket", "list"):
            raise InputError(f'write "{FORMS[kind.word]}".')
    return listed.args


def _parameters(word: str, typed: Sequence[Node], names: Names) -> tuple[Node, ...]:
    """Of a class. The last of smooth(L, N) is a norm, and so is that of norm(op)."""
    *others, last = (bind(each, names) for each in typed)
    if (word, len(typed)) in (("norm", 1), ("smooth", 2), ("smooth_in", 2)):
        if (last := marked(last, names)).op != "norm_name":
            raise InputError(f'write "{FORMS[word]}". The norm N of smooth(L, N) is {CHOICES}.')
    elif word == "norm" or len(typed) != len(CLASSES[word].parameters):
        raise InputError(f'write "{FORMS[word]}".')
    return *others, last


def _shape(kind: Kind, typed: Sequence[Node], names: Names) -> Shape:
    if len(typed) not in ((2,) if kind.word == "matrix" else (0, 1)):
        raise InputError('write "vector", "vector(n)" or "matrix(m, n)".')
    trees = [bind(each, names) for each in typed]
    usage = Usage(trees, names)
    for node in (x for each in trees for x in each.walk() if names.context.implicit):
        if node.label in usage.bare:
            names.meanings.setdefault(node.label, Meaning(Kind("integer"), "declared"))
    notation, terms = Notation(usage, ()), Terms(names)
    sizes = [terms.integer(notation.plain(each), "a size") for each in trees]
    most = float("inf") if names.context.is_printed else MAX_SIZE
    if any(size.op == "number" and not 1 <= size.value <= most for size in sizes):
        raise InputError(f"a size is from 1 to {MAX_SIZE:,}, or an integer variable.")
    return (*(sizes or [names.dimension]), ONE)[:2]


def add_symbols(names: Names, symbols: Mapping[str, Term]) -> None:
    """Each symbol of sympy's has a kind of its own, which a declaration may only narrow."""
    for name, head in symbols.items():
        words = _words(head)
        shape = head.point_shape if head.op == "map" else head.shape
        kind = Kind(words[0], indexed=bool(head.indices))
        known = names.meanings.setdefault(name, Meaning(kind, "symbol", shape))
        if known.kind.word not in words:
            raise InputError(f"The symbol {name} is {words[0]}, but it is declared {known.kind}.")
        is_sized = known.kind.has_shape and (known.kind.arguments or shape[1] != ONE)
        if is_sized and tuple(map(names.size, known.shape)) != shape:
            raise InputError(f"The symbol {name} is {described(head)}, and not {known.kind}.")
        indexed = known.kind.indexed or kind.indexed
        names.meanings[name] = Meaning(known.kind._replace(indexed=indexed), known.evidence, shape)


def _words(head: Term) -> tuple[str, ...]:
    """How a symbol of sympy's may be declared."""
    words = {"function": ("sequence",), "matrix": ("matrix", "vector", "noise"), "map": MAPS}
    return words.get(head.op, (head.sort,))


def add_recurrence(names: Names, equations: Sequence[Node]) -> list[str]:
    """Its sequences and their indices. Returns those indices, which are bound in its equations."""
    indices: list[str] = []
    for equation in equations:
        if equation.term:  # Its symbols have their kinds already.
            continue
        stem, value = head_of(equation)
        is_subscripted = value.text == "_" and not value.is_latex
        unstated = Meaning(SEQUENCE, "notation" if is_subscripted else "recurrence")
        known = names.meanings.setdefault(stem.label, unstated)
        if known.kind.word not in ("sequence", "vector", "matrix"):
            raise InputError(f"{stem.label} is a sequence, so it cannot be a variable too.")
        names.meanings[stem.label] = known._replace(kind=known.kind._replace(indexed=True))
        names.recurrent.add(stem.label)
        indices += [x.text for each in value.args[1:] for x in each.walk() if x.op == "name"]
    for name in indices:
        word = names.meanings.setdefault(name, Meaning(Kind("integer"), "recurrence")).kind.word
        if word != "integer":
            raise InputError(f"{name} is an index, so it cannot be {word}.")
    return indices


def heads_in(formulas: Sequence[Term]) -> dict[str, Term]:
    """For each free name, a term of which it is the head."""
    free = frozenset().union(*(formula.free for formula in formulas))
    terms = Term("and", *(each for each in formulas if each.sort == "boolean")).subterms()
    heads = {term.symbol: term for term in terms if term.symbol in free}
    return {name: heads[name, kind] for name, kind in sorted(free) if (name, kind) in heads}
