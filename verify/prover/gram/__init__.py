"""Proofs and witnesses for claims about vectors, through their matrix of inner products."""
