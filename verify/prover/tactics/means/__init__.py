"""Tactics for sums as means: the inequalities of Cauchy-Schwarz, Hölder and Jensen."""
