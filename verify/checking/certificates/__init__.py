"""Proofs as data: written down, replayed through the kernel, and put to a second solver."""
