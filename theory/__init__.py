"""What is claimed: sympy only, with no numerics and no I/O."""
