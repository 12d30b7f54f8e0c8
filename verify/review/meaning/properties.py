"""The formula that each phrase of the prose stands for, such as "x is a minimiser of f over C"."""

from collections.abc import Callable, Sequence
from itertools import count

from certiform.verify.review.meaning.trees import (
    TRUTH,
    Name,
    Tree,
    applied,
    binder,
    minus,
    named,
    numeral,
    opaque,
    related,
    shown,
)
from certiform.verify.review.meaning.usage import OF_FUNCTIONS

_SERIALS = count()
_OF_THE_KERNEL = {
    **dict.fromkeys(("convex", "differentiable", "convex_set", "psd", "pd", "integrable"), 1),
    **dict.fromkeys(("strongly_convex", "smooth", "independent", "uniform", "unbiased"), 2),
    "gaussian": 3,
    "eigenbasis": 4,
    "independent_of_past": 1,
    "iid": 1,
    "variance": 2,
}
"""Those that need the kinds to be known, with the number of their arguments."""
_OF_KINDS = (
    "random",
    "counter",
    "constant",
    "step_mean",
    "projection",
    "complex",
    "generic",
    "adaptive",
)
"""These only say what kind of thing a name is."""


def unique(name: Name) -> Name:
    """For a bound name, which has a kind and a size of its own."""
    return name._replace(font=f"{name.font}:{next(_SERIALS)}")


def any_point(letter: str = "u") -> Tree:
    return named(unique(Name(letter)))


def size_of(finite: Name) -> Name:
    return Name(f"card_{finite.text}", finite.font, is_whole=True)


def member_of(finite: Name, place: Tree) -> Tree:
    return named(Name(f"member_{finite.text}", finite.font, "("), place)


def stated(word: str, args: Sequence[Tree]) -> Tree:
    """A `phrase`: its formula, and then what it is about."""
    build = _FORMULAS.get((word, len(args)))
    is_named = all(each.op == "name" for each in _subjects(word, args))
    if is_named and _OF_THE_KERNEL.get(word) == len(args):
        formula = Tree("property", tuple(args), word)
    elif is_named and build:
        formula = build(*args)
    else:
        formula = opaque(word.removeprefix("unknown:").replace("#", ""), *args)
    return Tree("phrase", (formula, *args), word)


def _subjects(word: str, args: Sequence[Tree]) -> Sequence[Tree]:
    """The functions, sets and sequences among them."""
    if word in ("minimiser", "minimum", "infimum", "lower_bound", "subgradient", "gradient"):
        return args[1:2]
    return args[: word in (*OF_FUNCTIONS, "bounded_below", "convex_set", "finite", "nonempty")]


def _every(points: Sequence[Tree], within: Sequence[Tree], formula: Tree) -> Tree:
    limits = tuple(Tree("inside", (point, each)) for point in points for each in within)
    return binder("every", [*points], Tree("and", limits), formula)


def _both(*formulas: Tree) -> Tree:
    return Tree("and", formulas)


def _value(function: Tree, point: Tree) -> Tree:
    return applied(function, point, *function.arguments[1:])


def _lower_bound(bound: Tree, function: Tree, *within: Tree) -> Tree:
    u = any_point()
    return _every([u], within, related(bound, "<=", _value(function, u)))


def _minimiser(point: Tree, function: Tree, *within: Tree) -> Tree:
    members = (Tree("inside", (point, each)) for each in within)
    return _both(*members, _lower_bound(_value(function, point), function, *within))


def _minimum(value: Tree, function: Tree, *within: Tree) -> Tree:
    if within:
        return _lower_bound(value, function, *within)
    u = any_point()
    least = binder("inf", [u], TRUTH, _value(function, u))
    return _both(_lower_bound(value, function), related(value, "=", least))


def _concave(function: Tree) -> Tree:
    u, v, t = any_point(), any_point("v"), any_point("t")

    def between(one: Tree, other: Tree) -> Tree:
        return Tree("add", (Tree("mul", (t, one)), Tree("mul", (minus(numeral(1), t), other))))

    chord = between(_value(function, u), _value(function, v))
    is_share = _both(related(numeral(0), "<=", t), related(t, "<=", numeral(1)))
    return binder(
        "every", [u, v, t], is_share, related(chord, "<=", _value(function, between(u, v)))
    )


def _lipschitz(function: Tree, constant: Tree) -> Tree:
    u, v = any_point(), any_point("v")
    change = Tree("size", (minus(_value(function, u), _value(function, v)),))
    bound = Tree("mul", (constant, Tree("size", (minus(u, v),))))
    return _every([u, v], (), related(change, "<=", bound))


def _monotone_operator(operator: Tree, *modulus: Tree) -> Tree:
    if operator.op != "name" or operator.indices or not operator.name.is_capital:
        return opaque("monotone", operator, *modulus)  # It may be a sequence, or a real function.
    u, v = any_point(), any_point("v")
    angle = Tree("dot", (minus(_value(operator, u), _value(operator, v)), minus(u, v)))
    least = Tree("mul", (*modulus, Tree("dot", (minus(u, v),) * 2))) if modulus else numeral(0)
    return _every([u, v], (), related(angle, ">=", least))


def _diameter(of: Tree, bound: Tree) -> Tree:
    u, v = any_point(), any_point("v")
    return _every([u, v], [of], related(Tree("size", (minus(u, v),)), "<=", bound))


def _monotone(sign: str) -> Callable[[Tree], Tree]:
    def build(subject: Tree) -> Tree:
        if subject.indices and not subject.arguments and subject.indices[0].is_variable:
            step, *others = subject.args
            later = subject.with_args(Tree("add", (step, numeral(1))), *others)
            return related(subject, sign, later)
        return opaque(f"{shown(subject)} is monotone, {sign}", subject)

    return build


def _values(value: Tree, low: Tree, high: Tree) -> Tree:
    """A function comes with a point for each of its arguments."""
    points = [each for each in value.arguments if each.name.is_bound]
    return _every(points, (), _both(related(low, "<=", value), related(value, "<=", high)))


def _bounded_below(function: Tree) -> Tree:
    u = any_point()
    return _lower_bound(binder("inf", [u], TRUTH, _value(function, u)), function)


def _invertible(matrix: Tree) -> Tree:
    inverse = Tree("pow", (matrix, Tree("neg", (numeral(1),))))
    return related(Tree("mul", (matrix, inverse)), "=", Tree("identity"))


def _orthogonal(matrix: Tree) -> Tree:
    if not matrix.name.is_capital:
        return opaque("orthogonal", matrix)
    return related(Tree("mul", (Tree("transpose", (matrix,)), matrix)), "=", Tree("identity"))


def _orthonormal(vector: Tree) -> Tree:
    """Only the lengths: for which indices the vectors are orthogonal, the phrase does not say."""
    if vector.name.is_capital or not vector.indices:
        return opaque("orthonormal", vector)
    return related(Tree("dot", (vector, vector)), "=", numeral(1))


def _finite(of: Tree) -> Tree:
    size, place = named(size_of(of.name)), named(Name("i", is_whole=True))
    within = _both(related(numeral(1), "<=", place), related(place, "<=", size))
    members = binder("every", [place], within, Tree("inside", (member_of(of.name, place), of)))
    return _both(related(size, ">=", numeral(0)), members)


def _positive(value: Tree) -> Tree:
    return related(value, ">", numeral(0))


_FORMULAS: dict[tuple[str, int], Callable[..., Tree]] = {
    **{("minimiser", arity): _minimiser for arity in (2, 3)},
    **{(word, arity): _minimum for word in ("minimum", "infimum") for arity in (2, 3)},
    **{("lower_bound", arity): _lower_bound for arity in (2, 3)},
    **{(word, 1): lambda _: TRUTH for word in _OF_KINDS},
    ("projection", 2): lambda *_: TRUTH,
    ("bounded_below", 1): _bounded_below,
    ("subgradient", 3): lambda g, f, x: Tree("inside", (g, Tree("subgradient", (f, x)))),
    ("gradient", 3): lambda g, f, x: related(g, "=", Tree("grad", (f, x))),
    ("mean", 2): lambda drawn, centre: related(Tree("mean", (drawn,)), "=", centre),
    ("nonnegative", 1): lambda value: related(value, ">=", numeral(0)),
    ("nonzero", 1): lambda value: related(value, "!=", numeral(0)),
    ("nonempty", 1): lambda of: related(named(size_of(of.name)), ">=", numeral(1)),
    ("invertible", 1): _invertible,
    ("orthogonal", 1): _orthogonal,
    ("orthonormal", 1): _orthonormal,
    ("concave", 1): _concave,
    ("lipschitz", 2): _lipschitz,
    ("monotone", 1): _monotone_operator,
    ("strongly_monotone", 2): _monotone_operator,
    ("diameter", 2): _diameter,
    ("values_in", 3): _values,
    ("positive", 1): _positive,
    ("step_size", 1): _positive,
    ("increasing", 1): _monotone("<="),
    ("decreasing", 1): _monotone(">="),
    ("symmetric", 1): lambda matrix: related(Tree("transpose", (matrix,)), "=", matrix),
    ("finite", 1): _finite,
}
