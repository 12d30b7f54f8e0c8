"""Tactics for vectors, through their Gram matrix of inner products.

A claim on a few points is linear in their inner products and function values. Equations between
vectors are solved, bounds on norms are squared, and each class adds its inequality at each pair of
points. A semidefinite program says which of those to add. Their weights are then solved for as
formulas in the parameters, in cases where a sign changes. The kernel checks the signs and one
identity: the goal is the weighted inequalities plus squares. `explain` lists the weights.

A claim for all n is a sum of such steps. The potential comes from `steps`, or is found among
squared distances, gaps in value and the goal's own terms, times 1, i, i² or the goal's rate.
Averages use Jensen's inequality. The norm of a sum is bounded above by the triangle inequality, and
below through its inner product with a direction.

The method is skipped past 10 points of one function, map or set, 24 independent vectors, 40 members
unrolled from recurrences, or cases 6 deep. Also out of reach are products of inner products among
more than three vectors, and weights with no short formula, as with nested roots of several
parameters.
"""
