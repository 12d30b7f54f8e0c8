"""Quantifiers over reals and vectors, infima and minimisers, and differentiable functions.

A `for all` over reals or vectors is taken at the points in sight, at every member of a sequence,
and where its body is stationary. If that fails, it is also taken at their gradient steps. The other
tactics do the rest, with what each of these adds:

- A point at which a function is lowest: Fermat's rule; or quadratic growth, if it is strongly
  convex.
- A bound on the gradients of a `differentiable` function at any two points: the descent lemma and
  its lower twin, with a constant from that bound.
- An `inf` or a `sup`: each value as one bound. As the other: the value at a likely minimiser, what
  the goal says, a bound among the hypotheses, or one from tangents.
- An `argmin`: that it is a point in sight, or exists by strong convexity.

One fact is taken at up to 60 points, and the kernel evaluates a quantifier in up to 16 coordinates.
Often out of reach: a hypothesis that matters only in a limit, as convexity by chords does, and an
extremum of an extremum.
"""
