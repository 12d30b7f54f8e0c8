"""Tactics for exp, log, powers and the circular functions.

- The laws of exp, log, powers, sin, cos and factorials: for identities, and to prepare every other
  method, as in `log(1 + exp(x)) - log(1 + exp(-x)) = x`.
- The sign of a derivative from an anchor, recursively, with logarithms isolated: for inequalities
  that are tight somewhere, as in Pinsker's inequality, Hoeffding's lemma.
- Concavity: for claims that are tight at both ends of a range, as in
  `log(a + y) >= (1 - a)*log(y) + a*log(1 + y)`.
- Intervals, Taylor's theorem and bisection: for up to 8 variables, bounded or not, away from tight
  points, as in `x*sin(1/x) > -0.22` for x > 0.
- Taylor and Padé bounds; bounds from the hypotheses: for exp, log, sin, cos and atan in several
  variables, as in `(1 - x)^n <= exp(-n*x)`.
- Taking logarithms; changes of variable; contraposition: for variable exponents, limits at
  infinity, hypotheses with exp or log, as in `(1 + 1/n)^n <= exp(1)`.
- Induction, over two values for a second-order recurrence: for powers, sums and sequences, as in
  `Sum(1/i, (i, 1, n)) <= 1 + log(n)`.
- Closed forms (Gosper's algorithm) and integral bounds, each proved by induction: for sums for
  which plain induction is too weak, as in `Sum(1/i^2, (i, 1, n)) <= 2`.

The laws and the bounds are not assumed. Each is derived from the kernel's textbook facts when it is
first needed.

For a sequence that a recurrence defines, the prover also tries simple invariants: its sign, and 1,
its first value and its fixed points as bounds, and what Chebyshev's recurrence conserves.
"""
