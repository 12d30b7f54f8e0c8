"""Prove or refute closed-form optimisation theory."""
