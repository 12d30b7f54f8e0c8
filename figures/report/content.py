"""What the report says, and in which order."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from certiform.figures.report import claims, dependencies
from certiform.figures.report.document import (
    Badge,
    Block,
    Card,
    Code,
    Diagram,
    Fold,
    Formulas,
    Heading,
    Inline,
    Line,
    Link,
    Paragraph,
    Picture,
    Strong,
    Table,
    anchor,
    claim_link,
    listed,
)
from certiform.figures.report.drawings import picture
from certiform.verify.checking.results import Result
from certiform.verify.checking.table import by_source, summary
from certiform.verify.kernel.axioms import TEXTBOOK

if TYPE_CHECKING:
    from certiform.figures.checks.check import Check
    from certiform.figures.experiments.published import Published

_MEANINGS = {
    "proved": "for all values, by the kernel, from hypotheses shown to be satisfiable",
    "refuted": "by a witness, confirmed in exact or ball arithmetic",
    "checked": "evidence only, with its extent",
    "vacuous": "the hypotheses contradict each other",
    "undecided": "nothing was settled within the time limit",
    "unread": "it could not be read, or read back, for certain, so nothing was judged",
}
_OUTCOMES = {"reproduced": "proved", "partly reproduced": "checked", "not reproduced": "refuted"}
_NOTATION = {
    "svd_power": "For the truncated SVD A = UΣVᵀ, polar(A) is UVᵀ, and the power [e] is UΣᵉVᵀ.",
    "completion": "completion(A) is Gram-Schmidt on A's columns and then on the standard basis.",
    "sorting": "sorting(D) is the permutation matrix P that sorts PᵀDP from the largest down.",
    "diag": "diag with the subscript c : k × d is the k × d matrix with that entry at each (c, c).",
    "unit": "A bold e is a standard basis column.",
    "norm2": "‖·‖ is the Frobenius norm.",
}


def document(
    title: str,
    results: Sequence[Result],
    checks: Sequence[Check] = (),
    experiments: Sequence[Published] = (),
    cached: bool = False,
) -> list[Block]:
    """The whole report. This draws the figures, unless they may be `cached` and are."""
    by_id = {result.id: result for result in results}
    pictures = {
        check: picture(check.name, check.draw, check.title, check.caption, cached)
        for check in checks
        if any(claim_id in by_id for claim_id in check.claims)
    }
    sections = {
        "Verdicts": list(_verdicts(results)),
        "Errata": list(_errata(by_id, pictures)),
        "Claims": list(_claims(by_id, pictures)),
        "What rests on what": list(_map(results)),
        "Trusted facts": list(_trusted(results)),
        "Experiments": list(_experiments(experiments, cached)),
    }
    anchors = {name: name.lower().replace(" ", "-") for name in sections if sections[name]}
    blocks: list[Block] = [
        Heading(1, [title], "top"),
        Paragraph(listed([Link(name, place) for name, place in anchors.items()], " · ")),
    ]
    for name, place in anchors.items():
        blocks += [Heading(2, [name], place), *sections[name]]
    return blocks


def _is_erratum(result: Result) -> bool:
    return result.verdict == "refuted" and result.is_own


def _is_misprint(result: Result) -> bool:
    if result.citation is None:
        return False
    from certiform.theory.catalogue import MISPRINTS

    return result.id in MISPRINTS


def _by_source(results: Sequence[Result]) -> Iterator[tuple[list[Block], list[Result]]]:
    """Runs of claims from one paper, each after a line that names the paper."""
    for name, run in by_source(results):
        yield [Paragraph([Strong(name)])] if name else [], list(run)


def _table(results: Sequence[Result]) -> Table:
    rows: list[list[Line]] = [
        [
            claims.verdict(result),
            [claim_link(result.id)],
            [result.title] if result.is_own else [result.title, " ", claims.NOT_OWN],
        ]
        for result in results
    ]
    return Table(("Verdict", "Claim", "What it says"), rows)


def _verdicts(results: Sequence[Result]) -> Iterator[Block]:
    yield Paragraph([Strong(summary(results))])
    meanings: list[Inline] = []
    for verdict, meaning in _MEANINGS.items():
        if any(result.verdict == verdict for result in results):
            meanings += [Badge(verdict, verdict), f" {meaning}. "]
    yield Paragraph(meanings, quiet=True)
    if surprises := [result for result in results if not result.as_expected]:
        yield Paragraph(["These verdicts are not the expected ones."])
        yield _table(surprises)
    if errata := [x for x in results if _is_erratum(x)]:
        misprints = [x for x in errata if _is_misprint(x)]
        groups = {
            "False as printed:": [x for x in errata if x not in misprints],
            "Misprints, which may be faults of the text's extraction:": misprints,
        }
        for label, group in groups.items():
            if links := [Link(Code(x.id), anchor("erratum", x.id)) for x in group]:
                yield Paragraph([Strong(label), " ", *listed(links)])
    for named, run in _by_source(results):
        yield from named
        yield Fold(f"Each claim. {summary(run)}", [_table(run)], folded=len(results) > 25)


def _figures(result: Result, pictures: Mapping[Check, Picture]) -> list[Picture]:
    return [picture for check, picture in pictures.items() if result.id in check.claims]


def _errata(results: Mapping[str, Result], pictures: Mapping[Check, Picture]) -> Iterator[Block]:
    for named, run in _by_source([x for x in results.values() if _is_erratum(x)]):
        yield from named
        for result in run:
            repair = results.get(result.repair or "")
            yield claims.erratum(result, repair, _figures(result, pictures))


def _claims(results: Mapping[str, Result], pictures: Mapping[Check, Picture]) -> Iterator[Block]:
    ordered = list(results.values())
    operators = {term.op for x in ordered for term in x.statement.goal.subterms()}
    if notation := [words for operator, words in _NOTATION.items() if operator in operators]:
        yield Paragraph([" ".join(notation)], quiet=True)
    homes = {
        picture.name: next(each for each in check.claims if each in results)
        for check, picture in pictures.items()
    }
    used_by = dependencies.users(ordered)
    for named, run in _by_source(ordered):
        yield from named
        if citation := run[0].citation:
            from certiform.figures.report.papers import LETTERS

            if citation.title in LETTERS:
                yield Paragraph([LETTERS[citation.title]], quiet=True)
        for result in run:
            figures = _figures(result, pictures)
            here = [each for each in figures if homes[each.name] == result.id]
            elsewhere = [each for each in figures if each not in here]
            yield claims.in_full(result, used_by[result.id], here, elsewhere, results)


def _map(results: Sequence[Result]) -> Iterator[Block]:
    linked = {result.id for result in dependencies.rows(results)}
    if not linked:
        yield Paragraph(["No proof uses another claim."])
        return
    hollow = any(not result.is_own for result in results)
    words = "From the proofs: a claim's line has a square and an arrow for each claim that uses it."
    yield Paragraph([words + " A hollow dot is a result that is not the paper's own." * hollow])
    facts = Link("trusted fact", "trusted-facts")
    yield Paragraph(["Each ", facts, " lists the claims that rest on it."], quiet=True)
    yield Diagram("map", dependencies.svg(results), "What rests on what")
    if alone := [claim_link(result.id) for result in results if result.id not in linked]:
        yield Paragraph([Strong("Neither using nor used:"), " ", *listed(alone)])


def _trusted(results: Sequence[Result]) -> Iterator[Block]:
    names = [name for name in TEXTBOOK if any(name in result.textbook for result in results)]
    facts = "these textbook facts" if names else "no textbook fact"
    code = "certiform's kernel, the code that reads and prints each statement, z3 and Arb"
    yield Paragraph([f"The verdicts rest on {code}, and on {facts}."])
    for name in names:
        links = [claim_link(result.id) for result in results if name in result.textbook]
        count = f"{len(links)} claims rest" if len(links) > 1 else "1 claim rests"
        yield Card(
            [
                Heading(3, [Code(name)], anchor("fact", name)),
                Paragraph([TEXTBOOK[name].text]),
                Formulas("", [TEXTBOOK[name].formula]),
                Fold(f"{count} on it", [Paragraph(listed(links))], folded=len(links) > 3),
            ]
        )


def _experiments(experiments: Sequence[Published], cached: bool) -> Iterator[Block]:
    if experiments:
        words = "Stored results, not run again for this report. They are evidence, and no proof."
        yield Paragraph([words])
    for each in experiments:
        outcome = Badge(each.outcome, _OUTCOMES[each.outcome])
        blocks: list[Block] = [
            Heading(3, [each.title], anchor("experiment", each.name)),
            Paragraph([outcome, f" {each.source}"], quiet=True),
        ]
        for found in each.findings:
            badge = Badge(found.outcome, _OUTCOMES[found.outcome])
            blocks.append(Paragraph([badge, " ", Strong(found.claim), f" ({found.tally})"]))
            blocks.append(Paragraph([f"Rule: {found.rule} Measured: {found.measured}."], True))
        blocks.append(picture(f"experiment-{each.name}", each.draw, each.title, "", cached))
        if each.departures:
            departures = "; ".join(each.departures)
            blocks.append(Paragraph([Strong("Unlike the paper:"), f" {departures}."]))
        blocks.append(Paragraph([Strong("Made by"), " ", Code(each.command)]))
        yield Card(blocks, _OUTCOMES[each.outcome])
