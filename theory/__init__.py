"""What is claimed: sympy only, with no numerics and no I/O.

In writing a proof:

- A step that fails is named and left out. The claim may still be proved, but a test of the
  catalogue fails.
- sympy simplifies as you write: x/x becomes 1. Wrap a part in `held` to stop it.
- `theory/chance.py` makes names random and has lemmas on means. `Surely` proves a step at one
  outcome.
- A formula that recurs can get a short name in `theory/abbreviations.py`.
"""
