"""The one place where closed forms meet simulation.

A refuted claim is simulated at its witness, where the conclusion must fail, or tie if it is a
strict inequality. Monte Carlo samples confirm the moments and the losses.

The proved claims about chance are checked on small spaces whose outcomes are all written out. For
`direction.probable.*` that needs a δ above 1, so their links do the work: at each outcome with
small overlaps, the quotient is the simulator's and the conclusion holds.
`tests/verify/agreement/test_probable.py` also runs SGD at δ = 0.05 in the dimension that they ask
for.

At each instance of a claim's family the tests assert that:

1. every hypothesis holds, so a family that misses its claim fails;
2. each sequence that the claim defines, such as `W_gd`, obeys its definition when it is the
   simulator's output;
3. each *link* holds: an equation between a closed form and the simulated quantity that it stands
   for;
4. the conclusion does not fail.
"""
