"""Tactics for free sequences, sums, products and extremes. They need no samples.

Each "for all" is taken at the indices in sight, sums and products are brought to the same range,
and each member becomes a variable. Where that is too little:

- Induction, also on signs, on a bounding sum, or from two first values. It gives Gronwall's,
  Chung's and AdaGrad's lemmas.
- Telescoping or unrolling a "for all", which may be one of your `steps`. It gives the least
  gradient.
- A potential whose coefficients have their own recurrence. It gives Nesterov's estimate sequences.
- Summation by parts. It gives regret with falling steps.
- Term by term. It gives weighted means.
- Cauchy–Schwarz, Hölder, Jensen. It gives Gibbs' inequality.
- For a series: a closed form, an integral, a tangent, or bounded partial sums. It gives
  `Sum(j*q^j, (j, 1, oo)) = q/(1 - q)^2`.

Divergence is shown only against the harmonic series.
"""
