"""Spot checks of statements at points. Of the kernel they use the syntax trees, and no logic.

Values are rationals and Arb's balls. The search starts from the certificate's example and from
random values, solves equations, and moves across the inequalities that fail, within a fixed number
of operations. For a class it draws piecewise quadratic members, kinks included.

A point counts when the hypotheses certainly hold and the claim is seen to: irrational sides may
agree to 30 digits, and an unbounded "for all" in the conclusion is tried from −2 to 5. For a
vacuous statement, it counts when a hypothesis certainly fails. No point counts if a hypothesis
needs irrational numbers or infinitely many indices, if balls cannot settle the claim, or if a
series is other than polynomials times geometric terms.

A mean walks the tree of the draws that its argument reads. The search's own space has three biased
coins, two at step 0 and one at step 1, and a random name is a table over some of them.

A refutation has no search: `witness` evaluates the statement at the certificate's own point.

- The witness is `confirmed` if every hypothesis is certainly true, and the claim certainly false or
  undefined.
- It is `partly confirmed` if so it seems, but two irrational sides agree only to 30 digits; or a
  hypothesis "for all t" was tried only from −2 to 32, and with draws to 4; or a finite draw stood
  in for a normal or a geometric one.
- It is `not confirmed` if this cannot tell, as at a pole at √2, a sum of over 200,000 terms, or a
  matrix larger than 40 × 40.

A function that is given at a few points is tested against its class's inequality, and still rests
on the interpolation theorem.
"""
