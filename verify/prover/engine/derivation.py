"""Walks the facts that a proof is made of."""

from collections.abc import Iterator

from certiform.verify.kernel.rules import Fact


def derivation(*roots: Fact | None) -> Iterator[Fact]:
    """Each fact behind the roots once, premises first. It does not enter the proofs of lemmas."""
    seen: set[Fact] = set()
    stack = [(root, False) for root in reversed(roots) if root is not None]
    while stack:
        fact, ready = stack.pop()
        if ready:
            yield fact
        elif fact not in seen:
            seen.add(fact)
            stack.append((fact, True))
            groups = (each if isinstance(each, tuple) else (each,) for each in fact.arguments)
            stack += [(p, False) for group in groups for p in group if isinstance(p, Fact)][::-1]
