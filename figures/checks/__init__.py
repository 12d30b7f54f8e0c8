"""Proof-check figures, one a module: the theory as lines, the simulation as markers."""
