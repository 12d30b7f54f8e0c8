"""Proof-check figures and the report."""
