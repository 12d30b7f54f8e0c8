"""Quantifiers over reals and vectors, infima and minimisers, and differentiable functions."""
