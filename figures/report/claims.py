"""One claim in the report: in full, or as an erratum."""

from collections.abc import Iterator, Mapping, Sequence

from certiform.figures.report.document import (
    Badge,
    Block,
    Card,
    Code,
    Fold,
    Formulas,
    Heading,
    Inline,
    Link,
    Paragraph,
    Picture,
    Strong,
    anchor,
    claim_link,
    listed,
)
from certiform.verify.checking.results import Result
from certiform.verify.kernel.building import conjuncts
from certiform.verify.kernel.terms import Term

OPEN_STEPS = 3
"""A longer proof starts folded."""
NOT_OWN = Badge("not the paper's own", "beyond")


def verdict(result: Result) -> list[Inline]:
    badge = Badge(result.verdict, result.verdict)
    if result.as_expected:
        return [badge]
    return [badge, " ", Badge(f"expected {result.expected}", "surprise")]


def erratum(result: Result, repair: Result | None, figures: Sequence[Picture]) -> Card:
    """The statement as printed, its witness and its repair."""
    place = result.citation.place if result.citation else result.place
    place = place and f"{place}. "
    blocks: list[Block] = [
        Heading(3, [result.title or result.id], anchor("erratum", result.id)),
        Paragraph([*verdict(result), " ", place, claim_link(result.id)], quiet=True),
        Formulas("As printed", conjuncts(result.shown.conclusion)),
    ]
    if setting := list(_setting(result)):
        blocks.append(Fold("Its definitions and hypotheses", setting))
    blocks += _findings(result)
    if repair is not None:
        line = [Strong("Repair."), " ", *verdict(repair), " ", claim_link(repair.id)]
        blocks.append(Paragraph([*line, f": {repair.title}" if repair.title else ""]))
        blocks.append(Formulas("", conjuncts(repair.shown.conclusion)))
        changed = [x for x in _assumed(repair) if x not in _assumed(result)]
        blocks += [Formulas("where now", changed, compact=True)] if changed else []
    blocks += [Paragraph([result.note])] if result.note else []
    return Card([*blocks, *_figure_links(figures)], "refuted")


def in_full(
    result: Result,
    used_by: Sequence[str],
    shown: Sequence[Picture],
    elsewhere: Sequence[Picture],
    results: Mapping[str, Result],
) -> Card:
    """The statement, the verdict, the steps, what they rest on, and the figures."""
    source: list[Inline] = [*verdict(result), " ", Code(result.id)]
    if result.citation and result.is_own:
        source += [f" · {result.citation.place}"]
    elif result.citation:
        source += [" ", NOT_OWN, f" builds on {result.citation.place}"]
    elif result.place:
        source += [f" · {result.place}"]
    conclusion = Formulas("Conclusion", conjuncts(result.shown.conclusion))
    blocks: list[Block] = [
        Heading(3, [result.title or result.id], anchor("claim", result.id)),
        Paragraph(source, quiet=True),
        *_setting(result),
        *([conclusion] if result.is_read else []),
        *([Paragraph([Strong("Read as."), " ", Code(result.read_as)])] if result.read_as else []),
        *([Paragraph([result.note])] if result.note else []),
        *_findings(result),
        *_proof(result),
    ]
    repairs = [result.repair] if result.repair and result.verdict == "refuted" else []
    for label, ids in (("Repair", repairs), ("Uses", result.uses), ("Used by", used_by)):
        if links := [claim_link(each) if each in results else Code(each) for each in ids]:
            blocks.append(Paragraph([Strong(f"{label}."), " ", *listed(links)]))
    if result.textbook or result.verdict == "proved":
        facts = [Link(Code(name), anchor("fact", name)) for name in result.textbook]
        blocks.append(Paragraph([Strong("Trusted facts."), " ", *listed(facts or ["None."])]))
    return Card([*blocks, *shown, *_figure_links(elsewhere)], result.verdict)


def _assumed(result: Result) -> list[Term]:
    return [*_stated(result), *result.shown.hypotheses]


def _stated(result: Result) -> list[Term]:
    """The definitions that the statement needs, without those that only its proof does."""
    shown = result.shown
    recurrences = shown.definitions[: len(result.statement.equations)]
    needed = shown.conclusion.free.union(*(x.free for x in (*recurrences, *shown.hypotheses)))
    for definition in reversed(shown.definitions):
        if definition.args[0].symbol in needed:
            needed |= definition.free
    return [each for each in shown.definitions if each.args[0].symbol in needed]


def _setting(result: Result) -> Iterator[Block]:
    if result.shown.kinds:
        yield Paragraph([Strong("Variables."), " ", Code(result.shown.kinds)])
    for label, terms in (("Definitions", _stated(result)), ("Hypotheses", result.shown.hypotheses)):
        if terms:
            yield Formulas(label, terms, compact=True)


def _findings(result: Result) -> Iterator[Block]:
    if result.witness:
        yield Paragraph([Strong("Witness."), " ", Code(result.witness_text)])
    if lines := (result.detail or result.evidence).splitlines():
        labels = {"refuted": "There,", "checked": "Evidence:"}
        yield Paragraph([Strong(labels.get(result.verdict, "Why:")), " ", lines[0]])
        yield from (Paragraph([line]) for line in lines[1:])


def _proof(result: Result) -> Iterator[Block]:
    stated = _stated(result)
    others = [each for each in result.shown.definitions if each not in stated]
    blocks: list[Block] = [Formulas("Write", others, compact=True)] if others else []
    for position, step in enumerate(result.shown.steps, 1):
        blocks.append(Paragraph([Strong(f"{position}."), " ", step.text]))
        blocks.append(Formulas("", conjuncts(step.formula), compact=True))
        blocks += [Formulas("where", step.assuming, compact=True)] if step.assuming else []
    count = len(result.steps)
    if result.verdict == "proved":
        count += 1
        blocks.append(
            Paragraph([Strong(f"{count}."), " the conclusion is defined and holds, by algebra"])
        )
        if result.example:
            example: list[Inline] = ["The hypotheses hold at ", Code(result.example_text)]
            blocks.append(Paragraph(example, quiet=True))
    if count:
        label = "Proof" if result.verdict == "proved" else "Steps"
        yield Fold(f"{label}: {count} step{'s' * (count != 1)}", blocks, count > OPEN_STEPS)


def _figure_links(figures: Sequence[Picture]) -> Iterator[Block]:
    for figure in figures:
        yield Paragraph([Strong("Figure."), " ", Link(figure.title, anchor("figure", figure.name))])
