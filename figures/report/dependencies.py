"""The map of what rests on what, as SVG.

Each claim has a row of its own, below all that it uses. A claim that others use sends a line down
a free lane on the left, with an arrow into each of them, so no label is ever crossed.
"""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from textwrap import shorten

from certiform.figures.report.document import anchor
from certiform.figures.style import BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from certiform.verify.checking.results import Result

_ROW, _LANE, _LETTER, _BEND = 26, 10, 7.3, 5
_TITLE_LETTERS, _TITLE_LETTER = 76, 6.8
_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY)
_VERDICTS = {"proved": GREEN, "refuted": VERMILION, "checked": BLUE}


def users(results: Sequence[Result]) -> dict[str, list[str]]:
    """For each claim, the ids of those whose proofs use it directly."""
    found: dict[str, list[str]] = {result.id: [] for result in results}
    earlier: set[str] = set()
    for result in results:
        # A user's claim uses earlier ones, or the catalogue's, whose ids the file may have too.
        for used in result.uses if result.citation else earlier.intersection(result.uses):
            found.get(used, []).append(result.id)
        earlier.add(result.id)
    return found


def rows(results: Sequence[Result]) -> list[Result]:
    """The claims that use or are used: in reading order, but each after all that it uses."""
    by_id, used_by = {result.id: result for result in results}, users(results)
    placed: dict[str, Result] = {}
    for result in results:
        waiting = [result] if result.uses or used_by[result.id] else []
        while waiting:
            user = waiting[-1]
            missing = [x for x in user.uses if user.id in used_by.get(x, ()) and x not in placed]
            if missing:
                waiting.append(by_id[missing[0]])
            else:
                placed[waiting[-1].id] = waiting[-1]
                waiting.pop()
    return list(placed.values())


def _lanes(spans: Mapping[str, tuple[int, int]]) -> dict[str, int]:
    """Short lines get the lanes nearest to the claims, and lines in one lane never overlap."""
    taken: list[list[tuple[int, int]]] = []
    lanes = {}
    for name, (first, last) in sorted(spans.items(), key=lambda item: item[1][1] - item[1][0]):
        free = (all(last < low or high < first for low, high in lane) for lane in taken)
        lanes[name] = next((at for at, fits in enumerate(free) if fits), len(taken))
        if lanes[name] == len(taken):
            taken.append([])
        taken[lanes[name]].append((first, last))
    return lanes


def svg(results: Sequence[Result]) -> str:
    """Each label links to its claim, in the page that holds the map."""
    ordered, used_by = rows(results), users(results)
    row = {result.id: at for at, result in enumerate(ordered)}
    spans = {x: (at, max(row[y] for y in used_by[x])) for x, at in row.items() if used_by[x]}
    lanes = _lanes(spans)
    left = 30 + _LANE * max(lanes.values(), default=0)
    titles = {
        result.id: shorten(result.title, _TITLE_LETTERS, placeholder=" …") for result in ordered
    }
    right = round(left + 24 + _LETTER * max(map(len, row), default=0))
    width = round(right + _TITLE_LETTER * max(map(len, titles.values()), default=0))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{_ROW * len(row)}" '
        'font-family="monospace" font-size="12" role="group" aria-label="What rests on what">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for name, lane in lanes.items():
        targets = [row[each] for each in used_by[name]]
        path = "".join(_line(left, left - 24 - _LANE * lane, row[name], targets))
        parts.append(
            f'<path class="uses" d="{path}" fill="none" stroke-width="1.4" '
            f'stroke="{_COLOURS[lane % len(_COLOURS)]}">'
            f"<title>{_text(name)} is used by {_text(', '.join(used_by[name]))}</title></path>"
        )
    for result in ordered:
        y, colour = _middle(row[result.id]), _VERDICTS.get(result.verdict, GREY)
        parts.append(
            f'<a href="#{anchor("claim", result.id)}">'
            f"<title>{result.verdict}: {_text(result.title or result.id)}</title>"
            f'<circle cx="{left}" cy="{y}" r="5" stroke="{colour}" stroke-width="2" '
            f'fill="{colour if result.is_own else "white"}"/>'
            f'<text x="{left + 12}" y="{y + 4}">{_text(result.id)}</text></a>'
            f'<text x="{right}" y="{y + 4}" font-family="sans-serif" fill="#555c63">'
            f"{_text(titles[result.id])}</text>"
        )
    return "\n".join([*parts, "</svg>\n"])


def _text(words: str) -> str:
    """Escaped, and without the control characters that XML forbids."""
    return escape("".join(x if x.isprintable() else " " for x in words))


def _middle(row: int) -> int:
    return _ROW * row + _ROW // 2


def _line(node: int, lane: int, source: int, targets: Sequence[int]) -> Iterator[str]:
    """Out of the bottom of a claim's dot, down its lane, and into each target from the left."""
    start = _middle(source) + _ROW // 2 - 2
    yield f"M{node} {_middle(source) + 5}V{start - _BEND}q0 {_BEND} {-_BEND} {_BEND}"
    yield f"H{lane + _BEND}q{-_BEND} 0 {-_BEND} {_BEND}V{_middle(max(targets))}"
    for target in targets:
        yield f"M{lane} {_middle(target)}H{node - 7}"
        yield f"m-4 -3l4 3l-4 3M{lane - 2} {_middle(target) - 2}h4v4h-4zm1 1h2v2h-2z"
