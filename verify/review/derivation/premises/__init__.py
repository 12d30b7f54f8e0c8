"""Finds what the premises say of the terms of a goal."""
