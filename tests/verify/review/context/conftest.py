import pytest

from certiform.verify.review.context.formulas import is_kind
from certiform.verify.review.context.paper import read

PREAMBLE = r"""\documentclass{article}
\newtheorem{theorem}{Theorem} \newtheorem{lemma}{Lemma} \newtheorem{assumption}{Assumption}
\newtheorem{definition}{Definition} \newtheorem{remark}{Remark} \newtheorem{fact}{Fact}
\def\R{\mathbb{R}} \def\E{\mathbb{E}} \begin{document} """


def shown(node):
    """A short form of a tree."""
    parts = [shown(each) for each in node.args]
    match node.op:
        case "name" | "number":
            return node.text
        case "relation":
            return node.text.join(parts)
        case "index":
            return "_".join(parts)
        case "add":
            return "+".join(parts)
        case "bracket":
            return f"({parts[0]})"
        case "mul":
            return "".join(parts)
        case "property" if node.text.startswith("unknown:"):
            return "unknown"
    return f"{node.text if node.op in ('property', 'kind') else node.op}({','.join(parts)})"


class Read:
    """A paper in which @ is the line of interest, the display "A <= B"."""

    def __init__(self, paper):
        self.paper = paper

    def entry(self, text):
        found = [x for x in self.paper.entries if x.formula and shown(x.formula) == text]
        assert found, [shown(x.formula) for x in self.paper.entries if x.formula]
        return found[0]

    @property
    def line(self):
        return self.entry("A<=B")

    def _shown(self, entries):
        return {shown(x.formula) for x in entries if x.formula and not is_kind(x.formula)}

    @property
    def in_force(self):
        return self._shown(self.paper.in_force(self.line))

    @property
    def lemmas(self):
        return self._shown(self.paper.conclusions_before(self.line))

    @property
    def kinds(self):
        return {shown(x.formula) for x in self.paper.in_force(self.line) if is_kind(x.formula)}

    def conditions(self, text="A<=B"):
        return {shown(each) for each in self.entry(text).conditions}

    def arbitrary(self, text="A<=B"):
        return {shown(each) for each in self.entry(text).arbitrary}


@pytest.fixture
def paper(tmp_path):
    def load(body, **options):
        main = tmp_path / "main.tex"
        main.write_text(PREAMBLE + body.replace("@", r"\[A \le B\]") + r" \end{document}")
        found = read(main, **options)
        listed = {*found.entries}
        assert len(listed) == len(found.entries)
        assert all(x in listed for each in found.entries[-20:] for x in found.in_force(each))
        return Read(found)

    return load
