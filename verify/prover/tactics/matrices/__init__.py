"""Tactics for matrices: rewriting for identities, and sums of squares for inequalities."""
