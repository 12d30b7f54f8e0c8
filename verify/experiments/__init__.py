"""The papers' experiments in NumPy."""
