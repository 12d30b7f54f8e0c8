"""Tactics for free sequences, sums, products and extremes. They need no samples."""
