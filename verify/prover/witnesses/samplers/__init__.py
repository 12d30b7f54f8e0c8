"""How points are drawn: one sampler for each kind of unknown, listed in `table`.

A sampler is a class made from a statement and a scope, whose `candidates(effort)` yields
`Candidate`s. It fixes the integers and writes ranges out with `unroll.py`.
"""
