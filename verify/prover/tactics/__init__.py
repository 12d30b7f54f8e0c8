"""One tactic a file. A tactic looks at a goal, and proposes steps that may prove it.

Tactics share these pieces:

- Derive a law: `prove(conclusion, *given, by=[...])`, `algebraic(...)` or `inductive(...)` in
  `laws/deriving.py`.
- Cite one: `at(law, values, *conditions)`; or `scope.apply(law, values)`, which proves the
  conditions.
- Prove a goal by induction: `up_to` or `induct` in `tactics/induction.py`.
- Add a step's inequality over a range: `summed` or `telescoped` in `tactics/summing.py`; `added_up`
  in `laws/range_laws.py` for a fact in hand.
- Reason almost surely, or take a mean: `surely` and `use` in `laws/expectation_laws.py`; `mean_of`
  and `opened` in `tactics/processes/linearity.py`.
- Rewrite by equations, or take cases: `scope.by_rewriting`, `scope.by_cases`.
- Ask z3: `ask_solver` in `engine/solver.py`; `restated` for linear reasoning.
"""
