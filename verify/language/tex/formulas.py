"""LaTeX as syntax trees: the links of a display, or a formula under one of a claim's keys."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from certiform.verify.language.syntax import (
    Assertion,
    Node,
    NotationError,
    Source,
    chained,
    joined,
)
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.conditions import condition, may_be_condition, quantified
from certiform.verify.language.tex.relations import Relations
from certiform.verify.language.tex.remarks import INDEPENDENCE
from certiform.verify.language.tex.rows import Link, links
from certiform.verify.language.tex.source.expansion import expanded
from certiform.verify.language.tex.source.macros import Macro
from certiform.verify.language.tex.tokens import Token
from certiform.verify.language.text.tokens import is_latex

_NO_COMMENT = re.compile(r"(?<=[0-9])%|(?<!\\)%(?=\s*[-+0-9(]|.*(?:[<>=]|\\[lg]e))")
"""On one line, this is more likely a remainder or a percentage."""


def assertions(found: Sequence[Link]) -> list[Assertion | NotationError]:
    """For each link that is claimed, its tree or why it has none."""
    parsed: list[Assertion | NotationError] = []
    for link in found:
        try:
            parsed.append(_assertion(link))
        except NotationError as error:
            parsed.append(error)
    for row in _side_by_side(found):
        if problem := _beside_a_condition([[parsed[at] for at in each] for each in row]):
            for at in (at for each in row for at in each):
                parsed[at] = problem
    return parsed


def claimed(formula: str, macros: Mapping[str, Macro]) -> list[Assertion]:
    found = assertions(_links(formula, macros))
    for each in found:
        if isinstance(each, NotationError):
            raise each
    return [each for each in found if isinstance(each, Assertion)]


def assumed(formula: str, macros: Mapping[str, Macro]) -> list[Node]:
    """The statements of a hypothesis, a step or a recurrence, each under its conditions."""
    found: list[Assertion] = []
    for link in _links(formula, macros):
        stated, _ = _stated(link)
        for remark in link.remarks:  # Without its condition, a hypothesis would assume too much.
            states = remark.relations or INDEPENDENCE.search(remark.words)
            if remark.problem or (states and not remark.is_reason):
                raise remark.problem or remark.refusal
        for quantifier in reversed(link.conditions):
            stated = quantified(quantifier, stated)
        found.append(Assertion(stated, continues=link.continues))
    return chained(found)


def name_of(typed: str, macros: Mapping[str, Macro]) -> str:
    """The name that a symbol such as \\hat{m} has in the text language."""
    if is_latex(typed):
        with suppress(NotationError):
            return assumed(f"{typed} = 0", macros)[0].args[0].label or typed
    return typed


def _links(formula: str, macros: Mapping[str, Macro]) -> list[Link]:
    source = Source(formula)
    if "\n" not in formula.strip() and (comment := _NO_COMMENT.search(formula)):
        problem = "in LaTeX, % starts a comment. Drop that, or write 0.05 for 5 per cent."
        raise NotationError(problem, Token("%", source, comment.start()))
    if not (found := links(cleaned(expanded(source, macros)))):
        raise NotationError(r"a relation is needed here, such as x \le 1.", Token("", source, 0))
    return found


def _stated(link: Link) -> tuple[Node, list[Node]]:
    """The link with what its braces claim, and the names that its braces give."""
    captions: list[Node] = []
    formula = Relations((), link.sign, captions).link(link)
    if link.continues and (formula.op, formula.text) == ("property", "independent"):
        fix = "State each pair, or that each is independent of the past."
        raise NotationError(f"this may say independent in pairs, or jointly. {fix}", link.sign)
    if link.continues:  # The link before has those of the left side.
        captions = [each for each in captions if each.at.offset > link.sign.offset]
    claims = [each for each in captions if each.op == "relation"]
    for index in (each.args[0].text for each in formula.walk() if claims and each.op == "ranged"):
        if inside := next((each for each in claims if each.mentions(index)), None):
            problem = f"this caption is a claim for each {index}. Give it a row of its own."
            raise NotationError(problem, inside.at)
    return joined("and", [formula, *claims]), [x for x in captions if x.op == "caption"]


def _assertion(link: Link) -> Assertion:
    formula, remarks = _stated(link)
    conditions = [x for each in link.conditions for x in condition(each, formula) if not x.label]
    for remark in link.remarks:
        if remark.problem:
            raise remark.problem
        for tokens in remark.relations:
            try:
                stated = [Relations((), link.sign, []).link(each) for each in links(tokens)]
            except NotationError:
                if not remark.is_reason:
                    raise remark.refusal from None
                continue
            role = Node("reason" if remark.is_reason else "premise", remark.at, text=remark.words)
            remarks += [replace(role, args=(each,)) for each in stated]
    return Assertion(formula, conditions, remarks, link.continues)


def _side_by_side(found: Sequence[Link]) -> Iterator[list[list[int]]]:
    """Each run of statements that only commas or gaps part. A statement is its links' places."""
    runs: list[list[list[int]]] = []
    for at, link in enumerate(found):
        if link.continues:
            runs[-1][-1].append(at)
        elif link.is_beside:
            runs[-1].append([at])
        else:
            runs.append([[at]])
    return (run for run in runs if run[1:])


def _beside_a_condition(row: Sequence[Sequence[Assertion | NotationError]]) -> NotationError | None:
    """What cannot be read may be a condition too."""
    for each in (each for statement in row for each in statement):
        if isinstance(each, NotationError):
            return each
    statements = [[x.formula for x in each if isinstance(x, Assertion)] for each in row]
    for statement in reversed(statements):
        others = [x for each in statements if each is not statement for x in each]
        if may_be_condition(statement, others):
            fix = r"Put \forall before a condition, or \text{and} before a claim."
            problem = f"this may be a condition or a second claim. {fix}"
            return NotationError(problem, statement[0].at)
    return None
