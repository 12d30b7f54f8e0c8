"""Vasudeva, Deora and Thrampoulidis, On Generalization of Spectral Gradient Descent."""
