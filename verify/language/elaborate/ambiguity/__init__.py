"""Refuses what a reader of the paper could take in two ways, and says how to settle it.

A verdict carries no doubt: a reading is the only sensible one, or there is none. Each check takes a
node and the usage of all the claim's names. Those in `statements` need the finished terms.
"""

from collections.abc import Callable, Mapping

from certiform.verify.language.elaborate.ambiguity import (
    binders,
    products,
    scripts,
    symbols,
    typing,
)
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.syntax import Node

_OF_NAMES = (symbols.prose, symbols.fonts, symbols.constants, symbols.spellings)
_CHECKS: Mapping[str, tuple[Callable[[Node, Usage], None], ...]] = {
    "name": (*_OF_NAMES, symbols.accents),
    "index": (scripts.styles, scripts.entries, *_OF_NAMES),
    "apply": (symbols.prose,),
    "pow": (scripts.transposes, scripts.iterates, scripts.styles, symbols.prose, symbols.fonts),
    "transpose": (scripts.transposes,),
    "mul": (products.calls, products.operators, products.words, products.matrices),
    "ranged": (binders.integers,),
    "for_all": (binders.integers,),
    "derivative": (binders.derivatives,),
    "mean": (binders.means,),
    "statistic": (binders.events,),
    "add": (symbols.identity,),
    "relation": (binders.definitions, binders.surely, symbols.identity),
}


def check(formula: Node, usage: Usage) -> None:
    """Raises a `NotationError` at the first place that is ambiguous."""
    if not formula.is_latex:
        typing.check(formula.at.source, usage)
    for node in formula.walk():
        for each in _CHECKS.get(node.op, ()):
            each(node, usage)
