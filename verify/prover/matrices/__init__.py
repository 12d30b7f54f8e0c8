"""Proofs about matrices: rewriting for identities, and sums of squares for inequalities."""
