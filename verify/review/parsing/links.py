"""The relations of any display or inline formula, as syntax trees."""

from collections.abc import Sequence

from certiform.verify.language.syntax import Node, NotationError
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.conditions import condition
from certiform.verify.language.tex.relations import Relations
from certiform.verify.language.tex.rows import links
from certiform.verify.language.tex.tokens import Token, split
from certiform.verify.review.entries import Parsed


def parsed(tokens: Sequence[Token]) -> list[Parsed]:
    """One for each relation, readable or not."""
    try:
        found = links(cleaned(tokens))
    except NotationError as error:
        return [Parsed(tokens[0], None, str(error))]
    results = []
    for link in (each for each in found if each.right or each.sign.text in ("=", r"\le", r"\ge")):
        result = Parsed(link.sign, None, "", (), link.continues, "", link.left, link.right)
        try:
            formula = Relations((), link.sign, []).link(link)
            conditions = [x for each in link.conditions for x in condition(each, formula)]
            results.append(result._replace(formula=formula, conditions=conditions))
        except NotationError as error:
            results.append(result._replace(problem=str(error)))
    return results


def expression(tokens: Sequence[Token]) -> list[Node]:
    """The items of a formula that has no relation, such as "a, b". None, if it is unreadable."""
    try:
        items = split(cleaned(tokens), ",")
        return [Relations(each, each[0], []).whole() for each in items if each]
    except NotationError:
        return []
