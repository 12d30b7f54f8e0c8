"""Tactics for probabilities, generating functions and Gaussians."""
