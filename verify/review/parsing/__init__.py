"""Formulas as papers type them: every link of a display, with what has no meaning kept opaque."""
