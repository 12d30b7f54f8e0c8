"""Instances that satisfy the claims' hypotheses by construction, and the simulator's runs on them.

`drawing`     what a family is, and the numbers that all of them draw
`iterates`    dense runs, each with the error that its phase allows
`spectra`     any moments that satisfy Assumption 1, and single components
`classes`     the data model: its moments and losses, and the early phase
`flows`       the data model in continuous time
`groups`      group imbalance, with one output and with two
`steps`       single steps: Adam, Shampoo and the 2-cycle
`history`     rules that remember their gradients: Muon, Newton-Schulz and Shampoo
`regression`  linear regression: the minimum norm, the toy, orthogonal data
`directions`  the directional bias in the weights themselves
`overlaps`    the same for points that overlap
`chance`      the same for random points, at each outcome of a finite space

Together they cover tied, unsorted, heavy-tailed and STEP priors, k up to 50, d = k and d > k,
random means and random U and V, no noise, both ends of Theorem 3's window, t = t*, and GD step
sizes from 1e-17 to divergent.

A given number has the relative error `instance.ROUNDING`. The errors of simulated iterates are the
constants of `iterates`, `regression` and `networks`; near t* the spectral flow has its integrator's
own bound. Where α/η is whole, SpecGD runs in rationals, as rounding would become a full step. An
unstable 2-cycle leaves the exact trajectory in floats: `tests/verify/agreement/test_phases.py`
asserts that it does, at the predicted rate.
"""
