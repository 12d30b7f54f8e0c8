"""The front end for sympy, whose expressions are trees already, and become terms directly."""
