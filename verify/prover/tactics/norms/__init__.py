"""Goals with norms other than the Euclidean one, steepest directions and eigenvalues.

Each norm and eigenvalue in sight becomes a number, up to 40 norms. z3 gets Hölder's inequality at
each pair, the triangle inequality wherever one matrix is a combination of up to three others, the
descent lemma, and Weyl's inequalities. If that fails it gets the bounds on products, and then the
comparisons between norms. A bound on an operator norm or an extreme eigenvalue becomes a `psd` fact
or goal. A recurrence that steps along `sign`, `polar` or `steepest` gets its descent lemma at every
step, for the tactics on sequences.

Often out of reach: a `psd` goal that needs an eigenvector, as the monotonicity of `sqrt` does;
majorisation; and an equation between two `polar` factors.
"""
