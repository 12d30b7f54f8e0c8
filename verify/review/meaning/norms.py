"""Which norm a pair of bars means in a paper. In doubt it is some norm, of which little follows."""

import re
from collections.abc import Iterable, Sequence

from certiform.verify.kernel.norms import EUCLIDEAN, MAX, NUCLEAR, OPERATOR, SUM
from certiform.verify.kernel.terms import Term
from certiform.verify.language.syntax import Source
from certiform.verify.review.meaning.trees import Tree

_ANY = re.compile(
    r"""\b(arbitrary|general|generic|any|some|given|non-Euclidean)\s+norm\b
    | \b(be|denotes?|with|fix|given|consider)\s+a\s+norm\b(?!\s+(bound|constr|of|at|less|ball))
    | \\\|\s*[a-z]\s*\\\|\s*:?=\s*\\(max|sup|sum)
    | \ba\s+norm\s+[oi]n\b | \b(Banach|normed)\s+(vector\s+)?space
    | (\\cdot\s*(\\\||\\rVert|\})\s*(\$|\\\)))[^.,;]{0,40}?(ell_\{?(1|p|\\infty)|\bsup|\bmax
        | (\b1|\bp|\\infty)(\$|\\\))?-norm)""",
    re.IGNORECASE | re.VERBOSE,
)
"""Words by which a paper's plain bars may be another norm than Euclid's."""
_SPECTRAL = re.compile(r"(?i)\b(spectral|operator)\s+norm")
_FROBENIUS = re.compile(r"(?i)\bfrobenius")
_ENTRYWISE = re.compile(r"(?i)\b(element|entry|coordinate|component)[- ]?wise")
_OF_VECTORS = {"1": SUM, "2": EUCLIDEAN, "F": EUCLIDEAN, "oo": MAX, "inf": MAX, "max": MAX}
_OF_MATRICES = {"F": EUCLIDEAN, "max": MAX, "op": OPERATOR, "nuc": NUCLEAR}


class Norms:
    def __init__(self, parts: Sequence[Tree], sources: Iterable[Source]) -> None:
        words = "\n".join(each.text for each in sources)
        self.is_entrywise = bool(_ENTRYWISE.search(words))
        """Whether the paper speaks of computing with vectors entry by entry."""
        bars = [
            (x.text, any(name.is_capital for name in x.args[0].names()))
            for x in parts
            if x.op == "norm"
        ]
        self._of_vectors, self._of_matrices = dict(_OF_VECTORS), dict(_OF_MATRICES)
        if _ANY.search(words) or ("*", False) in bars:
            self._of_vectors["*"] = Term("dual", _some(""))
            return
        self._of_vectors[""] = EUCLIDEAN
        # A norm that the paper speaks of, and has no subscript for, is that of its plain bars.
        typed = {word for word, is_of_a_matrix in bars if is_of_a_matrix}
        is_spectral, is_frobenius = bool(_SPECTRAL.search(words)), bool(_FROBENIUS.search(words))
        if "F" in typed or (is_spectral and not is_frobenius):
            self._of_matrices["2"] = OPERATOR
            self._of_matrices |= {"": OPERATOR} if is_spectral and not typed & {"2", "op"} else {}

    def of(self, word: str, is_vector: bool) -> Term:
        """By the subscript of the bars."""
        return (self._of_vectors if is_vector else self._of_matrices).get(word) or _some(word)


def _some(word: str) -> Term:
    return Term(
        "named_norm", value=f"bars_{word.replace('*', 'star').replace('.', '_')}".rstrip("_")
    )
