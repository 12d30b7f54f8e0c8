"""Goals about random variables: what is known, which means exist, and how means compare.

What holds almost surely is proved at one outcome, by the other tactics. A mean exists if its term
grows no faster than the moments of its parts allow, by the term's form, a function's class, an
almost sure bound, or induction along a recurrence. A goal with no mean may use the mean of an
almost sure comparison: `X >= c` and `E(X) = 0` give `c <= 0`.

The means of inner products form a Gram matrix too. Each hypothesis about means constrains it, and
so does the orthogonality of noise to what is known. The semidefinite program weighs these; the
kernel checks the weighted inequality at one outcome, and takes its mean.

- One step in the mean, plain or conditional. It gives the descent lemma of SGD; the variance of a
  minibatch.
- A sum over the range of a random index is the mean of the term that it picks. It gives variance
  transfer; SVRG's variance.
- Telescoping the mean of a distance or a value; induction; or your `steps`, as sequences of
  numbers. It gives SGD's rates; AdaGrad-norm's sum.
- Linearity, known factors, the tower rule and independence; then algebra on the moments. It gives
  the law of total variance; least squares.
- Jensen's inequality, and Cauchy and Schwarz's. It gives averaged iterates;
  `E(log(X)) <= log(E(X))`.

Only moments of order 1, 2 and 4 pass through sums and products. One program unrolls a recurrence at
most 12 times, and one goal opens at most 60 means. Often out of reach: a random step size that is
normalised, as in Adam, and a potential with several terms. Give the step's inequality in `steps`.
"""
