"""Tight polynomial inequalities, on which a solver is slow."""
