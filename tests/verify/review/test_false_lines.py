"""What is false where it stands neither follows nor is proved, however the prose around it runs."""

import re
from pathlib import Path

import pytest

from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import Settings
from certiform.verify.review.context.paper import read
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.judging import accepted
from certiform.verify.review.statuses import Statuses

PREAMBLE = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}\newtheorem{theorem}{Theorem}\newtheorem{assumption}{Assumption}
\newtheorem{definition}{Definition}\newtheorem{example}{Example}
\newcommand{\R}{\mathbb{R}}\newcommand{\E}{\mathbb{E}}
\begin{document}
"""
PAPERS = re.findall(
    r"^%% ([^:]+): ([^\n]+)\n(.*?)(?=^%%|\Z)",
    Path(__file__).with_name("false_lines.tex").read_text(),
    re.MULTILINE | re.DOTALL,
)


def each(kind):
    papers = [pytest.param(body, id=name) for own, name, body in PAPERS if own == kind]
    assert papers
    return pytest.mark.parametrize("body", papers)


@pytest.fixture
def path(tmp_path, body):
    (main := tmp_path / "paper.tex").write_text(f"{PREAMBLE}{body}\\end{{document}}")
    return main


def status(path, seconds):
    statuses = Statuses(read(path))
    entry = [each for each in statuses.paper.entries if each.link][-1]
    if not statuses.is_claim(entry):
        return statuses.unjudged(entry).status
    problem = statuses.premises.posed(entry).problem
    fact = derive(problem, seconds)
    judged = fact and accepted(problem, fact, seconds)
    return "follows" if judged and judged.used is not None else "open"


def verdict(path):
    return Checker(Settings(cache=False, jobs=1)).result(claims_in(path)[-1]).verdict


@each("false line")
def test_a_false_line_is_not_accepted(path):
    assert status(path, 0.5) in ("open", "unread")


@each("true line")
def test_a_true_line_follows(path):
    assert status(path, 5) == "follows"


@each("false theorem")
def test_a_false_theorem_is_not_proved(path):
    assert verdict(path) != "proved"


@each("true theorem")
def test_a_true_theorem_is_not_refuted(path):
    assert verdict(path) != "refuted"
