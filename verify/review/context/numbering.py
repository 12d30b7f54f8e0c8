"""Numbers statements as LaTeX does, so that a "Lemma 2" that is typed can be looked up."""

from collections import Counter
from collections.abc import Mapping

from certiform.verify.language.tex.source.prose import Declared

_HEADINGS = ("chapter", "section", "subsection")


class Counters:
    def __init__(self, declared: Mapping[str, Declared]) -> None:
        self._declared = declared
        self._counts: Counter[str] = Counter()
        self._in_appendix = False

    def begin_appendix(self) -> None:
        self._in_appendix = True
        self._counts["chapter" if self._counts["chapter"] else "section"] = 0

    def heading(self, name: str) -> None:
        if name in _HEADINGS:
            self._counts[name] += 1
            for lower in _HEADINGS[_HEADINGS.index(name) + 1 :]:
                self._counts[lower] = 0

    def next(self, counter: str) -> str:
        """It is empty for an environment that has no numbers."""
        if not counter:
            return ""
        prefix = self._prefix(self._declared[counter].within if counter in self._declared else "")
        self._counts[prefix + counter] += 1
        return f"{prefix}{self._counts[prefix + counter]}"

    def _prefix(self, within: str) -> str:
        levels = _HEADINGS[not self._counts["chapter"] :]
        if within not in levels:
            return ""
        first, *later = (self._counts[each] for each in levels[: levels.index(within) + 1])
        shown = chr(ord("A") + (first - 1) % 26) if self._in_appendix else first
        return "".join(f"{each}." for each in (shown, *later))
