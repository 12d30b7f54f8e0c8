"""The lines of a proof that have expectations, or that hold almost surely."""
