r"""The relations of any display or inline formula, as syntax trees.

The trees are those of the strict grammar, with these additions.

| `op` | `args` | `text` |
|---|---|---|
| opaque | The parts, of whose values it is a function | A template, such as `#\odot#` |
| binder | A `list` of the bound names, an `and` of their range, the body | sum, min, set, ... |
| maps | A function, its domain and its codomain | |
| through | The two ends of x_1, ..., x_k after the bar of a mean | |
| call | A function, and the arguments if it has any | grad, hessian or subdifferential |
| list | The items | Its separators, unless all are commas |
| relation | The two sides | Also `~`, `\subset` and `\subseteq` |

A `binder` that lists no names depends on its body as a function or as a random variable, as a
derivative does, or does not show which names it binds. A condition that cannot be read is an
`opaque` whose text starts with "condition:". The terms x_1, ..., x_n are a `binder` "list".
A definition has its name on the left, so "a + b =: c" has its sides exchanged.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from certiform.verify.language.syntax import BY_DEFINITION, Node, NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.source.stream import DEPTHS
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.entries import Parsed
from certiform.verify.review.parsing.chains import Chain, Condition, conditions_of
from certiform.verify.review.parsing.clauses import clauses, letters_in, sides_of, signs_in
from certiform.verify.review.parsing.layout import chains
from certiform.verify.review.parsing.relations import Formulas
from certiform.verify.review.parsing.tidying import tidied

MAX_CONDITIONS = 50
"""Of one link."""
_OPTIMA = (r"\min", r"\max", r"\inf", r"\sup")


def parsed(tokens: Sequence[Token]) -> list[Parsed]:
    """One for each relation that is no condition and no part of a remark, readable or not."""
    try:
        found = chains(_unwrapped(tidied(tokens)))
    except NotationError as error:
        return [Parsed(sign, None, str(error)) for sign in _signs(tokens)]
    read: dict[int, list[Node]] = {}
    return [
        link
        for chain, conditions in zip(found, conditions_of(found), strict=True)
        for link in _links(chain, conditions, read)
    ]


def expression(tokens: Sequence[Token]) -> list[Node]:
    """The items of a formula that has no relation, such as "a, b". Nothing, if it is unreadable."""
    with suppress(NotationError):
        typed = [each for each in tidied(tokens) if each.text not in ("\\\\", *known.BLANKS)]
        typed = typed[:-1] if typed and typed[-1].text in known.STOPS else typed
        if typed:
            return Formulas((), typed[0], []).items(typed, typed[0])
    return []


def _signs(tokens: Sequence[Token]) -> Iterator[Token]:
    """The relations outside braces, of a formula that cannot be cut up."""
    depth = 0
    for token in tokens:
        depth = 0 if token.text in ("&", "\\\\") else depth + DEPTHS.get(token.text, 0)
        text = known.ALIASES.get(token.text, token.text)
        if depth <= 0 and text in known.RELATIONS:
            yield token._replace(text=text)


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Relations may stand in the cases of a system, or in the brackets of "min_x {F(x) := ...}"."""
    formula = [each for each in tokens if each.text not in ("\\\\", *known.BLANKS, *known.STOPS)]
    if signs_in(formula):
        return tokens
    if len(formula) == 4 and formula[0].text in _OPTIMA and formula[3].text in known.ROUND:
        inside = formula[3].inside
        is_defined = signs_in(inside)[:1] in (["="], [":="], [BY_DEFINITION])
        return list(inside) if is_defined and not clauses(inside)[1:] else tokens
    unwrapped: list[Token] = []
    for token in tokens:
        is_system = token.text == r"\begin{cases}" and signs_in(split(token.inside, "\\\\")[0])
        unwrapped += [token.saying("\\\\"), *token.inside] if is_system else [token]
    return unwrapped


def _links(
    chain: Chain, conditions: Sequence[Sequence[Condition]], read: dict[int, list[Node]]
) -> Iterator[Parsed]:
    """`read` has the conditions that other links have had, by their identity."""
    signs = [each for each in chain.tokens if each.text in known.RELATIONS]
    sides = sides_of(chain.tokens)
    for at, (sign, own) in enumerate(zip(signs, conditions, strict=True)):
        arrow = "" if at else chain.arrow
        link = Parsed(sign, None, chain.problem, (), at > 0, arrow, sides[at], sides[at + 1])
        if len(own) > MAX_CONDITIONS:
            yield link._replace(problem=f"a link has at most {MAX_CONDITIONS} conditions.")
            continue
        for each in own:
            if id(each) not in read:
                read[id(each)] = Formulas((), sign, []).condition(each)
        link = link._replace(conditions=[node for each in own for node in read[id(each)]])
        try:
            yield link if link.problem else _read(link, signs, sides, at)
        except NotationError as error:
            yield link._replace(problem=str(error))


def _read(
    link: Parsed, signs: Sequence[Token], sides: Sequence[Sequence[Token]], at: int
) -> Parsed:
    """The link with its formula. It is the one after the side `at`."""
    grammar, sign, left, right = Formulas((), link.sign, []), link.sign, link.left, link.right
    for side in sides[max(at, 1) : min(at + 2, len(signs))]:
        if len(split(side, r"\wedge", r"\vee")) > 1:
            raise NotationError(r"this \wedge or \vee may join two formulas or two numbers.", sign)
    if _is_dots(right) and [x.text for x in signs[at + 1 : at + 2]] == [sign.text]:
        formula = grammar.monotone(left, sign, sides[at + 2])
        return _for_each(link, formula, formula.args[2])
    if _is_dots(left) and at and signs[at - 1].text == sign.text != r"\ne":
        link, left = link._replace(continues=False), sides[at - 1]
    if _names_objective(left, sign, right):
        left = left[3:]
    formula = grammar.relation(left, sign, right)
    runs = [x for x in formula.walk() if (x.op, x.text) == ("binder", "list")]
    for items in grammar.items(left, sign)[:1] if runs and "," in (x.text for x in left) else ():
        if items.text == "list" and len(runs) == len(formula.args if formula.op == "and" else [1]):
            return _for_each(link, items, _replaced(formula, items.args[2]))
    if runs and "," in (x.text for x in (*left, *right)):
        raise NotationError(r"\dots leaves terms to be guessed.", sign)
    return link._replace(formula=formula)


def _is_dots(side: Sequence[Token]) -> bool:
    return [each.text for each in side] == [r"\dots"]


def _for_each(link: Parsed, run: Node, formula: Node) -> Parsed:
    """The link holds at each position of a list."""
    names, bounds, _ = run.args
    return link._replace(formula=formula, conditions=[*link.conditions, *names.args, *bounds.args])


def _replaced(formula: Node, term: Node) -> Node:
    if (formula.op, formula.text) == ("binder", "list"):
        return term
    return formula.with_args(*(_replaced(each, term) for each in formula.args))


def _names_objective(left: Sequence[Token], sign: Token, right: Sequence[Token]) -> bool:
    """Whether it is "min_x F(x) = f(x) + h(x)", which only says what F is."""
    if not (left[4:] and left[0].text in _OPTIMA and left[1].text == "_" and left[-1].text == "("):
        return False
    variables = letters_in(split(left[2].inside or left[2:3], *known.RELATIONS)[0])
    has_own = any(each.text in _OPTIMA for each in right)
    is_free = any(x.text in variables for x in _unscripted(right))
    return sign.text in ("=", *known.DEFINITIONS) and is_free and not has_own


def _unscripted(tokens: Sequence[Token]) -> Iterator[Token]:
    """All within them that has no subscript, no star and no accent."""
    texts = ["", *(each.text for each in tokens), "", ""]
    for at, token in enumerate(tokens):
        is_marked = texts[at + 2] == "^" and texts[at + 3] not in ("2", r"\top", "T")
        if texts[at] not in known.ACCENTS:
            yield from [] if texts[at + 2] in ("_", "'") or is_marked else [token]
            yield from _unscripted(token.inside)
