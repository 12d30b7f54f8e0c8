"""Tactics for vectors, through their Gram matrix of inner products."""
