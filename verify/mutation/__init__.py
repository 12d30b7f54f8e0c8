"""Mutation: whether the proofs and the agreement checks notice an altered formula.

`alterations` changes a constant, a sign, an exponent, the step or an inequality of the conclusion,
or drops a hypothesis. Changes with the same normal form count once. `running` picks by a fixed
hash, for each claim and kind, two changes inside equations and one elsewhere, and adds the
simulator's `faults`. `python benchmarks/mutate.py --equations` gives every change inside an
equation to the simulation.

`mutants` gives each to the written proof and to the simulation, which for a dropped hypothesis
runs on instances that break it. The kernel also evaluates it at the claim's example. A proof's
limit is CPU time: little more than its claim took if the mutant is known to be false, and else
`certify`'s own. So the split between refused and timed-out proofs depends on the processor.

A few mutants that are still true show that a hypothesis is not needed, such as Σp = 1 in
`specgd.eq15`; the run drops only one hypothesis a claim.
"""
