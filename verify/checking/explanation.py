"""Results as plain text: the table of verdicts, and one claim in full."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from certiform.verify.checking.results import VERDICTS, Result, point_text
from certiform.verify.kernel import rules
from certiform.verify.kernel.axioms import TEXTBOOK
from certiform.verify.kernel.building import conjuncts
from certiform.verify.language.printing import kinds_text, text


def table(results: Sequence[Result]) -> Iterator[str]:
    """One line a claim, then what a reader needs beside each verdict other than `proved`."""
    width = max((len(result.id) for result in results), default=0)
    for result in results:
        kinds = "" if result.citation else kinds_text(result.statement)
        yield from entry(result, width, kinds)
    yield ""
    yield summary(results)


def entry(result: Result, width: int = 0, kinds: str = "") -> Iterator[str]:
    """One claim's lines of the table, with `width` columns for its id."""
    surprise = "" if result.as_expected else f"EXPECTED {result.expected}. "
    yield f"{result.verdict:<9} {result.id:<{width}}  {surprise}{result.title}".rstrip()
    yield from (f"{'':12}{line}" for line in (kinds, *_findings(result)) if line)


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    found = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    surprises = sum(not result.as_expected for result in results)
    return f"{found}: {f'{surprises} NOT' if surprises else 'all'} as expected."


def explanation(result: Result) -> Iterator[str]:
    """The statement, the verdict, the steps and all that they rest on."""
    shown = result.shown
    yield f"{result.id}: {result.title}" if result.title else result.id
    if result.citation:
        own = "" if result.citation.original else "Not the paper's own result. It builds on "
        yield f"{own}{result.citation}"
    yield from _section("Note", filter(None, [result.note]))
    yield from _section("Variables", filter(None, [shown.kinds]))
    yield from _section("Definitions", map(text, shown.definitions))
    yield from _section("Hypotheses", map(text, shown.hypotheses))
    yield from _section("Conclusion", map(text, conjuncts(shown.conclusion)))
    verdict = result.verdict + ("" if result.as_expected else f", but EXPECTED {result.expected}")
    yield from _section("Verdict", [verdict, *_findings(result)])
    yield from _section("Steps", _steps(result))
    if result.verdict == "proved" and result.judgement and result.judgement.point:
        yield from _section("The hypotheses hold at", [point_text(result.judgement.point)])
    yield from _section("Claims used", result.uses)
    yield from _section("Textbook facts it rests on", _textbook(result))


def _findings(result: Result) -> Iterator[str]:
    if result.witness:
        yield f"witness: {point_text(result.witness)}"
    yield from (result.detail or result.evidence).splitlines()
    if result.repair and result.verdict == "refuted":
        yield f"repair: {result.repair}"
    yield from (f"warning: {warning}" for warning in result.warnings)


def _steps(result: Result) -> Iterator[str]:
    for position, step in enumerate(result.shown.steps, 1):
        yield f"{position}. {step.text}"
        if step.assuming:
            yield f"     where {'; '.join(map(text, step.assuming))}:"
        yield f"     {text(step.formula)}"
    if result.verdict == "proved":
        yield f"{len(result.steps) + 1}. the conclusion is defined and holds, by algebra"


def _textbook(result: Result) -> Iterator[str]:
    for name in result.textbook:
        yield f"{name}: {TEXTBOOK[name].text}"
        yield f"     {text(rules.textbook(name).formula)}"
    if result.verdict == "proved" and not result.textbook:
        yield "none"


def _section(title: str, lines: Iterable[str]) -> Iterator[str]:
    if lines := list(lines):
        yield from ("", title, *(f"  {line}" for line in lines))
