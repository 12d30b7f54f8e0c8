import re
from pathlib import Path

import pytest

from certiform.theory.catalogue import CLAIMS, MISPRINTS
from certiform.theory.headlines import HEADLINES
from certiform.verify.checking.headlines import in_short

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_example_of_a_new_claim_is_proved(certify):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/adding-a-claim.md").read_text(), re.S)
    exec(code, names := {})
    assert certify(names["NO_OVERSHOOT"]).verdict == "proved"


def test_the_readme_gives_the_answer_of_certify(certify):
    main = [claim for claim in CLAIMS if claim in HEADLINES or claim.id in MISPRINTS]
    answer = [line for line in in_short([*map(certify, main)]) if line]
    readme = " ".join((ROOT / "README.md").read_text().replace("`", "").split())
    assert len(answer) > len(HEADLINES)
    for line in answer:
        assert line.removeprefix("In short, for ") in readme


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_claim_ids_exist(page):
    content = page.read_text()
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"`[^`\n]*`", "", content)):
        assert (page.parent / target).exists(), target
    for prefix in re.findall(r"`((?:specgd|direction)\.[\w.-]+)\*?`", content):
        assert any(claim.id.startswith(prefix) for claim in CLAIMS), prefix


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_anchors_exist(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", page.read_text()):
        content = (page.parent / (target or page.name)).read_text()
        titles = re.findall(r"(?m)^#+ (.*)", content.lower())
        assert anchor in {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
