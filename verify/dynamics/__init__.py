"""NumPy simulations that never see a closed form.

Matrices, for any moments and any update rule:
  `population`  the data model and moments that satisfy Assumption 1 (`means` makes their bases)
  `dense`       the k×d iteration
  `flow`        gradient flow and spectral flow
  `sampling`    Monte Carlo estimates of the moments and losses

Diagonals, for a `problem.Problem` of exact numbers (`priors` reads the priors):
  `exact`       in rationals
  `diagonal`    in floats, at O(k) a step (`summary` presents its runs)

`regression` has GD and SGD on linear regression.
"""
