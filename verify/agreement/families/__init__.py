"""Instances that satisfy the claims' hypotheses by construction, and the simulator's runs on them.

`drawing`     what a family is, and the numbers that all of them draw
`iterates`    dense runs, each with the error that its phase allows
`spectra`     any moments that satisfy Assumption 1, and single components
`classes`     the data model: its moments and losses, and the early phase
`flows`       the data model in continuous time
`steps`       single steps: Adam, Shampoo and the 2-cycle
`history`     rules that remember their gradients: Muon, Newton-Schulz and Shampoo
`regression`  linear regression: the minimum norm, the toy, orthogonal data
`directions`  the directional bias in the weights themselves
`overlaps`    the same for points that overlap
"""
