"""Tactics for probabilities, generating functions and Gaussians.

A goal that is linear in a probability becomes an upper bound on it, or on its complement. Then the
event's indicator is bounded at one outcome, by one of these:

- A size whose mean is in sight, or can be bounded: Markov's, Chebyshev's and Cantelli's
  inequalities.
- An exponential, at the best rate: Chernoff's bound, from `gaussian`, `subgaussian` (also for small
  rates only), Hoeffding's lemma or Bernstein's. By induction with `E_t`, Hoeffding's, Azuma's and
  Bernstein's inequalities for sums.
- A sum of indicators: the union bound, for `or`, `abs`, `max` and "for all"; and every linear
  relation among up to 4 events.
- A supermartingale that is stopped: Ville's inequality.

Stein's identity gives the mean of a polynomial in one Gaussian, up to degree 12. The generating
function shows that a sum of lines in independent Gaussians is Gaussian. Out of reach: the tail of a
χ²; multiplicative Chernoff bounds; McDiarmid's, Doob's and Freedman's inequalities; the mean of a
maximum; and a mean as the integral of its tail.
"""
