"""Marks each theorem and lemma of some papers, checks them, and counts those that are proved.

python benchmarks/whole_theorems.py             # benchmarks/theorems and benchmarks/drafts
python benchmarks/whole_theorems.py A.tex ...   # papers of one file each
"""

import re
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from certiform.verify.checking.checker import Checker, claims_in
from certiform.verify.checking.provers import Settings

FOLDERS = [Path(__file__).parent / name for name in ("theorems", "drafts")]
MARK = "% certiform: check\n"
STATEMENT = re.compile(r"(?im)^(?=\\begin\{(?:theorem|thm|lem(?:ma)?|prop(?:osition)?|cor\w*)\})")


def verdicts(papers: list[Path]) -> Counter[str]:
    counts, checker = Counter[str](), Checker(Settings(cache=False))
    for paper in papers:
        with TemporaryDirectory() as folder:
            marked = Path(folder, paper.name)
            marked.write_text(STATEMENT.sub(MARK, paper.read_text().replace(MARK, "")))
            for result in checker.results(claims_in(marked)):
                counts[result.verdict] += 1
                why = result.detail.partition("\n")[0]
                print(f"{result.verdict:<9} {paper.stem} {result.id}  {why}", flush=True)
    return counts


def main() -> None:
    named = [*map(Path, sys.argv[1:])]
    for papers in [named] if named else [sorted(each.glob("*.tex")) for each in FOLDERS]:
        counts = verdicts(papers)
        print(f"{counts['proved']} of {counts.total()} proved: {dict(counts)}\n")


if __name__ == "__main__":
    main()
