"""Tactics for matrices: rewriting for identities, and sums of squares for inequalities.

Equations become rewriting rules. An inverse exists where only 0 is taken to 0. A comparison of
traces is a sum of squares in at most 22 products of the matrices and of the roots of the `psd`
ones, or follows from Cauchy–Schwarz and ‖AB‖ ≤ ‖A‖‖B‖. Powers, sums and recurrences go by
induction, and derivatives by the product rule. Determinants are not used.
"""
