"""Random formulas of the whole language, printed and read again."""

import random
from fractions import Fraction

import pytest
from latex2mathml.converter import convert

from certiform.verify.errors import InputError
from certiform.verify.kernel.building import ONE, for_each, from_on, number, variable
from certiform.verify.kernel.evaluation import Evaluator
from certiform.verify.kernel.members import Affine, Hull
from certiform.verify.kernel.numbers import UndefinedError, UnknownError, is_exact
from certiform.verify.kernel.points import INDEX, Listed
from certiform.verify.kernel.terms import Term
from certiform.verify.language.claims import Claim
from certiform.verify.language.elaborate.names import Context
from certiform.verify.language.printing.exact import exact_text
from certiform.verify.language.printing.latex import latex
from certiform.verify.language.printing.text import text
from tests.reading import read_claim

KINDS = {
    **dict.fromkeys("gd", "real"),
    **dict.fromkeys("nT", "integer"),
    **dict.fromkeys("uv", "vector(n)"),
    **dict.fromkeys("AB", "matrix(n, n)"),
    "a": "sequence",
    "x": "vector(n) sequence",
    "f": "convex",
    "F": "monotone",
    "C": "convex_set",
}
H = ((2, 1), (1, 3))
POINT = {
    "g": Fraction(2, 3),
    "d": -3,
    "n": 2,
    "T": 3,
    "u": ((1,), (-2,)),
    "v": ((3,), (5,)),
    "A": ((1, 2), (-1, 4)),
    "B": ((0, 3), (2, 1)),
    "a": Listed(0, (5, -1, 7), INDEX),
    "x": Listed(0, (((1,), (0,)), ((2,), (7,))), ((-1,), (1,))),
    **dict.fromkeys("fF", Affine(H, ((1,), (0,)))),
    "C": Hull((((1,), (-2,)),)),
}
n = variable("n", "integer")
f, F, C = (Term("map", n, value=name) for name in "fFC")
SIGNATURES = {
    "number": (
        "add nn|add nnn|mul nn|mul nnn|mul -n|mul -nn|mul n/|mul /n|pow n2|abs n|min nn|ite bnn|"
        "dot vv|dot mm|norm2 v|norm2 m|norm v|trace m|entry vi1|entry mii|value fv|form v|"
        "sum .n|product .n|range_min .n|range_max .n|series .n|function i"
    ),
    "vector": (
        "matrix_add vv|matrix_add vvv|scale nv|scale -v|matrix_mul mv|matrix_mul mmv|grad fv|"
        "prox fnv|image Fv|proj Cv|matrix_sum .v|member i|unit ni"
    ),
    "matrix": (
        "matrix_add mm|scale nm|matrix_mul mm|transpose m|inverse m|matrix_power mi|outer vv|"
        "matrix_sum .m|matrix_product .m|diag .n"
    ),
    "formula": (
        "le nn|eq nn|gt nn|matrix_eq vv|matrix_eq mm|psd m|inside Cv|and bb|or bb|not b|"
        "implies bb|for_each .b|from_on .b"
    ),
}
SORTS = {"n": "number", "v": "vector", "m": "matrix", "b": "formula"}


def read_back(printed):
    """The hypothesis gives a unit vector its size."""
    return read_claim(
        printed, KINDS, Context(is_printed=True), given=["u = u"]
    ).statement.conclusion


def drawn(rng, sort, depth, indices=()):
    index = rng.choice([ONE, number(2), n, variable("T", "integer"), *indices, *indices])
    if depth <= 0 and sort != "formula":
        leaves = {
            "number": [*map(variable, "gd"), index, *map(number, (-2, 3, Fraction(-1, 2)))],
            "vector": [Term("matrix", n, ONE, value=name) for name in "uv"],
            "matrix": [*(Term("matrix", n, n, value=name) for name in "AB"), Term("identity", n)],
        }
        return rng.choice(leaves[sort])
    op, letters = rng.choice(SIGNATURES[sort].split("|")[: None if depth > 0 else 3]).split()
    fixed = {"i": index, "1": ONE, "2": number(2), "-": number(-1), "f": f, "F": F, "C": C}
    bound = variable("ijkl"[len(indices)], "integer") if "." in letters else None
    inside = (*indices, bound) if bound else indices
    args = []
    for letter in letters.lstrip("."):
        part = fixed.get(letter) or drawn(
            rng, SORTS.get(letter, "number"), depth - rng.choice((1, 1, 2)), inside
        )
        args.append(Term("pow", part, number(-1)) if letter == "/" else part)
    return _built(op, args, bound, index)


def _built(op, args, bound, index):
    match op:
        case "norm":
            return Term("pow", Term("norm2", *args), number(Fraction(1, 2)))
        case "pow" if args[0].args and args[0].args[0].op == "norm2":
            return args[0]
        case "form":
            return Term("trace", Term("matrix_mul", Term("transpose", *args), *args))
        case "outer":
            return Term("matrix_mul", args[0], Term("transpose", args[1]))
        case "function":
            return Term("function", *args, value="a")
        case "member":
            return Term("matrix", n, ONE, *args, value="x")
        case "unit":
            return Term("unit", n, index)
        case "diag":
            return Term("diag", bound, n, n, *args)
        case "series":
            return Term("series", bound, index, *args)
        case "for_each":
            return for_each(bound, ONE, index, *args)
        case "from_on":
            return from_on(bound, index, *args)
    return Term(op, bound, ONE, index, *args) if bound else Term(op, *args)


def formulas(seed):
    rng = random.Random(seed)
    return [drawn(rng, "formula", 4) for _ in range(100)]


def value(term):
    try:
        found = Evaluator(POINT).value(term)
    except (UndefinedError, UnknownError):
        return None
    return found if is_exact(found) else None


@pytest.mark.parametrize("seed", range(3))
def test_an_exported_formula_is_read_as_the_same_term(seed):
    for formula in formulas(seed):
        assert read_back(exact_text(formula)) is formula, exact_text(formula)


@pytest.mark.parametrize("seed", range(3))
def test_a_printed_number_is_read_with_the_same_value(seed):
    rng, compared = random.Random(seed), 0
    for term in (drawn(rng, "number", 3) for _ in range(150)):
        read, _ = read_back(f"{text(term)} = 0").args
        if None not in (values := (value(read), value(term))):
            assert values[0] == values[1], text(term)
            compared += 1
    assert compared > 60


def test_a_printed_formula_keeps_its_logic():
    def skeleton(formula):
        parts = [skeleton(each) for each in formula.args if each.sort == "boolean"]
        return formula.op, parts

    for formula in formulas(3):
        assert skeleton(read_back(text(formula))) == skeleton(formula), text(formula)


def test_every_formula_is_typeset_with_no_command_left_over():
    for formula in formulas(4)[:40]:
        assert "\\" not in convert(latex(formula)), latex(formula)


def test_a_damaged_formula_is_read_or_refused_with_a_message():
    rng, refused = random.Random(5), 0
    texts = [text(drawn(rng, "formula", 2)) for _ in range(100)]
    pieces = [*"|<>()[],:^T0_w‖", "||", "..", "_{", "}", "E(", " in ", "oo", "e(", "for all ", "_i"]
    for _ in range(600):
        typed = rng.choice(texts)
        start = rng.randrange(len(typed))
        typed = typed[:start] + rng.choice(pieces) + typed[start + rng.choice((0, 1, 1, 3)) :]
        kinds = rng.choice([KINDS, {**KINDS, "v": "noise(n)"}, {"n": "integer"}])
        try:
            assert Claim(typed, variables=kinds).statement.conclusion.sort == "boolean"
        except InputError:
            refused += 1
    assert 300 < refused < 600
