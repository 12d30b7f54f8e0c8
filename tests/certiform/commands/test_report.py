"""The report's files, as a browser and a Markdown renderer would read them."""

import json
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from certiform.figures.catalogue import CHECKS
from certiform.figures.experiments.published import published
from certiform.figures.report import writing
from certiform.theory.catalogue import CLAIMS

MARKUP = (
    "<img src=x> </svg> &amp; [a](b.html) ![c](d.png) *e* `f` $g$ | \\input{h} <!-- www.i.example"
)
FILE = f"""
[[claim]]
id = "square"
title = {json.dumps(MARKUP)}
source = {json.dumps("x" + chr(10) * 2 + "# " + MARKUP)}
variables = {{ a_b_c = "real" }}
claim = "a_b_c^2 >= 0"

[[claim]]
id = "<u>|`wrong`"
variables = {{ x = "real" }}
claim = "x^2 > 0"
repair = "square"
"""


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]

    def assert_links_resolve(self):
        ids = self.values("id")
        assert len(set(ids)) == len(ids)
        assert set(self.values("href")) <= {f"#{each}" for each in ids}


def pages(folder):
    html, markdown = ((folder / name).read_text("utf-8") for name in writing.PAGES)
    return Page(html), Page(MarkdownIt().enable("table").render(markdown))


def test_the_report_on_the_papers(cli, tmp_path, monkeypatch, certify):
    shown, experiment = CHECKS[3:5], published()[0]
    monkeypatch.setattr("certiform.figures.catalogue.CHECKS", shown)
    monkeypatch.setattr("certiform.figures.experiments.published.published", lambda: [experiment])
    assert cli("report", "--out", tmp_path).returncode == 0
    html, markdown = pages(tmp_path)
    results = [certify(claim) for claim in CLAIMS]
    errata = [x.id for x in results if x.verdict == "refuted" and x.citation.original]
    assert "specgd.prop2.printed" in errata and "specgd.signgd" not in errata
    for page in (html, markdown):
        page.assert_links_resolve()
        places = [x for x in page.values("id") if x.startswith(("erratum-", "claim-"))]
        assert places == [f"erratum-{x}" for x in errata] + [f"claim-{x.id}" for x in results]
        assert "False as printed: specgd.prop2.printed, specgd.thm3.minority.printed" in page.text
        assert "faults of the text's extraction: specgd.eq14.printed" in page.text
        assert "37681/3600000" in page.text and experiment.findings[0].claim in page.text
        assert page.text.count("not the paper's own builds on") == sum(
            not result.citation.original for result in results
        )
        assert all(step.text in page.text for result in results for step in result.steps)
    assert [x[:22] for x in html.values("src")] == ["data:image/png;base64,"] * (len(shown) + 1)
    assert not {"script", "link"} & {tag for tag, _ in html.tags}
    assert not re.search(r"\\[a-zA-Z]|&#x", html.text), "LaTeX that was not typeset"
    assert len(markdown.values("src")) == len(shown) + 2
    assert all((tmp_path / source).is_file() for source in markdown.values("src"))
    ElementTree.parse(tmp_path / "report-images" / "map.svg")


def test_a_users_text_stays_text_and_a_surprise_exits_1(cli, tmp_path):
    (tmp_path / "a&b.toml").write_text(FILE)
    result = cli("report", tmp_path / "a&b.toml", "--out", tmp_path)
    assert result.returncode == 1 and "1 NOT as expected" in result.stdout
    for page in pages(tmp_path):
        page.assert_links_resolve()
        assert page.text.count(MARKUP) >= 3
        assert all(x in page.text for x in ("<u>|`wrong`", "a&b.toml", "x = 0", "expected proved"))
        tags = [tag for tag, _ in page.tags]
        assert not {"img", "u"} & set(tags) and tags.count("h1") == 1


@pytest.mark.parametrize("content", [None, "", '[[claim]]\nid = "a"\nclaim = "1 +"'])
def test_a_bad_file_gets_one_message_and_writes_nothing(cli, tmp_path, content):
    if content is not None:
        (tmp_path / "claims.toml").write_text(content)
    result = cli("report", tmp_path / "claims.toml", "--out", tmp_path / "out")
    assert (result.returncode, result.stdout) == (2, "") and "claims.toml" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", [*writing.PAGES, "report-images/map.svg"])
def test_only_our_own_files_are_replaced(cli, tmp_path, name):
    (tmp_path / "a.toml").write_text(
        'claim = [{id = "a", claim = "exp(x) + exp(-x) >= 2"}, '
        '{id = "b", claim = "exp(y) + exp(-y) >= 2", uses = ["a"]}]'
    )
    command = "report", tmp_path / "a.toml", "--out", tmp_path
    assert [cli(*command).returncode for _ in range(2)] == [0, 0]
    (tmp_path / name).parent.mkdir(exist_ok=True)
    for own in (tmp_path / name).read_text() + "My notes", "# My own":
        (tmp_path / name).write_text(own)
        result = cli(*command)
        assert result.returncode == 2 and name in result.stderr
        assert (tmp_path / name).read_text() == own
    assert cli(*command, "--overwrite").returncode == 0


def test_a_report_is_made_again_only_if_something_has_changed(tmp_path, monkeypatch, certify):
    monkeypatch.setattr("certiform.figures.catalogue.CHECKS", CHECKS[:1])
    monkeypatch.setattr("certiform.figures.experiments.published.published", list)
    result = certify(next(claim for claim in CLAIMS if claim.id == CHECKS[0].claims[0]))

    def writes(result, **keys):
        before = {path: path.stat().st_ino for path in tmp_path.rglob("*.*")}
        writing.write_report(tmp_path, [result], **keys)
        return before != {path: path.stat().st_ino for path in tmp_path.rglob("*.*")}

    assert [writes(result), writes(result), writes(result, cached=False)] == [True, False, True]
    for name in *writing.PAGES, f"report-images/{CHECKS[0].name}.png":
        (tmp_path / name).unlink()
        assert writes(result)
    assert writes(replace(result, report=None)) and "undecided" in pages(tmp_path)[0].text
    monkeypatch.setattr(writing, "code_version", lambda: b"another")
    assert writes(replace(result, report=None))
