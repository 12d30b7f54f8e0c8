"""Proposes proofs and witnesses to the kernel. Nothing here is trusted.

To add an operator:

1. Give it an entry in `kernel/operators.py`: its domain, spellings, Arb method and, for a smooth
   function, its slope. The readers, printers and evaluators take it from there, and so do the
   samples and the tactics that use derivatives or intervals. The oracles of the tests and of
   `recheck` are independent on purpose, so teach them too.
2. Derive its laws in `laws/`. `trigonometry.py` gets all of its own from the slopes. Add to the
   kernel's textbook only what cannot be derived.
3. Tell z3 its sign and its order in `basics`, in `tactics/algebra/solver.py`. Polynomial bounds on
   it are rows of `tactics/analysis/taylor_bounds.py`, and are proved when first used.
4. If its laws should rewrite a goal, add a tactic that it triggers. `algebra/counting.py` is a
   short one.

A kind of unknown, such as a vector, needs entries and files of its own. It edits neither the engine
nor `decide.py`.

- Its operators and textbook facts: `kernel/operators.py`, `kernel/axioms.py`. Vectors have `dot`,
  `norm2`; `norm-positive`.
- Its laws: a file in `laws/`. Vectors have `vector_laws.py`.
- Its tactics, with rows that its operators trigger: a folder in `tactics/`, `tactics/table.py`, and
  its place in the layers in `pyproject.toml`. Vectors have `vectors/`.
- A sampler, with a row that says to which statements it applies: `witnesses/samplers/` and its
  `table.py`. Vectors have `gram_sampler.py`.

Induction, sums and instantiation take an atom that they cannot see into for an unknown number, and
hand each subgoal back to `scope.prove`. So they serve a new kind as they stand.
"""
