"""Warnings about notation that has a meaning here, but often another one in a paper."""

import re
from collections.abc import Collection, Iterator, Sequence

from certiform.verify.kernel.building import ONE, range_of, variable
from certiform.verify.kernel.operators import FOLDS
from certiform.verify.kernel.terms import Term
from certiform.verify.language.names import Names
from certiform.verify.language.spelling import spelt_out, stem_and_subscript, without_markup
from certiform.verify.language.subscripts import binders_in, variables_of

_NAME = r"(?<![\w'])[^\W\d][\w']*"
_TYPINGS = {
    rf"{_NAME}\*(?:\s+[-−]\s|[-−]\s|\s*\+)|(?<!\w)(\w+)\*[-−]\1(?!\w)": (
        "the star is read as a product. Name an optimum as in x_star."
    ),
    rf"{_NAME}\^[-+−](?=\s*[-+−])": "the sign starts an exponent. Name a point as in x_plus.",
    r"(?:\^|\*\*)[-−]?1/[0-9]+": "the power is taken first. For a root, write x^(1/2).",
    rf"{_NAME}\^\([ijkt]\)": "this is read as a power, not as an index.",
    r"(?<![\w'])[^\W\d]\w*'\*": "the prime is part of a name, not a transpose or a derivative.",
    r"(?<![\w.])[0-9]+,0[0-9]+": "the comma separates two numbers. Write 1000 or 0.05.",
    r"(?<![\w.])[0-9.]+%(?=\s+[-+−]|[-+−]\D)": "% is the remainder. Write 5 per cent as 0.05.",
    r"(?<= )(?:\+-|-\+)(?= )": "this is read as a minus. State the two signs as two formulas.",
    r"(?<!\w)d[^\W\d]?/d[^\W\d](?!\w|\s*\[)": "this is a quotient. Write a derivative as d/dx[f].",
    r"(?<!\w)(?:O|Õ)\*\(": "this is a product with a variable, not an order of growth.",
}
_CONSTANTS = ("e", "pi", "π", "Pi", "PI", "infty", "Infinity", "INF")
_INTEGER_LETTERS = tuple("ijkmn")
_TRANSPOSES = (variable("T"), variable("top"))
_LIKE_AN_INDEX = re.compile("[0-9]+|[ijkmnt]{1,2}|[0-9]*[ijkmnt][pm]?[0-9]*")


def typing_warnings(texts: Sequence[str], formulas: Sequence[Term]) -> Iterator[str]:
    bars = (term for formula in formulas for term in formula.subterms() if term.op == "abs")
    if any("||" in text for text in texts) and any(
        inner.op == "abs" for outer in bars for inner in outer.args
    ):
        yield "||...|| is read as the absolute value of a number, not as the norm of a vector."
    if any(re.search(r"(?:\^|\*\*)\s*T(?![\w'])", text) for text in texts):
        terms = {term for formula in formulas for term in formula.subterms()}
        shapes = (term.shape for term in terms if term.op == "transpose")
        if variable("T", "integer") in terms and any(m == n != ONE for m, n in shapes):
            yield "^T after a matrix is its transpose. Write its power as A^(T)."
    for pattern, reading in _TYPINGS.items():
        for text in texts:
            if found := re.search(pattern, text):
                yield f"in {' '.join(found[0].split())!r}, {reading}"


def name_warnings(
    formulas: Sequence[Term], declared: Collection[str], names: Names
) -> Iterator[str]:
    """A user who declares a name has said what it is."""
    free = dict.fromkeys(variables_of(*formulas))
    for index, binder in binders_in(formulas):
        if index in free and index not in declared:
            place = '"for all"' if binder.op == "forall" else "the sum"
            yield f"{index} outside {place} over {index} is another variable than its index."
        if binder.op == "forall" and index not in declared and not _counts(binder):
            yield f'"for all {index}" ranges over integers only.'
    if vectors := sorted(name for name, kind in names.inferred.items() if "vector" in kind):
        yield f"the notation makes vectors of {', '.join(vectors)}, and of no other name."
    if "dim" in free and (own := names.dimension.value[0]) != "dim" and own in free:
        yield 'dim is not the size of the plain vectors. For that, declare them as "vector(dim)".'
    spellings: dict[str, str] = {}
    for name in free:
        plain = without_markup(name)
        other = spellings.setdefault(spelt_out(plain).replace("_", ""), name)
        if other != name and not (name in declared and other in declared):
            yield f"{other} and {name} are two different variables."
        if name in declared:
            continue
        if re.search(r"^[0-9.]|[-+*/<>=]", name):
            yield f"{name!r} is the name of one symbol, not a formula or a number."
        if name == "I" and names.shapes:
            yield "I is read as a number. Write the identity as I(n)."
        stem, subscript = stem_and_subscript(name)
        is_indexed = stem in names.shapes or (stem in names.sequences and stem in names.kinds)
        if is_indexed and _LIKE_AN_INDEX.fullmatch(subscript):
            yield f"{name} is read as one number, which has nothing to do with {stem}."
        if plain in _CONSTANTS:
            yield f"{name} is read as a variable, not as a constant."
        for cut in range(1, len(name)):
            if (first := name[:cut]) in free and (rest := name[cut:]) in free:
                yield f"{name} is read as one variable. For a product, write {first}*{rest}."
    for term in (term for formula in formulas for term in formula.subterms()):
        if term.op == "pow" and not set(variables_of(term)) <= set(declared):
            yield from _power_warnings(term, declared, names)


def _counts(for_all: Term) -> bool:
    """Whether its index is plainly meant as an integer."""
    index, body = for_all.args
    terms = [*body.subterms()]
    places = [each for term in terms if term.symbol for each in term.indices]
    places += [each for term in terms if term.op in (*FOLDS, "entry") for each in term.args[1:3]]
    is_used = any(index.free <= place.free for place in places)
    return is_used or bool(range_of(for_all)) or index.value[0] in _INTEGER_LETTERS


def _power_warnings(power: Term, declared: Collection[str], names: Names) -> Iterator[str]:
    base, exponent = power.args
    if exponent in _TRANSPOSES and base.free:
        (name,) = variables_of(exponent)
        yield (
            f"^{name} is read as a power, not as a transpose. "
            f"Declare each vector, as in {names.declare('x', 'vector')}."
        )
    if base == variable("E") and exponent.free and "E" not in declared:
        yield "E is read as a variable. For Euler's number write exp(1), and exp(x) for E^x."
