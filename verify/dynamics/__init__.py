"""NumPy simulations that never see a closed form.

Matrices, for any moments and any update rule:
  `population`  the data model and moments that satisfy Assumption 1 (`means` makes their bases)
  `dense`       the k×d iteration
  `deep`        products of factors, also in rationals
  `flow`        gradient flow and spectral flow
  `sampling`    Monte Carlo estimates of the moments and losses

Diagonals, for a `problem.Problem` of exact numbers (`priors` reads the priors):
  `exact`       in rationals
  `diagonal`    in floats, at O(k) a step (`summary` presents its runs)

`simulation` is the front door: it reads Python's `arguments` and the `rules`, and takes the
diagonal where that is exact. `regression` has GD and SGD on linear regression.
"""
