"""Tactics for exp, log, powers and the circular functions."""
