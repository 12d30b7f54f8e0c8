"""The search for a witness against a claim, and for an example of its hypotheses.

The search tries simple numbers; scales from 10⁻⁴⁵ to 10⁴⁵; the boundaries of the hypotheses; the
zeros of denominators and of other arguments; z3's solutions; the first 3,000 integers; and local
minima of the margin. A witness is shrunk to short numbers and confirmed in exact or ball
arithmetic. Where evaluation cannot confirm it, a proof does: at a tie such as `log(x) < x/exp(1)`
at `x = exp(1)`, or for a sum of 10¹³ terms.

A proof counts only with an example of its hypotheses. Hypotheses that share no name get theirs
apart. A sequence, also of vectors or matrices, is listed and then goes on as a formula of its
index, and a proof confirms the hypotheses there. Vectors and functions come from a semidefinite
program, or are drawn on a line or in a plane. No example is found for a recursion with no closed
form in `given` (write it under `recurrence`), nor for positive terms with a bound on their series.
"""
