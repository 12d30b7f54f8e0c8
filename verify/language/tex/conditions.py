"""What follows a \\forall, an "if" or a "where". No claim may be taken for a part of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from certiform.verify.language.spelling import letter_of
from certiform.verify.language.syntax import BY_DEFINITION, Node, NotationError, conjuncts, joined
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.clauses import ENDLESS, has_relation
from certiform.verify.language.tex.relations import Relations
from certiform.verify.language.tex.rows import links
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, split

_ALIKE = ("abcd", "ijklmn", "pqr", "st", "uvwxyz")
"""Letters that authors use for things of one sort. Greek letters and capitals are one more."""


def condition(quantifier: Token, formula: Node) -> list[Node]:
    """What it says of the formula's names. A name that it only lists is a node of its own."""
    if quantifier.problem:
        raise NotationError(quantifier.problem, quantifier)
    chains = [*_chains(quantifier)]
    if not chains:
        raise NotationError("this condition is empty.", quantifier)
    related = [chain for chain in chains if not chain[0].label]
    for chain in related:
        _check_chain(chain, quantifier)
        is_first = chain is chains[0] and quantifier.words != "where"
        is_delimited = is_first or quantifier.closer == ":"
        others = [formula, *(x for each in related if each is not chain for x in each)]
        if not (is_delimited or (_restricts(chain) and _share_a_name(chain, others))):
            raise NotationError(ENDLESS, chain[0].at)
    parts = [part for chain in chains for each in chain for part in conjuncts(each)]
    if quantifier.words == "where":
        return [
            replace(x, text=":=") if x.text == "=" and _is_name(x.args[0]) else x for x in parts
        ]
    return parts


def _chains(quantifier: Token) -> Iterator[list[Node]]:
    """Each clause, as its links."""
    grammar = Relations((), quantifier, [])
    for clause in split(quantifier.inside, known.AND, known.FOR_ALL, *known.BLANKS, ";"):
        clause = clause[:-1] if clause and clause[-1].text == "," else clause
        if any(each.text == r"\dots" for each in clause):
            yield [grammar.in_range(quantifier, clause)]
        elif has_relation(clause):
            chain: list[Node] = []
            for link in links(clause):
                if link.conditions or link.remarks:
                    raise NotationError("a condition cannot have one of its own.", clause[0])
                if chain and not link.continues:
                    yield chain
                    chain = []
                chain.append(grammar.link(link))
                check_list(link.left, chain[-1])
            yield chain
        elif clause:
            yield from ([each] for each in grammar.names(clause, quantifier))


def check_list(left: Sequence[Token], formula: Node) -> None:
    """In "for all x, η > 0" the bound may be that of η alone."""
    commas = [(x, y) for x, y in pairwise(left) if x.text == ","]
    if commas and all(each.op == "relation" for each in formula.args):
        letters = {letter_of(each.args[0].label) for each in formula.args}
        sorts = {next((x for x in _ALIKE if letter in {*x}), "") for letter in letters}
        if len(sorts) > 1 or any(is_spaced(after) for _, after in commas):
            fix = r"Give each name its own, or write \forall x \in \mathbb{R}."
            problem = f"it is not clear which of these names have the bound. {fix}"
            raise NotationError(problem, commas[0][0])


def _check_chain(chain: Sequence[Node], quantifier: Token) -> None:
    """In "where η = 1/L ≤ 1" the second link is claimed, and in "if 0 < η ≤ 1" it is not."""
    if not chain[1:] or any(each.op != "relation" for each in chain):
        return
    sides = [chain[0].args[0], *(each.args[1] for each in chain)]
    is_between = len(chain) == 2 and _is_constant(sides[0]) and _is_constant(sides[-1])
    has_names = all(any(map(_is_name, each.args)) for each in chain)
    defines = any(x.text in ("=", ":=") and not all(map(_is_simple, x.args)) for x in chain)
    if defines or not (is_between or has_names):
        fix = "Give a claim its own row, or join two conditions with and."
        raise NotationError(f"this chain may hold a claim beside its condition. {fix}", quantifier)


def may_be_condition(statement: Sequence[Node], other: Sequence[Node]) -> bool:
    """As "x > 0" or "|x| ≤ 1/2" is, beside a formula in x. Each is a list of links."""
    parts = [part for each in statement for part in conjuncts(each)]
    if any(each.text in (":=", BY_DEFINITION) for each in parts):
        return False
    subjects = [side for x in parts for side in x.args if _is_name(side)]
    if subjects and all(each.op != "relation" or any(map(_is_name, each.args)) for each in parts):
        return _share_a_name(subjects, other)
    return _restricts(statement) and _share_a_name(statement, other)


def _restricts(chain: Sequence[Node]) -> bool:
    """Whether each link sets a bound, as conditions do, and is no result."""
    for each in (part for link in chain for part in conjuncts(link) if part.op == "relation"):
        for subject, bound in each.args, each.args[::-1]:
            is_own = subject.label and any(x.label == subject.label for x in bound.walk())
            is_power = any(x.op == "pow" for x in subject.walk())
            if (_is_name(subject) and not is_own) or subject.op in ("abs", "norm"):
                break
            if _is_constant(bound) and not (is_power and bound.text == "0"):
                break
        else:
            return False
    return True


def _share_a_name(some: Sequence[Node], others: Sequence[Node]) -> bool:
    own, other = (
        {x.text for each in nodes for x in each.walk() if x.op == "name"}
        for nodes in (some, others)
    )
    return not own.isdisjoint(other)


def _is_name(node: Node) -> bool:
    return node.op in ("name", "index")


def _is_constant(node: Node) -> bool:
    return not any(each.label for each in node.walk())


def _is_simple(node: Node) -> bool:
    return _is_name(node) or node.op == "number"


def quantified(quantifier: Token, formula: Node) -> Node:
    """A hypothesis under its condition, which may be a "for all"."""
    parts = condition(quantifier, formula)
    if formula.text == "kinds":  # They belong to the whole hypothesis.
        return formula.with_args(*formula.args[:-1], quantified(quantifier, formula.args[-1]))
    if quantifier.words == "where":
        return Node("and", quantifier, (formula, *parts))
    if quantifier.words and not quantifier.words.startswith("for"):
        return Node("implies", quantifier, (joined("and", parts), formula))
    bounds = [each for each in parts if each.op in ("relation", "inside")]
    indices, kinds = [each for each in parts if each.label], []
    for each in (each for each in parts if each.op not in ("relation", "name")):
        if each.text == "maybe 0":
            raise NotationError(r"this set may or may not hold 0. Write \forall t \ge 1.", each.at)
        if each.op not in ("kind", "inside"):
            raise NotationError(r"in a hypothesis, \forall is about plain letters.", each.at)
        indices.append(replace(each.args[0], is_integer=each.text == "integer"))
        kinds += [] if each.text == "integer" else [each]
    told = {each.args[0].text for each in kinds}
    for each in bounds if told else ():
        if not any(each.mentions(index.text) for index in indices):
            fix = r"Give each letter its own \forall."
            raise NotationError(f"it is not clear if \\forall is about this too. {fix}", each.at)
    indices = indices or _bounded(bounds, quantifier)
    for index in reversed(indices):
        if index.op != "name":
            raise NotationError(r"\forall is about a plain letter.", index.at)
        own = [each for each in bounds if each.mentions(index.text) or index is indices[0]]
        bounds = [each for each in bounds if each not in own]
        if index.text in told:
            formula = Node("implies", own[0].at, (joined("and", own), formula)) if own else formula
            formula = Node("every", quantifier, (index, formula), "told")
        else:
            formula = Node("for_all", quantifier, (index, *_under(index.text, own, formula)))
    kinds = [each for each in kinds if each.op == "kind"]
    return Node("and", quantifier, (*kinds, formula), "kinds") if kinds else formula


def _bounded(bounds: Sequence[Node], quantifier: Token) -> list[Node]:
    """The letter that a \\forall is about, if only its bounds tell."""
    sides = [side for each in bounds for side in each.args if side.op == "name"]
    shared = [x for x in sides if [side.text for side in sides].count(x.text) > 1]
    if len({each.text for each in shared or sides[:1]}) != 1 or (bounds[1:] and not shared):
        problem = r"it is not clear which letter \forall is about. Give each its own."
        raise NotationError(problem, quantifier)
    return (shared or sides)[:1]


def _under(index: str, bounds: Sequence[Node], formula: Node) -> list[Node]:
    """The ends of the range and the formula; or an implication, if the bounds make no range."""
    lows = [x for each in bounds if (x := _end(each, index, ">=", "<="))]
    highs = [x for each in bounds if (x := _end(each, index, "<=", ">="))]
    if not bounds or (len(lows) == 1 and len(highs) == len(bounds) - 1 <= 1):
        return [*lows, *highs, formula]
    return [Node("implies", bounds[0].at, (joined("and", bounds), formula))]


def _end(relation: Node, index: str, index_first: str, index_last: str) -> Node | None:
    left, right = relation.args
    if left.label == index and relation.text == index_first and not right.mentions(index):
        return right
    is_end = right.label == index and relation.text == index_last and not left.mentions(index)
    return left if is_end else None
