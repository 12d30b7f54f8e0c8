"""Tactics for polynomials, quotients, roots, integers and case splits.

- z3, with the signs and order of the functions: for polynomials, quotients, roots, abs, min, max,
  as in `sqrt(a + b) <= sqrt(a) + sqrt(b)`.
- Factors, squaring, discriminants: for algebra on which z3 is slow, as in Cauchy–Schwarz in four
  dimensions.
- Coefficients' signs in each order of 3 to 5 variables; squares in up to 20 monomials: for tight
  polynomial inequalities, as in Schur's inequality.
- Cases: for abs, min, max, sign, floor, remainders, piecewise terms, the sign of a base, as in
  `floor(x) + floor(x + 1/2) = floor(2*x)`.
"""
