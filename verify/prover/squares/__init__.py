"""Constraints in, an exact sum of squares out."""
