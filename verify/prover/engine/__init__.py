"""The proof search: scopes, the registry of tactics, backtracking and written steps.

A scope holds what is known at one place in a proof. `scope.prove(formula)` returns a kernel fact,
or raises `RefusedError`. It is the only way in, for a claim and for a subgoal of any kind.

1. A goal that is known, or was proved before, is returned.
2. A cited lemma whose conclusion matches the goal closes it, if its hypotheses are proved
   (`citation.py`).
3. "And", "if" and "for all" are taken apart.
4. For a goal that no tactic has produced, `premise_selection.py` chooses the hypotheses: first
   those nearest the goal, then smaller sets, then all that a chain of names links to it.
5. The registry offers the goal to each tactic that it triggers, in order of rank. A tactic yields
   moves, and the first move that returns a fact ends the search.

The search is by limited discrepancy. A goal's first move is free. Each failed move adds its
`weight`, and every three units cost one of the round's detours. Round r allows r detours, doubles
the solver's time, and keeps what was proved.

- `CLOSING`, 0: for a move that settles the goal or soon fails.
- `ORDINARY`, 1: for a move that leaves subgoals that may be harder.
- `SIMPLIFYING`, 4: for a move that loses nothing, so others are unlikely to do better.
- `COMMITTING`, 100: for a move that is the only way to go on.

Where the goal and the facts can be evaluated, samples guide the search: a subgoal that is false at
one is dropped. Free sequences and matrices have no samples, so a tactic for them declares a
`Nesting`: its technique, inside which others it may be used, and its seconds. The scope records the
techniques that led to it (`path`), the variables of the inductions under way (`counters`), and the
questions that must not be asked again (`asked`).
"""
