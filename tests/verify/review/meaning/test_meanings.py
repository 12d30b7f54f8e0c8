import re
from pathlib import Path
from random import Random

import pytest

from certiform.verify.language.printing.latex import latex
from certiform.verify.review.context.paper import read
from certiform.verify.review.meaning.meanings import Meanings

DRAFTS = sorted((Path(__file__).parents[4] / "benchmarks" / "drafts").glob("*.tex"))
PIECES = r"x x_t x^k A f( ) ^T ^\top \| _0 \nabla \mathbb{E}_k \sum_i \cdot I 0 , \min_x + = \in"


@pytest.mark.parametrize("path", DRAFTS, ids=lambda path: path.stem)
def test_every_link_of_a_draft_is_read_and_a_symbol_has_one_shape(path):
    paper = read(path, None)
    meanings = Meanings(paper)
    assert [
        meanings.of(x).problem for x in paper.entries if x.link and not meanings.of(x).formula
    ] == []
    uses = {
        (part.symbol, part.sizes, len(part.indices))
        for entry in paper.entries
        for term in meanings.of(entry).terms
        for part in term.subterms()
        if part.symbol in term.free
    }
    assert len(uses) == len({symbol for symbol, _, _ in uses})


@pytest.mark.parametrize("seed", range(16))
def test_a_garbled_draft_has_a_term_or_a_cause_for_each_entry(seed, tmp_path):
    random = Random(seed)

    def garbled(found):
        return f"{random.choice(PIECES.split())} " if random.random() < 0.04 else found[0]

    head, start, body = DRAFTS[seed % len(DRAFTS)].read_text().partition(r"\begin{document}")
    path = tmp_path / "paper.tex"
    path.write_text(head + start + re.sub(r"(?<![\\\w{])[a-zA-Z](?![a-zA-Z])|[+-]", garbled, body))
    paper = read(path, None)
    meanings = Meanings(paper)
    for entry in paper.entries:
        found = meanings.of(entry)
        assert bool(found.formula) != bool(found.problem)
        for term, _ in [*meanings.implicit(found.terms), *((x, entry) for x in found.terms)]:
            assert term.sort == "boolean"
            assert latex(term)
