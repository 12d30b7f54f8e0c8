"""Tactics for polynomials, quotients, roots, integers and case splits."""
