from typing import NamedTuple

import pytest

from certiform.verify.language.printing.text import text
from certiform.verify.review.context.paper import read
from certiform.verify.review.meaning.meanings import Meanings

PREAMBLE = r"\documentclass{article}\newtheorem{lemma}{Lemma}\begin{document}"


class Read(NamedTuple):
    entries: list
    meanings: Meanings

    @property
    def links(self):
        return [self.meanings.of(each) for each in self.entries if each.link]

    @property
    def last(self):
        return self.links[-1]

    @property
    def kinds(self):
        """Of the last link."""
        return self.meanings.kinds([each for each in self.entries if each.link][-1])

    @property
    def prose(self):
        return [self.meanings.of(each).read_as for each in self.entries if not each.link]

    @property
    def implicit(self):
        terms = [x for each in self.entries for x in self.meanings.of(each).terms]
        return [text(formula) for formula, _ in self.meanings.implicit(terms)]


@pytest.fixture
def paper(tmp_path):
    def of(body):
        path = tmp_path / "paper.tex"
        path.write_text(f"{PREAMBLE}\n{body}\n\\end{{document}}\n", encoding="utf-8")
        found = read(path, None)
        return Read(found.entries, Meanings(found))

    return of
