"""One tactic a file. A tactic looks at a goal, and proposes steps that may prove it."""
