import re
from itertools import combinations
from types import SimpleNamespace
from xml.etree import ElementTree

from hypothesis import given
from hypothesis import strategies as st

from certiform.figures.report.dependencies import svg

SVG = "{http://www.w3.org/2000/svg}"


@st.composite
def graphs(draw):
    """Claims that use earlier ones, in any order."""
    names = [f"<claim {at}>" for at in range(draw(st.integers(2, 12)))]
    claims = [
        SimpleNamespace(
            id=name,
            uses=sorted(draw(st.sets(st.sampled_from(names[:at]), max_size=3))) if at else [],
            title="a \x07 & b",
            verdict="proved",
            citation="a paper",
            is_own=True,
        )
        for at, name in enumerate(names)
    ]
    return draw(st.permutations(claims))


@given(graphs())
def test_the_drawn_arrows_are_the_uses_and_no_two_lines_share_a_lane(claims):
    root = ElementTree.fromstring(svg(claims))
    at_height = {
        int(link.find(f"{SVG}circle").get("cy")): link.find(f"{SVG}text").text
        for link in root.iter(f"{SVG}a")
    }
    arrows, lines = set(), []
    for path in (each.get("d") for each in root.iter(f"{SVG}path")):
        start = int(re.match(r"M\d+ (\d+)", path)[1])
        source = max(height for height in at_height if height <= start)
        ends = [(int(x), int(y)) for x, y in re.findall(r"M(\d+) (\d+)H", path)]
        assert all(y > source for _, y in ends)
        arrows |= {(at_height[source], at_height[y]) for _, y in ends}
        lines.append((ends[0][0], source, max(y for _, y in ends)))
    assert arrows == {(used, claim.id) for claim in claims for used in claim.uses}
    for (lane, top, bottom), (other, first, last) in combinations(lines, 2):
        assert lane != other or bottom < first or last < top
