"""All that makes a verdict, and is trusted. `rules` alone can make a proved fact.

The rules, and what each gives:

- `arithmetic`: what the premises imply. In normal form, z3 treats exp, sums, inner products and the
  like as unknowns.
- `assume`, `discharge`, `detach`: implication.
- `generalise`, `specialise`: “For all” integers, reals or matrices of a shape.
- `extremum`: what an `inf`, a `sup` or an `argmin` is.
- `instance`: a fact with terms put in for its names.
- `enclose`: a formula wherever it is defined in a region, by intervals and Taylor's theorem.
- `textbook`, `lemma`: a trusted fact, or a proved claim.
- `induction`: all n from a start.
- `monotone`: f(a) ≤ f(b), from the sign of the derivative.
- `ball`: a formula on a box, by Arb.
- `almost_everywhere`, `almost_equal`: what holds at a typical outcome holds almost surely, and null
  sets change no mean.
- `composed`, `freeze`: a term of known or independent parts is so too; Fubini's theorem.
- `gaussian_moment`, `stein`: means of polynomials in a Gaussian.
- `conclude`, `refute`, `contradict`: `proved`, `refuted` and `vacuous`.

The normal form makes sizes symbolic. It expands products, splits sums by linearity, rotates traces,
and rewrites with equations such as MᵀM = I. A vector is a matrix of one column. A function is a
name whose class is a hypothesis. A recurrence is a well-founded definition, so its equations cannot
be contradictory.
"""
