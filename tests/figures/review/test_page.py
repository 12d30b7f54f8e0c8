import html
import json
import os
import re
import shutil
import subprocess

import pytest

from certiform.figures.review.page import page
from certiform.figures.review.typesetting import typeset
from certiform.verify.checking.provers import Settings
from certiform.verify.checking.reviewing.run import review
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.tokens import Source, lex

PAPER = r"""\documentclass{article}
\begin{document}
\section{<script>alert(1)</script>}
Let $0 < \mu \le L$, and define
\[ \kappa := \frac{L}{\mu}. \]
Then
\begin{align}
  \frac{L - \mu}{L + \mu} &= 1 - \frac{\mu}{L + \mu} \\
                          &\le 1 - \frac{\mu}{2L}.
\end{align}
\[ \Gamma(\kappa) \le \Gamma(2\kappa) \]
\[ \href{javascript:alert(1)}{x} \approx \text{<img src=x>} + \style{color:red}{y} \]
\end{document}
"""
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --window-size=500,900 --dump-dom"
)
LOOK = """<script>
const link = status => document.querySelector(`.link.${status}`);
const isSeen = element => element.checkVisibility();
const notes = link("follows").querySelector(".notes");
const seen = {
  colours: [...document.querySelectorAll(".link")].map(x => getComputedStyle(x).borderLeftColor),
  before: isSeen(notes),
  overflow: document.documentElement.scrollWidth - document.documentElement.clientWidth,
};
const [above, below] = [...link("given").querySelector("mfrac").children];
seen.isStacked = above.getBoundingClientRect().bottom <= below.getBoundingClientRect().top;
link("follows").querySelector("summary").click();
seen.after = isSeen(notes);
seen.notes = notes.innerText;
document.getElementById("show-given").click();
seen.given = isSeen(link("given"));
document.title = JSON.stringify(seen);
</script>"""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    (path := tmp_path_factory.mktemp("paper") / "a.tex").write_text(PAPER)
    return page(review(path, Settings(2, jobs=1)))


def test_a_papers_text_stays_text_and_nothing_is_fetched(written):
    assert not re.search(r"<script|<img|<link| style=|url\(|@import", written)
    targets = re.findall(r'href="([^"]*)"', written)
    assert targets and all(f'id="{each[1:]}"' in written for each in targets)


@pytest.mark.skipif(not BROWSER, reason="it needs Chromium")
def test_in_a_browser(written, tmp_path):
    path = tmp_path / "review.html"
    path.write_text(written.replace("default-src 'none';", "") + LOOK, "utf-8")
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path}", path.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", done.stdout)[1]))
    assert len({*seen["colours"]}) == 5 and seen["isStacked"] and seen["overflow"] == 0
    assert (seen["before"], seen["after"], seen["given"]) == (False, True, False)
    assert "a.tex:4" in seen["notes"] and "mu <= L" in seen["notes"]


def test_fonts_and_labels_are_typeset():
    shown = typeset(cleaned([*lex(Source(r"L_\max^2 \mathcal F \boldsymbol\theta \sum_i"))]))
    assert all(each in shown for each in ("<msubsup>", "ℱ", "𝜽", "<munder>"))
